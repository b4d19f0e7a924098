"""From what a user passes to what a launch needs: parameters, shapes and bytes."""

import math
import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

from ascemu.isa import BLOCK_LIMIT, Array, Chip, InputError, Kernel, Space, Tensor, did_you_mean

from .arrays import as_array, stored_bytes, stored_values
from .memory.host import host_memory
from .solver import Scalars, Solver, as_scalar, declaration

Shape = tuple[int, ...]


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


def unknown_argument(kernel: Kernel, name: object) -> InputError:
    names = [*kernel.parameters, *kernel.tensors]
    in_other_case = [f"; did you mean {other}?" for other in names if other.lower() == str(name).lower()]
    hint = in_other_case[0] if in_other_case else did_you_mean(str(name), names)
    return InputError(f"{kernel.name} has no argument {name!r}" + (hint or f"; it takes {', '.join(names) or 'none'}"))


def _sort(kernel: Kernel, args: Mapping[str, Any] | None) -> tuple[Scalars, dict[str, Array]]:
    if not isinstance(args, Mapping | None):
        raise InputError(f"the arguments must be a dict from names to values, not {type(args).__name__}")
    scalars, arrays = {}, {}
    for name, value in (args or {}).items():
        if name in kernel.parameters:
            scalars[name] = as_scalar(kernel.parameters[name], value)
        elif name in kernel.tensors:
            arrays[name] = as_array(name, kernel.tensors[name].dtype, value)
        else:
            raise unknown_argument(kernel, name)
    return scalars, arrays


def _resolve(kernel: Kernel, scalars: Scalars, arrays: Mapping[str, Array], blocks: Any, chip: Chip) -> Arguments:
    solver = Solver(kernel, scalars, arrays, chip)
    parameters = solver.solve()
    # First, because the kernel's own message says more than the impossible shape that would follow.
    for condition, message, at in kernel.requirements:
        if not solver.value(condition, f"{at.file_line}: the condition"):
            raise InputError(f"{at.file_line}: {message}{solver.explain(condition)}")
    shapes = {}
    for name, tensor in kernel.tensors.items():
        shapes[name] = shape = tuple(solver.value(d, f"the shape of {name}") for d in tensor.shape)
        if min(shape, default=0) < 0:
            raise InputError(f"{name} would have the shape {list(shape)}{solver.explain(*tensor.shape)}")
        if name in arrays and (misfit := _misfit(arrays[name].shape, shape)):
            raise InputError(f"{name} {misfit} {tensor.dtype}{list(shape)}{solver.explain(*tensor.shape)}")
    sizes = {name: kernel.tensors[name].dtype.bytes_for(math.prod(shape)) for name, shape in shapes.items()}
    _check_room(sizes, chip)
    why = ""
    if blocks is None:
        blocks, why = solver.value(kernel.blocks, "the block count"), solver.explain(kernel.blocks)
    if isinstance(blocks, bool) or not isinstance(blocks, numbers.Integral) or not 1 <= int(blocks) <= BLOCK_LIMIT:
        raise InputError(f"the block count must be a whole number from 1 to {BLOCK_LIMIT}, not {blocks!r}{why}")
    return Arguments(parameters, shapes, sizes, {}, int(blocks))


def _misfit(given: Shape, declared: Shape) -> str:
    """Flat data fits any shape of its size, and so does an array of another rank unless it looks transposed."""
    if math.prod(given) != math.prod(declared):
        shape = f" in the shape {list(given)}" if len(given) > 1 else ""
        count = math.prod(given)
        elements = "element" if count == 1 else "elements"
        return f"has {count} {elements}{shape}, but the kernel declares {math.prod(declared)}, as"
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
