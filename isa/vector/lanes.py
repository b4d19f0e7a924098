"""Which lanes of a vector instruction run, and where they lie in UB.

Lane `i` of repeat `r` of an operand with elements of `s` bytes is at
`base + 32 * (r * repeat_stride + i * s // 32 * block_stride) + i * s % 32`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..costs import Stream
from ..dtypes import Array
from ..effects import Fault
from ..footprint import Access
from ..form import Context
from ..machine import Space
from ..mode import COUNTER_MODE, MASK

BLOCK = 32
REPEAT = 256
"""Bytes of the widest operand in a repeat."""


class Run(NamedTuple):
    """Consecutive repeats with the same lanes enabled."""

    first: int
    repeats: int
    width: int
    """Lanes up to the last enabled one."""
    enabled: Array | None = None
    """One bool for each of those, unless all are enabled."""

    @property
    def elements(self) -> int:
        return self.repeats * (self.width if self.enabled is None else int(self.enabled.sum()))

    def padded(self, width: int) -> Array:
        """Whether each of `width` lanes is enabled."""
        enabled = np.zeros(width, bool)
        enabled[: self.width] = True if self.enabled is None else self.enabled
        return enabled

    def grouped(self, size: int) -> "Run":
        """With groups of neighbours for lanes. A group is enabled if any of its lanes is."""
        width = -(-self.width // size)
        if self.enabled is None:
            return self._replace(width=width)
        enabled = np.asarray(self.padded(width * size).reshape(width, size).any(1))
        return self._replace(width=width, enabled=None if enabled.all() else enabled)

    def split(self, parts: int) -> "Run":
        """With each lane cut into so many."""
        enabled = None if self.enabled is None else self.enabled.repeat(parts)
        return self._replace(width=self.width * parts, enabled=enabled)

    def access(self, operand: str, address: int, dtype: np.dtype[Any], stride: int, space: Space = Space.UB) -> Access:
        """Packed lanes, in repeats that are `stride` bytes apart."""
        lanes = None if self.enabled is None else self.enabled[None]
        start = address + self.first * stride
        return Access(space, operand, start, dtype, (self.repeats, self.width), (stride, dtype.itemsize), lanes)


def element_count(at: Context) -> int | None:
    """The count in the mask register, in counter mode."""
    return at.mode[MASK] & 0xFFFFFFFF if at.mode[COUNTER_MODE] else None


def unmasked(repeats: int, lanes: int) -> list[Run]:
    return [Run(0, repeats, lanes)] if repeats and lanes else []


def masked(at: Context, repeat: int, lanes: int) -> list[Run]:
    """The runs under the mask: one at most, but for the last repeat in counter mode."""
    count = element_count(at)
    if count is not None:
        whole, rest = divmod(count, lanes)
        return unmasked(whole, lanes) + ([Run(whole, 1, rest)] if rest else [])
    mask = at.mode[MASK] & (1 << lanes) - 1
    width = mask.bit_length()
    if not repeat or mask == (1 << width) - 1:
        return unmasked(repeat, width)
    enabled = np.unpackbits(np.frombuffer(mask.to_bytes(16, "little"), np.uint8), count=width, bitorder="little")
    return [Run(0, repeat, width, enabled.view(bool))]


class Vector(NamedTuple):
    """An operand that is addressed in blocks."""

    operand: str
    address: int
    dtype: np.dtype[Any]
    block_stride: int
    repeat_stride: int
    per_block: int
    """Lanes in a block."""

    @property
    def is_packed(self) -> bool:
        """Whether the lanes of a repeat follow each other with no gap."""
        return self.block_stride == 1 and self.per_block * self.dtype.itemsize == BLOCK

    def stream(self, width: int) -> Stream:
        blocks = min(8, -(-width // self.per_block))
        return Stream(self.operand, self.address - self.address % BLOCK, self.block_stride, self.repeat_stride, blocks)

    def nothing(self) -> Access:
        return untouched(self.operand, self.address)


def untouched(operand: str, address: int) -> Access:
    """For a pointer that no lane uses. It must still point into UB."""
    return Access(Space.UB, operand, address, np.uint8, (0,))


def vector(form: object, operand: str, dtype: np.dtype[Any], lanes: int) -> Vector:
    """An operand, with the strides that its form names after it. Those that are left out are the contiguous ones."""
    block_stride = getattr(form, operand + "_block_stride", 1)
    repeat_stride = getattr(form, operand + "_repeat_stride", None)
    if repeat_stride is None:
        repeat_stride = lanes * dtype.itemsize // BLOCK
    if operand == "dst":
        block_stride = block_stride or 1
    return Vector(operand, getattr(form, operand), dtype, block_stride, repeat_stride, BLOCK // dtype.itemsize)


def stride_warnings(form: object, dst: Vector, runs: Sequence[Run]) -> list[Fault]:
    if getattr(form, "dst_block_stride", 1) or not runs or runs[0].width <= dst.per_block:
        return []
    message = "dst_block_stride is 0, which acts as 1: the blocks of a repeat are not written to one place"
    return [Fault("suspicious-operand", message, "dst_block_stride", "pass 1, or enable the first block only")]


def lay_out(run: Run, vectors: Sequence[Vector]) -> list[Access]:
    """Accesses of one shape: the repeat, and then axes that flatten to the lanes, perhaps with disabled ones after."""
    if all(v.is_packed or run.width <= v.per_block for v in vectors):
        return [run.access(v.operand, v.address, v.dtype, BLOCK * v.repeat_stride) for v in vectors]
    least, most = min(v.per_block for v in vectors), max(v.per_block for v in vectors)
    groups = -(-run.width // most)
    # A block of the narrowest operand spans several of the widest, which takes an axis of its own.
    axes = (groups, least) if least == most else (groups, most // least, least)
    ragged = run.enabled is not None or run.width % most
    lanes = run.padded(groups * most).reshape(1, *axes) if ragged else None
    accesses = []
    for operand, address, dtype, block_stride, repeat_stride, per_block in vectors:
        block, repeat = BLOCK * block_stride, BLOCK * repeat_stride
        middle = () if least == most else (block if per_block == least else least * dtype.itemsize,)
        strides = (repeat, block * (most // per_block), *middle, dtype.itemsize)
        start = address + run.first * repeat
        accesses.append(Access(Space.UB, operand, start, dtype, (run.repeats, *axes), strides, lanes))
    return accesses


def by_lane(values: Array, width: int) -> Array:
    """The array of such an access as (core, repeat, lane)."""
    if values.ndim > 3:
        values = values.reshape(*values.shape[:2], -1)
    return values if values.shape[2] == width else values[:, :, :width]
