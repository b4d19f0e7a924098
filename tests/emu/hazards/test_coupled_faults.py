"""The typical faults on a coupled core, in assembly."""

import numpy as np
import pytest
from ascemu.tools.fix import fix

import ascemu

OLDER = ["310p3", "910a"]
ONES = {"a": np.ones((16, 16), "f2")}
PRODUCTS = """
.input  a, f16, 16, 16
.output c, f32, 2, 256
        copy_gm_to_cbuf 0, a, 0, 1, 16, 0, 0
        set_flag  MTE2, MTE1, 0
        wait_flag MTE2, MTE1, 0
        load_cbuf_to_ca.f16 0, 0, 0, 1
        load_cbuf_to_cb.f16 0, 0, 0, 1
        set_flag  MTE1, M, 0
        wait_flag MTE1, M, 0
{held}
again:  mad.f32.f16 0, 0, 0, 16, 16, 16, 1
{forward}
        copy_matrix_cc_to_ubuf.f32 x1 * 1024, 0, 0, 1, 1, 0, 0, CRMODE_NONE
{back}
        set_flag  V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm c + x1 * 1024, x1 * 1024, 0, 1, 32, 0, 0
        add x1, x1, 1
        blt x1, 2, again
{freed}
"""
EXCHANGE = """
.inout arrived, s32, BLOCKS, 8
.inout data, s32, BLOCKS, 2, 8
.blocks BLOCKS
        get_block_idx x1
        rem x2, x1 + 1, BLOCKS
        set_vector_mask 0, 0xff
        vector_dup.s32 0, x1 + 1
        set_flag  V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm data + x1 * 64, 0, 0, 1, 1, 0, 0
        {fence}
        copy_ubuf_to_gm arrived + x1 * 32, 0, 0, 1, 1, 0, 0
look:   copy_gm_to_ubuf 32, arrived + x2 * 32, 0, 1, 1, 0, 0
        set_flag  MTE2, S, 0
        wait_flag MTE2, S, 0
        ld.ub.s32 x3, 32
        set_flag  S, MTE2, 0
        wait_flag S, MTE2, 0
        {wait}
        copy_gm_to_ubuf 64, data + x2 * 64, 0, 1, 1, 0, 0
        set_flag  MTE2, MTE3, 0
        wait_flag MTE2, MTE3, 0
        copy_ubuf_to_gm data + x1 * 64 + 32, 64, 0, 1, 1, 0, 0
"""


def flags(verbs, pair, ids=(0,)):
    return "\n".join(f"        {verb}_flag {pair}, {id}" for verb in verbs.split() for id in ids)


def products(**changes):
    whole = {"held": "", "forward": flags("set wait", "M, V"), "back": flags("set wait", "V, M"), "freed": ""}
    return PRODUCTS.format(**whole | changes)


def exchange(run, chip, blocks, fence="pipe_barrier MTE3", wait="beq x3, 0, look"):
    return run(f".chip {chip}" + EXCHANGE.replace("BLOCKS", str(blocks)).format(fence=fence, wait=wait))


@pytest.mark.parametrize("chip", OLDER)
@pytest.mark.parametrize(
    ("missing", "message", "pair"), [("forward", "V reads L0C", "M, V"), ("back", "M overwrites L0C", "V, M")]
)
def test_a_missing_flag_round_l0c_is_found_and_mended(chip, missing, message, pair):
    assert ascemu.run(ascemu.assemble(products(), chip=chip), ONES).diagnostics == []
    mended = fix(products(**{missing: ""}), ONES, chip=chip)
    assert any(found.code == "race" and found.message.startswith(message) for found in mended.before.errors)
    assert mended.after.diagnostics == [] and (mended.after.outputs["c"] == 16).all()
    assert any(pair in edit.text.replace("PIPE_", "") for edit in mended.edits)


def test_a_product_that_adds_to_an_unwritten_l0c():
    result = ascemu.run(ascemu.assemble(products().replace("16, 16, 16, 1", "16, 16, 16, 0"), chip="310p3"), ONES)
    (found,) = result.diagnostics
    assert found.code == "uninitialized-read" and "L0C" in found.help


def test_a_fix_on_the_910a_goes_round_when_all_four_ids_are_taken():
    source = products(forward="", held=flags("set", "M, V", range(4)), freed=flags("wait", "M, V", range(4)))
    mended = fix(source, ONES, chip="910a")
    assert mended.edits and mended.after.diagnostics == []
    assert not any("M, V" in edit.text.replace("PIPE_", "") for edit in mended.edits)


@pytest.mark.parametrize("chip", [*OLDER, "310b1"])
def test_padded_tails_that_overlap_get_advice_that_the_chip_can_follow(run, chip):
    source = ".output y, f32, 28\n.blocks 2\nget_block_idx x1\nvector_dup.f32 0, 1\npipe_barrier ALL\n"
    (found,) = run(f".chip {chip}\n{source}copy_ubuf_to_gm y + x1 * 48, 0, 0, 1, 2, 0, 0").errors
    assert found.code == "cross-core-race" and "bytes 48 to 63 of y" in found.notes[0]
    assert "multiple of 32 bytes" in found.help and "ffts" not in found.help
    assert ("copy_ubuf_to_gm_align" in found.help) == (chip == "310b1")


@pytest.mark.parametrize("chip", OLDER)
def test_a_poll_by_copies_takes_its_order_from_the_write_that_it_sees(run, chip):
    result = exchange(run, chip, 3)
    assert result.diagnostics == [] and result.outputs["data"][:, 1, 0].tolist() == [2, 3, 1]


@pytest.mark.parametrize("change", [{"wait": ""}, {"wait": "beq x3, 0, on\non:"}, {"fence": ""}])
def test_a_look_that_does_not_wait_or_a_word_that_overtakes_orders_nothing(run, change):
    errors = exchange(run, "310p3", 3, **change).errors
    assert any(found.code == "cross-core-race" and " data " in found.message for found in errors)


def test_a_block_cannot_wait_for_one_that_has_no_core(run):
    found = exchange(run, "310b1", 2).errors[0]
    assert found.code == "deadlock" and any("never got a core" in note for note in found.notes)
