"""Element-wise instructions and conversions, with random operands, against the lane-by-lane model."""

import math

import numpy as np
import pytest
from ascemu.isa.vector.registers import DEQSCALE

from ascemu.isa import F16, F32, S4, S16, S32, U8, U64

from . import exact
from .model import DST, EXTRA, SRC0, SRC1, Operand, cases, check, lane_model, line, strides, typed, types_of

# `rn` rounds to the destination's type, and `d` is the old destination.
BINARY = {
    "vadd": lambda rn, a, b: a + b,
    "vsub": lambda rn, a, b: a - b,
    "vmul": lambda rn, a, b: a * b,
    "vdiv": lambda rn, a, b: exact.divide(a, b),
    "vmax": lambda rn, a, b: exact.greater(a, b),
    "vmin": lambda rn, a, b: exact.lesser(a, b),
    "vand": lambda rn, a, b: a & b,
    "vor": lambda rn, a, b: a | b,
    "vaddrelu": lambda rn, a, b: exact.relu(rn(a + b)),
    "vsubrelu": lambda rn, a, b: exact.relu(rn(a - b)),
    "vmla": lambda rn, a, b, d: rn(a * b) + d,
    "vmadd": lambda rn, a, b, d: rn(a * d) + b,
    "vmaddrelu": lambda rn, a, b, d: exact.relu(rn(rn(a * d) + b)),
}
WITH_SCALAR = {
    "vadds": BINARY["vadd"],
    "vmuls": BINARY["vmul"],
    "vmaxs": BINARY["vmax"],
    "vmins": BINARY["vmin"],
    "vaxpy": BINARY["vmla"],
    "vlrelu": lambda rn, a, k: a * k if math.copysign(1, a) < 0 else a,
}
UNARY = {
    "vabs": lambda a, dtype: abs(a),
    "vrelu": lambda a, dtype: exact.relu(a),
    "vnot": lambda a, dtype: exact.wrap(~a, dtype),
    "vexp": lambda a, dtype: math.inf if a > 100 else math.exp(a),
    "vln": lambda a, dtype: math.log(a) if a > 0 else -math.inf if a == 0 else math.nan,
    "vsqrt": lambda a, dtype: math.sqrt(a) if a >= 0 else math.nan,
    "vrec": exact.reciprocal,
    "vrsqrt": lambda a, dtype: exact.reciprocal_root(a),
}


@pytest.mark.parametrize("name", typed(*BINARY, *WITH_SCALAR, *UNARY, "vshl", "vshr"))
def test_elementwise(name):
    for case in cases(name, 256 // types_of(name)[0].size, 2):
        _check_elementwise(name, case)


@pytest.mark.parametrize("name", ["vadd.f16", "vmla.f32.f16", "vmadd.f32"])
def test_addressing(name):
    for case in cases(name + " addressing", 256 // types_of(name)[0].size, 8):
        _check_elementwise(name, case)


def _check_elementwise(name, case):
    mnemonic, result, source = name.split(".")[0], types_of(name)[0], types_of(name)[-1]
    blocks = 8 * source.size // result.size
    dst = case.destination()
    sources = [case.source(address, blocks) for address in (SRC0, SRC1)[: 1 + (mnemonic in BINARY)]]
    scalar = case.choice([-2.5, 0.0, 3.0, 1000.0] if source.is_float else [-7, 0, 30000])
    shift, rounds = case.choice([0, 1, 5, source.bits - 1, source.bits]), case.getrandbits(1)

    def rn(value):
        return case.rounded(value, result)

    def formula(a, *rest):
        if mnemonic == "vshl":
            return exact.wrap(a << shift, result)
        if mnemonic == "vshr":
            return (a >> shift) + (rounds and shift and source.is_signed and a >> (shift - 1) & 1)
        if mnemonic in UNARY:
            return rn(UNARY[mnemonic](a, source))
        return rn(BINARY[mnemonic](rn, a, *rest) if mnemonic in BINARY else WITH_SCALAR[mnemonic](rn, a, scalar, *rest))

    third = [scalar] if mnemonic in WITH_SCALAR else [shift] if mnemonic.startswith("vsh") else []
    operands = [DST, *(s.address for s in sources), *third, case.repeat, *strides(dst, *sources)]
    model = lane_model(case, dst, result, sources, source, formula, mnemonic in ("vmla", "vmadd", "vmaddrelu", "vaxpy"))
    check(case, line(name, *operands, *[rounds] * (mnemonic == "vshr")), model, source)


@pytest.mark.parametrize("name", ["vadd.f16", "vmax.f32", "vsub.s32"])
def test_accumulating_through_src1(name):
    (dtype,) = types_of(name)
    for case in cases(name + " rows", 256 // dtype.size, 4):
        rows, total = case.source(SRC0), Operand(DST, case.choice([1, 2]), 0)

        def formula(a, b, case=case):
            return case.rounded(BINARY[name.split(".")[0]](None, a, b), dtype)

        model = lane_model(case, total, dtype, [rows, total], dtype, formula)
        check(case, line(name, DST, SRC0, DST, case.repeat, *strides(total, rows, total)), model, dtype)


def convert(case, value, source, target, mode):
    if not target.is_float:
        return exact.to_integer(value, target, mode, case.truncate)
    if source is target:
        return float(exact.round_ratio(*value.as_integer_ratio(), mode)) if math.isfinite(value) else value
    value = exact.to_float(value, target, mode)
    return value if case.keep_infinity or target is F32 else exact.sat(value, target)


WIDE_CONVERSIONS = """
    vconv_f322f16 vconv_f322f16r vconv_f322f16a vconv_f322f16f vconv_f322f16c vconv_f322f16z vconv_f322f16o
    vconv_f322bf16r vconv_f322bf16a vconv_f322bf16f vconv_f322bf16c vconv_f322bf16z vconv_f322bf16o
    vconv_f322f32r vconv_f322f32a vconv_f322f32f vconv_f322f32c vconv_f322f32z
    vconv_f322s16 vconv_f322s16r vconv_f322s16a vconv_f322s16f vconv_f322s16c vconv_f322s16z
    vconv_f322s32r vconv_f322s32a vconv_f322s32f vconv_f322s32c vconv_f322s32z
    vconv_f322s64r vconv_f322s64a vconv_f322s64f vconv_f322s64c vconv_f322s64z
    vconv_s322f32 vconv_s322f32r vconv_s322f32a vconv_s322f32f vconv_s322f32c vconv_s322f32z
    vconv_s642f32r vconv_s642f32a vconv_s642f32f vconv_s642f32c vconv_s642f32z
    vconv_s322s16 vconv_s322s64 vconv_s642s32 vconv_s82f16 vconv_u82f16
    vconv_f162f32 vconv_bf162f32 vconv_bf162s32a vconv_f162s8r vconv_f162u8z vconv_f162s16c vconv_s162f16f
"""


@pytest.mark.parametrize("name", WIDE_CONVERSIONS.split())
def test_conversion(name):
    source, target, mode = exact.parse_conversion(name)
    widest = max(source.size, target.size)
    for case in cases(name, 256 // widest, 2):
        dst, src = case.destination(8 * target.size // widest), case.source(SRC0, 8 * source.size // widest)
        model = lane_model(case, dst, target, [src], source, lambda a, c=case: convert(c, a, source, target, mode))
        check(case, line(name, DST, SRC0, case.repeat, *strides(dst, src)), model, source)


FUSED = """
    vmulconv_f162s8 vmulconv_f162u8 vaddreluconv_f322f16 vaddreluconv_f162s8 vaddreluconv_s162s8
    vsubreluconv_f322f16 vsubreluconv_f162s8 vsubreluconv_s162s8
"""


@pytest.mark.parametrize("name", FUSED.split())
def test_fused_conversion(name):
    source, target, _ = exact.parse_conversion(name)
    for case in cases(name, 256 // source.size, 4):

        def formula(a, b, case=case):
            value = BINARY[name[:4]](None, a, b)
            value = value if source is S16 else case.rounded(value, source)
            value = exact.relu(value) if "relu" in name else value
            return convert(case, value if value == value else 0, source, target, "r")

        dst, sources = case.destination(4), [case.source(SRC0), case.source(SRC1)]
        model = lane_model(case, dst, target, sources, source, formula)
        check(case, line(name, DST, SRC0, SRC1, case.repeat, *strides(dst, *sources), 0), model, source)


@pytest.mark.parametrize("name", ["vconv_f162s4r", "vconv_s42f16"])
def test_nibbles(name):
    for case in cases(name, 128, 5):
        pairs = case.mask & int("01" * 64, 2) | 1
        case.mask = case.mask + case.mask % 2 if case.counting else pairs * 3
        packs = name == "vconv_f162s4r"
        dst, src = case.destination(2 if packs else 8), case.source(SRC0, 8 if packs else 2)

        def model(ub, case=case, dst=dst, src=src, packs=packs):
            for repeat, lanes in enumerate(case.enabled()):
                for lane in lanes[::2]:
                    if packs:
                        values = (ub.get(src.at(repeat, 2 * i), F16) for i in (lane, lane + 1))
                        low, high = (exact.to_integer(value, S4, "r", case.truncate) & 15 for value in values)
                        ub.put_bits(dst.at(repeat, lane // 2), 1, low | high << 4)
                    else:
                        byte = ub.bits(src.at(repeat, lane // 2), 1)
                        ub.put(dst.at(repeat, 2 * lane), F16, S4.decode(byte))
                        ub.put(dst.at(repeat, 2 * lane + 2), F16, S4.decode(byte >> 4))

        check(case, line(name, DST, SRC0, case.repeat, *strides(dst, src)), model, F16)


def test_vconv_deq():
    for case in cases("vconv_deq", 64, 5):
        scale, dst, src = case.choice([0.0999755859375, -3.0, 2.0**-20]), case.destination(4), case.source(SRC0)

        def formula(a, case=case, scale=scale):
            return case.rounded(exact.to_float(exact.to_float(a, F32) * scale, F32), F16)

        instruction = line("vconv_deq", DST, SRC0, case.repeat, *strides(dst, src))
        check(case, instruction, lane_model(case, dst, F16, [src], S32, formula), S32, f"set_deqscale.f16 {scale}")


@pytest.mark.parametrize("name", ["vconv_deqs162b8l", "vconv_deqs162b8h", "vconv_vdeqs162b8l", "vconv_vdeqs162b8h"])
def test_scaling_to_bytes(name):
    for case in cases(name, 128, 4):
        dst, src = case.destination(), case.source(SRC0)
        factors = [F32.encode(case.uniform(-1, 1)) | case.getrandbits(32) << 32 for _ in range(16)]
        word = EXTRA // 32 | 1 << 14 if "vdeq" in name else factors[0]

        def prepare(data, factors=factors):
            data[EXTRA : EXTRA + 128] = np.array(factors, np.uint64).tobytes()

        def model(ub, case=case, dst=dst, src=src, word=word):
            table = [ub.get(EXTRA + 8 * i, U64) for i in range(16)] if "vdeq" in name else [word] * 16
            for repeat, lanes in enumerate(case.enabled()):
                for lane in lanes:
                    factor = table[lane % 16]
                    product = exact.to_float(
                        ub.get(src.at(repeat, 2 * lane), S16) * F32.decode(factor >> 13 << 13), F32
                    )
                    value = exact.clamp(round(product), -256, 255) + (factor >> 37 & 255) - (factor >> 37 & 256)
                    value = exact.clamp(value, -128, 127) if factor >> 46 & 1 else exact.clamp(value, 0, 255)
                    ub.put(dst.at(repeat, lane // 16 * 32 + lane % 16 + 16 * name.endswith("h")), U8, value)

        instruction = line(name, DST, SRC0, case.repeat, *strides(dst, src))
        check(case, instruction, model, S16, f"set_deqscale {word}", prepare=prepare, settings={DEQSCALE: word})
