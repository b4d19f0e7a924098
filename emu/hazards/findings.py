"""Collects what a run finds: one diagnostic for each code and set of lines."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from ascemu.isa import ATOMIC_TYPE, CODES, COUNTER_MODE, Diagnostic, Fault, Kernel, Mark, Setting, Statement, Sync

from ..decode.ops import Op
from .clocks import Actor

FINDING_LIMIT = 500
"""For each code. A kernel with more has one mistake many times over."""
_TO_FIX = {"race": 100_000, "missing-barrier": 100_000}
"""In place of that, where each needs a fix of its own."""


def mark(statement: Statement, note: str = "", operand: str = "") -> Mark:
    return Mark(statement.location, note, statement.columns.get(operand) or statement.columns.get(""))


def finding(code: str, message: str, *marks: Mark, notes: Sequence[str] = (), help: str = "") -> Diagnostic:
    return Diagnostic(code, CODES[code].severity, message, list(marks), list(notes), help)


def line_of(statement: Statement) -> str:
    """For use in a sentence."""
    at, top = statement.location, statement.location.outermost
    return f"line {at.line}" if at is top else f"line {top.line} (by way of {at.file_line})"


def state_notes(op: Op, values: Mapping[Setting, int], setters: Mapping[Setting, Op]) -> list[str]:
    """Name the lines that left the state which an instruction ran under, where that is not the usual one."""
    notes = []
    for setting in op.uses:
        if setting in setters and values.get(setting, setting.start) != setting.start:
            state = {COUNTER_MODE: "counter mode is on", ATOMIC_TYPE: "atomics are on"}.get(setting)
            shown = state or f"{setting.name} is {values[setting]:#x}"
            notes.append(f"{shown}, since {line_of(setters[setting].site.statement)}")
    return notes


class _Found(NamedTuple):
    diagnostic: Diagnostic
    blocks: set[int]


class Findings:
    def __init__(self, waived: Collection[str], kernel: Kernel, is_fixing: bool = False) -> None:
        self._limits = _TO_FIX if is_fixing else {}
        self._waived_codes, self._editor, self._arch = waived, kernel.editor, kernel.arch
        self._found: dict[Hashable, _Found] = {}
        self._of_code: dict[str, int] = {}
        self.waived: set[Hashable] = set()
        self.automatic: set[tuple[int, int]] = set()
        """The pairs of lines that only the vendor's compiler orders."""
        self._quick: dict[Hashable, _Found] = {}
        self._last_cores: dict[int, Sequence[Actor]] = {}

    def add(
        self,
        code: str,
        statements: tuple[Statement, ...],
        cores: Sequence[Actor],
        describe: Callable[[], Diagnostic],
        as_warning: bool = False,
        detail: str = "",
        skips: bool = False,
    ) -> None:
        """Count a finding on each of the cores. Only the first on a set of lines is described.

        Warnings of an error's code are kept apart, so that none hides an error on its line. So are findings that
        differ in `detail`. One that `skips` an instruction, or the rest of the run, cannot be waived away: it stays as
        a warning.
        """
        kind = f"{code} warning" if as_warning else code
        entry = self._quick.get((kind, statements, detail))
        if entry is None:
            key = kind, frozenset(statement.location for statement in statements), detail
            if code in self._waived_codes or any(code in statement.waived for statement in statements):
                if not skips:
                    self.waived.add(key)
                    return
                describe = partial(_as_waived, describe)
            if key not in self._found:
                self._of_code[kind] = self._of_code.get(kind, 0) + 1
                if self._of_code[kind] > self._limits.get(kind, FINDING_LIMIT):
                    return
                self._found[key] = _Found(describe(), set())
                self._found[key].diagnostic.count = 0
                if as_warning:
                    self._found[key].diagnostic.severity = "warning"
            elif self._found[key].diagnostic.conflict:
                _note_converse(self._found[key].diagnostic, statements[0], describe)
            entry = self._quick[kind, statements, detail] = self._found[key]
        entry.diagnostic.count += len(cores)
        if self._last_cores.get(id(entry)) is not cores:
            self._last_cores[id(entry)] = cores
            entry.blocks.update(core.id.block for core in cores)

    def report(self, found: Diagnostic, statements: tuple[Statement, ...], cores: Sequence[Actor]) -> None:
        """The same for a finding that is cheap to describe."""
        self.add(found.code, statements, cores, lambda: copy(found))

    def place_inside(self, found: Diagnostic, fault: Fault) -> None:
        """Complete the finding for a fault in a routine's body."""
        if fault.earlier:
            found.marks = [mark(fault.earlier, "(1)", fault.operand), found.marks[0]._replace(note="(2)")]
            found.occurrences *= 2
        found.notes[:] = (
            [fault.note] if fault.note else [it.replace("instruction", "whole function") for it in found.notes]
        )
        if fault.cure and (edit := self._editor.ahead_of(fault.cure, fault.cure_at or fault.statement, each_turn=True)):
            found.fix, found.syncs = [edit], {edit: fault.cure}

    def note_automatic(self, earlier: Op, later: Op) -> None:
        self.automatic.add((earlier.site.place, later.site.place))

    def called(self, op: Op, mnemonic: str) -> str:
        """What the author of an op's line calls some other instruction."""
        return self._editor.name(mnemonic, op.site.statement)

    def may_advise(self, mnemonic: str) -> bool:
        """Whether the chip has it."""
        return mnemonic in self._arch.instructions

    def spelled(self, op: Op, sync: Sync) -> str:
        """How the author of an op's line writes a flag or a barrier."""
        return self._editor.spell(sync, op.site.statement)

    def involve(self, code: str, statements: tuple[Statement, ...], core: Actor) -> None:
        """Add a core's block to a finding without counting it again."""
        if entry := self._quick.get((code, statements, "")):
            entry.blocks.add(core.id.block)

    def is_full(self, code: str) -> bool:
        return self._of_code.get(code, 0) > FINDING_LIMIT

    def diagnostics(self) -> list[Diagnostic]:
        """Errors first, in the order of the source; a deadlock leads, since the rest may follow from it."""
        for diagnostic, blocks in self._found.values():
            diagnostic.blocks = sorted(blocks)
        found = sorted((diagnostic for diagnostic, _ in self._found.values()), key=_rank)
        for code, last in {diagnostic.code: diagnostic for diagnostic in found}.items():
            if self.is_full(code) or self.is_full(f"{code} warning"):
                last.notes.append(f"there are more: only {FINDING_LIMIT} findings of one code are listed")
        return found


def _as_waived(describe: Callable[[], Diagnostic]) -> Diagnostic:
    found = describe()
    found.severity = "warning"
    found.notes.append("this is waived, but some of the kernel did not run, so its outputs may be wrong")
    return found


def _note_converse(known: Diagnostic, earlier: Statement, describe: Callable[[], Diagnostic]) -> None:
    """One report serves both orders of two lines, so its fix must know of both."""
    first = known.marks[0].location
    if not known.converse and earlier.location != first and (new := describe()).marks[0].location != first:
        known.converse = new.conflict
        known.notes.append("they also meet the other way round: a later (1) is not ordered after (2)")


def _rank(diagnostic: Diagnostic) -> tuple[object, ...]:
    lines = sorted((at.location.outermost.line for at in diagnostic.marks), reverse=True)
    follows = diagnostic.code == "uninitialized-read"
    return not diagnostic.is_error, diagnostic.code != "deadlock", follows, lines, diagnostic.code, diagnostic.lines
