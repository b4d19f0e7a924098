"""Conversions on registers."""

import math

import numpy as np
import pytest

from ..vector import exact
from .computing import AT_REST, BY_OPERAND, TYPES, array, random, random_bits, register, run, same

NAN, INF = math.nan, math.inf
PARTS = {1: [""], 2: [", PART_EVEN", ", PART_ODD"], 4: [f", PART_P{n}" for n in range(4)]}
E2M1, E1M2 = [0, 0.5, 1, 1.5, 2, 3, 4, 6], [n / 4 for n in range(8)]


def convert(target, source, values, options="", ctrl=AT_REST):
    """Of types of whole bytes, in the last part. The rest of the result must be zero."""
    to, of = TYPES[target].size, TYPES[source].size
    count = max(to, of) // min(to, of)
    padded = np.resize(values, -(-len(values) // 256) * 256)
    line = f"vcvt.{target}.{source} v3, v0, p1{options}{PARTS[count][-1]}"
    got, _ = run(line, padded.repeat(count) if of < to else padded, ctrl=ctrl)
    lanes = got.view(f"u{to}").reshape(len(padded), -1)
    assert not lanes[:, :-1].any()
    return lanes[: len(values), -1].copy()


def samples(name):
    """Ties of several widths, the edges of the types, and any bits."""
    edges = [sign * (2**power + step) for sign in (1, -1) for power in (7, 8, 11, 15, 24, 31) for step in (-1, 0, 1, 3)]
    if TYPES[name].is_float:
        edges += [0.5, 1.5, 2.5, -0.5, -2.5, -0.0, NAN, INF, -INF, 65519, 65520, 3e-8, 1e-40, 2.0**63]
        moderate = random(name, 1, 1)
    else:
        moderate = random(name, 1, 1) >> TYPES[name].bits // 2
    return np.concatenate([array(name, edges), moderate, random("u8", 2, 1).view(TYPES[name].numpy)])


def numbers(values):
    with np.errstate(all="ignore"):
        return (values if values.dtype.kind in "iu" else values.astype(np.float64)).tolist()


def pairs(text):
    return [tuple(pair.split(".")) for pair in text.split()]


@pytest.mark.parametrize(
    ("target", "source"),
    pairs("s16.s8 s32.s8 f16.s8 u16.u8 u32.u8 f16.u8 s32.s16 f32.s16 u32.u16 s64.s32")
    + pairs("f32.f16 f32.bf16 f32.e4m3 f32.e5m2"),
)
def test_widening_is_exact(target, source):
    values = random("u8", 0, 4).view(TYPES[source].numpy)
    same(convert(target, source, values), target, values)


def test_a_negative_s16_becomes_a_u32_of_zero():
    assert convert("u32", "s16", array("s16", [-32768, -1, 32767])).tolist() == [0, 0, 32767]


@pytest.mark.parametrize(("target", "source"), pairs("f16.f32 bf16.f32 f16.bf16 bf16.f16 f16.s16 f32.s32 f32.s64"))
def test_each_rounding_to_a_float(target, source):
    values = samples(source)
    for mode in "rafczo" if (target, source) == ("f16", "f32") else "rafcz":
        expected = [exact.to_float(value, TYPES[target], mode) for value in numbers(values)]
        same(convert(target, source, values, f", ROUND_{mode.upper()}"), target, expected)


@pytest.mark.parametrize(("target", "source"), pairs("s8.f16 u8.f16 s16.f16 s32.f16 s32.bf16 s16.f32 s32.f32 s64.f32"))
def test_each_rounding_to_an_integer(target, source):
    values = samples(source)
    for mode in "rafcz":
        expected = [exact.to_integer(value, TYPES[target], mode) for value in numbers(values)]
        same(convert(target, source, values, f", ROUND_{mode.upper()}"), target, expected)


@pytest.mark.parametrize(
    ("target", "source"),
    pairs("u8.s16 u8.u16 u8.s32 s16.s32 u16.s32 u8.u32 s16.u32 u16.u32 s32.s64 s8.f16 u8.f16 s16.f32 s32.f32 s32.bf16"),
)
def test_an_integer_is_clamped_or_keeps_its_low_bits(target, source):
    values = samples(source)
    for option, truncate in ((", RS_ENABLE", False), (", RS_DISABLE", True)):
        expected = [exact.to_integer(value, TYPES[target], "r", truncate) for value in numbers(values)]
        same(convert(target, source, values, option, BY_OPERAND), target, expected)


@pytest.mark.parametrize(
    ("ctrl", "option", "integer", "half"),
    [
        (AT_REST, "RS_DISABLE", 32767, INF),
        (AT_REST, "RS_ENABLE", 32767, INF),
        (AT_REST | 1 << 59, "RS_ENABLE", 1, INF),
        (AT_REST ^ 1 << 48, "RS_DISABLE", 32767, 65504),
        (BY_OPERAND | 1 << 59, "RS_ENABLE", 32767, 65504),
        (0, "RS_DISABLE", 1, INF),
    ],
)
def test_ctrl_overrules_the_operand_while_bit_60_is_set(ctrl, option, integer, half):
    values = array("f32", [65537])
    same(convert("s16", "f32", values, f", ROUND_R, {option}", ctrl), "s16", [integer])
    same(convert("f16", "f32", values, f", {option}, ROUND_R", ctrl), "f16", [half])


@pytest.mark.parametrize(("target", "largest"), [("e4m3", 448), ("e5m2", 57344)])
def test_fp8_follows_ml_dtypes_and_saturates_on_request(target, largest):
    values = samples("f32")
    same(convert(target, "f32", values, ", ROUND_R"), target, values)
    for ctrl, nan in ((0, 0), (1 << 50, NAN)):
        got = convert(target, "f32", array("f32", [1e9, -INF, NAN]), ", ROUND_R, RS_ENABLE", ctrl)
        same(got, target, [largest, -largest, nan])


@pytest.mark.parametrize("wide", ["f16", "f32"])
def test_hif8(wide):
    codes = {0: 0, 1: 0x08, -1: 0x88, 1.125: 0x09, 2: 0x10, 0.5: 0x18, 16: 0x40, 2**15: 0x6E, 2**-22: 0x01, INF: 0x6F}
    same(convert(wide, "hif8", array("u8", [*codes.values(), 0x80])), wide, [*codes, NAN])
    codes |= {1.0625: 0x09, 2**-23: 0x01, 2**-24: 0, 40960: 0x6F, NAN: 0x80}
    assert convert("hif8", wide, array(wide, [*codes]), ", ROUND_A").tolist() == [*codes.values()]
    assert convert("hif8", wide, array(wide, [INF, NAN]), ", RS_ENABLE", BY_OPERAND).tolist() == [0x6E, 0]


def test_hybrid_rounding_takes_its_threshold_from_the_lowest_bits():
    # 17 lies a quarter of the way from 16 (0x40) to 20 (0x41). Near 1 the nearest value wins.
    halves = np.array([0x4C40, 0x4C41, 0x4C00, 0x4CC1, 0x3C20], np.uint16).view(np.float16)
    assert convert("hif8", "f16", halves, ", ROUND_H").tolist() == [0x41, 0x40, 0x40, 0x41, 0x08]
    singles = np.array([0x41880FFF, 0x41881100, 0x7F800000], np.uint32).view(np.float32)
    assert convert("hif8", "f32", singles, ", ROUND_H").tolist() == [0x41, 0x40, 0x6F]


@pytest.mark.parametrize(
    ("mnemonic", "target", "values"),
    [
        *((f"vcvt_s42{target}", target, [*range(8), *range(-8, 0)]) for target in ("s16", "f16", "bf16")),
        ("vcvt.bf16.e2m1", "bf16", [*E2M1, *-np.array(E2M1)]),
        ("vcvt.bf16.e1m2", "bf16", [*E1M2, *-np.array(E1M2)]),
    ],
)
def test_a_byte_of_4_bit_elements_widens_to_a_pair(mnemonic, target, values):
    packed, bits = random("u8", 0), random_bits()
    got, _ = run(f"{mnemonic} v3, v0, p1, PART_P2", packed, mask=bits)
    chosen = (packed * bits)[2::4]
    same(got, target, np.array(values)[np.stack([chosen & 15, chosen >> 4], 1).ravel()])


@pytest.mark.parametrize(
    ("line", "source", "values", "packed"),
    [
        ("vcvt_s162s4 v3, v0, p1, RS_ENABLE", "s16", [-1, 2, 100, -100], [0x2F, 0x87]),
        ("vcvt_s162s4 v3, v0, p1, RS_DISABLE", "s16", [-1, 2, 100, -100], [0x2F, 0xC4]),
        ("vcvt_f162s4 v3, v0, p1, ROUND_F, RS_ENABLE", "f16", [-0.5, 2.5, 100, NAN], [0x2F, 0x07]),
        ("vcvt.e2m1.bf16 v3, v0, p1, ROUND_R", "bf16", [2.5, -5, INF, NAN], [0xE4, 0x07]),
        ("vcvt.e2m1.bf16 v3, v0, p1, ROUND_A", "bf16", [2.5, -5, 0.25, -100], [0xF5, 0xF1]),
        ("vcvt.e1m2.bf16 v3, v0, p1, ROUND_C", "bf16", [0.3, -0.3, 1.8, 1], [0x92, 0x47]),
    ],
)
def test_a_pair_narrows_to_one_byte(line, source, values, packed):
    got, _ = run(f"{line}, PART_P1", register(source, *values), ctrl=BY_OPERAND)
    same(got, "u8", register("u8", 0, packed[0], 0, 0, 0, packed[1], 0, 0))


@pytest.mark.parametrize("part", [0, 1])
def test_the_mask_belongs_to_the_source(part):
    halves, singles, bits = random("f16", 0), random("f32", 1), random_bits()
    lines = f"vcvt.f32.f16 v3, v0, p1{PARTS[2][part]}\nvcvt.f16.f32 v4, v1, p1, ROUND_R, RS_DISABLE{PARTS[2][part]}"
    widened, narrowed = run(lines, halves, singles, mask=bits)
    same(widened, "f32", np.where(bits[::2], halves, 0)[part::2])
    expected = np.zeros(256)
    expected[part::2] = np.where(bits[::4], singles, 0)
    same(narrowed, "f16", expected)


@pytest.mark.parametrize("name", ["f16", "bf16", "f32"])
def test_vtrc(name):
    values = register(name, 2.5, -1.5, 0.75, -0.0, -3.25, INF, NAN, 8)
    rounded = {"R": [2, -2, 1, 0, -3], "A": [3, -2, 1, 0, -3], "F": [2, -2, 0, 0, -4], "C": [3, -1, 1, 0, -3]}
    for mode, expected in {**rounded, "Z": [2, -1, 0, 0, -3]}.items():
        same(run(f"vtrc.{name} v3, v0, ROUND_{mode}, p1", values)[0], name, register(name, *expected, INF, NAN, 8))
