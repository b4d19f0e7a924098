"""One core in time: dispatch, and the pipes that it feeds.

Dispatch takes a cycle for each entry of the log, and stops at a full queue. Each pipe adds up its costs as far as it
can. It is *blocked* at a flag that is not set yet, and at a copy to or from GM, which must take its turn among all
cores in the scheduler. A pipeline is *starved* when it has come to the end of the log so far.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from copy import copy
from typing import Protocol

from ascemu.isa import PIPES, Load, Pipe, Space

from ..columns import pack, pick, take
from ..decode.log import Chunk, Entry
from ..decode.ops import (
    ACCESS,
    BARRIER,
    DRAIN,
    GET,
    MODE,
    PIPE_WAIT,
    POLL,
    QUERY,
    RELEASE,
    SET,
    SIGNAL,
    WAIT,
    WAIT_SIGNAL,
    WORK,
    Op,
    S,
    V,
    must_follow,
    waits_ahead,
)
from ..locks import Locks
from ..timeline import Event
from .accesses import AccessTimes
from .automatic import Automatic
from .costs import Duration
from .loads import Loads
from .model import NEVER, Model, Stall, Stamp, later
from .recorder import Recorder
from .transfers import Served
from .units import Units

_SENDING = frozenset({SET, SIGNAL, RELEASE})
"""These hold nothing back."""
_LOADING = Pipe.MTE2.slot
_OWN_STATE = (
    "free", "done", "busy", "stall", "is_blocked", "asked", "landed", "accesses", "units", "automatic", "loads",
    "locks",
)  # fmt: skip
"""What a part of a pipeline needs a plain copy of."""


class Turns(Protocol):
    """What a pipeline asks of the scheduler."""

    takes_every_op: bool
    """Whether all work must wait for its turn, and not only copies."""

    def enqueue(self, pipeline: "Pipeline", pipe: int, time: float) -> None:
        """Ask for a turn for the op at the head of a pipe."""

    def signal(self, pipeline: "Pipeline", op: Op, sent: Stamp) -> None: ...

    def released(self, pipeline: "Pipeline", entry: Entry) -> Stall | None:
        """When a wait for other cores ends, if that is known yet."""

    def on_write(self) -> None:
        """Something has landed in GM that a poll may wait for."""

    def finish(self, pipeline: "Pipeline") -> None: ...


class Pipeline:
    """It may stand for several cores that ran the same log, until they have to be told apart."""

    def __init__(self, model: Model, turns: Turns, cores: Sequence[int], chunk: Chunk, start: float) -> None:
        self.model, self.turns, self.cores = model, turns, cores
        self.start = self.now = start
        """`now` is the time of dispatch."""
        self.position = 0
        self.is_led = False
        """Whether the scalar work before the entry at `position` has been counted."""
        self.is_starved = self.is_finished = self.must_part = False
        self.doubt = 0.0
        """For several cores: how far their own times may have drifted apart."""
        self.fanned_out = 0.0
        """How far taking turns at a line has set them apart."""
        self.loads = Loads()
        self.automatic = Automatic()
        self.recorder: Recorder | None = None
        # For each pipe.
        self.free, self.done = [start] * len(PIPES), [start] * len(PIPES)
        """When it can start the next op, and when all its work so far is complete."""
        self.busy, self.stall = [0.0] * len(PIPES), [0.0] * len(PIPES)
        self.queues: list[deque[Entry]] = [deque() for _ in PIPES]
        """The entries have only the late operands of the pipeline's own cores."""
        self.dispatched: list[deque[float]] = [deque() for _ in PIPES]
        """When each of those was. A record of the two would cost a tenth of all the time."""
        self.left = [deque([start] * depth, depth) for depth in model.depths]
        """When the latest entries left the queue."""
        self.is_blocked = [False] * len(PIPES)
        self.asked: dict[int, float] = {}
        """The pipes that wait for their turn in the scheduler, each with the time that it asked for."""
        self.fired: dict[int, deque[Stamp]] = defaultdict(deque)
        """For each flag: the sets that no wait has taken."""
        self.locks = Locks(NEVER, later)
        self.units: Units | None = None
        self.producers, self.produced = 0, start
        """The queued ops that fill a special register, and when the last such op was complete."""
        self.accesses = AccessTimes(model.chip)
        self.landed: dict[int, Stamp] = {}
        """When each write to GM was complete, for those who poll it."""
        self.follow(chunk)

    def follow(self, chunk: Chunk) -> None:
        self.chunk, self.slack = chunk, self.model.slack(chunk)
        self.rows: Sequence[int] | None = None
        """Its cores' rows in the chunk, unless it stands for all."""
        if len(chunk.cores) > len(self.cores):
            rows = pack([chunk.cores.index(core) for core in self.cores])
            self.rows = [rows] if isinstance(rows, int) else rows

    def part(self, rows: Sequence[int]) -> "Pipeline":
        """A pipeline of their own for some of the cores."""
        other = copy(self)
        other.cores, other.must_part = [self.cores[row] for row in rows], False
        for name in _OWN_STATE:
            setattr(other, name, copy(getattr(self, name)))
        other.left = [times.copy() for times in self.left]
        other.dispatched = [times.copy() for times in self.dispatched]
        other.fired = defaultdict(deque, {flag: times.copy() for flag, times in self.fired.items()})
        other.queues = [deque(_of_rows(it, rows) if it.late else it for it in queue) for queue in self.queues]
        other.follow(self.chunk)
        return other

    @property
    def end(self) -> float:
        return max(self.now, *self.free, *self.done)

    @property
    def ending(self) -> Stamp:
        return Stamp(self.end, self.recorder.latest if self.recorder else None)

    def advance(self) -> None:
        """Go on until everything waits: for the scheduler, for another core or for more of the log."""
        queues, is_blocked = self.queues, self.is_blocked
        while True:
            moved = False
            for pipe in self.model.pipes:
                if queues[pipe] and not is_blocked[pipe]:
                    self._run(pipe)
                    moved = True
            if moved:
                continue
            # What dispatch adds behind entries that wait changes nothing yet, and is cheaper added in bulk.
            if self.position < self.slack.end:
                for pipe in self.slack.pipes:
                    if not queues[pipe]:
                        break
                else:
                    return
            if not self._dispatch():
                return

    # Dispatch.

    def _dispatch(self) -> bool:
        """Hand entries to their pipes for as long as there is room. False if nothing moved."""
        entries, first, recorder = self.chunk.entries, self.position, self.recorder
        self.is_starved = False
        if first == len(entries):
            return self._next_chunk()
        queues, dispatched, lefts, depths = self.queues, self.dispatched, self.left, self.model.depths
        now, busy, stall, rows, led = self.now, 0, 0.0, self.rows, first if self.is_led else -1
        for position in range(first, len(entries)):
            entry = entries[position]
            op = entry.op
            if entry.lead and position != led:
                if recorder:
                    recorder.on_dispatch("lead", op, entry.number, now, now + entry.lead)
                now += entry.lead
                busy += entry.lead
            pipe = op.queue
            if pipe == S:
                self.now = now
                if not self._scalar(entry):
                    break
                now = self.now
                continue
            queue = queues[pipe]
            waiting = len(queue)
            if waiting == depths[pipe]:
                break
            if (room := lefts[pipe][waiting]) > now:  # the queue is full until that entry has left it
                if recorder:
                    leaving = recorder.leaving(pipe, depths[pipe] - waiting)
                    recorder.on_dispatch("queue", op, entry.number, now, room, leaving)
                stall += room - now
                now = room
            if not op.only_orders and not self._note(entry, pipe):
                break
            if recorder:
                recorder.on_handing_over(entry, pipe, now)
            now += 1.0
            busy += 1
            queue.append(_of_rows(entry, rows) if rows and entry.late else entry)
            dispatched[pipe].append(now)
        else:
            position = len(entries)
        self.now, self.position, self.is_led = now, position, position < len(entries)
        self.busy[S] += busy
        self.stall[S] += stall
        return (not self.is_led and self._next_chunk()) or position > first

    def _note(self, entry: Entry, pipe: int) -> bool:
        """Keep track of an entry that is about to join a queue. False if its cores must first be told apart."""
        op = entry.op
        if op.kind >= SIGNAL:
            if op.kind in (GET, RELEASE):
                self.locks.issue(entry)
            elif op.kind in (SIGNAL, PIPE_WAIT) and len(self.cores) > 1:
                self.must_part = True
                return False
        if op.produces:
            self.producers += 1
        if op.is_marked:
            self.automatic.dispatched[pipe] = entry
        return True

    def _next_chunk(self) -> bool:
        following = self.chunk.next
        if len(following) > 1:
            following = [chunk for chunk in following if not set(chunk.cores).isdisjoint(self.cores)]
        if len(following) == 1:
            self.follow(following[0])
            self.position = 0
            return True
        if following:
            self.must_part = True
        elif not self.chunk.is_last:
            self.is_starved = True
        elif not (self.is_finished or any(self.queues)):
            self.is_finished = True
            self.turns.finish(self)
        return False

    def _scalar(self, entry: Entry) -> bool:
        """An instruction that dispatch does itself; False if it must wait for something that is not timed yet."""
        op, number, recorder = entry.op, entry.number, self.recorder
        kind = op.kind
        cycles = 1 if number and op.site.is_timed and kind != POLL else 0
        is_shared = kind in (WAIT_SIGNAL, POLL, SIGNAL) or (kind == QUERY and isinstance(op.effect.value, str))
        if is_shared and len(self.cores) > 1:
            self.must_part = True
            return False
        if kind == ACCESS and not op.touches(Space.REG):
            if op.is_marked and self.automatic.dispatched and not self._await_marked(entry):
                return False
            cycles = self.accesses.cycles(entry, self.rows[0] if self.rows else 0)
        elif kind in (WAIT, DRAIN, WAIT_SIGNAL, POLL, ACCESS, GET):
            if (stall := self._stall(entry)) is None:
                return False
            until = max(stall.until, self.now)
            if recorder:
                waited = recorder.on_dispatch(stall.cause, op, number, self.now, until, stall.source, stall.source)
                waited.form = op.form
            self.stall[S] += until - self.now
            self.now = until
        start, event = self.now, None
        self.now += cycles
        self.busy[S] += cycles
        if recorder and cycles:
            event = recorder.on_dispatch("scalar", op, number, start, self.now)
            event.form, event.values = op.form, tuple(pick(column, (self.rows or [0])[0]) for column in entry.late)
        if kind == SET:
            self._fire(op, self.now, recorder.on_dispatch("set", op, number, self.now, self.now) if recorder else None)
        elif kind in (SIGNAL, RELEASE):
            self._send_from_dispatch(entry)
        elif kind == ACCESS and self.model.has_polls and not isinstance(op.effect, Load):
            self.landed[number] = Stamp(self.now, event)
            self.turns.on_write()
        elif kind == MODE and op.effect.clears_units:
            self.units = None
        return True

    def _send_from_dispatch(self, entry: Entry) -> None:
        op, now = entry.op, self.now
        kind = "signal" if op.kind == SIGNAL else "release"
        sent = Stamp(now, self.recorder.on_dispatch(kind, op, entry.number, now, now) if self.recorder else None)
        if op.kind == SIGNAL:
            self.turns.signal(self, op, sent)
        else:
            self.locks.issue(entry)
            self._release(entry, sent)

    def _await_marked(self, access: Entry) -> bool:
        """Hold dispatch at the flags that the compiler puts before a scalar access. False if they are not timed yet."""
        automatic, recorder = self.automatic, self.recorder
        for pipe in automatic.pipes_before(access.op):
            queue = self.queues[pipe]
            if queue and queue[0].number <= automatic.dispatched[pipe].number:
                if self.asked or any(self.queues[it] and not self.is_blocked[it] for it in self.model.pipes):
                    return False
                if self._awaits_others() and any(must_follow(it.op, access.op) for it in queue):
                    return False
                continue  # it waits for a flag that comes later, so the compiler cannot have ordered the two
            del automatic.dispatched[pipe]
            done = automatic.complete[pipe]
            if (until := done.time + self.model.chip["sync.automatic"]) > self.now:
                if recorder:
                    recorder.on_dispatch("automatic", access.op, access.number, self.now, until, done.event, done.event)
                self.stall[S] += until - self.now
                self.now = until
        return True

    def _awaits_others(self) -> bool:
        return any(queue and queue[0].op.kind == PIPE_WAIT for queue in self.queues)

    def waits_ahead(self, wait: Entry) -> int:
        return waits_ahead((it.op for queue in self.queues for it in queue if it.number < wait.number), wait.op)

    def _stall(self, entry: Entry) -> Stall | None:
        """For what holds dispatch, or waits for a lock or for other cores. None if its end is not known yet."""
        op, recorder = entry.op, self.recorder
        if op.kind == GET:
            self.locks.issue(entry)
            if (released := self.locks.get(entry)) is None:
                return None
            return Stall("lock", released.time + self.model.flag_latency, released.event)
        if op.kind == WAIT:
            if not (fired := self.fired.get(op.flag)):
                return None
            set_ = fired.popleft()
            return Stall("flag", set_.time + self.model.flag_latency, set_.event)
        if op.kind == DRAIN:
            if any(self.queues):
                return None
            return Stall("barrier", self.end, recorder.last_on_pipes() if recorder else None)
        if op.kind == ACCESS:
            return (
                None if self.producers else Stall("result", self.produced, recorder.finishing[V] if recorder else None)
            )
        return self.turns.released(self, entry)

    def _fire(self, op: Op, time: float, event: Event | None) -> None:
        self.fired[op.flag].append(Stamp(time, event))
        pipe = op.releases
        if self.is_blocked[pipe] and self.queues[pipe][0].op.kind == WAIT:
            self.is_blocked[pipe] = False

    def _release(self, entry: Entry, stamp: Stamp) -> None:
        self.locks.release(entry, stamp)
        self.unblock(GET)

    def unblock(self, kind: int) -> None:
        """Have the pipes that stand at an op of some kind try it again."""
        for pipe, queue in enumerate(self.queues):
            if queue and queue[0].op.kind == kind:
                self.is_blocked[pipe] = False

    # The pipes. These run for every entry of every core, where a conditional costs a third of a max().

    def _run(self, pipe: int) -> None:
        """Take a pipe through its queue until that is empty, or the pipe is blocked."""
        queue, dispatched, left = self.queues[pipe], self.dispatched[pipe], self.left[pipe]
        free, done, recorder = self.free[pipe], self.done[pipe], self.recorder
        while queue:
            op, start = queue[0].op, dispatched[0]
            kind = op.kind
            if free > start:
                start = free
            if kind == WORK:
                if not self._start_work(op, pipe, start):
                    break
                free, done = self.free[pipe], self.done[pipe]
                continue
            end = idle_from = done if done > start else start
            source = None
            if kind == WAIT:
                if not (fired := self.fired[op.flag]):
                    break
                set_ = fired.popleft()
                end, source = set_.time + self.model.flag_latency, set_.event
                free = end = end if end > start else start
            elif kind in _SENDING:
                free = start
            elif kind == BARRIER:
                free = end
            elif kind == MODE:
                free = end = end + self.model.mask_write
            elif stall := self._stall(queue[0]):
                free = end = max(stall.until, start)
                source = stall.source
            else:
                break
            if end > idle_from:
                self.stall[pipe] += end - idle_from
            entry = queue.popleft()
            event = recorder.on_sync(entry, pipe, start, free, end, source) if recorder else None
            dispatched.popleft()
            left.append(start if kind == MODE else free)
            if kind == SET:
                self._fire(op, end, event)
            elif kind == SIGNAL:
                self.turns.signal(self, op, Stamp(end, event))
            elif kind == RELEASE:
                self._release(entry, Stamp(end, event))
        self.free[pipe], self.is_blocked[pipe] = free, bool(queue)

    def _start_work(self, op: Op, pipe: int, start: float) -> bool:
        """For the op at the head of a pipe. False if it must wait: for a unit flag, or for its turn in the chip."""
        done = self.done[pipe]
        if done > start and pipe in self.model.in_order:
            start = done
        if op.unit_flag and (start := self._unit_start(self.queues[pipe][0], start)) < 0:
            return False
        if op.is_marked and pipe == V and self.automatic.needs_barrier(op, done <= start):
            if recorder := self.recorder:
                recorder.on_pipe("automatic", self.queues[V][0], V, start, done, done, recorder.finishing[V])
            start = done
        cost = self.model.costs[op]
        if type(cost) is Duration and not (cost.stalls_load or self.turns.takes_every_op):
            if not cost.beside_load:
                self.work(op, pipe, start, cost)
                return True
            if self._knows_loads(pipe, start):
                self.work(op, pipe, start, self.loads.slowed(cost, start))
                return True
        self.turns.enqueue(self, pipe, start)
        return False

    def _knows_loads(self, pipe: int, time: float) -> bool:
        """Whether every copy from GM that starts by some time is timed, so that a pipe need not wait for its turn."""
        if self.free[_LOADING] > time or self.asked.get(_LOADING, time) > time:
            return True
        head = self.queues[_LOADING][0].op if self.is_blocked[_LOADING] else None
        return head is not None and head.kind == WAIT and head.effect.flag.src is PIPES[pipe]

    def _unit_start(self, entry: Entry, start: float) -> float:
        """When an op with the unit flag can start: once the op before has handed its first unit over. -1 if not yet."""
        op, flag, chip = entry.op, entry.op.unit_flag, self.model.chip
        assert flag
        units = self.units = self.units or Units(chip.size(Space.L0C) // chip.arch.l0c_unit)
        if (handed := units.first_handed(flag)) is None:
            return -1
        ready, source = handed.time, handed.event
        if ready > start:
            self.stall[op.pipe] += max(ready - max(start, self.done[op.pipe]), 0)
            if self.recorder:
                self.recorder.on_pipe("unit-flag", entry, op.pipe, start, ready, ready, source).source = source
        return max(ready, start)

    def work(self, op: Op, pipe: int, start: float, cost: Duration | Served) -> float:
        """Run the op at the head of a pipe, and give the time at which it is complete."""
        entry = self.queues[pipe].popleft()
        self.dispatched[pipe].popleft()
        done = self.done[pipe]
        if isinstance(cost, Served):
            free = cost.free
        else:
            free = start + cost.occupancy
            if cost.wake and (start - done > cost.idle_after or done == self.start):
                free += cost.wake
        if op.unit_flag and self.units:
            free = max(free, self.units.last_handed(op.unit_flag))
        end = free + cost.latency
        self.free[pipe] = free
        self.left[pipe].append(start)
        if end > done:
            self.busy[pipe] += end - (start if start > done else done)
            self.done[pipe] = end
        event = None
        if self.recorder:
            event = self.recorder.on_pipe("work", entry, pipe, start, free, end)
            event.cost = getattr(op.effect, "cost", None)
            event.conflict = cost.conflict
            if isinstance(cost, Served):
                event.traffic, event.line_wait = cost.traffic, cost.line_wait
                event.contention = cost.free - start - cost.own - cost.line_wait - cost.conflict
        if op.unit_flag:
            self._hand_over(op, start, free, cost.latency, event)
        if op.is_marked:
            self.automatic.complete[pipe] = Stamp(end, event)
        if op.produces:
            self.producers, self.produced = self.producers - 1, end
        if op.writes_gm and self.model.has_polls:
            self.landed[entry.number] = Stamp(end, event)
            self.turns.on_write()
        return end

    def _hand_over(self, op: Op, start: float, free: float, latency: float, event: Event | None) -> None:
        if not (op.unit_flag and op.unit_flag.flips and self.units):
            return
        self.units.flip(op.unit_flag, start, free, latency, event)
        for pipe in self.model.pipes:
            if pipe != op.pipe and self.queues[pipe] and self.queues[pipe][0].op.unit_flag:
                self.is_blocked[pipe] = pipe in self.asked


def _of_rows(entry: Entry, rows: Sequence[int]) -> Entry:
    late = entry.late
    if len(late) == 1 == len(rows):  # a core's own address, which is by far the commonest
        return Entry(entry.op, (pick(late[0], rows[0]),), entry.number)
    return Entry(entry.op, [take(column, rows) for column in late], entry.number)
