"""The HTML report: one file with its data, style and scripts, which asks nothing of the network."""

import base64
import hashlib
import html
import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from heapq import nsmallest
from pathlib import Path
from typing import Any

from ascemu.emu import Event
from ascemu.isa import Diagnostic, Location, Pipe, Space, Statement

from ..common.text import harmless
from ..render import insertions
from .accounting import by_cause
from .analysis import Analysis
from .critical import PATH_CAUSES, SCALAR_CODE
from .describe import Operands, awaited, blame, place, stack
from .resources import pipe_name
from .slices import BUSY, CAUSES, Slice, slices, split

SLICE_LIMIT = 300_000
LANE_LIMIT = 3000
LINE_LIMIT = 4000
"""Rows of source. Past it, only lines that ran are shown, the heaviest first."""
FINDING_LIMIT = 200
_LINE_LENGTH = 400
_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("common.js", "timeline.js", "source.js", "panels.js", "main.js")
_TICKS = 10
"""Times are whole tenths of a cycle, which keeps the file small."""
Json = dict[str, Any]


def page(profile: Analysis, slice_limit: int = SLICE_LIMIT) -> str:
    script = '"use strict";\n' + "\n".join(_asset(name) for name in _SCRIPTS)
    data = json.dumps(_Data(profile, slice_limit).all(), separators=(",", ":"))
    parts = {
        "title": html.escape(harmless(profile.result.kernel.name)),
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": _asset("page.css"),
        "data": data.replace("<", "\\u003c"),  # so that no text can end its element
        "script": script,
    }
    return _asset("page.html").format_map(parts)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


class _Numbered(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class _Data:
    def __init__(self, profile: Analysis, slice_limit: int) -> None:
        self.profile, self.result, self.kernel = profile, profile.result, profile.result.kernel
        self.operands = Operands(self.result)
        self.notes = [profile.left_out]
        self.rows: dict[tuple[str, int], int] = {}
        self.texts, self.statements = _Numbered({"": 0}), _Numbered({None: 0})
        self.causes = list(CAUSES)
        self.source = list(self._source())
        self.slices = self._slices(slice_limit)
        self.lanes = {key: index for index, key in enumerate(self.slices)}

    def all(self) -> Json:
        result, resources = self.result, self.profile.resources
        data = {
            "kernel": harmless(self.kernel.name),
            "chip": result.chip.name,
            "blocks": result.blocks,
            "cycles": result.cycles,
            "time": result.time_us,
            "launch": result.launch,
            "instructions": result.instructions,
            "parameters": [f"{name} = {value}" for name, value in result.parameters.items()],
            "ticks": _TICKS,
            "causes": [{"key": key, "name": name, "isBusy": key in BUSY} for key, name in CAUSES.items()],
            "source": self.source,
            "lanes": [self._lane(*key, own) for key, own in self.slices.items()],
            "path": self._path(),
            "pipes": list(self._pipes()),
            "bound": resources.bound and resources.bound.name,
            "resources": [{"name": it.name, "share": it.share, "text": str(it)} for it in resources.all()],
            "roofs": [roof._asdict() for roof in resources.roofline()],
            "slopes": {"HBM": resources.hbm.peak, "L2": resources.l2.peak},
            "memory": list(self._memory()),
            "tensors": self._tensors(),
            "advice": [it.to_dict() | {"locations": self._links(it.locations)} for it in self.profile.advice],
            "findings": list(self._findings()),
        }
        statements = [self._statement(it) if isinstance(it, Statement) else None for it in self.statements]
        return data | {"statements": statements, "texts": list(self.texts), "notes": list(filter(None, self.notes))}

    def _source(self) -> Iterator[Json]:
        ran = {(line.file, line.number): line for line in self.profile.lines}
        texts = {key: line.text for key, line in ran.items()}
        texts |= {(at.file, at.line): at.text for found in self.result.diagnostics for at, _, _ in found.marks}
        for file in dict.fromkeys(file for file, _ in list(texts)):
            lines = self.kernel.sources.get(file, "").rstrip().split("\n")
            if len(texts) + len(lines) <= LINE_LIMIT:
                texts |= {(file, number): text for number, text in enumerate(lines, 1) if lines != [""]}
            else:
                self.notes.append(f"Of {harmless(file)}, only lines that ran are shown.")
        if len(texts) > LINE_LIMIT:
            self.notes.append(f"The source shows the {LINE_LIMIT:,} heaviest of {len(texts):,} lines that ran.")
            heaviest = nsmallest(LINE_LIMIT, texts, lambda key: -ran[key].weight if key in ran else -1 << 62)
            texts = {key: texts[key] for key in heaviest}
        for key in sorted(texts, key=lambda key: (key[0] != self.kernel.file, key)):
            self.rows[key] = len(self.rows)
            row: Json = {"file": harmless(key[0]), "line": key[1], "text": harmless(texts[key][:_LINE_LENGTH].rstrip())}
            if line := ran.get(key):
                every, cores = self.profile.cores_of(line)
                causes = line.causes or Counter(work=line.busy[Pipe.S])
                why = [f"{n / cores:,.0f} cycles of {CAUSES[cause]}" for cause, n in causes.most_common() if n]
                for (pipe, part), n in line.stalls.most_common(4):
                    cause = harmless(blame(part.cause, part.what, part.source, self.kernel))
                    why.append(f"{pipe.name} stalled for {n / cores:,.0f} cycles: {cause}")
                row |= {"runs": line.runs / every, "busy": causes.total() / cores, "stall": line.waits.total() / cores}
                row |= {"critical": line.critical / (self.profile.path.cycles or 1), "why": why}
            yield row

    def _slices(self, limit: int) -> dict[tuple[int, Pipe], list[Slice]]:
        keys = list(self.profile.lanes)
        if len(keys) > LANE_LIMIT:
            self.notes.append(f"The timeline shows the first {LANE_LIMIT:,} of {len(keys):,} pipes.")
        lanes = {
            key: [part for piece in slices(self.profile.lanes[key]) for part in split(piece)]
            for key in keys[:LANE_LIMIT]
        }
        self.until = float("inf")
        if (count := sum(map(len, lanes.values()))) > limit:
            self.until = sorted(piece.start for own in lanes.values() for piece in own)[limit]
            lanes = {key: [piece for piece in own if piece.start < self.until] for key, own in lanes.items()}
            self.notes.append(
                f"The timeline stops at cycle {self.until:,.0f}: it draws at most {limit:,} slices, and the run has "
                f"{count:,}. The tables count them all, and --trace writes them all."
            )
        return lanes

    def _lane(self, core: int, pipe: Pipe, own: list[Slice]) -> Json:
        """Six numbers for each slice: the gap before it, its length, cause, statement, text, and what it waited for."""
        numbers: list[int] = []
        arrows: list[int] = []
        now = 0
        for start, end, cause, event in own:
            first, last = max(round(start * _TICKS), now), round(end * _TICKS)
            is_lead, arrow = event.kind == "lead", 0
            if cause in BUSY:
                text = "" if is_lead else self.operands.text(event)
            else:
                text = blame(cause, *awaited(event), self.kernel)
                if (source := event.source) and (source.core, source.pipe) in self.lanes:
                    fired = round(min(source.end, end) * _TICKS)
                    arrows += [self.lanes[source.core, source.pipe], fired, self.statements[source.statement]]
                    arrow = len(arrows) // 3
            statement = self.statements[None if is_lead else event.statement]
            numbers += [first - now, max(last - first, 0), self.causes.index(cause), statement, self.texts[text], arrow]
            now = max(last, first)
        return {"core": self.result.cores[core].name, "pipe": pipe.name, "slices": numbers, "arrows": arrows}

    def _statement(self, statement: Statement) -> Json:
        rows = [self.rows[at.file, at.line] for at in stack(statement.location) if (at.file, at.line) in self.rows]
        return {"name": statement.name, "place": harmless(place(statement.location, self.kernel)), "rows": rows}

    def _links(self, places: Iterable[Location]) -> list[Json]:
        return [{"text": harmless(place(at, self.kernel)), "row": self.rows.get((at.file, at.line))} for at in places]

    def _path(self) -> Json:
        path = self.profile.path
        spans: list[list[int]] = []
        for start, end, _, event in path.slices:
            lane = self.lanes.get((event.core, event.pipe))
            if lane is not None and start < self.until:
                if spans and spans[-1][0] == lane:
                    spans[-1][2] = round(end * _TICKS)
                else:
                    spans.append([lane, round(start * _TICKS), round(end * _TICKS)])
        links = [
            {
                "pipe": pipe_name(self.result, link.kind, link.pipe),
                "key": link.cause,
                "cause": PATH_CAUSES[link.cause],
                "name": _link_name(link.statement, link.cause),
                "at": self._links([link.statement.location] if link.statement else []),
                "cycles": cycles,
            }
            for link, cycles in path.links.most_common(10)
        ]
        return {"cycles": path.cycles, "spans": spans, "links": links}

    def _pipes(self) -> Iterator[Json]:
        for it in self.profile.pipes:
            if it.busy or it.stalled:
                stalls = [
                    {
                        "text": harmless(blame(part.cause, part.what, part.source, self.kernel)),
                        "at": self._links([part.statement.location] if part.statement else []),
                        "cycles": cycles,
                    }
                    for part, cycles in it.stalled.most_common(1)
                    if part.what
                ]
                name = pipe_name(self.result, it.kind, it.pipe)
                sides = {"busy": by_cause(it.busy), "stalled": by_cause(it.stalled)}
                yield {"name": name, "cycles": it.cycles, "stalls": stalls, **sides}

    def _memory(self) -> Iterator[Json]:
        """The buffers of each memory, and the ranges that each pipe read and wrote."""
        spaces = self.result.chip.arch.alignment
        touched: dict[Space, dict[str, set[tuple[int, int]]]] = defaultdict(lambda: defaultdict(set))
        for (_, pipe), events in self.profile.lanes.items():
            for event in {id(event.writes): event for event in events if event.kind == "work"}.values():
                for verb, accesses in (("reads", event.reads), ("writes", event.writes)):
                    for access in accesses:
                        if access.space in spaces and not access.is_empty:
                            touched[access.space][f"{pipe.name} {verb}"].add(access.extent)
        for space in spaces:
            buffers = [
                {"name": buffer.name, "start": buffer.address, "size": buffer.size, "slots": buffer.slots}
                | {"pitch": buffer.pitch, "row": self.rows.get((buffer.location.file, buffer.location.line))}
                for buffer in self.kernel.buffers.values()
                if buffer.space is space
            ]
            if buffers or space in touched:
                uses = {name: _merged(spans) for name, spans in sorted(touched[space].items())}
                yield {"name": space.upper(), "size": self.result.chip.size(space), "buffers": buffers, "uses": uses}

    def _tensors(self) -> list[Json]:
        tensors = {name: Counter(size=size) for name, (_, size) in self.result.addresses.items()}
        for events in self.profile.lanes.values():
            for traffic in filter(None, (event.traffic for event in events)):
                if found := self.operands.tensor_at(traffic.address):
                    own = tensors[found[0]]
                    own["written" if traffic.is_write else "read"] += traffic.size
                    own["hits"] += 0 if traffic.is_write else traffic.hits
                    own["misses"] += traffic.misses
        return [{"name": harmless(name), **own} for name, own in tensors.items()]

    def _findings(self) -> Iterator[Json]:
        findings = sorted(self.result.diagnostics, key=lambda found: not found.is_error)
        if len(findings) > FINDING_LIMIT:
            self.notes.append(f"The first {FINDING_LIMIT} of {len(findings):,} findings are shown.")
        for found in findings[:FINDING_LIMIT]:
            marks = [
                link | {"note": harmless(mark.note)} for mark in found.marks for link in self._links([mark.location])
            ]
            texts = {"message": found.message, "help": found.help, "code": found.code, "severity": found.severity}
            lists = {"notes": list(map(harmless, found.notes)), "fix": list(map(harmless, insertions(found)))}
            ends = [[self.lanes[it.core, it.pipe], it.start * _TICKS, it.end * _TICKS] for it in self._events(found)]
            yield {key: harmless(text) for key, text in texts.items()} | lists | {"marks": marks, "ends": ends}

    def _events(self, found: Diagnostic) -> Iterator[Event]:
        """The executions that a finding is about, each on its own pipe rather than at its dispatch."""
        for name, number in found.occurrences:
            for index, core in enumerate(self.result.cores):
                if core.name == name:
                    pipes = self.result.chip.arch.cores[core.id.kind].pipes
                    keys = [(index, pipe) for pipe in reversed(pipes) if (index, pipe) in self.lanes]
                    events = (it for key in keys for it in self.profile.lanes[key] if it.number == number)
                    event = next((it for it in events if it.kind in ("work", "scalar")), None)
                    if event and event.start < self.until:
                        yield event


def _link_name(statement: Statement | None, cause: str) -> str:
    if statement is None:
        return ""
    return f"before {statement.name}" if cause == SCALAR_CODE else statement.name


def _merged(spans: Iterable[tuple[int, int]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged
