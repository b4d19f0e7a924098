"""A sweep as text."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ascemu.isa import plural

from ..common.text import one_line, table
from ..coverage import missed_spans
from ..render import SHOWN, render, render_line
from .point import Outcome
from .tally import Finding, Tally

TOP = 10
_LISTED = 8


def totals(tally: Tally) -> str:
    counts, size = tally.counts, tally.grid.size
    words = {"ok": "ok", "error": "with errors", "refused": "refused", "crashed": "crashed"}
    parts = ", ".join(f"{counts[status]:,} {word}" for status, word in words.items() if counts[status])
    points = plural(size, "point")
    if counts.total() < size:
        points = f"{counts.total():,} of {points}"
    return f"{points}: {parts}" if parts else points


def describe(
    tally: Tally, top: int = TOP, format: str = "full", colour: bool = False, rerun: Sequence[str] = ()
) -> str:
    """`rerun` is the start of a command that runs one point."""
    found = [*tally.findings, *tally.failures]
    if format == "line":
        lines = (render_line(each.diagnostic) + one_line(f" [{_where(tally, each)}]") for each in found)
        parts = ["\n".join(lines)]
    else:
        parts = [_finding(tally, each, colour, rerun) for each in found[:SHOWN]]
        if len(found) > SHOWN:
            parts.append(f"... and {len(found) - SHOWN:,} more; --format line lists them all")
    parts += ["\n".join([*_ranking(tally, top), *sorted(tally.caveats)]), "\n".join([totals(tally), *_coverage(tally)])]
    return "\n\n".join(filter(None, parts))


def _finding(tally: Tally, finding: Finding, colour: bool, rerun: Sequence[str]) -> str:
    first, notes = finding.outcomes[0], [*finding.diagnostic.notes, _where(tally, finding)]
    if rerun:
        options = [part for axis, value in tally.grid.settings(first.index) for part in axis.option(value)]
        notes.append(f"shown for: {shlex.join([*rerun, *options])}")
    elif len(finding.outcomes) > 1:
        notes.append(f"shown for {_point(tally, first)}")
    is_assembly = finding.diagnostic.code == "assembly"
    return render(replace(finding.diagnostic, notes=notes), colour=colour, assembly=is_assembly)


def _point(tally: Tally, outcome: Outcome) -> str:
    return " ".join(f"{label}={outcome.point[label]}" for label in tally.grid.varying)


def _some(items: Sequence[Any], separator: str = ", ") -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return separator.join(map(str, items[:_LISTED])) + more


def _where(tally: Tally, finding: Finding) -> str:
    """A finding is set against the points that ran, and a failure against all."""
    ran = finding.outcomes[0].cycles is not None
    among = [outcome.index for outcome in tally.outcomes if outcome.cycles is not None or not ran]
    that_ran = " that ran" if len(among) < tally.counts.total() else ""
    if len(finding.outcomes) == len(among):
        return f"at every point{that_ran}"
    count = f"at {len(finding.outcomes):,} of {plural(len(among), 'point')}{that_ran}"
    if rule := tally.grid.rule([outcome.index for outcome in finding.outcomes], among):
        clauses = (
            f"{label} is {'one of ' if len(values) > 1 else ''}{_some(values)}" for label, values in rule.items()
        )
        return f"{count}: whenever {', and '.join(clauses)}"
    return f"{count}: {_some([_point(tally, outcome) for outcome in finding.outcomes], '; ')}"


def _ranking(tally: Tally, top: int) -> Iterator[str]:
    ranking, labels = tally.ranking, tally.grid.varying
    if not ranking or not top:
        return
    best = ranking[0].cycles or 0
    warnings = "warnings" if any(each.codes for each in ranking[:top]) else ""
    rows = [["rank", *map(one_line, labels), "cycles", "vs best", "time (us)", warnings]]
    for rank, each in enumerate(ranking[:top], 1):
        values = (one_line(str(each.point[label])) for label in labels)
        behind = f"+{(each.cycles or 0) / best - 1:.1%}" if best and each.cycles != best else ""
        rows.append([str(rank), *values, f"{each.cycles:,}", behind, f"{each.time_us:.2f}", " ".join(each.codes)])
    yield from table(rows, ">" * (len(labels) + 4))
    if len(ranking) > top:
        yield f"... and {len(ranking) - top:,} more, up to {ranking[-1].cycles:,} cycles"
    # The launch's overhead grows with the blocks, and chips differ in their clocks.
    if (quickest := min(ranking, key=lambda each: each.time_us or 0)) is not ranking[0]:
        yield one_line(f"the shortest time, {quickest.time_us:.2f} us, is at {_point(tally, quickest)}")


def _coverage(tally: Tally) -> Iterator[str]:
    coverage = tally.coverage
    counts = [count for lines in coverage.values() for count in lines.values()]
    if counts:
        yield f"{sum(map(bool, counts)):,} of {plural(len(counts), 'line')} with code ran at some point"
    for file, lines in coverage.items():
        if spans := missed_spans(lines):
            yield f"  never ran: {one_line(file)}: {_some(spans)}"
