"""A timeline in the Chrome trace format, which Perfetto and chrome://tracing read."""

import heapq
import json
import math
from collections.abc import Iterator
from itertools import repeat
from operator import itemgetter
from typing import Any

from ascemu.emu import Event, Result
from ascemu.isa import Statement

from .describe import Operands, awaited, blame, event_name, stack
from .slices import BUSY, CAUSES, SENDS, Slice, lanes_of, left_out, slices

_WAITS = ("flag", "lock", "cross-core", "poll", "unit-flag")
_COLOURS = {"latency": "rail_idle", "drain": "rail_idle", "work": "thread_state_running"}
Record = dict[str, Any]


def trace_text(result: Result) -> Iterator[str]:
    """The file in pieces, an event on each line."""
    about = {"kernel": result.kernel.name, "chip": result.chip.name, "clock_mhz": result.chip.clock_mhz}
    about |= {"cycles": result.cycles, "left_out": left_out(result)}
    if result.chip.caveat:
        about["timing_caveat"] = result.chip.caveat
    yield f'{{"displayTimeUnit":"ns","otherData":{json.dumps(about)},"traceEvents":['
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    for index, record in enumerate(_Tracer(result).records()):
        yield (",\n" if index else "\n") + encode(record)
    yield "\n]}\n"


class _Tracer:
    def __init__(self, result: Result) -> None:
        self.result, self.operands, self.lanes = result, Operands(result), lanes_of(result)
        self.scale = 1000 / result.chip.clock_mhz
        self._sources: dict[Statement | None, Record] = {None: {}}
        waits = [event for events in self.lanes.values() for event in events if event.kind in _WAITS and event.source]
        self.arrows = {wait: number for number, wait in enumerate(waits, 1)}
        self.taken: dict[Event | None, list[int]] = {}
        for wait, number in self.arrows.items():
            self.taken.setdefault(wait.source, []).append(number)

    def _time(self, cycles: float) -> float:
        """Microseconds. Viewers count whole nanoseconds, and would make neighbours overlap by rounding them apart."""
        return round(cycles * self.scale) / 1000

    def records(self) -> Iterator[Record]:
        for core in dict.fromkeys(core for core, _ in self.lanes):
            process = {"ph": "M", "pid": core + 1, "tid": 0, "ts": 0, "cat": "__metadata"}
            yield process | {"name": "process_name", "args": {"name": self.result.cores[core].name}}
            yield process | {"name": "process_sort_index", "args": {"sort_index": core}}
        streams: list[Iterator[Record]] = []
        for (core, pipe), events in self.lanes.items():
            # Thread ids are unique over all processes, as on Linux, which some viewers rely on.
            lane = {"pid": core + 1, "tid": 1_000_000 + 10 * core + pipe.slot}
            about = lane | {"ph": "M", "ts": 0, "cat": "__metadata"}
            yield about | {"name": "thread_name", "args": {"name": pipe.name}}
            yield about | {"name": "thread_sort_index", "args": {"sort_index": pipe.slot}}
            streams += [map(self._slice, slices(events), repeat(lane)), self._markers(events, lane)]
        # In order of time, since some viewers drop an arrow whose end they read before its start.
        yield from heapq.merge(*streams, key=itemgetter("ts"))

    def _source(self, statement: Statement | None) -> Record:
        if statement and statement not in self._sources:
            at, *callers = stack(statement.location)
            self._sources[statement] = {"line": at.file_line, "source": at.text.strip()[:200]}
            if callers:
                self._sources[statement]["from"] = " < ".join(caller.file_line for caller in callers)
        return self._sources[statement]

    def _slice(self, piece: Slice, lane: Record) -> Record:
        event, name = piece.event, event_name(piece.event)
        start, end = self._time(piece.start), self._time(piece.end)
        length = round(end - start, 3)
        if start + length > end:  # readers add the two as floats
            length -= 2 * math.ulp(end)
        args: Record = {"cycle": round(piece.start, 1), "cycles": round(piece.end - piece.start, 1)}
        if event.kind == "lead":
            args["before"] = self._source(event.statement).get("line", "the end")
        else:
            args |= self._source(event.statement)
        if piece.cause not in BUSY:
            what, source = awaited(event)
            name, args["waits_for"] = f"stall: {what}", blame(piece.cause, what, source, self.result.kernel)
        elif piece.cause != "work":
            name = CAUSES[piece.cause]
        elif event.form:
            lost = {"bank_conflict_cycles": event.conflict, "contention_cycles": event.contention}
            lost["same_line_cycles"] = event.line_wait
            args |= {key: round(cycles, 1) for key, cycles in lost.items() if cycles >= 0.05}
            args["operands"] = self.operands.text(event)
            if traffic := event.traffic:
                args |= {"bytes": traffic.size, "l2_hits": traffic.hits, "l2_misses": traffic.misses}
        kind = {"cat": "busy" if piece.cause in BUSY else "stall", "cname": _COLOURS.get(piece.cause, "bad")}
        return {"name": name, "ph": "X", "ts": start, "dur": length, **lane, **kind, "args": args}

    def _markers(self, events: list[Event], lane: Record) -> Iterator[Record]:
        """An arrow needs a slice at each end: one of no length where a flag fires, and where its wait is over."""
        marked = (event for event in events if event.kind in SENDS or event in self.taken or event in self.arrows)
        time = -1.0
        for event in sorted(marked, key=_moment):
            # Chrome's DevTools find an arrow's slice by its time alone, so markers stand a picosecond apart.
            time = max(self._time(_moment(event)), round(time + 1e-6, 6))
            at = {"cat": "sync", "ts": time, **lane}
            args = {"cycle": round(_moment(event), 1), **self._source(event.statement)}
            yield {"name": event_name(event), "ph": "X", "dur": 0, **at, "args": args}
            if event in self.arrows:
                yield {"name": "flag", "ph": "f", "bp": "e", "id": self.arrows[event], **at}
            for arrow in self.taken.get(event, ()):
                yield {"name": "flag", "ph": "s", "id": arrow, **at}


def _moment(event: Event) -> float:
    """Work hands its first unit over before it ends."""
    return event.start if event.kind == "work" else event.end
