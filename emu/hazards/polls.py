"""Cores that meet by spinning on a word of global memory.

A read is a poll when its value decides a branch of a loop that contains it. It races with no other core's write,
and the branch is ordered after each write that the value came from. A core whose loop comes round unchanged is
parked until another writes those bytes, so neither order nor time depends on how often the emulator spun.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascemu.isa import Access, Array, Space, Work

from ..columns import pick
from ..decode.ops import Op, S
from ..memory.gm import Allocation
from .clocks import Knowledge, Moment, learn, raised
from .gm_races import LINE, Visit
from .regions import pages

if TYPE_CHECKING:
    from ..checked.core import Core

PAGE = 4096


class Write(NamedTuple):
    order: int
    at: Moment
    spans: Array
    is_atomic: bool

    def knowledge(self) -> Knowledge:
        """What was ordered before the write comes along. Earlier work on its own pipe does not, unless that is S."""
        at = self.at
        known = at.knowledge()
        learn(known, {at.core if at.pipe == S else (at.core, at.address): raised(at.clock, at.pipe, at.number)})
        return known


class Reading(NamedTuple):
    """Bytes of a tensor as one read found them."""

    op: Op
    number: int
    tensor: Allocation
    low: int
    high: int
    order: int
    """How many writes had been logged."""
    nearby: Sequence[Write]

    def sources(self) -> Iterator[Write]:
        """The writes that the value came from, newest first."""
        for write in sorted(self.nearby, key=lambda write: -write.order):
            if span := _meeting(write.spans, self.low, self.high):
                yield write
                if not write.is_atomic and span[0] <= self.low and self.high <= span[1]:
                    return


def _meeting(spans: Array, low: int, high: int) -> list[int] | None:
    index = spans[:, 1].searchsorted(low, "right") if len(spans) > 1 else 0
    span: list[int] | None = spans[index].tolist() if index < len(spans) else None
    return span if span and span[0] < high and low < span[1] else None


class WriteIndex:
    """The latest writes to GM, by page. A tensor's are only sorted in once something polls it."""

    def __init__(self) -> None:
        self.order = 0
        self._pending: dict[Allocation, dict[Hashable, tuple[int, Visit]]] = {}
        self._pages: dict[tuple[Allocation, int], dict[Hashable, Write]] = {}

    def add(self, tensor: Allocation, visit: Visit) -> None:
        self.order += 1
        self._pending.setdefault(tensor, {})[visit.op, id(visit.cores), visit.offset] = self.order, visit

    def near(self, tensor: Allocation, low: int, high: int) -> list[Write]:
        for order, visit in sorted(self._pending.pop(tensor, {}).values(), key=lambda pair: pair[0]):
            for row, core in enumerate(visit.cores):
                offset = pick(visit.offset, row)
                at = Moment(core, visit.op.pipe, visit.number, visit.clock, tensor.address + offset)
                landed = visit.line.written_back if visit.kind == LINE and visit.line else at
                write = Write(order, landed or at, visit.spans + offset, bool(visit.op.atomic))
                for page in pages(write.spans, PAGE):
                    self._pages.setdefault((tensor, page), {})[core, visit.op, offset] = write
        numbers = range(low // PAGE, (high - 1) // PAGE + 1)
        return [write for page in numbers for write in self._pages.get((tensor, page), {}).values()]

    def read(self, op: Op, number: int, tensor: Allocation, low: int, high: int) -> Reading:
        return Reading(op, number, tensor, low, high, self.order, self.near(tensor, low, high))

    def has_changed(self, reading: Reading, reader: "Core") -> bool:
        return any(
            _meeting(write.spans, reading.low, reading.high)
            for write in self.near(reading.tensor, reading.low, reading.high)
            if write.order > reading.order and write.at.core is not reader
        )


def trace_back(access: Access, history: Iterable[tuple[Op, Sequence[Reading]]], row: int) -> list[Reading]:
    """The copies from GM that some on-chip bytes came from, through the recent ops, given newest first."""
    wanted, found = [access], []
    for op, readings in history:
        written = [write for write in op.writes if any(write.overlaps(want) for want in wanted)]
        if not written:
            continue
        if readings:
            found.append(_narrowed(readings[row], access) if wanted == [access] else readings[row])
        wanted = [want for want in wanted if not any(_covers(write, want) for write in written)]
        wanted += [read for read in op.reads if read.space in (Space.UB, Space.REG)]
        if not wanted:
            break
    return found


def _covers(outer: Access, inner: Access) -> bool:
    span = _meeting(outer.spans, *inner.extent)
    return span is not None and span[0] <= inner.extent[0] and inner.extent[1] <= span[1]


def _narrowed(reading: Reading, load: Access) -> Reading:
    """Just the bytes of GM that a copy put where a load reads."""
    work: Work = reading.op.effect
    for step in work.steps:
        if step.compute is None and step.reads and step.reads[0].space is Space.GM:
            within = load.offset - step.write.addresses()
            hit = (within >= 0) & (within < step.write.dtype.itemsize)
            if hit.any():
                source = np.broadcast_to(step.reads[0].addresses(), hit.shape)[hit][0] + within[hit][0]
                low = reading.low - reading.op.gm_low + int(source)
                return reading._replace(low=low, high=low + load.dtype.itemsize)
    return reading
