"""One core in time: dispatch, and the pipes that it feeds.

Each pipe adds up its costs as far as it can. It stops at a flag that is not set yet, and at a copy to or from GM,
which must take its turn among all cores in the `Clock`.
"""

from collections import deque
from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from ascemu.isa import CACHE_LINE, PIPES, Flush, Load, Pipe, Space, TransferCost

from ..columns import pack, pick, take
from ..decode.log import Chunk, Entry
from ..decode.ops import ACCESS, BARRIER, DRAIN, MODE, POLL, SET, SIGNAL, WAIT, WAIT_SIGNAL, WORK, Op, S, V
from ..memory.gm import plain
from ..timeline import Event
from .costs import Duration, duration
from .recorder import Recorder
from .transfers import Route, Served

if TYPE_CHECKING:
    from .clock import Clock

Queued = tuple[Op, Any, float, int, Event | None]
"""An op, its late operands, the time of its dispatch, its number, and the event that handed it over."""
M, FIX = Pipe.M.slot, Pipe.FIX.slot


class Pipeline:
    """It may stand for several cores that ran the same log, until they have to be told apart."""

    def __init__(self, clock: "Clock", cores: Sequence[int], chunk: Chunk, start: float, load: float) -> None:
        self.clock, self.cores, self.load = clock, cores, load
        self.start = self.now = start
        """`now` is the time of dispatch."""
        self.position = 0
        self.is_led = False
        """Whether the scalar work before the entry at `position` has been counted."""
        self.is_starved = self.is_finished = False
        self.doubt = 0.0
        self.recorder: Recorder | None = None
        # For each pipe.
        self.free, self.done = [start] * len(PIPES), [start] * len(PIPES)
        self.busy, self.stall = [0.0] * len(PIPES), [0.0] * len(PIPES)
        self.queues: list[deque[Queued]] = [deque() for _ in PIPES]
        self.left = [deque([start] * depth, depth) for depth in clock.depths]
        """When the latest entries left the queue."""
        self.is_blocked = [False] * len(PIPES)
        self.asked: dict[int, float] = {}
        """The pipes that wait for their turn in the clock, each with the time that it asked for."""
        self.fired: dict[int, deque[tuple[float, Event | None]]] = {}
        self.units: Any = None
        self.unit_events: dict[int, Event | None] = {}
        self.producers, self.produced = 0, start
        self.cached: set[int] = set()
        self.landed: dict[int, tuple[float, Event | None]] = {}
        """When each write to GM was complete, for those who poll it."""
        self.follow(chunk)

    def follow(self, chunk: Chunk) -> None:
        self.chunk = chunk
        chunk.survey(sum(self.clock.depths[pipe] for pipe in self.clock.pipes))
        self.rows: Sequence[int] | None = None
        if len(chunk.cores) > len(self.cores):
            rows = pack([chunk.cores.index(core) for core in self.cores])
            self.rows = [rows] if isinstance(rows, int) else rows

    def part(self, rows: Sequence[int]) -> "Pipeline":
        """A pipeline of their own for some of the cores."""
        other = copy(self)
        other.cores = [self.cores[row] for row in rows]
        for name in ("free", "done", "busy", "stall", "is_blocked", "asked", "cached", "landed", "units"):
            setattr(other, name, copy(getattr(self, name)))
        other.left = [times.copy() for times in self.left]
        other.fired = {flag: times.copy() for flag, times in self.fired.items()}
        other.queues = [
            deque((op, [take(column, rows) for column in late], at, number, None) for op, late, at, number, _ in queue)
            for queue in self.queues
        ]
        other.follow(self.chunk)
        return other

    @property
    def end(self) -> float:
        return max(self.now, *self.free, *self.done)

    @property
    def ending(self) -> tuple[float, Event | None]:
        return self.end, self.recorder.latest if self.recorder else None

    def advance(self) -> None:
        """Go on until everything waits: for the clock, for another core or for more of the log."""
        queues, is_blocked = self.queues, self.is_blocked
        while True:
            moved = False
            for pipe in self.clock.pipes:
                if queues[pipe] and not is_blocked[pipe]:
                    self._run(pipe)
                    moved = True
            if moved:
                continue
            # What dispatch adds behind entries that wait changes nothing yet, and is cheaper added in bulk.
            if self.position < self.chunk.calm_until:
                for pipe in self.chunk.pipes:
                    if not queues[pipe]:
                        break
                else:
                    return
            if not self._dispatch():
                return

    # Dispatch.

    def _dispatch(self) -> bool:
        entries, position, recorder = self.chunk.entries, self.position, self.recorder
        queues, first, rows = self.queues, position, self.rows
        now, busy = self.now, 0
        is_led = self.is_led
        while position < len(entries):
            op, late, lead, number = entries[position]
            if lead and not is_led:
                if recorder:
                    recorder.on_dispatch("lead", op, number, now, now + lead)
                now += lead
                busy += lead
            is_led = True
            pipe = op.queue
            if pipe == S:
                self.now = now
                if not self._scalar(entries[position]):
                    break
                now = self.now
            else:
                queue, left = queues[pipe], self.left[pipe]
                waiting = len(queue)
                if waiting == len(left):
                    break
                if (room := left[waiting]) > now:
                    if recorder:
                        recorder.on_dispatch(
                            "queue", op, number, now, room, recorder.leaving(pipe, len(left) - len(queue))
                        )
                    self.stall[S] += room - now
                    now = room
                if op.kind == SIGNAL and len(self.cores) > 1:
                    self.clock.must_part.append(self)
                    break
                if late and rows:
                    if len(late) == 1 == len(rows):  # a core's own address, which is by far the commonest
                        late = (pick(late[0], rows[0]),)
                    else:
                        late = [take(column, rows) for column in late]
                handed = recorder.on_dispatch("scalar", op, number, now, now + 1) if recorder else None
                now += 1.0
                busy += 1
                queue.append((op, late, now, number, handed))
                if op.produces:
                    self.producers += 1
            position += 1
            is_led = False
        self.now, self.position, self.is_led = now, position, is_led
        self.busy[S] += busy
        self.is_starved = False
        if position < len(entries):
            return position > first
        return self._next_chunk() or position > first

    def _next_chunk(self) -> bool:
        following = self.chunk.next
        if len(following) > 1:
            following = [chunk for chunk in following if not set(chunk.cores).isdisjoint(self.cores)]
        if len(following) == 1:
            self.follow(following[0])
            self.position = 0
            return True
        if following:
            self.clock.must_part.append(self)
        elif not self.chunk.is_last:
            self.is_starved = True
        elif not (self.is_finished or any(self.queues)):
            self.is_finished = True
            self.clock.finish(self)
        return False

    def _scalar(self, entry: Entry) -> bool:
        """An instruction that dispatch does itself; False if it must wait for something that is not timed yet."""
        op, late, _, number = entry
        kind, recorder, clock = op.kind, self.recorder, self.clock
        cycles = 1 if number and op.site.is_timed else 0
        held: tuple[str, float, Event | None] | None = None
        if kind == WAIT:
            if not (fired := self.fired.get(op.flag)):
                return False
            time, source = fired.popleft()
            held = "flag", time + clock.flag_latency, source
        elif kind == DRAIN:
            if any(self.queues):
                return False
            held = "barrier", self.end, recorder.last_on_pipes() if recorder else None
        elif kind in (WAIT_SIGNAL, POLL) or (
            kind > WAIT_SIGNAL and getattr(op.effect, "value", 0) in ("ticks", "core")
        ):
            if len(self.cores) > 1:
                clock.must_part.append(self)
                return False
            if kind in (WAIT_SIGNAL, POLL):
                if (held := clock.released(self, op, late)) is None:
                    return False
                cycles = int(kind != POLL)
        elif kind == ACCESS:
            if isinstance(op.effect, Load) and op.effect.access.space is Space.REG:
                if self.producers:
                    return False
                held = "result", self.produced, recorder.finishing[V] if recorder else None
            else:
                cycles = self._access_cycles(op, late)
        if held:
            cause, until, source = held
            until = max(until, self.now)
            if recorder:
                recorder.on_dispatch(cause, op, number, self.now, until, source, source).form = op.form
            self.stall[S] += until - self.now
            self.now = until
        start, event = self.now, None
        self.now += cycles
        self.busy[S] += cycles
        if recorder and cycles:
            event = recorder.on_dispatch("scalar", op, number, start, self.now)
            event.form, event.values = op.form, tuple(pick(column, (self.rows or [0])[0]) for column in late)
        if kind == SET:
            self._fire(op, self.now, recorder.on_dispatch("set", op, number, self.now, self.now) if recorder else None)
        elif kind == ACCESS and clock.has_polls and not isinstance(op.effect, Load):
            self.landed[number] = self.now, event
            clock.on_write()
        elif kind == MODE and op.effect.clears_units:
            self.units = None
        return True

    def _access_cycles(self, op: Op, late: Any) -> int:
        effect, chip = op.effect, self.clock.chip
        if op.site.gm_column < 0:
            return int(chip["scalar.ub_load" if isinstance(effect, Load) else "scalar.ub_store"])
        line = plain(pick(late[op.site.gm_column], (self.rows or [0])[0])) // CACHE_LINE
        if isinstance(effect, Flush):
            held = len(self.cached)
            self.cached = set() if effect.entire else self.cached - {line}
            return 1 + (held - len(self.cached)) * int(chip["scalar.write_back"])
        is_hit = effect.cached and line in self.cached
        if effect.cached:
            self.cached.add(line)
        return int(chip["scalar.cache_hit" if is_hit else "scalar.cache_miss"])

    def _fire(self, op: Op, time: float, event: Event | None) -> None:
        fired = self.fired.get(op.flag)
        if fired is None:
            fired = self.fired[op.flag] = deque()
        fired.append((time, event))
        pipe = op.releases
        if self.is_blocked[pipe] and self.queues[pipe][0][0].kind == WAIT:
            self.is_blocked[pipe] = False

    # The pipes.

    def _run(self, pipe: int) -> None:
        queue, left, recorder, clock = self.queues[pipe], self.left[pipe], self.recorder, self.clock
        free, done = self.free[pipe], self.done[pipe]
        while queue:
            queued = queue[0]
            op, start = queued[0], queued[2]
            kind, source = op.kind, None
            if free > start:
                start = free
            if kind == WORK:
                timing: Any = op.timing or self.timing_of(op)
                if op.unit_flag and (start := self._unit_start(queued, start)) < 0:
                    break
                if timing.__class__ is Route or clock.observer:
                    clock.enqueue(self, pipe, start)
                    break
                self.work(pipe, start, timing)
                free, done = self.free[pipe], self.done[pipe]
                continue
            idle_from = end = done if done > start else start
            if kind == WAIT:
                if not (fired := self.fired.get(op.flag)):
                    break
                end, source = fired.popleft()
                end += clock.flag_latency
                free = end = end if end > start else start
            elif kind == BARRIER:
                free = end
            elif kind == MODE:
                free = end = end + clock.mask_write
            else:
                free = start  # a set or a signal holds nothing back
            if end > idle_from:
                self.stall[pipe] += end - idle_from
            event = recorder.on_sync(queued, pipe, start, free, end, source) if recorder else None
            queue.popleft()
            left.append(start if kind == MODE else free)
            if kind == SET:
                self._fire(op, end, event)
            elif kind == SIGNAL:
                clock.signal(self, op, end, event)
        self.free[pipe], self.is_blocked[pipe] = free, bool(queue)

    def timing_of(self, op: Op) -> Route | Duration:
        cost, chip = getattr(op.effect, "cost", None), self.clock.chip
        if isinstance(cost, TransferCost):
            op.timing = Route(op, chip) if op.in_gm else duration(None, chip)
        else:
            op.timing = duration(cost, chip)
        timing: Route | Duration = op.timing
        return timing

    def _unit_start(self, queued: Queued, start: float) -> float:
        """When an op with the unit flag can start: once the op before it has handed its first unit over."""
        op, unit = queued[0], queued[0].unit_flag
        assert unit
        if self.units is None:
            self.units = np.zeros((3, self.clock.chip.size(Space.L0C) // 512))
        bits, first, _ = self.units[:, unit.units]
        if (bits != unit.wants).any():
            return -1
        if (ready := float(first.max())) > start:
            self.stall[op.pipe] += max(ready - max(start, self.done[op.pipe]), 0)
            if self.recorder:
                source = self.unit_events.get(int(unit.units[first.argmax()]))
                self.recorder.on_pipe("unit-flag", queued, op.pipe, start, ready, ready, source).source = source
        return max(ready, start)

    def work(self, pipe: int, start: float, timing: Duration, served: Served | None = None) -> float:
        """Run the op at the head of a pipe, and give the time at which it is complete."""
        queued = self.queues[pipe].popleft()
        op, done, clock = queued[0], self.done[pipe], self.clock
        free, latency = (served.free, served.latency) if served else (start + timing.occupancy, timing.latency)
        if pipe == M and (start - done > clock.mad_idle or done == self.start):
            free += clock.mad_wake
        if unit := op.unit_flag:
            free = max(free, float(self.units[2, unit.units].max()))
        end = free + latency
        self.free[pipe] = free
        self.left[pipe].append(start)
        if end > done:
            self.busy[pipe] += end - (start if start > done else done)
            self.done[pipe] = end
        event = None
        if self.recorder:
            event = self.recorder.on_pipe("work", queued, pipe, start, free, end)
            event.cost, event.conflict = getattr(op.effect, "cost", None), timing.conflict
            if served:
                event.traffic, event.contention = served.traffic, served.free - start - served.own
        if unit and unit.flips:
            # The other pipe follows one unit behind. A store is done with L0C before its data reaches GM.
            lag = (free - start) / len(unit.units) + (latency if pipe == M else 0)
            self.units[:, unit.units] = [[1 - unit.wants], [start + lag], [free + lag]]
            self.unit_events.update(dict.fromkeys(unit.units.tolist(), event) if event else ())
            other = M + FIX - pipe
            self.is_blocked[other] = other in self.asked
        if op.produces:
            self.producers, self.produced = self.producers - 1, end
        if op.writes_gm and clock.has_polls:
            self.landed[queued[3]] = end, event
            clock.on_write()
        return end
