import numpy as np
import pytest
from ascemu.tools.bench import empty, place, u16

import ascemu
from tests.isa.copy.bytewise import check_moves, draw, pattern, up

LOADS = [("copy_gm_to_ubuf_align_b8", 1), ("copy_gm_to_ubuf_align_b16", 2), ("copy_gm_to_ubuf_align_b32", 4)]
STORES = [("copy_ubuf_to_gm_align_b8", 1), ("copy_ubuf_to_gm_align_b16", 2), ("copy_ubuf_to_gm_align_b32", 4)]


def operands(packed, count, length, left, right, src_gap, dst_gap):
    if packed:
        return f"{count << 4 | length << 16 | left << 48 | right << 54}, {src_gap | dst_gap << 32}"
    return f"0, {count}, {length}, {left}, {right}, {src_gap}, {dst_gap}"


@pytest.mark.parametrize(
    ("paddings", "expected"),
    [("0, 0", [1, 2, 3, 4, 5] + [1] * 11), ("0, 1", [1, 2, 3, 4, 5] + [9] * 11),
     ("2, 0", [9, 9, 1, 2, 3, 4, 5] + [9] * 9)],
)  # fmt: skip
def test_dummy_elements(bench, paddings, expected):
    lines = f"set_mov_pad_val 9\ncopy_gm_to_ubuf_align_b16 z, x, 0, 1, 10, {paddings}, 0, 0"
    assert bench.run(lines, x=place("gm", u16(1, 2, 3, 4, 5)), z=empty("ub", "u16", 16))["z"].tolist() == expected


@pytest.mark.parametrize(("mnemonic", "size"), LOADS)
def test_loads(bench, mnemonic, size):
    rng, value = np.random.default_rng(size), 0x1122334455667788
    for turn in range(16):
        count, length, src_gap, dst_gap = draw(rng, (1, 3), (1, 40), (0, 5), (0, 2))
        left, right = draw(rng, (0, 32 // size * (turn & 1)), (0, 32 // size * (turn >> 1 & 1)))
        length *= size
        row, model = up((left + right) * size + length, 32), {}
        for i in range(count):
            source = i * (length + src_gap)
            for j in range(row):
                filler = pattern(value, size, j) if left or right else source + j % size
                is_data = 0 <= j - left * size < length
                model[i * (row + 32 * dst_gap) + j] = source + j - left * size if is_data else filler
        given = operands(turn & 4, count, length, left, right, src_gap, dst_gap)
        check_moves(bench, rng, f"set_mov_pad_val {value}\n{mnemonic} dst, src, {given}", "ub", "gm", model)


@pytest.mark.parametrize(("mnemonic", "size"), STORES)
def test_stores(bench, mnemonic, size):
    rng = np.random.default_rng(size)
    for turn in range(8):
        count, length, src_gap, dst_gap, ignored = draw(rng, (1, 3), (1, 40), (0, 2), (0, 5), (0, 3))
        length *= size
        model = {
            i * (length + dst_gap) + j: i * (up(length, 32) + 32 * src_gap) + j
            for i in range(count)
            for j in range(length)
        }
        given = operands(turn & 1, count, length, ignored, ignored, src_gap, dst_gap)
        check_moves(bench, rng, f"{mnemonic} dst, src, {given}", "gm", "ub", model)


def test_padding_from_an_unset_register_is_undefined(bench):
    line = "copy_gm_to_ubuf_align_b16 z, x, 0, 1, 4, 1, 0, 0, 0"
    after = bench.run(line, x=place("gm", u16(1, 2)), z=place("ub", u16([7] * 16)))
    assert after.unwritten("z").tolist() == [True, False, False] + [True] * 13


def test_a_length_of_zero_writes_no_padding(bench):
    line = "copy_gm_to_ubuf_align_b8 dst, src, 0, 1, 0, 4, 4, 0, 0"
    check_moves(bench, np.random.default_rng(0), line, "ub", "gm", {})


def test_a_wild_gap_is_out_of_bounds(bench):
    line = "copy_gm_to_ubuf_align_b8 z, x, 0, 4095, 1, 0, 0, 0, 0xFFFFFFFF"
    after = bench.run(line, x=place("gm", u16(1)), z=empty("ub", "u16", 16), expect="out-of-bounds")
    assert after.unwritten("z").all()


@pytest.mark.parametrize(
    ("given", "reason"),
    [("0, 1, 6, 0, 0, 0, 0", "multiple of 4"), ("0, 1, 8, 9, 0, 0, 0", "left_padding is 9"),
     ("16 | 8 << 16 | 9 << 54, 0", "right_padding is 9")],
)  # fmt: skip
def test_refusals(given, reason):
    with pytest.raises(ascemu.AssemblyError, match=reason):
        ascemu.assemble(f".input x, u8, 64\ncopy_gm_to_ubuf_align_b32 0, x, {given}")
