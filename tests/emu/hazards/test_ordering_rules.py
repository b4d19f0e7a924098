"""Each rule of docs/hazards.md that the cases leave out."""

import re

import pytest

from .sections import sections

HEAD, RULES = sections("rules.txt")


@pytest.mark.parametrize("name", RULES)
def test_a_rule(run, name):
    text = RULES[name]
    marks = ((number, re.search(r"; ! ([^;]*)", line)) for number, line in enumerate(text.split("\n"), 1))
    wanted = {(code, number) for number, mark in marks if mark for code in mark[1].split()}
    assert {(found.code, line) for found in run(text).diagnostics for line in found.lines} == wanted


def test_a_flag_waives_a_code_and_the_result_counts_it(run):
    result = run(HEAD + "vabs.f16 xs, ys\ncopy_ubuf_to_gm w, xs, len_burst=8", waive=["race"])
    assert not result.diagnostics and result.waived == 1


def test_dirty_cores_name_each_line_that_inherits_state(run):
    text = HEAD + "vector_dup.f16 xs, 1\nsync V, MTE3\ncopy_ubuf_to_gm w, xs, len_burst=8"
    vector, store = run(text, dirty=True).diagnostics
    assert "set_vector_mask" in vector.help and "set_atomic_none" in store.help
    assert (vector.count, vector.marks[0].note) == (1, "")
    assert not run("set_mask_norm\nset_vector_mask -1, -1\nset_atomic_none\n" + text, dirty=True).diagnostics


def test_one_report_counts_every_round_and_block(run):
    (found,) = run(HEAD + ".blocks 3\nnext: vector_dup.f16 xs, 0\nadd x1, x1, 1\nblt x1, 5, next").diagnostics
    assert (found.count, found.blocks) == (12, [0, 1, 2])
