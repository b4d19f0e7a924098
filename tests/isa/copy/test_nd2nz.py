import itertools

import numpy as np
import pytest
from ascemu.tools.bench import empty, place, u16

import ascemu
from ascemu import layouts
from tests.isa.copy.bytewise import check_moves, draw, last_work, up

LOADS = [
    ("copy_gm_to_cbuf_multi_nd2nz_b8", 1),
    ("copy_gm_to_cbuf_multi_nd2nz_b16", 2),
    ("copy_gm_to_cbuf_multi_nd2nz_b32s", 4),
]


@pytest.mark.parametrize(("mnemonic", "e"), LOADS)
def test_rows_are_cut_into_blocks(bench, mnemonic, e):
    rng, c0 = np.random.default_rng(e), 32 // e
    for turn in range(10):
        count, rows, columns, matrix_in, row_in, row_out = draw(rng, (1, 3), (1, 6), (1, 70), (0, 99), (1, 80), (1, 2))
        block_out = rows * row_out + turn % 3
        matrix_out = block_out * up(columns, c0)
        model = {}
        for q, r, c, byte in itertools.product(range(count), range(rows), range(up(columns, c0)), range(e)):
            to = e * q * matrix_out + 32 * (r * row_out + c // c0 * block_out) + e * (c % c0)
            model[to + byte] = e * (q * matrix_in + r * row_in + c) + byte if c < columns else b"\0"
        given = f"0, {count}, {rows}, {columns}, {matrix_in}, {row_in}, {block_out}, {row_out}, {matrix_out}"
        if turn % 2:
            xm = count << 4 | rows << 16 | columns << 32 | matrix_in << 48
            given = f"{xm}, {row_in | block_out << 16 | row_out << 32 | matrix_out << 48}"
        check_moves(bench, rng, f"{mnemonic} dst, src, {given}", "l1", "gm", model)


def test_the_defaults_give_nz_and_add_no_rows(bench):
    matrix = u16(range(30 * 20)).reshape(30, 20)
    line = "copy_gm_to_cbuf_multi_nd2nz_b16 z, x, n_value=30, d_value=20"
    after = bench.run(line, x=place("gm", matrix), z=empty("l1", "u16", (2, 32, 16)))
    np.testing.assert_array_equal(layouts.nz_to_nd(after["z"], (30, 20)), matrix)
    np.testing.assert_array_equal(after.unwritten("z").any((0, 2)), np.arange(32) >= 30)


@pytest.mark.parametrize(("pitch", "starts", "length"), [(20, [0, 40, 80], 40), (24, [0, 48, 96], 40)])
@pytest.mark.no_values
def test_each_row_is_a_burst(bench, pitch, starts, length):
    line = f"copy_gm_to_cbuf_multi_nd2nz_b16 0, x, 0, 1, 3, 20, 0, {pitch}, 16, 1, 0"
    cost = last_work(bench.run(line, x=place("gm", u16([0] * 80)), core="aic")).cost
    assert (cost.starts.tolist(), cost.length) == (starts, length)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ("1, 4, 32, 0, 32, 3, 1, 0", "overlap"),
        ("2, 1, 16, 0, 16, 1, 1, 0", "overlap"),
        ("4095, 8000, 65535, 0, 1, 1, 1, 0", "overlap"),
        ("2, 1, 16, 0, 16, 1, 1, 24", "misaligned"),
        ("1, 16384, 32, 0, 1, 16384, 1, 0", "out-of-bounds"),
    ],
)
@pytest.mark.no_values
def test_findings(bench, given, code):
    line = f"copy_gm_to_cbuf_multi_nd2nz_b16 0, x, 0, {given}"
    assert bench.run(line, x=place("gm", u16([0] * 128)), core="aic", expect=code).codes == [code]


def test_strides_may_be_zero_only_when_nothing_moves(bench):
    line = "copy_gm_to_cbuf_multi_nd2nz_b8 dst, src, 0, 1, {}, 8, 0, 8, 0, 1, 0"
    check_moves(bench, np.random.default_rng(0), line.format(0), "l1", "gm", {})
    with pytest.raises(ascemu.AssemblyError, match="dst_nz_c0_stride is 0"):
        check_moves(bench, np.random.default_rng(0), line.format(1), "l1", "gm", {})
