import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascemu
from ascemu import kernels

DOUBLE = """\
.param  n, u32, 128
.input  x, f16, n
.output z, f16, n
.buffer xs, ub, 256
.buffer zs, ub, 256
copy_gm_to_ubuf xs, x, 0, 1, 8, 0, 0
set_flag  MTE2, V, 0
wait_flag MTE2, V, 0
vadd.f16  zs, xs, xs
set_flag  V, MTE3, 0
wait_flag V, MTE3, 0
copy_ubuf_to_gm z, zs, 0, 1, 8, 0, 0
"""
RACY = DOUBLE.replace("set_flag  MTE2, V, 0\nwait_flag MTE2, V, 0\n", "")
X = np.arange(128, dtype=np.float16)
HELLO = "".join(f"[Block ({block}/8)]: Hello World!!!\n" for block in range(8))
COMMAND = [sys.executable, "-m", "ascemu"]


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "double.s").write_text(DOUBLE)
    (tmp_path / "racy.s").write_text(RACY)
    np.save(tmp_path / "x.npy", X)


def test_hello_runs_by_name(cli):
    status, out, err = cli("run", "hello")
    assert (status, err) == (0, "")
    assert out.startswith(HELLO + "\nhello on 910b1, 8 blocks\n")
    assert cli("run", "hello", "-q").out == HELLO


def test_json_on_standard_output_stands_alone(cli):
    status, out, err = cli("run", "hello", "--json", "-", "--chip", "910b4")
    assert json.loads(out) == ascemu.run(ascemu.load(kernels.find("hello").path), chip="910b4").to_dict()
    assert status == 0 and "hello on 910b4" in err


def test_files_in_and_out(cli):
    X.tofile("x.bin")
    status, out, _ = cli("run", "double.s", "--arg", "x=x.bin", "--out", "z=z.npy", "--json", "r.json")
    assert status == 0 and np.load("z.npy").tolist() == list(range(0, 256, 2))
    assert f"{json.loads(Path('r.json').read_text())['cycles']:,} cycles" in out
    assert "z  f16[128]  0 2 4 6 ...  min 0, max 254" in out
    assert "MTE3" in out and "random" not in out and "findings  none" in out


@pytest.mark.parametrize("suffix", ["npy", "bin"])
def test_bf16_makes_the_round_trip(cli, suffix):
    Path("k.s").write_text(".param n, u32\n.inout x, bf16, n\nld.gm.bf16 x1, x\nst.gm.bf16 x + 2, x1")
    assert cli("run", "k.s", "--arg", "x=1.5,0,-3", "--out", f"x=a.{suffix}").status == 0
    assert cli("run", "k.s", "--arg", f"x=a.{suffix}", "--out", "x=b.bin").status == 0
    assert np.fromfile("b.bin", ml_dtypes.bfloat16).tolist() == [1.5, 1.5, -3]


def test_missing_inputs_are_seeded_and_said_so(cli):
    def made_up(*seed):
        out = cli("run", "double.s", "--out", "x=x.bin", "--out", "z=z.bin", *seed).out
        x = np.fromfile("x.bin", np.float16)
        assert (np.fromfile("z.bin", np.float16) == 2 * x).all() and len(set(x)) > 100
        return x.tolist(), out

    assert made_up() == made_up()
    other, out = made_up("--seed", 7)
    assert other != made_up()[0] and "random data (seed 7) for x" in out


def test_expect_shows_the_first_and_the_worst(cli):
    golden = 2 * X
    golden[1:8] += 0.25
    golden[100] += 1
    np.save("golden.npy", golden)
    run = ["run", "double.s", "--arg", "x=x.npy", "--expect", "z=golden.npy"]
    status, out, _ = cli(*run)
    rows = [line.split() for line in out[out.index("error: z differs in 8 of 128") :].splitlines()[2:]]
    assert status == 1 and [row[0] for row in rows] == ["1", "2", "3", "4", "5", "100"]
    assert rows[-1] == ["100", "200.0", "0x5a40", "201.0", "0x5a48", "1", "(8", "ulps)", "worst"]
    assert cli(*run, "--atol", 0.25).status == 1
    assert cli(*run, "--atol", 0.25, "--rtol", 0.01).status == 0
    assert cli(*run, "--atol", 0.25, "--ulps", 8).status == 0


def test_a_race_gives_status_1_and_can_be_waived(cli):
    status, out, _ = cli("run", "racy.s")
    assert status == 1 and "6 | copy_gm_to_ubuf xs" in out and "7 | vadd.f16" in out
    assert cli("run", "racy.s", "--format", "line", "-q").out.startswith("racy.s:7: error[race]: ")
    status, out, _ = cli("run", "racy.s", "--waive", "race")
    assert status == 0 and "none; 1 waived" in out


def test_replay_shows_what_the_race_does(cli):
    cli("run", "racy.s", "--arg", "x=x.npy", "--replay", 0, "--out", "z=z.npy")
    assert np.load("z.npy").tolist() != (2 * X).tolist()


def test_the_summary_names_lines_that_never_ran(cli):
    Path("k.s").write_text("beq x1, 0, end\nmov x2, 1\nmov x3, 1\nend: halt\ntrap")
    assert "lines 2-3, 5 never ran" in cli("run", "k.s").out


def test_defines_includes_and_figures(cli):
    Path("lib").mkdir()
    Path("lib/show.inc").write_text('printf "%d %d\\n", N, FLAG')
    Path("k.s").write_text('.equ N, 1\n.include "show.inc"')
    assert cli("run", "k.s", "-q", "-I", "lib", "-DN=0x10", "-D", "FLAG").out == "16 1\n"
    slow, fast = (cli("run", "hello", "--json", "-", "--set", f"chip.clock_mhz={mhz}").out for mhz in (10, 1000))
    assert json.loads(slow)["time_us"] > json.loads(fast)["time_us"]


def test_an_endless_loop_meets_the_limit(cli):
    Path("k.s").write_text("spin: add x1, x1, 1\njmp spin")
    status, out, _ = cli("run", "k.s", "--instruction-limit", 1000)
    assert status == 1 and "error[instruction-limit]" in out


def test_printed_text_cannot_steer_the_terminal(cli):
    Path("k.s").write_text('printf "%c[2J", 27')
    assert cli("run", "k.s", "-q").out == "\\x1b[2J\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rnu hello", "did you mean run"),
        ("double.s", "ascemu run double.s"),
        ("run helo", "did you mean hello"),
        ("run doubel.s", "did you mean double.s"),
        ("run x.npy", "x.npy"),
        ("run hello --chip 810", "there is no chip"),
        ("run hello --set gm.latency=1", "there is no figure"),
        ("run hello --blocks 0", "1 to 65535"),
        ("run hello --waive rase", "cannot waive"),
        ("run hello -I nowhere", "no such folder"),
        ("run double.s --arg x", "NAME=VALUE"),
        ("run double.s --arg n=1 --arg n=2", "given twice"),
        ("run double.s --arg N=1", "did you mean n"),
        ("run double.s --arg n=1,024", "leave out the commas"),
        ("run double.s --arg x=none.npy", "cannot read none.npy"),
        ("run double.s --arg x=x.npy --arg n=64", "x has 128 elements"),
        ("run double.s --out zz=z.npy", "did you mean z"),
        ("run double.s --out z=z.txt", "name it .npy"),
        ("run double.s --out z=z.npy --json new/r.json", "no folder new"),
        ("run double.s --json double.s", "it is the kernel's source"),
        ("run double.s --arg x=x.npy --out z=x.npy", "it is the input x"),
        ("run double.s --arg n=256 --expect z=x.npy", "z has 128 elements"),
        ("asm double.s -o double.s", "it is the kernel's source"),
        ("isa vaddd", "did you mean vadd"),
        ("isa vscatter", "older chip generation"),
        ("kernels show helo", "did you mean hello"),
    ],
)
def test_wrong_input_gives_status_2_and_touches_nothing(cli, tmp_path, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "") and message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_assembly_errors_in_both_formats(cli):
    Path("k.s").write_text("halt\n\tmoov x1, 2")
    status, _, err = cli("asm", "k.s")
    assert status == 2 and " --> k.s:2:2\n2 |         moov x1, 2\n  |         ^^^^" in err
    assert cli("run", "k.s", "--format", "line").err.startswith("k.s:2: error")


def test_a_listing_runs_like_its_source(cli):
    assert cli("asm", "double.s", "-o", "listing.s") == (0, "", "")
    assert cli("asm", "double.s").out == Path("listing.s").read_text()
    assert cli("run", "listing.s", "--arg", "x=x.npy", "--out", "z=z.npy").status == 0
    assert np.load("z.npy").tolist() == list(range(0, 256, 2))


def test_isa_lists_searches_and_describes(cli):
    assert set(ascemu.isa.INSTRUCTIONS) <= set(cli("isa").out.split())
    assert "wait_flag_dev" in cli("isa", "sync").out
    assert cli("isa", "LD.UB.f16").out.startswith("ld.ub: ")
    assert ["id", "0", "to", "7"] in [line.split() for line in cli("isa", "set_flag").out.splitlines()]


def test_every_bundled_kernel_is_listed_and_assembles_once_copied(cli):
    listed = dict(line.split(maxsplit=1) for line in cli("kernels").out.splitlines())
    assert listed["hello"] == "Each of 8 blocks prints a greeting."
    for name in listed:
        assert cli("kernels", "copy", name, name).status == 0
        assert cli("asm", "-q", f"{name}/{name}.s") == (0, "", "")


def test_a_copy_spares_a_changed_file(cli):
    Path("hello.s").write_text("mine")
    assert cli("kernels", "copy", "hello").status == 2 and Path("hello.s").read_text() == "mine"
    assert cli("kernels", "copy", "hello", "--force").status == 0
    assert Path("hello.s").read_text() == cli("kernels", "show", "hello").out


def test_a_printed_chip_loads_back(cli):
    assert "910b4 20 40 1500 32 GiB 96 MiB" in " ".join(cli("chips").out.split())
    Path("mine.toml").write_text(cli("chips", "910b4").out, encoding="utf-8")
    assert ascemu.load_chip("mine.toml").figures == ascemu.load_chip("910b4").figures


def test_every_command_has_help(cli):
    commands = [line.split()[0] for line in cli("--help").out.partition("Commands:\n")[2].splitlines()]
    assert {"run", "asm", "isa", "kernels", "chips"} <= set(commands)
    assert all(cli(name, "-h").out.startswith(f"Usage: ascemu {name}") for name in commands)
    assert ascemu.__version__ in cli("--version").out


def test_a_closed_pipe_is_quiet_and_loses_no_file(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "run", "double.s", "--out", "z=z.bin"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=tmp_path)
    os.close(writer)
    assert (done.returncode, done.stderr, (tmp_path / "z.bin").stat().st_size) == (141, b"", 256)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error(cli):
    status, _, err = cli("run", "hello", "--json", "/dev/full")
    assert (status, err) == (2, "error: cannot write /dev/full: No space left on device\n")


def test_a_terminal_shows_progress_and_ctrl_c_says_where(tmp_path):
    (tmp_path / "k.s").write_text("mov x2, 1\nspin: add x1, x1, 1\njmp spin")
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [*COMMAND, "run", "k.s", "--instruction-limit", str(10**9), "--json", "r.json"]
    with subprocess.Popen(
        command, stderr=terminal, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        os.close(terminal)
        shown = os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        while b"k.s:" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert b"instructions, 0 of 1 blocks done" in shown and b"block0.aiv  k.s:" in shown
    assert process.returncode == 130 and not (tmp_path / "r.json").exists()


def test_a_bundled_kernel_brings_its_inputs_and_includes(cli, tmp_path, monkeypatch):
    folder = tmp_path / "bundle"
    folder.mkdir()
    (folder / "sample.s").write_text('; A sample.\n.include "a.inc"')
    (folder / "a.inc").write_text('.include "b.inc"')
    (folder / "b.inc").write_text(".param n, u32, 3\n.param k, u32, 1\n.input x, s32, n")
    (folder / "sample.py").write_text("def inputs(rng, n):\n    return {'x': rng.integers(100, 101, n, 'int32')}")
    monkeypatch.setattr(kernels, "FOLDER", folder)
    monkeypatch.setattr(kernels, "__path__", [str(folder)])
    assert cli("kernels", "copy", "sample", "mine").out.split() == ["mine/sample.s", "mine/a.inc", "mine/b.inc"]
    for name in ("sample", "mine/sample.s"):
        assert cli("run", name, "--arg", "n=2", "--out", "x=made.npy").status == 0
        assert np.load("made.npy").tolist() == [100, 100]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run double.s --report racy.s", "it would replace a source file"),
        ("run double.s --json racy.s", "it would replace a source file"),
        ("profile double.s --json racy.s", "it would replace a source file"),
        ("sweep double.s --csv racy.s", "it would replace a source file"),
        ("run double.s --json --dirty", "it looks like an option"),
        ("run double.s --csv out.csv", "several tables"),
        ("run double.s --rtol 0.1", "need --expect"),
        ("run x.npy", "pass a tensor with --arg"),
        ("run add --arg TILE=4", "-D TILE=VALUE"),
        ("sweep add --arg TILE=4,8", "-D TILE=VALUE"),
        ("sweep double.s --arg n=1,024", "such as 1,024 without them"),
        ("profile double.s --window 90000:99000", "but the run ends at"),
        ("calibrate add_one_cor", "'add_one_cor'; did you mean add_one_core?"),
        ("add.asc", "ascemu exec add.asc"),
    ],
)
def test_slips_are_refused_and_change_no_file(cli, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = cli(*arguments.split())
    assert status == 2 and message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_listing_or_a_mended_kernel_may_replace_another_source(cli):
    assert cli("fix", "racy.s", "-o", "double.s").status == 0
    assert cli("asm", "double.s", "-o", "racy.s").status == 0
    assert "ub: 512 bytes of 196,608" in Path("racy.s").read_text()


def test_help_is_a_command_too_and_cuts_no_summary_short(cli):
    assert cli("help") == cli("--help") and cli("help", "fix") == cli("fix", "--help")
    assert not [line for line in cli("help").out.splitlines() if line.startswith("  ") and line.endswith("...")]


def test_fix_takes_the_name_of_a_bundled_kernel_from_python():
    assert ascemu.fix("hello").text == kernels.find("hello").source
    with pytest.raises(ascemu.InputError, match="must be a dict"):
        ascemu.fix("hello", [X])


def test_a_profile_needs_a_result():
    with pytest.raises(ascemu.InputError, match="not Kernel"):
        ascemu.Profile(ascemu.assemble("halt"))


def test_a_first_run_without_arguments_says_how_to_pass_them(cli):
    Path("bare.s").write_text(DOUBLE.replace("u32, 128", "u32"))
    status, _, err = cli("run", "bare.s")
    assert status == 2 and err.endswith("; pass --arg n=VALUE\n")


def test_an_output_passed_as_an_argument_is_not_taken_for_saved(cli):
    status, _, err = cli("run", "double.s", "--arg", "z=z.npy")
    assert status == 2 and "--out z=z.npy" in err
    status, _, err = cli("run", "double.s", "--arg", "z=x.npy")
    assert status == 0 and "only lends its shape" in err


def test_an_empty_source_does_not_pass(cli):
    Path("made.s").write_text("\n")
    status, _, err = cli("run", "made.s")
    assert status == 2 and "made.s is empty" in err
