import itertools

import numpy as np
import pytest
from ascemu.tools.bench import empty, f16, place, u8, u32

import ascemu
from ascemu import layouts
from tests.isa.copy.bytewise import UNDEFINED, check_moves, draw, last_work, noise, pattern, reads, writes

LOADS = [
    ("load_cbuf_to_ca.s8", "l0a", "l1"),
    ("load_cbuf_to_cb.f32", "l0b", "l1"),
    ("load_cbuf_to_ca_s4", "l0a", "l1"),
    ("load_cbuf_to_cb_s4", "l0b", "l1"),
    ("load_gm_to_ca.bf16", "l0a", "gm"),
    ("load_gm_to_cb.u8", "l0b", "gm"),
    ("load_gm_to_cbuf.s32", "l1", "gm"),
    ("load_gm_to_ca_s4", "l0a", "gm"),
    ("load_gm_to_cb_s4", "l0b", "gm"),
    ("load_gm_to_cbuf_s4", "l1", "gm"),
]


@pytest.mark.parametrize(("mnemonic", "dst", "src"), LOADS)
def test_whole_fractals(bench, mnemonic, dst, src):
    rng, transpose = np.random.default_rng(len(mnemonic)), "" if src == "gm" else ", 0"
    for form in ("inc", "dec", "older"):
        base, repeat, stride, gap = draw(rng, (4, 6), (2, 3), (0, 2), (1, 2))
        sign, given = -1 if form == "dec" else 1, f"{gap}, 5{transpose}, {form}"
        if form == "older":
            gap, given = 0, f"5{transpose}"
        model = {
            512 * i * (1 + gap) + j: 512 * (base + sign * i * stride) + j for i in range(repeat) for j in range(512)
        }
        check_moves(bench, rng, f"{mnemonic} dst, src, {base}, {repeat}, {stride}, {given}", dst, src, model)


@pytest.mark.parametrize(("mnemonic", "dst"), [("load_cbuf_to_ca", "l0a"), ("load_cbuf_to_cb", "l0b")])
@pytest.mark.parametrize("rest", ["0, 0, 1, inc", "0, 1"])
def test_the_transpose_operand(bench, mnemonic, dst, rest):
    model = {
        512 * i + 32 * r + 2 * c + byte: 512 * (1 + 2 * i) + 32 * c + 2 * r + byte
        for i, r, c, byte in np.ndindex(2, 16, 16, 2)
    }
    check_moves(bench, np.random.default_rng(0), f"{mnemonic}.f16 dst, src, 1, 2, 2, {rest}", dst, "l1", model)


@pytest.mark.parametrize("mnemonic", ["load_cbuf_to_ca.s8", "load_cbuf_to_cb.f32", "load_cbuf_to_ca_s4"])
def test_the_transpose_operand_needs_16_bits(mnemonic):
    with pytest.raises(ascemu.AssemblyError, match="16-bit"):
        ascemu.assemble(f".aic\n{mnemonic} 0, 0, transpose=1")


@pytest.mark.parametrize("line", ["load_cbuf_to_ca.f16 0, 4096, 1, 3, 1, 0, 0, 0, dec",
                                  "load_cbuf_to_ca_transpose.f16 0, 4096, 1, 3, 1, 0, dec, 0"])  # fmt: skip
def test_a_negative_index_is_out_of_bounds(bench, line):
    assert bench.run(line, core="aic", expect="out-of-bounds").codes == ["out-of-bounds"]


def in_square(e, r, c):
    """The fractal that holds an element of a square, and its offset there."""
    return (c // 8, 32 * r + 4 * (c % 8)) if e == 4 else (r // 16, 32 * (r % 16) + e * c)


@pytest.mark.parametrize(
    ("mnemonic", "dst"), [("load_cbuf_to_ca_transpose", "l0a"), ("load_cbuf_to_cb_transpose", "l0b")]
)
@pytest.mark.parametrize(("suffix", "e", "side", "count"), [("s8", 1, 32, 2), ("bf16", 2, 16, 1), ("f32", 4, 16, 2)])
def test_transposing_loads(bench, mnemonic, dst, suffix, e, side, count):
    rng = np.random.default_rng(e)
    for sign, stride, gap, fractal_gap in [(1, 1, count - 1, 0), (-1, 2, 0, 1), (1, 0, 4, 2)]:
        model = {}
        for i, r, c, byte in np.ndindex(2, side, side, e):
            (f, to), (g, source) = in_square(e, r, c), in_square(e, c, r)
            to += 512 * (i * (1 + gap) + f * (1 + fractal_gap))
            model[to + byte] = 512 * (count * (2 + sign * i * stride) + g) + source + byte
        line = f"{mnemonic}.{suffix} dst, src, 2, 2, {stride}, {gap}, {int(sign < 0)}, {fractal_gap}"
        check_moves(bench, rng, line, dst, "l1", model)


def test_the_4_bit_transpose(bench):
    squares = np.random.default_rng(4).integers(-8, 8, (3, 64, 64))
    line = "load_cbuf_to_cb_transpose_s4 z, x, 1, 2, 1, 0, 0, 1"
    after = bench.run(line, x=place("l1", layouts.pack_s4(squares)), z=empty("l0b", "u8", (4, 2, 16, 32)), blocks=2)
    for i in range(2):
        np.testing.assert_array_equal(layouts.unpack_s4(after["z"][:, i]).reshape(64, 64), squares[1 + i].T)
    work = last_work(after)
    assert reads(work, "l1") == set(range(2048, 6144)) and writes(work, "l0b") == set(range(4096))


@pytest.mark.parametrize(("given", "codes"), [("dst_gap=0", ["overlap"]), ("dst_gap=1", []), ("src_stride=1", [])])
def test_writing_a_fractal_twice_is_an_overlap(bench, given, codes):
    line = f"load_cbuf_to_cb_transpose.s8 0, 0, repeat=2, {given}"
    assert bench.run(line, core="aic", expect=codes).codes == codes


MEMORIES = [
    ("l1", 32, "create_cbuf_matrix", "create_cbuf_matrix_h", "create_cbuf_matrix_bf16", "create_cbuf_matrix_ui",
     "set_l1_2d"),
    ("l0a", 512, "create_ca_matrix", "create_ca_matrix_h", "create_ca_matrix_bf16", "create_ca_matrix_ui",
     "set_l0a_2d"),
    ("l0b", 512, "create_cb_matrix", "create_cb_matrix_h", "create_cb_matrix_bf16", "create_cb_matrix_ui",
     "set_l0b_2d"),
]  # fmt: skip


@pytest.mark.parametrize(("space", "unit", "create", "half", "bfloat", "word", "from_register"), MEMORIES)
def test_fills(bench, space, unit, create, half, bfloat, word, from_register):
    rng, given = np.random.default_rng(0), "dst, 2 | 2 << 16 | 1 << 32"
    addresses = [3 * unit * i + j for i in range(2) for j in range(2 * unit)]
    for lines, value, size in [
        (f"{create}.f16 {given}, 1.5", 0x3E00, 2),
        (f"{create}.f32 {given}, 0.1", 0x3DCCCCCD, 4),
        (f"{create}.s16 {given}, -2", 0xFFFE, 2),
        (f"{half} {given}, 1.5", 0x3E00, 2),
        (f"{bfloat} {given}, 1.5", 0x3FC0, 2),
        (f"{word} {given}, 0x12345678", 0x12345678, 4),
        (f"set_l0_set_value_h 1.5\n{from_register}.f16 {given}", 0x3E00, 2),
        (f"set_l0_set_value_bf16 1.5\n{from_register}.bf16 {given}", 0x3FC0, 2),
        (f"set_l0_set_value_ui 0x12345678\n{from_register}.u32 {given}", 0x12345678, 4),
    ]:
        check_moves(bench, rng, lines, space, "gm", {at: pattern(value, size, at) for at in addresses})
    check_moves(bench, rng, f"{from_register}.f16 {given}", space, "gm", dict.fromkeys(addresses, UNDEFINED))
    check_moves(bench, rng, f"{create}.f16 dst, 2, 1.5", space, "gm", {})


def test_create_also_sets_the_fill_register(bench):
    lines = "set_l0_set_value_h 1\nmov x1, 0x4000\ncreate_ca_matrix.f16 0, 0x10001, x1\nset_l1_2d.f16 z, 0x10001"
    assert bench.run(lines, z=empty("l1", "f16", 16))["z"].tolist() == [2] * 16


@pytest.mark.parametrize(("given", "space", "unit"), [("copy_cbuf_to_bt dst, src, 0", "bt", 64),
                                                      ("copy_cbuf_to_fbuf dst, src", "fb", 128)])  # fmt: skip
def test_bias_and_scale_loads(bench, given, space, unit):
    for count, length, src_gap, dst_gap in itertools.product((1, 2), (0, 2), (0, 1), (1,)):
        model = {
            i * unit * (length + dst_gap) + j: i * (unit * length + 32 * src_gap) + j
            for i in range(count)
            for j in range(unit * length)
        }
        line = f"{given}, {count}, {length}, {src_gap}, {dst_gap}"
        check_moves(bench, np.random.default_rng(0), line, space, "l1", model)


def test_a_bias_is_widened(bench):
    line = "copy_cbuf_to_bt z, x, 1, 2, 1, 1, 1"
    after = bench.run(line, x=place("l1", f16(range(80))), z=place("bt", np.full(96, -1, np.float32)))
    assert after["z"].tolist() == [*range(32), *[-1] * 16, *range(48, 80), *[-1] * 16]


def test_bit_16_selects_the_other_bank(bench):
    after = bench.run("copy_cbuf_to_fbuf z + 0x10000, x, 1, 1", x=place("l1", u32([1] * 32)), z=empty("fb", "u32", 32))
    assert after.unwritten("z").all() and writes(last_work(after), "fb_relu") == set(range(128))


def test_a_sparse_load_brings_its_indices(bench):
    values = noise(np.random.default_rng(0), (3, 512))
    after = bench.run(
        "load_cbuf_to_cb_sp z, x + (4096 << 32), 1, 2",
        x=place("l1", values, at=0), i=place("l1", u8([0] * 384), at=4096), z=empty("l0b", "u8", (2, 512), at=1024),
    )  # fmt: skip
    np.testing.assert_array_equal(after["z"], values[1:])
    work = last_work(after)
    assert reads(work, "l1") == {*range(512, 1536), *range(4096 + 128, 4096 + 384)}
    assert writes(work, "sparse") == set(range(256, 512))


@pytest.mark.parametrize("mnemonic", ["load_cbuf_to_ca", "load_cbuf_to_ca_transpose"])
def test_an_index_may_bring_a_negative_pointer_back_into_l1(bench, mnemonic):
    lines = f"mov x1, -512\n{mnemonic}.f16 z, x1, 1"
    assert bench.run(lines, x=place("l1", f16([3] * 256)), z=empty("l0a", "f16", 256))["z"].tolist() == [3] * 256
