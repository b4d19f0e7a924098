"""Adds to a launch's findings what only the C++ side knows."""

from ascemu.emu import Result
from ascemu.isa import Diagnostic, Location

from .queue_advice import advise_on_queue
from .sites import Sites

_IN_LIBRARY = "the ordering belongs inside the library"
_COUNTERS_HEADER = "ascendc/cross_core.h"
"""All that it loads are the counters of calls that poll GM."""


def advise(result: Result, sites: Sites) -> None:
    kernel = result.kernel
    owners = {id(statement.location): statement for statement in sites.places}  # equal locations are many
    polling = {at.location for at, place in sites.places.items() if place.entered == _COUNTERS_HEADER}
    _explain_clearing(result.diagnostics, polling)
    for diagnostic in result.diagnostics:
        marked = [owners.get(id(mark.location)) for mark in diagnostic.marks]
        involved = [statement for statement in marked if statement]
        for number, statement in enumerate(marked, 1):
            if statement and (line := sites.places[statement].library):
                diagnostic.notes.append(f"{f'({number})' if marked[1:] else 'it'} is {statement.name}, from {line}")
        if conflict := diagnostic.conflict:
            first, second = (kernel.code[conflict.core][index] for index in (conflict.first, conflict.second))
            if first.location == second.location and sites.places[first].library:
                if conflict.first < conflict.second:
                    diagnostic.fix, diagnostic.syncs = [], {}
                    diagnostic.help = f"one call issues both, so {_IN_LIBRARY}"
                else:
                    diagnostic.help = f"if the loop is the library's own, {_IN_LIBRARY}"
            elif diagnostic.code == "race":
                advise_on_queue(diagnostic, first, second, sites.buffers, kernel)
        if any(sites.places[it].entered == _COUNTERS_HEADER and it.name.startswith("ld") for it in involved):
            _blame_counters(diagnostic)
        stray = next((sites.stray[statement] for statement in involved if statement in sites.stray), None)
        if diagnostic.code == "out-of-bounds" and stray is not None:
            diagnostic.message = f"the pointer to global memory is {'not into device memory' if stray else 'null'}"
            diagnostic.help = "pass the kernel a pointer that aclrtMalloc gave; an array of its own must be constant"


def _explain_clearing(diagnostics: list[Diagnostic], polling: set[Location]) -> None:
    """A line that races with a call that polls GM touches its workspace. It then races with itself too."""
    races = [(it, {mark.location for mark in it.marks}) for it in diagnostics if it.code == "cross-core-race"]
    on_workspace = {line for _, lines in races if not lines.isdisjoint(polling) for line in lines}
    for race, lines in races:
        if lines <= on_workspace:
            race.notes.append(
                "if each core clears the workspace, a late core's zeros can wipe what an early one has stored; "
                "the first SyncAll of a launch stores its count again, so that is harmless there, but IBSet and "
                "NotifyNextBlock do not"
            )
            race.help = "clear the workspace from the host, with aclrtMemset for one"


def _blame_counters(diagnostic: Diagnostic) -> None:
    calls = "SyncAll, IBSet, IBWait and WaitPreBlock"
    if diagnostic.code == "uninitialized-read":
        diagnostic.message = "nobody cleared the counters that this call polls to zero: nothing has written them"
        diagnostic.help = f"{calls} need a workspace of zeros; clear it before each launch, with aclrtMemset for one"
    elif diagnostic.code == "deadlock":
        diagnostic.notes.append(f"{calls} also hang on counters that nobody cleared to zero")
