"""What a launch or a copy does to memory as a whole, for comparing it with others that may run beside it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ascemu.isa import Array, common, merge

_SPANS_AT_ONCE = 1 << 20


class How(StrEnum):
    READ = "read"
    WRITE = "write"
    ATOMIC = "atomic"
    WRITE_BACK = "write-back"
    """Of a line of the scalar cache. It leaves the bytes as they were, but can undo another's write."""


class Pattern(NamedTuple):
    """Some spans, repeated at sorted offsets. Multiplied out, the loads of a large matrix would take far more room."""

    spans: Array
    offsets: Array


class Usage:
    """One way in which one allocation is used."""

    def __init__(self, name: str, address: int, how: How, patterns: Sequence[Pattern], atomic: str = "") -> None:
        """The patterns count from `address`, where the allocation starts. `atomic` is the operation with its type."""
        self.name, self.address, self.how, self.patterns, self.atomic = name, address, how, patterns, atomic
        self.low = min(int(offsets[0] + spans[0, 0]) for spans, offsets in patterns)
        self.high = max(int(offsets[-1] + spans[-1, 1]) for spans, offsets in patterns)

    @classmethod
    def of_range(cls, name: str, address: int, how: How, offset: int, size: int) -> "Usage":
        return cls(name, address, how, [Pattern(np.array([[0, size]]), np.array([offset]))])

    def key(self) -> tuple[object, ...]:
        """Equal keys mean equal usages."""
        return self.address, self.how, self.atomic, *(array.tobytes() for pattern in self.patterns for array in pattern)

    def clash(self, other: "Usage") -> Array | None:
        """The spans, if any, on which the order of the two matters."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        if self.address != other.address or low >= high:
            return None
        hows = {self.how, other.how}
        if hows in ({How.READ}, {How.READ, How.WRITE_BACK}) or (hows == {How.ATOMIC} and self.atomic == other.atomic):
            return None
        shared = common(self._spans(low, high), other._spans(low, high))
        return shared if len(shared) else None

    def _spans(self, low: int, high: int) -> Array:
        """At least those in a range."""
        merged = np.empty((0, 2), np.int64)
        for spans, offsets in self.patterns:
            near = offsets[(offsets + spans[-1, 1] > low) & (offsets + spans[0, 0] < high)]
            step = max(_SPANS_AT_ONCE // len(spans), 1)
            for first in range(0, len(near), step):
                more = (near[first : first + step, None, None] + spans).reshape(-1, 2)
                merged = merge(np.concatenate([merged, more]))
        return merged
