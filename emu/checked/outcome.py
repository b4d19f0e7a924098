"""From a launch that has ended to its result, with the findings that only the end can show."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ascemu.isa import Diagnostic, Flag, Mark

from ..feeds.feed import Feed
from ..hazards import fixes
from ..hazards.deadlock import Stuck
from ..hazards.findings import Findings, finding
from ..hazards.wording import describe_bytes
from ..options import Fixing
from ..result import CoreResult, Result
from ..setup import Setup
from ..timing.scheduler import Scheduler
from .core import Summary
from .watchdog import Watchdog

_SKIPPING = ("out-of-bounds", "misaligned", "operand-range")
"""Findings that skip an instruction, so that an unwritten output is no news."""


def report_limit(watchdog: Watchdog, stuck: Sequence[Stuck], summaries: Sequence[Summary], findings: Findings) -> None:
    marks = {}
    for each in stuck:
        if (at := summaries[each.core.index].stopped_at) and at not in marks:
            marks[at] = Mark(at, f"{each.core.name} stood here")
    if watchdog.limit is None:
        message = f"the run was stopped after {watchdog.since_progress:,} instructions without progress"
        notes = ["in that time no block ended, and no line reached a new part of global memory"]
        help = "look for a loop that never ends; if there is none, --instruction-limit N lets it run N in all"
    else:
        message, notes = f"the run was stopped after more than {watchdog.limit:,} instructions", []
        help = "look for a loop that never ends, or raise --instruction-limit"
    found = finding("instruction-limit", message, *list(marks.values())[:8], notes=notes, help=help)
    findings.add(found.code, (), [each.core for each in stuck], lambda: found, skips=True)


def diagnostics(setup: Setup, findings: Findings, flags: Collection[Flag], has_ended: bool) -> list[Diagnostic]:
    """In the order in which they are shown, and with their fixes. `flags` are those that the run used."""
    found = findings.diagnostics()
    if has_ended and not any(each.code in _SKIPPING for each in found):
        found += _unwritten(setup)
    fixes.propose(setup.kernel, found, flags, setup.options.fixing is Fixing.KEEPING_OVERLAP)
    return found


def _unwritten(setup: Setup) -> Iterator[Diagnostic]:
    for name, declared in setup.kernel.tensors.items():
        tensor = setup.tensors[name]
        if declared.role != "output" or "unwritten-output" in setup.options.waive:
            continue
        if len(gaps := tensor.unwritten(0, tensor.size)):
            held = "a poison" if setup.options.dirty else "zeros"
            at = Mark(declared.location, f"they hold {held} here, and anything on the chip")
            yield finding("unwritten-output", f"nothing wrote {describe_bytes(gaps, name)}", at)


def result(
    setup: Setup, feed: Feed, scheduler: Scheduler, summaries: Sequence[Summary], diagnostics: list[Diagnostic]
) -> Result:
    cores = []
    for index, summary in enumerate(summaries):
        id = scheduler.layout.id(index)
        time = scheduler.time_of(index)
        counts = feed.counts(id.kind, summary.tally) if setup.options.trace else None
        cores.append(CoreResult(id, *time, summary.instructions, summary.stopped_at, counts, summary.state))
    totals = {kind: [0] * len(setup.kernel.code.get(kind, ())) for kind in setup.kernel.block}
    tallies = Counter((core.id.kind, summary.tally) for core, summary in zip(cores, summaries, strict=True))
    for (kind, tally), alike in tallies.items():
        each = feed.counts(kind, tally)
        totals[kind] = [total + count * alike for total, count in zip(totals[kind], each, strict=True)]
    return Result(
        kernel=setup.kernel,
        chip=setup.chip,
        blocks=setup.blocks,
        cycles=round(scheduler.end),
        time_us=scheduler.time_us,
        instructions=sum(core.instructions for core in cores),
        stdout="".join(text for summary in summaries for text in summary.printed),
        cores=cores,
        diagnostics=diagnostics,
        counts=totals,
        parameters=dict(setup.parameters),
        addresses={name: (tensor.address, tensor.size) for name, tensor in setup.tensors.items()},
        timeline=scheduler.timeline,
        shared_time=scheduler.has_shared,
    )
