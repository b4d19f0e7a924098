"""Cores that have issued the same calls so far, and therefore share one dispatch, one set of clocks and one check.

A group splits when its cores stop agreeing, and never merges again. Values, GM bounds and GM races stay exact for
each core.
"""

from collections import deque
from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ascemu.isa import (
    Diagnostic,
    Fault,
    Occurrence,
    Setting,
    Space,
)

from ..columns import Column, Late, limits, partition, pick
from ..data.mover import Move, Mover
from ..data.watch import written
from ..decode.binding import Call, ModeState, skipped
from ..decode.bounds import in_padding, locate_all, offsets_in
from ..decode.log import Chunk, Entry
from ..decode.ops import (
    ACCESS,
    DRAIN,
    IDLE,
    MODE,
    POLL,
    PRINT,
    QUERY,
    SET,
    SIGNAL,
    STOP,
    WAIT,
    WAIT_SIGNAL,
    WORK,
    Op,
    S,
    V,
    due_sets,
)
from ..feeds.compiler import split_count
from ..hazards.clocks import EPOCH, Acquire, Clock, Moment, drained, join, raised
from ..hazards.findings import finding, mark, state_notes
from ..hazards.gm_races import READ, WRITE, Visit
from ..hazards.pipes import Pipes, Task, describe_double_set
from ..hazards.polls import Reading
from ..hazards.races import RaceChecker
from ..hazards.state import inherited, left_behind
from ..memory.gm import Allocation
from ..memory.local import LocalMemory
from . import accesses
from .core import Core, Polled, Status, Tag, Undefined

if TYPE_CHECKING:
    from .launch import Launch

_PERFORMED, _FLAGS = (WORK, SIGNAL), (SET, WAIT)
_POLLED_BYTES = 8192


class Split(NamedTuple):
    """The cores disagree about the item at `position`."""

    parts: list[list[int]]
    position: int
    column: int


class Group:
    def __init__(self, launch: "Launch", cores: list[Core], mode: ModeState, memory: LocalMemory) -> None:
        self.launch, self.mode = launch, mode
        self.pipes = Pipes(launch.chip.size(Space.L0C) // 512)
        self.races = RaceChecker(launch.regions, launch.findings)
        self.setters: dict[Setting, Op] = {}
        self.rounds: dict[int, int] = {}
        self.number = self.instructions = self.lead = self.mark = 0
        self.deferred: list[Op] = []
        self.recent: deque[tuple[Op, Sequence[Reading]]] = deque(maxlen=64)
        """The last writes to UB, in a kernel that polls."""
        self.holding: Any = None
        """The op that dispatch stands at, if it cannot go on."""
        self._adopt(cores, memory)
        self.chunk = Chunk(self.indices, [])

    def _adopt(self, cores: list[Core], memory: LocalMemory) -> None:
        self.cores, self.indices, self.memory = cores, [core.index for core in cores], memory
        self.moves: list[Move] = []
        self.mover = Mover(memory, self.launch.memory.origins, self._on_undefined, self.launch.options.batch_data)
        for core in cores:
            core.group = self

    def split(self, parts: Sequence[Sequence[int]]) -> list["Group"]:
        groups = [self._part(rows) for rows in parts]
        self.discard()
        return groups

    def discard(self) -> None:
        """It is in a cycle with its mover and the collector is off, so it would keep its memory and all later log."""
        vars(self).clear()

    def _part(self, rows: Sequence[int]) -> "Group":
        other = copy(self)
        other.pipes, other.races = self.pipes.copy(), self.races.copy()
        other.setters, other.rounds, other.deferred = self.setters.copy(), self.rounds.copy(), self.deferred.copy()
        other.recent = deque(((op, read and [read[row] for row in rows]) for op, read in self.recent), 64)
        other._adopt([self.cores[row] for row in rows], self.memory.part(rows))
        other.chunk = self.chunk.append(other.indices, [])
        return other

    def run(self, items: list[Any], columns: list[Column], start: int = 0, column: int = 0) -> Split | None:
        """Dispatch the cores' common log of one turn."""
        pipes, rounds, is_dirty = self.pipes, self.rounds, self.launch.options.dirty
        entries: list[Entry] = []
        number, lead, instructions = self.number, self.lead, 0
        parts = None
        for position in range(start, len(items)):
            item = items[position]
            if item.__class__ is not Call:
                if item.__class__ is int and item >= 0:
                    count, cycles = split_count(item)
                    instructions += count
                    lead += cycles
                elif entry := self._note(item, lead, number):
                    entries.append(entry)
                    lead = 0
                continue
            op = item.ops.get(self.mode) or item.bind(self.mode)
            site = op.site
            given: Late = columns[column : column + site.width] if site.width else ()
            late = given
            tensor = None
            if not op.is_plain:
                decided = self._decide(op, late)
                if isinstance(decided, list):
                    parts = decided
                    break
                op, late, tensor = decided
            if is_dirty and (fault := inherited(op, self.setters)):
                self._report(op, fault)
            kind, pipe = op.kind, op.pipe
            round = rounds.get(site.index, 0) + 1
            task = op, late, tensor, number + 1, round, self.mark
            is_held = False
            if kind <= SIGNAL:
                clock = None if pipe in pipes.parked or op.is_deferred else pipes.start(op, number + 1, pipes.clocks[S])
                if clock is not None:
                    if kind in _PERFORMED:
                        self._perform(task, clock)
                elif len(self.cores) > 1 and not op.is_deferred:
                    parts = [[row] for row in range(len(self.cores))]
                    break
                else:
                    is_held = not self._park(task)
                if kind in _FLAGS:
                    self._count_flag(op, number + 1)
                elif op.changes_mode:
                    self.mode = op.next_mode.get(self.mode) or self.launch.binder.after(op, self.mode)
            else:
                is_held = not self._scalar(task)
            number += 1
            column += site.width
            rounds[site.index], self.mark = round, 0
            instructions += site.is_timed
            entries.append((skipped(site, op.form) if op.is_deferred else op, given, lead, number))
            lead = 0
            if self.deferred and kind == WORK:
                entries += self._release_deferred(op, number)
            if is_held:
                self._hold(op, Status.STUCK)
                break
            if pipes.parked:
                self._unpark()
        self.flush()
        self.number, self.lead = number, lead
        self.instructions += instructions
        self.launch.instructions += instructions * len(self.cores)
        if entries:
            self.launch.untimed += len(entries)
            self.chunk = self.chunk.append(self.indices, entries)
        return Split(parts, position, column) if parts else None

    def flush(self) -> None:
        """Move the data of what has run."""
        if self.moves:
            moves, self.moves = self.moves, []
            self.mover.run(moves)

    def _note(self, item: Any, lead: int, number: int) -> Entry | None:
        """An item of the log that is no instruction."""
        clocks = self.pipes.clocks
        if isinstance(item, Undefined):
            self.mark = item.mark
        elif isinstance(item, Acquire):
            clocks[S] = raised(join(clocks[S], item.clock), EPOCH, clocks[S][EPOCH] + 1)
        elif isinstance(item, Polled):
            op = skipped(item.site, None)
            op.kind = POLL
            return op, item.writes, lead, number
        elif -item > clocks[S][S]:  # the load with this number has been used, so it is over
            clocks[S] = raised(clocks[S], S, -item)
        return None

    def _decide(self, op: Op, late: Late) -> tuple[Op, Late, Allocation | None] | list[list[int]]:
        """Settle what depends on each core's data and addresses. Gives the parts, if the cores disagree."""
        while op.is_dependent and op.pipe not in self.pipes.parked:
            self.flush()
            decisions = self.mover.decide(op)
            if len(parts := partition(decisions)) > 1:
                return parts
            op = self.launch.binder.resolve(op, decisions[0])
        tensor = None
        if op.in_gm:
            addresses = late[op.site.gm_column]
            found = locate_all(op, addresses, self.launch.memory)
            if isinstance(found, list):
                return found
            if isinstance(found, Fault):
                op, uses = skipped(op.site, op.form, found), op.uses
                op.uses = uses
            else:
                tensor, late = found, list(late)
                if tensor.padding and (slight := in_padding(op, limits(addresses)[1], tensor)):
                    self._report_padding(op, slight, addresses, tensor)
                late[op.site.gm_column] = offsets_in(tensor, addresses)
        for fault in op.faults:
            self._report(op, fault)
        return op, late, tensor

    def _report_padding(self, op: Op, fault: Fault, addresses: Column, tensor: Allocation) -> None:
        statement = op.site.statement
        cores = [core for row, core in enumerate(self.cores) if in_padding(op, pick(addresses, row), tensor)]
        found = finding(fault.code, fault.message, mark(statement), help=fault.help)
        self.launch.findings.add(fault.code, (statement,), cores, lambda: found)

    def _report(self, op: Op, fault: Fault) -> None:
        statement = op.site.statement

        def describe() -> Diagnostic:
            round = self.rounds.get(op.site.index, 0) + 1
            at = mark(statement, f"in round {round}" if round > 1 else "", fault.operand)
            notes = state_notes(op, self.mode.values, self.setters) + ["the instruction is skipped"] * (
                op.effect is None
            )
            found = finding(fault.code, fault.message, at, notes=notes, help=fault.help)
            found.occurrences = [Occurrence(self.cores[0].name, sum(self.rounds.values()) + 1)]
            return found

        self.launch.findings.add(fault.code, (statement,), self.cores, describe)

    def _perform(self, task: Task, clock: Clock) -> None:
        op, late, tensor, number, round, mark = task
        launch = self.launch
        if op.kind == SIGNAL:
            for core in self.cores:
                launch.signals.send(op, Moment(core, op.pipe, number, clock))
            return
        flips = self.pipes.flips_before if op.unit_flag else None
        self.races.check(op, number, round, clock, flips, self.cores, self.pipes.why)
        self.moves.append((op, late, tensor, mark))
        if launch.options.watch:
            self.flush()
            for row, core in enumerate(self.cores):
                launch.options.watch(core.name, number, written((op, late, tensor, mark), self.memory, row))
        offset = late[op.site.gm_column] if tensor else 0
        if tensor:
            launch.visit(tensor, Visit(WRITE if op.writes_gm else READ, op, self.cores, offset, number, round, clock))
        if launch.has_polls and not op.writes_gm:
            readings = []
            if tensor and op.site.feeds_poll and op.gm_high - op.gm_low <= _POLLED_BYTES:
                offsets = (pick(offset, row) for row in range(len(self.cores)))
                readings = [launch.writes.read(op, number, tensor, at + op.gm_low, at + op.gm_high) for at in offsets]
            self.recent.append((op, readings))

    def _park(self, task: Task) -> bool:
        """Queue an op whose pipe must wait. False if that stops dispatch, which nothing can then undo."""
        op = task[0]
        if op.is_deferred:
            self.deferred.append(op)
            return True
        queue = self.pipes.parked.setdefault(op.pipe, deque())
        queue.append((task, self.pipes.clocks[S]))
        return op.pipe != S and len(queue) <= self.launch.clock.depths[op.pipe]

    def _unpark(self) -> None:
        pipes, moved = self.pipes, True
        while moved:
            moved = False
            for pipe, queue in list(pipes.parked.items()):
                while queue:
                    task, dispatched = queue[0]
                    op = task[0]
                    if (clock := pipes.start(op, task[3], dispatched)) is None:
                        break
                    queue.popleft()
                    moved = True
                    while op.is_dependent:
                        self.flush()
                        op = self.launch.binder.resolve(op, self.mover.decide(op)[0])
                        for fault in op.faults:
                            self._report(op, fault)
                    if op.kind in _PERFORMED:
                        self._perform((op, *task[1:]), clock)
                if not queue:
                    del pipes.parked[pipe]

    def _release_deferred(self, op: Op, number: int) -> list[Entry]:
        due = due_sets(self.deferred, op)
        for early in due:
            if op.pipe in self.pipes.parked:
                self.pipes.parked[op.pipe].append(((early, (), None, number, 1, 0), self.pipes.clocks[S]))
            else:
                self.pipes.start(early, number, self.pipes.clocks[S])
        return [(early, (), 0, number) for early in due]

    def _count_flag(self, op: Op, number: int) -> None:
        state = self.pipes.flags.get(op.flag) or self.pipes.flag(op)
        if op.kind == WAIT:
            state.waits, state.last_wait, state.wait_number = state.waits + 1, op, number
            return
        if state.sets == state.waits + 1:
            statements = state.last_set.site.statement, op.site.statement
            self.launch.findings.add("flag-double-set", statements, self.cores, partial(describe_double_set, state, op))
        state.sets, state.last_set, state.set_number = state.sets + 1, op, number

    def _scalar(self, task: Task) -> bool:
        """An op that dispatch does itself. False if it can never end."""
        op, late, tensor, number, round, scalar_mark = task
        kind, effect, pipes = op.kind, op.effect, self.pipes
        if kind == MODE:
            self.mode = op.next_mode.get(self.mode) or self.launch.binder.after(op, self.mode)
            for setting in effect.changes:
                self.setters[setting] = op
            if effect.clears_units:
                pipes.clear_units()
        elif kind == ACCESS:
            if op.touches(Space.REG) and any(held[0].produces for held, _ in pipes.parked.get(V, ())):
                return False
            self.races.check(op, number, round, pipes.clocks[S], None, self.cores, pipes.why)
            self.flush()
            accesses.perform(self, op, late, tensor, number, round, scalar_mark, pipes.clocks[S])
        elif kind == DRAIN:
            if pipes.parked:
                return False
            pipes.clocks[S] = drained(pipes.clocks[S], number)
        elif kind == WAIT_SIGNAL:
            self._hold(op, Status.WAITING)
        elif kind == QUERY:
            if isinstance(effect.value, str):
                self._hold(op, Status.ASKING)
            else:
                for core in self.cores:
                    core.answer(effect.value)
        elif kind == PRINT:
            self.flush()
            for row, core in enumerate(self.cores):
                self.launch.print(core, self.mover.render(op, late, tensor, row))
        elif kind == STOP:
            message = effect.render(*(pick(value, 0) for value in late))
            self._report(op, Fault(effect.code, message))
            self._hold(op, Status.ABORTED)
        elif op.site.decides:  # a poll that is skipped for a fault can spin too
            for core in self.cores:
                core.reply = 0, None, Tag(0, ((op.site, None),))
        return True

    def _hold(self, op: Op | None, status: Status) -> None:
        self.holding = op
        for core in self.cores:
            core.status = status

    def _on_undefined(self, op: Op, tensor: Allocation | None, row: int, mark: int) -> None:
        if tensor:
            self.launch.on_undefined_store(self.cores[row], op, tensor, mark)
        else:
            self.cores[row].report_undefined(op.site.statement, mark, "an address")

    def finish(self) -> None:
        """The cores have run their last line."""
        if self.pipes.parked:
            self._hold(None, Status.STUCK)
            return
        launch, clock = self.launch, drained(self.pipes.clocks[S], self.number)
        for core in self.cores:
            accesses.write_back(core, None, Moment(core, S, self.number + 1, clock))
            core.status = Status.DONE
        for early in self.deferred:
            self.pipes.start(early, self.number, clock)
        launch.left_set += [(op.site.statement, found, self.cores) for op, found in self.pipes.left_set()]
        for statements, left in left_behind(self.mode.values, self.setters):
            launch.findings.add(left.code, statements, self.cores, partial(copy, left))

    def close(self) -> None:
        """End the log, with the scalar work that followed the last op."""
        tail: list[Entry] = [(IDLE, (), self.lead, 0)]
        self.chunk = self.chunk.append(self.indices, tail, is_last=True)
