"""A group: cores that have issued the same calls so far, and so share one dispatch, one set of clocks and one check.

`Group.run` takes a batch of calls through the engine. Each becomes an entry of the log, and then runs at once unless
its pipe is parked. To run, it is checked for races and joins the entries whose data is to be moved; they are moved
together when something needs the result.

A group splits when its cores stop agreeing, and never merges again. Values, GM bounds and GM races stay exact for
each core.

A wait for other cores that holds only one pipe stops dispatch all the same, which keeps the group together. Only when
nothing else can move do the cores part and park that pipe. Dispatch may then be *held* in the middle of a batch, until
a signal has released the pipe.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ascemu.isa import Fault, Space

from ..columns import Column, Parts, partition, pick
from ..data.mover import Mover, Windows
from ..data.peers import Home
from ..data.stale import StaleBytes
from ..data.watch import written
from ..decode.binding import Binder, Call
from ..decode.log import Chunk, Entry
from ..decode.ops import (
    ACCESS,
    DRAIN,
    GET,
    IDLE,
    MODE,
    PIPE_WAIT,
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
    must_follow,
    waits_ahead,
)
from ..dispatch import Dispatch, first_memory
from ..feeds.feed import Item, Loaded, LoadUsed, Note, Reply, ScalarWork, Tag, Tainted
from ..hazards import state
from ..hazards.checker import Checker
from ..hazards.clocks import Moment, VectorClock, join
from ..hazards.pipes import Pending
from ..hazards.polls import Trail
from ..hazards.visits import READ, WRITE, Visit
from ..memory.gm import GlobalMemory
from ..memory.local import LocalMemory
from ..options import Allowance, Options
from .accesses import Accesses
from .core import Acquired, Core, Polled, Status
from .faults import Faults
from .watchdog import Reach, Watchdog

if TYPE_CHECKING:
    from .threads import Runner


class Shared(NamedTuple):
    """What all the groups of a launch work with."""

    options: Options
    binder: Binder
    memory: GlobalMemory
    checker: Checker
    windows: Windows
    watchdog: Watchdog
    stdout: Allowance
    depths: Sequence[int]
    """How many entries the queue of each pipe holds."""
    routines: Counter[Op]
    """How often each has run, over all cores."""
    peer_of: Callable[[Core, int], Core]
    """One of the cores of the other kind in a core's block, even if it has ended."""
    threads: Callable[[], "Runner"]
    """Made at its first use, since only some chips have threads."""


class Split(NamedTuple):
    """The cores disagree about the item at `position`, whose late operands start at `column`."""

    parts: Parts
    position: int
    column: int


class Rest(NamedTuple):
    """What is left of a batch."""

    items: Sequence[Item] = ()
    columns: Sequence[Column] = ()


class Group:
    def __init__(self, shared: Shared, cores: list[Core]) -> None:
        self.shared, self.checker, self.options = shared, shared.checker, shared.options
        self.dispatch = Dispatch(shared.binder, shared.memory, shared.options)
        self.pipes = shared.checker.new_pipes()
        self.races = shared.checker.new_races(self.pipes)
        self.trail = Trail(shared.checker.writes)
        self.stale = StaleBytes(shared.memory.origins)
        self.holding: Op | None = None
        """The op that dispatch stands at, while it cannot go on."""
        self._held: Entry | None = None
        """Its entry, unless the cores have run their last line."""
        self._rest, self._status_before = Rest(), Status.READY
        """With these the core goes on once it is no longer held."""
        self._reach: Reach = {}
        spec = shared.binder.chip.arch.cores[cores[0].actor.id.kind]
        self._adopt(cores, first_memory(spec, len(cores), shared.options))
        self.chunk = Chunk(self.indices, [])
        """The end of its log."""

    def _adopt(self, cores: list[Core], memory: LocalMemory) -> None:
        shared = self.shared
        self.cores, self.memory = cores, memory
        self.actors, self.indices = [core.actor for core in cores], [core.actor.index for core in cores]
        self._faults = Faults(self.checker, self.dispatch, self.actors)
        on_undefined = self._faults.on_undefined
        self.mover = Mover(memory, shared.memory.origins, shared.windows, on_undefined, self.options.batch_data)
        self.mover.find_peer = self._find_peer
        self._accesses = Accesses(self.checker, shared.memory.origins, cores, self.trail)
        self._entries: list[Entry] = []
        """Those of this turn."""
        self._unmoved: list[Entry] = []
        self._is_stuck = False
        for row, core in enumerate(cores):
            core.local, core.trail, core.row = memory, self.trail, row
            core.stale, core.races = self.stale, self.races

    def _find_peer(self, row: int, number: int) -> Home:
        peer = self.shared.peer_of(self.cores[row], number)
        return Home(peer.local, peer.row, peer.stale)

    @property
    def status(self) -> Status:
        return self.cores[0].status

    # The way of a call.

    def run(self, items: Sequence[Item], columns: list[Column], start: int = 0) -> Split | None:
        """Dispatch the cores' common batch, with its late operands in `columns`. It stops where they disagree."""
        dispatch, pipes, entries, column, split = self.dispatch, self.pipes, self._entries, 0, None
        counted = dispatch.instructions
        for position in range(start, len(items)):
            item = items[position]
            if type(item) is ScalarWork:
                dispatch.count(item)
                continue
            if not isinstance(item, Call):
                self._note(item)
                continue
            if item.renewed:
                self.stale.renew(item.renewed, dispatch.number + 1, bool(pipes.parked))
            entry = dispatch.decode(item, columns[column : column + item.width] if item.width else ())
            if entry.op.only_orders and not pipes.parked and pipes.pass_at_once(entry):
                entries.append(entry)
                dispatch.commit(entry)
                continue
            if parts := (None if entry.op.is_plain else self._settle(entry)) or self._execute(entry):
                split = Split(parts, position, column)
                break
            column += item.width
            entries.append(entry)
            for early_set in dispatch.commit(entry):
                entries.append(early_set)
                self._start_or_park(early_set)
            if self._is_stuck:
                self._rest = Rest(items[position + 1 :], columns[column:])
                break
            if pipes.parked:
                self._unpark()
        self._end_turn(dispatch.instructions - counted)
        return split

    def _note(self, note: Note) -> None:
        if isinstance(note, LoadUsed):
            self.pipes.await_load(note.number)
        elif isinstance(note, Tainted):
            self.dispatch.taint = note.taint
        elif isinstance(note, Acquired):
            if note.pipe == S:
                self.pipes.await_others(note.clock)
            else:
                self.pipes.await_on(note.pipe, note.clock)
        elif isinstance(note, Polled):  # for the scheduler, which holds dispatch until those writes have landed
            op = Op(note.branch, note.seen)
            self._entries.append(Entry(op, number=self.dispatch.number, lead=self.dispatch.take_lead()))

    def _settle(self, entry: Entry) -> Parts | None:
        """Work out what depends on each core's data and addresses. Gives the parts, if the cores disagree."""
        if entry.op.threads and len(self.cores) > 1:
            return [[row] for row in range(len(self.cores))]
        while entry.op.is_dependent and entry.op.pipe not in self.pipes.parked:
            self._catch_up(entry)
            decisions = self.mover.decide(entry.op)
            if len(parts := partition(decisions)) > 1:
                return parts
            entry.op = self.shared.binder.resolve(entry.op, decisions[0])
        if entry.op.in_gm and (disagreeing := self.dispatch.locate(entry)):
            return disagreeing
        if entry.overread:
            self._faults.report(entry, entry.overread)
        elif entry.tensor and entry.tensor.padding:
            self._faults.check_padding(entry, entry.tensor)
        for fault in entry.op.faults:
            self._faults.report(entry, fault)
        return None

    def _execute(self, entry: Entry) -> Parts | None:
        """Run an entry, or queue it. Gives the parts if it must wait, since a queue holds one core's entries only."""
        op, pipes = entry.op, self.pipes
        if self.options.dirty:
            fault = state.inherited(op, self.dispatch.setters, self.checker.findings, self.shared.binder.chip.arch)
            if fault:
                self._faults.report(entry, fault)
        if not op.is_queued:
            self._on_scalar_unit(entry)
            return None
        if op.kind >= GET:
            pipes.locks.issue(entry)
        if op.kind == PIPE_WAIT and op.pipe not in pipes.parked:
            self._hold(op, Status.WAITING)
            self._held = entry
        elif not op.is_deferred:
            clock = None if op.pipe in pipes.parked else pipes.start(entry, pipes.clocks[S])
            if clock is not None:
                self._on_pipe(entry, clock)
            elif len(self.cores) > 1:
                return [[row] for row in range(len(self.cores))]
            elif pipes.park(entry) > self.shared.depths[op.pipe] or op.pipe == S:
                self._stall(entry)
        if op.kind == SET or op.kind == WAIT:
            state.count_flag(pipes, copy(entry) if op.is_deferred else entry, self.actors, self.checker.findings)
        elif op.kind >= GET:
            self.checker.lock_use.check(pipes, entry, self.actors)
        return None

    def _on_pipe(self, entry: Entry, clock: VectorClock) -> None:
        """For an entry that has started. A flag or a barrier has done its all by starting."""
        op = entry.op
        if op.kind == SIGNAL:
            for actor in self.actors:
                self.checker.signals.send(op, Moment(actor, op.pipe, entry.number, clock))
        if op.kind != WORK:
            return
        if op.threads:
            self.move_data()
            if self.shared.threads().run(entry, clock, self.cores[0]):
                self._hold(op, Status.ABORTED)
            return
        self.races.check(entry, clock, self.actors)
        if op.writes_peer or self.checker.peers.received:
            self._check_peers(entry, clock)
        if op.drops_cache:
            self.checker.caches.drop(op.drops_cache, self.actors)
        if self.stale.leases:
            self.stale.run(entry, self.memory, self.move_data)
        self._unmoved.append(entry)
        if op.routine:
            self.shared.routines[op] += len(self.cores)
        if watch := self.options.watch:
            self.move_data()
            for row, actor in enumerate(self.actors):
                watch(actor.name, entry.number, written(entry, self.mover, row))
        if entry.tensor:
            kind = WRITE if op.writes_gm else READ
            visit = Visit(kind, op, self.actors, entry.offset, entry.number, entry.round, clock)
            self.checker.visit(entry.tensor, visit)
            if op.cache:
                self.checker.caches.on_read(entry, entry.tensor, self.actors)
        if self.checker.has_polls and not op.writes_gm:
            self.trail.add(entry, len(self.cores))

    def _check_peers(self, entry: Entry, clock: VectorClock) -> None:
        op, checker = entry.op, self.checker.peers
        checker.check_own(entry, clock, self.actors)
        for number in sorted({it.peer for it in op.writes if it.peer is not None and not it.is_empty}):
            for core in self.cores:
                peer, at = self.shared.peer_of(core, number), Moment(core.actor, op.pipe, entry.number, clock)
                checker.check_write(entry, at, number, peer.actor, peer.races)

    def _on_scalar_unit(self, entry: Entry) -> None:
        op, effect, pipes = entry.op, entry.op.effect, self.pipes
        if op.kind == MODE:
            if effect.clears_units:
                pipes.clear_units()
        elif op.kind == ACCESS:
            if pipes.parked and self._awaits_parked(entry):
                self._stall(entry)
                return
            self.races.check(entry, pipes.clocks[S], self.actors)
            if self.checker.peers.received:
                self._check_peers(entry, pipes.clocks[S])
            self._catch_up(entry)
            self._accesses.perform(entry, pipes.clocks[S], self.memory)
            if op.is_unasked:  # what the program does with the value cannot be seen, so it counts as used at once
                pipes.await_load(entry.number)
        elif op.kind == DRAIN:
            if pipes.parked:
                self._stall(entry)
            else:
                pipes.drain(entry.number)
        elif op.kind == WAIT_SIGNAL:
            self._hold(op, Status.WAITING)
        elif op.kind == QUERY and isinstance(effect.value, str):
            self._hold(op, Status.ASKING)
        elif op.kind == QUERY:
            for core in self.cores:
                core.answer(effect.value)
        elif op.kind == PRINT:
            self.move_data()
            for row, core in enumerate(self.cores):
                if (text := self.shared.stdout.take(self.mover.render(entry, row))) is not None:
                    core.summary.printed.append(text)
        elif op.kind == STOP:
            self._faults.report(entry, Fault(effect.code, effect.render(*(pick(value, 0) for value in entry.late))))
            self._hold(op, Status.ABORTED)
        elif op.drops_cache:
            self.checker.caches.drop(op.drops_cache, self.actors)
        elif op.site.decides:  # a poll that is skipped for a fault can spin too
            for core in self.cores:
                core.reply = Reply(tag=Tag(0, (Loaded(op.site, None),)))

    def _awaits_parked(self, access: Entry) -> bool:
        op, pipes = access.op, self.pipes
        if op.touches(Space.REG):
            return any(pending.entry.op.produces for pending in pipes.parked.get(V, ()))
        return pipes.awaits_others and any(must_follow(it, op) for it in pipes.parked_before(access.number))

    def _start_or_park(self, early_set: Entry) -> None:
        if early_set.op.pipe in self.pipes.parked:
            self.pipes.park(early_set)
        else:
            self.pipes.start(early_set, self.pipes.clocks[S])

    def _unpark(self) -> bool:
        """Run what the last entry has released, and what that releases in turn. The group is one core."""
        pipes, moved, has_moved = self.pipes, True, False
        while moved:
            moved = False
            for pipe, queue in list(pipes.parked.items()):
                while queue and (clock := self._start_parked(queue[0])) is not None:
                    entry, moved = queue.popleft().entry, True
                    self._on_pipe(self._resolve_parked(entry) if entry.op.is_dependent else entry, clock)
                if not queue:
                    del pipes.parked[pipe]
            has_moved |= moved
        return has_moved

    def _start_parked(self, pending: Pending) -> VectorClock | None:
        op = pending.entry.op
        if op.kind != PIPE_WAIT:
            return self.pipes.start(*pending)
        if own := self.take_signal(self.cores[0], op, pending.entry.number):
            self.pipes.await_on(op.pipe, own)
        return own

    def _resolve_parked(self, logged: Entry) -> Entry:
        """The scheduler may have queued the entry by now, but cannot have started it, so it learns the work in time."""
        self._catch_up(logged)
        entry = replace(logged)
        while entry.op.is_dependent:
            entry.op = self.shared.binder.resolve(entry.op, self.mover.decide(entry.op)[0])
            for fault in entry.op.faults:
                self._faults.report(entry, fault)
        if entry.op.kind == WORK:  # one that is skipped must keep its place in the queue
            logged.op = entry.op
        return entry

    def move_data(self) -> None:
        """Of the entries that have run."""
        if self._unmoved:
            entries, self._unmoved = self._unmoved, []
            self.mover.run(entries)

    def _catch_up(self, entry: Entry) -> None:
        """For an entry that is about to use memory at once."""
        self.move_data()
        if self.stale.leases:
            self.stale.run(entry, self.memory)

    def _end_turn(self, instructions: int) -> None:
        watchdog = self.shared.watchdog
        watchdog.on_entries(self._entries, instructions, len(self.cores), self._reach)
        if watchdog.is_out_of_patience and self._unmoved:  # one turn of large products could take minutes
            self._unmoved = []
            self._hold(None, Status.ABORTED)
        self.move_data()
        if self._entries:
            self.chunk, self._entries = self.chunk.append(self.indices, self._entries), []

    def _hold(self, op: Op | None, status: Status) -> None:
        self.holding, self._is_stuck = op, status is Status.STUCK or status is Status.HELD
        for core in self.cores:
            core.status = status

    def _stall(self, entry: Entry | None) -> None:
        """Dispatch waits for a parked pipe. Nothing later can be dispatched, so only another core could release it."""
        self._held, self._rest, self._status_before = entry, Rest(), self.status
        self._hold(entry.op if entry else None, Status.HELD if self.pipes.awaits_others else Status.STUCK)

    # Waits for other cores.

    def take_signal(self, core: Core, wait: Op, number: int) -> VectorClock | None:
        ahead = waits_ahead(self.pipes.parked_before(number), wait) if self.pipes.parked else 0
        clock = join(self.pipes.clocks[wait.pipe], self.pipes.clocks[S])
        return self.checker.signals.take(wait, Moment(core.actor, wait.pipe, number, clock), ahead)

    def park_wait(self) -> None:
        """For one core that stands at a wait which holds only a pipe: let dispatch go on."""
        assert self._held
        self.pipes.park(self._held)
        self._hold(None, Status.READY)

    def release(self) -> bool:
        """Run what signals have released, and say if there was any."""
        moved = self._unpark()
        self.move_data()
        return moved

    def resume(self) -> Rest | None:
        """For a held core: what it has yet to dispatch, unless it is still held."""
        entry, rest = self._held, self._rest
        if entry and entry.op.is_queued:
            queue = self.pipes.parked.get(entry.op.pipe, ())
            if len(queue) > (0 if entry.op.pipe == S else self.shared.depths[entry.op.pipe]):
                return None
        self._hold(None, self._status_before)
        if entry and not entry.op.is_queued:
            self._on_scalar_unit(entry)
        self._rest = rest
        return None if self._is_stuck else rest

    # Its life.

    def split(self, parts: Parts) -> list["Group"]:
        groups = [self._part(rows) for rows in parts]
        self.discard()
        return groups

    def _part(self, rows: Sequence[int]) -> "Group":
        other = copy(self)
        other.dispatch, other.pipes, other.trail = self.dispatch.copy(), self.pipes.copy(), self.trail.part(rows)
        other.races, other.stale, other._reach = self.races.copy(other.pipes), self.stale.copy(), {}
        other._adopt([self.cores[row] for row in rows], self.memory.part(rows))
        other.chunk = self.chunk.append(other.indices, [])
        return other

    def finish(self) -> None:
        """The cores have run their last line."""
        dispatch, pipes = self.dispatch, self.pipes
        if pipes.parked:
            self._stall(None)
            return
        pipes.drain(dispatch.number)
        for core in self.cores:
            self._accesses.write_back(core, None, Moment(core.actor, S, dispatch.number + 1, pipes.clocks[S]))
            core.status = Status.DONE
        for early_set in dispatch.early_sets:
            pipes.start(Entry(early_set, number=dispatch.number), pipes.clocks[S])
        self.checker.note_flags_left(pipes, self.actors)
        self.checker.lock_use.report_held(pipes, self.actors)
        state.report_modes(dispatch.mode.values, dispatch.setters, self.actors, self.checker.findings)

    def close(self) -> None:
        """End the log, with the scalar work that followed the last op."""
        self.chunk = self.chunk.append(self.indices, [Entry(IDLE, lead=self.dispatch.lead)], is_last=True)

    def discard(self) -> None:
        """It is in a cycle with its mover and the collector is off, so it would keep its memory and all later log."""
        vars(self).clear()
