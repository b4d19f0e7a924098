"""What one core of a group writes, the other stores to GM."""

import numpy as np
import pytest
from ascemu.tools.bench import empty, place

from tests.isa.a5_moves.matrices import drawn, nz, paired


def _seen_by_both(bench, lines, pipe, dtype, size, **given):
    """The first bytes of each vector core's UB, which the cube core must have written."""
    source = f"""
        {lines}
        set_intra_block {pipe}, 0
        set_intra_block {pipe}, 16
        .aiv
        get_subblockid x1
        wait_intra_block MTE3, 0
        copy_ubuf_to_gm_align_v2 z + x1 * {size}, 0, len_burst={size}
    """
    return bench.run(source, **given, z=empty("gm", "u8", (2, size)), core="aic", blocks=1)["z"].view(dtype)


def test_l1_goes_to_the_vector_core_that_is_named(bench):
    x = drawn(np.uint8, 2, 2, 32)
    lines = "copy_cbuf_to_ubuf 0, x, 1, 2, 1, 1, 0\ncopy_cbuf_to_ubuf 0, x + 32, 0, 2, 1, 1, 0"
    got = _seen_by_both(bench, lines, "MTE1", np.uint8, 64, x=place("l1", x))
    assert got.tolist() == [x[:, 1].ravel().tolist(), x[:, 0].ravel().tolist()]


@pytest.mark.parametrize("by_rows", [0, 1])
@pytest.mark.parametrize("split", [1, 2])
def test_l0c_is_halved_between_the_vector_cores(bench, split, by_rows):
    x = drawn(np.float32, 32, 64)
    lines = f"set_loop3_para 1\ncopy_matrix_cc_to_ub.f32 0, x, 0, 64, 32, dual_dst_ctl={split}, nz2nd_en={by_rows}"
    got = _seen_by_both(bench, lines, "FIX", np.float32, x.nbytes // 2, x=place("l0c", nz(x, 16)))
    want = [half if by_rows else nz(half, 16) for half in np.split(x, 2, split - 1)]
    assert got.tolist() == [half.ravel().tolist() for half in want]


def test_l0c_is_converted_for_one_vector_core(bench):
    x = drawn(np.int32, 16, 64, below=8)
    lines = """
        set_quant_pre 0x3F800000
        copy_matrix_cc_to_ub.u8.s32 0, x, 0, 32, 16, sub_block_id=1
        copy_matrix_cc_to_ub_s4.s32 0, x, 0, 64, 16, sub_block_id=0
    """
    got = _seen_by_both(bench, lines, "FIX", np.uint8, 512, x=place("l0c", nz(x, 16)))
    assert got.tolist() == [paired(x).ravel().tolist(), x[:, :32].ravel().tolist()]


def test_both_vector_cores_write_l1(bench):
    x = drawn(np.uint8, 2, 2, 32)
    source = """
        wait_intra_block MTE1, 0
        wait_intra_block MTE1, 16
        .aiv
        get_subblockid x1
        copy_gm_to_ubuf_align_v2 0, x + x1 * 64, len_burst=64
        set_flag MTE2, MTE3, 0
        wait_flag MTE2, MTE3, 0
        copy_ubuf_to_cbuf z + x1 * 32, 0, 0, 2, 1, 0, 1
        set_intra_block MTE3, 0
    """
    bench.run(source, x=place("gm", x), z=empty("l1", "u8", 128), blocks=1).expect("z", x.swapaxes(0, 1))
