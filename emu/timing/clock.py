"""The chip in time: it takes the cores' turns at shared things in order, and starts blocks as cores fall free."""

import heapq
from collections import deque
from collections.abc import Callable, Sequence
from math import gcd
from typing import Any, Protocol

from ascemu.isa import AIC, PIPES, PIPES_OF, Chip

from ..columns import Column, pick
from ..cores import Layout, Rendezvous
from ..decode.log import Chunk
from ..decode.ops import POLL, Op, S
from ..memory.gm import LINE
from ..result import PipeTime
from ..timeline import Event, Timeline
from .costs import Duration
from .l2 import L2
from .pipeline import Pipeline
from .recorder import Recorder
from .transfers import BUNDLE, MemorySystem, Route, Served

SHARED_FROM = 40_000
"""Cores are only timed as one when that saves timing about this many entries, which take a fifth of a second."""
_ADMIT = -1
_NO_CONFLICT = Duration(0, 0)

Held = tuple[str, float, Event | None]


class Observer(Protocol):
    """Sees every op of every pipe, in order of its start."""

    def delay(self) -> float:
        """Extra cycles before an op starts."""

    def begin(self, core: int, op: Op, late: Any, number: int, time: float) -> Op:
        """Gives the op as it turns out, if that depends on data."""

    def complete(self, time: float) -> float:
        """For the op just begun; gives the time at which it really completes."""


def slots_for(layout: Layout, chip: Chip) -> int:
    """How many blocks run at once."""
    return min(layout.blocks, chip.cores(AIC if layout.is_mixed else layout.kinds[0]))


class Clock:
    def __init__(self, chip: Chip, layout: Layout, l2: L2, trace: int = 0, has_polls: bool = False) -> None:
        self.chip, self.layout, self.trace, self.has_polls = chip, layout, trace, has_polls
        self.timeline = Timeline() if trace else None
        self.observer: Observer | None = None
        self.may_share = self.has_shared = False
        self.is_dormant: Callable[[int], bool] = lambda core: False
        """Whether a core whose log has run out is known to wait for a write that is yet to come."""
        self.pipes = sorted({pipe.slot for kind in layout.kinds for pipe in PIPES_OF[kind]} - {S})
        self.depths = [int(chip.get(f"queue.{pipe.name}", 1)) for pipe in PIPES]
        self.flag_latency, self.mask_write = float(chip["sync.flag_latency"]), float(chip["sync.mask_write"])
        self.mad_idle, self.mad_wake = chip["path.mad.idle_after"], chip["path.mad.wake"]
        self.slots = slots_for(layout, chip)
        self.pipelines: dict[int, Pipeline] = {}
        self.must_part: list[Pipeline] = []
        self.results: dict[int, tuple[int, int, dict[str, PipeTime]]] = {}
        self.end = 0.0
        self._memory = MemorySystem(chip, l2, bool(trace))
        self._logs: dict[int, Chunk] = {}
        self._heap: list[tuple[float, int, int, Any, int]] = [
            (0.0, -1, slot, (slot, None), _ADMIT) for slot in range(self.slots)
        ]
        self._serial = self.slots
        self.next_block = 0
        self._slot_of: dict[int, int] = {}
        self._ends: dict[int, list[tuple[float, Event | None]]] = {}
        self._rendezvous: Rendezvous[tuple[float, Event | None]] = Rendezvous(layout)
        self._released: dict[tuple[int, int], deque[tuple[float, Event | None]]] = {}
        self._watchers: dict[Pipeline, None] = {}
        self._ready: dict[Pipeline, None] = {}
        self._hungry: set[Pipeline] = set()
        self._dormant: list[Pipeline] = []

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
        return self._slot_of[block] * (2 if mixed and kind is not AIC else 1) + subblock

    def run(self, to_the_end: bool = False, until: float = float("inf")) -> Pipeline | None:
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
                self._admit(time, *who)
            elif who.cores and pipe == S and who.is_starved and not who.chunk.next and who.now <= time:
                if not (to_the_end or self.is_dormant(who.cores[0])):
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
        if self.must_part:
            self.must_part.clear()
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

    def _admit(self, time: float, slot: int, after: Event | None) -> None:
        if self.next_block == self.layout.blocks:
            return
        self._slot_of[self.next_block] = slot
        for core in self.layout.block(self.next_block):
            chunk, kind = self._logs.pop(core), self.layout.id(core).kind
            if core in self.pipelines or core in self.results:
                continue
            running, there_are = self.slots * self.layout.kinds.count(kind), self.chip.cores(kind)
            load = 1 + self.chip["gm.full_load_slowdown"] * (running - 1) / max(there_are - 1, 1)
            shares = self.may_share and self.slots == self.layout.blocks and _is_long(chunk)
            pipeline = Pipeline(self, chunk.cores if shares else [core], chunk, time, load)
            if self.timeline:
                pipeline.recorder = Recorder(self.timeline, self.trace, core, after)
            self._adopt(pipeline)
        self.next_block += 1

    def enqueue(self, pipeline: Pipeline, pipe: int, time: float) -> None:
        """Ask for a turn for the op at the head of a pipe."""
        if self.observer:
            time += self.observer.delay()
        pipeline.asked[pipe] = time
        self._push(time, pipeline, pipe)

    def _serve(self, pipeline: Pipeline, pipe: int, time: float) -> None:
        op, late, _, number, _ = pipeline.queues[pipe][0]
        cores, timing, served = pipeline.cores, op.timing, None
        if self.observer:
            turned_out = self.observer.begin(cores[0], op, late, number, time)
            timing = turned_out.timing or pipeline.timing_of(turned_out)
        if timing.__class__ is Route:
            address = late[op.site.gm_column]
            if len(cores) == 1:
                served = self._memory.serve(timing, pick(address, 0), time, pipeline.load)
            elif (served := self._serve_together(pipeline, timing, address, time)) is None:
                return
        del pipeline.asked[pipe]
        pipeline.is_blocked[pipe] = False
        end = pipeline.work(pipe, time, _NO_CONFLICT if served else timing, served)
        if self.observer:
            pipeline.done[pipe] = max(pipeline.done[pipe], self.observer.complete(end))

    def _serve_together(self, pipeline: Pipeline, route: Route, address: Column, time: float) -> Served | None:
        """None if the cores had to part."""
        rows = range(len(pipeline.cores))
        period = LINE // gcd(address.step, LINE) if isinstance(address, range) else 1
        # Allow for a few first touches of common data, such as a weight that all cores load.
        if pipeline.doubt > time / 200 + 2 * self._memory.miss:
            self._part(pipeline)
        elif 1 < period <= len(rows) // BUNDLE:  # cores at the same place in a line find the same in L2
            self._part(pipeline, [rows[first::period] for first in range(period)])
        elif served := self._memory.serve_together(route, address, len(rows), time, pipeline.load):
            pipeline.doubt += served.doubt
            self.has_shared = True
            return served
        else:
            size = BUNDLE if isinstance(address, range) else 1  # common data soon makes their hits differ
            self._part(pipeline, [rows[first : first + size] for first in rows[::size]])
        return None

    def signal(self, pipeline: Pipeline, op: Op, time: float, event: Event | None) -> None:
        receivers, signals = self._rendezvous.send(pipeline.cores[0], op.effect, (time, event))
        last = max(signals, key=lambda signal: signal[0], default=(0.0, None))
        for receiver in receivers:
            self._released.setdefault((receiver, op.effect.id), deque()).append(last)
            if receiver in self.pipelines:
                self._ready[self.pipelines[receiver]] = None

    def released(self, pipeline: Pipeline, op: Op, writes: Sequence[tuple[int, int]]) -> Held | None:
        """When a wait for other cores ends, if that is known yet."""
        if op.kind != POLL:
            if not (ready := self._released.get((pipeline.cores[0], op.effect.id))):
                return None
            time, event = ready.popleft()
            return "cross-core", time + self.chip["sync.cross_core_latency"], event
        times = [self._landed(core, number) for core, number in writes]
        if None in times:
            self._watchers[pipeline] = None
            return None
        time, event = max(filter(None, times), key=lambda landed: landed[0])
        return "poll", time + self.chip["scalar.cache_miss"], event

    def _landed(self, core: int, number: int) -> tuple[float, Event | None] | None:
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
            if not self.has_polls:
                del self.pipelines[core]
            block = self.layout.id(core).block
            ends = self._ends.setdefault(block, [])
            ends.append(pipeline.ending)
            if len(ends) == len(self.layout.kinds) and self.slots < self.layout.blocks:
                time, event = max(self._ends.pop(block), key=lambda end: end[0])
                self._push(time, (self._slot_of[block], event), _ADMIT)

    def _sum_up(self, pipeline: Pipeline) -> None:
        start, end = round(pipeline.start), round(pipeline.end)
        pipes = {}
        for pipe, busy, stall in zip(PIPES, pipeline.busy, pipeline.stall, strict=True):
            whole = min(round(busy), end - start)
            pipes[pipe.name] = PipeTime(whole, min(round(busy + stall), end - start) - whole)
        self.results.update(dict.fromkeys(pipeline.cores, (start, end - start, pipes)))
        if pipeline.end >= self.end:
            self.end = pipeline.end
            if self.timeline and pipeline.recorder:
                self.timeline.last = pipeline.recorder.latest

    def close(self) -> None:
        """Time what is left. Cores that never finish count up to where they stand."""
        self.run(to_the_end=True)
        for pipeline in dict.fromkeys(self.pipelines.values()):
            if not pipeline.is_finished:
                self._sum_up(pipeline)

    @property
    def time_us(self) -> float:
        overhead = self.chip["launch.overhead_us"] + self.chip["launch.per_block_us"] * (self.slots - 1)
        return round(round(self.end) / self.chip.clock_mhz + overhead, 4)


def _is_long(chunk: Chunk) -> bool:
    """Whether timing a log once for all its cores is worth the small loss of accuracy."""
    saved, todo = 0, [chunk]
    while todo and saved < SHARED_FROM:
        chunk = todo.pop()
        saved += len(chunk.entries) * (len(chunk.cores) - 1)
        todo += chunk.next if len(chunk.cores) > 1 else ()
    return saved >= SHARED_FROM
