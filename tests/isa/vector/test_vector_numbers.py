"""Functions of a 16-bit value over all their inputs, hard cases of wider ones, and the quick paths for large tiles."""

import math
from functools import cache

import numpy as np
import pytest
from ascemu.isa.numerics import arith
from ascemu.tools.bench import empty, f32, place, s64

from ascemu.isa import BF16, F16, F32, S4, S64

from . import exact

PATTERNS = np.arange(1 << 16, dtype=np.uint16)


def over_all(bench, instruction, result_bits, ctrl=1 << 48):
    """The bytes that an instruction makes of all 16-bit patterns, on eight cores."""
    share = 1024 * result_bits
    source = f"""
        get_block_idx x1
        copy_gm_to_ubuf 0, x + x1 * 16384, 0, 1, 512, 0, 0
        pipe_barrier ALL
        set_ctrl {ctrl}
        {instruction} 16384, 0, {8192 // (64 if result_bits == 32 else 128)}
        pipe_barrier ALL
        copy_ubuf_to_gm z + x1 * {share}, 16384, 0, 1, {share // 32}, 0, 0
    """
    return bench.run(source, x=place("gm", PATTERNS), z=empty("gm", "u8", 8 * share), blocks=8)["z"]


@cache
def all_values(dtype):
    return [dtype.decode(bits) for bits in range(1 << 16)]


@cache
def all_rounded(dtype, mode):
    """Python integers, and floats for what is not finite."""
    return [exact.round_ratio(*v.as_integer_ratio(), mode) if math.isfinite(v) else v for v in all_values(dtype)]


def bits_of(values, dtype):
    """Of values that the type holds exactly."""
    array = np.array(values, dtype.storage)
    return np.where(np.isnan(array), (1 << dtype.bits - 1) - 1, array.view(f"<u{dtype.size}"))


TO_INTEGERS = """
    vconv_f162s32r vconv_f162s32a vconv_f162s32f vconv_f162s32c vconv_f162s32z
    vconv_f162s16r vconv_f162s16a vconv_f162s16f vconv_f162s16c vconv_f162s16z
    vconv_f162s8 vconv_f162s8r vconv_f162s8a vconv_f162s8f vconv_f162s8c vconv_f162s8z
    vconv_f162u8 vconv_f162u8r vconv_f162u8a vconv_f162u8f vconv_f162u8c vconv_f162u8z
    vconv_f162s4 vconv_f162s4r vconv_f162s4a vconv_f162s4f vconv_f162s4c vconv_f162s4z
    vconv_bf162s32r vconv_bf162s32a vconv_bf162s32f vconv_bf162s32c vconv_bf162s32z
"""
TO_FLOATS = """
    vconv_f162f32 vconv_bf162f32 vconv_s162f32
    vconv_s162f16 vconv_s162f16r vconv_s162f16a vconv_s162f16f vconv_s162f16c vconv_s162f16z
"""


@pytest.mark.parametrize("name", TO_INTEGERS.split())
def test_every_16_bit_float_to_integers(bench, name):
    source, target, mode = exact.parse_conversion(name)
    low, high = target.limits
    rounded = all_rounded(source, mode)
    for truncate in (False, True):
        got = over_all(bench, name, target.bits, 1 << 48 | truncate << 59)
        got = np.stack([got & 15, got >> 4], 1).ravel() if target is S4 else got.view(f"<u{target.size}")
        limited = (
            v if low <= v <= high or (truncate and type(v) is int) else high if v > 0 else low if v < 0 else 0
            for v in rounded
        )
        mask = (1 << target.bits) - 1
        assert got.tolist() == [value & mask for value in limited]


@pytest.mark.parametrize("name", TO_FLOATS.split())
def test_every_16_bit_value_to_floats(bench, name):
    source, target, mode = exact.parse_conversion(name)
    values = all_values(source)
    wanted = values if target is F32 else [exact.to_float(value, target, mode) for value in values]
    assert np.array_equal(over_all(bench, name, target.bits).view(f"<u{target.size}"), bits_of(wanted, target))


@pytest.mark.parametrize(
    ("name", "formula"), [("vrec", lambda x: exact.reciprocal(x, F16)), ("vrsqrt", exact.reciprocal_root)]
)
def test_every_f16_estimate(bench, name, formula):
    wanted = bits_of([formula(value) for value in all_values(F16)], F16)
    assert np.array_equal(over_all(bench, f"{name}.f16", 16).view(np.uint16), wanted)


def test_f32_estimates_have_8_bits_and_subnormals(bench):
    x = f32(1, 3, 2.0**127, 2.0**-129, -0.0, -np.inf)
    after = bench.run("vrec.f32 y, x\nvrsqrt.f32 z, x", x=x, y=x, z=x)
    after.expect("y", [511 / 512, 341 / 1024, 511 * 2.0**-136, np.inf, -np.inf, -0.0])
    after.expect("z", [511 / 512, 295 / 512, 361 * 2.0**-72, 361 * 2.0**56, -np.inf, np.nan])


@pytest.mark.parametrize("mode", "rafcz")
def test_s64_rounds_once(bench, mode):
    tie = (1 << 62) + (1 << 38)
    values = [tie + 1, tie, tie - 1, -tie - 1, -tie, (1 << 62) + 1, (1 << 63) - 1, -(1 << 63), 16777217, 0]
    after = bench.run(f"vconv_s642f32{mode} z, x", x=s64(values), z=f32([9] * 10))
    after.expect("z", [exact.to_float(value, F32, mode) for value in values])


@pytest.mark.parametrize("truncate", [False, True])
def test_f32_to_s64_at_the_limits(bench, truncate):
    values = [
        2.0**63,
        -(2.0**63),
        2.0**63 - 2.0**39,
        2.0**63 + 2.0**40,
        -(2.0**63) - 2.0**40,
        2.0**64,
        math.inf,
        math.nan,
    ]
    after = bench.run(f"set_ctrl {truncate << 59}\nvconv_f322s64z z, x", x=f32(values), z=s64([9] * 8))
    assert after["z"].tolist() == [exact.to_integer(value, S64, "z", truncate) for value in values]


@pytest.mark.parametrize("mode", "rafczo")
@pytest.mark.parametrize("target", [F16, BF16])
def test_narrowing_at_ties_and_at_both_ends(bench, target, mode):
    fraction, least, greatest = exact.FORMATS[target]
    top, last, tiny = exact.largest(target), 2.0 ** (greatest - fraction), 2.0 ** (least - fraction)
    values = [top + last * part for part in (0, 0.25, 0.5, 0.75)] + [tiny * part for part in (0.25, 0.5, 1.5, 2.5)]
    values += [1 + 2.0**-fraction * part for part in (0.25, 0.5, 1.5)] + [exact.largest(F32), 2.0**-149, 0.0, math.inf]
    values += [-value for value in values]
    after = bench.run(f"vconv_f322{target}{mode} z, x", x=f32(values), z=empty("ub", target.name, 64))
    after.expect("z", [exact.to_float(value, target, mode) for value in values], start=0)


@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", "divide"])
@pytest.mark.parametrize("limit", [0x0800, 0x5800, 0x7800, 0x8000])
def test_large_f16_tiles_round_as_small_ones(operation, limit):
    rng = np.random.default_rng(limit)
    a, b = (rng.integers(0, limit, (2, 5, 8192)) | rng.integers(0, 2, (2, 5, 8192)) << 15).astype(np.uint16).view("f2")
    b[0], b[1] = a[0], -a[1]
    if operation == "divide" and limit < 0x8000:
        b = np.copysign(np.maximum(np.abs(b), np.float16(1)), b)
    with np.errstate(all="ignore"):
        wanted = getattr(np, operation)(a, b, dtype=np.float64).astype(np.float16)
        got = getattr(arith.Arithmetic(F16), operation)(a, b)
    assert np.array_equal(got.view(np.uint16), bits_of(wanted, F16))


def test_large_f32_tiles_narrow_to_nearest_even():
    values = PATTERNS[:0x7BFF].view(np.float16).astype(np.float32)
    middles = (values + PATTERNS[1:0x7C00].view(np.float16)) / 2
    below = PATTERNS[:0x7BFF]
    around = np.stack([values, np.nextafter(middles, np.float32(0)), middles, np.nextafter(middles, np.float32(1e6))])
    wanted = np.stack([below, below, below + below % 2, below + 1])
    assert np.array_equal(arith.from_f32(around, F16).view(np.uint16), wanted)
    assert np.array_equal(arith.from_f32(-around, F16).view(np.uint16), wanted | 0x8000)
