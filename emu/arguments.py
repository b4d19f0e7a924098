"""From what a user passes to what a launch needs: parameters, shapes and bytes."""

import difflib
import math
import numbers
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import (
    CORE_COUNTS,
    S4,
    Argument,
    Array,
    Chip,
    Expression,
    Formula,
    InputError,
    Kernel,
    Parameter,
    Space,
    Tensor,
    convert,
    evaluate,
)

from .arrays import as_array, stored_bytes, stored_values

BLOCK_LIMIT = 65535
Shape = tuple[int, ...]
Scalars = dict[str, int | float]
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "shl": "<<", "shr": ">>", "and": "&", "or": "|"}


class Arguments(NamedTuple):
    parameters: Scalars
    shapes: dict[str, Shape]
    sizes: dict[str, int]
    """Bytes in each tensor."""
    arrays: dict[str, Array]
    """The bytes of each `.input` and `.inout` tensor. They may be the user's own memory: never write to them."""
    blocks: int


def bind_arguments(kernel: Kernel, args: Mapping[str, Any] | None, blocks: int | None, chip: Chip) -> Arguments:
    """Check a launch's arguments, and work out those that were left out. Raises `InputError`."""
    scalars, arrays = _sort(kernel, args)
    inputs = [tensor for tensor in kernel.tensors.values() if tensor.role in ("input", "inout")]
    if missing := [f"{t.name} ({declaration(t)})" for t in inputs if t.name not in arrays]:
        raise InputError(f"{kernel.name} needs an array for {', '.join(missing)}")
    resolved = _resolve(kernel, scalars, arrays, blocks, chip)
    return resolved._replace(arrays={t.name: stored_bytes(t.name, t.dtype, arrays[t.name]) for t in inputs})


def resolve_shapes(kernel: Kernel, args: Mapping[str, Any] | None, blocks: int | None, chip: Chip) -> Arguments:
    """Like `bind_arguments`, but inputs may be missing, and `arrays` is left empty."""
    return _resolve(kernel, *_sort(kernel, args), blocks, chip)


def output_array(tensor: Tensor, shape: Shape, data: Array) -> Array:
    """A tensor's bytes as the array that the user gets. Except for s4 it is a view of them."""
    return stored_values(tensor.dtype, data, math.prod(shape)).reshape(shape)


def declaration(tensor: Tensor) -> str:
    """Type and dimensions as the source gives them, such as `f16[m, k * 2]`."""
    return f"{tensor.dtype}[{', '.join(map(_spell, tensor.shape))}]"


def unknown_argument(kernel: Kernel, name: object) -> InputError:
    names = [*kernel.parameters, *kernel.tensors]
    close = [n for n in names if n.lower() == str(name).lower()] or difflib.get_close_matches(str(name), names, 1)
    hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(names) or 'none'}"
    return InputError(f"{kernel.name} has no argument {name!r}; {hint}")


def _spell(expression: Expression, nested: bool = False) -> str:
    if not isinstance(expression, Formula):
        return expression.name if isinstance(expression, Argument) else str(expression)
    mnemonic, inputs = expression
    if mnemonic not in _SIGNS:
        return f"{mnemonic}({', '.join(map(_spell, inputs))})"
    text = f" {_SIGNS[mnemonic]} ".join(_spell(part, True) for part in inputs)
    return f"({text})" if nested else text


def _sort(kernel: Kernel, args: Mapping[str, Any] | None) -> tuple[Scalars, dict[str, Array]]:
    if not isinstance(args, Mapping | None):
        raise InputError(f"the arguments must be a dict from names to values, not {type(args).__name__}")
    scalars, arrays = {}, {}
    for name, value in (args or {}).items():
        if name in kernel.parameters:
            scalars[name] = _scalar(kernel.parameters[name], value)
        elif name in kernel.tensors:
            arrays[name] = as_array(name, kernel.tensors[name].dtype, value)
        else:
            raise unknown_argument(kernel, name)
    return scalars, arrays


def _scalar(parameter: Parameter, value: Any) -> int | float:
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


class _Solver:
    """Finds the parameters that were not given: from the arrays' shapes if it can, else from the defaults."""

    def __init__(self, kernel: Kernel, scalars: Scalars, arrays: Mapping[str, Array], chip: Chip) -> None:
        self.kernel = kernel
        counts = {name: chip.cores(kind) for name, kind in CORE_COUNTS.items() if name not in kernel.parameters}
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
            self.known[name] = _scalar(self.kernel.parameters[name], value)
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


def _resolve(kernel: Kernel, scalars: Scalars, arrays: Mapping[str, Array], blocks: Any, chip: Chip) -> Arguments:
    solver = _Solver(kernel, scalars, arrays, chip)
    parameters = solver.solve()
    # First, because the kernel's own message says more than the impossible shape that would follow.
    for condition, message, at in kernel.requirements:
        if not solver.value(condition, f"{at.file}:{at.line}: the condition"):
            raise InputError(f"{at.file}:{at.line}: {message}{solver.explain(condition)}")
    shapes = {}
    for name, tensor in kernel.tensors.items():
        shapes[name] = shape = tuple(solver.value(d, f"the shape of {name}") for d in tensor.shape)
        if min(shape, default=0) < 0:
            raise InputError(f"{name} would have the shape {list(shape)}{solver.explain(*tensor.shape)}")
        if name in arrays and (misfit := _misfit(arrays[name].shape, shape)):
            raise InputError(f"{name} {misfit} {tensor.dtype}{list(shape)}{solver.explain(*tensor.shape)}")
    sizes = {name: _size(kernel.tensors[name], shape) for name, shape in shapes.items()}
    _check_room(sizes, chip)
    why = ""
    if blocks is None:
        blocks, why = solver.value(kernel.blocks, "the block count"), solver.explain(kernel.blocks)
    if isinstance(blocks, bool) or not isinstance(blocks, numbers.Integral) or not 1 <= int(blocks) <= BLOCK_LIMIT:
        raise InputError(f"the block count must be a whole number from 1 to {BLOCK_LIMIT}, not {blocks!r}{why}")
    return Arguments(parameters, shapes, sizes, {}, int(blocks))


def _size(tensor: Tensor, shape: Shape) -> int:
    count = math.prod(shape)
    return (count + 1) // 2 if tensor.dtype is S4 else count * tensor.dtype.size


def _misfit(given: Shape, declared: Shape) -> str:
    """Flat data fits any shape of its size, and so does an array of another rank unless it looks transposed."""
    if math.prod(given) != math.prod(declared):
        shape = f" in the shape {list(given)}" if len(given) > 1 else ""
        count = math.prod(given)
        return f"has {count} element{'s' * (count != 1)}{shape}, but the kernel declares {math.prod(declared)}, as"
    ours, theirs = ([size for size in shape if size != 1] for shape in (given, declared))
    if ours == theirs or len(ours) != len(theirs):
        return ""
    hint = ", which looks transposed" if sorted(ours) == sorted(theirs) else ""
    return f"has the shape {list(given)}{hint}: the kernel declares"


def _check_room(sizes: Mapping[str, int], chip: Chip) -> None:
    total = sum(sizes.values())
    # Each tensor is held twice: as the user's array, and in the emulated memory.
    rooms = {f"the {chip.name} has": chip.size(Space.GM), "this computer can emulate": host_memory() // 2}
    for where, room in rooms.items():
        if total > room:
            largest = max(sizes, key=sizes.__getitem__)
            raise InputError(
                f"the tensors need {_gib(total)} of global memory ({largest} alone {_gib(sizes[largest])}), "
                f"but {where} only {_gib(room)}"
            )


def _gib(size: int) -> str:
    if size >= 1 << 70:
        return f"over 2^{size.bit_length() - 1} bytes"
    return f"{size / (1 << 30):,.1f} GiB" if size >= 1 << 30 else f"{size:,} bytes"


@cache
def host_memory() -> int:
    """Bytes of memory in this computer, or in its container."""
    limits = [int(np.iinfo(np.intp).max)]
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        try:
            limits.append(int(Path("/sys/fs/cgroup", name).read_bytes()))
        except (OSError, ValueError):
            continue
    return min(limits)
