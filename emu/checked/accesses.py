"""Scalar loads, stores and cache flushes. Each core of a group does its own, and the checker is told of each."""

from collections.abc import Sequence

from ascemu.isa import Flush, Load, Space

from ..columns import pick
from ..data import elements
from ..decode.log import Entry
from ..decode.ops import S
from ..feeds.feed import Loaded, LoadUsed, Reply, Tag
from ..hazards.checker import Checker
from ..hazards.clocks import Moment, VectorClock
from ..hazards.polls import Trail
from ..hazards.visits import LOAD, READ, STORE, WRITE, WRITE_BACK, Reading, Stay, Visit
from ..memory.cache import Line
from ..memory.gm import Allocation, Origins, plain
from ..memory.local import LocalMemory
from .core import Core


class Accesses:
    def __init__(self, checker: Checker, origins: Origins) -> None:
        self._checker, self._origins = checker, origins

    def perform(
        self, entry: Entry, clock: VectorClock, cores: Sequence[Core], memory: LocalMemory, trail: Trail
    ) -> None:
        op, effect = entry.op, entry.op.effect
        clock = (entry.number - 1, *clock[1:])  # scalar accesses keep their order
        if isinstance(effect, Flush):
            for row, core in enumerate(cores):
                address = None if effect.entire else plain(pick(entry.late[op.site.gm_column], row))
                self.write_back(core, address, Moment(core.actor, S, entry.number, clock))
        elif entry.tensor:
            if self._checker.has_polls and isinstance(effect, Load):
                trail.note_read(entry)
            for row, core in enumerate(cores):
                self._global(core, row, entry, entry.tensor, Moment(core.actor, S, entry.number, clock))
        elif isinstance(effect, Load):
            for row, (value, taint) in enumerate(elements.load_local(op, memory, self._origins)):
                is_look = op.site.decides or cores[row].unit.is_looking
                _reply(cores[row], entry, value, taint, trail.sources(effect.access, row) if is_look else [])
        else:
            values = [pick(entry.late[op.site.data_column], row) for row in range(len(cores))]
            elements.store_local(op, memory, values, entry.taint)
            trail.add(entry, len(cores))

    def write_back(self, core: Core, address: int | None, at: Moment) -> None:
        """Drop the line around an address from a core's cache, or all its lines."""
        for line in core.cache.drop(address):
            stay = core.stays.pop(line)
            if line.is_dirty:
                stay.written_back = at._replace(address=line.tensor.address + line.offset)
            for store, clock in stay.stores.values():
                visit = Visit(WRITE_BACK, store.op, at.core.alone, line.offset, store.number, store.round, clock, stay)
                self._checker.visit(line.tensor, visit)

    def _global(self, core: Core, row: int, entry: Entry, tensor: Allocation, at: Moment) -> None:
        op, offset = entry.op, pick(entry.offset, row)
        line = core.cache.line(tensor, offset) if op.effect.cached else None
        stay = (core.stays.get(line) or self._begin_stay(core, entry, line, at)) if line else None
        if isinstance(op.effect, Load):
            kind = LOAD if line else READ
            is_look = op.site.decides or core.unit.is_looking
            readings = [self._reading(entry, tensor, offset, stay)] if is_look else []
            _reply(core, entry, *elements.load_global(op, tensor, offset, line, self._origins), readings)
        else:
            kind, value = STORE if line else WRITE, pick(entry.late[op.site.data_column], row)
            if stay:
                stay.stores[op] = entry, at.clock
            if taint := elements.store_global(op, tensor, offset, line, value, entry.taint, self._origins):
                self._checker.stores_undefined(core.actor, op, tensor, taint)
        self._checker.visit(tensor, Visit(kind, op, at.core.alone, offset, entry.number, entry.round, at.clock, stay))

    def _begin_stay(self, core: Core, entry: Entry, line: Line, at: Moment) -> Stay:
        stay = core.stays[line] = Stay(line.offset, core.cache.line_size, at)
        if self._checker.has_polls:
            end = line.offset + stay.size
            stay.reading = self._checker.writes.read(entry.op, line.offset, line.tensor, line.offset, end)
        return stay

    def _reading(self, entry: Entry, tensor: Allocation, offset: int, stay: Stay | None) -> Reading:
        op, writes = entry.op, self._checker.writes
        low, high = offset + op.gm_low, offset + op.gm_high
        if not (stay and stay.reading):
            return writes.read(op, offset, tensor, low, high)
        # The value is as old as its line. If the loop never drops that, no write so far is worth waking for.
        order = writes.order if (op, low) in stay.looks else stay.reading.order
        reading = stay.looks[op, low] = Reading(op, offset, tensor, low, high, order, stay.reading.nearby)
        return reading


def _reply(core: Core, entry: Entry, value: int, taint: int, readings: list[Reading]) -> None:
    site = entry.op.site
    core.poller.note_value(value)
    loads = [Loaded(site, reading) for reading in readings]
    if site.decides and not loads:
        loads = [Loaded(site, None)]
    # A result register is no memory, so reading it says nothing of earlier accesses.
    used = None if entry.op.reads[0].space is Space.REG else LoadUsed(entry.number)
    core.reply = Reply(value, used, Tag(taint, tuple(loads)) if taint or loads else None)
