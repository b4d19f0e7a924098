"""Scalar accesses as the checker sees them: logged, with their cache lines and the polls among them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ascemu.isa import CACHE_LINE, Flush, Load, Space

from ..columns import Late, pick
from ..data import elements
from ..decode.ops import Op, S
from ..hazards.clocks import Clock, Moment
from ..hazards.gm_races import LINE, LOAD, READ, STORE, WRITE, Visit
from ..hazards.polls import Reading, trace_back
from ..memory.gm import Allocation, plain
from .core import Core, Tag

if TYPE_CHECKING:
    from .group import Group


def perform(
    group: "Group", op: Op, late: Late, tensor: Allocation | None, number: int, round: int, mark: int, clock: Clock
) -> None:
    """Run a load, a store or a dcci on every core of a group."""
    site, effect, origins = op.site, op.effect, group.launch.memory.origins
    clock = (number - 1, *clock[1:])  # scalar accesses keep their order
    if isinstance(effect, Flush):
        for row, core in enumerate(group.cores):
            address = None if effect.entire else plain(pick(late[site.gm_column], row))
            write_back(core, address, Moment(core, S, number, clock))
    elif tensor:
        for row, core in enumerate(group.cores):
            value = pick(late[site.data_column], row) if site.data_column >= 0 else 0
            _global(
                core, op, tensor, pick(late[site.gm_column], row), value, mark, Moment(core, S, number, clock), round
            )
    elif isinstance(effect, Load):
        loaded = elements.load_local(op, group.memory, origins)
        for row, (core, (value, found)) in enumerate(zip(group.cores, loaded, strict=True)):
            is_poll = site.decides or core.wants_poll
            _reply(
                core,
                op,
                number,
                value,
                found,
                trace_back(effect.access, reversed(group.recent), row) if is_poll else [],
            )
    else:
        values = [pick(late[site.data_column], row) for row in range(len(group.cores))]
        elements.store_local(op, group.memory, values, mark)
        group.recent.append((op, ()))


def _reply(core: Core, op: Op, number: int, value: int, mark: int, readings: list[Reading]) -> None:
    core.polls.update(reading.number for reading in readings)
    core.loaded = hash((core.loaded, value))
    sources: Sequence[Reading | None] = readings or ([None] if op.site.decides else [])
    tag = Tag(mark, tuple((op.site, reading) for reading in sources)) if mark or sources else None
    # A result register is no memory, so reading it says nothing of earlier accesses.
    core.reply = value, None if op.reads[0].space is Space.REG else -number, tag


def _global(core: Core, op: Op, tensor: Allocation, offset: int, value: int, mark: int, at: Moment, round: int) -> None:
    launch = core.launch
    line = core.cache.line(tensor, offset, at) if op.effect.cached else None
    if line and line.filled is at and launch.has_polls:
        line.reading = launch.writes.read(op, at.number, tensor, line.offset, line.offset + CACHE_LINE)
    if isinstance(op.effect, Load):
        kind, readings = LOAD if line else READ, []
        if op.site.decides or core.wants_poll:
            low, high = offset + op.gm_low, offset + op.gm_high
            order, filled = launch.writes.order, line and line.reading
            nearby = filled.nearby if filled else launch.writes.near(tensor, low, high)
            # The value is as old as its line. If the loop never drops that, no write so far is worth waking for.
            if line and filled and (op, low) not in line.polls:
                order = filled.order
            readings = [Reading(op, at.number, tensor, low, high, order, nearby)]
            if line:
                line.polls[op, low] = readings[0]
        _reply(core, op, at.number, *elements.load_global(op, tensor, offset, line, launch.memory.origins), readings)
    else:
        kind = STORE if line else WRITE
        if line:
            line.stores[op] = at, round
        if stored := elements.store_global(op, tensor, offset, line, value, mark, launch.memory.origins):
            launch.on_undefined_store(core, op, tensor, stored)
    launch.visit(tensor, Visit(kind, op, core.alone, offset, at.number, round, at.clock, line))


def write_back(core: Core, address: int | None, at: Moment) -> None:
    for line in core.cache.drop(address, at):
        for op, (stored, round) in line.stores.items():
            core.launch.visit(
                line.tensor, Visit(LINE, op, core.alone, line.offset, stored.number, round, stored.clock, line)
            )
