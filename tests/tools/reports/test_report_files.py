import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import ascemu

LOGGED = """\
.input  x, f16, 16
.output z, bf16, 16
.buffer xs, ub, 256
.buffer zs, ub, 256
copy_gm_to_ubuf xs, x, 0, 1, 1, 0, 0
pipe_barrier PIPE_ALL
set_vector_mask 0, 0b101
vadds.f16 zs, xs, 0.5
pipe_barrier PIPE_ALL
vabs.f16 xs, zs + 32
"""


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_profile_shows_every_section(cli, add_file):
    status, out, err = cli("profile", *add_file)
    assert (status, err) == (0, "")
    for words in ("Source", "stalled: flag MTE2>V id 0, set at line 24", "Timeline", "Critical path", "Bound by MTE2"):
        assert words in out
    assert "[more-cores]" in out and "\x1b" not in out
    assert "lighter lines left out" in cli("profile", *add_file, "--lines", 3).out
    assert "cycles 100 to 150, 1 a column" in cli("profile", *add_file, "--window", "100:150", "--block", 0).out


def test_profile_json_stands_alone_and_matches_the_run(cli, add_file):
    profile = json.loads(cli("profile", *add_file, "--json", "-").out)
    assert profile["cycles"] == json.loads(cli("run", *add_file, "--json", "-").out)["cycles"]
    assert next(line for line in profile["lines"] if line["line"] == 26)["runs"] == 16


def test_two_runs_are_compared(cli, add_file):
    cli("profile", *add_file, "--json", "before.json")
    out = cli("profile", *add_file, "-D", "SKEW=256", "--against", "before.json", "--json", "after.json").out
    assert "Advice that is settled: bank-conflict" in out
    assert json.loads(Path("after.json").read_text())["comparison"]["pipes"]["aiv V busy: bank conflicts"] == [512, 0]
    Path("new.s").write_text(Path("add.s").read_text().replace("SLOTS, 1", "SLOTS, 2"))
    assert "settled: no-overlap" in cli("profile", "new.s", *add_file[1:], "--against", "add.s").out


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"profile_format": 1}', "[" * 100_000])
def test_a_file_that_is_no_profile_is_refused(cli, add_file, text):
    Path("old.json").write_text(text)
    status, _, err = cli("profile", *add_file, "--against", "old.json")
    assert status == 2 and "old.json is no profile" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--trace", "add.s"], "the kernel's source"),
        (["--trace", "a", "--report", "a"], "another output"),
        (["--report", "none/r.html"], "no folder"),
        (["--csv", "add.s"], "is no folder"),
        (["--csv", ""], "empty"),
        (["--csv", "a", "--json", "a"], "another output"),
        (["--log-data", "4"], "needs --log"),
        (["--window", "9:3"], "FROM:TO"),
        (["--block", "1", "--trace", "t"], "blocks 0 to 0"),
    ],
)
def test_wrong_options_are_refused_and_write_nothing(cli, add_file, options, message):
    status, _, err = cli("profile", *add_file, *options)
    assert status == 2 and message in err
    assert os.listdir() == ["add.s"]


def test_run_writes_the_files_also_for_a_faulty_kernel(cli):
    Path("stuck.s").write_text("vector_dup.f16 0, 1\nwait_flag MTE2, V, 0\n")
    assert cli("run", "stuck.s", "--trace", "t.json", "--report", "r.html", "--csv", "out", "--log", "l").status == 1
    assert sorted(os.listdir()) == ["l", "out", "r.html", "stuck.s", "t.json"]
    assert "did not finish" in cli("profile", "stuck.s").out


def test_a_trace_on_standard_output_stands_alone(cli, add_file):
    _, out, err = cli("run", *add_file, "--trace", "-", "--max-events", 20)
    assert json.loads(out)["traceEvents"] and "Only the first 20 of" in err


def test_the_vendors_tables(cli, add_file):
    result = json.loads(cli("run", *add_file, "--blocks", 4, "--csv", "out", "--json", "-").out)
    assert float(table("out/OpBasicInfo.csv")[0]["Task Duration(us)"]) == result["time_us"]
    for row, core in zip(table("out/PipeUtilization.csv"), result["cores"], strict=True):
        assert (int(row["aiv_total_cycles"]), row["aic_time(us)"]) == (core["cycles"], "NA")
        assert float(row["aiv_vec_ratio"]) == pytest.approx(core["pipes"]["V"]["busy"] / core["cycles"], abs=1e-6)
        assert float(row["aiv_mte3_active_bw(GB/s)"]) * float(row["aiv_mte3_time(us)"]) == pytest.approx(32.768, 1e-4)
        assert not any("icache" in column or "dual" in column for column in row)
    folder = "out/simulator/core1.veccore1/core1.veccore1"
    (vadd,) = (row for row in table(f"{folder}_instr_exe.csv") if row["instr"] == "vadd.f16")
    assert list(vadd) == ["instr", "addr", "pipe", "call_count", "cycles", "running_time(us)", "detail"]
    # Four adds of 32 repeats, at two cycles each, and their latency.
    cycles = 4 * (64 + ascemu.load_chip()["vector.vadd.latency"])
    assert (vadd["pipe"], vadd["call_count"], int(vadd["cycles"])) == ("VECTOR", "4", cycles)
    assert vadd["detail"].startswith("dst:zs,src0:xs,src1:ys,repeat:32,")
    (line,) = (row for row in table(f"{folder}_code_exe.csv") if row["code"] == "add.s:26")
    assert int(line["cycles"]) == cycles + int(line["call_count"]) - 4  # and a cycle for each step to its addresses


def test_users_text_stays_text(cli):
    Path("=1+1.s").write_text('.loc "@SUM(A1),x", 1\nvector_dup.f16 0, 1 ; \x1b[2J\n')
    assert "\x1b" not in cli("profile", "=1+1.s", "--csv", "out").out
    rows = table("out/simulator/core0.veccore0/core0.veccore0_code_exe.csv")
    assert [row["code"] for row in rows] == ["'=1+1.s:2", "'@SUM(A1),x:1"]


def test_the_log_shows_operands_and_written_data(cli):
    Path("k.s").write_text(LOGGED)
    values = ",".join(map(str, range(16)))
    lines = cli("run", "k.s", "--arg", f"x={values}", "--log", "-", "--log-data", 3).out.splitlines()
    rows = [line.split() for line in lines if line.startswith("block0.aiv")]
    assert [(row[1], row[4], row[5]) for row in rows] == [
        (str(number), pipe, f"k.s:{number + 4}") for number, pipe in enumerate(["MTE2", "S", "V", "V", "S", "V"], 1)
    ]
    assert "dst=zs, src=xs, scalar=0.5" in " ".join(rows[3])
    assert [line.strip() for line in lines if line.startswith(" ")] == [
        "wrote ub+0x0, 16 f16: 0.0 1.0 2.0 ...",
        "wrote ub+0x100, 2 f16: 0.5 2.5",
        "wrote ub+0x0, 2 f16: ? ?",
    ]


def test_each_core_logs_its_own_data(cli):
    Path("k.s").write_text("get_block_idx x1\nvector_dup.s16 0, x1\n")
    out = cli("run", "k.s", "--blocks", 3, "--log", "-", "--log-data", 1).out
    assert [line.split(": ")[1] for line in out.splitlines() if "wrote" in line] == ["0 ...", "1 ...", "2 ..."]


def test_notebooks_get_escaped_html(traced):
    source = "vadd.f16 0, 0, 0 ; <b>bold</b>\nvabs.f16 256, 0\n"
    html = traced(source, file="<i>.s")._repr_html_()
    assert "<svg" in html and "&lt;b&gt;bold" in html and "<b>bold" not in html and "<i>" not in html
    assert "<svg" not in traced(source, trace=0)._repr_html_()


def test_a_plain_run_loads_no_writer():
    code = "import sys, ascemu.tools.commands.run; print(*[m for m in sys.modules if '.reports.' in m])"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.rsplit(".")[-1] for name in loaded} == {"slices", "summary"}
