"""Turns what is wrong with a single instruction of a group into a finding."""

from collections.abc import Sequence

from ascemu.isa import Diagnostic, Fault, Occurrence, effects

from ..columns import limits, pick
from ..decode.bounds import UseAfterFree, in_padding
from ..decode.log import Entry
from ..decode.ops import STOP, Op
from ..dispatch import Dispatch
from ..hazards.checker import Checker
from ..hazards.clocks import Actor
from ..hazards.findings import finding, mark, state_notes
from ..memory.gm import Allocation


class Faults:
    def __init__(self, checker: Checker, dispatch: Dispatch, actors: Sequence[Actor]) -> None:
        self._checker, self._dispatch, self._actors = checker, dispatch, actors

    def report(self, entry: Entry, fault: Fault) -> None:
        op, statement = entry.op, fault.statement or entry.op.site.statement
        involved = (fault.earlier, statement) if fault.earlier else (statement,)

        def describe() -> Diagnostic:
            at = mark(statement, f"in round {entry.round}" if entry.round > 1 else "", fault.operand)
            notes = state_notes(op, self._dispatch.mode.values, self._dispatch.setters)
            if op.effect is None:
                notes += filter(None, ["the instruction is skipped", fault.note])
            elif fault is entry.overread:
                notes.append("the bytes that are in range still arrive, and the others are undefined")
            found = finding(fault.code, fault.message, at, notes=notes, help=fault.help)
            if isinstance(fault, UseAfterFree):
                found.marks.append(fault.free)
            elif isinstance(fault, effects.FlagWithinPipe):
                found.help = fault.proposing(self._checker.findings.spelled(op, fault.barrier))
            found.occurrences = [Occurrence(self._actors[0].name, entry.number)]
            if fault.statement:
                self._checker.findings.place_inside(found, fault)
            return found

        # Without its values, since cores that run together show only the first one's.
        detail = op.effect.render(*(0 for _ in entry.late)) if op.kind == STOP else ""
        skips = op.effect is None or op.kind == STOP
        self._checker.findings.add(fault.code, involved, self._actors, describe, fault.is_warning, detail, skips)

    def check_padding(self, entry: Entry, tensor: Allocation) -> None:
        op, statement = entry.op, entry.op.site.statement
        if fault := in_padding(op, limits(entry.offset)[1], tensor):
            actors = [it for row, it in enumerate(self._actors) if in_padding(op, pick(entry.offset, row), tensor)]
            found = finding(fault.code, fault.message, mark(statement), help=fault.help)
            self._checker.findings.report(found, (statement,), actors)

    def on_undefined(self, op: Op, tensor: Allocation | None, row: int, taint: int) -> None:
        if tensor:
            self._checker.stores_undefined(self._actors[row], op, tensor, taint)
        else:
            what = "an address or the scalar code in a vector function" if op.routine else "an address"
            self._checker.uses_undefined(self._actors[row], op.site.statement, taint, what)
