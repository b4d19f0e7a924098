import numpy as np
import pytest
from ascemu.tools.bench import empty, place, u8

import ascemu
from tests.isa.copy.bytewise import check_moves, draw, last_work, noise, pattern, up

COPIES = [
    ("copy_gm_to_ubuf", "ub", "gm"),
    ("copy_ubuf_to_gm", "gm", "ub"),
    ("copy_ubuf_to_ubuf", "ub", "ub"),
    ("copy_gm_to_cbuf", "l1", "gm"),
    ("copy_cbuf_to_gm", "gm", "l1"),
]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("mnemonic", "dst", "src"), COPIES)
def test_bursts_and_gaps(bench, mnemonic, dst, src, packed):
    rng = np.random.default_rng(packed)
    for _ in range(5):
        sid, count, length, src_gap, dst_gap = draw(rng, (0, 15), (1, 4), (1, 3), (0, 2), (0, 2))
        model = {
            32 * i * (length + dst_gap) + j: 32 * i * (length + src_gap) + j
            for i in range(count)
            for j in range(32 * length)
        }
        word = sid | count << 4 | length << 16 | src_gap << 32 | dst_gap << 48
        operands = word if packed else f"{sid}, {count}, {length}, {src_gap}, {dst_gap}"
        check_moves(bench, rng, f"{mnemonic} dst, src, {operands}", dst, src, model)


@pytest.mark.parametrize(("mnemonic", "dst", "src"), COPIES)
@pytest.mark.parametrize("sizes", ["0, 1", "1, 0"])
def test_a_count_of_zero_moves_nothing(bench, mnemonic, dst, src, sizes):
    check_moves(bench, np.random.default_rng(0), f"{mnemonic} dst, src, 0, {sizes}, 0, 0", dst, src, {})


@pytest.mark.parametrize("packed", [False, True])
def test_byte_mode_counts_bytes_but_gaps_stay_blocks(bench, packed):
    rng = np.random.default_rng(1)
    for _ in range(6):
        count, length, src_gap, dst_gap = draw(rng, (1, 4), (1, 70), (0, 2), (0, 2))
        model = {
            i * (length + 32 * dst_gap) + j: i * (up(length, 32) + 32 * src_gap) + j
            for i in range(count)
            for j in range(length)
        }
        word = count << 4 | length << 16 | src_gap << 32 | dst_gap << 48
        operands = word if packed else f"0, {count}, {length}, {src_gap}, {dst_gap}"
        check_moves(bench, rng, f"copy_ubuf_to_gm dst, src, {operands}, BM_ENABLE", "gm", "ub", model)


@pytest.mark.parametrize(("mode", "width"), [(1, 1), (2, 2), (3, 4), (4, 8), (5, 16)])
def test_pad_modes_widen_pixels(bench, mode, width):
    model = {
        64 * i + j: width * i + j if j < width else pattern(0xBEEF, min(width, 2), j)
        for i in range(3)
        for j in range(32)
    }
    lines = f"set_padding 0x1234BEEF\ncopy_gm_to_cbuf dst, src, 0, 3, 1, 0, 1, PAD_MODE{mode}"
    check_moves(bench, np.random.default_rng(mode), lines, "l1", "gm", model)


@pytest.mark.parametrize(("mode", "width"), [(6, 4), (7, 8), (8, 16)])
def test_pad_modes_narrow_pixels(bench, mode, width):
    model = {width * (3 * i + b) + j: 32 * (5 * i + b) + j for i in range(3) for b in range(3) for j in range(width)}
    line = f"copy_gm_to_cbuf dst, src, 3 << 4 | 3 << 16 | 2 << 32, {mode}"
    check_moves(bench, np.random.default_rng(mode), line, "l1", "gm", model)


@pytest.mark.parametrize(
    ("operands", "reason"),
    [("2, 0, 0, 1", "len_burst is 2"), ("1, 1, 0, 5", "src_gap is 1"), ("1, 0, 1, 6", "dst_gap is 1")],
)
def test_pad_modes_have_requirements(operands, reason):
    with pytest.raises(ascemu.AssemblyError, match=reason):
        ascemu.assemble(f".input x, u8, 256\n.aic\ncopy_gm_to_cbuf 0, x, 0, 1, {operands}")


def test_a_broken_requirement_at_run_time_skips_the_copy(bench):
    lines = "mov x1, 2\ncopy_gm_to_cbuf dst, src, 0, 1, x1, 0, 0, 1"
    after = bench.run(lines, dst=empty("l1", "u8", 64), src=place("gm", u8(range(64))), expect="operand-range")
    assert after.unwritten("dst").all()


@pytest.mark.parametrize("offset", ["3", "3 + L2_BYPASS"])
def test_gm_needs_no_alignment_and_the_l2_hint_changes_no_value(bench, offset):
    line = f"copy_gm_to_ubuf dst, src + {offset}, len_burst=1"
    assert bench.run(line, dst=empty("ub", "u8", 32), src=place("gm", u8(range(35))))["dst"].tolist() == [*range(3, 35)]


def test_ub_needs_alignment(bench):
    after = bench.run("mov x1, 16\ncopy_ubuf_to_ubuf x + x1, y, len_burst=1", x=u8(1), y=u8(2), expect="misaligned")
    assert after["x"][0] == 1


def test_a_copy_within_ub_ignores_the_mask(bench):
    after = bench.run("set_vector_mask 0, 1\ncopy_ubuf_to_ubuf z, x, len_burst=1", x=u8(range(32)), z=u8([9] * 32))
    assert after["z"].tolist() == [*range(32)]


@pytest.mark.parametrize(
    ("operands", "codes"),
    [("x, x, 0, 2, 1, 1, 1", []), ("x + 32, x, 0, 2, 1, 1, 1", []), ("x + 32, x, 0, 1, 2, 0, 0", ["overlap"]),
     ("x, x, 0, 2, 1, 1, 0", ["overlap"])],
)  # fmt: skip
def test_overlap_within_ub(bench, operands, codes):
    assert bench.run(f"copy_ubuf_to_ubuf {operands}", x=u8(range(128)), expect=codes).codes == codes


def test_each_block_copies_its_own_part(bench):
    data = noise(np.random.default_rng(2), (5, 2, 64))
    lines = """
        get_block_idx x1
        copy_gm_to_ubuf 0, x + x1 * 128, 0, 2, 1, 1, 0
        pipe_barrier PIPE_ALL
        copy_ubuf_to_gm z + x1 * 64, 0, 0, 1, 2, 0, 0
    """
    after = bench.run(lines, x=place("gm", data), z=empty("gm", "u8", (5, 2, 32)), blocks=5)
    np.testing.assert_array_equal(after["z"], data[..., :32])


@pytest.mark.no_values
def test_the_cost_has_a_start_for_each_burst(bench):
    cost = last_work(bench.run("copy_gm_to_ubuf 0, x, 0, 3, 2, 1, 0", x=place("gm", u8([0] * 256)))).cost
    assert (cost.port, cost.starts.tolist(), cost.length) == ("to_ub", [0, 96, 192], 64)
