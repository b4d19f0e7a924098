"""Says who waits for what, once nothing can move."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ascemu.isa import PIPES, Diagnostic, Mark, Statement

from ..checked.core import Core, Status
from ..decode.ops import ACCESS, DRAIN, WAIT
from .findings import finding, mark
from .pipes import count

if TYPE_CHECKING:
    from ..checked.launch import Launch

_Blocked = tuple[Statement, Mark, Sequence[str]]


def _blocked(launch: "Launch", core: Core) -> Iterator[_Blocked]:
    assert core.group
    pipes, holding = core.group.pipes, core.group.holding
    for _, op, at, notes in sorted(pipes.blocked(), key=lambda blocked: blocked[0]):
        yield op.site.statement, at, notes
    if core.status is Status.POLLING:
        for branch, load, reading, _, _ in core.watched.values():
            again: _Blocked = branch.statement, mark(branch.statement, "goes round on the same value"), []
            if not reading:
                yield load.statement, mark(load.statement, "polls"), ["nothing in the loop brings in a new value"]
                yield again
                continue
            read, where = (
                reading.op.site.statement,
                f"bytes {reading.low} to {reading.high - 1} of {reading.tensor.name}",
            )
            line = core.cache.lines.get(reading.tensor.address + reading.low // 64 * 64)
            is_stale = line is not None and line.data != reading.tensor.data[line.offset :][: len(line.data)].tobytes()
            note = "global memory has changed, but the loop reads its old cache line: it needs a dcci"
            yield read, mark(read, f"polls {where}"), [note if is_stale else "no core that can still run writes there"]
            yield again
    elif core.status is Status.WAITING:
        at = mark(holding.site.statement, f"dispatch waits for cross-core flag {holding.effect.id}")
        yield holding.site.statement, at, list(launch.signals.hints(core, holding.effect.id))
    elif holding:
        full = f"dispatch stops: the {PIPES[holding.pipe].name} queue is full"
        reasons = {DRAIN: "dispatch waits for all pipes to drain", ACCESS: "dispatch waits for this result"}
        later = ["while dispatch stands still, no set further down can be issued"] * (holding.kind != WAIT)
        yield holding.site.statement, mark(holding.site.statement, reasons.get(holding.kind, full)), later


def report(launch: "Launch", cores: Sequence[Core]) -> None:
    found: dict[Statement, tuple[Mark, Sequence[str], list[Core]]] = {}
    for core in cores:
        for statement, at, notes in _blocked(launch, core):
            waiting = found.setdefault(statement, (at, notes, []))[2]
            waiting += [core] * (waiting[-1:] != [core])

    def describe() -> Diagnostic:
        marks = []
        for at, _, waiting in found.values():
            who = waiting[0].name + (f" and {len(waiting) - 1} more" if len(waiting) > 1 else "")
            marks.append(at._replace(note=f"{who}: {at.note}") if launch.layout.size > 1 else at)
        notes = list(dict.fromkeys(note for _, notes, _ in found.values() for note in notes))
        if unstarted := launch.layout.blocks - launch.started:
            notes.append(f"{count(unstarted, 'block')} never got a core: only {launch.clock.slots} run at once")
        return finding(
            "deadlock", f"the kernel hangs: {count(len(cores), 'core')} can never go on", *marks, notes=notes
        )

    launch.findings.add("deadlock", tuple(found), cores, describe)
