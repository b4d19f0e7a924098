"""Rewords the emulator's proposals in the API that the user wrote."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ascemu.emu import Result
from ascemu.isa import Diagnostic, Kernel, Pipe, Statement

from ..dialect.insertion import insertion
from .sites import Sites


class Api(NamedTuple):
    set_flag: str
    wait_flag: str
    barrier: str
    barrier_all: str
    names: Mapping[str, str] = {}
    """For the other intrinsics that advice mentions."""


INTRINSICS = Api(
    "set_flag(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "wait_flag(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "pipe_barrier(PIPE_{0})",
    "pipe_barrier(PIPE_ALL)",
)
C_API = Api(
    "asc_sync_notify(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "asc_sync_wait(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "asc_sync_pipe(PIPE_{0})",
    "asc_sync()",
    {
        "dcci": "asc_dcci_single",
        "ffts_cross_core_sync": "asc_sync_inter_arrive",
        "wait_flag_dev": "asc_sync_inter_wait",
        "set_atomic_none": "asc_set_atomic_none",
        "set_mask_norm": "asc_set_mask_norm",
    },
)
ASCEND_C = Api(
    "AscendC::SetFlag<AscendC::HardEvent::{0}_{1}>(EVENT_ID{2})",
    "AscendC::WaitFlag<AscendC::HardEvent::{0}_{1}>(EVENT_ID{2})",
    "AscendC::PipeBarrier<PIPE_{0}>()",
    "AscendC::PipeBarrier<PIPE_ALL>()",
    {
        "dcci": "DataCacheCleanAndInvalid",
        "st_dev": "WriteGmByPassDCache",
        "ffts_cross_core_sync": "CrossCoreSetFlag",
        "wait_flag_dev": "CrossCoreWaitFlag",
        "set_atomic_none": "DisableDmaAtomic",
        "set_mask_norm": "SetMaskNorm",
    },
)
_FLAG = re.compile(r"\b(set|wait)_flag +(?:PIPE_)?(\w+), *(?:PIPE_)?(\w+), *(?:EVENT_ID)?(\d)")
_BARRIER = re.compile(r"\bpipe_barrier +PIPE_(\w+)")
_USING = re.compile(r"\busing\s+namespace\s+AscendC\b")
_IN_LIBRARY = "the ordering belongs inside the library"


def advise(result: Result, sites: Sites) -> None:
    kernel = result.kernel
    owners = {id(statement.location): statement for statement in sites.places}  # equal locations are many
    for diagnostic in result.diagnostics:
        marked = [owners.get(id(mark.location)) for mark in diagnostic.marks]
        involved = [statement for statement in marked if statement]
        api = _api_of([*reversed(involved), *sites.places], sites)
        diagnostic.help = _renamed(_reworded(diagnostic.help, api), api)
        diagnostic.notes = [_reworded(note, api) for note in diagnostic.notes]
        for number, statement in enumerate(marked, 1):
            if statement and (line := sites.places[statement].library):
                diagnostic.notes.append(f"{f'({number})' if marked[1:] else 'it'} is {statement.name}, from {line}")
        _fix_in_calls(diagnostic, api, kernel)
        if conflict := diagnostic.conflict:
            first, second = (kernel.code[conflict.core][index] for index in (conflict.first, conflict.second))
            if first.location == second.location and sites.places[first].library:
                if conflict.first < conflict.second:
                    diagnostic.fix, diagnostic.help = [], f"one call issues both, so {_IN_LIBRARY}"
                else:
                    diagnostic.help = f"if the loop is the library's own, {_IN_LIBRARY}"
        stray = next((sites.stray[statement] for statement in involved if statement in sites.stray), None)
        if diagnostic.code == "out-of-bounds" and stray is not None:
            diagnostic.message = f"the pointer to global memory is {'not into device memory' if stray else 'null'}"
            diagnostic.help = "pass the kernel a pointer that aclrtMalloc gave"


def _api_of(statements: Iterable[Statement], sites: Sites) -> Api:
    """By the first that is a call. A plain dereference goes through no header."""
    for statement in statements:
        if header := sites.places[statement].entered:
            if header.startswith("c_api/"):
                return C_API
            return ASCEND_C if header.startswith(("ascendc/", "kernel_")) else INTRINSICS
    return INTRINSICS


def _barrier(api: Api, pipe: str) -> str:
    return api.barrier_all if pipe == Pipe.ALL.name else api.barrier.format(pipe)


def _reworded(text: str, api: Api) -> str:
    text = _FLAG.sub(lambda m: (api.set_flag if m[1] == "set" else api.wait_flag).format(*m.groups()[1:]), text)
    return _BARRIER.sub(lambda match: _barrier(api, match[1]), text)


def _renamed(text: str, api: Api) -> str:
    return re.sub(r"\w+", lambda match: api.names.get(match[0], match[0]), text)


def _fix_in_calls(diagnostic: Diagnostic, api: Api, kernel: Kernel) -> None:
    """The edits order the two lines both ways, if they meet both ways. What cannot be inserted is said in words."""
    edits, diagnostic.fix = diagnostic.fix, []
    each_turn = bool(diagnostic.converse) or len({mark.location[:2] for mark in diagnostic.marks}) == 1
    unplaced: dict[int, list[str]] = {}
    for edit in edits:
        source = kernel.sources.get(edit.file, "")
        call = _reworded(edit.text, api).strip()
        if _USING.search("\n".join(source.split("\n")[: edit.before_line])):
            call = call.replace("AscendC::", "")
        if at := insertion(source, edit.before_line, each_turn):
            diagnostic.fix.append(edit._replace(before_line=at.before_line, text=at.indent + call + at.ending))
        else:
            unplaced.setdefault(edit.before_line, []).append(f"{call};")
    if unplaced:
        places = (f"in line {line}, put {' '.join(calls)}" for line, calls in unplaced.items())
        diagnostic.help = f"{'; '.join(places)} just ahead of the call, within the same braces"
