"""Scalar arithmetic. Each operation is a Python expression, which the emulator compiles into the kernel's code."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, NamedTuple

from ..dtypes import BF16, DTYPES, F16, F32, S32, S64, U32, U64, WORD, DType, signed
from ..form import Data, Form, Instruction, Result, Word
from ..machine import BOTH, Pipe
from ..statement import Argument, Expression


class Alu(NamedTuple):
    python: str
    """In `{a}`, `{b}`, `{c}` (signed 64-bit values), `{to}`, `{of}` (the suffix's types) and the names in `HELPERS`."""
    overflows: bool = False
    """Whether the result must be wrapped to 64 bits."""
    modular: bool = False
    """Whether the low 64 bits of the result depend only on those of the inputs, so that wrapping them can wait."""
    masks: bool = False
    """Whether an input that is not negative keeps the result in range."""
    divides: bool = False
    compares: bool = False
    timed_as: str = ""
    """A key under `[scalar]` in the chip file, if it takes more than one cycle."""

    @property
    def is_sum(self) -> bool:
        return self.python == "{a} + {b}"


def _quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _float_quotient(a: float, b: float) -> float:
    if b != 0:
        return a / b
    return math.nan if a == 0 or a != a else math.copysign(math.inf, a) * math.copysign(1, b)


def _float_pick(pick: Callable[..., float], a: float, b: float) -> float:
    return math.nan if a != a or b != b else pick(a, b, key=lambda x: (x, math.copysign(1, x)))


def convert(to: DType, value: int | float) -> int:
    """A number as a register holds it in a type. To an integer it goes as in C, but clamped, and NaN gives 0."""
    if to.is_float:
        return to.encode(value)
    low, high = to.limits
    return 0 if value != value else signed(int(min(max(value, low), high)))


# Doing f32 arithmetic in f64 and rounding again is exact for + - * / and the square root.
HELPERS: dict[str, Any] = {
    "quotient": _quotient,
    "float_quotient": _float_quotient,
    "float_pick": _float_pick,
    "convert": convert,
    "real": F32.decode,
    "single": F32.encode,
    "math": math,
    **{name.upper(): dtype for name, dtype in DTYPES.items()},
}
Single = Annotated[int, Data(F32)]


class One(Form):
    rd: Result
    a: Word


class Two(One):
    b: Word


class Three(Two):
    c: Word


class OneFloat(Form):
    rd: Result
    a: Single


class TwoFloats(OneFloat):
    b: Single


class Convert(Form):
    rd: Result
    a: Annotated[int, Data()]


def _define(mnemonic: str, form: type[Form], summary: str, python: str, **traits: Any) -> Instruction:
    inputs = ("2.5", "0.5") if issubclass(form, OneFloat) else ("7", "2", "5")
    example = f"{mnemonic} x1, {', '.join(inputs[: len(form.operands) - 1])}"
    return Instruction(mnemonic, (form,), Pipe.S, BOTH, summary, example, function=Alu(python, **traits))


def _float(mnemonic: str, form: type[Form], summary: str, python: str, timed_as: str = "float") -> Instruction:
    python = python.replace("{a}", "real({a})").replace("{b}", "real({b})")
    return _define(mnemonic, form, f"{summary}, in f32", python, timed_as=timed_as)


A, B = f"({{a}} & {WORD:#x})", f"({{b}} & {WORD:#x})"
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
TESTS = {name: (f"a {sign} b", f"{{a}} {sign} {{b}}") for name, sign in COMPARISONS.items()} | {
    f"{name}u": (f"a {sign} b, unsigned", f"{A} {sign} {B}") for name, sign in list(COMPARISONS.items())[2:]
}
"""Integer comparisons by name: their meaning, and their Python."""
_DIVISION: dict[str, Any] = {"divides": True, "overflows": True}
_CONVERSIONS = [(F32, other) for other in (F16, BF16, S32, U32, S64, U64)]

INSTRUCTIONS = (
    _define("mov", One, "rd = a; a floating-point constant gives its f32 bits", "{a}", modular=True),
    _define("add", Two, "rd = a + b", "{a} + {b}", overflows=True, modular=True),
    _define("sub", Two, "rd = a - b", "{a} - {b}", overflows=True, modular=True),
    _define("mul", Two, "rd = a * b", "{a} * {b}", overflows=True, modular=True),
    _define("div", Two, "rd = a / b, rounded toward zero", "quotient({a}, {b})", **_DIVISION),
    _define("rem", Two, "rd = a % b, with the sign of a", "{a} - quotient({a}, {b}) * {b}", divides=True),
    _define("divu", Two, "rd = a / b, unsigned", f"{A} // {B}", **_DIVISION),
    _define("remu", Two, "rd = a % b, unsigned", f"{A} % {B}", **_DIVISION),
    _define("and", Two, "rd = a & b", "{a} & {b}", modular=True, masks=True),
    _define("or", Two, "rd = a | b", "{a} | {b}", modular=True),
    _define("xor", Two, "rd = a ^ b", "{a} ^ {b}", modular=True),
    _define("shl", Two, "rd = a << b; 0 unless b is 0 to 63", "{a} << {b} if 0 <= {b} < 64 else 0", overflows=True),
    _define("shr", Two, "rd = a >> b, keeping the sign", "{a} >> ({b} if 0 <= {b} < 64 else 63)"),
    _define("shru", Two, "rd = a >> b, shifting in zeros", f"{A} >> {{b}} if 0 <= {{b}} < 64 else 0", overflows=True),
    _define("min", Two, "rd = the lesser of a and b", "{a} if {a} < {b} else {b}", compares=True),
    _define("max", Two, "rd = the greater of a and b", "{a} if {a} > {b} else {b}", compares=True),
    _define("sel", Three, "rd = b if a is not 0, else c", "{b} if {a} else {c}"),
    *(
        _define(f"s{name}", Two, f"rd = 1 if {meaning}, else 0", f"1 if {python} else 0", compares=True)
        for name, (meaning, python) in TESTS.items()
    ),
    _float("fadd", TwoFloats, "rd = a + b", "single({a} + {b})"),
    _float("fsub", TwoFloats, "rd = a - b", "single({a} - {b})"),
    _float("fmul", TwoFloats, "rd = a * b", "single({a} * {b})"),
    _float("fdiv", TwoFloats, "rd = a / b", "single(float_quotient({a}, {b}))", "float_divide"),
    _float("fmin", TwoFloats, "rd = the lesser of a and b, or NaN", "single(float_pick(min, {a}, {b}))"),
    _float("fmax", TwoFloats, "rd = the greater of a and b, or NaN", "single(float_pick(max, {a}, {b}))"),
    _float("fneg", OneFloat, "rd = -a", "single(-{a})"),
    _float("fabs", OneFloat, "rd = |a|", "single(abs({a}))"),
    _float("fsqrt", OneFloat, "rd = the root of a", "single(math.sqrt({a}) if {a} >= 0 else math.nan)", "float_divide"),
    *(
        _float(f"f{name}", TwoFloats, f"rd = 1 if a {sign} b, else 0", f"1 if {{a}} {sign} {{b}} else 0")
        for name, sign in COMPARISONS.items()
    ),
    Instruction(
        "cvt",
        (Convert,),
        Pipe.S,
        BOTH,
        "rd = a in another type: to nearest even for a float; toward zero and clamped for an integer, with NaN as 0",
        "cvt.f32.s64 x1, 7",
        (*_CONVERSIONS, *((of, to) for to, of in _CONVERSIONS)),
        Alu("convert({to}, {of}.decode({a}))", timed_as="float"),
    ),
)
_BY_NAME = {instruction.mnemonic: instruction for instruction in INSTRUCTIONS}


@cache
def _function(mnemonic: str) -> Callable[..., int]:
    python = _BY_NAME[mnemonic].function.python.format(a="a", b="b", c="c")
    function: Callable[..., int] = eval(f"lambda a, b=0, c=0: {python}", dict(HELPERS))
    return function


def calculate(mnemonic: str, *inputs: int) -> int:
    """What an arithmetic instruction gives, so that folded constants agree with the run. May divide by zero."""
    return signed(_function(mnemonic)(*map(signed, inputs)))


def evaluate(expression: Expression, arguments: Mapping[str, int]) -> int:
    """Raises KeyError for an argument that is not known, and ZeroDivisionError."""
    if isinstance(expression, int):
        return expression
    if isinstance(expression, Argument):
        return arguments[expression.name]
    mnemonic, inputs = expression
    if mnemonic == "sel":  # as in C, the side not taken may be undefined
        return evaluate(inputs[1] if evaluate(inputs[0], arguments) else inputs[2], arguments)
    return calculate(mnemonic, *(evaluate(part, arguments) for part in inputs))
