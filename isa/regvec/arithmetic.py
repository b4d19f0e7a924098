"""Arithmetic and logic lane by lane."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np

from ..dtypes import S8, S16, S32, U32, Array, Types
from ..form import Context, Data, Form, Instruction, each
from ..lanes import (
    Compute,
    Flow,
    Gate,
    LaneForm,
    LaneStep,
    PredicateIn,
    PredicateOut,
    VectorIn,
    VectorInOut,
    VectorOut,
    element_size,
)
from ..numerics.arith import Arithmetic
from . import formulas
from .common import ZEROING, Mode, define, live, zeroed
from .lanewise import (
    ANY_BITS,
    FLOATS,
    INTEGERS,
    NUMBERS,
    WIDER_INTEGERS,
    Lanewise,
    as_predicate,
    filled,
    gated,
    lowest_bits,
)
from .saturation import unit_for


def formula_of(at: Context) -> formulas.Formula:
    return partial(at.instruction.function, unit_for(at, at.types[0]))


class Unary(Lanewise):
    dst: VectorInOut
    src: VectorIn
    mask: PredicateIn
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("src",), formula_of(at))


class Binary(Lanewise):
    dst: VectorInOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("src0", "src1"), formula_of(at))


class WithScalar(Lanewise):
    dst: VectorInOut
    src: VectorIn
    value: Annotated[int, Data()]
    mask: PredicateIn
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("src",), formula_of(at), at.types[0])


class ShiftByScalar(WithScalar):
    value: Annotated[int, Data(S16)]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("src",), formula_of(at), S16)


def _bitwise(form: Lanewise, at: Context, inputs: tuple[str, ...]) -> Sequence[LaneStep]:
    """A byte depends only on the same byte, which matters where the parts of a conversion are joined."""
    width = element_size(at.types)

    def formula(*arrays: Array) -> Array:
        bits: Array = at.instruction.function(*(array.view(f"<u{width}") for array in arrays))
        return bits

    return form.masked(at, inputs, formula, flows=[Flow(name, gate=Gate("mask", width)) for name in inputs])


class Inversion(Unary):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _bitwise(self, at, ("src",))


class Logic(Binary):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _bitwise(self, at, ("src0", "src1"))


class LongProduct(LaneForm):
    typed_by = ("low",)
    low: VectorOut
    high: VectorOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        storage = at.types[0].storage

        def compute(a: Array, b: Array, mask: Array) -> tuple[Array, Array]:
            halves = (a.view(storage).astype(f"<{storage.kind}8") * b.view(storage)).view(storage)
            return zeroed(halves[..., ::2], mask), zeroed(halves[..., 1::2], mask)

        flows = [flow for output in (0, 1) for flow in gated(("src0", "src1"), 4, output)]
        return [Compute(("src0", "src1", "mask"), ("low", "high"), compute, flows)]


def _carrying(subtracts: bool, *carry_in: str) -> Sequence[LaneStep]:
    def compute(a: Array, b: Array, mask: Array, *carry: Array) -> tuple[Array, Array]:
        total = a.view("<u4").astype(np.int64) + (~b if subtracts else b).view("<u4")
        total = total + (live(carry[0], 4) if carry else subtracts)
        return as_predicate(total >> 32 != 0, mask, 4), zeroed(total.astype("<u4"), mask)

    flows = [flow for output in (0, 1) for flow in gated(("src0", "src1"), 4, output)]
    for name in carry_in:
        flows += [Flow(name, 4, Gate("mask", 4), lowest_bits(name, 4).sources, output) for output in (0, 1)]
    return [Compute(("src0", "src1", "mask", *carry_in), ("carry", "dst"), compute, flows)]


class CarryOut(LaneForm):
    typed_by = ("dst",)
    carry: PredicateOut
    dst: VectorOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _carrying(at.instruction.function)


class CarryThrough(LaneForm):
    typed_by = ("dst",)
    carry: PredicateOut
    dst: VectorOut
    src0: VectorIn
    src1: VectorIn
    carry_in: PredicateIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _carrying(at.instruction.function, "carry_in")


_OPERANDS: dict[type[Form], str] = {
    Unary: "v2, v0",
    Binary: "v2, v0, v1",
    WithScalar: "v2, v0, 2",
    LongProduct: "v2, v3, v0, v1",
    CarryOut: "p1, v2, v0, v1",
    CarryThrough: "p1, v2, v0, v1, p0",
}


def computing(
    mnemonic: str, form: type[Form], types: tuple[Types, ...], summary: str, function: object, *inferred: str
) -> Instruction:
    operands = next(_OPERANDS[base] for base in form.__mro__ if base in _OPERANDS)
    dtype = "s32" if (S32,) in types else "f32"
    example = f"{filled(dtype, 4, 2, 1)}{mnemonic}.{dtype} {operands}, p0"
    return define(mnemonic, (form,), summary, example, types, function=function, inferred=inferred)


_SIGNED = each(S8, S16, S32) + FLOATS
_WORDS = each(S32, U32)
_PTO_TYPES = "It takes every type that pto-isa lets through, which is more than the Ascend C page lists."
_FLUSHES = "; subnormal inputs and results become zero"
ESTIMATE = "The result is correctly rounded; the chip's may be 1 ulp away."
_MERGES = (
    "MODE_MERGING keeps dst in the lanes that are off, here and in the other instructions that work lane by lane. The "
    "vendor's table gives the hardware only MODE_ZEROING, but pto-isa asks the compiler for a merge."
)
_ZEROES = "No mode, or MODE_UNKNOWN, is taken as MODE_ZEROING."
_SIGN_ONLY = "A NaN keeps its other bits. An integer wraps even under CTRL[53]."
_NEGATIVE = "A negative count shifts the other way. The vendor's page leaves it open, and its 64-bit code relies on it."
_PLAIN = "Signed types shift plainly, as in pto-isa's tests; the Ascend C page keeps the sign bit."
_EXTREME = "; NaN if either is NaN, and -0 is less than +0"
_RIGHT = ", with copies of the sign in a signed type"
INSTRUCTIONS = (
    computing("vabs", Unary, _SIGNED, "dst = |src|", formulas.absolute, _SIGN_ONLY),
    computing("vneg", Unary, _SIGNED, "dst = -src", formulas.negative, _SIGN_ONLY),
    computing("vnot", Inversion, ANY_BITS, "dst = ~src", np.invert),
    computing("vexp", Unary, FLOATS, f"dst = exp(src){_FLUSHES}", formulas.estimated(np.exp), ESTIMATE),
    computing("vln", Unary, FLOATS, f"dst = ln(src){_FLUSHES}", formulas.estimated(np.log), ESTIMATE),
    computing("vsqrt", Unary, FLOATS, f"dst = sqrt(src){_FLUSHES}", formulas.estimated(np.sqrt), ESTIMATE),
    computing("vrelu", Unary, each(S32) + FLOATS, "dst = max(src, +0); NaN stays", Arithmetic.relu),
    computing(
        "vadd", Binary, NUMBERS, "dst = src0 + src1, and zero in the lanes that are off", formulas.add, _MERGES, _ZEROES
    ),
    computing(
        "vsub", Binary, NUMBERS, "dst = src0 - src1", formulas.subtract,
        "-0 - -0 is +0, as the table of accuracy implies; the table of boundary values shows -0.",
    ),
    computing("vmul", Binary, NUMBERS, "dst = src0 * src1", formulas.multiply, _PTO_TYPES),
    computing(
        "vdiv", Binary, WIDER_INTEGERS + FLOATS, f"dst = src0 / src1, toward zero for integers{_FLUSHES}",
        formulas.divide, ESTIMATE, "An integer divided by 0 has every bit set.",
        "A quotient of zero has IEEE's sign, which the table of boundary values does not show.",
    ),
    computing(
        "vmod", Binary, WIDER_INTEGERS, "dst = the remainder of src0 / src1, with the sign of src1",
        lambda unit, a, b: a % b, "Only pto-isa uses it. As in its tests, the remainder by 0 is 0.",
    ),
    computing("vmax", Binary, NUMBERS, f"dst = max(src0, src1){_EXTREME}", formulas.maximum),
    computing("vmin", Binary, NUMBERS, f"dst = min(src0, src1){_EXTREME}", formulas.minimum),
    computing("vand", Logic, ANY_BITS, "dst = src0 & src1", np.bitwise_and),
    computing("vor", Logic, ANY_BITS, "dst = src0 | src1", np.bitwise_or),
    computing("vxor", Logic, ANY_BITS, "dst = src0 ^ src1", np.bitwise_xor),
    computing("vshl", Binary, INTEGERS, "dst = src0 << src1", formulas.shift_left, _NEGATIVE, _PLAIN),
    computing("vshr", Binary, INTEGERS, f"dst = src0 >> src1{_RIGHT}", formulas.shift_right, _NEGATIVE),
    computing("vprelu", Binary, FLOATS, "dst = src0, times src1 if its sign bit is set", formulas.leaky_relu),
    computing("vmull", LongProduct, _WORDS, "low and high = the two halves of src0 * src1", None),
    computing("vaddc", CarryOut, _WORDS, "dst = src0 + src1, and carry = the bit that does not fit", False),
    computing("vaddcs", CarryThrough, _WORDS, "as vaddc, for src0 + src1 + carry_in", False),
    computing("vsubc", CarryOut, _WORDS, "dst = src0 - src1, and carry = 1 unless that borrows", True),
    computing("vsubcs", CarryThrough, _WORDS, "as vsubc, for src0 + ~src1 + carry_in", True),
    computing("vadds", WithScalar, NUMBERS, "dst = src + value", formulas.add),
    computing("vmuls", WithScalar, NUMBERS, "dst = src * value", formulas.multiply, _PTO_TYPES),
    computing("vmaxs", WithScalar, NUMBERS, f"dst = max(src, value){_EXTREME}", formulas.maximum),
    computing("vmins", WithScalar, NUMBERS, f"dst = min(src, value){_EXTREME}", formulas.minimum),
    computing("vshls", ShiftByScalar, INTEGERS, "dst = src << value", formulas.shift_left, _NEGATIVE, _PLAIN),
    computing("vshrs", ShiftByScalar, INTEGERS, f"dst = src >> value{_RIGHT}", formulas.shift_right, _NEGATIVE),
    computing("vlrelu", WithScalar, FLOATS, "dst = src, times value if its sign bit is set", formulas.leaky_relu),
)  # fmt: skip
