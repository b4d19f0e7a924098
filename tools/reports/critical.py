"""The critical path: the chain of instructions, each waiting for the one before, that sets the run's length."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from ascemu.emu import Result
from ascemu.isa import CoreKind, Pipe, Statement

from .accounting import whole
from .slices import BUSY, CAUSES, DRAINS, SENDS, Slice, split, timeline_of

SCALAR_CODE = "scalar"
PATH_CAUSES = CAUSES | {
    SCALAR_CODE: "scalar code",
    "flag": "flag latency",
    "lock": "lock latency",
    "cross-core": "signal latency",
    "poll": "seeing a write",
}


class Link(NamedTuple):
    """All the path's time on one statement for one cause."""

    kind: CoreKind
    pipe: Pipe
    statement: Statement | None
    cause: str

    def to_dict(self) -> dict[str, Any]:
        at = self.statement and self.statement.location.to_dict()
        return {"core": str(self.kind), "pipe": self.pipe.name, "cause": self.cause, "location": at}


class CriticalPath:
    """Past the event limit it ends at the last event that was recorded."""

    def __init__(self, result: Result) -> None:
        self.slices = _walk(result)
        """In order of time, from cycle 0 and without a gap."""
        self.cycles = round(self.slices[-1].end) if self.slices else 0
        shares: dict[Link, float] = defaultdict(float)
        self.visits: Counter[Statement | None] = Counter()
        for start, end, cause, event in self.slices:
            cause = SCALAR_CODE if event.kind == "lead" else cause
            shares[Link(result.cores[event.core].id.kind, event.pipe, event.statement, cause)] += end - start
            self.visits[event.statement] += event.kind == "work" and cause == "work"
        self.links = whole(shares, self.cycles)

    def by_pipe(self) -> Counter[tuple[CoreKind, Pipe]]:
        """Without the time that flags and signals take to arrive."""
        found: Counter[tuple[CoreKind, Pipe]] = Counter()
        for link, cycles in self.links.items():
            if link.cause in BUSY or link.cause == SCALAR_CODE:
                found[link.kind, link.pipe] += cycles
        return found

    def of(self, cause: str) -> int:
        return sum(cycles for link, cycles in self.links.items() if link.cause == cause)

    def to_dict(self) -> dict[str, Any]:
        links = [link.to_dict() | {"cycles": cycles} for link, cycles in self.links.most_common()]
        return {"cycles": self.cycles, "links": links}


def _walk(result: Result) -> list[Slice]:
    timeline = timeline_of(result)
    event = timeline.last
    if timeline.dropped or event is None:
        event = max(timeline.events, key=lambda event: event.end, default=None)
    path: list[Slice] = []
    now = event.end if event else 0
    drained = None  # the barrier that the walk has just passed
    while event:
        before, kind = event.after, event.kind
        if kind in ("work", "scalar", "lead"):
            start, free = min(event.start, now), min(event.free, now)
            if now > free:
                path.append(Slice(free, now, "drain", drained) if drained else Slice(free, now, "latency", event))
            if free > start:
                path += reversed(split(Slice(start, free, "work", event)))
            drained = None
        else:
            # A wait is on the path only from the moment at which its cause was over.
            start = min(now, before.end if before and event.end > event.start else event.start)
            if now > start:
                path.append(Slice(start, now, "flag" if kind in SENDS else kind, event))
            is_drain = kind in DRAINS and before and before.pipe is event.pipe
            drained = event if is_drain and event.end > event.start else None
        now, event = start, before
    return path[::-1]
