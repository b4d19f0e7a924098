import numpy as np
import pytest
from ascemu.tools.bench import empty, place
from ml_dtypes import bfloat16

from tests.isa.a5_moves.matrices import drawn, filled, nz, paired

WIDTHS = [4, 8, 16, 32]


def _matrix(width, *shape):
    return drawn(f"u{max(width // 8, 1)}", *shape, below=min(1 << width, 1 << 16))


def _stored(matrix, width):
    return nz(paired(matrix) if width == 4 else matrix)


def _ending(width):
    return "_s4" if width == 4 else f".u{width}"


@pytest.mark.parametrize("side", "ab")
@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("transpose", [0, 1])
@pytest.mark.parametrize("is_packed", [False, True])
def test_a_window_is_cut_from_a_matrix_and_may_be_transposed(bench, side, width, transpose, is_packed):
    line = 256 // width
    x = _matrix(width, 160, 5 * line)
    window = x[16:144, line : 5 * line]
    want = _stored(np.ascontiguousarray(window.T) if transpose else window, width)
    stride = want.shape[1] // 16 + 1
    want = np.pad(want, [(0, 0), (0, 16), (0, 0)], constant_values=111)
    operands = f"1 | 1 << 16 | 8 << 32 | 4 << 40, 10 | {stride} << 16" if is_packed else f"1, 1, 8, 4, 10, {stride}"
    source = f"load_cbuf_to_c{side}{_ending(width)} z, x, {operands}, {transpose}"
    after = bench.run(source, x=place("l1", _stored(x, width)), z=filled(f"l0{side}", want.dtype, *want.shape))
    after.expect("z", want)


def test_a_negative_stride_walks_back_from_the_first_column(bench):
    x = drawn(np.uint8, 3, 512)
    after = bench.run("load_cbuf_to_ca.u8 z, x, 0, 2, 1, 3, -1, 1", x=place("l1", x), z=empty("l0a", "u8", (3, 512)))
    after.expect("z", x[::-1])


def test_the_next_load_may_overwrite_the_surplus_of_a_transpose(bench):
    x = drawn(np.uint8, 64, 32)
    source = "load_cbuf_to_ca.u8 z, x, 0, 0, 2, 1, 4, 2, 1\nload_cbuf_to_ca.u8 z + 512, x, 2, 0, 2, 1, 4, 2, 1"
    bench.run(source, x=place("l1", x), z=empty("l0a", "u8", 1536)).expect("z", nz(x.T[:16]), start=0)


def test_columns_that_land_on_each_other_are_reported(bench):
    bench.run("load_cbuf_to_ca.u8 0, 0, 0, 0, 2, 2, 2, 1", core="aic", expect="overlap")


@pytest.mark.parametrize("width", WIDTHS)
def test_squares_are_transposed_one_by_one(bench, width):
    side = max(16, 256 // width)
    squares = _matrix(width, 3, side, side)
    before, want = (np.stack([_stored(it, width) for it in each]) for each in (squares, squares.swapaxes(1, 2)))
    count = before[0].nbytes // 512
    spaced = np.pad(before.reshape(3 * count, 1, -1), [(1, 0), (0, 1), (0, 0)])
    source = f"load_cbuf_to_cb_transpose{_ending(width)} z, x, 2, 3, {2 * count}, 0, inc, 2, 1"
    after = bench.run(source, x=place("l1", spaced), z=filled("l0b", want.dtype, want.size))
    after.expect("z", want.reshape(3, count, -1).swapaxes(0, 1))


@pytest.mark.parametrize("ending", [".u8", "_s4"])
def test_a_window_comes_from_gm(bench, ending):
    x = drawn(np.uint8, 4, 5, 512)
    source = f"set_mte2_src_para 5\nload_gm_to_cbuf_2dv2{ending} z, x, 2, 1, 3, 3, 2, 0, 0, 0"
    bench.run(source, x=place("gm", x), z=empty("l1", "u8", (2, 3, 512))).expect("z", x[1:3, 2:5])


@pytest.mark.parametrize(
    ("suffix", "dtype", "convert"), [("f16", np.float16, 1), ("bf16", bfloat16, 0), ("f32", np.float32, 0)]
)
def test_the_bias_table_takes_blocks_and_widens_halves(bench, suffix, dtype, convert):
    x = drawn(dtype, 2, 48)
    blocks = x.itemsize // 2
    source = f"copy_cbuf_to_bt.{suffix} z, x, {convert}, 2, {blocks}, {2 * blocks}, 2"
    want = np.pad(x[:, :16].astype(np.float32), [(0, 0), (0, 16)], constant_values=111)
    bench.run(source, x=place("l1", x), z=filled("bt", np.float32, 2, 32)).expect("z", want)


def test_the_fixpipe_buffer_takes_units_of_64_bytes(bench):
    x, want = drawn(np.uint8, 2, 96), np.full((5, 64), 111, np.uint8)
    want[1::2] = x[:, :64]
    bench.run("copy_cbuf_to_fbuf z + 64, x, 2, 1, 1, 1", x=place("l1", x), z=filled("fb", np.uint8, 5, 64)).expect(
        "z", want
    )


def _columns(image, pad):
    """The matrix of a 3 x 3 window over an image of (plane, row, column, channel), padded by one pixel."""
    padded = np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)], constant_values=pad)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    return windows.transpose(1, 2, 0, 4, 5, 3).reshape(image[0, ..., 0].size, -1)


@pytest.mark.parametrize(
    ("side", "width", "transpose", "second"),
    [("a", 8, 0, 0), ("a", 16, 0, 1), ("a", 32, 0, 0), ("a", 8, 1, 0), ("a", 32, 1, 0), ("b", 16, 0, 1)],
)
def test_img2col_writes_nz_with_the_stride_and_start_of_its_register(bench, side, width, transpose, second):
    line, b, window = 256 // width, "_b" * second, "1, 1, 3, 3, 1, 1, 0, 0"
    image = drawn(f"u{width // 8}", 2, 8, 8, line)
    tile = _columns(image, 5 if width > 8 else 0)[16:48, line : line + 64]
    want = nz(np.ascontiguousarray(tile.T) if transpose or side == "b" else tile)
    want = np.pad(want, [(0, 0), (16, 0), (0, 0)], constant_values=111)
    source = f"""
        set_fmatrix{b} fmatrix(8, 8, 1, 1, 1, 1)
        set_padding{b} {5 if width > 8 else 0}
        set_l3d_rpt{b} 1 << 48 | {want.shape[1] // 16} << 32 | 1 << 16
        img2colv2_cbuf_to_c{side}.u{width} z, x, 64, 32, {line}, 16, {window}, {transpose}, {second}, {2 * line}
    """
    bench.run(source, x=place("l1", image), z=filled(f"l0{side}", want.dtype, *want.shape)).expect("z", want)


def test_img2col_takes_two_packed_words(bench):
    image = drawn(np.uint16, 1, 4, 4, 16)
    source = """
        set_fmatrix fmatrix(4, 4, 1, 1, 1, 1)
        set_l3d_rpt l3d_rpt(0, 1, 0, 1)
        img2colv2_cbuf_to_ca.u16 z, x, 144 | 16 << 16, 1 | 1 << 6 | 3 << 12 | 3 << 20 | 1 << 28 | 1 << 36 | 16 << 48
    """
    bench.run(source, x=place("l1", image), z=empty("l0a", "u16", 16 * 144)).expect("z", nz(_columns(image, 0)))


def test_img2col_needs_its_stride(bench):
    source = "set_fmatrix fmatrix(16, 1)\nimg2colv2_cbuf_to_ca.f16 0, 0, 32, 16, size_channel=32"
    bench.run(source, core="aic", expect="operand-range")
