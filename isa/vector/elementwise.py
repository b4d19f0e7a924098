"""Arithmetic and logic, lane by lane. Every operation rounds to its type: nothing is fused."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..dtypes import F16, F32, S16, S32, U8, U16, U32, Array, DType, Types
from ..effects import Effect, Fault, Work
from ..form import Bool, Context, Form, Instruction, Number, each
from ..machine import CoreSpec
from ..numerics import estimates
from ..numerics.arith import Arithmetic, tabulated
from .forms import (
    FLOATS,
    ZERO_BLOCK_STRIDE,
    OneSource,
    SourceAndScalar,
    TwoSources,
    Unused,
    arithmetic,
    cost,
    define,
    lane_by_lane,
)
from .lanes import BLOCK, REPEAT, masked, vector
from .repeats import Overlap


class Operation(NamedTuple):
    formula: Callable[..., Array]
    """From the `Arithmetic`, the old destination if it is read, the sources and the scalar."""
    reads_dst: bool = False
    sums_rows: bool = False
    """Whether the destination may feed src1 from repeat to repeat."""
    bitwise: bool = False
    """Whether it goes byte by byte, so that the undefined half of a lane does not spoil the bits in the other."""


def _with_one_block(compute: Callable[..., Array], *arrays: Array) -> Array:
    """Where src1 is a single block throughout. Spelled out for one repeat, it lets NumPy take whole repeats at once."""
    if arrays[-1].ndim < 4:
        return compute(*arrays)
    return compute(*arrays[:-1], np.ascontiguousarray(arrays[-1][:, :1]))


def _work(
    form: OneSource | TwoSources | SourceAndScalar,
    at: Context,
    operands: tuple[str, ...],
    compute: Callable[..., Array] | None = None,
    scalar: DType | None = None,
) -> Work:
    operation: Operation = at.instruction.function
    result, source = at.types[0], at.types[-1]
    lanes = REPEAT // result.size
    runs = masked(at, form.repeat, lanes)
    dst = vector(form, "dst", result.storage, lanes)
    sources = [vector(form, operand, source.storage, lanes) for operand in operands]
    rules = None
    if result is not source:
        rules = dict.fromkeys(operands, Overlap.NONE)
    elif operation.sums_rows and result is not S16 and 0 in (dst.repeat_stride, sources[-1].repeat_stride):
        rules = {"src1": Overlap.ACCUMULATES}
    price = cost(at.instruction.mnemonic, result, runs, sources, dst, 1 + operation.reads_dst)
    compute = compute or partial(operation.formula, arithmetic(at, result))
    if len(sources) == 2 and runs and runs[0].repeats > 1 and not (sources[1].block_stride or sources[1].repeat_stride):
        compute = partial(_with_one_block, compute)
    if operation.bitwise:
        runs = [run.split(result.size) for run in runs]
        dst, *sources = (v._replace(dtype=U8.storage, per_block=BLOCK) for v in (dst, *sources))
    return lane_by_lane(form, at, runs, dst, [dst] * operation.reads_dst + sources, compute, price, scalar, rules)


class Binary(TwoSources):
    def bind(self, at: Context) -> Effect:
        return _work(self, at, ("src0", "src1"))


class BinaryWithModes(Binary):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0


class Unary(OneSource):
    def bind(self, at: Context) -> Effect:
        table = tabulated(at.instruction.function.formula, F16, arithmetic(at, F16)) if at.types[0] is F16 else None
        return _work(self, at, ("src",), table)


class WithScalar(SourceAndScalar):
    def bind(self, at: Context) -> Effect:
        return _work(self, at, ("src",), scalar=at.types[-1])


class WithScalarAndModes(WithScalar):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0


class Shift(SourceAndScalar):
    scalar: Annotated[int, Number(0, 32, "bits, at most the type's width")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if known.get("scalar", 0) > types[0].bits:
            message = f"scalar is {known['scalar']}, but {types[0]} shifts by 0 to {types[0].bits} bits"
            raise Fault("operand-range", message, "scalar")

    def bind(self, at: Context) -> Effect:
        return _work(self, at, ("src",), partial(at.instruction.function.formula, self))


class RoundingShift(Shift):
    round: Bool = 0


def _shift_left(form: Shift, a: Array) -> Array:
    return a << form.scalar  # NumPy defines a shift by the whole width


def _shift_right(form: RoundingShift, a: Array) -> Array:
    shifted = a >> form.scalar
    if form.round and form.scalar and a.dtype.kind == "i":
        shifted += a >> (form.scalar - 1) & 1
    return shifted


def _multiply_add(unit: Arithmetic, d: Array, a: Array, b: Array) -> Array:
    return unit.add(unit.multiply(a, b), d)


def _scale_add(unit: Arithmetic, d: Array, a: Array, b: Array) -> Array:
    return unit.add(unit.multiply(a, d), b)


def _leaky_relu(unit: Arithmetic, a: Array, k: Array) -> Array:
    return unit.finish(np.where(np.signbit(a), a * k, a))


def _define(
    mnemonic: str,
    form: type[Form],
    types: tuple[Types, ...],
    summary: str,
    formula: Callable[..., Array] | Operation,
    *inferred: str,
) -> Instruction:
    third = "1024, " if issubclass(form, TwoSources) else "2, " if issubclass(form, SourceAndScalar) else ""
    operation = formula if isinstance(formula, Operation) else Operation(formula)
    return define(mnemonic, form, types, summary, f"0, 512, {third}repeat=2", operation, *inferred)


_NUMBERS, _HALF_WORDS, _INTEGERS = each(F16, F32, S16, S32), each(S16, U16), each(S16, U16, S32, U32)
_MIXED = (*FLOATS, (F32, F16))
_rows = partial(Operation, sums_rows=True)
_bitwise = partial(Operation, bitwise=True)
_with_dst = partial(Operation, reads_dst=True)
_ORDER = "; NaN if either is NaN, and -0 is less than +0"
_S16_SUM = "The s16 sum wraps or saturates as CTRL[53] says."
_ACCUMULATES = "With a dst_repeat_stride of 0, each repeat reads the result of the one before."
_IEEE = "Results outside the domain are those of IEEE, as the A2 tables list; the CCE guide speaks of an exception."
_ROUNDED = "The result is correctly rounded; the chip's may be one unit in the last place away."

INSTRUCTIONS = (
    _define(
        "vadd", Binary, _NUMBERS, "dst = src0 + src1; integers wrap unless CTRL[53] is set", _rows(Arithmetic.add),
        "Here and in all vector arithmetic, subnormals are kept and a NaN result is 0x7FFF or 0x7FFFFFFF.",
        ZERO_BLOCK_STRIDE,
    ),
    _define("vsub", Binary, _NUMBERS, "dst = src0 - src1", _rows(Arithmetic.subtract)),
    _define("vmul", Binary, _NUMBERS, "dst = src0 * src1", _rows(Arithmetic.multiply)),
    _define("vdiv", Binary, FLOATS, "dst = src0 / src1", Arithmetic.divide, _ROUNDED, _IEEE),
    _define("vmax", Binary, _NUMBERS, "dst = max(src0, src1)" + _ORDER, _rows(Arithmetic.maximum)),
    _define("vmin", Binary, _NUMBERS, "dst = min(src0, src1)" + _ORDER, _rows(Arithmetic.minimum)),
    _define("vand", Binary, _HALF_WORDS, "dst = src0 & src1", _bitwise(lambda unit, a, b: a & b)),
    _define("vor", Binary, _HALF_WORDS, "dst = src0 | src1", _bitwise(lambda unit, a, b: a | b)),
    _define(
        "vaddrelu", Binary, each(F16, F32, S16), "dst = relu(src0 + src1)",
        _rows(lambda unit, a, b: unit.relu(unit.add(a, b))), _S16_SUM,
    ),
    _define(
        "vsubrelu", Binary, each(F16, F32, S16), "dst = relu(src0 - src1)",
        _rows(lambda unit, a, b: unit.relu(unit.subtract(a, b))), _S16_SUM,
    ),
    _define(
        "vmla", BinaryWithModes, _MIXED, "dst = src0 * src1 + dst; the product is rounded to dst's type first",
        _with_dst(_multiply_add), _ACCUMULATES, "In the f32.f16 form dst may not overlap a source, as for vaxpy.",
    ),
    _define(
        "vmadd", Binary, FLOATS, "dst = src0 * dst + src1; the product is rounded first", _with_dst(_scale_add),
        _ACCUMULATES,
    ),
    _define(
        "vmaddrelu", Binary, FLOATS, "dst = relu(src0 * dst + src1); the product is rounded first",
        _with_dst(lambda unit, d, a, b: unit.relu(_scale_add(unit, d, a, b))), _ACCUMULATES,
    ),
    _define("vadds", WithScalar, _NUMBERS, "dst = src + scalar", Arithmetic.add),
    _define("vmuls", WithScalar, _NUMBERS, "dst = src * scalar", Arithmetic.multiply),
    _define("vmaxs", WithScalarAndModes, _NUMBERS, "dst = max(src, scalar)" + _ORDER, Arithmetic.maximum),
    _define("vmins", WithScalarAndModes, _NUMBERS, "dst = min(src, scalar)" + _ORDER, Arithmetic.minimum),
    _define(
        "vaxpy", WithScalar, _MIXED, "dst = src * scalar + dst; the product is rounded to dst's type first",
        _with_dst(_multiply_add), _ACCUMULATES,
    ),
    _define("vlrelu", WithScalar, FLOATS, "dst = src * scalar where src's sign bit is set, else src", _leaky_relu),
    _define(
        "vshl", Shift, _INTEGERS, "dst = src << scalar, keeping the low bits", _shift_left,
        "Signed types shift plainly, as in the CCE guide and pto-isa's tests; the Ascend C page keeps the sign bit.",
    ),
    _define(
        "vshr", RoundingShift, _INTEGERS,
        "dst = src >> scalar, arithmetic for signed types; with round, those add the last bit that was shifted out",
        _shift_right,
    ),
    _define(
        "vabs", Unary, FLOATS, "dst = src with the sign cleared", lambda unit, a: unit.finish(np.abs(a)),
        "There is no s16 form: the vendor's sanitizer knows one, but no A2 page lists it.",
    ),
    _define("vrelu", Unary, each(F16, F32, S32), "dst = src if it is above 0 or NaN, else +0", Arithmetic.relu),
    _define("vnot", Unary, _HALF_WORDS, "dst = ~src", _bitwise(lambda unit, a: ~a)),
    _define("vexp", Unary, FLOATS, "dst = exp(src)", lambda unit, a: unit.through_f64(np.exp, a), _ROUNDED),
    _define("vln", Unary, FLOATS, "dst = ln(src)", lambda unit, a: unit.through_f64(np.log, a), _ROUNDED, _IEEE),
    _define("vsqrt", Unary, FLOATS, "dst = sqrt(src)", lambda unit, a: unit.finish(np.sqrt(a)), _ROUNDED, _IEEE),
    _define(
        "vrec", Unary, FLOATS, "dst = 1 / src to 8 fraction bits, in f32 too, as Arm's FRECPE: 1 gives 0.998046875",
        lambda unit, a: unit.finish(estimates.reciprocal(a)),
    ),
    _define(
        "vrsqrt", Unary, FLOATS,
        "dst = 1 / sqrt(src) to 8 fraction bits, in f32 too, as Arm's FRSQRTE: 1 gives 0.998046875",
        lambda unit, a: unit.finish(estimates.reciprocal_root(a)),
    ),
)  # fmt: skip
