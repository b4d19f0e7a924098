"""Operands as Python objects. An operator only puts a formula together; the assembler folds and lowers it."""

from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple, NoReturn, Self, TypeAlias, Union

import numpy as np

from ascemu.isa import WORD, DType, Pipe

from .. import habits, limits
from .calls import refuse

Value: TypeAlias = Union["Expr", int, float, np.integer[Any], np.floating[Any]]
Type: TypeAlias = DType | str | np.dtype[Any] | type[np.generic]

_CHOICE, _ATOM = 0, 12
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_RANKS = {sign: rank for rank, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_UNARY = len(_LEVELS) + 1
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Label(NamedTuple):
    """A place in the code: make it with `Builder.label`, and put it somewhere with `Builder.place`."""

    name: str


class LaneReg(NamedTuple):
    """A register of a vector function, such as `Builder.v[0]`."""

    name: str


def _forward(sign: str) -> Callable[["Expr", Value], "Expr"]:
    return lambda self, other: _binary(sign, self, other)


def _reflected(sign: str) -> Callable[["Expr", Value], "Expr"]:
    return lambda self, other: _binary(sign, other, self)


class Expr:
    """A formula. It is worked out anew by each instruction that uses it, from what the registers hold then."""

    __array_ufunc__ = None  # so that a NumPy number on the left defers to our operators

    def __init__(self, text: str, rank: int = _ATOM, *, is_float: bool = False, is_constant: bool = False) -> None:
        if len(text) > limits.LINE_LENGTH:
            refuse(f"this expression is longer than {limits.LINE_LENGTH} characters", "keep a part of it in a register")
        self.text, self.rank, self.is_float, self.is_constant = text, rank, is_float, is_constant
        self.is_condition = False
        self.comparison: tuple[Expr, str, Expr] | None = None
        """Of integers, which a branch can make by itself."""
        self.bound = ""
        """What accesses through it are checked against."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text}>"

    def __bool__(self) -> NoReturn:
        help = "use the builder's if_, while_, select, minimum or maximum, and join conditions with &, | and ~"
        refuse(f"Python cannot decide on {self.text}, which the kernel works out", help)

    def within(self, rank: int) -> str:
        return self.text if self.rank >= rank else f"({self.text})"

    __add__, __radd__ = _forward("+"), _reflected("+")
    __sub__, __rsub__ = _forward("-"), _reflected("-")
    __mul__, __rmul__ = _forward("*"), _reflected("*")
    __truediv__, __rtruediv__ = _forward("/"), _reflected("/")
    __floordiv__, __rfloordiv__ = _forward("//"), _reflected("//")
    __mod__, __rmod__ = _forward("%"), _reflected("%")
    __lshift__, __rlshift__ = _forward("<<"), _reflected("<<")
    __rshift__, __rrshift__ = _forward(">>"), _reflected(">>")
    __and__, __rand__ = _forward("&"), _reflected("&")
    __or__, __ror__ = _forward("|"), _reflected("|")
    __xor__, __rxor__ = _forward("^"), _reflected("^")
    __lt__, __le__, __gt__, __ge__ = _forward("<"), _forward("<="), _forward(">"), _forward(">=")

    def __eq__(self, other: Value) -> "Expr":  # type: ignore[override]
        return _binary("==", self, other) if isinstance(other, Expr | Real) else NotImplemented

    def __ne__(self, other: Value) -> "Expr":  # type: ignore[override]
        return _binary("!=", self, other) if isinstance(other, Expr | Real) else NotImplemented

    def __hash__(self) -> int:
        return id(self)

    def __neg__(self) -> "Expr":
        return combine(f"-{self.within(_ATOM)}", _UNARY, [self])

    def __abs__(self) -> "Expr":
        return call("abs", self)

    def __invert__(self) -> "Expr":
        """Of a condition, its opposite."""
        result = combine(f"{'!' if self.is_condition else '~'}{self.within(_ATOM)}", _UNARY, [self], False)
        result.is_condition = self.is_condition
        return result

    def __matmul__(self, place: "Expr") -> "Expr":
        """This address, checked against a tensor, a buffer or a slot."""
        result = combine(self.text, self.rank, [self])
        result.bound = expr(place).text
        return result


class Tensor(Expr):
    """Its address in global memory."""


class Buffer(Expr):
    """Its address; `buffer[i]` is that of a slot."""

    def __getitem__(self, slot: Value) -> Expr:
        index = expr(slot)
        return Expr(f"{self.text}[{index.text}]", is_constant=index.is_constant)

    def __iter__(self) -> Iterator[NoReturn]:  # Python would otherwise count up through the slots for ever
        refuse(f"cannot iterate over the buffer {self.text}", f"a slot is {self.text}[i]")


def _in_place(sign: str) -> Callable[["Reg", Value], "Reg"]:
    return lambda self, other: self.set(_binary(sign, self, other))


class Reg(Expr):
    """A scalar register. `set` and the operators such as `+=` emit an instruction; a plain `=` cannot."""

    def __init__(self, name: str, assign: Callable[["Reg", Value], None]) -> None:
        super().__init__(name)
        self._assign = assign

    def set(self, value: Value) -> Self:
        self._assign(self, value)
        return self

    __iadd__, __isub__, __imul__, __itruediv__ = _in_place("+"), _in_place("-"), _in_place("*"), _in_place("/")
    __ifloordiv__, __imod__, __ilshift__ = _in_place("//"), _in_place("%"), _in_place("<<")
    __irshift__, __iand__, __ior__, __ixor__ = _in_place(">>"), _in_place("&"), _in_place("|"), _in_place("^")


def expr(value: object) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, Pipe):
        return Expr(f"PIPE_{value.name}", is_constant=True)
    if isinstance(value, Integral | np.bool_):
        number = int(value)
        if not -(1 << 63) <= number <= WORD:
            refuse("this number does not fit in 64 bits")
        text = hex(number) if number >= 1 << 24 else str(number)
    elif isinstance(value, Real) or (isinstance(value, np.generic) and value.dtype.name == "bfloat16"):
        text = repr(float(value))
    else:
        refuse(f"a number or an expression is needed here, not {type(value).__name__}")
    is_float = not isinstance(value, Integral | np.bool_)
    return Expr(text, _UNARY if text[0] == "-" else _ATOM, is_float=is_float, is_constant=True)


def type_word(dtype: Type) -> str:
    """As the assembler spells it, also for a NumPy type."""
    if isinstance(dtype, np.dtype) or (isinstance(dtype, type) and issubclass(dtype, np.generic)):
        name = dtype.name if isinstance(dtype, np.dtype) else dtype.__name__
        return habits.type_name(name) or name
    return str(dtype)


def combine(text: str, rank: int, parts: list[Expr], is_float: bool | None = None) -> Expr:
    is_float = any(part.is_float for part in parts) if is_float is None else is_float
    return Expr(text, rank, is_float=is_float, is_constant=all(part.is_constant for part in parts))


def call(function: str, /, *values: Value, is_float: bool | None = None) -> Expr:
    parts = [expr(value) for value in values]
    return combine(f"{function}({', '.join(part.text for part in parts)})", _ATOM, parts, is_float)


def pack(function: str, /, *values: Value, **named: Value) -> Expr:
    parts = [expr(value) for value in (*values, *named.values())]
    keys = [""] * len(values) + [f"{key}=" for key in named]
    listed = ", ".join(key + part.text for key, part in zip(keys, parts, strict=True))
    return combine(f"{function}({listed})", _ATOM, parts, False)


def select(condition: Value, then: Value, otherwise: Value) -> Expr:
    test, a, b = parts = [expr(condition), expr(then), expr(otherwise)]
    text = "{} ? {} : {}".format(*(part.within(_CHOICE + 1) for part in (test, a, b)))
    return combine(text, _CHOICE, parts, a.is_float or b.is_float)


def _binary(sign: str, left: Value, right: Value) -> Expr:
    a, b = expr(left), expr(right)
    is_float = a.is_float or b.is_float
    if sign == "/" and not is_float:
        refuse("/ is for floating point", "divide integers with //, or convert one with the builder's to_f32")
    if sign == "//" and is_float:
        refuse("// is for integers", "divide floating-point values with /")
    is_logic = sign in ("&", "|") and a.is_condition and b.is_condition
    sign = sign * 2 if is_logic else sign.replace("//", "/")
    rank, is_condition = _RANKS[sign], is_logic or sign in _COMPARISONS
    result = combine(f"{a.within(rank)} {sign} {b.within(rank + 1)}", rank, [a, b], is_float and not is_condition)
    result.is_condition = is_condition or (sign == "^" and a.is_condition and b.is_condition)
    if sign in _COMPARISONS and not is_float:
        result.comparison = a, sign, b
    if sign in ("+", "-") and not (a.bound and b.bound):
        result.bound = a.bound or (b.bound if sign == "+" else "")
    return result
