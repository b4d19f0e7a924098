"""A read is a poll only if it waits, whichever core comes first."""

import numpy as np
import pytest

import ascemu

# Block 1 writes the data and raises the flag at g + 0. Block 0 runs the code under test.
FRAME = """
.inout g, s32, 256
.blocks 2
        get_block_idx x1
        bne x1, LATE, ready
idle:   pipe_barrier V
        add x9, x9, 1
        blt x9, 3000, idle
ready:  beq x1, 0, reader
        st_dev.s32 42, g + 512
        st_dev.s32 7, g
        halt
reader:
"""
FETCH = "copy_gm_to_ubuf 0, {}, len_burst=1\nset_flag MTE2, S, 0\nwait_flag MTE2, S, 0\nld.ub.s32 x5, 0\n"
POLLS = {
    "past the cache": "spin: ld_dev.s32 x5, g\nbeq x5, 0, spin",
    "with a flush": "spin: dcci g, 0\nld.gm.s32 x5, g\nbne x5, 7, spin",
    "through UB": f"spin: {FETCH.format('g')}blt x5, 7, spin",
    "leaving by a forward branch": "spin: ld_dev.s32 x5, g\nbne x5, 0, out\njmp spin\nout:",
    "with a time limit": "spin: ld_dev.s32 x5, g\nbne x5, 0, out\nadd x2, x2, 1\nblt x2, 99999, spin\nout:",
    "by way of a register": "spin: ld_dev.s32 x5, g\nbeq x5, 0, no\nmov x6, 1\nno: beq x6, 0, spin",
    "with a test ahead": "ld_dev.s32 x5, g\nbne x5, 0, out\nspin: ld_dev.s32 x5, g\nbeq x5, 0, spin\nout:",
    "with a load ahead": "ld_dev.s32 x5, g\nspin: bne x5, 0, out\nld_dev.s32 x5, g\njmp spin\nout:",
    "slot after slot": "spin: ld_dev.s32 x5, g + x2 * 32\nbeq x5, 0, spin\nadd x2, x2, 1\nblt x2, 1, spin",
    "moving on only on success": "spin: ld_dev.s32 x5, g + x2 * 32\nbeq x5, 0, no\nadd x2, x2, 1\nno: blt x2, 1, spin",
    "on a sum": "spin: mov x2, 0\nmov x6, 0\n"
    "sum: ld_dev.s32 x5, g + x2 * 32\nadd x6, x6, x5\nadd x2, x2, 1\nblt x2, 4, sum\nblt x6, 7, spin",
    "in a routine": "spin: call look\nbeq x5, 0, spin\njmp out\nlook: ld_dev.s32 x5, g\nret\nout:",
    "leaving by a return": "call spin\njmp out\nspin: ld_dev.s32 x5, g\nbeq x5, 0, no\nret\nno: jmp spin\nout:",
    "with a test and more ahead": "ld_dev.s32 x5, g\nbne x5, 0, out\nmov x2, 0\n"
    "spin: add x2, x2, 1\nld_dev.s32 x5, g\nbeq x5, 0, spin\nout:",
    "into two slots in turn": "spin: xor x3, x3, 32\ncopy_gm_to_ubuf x3, g, len_burst=1\npipe_barrier ALL\n"
    "ld.ub.s32 x5, x3\nbeq x5, 0, spin",
    "counting its successes": "spin: bge x2, 2, out\nld_dev.s32 x5, g\nbeq x5, 0, spin\nadd x2, x2, 1\njmp spin\nout:",
}
LOOKS = {
    "once": "ld_dev.s32 x5, g\nbeq x5, 0, out\nout:",
    "once after a flush": "dcci g, 0\nld.gm.s32 x5, g\nbeq x5, 0, out\nout:",
    "a maximum": "more: ld_dev.s32 x5, g + x2 * 4\nble x5, x6, no\nmov x6, x5\nno: add x2, x2, 1\nblt x2, 8, more",
    "a search": "more: ld_dev.s32 x5, g + x2 * 4\nadd x2, x2, 1\nbne x5, 0, more",
    "a search through UB": f"more: {FETCH.format('g + x2 * 32')}add x2, x2, 1\nbne x5, 0, more",
    "in each round": "more: ld_dev.s32 x5, g\nbeq x5, 0, no\npipe_barrier V\nno: add x2, x2, 1\nblt x2, 8, more",
    "a cached bound": "more: ld.gm.s32 x5, g\nadd x2, x2, 1\nblt x2, x5, more",
    "kept from before a poll": f"ld_dev.s32 x7, g\n{POLLS['past the cache']}\nst_dev.s32 x7, g + 768",
    "a copy beside a poll's": f"spin: copy_gm_to_ubuf 64, g, len_burst=8\n{FETCH.format('g')}beq x5, 0, spin",
    "skipping the rest of a round": "more: add x2, x2, 1\nbgt x2, 8, out\n"
    "ld_dev.s32 x5, g\nbeq x5, 0, more\nadd x6, x6, 1\njmp more\nout:",
    "with a way out of line": "more: ld_dev.s32 x5, g\nbne x5, 0, rare\nback: add x2, x2, 1\nblt x2, 8, more\nhalt\n"
    "rare: add x6, x6, 1\njmp back",
    "sharing a scratch register with the loop": "more: ld_dev.s32 x5, g\nbeq x5, 0, no\nmov x3, 5\n"
    "no: add x2, x2, 1\nslt x3, x2, 8\nbne x3, 0, more",
}
LATE = pytest.mark.parametrize("late", [0, 1], ids=["the first look succeeds", "it fails"])


def run(code, late):
    return ascemu.run(ascemu.assemble(f".equ LATE, {late}{FRAME}{code}"), {"g": np.zeros(256, np.int32)})


@LATE
@pytest.mark.parametrize("name", POLLS)
def test_a_poll_orders_the_data(name, late):
    result = run(f"{POLLS[name]}\nld_dev.s32 x7, g + 512\nst_dev.s32 x7, g + 768", late)
    assert result.diagnostics == [] and result.outputs["g"][192] == 42


@LATE
@pytest.mark.parametrize("name", LOOKS)
def test_any_other_look_races(name, late):
    assert [found.code for found in run(LOOKS[name], late).diagnostics] == ["cross-core-race"]


def test_a_loop_that_is_seen_to_come_round_is_a_poll():
    round_robin = "spin: ld_dev.s32 x5, g + x2 * 32\nadd x2, x2, 1\nrem x2, x2, 4\nbeq x5, 0, spin"
    assert run(round_robin, late=1).diagnostics == []
