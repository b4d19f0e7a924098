"""How much of each resource a run used, against its peak, and which one bounds it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascemu.emu import Event, Result
from ascemu.isa import CoreKind, Pipe, Statement, costs

from .critical import CriticalPath
from .hangs import is_deadlocked
from .slices import Lanes, timeline_of

SATURATED = 0.75
"""The share of its peak from which a memory counts as the bound."""


@dataclass
class Use:
    """What all recorded runs of one statement of a pipe came to."""

    kind: CoreKind
    pipe: Pipe
    runs: int = 0
    occupancy: float = 0
    conflict: float = 0
    contention: float = 0
    line_wait: float = 0
    bytes: int = 0
    bursts: int = 0
    unaligned: int = 0
    hits: int = 0
    misses: int = 0
    bypasses: bool = False
    reads_gm: bool = False
    address: int = 0
    """In GM, of its latest run."""
    shapes: dict[costs.VectorCost, int] = field(default_factory=dict)
    """How often it ran with each set of addresses and strides."""


@dataclass
class _Work:
    """Of one pipe."""

    amount: float = 0
    """Bytes or operations."""
    ideal: float = 0
    """The cycles that it takes at the pipe's peak."""


class Resource(NamedTuple):
    name: str
    amount: float
    """Over the time that cores ran: for a pipe on average for a core, and for a memory on the whole chip."""
    peak: float
    unit: str

    @property
    def share(self) -> float:
        return self.amount / self.peak if self.peak else 0

    def __str__(self) -> str:
        return f"{figure(self.amount)} of {figure(self.peak)} {self.unit} ({self.share:.0%})"

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "amount": round(self.amount, 3), "peak": round(self.peak, 3), "unit": self.unit}


class Roof(NamedTuple):
    """One unit's point on the roofline. Its peak is for this kernel's instructions, on all the chip's cores."""

    name: str
    operations: int
    per_byte: float | None
    """Of the traffic between GM and its kind of core; None if there is none."""
    gops: float
    peak_gops: float


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def pipe_name(result: Result, kind: CoreKind, pipe: Pipe) -> str:
    return f"{result.chip.arch.cores[kind].noun} {pipe.name}" if len(result.kernel.code) > 1 else pipe.name


class Resources:
    def __init__(self, result: Result, lanes: Lanes, path: CriticalPath) -> None:
        self.result, chip = result, result.chip
        self.uses: dict[Statement, Use] = {}
        self.cycles = max(path.cycles, 1)
        """How far the timeline reaches."""
        self.core_time: dict[CoreKind, float] = defaultdict(float)
        """The recorded cycles of all cores of a kind."""
        self.evicted = self.hbm_time = 0.0
        self._work: dict[tuple[CoreKind, Pipe], _Work] = defaultdict(_Work)
        reach: dict[int, float] = {}
        for (core, pipe), events in lanes.items():
            kind = result.cores[core].id.kind
            reach[core] = max(reach.get(core, 0), max(event.end for event in events))
            work = self._work[kind, pipe]
            if pipe is Pipe.S:
                work.ideal += sum(event.end - event.start for event in events if event.kind in ("scalar", "lead"))
                continue
            for event in events:
                if event.kind == "work" and event.statement:
                    self._count(event, self.uses.setdefault(event.statement, Use(kind, pipe)), work)
        for core, end in reach.items():
            self.core_time[result.cores[core].id.kind] += end - result.cores[core].start
        self._giga = chip.clock_mhz / 1000
        moved = sum(use.bytes for use in self.uses.values())
        hbm_peak = chip["gm.hbm_gbps"]
        self.hbm = Resource("HBM", self.hbm_time / self.cycles * hbm_peak, hbm_peak, "GB/s")
        """Its time, as reads: evictions and scattered bursts cost more than their bytes."""
        self.l2 = Resource("L2", moved / self.cycles * self._giga, chip["gm.l2_gbps"], "GB/s")
        self.pipes = {key: self._pipe(*key) for key, work in self._work.items() if work.ideal}
        self.bound, self.why = self._bound(path)

    def _count(self, event: Event, use: Use, work: _Work) -> None:
        cost, chip, occupancy = event.cost, self.result.chip, event.free - event.start
        use.runs += 1
        use.occupancy += occupancy
        if isinstance(cost, costs.VectorCost):
            use.conflict += event.conflict
            use.shapes[cost] = use.shapes.get(cost, 0) + 1
            work.amount += cost.operations
            work.ideal += occupancy - event.conflict
        elif isinstance(cost, costs.FunctionCost):
            work.amount += cost.operations
            work.ideal += occupancy
        elif isinstance(cost, costs.ThreadCost):
            work.ideal += occupancy
        elif isinstance(cost, costs.PathCost):
            work.amount += cost.operations if event.pipe in (Pipe.M, Pipe.V) else cost.amount
            work.ideal += cost.amount / chip[f"path.{cost.path}.rate"]
        elif isinstance(cost, costs.TransferCost) and (traffic := event.traffic):
            work.amount += cost.chip_bytes or traffic.size
            work.ideal += (cost.chip_bytes or traffic.size) / chip[f"port.{cost.port}.rate"]
            use.contention += event.contention
            use.line_wait += event.line_wait
            use.bytes += traffic.size
            use.bursts += len(cost.starts)
            use.unaligned += not traffic.aligned
            use.hits += traffic.hits
            use.misses += traffic.misses
            use.bypasses, use.reads_gm, use.address = traffic.bypass, not traffic.is_write, traffic.address
            self.evicted += traffic.evicted
            self.hbm_time += traffic.in_hbm

    def _pipe(self, kind: CoreKind, pipe: Pipe) -> Resource:
        work, name = self._work[kind, pipe], pipe_name(self.result, kind, pipe)
        if not work.amount:
            return Resource(name, work.ideal / self.core_time[kind], 1, "issue slots a cycle")
        unit = "operations a cycle" if pipe in (Pipe.M, Pipe.V) else "bytes a cycle"
        return Resource(name, work.amount / self.core_time[kind], work.amount / work.ideal, unit)

    def _bound(self, path: CriticalPath) -> tuple[Resource | None, str]:
        """A memory that is nearly saturated, or else the pipe that has most of the critical path; and the reason."""
        memory = max(self.hbm, self.l2, key=lambda resource: resource.share)
        if memory.share >= SATURATED:
            return memory, "it is nearly saturated"
        for key, cycles in path.by_pipe().most_common():
            if key in self.pipes:
                return self.pipes[key], f"it has {cycles / path.cycles:.0%} of the critical path, the most of any pipe"
        return None, ""

    def all(self) -> list[Resource]:
        return [resource for resource in (self.hbm, self.l2, *self.pipes.values()) if resource.amount]

    def roofline(self) -> list[Roof]:
        roofs = []
        for (kind, pipe), work in self._work.items():
            if pipe in (Pipe.M, Pipe.V) and (operations := work.amount):
                moved = sum(use.bytes for use in self.uses.values() if use.kind is kind)
                peak = operations / work.ideal * self.result.chip.cores(kind) * self._giga
                per_byte = operations / moved if moved else None
                noun = self.result.chip.arch.cores[kind].noun
                roofs.append(Roof(noun, int(operations), per_byte, operations / self.cycles * self._giga, peak))
        return roofs


def block_slots(result: Result) -> int:
    """How many blocks the chip can run at once."""
    kinds = {core.id.kind for core in result.cores}
    return min(result.chip.cores(kind) for kind in kinds or result.chip.arch.cores)


def has_finished(result: Result) -> bool:
    return not (is_deadlocked(result) or any(core.stopped_at for core in result.cores))


def is_whole(result: Result) -> bool:
    return not timeline_of(result).dropped
