"""Finds the flags and barriers that a run does not need, by running it without each."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ascemu.emu.hazards.fixes.outline import Outline
from ascemu.isa.effects import SetFlag, WaitFlag
from ascemu.isa.sync import PipeBarrier

from ascemu.emu import Result
from ascemu.isa import DEFAULT_CHIP, Alu, AssemblyError, Chip, InputError, Kernel, Location, Statement

from .trial import Defines, PathName, Trial

EVENTS = 2_000_000
"""Sets are matched with their waits in a trace of at most this many events."""
_Line = tuple[str, int]


class Needless(NamedTuple):
    lines: tuple[Location, ...]
    """A barrier, or sets with all the waits that take them."""
    cycles: int
    """What the run saves without these lines alone. It may be below 0."""
    together: bool
    """Whether it can go along with all the others so marked. If not, one of those does the same work."""


def needless(
    source: PathName,
    args: Mapping[str, Any] | None = None,
    *,
    blocks: int | None = None,
    chip: PathName | Chip = DEFAULT_CHIP,
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    **options: Any,
) -> list[Needless]:
    """The synchronisation without which this run stays clean, the costliest first. Other arguments may need it.

    `source` is a path, or the text if it has a line break.
    """
    trial = Trial.of(source, args, blocks, chip, defines, include, options)
    whole = trial.run()
    if not whole.ok:
        codes = ", ".join(dict.fromkeys(error.code for error in whole.errors))
        raise InputError(f"the run is not clean as it is ({codes}); mend that first")
    return search(trial, whole, groups(trial.run(trace=EVENTS)))[0]


def search(trial: Trial, whole: Result, candidates: Iterable[tuple[Location, ...]]) -> tuple[list[Needless], Result]:
    """Also gives the run without all that can go together."""

    def clean_without(lines: Iterable[Location]) -> Result | None:
        try:
            result = trial.run(without(trial.kernel, lines))
        except AssemblyError:  # the macro also declares something
            return None
        return result if result.ok and result.waived <= whole.waived else None

    alone = [(whole.cycles - result.cycles, lines) for lines in candidates if (result := clean_without(lines))]
    found, leanest = [], whole
    gone: list[Location] = []
    for cycles, lines in sorted(alone, key=lambda pair: -pair[0]):
        if result := clean_without([*gone, *lines]):
            gone, leanest = [*gone, *lines], result
        found.append(Needless(lines, cycles, result is not None))
    return found, leanest


def without(kernel: Kernel, lines: Iterable[Location]) -> dict[str, str]:
    """The changed files. Labels, comments and line numbers stay."""
    outlines: dict[str, Outline] = {}
    for at in lines:
        if at.file not in outlines:
            outlines[at.file] = Outline(kernel.sources[at.file])
        outlines[at.file].empty(at.line)
    return {file: "\n".join(outline.texts[1:-1]) for file, outline in outlines.items()}


def _is_flag(statement: Statement) -> bool:
    return statement.instruction.function in (SetFlag, WaitFlag)


def _levels(at: Location | None) -> list[Location]:
    return [*_levels(at.caller), at] if at else []


def groups(traced: Result) -> list[tuple[Location, ...]]:
    """The lines that can be deleted together: each barrier that ran, and sets that ran with the waits for them."""
    assert traced.timeline
    ran: list[Statement] = []
    busy: set[_Line] = set()
    for kind, code in traced.kernel.code.items():
        lowered = None
        for statement, count in zip(reversed(code), reversed(traced.counts[kind]), strict=True):
            if _is_flag(statement) or statement.form is PipeBarrier:
                ran += [statement] * bool(count)
                lowered = statement.location
            elif statement.location != lowered or not isinstance(statement.instruction.function, Alu):
                busy.update(at[:2] for at in _levels(statement.location))
    # The call of a macro that only synchronises can be deleted by itself. Otherwise it takes the line in the macro.
    line_of = {s: next((at for at in _levels(s.location) if at[:2] not in busy), s.location) for s in reversed(ran)}
    line_of = {statement: Location(at.file, at.line, at.text) for statement, at in line_of.items()}
    joined = {at: {at} for at in line_of.values()}
    waits = (event for event in traced.timeline.events if event.kind == "flag" and event.source)
    for pair in {(event.statement, event.source and event.source.statement) for event in waits}:
        one, other = (joined[line_of[statement]] for statement in pair if statement)
        if one is not other:
            one |= other
            joined.update(dict.fromkeys(other, one))
    return list(dict.fromkeys(tuple(sorted(lines)) for lines in joined.values()))
