"""The page's timeline: a lane for each pipe of each core, with its slices packed as numbers."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ascemu.emu import Event, Hang
from ascemu.isa import Pipe, Statement

from ..analysis import Analysis
from ..describe import Operands, amount, awaited, ending_verb, hang_text
from ..slices import BUSY, CAUSES, Slice, slices, split
from .source import Json, Source

SLICE_LIMIT = 300_000
LANE_LIMIT = 3000
TICKS = 10
"""Times are whole tenths of a cycle, which keeps the file small."""
_HUNG = "hung"
_CAUSES = CAUSES | {_HUNG: "never ends"}
_PAST_THE_END = 1.25
"""Waits that never end are drawn on past the run, so that the last to begin shows too."""


class _Numbered(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class _Drawn(NamedTuple):
    start: float
    end: float
    cause: str
    statement: Statement | None
    text: str
    source: Event | None = None
    """What ended a stall."""


class DrawnLanes:
    def __init__(self, profile: Analysis, source: Source, limit: int) -> None:
        self.profile, self.source, self.result = profile, source, profile.result
        self.notes: list[str] = []
        self.until = float("inf")
        """No slice that starts from here on is drawn."""
        self._hangs = {(hang.core, hang.pipe): hang for hang in profile.hangs}
        self._horizon = max(self.result.cycles * _PAST_THE_END, 10)
        self._slices = self._chosen(limit)
        self.numbers = {key: index for index, key in enumerate(self._slices)}
        self._operands = Operands(self.result)
        self._texts, self._statements = _Numbered({"": 0}), _Numbered({None: 0})

    def span(self, of: Event | Hang) -> Json | None:
        """Where it is drawn, if it is. An instruction's latency is left out, since later ones are drawn over it."""
        if (of.core, of.pipe) not in self.numbers or (isinstance(of, Event) and of.start >= self.until):
            return None
        end = of.free if isinstance(of, Event) else self._horizon
        return {"lane": self.numbers[of.core, of.pipe], "start": of.start, "end": end}

    def to_dict(self) -> Json:
        lanes = [self._packed(*key) for key in self._slices]
        return {
            "ticks": TICKS,
            "causes": [
                {"key": key, "name": name, "isBusy": key in BUSY, "verb": ending_verb(key)}
                for key, name in _CAUSES.items()
            ],
            "lanes": lanes,
            "pathSpans": self._path(),
            "statements": [
                {"name": it.name, "at": self.source.telling_link(it.location)} if isinstance(it, Statement) else None
                for it in self._statements
            ],
            "texts": list(self._texts),
        }

    def _chosen(self, limit: int) -> dict[tuple[int, Pipe], list[Slice]]:
        hung = {core for core, _ in self._hangs}
        keys = sorted(self.profile.lanes.keys() | self._hangs.keys(), key=lambda key: (key[0] not in hung, key))
        if len(keys) > LANE_LIMIT:
            self.notes.append(f"The timeline shows {LANE_LIMIT:,} of {len(keys):,} pipes.")
        lanes = {
            key: [part for piece in slices(self.profile.lanes.get(key, ())) for part in split(piece)]
            for key in sorted(keys[:LANE_LIMIT])
        }
        if (count := sum(map(len, lanes.values()))) > limit:
            self.until = sorted(piece.start for own in lanes.values() for piece in own)[limit]
            lanes = {key: [piece for piece in own if piece.start < self.until] for key, own in lanes.items()}
            self.notes.append(
                f"The timeline stops at cycle {self.until:,.0f}: it draws at most {limit:,} slices, and the run has "
                f"{count:,}. The tables count them all, and --trace writes them all."
            )
        return lanes

    def _drawn(self, core: int, pipe: Pipe) -> Iterator[_Drawn]:
        for start, end, cause, event in self._slices[core, pipe]:
            if event.kind == "lead":
                yield _Drawn(start, end, cause, None, "")
            elif cause in BUSY:
                text = f"{amount(event)}\n{self._operands.text(event)}".strip()
                yield _Drawn(start, end, cause, event.statement, text)
            else:
                text = self.source.stall_text(cause, *awaited(event))
                yield _Drawn(start, end, cause, event.statement, text, event.source)
        if hang := self._hangs.get((core, pipe)):
            yield _Drawn(hang.start, self._horizon, _HUNG, hang.statement, hang_text(hang))

    def _packed(self, core: int, pipe: Pipe) -> Json:
        """Six numbers for each slice: the gap before it, its length, cause, statement, text, and what it waited for.

        The last is 0, or counts from 1 among the arrows. Each of those has three: a lane, a time and a statement.
        """
        numbers: list[int] = []
        arrows: list[int] = []
        now, causes = 0, list(_CAUSES)
        for start, end, cause, statement, text, source in self._drawn(core, pipe):
            first, last, arrow = max(round(start * TICKS), now), round(end * TICKS), 0
            if source and (source.core, source.pipe) in self.numbers:
                fired = round(min(source.end, end) * TICKS)
                arrows += [self.numbers[source.core, source.pipe], fired, self._statements[source.statement]]
                arrow = len(arrows) // 3
            numbers += [first - now, max(last - first, 0), causes.index(cause)]
            numbers += [self._statements[statement], self._texts[text], arrow]
            now = max(last, first)
        return {"core": self.result.cores[core].name, "pipe": pipe.name, "slices": numbers, "arrows": arrows}

    def _path(self) -> list[list[int]]:
        """The critical path, as a lane, a start and an end for each stretch."""
        spans: list[list[int]] = []
        for start, end, _, event in self.profile.path.slices:
            lane = self.numbers.get((event.core, event.pipe))
            if lane is not None and start < self.until:
                if spans and spans[-1][0] == lane:
                    spans[-1][2] = round(end * TICKS)
                else:
                    spans.append([lane, round(start * TICKS), round(end * TICKS)])
        return spans
