"""Scalar loads, stores and cache flushes. Each core of a group does its own, and the checker is told of them.

A loop over the elements of a tensor stays in one line of the cache for many rounds. Those accesses form a *streak*,
which looks each core's line up once and is one record for the checker.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ascemu.isa import Exchange, Flush, Load, Space

from ..columns import Column, pick, shift, spread
from ..data import elements
from ..decode.log import Entry
from ..decode.ops import Op, S
from ..feeds.feed import Loaded, LoadUsed, Reply, Tag
from ..hazards.checker import Checker
from ..hazards.clocks import Moment, VectorClock
from ..hazards.polls import Trail
from ..hazards.visits import LOAD, READ, STORE, WRITE, WRITE_BACK, Reading, Stay, Streak, Visit
from ..memory.cache import Line
from ..memory.gm import Allocation, Origins, plain
from ..memory.local import LocalMemory
from .core import Core


class _Open(NamedTuple):
    """A streak that the next access of its op may join."""

    streak: Streak
    tensor: Allocation
    lines: list[Line]
    places: list[int]
    """Where its first access fell in each core's line."""
    reach: range
    """The distances from that access at which all cores stay in their lines."""
    is_defined: bool
    """Whether every byte of the lines is."""


class Accesses:
    """For one group."""

    def __init__(self, checker: Checker, origins: Origins, cores: Sequence[Core], trail: Trail) -> None:
        self._checker, self._origins, self._cores, self._trail = checker, origins, cores, trail
        self._actors = [core.actor for core in cores] if len(cores) > 1 else cores[0].actor.alone
        self._open: dict[Op, _Open] = {}
        self._number, self._others = 0, VectorClock()
        """Those of the last access that left the streaks open: its number, and its clock but for the scalar unit."""

    def perform(self, entry: Entry, clock: VectorClock, memory: LocalMemory) -> None:
        op, effect, others = entry.op, entry.op.effect, clock[1:]
        # Any other instruction could order something after the first part of a streak, and not after the rest.
        if entry.number != self._number + 1 or others != self._others or entry.taint:
            self._open.clear()
        self._number, self._others = entry.number, others
        clock = (entry.number - 1, *others)  # scalar accesses keep their order
        if isinstance(effect, Flush):
            self._open.clear()
            for row, core in enumerate(self._cores):
                address = None if effect.entire else plain(pick(entry.late[op.site.gm_column], row))
                self.write_back(core, address, Moment(core.actor, S, entry.number, clock))
        elif entry.tensor:
            if self._checker.has_polls and isinstance(effect, Load | Exchange):
                self._trail.note_read(entry)
            if not effect.cached:
                self._open.clear()
                self._direct(entry, entry.tensor, clock)
            elif isinstance(effect, Load):
                self._load(entry, entry.tensor, clock)
            else:
                self._store(entry, entry.tensor, clock)
        elif isinstance(effect, Load):
            for row, (value, taint) in enumerate(elements.load_local(op, memory, self._origins)):
                core = self._cores[row]
                _reply(core, entry, value, taint, self._trail.sources(effect.access, row) if _looks(core, op) else [])
        else:
            elements.store_local(op, memory, spread(entry.late[op.site.data_column], len(self._cores)), entry.taint)
            self._trail.add(entry, len(self._cores))

    def write_back(self, core: Core, address: int | None, at: Moment) -> None:
        """Drop the line around an address from a core's cache, or all its lines."""
        for line in core.cache.drop(address):
            stay = core.stays.pop(line)
            if line.is_dirty:
                stay.written_back = at._replace(address=line.tensor.address + line.offset)
            for streak in stay.stores.values():
                number, round, clock = streak.last
                visit = Visit(WRITE_BACK, streak.op, at.core.alone, line.offset, number, round, clock, stay)
                self._checker.visit(line.tensor, visit)
            stay.stores.clear()  # they and it are in a cycle, and the collector is off

    def _direct(self, entry: Entry, tensor: Allocation, clock: VectorClock) -> None:
        """An access that goes past the cache."""
        op, is_load = entry.op, isinstance(entry.op.effect, Load)
        for row, core in enumerate(self._cores):
            offset = pick(entry.offset, row)
            readings = [self._reading(op, tensor, offset, None)] if op.site.has_result and _looks(core, op) else []
            if isinstance(op.effect, Exchange):
                values = [pick(column, row) for column in entry.late[op.site.data_column :]]
                found, taint, is_changed = elements.exchange(op, tensor, offset, values, entry.taint, self._origins)
                is_load = not is_changed  # or a core that spins would wake all the others
                _reply(core, entry, found, taint, readings)
                if is_changed and (taint := max(taint, entry.taint)):
                    self._checker.stores_undefined(core.actor, op, tensor, taint)
            elif is_load:
                _reply(core, entry, *elements.load_global(op, tensor, offset, None, self._origins), readings)
            else:
                value = pick(entry.late[op.site.data_column], row)
                if taint := elements.store_global(op, tensor, offset, None, value, entry.taint, self._origins):
                    self._checker.stores_undefined(core.actor, op, tensor, taint)
            visit = Visit(READ if is_load else WRITE, op, core.actor.alone, offset, entry.number, entry.round, clock)
            self._checker.visit(tensor, visit)

    def _load(self, entry: Entry, tensor: Allocation, clock: VectorClock) -> None:
        op, cores = entry.op, self._cores
        now, _ = self._join(LOAD, entry, tensor, clock)
        if op.is_unasked and now.is_defined and not any(core.poller.has_looked for core in cores):
            return  # nothing needs the values
        offsets = spread(entry.offset, len(cores))
        for core, offset, line, stay in zip(cores, offsets, now.lines, now.streak.stays, strict=True):
            readings = [self._reading(op, tensor, offset, stay)] if _looks(core, op) else []
            _reply(core, entry, *elements.load_global(op, tensor, offset, line, self._origins), readings)

    def _store(self, entry: Entry, tensor: Allocation, clock: VectorClock) -> None:
        op = entry.op
        now, distance = self._join(STORE, entry, tensor, clock)
        values = spread(entry.late[op.site.data_column], len(self._cores))
        elements.store_in_lines(op, now.lines, now.places, distance, values, entry.taint)
        if entry.taint:
            self._open.clear()
            for actor in self._actors:
                self._checker.stores_undefined(actor, op, tensor, entry.taint)
        self._checker.check_role(tensor, op, self._actors)

    def _join(self, kind: int, entry: Entry, tensor: Allocation, clock: VectorClock) -> tuple[_Open, int]:
        """The streak of a cached access, and the distance in bytes from its first."""
        now = self._open.get(entry.op)
        if now and now.tensor is tensor and now.streak.has_room:
            distance = _distance(now.streak.offset, entry.offset)
            if distance is not None and distance in now.reach:
                now.streak.add(distance, entry.number, entry.round)
                return now, distance
        now = self._open[entry.op] = self._begin(kind, entry, tensor, clock)
        return now, 0

    def _begin(self, kind: int, entry: Entry, tensor: Allocation, clock: VectorClock) -> _Open:
        op, cores = entry.op, self._cores
        lines, places, stays = [], [], []
        for core, offset in zip(cores, spread(entry.offset, len(cores)), strict=True):
            line = core.cache.line(tensor, offset)
            lines.append(line)
            places.append(offset + op.gm_low - line.offset)
            stays.append(core.stays.get(line) or self._begin_stay(core, entry, line, clock))
        streak = Streak(kind, op, self._actors, entry.offset, clock, stays)
        streak.add(0, entry.number, entry.round)
        self._checker.gm.log(tensor, streak)
        if kind == STORE:
            for line, stay in zip(lines, stays, strict=True):
                line.is_dirty, stay.stores[op] = True, streak
        reach = range(-min(places), cores[0].cache.line_size - max(places))
        return _Open(streak, tensor, lines, places, reach, op.is_unasked and all(it.is_defined for it in lines))

    def _begin_stay(self, core: Core, entry: Entry, line: Line, clock: VectorClock) -> Stay:
        stay = core.stays[line] = Stay(line.offset, core.cache.line_size, Moment(core.actor, S, entry.number, clock))
        if self._checker.has_polls:
            writes = self._checker.writes
            stay.order = writes.order
            if line.tensor in writes.written:
                stay.nearby = writes.near(line.tensor, line.offset, line.offset + stay.size)
        return stay

    def _reading(self, op: Op, tensor: Allocation, offset: int, stay: Stay | None) -> Reading:
        writes = self._checker.writes
        low, high = offset + op.gm_low, offset + op.gm_high
        if not (stay and self._checker.has_polls):
            return writes.read(op, offset, tensor, low, high)
        # The value is as old as its line. If the loop never drops that, no write so far is worth waking for.
        order = writes.order if (op, low) in stay.looks else stay.order
        reading = stay.looks[op, low] = Reading(op, offset, tensor, low, high, order, stay.nearby)
        return reading


def _distance(first: Column, later: Column) -> int | None:
    """How far each core's offset has moved, if that is the same for all."""
    distance = pick(later, 0) - pick(first, 0)
    return distance if shift(first, distance) == later else None


def _looks(core: Core, load: Op) -> bool:
    return not load.is_unasked and bool(load.site.decides or core.unit.is_looking)


def _reply(core: Core, entry: Entry, value: int, taint: int, readings: list[Reading]) -> None:
    site = entry.op.site
    core.poller.note_value(value)
    if entry.op.is_unasked:
        core.use(site, Tag(taint), "scalar code")
        return
    loads = [Loaded(site, reading) for reading in readings]
    if site.decides and not loads:
        loads = [Loaded(site, None)]
    # A result register is no memory, so reading it says nothing of earlier accesses.
    used = None if entry.op.touches(Space.REG) else LoadUsed(entry.number)
    core.reply = Reply(value, used, Tag(taint, tuple(loads)) if taint or loads else None)
