"""A profile for the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from ascemu.isa import Pipe, plural

from ..common.terminal import styled
from ..common.text import one_line, table, width
from .accounting import Account, by_cause
from .analysis import Analysis
from .critical import PATH_CAUSES, SCALAR_CODE
from .describe import blame, place
from .lines import Line
from .resources import has_finished, pipe_name
from .slices import CAUSES, coverage
from .summary import task_time

LINES = 60
_LINKS = 8
_NOTICEABLE = 0.005
_MARKS = {True: "▁▂▃▄▅▆▇█░·", False: "::==####-."}
"""Eight heights of busy, then stalled and idle."""


def render(
    profile: Analysis,
    *,
    columns: int = 120,
    lines: int = LINES,
    cores: Sequence[int] = (),
    window: tuple[int, int] | None = None,
    colour: bool = False,
    unicode: bool = True,
) -> str:
    """`lines` is the most source lines to show, or 0 for all. `cores` and `window` choose the timeline's part."""
    page, result = _Page(profile, columns, colour), profile.result
    title = f"{result.kernel.name} on {result.chip.name}, {plural(result.blocks, 'block')}: "
    title += f"{plural(result.cycles, 'cycle')}, {task_time(result)}"
    sections = [
        [page.style(one_line(title), bold=True), *page.notes()],
        page.source(lines),
        page.timeline(cores, window, _MARKS[unicode]),
        page.pipes(),
        page.path(),
        page.bound(),
        page.advice(),
    ]
    return "\n\n".join(filter(None, ("\n".join(section) for section in sections)))


def _mean(cycles: float, cores: int) -> str:
    mean = cycles / cores
    return "" if not cycles else f"{mean:,.0f}" if mean >= 10 or mean == int(mean) else f"{mean:.1f}"


def _cut(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text = text[:room]
    while text and width(text) > room - 3:
        text = text[:-1]
    return text + "..."


def _code(text: str) -> str:
    return one_line(" ".join(text.split()))


class _Page:
    def __init__(self, profile: Analysis, columns: int, colour: bool) -> None:
        self.profile, self.result, self.columns, self.colour = profile, profile.result, max(columns, 72), colour
        self.kernel, self.arch = profile.result.kernel, profile.result.chip.arch
        self.counts = Counter(core.id.kind for core in profile.result.cores)

    def style(self, text: str, fg: str | None = None, bold: bool | None = None, dim: bool | None = None) -> str:
        return styled(text, self.colour, fg=fg, bold=bold, dim=dim)

    def _heading(self, title: str, note: str = "") -> str:
        return self.style(title, bold=True) + (self.style(f"  {one_line(note)}", dim=True) if note else "")

    def _wrap(self, text: str, indent: int) -> list[str]:
        margin = " " * indent
        return textwrap.wrap(
            one_line(text),
            min(self.columns, 110),
            initial_indent=margin,
            subsequent_indent=margin,
            break_on_hyphens=False,
        )

    def notes(self) -> Iterator[str]:
        notes = [self.profile.caveat, self.profile.left_out]
        if not has_finished(self.result):
            notes.append("The run did not finish. A wait that never ends counts as idle.")
        for note in notes:
            yield from (self.style(line, "yellow") for line in self._wrap(note, 2))

    def source(self, most: int) -> Iterator[str]:
        lines = self.profile.lines
        if not lines:
            return
        heaviest = sorted(lines, key=lambda line: (not line.hangs, -line.critical, -line.weight))[: most or None]
        kept = {id(line) for line in heaviest}
        shown = [line for line in lines if id(line) in kept]
        header = ["line", "runs", "scalar", "queue", "pipe", "busy", "stalled", "path"]
        head, *rows = table([header, *map(self._row, shown)], ">>>><>>>")
        room = self.columns - len(head) - 4
        yield self._heading(
            "Source", "cycles on an average core; queue: dispatch held; path: share of the critical path"
        )
        for file, group in groupby(zip(shown, rows, strict=True), lambda pair: pair[0].file):
            yield self.style(f"  {head}  {one_line(file)}", dim=True)
            for line, row in group:
                text = f"  {row:{len(head)}} {'+' if line.is_call else ' '}{_cut(_code(line.text), room)}"
                yield self.style(text, bold=True) if line.critical > self.profile.path.cycles / 10 else text
                for note in self._causes(line):
                    yield self.style(f"  {'':{len(head)}}    {one_line(note)}", "yellow")
        if any(line.is_call for line in shown):
            yield self.style("  + marks a line that counts all the lines that it leads to", dim=True)
        if any(self._outlasts_the_run(line) for line in shown):
            note = "a line's pipes work and wait at the same time, so their sum can exceed the run's cycles"
            yield self.style(f"  {note}", dim=True)
        if hidden := len(lines) - len(shown):
            yield f"  {plural(hidden, 'lighter line')} left out; --lines 0 shows all"

    def _outlasts_the_run(self, line: Line) -> bool:
        _, cores = self.profile.cores_of(line)
        return max(line.causes.total(), line.waits.total()) > cores * self.result.cycles

    def _row(self, line: Line) -> list[str]:
        every, cores = self.profile.cores_of(line)
        pipes: list[Pipe] = [pipe for pipe in line.busy if pipe is not Pipe.S] or [pipe for pipe, _ in line.waits]
        names = list(dict.fromkeys(pipe.name for pipe in pipes))
        share = line.critical / (self.profile.path.cycles or 1)
        return [
            str(line.number),
            _mean(line.runs, every) or "0",
            _mean(line.busy[Pipe.S], cores),
            _mean(line.stalls.total() - line.waits.total(), cores),
            f"{names[0]}+" if len(names) > 1 else "".join(names),
            _mean(line.causes.total(), cores),
            _mean(line.waits.total(), cores),
            f"{share:.0%}" if share >= _NOTICEABLE else "",
        ]

    def _causes(self, line: Line) -> Iterator[str]:
        if line.is_call:
            return
        for (pipe, text), count in line.hangs.items():
            yield f"{text}, on {pipe.name} of {plural(count, 'core')}"
        _, cores = self.profile.cores_of(line)
        least = 2 * _NOTICEABLE * sum(self.profile.resources.core_time[kind] for kind in line.kinds)
        lost = [(cause, n) for cause, n in line.causes.most_common() if cause != "work" and n >= least]
        if lost:
            yield "of which " + ", ".join(f"{_mean(cycles, cores)} {CAUSES[cause]}" for cause, cycles in lost)
        stalls = [(part, cycles) for (_, part), cycles in line.waits.most_common(3) if cycles >= least]
        for part, cycles in stalls:
            amount = f"{_mean(cycles, cores)} " if len(line.waits) > 1 else ""
            yield f"{amount}stalled: {blame(part.cause, part.what, part.source, self.kernel)}"

    def timeline(self, chosen: Sequence[int], window: tuple[int, int] | None, marks: str) -> Iterator[str]:
        profile, result = self.profile, self.result
        if not profile.path.slices:
            return
        if not chosen:
            block = result.cores[profile.path.slices[-1].event.core].id.block
            chosen = [index for index, core in enumerate(result.cores) if core.id.block == block]
        start, end = window or (min(result.cores[index].start for index in chosen), profile.path.cycles)
        count = min(self.columns - 10, 100, max(end - start, 1))
        legend = f"{marks[7]} busy  {marks[8]} stalled  {marks[9]} idle"
        yield self._heading("Timeline", f"cycles {start:,} to {end:,}, {_mean(end - start, count)} a column; {legend}")
        for index in chosen:
            yield f"  {result.cores[index].name}"
            for pipe in self.arch.cores[result.cores[index].id.kind].pipes:
                if events := profile.lanes.get((index, pipe)):
                    cells = [
                        _mark(busy, stall) for busy, stall in zip(*coverage(events, start, end, count), strict=True)
                    ]
                    runs = groupby(cells, lambda cell: max(cell, 7))
                    tint = {7: "green", 8: "yellow", 9: None}
                    drawn = "".join(self.style("".join(marks[c] for c in run), tint[k], dim=k == 9) for k, run in runs)
                    yield f"  {pipe.name:>5}  {drawn}"

    def pipes(self) -> Iterator[str]:
        rows = [["", "busy", "stalled", "idle", ""]]
        for account in self.profile.pipes:
            if account.busy or account.stalled:
                shares = (account.busy.total(), account.stalled.total(), account.idle)
                name = pipe_name(self.result, account.kind, account.pipe)
                rows.append([name, *(f"{share / account.cycles:.1%}" for share in shares), self._split(account)])
        if rows[1:]:
            cores = " and ".join(
                plural(count, f"{self.arch.cores[kind].noun} core") for kind, count in self.counts.items()
            )
            yield self._heading("Pipes", f"share of the time of {cores}")
            yield from (f"  {row}" for row in table(rows, "<>>>"))

    def _split(self, account: Account) -> str:
        sides = []
        for label, parts in (("busy", account.busy), ("stalled", account.stalled)):
            causes = [(c, n / account.cycles) for c, n in by_cause(parts).most_common() if c != "work"]
            if named := [f"{share:.0%} {CAUSES[cause]}" for cause, share in causes if share >= _NOTICEABLE]:
                sides.append(f"{label}: {', '.join(named)}")
        return "; ".join(sides)

    def path(self) -> Iterator[str]:
        path = self.profile.path
        if not path.cycles:
            return
        pipes = [(pipe_name(self.result, *key), n / path.cycles) for key, n in path.by_pipe().most_common()]
        pipes.append(("flags and signals", 1 - sum(share for _, share in pipes)))
        named = ", ".join(f"{share:.0%} {name}" for name, share in pipes if share >= _NOTICEABLE)
        yield self._heading("Critical path", f"{plural(path.cycles, 'cycle')}: {named}")
        rows = []
        for link, cycles in path.links.most_common(_LINKS):
            if cycles >= _NOTICEABLE * path.cycles:
                at = link.statement and link.statement.location
                where = place(at, self.kernel) if at else "at the end"
                if at and link.cause == SCALAR_CODE:
                    where = f"before {where}"
                name = link.statement.name if link.statement and link.cause != SCALAR_CODE else ""
                pipe = pipe_name(self.result, link.kind, link.pipe)
                rows.append(
                    [f"{cycles / path.cycles:.1%}", f"{cycles:,}", pipe, PATH_CAUSES[link.cause], one_line(where), name]
                )
        yield from (f"  {row}" for row in table(rows, ">>"))

    def bound(self) -> Iterator[str]:
        resources = self.profile.resources
        if bound := self.profile.bound:
            yield self._heading(f"Bound by {bound.name}") + f"  {bound}; {resources.why}"
            yield from self._wrap(self.profile.shortfall, 2)
            others = [[it.name, str(it)] for it in resources.all() if it is not bound]
            yield from (f"  {row}" for row in table(others))

    def advice(self) -> Iterator[str]:
        yield self._heading("Advice", "" if self.profile.advice else "none")
        for number, advice in enumerate(self.profile.advice, 1):
            places = ", ".join(place(at, self.kernel) for at in advice.locations)
            stake = f"{plural(advice.cycles, 'cycle')} at stake"
            if places:
                stake += f"; {places}"
            yield f"  {number}. {self.style(advice.title, 'cyan', True)} [{advice.code}]  {one_line(stake)}"
            yield from self._wrap(advice.text, 5)


def _mark(busy: float, stall: float) -> int:
    """Any work shows, as a bar of its share of the column."""
    return min(int(busy * 8), 7) if busy >= 0.04 else 8 if stall >= 0.5 else 9
