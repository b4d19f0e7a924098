"""The page's source: its rows with their figures, and the links that lead to them.

A *row* is a line of some file. A *chain* is the rows that led to a statement, from its own to the outermost call.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from pathlib import PurePath
from typing import Any

from ascemu.isa import Alu, Jump, Kernel, Location, Pipe, Statement, plural

from ...common.text import harmless
from ...coverage import line_counts
from ..analysis import Analysis
from ..describe import ending_verb, place, stack
from ..lines import Line
from ..resources import has_finished
from ..slices import CAUSES

LINE_LIMIT = 4000
"""Rows of source. Past it, only lines that ran are shown, the heaviest first."""
_LINE_LENGTH = 400
Json = dict[str, Any]


class Source:
    def __init__(self, profile: Analysis) -> None:
        self.profile, self.kernel = profile, profile.result.kernel
        self.notes: list[str] = []
        self._lines = {(line.file, line.number): line for line in profile.lines}
        self._texts = self._shown()
        keys = sorted(self._texts, key=lambda key: (key[0] != self.kernel.file, key))
        self._rows = {key: index for index, key in enumerate(keys)}
        self._telling = _telling_lines(self.kernel)

    def link(self, at: Location, shown: Location | None = None) -> Json:
        """Its chain, and the row of it to show, which the link names."""
        shown = shown or at
        return {
            "text": harmless(place(shown, self.kernel)),
            "chain": [self._rows[it.file, it.line] for it in stack(at) if (it.file, it.line) in self._rows],
            "row": self._rows.get((shown.file, shown.line)),
        }

    def telling_link(self, at: Location) -> Json:
        """One that shows the line which says most about an instruction."""
        return self.link(at, self._telling.get(at))

    def stall_text(self, cause: str, what: str, source: Statement | None) -> str:
        if source is None:
            return what
        at = self._telling.get(source.location, source.location)
        return harmless(f"{what}, {ending_verb(cause)} at {place(at, self.kernel)}")

    def to_dict(self) -> Json:
        files = {file: index for index, file in enumerate(dict.fromkeys(file for file, _ in self._rows))}
        names = Counter(PurePath(file).name for file in files)
        rows, plain = [], self._plain_runs()
        for file, number in self._rows:
            text = self._texts[file, number].rstrip()
            text = text if len(text) <= _LINE_LENGTH else text[:_LINE_LENGTH] + "…"
            rows.append({"file": files[file], "line": number, "text": harmless(text)})
            if line := self._lines.get((file, number)):
                rows[-1] |= self._figures(line)
            elif runs := plain.get((file, number)):
                rows[-1]["runs"] = runs
        short = [PurePath(file).name if names[PurePath(file).name] == 1 else file for file in files]
        listed = [{"name": harmless(name), "path": harmless(file)} for name, file in zip(short, files, strict=True)]
        return {"files": listed, "source": rows}

    def _shown(self) -> dict[tuple[str, int], str]:
        ran = self._lines
        texts = {key: line.text for key, line in ran.items()}
        for found in self.profile.result.diagnostics:
            texts |= {(at.file, at.line): at.text for mark in found.marks for at in stack(mark.location)}
        for file in dict.fromkeys(file for file, _ in list(texts)):
            lines = self.kernel.sources.get(file, "").rstrip().split("\n")
            if len(texts) + len(lines) <= LINE_LIMIT:
                texts |= {(file, number): text for number, text in enumerate(lines, 1) if lines != [""]}
            else:
                self.notes.append(f"Of {harmless(file)}, only lines that ran are shown.")
        if len(texts) <= LINE_LIMIT:
            return texts
        self.notes.append(f"The source shows the {LINE_LIMIT:,} heaviest of {len(texts):,} lines that ran.")
        heaviest = nsmallest(LINE_LIMIT, texts, lambda key: -ran[key].weight if key in ran else -1 << 62)
        return {key: texts[key] for key in heaviest}

    def _plain_runs(self) -> dict[tuple[str, int], float]:
        """For C++ lines that lead to no instruction. With two kinds of core, nothing says which kind ran them."""
        result = self.profile.result
        if len(self.kernel.code) > 1 or not has_finished(result):
            return {}
        counts = line_counts(result).items()
        return {(file, line): runs / len(result.cores) for file, lines in counts for line, runs in lines.items()}

    def _figures(self, line: Line) -> Json:
        every, cores = self.profile.cores_of(line)
        waits: Counter[Pipe] = Counter()
        for (pipe, _), cycles in line.waits.items():
            waits[pipe] += cycles
        return {
            "runs": line.runs / every,
            "scalar": line.busy[Pipe.S] / cores,
            "busy": line.causes.total() / cores,
            "stall": waits.total() / cores,
            "critical": line.critical / (self.profile.path.cycles or 1),
            "isHung": bool(line.hangs),
            "pipes": [
                {"name": pipe.name, "busy": line.busy[pipe] / cores, "stall": waits[pipe] / cores}
                for pipe in sorted(line.busy.keys() | waits.keys(), key=lambda pipe: pipe.slot)
            ],
            "why": list(self._reasons(line, cores)),
        }

    def _reasons(self, line: Line, cores: int) -> Iterator[str]:
        if not line.runs:
            yield "It never ran: it was queued behind a wait that never ends."
        for (pipe, text), count in line.hangs.items():
            yield f"{text}, on {pipe.name} of {plural(count, 'core')}"
        for cause, cycles in line.causes.most_common():
            if cycles and cause != "work":
                yield f"{cycles / cores:,.0f} of the busy cycles are {CAUSES[cause]}"
        for (pipe, part), cycles in line.waits.most_common(4):
            text = self.stall_text(part.cause, part.what, part.source)
            yield f"{pipe.name} stalled for {cycles / cores:,.0f} cycles: {text}"


def _telling_lines(kernel: Kernel) -> dict[Location, Location]:
    """For each instruction, the outermost call that leads to no other: `dequeue loads` for the `wait_flag` in it."""
    leads_to: dict[Location, set[Location]] = defaultdict(set)
    for code in kernel.code.values():
        for statement in code:
            if not isinstance(statement.instruction.function, Alu | Jump):
                for call in reversed(statement.location.chain[:-1]):
                    leads_to[call].add(statement.location)
    telling = {}
    for call, lines in leads_to.items():
        if len(lines) == 1 and not (call.caller and len(leads_to[call.caller]) == 1):
            telling[next(iter(lines))] = call
    return telling
