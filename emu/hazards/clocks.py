"""Vector clocks.

A core numbers its instructions as it dispatches them. A clock holds, for each of its pipes, the number up to which
that pipe is known to have finished. Its last entry, the epoch, counts the core's waits for other cores that lie
behind it. Those waits hold dispatch and so form one sequence: the epoch indexes all that the core then knew of the
others. Cores that run alike thus have equal clocks, and can be checked together.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ..checked.core import Core

Clock = tuple[int, ...]
EPOCH = 7
ZERO: Clock = (0,) * 8

Knowledge = dict[Any, Clock]
"""A clock for each core. A polled write is known by itself, without the rest of its pipe: under (core, offset)."""


def join(a: Clock, b: Clock) -> Clock:
    # Written out, this is three times as quick as a map.
    a0, a1, a2, a3, a4, a5, a6, a7 = a
    b0, b1, b2, b3, b4, b5, b6, b7 = b
    return (
        a0 if a0 > b0 else b0, a1 if a1 > b1 else b1, a2 if a2 > b2 else b2, a3 if a3 > b3 else b3,
        a4 if a4 > b4 else b4, a5 if a5 > b5 else b5, a6 if a6 > b6 else b6, a7 if a7 > b7 else b7,
    )  # fmt: skip


def raised(clock: Clock, entry: int, number: int) -> Clock:
    return (*clock[:entry], number, *clock[entry + 1 :])


def drained(clock: Clock, number: int) -> Clock:
    return (*(number,) * EPOCH, clock[EPOCH])


def learn(known: Knowledge, news: Knowledge) -> None:
    for key, clock in news.items():
        if (old := known.get(key)) is not clock:
            known[key] = clock if old is None else join(old, clock)


class Moment(NamedTuple):
    """One executed instruction, with the clock at its start."""

    core: "Core"
    pipe: int
    number: int
    clock: Clock
    address: int = 0

    def knowledge(self) -> Knowledge:
        known = dict(self.core.known[self.clock[EPOCH]])
        learn(known, {self.core: self.clock})
        return known

    def ends_before(self, later: "Moment") -> bool:
        if later.core is self.core and later.clock[self.pipe] >= self.number:
            return True
        return self.is_in(later.core.known[later.clock[EPOCH]])

    def is_in(self, known: Knowledge) -> bool:
        whole, alone = known.get(self.core, ZERO), known.get((self.core, self.address), ZERO)
        return max(whole[self.pipe], alone[self.pipe]) >= self.number


class Acquire(NamedTuple):
    """In a core's log: a wait for other cores has ended, and brought this back about the core's own pipes."""

    clock: Clock
