"""Misuse of buffer locks. In dispatch order, each get must be followed by its release before the next get of its id."""

from collections.abc import Sequence
from functools import partial

from ascemu.isa import Diagnostic, Kernel, Statement, Sync, effects

from ..decode.log import Entry
from ..decode.ops import GET, Op
from .clocks import Actor
from .findings import Findings, finding, mark
from .pipes import Pipes

_CODE = "lock-misuse"


class LockUse:
    def __init__(self, kernel: Kernel, findings: Findings) -> None:
        self._kernel, self._findings = kernel, findings

    def check(self, pipes: Pipes, entry: Entry, cores: Sequence[Actor]) -> None:
        """For a get or a release, at its dispatch."""
        op = entry.op
        get = pipes.held.pop(op.effect.id, None)
        if op.kind == GET:
            pipes.held[op.effect.id] = entry
            if get:
                self._findings.add(_CODE, _statements(get.op, op), cores, partial(self._taken_twice, get, entry))
            return
        pipes.releases[op.pipe] = entry
        if get is None:
            self._findings.add(_CODE, _statements(op), cores, partial(self._not_held, op))
        elif (get.op.pipe, get.op.effect.mode) != (op.pipe, op.effect.mode):
            self._findings.add(_CODE, _statements(get.op, op), cores, partial(_mismatched, get.op, op))

    def report_held(self, pipes: Pipes, cores: Sequence[Actor]) -> None:
        """For cores that have ended."""
        for id, get in pipes.held.items():
            op = get.op
            release = self._findings.spelled(op, effects.ReleaseLock(*op.effect))
            help = f"after the last use of the buffer on {op.effect.pipe.name}, add {' '.join(release.split())}"
            at = mark(op.site.statement, "no release follows this get")
            found = finding(_CODE, f"the kernel ends with lock {id} held", at, help=help)
            self._findings.report(found, _statements(op), cores)

    def _taken_twice(self, first: Entry, second: Entry) -> Diagnostic:
        held, new = first.op.effect, second.op.effect
        message = f"{new.pipe.name} takes lock {new.id} while {held.pipe.name} still holds it"
        marks = mark(first.op.site.statement, "(1) takes it"), mark(second.op.site.statement, "(2) takes it again")
        help = "release it once the work that follows (1) has been issued, or give (2) another id"
        found = finding(_CODE, message, *marks, help=help)
        # Round a loop, a release just ahead of (2) would also run before the first get.
        if first.op.site.index < second.op.site.index and first.round == second.round:
            self._propose(found, effects.ReleaseLock(*held), second.op)
        return found

    def _not_held(self, release: Op) -> Diagnostic:
        pipe, id, _ = release.effect
        at, get = mark(release.site.statement, "no get comes before this"), self._findings.called(release, "get_buf")
        help = f"a lock needs no priming; its {get} belongs ahead of the first use of the buffer on {pipe.name}"
        found = finding(_CODE, f"{pipe.name} releases lock {id}, which is not held", at, help=help)
        self._propose(found, effects.GetLock(*release.effect), release)
        return found

    def _propose(self, found: Diagnostic, sync: Sync, before: Op) -> None:
        kernel, statement = self._kernel, before.site.statement
        outline = kernel.editor.outline(statement.location.file)
        if statement.location.caller or (outline and outline.has_label(statement.location.line)):
            return  # the new line would also run for other callers, or be jumped over
        given = (statement.operands.get(name, 0) for name in ("pipe", "id", "mode"))
        if outline and not all(isinstance(value, int) for value in given):
            return  # the lock may be another one in the next round
        if edit := kernel.editor.ahead_of(sync, statement, each_turn=True):
            edit = edit._replace(text=kernel.respell(edit.text)) if kernel.respell else edit
            found.fix, found.syncs = [edit], {edit: sync}


def _statements(*ops: Op) -> tuple[Statement, ...]:
    return tuple(op.site.statement for op in ops)


def _mismatched(get: Op, release: Op) -> Diagnostic:
    (pipe, id, mode), (other_pipe, _, other_mode) = get.effect, release.effect
    if pipe is not other_pipe:
        operand, message = "pipe", f"lock {id} is taken on {pipe.name} but released on {other_pipe.name}"
        help = f"a lock is no flag: {pipe.name} takes and releases it around its work, and then {other_pipe.name} does"
    else:
        operand, message = "mode", f"lock {id} is taken in mode {mode} but released in mode {other_mode}"
        help = "give both the same mode"
    marks = mark(get.site.statement, "(1) takes it", operand), mark(release.site.statement, "(2) releases it", operand)
    return finding(_CODE, message, *marks, help=help)
