"""Works out the parameters that a launch was not given, from the shapes of its arrays and from their defaults."""

import math
import numbers
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ascemu.isa import (
    Argument,
    Array,
    Chip,
    Expression,
    Formula,
    InputError,
    Kernel,
    Parameter,
    Tensor,
    convert,
    evaluate,
)

Scalars = dict[str, int | float]
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "shl": "<<", "shr": ">>", "and": "&", "or": "|"}


def declaration(tensor: Tensor) -> str:
    """Type and dimensions as the source gives them, such as `f16[m, k * 2]`."""
    return f"{tensor.dtype}[{', '.join(map(_spell, tensor.shape))}]"


def _spell(expression: Expression, nested: bool = False) -> str:
    if not isinstance(expression, Formula):
        return expression.name if isinstance(expression, Argument) else str(expression)
    mnemonic, inputs = expression
    if mnemonic not in _SIGNS:
        return f"{mnemonic}({', '.join(map(_spell, inputs))})"
    text = f" {_SIGNS[mnemonic]} ".join(_spell(part, True) for part in inputs)
    return f"({text})" if nested else text


def as_scalar(parameter: Parameter, value: Any) -> int | float:
    name, dtype = parameter.name, parameter.dtype
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise InputError(f"{name} is a {dtype} parameter and needs a number, not {type(value).__name__}")
    number = int(value) if isinstance(value, numbers.Integral) else float(value)
    shown = "a huge number" if isinstance(number, int) and number.bit_length() > 256 else number
    if dtype.is_float:
        if abs(number) != math.inf and math.isinf(dtype.decode(dtype.encode(number))):
            raise InputError(f"{name} is {shown}, which is too large for {dtype}")
        return float(number)
    low, high = dtype.limits
    if not low <= number <= high or number != int(number):
        raise InputError(f"{name} is {shown}, but {dtype} holds whole numbers from {low} to {high}")
    return int(number)


def _names(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Argument):
        yield expression.name
    elif isinstance(expression, Formula):
        for part in expression.inputs:
            yield from _names(part)


class Solver:
    """Finds the parameters that were not given: from the arrays' shapes if it can, else from the defaults."""

    def __init__(self, kernel: Kernel, scalars: Scalars, arrays: Mapping[str, Array], chip: Chip) -> None:
        self.kernel = kernel
        predefined = chip.arch.core_counts.items()
        counts = {name: chip.cores(kind) for name, kind in predefined if name not in kernel.parameters}
        self.known = counts | scalars
        self.origins = dict.fromkeys(counts, f"on the {chip.name}") | dict.fromkeys(scalars, "given")
        self.equations: list[tuple[Tensor, tuple[Expression, ...], int]] = []
        """The product of some of a tensor's dimensions, and what it must be."""
        for name, array in arrays.items():
            tensor = kernel.tensors[name]
            pairs = list(zip(tensor.shape, array.shape, strict=False))
            if array.ndim == len(tensor.shape) and all(d == size for d, size in pairs if isinstance(d, int)):
                self.equations += [(tensor, (dimension,), size) for dimension, size in pairs]
            else:
                self.equations.append((tensor, tensor.shape, array.size))
        # What a shape states outright goes first, so that a wrong array is blamed and not the one after it.
        self.equations.sort(key=lambda equation: [type(factor) for factor in equation[1]] != [Argument])

    def solve(self) -> Scalars:
        while self._infer() or self._default():
            pass
        for tensor, factors, size in self.equations:
            if unknown := self._unknown(*factors):
                product = " * ".join(_spell(factor, len(factors) > 1) for factor in factors)
                raise InputError(
                    f"cannot work out {' and '.join(unknown)} from {tensor.name}, which is declared as "
                    f"{declaration(tensor)}: {product} would be {size}; "
                    f"check its size, or pass {' or '.join(unknown)}"
                )
        if missing := [p for p in self.kernel.parameters.values() if p.name not in self.known]:
            wanted = [p for p in missing if p.default is None] or missing
            names = ", ".join(f"{p.name} ({p.dtype})" for p in wanted)
            raise InputError(f"{self.kernel.name} needs a value for {names}: no default and no array gives it")
        return {name: self.known[name] for name in self.kernel.parameters}

    def value(self, expression: Expression, what: str) -> int:
        try:
            return evaluate(self._substitute(expression, self.known), {})
        except ZeroDivisionError:
            raise InputError(f"{what} divides by zero{self.explain(expression)}") from None
        except KeyError as error:
            raise InputError(f"{what} depends on {error.args[0]}, which is not known before the launch") from None

    def explain(self, *expressions: Expression) -> str:
        names = dict.fromkeys(name for e in expressions for name in _names(e) if name in self.known)
        return f" ({'; '.join(f'{n} = {self.known[n]}, {self.origins[n]}' for n in names)})" if names else ""

    def _substitute(self, expression: Expression, known: Scalars) -> Expression:
        if isinstance(expression, Formula):
            return Formula(expression.mnemonic, tuple(self._substitute(part, known) for part in expression.inputs))
        if isinstance(expression, Argument):
            value = known[expression.name]
            dtype = self.kernel.type_of(expression)
            return convert(dtype, value) if dtype.is_float else int(value)
        return expression

    def _unknown(self, *expressions: Expression) -> list[str]:
        return list(dict.fromkeys(name for e in expressions for name in _names(e) if name not in self.known))

    def _set(self, name: str, value: int | float, origin: str) -> bool:
        try:
            self.known[name] = as_scalar(self.kernel.parameters[name], value)
        except InputError as error:
            raise InputError(f"{error} ({origin})") from None
        self.origins[name] = origin
        return True

    def _infer(self) -> bool:
        for tensor, factors, size in self.equations:
            unknown = self._unknown(*factors)
            if len(unknown) == 1 and unknown[0] in self.kernel.parameters:
                root = _only_root(self._product(factors, unknown[0]), size)
                if root is not None:
                    return self._set(unknown[0], root, f"from {tensor.name}")
        return False

    def _product(self, factors: tuple[Expression, ...], name: str) -> Callable[[int], int]:
        def product(guess: int) -> int:
            try:
                return math.prod(evaluate(self._substitute(f, self.known | {name: guess}), {}) for f in factors)
            except ZeroDivisionError:
                return -1

        return product

    def _default(self) -> bool:
        """Take one default, since it may be all that inference lacks. What no array mentions goes first."""
        mentioned = {name for _, factors, _ in self.equations for name in self._unknown(*factors)}
        for name, _, default, _ in sorted(self.kernel.parameters.values(), key=lambda p: p.name in mentioned):
            if name in self.known or default is None:
                continue
            if isinstance(default, int | float):
                return self._set(name, default, "its default")
            if not self._unknown(default):
                return self._set(name, self.value(default, f"the default of {name}"), "its default")
        return False


def _only_root(function: Callable[[int], int], target: int) -> int | None:
    """Where a rising function takes a value, unless that is nowhere or, as with rounding, at several places."""
    low, high = -1, 1
    while function(high) < target:
        low, high = high, high * 2
        if high > 1 << 48:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if function(middle) < target else (low, middle)
    return high if function(high) == target != function(high + 1) else None
