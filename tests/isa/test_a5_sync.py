"""Data arrives through the 950's locks and cross-core flags, and races without them."""

import numpy as np
import pytest

import ascemu

X = np.arange(64, dtype=np.float32)
HEAD = ".chip 950pr\n.input x, f32, 64\n.output z, f32, 64\n"
LOCKED = """
        get_buf MTE2, 3, 0
        copy_gm_to_ubuf_align_v2 0, x, len_burst=256
        rls_buf MTE2, 3, 0
        get_buf MTE3, ID, 0
        copy_ubuf_to_gm_align_v2 z, 0, len_burst=256
        rls_buf MTE3, ID, 0
"""
RELAYED = """
.workspace between, f32, 64
.blocks 2
        get_block_idx x1
        bne x1, 0, meet
        copy_gm_to_ubuf_align_v2 0, x, len_burst=256
        pipe_barrier PIPE_ALL
        copy_ubuf_to_gm_align_v2 between, 0, len_burst=256
meet:   ffts_cross_core_sync PIPE_MTE3, cross_core_config(0, 5)
        wait_flag_dev HELD, 5
        beq x1, 0, done
        copy_gm_to_ubuf_align_v2 0, between, len_burst=256
        pipe_barrier PIPE_ALL
        copy_ubuf_to_gm_align_v2 z, 0, len_burst=256
done:
"""


@pytest.mark.parametrize(
    ("source", "word", "right", "wrong", "code"),
    [(LOCKED, "ID", "3", "4", "race"), (RELAYED, "HELD", "PIPE_MTE2", "PIPE_V", "cross-core-race")],
    ids=["lock", "flag"],
)
def test_only_the_right_operand_orders_the_copies(source, word, right, wrong, code):
    ordered, unordered = (
        ascemu.run(ascemu.assemble(HEAD + source.replace(word, it)), {"x": X}) for it in (right, wrong)
    )
    assert not ordered.diagnostics
    assert (ordered.outputs["z"] == X).all()
    assert code in {error.code for error in unordered.errors}
