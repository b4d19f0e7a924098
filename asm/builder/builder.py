"""The builder's declarations and functions."""

from collections.abc import Sequence

from ascemu.isa import DEFAULT_CHIP, Chip, DType, PathName, chip_names, home_chip, load_chip

from ..check import mixed_core
from . import values
from .calls import refuse
from .flow import Flow, checked_name
from .values import Buffer, Expr, Tensor, Type, Value, call, expr, type_word

Shape = Value | Sequence[Value]
"""A dimension, or all of them as one tuple."""


class Builder(Flow):
    """Emits a kernel. Each instruction is a method with the operands of the assembly language:

    k = Builder("fill")
    xs = k.buffer("xs", "ub", 256)
    k.vector_dup.f16(xs, 1.5)
    ascemu.run(k.build())
    """

    def __init__(
        self, name: str = "kernel", *, vector_cores: int | None = None, chip: PathName | Chip = DEFAULT_CHIP
    ) -> None:
        """`vector_cores` are those in a block of a mix kernel, by default all. `chip` gives the instructions."""
        super().__init__(load_chip(chip))
        self._declare(".kernel", {0: Expr(name) if name.isascii() and name.isidentifier() else name})
        if home_chip(self._chip) and self._chip.name in chip_names():
            self._declare(".chip", {0: Expr(self._chip.name)})
        if vector_cores is not None and vector_cores != mixed_core(self._arch).per_group:
            self._declare(".mix", {0: vector_cores})

    def _dtype(self, dtype: Type) -> DType:
        types = self._arch.types
        return types.get(type_word(dtype)) or refuse(f"there is no type {dtype!r}", "it can be " + ", ".join(types))

    def param(self, name: str, dtype: Type, default: Value | None = None) -> Expr:
        """A scalar argument."""
        self._declare(".param", {0: self._new_name(name), 1: Expr(self._dtype(dtype).name), 2: default})
        return Expr(name, is_float=self._dtype(dtype).is_float)

    def constant(self, name: str, default: Value) -> Expr:
        """A constant that `defines`, or `-D` on the printed source, may override."""
        if not (value := expr(default)).is_constant:
            refuse(f"{value.text} is not a constant", "a plain Python variable can name any expression")
        self._declare(".equ", {0: self._new_name(name), 1: value})
        return Expr(name, is_float=value.is_float, is_constant=True)

    def input(self, name: str, dtype: Type, *shape: Shape) -> Tensor:
        return self._tensor(".input", name, dtype, shape)

    def output(self, name: str, dtype: Type, *shape: Shape) -> Tensor:
        return self._tensor(".output", name, dtype, shape)

    def inout(self, name: str, dtype: Type, *shape: Shape) -> Tensor:
        return self._tensor(".inout", name, dtype, shape)

    def workspace(self, name: str, dtype: Type, *shape: Shape) -> Tensor:
        return self._tensor(".workspace", name, dtype, shape)

    def _tensor(self, directive: str, name: str, dtype: Type, shape: tuple[Shape, ...]) -> Tensor:
        sizes = shape[0] if len(shape) == 1 and isinstance(shape[0], Sequence) else shape
        operands = [self._new_name(name), Expr(self._dtype(dtype).name), *map(expr, sizes)]
        self._declare(directive, dict(enumerate(operands)))
        return Tensor(name)

    def buffer(
        self,
        name: str,
        memory: str,
        size: Value,
        *,
        slots: Value | None = None,
        at: Value | None = None,
        align: Value | None = None,
    ) -> Buffer:
        """`size` bytes for each slot, in `ub`, `l1`, `l0a`, `l0b`, `l0c`, `bt` or `fb`."""
        named, space = self._new_name(name), Expr(checked_name(str(memory)))
        self._declare(".buffer", {0: named, 1: space, 2: size, "slots": slots, "at": at, "align": align})
        return Buffer(name, is_constant=True)

    def blocks(self, count: Value) -> None:
        """The default number of blocks."""
        self._declare(".blocks", {0: expr(count)})

    def require(self, condition: Value, message: str | None = None) -> None:
        """Refuse a launch unless a condition on the parameters holds."""
        self._declare(".require", {0: expr(condition), 1: message})

    # Functions for expressions. They emit nothing by themselves.

    def minimum(self, a: Value, b: Value, *more: Value) -> Expr:
        return call("min", a, b, *more)

    def maximum(self, a: Value, b: Value, *more: Value) -> Expr:
        return call("max", a, b, *more)

    def ceildiv(self, a: Value, b: Value) -> Expr:
        return call("ceildiv", a, b)

    def align(self, a: Value, multiple: Value) -> Expr:
        return call("align", a, multiple)

    def sqrt(self, a: Value) -> Expr:
        return call("sqrt", a, is_float=True)

    def select(self, condition: Value, then: Value, otherwise: Value) -> Expr:
        return values.select(condition, then, otherwise)

    def sizeof(self, what: Expr | Type) -> Expr:
        """Bytes in a slot of a buffer, in a tensor, or in an element of a type."""
        name = what.text if isinstance(what, Expr) else self._dtype(what).name
        return Expr(f"sizeof({name})", is_constant=not isinstance(what, Tensor))

    def to_f32(self, a: Value) -> Expr:
        """An integer converted to floating point. Without this, such arithmetic reads a register as f32 bits."""
        return call("f32", a, is_float=True)

    def bits(self, a: Value, dtype: Type | None = None) -> Expr:
        """The bit pattern of `a` in a type. Without one, `a` itself is a pattern, where it would be converted."""
        return call("bits" if dtype is None else f"{self._dtype(dtype)}_bits", a, is_float=False)
