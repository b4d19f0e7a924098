"""The chip in time: it takes the cores' turns at shared things in order, and starts blocks as cores fall free.

A heap holds what wants a turn: a copy at the head of a pipe, a starved pipeline, or a *slot* that is free for the next
block. The earliest is served, and its pipeline then runs on by itself. The scheduler stops at a starved pipeline,
since what that core has yet to log could come before everything else.
"""

import heapq
from collections import deque
from collections.abc import Callable, Sequence
from math import gcd, inf
from typing import Any, NamedTuple, Protocol

from ascemu.isa import L2_BYPASS, PIPES, Chip, SignalCounter

from ..columns import Column, pack, pick
from ..cores import Layout
from ..decode.log import Chunk, Entry
from ..decode.ops import PIPE_WAIT, POLL, Op, S
from ..rendezvous import Rendezvous
from ..result import PipeTime
from ..timeline import Event, Timeline
from .costs import Duration
from .hangs import hangs
from .l2 import L2
from .model import Model, Stall, Stamp
from .pipeline import Pipeline
from .recorder import Recorder
from .transfers import BUNDLE, MemorySystem, Route, Served

SHARED_FROM = 40_000
"""Cores are only timed as one when that saves timing about this many entries, which take a fifth of a second."""
_ADMIT = -1


class Observer(Protocol):
    """Sees every op of every pipe, in order of its start."""

    def delay(self) -> float:
        """Extra cycles before an op starts."""

    def begin(self, core: int, op: Op, time: float) -> Op:
        """Gives the op as it turns out, if that depends on data."""

    def complete(self, time: float) -> float:
        """For the op just begun; gives the time at which it really completes."""


class CoreTime(NamedTuple):
    start: int
    cycles: int
    pipes: dict[str, PipeTime]


class _Slot(NamedTuple):
    """The cores that one block runs on."""

    number: int
    freed_by: Event | None


class Scheduler:
    def __init__(
        self,
        chip: Chip,
        layout: Layout,
        l2: L2,
        *,
        trace: int = 0,
        has_polls: bool = False,
        may_share: bool = False,
        is_dormant: Callable[[int], bool] = lambda core: False,
        observer: Observer | None = None,
    ) -> None:
        """`is_dormant` says whether a core whose log has run out waits for a write that is yet to come."""
        self.chip, self.layout, self.model = chip, layout, Model(chip, layout, has_polls)
        self._trace, self._may_share, self._is_dormant, self._observer = trace, may_share, is_dormant, observer
        self.takes_every_op = observer is not None
        self.timeline = Timeline() if trace else None
        self.pipelines: dict[int, Pipeline] = {}
        self._results: dict[int, CoreTime] = {}
        self._listed = [pipe for pipe in PIPES if any(pipe in core.pipes for core in chip.arch.cores.values())]
        """The pipes that the chip has. Every core's time names them all."""
        self.end = 0.0
        self.has_shared = False
        self.next_block = 0
        self._memory = MemorySystem(chip, l2, bool(trace), layout.slots)
        self._logs: dict[int, Chunk] = {}
        """Of the cores that have not started."""
        # Time, core, serial, who and pipe. Bare tuples, since the heap compares them in C.
        self._heap: list[tuple[float, int, int, Any, int]] = [
            (0.0, -1, slot, _Slot(slot, None), _ADMIT) for slot in range(layout.slots)
        ]
        self._serial = layout.slots
        self._slot_of: dict[int, int] = {}
        self._ends: dict[int, list[Stamp]] = {}
        """For each block, those of its cores that have finished."""
        self._rendezvous: Rendezvous[Stamp] = Rendezvous(layout)
        self._released: dict[tuple[int, SignalCounter], deque[Stamp]] = {}
        """The rounds of signals that no wait has taken, by core and id."""
        # Pipelines that can go on, that wait for a write, that are starved and in the heap, and that sleep.
        self._ready: dict[Pipeline, None] = {}
        self._watchers: dict[Pipeline, None] = {}
        self._hungry: set[Pipeline] = set()
        self._dormant: list[Pipeline] = []

    @property
    def next_time(self) -> float:
        return self._heap[0][0] if self._heap else inf

    @property
    def turns(self) -> int:
        """How many have been asked for."""
        return self._serial

    def add_log(self, chunk: Chunk) -> None:
        """The start of some cores' log."""
        self._logs.update(dict.fromkeys(chunk.cores, chunk))

    def backlog(self, chunk: Chunk) -> int:
        """About how many entries wait to be timed, in a log that ends with this chunk."""
        pipeline = self.pipelines.get(chunk.cores[0])
        return chunk.end - (pipeline.chunk.end if pipeline else 0)

    def catch_up(self, core: int) -> Pipeline | None:
        """A core's pipeline, taken as far through its log as it can go without its turn."""
        if core in self.pipelines:
            self._advance(self.pipelines[core])
        return self.pipelines.get(core)

    def answer(self, core: int, question: str) -> int:
        """For a core whose pipeline has reached the question."""
        if question == "ticks":
            return int(self.pipelines[core].now * self.chip["chip.counter_mhz"] / self.chip.clock_mhz)
        kind, block, subblock, mixed = self.layout.id(core)
        return self._slot_of[block] * (self.chip.arch.cores[kind].per_group if mixed else 1) + subblock

    def slot_of(self, block: int) -> int:
        return self._slot_of[block]

    def run(self, to_the_end: bool = False, until: float = inf) -> Pipeline | None:
        """Go on until the earliest core has no more log, and give that one. `to_the_end` passes such cores by."""
        heap = self._heap
        self._ready.update(dict.fromkeys(self._dormant))
        self._dormant = []
        while True:
            while self._ready:
                pipeline = next(iter(self._ready))
                del self._ready[pipeline]
                self._advance(pipeline)
            if not heap or heap[0][0] > until:
                return None
            time, _, _, who, pipe = heap[0]
            if pipe == _ADMIT:
                if self.next_block < self.layout.blocks and self.layout.block(self.next_block)[0] not in self._logs:
                    if not to_the_end:
                        return None
                    self.next_block = self.layout.blocks
                heapq.heappop(heap)
                self._admit(time, who)
            elif who.cores and pipe == S and who.is_starved and not who.chunk.next and who.now <= time:
                if not (to_the_end or self._is_dormant(who.cores[0])):
                    starved: Pipeline = who
                    return starved
                heapq.heappop(heap)
                self._hungry.discard(who)
                self._dormant.append(who)
            else:
                heapq.heappop(heap)
                if pipe == S:
                    self._hungry.discard(who)
                elif who.cores:
                    self._serve(who, pipe, time)
                self._advance(who)

    def _push(self, time: float, who: Any, pipe: int) -> None:
        self._serial += 1
        heapq.heappush(self._heap, (time, -1 if pipe == _ADMIT else who.cores[0], self._serial, who, pipe))

    def _advance(self, pipeline: Pipeline) -> None:
        if not pipeline.cores:
            return
        pipeline.advance()
        if pipeline.must_part:
            if pipeline.position < len(pipeline.chunk.entries):
                self._part(pipeline)
            else:
                row_of = {core: row for row, core in enumerate(pipeline.cores)}
                parts = ([row_of[core] for core in chunk.cores if core in row_of] for chunk in pipeline.chunk.next)
                self._part(pipeline, [rows for rows in parts if rows])
        elif pipeline.is_starved and pipeline not in self._hungry:
            self._hungry.add(pipeline)
            self._push(pipeline.now, pipeline, S)

    def _part(self, pipeline: Pipeline, parts: Sequence[Sequence[int]] = ()) -> None:
        for rows in parts or [[row] for row in range(len(pipeline.cores))]:
            part = pipeline.part(rows)
            self._adopt(part)
            for pipe, time in part.asked.items():
                self._push(time, part, pipe)
        pipeline.cores = ()

    def _adopt(self, pipeline: Pipeline) -> None:
        self.pipelines.update(dict.fromkeys(pipeline.cores, pipeline))
        self._ready[pipeline] = None

    def _admit(self, time: float, slot: _Slot) -> None:
        if self.next_block == self.layout.blocks:
            return
        self._slot_of[self.next_block] = slot.number
        for core in self.layout.block(self.next_block):
            chunk = self._logs.pop(core)
            if core in self.pipelines or core in self._results:
                continue
            shares = self._may_share and self.layout.slots == self.layout.blocks and _is_long(chunk)
            pipeline = Pipeline(self.model, self, chunk.cores if shares else [core], chunk, time)
            if self.timeline:
                pipeline.recorder = Recorder(self.timeline, self._trace, core, slot.freed_by)
            self._adopt(pipeline)
        self.next_block += 1

    def enqueue(self, pipeline: Pipeline, pipe: int, time: float) -> None:
        if self._observer:
            time += self._observer.delay()
        pipeline.asked[pipe] = time
        self._push(time, pipeline, pipe)

    def _serve(self, pipeline: Pipeline, pipe: int, time: float) -> None:
        entry, cores = pipeline.queues[pipe][0], pipeline.cores
        queued = entry.op  # the observer may replace it
        op = self._observer.begin(cores[0], queued, time) if self._observer else queued
        cost: Route | Duration | Served | None = self.model.costs[op]
        if isinstance(cost, Route):
            address = entry.late[op.site.gm_column]
            if cost.cost.bypasses_l2:
                address = pack([pick(address, row) | L2_BYPASS for row in range(len(cores))])
            first = address if isinstance(address, int) else address[0]
            if len(cores) == 1:
                served: Served | None = self._memory.serve(cost, first, cores[0], time)
            else:
                served = self._serve_together(pipeline, cost, address, time)
            cost = served and pipeline.loads.meet_copy(cost, first, time, served)
        elif isinstance(cost, Duration) and (cost.beside_load or cost.stalls_load):
            cost, stall = pipeline.loads.meet_work(cost, time)
            self._memory.hold_back(stall * len(cores) / self.layout.slots)
        if cost is None:
            return
        del pipeline.asked[pipe]
        pipeline.is_blocked[pipe] = False
        end = pipeline.work(queued, pipe, time, cost)
        if self._observer:
            pipeline.done[pipe] = max(pipeline.done[pipe], self._observer.complete(end))

    def _serve_together(self, pipeline: Pipeline, route: Route, address: Column, time: float) -> Served | None:
        """None if the cores had to part."""
        rows = range(len(pipeline.cores))
        period = route.line // gcd(address.step, route.line) if isinstance(address, range) else 1
        fan_out = self._memory.fan_out(route, address, len(rows), time)
        # Allow for a few first touches of common data, such as a weight that all cores load.
        if fan_out is None or pipeline.doubt > time / 200 + 2 * self._memory.miss:
            self._part(pipeline)
        elif 1 < period <= len(rows) // BUNDLE:  # cores at the same place in a line find the same in L2
            self._part(pipeline, [rows[first::period] for first in range(period)])
        elif served := self._memory.serve_together(route, address, len(rows), time):
            # The last core to have its turn ends the kernel. Once they are apart, none waits for another.
            served.free += max(fan_out - pipeline.fanned_out, 0)
            pipeline.fanned_out = max(fan_out, pipeline.fanned_out)
            pipeline.doubt += served.doubt
            self.has_shared = True
            return served
        else:
            size = BUNDLE if isinstance(address, range) else 1  # common data soon makes their hits differ
            self._part(pipeline, [rows[first : first + size] for first in rows[::size]])
        return None

    def signal(self, pipeline: Pipeline, op: Op, sent: Stamp) -> None:
        receivers, signals = self._rendezvous.send(pipeline.cores[0], op.effect, sent)
        last, counter = _latest(signals or [sent]), self._rendezvous.counter(pipeline.cores[0], op.effect)
        for receiver in receivers:
            self._released.setdefault((receiver, counter), deque()).append(last)
            if receiver in self.pipelines:
                self.pipelines[receiver].unblock(PIPE_WAIT)
                self._ready[self.pipelines[receiver]] = None

    def released(self, pipeline: Pipeline, entry: Entry) -> Stall | None:
        op = entry.op
        if op.kind != POLL:
            ready = self._released.get((pipeline.cores[0], op.effect.counter))
            if not ready or len(ready) <= (ahead := pipeline.waits_ahead(entry)):
                return None
            last = ready[ahead]
            del ready[ahead]
            return Stall("cross-core", last.time + self.chip["sync.cross_core_latency"], last.event)
        landed = [stamp for core, number in op.effect.writes if (stamp := self._landed(core, number))]
        if len(landed) < len(op.effect.writes):
            self._watchers[pipeline] = None
            return None
        last = _latest(landed)
        return Stall("poll", last.time + self.chip["scalar.cache_miss"], last.event)

    def _landed(self, core: int, number: int) -> Stamp | None:
        if (writer := self.pipelines.get(core)) is None:
            return None
        # A line that is still dirty lands when its core ends.
        at_end = writer.ending if writer.is_finished else None
        return writer.landed.get(number, at_end)

    def on_write(self) -> None:
        self._ready.update(self._watchers)
        self._watchers.clear()

    def finish(self, pipeline: Pipeline) -> None:
        self._sum_up(pipeline)
        self.on_write()
        for core in pipeline.cores:
            if not self.model.has_polls:
                del self.pipelines[core]
            block = self.layout.id(core).block
            ends = self._ends.setdefault(block, [])
            ends.append(pipeline.ending)
            if len(ends) == len(self.layout.kinds) and self.layout.slots < self.layout.blocks:
                last = _latest(self._ends.pop(block))
                self._push(last.time, _Slot(self._slot_of[block], last.event), _ADMIT)

    def _sum_up(self, pipeline: Pipeline) -> None:
        start, end = round(pipeline.start), round(pipeline.end)
        pipes = {}
        for pipe in self._listed:
            busy, stall = pipeline.busy[pipe.slot], pipeline.stall[pipe.slot]
            whole = min(round(busy), end - start)
            pipes[pipe.name] = PipeTime(whole, min(round(busy + stall), end - start) - whole)
        self._results.update(dict.fromkeys(pipeline.cores, CoreTime(start, end - start, pipes)))
        if pipeline.end >= self.end:
            self.end = pipeline.end
            if self.timeline and pipeline.recorder:
                self.timeline.last = pipeline.recorder.latest

    def time_of(self, core: int) -> CoreTime:
        """All zeros for one that never started."""
        return self._results.get(core) or CoreTime(0, 0, {pipe.name: PipeTime() for pipe in self._listed})

    def close(self) -> None:
        """Time what is left. Cores that never finish count up to where they stand."""
        self.run(to_the_end=True)
        for pipeline in dict.fromkeys(self.pipelines.values()):
            if not pipeline.is_finished:
                self._sum_up(pipeline)
                if self.timeline:
                    self.timeline.hangs += hangs(pipeline)

    @property
    def time_us(self) -> float:
        overhead = self.chip["launch.overhead_us"] + self.chip["launch.per_block_us"] * (self.layout.slots - 1)
        if len(set(self.layout.kinds)) > 1:
            overhead += self.chip["launch.mixed_us"]
        return round(round(self.end) / self.chip.clock_mhz + overhead, 4)


def _latest(stamps: Sequence[Stamp]) -> Stamp:
    return max(stamps, key=lambda stamp: stamp.time)


def _is_long(chunk: Chunk) -> bool:
    """Whether timing a log once for all its cores is worth the small loss of accuracy."""
    saved, todo = 0, [chunk]
    while todo and saved < SHARED_FROM:
        chunk = todo.pop()
        saved += len(chunk.entries) * (len(chunk.cores) - 1)
        todo += chunk.next if len(chunk.cores) > 1 else ()
    return saved >= SHARED_FROM
