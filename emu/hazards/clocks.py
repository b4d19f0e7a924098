"""Vector clocks: how the checker knows that one instruction has finished before another starts.

A core numbers its instructions as it dispatches them. A vector clock holds, for each of the core's pipes, the number
up to which that pipe is known to have finished. So instruction 7 of MTE2 is over for any instruction whose clock has
7 or more for MTE2.

The last entry, the *epoch*, counts the core's waits for other cores that lie behind it. Those waits hold dispatch and
so form one sequence, and the epoch indexes all that the core then knew of the others: its *knowledge*. Cores that run
alike thus have equal clocks, and can be checked together.

A wait that holds only one pipe begins no epoch. What it brings is known to whatever follows it on that pipe, and to
any instruction whose clock has reached its number there.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..cores import CoreId
from ..decode.sites import Site

VectorClock = tuple[int, ...]
EPOCH = 7
ZERO: VectorClock = (0,) * 8

Knowledge = dict[Any, VectorClock]
"""A clock for each core. A polled write is known by itself, without the rest of its pipe: under (core, offset). Under
the number of a slot, each entry is a block, ahead of which all that had that `Actor.slot` are known to have ended."""


def join(a: VectorClock, b: VectorClock) -> VectorClock:
    # Written out, this is three times as quick as a map.
    a0, a1, a2, a3, a4, a5, a6, a7 = a
    b0, b1, b2, b3, b4, b5, b6, b7 = b
    return (
        a0 if a0 > b0 else b0, a1 if a1 > b1 else b1, a2 if a2 > b2 else b2, a3 if a3 > b3 else b3,
        a4 if a4 > b4 else b4, a5 if a5 > b5 else b5, a6 if a6 > b6 else b6, a7 if a7 > b7 else b7,
    )  # fmt: skip


def raised(clock: VectorClock, entry: int, number: int) -> VectorClock:
    entries = [*clock]
    entries[entry] = number
    return tuple(entries)


def drained(clock: VectorClock, number: int) -> VectorClock:
    return (*(number,) * EPOCH, clock[EPOCH])


def learn(known: Knowledge, news: Knowledge) -> None:
    for key, clock in news.items():
        if (old := known.get(key)) is not clock:
            known[key] = clock if old is None else join(old, clock)


class _PipeWaits(NamedTuple):
    """One pipe's waits for other cores: their numbers, and all that the pipe had learnt after each."""

    numbers: list[int]
    known: list[Knowledge]


class Actor:
    """One core, as the checker knows it."""

    __slots__ = ("alone", "id", "index", "known", "name", "pipe_waits", "polled", "slot")

    def __init__(self, index: int, id: CoreId) -> None:
        self.index, self.id, self.name = index, id, id.name
        self.alone = [self]
        """Always the same list, by which its findings and accesses are told from those of a group."""
        self.known: list[Knowledge] = [{}]
        """What it knew of other cores in each epoch."""
        self.pipe_waits: dict[int, _PipeWaits] = {}
        self.polled: set[tuple[Site, int]] = set()
        """The statements that it polls with, each with the address of its GM operand."""
        self.slot: int | None = None
        """Which of the chip's cores its block runs on, if the block has asked."""

    def acquire(self, news: Knowledge) -> VectorClock:
        """Begin an epoch in which it also knows this. Gives what the news says of its own pipes."""
        known = dict(self.known[-1])
        learn(known, news)
        self.known.append(news if known == news else known)
        return news.get(self, ZERO)

    def acquire_on(self, pipe: int, number: int, news: Knowledge) -> VectorClock:
        """The same for a wait that holds only one pipe."""
        waits = self.pipe_waits.setdefault(pipe, _PipeWaits([0], [{}]))
        known = dict(waits.known[-1])
        learn(known, news)
        waits.numbers.append(number)
        waits.known.append(news if known == news else known)
        return news.get(self, ZERO)


class Moment(NamedTuple):
    """One executed instruction, with the clock at its start."""

    core: Actor
    pipe: int
    number: int
    clock: VectorClock
    address: int = 0
    """Of its GM operand."""

    def knowledge(self) -> Knowledge:
        known = dict(self.core.known[self.clock[EPOCH]])
        self._add_own(known)
        return known

    def tell(self, known: Knowledge) -> None:
        """Add its knowledge to some other."""
        learn(known, self.core.known[self.clock[EPOCH]])
        self._add_own(known)

    def _add_own(self, known: Knowledge) -> None:
        for news in self._from_pipes():
            learn(known, news)
        learn(known, {self.core: self.clock})

    def _from_pipes(self) -> Iterator[Knowledge]:
        for pipe, (numbers, known) in self.core.pipe_waits.items():
            yield known[bisect_right(numbers, self.number if pipe == self.pipe else self.clock[pipe]) - 1]

    def ends_before(self, later: "Moment") -> bool:
        if later.core is self.core and later.clock[self.pipe] >= self.number:
            return True
        if self.is_in(later.core.known[later.clock[EPOCH]]):
            return True
        return bool(later.core.pipe_waits) and any(map(self.is_in, later._from_pipes()))

    def is_in(self, known: Knowledge) -> bool:
        if self.core.slot is not None and known.get(self.core.slot, ZERO)[0] > self.core.id.block:
            return True
        whole, alone = known.get(self.core, ZERO), known.get((self.core, self.address), ZERO)
        return max(whole[self.pipe], alone[self.pipe]) >= self.number
