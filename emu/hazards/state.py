"""Flags, masks and modes outlive a kernel: what one takes over from the last, and what it leaves to the next."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ascemu.isa import Architecture, Diagnostic, Fault, Location, Pipe, Setting, Space, Statement, listed, mode, plural

from ..decode.log import Entry
from ..decode.ops import QUERY, WAIT, Op
from ..decode.setters import Setters
from .clocks import Actor
from .findings import Findings, finding, mark
from .pipes import Pipes

_MOST_NAMED = 4
"""States in one message. A wild word in CTRL leaves dozens."""


def inherited(op: Op, setters: Mapping[Setting, Op], findings: Findings, arch: Architecture) -> Fault | None:
    unset = [s for s in op.uses if mode.CAUSES.get(s) in arch.instructions and s not in setters]
    if op.kind == QUERY or not unset:
        return None
    names, cures = " and ".join(s.name for s in unset), " and ".join(findings.called(op, mode.CURES[s]) for s in unset)
    message = f"this relies on what the last kernel on the core left in {names}"
    return Fault("inherited-state", message, help=f"run {cures} first")


def report_modes(values: Mapping[Setting, int], setters: Setters, cores: Sequence[Actor], findings: Findings) -> None:
    """For cores that have ended. What the same lines leave makes one finding."""
    by_lines: dict[frozenset[Location], list[mode.Leftover]] = {}
    for left in mode.leftovers(values):
        if setters.of(left.sources[0]):  # or else it is the last kernel's doing
            lines = frozenset(op.site.statement.location for op in map(setters.of, left.sources) if op)
            by_lines.setdefault(lines, []).append(left)
    for lefts in by_lines.values():
        ops = [op for left in lefts for op in map(setters.of, left.sources) if op]
        statements = tuple({op.site.statement.location: op.site.statement for op in ops}.values())
        marks = sorted((mark(statement, "set here") for statement in statements), key=lambda at: at.location.line)
        message = f"the kernel ends with {_first_few([left.state for left in lefts])}"
        cures = _first_few([findings.called(ops[0], left.cure) for left in lefts])
        help = f"the next kernel on this core inherits it: end with {cures}"
        findings.report(finding("state-left-set", message, *marks, help=help), statements, cores)


def _first_few(phrases: list[str]) -> str:
    if len(phrases) > _MOST_NAMED:
        phrases = [*phrases[:_MOST_NAMED], f"{len(phrases) - _MOST_NAMED} more"]
    return listed(phrases)


def count_flag(pipes: Pipes, entry: Entry, cores: Sequence[Actor], findings: Findings) -> None:
    """For a set or a wait, at its dispatch. A set that fires early is held, so only this order can show a double."""
    op = entry.op
    state = pipes.flags.get(op.flag) or pipes.flag(op)
    if op.kind == WAIT:
        state.waits += 1
        state.last_wait = entry
        return
    if state.last_set and state.sets == state.waits + 1:
        first, second = state.last_set.op.site.statement, op.site.statement
        message = f"the flag {state.flag} is set twice with no wait issued between"
        marks = mark(first, "(1) sets it"), mark(second, "(2) sets it again")
        found = finding("flag-double-set", message, *marks, help="give (2) another id, or issue the wait before it")
        findings.report(found, (first, second), cores)
    state.sets += 1
    state.last_set = entry


def flags_left(pipes: Pipes) -> Iterator[tuple[Statement, Diagnostic]]:
    help = "flags outlive the kernel, and this one would release a wait of the next: wait for it before the end"
    for state in pipes.flags.values():
        for statement in dict.fromkeys(op.site.statement for _, op in state.fired):
            notes = [f"{plural(state.sets, 'set')} and {plural(state.waits, 'wait')} were issued"]
            at = mark(statement, "no wait takes this set")
            yield statement, finding("flag-left-set", f"the flag {state.flag} is left set", at, notes=notes, help=help)
    for giver, units in Counter(pipes.givers[pipes.flips & 1 == 1]).items():
        message = f"{units} units of {Space.L0C.name} are left handed to {Pipe.FIX.name}"
        at = mark(giver.site.statement, "no store with unit_flag 3 takes them back", "unit_flag")
        yield giver.site.statement, finding("flag-left-set", message, at)
