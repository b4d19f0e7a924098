"""Adds to a launch's findings what only the C++ side knows."""

from ascemu.emu import Result

from .queue_advice import advise_on_queue
from .sites import Sites

_IN_LIBRARY = "the ordering belongs inside the library"


def advise(result: Result, sites: Sites) -> None:
    kernel = result.kernel
    owners = {id(statement.location): statement for statement in sites.places}  # equal locations are many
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
                advise_on_queue(diagnostic, first, second, sites.buffers, kernel.sources)
        stray = next((sites.stray[statement] for statement in involved if statement in sites.stray), None)
        if diagnostic.code == "out-of-bounds" and stray is not None:
            diagnostic.message = f"the pointer to global memory is {'not into device memory' if stray else 'null'}"
            diagnostic.help = "pass the kernel a pointer that aclrtMalloc gave"
