"""Cuts each pipe's time into slices that do not overlap. Every report is drawn from these."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascemu.emu import Event, Result, Timeline
from ascemu.isa import InputError, Pipe

EVENT_LIMIT = 1_000_000
"""How many events are recorded unless the user says otherwise."""

BUSY = {
    "work": "work",
    "bank-conflict": "bank conflicts",
    "contention": "waiting for HBM or L2",
    "same-line": "waiting for other cores at a line",
    "drain": "drain at a barrier",
    "latency": "latency",
}
STALLS = {
    "flag": "flag",
    "lock": "lock",
    "barrier": "barrier",
    "queue": "full queue",
    "cross-core": "another core's signal",
    "poll": "another core's write",
    "unit-flag": "unit flag",
    "mask": "mask write",
    "result": "vector result",
    "automatic": "automatic ordering",
}
UNRECORDED = "unrecorded"
CAUSES = BUSY | STALLS | {UNRECORDED: "not recorded"}
"""What a cycle can be spent on, and how reports say it."""
SENDS = ("set", "signal", "release")
DRAINS = ("barrier", "mask", "automatic")
_TINY = 1e-6


class Slice(NamedTuple):
    start: float
    end: float
    cause: str
    event: Event


Lanes = dict[tuple[int, Pipe], list[Event]]


def timeline_of(result: Result) -> Timeline:
    if not isinstance(result, Result):
        raise InputError(f"this takes the result of ascemu.run, not {type(result).__name__}")
    if result.timeline is None:
        raise InputError(f"this run has no timeline; run it with trace={EVENT_LIMIT:_}")
    return result.timeline


def lanes_of(result: Result) -> Lanes:
    """The events of each pipe of each core, in order."""
    lanes: Lanes = defaultdict(list)
    for event in timeline_of(result).events:
        lanes[event.core, event.pipe].append(event)
    return dict(sorted(lanes.items()))


def slices(events: Sequence[Event]) -> Iterator[Slice]:
    """A pipe is busy until its work is complete, so a wait stalls it only from then on.

    What is left of an instruction's latency once the next has started is hidden, and has no slice.
    """
    now = 0.0
    slowest: Event | None = None  # the work that completes last
    for event in events:
        kind, start = event.kind, event.start
        if kind == "scalar" or kind == "lead":
            yield Slice(start, event.end, "work", event)
        elif kind not in SENDS:
            if slowest and (until := min(slowest.end, start)) > now + _TINY:
                yield Slice(now, until, "latency", slowest)
            now = max(now, start)
            if kind == "work":
                yield Slice(start, event.free, "work", event)
                slowest = event if slowest is None or event.end >= slowest.end else slowest
                now = event.free
                continue
            if slowest and (until := min(slowest.end, event.end)) > now + _TINY:
                drains = kind in DRAINS
                yield Slice(now, until, "drain", event) if drains else Slice(now, until, "latency", slowest)
                now = until
            if event.end > now + _TINY:
                yield Slice(now, event.end, kind, event)
                now = event.end
    if slowest and slowest.end > now + _TINY:
        yield Slice(now, slowest.end, "latency", slowest)


def split(piece: Slice) -> Sequence[Slice]:
    """Work, with its bank conflicts and its wait for memory set apart. They are drawn last, but happen throughout."""
    start, end, cause, event = piece
    if cause != "work" or event.conflict + event.contention + event.line_wait < _TINY:
        return (piece,)
    parts = []
    for why, lost in (
        ("contention", event.contention),
        ("same-line", event.line_wait),
        ("bank-conflict", event.conflict),
    ):
        if lost >= _TINY:
            parts.append(Slice(max(end - lost, start), end, why, event))
            end = parts[-1].start
    return [Slice(start, end, "work", event), *reversed(parts)]


def left_out(result: Result) -> str:
    """What the event limit kept out of the timeline, if anything."""
    timeline = timeline_of(result)
    if not timeline.dropped:
        return ""
    kept, reach = len(timeline.events), max(event.end for event in timeline.events)
    return (
        f"Only the first {kept:,} of {kept + timeline.dropped:,} events were recorded, none of them past cycle "
        f"{round(reach):,} of {result.cycles:,}. The pipes' totals and the counts of runs are for the whole "
        "run, and all else for that part. Raise --max-events, or run a smaller size."
    )


def coverage(events: Sequence[Event], start: float, end: float, columns: int) -> tuple[list[float], list[float]]:
    """For equal columns of time: the share of each in which a pipe is busy, and that in which it is stalled."""
    busy, stalled = [0.0] * columns, [0.0] * columns
    scale = columns / max(end - start, 1)
    for piece in slices(events):
        low, high = max((piece.start - start) * scale, 0), min((piece.end - start) * scale, columns)
        shares = busy if piece.cause in BUSY else stalled
        if low < high:
            for column in range(int(low), math.ceil(high)):
                shares[column] += min(high, column + 1) - max(low, column)
    return busy, stalled
