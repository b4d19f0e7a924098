"""`ascemu debug`, and its commands."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.debugger import Shell

import ascemu
from ascemu import Debugger, InputError, kernels

DOUBLE = """\
.input  x, f16, 128
.output z, f16, 128
.buffer xs, ub, 256
.reg    count
.macro  handoff from, to
        set_flag  from, to, 0
        wait_flag from, to, 0
.endm
        mov     count, 100
        copy_gm_to_ubuf xs, x, len_burst=8
        handoff MTE2, V
        set_vector_mask 0, 0xf0f
        vadd.f16 xs, xs, xs
        handoff V, MTE3
        copy_ubuf_to_gm z, xs, len_burst=8
        printf  "done %d\\n", count
"""
X = np.arange(128, dtype=np.float16)


def session(source=DOUBLE, args=None, **options):
    """A function from commands to the output of the last, with runs of spaces as one."""
    lines = []
    debugger = Debugger(ascemu.assemble(source, file="k.s"), {"x": X} if source is DOUBLE else args, **options)
    shell = Shell(debugger, lines.append)

    def type_in(*commands):
        for command in commands:
            lines.clear()
            shell.execute(command)
        return re.sub(" +", " ", "\n".join(lines))

    return type_in


def test_a_script_locates_a_bug_planted_in_the_softmax(cli):
    """The mask of exp forgets the gaps between rows. Nothing races, and the last row's end is silently wrong."""
    original = kernels.find("softmax").path
    for include in original.parent.glob("*.inc"):
        shutil.copy(include, ".")
    text, count = re.subn(
        r"set_vector_mask 0, .*\n(?=.*vexp)", "set_vector_mask 0, height * width\n", original.read_text()
    )
    assert count == 1
    Path("softmax.s").write_text(text)
    planted = text[: text.index("0, height * width")].count("\n") + 1
    Path("find.gdb").write_text(
        """\
        run
        assert y[1, 99] < 0         # no softmax is negative
        who y[1, 99]
        watch/1f32 ys + 416 + 99 * 4
        reverse-continue
        reverse-continue
        # That was the subtraction, straight before the division. Did exp leave this element out?
        complete vexp
        who ys + 416, 400
        info mask
        delete
        tbreak vexp
        run
        info mask
        """
    )
    status, out, _ = cli(
        "debug", "softmax.s", "--blocks", 1, "--arg", "rows=2", "--arg", "cols=100", "-x", "find.gdb", "--batch"
    )
    assert status == 0
    assert "finding" not in out
    assert re.findall(r"^  written by (\S+)", out, re.MULTILINE) == ["vdiv.f32", "vsub.f32"]
    assert "bytes 0-383 last written by vexp.f32" in out
    assert "bytes 384-399 last written by vsub.f32" in out
    assert re.search(rf"200 elements +set at softmax.s:{planted}\n", out.rpartition("info mask")[2])


def test_abbreviations_and_enter():
    type_in = session()
    assert type_in("n").endswith("k.s:10 copy_gm_to_ubuf xs, x, len_burst=8")
    assert type_in("").endswith("k.s:11 handoff MTE2, V")
    assert type_in("s", "backt") == "#0 macro handoff k.s:6 set_flag from, to, 0\n#1 k k.s:11 handoff MTE2, V"
    assert type_in("") == ""
    assert "4.0 5.0 6.0 7.0" in type_in("x/4 x", "")
    assert type_in("list 1,2", "").startswith(" 3 .buffer")


def test_it_says_what_has_yet_to_happen():
    type_in = session()
    assert "in flight: 1 on MTE2" in type_in("next 2")
    shown = type_in("x/2 xs")
    assert "[0] ? ?\nStill to write here: copy_gm_to_ubuf at k.s:10 (MTE2, runs until cycle" in shown
    assert "MTE2 10 copy_gm_to_ubuf" in type_in("list")
    assert type_in(re.search("`(.*)`", shown)[1], "x/2 xs").startswith("xs as f16[2]\n [0] 0.0 1.0\n")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("p count", "count = 100"),
        ("p/x -count", "0xffffffffffffff9c"), ("p/t 5", "0b101"), ("p/f 0x3fc00000", "= 1.5"),
        ("p z[1]", "= 2.0"), ("p/x z[1]", "= 0x4000"), ("p xs + 32", "UB address 0x20"), ("x/2xh z", "0x0000 0x4000"),
        ("x/6 z", "0.0 2.0 4.0 6.0 4.0 5.0"), ("x/2x2f16 ub + 8", "row 1 6.0 7.0"), ("x/2u8 xs + 255", " 87 ?"),
        ("x/2s4 z + 3", "0 4"), ("x/1bf16 z + 2", "2"), ("i r", "x1 count 100 0x64"), ("i r count", "100 0x64"),
        ("info mask", "lanes 0-3, 8-11 set at k.s:12"), ("info flags", "MTE2 to V, id 0 down"), ("info th", "ended"),
        ("info sym", "xs in UB 256 bytes at 0x0"), ("info findings", "no findings"), ("info pipes", "V: idle"),
        ("who xs, 32", "bytes 0-7, 16-23 last written by vadd.f16 at k.s:13"), ("who x", "as the host passed"),
        ("who ub + 256", "never written"), ("help x", "ROWSxCOLUMNS"), ("help", "reverse-continue, rc"),
        ("info break", "No breakpoints"), ("rs", "k.s:16 printf"), ("goto 3", "cycle 3"),
    ],
)  # fmt: skip
def test_looking_at_a_finished_run(command, expected):
    assert expected in session()("run", command)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rnu", "did you mean run"), ("re", "could be reverse-continue or"), ("break 99", "no code at line 99"),
        ("break other.s:3", "no source file"), ("break handof", "did you mean handoff"), ("break 9 if", "ends where"),
        ("break finding", "has none"), ("delete 4", "no breakpoint"), ("x/3q xs", "cannot read the format"),
        ("x/f64 xs", "no type f64"),
        ("x/999999999 xs", "at most"), ("x/0 xs", "cannot show"), ("x/200 x", "not within"),
        ("x/4:nz xs", "needs rows and columns"), ("x", "FORMAT is"), ("info", "info pipes"), ("info x", "no topic"),
        ("step 0", "at least 1"), ("step 1.5", "whole number"), ("run 3", "no argument"), ("list 99", "16 lines"),
        ("core 1", "no core"), ("who xs, 0", "size of 0"), ("source none", "No such file"), ("/", "no command"),
        ("watch", "watch xs"), ("x l0c", "no L0C"), ("x 1.5", "no address"), ("x -1", "no tensor"),
    ],
)  # fmt: skip
def test_mistakes(command, message):
    with pytest.raises(InputError, match=message):
        session()(command)


def test_managing_points():
    type_in = session(".reg i\nagain: add i, i, 1\nblt i, 9, again")
    assert type_in("b again", "ignore 1 2", "display i", "r").endswith("1: i = 2")
    assert type_in("c 2").endswith("1: i = 4")
    assert type_in("condition 1 i == 7", "c").endswith("1: i = 7")
    assert type_in("disable 1", "i b") == "1 breakpoint (disabled) k.s:2 if i == 7 6 hits"
    assert "finished" in type_in("r")
    assert type_in("enable", "rc").endswith("1: i = 7")


def test_output_appears_once_and_stays_text():
    type_in = session('printf "a\\x1b[2J"\nprintf "b"\nhalt')
    assert type_in("next 2").startswith("a\\x1b[2Jb\n")
    assert "2J" not in type_in("reverse-next")


def test_a_hang_shows_who_waits_for_what():
    source = """\
        get_block_idx x1
        beq x1, 2, late
        ffts_cross_core_sync MTE3, cross_core_config(0, 5)
        wait_flag_dev 5
        halt
        late: wait_flag MTE2, MTE3, 1
        ffts_cross_core_sync MTE3, cross_core_config(0, 5)
    """
    shown = session(source, blocks=3)("run")
    assert "block0.aiv and 1 more\n S k.s:4 waits for the cross-core flag 5: no signal yet from block2.aiv\n" in shown
    assert "block2.aiv\n MTE3 k.s:6 waits for the flag MTE2 to MTE3, id 1 (no set is dispatched)" in shown


def test_a_full_queue_holds_dispatch():
    shown = session("wait_flag MTE2, V, 0\nagain: pipe_barrier V\njmp again")("run")
    assert "S k.s:2 dispatch waits for room in the queue of V" in shown


def test_scripts_and_commands_run_in_the_order_given(cli):
    Path("k.s").write_text(DOUBLE)
    Path("a.gdb").write_bytes("# 注释\r\necho two\r\n\r\n".encode("utf-16"))
    status, out, _ = cli("debug", "k.s", "-ex", "echo one", "-x", "a.gdb", "-ex", "run", "--batch")
    assert status == 0
    assert re.findall(r"^\w+", out, re.MULTILINE) == ["one", "two", "done", "The"]


def test_a_batch_ends_at_its_first_failure(cli):
    Path("k.s").write_text(DOUBLE)
    Path("a.gdb").write_text("next\nprint cuont\necho later")
    Path("self.gdb").write_text("source self.gdb")
    status, out, err = cli("debug", "k.s", "--batch", "-x", "a.gdb")
    assert (status, "later" in out, err) == (
        2,
        False,
        "error: a.gdb:2: there is no symbol cuont; did you mean count?\n",
    )
    assert cli("debug", "k.s", "--batch", "-ex", "assert count == 1")[::2] == (
        1,
        "error: assertion failed: count == 1\n",
    )
    assert cli("debug", "k.s", "--batch", "-x", "self.gdb").err.startswith("error: self.gdb:1: scripts may source")


def test_the_prompt_survives_a_mistake(cli, monkeypatch):
    Path("k.s").write_text(DOUBLE)
    monkeypatch.setattr("sys.stdin", io.StringIO("oops\nnext\nprint count\nquit\necho later\n"))
    status, out, err = cli("debug", "k.s")
    assert (status, out.endswith("count = 100\n(ascemu) quit\n")) == (0, True)
    assert "runs ahead of the pipes" in out
    assert "no command 'oops'" in err


def test_clear_frame_and_the_settings_of_a_gdb_script():
    do = session()
    assert do("set pagination off", "break 10", "break 13", "clear 10") == "Deleted breakpoint 1."
    assert do("run", "frame").endswith("k.s:13 vadd.f16 xs, xs, xs")
    assert do("info locals") == "x1 count 100 0x64"
    for command, message in (
        ("clear 10", "no breakpoint at 10"),
        ("set count = 1", "cannot be changed"),
        ("p *xs", "f16"),
    ):
        with pytest.raises(InputError, match=message):
            do(command)
