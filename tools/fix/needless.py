"""Finds the flags and barriers that a run does not need, by running it without each."""

from collections.abc import Iterable
from typing import NamedTuple

from ascemu.emu import Result
from ascemu.isa import Alu, Location, Statement, effects

from .trial import Line, Trial

EVENTS = 2_000_000
"""Sets are matched with their waits in a trace of at most this many events."""


class Needless(NamedTuple):
    lines: tuple[Location, ...]
    """A barrier, or sets with all the waits that take them."""
    cycles: int
    """What the run saves without these lines alone. It may be below 0."""
    together: bool
    """Whether it can go along with all the others so marked. If not, one of those does the same work."""


def search(trial: Trial, whole: Result, candidates: Iterable[tuple[Location, ...]]) -> tuple[list[Needless], Result]:
    """Also gives the run without all that can go together."""

    def clean_without(lines: Iterable[Location]) -> Result | None:
        result = trial.run_without({(at.file, at.line) for at in lines})
        return result if result.ok and result.waived <= whole.waived else None

    alone = [(whole.cycles - result.cycles, lines) for lines in candidates if (result := clean_without(lines))]
    found, leanest = [], whole
    gone: list[Location] = []
    for cycles, lines in sorted(alone, key=lambda pair: -pair[0]):
        if result := clean_without([*gone, *lines]):
            gone, leanest = [*gone, *lines], result
        found.append(Needless(lines, cycles, result is not None))
    return found, leanest


def _is_sync(statement: Statement) -> bool:
    is_barrier = [operand.name for operand in statement.form.operands] == ["pipe"]
    return is_barrier or statement.instruction.function in (effects.SetFlag, effects.WaitFlag)


def groups(trial: Trial) -> list[tuple[Location, ...]]:
    """The lines that can be deleted together: each barrier that ran, and sets that ran with the waits for them."""
    traced = trial.run(trace=EVENTS)
    assert traced.timeline
    ran: list[Statement] = []
    busy: set[Line] = set()
    for kind, code in traced.kernel.code.items():
        lowered = None
        for statement, count in zip(reversed(code), reversed(traced.counts[kind]), strict=True):
            if _is_sync(statement):
                if count:
                    ran.append(statement)
                lowered = statement.location
            elif statement.location != lowered or not isinstance(statement.instruction.function, Alu):
                busy.update(at[:2] for at in statement.location.chain)
    # The call of a macro that only synchronises can be deleted by itself. Otherwise it takes the line in the macro.
    line_of = {
        it: next((at for at in it.location.chain if at[:2] not in busy and trial.may_drop(at)), it.location)
        for it in reversed(ran)
    }
    line_of = {statement: Location(at.file, at.line, at.text) for statement, at in line_of.items()}
    joined = {at: {at} for at in line_of.values()}
    waits = (event for event in traced.timeline.events if event.kind == "flag" and event.source)
    for pair in {(event.statement, event.source and event.source.statement) for event in waits}:
        one, other = (joined[line_of[statement]] for statement in pair if statement)
        if one is not other:
            one |= other
            joined.update(dict.fromkeys(other, one))
    distinct = dict.fromkeys(tuple(sorted(lines)) for lines in joined.values())
    return [lines for lines in distinct if all(map(trial.may_drop, lines))]
