"""The waits that never ended, and what they kept from running."""

from collections import Counter
from collections.abc import Iterable

from ascemu.emu import Hang, Result
from ascemu.isa import Pipe, Statement

from .slices import timeline_of


def is_deadlocked(result: Result) -> bool:
    return any(found.code == "deadlock" for found in result.diagnostics)


def hangs_of(result: Result) -> list[Hang]:
    """Core by core, with dispatch last, since it mostly waits for one of the others.

    The clock does not see a loop that polls for ever, so those are added here.
    """
    hangs = list(timeline_of(result).hangs)
    waiting = {hang.core for hang in hangs}
    may_poll = is_deadlocked(result)
    for index, core in enumerate(result.cores):
        if may_poll and core.stopped_at and index not in waiting:
            at_line = [it for it in result.kernel.code[core.id.kind] if it.location == core.stopped_at]
            hangs += [Hang("poll", index, Pipe.S, it, core.start + core.cycles) for it in at_line[-1:]]
    return sorted(hangs, key=lambda hang: (hang.core, hang.pipe is Pipe.S))


def never_started(hangs: Iterable[Hang]) -> Counter[Statement]:
    return Counter(statement for hang in hangs for statement in hang.behind)
