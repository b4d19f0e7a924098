"""Blocks that take one core in turn may share scratch bytes only if they choose them by `get_coreid`."""

import pytest

import ascemu

CHIP = ascemu.load_chip("910b1").with_figures({"chip.groups": 2})
HEAD = """
.workspace scratch, u32, 128
.workspace mailbox, u32, 128
.buffer xs, ub, 256
.macro  use slot
        vector_dup.u32 xs, 1, 1
        pipe_barrier ALL
        copy_ubuf_to_gm scratch + slot * 64, xs, len_burst=1
        pipe_barrier ALL
        copy_gm_to_ubuf xs, scratch + slot * 64, len_burst=1
.endm
.macro  use_scalar slot
        st.gm.u32 scratch + slot * 64, 1
.endm
"""
BY_BLOCK = "get_block_idx x1\nrem x1, x1, 4\n"


def findings(run, text, blocks=13):
    return run(HEAD + text, chip=CHIP, blocks=blocks).diagnostics


@pytest.mark.parametrize("use", ["use", "use_scalar"])
@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("get_coreid x1\n{use} x1", set()),
        (BY_BLOCK + "{use} x1", {"cross-core-race"}),
        (BY_BLOCK + "{use} x1\nget_coreid x2", {"cross-core-race"}),
        ("get_coreid x1\n{use} x1 / 2", {"cross-core-race"}),
        ("get_block_idx x1\nblt x1, 4, go\nget_coreid x1\ngo: {use} x1", {"cross-core-race"}),
    ],
    ids=["by core", "by block", "asks too late", "two cores share", "the first blocks do not ask"],
)
def test_only_a_slot_that_is_chosen_by_the_core_may_be_used_again(run, text, codes, use):
    assert {found.code for found in findings(run, text.format(use=use))} == codes


@pytest.mark.parametrize(
    ("choose", "codes"), [("get_coreid x1", set()), ("rem x1, x2, 2", {"cross-core-race"})], ids=["core", "block"]
)
def test_a_cube_core_may_choose_for_its_vector_cores(run, choose, codes):
    text = f"""
.aic
        get_block_idx x2
        {choose}
        st_dev.u32 x1, mailbox + x2 * 64
        dsb 0
        ffts_cross_core_sync MTE2, cross_core_config(2, 0)
.aiv
        get_block_idx x2
        get_subblockid x3
        wait_flag_dev 0
        ld_dev.u32 x1, mailbox + x2 * 64
        add x1, x1 * 2, x3
        use x1
"""
    assert {found.code for found in findings(run, text, blocks=7)} == codes


def test_the_report_says_why_a_later_block_is_not_ordered(run):
    assert "only 4 blocks run at once" in findings(run, BY_BLOCK + "use x1")[0].notes[-1]
    assert "at once" not in findings(run, "use 0", blocks=4)[0].notes[-1]
