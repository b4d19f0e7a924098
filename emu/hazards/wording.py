"""The words in which races are reported, on chip or in global memory."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascemu.isa import PIPES, Array, Conflict, Diagnostic, Occurrence

from ..decode.log import Entry
from ..decode.ops import Op, S
from .clocks import Actor
from .findings import finding, line_of, mark
from .pipes import Pipes

BY_COPIES = "a kernel cannot flush this chip's data cache, so move the value with a copy, by way of UB"


class Side(NamedTuple):
    """One of two accesses in a report."""

    op: Op
    operand: str
    writes: bool
    core: Actor
    number: int
    round: int

    @property
    def pipe(self) -> str:
        return PIPES[self.op.pipe].name


def describe_bytes(spans: Array, name: str, start: int = 0) -> str:
    low, high, size = int(spans[0, 0]) - start, int(spans[-1, 1]) - start, int((spans[:, 1] - spans[:, 0]).sum())
    return f"{'' if len(spans) == 1 else f'{size} of the '}bytes {low} to {high - 1} of {name}"


def describe_pair(code: str, message: str, first: Side, second: Side, notes: Sequence[str]) -> Diagnostic:
    def note(number: int, side: Side) -> str:
        who = side.pipe if first.core is second.core else f"{side.pipe} of {side.core.name}"
        when = f", in round {side.round}" if max(first.round, second.round) > 1 else ""
        return f"({number}) {who} {'writes' if side.writes else 'reads'}{when}"

    marks = [mark(side.op.site.statement, note(i, side), side.operand) for i, side in ((1, first), (2, second))]
    diagnostic = finding(code, message, *marks, notes=notes)
    diagnostic.occurrences = [Occurrence(side.core.name, side.number) for side in (first, second)]
    return diagnostic


def race_code(a: Op, b: Op) -> str:
    return "missing-barrier" if a.pipe == b.pipe else "race"


def describe_race(earlier: Side, later: Side, name: str, shared: str, why: Callable[[Side, Side], str]) -> Diagnostic:
    """For two accesses of one core, in the order in which they ran."""
    first, second = sorted((earlier, later), key=lambda side: side.number)
    does, doing = ("overwrites" if second.writes else "reads"), ("writing" if first.writes else "reading")
    other = f"its earlier {first.op.site.statement.instruction.mnemonic}" if first.pipe == second.pipe else first.pipe
    message = f"{second.pipe} {does} {name} while {other} may still be {doing} it"
    notes = [f"both touch {shared}", why(first, second)]
    diagnostic = describe_pair(race_code(first.op, second.op), message, first, second, notes)
    sites, pipes = (first.op.site.index, second.op.site.index), (PIPES[first.op.pipe], PIPES[second.op.pipe])
    diagnostic.conflict = Conflict(first.op.site.core.kind, *sites, *pipes, overtaken=first is later)
    return diagnostic


def plain_reason(first: Side, second: Side) -> str:
    if first.op.pipe != second.op.pipe:
        also = "dispatch does not wait for a scalar access, and " if first.op.pipe == S else ""
        return f"{also}no flag from {first.pipe} to {second.pipe}, direct or through other pipes, lies between them"
    if rule := first.op.site.core.forwarding.get(PIPES[first.op.pipe]):
        return f"{rule}, and (1) is smaller"
    return f"{first.pipe} may start an instruction before the one ahead has finished, and no barrier lies between them"


def nearest_reason(pipes: Pipes, first: Side, second: Side) -> str:
    """Why nothing orders two instructions, by way of the synchronisation that comes nearest to doing so."""
    src, dst = PIPES[first.op.pipe], PIPES[second.op.pipe]
    if (release := pipes.releases.get(first.op.pipe)) and first.number < release.number < second.number:
        lock = f"lock {release.op.effect.id}, released at {line(release)},"
        if src is dst:
            return f"{plain_reason(first, second)}; {lock} orders nothing within one pipe"
        return f"{lock} follows (1), but {dst.name} does not wait for it between that release and (2)"
    if src is dst:
        return plain_reason(first, second)
    flags = [state for state in pipes.flags.values() if state.flag.src is src and state.last_set]
    sets = [it for state in flags if (it := state.last_set) and first.number < it.number < second.number]
    for set_ in sets:
        if set_.op.effect.flag.dst is dst:
            return f"the set at {line(set_)} follows (1), but {dst.name} has not waited for it before (2)"
    waits = [state.last_wait for state in flags if state.flag.dst is dst and state.last_wait]
    if waits and not sets:
        last = max(waits, key=lambda wait: wait.number)
        return f"{dst.name} last waited for {src.name} at {line(last)}, but for a set that was issued before (1)"
    if (barrier := pipes.barriers.get(first.op.pipe)) and barrier.number > first.number:
        return f"the barrier at {line(barrier)} holds back {src.name} alone, and {dst.name} goes on"
    if sets:
        return f"{plain_reason(first, second)}; the set at {line(sets[0])} goes to {sets[0].op.effect.flag.dst.name}"
    return plain_reason(first, second)


def line(entry: Entry) -> str:
    return line_of(entry.op.site.statement)
