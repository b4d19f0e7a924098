"""Races in on-chip memory, and the words in which any race is reported."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ascemu.isa import AIV, PIPES, Array, Conflict, Diagnostic, Occurrence, Space, common

from ..decode.bounds import holder
from ..decode.ops import Op, S, V
from .clocks import ZERO, Clock, join, raised
from .findings import Findings, finding, mark
from .regions import Region, Regions

if TYPE_CHECKING:
    from ..checked.core import Core

_LINES_PER_REGION = 64
"""An access is reported against at most this many lines that touch the very same bytes, the latest ones."""


class Side(NamedTuple):
    """One of two accesses in a report."""

    op: Op
    operand: str
    writes: bool
    core: "Core"
    number: int
    round: int

    @property
    def pipe(self) -> str:
        return PIPES[self.op.pipe].name


def is_compilers(a: Op, b: Op) -> bool:
    """Whether the vendor's compiler orders the two by itself."""
    automatic = a.site.statement.auto_sync and b.site.statement.auto_sync and a.site.core is AIV
    return automatic and (S in (a.pipe, b.pipe) or a.pipe == b.pipe == V)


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
    diagnostic.conflict = Conflict(first.op.site.core, *sites, *pipes, overtaken=first is later)
    return diagnostic


def plain_reason(first: Side, second: Side) -> str:
    if first.op.pipe != second.op.pipe:
        also = "dispatch does not wait for a scalar access, and " if first.op.pipe == S else ""
        return f"{also}no flag from {first.pipe} to {second.pipe}, direct or through other pipes, lies between them"
    if first.pipe == "M":
        return "the cube keeps its order only after a mad of at least 10 fractals of 16 x 16, and (1) is smaller"
    return f"{first.pipe} may start an instruction before the one ahead has finished, and no barrier lies between them"


_Use = tuple[int, int, Op, str, Array | None]
"""Dispatch number, round, op, operand, and how often each unit of L0C had changed hands."""


class RaceChecker:
    """Remembers each region's latest use. If that one has finished, so have all before it."""

    def __init__(self, regions: Regions, findings: Findings) -> None:
        self.regions, self.findings = regions, findings
        self.busy_to = [0] * len(PIPES)
        self.latest: dict[Region, int] = {}
        self.uses: dict[Region, dict[int, _Use]] = {}

    def copy(self) -> "RaceChecker":
        other = RaceChecker(self.regions, self.findings)
        other.busy_to, other.latest = self.busy_to.copy(), self.latest.copy()
        other.uses = {region: uses.copy() for region, uses in self.uses.items()}
        return other

    def check(
        self,
        op: Op,
        number: int,
        round: int,
        clock: Clock,
        flips: Array | None,
        cores: Sequence["Core"],
        why: Callable[[Side, Side], str],
    ) -> None:
        regions = op.regions if op.regions is not None else self.regions.of(op)
        latest, busy_to = self.latest, self.busy_to
        reported: set[int] | None = None
        for region, operand in regions:
            for pipe, rivals in region.rivals.items():
                finished = clock[pipe]
                if busy_to[pipe] > finished:
                    for rival in rivals:
                        if latest.get(rival, 0) > finished:
                            reported = set() if reported is None else reported
                            use = number, round, op, operand, flips
                            self._report(rival, finished, region, use, cores, why, reported)
        place = op.site.place
        for region, operand in regions:
            latest[region] = number
            uses = self.uses.get(region)
            if uses is None:
                uses = self.uses[region] = {}
            elif len(uses) > 1:
                uses.pop(place, None)  # to keep them in order
            uses[place] = number, round, op, operand, flips
        busy_to[op.pipe] = number

    def _report(
        self,
        rival: Region,
        finished: int,
        region: Region,
        use: _Use,
        cores: Sequence["Core"],
        why: Callable[[Side, Side], str],
        reported: set[int],
    ) -> None:
        op, flips = use[2], use[4]
        code = "missing-barrier" if rival.pipe == op.pipe else "race"
        depth = 1 if self.findings.is_full(code) else _LINES_PER_REGION
        for old in islice(reversed(self.uses[rival].values()), depth):
            if old[0] <= finished:
                return
            if op.pipe == S != rival.pipe and is_compilers(old[2], op) and (group := cores[0].group):
                clocks = group.pipes.clocks  # the compiler's flag holds dispatch, so it orders all that follows too
                clocks[S] = join(join(clocks[S], clocks[rival.pipe]), raised(ZERO, rival.pipe, old[0]))
            if old[2].site.place in reported or is_compilers(old[2], op):
                continue
            if flips is not None and old[4] is not None and region.space is Space.L0C:
                shared = common(rival.spans, region.spans).tolist()
                if all((flips != old[4])[start // 512 : (end + 511) // 512].all() for start, end in shared):
                    continue
            reported.add(old[2].site.place)

            def describe(old: _Use = old) -> Diagnostic:
                spans = common(rival.spans, region.spans)
                buffer = holder(op.site.binder.kernel.buffers, region.space, int(spans[0, 0]))
                name, start = (buffer.name, buffer.start) if buffer else (region.space.name, 0)
                sides = (Side(u[2], u[3], r.writes, cores[0], u[0], u[1]) for u, r in ((old, rival), (use, region)))
                return describe_race(next(sides), next(sides), name, describe_bytes(spans, name, start), why)

            self.findings.add(code, (old[2].site.statement, op.site.statement), cores, describe)
