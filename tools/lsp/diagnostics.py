"""The assembler's errors and a run's findings, as the protocol has them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from ascemu.isa import Diagnostic, Location, Mark

from ..render import insertions
from .moves import follow
from .source import Source, Span
from .unit import Unit

ASSEMBLER, RUN = "ascemu", "ascemu run"
"""What the editor shows as the source of a diagnostic."""


class Shown(NamedTuple):
    source: Source
    diagnostic: types.Diagnostic


def notice(source: Source, message: str, severity: Severity, origin: str) -> Shown:
    """About a file as a whole."""
    return Shown(source, types.Diagnostic(source.statement_range(0), message, severity, source=origin))


def show(unit: Unit, found: Diagnostic, now: Mapping[str, Source], *, is_stale: bool = False) -> Iterator[Shown]:
    """At its own line, and at the line of the kernel that led there, where the mistake may just as well be.

    `unit` is what it was found in, and `now` has the files as they are. Once one of its lines is changed, it is gone.
    """
    is_finding = found.code != "assembly"
    origin = RUN if is_finding else ASSEMBLER
    severity = Severity.Error if found.is_error else Severity.Warning
    message = _message(found, is_stale)
    if not found.marks:
        yield notice(now[unit.main.path], message, severity, origin)
        return
    # A finding happens at its later instruction; the assembler names the faulty line first.
    main = found.marks[-1 if is_finding else 0]
    marks = [step for mark in found.marks for step in (mark, *_calls(mark.location))]
    spans = {mark: span for mark in marks if (span := follow(unit.span(mark), now))}
    if any(mark not in spans for mark in marks):
        return
    places = {main: message}
    if calls := _calls(main.location):
        own = spans[main]
        places[calls[-1]] = f"in {own.source.name}:{own.range.start.line + 1}: {message}"
    for place, text in places.items():
        others = [mark for mark in spans if mark != place or (mark is main and mark.note)]
        yield Shown(
            spans[place].source,
            types.Diagnostic(
                spans[place].range,
                text,
                severity,
                code=found.code if is_finding else None,
                source=origin,
                related_information=[_related(mark, spans[mark]) for mark in others] or None,
            ),
        )


def _calls(at: Location) -> list[Mark]:
    """The macro calls and includes that led to a line, the outermost last."""
    if not at.caller:
        return []
    how = "included" if ".include" in at.caller.text.lower() else "expanded"
    return [Mark(at.caller, f"{how} from here"), *_calls(at.caller)]


def _related(mark: Mark, span: Span) -> types.DiagnosticRelatedInformation:
    return types.DiagnosticRelatedInformation(span.location, mark.note or "it happens here")


def _message(found: Diagnostic, is_stale: bool) -> str:
    lines = [found.message, *(f"note: {note}" for note in found.notes)]
    if found.help:
        lines.append(f"help: {found.help}")
    if is_stale:
        lines.append("note: the text has changed since this was found; save to run again")
    else:
        lines += ["fix: " + insertion.replace("\n", "\n  ") for insertion in insertions(found)]
    return "\n".join(lines)
