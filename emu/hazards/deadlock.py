"""Says who waits for what, once nothing can move."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from ascemu.isa import PIPES, Diagnostic, Mark, Statement, plural

from ..cores import Layout
from ..decode.log import Entry
from ..decode.ops import ACCESS, DRAIN, GET, PIPE_WAIT, SET, WAIT, WAIT_SIGNAL, Op, S, waits_ahead
from ..memory.cache import Cache
from .clocks import Actor
from .findings import Findings, finding, mark
from .pipes import FlagState, Pipes
from .polls import Watch
from .signals import Signals
from .wording import BY_COPIES, line


class Stuck(NamedTuple):
    """A core that can never go on."""

    core: Actor
    pipes: Pipes
    holding: Op | None
    """Where its dispatch stands, unless it has run its last line or spins."""
    watched: Sequence[Watch]
    """What it looks at, if it spins."""
    cache: Cache


class _Wait(NamedTuple):
    statement: Statement
    at: Mark
    notes: Sequence[str]


def _wait(statement: Statement, note: str, *notes: str, operand: str = "") -> _Wait:
    return _Wait(statement, mark(statement, note, operand), notes)


def report(stuck: Sequence[Stuck], signals: Signals, layout: Layout, started: int, findings: Findings) -> None:
    """`started` counts the blocks that got a core."""
    waits: dict[Statement, _Wait] = {}
    waiting: dict[Statement, dict[Actor, None]] = {}
    for each in stuck:
        for wait in (*_on_pipes(each, signals), *_in_polls(each, findings), *_in_dispatch(each, signals)):
            waits.setdefault(wait.statement, wait)
            waiting.setdefault(wait.statement, {})[each.core] = None

    def describe() -> Diagnostic:
        marks = []
        for statement, at, _ in waits.values():
            first, *others = waiting[statement]
            who = f"{first.name} and {len(others)} more" if others else first.name
            marks.append(at._replace(note=f"{who}: {at.note}") if layout.size > 1 else at)
        notes = list(dict.fromkeys(note for wait in waits.values() for note in wait.notes))
        if unstarted := layout.blocks - started:
            notes.append(f"{plural(unstarted, 'block')} never got a core: only {layout.slots} run at once")
        message = f"the kernel hangs: {plural(len(stuck), 'core')} can never go on"
        return finding("deadlock", message, *marks, notes=notes)

    findings.add("deadlock", tuple(waits), [each.core for each in stuck], describe, skips=True)


def _on_pipes(stuck: Stuck, signals: Signals) -> Iterator[_Wait]:
    """What holds each parked pipe, and the waits behind it that have no set either."""
    pipes = stuck.pipes
    blocked: list[Entry] = []
    heads = [queue[0].entry for queue in pipes.parked.values()]
    for head, queue in zip(heads, pipes.parked.values(), strict=True):
        spare = {flag: state.waits - state.sets for flag, state in pipes.flags.items()}
        by_site = {}
        for entry, _ in reversed(queue):
            if entry.op.kind == WAIT and spare[entry.op.flag] > 0:
                spare[entry.op.flag] -= 1
                by_site[entry.op.site] = entry
        blocked += (by_site | {head.op.site: head}).values()
    for entry in sorted(blocked, key=lambda entry: entry.number):
        op, statement = entry.op, entry.op.site.statement
        name, when = PIPES[op.pipe].name, f", in round {entry.round}" if entry.round > 1 else ""
        if op.unit_flag:
            giver = "mad" if op.unit_flag.wants else "fixpipe store"
            hint = f"only a {giver} with unit_flag 3 hands those units of L0C over, and none is left to run"
            yield _wait(statement, f"{name} waits for the unit flag{when}", hint, operand="unit_flag")
        elif op.kind == PIPE_WAIT:
            hints = signals.hints(stuck.core, op.effect.counter, waits_ahead(pipes.parked_before(entry.number), op))
            yield _wait(statement, f"{name} waits for {op.effect.counter}{when}", *hints)
        elif op.kind == GET:
            release = next(pipes.locks.awaited(entry))
            other, head = PIPES[release.op.pipe].name, pipes.parked[release.op.pipe][0].entry
            hint = f"the release of lock {op.effect.id} at {line(release)} is held on {other} behind {line(head)}"
            yield _wait(statement, f"{name} waits for lock {op.effect.id}{when}", hint)
        else:
            state, waits = pipes.flags[op.flag], "waits" if entry in heads else "would then wait"
            note = f"{name} {waits} for {state.flag.src.name}, id {state.flag.id}{when}"
            yield _wait(statement, note, *_hints(pipes, state))


def _hints(pipes: Pipes, wanted: FlagState) -> Iterator[str]:
    yield f"flag {wanted.flag}: {plural(wanted.sets, 'set')} and {plural(wanted.waits, 'wait')} were issued"
    for pipe, queue in pipes.parked.items():
        for entry, _ in queue:
            if entry.op.kind == SET and entry.op.effect.flag == wanted.flag:
                yield f"its set at {line(entry)} is held on {PIPES[pipe].name} behind {line(queue[0].entry)}"
                return

    def likeness(state: FlagState) -> tuple[int, int]:
        a, b = state.flag, wanted.flag
        return 2 * ({a.src, a.dst} == {b.src, b.dst}) + (a.src is b.src) + (a.dst is b.dst) + (a.id == b.id), -a.id

    nearest = max((state for state in pipes.flags.values() if state.sets > state.waits), key=likeness, default=None)
    if nearest and nearest.last_set:
        yield f"the nearest set that no wait matches is {nearest.flag}, at {line(nearest.last_set)}"


def _in_polls(stuck: Stuck, findings: Findings) -> Iterator[_Wait]:
    for watch in stuck.watched:
        if reading := watch.reading:
            cached = stuck.cache.holding(reading.tensor.address + reading.low)
            note = "no core that can still run writes there"
            if cached and cached.is_stale:
                cure = "it needs a dcci" if findings.may_advise("dcci") else BY_COPIES
                note = f"global memory has changed, but the loop reads its old cache line: {cure}"
            where = f"bytes {reading.low} to {reading.high - 1} of {reading.tensor.name}"
            yield _wait(reading.op.site.statement, f"polls {where}", note)
        else:
            yield _wait(watch.load.statement, "polls", "nothing in the loop brings in a new value")
        yield _wait(watch.branch.statement, "goes round on the same value")


def _in_dispatch(stuck: Stuck, signals: Signals) -> Iterator[_Wait]:
    if not (op := stuck.holding):
        return
    statement = op.site.statement
    if op.kind == WAIT_SIGNAL:
        hints = signals.hints(stuck.core, op.effect.counter, waits_ahead(stuck.pipes.parked_before(inf), op))
        yield _wait(statement, f"dispatch waits for {op.effect.counter}", *hints)
        return
    reasons = {DRAIN: "dispatch waits for all pipes to drain", ACCESS: "dispatch waits for this result"}
    note = reasons.get(op.kind, f"dispatch stops: the {PIPES[op.pipe].name} queue is full")
    if op.kind == WAIT or (op.kind == GET and op.pipe == S):
        yield _wait(statement, note)
    else:
        yield _wait(statement, note, "while dispatch stands still, no set further down can be issued")
