"""Where every cycle of every pipe went, in whole cycles that add up to `Result.cores`."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from ascemu.emu import CoreResult, Event, Result
from ascemu.isa import Alu, CoreKind, Jump, Pipe, Statement

from .describe import awaited
from .slices import BUSY, STALLS, UNRECORDED, Lanes, slices, split

Key = TypeVar("Key", bound=Hashable)
_ROUNDING = 1.5
"""`Result.cores` rounds busy time, and then busy and stalled time together."""


class Part(NamedTuple):
    """One way in which a pipe spent time."""

    cause: str
    """A key of `slices.CAUSES`."""
    statement: Statement | None = None
    what: str = ""
    """For a stall: the flag, the queue or the pipe that it waits for."""
    source: Statement | None = None
    """For a stall: the statement that ends it."""

    def to_dict(self) -> dict[str, Any]:
        found = {
            "cause": self.cause,
            "location": self.statement and self.statement.location.to_dict(),
            "waits_for": self.what,
            "released_by": self.source and self.source.location.to_dict(),
        }
        return {key: value for key, value in found.items() if value}


@dataclass
class Account:
    """One pipe of one core, or the sum over several cores."""

    kind: CoreKind
    pipe: Pipe
    cycles: int
    busy: Counter[Part]
    stalled: Counter[Part]
    cores: int = 1

    @property
    def idle(self) -> int:
        return self.cycles - self.busy.total() - self.stalled.total()

    def to_dict(self, parts: bool = False) -> dict[str, Any]:
        sides = {"busy": self.busy, "stall": self.stalled}
        found: dict[str, Any] = {name: side.total() for name, side in sides.items()} | {"idle": self.idle}
        for name, side in sides.items():
            found[f"{name}_by_cause"] = dict(by_cause(side))
            if parts:
                found[f"{name}_parts"] = [part.to_dict() | {"cycles": cycles} for part, cycles in side.most_common()]
        return found


def by_cause(parts: Mapping[Part, int]) -> Counter[str]:
    causes: Counter[str] = Counter()
    for part, cycles in parts.items():
        causes[part.cause] += cycles
    return causes


def whole(shares: Mapping[Key, float], total: int) -> Counter[Key]:
    """Whole numbers in the shares' proportions that add up to the total, by largest remainder."""
    scale = total / (sum(shares.values()) or 1)
    counts = Counter({key: int(share * scale) for key, share in shares.items()})
    for key in sorted(shares, key=lambda key: counts[key] - shares[key] * scale)[: total - counts.total()]:
        counts[key] += 1
    return +counts


def account(result: Result, lanes: Lanes) -> list[dict[Pipe, Account]]:
    """For each of the result's cores."""
    return [
        {
            pipe: _account(result, core, pipe, lanes.get((index, pipe), ()))
            for pipe in result.chip.arch.cores[core.id.kind].pipes
        }
        for index, core in enumerate(result.cores)
    ]


def totals(accounts: Iterable[Mapping[Pipe, Account]]) -> list[Account]:
    """For each pipe of each kind of core."""
    sums: dict[tuple[CoreKind, Pipe], Account] = {}
    for core in accounts:
        for pipe, own in core.items():
            total = sums.setdefault((own.kind, pipe), Account(own.kind, pipe, 0, Counter(), Counter(), 0))
            total.cycles, total.cores = total.cycles + own.cycles, total.cores + 1
            total.busy.update(own.busy)
            total.stalled.update(own.stalled)
    return list(sums.values())


def _account(result: Result, core: CoreResult, pipe: Pipe, events: Sequence[Event]) -> Account:
    busy: dict[tuple[str, Statement | None], float] = defaultdict(float)
    stalled: dict[Part, float] = defaultdict(float)
    leads: dict[Statement | None, float] = defaultdict(float)
    for piece in slices(events):
        for start, end, cause, event in split(piece):
            if event.kind == "lead":
                leads[event.statement] += end - start
            elif cause in BUSY:
                busy[cause, event.statement] += end - start
            elif cause in STALLS:
                stalled[Part(cause, event.statement, *awaited(event))] += end - start
    for statement, cycles in _spread(result, core, leads).items():
        busy["work", statement] += cycles
    time = core.pipes[pipe.name]
    parts = {Part(*key): cycles for key, cycles in busy.items()}
    return Account(core.id.kind, pipe, core.cycles, _settle(parts, time.busy), _settle(stalled, time.stall))


def _settle(parts: Mapping[Part, float], total: int) -> Counter[Part]:
    recorded = sum(parts.values())
    if parts and total - recorded < _ROUNDING:
        return whole(parts, total)
    rounded = whole(parts, round(recorded))
    return rounded + Counter({Part(UNRECORDED): total - rounded.total()})


def _spread(result: Result, core: CoreResult, leads: dict[Statement | None, float]) -> dict[Statement | None, float]:
    """The clock sees arithmetic and branches only as stretches of time. Their counts say which lines those were.

    In C++ there are no such lines, and the time stays with the instruction that follows it.
    """
    if not leads:
        return leads
    weights: dict[Statement | None, float] = {}
    for statement, count in zip(result.kernel.code.get(core.id.kind, ()), core.counts or (), strict=False):
        function = statement.instruction.function
        if count and isinstance(function, Alu | Jump):
            slow = isinstance(function, Alu) and function.timed_as
            weights[statement] = count * (result.chip[f"scalar.{slow}"] if slow else 1)
    scale = sum(leads.values()) / (sum(weights.values()) or 1)
    return {statement: weight * scale for statement, weight in weights.items()} or leads
