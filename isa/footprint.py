"""Access patterns. Views of memory, bounds, overlap and races all derive from them."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .dtypes import Array
from .machine import Space


class Access:
    """Elements that one operand reads or writes, as an array laid over a memory.

    `offset` is a byte address on chip. In GM it counts from the instruction's GM operand, so that one binding
    serves every address. `strides` count bytes, may be zero or negative, and default to a packed array.
    `lanes` has as many axes as `shape` and broadcasts to it; an element where it is false is not touched,
    and reads as an arbitrary value.

    `peer` marks a step's write as one to the memory of another core of the block: that core's number among those
    of its kind, which is the subblock id of a vector core and 0 for the cube core.
    """

    def __init__(
        self,
        space: Space,
        operand: str,
        offset: int,
        dtype: DTypeLike,
        shape: tuple[int, ...],
        strides: tuple[int, ...] | None = None,
        lanes: Array | None = None,
    ) -> None:
        self.space = space
        self.operand = operand
        self.offset = offset
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.shape = shape
        if strides is None:
            strides = tuple(self.dtype.itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape)))
        self.strides = strides
        self.lanes = None if lanes is None or lanes.all() else lanes
        self.index: Array | None = None
        self.statement: Any = None
        """In a routine, the one inside it whose operand this is."""
        self.peer: int | None = None

    @classmethod
    def scattered(
        cls, space: Space, operand: str, offset: int, dtype: DTypeLike, index: Array, lanes: Array | None = None
    ) -> "Access":
        """Elements at the byte offsets `offset + index`. Slower than strides, so for irregular patterns only."""
        access = cls(space, operand, offset, dtype, index.shape, lanes=lanes)
        access.index = index.astype(np.int64)
        return access

    def on_peer(self, peer: int) -> "Access":
        """The same pattern in the memory of another core."""
        access = Access(self.space, self.operand, self.offset, self.dtype, self.shape, self.strides, self.lanes)
        access.index, access.peer = self.index, peer
        return access

    def __repr__(self) -> str:
        return f"Access({self.space} {self.operand} {self.offset} {self.dtype} {self.shape} {self.strides})"

    @cached_property
    def key(self) -> Hashable:
        """Equal for accesses with the same pattern."""
        arrays = tuple(None if a is None else (a.shape, a.tobytes()) for a in (self.lanes, self.index))
        return self.space, self.offset, self.dtype.itemsize, self.shape, self.strides, arrays, self.peer

    @cached_property
    def is_empty(self) -> bool:
        return 0 in self.shape or (self.lanes is not None and not self.lanes.any())

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The first byte touched and the one past the last. Quick however large the pattern is."""
        if self.is_empty:
            return self.offset, self.offset
        irregular, axes = self._parts
        low, high = (0, 0) if irregular is None else (int(irregular.min()), int(irregular.max()))
        low += sum(stride * (count - 1) for stride, count in axes if stride < 0)
        high += sum(stride * (count - 1) for stride, count in axes if stride > 0)
        return self.offset + low, self.offset + high + self.dtype.itemsize

    @cached_property
    def spans(self) -> Array:
        """The bytes touched, exactly: sorted, disjoint rows of (start, end). Check the `extent` first."""
        if self.is_empty:
            return np.empty((0, 2), np.int64)
        irregular, axes = self._parts
        start = self.offset + sum(stride * (count - 1) for stride, count in axes if stride < 0)
        run = self.dtype.itemsize
        spans = None if irregular is None else merge(np.stack([irregular, irregular + run], 1))
        if spans is not None and len(spans) == 1:
            start, run, spans = start + int(spans[0, 0]), int(spans[0, 1] - spans[0, 0]), None
        for stride, count in sorted((abs(stride), count) for stride, count in axes if stride and count > 1):
            if spans is None and stride <= run:
                run += stride * (count - 1)
                continue
            spans = np.array([[0, run]]) if spans is None else spans
            spans = merge((np.arange(count)[:, None, None] * stride + spans).reshape(-1, 2))
        return np.array([[start, start + run]]) if spans is None else spans + start

    def addresses(self) -> Array:
        """The byte address of every element, disabled ones included."""
        if self.index is not None:
            return self.index + self.offset
        return self.offset + _offsets(self.shape, self.strides)

    def overlaps(self, other: "Access") -> bool:
        (low, high), (other_low, other_high) = self.extent, other.extent
        if self.space is not other.space or self.peer != other.peer or high <= other_low or other_high <= low:
            return False
        return len(common(self.spans, other.spans)) > 0

    @cached_property
    def _parts(self) -> tuple[Array | None, list[tuple[int, int]]]:
        """Offsets along the axes that a mask or an index makes irregular, and (stride, count) of the others."""
        lanes = self.lanes
        if self.index is not None:
            return self.index.ravel() if lanes is None else self.index[np.broadcast_to(lanes, self.shape)], []
        axes = list(zip(self.strides, self.shape, strict=True))
        if lanes is None:
            return None, axes
        regular = [axis for axis, count in zip(axes, lanes.shape, strict=True) if count == 1]
        return _offsets(lanes.shape, self.strides)[lanes], regular


def _offsets(shape: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    offsets = np.zeros((), np.int64)
    for count, stride in zip(shape, strides, strict=True):
        offsets = offsets[..., None] + np.arange(count) * stride
    return offsets


def merge(spans: Array) -> Array:
    """Rows of (start, end) in any order, as sorted and disjoint ones."""
    if len(spans) < 2:
        return spans
    starts, ends = np.sort(spans[:, 0]), np.sort(spans[:, 1])  # a gap is where as many have ended as have started
    opens = np.ones(len(spans) + 1, bool)
    opens[1:-1] = starts[1:] > ends[:-1]
    return np.stack([starts[opens[:-1]], ends[opens[1:]]], 1)


def spans_where(truths: Array) -> Array:
    """The runs of truths, as rows of (start, end)."""
    return np.flatnonzero(np.diff(truths, prepend=False, append=False)).reshape(-1, 2)


def union(accesses: Iterable[Access]) -> Array:
    """The spans that any of the accesses touches."""
    spans = [access.spans for access in accesses]
    return spans[0] if len(spans) == 1 else merge(np.concatenate([np.empty((0, 2), np.int64), *spans]))


def expand(first: Array, count: Array) -> Array:
    """The ranges `first[i] .. first[i] + count[i]`, one after another."""
    ends = np.cumsum(count)
    numbers: Array = np.arange(ends[-1] if len(ends) else 0) + np.repeat(first - ends + count, count)
    return numbers


def common(a: Array, b: Array) -> Array:
    """The spans that two sorted, disjoint lists share."""
    first = b[:, 1].searchsorted(a[:, 0], "right")
    count = b[:, 0].searchsorted(a[:, 1]) - first
    if not count.any():
        return a[:0]
    mine, theirs = np.repeat(a, count, 0), b[expand(first, count)]
    return np.stack([np.maximum(mine[:, 0], theirs[:, 0]), np.minimum(mine[:, 1], theirs[:, 1])], 1)
