"""Where fixes go, and which flags they take."""

import re

import pytest
from ascemu.tools.fix import fix

import ascemu
from ascemu.emu import Issue
from ascemu.isa import AIV, Kernel, Location, Statement

from .sections import sections

HEAD, PLACES = sections("places.txt")
LOAD = "copy_gm_to_ubuf xs, x, len_burst=8"
USE = "vabs.f16 ys, xs"


def words(text):
    return [line.split() for line in text.strip().split("\n")]


@pytest.mark.parametrize("name", PLACES)
def test_a_fix_is_placed(name):
    mended = fix(re.sub(r"(?m)^\+.*\n", "", PLACES[name]))
    assert words(mended.text) == words(PLACES[name].replace("\n+", "\n"))
    assert not mended.after.diagnostics


def test_an_included_file_is_edited_only_if_both_lie_in_one_call(tmp_path):
    library, kernel = tmp_path / "lib.inc", tmp_path / "k.s"
    library.write_text(f".macro load\n{LOAD}\n.endm\n.macro use\n{USE}\n.endm\n.macro both\nload\nuse\n.endm\n")
    kernel.write_text(HEAD + '.include "lib.inc"\nload\nuse\n')
    assert {(edit.file, edit.before_line) for edit in fix(kernel).edits} == {(str(kernel), 7)}
    kernel.write_text(HEAD + '.include "lib.inc"\nboth\n')
    mended = fix(kernel)
    assert mended.ok and {(edit.file, edit.before_line) for edit in mended.edits} == {(str(library), 9)}


def test_a_macro_that_both_kinds_of_core_use_gets_only_what_both_have():
    twice = ".macro twice op\nop 0, x, len_burst=1\nsecond\n.endm\n"
    second = ".macro second\n.if CUBE\nmov x1, 1\n.else\nvabs.f16 ys, xs\n.endif\n.endm\n"
    mended = fix(
        HEAD + second + twice + ".aic\n.set CUBE, 1\ntwice copy_gm_to_cbuf\n.aiv\n.set CUBE, 0\ntwice copy_gm_to_ubuf"
    )
    assert mended.ok and mended.edits


def test_a_load_that_dispatch_cannot_wait_for_gets_advice_instead(run):
    lines = ["wait_flag MTE2, V, 0", "beq x1, 1, on", "vector_dup.f16 xs, 0", "on:", "ld.ub.u16 x2, xs"]
    (found,) = run(HEAD + "\n".join([*lines, "set_flag MTE2, V, 0"])).diagnostics
    assert found.code == "race" and not found.fix and "move its set" in found.help


def test_races_come_before_the_barriers_that_their_flags_replace(run):
    found = run(HEAD + "\n".join(["next:", LOAD, USE, "add x1, x1, 1", "blt x1, 2, next"])).diagnostics
    assert [each.code for each in found] == ["race", "missing-barrier", "missing-barrier"]


def test_streamed_code_gets_an_id_that_the_run_did_not_use():
    def issue(line, name, *values):
        (model,) = ascemu.assemble(name).code[AIV]
        at = Location("k.cpp", line, "    call();")
        return Issue(Statement(model.instruction, model.form, model.types, {}, at), values)

    calls = [
        issue(1, "set_flag S, V, 0", 0, 1, 0),
        issue(2, "st.ub.u32 0, 1", 0, 1),
        issue(3, "vabs.f16 0, 0", 256, 0, 1, 1, 1, 8, 8),
        issue(4, "wait_flag S, V, 0", 0, 1, 0),
    ]
    result = ascemu.Device().run_streams(Kernel("k", "k.cpp", {AIV: []}), 1, lambda core: (call for call in calls))
    (found,) = result.diagnostics
    assert found.fix == [(3, f"    {name} PIPE_S, PIPE_V, EVENT_ID1", "k.cpp") for name in ("set_flag ", "wait_flag")]
