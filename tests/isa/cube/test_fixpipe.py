import math

import numpy as np
import pytest
from ascemu.tools.bench import empty, f16, f32, place, s32, u32, u64

import ascemu
from ascemu import layouts
from ascemu.isa import DTYPES, F32
from tests.isa.copy.bytewise import check_moves, draw, last_work, noise, reads, up, writes

ONE, SIGNED = 0x3F800000, 1 << 46
INF, NAN = math.inf, math.nan


def source_of(i, j, src_stride):
    return 64 * (j // 16 * src_stride + i) + 4 * (j % 16)


@pytest.mark.parametrize("suffix", ["f32", "s32"])
def test_row_major_copies(bench, suffix):
    rng = np.random.default_rng(len(suffix))
    for turn in range(8):
        count, m, n, spare, src_pitch = draw(rng, (1, 3), (1, 20), (1, 40), (0, 3), (0, 4))
        row, column = n + spare, 16 * turn
        matrix = m * row + spare
        model = {
            4 * (q * matrix + i * row + j) + byte: 1024 * q * src_pitch + source_of(i, j, column) + byte
            for q, i, j, byte in np.ndindex(count, m, n, 4)
        }
        given = f"0, {n}, {m}, {row}, {column}, 0, NoQuant, 0, 0, 1"
        given = f"{n << 4 | m << 16 | row << 32}, {column | 1 << 43}" if turn % 2 else given
        lines = f"set_nd_para nd_para({count}, {src_pitch}, {matrix})\ncopy_matrix_cc_to_gm.{suffix} dst, src, {given}"
        check_moves(bench, rng, lines, "gm", "l0c", model)


@pytest.mark.parametrize(("n", "split"), [(16, 0), (48, 0), (8, 1), (24, 1), (32, 1)])
def test_fractal_copies_and_channel_split(bench, n, split):
    group = 8 if split else 16
    model = {
        32 * (j // group) * 13 + 4 * (i * group + j % group) + byte: source_of(i, j, 32) + byte
        for i, j, byte in np.ndindex(5, n, 4)
    }
    for given in (f"0, {n}, 5, 13, 32, 0, 0, 0, {split}, 0", f"{n << 4 | 5 << 16 | 13 << 32}, {32 | split << 42}"):
        check_moves(bench, np.random.default_rng(n), f"copy_matrix_cc_to_gm.f32 dst, src, {given}", "gm", "l0c", model)


def clamp(value, low, high):
    return max(low, min(value, high))


def converted(x, result, word, relu, slope):
    """The bits of one result, in exact arithmetic."""

    def to_f32(value):
        return F32.decode(F32.encode(value))

    if isinstance(x, int) and (word >> 36 & 1 or result == "s16"):
        x = clamp(x >> (word >> 32 & 15) + 1, -32768, 32767)
    if result == "s16":
        return (
            x if x >= 0 or not relu else 0 if relu == 1 else round(to_f32(x * F32.decode(slope >> 13 << 13)))
        ) & 0xFFFF
    factor = F32.decode((slope if x < 0 and relu > 1 else word) >> 13 << 13)
    y = 0.0 if x < 0 and relu == 1 else to_f32(to_f32(x) * factor)
    if result in ("f16", "bf16"):
        return DTYPES[result].encode(y)
    if result == "s4":
        return clamp(clamp(round(y), -16, 15) + (word >> 37 & 15) - (word >> 37 & 16), -8, 7) & 15
    value = clamp(round(y), -256, 255) + (word >> 37 & 255) - (word >> 37 & 256)
    return (clamp(value, -128, 127) if word & SIGNED else clamp(value, 0, 255)) & 255


MODES = [
    ("F322F16", "f16", "f32"), ("F322BF16", "bf16", "f32"),
    ("REQ8", "s8", "s32"), ("VREQ8", "u8", "s32"),
    ("DEQF16", "f16", "s32"), ("VDEQF16", "f16", "s32"),
    ("SHIFTS322S16", "s16", "s32"), ("VSHIFTS322S16", "s16", "s32"),
    ("QF322B8_PRE", "u8", "f32"), ("VQF322B8_PRE", "s8", "f32"),
    ("REQ4", "s4", "s32"), ("VREQ4", "s4", "s32"),
    ("QF322S4_PRE", "s4", "f32"), ("VQF322S4_PRE", "s4", "f32"),
]  # fmt: skip
TARGETS = [
    ("copy_matrix_cc_to_gm", "copy_matrix_cc_to_gm_b4", "gm", 1),
    ("copy_matrix_cc_to_gm", "copy_matrix_cc_to_gm_b4", "gm", 0),
    ("copy_matrix_cc_to_cbuf", "copy_matrix_cc_to_cbuf_b4", "l1", 0),
]


@pytest.mark.parametrize(("mode", "result", "source"), MODES)
@pytest.mark.parametrize(("wide", "narrow", "space", "row_major"), TARGETS)
def test_conversions(bench, wide, narrow, space, row_major, mode, result, source):
    rng, bits, m = np.random.default_rng([len(mode), row_major, len(space)]), DTYPES[result].bits, 3
    for relu in range(4):
        n = 38 if row_major else 128 if bits == 4 else 48
        values = (rng.normal(size=(m, n)) * 10.0 ** rng.integers(0, 6, (m, n))).astype(DTYPES[source].numpy)
        scales, slopes = (rng.uniform(-0.1, 0.4, 128).astype(np.float32).view(np.uint32) for _ in range(2))
        words = rng.integers(0, 1 << 15, 128, np.uint64) << 32 | scales
        stride, group = 44 if row_major else 5, max(16, 256 // bits)
        mnemonic = f"{narrow}.{source}" if bits == 4 else f"{wide}.{result}.{source}"
        xt = f"16 | {mode} << 34 | {relu << 39 | row_major << 43}"
        given = f"0, {n}, {m}, {stride}, 16, 0, {mode}, {relu}, 0, {row_major}"
        lines = f"""
            copy_cbuf_to_fbuf 0x10000 + 128, slopes, 1, 4, 0, 0
            pipe_barrier PIPE_ALL
            set_nd_para 1
            set_quant_pre {words[0]}
            set_lrelu_alpha {float(slopes.view(np.float32)[0])}
            set_fpc 3 << 8 | 2
            {mnemonic} z, x, {f"{n << 4 | m << 16 | stride << 32}, {xt}" if relu % 2 else given}
        """
        old = noise(rng, 512)
        after = bench.run(
            lines, z=place(space, old), x=place("l0c", layouts.nd_to_nz(values, 16)),
            words=place("fb", words, at=384), slopes=place("l1", slopes, at=4096), blocks=1 + (space == "l1"),
        )  # fmt: skip
        expected, written = int.from_bytes(old.tobytes(), "little"), set()
        for i, j in np.ndindex(m, n):
            word = ONE if mode.startswith("F32") else int(words[j if mode[0] == "V" else 0])
            value = converted(values[i, j].item(), result, word, relu, int(slopes[j if relu == 3 else 0]))
            width = min(group, n - j // group * group)
            bit = bits * (i * stride + j) if row_major else 256 * (j // group) * stride + bits * (i * width + j % group)
            expected = expected & ~((1 << bits) - 1 << bit) | value << bit
            written |= set(range(bit // 8, (bit + bits + 7) // 8))
        assert after["z"].tolist() == list(expected.to_bytes(512, "little")), lines
        work = last_work(after)
        assert writes(work, space) == written
        assert reads(work, "l0c") == {source_of(i, j, 16) + byte for i, j, byte in np.ndindex(m, n, 4)}
        assert reads(work, "fb") == (set(range(384, 384 + 8 * n)) if mode[0] == "V" else set())
        assert reads(work, "fb_relu") == (set(range(128, 128 + 4 * n)) if relu == 3 else set())


def row(bench, setup, suffix, values, rest="", **options):
    """Store one row of values."""
    lines = f"set_nd_para 1\n{setup}\ncopy_matrix_cc_to_gm.{suffix} z, x, 0, {len(values)}, 1, nz2nd_en=1{rest}"
    z = empty("gm", suffix.split(".")[0], len(values))
    return bench.run(lines, **{"x": place("l0c", values), "z": z} | options)


def test_a_scale_loses_its_low_13_bits(bench):
    row(bench, "set_quant_pre 0x3DCCCCCD", "f16.s32", s32(1, 10000)).expect("z", [0.0999755859375, 1000])
    row(bench, "set_quant_pre 0x3F801FFF", "u8.s32", s32(250), ", quant_pre=REQ8").expect("z", [250])


def test_the_word_decides_between_s8_and_u8(bench):
    values = f32(-300, -1.5, 0.5, 2.5, 200, 300, INF, NAN)
    row(bench, f"set_quant_pre {ONE | SIGNED}", "s8.f32", values).expect("z", [-128, -2, 0, 2, 127, 127, 127, 0])
    row(bench, f"set_quant_pre {ONE}", "s8.f32", values).expect("z", [0, 0, 0, 2, 200 - 256, -1, -1, 0])


def test_the_offset_comes_after_a_clamp_to_9_bits(bench):
    row(bench, f"set_quant_pre {ONE | SIGNED | 512 - 200 << 37}", "s8.s32", s32(1000, 100)).expect("z", [55, -100])


@pytest.mark.parametrize(
    ("suffix", "keep", "expected"),
    [
        ("f16.f32", 1, [INF, -INF, NAN, 2048]),
        ("f16.f32", 0, [65504, -65504, 0, 2048]),
        ("bf16.f32", 0, [65536, -255 * 2.0**120, 0, 2048]),
        ("f32", 0, [65520, -INF, NAN, 2049]),
    ],
)
def test_saturation(bench, suffix, keep, expected):
    row(bench, f"set_ctrl {keep} << 48", suffix, f32(65520, -INF, NAN, 2049)).expect("z", expected)


@pytest.mark.parametrize(
    ("suffix", "values", "relu", "expected"),
    [
        ("f32", f32(-3, 2.5, -INF, NAN), 1, [0.0, 2.5, 0.0, NAN]),
        ("f32", f32(-3, 2.5), 2, [-0.75, 2.5]),
        ("s32", s32(-3, 2**31 - 1), 1, [0, 2**31 - 1]),
        ("s32", s32(-10, 2**31 - 1), 2, [-2, 2**31 - 1]),
    ],
)
def test_relu_without_a_conversion(bench, suffix, values, relu, expected):
    row(bench, "set_lrelu_alpha 0.25", suffix, values, f", relu_pre={relu}").expect("z", expected)


def test_an_unset_word_gives_undefined_results(bench):
    assert "uninitialized-read" in row(bench, "", "s8.s32", s32(1), expect="uninitialized-read").codes


def test_an_undefined_word_marks_its_own_column(bench):
    line = "copy_matrix_cc_to_cbuf.f16.s32 z, x, 0, 16, 2, quant_pre=VDEQF16"
    table = {"q": empty("fb", "u64", 16, at=0), "written": place("fb", u64([ONE] * 5), at=0)}
    after = bench.run(line, z=empty("l1", "f16", (2, 16)), x=place("l0c", s32([1] * 32)), **table)
    assert after.unwritten("z").tolist() == [[False] * 5 + [True] * 11] * 2


def test_nothing_is_stored_before_set_nd_para(bench):
    line = "copy_matrix_cc_to_gm.f32 z, x, 0, 2, 1, nz2nd_en=1"
    after = bench.run(line, x=place("l0c", f32(1, 2)), z=place("gm", f32(7, 7)))
    assert after["z"].tolist() == [7, 7] and after.codes == ["suspicious-operand"]


def test_atomics_come_after_the_conversion_and_relu(bench):
    lines = """
        set_nd_para 1
        set_atomic_f16
        copy_matrix_cc_to_gm.f16.f32 z, x, 0, 3, 1, 3, 16, 0, F322F16, 1, 0, 1
        set_atomic_none
    """
    after = bench.run(lines, x=place("l0c", f32(-5, 1.5, 2049)), z=place("gm", f16(1, 1, -4096)), blocks=2)
    assert after["z"].tolist() == [1, 4, 0]


def test_an_atomic_type_reinterprets_the_results(bench):
    after = row(bench, "set_atomic_s32", "f16.f32", f32(1, 2), z=place("gm", u32(0x00010002)))
    assert after["z"].tolist() == [0x40013C02]


@pytest.mark.parametrize(("suffix", "size"), [("f32", 4), ("f16.f32", 2), ("s8.s32", 1)])
def test_the_default_strides_are_packed(bench, suffix, size):
    m, n = 20, 64
    values = np.random.default_rng(0).integers(-99, 99, (m, n)).astype(DTYPES[suffix[-3:]].numpy)
    lines = f"set_quant_pre {ONE | SIGNED}\ncopy_matrix_cc_to_gm.{suffix} z, x, 0, {n}, {m}"
    group = max(16, 32 // size)
    z = empty("gm", suffix.split(".")[0], (n // group, m, group))
    after = bench.run(lines, x=place("l0c", layouts.nd_to_nz(values, 16)), z=z)
    np.testing.assert_array_equal(np.hstack(after["z"]), values)
    assert len(reads(last_work(after), "l0c")) == 4 * m * up(n, 16)


@pytest.mark.parametrize(
    ("given", "starts", "length", "chip_bytes"),
    [
        ("f32 z, 0, 0, 20, 3, 20, nz2nd_en=1", [0], 240, 0),
        ("f16.f32 z, 0, 0, 20, 3, 32, nz2nd_en=1", [0, 64, 128], 40, 240),
        ("f32 z, 0, 0, 32, 3, 8", [0, 256], 192, 0),
        ("s8.s32 z, 0, 0, 48, 3, 8", [0, 48, 256], 48, 576),
    ],
)
@pytest.mark.no_values
def test_bursts(bench, given, starts, length, chip_bytes):
    lines = f".workspace z, u8, 512\n.aic\nset_nd_para 1\ncopy_matrix_cc_to_gm.{given}"
    cost = last_work(bench.run(lines)).cost
    assert (cost.starts.tolist(), cost.length, cost.chip_bytes) == (starts, length, chip_bytes)


@pytest.mark.parametrize(
    ("nd_para", "given", "code"),
    [
        ("1", "f32 z, 0, 0, 16, 2, 15, nz2nd_en=1", "overlap"),
        ("2, 1, 0", "f32 z, 0, 0, 16, 2, 16, nz2nd_en=1", "overlap"),
        ("1", "f32 z, 0, 0, 32, 2, 3", "overlap"),
        ("1", "f32 z, 0, 0, 4080, 65535", "out-of-bounds"),
        ("1", "f16.s32 z, 0, 0, 272, 1, quant_pre=VDEQF16", "out-of-bounds"),
        ("65535, 0, 1", "f32 z, 0, 0, 4095, 2048, 1, 0, nz2nd_en=1", "operand-range"),
    ],
)
@pytest.mark.no_values
def test_findings(bench, nd_para, given, code):
    lines = f".workspace z, u8, 1024\n.aic\nset_nd_para nd_para({nd_para})\ncopy_matrix_cc_to_gm.{given}"
    assert bench.run(lines, expect=code).codes == [code]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("gm.f16.f32 z, 0, 0, 16, 16, quant_pre=NoQuant", "needs 1 .F322F16"),
        ("gm.f32 z, 0, 0, 16, 16, quant_pre=F322F16", "needs 0"),
        ("gm.s8.s32 z, 0, 0, 16, 16, quant_pre=3", "quant_pre is 3"),
        ("gm.s32 z, 0, 16 << 4 | 16 << 16 | 1 << 32, REQ4 << 34", "REQ4"),
        ("gm.f32 z, 0, 0, 24, 16", "multiple of 16"),
        ("gm_b4.s32 z, 0, 0, 32, 16", "multiple of 64"),
        ("gm_b4.s32 z, 0, 0, 3, 16, nz2nd_en=1", "multiple of 2"),
        ("gm.f32 z, 0, 0, 16, 16, 0", "dst_stride is 0"),
        ("gm.f32 z, 0, 0, 16, 16, 32, 20", "src_stride is 20"),
        ("gm.f32 z, 0, 0, 16, 8193, nz2nd_en=1", "at most 8192"),
        ("gm.s32 z, 0, 0, 16, 16, channel_split=1", "for f32"),
        ("gm.f32 z, 0, 0, 16, 16, channel_split=1, nz2nd_en=1", "with nz2nd_en"),
        ("gm.f32 z, 0, 0, 16, 16, channel_split=1, unit_flag=3", "with unit_flag"),
        ("cbuf.f16.f32 0, 0, 0, 16, 16, nz2nd_en=1", "nz2nd_en is 1"),
        ("cbuf.f32 0, 0, 0, 16, 16", "does not take"),
    ],
)
def test_refusals(given, reason):
    with pytest.raises(ascemu.AssemblyError, match=reason):
        ascemu.assemble(f".workspace z, u8, 64\n.aic\ncopy_matrix_cc_to_{given}")
