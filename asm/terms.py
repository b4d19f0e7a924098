"""The value of an expression: a constant, or what is left to do at run time once all constants are folded.

Sums are kept as a constant plus multiples of their parts, so that constants meet wherever they were written.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from ascemu.isa import F32, HELPERS, S64, Argument, DType, Register, Space, Types, calculate, signed

from .problems import Problem, check_size


class Real(NamedTuple):
    """A floating-point parameter."""

    name: str
    dtype: DType


class Bits(NamedTuple):
    """A constant that is already a bit pattern, and must not be converted."""

    value: int


class Place(NamedTuple):
    """A tensor, a buffer or a slot, which remembers its name for as long as it is only added to."""

    name: str
    space: Space
    slot: "Term | None"
    address: "Term"


class Sum(NamedTuple):
    constant: int
    parts: "tuple[tuple[Term, int], ...]"
    """Each with its factor."""


class Operation(NamedTuple):
    """A scalar instruction, and its inputs."""

    mnemonic: str
    inputs: "tuple[Term, ...]"
    types: Types
    real: bool
    """Whether the result is a floating-point number."""
    raw: bool
    """Whether it is made from registers or other bit patterns, so that nothing says what number it stands for."""
    may_fault: bool
    size: int
    depth: int


Term = int | float | Register | Argument | Real | Bits | Place | Sum | Operation

_COMPARE = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
_TESTS = {f"{kind}{name}" for name in _COMPARE for kind in "sf"}
_FLOAT: dict[str, Callable[[float, float], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": HELPERS["float_quotient"],
    "min": lambda a, b: HELPERS["float_pick"](min, a, b),
    "max": lambda a, b: HELPERS["float_pick"](max, a, b),
    **{f"s{name}": compare for name, compare in _COMPARE.items()},
}
_DIVIDING = ("div", "divu", "rem", "remu")
_ASSOCIATIVE = ("and", "or", "xor", "min", "max")
_NEUTRAL = {"and": -1, "or": 0, "xor": 0, "div": 1, "divu": 1, "shr": 0, "shru": 0}


def is_real(term: Term) -> bool:
    return isinstance(term, (float, Real)) or (isinstance(term, Operation) and term.real)


def _is_raw(term: Term) -> bool:
    if isinstance(term, Argument):
        return term.as_type is not None
    return term.raw if isinstance(term, Operation) else isinstance(term, (Register, Bits))


def _op(mnemonic: str, *inputs: Term, real: bool = False, types: Types = ()) -> Operation:
    size = depth = 1
    may_fault = mnemonic in _DIVIDING and not isinstance(inputs[1], int)
    for term in inputs:
        if isinstance(term, Operation):
            size, depth, may_fault = size + term.size, max(depth, term.depth + 1), may_fault or term.may_fault
    check_size(size, depth)
    raw = mnemonic not in _TESTS and any(map(_is_raw, inputs[1:] if mnemonic == "sel" else inputs))
    return Operation(mnemonic, inputs, types, real, raw, may_fault, size, depth)


def parts_of(term: Term) -> Sum:
    if isinstance(term, Sum):
        return term
    if isinstance(term, (int, Bits)):
        return Sum(term if isinstance(term, int) else term.value, ())
    return Sum(0, ((term, 1),))


def _combine(*scaled: tuple[Term, int]) -> Term:
    constant = 0
    factors: dict[Term, int] = {}
    for term, scale in scaled:
        if isinstance(term, int):
            constant += term * scale
            continue
        whole = parts_of(term)
        constant += whole.constant * scale
        for part, factor in whole.parts:
            factors[part] = signed(factors.get(part, 0) + factor * scale)
    constant, parts = signed(constant), tuple([pair for pair in factors.items() if pair[1]])
    check_size(1, len(parts))
    if not parts:
        return constant
    return parts[0][0] if constant == 0 and len(parts) == 1 and parts[0][1] == 1 else Sum(constant, parts)


def _without_names(term: Term) -> Term:
    if isinstance(term, Place):
        return term.address
    if isinstance(term, Sum) and Place in [type(part) for part, _ in term.parts]:
        parts = [(part.address if isinstance(part, Place) else part, factor) for part, factor in term.parts]
        return _combine((term.constant, 1), *parts)
    return term.value if isinstance(term, Bits) else term


def plain(term: Term) -> Term:
    """The same value without `Place`, `Sum` or `Bits`."""
    if not isinstance(term, (Place, Sum, Bits)):
        return term
    term = _without_names(term)
    if not isinstance(term, Sum):
        return term
    groups: dict[int, list[tuple[Term, bool]]] = {}  # one multiplication serves all parts with the same factor
    for part, factor in term.parts:
        groups.setdefault(abs(factor), []).append((part, factor < 0))
    addends = groups.pop(1, [])
    for factor, members in groups.items():
        if all(minus for _, minus in members):
            members, factor = [(part, False) for part, _ in members], -factor
        addends.append((_op("mul", _chain(members), signed(factor)), False))
    if term.constant or all(minus for _, minus in addends):
        addends.append((term.constant, False))
    return _chain(addends)


def _chain(addends: list[tuple[Term, bool]]) -> Term:
    (total, _), *rest = sorted(addends, key=lambda addend: addend[1])
    for part, minus in rest:
        total = _op("sub" if minus else "add", total, part)
    return total


def integer(term: Term) -> Term:
    """For a use that needs an integer. A floating-point parameter gives its bits."""
    if isinstance(term, Real):
        return Argument(term.name, term.dtype)
    if is_real(term):
        what = repr(term) if isinstance(term, float) else "a floating-point value"
        raise Problem(f"an integer is needed here, not {what}", "f32_bits(...) and f16_bits(...) give its bit pattern")
    return term


def binary(mnemonic: str, a: Term, b: Term) -> Term:
    """The term for an integer instruction, or for its f32 twin if an input is a floating-point number."""
    if type(a) is int and type(b) is int and mnemonic in ("add", "sub", "mul"):
        return signed(int(_FLOAT[mnemonic](a, b)))
    if is_real(a) or is_real(b):
        if mnemonic in _FLOAT:
            return _float_binary(mnemonic, a, b)
        if mnemonic == "rem":
            raise Problem("% takes integers")
        a, b = integer(a), integer(b)
    if mnemonic == "add" and type(b) is int and b and type(a) in (Place, Register, Argument):
        return Sum(b, ((a, 1),))
    if mnemonic in ("add", "sub"):
        return _combine((a, 1), (b, 1 if mnemonic == "add" else -1))
    a, b = _without_names(a), _without_names(b)
    if isinstance(a, int) and (mnemonic == "mul" or mnemonic in _ASSOCIATIVE):
        a, b = b, a
    if isinstance(b, int):
        if b == 0 and mnemonic in _DIVIDING:
            raise Problem("division by zero")
        if mnemonic in ("shl", "shr", "shru") and not 0 <= b < 64:
            raise Problem(f"a shift count is 0 to 63, not {b}")
        if isinstance(a, int):
            return calculate(mnemonic, a, b)
        if mnemonic in ("mul", "shl"):
            return _combine((a, b if mnemonic == "mul" else 1 << b))
        if _NEUTRAL.get(mnemonic) == b:
            return a
        if (mnemonic, b) in (("and", 0), ("rem", 1)):
            return 0
    if mnemonic in _ASSOCIATIVE:
        return _associate(mnemonic, plain(a), plain(b))
    return _op(mnemonic, plain(a), plain(b))


def _associate(mnemonic: str, a: Term, b: Term) -> Term:
    """Keep one constant, outermost, where the next one can join it."""
    variables, constants = [], []
    for term in (a, b):
        if isinstance(term, Operation) and term.mnemonic == mnemonic and isinstance(term.inputs[1], int):
            variables.append(term.inputs[0])
            constants.append(term.inputs[1])
        elif isinstance(term, int):
            constants.append(term)
        else:
            variables.append(term)
    rest = _op(mnemonic, *variables) if len(variables) == 2 else variables[0]
    if not constants:
        return rest
    return _op(mnemonic, rest, calculate(mnemonic, *constants) if len(constants) == 2 else constants[0])


def _float_binary(mnemonic: str, a: Term, b: Term) -> Term:
    _refuse_address(a)
    _refuse_address(b)
    compares = mnemonic in _TESTS
    x, y = (F32.decode(term.value) if isinstance(term, Bits) else plain(term) for term in (a, b))
    if isinstance(x, int | float) and isinstance(y, int | float):
        result = _FLOAT[mnemonic](float(x), float(y))
        return int(result) if compares else float(result)
    return _op("f" + (mnemonic[1:] if compares else mnemonic), _single(x), _single(y), real=not compares)


def _refuse_address(term: Term) -> None:
    for part, _ in parts_of(term).parts:
        if isinstance(part, Place):
            help = "to use what is stored there, load it with ld.ub or ld.gm"
            raise Problem(f"{part.name} is an address, not a floating-point value", help, name=part.name)


def _single(term: Term) -> Term:
    if isinstance(term, Operation) and term.raw and not term.real and term.mnemonic != "sel":
        help = "a register beside a float is read as f32 bits; f32(...) converts an integer"
        raise Problem("this mixes integer arithmetic on registers with floating point", help)
    return bits_of(term, F32)


def negate(term: Term) -> Term:
    if isinstance(term, float):
        return -term
    return _op("fneg", _single(term), real=True) if is_real(term) else _combine((term, -1))


def absolute(term: Term) -> Term:
    if isinstance(term, float):
        return abs(term)
    return _op("fabs", _single(term), real=True) if is_real(term) else binary("max", term, negate(term))


def root(term: Term) -> Term:
    _refuse_address(term)
    term = plain(term)
    if isinstance(term, int | float):
        return math.sqrt(term) if term >= 0 else math.nan
    return _op("fsqrt", _single(term), real=True)


def truth(term: Term) -> Term:
    """1 or 0."""
    return term if _is_boolean(term) else binary("sne", term, 0)


def _is_boolean(term: Term) -> bool:
    if not isinstance(term, Operation):
        return isinstance(term, int) and term in (0, 1)
    if term.mnemonic in ("and", "or", "sel"):
        return all(map(_is_boolean, term.inputs[-2:]))
    return term.mnemonic in _TESTS


def condition(term: Term) -> Term:
    """An integer that is 0 when the term is."""
    return truth(term) if is_real(term) else plain(term)


def select(test: Term, yes: Term, no: Term) -> Term:
    """The arms stay as they are, to be converted to whatever type the result is needed in."""
    arms = [arm if isinstance(arm, Bits) else plain(arm) for arm in (yes, no)]
    return _op("sel", test, *arms, real=any(map(is_real, arms)))


def bits_of(term: Term, dtype: DType) -> Term:
    """The bit pattern in a type: constants and parameters are converted, and registers are taken as they are."""
    if isinstance(term, Bits):
        return _encode(term.value, dtype, pattern=True)
    if dtype.is_float:
        _refuse_address(term)
    term = plain(term)
    if isinstance(term, int | float):
        return _encode(term, dtype)
    if isinstance(term, Real) or (isinstance(term, Argument) and dtype.is_float and not term.as_type):
        return Argument(term.name, dtype)
    if not isinstance(term, Operation):
        return term
    if term.mnemonic == "sel":
        return _op("sel", term.inputs[0], *[bits_of(arm, dtype) for arm in term.inputs[1:]])._replace(raw=True)
    if not term.real and (term.raw or not dtype.is_float):
        return term
    if dtype is not F32:
        help = f"compute it first, with cvt.{dtype}.f32 x1, ..., and pass the register"
        raise Problem(f"floating-point arithmetic at run time gives an f32, but this operand is {dtype}", help)
    single = term if term.real else _op("cvt", term, types=(F32, S64))
    return single._replace(real=False, raw=True)


def pattern(term: Term) -> Term:
    """An integer that stays as it is where a floating-point value is expected."""
    if isinstance(term, Argument) and not term.as_type:
        return _op("mov", term)._replace(raw=True)
    term = plain(integer(term))
    if isinstance(term, Operation):
        return term._replace(raw=True)
    return Bits(term) if isinstance(term, int) else term


def to_float(term: Term) -> Term:
    """C's cast to float. Here a register counts as an integer."""
    _refuse_address(term)
    term = plain(term)
    if isinstance(term, int | float):
        return float(F32.decode(F32.encode(term)))
    if isinstance(term, Real) and term.dtype is not F32:
        return _op("mov", Argument(term.name, F32), real=True)
    return term if is_real(term) else _op("cvt", term, real=True, types=(F32, S64))


def _encode(value: int | float, dtype: DType, pattern: bool = False) -> int:
    if dtype.is_float and not pattern:
        return dtype.encode(value)
    if isinstance(value, float) and not value.is_integer():
        raise Problem(f"{value!r} is not a whole number, but the type is {dtype}")
    if not -(1 << (dtype.bits - 1)) <= value < 1 << dtype.bits:
        raise Problem(f"{value!r} does not fit in the {dtype.bits} bits of {dtype}")
    return signed(int(value) & ((1 << dtype.bits) - 1))
