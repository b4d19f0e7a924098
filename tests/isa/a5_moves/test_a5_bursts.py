import numpy as np
import pytest
from ascemu.tools.bench import empty, place

from tests.isa.a5_moves.matrices import drawn, filled, nz

LOADS = [
    ("copy_gm_to_ubuf_align_v2", "ub", "set_mov_pad_val", "outtoub"),
    ("copy_gm_to_ubuf_align_v2", "ub", "set_pad_val_outtoub", "outtoub"),
    ("copy_gm_to_cbuf_align_v2", "l1", "set_pad_val_outtol1", "outtol1"),
]


@pytest.mark.parametrize(("load", "space", "set_pad", "ending"), LOADS)
def test_a_load_pads_each_burst_inside_its_two_loops(bench, load, space, set_pad, ending):
    x = drawn(np.uint16, 2, 3, 5, 20)
    source = f"""
        {set_pad} 7
        set_loop_size_{ending} 2 << 21 | 3
        set_loop1_stride_{ending} 128 << 40 | 200
        set_loop2_stride_{ending} 384 << 40 | 600
        {load}.u16 z, x, 0, 2, 18, 1, 2, 1, 0, 40, 64
    """
    want = np.full((2, 3, 2, 32), 111, np.uint16)
    want[..., :16] = 7
    want[..., 1:10] = x[:, :, :2, :9]
    bench.run(source, x=place("gm", x), z=filled(space, np.uint16, 2, 3, 2, 32)).expect("z", want)


@pytest.mark.parametrize(
    ("operands", "want"),
    [
        ("dst_stride=32", [1, 2, 3, 1, 1, 1, 1, 1, 4, 5, 6, 4, 4, 4, 4, 4]),
        ("constant_padding=1", [1, 2, 3, 9, 9, 9, 9, 9, 4, 5, 6, 9, 9, 9, 9, 9]),
        ("dst_stride=12, constant_padding=1", [1, 2, 3, 4, 5, 6, 9, 9] + [111] * 8),
    ],
)
def test_the_last_block_is_filled_for_each_burst_or_once_for_packed_ones(bench, operands, want):
    source = f"set_mov_pad_val 9\ncopy_gm_to_ubuf_align_v2.s32 z, x, n_burst=2, len_burst=12, {operands}"
    x = place("gm", np.arange(1, 7, dtype=np.int32))
    bench.run(source, x=x, z=filled("ub", np.int32, 16)).expect("z", want)


def test_padding_from_a_register_that_was_never_set_is_undefined(bench):
    source = "copy_gm_to_ubuf_align_v2.s32 z, x, len_burst=12, constant_padding=1"
    after = bench.run(source, x=place("gm", drawn(np.int32, 3)), z=filled("ub", np.int32, 8))
    assert after.unwritten("z").tolist() == [False] * 3 + [True] * 5


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ("copy_gm_to_ubuf_align_v2 z, x, n_burst=2, len_burst=8, dst_stride=40", "misaligned"),
        ("copy_gm_to_ubuf_align_v2 z, x, n_burst=2, len_burst=40, dst_stride=32", "overlap"),
        ("set_loop_size_outtoub loop_sizes(2, 1)\ncopy_gm_to_ubuf_align_v2 z, x, len_burst=32", "overlap"),
        ("copy_gm_to_ubuf_align_v2 z, x, n_burst=2, len_burst=32, src_stride=240", "out-of-bounds"),
        ("copy_ubuf_to_gm_align_v2 x, z, n_burst=2, len_burst=32, dst_stride=16", "overlap"),
        ("copy_ubuf_to_gm_align_v2 x, z, n_burst=1 << 20, len_burst=32", "out-of-bounds"),
    ],
)
def test_wrong_strides_are_reported(bench, lines, code):
    bench.run(lines, x=place("gm", drawn(np.uint8, 256)), z=filled("ub", np.uint8, 256), expect=code)


@pytest.mark.parametrize("pitch", [12, 32])
@pytest.mark.parametrize("is_atomic", [False, True])
def test_a_store_writes_exactly_its_bytes_inside_its_two_loops(bench, pitch, is_atomic):
    x = drawn(np.int32, 2, 3, 16)
    source = f"""
        set_atomic_{"s32" if is_atomic else "none"}
        set_loop_size_ubtoout loop_sizes(3, 2)
        set_loop1_stride_ubtoout 64 << 40 | 40
        set_loop2_stride_ubtoout 192 << 40 | 120
        copy_ubuf_to_gm_align_v2 z, x, 0, 2, 12, 0, 20, {pitch}
        set_atomic_none
    """
    want = np.full((2, 3, 2, 5), 111, np.int32)
    want[..., :3] = np.stack([x[..., :3], x[..., pitch // 4 :][..., :3]], 2) + 111 * is_atomic
    bench.run(source, x=x, z=filled("gm", np.int32, 2, 3, 2, 5)).expect("z", want)


@pytest.mark.parametrize(("cleared", "want"), [(1 << 48, 65504), (1 << 48 | 1 << 60, np.inf), (1 << 60, np.inf)])
def test_an_atomic_store_obeys_bit_48_of_ctrl_only_while_bit_60_is_set(bench, cleared, want):
    source = f"""
        get_ctrl x1
        set_ctrl x1 & ~{cleared}
        set_atomic_f16
        copy_ubuf_to_gm_align_v2.f16 z, x, len_burst=2
        set_ctrl x1
    """
    big = np.array([60000], np.float16)
    bench.run(source, x=big, z=place("gm", big)).expect("z", want)


def test_a_load_that_l2_does_not_keep_misses_again(bench):
    twice = "copy_gm_to_ubuf_align_v2 z, x, len_burst=4096, l2_cache_ctl={0}\npipe_barrier ALL\n" * 2
    kept, bypassed = (
        bench.run(twice.format(control), x=place("gm", drawn(np.uint8, 4096)), z=empty("ub", "u8", 4096)).cycles
        for control in (0, 4)
    )
    assert bypassed > kept + 100


@pytest.mark.parametrize("order", ["nd", "dn"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
def test_matrices_become_fractals_with_zeros_behind_each_row(bench, order, dtype):
    x, size = drawn(dtype, 2, 32, 45), np.dtype(dtype).itemsize
    stored = np.pad(x if order == "nd" else x.swapaxes(1, 2), [(0, 0), (0, 1), (0, 3)])
    want = np.stack([nz(matrix) for matrix in x])
    source = f"""
        set_mte2_nz_para {want[0].nbytes // 32} << 48 | 32 << 32 | 1 << 16 | 2
        copy_gm_to_cbuf_multi_{order}2nz.u{8 * size} z, x, 0, {stored[0, 0].nbytes}, 0, 32, 45, {stored[0].nbytes}, 0
    """
    bench.run(source, x=place("gm", stored), z=filled("l1", dtype, *want.shape)).expect("z", want)


def test_small_c0_gives_each_row_four_elements(bench):
    x = drawn(np.uint16, 8, 3)
    source = "set_mte2_nz_para nz_para(1, 1)\ncopy_gm_to_cbuf_multi_nd2nz.u16 z, x, 0, 6, 0, 8, 3, 0, 1"
    bench.run(source, x=place("gm", x), z=filled("l1", np.uint16, 8, 4)).expect("z", np.pad(x, [(0, 0), (0, 1)]))


def test_a_copy_into_fractals_warns_if_its_register_was_never_set(bench):
    source = "copy_gm_to_cbuf_multi_nd2nz.u8 z, x, 0, 32, 0, 1, 32"
    after = bench.run(source, x=place("gm", drawn(np.uint8, 32)), z=empty("l1", "u8", 32))
    assert after.codes == ["suspicious-operand"]


def test_the_strides_of_the_block_copy_count_from_start_to_start(bench):
    x, want = drawn(np.uint8, 2, 3, 32), np.full((2, 4, 32), 111, np.uint8)
    want[:, :2] = x[:, :2]
    source = "copy_gm_to_cbuf_v2 z, x, 0, 2, 2, 0, 0, 3, 4"
    bench.run(source, x=place("gm", x), z=filled("l1", np.uint8, 2, 4, 32)).expect("z", want)


def _nddma(bench, view, base, pads, is_constant):
    """Gathers a strided view of `base` into a packed, padded array."""
    size, sizes = base.itemsize, view.shape[::-1]
    want = np.pad(view, pads, **({"constant_values": 77} if is_constant else {"mode": "edge"}))
    steps = zip(view.strides[::-1], want.strides[::-1], strict=True)
    lines = [f"set_loop{at}_stride_nddma {src // size << 20 | dst // size}" for at, (src, dst) in enumerate(steps)]
    first, *others = pads[::-1]
    operands = ", ".join(map(str, (*sizes, *first, int(is_constant))))
    lines += [f"set_pad_cnt_nddma {int.from_bytes(bytes(sum(others, ())), 'little')}", "set_pad_val_nddma 77"]
    lines += ["nd_dma_dci", f"nddma_out_to_ub_b{8 * size} z, x, 0, {operands}, 0"]
    bench.run("\n".join(lines), x=place("gm", base), z=filled("ub", base.dtype, *want.shape)).expect("z", want)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
@pytest.mark.parametrize("is_constant", [False, True])
def test_nddma_slices_transposes_and_pads_in_five_dimensions(bench, dtype, is_constant):
    base = drawn(dtype, 2, 6, 3, 4, 7)
    view = np.ascontiguousarray(base)[:, ::2, :, :, :5].transpose(2, 0, 4, 1, 3)
    _nddma(bench, view, base, [(1, 0), (0, 2), (1, 1), (0, 0), (2, 3)], is_constant)


def test_nddma_broadcasts_with_a_stride_of_zero(bench):
    base = drawn(np.uint16, 5, 1)
    _nddma(bench, np.broadcast_to(base, (2, 2, 3, 5, 9)), base, [(0, 0)] * 5, False)


@pytest.mark.parametrize("sid", ["", "0,"])
def test_a_copy_within_ub_may_leave_out_its_sid(bench, sid):
    x = drawn(np.uint8, 4, 32)
    after = bench.run(f"copy_ubuf_to_ubuf z, x, {sid} 2, 1, 2, 0", x=x, z=np.zeros((2, 32), np.uint8))
    assert after["z"].tolist() == x[::3].tolist()
