"""What all the pipelines of a launch go by, and the records that pass between them and the scheduler."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ascemu.isa import PIPES, Chip, TransferCost, costs

from ..cores import Layout
from ..decode.log import Chunk, Entry
from ..decode.memo import Memo
from ..decode.ops import MODE, Op, S
from ..timeline import Event
from .costs import Duration, duration
from .transfers import Route


@dataclass(slots=True)
class Stamp:
    """When something happened, with its event if a trace is recorded."""

    time: float
    event: Event | None


NEVER = Stamp(-inf, None)


def later(one: Stamp, other: Stamp) -> Stamp:
    return one if one.time > other.time else other


class Stall(NamedTuple):
    """Why dispatch stands still, as an `Event.kind`, and until when."""

    cause: str
    until: float
    source: Event | None


class Slack(NamedTuple):
    """The start of a chunk in which dispatch only fills some queues, and does nothing that others could wait for."""

    pipes: Sequence[int]
    end: int


class Model:
    def __init__(self, chip: Chip, layout: Layout, has_polls: bool) -> None:
        self.chip, self.has_polls = chip, has_polls
        self.pipes = sorted({pipe.slot for kind in layout.kinds for pipe in chip.arch.cores[kind].pipes} - {S})
        self.in_order = {pipe.slot for kind in layout.kinds for pipe in chip.arch.cores[kind].in_order}
        self.depths = [int(chip.get(f"queue.{pipe.name}", 1)) for pipe in PIPES]
        self.flag_latency, self.mask_write = float(chip["sync.flag_latency"]), float(chip["sync.mask_write"])
        self.costs: Memo[Op, Route | Duration] = Memo(self._cost)
        self._functions: dict[Hashable, Duration] = {}
        """A vector function takes as long on one buffer as on the next."""
        self._slacks: WeakKeyDictionary[Chunk, Slack] = WeakKeyDictionary()

    def _cost(self, op: Op) -> Route | Duration:
        cost = getattr(op.effect, "cost", None)
        if isinstance(cost, costs.FunctionCost):
            key = tuple(cost.instructions)
            return self._functions.get(key) or self._functions.setdefault(key, duration(cost, self.chip))
        if not isinstance(cost, TransferCost):
            return duration(cost, self.chip)
        return Route(op, self.chip) if op.in_gm else duration(None, self.chip)

    def slack(self, chunk: Chunk) -> Slack:
        reach = sum(self.depths[pipe] for pipe in self.pipes)  # the most that dispatch can be ahead of the pipes
        if len(chunk.entries) <= reach:
            return _NO_SLACK
        if chunk not in self._slacks:
            self._slacks[chunk] = _slack(chunk.entries, reach)
        return self._slacks[chunk]


def _slack(entries: Sequence[Entry], reach: int) -> Slack:
    ops = {entry.op for entry in entries}
    if any(op.queue == S and op.kind != MODE for op in ops):
        return _NO_SLACK
    queued = (index for index in reversed(range(len(entries))) if entries[index].op.queue != S)
    last = list(islice(queued, reach + 1))
    return Slack([*{op.queue for op in ops} - {S}], last[reach - 1]) if len(last) > reach else _NO_SLACK


_NO_SLACK = Slack((), 0)
