"""The page's findings: those of the run, and outputs that are not what was expected."""

from collections.abc import Iterator, Sequence

from ascemu.emu import Event, Hang, Result
from ascemu.isa import Diagnostic, Mark

from ...common.text import harmless, table
from ...compare import Comparison
from ...render import insertions
from ..analysis import Analysis
from ..describe import Operands
from .lanes import DrawnLanes
from .source import Json, Source

FINDING_LIMIT = 200
_WRITERS = 4


def listed(profile: Analysis, source: Source, lanes: DrawnLanes, comparisons: Sequence[Comparison]) -> list[Json]:
    """Errors first. A wrong output follows the run's own errors, which may be its cause."""
    found = sorted(profile.result.diagnostics, key=lambda it: not it.is_error)[:FINDING_LIMIT]
    errors = [_finding(it, profile, source, lanes) for it in found if it.is_error]
    warnings = [_finding(it, profile, source, lanes) for it in found if not it.is_error]
    return [*errors, *(_mismatch(it, profile, source, lanes) for it in comparisons if not it.ok), *warnings]


def left_out(result: Result) -> str:
    count = len(result.diagnostics)
    return f"The first {FINDING_LIMIT} of {count:,} findings are shown." if count > FINDING_LIMIT else ""


def _finding(found: Diagnostic, profile: Analysis, source: Source, lanes: DrawnLanes) -> Json:
    subjects: Sequence[Event | Hang] = profile.hangs[:1] if found.code == "deadlock" else list(_events(found, profile))
    return {
        "severity": found.severity,
        "code": harmless(found.code),
        "message": harmless(found.message),
        "marks": [{"at": source.telling_link(mark.location), "note": harmless(mark.note)} for mark in found.marks],
        "notes": [harmless(note) for note in (*found.notes, found.help) if note],
        "listings": [harmless(text).replace("\n", "\n  ") for text in insertions(found)],
        "spans": [span for it in subjects if (span := lanes.span(it))],
    }


def _mismatch(comparison: Comparison, profile: Analysis, source: Source, lanes: DrawnLanes) -> Json:
    operands = Operands(profile.result)
    writers = {}
    for events in profile.lanes.values():
        for event in events:
            if event.statement and event.traffic and event.traffic.is_write:
                tensor = operands.tensor_at(event.traffic.address)
                if tensor and tensor[0] == comparison.name:
                    writers[event.statement.location] = Mark(event.statement.location, f"writes {comparison.name}")
    message = str(comparison).split("\n")[0]
    found = Diagnostic("expect", "error", message, list(writers.values())[:_WRITERS])
    return _finding(found, profile, source, lanes) | {
        "listings": ["\n".join(table(list(_differences(comparison)), ">>>"))]
    }


def _differences(comparison: Comparison) -> Iterator[list[str]]:
    """With fewer columns than in a terminal, since the list is narrow."""
    yield ["lane", "got", "expected", ""]
    for lane in dict.fromkeys([*comparison.first, comparison.worst]):
        if lane is not None:
            worst = "worst" if lane == comparison.worst and comparison.mismatches > 1 else ""
            yield [str(lane), str(comparison.got.flat[lane]), str(comparison.expected[lane]), worst]


def _events(found: Diagnostic, profile: Analysis) -> Iterator[Event]:
    """The executions that a finding is about, each on its own pipe rather than at its dispatch."""
    for name, number in found.occurrences:
        for index, core in enumerate(profile.result.cores):
            if core.name == name:
                pipes = reversed(profile.result.chip.arch.cores[core.id.kind].pipes)
                events = (it for pipe in pipes for it in profile.lanes.get((index, pipe), ()) if it.number == number)
                if event := next((it for it in events if it.kind in ("work", "scalar")), None):
                    yield event
