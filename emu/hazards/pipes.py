"""The order within one core: flags, locks, barriers and the unit flag, as vector clocks.

An instruction runs at its dispatch unless its pipe is *parked*: by a wait whose set, release or signal has not run, or
by a unit flag that is not there yet. It then queues behind that one. This order is one which happens-before allows, so
a kernel without races gets its exact result.

A set carries its pipe's clock to the wait that takes it. A pipe's own entry advances only by a barrier, or by what
a wait brings back, since a pipe may start an instruction before the one ahead has finished.
"""

from collections import deque
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from ascemu.isa import PIPES, Array, Flag

from ..decode.log import Entry
from ..decode.ops import BARRIER, GET, PIPE_WAIT, RELEASE, SET, WAIT, Op, S
from ..locks import Locks
from .clocks import EPOCH, ZERO, VectorClock, drained, join, raised


class Pending(NamedTuple):
    """An entry that waits in a parked pipe."""

    entry: Entry
    dispatched: VectorClock


class FlagState:
    __slots__ = ("fired", "flag", "last_set", "last_wait", "sets", "waits")

    def __init__(self, flag: Flag) -> None:
        self.flag = flag
        self.fired: deque[tuple[VectorClock, Op]] = deque()
        """The sets that have run and that no wait has taken."""
        # As dispatched, whether or not they have run.
        self.sets = self.waits = 0
        self.last_set: Entry | None = None
        self.last_wait: Entry | None = None


class Pipes:
    def __init__(self, units: int) -> None:
        self.clocks = [ZERO] * len(PIPES)
        """That of S is the clock of dispatch."""
        self._joined = [ZERO] * len(PIPES)
        self.flags: dict[int, FlagState] = {}
        self.parked: dict[int, deque[Pending]] = {}
        self.barriers: dict[int, Entry] = {}
        """The last on each pipe."""
        self.locks = Locks(ZERO, join)
        self.held: dict[int, Entry] = {}
        """By lock: the get for which no release has been dispatched."""
        self.releases: dict[int, Entry] = {}
        """The last that was dispatched to each pipe."""
        self.flips: Array = np.zeros(units, np.int64)
        """How often each unit of L0C has changed hands; its bit is the lowest one."""
        self.flips_before = self.flips
        self.givers: Array = np.full(units, None)
        """For each unit, the last instruction that flipped it."""

    def copy(self) -> "Pipes":
        other = copy(self)
        other.clocks, other._joined, other.barriers = self.clocks.copy(), self._joined.copy(), self.barriers.copy()
        other.flags = {number: copy(state) for number, state in self.flags.items()}
        for state in other.flags.values():
            state.fired = state.fired.copy()
        other.parked = {pipe: queue.copy() for pipe, queue in self.parked.items()}
        other.locks, other.held, other.releases = copy(self.locks), self.held.copy(), self.releases.copy()
        return other

    @property
    def awaits_others(self) -> bool:
        """Whether a signal could release a parked pipe."""
        return bool(self.parked) and any(queue[0].entry.op.kind == PIPE_WAIT for queue in self.parked.values())

    def parked_before(self, number: float) -> Iterator[Op]:
        return (entry.op for queue in self.parked.values() for entry, _ in queue if entry.number < number)

    def flag(self, op: Op) -> FlagState:
        return self.flags.setdefault(op.flag, FlagState(op.effect.flag))

    def start(self, entry: Entry, dispatched: VectorClock) -> VectorClock | None:
        """Do an entry's part in the ordering, and give the clock at its start; or None if it must wait."""
        op = entry.op
        pipe, kind = op.pipe, op.kind
        clock = self.clocks[pipe]
        if dispatched is not self._joined[pipe] and pipe != S:
            clock = self.clocks[pipe] = join(clock, dispatched)
            self._joined[pipe] = dispatched
        if kind == WAIT:
            fired = (self.flags.get(op.flag) or self.flag(op)).fired
            if not fired:
                return None
            carried, _ = fired.popleft()
            self.clocks[pipe] = join(clock, carried)
        elif kind == SET:
            (self.flags.get(op.flag) or self.flag(op)).fired.append((raised(clock, pipe, entry.number), op))
        elif kind == BARRIER:
            self.clocks[pipe] = raised(clock, pipe, entry.number)
            self.barriers[pipe] = entry
        elif kind >= PIPE_WAIT:
            return clock if self._pass_lock(entry, clock) else None
        else:
            if op.unit_flag and not self._take_units(op):
                return None
            if op.drains:
                self.clocks[pipe] = raised(clock, pipe, entry.number)
        return clock

    def pass_at_once(self, entry: Entry) -> bool:
        """Start and count an op that only orders. False, with nothing done, if it must wait or may be wrong."""
        op = entry.op
        if op.kind == BARRIER:
            return self.start(entry, self.clocks[S]) is not None
        state = self.flags.get(op.flag)
        if state is None or not (state.fired if op.kind == WAIT else state.sets == state.waits):
            return False
        pipe, clocks = op.pipe, self.clocks
        if clocks[S] is not self._joined[pipe]:
            clocks[pipe], self._joined[pipe] = join(clocks[pipe], clocks[S]), clocks[S]
        if op.kind == WAIT:
            clocks[pipe] = join(clocks[pipe], state.fired.popleft()[0])
            state.waits, state.last_wait = state.waits + 1, entry
        else:
            state.fired.append((raised(clocks[pipe], pipe, entry.number), op))
            state.sets, state.last_set = state.sets + 1, entry
        return True

    def _pass_lock(self, entry: Entry, clock: VectorClock) -> bool:
        """A wait for other cores never passes here, but ends through `await_on`."""
        op = entry.op
        if op.kind == RELEASE:
            self.locks.release(entry, raised(clock, op.pipe, entry.number))
            return True
        if op.kind == GET and (carried := self.locks.get(entry)):
            self.clocks[op.pipe] = join(clock, carried)
            return True
        return False

    def await_on(self, pipe: int, own: VectorClock) -> None:
        """A pipe's wait for other cores has ended. `own` is what they knew of this core's pipes."""
        self.clocks[pipe] = join(self.clocks[pipe], own)

    def _take_units(self, op: Op) -> bool:
        unit = op.unit_flag
        assert unit
        if ((self.flips[unit.units] & 1) != unit.wants).any():
            return False
        self.flips_before = self.flips
        if unit.flips:
            self.flips = self.flips.copy()  # the race checker keeps the old counts
            self.flips[unit.units] += 1
            self.givers = self.givers.copy()
            self.givers[unit.units] = op
        return True

    def park(self, entry: Entry) -> int:
        """Queue an entry that cannot start, and give the length of its queue."""
        queue = self.parked.setdefault(entry.op.pipe, deque())
        queue.append(Pending(entry, self.clocks[S]))
        return len(queue)

    def clear_units(self) -> None:
        self.flips = self.flips + (self.flips & 1)

    # Each of these orders all that is dispatched later after something.

    def drain(self, number: int) -> None:
        self.clocks[S] = drained(self.clocks[S], number)

    def await_work(self, entry: Entry, started: VectorClock) -> None:
        """As a flag would that is set directly after an entry."""
        self.clocks[S] = join(self.clocks[S], raised(started, entry.op.pipe, entry.number))

    def await_load(self, number: int) -> None:
        if number > self.clocks[S][S]:
            self.clocks[S] = raised(self.clocks[S], S, number)

    def await_others(self, own: VectorClock) -> None:
        """`own` is what the other cores knew of this one's pipes."""
        self.clocks[S] = raised(join(self.clocks[S], own), EPOCH, self.clocks[S][EPOCH] + 1)
