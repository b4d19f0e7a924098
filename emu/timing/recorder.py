"""Builds one core's part of the timeline, with the links from each event to what it waited for."""

from collections import deque

from ascemu.isa import COUNTER_MODE, MASK, PIPES

from ..columns import pick
from ..decode.log import Entry
from ..decode.ops import BARRIER, GET, IDLE, MODE, PIPE_WAIT, RELEASE, SET, SIGNAL, WAIT, Op, S
from ..timeline import Event, Mask, Timeline

_KINDS = {
    SET: "set",
    SIGNAL: "signal",
    WAIT: "flag",
    BARRIER: "barrier",
    MODE: "mask",
    PIPE_WAIT: "cross-core",
    GET: "lock",
    RELEASE: "release",
}


class Recorder:
    def __init__(self, timeline: Timeline, limit: int, core: int, first: Event | None) -> None:
        self.timeline, self.limit, self.core = timeline, limit, core
        self.ahead: list[Event | None] = [first] + [None] * (len(PIPES) - 1)
        """For each pipe: the event that the next must follow."""
        self.finishing: list[Event | None] = [None] * len(PIPES)
        """For each pipe: its work that completes last."""
        self.latest = first
        self._handed: list[deque[Event]] = [deque() for _ in PIPES]
        """For each entry in a queue: the event in which dispatch handed it over."""
        self._left: list[deque[Event]] = [deque(maxlen=256) for _ in PIPES]
        self._mask = Mask()
        """As dispatch has left it."""

    def _add(self, event: Event) -> Event:
        if len(self.timeline.events) < self.limit:
            self.timeline.events.append(event)
        else:
            self.timeline.dropped += 1
            event.after = event.source = None  # or the links would keep them all
        if self.latest is None or event.end >= self.latest.end:
            self.latest = event
        return event

    def on_dispatch(
        self,
        kind: str,
        op: Op,
        number: int,
        start: float,
        end: float,
        after: Event | None = None,
        source: Event | None = None,
    ) -> Event:
        """Time of the scalar unit. `after` counts only if it held dispatch up."""
        after = after if after and end > start else self.ahead[S]
        statement = op.site.statement if op is not IDLE else None
        event = Event(kind, self.core, PIPES[S], statement, number, start, start, end, end, after, source)
        if kind == "scalar":
            self._follow_mask(op, event)
        self.ahead[S] = event
        return self._add(event)

    def on_handing_over(self, entry: Entry, pipe: int, time: float) -> None:
        self._handed[pipe].append(self.on_dispatch("scalar", entry.op, entry.number, time, time + 1))

    def _follow_mask(self, op: Op, dispatch: Event) -> None:
        if op.kind == MODE:
            changes, (bits, is_count) = op.effect.changes, self._mask
            self._mask = Mask(changes.get(MASK, bits), bool(changes.get(COUNTER_MODE, is_count)))
        elif MASK in op.uses:
            dispatch.mask = self._mask

    def leaving(self, pipe: int, back: int) -> Event | None:
        """The entry that left a queue so many entries ago."""
        return self._left[pipe][-back] if len(self._left[pipe]) >= back else None

    def last_on_pipes(self) -> Event | None:
        events = [event for event in self.ahead[1:] + self.finishing if event]
        return max(events, key=lambda event: event.end, default=None)

    def on_sync(self, entry: Entry, pipe: int, start: float, free: float, end: float, source: Event | None) -> Event:
        finishing = self.finishing[pipe]
        waited = source if source else finishing if finishing and finishing.end > start else None
        event = self.on_pipe(_KINDS[entry.op.kind], entry, pipe, start, free, end, waited if end > start else None)
        event.source = source if self.timeline.dropped == 0 else None
        return event

    def on_pipe(
        self, kind: str, entry: Entry, pipe: int, start: float, free: float, end: float, after: Event | None = None
    ) -> Event:
        """`after` is what it waited for beyond its turn on the pipe, if anything."""
        handed = self._handed[pipe][0]
        op, number, dispatched = entry.op, entry.number, handed.end
        ahead = self.ahead[pipe]
        after = after or (ahead if ahead and ahead.free >= dispatched else handed)
        event = Event(kind, self.core, PIPES[pipe], op.site.statement, number, dispatched, start, free, end, after)
        event.form, event.values = op.form, tuple(pick(column, 0) for column in entry.late)
        event.reads, event.writes = op.reads, op.writes
        event.mask = handed.mask
        if kind not in ("set", "signal", "release"):
            self.ahead[pipe] = event
        if kind not in ("unit-flag", "automatic"):
            self._handed[pipe].popleft()
            self._left[pipe].append(event)
        finishing = self.finishing[pipe]
        if kind == "work" and (finishing is None or end >= finishing.end):
            self.finishing[pipe] = event
        return self._add(event)
