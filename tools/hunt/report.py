"""A hunt as text: each failure with the command that repeats it, and then what was covered."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from ascemu.isa import plural

from ..common.terminal import styled
from ..common.text import one_line
from ..coverage import missed_spans
from ..render import render_all
from .runs import Status
from .search import MOST_FAILURES, Failure, Hunt

_LISTED = 12
_SHOWN = 3
"""Findings of one failure."""


def describe(hunt: Hunt, format: str = "full", colour: bool = False, options: Sequence[str] = ()) -> str:
    """`options` end each command."""
    parts = [
        _failure(f"{noun} {number} of {len(kept)}", failure, format, colour, options)
        for noun, kept in (("failure", hunt.failures), ("warning", hunt.warnings))
        for number, failure in enumerate(kept, 1)
    ]
    return "\n\n".join([*parts, _summary(hunt, colour)])


def _failure(title: str, failure: Failure, format: str, colour: bool, options: Sequence[str]) -> str:
    title += "" if failure.is_smallest else ", which might shrink further"
    heading = one_line(f"{title}: {shlex.join([*failure.request.command(), *options])}")
    ordered = sorted(failure.diagnostics, key=lambda found: not found.is_error)
    shown = ordered if format == "line" else ordered[:_SHOWN]
    lines = [styled(heading, colour, bold=True), render_all(shown, format, colour=colour)]
    if len(ordered) > len(shown):
        lines.append(f"... and {len(ordered) - len(shown):,} more, which that command shows")
    return "\n".join(lines)


def _summary(hunt: Hunt, colour: bool) -> str:
    subject = hunt.subject
    title = one_line(f"hunt in {subject.kernel.name} on {subject.chip.name}, seed {subject.request.seed}")
    sections = {
        "runs": _runs(hunt),
        "tried": _tried(hunt),
        "assumed": subject.assumptions,
        "lines": _lines(hunt),
        "outputs": _outputs(hunt),
        "found": _verdict(hunt),
    }
    lines = [styled(title, colour, bold=True)]
    for label, section in sections.items():
        lines += [f"  {'' if index else label:8} {one_line(line)}" for index, line in enumerate(section)]
    return "\n".join(lines)


def _runs(hunt: Hunt) -> Iterator[str]:
    log = hunt.log
    shrinking = len(log.all) - hunt.runs
    yield f"{hunt.runs:,}" + (f", and {shrinking:,} to shrink" if shrinking > 0 else "")
    yield from (f"{count:,} refused: {reason}" for reason, count in log.refusals.most_common(_SHOWN))
    if stopped := sum(run.status is Status.STOPPED for run in log.all.values()):
        yield f"{stopped:,} stopped for their length, and checked only so far"
    if log.too_large:
        yield f"{len(log.too_large):,} more were left out as too large"


def _tried(hunt: Hunt) -> Iterator[str]:
    points = [run.point for run in hunt.log.all.values() if run.status is not Status.REFUSED]
    if not points:
        return
    lines = hunt.subject.describe(points)
    blocks = sorted({run.blocks for run in hunt.log.all.values() if run.blocks})
    yield from lines
    if blocks:
        yield plural(blocks[0], "block") if len(blocks) == 1 else f"{blocks[0]:,} to {blocks[-1]:,} blocks"


def _lines(hunt: Hunt) -> Iterator[str]:
    counts = [count for lines in hunt.coverage.values() for count in lines.values()]
    if counts:
        yield f"{sum(map(bool, counts)):,} of {len(counts):,} ran"
    for file, lines in hunt.coverage.items():
        if spans := missed_spans(lines):
            yield f"never ran: {file}: {', '.join(spans[:_LISTED])}{', ...' if spans[_LISTED:] else ''}"


def _outputs(hunt: Hunt) -> Iterator[str]:
    if not hunt.log.oracle:
        yield "not compared with anything; --reference FILE.py does that"
        return
    yield f"compared with the reference in {plural(hunt.log.checked, 'run')}"
    yield from (f"not in {count:,}: {reason}" for reason, count in hunt.log.unchecked.most_common(_SHOWN))


def _verdict(hunt: Hunt) -> Iterator[str]:
    codes = Counter(found.code for failure in hunt.failures for found in failure.diagnostics if found.is_error)
    found = f"{plural(len(hunt.failures), 'failure')} ({', '.join(codes)})" if hunt.failures else "no error"
    if len(hunt.failures) == MOST_FAILURES:
        found += ", at which it stopped"
    yield found + (f", and {plural(len(hunt.warnings), 'warning')}" if hunt.warnings else "")
    if hunt.is_complete:
        yield "every allowed combination was run, but on one set of data, so this is no proof"
    else:
        yield "this is no proof: other arguments or other data may fail; --runs and --seed look further"
