"""What the copies and the cube's data paths have in common: operands, bursts, fills and their checks."""

from collections.abc import Mapping
from math import prod
from typing import Annotated, Any

import numpy as np

from .costs import TransferCost
from .dtypes import Array, signed
from .effects import Effect, Fault, SetMode, Step
from .footprint import Access
from .form import Context, Form, Instruction, Pointer, Word, bits
from .machine import CoreKind, Pipe, Space
from .mode import Setting

BLOCK = 32
BYTE = np.dtype("u1")
WHOLE_BLOCK = np.dtype("V32")
"""A block as one element, which NumPy moves faster than 32 bytes."""
UNSIGNED: Mapping[int, np.dtype[Any]] = {size: np.dtype(f"<u{size}") for size in (1, 2, 4, 8)}
"""The type that moves elements of each size."""
OVERLAP_LIMIT = 1 << 22
"""An instruction that overwrites itself is reported and run, unless it writes more bytes than this."""

Gm = Annotated[int, Pointer(Space.GM)]
Ub = Annotated[int, Pointer(Space.UB, BLOCK)]
L1 = Annotated[int, Pointer(Space.L1, BLOCK)]
Sid = Annotated[int, bits(4, "a hint for address translation; no effect")]
BurstCount = Annotated[int, bits(12, "bursts")]


def cdiv(value: int, unit: int) -> int:
    return -(-value // unit)


def up(value: int, unit: int) -> int:
    return cdiv(value, unit) * unit


def space_of(form: Form, operand: str) -> Space:
    """The memory that one of a form's pointers refers to."""
    return next(kind.space for name, kind, _, _ in form.operands if name == operand and isinstance(kind, Pointer))


def bursts(form: Form, operand: str, count: int, length: int, pitch: int, skip: int = 0) -> Access:
    """`count` runs of `length` bytes that start `pitch` apart, the first `skip` bytes past a pointer."""
    start = signed(getattr(form, operand)) + skip
    return Access(space_of(form, operand), operand, start, BYTE, (count, length), (pitch, 1))


def retyped(access: Access, dtype: np.dtype[Any]) -> Access:
    """The same bytes as elements of another type. The last axis must be packed."""
    shape = (*access.shape[:-1], access.shape[-1] * access.dtype.itemsize // dtype.itemsize)
    return Access(access.space, access.operand, access.offset, dtype, shape, (*access.strides[:-1], dtype.itemsize))


def transfer(port: str, gm: Access, *, join: bool = False, chip_bytes: int = 0) -> TransferCost:
    """The cost of a pattern in GM whose last axis is a burst. With `join`, adjacent ones count as one."""
    length = gm.shape[-1] * gm.dtype.itemsize
    axes = [(count, stride) for count, stride in zip(gm.shape[:-1], gm.strides, strict=False) if count > 1]
    while join and axes and axes[-1][1] == length:
        length *= axes.pop()[0]
    starts: Array = np.array([gm.offset], np.int64)
    for count, stride in axes:
        starts = (starts[:, None] + np.arange(count) * stride).ravel()
    return TransferCost(port, starts, length, chip_bytes)


def fill(write: Access, value: int | None, size: int = 0) -> Step:
    """Repeat the low `size` bytes of a value (by default one element's). None stands for undefined data."""
    size = size or write.dtype.itemsize
    pattern = ((value or 0) % (1 << 8 * size)).to_bytes(size, "little") * (write.dtype.itemsize // size)
    element = np.frombuffer(pattern, write.dtype).reshape((1,) * (len(write.shape) + 1))
    return Step((), write, lambda: element, undefines=value is None)


def self_overlap(write: Access, operand: str, help: str) -> tuple[Fault, ...]:
    """The finding for a pattern that writes some byte twice, if it does."""
    reach = write.dtype.itemsize
    for stride, count in sorted(zip(write.strides, write.shape, strict=True)):
        if count > 1 and stride < reach:
            break
        reach += stride * (count - 1)
    else:
        return ()
    size, (low, high) = prod(write.shape) * write.dtype.itemsize, write.extent
    if size <= high - low and size == np.diff(write.spans).sum():
        return ()
    fault = Fault("overlap", "the instruction writes some bytes twice, and which write wins is open", operand, help)
    if size > OVERLAP_LIMIT:
        raise fault
    return (fault,)


def require(holds: object, operand: str, message: str, help: str = "") -> None:
    if not holds:
        raise Fault("operand-range", message, operand, help)


def require_multiple(known: Mapping[str, Any], operand: str, unit: int, when: str = "") -> None:
    if known.get(operand, 0) % unit:
        message = f"{operand} is {known[operand]}, but must be a multiple of {unit} {when}"
        raise Fault("operand-range", message.rstrip(), operand)


def require_nonzero(known: Mapping[str, Any], operands: str, counts: str) -> None:
    """Refuse a 0 in the operands, unless one of the counts is 0 too, so that the instruction does nothing."""
    if all(known.get(count, 1) for count in counts.split()):
        for operand in operands.split():
            require(known.get(operand) != 0, operand, f"{operand} is 0, but must be at least 1")


class SetRegister(Form):
    value: Word

    def bind(self, at: Context) -> Effect:
        return SetMode({at.instruction.function: self.value})


def setter(mnemonic: str, setting: Setting, core: CoreKind, summary: str, value: str, *inferred: str) -> Instruction:
    """An instruction that writes one word to a special register; `value` is for its example."""
    example = f"{mnemonic} {value}"
    return Instruction(mnemonic, (SetRegister,), Pipe.S, (core,), summary, example, function=setting, inferred=inferred)
