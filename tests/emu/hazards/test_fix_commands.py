import shlex
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.coverage import line_counts
from ascemu.tools.fix import fix, needless
from ascemu.tools.fix.rewrite import Rewrite
from ascemu.tools.reference.explanations import EXPLANATIONS

from ascemu.isa import CODES, Edit, InputError

BARE = """\
.input  x, f16, 128
.output z, f16, 128
.buffer xs, ub, 256
\tcopy_gm_to_ubuf xs, x, len_burst=8 ; 输入
\tvabs.f16 xs, xs
\tcopy_ubuf_to_gm z, xs, len_burst=8"""
MENDED = BARE.replace(
    "\tvabs.f16 xs, xs\n",
    "\tset_flag  PIPE_MTE2, PIPE_V, EVENT_ID0\n\twait_flag PIPE_MTE2, PIPE_V, EVENT_ID0\n\tvabs.f16 xs, xs\n"
    "\tset_flag  PIPE_V, PIPE_MTE3, EVENT_ID0\n\twait_flag PIPE_V, PIPE_MTE3, EVENT_ID0\n",
)
MATMUL = """
.input  a, f16, 3, 16, 16
.input  b, f16, 3, 16, 16
.output c, f32, 2, 16, 16
.aic
        set_nd_para 1
outer:  mov     x1, 0
inner:  copy_gm_to_cbuf 0, a + x1 * 512, len_burst=16
        copy_gm_to_cbuf 512, b + x1 * 512, len_burst=16
        load_cbuf_to_ca.f16 0, 0
        load_cbuf_to_cb.f16 0, 512, transpose=1
        mad.f32.f16 0, 0, 0, 16, 16, 16, cmatrix_init_val=x1 == 0
        add     x1, x1, 1
        blt     x1, 3, inner
        copy_matrix_cc_to_gm.f32 c + x2 * 1024, 0, 0, 16, 16, nz2nd_en=1
        add     x2, x2, 1
        blt     x2, 2, outer
"""
X = {"x": np.ones(128, np.float16)}


def save(text, name="k.s"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_the_diff_changes_nothing_and_gives_both_times(cli):
    status, out, err = cli("fix", save(BARE))
    assert status == 0 and Path("k.s").read_text(encoding="utf-8") == BARE
    assert out.startswith("--- k.s\n+++ k.s\n@@ -2,5 +2,9 @@\n") and out.endswith("\\ No newline at end of file\n")
    assert [line[1:] for line in out.split("\n")[3:-2]] == MENDED.split("\n")[1:]
    assert "before: 3 errors" in err and "after:  0 errors" in err and err.count("cycles") == 2


@pytest.mark.parametrize(
    ("encoding", "mark", "ending"),
    [
        ("utf-8", "", "\n"),
        ("utf-8", "\ufeff", "\r\n"),
        ("gbk", "", "\r\n"),
        ("utf-16-be", "\ufeff", "\r"),
        ("utf-16-le", "", "\n"),
    ],
)
def test_writing_keeps_the_file_as_it_was_saved(cli, encoding, mark, ending):
    Path("k.s").write_bytes((mark + BARE.replace("\n", ending)).encode(encoding))
    Path("k.s").chmod(0o640)
    assert cli("fix", "k.s", "--write")[:2] == (0, "")
    assert Path("k.s").read_bytes() == (mark + MENDED.replace("\n", ending)).encode(encoding)
    assert Path("k.s").stat().st_mode & 0o777 == 0o640
    assert cli("fix", "k.s", "--write") == (0, "", "nothing to fix\n")


def test_a_line_can_follow_a_last_line_that_has_no_ending(tmp_path):
    (file := tmp_path / "k.inc").write_bytes(b"one\r\ntwo")
    assert Rewrite(str(file), "one\ntwo", [Edit(3, "new", str(file))]).content() == b"one\r\ntwo\r\nnew\r\n"
    assert not Rewrite(str(file), "what it held before", []).is_intact


def test_a_copy_leaves_the_source_alone(cli):
    text = "jmp start\nagain: vabs.f16 0, 0\nhalt\nstart: call fill\njmp again\nfill: vector_dup.f16 0, 1\nret"
    assert cli("fix", save(text), "-o", "new.s").status == 0
    assert cli("run", "new.s").status == 0 and Path("k.s").read_text() == text


def test_an_included_file_is_written_in_place_only(cli):
    save(".macro two\n  vector_dup.f16 0, 1\n  vabs.f16 0, 0\n.endm\n", "lib.inc")
    status, _, err = cli("fix", save('.include "lib.inc"\ntwo\n'), "-o", "new.s")
    assert status == 2 and "lib.inc must change too" in err and not Path("new.s").exists()
    assert cli("fix", "k.s", "-w").status == 0
    assert Path("lib.inc").read_text().split("\n")[2] == "  pipe_barrier PIPE_V"


def test_what_no_insertion_mends_is_shown(cli):
    status, out, err = cli("fix", save(BARE), "--blocks", 2)
    assert status == 1 and "+\tset_flag" in out and "error[cross-core-race]" in err and "after:  1 error," in err


@pytest.mark.parametrize("options", ["-w --needless", "-o k.s", "-o -", "-o no/such.s"])
def test_wrong_options_lose_nothing(cli, options):
    assert cli("fix", save(BARE), *options.split()).status == 2
    assert Path("k.s").read_text(encoding="utf-8") == BARE


def test_a_matmul_with_no_flags_is_synchronised_with_nothing_to_spare(run):
    a, b = np.random.default_rng(0).integers(-4, 4, (2, 3, 16, 16)).astype(np.float16)
    mended = fix(MATMUL, {"a": a, "b": b})
    assert mended.ok and "PIPE_ALL" not in mended.text and not needless(mended.text, {"a": a, "b": b})
    for seed in range(3):
        assert (run(mended.text, {"a": a, "b": b}, replay=seed).outputs["c"] == (a @ b).sum(0)).all()


def test_of_two_barriers_for_one_job_only_one_can_go(cli):
    text = MENDED.replace(
        "\tvabs.f16 xs, xs\n", "vabs.f16 xs, xs\npipe_barrier V\nhere: pipe_barrier ALL\nvabs.f16 xs, xs\n"
    )
    first, second = needless(text, X)
    assert {(first.lines[0].line, len(first.lines)), (second.lines[0].line, len(second.lines))} == {(8, 1), (9, 1)}
    assert first.together and not second.together and first.cycles >= second.cycles
    assert first.cycles == fix(text, X).after.cycles - fix(text.replace(first.lines[0].text, ""), X).after.cycles
    status, out, _ = cli("fix", save(text), "--needless")
    assert status == 0 and "2 of its 4" in out and "other arguments may need them" in out


def test_a_needless_flag_is_listed_with_its_priming_and_draining(cli):
    lines = [".param n, u32", "set_flag V, S, 0", "next: wait_flag V, S, 0", "vector_dup.f16 0, 0", "set_flag V, S, 0"]
    text = "\n".join([*lines, "add x1, x1, 1", "blt x1, n, next", "wait_flag V, S, 0"])
    assert [at.line for each in needless(text, {"n": 1}) for at in each.lines] == [2, 3, 5, 8]
    assert "needs all" in cli("fix", save(text), "--needless", "--arg", "n=2").out


def test_needless_wants_a_clean_run(cli):
    assert cli("fix", save(BARE), "--needless").status == 1
    with pytest.raises(InputError, match="race"):
        needless(BARE, X)


@pytest.mark.parametrize("code", [code for code in CODES if not EXPLANATIONS[code].is_cpp])
def test_the_wrong_example_has_the_finding_and_the_right_one_none(cli, code):
    options = [*shlex.split(EXPLANATIONS[code].options), "--format", "line", "-q"]
    wrong = cli("run", save(cli("explain", code, "--wrong").out), *options).out
    assert wrong and all(f"[{code}]" in line for line in wrong.splitlines())
    assert cli("run", save(cli("explain", code, "--right").out), *options) == (0, "", "")
    assert CODES[code].meaning in cli("explain", code).out


def test_explain_lists_and_suggests(cli):
    assert [line.split()[0] for line in cli("explain").out.splitlines()] == list(CODES)
    assert cli("explain", "error[Race]:").status == 0
    status, _, err = cli("explain", "dedlock")
    assert status == 2 and "did you mean deadlock?" in err


COVERED = """\
.macro  bump
        add     x2, x2, x1 * 3 + 1
.endm
.blocks 2
next:   bump
        add     x1, x1, 1
        blt     x1, 5, next
.rept   3
        bump
.endr
        beq     x1, 5, done
        mov     x3, 1
done:
"""


def test_coverage_counts_lines_over_cores_and_uses(cli, run):
    assert line_counts(run(COVERED)) == {"<text>": {2: 16, 5: 10, 6: 10, 7: 10, 9: 6, 11: 2, 12: 0}}
    out = cli("coverage", save(COVERED)).out
    assert "#####  12 |         mov     x3, 1" in out and "6 of 7 lines with code ran" in out
    assert "bump" not in cli("coverage", "k.s", "--missed").out
    assert cli("coverage", "k.s", "--format", "line").out == "k.s:12: note: this line never ran\n"
