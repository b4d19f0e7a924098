"""Finds the flags and barriers that a run does not need, by running it without each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import accumulate, compress
from typing import Any, NamedTuple

from ascemu.emu import Result
from ascemu.isa import DEFAULT_CHIP, Alu, Chip, InputError, Kernel, Location, Statement, effects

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
        places = {at[:2] for at in lines}
        result = trial.run(without(trial.kernel, lambda at: at[:2] in places))
        return result if result.ok and result.waived <= whole.waived else None

    alone = [(whole.cycles - result.cycles, lines) for lines in candidates if (result := clean_without(lines))]
    found, leanest = [], whole
    gone: list[Location] = []
    for cycles, lines in sorted(alone, key=lambda pair: -pair[0]):
        if result := clean_without([*gone, *lines]):
            gone, leanest = [*gone, *lines], result
        found.append(Needless(lines, cycles, result is not None))
    return found, leanest


def without(kernel: Kernel, is_gone: Callable[[Location], bool]) -> Kernel:
    """Less the instructions of some lines. The text stays, since a macro that synchronises may also declare things."""
    lean = replace(kernel, code={}, labels={})
    for kind, code in kernel.code.items():
        stays = [not any(map(is_gone, _levels(statement.location))) for statement in code]
        moved = [0, *accumulate(map(int, stays))]
        lean.labels[kind] = {name: moved[index] for name, index in kernel.labels.get(kind, {}).items()}
        lean.code[kind] = [
            replace(statement, operands={**statement.operands, "target": moved[target]})
            if isinstance(target := statement.operands.get("target"), int)
            else statement
            for statement in compress(code, stays)
        ]
    return lean


def _is_sync(statement: Statement) -> bool:
    is_barrier = list(statement.operands) == ["pipe"]
    return is_barrier or statement.instruction.function in (effects.SetFlag, effects.WaitFlag)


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
            if _is_sync(statement):
                if count:
                    ran.append(statement)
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
