"""What the checker keeps of accesses to global memory."""

from array import array
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np

from ascemu.isa import Array

from ..columns import Column, as_array, spread
from ..decode.ops import Op, S
from ..memory.gm import Allocation
from .clocks import Actor, Knowledge, Moment, VectorClock, learn, raised

# The kinds of visit. Those from WRITE on change memory.
READ: Final = 0
LOAD: Final = 1
"""A read through the scalar cache."""
WRITE: Final = 2
STORE: Final = 3
"""A write into the scalar cache."""
WRITE_BACK: Final = 4
"""The whole line that a store dirtied."""


class Write(NamedTuple):
    """One core's write, as a poll may find it."""

    order: int
    """Its place among all the launch's writes, as the emulator ran them."""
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
    offset: int
    """Of its GM operand."""
    tensor: Allocation
    low: int
    high: int
    order: int
    """How many writes had been logged."""
    nearby: Sequence[Write]

    def sources(self) -> Iterator[Write]:
        """The writes that the value came from, newest first."""
        for write in sorted(self.nearby, key=lambda write: -write.order):
            if span := span_at(write.spans, self.low, self.high):
                yield write
                if not write.is_atomic and span[0] <= self.low and self.high <= span[1]:
                    return


def span_at(spans: Array, low: int, high: int) -> list[int] | None:
    """The first of some spans that shares a byte with a range."""
    index = spans[:, 1].searchsorted(low, "right") if len(spans) > 1 else 0
    span: list[int] | None = spans[index].tolist() if index < len(spans) else None
    return span if span and span[0] < high and low < span[1] else None


class Stay:
    """A line's time in one core's scalar cache, from its fill until it is dropped."""

    __slots__ = ("filled", "looks", "nearby", "offset", "order", "size", "stores", "written_back")

    def __init__(self, offset: int, size: int, filled: Moment) -> None:
        self.offset, self.size, self.filled = offset, size, filled
        self.stores: dict[Op, Streak] = {}
        """The latest stores of each op that dirtied it."""
        self.written_back: Moment | None = None
        self.order = 0
        self.nearby: Sequence[Write] = ()
        """What the fill found, as in a `Reading`."""
        self.looks: dict[tuple[Op, int], Reading] = {}

    def follows(self, write: Moment) -> bool:
        """Whether it was filled after a write had landed. A poll vouches for all that its value came after."""
        if write.ends_before(self.filled):
            return True
        polled = self.filled.core.polled
        polls = (it for it in self.looks.values() if (it.op.site, it.tensor.address + it.offset) in polled)
        sources = (source for poll in polls for source in poll.sources())
        return any(write.is_in(source.knowledge()) for source in sources if source.at.core is not self.filled.core)


class Visit(NamedTuple):
    """One access, by each of some cores."""

    kind: int
    op: Op
    cores: Sequence[Actor]
    offset: Column
    """Of the GM operand, in its tensor."""
    number: int
    round: int
    clock: VectorClock
    line: Stay | None = None

    @property
    def weight(self) -> int:
        return 1

    @property
    def spans(self) -> Array:
        return np.array([[0, self.line.size]]) if self.line and self.kind == WRITE_BACK else self.op.gm_spans

    @property
    def stays(self) -> Sequence[Stay]:
        return (self.line,) if self.line else ()

    @property
    def footprint(self) -> Hashable:
        """Equal for visits of which only the latest matters: when that one has finished, so have the others."""
        return self.kind, self.op, id(self.cores), self.offset


class Streak:
    """Accesses by one op of some cores, each of which stays in one line of its cache, with no other order between."""

    __slots__ = ("_clock", "_members", "cores", "has_room", "kind", "offset", "op", "stays")
    _USUAL, _LONGEST = 16, 64

    def __init__(
        self, kind: int, op: Op, cores: Sequence[Actor], offset: Column, clock: VectorClock, stays: Sequence[Stay]
    ) -> None:
        """`offset` and `clock` are those of the first access."""
        self.kind, self.op, self.cores, self.offset, self._clock, self.stays = kind, op, cores, offset, clock, stays
        self.has_room = True
        self._members = array("q")
        """The distance, number and round of each access in turn. A loop may make millions, so they are packed."""

    def add(self, distance: int, number: int, round: int) -> None:
        self._members.extend((distance, number, round))
        self.has_room = len(self._members) < 3 * self._LONGEST

    @property
    def weight(self) -> int:
        """About how many visits it will come to."""
        return len(self.cores) * self._USUAL

    @property
    def last(self) -> tuple[int, int, VectorClock]:
        """The number, round and clock of its last access."""
        number, round = self._members[-2:]
        return number, round, raised(self._clock, S, number - 1)

    @property
    def spans(self) -> Array:
        return self.op.gm_spans

    @property
    def footprint(self) -> Hashable:
        return self.kind, self.op, id(self.cores), self.offset, self._members[::3].tobytes()

    def offsets(self) -> Array:
        found: Array = np.add.outer(as_array(self.offset, len(self.cores)), self._members[::3]).ravel()
        return found

    def visits(self, skipped: Container[int]) -> Iterator[Visit]:
        """One for each access of each core, but for those in some lines."""
        rows = zip(self.cores, spread(self.offset, len(self.cores)), self.stays, strict=True)
        kept = [(core.alone, offset, stay) for core, offset, stay in rows if stay.offset not in skipped]
        for at in range(0, len(self._members) if kept else 0, 3):
            distance, number, round = self._members[at : at + 3]
            clock = raised(self._clock, S, number - 1)
            for alone, offset, stay in kept:
                yield Visit(self.kind, self.op, alone, offset + distance, number, round, clock, stay)


def one_by_one(logged: Iterable[Visit | Streak], skipped: Container[int]) -> list[Visit]:
    """The visits that some records stand for, but for those in some lines of the cache."""
    visits: list[Visit] = []
    for record in logged:
        if isinstance(record, Streak):
            visits += record.visits(skipped)
        elif not (record.line and record.line.offset in skipped):
            visits.append(record)
    return visits
