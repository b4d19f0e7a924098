"""Searches for addresses that avoid a bank conflict. Each proposal is played through the emulator's bank model."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ascemu.emu import Result, duration
from ascemu.isa import Buffer, Space, Statement, costs

from .resources import Use

BLOCK = 32
_SCREENED = 48
"""Repeats on which the candidates are ranked."""
_VERIFIED, _COSTS, _ROUNDS = 3, 64, 3


class Remedy(NamedTuple):
    moves: dict[str, int]
    """Bytes to add to the address of each buffer, or else of each operand."""
    stride: tuple[str, int] | None
    """Or an operand, and the block stride to give it."""
    before: int
    after: int
    """Cycles of conflicts over all cores, in the instructions that the change touches."""
    is_of_buffers: bool = False
    fits: bool = True
    """Whether the buffers still fit in UB."""


def _streams(cost: costs.VectorCost) -> tuple[costs.Stream, ...]:
    return (*cost.sources, cost.dest) if cost.dest else cost.sources


def _changed(cost: costs.VectorCost, change: Callable[[costs.Stream], costs.Stream]) -> costs.VectorCost:
    return cost._replace(sources=tuple(map(change, cost.sources)), dest=cost.dest and change(cost.dest))


def find_remedy(result: Result, uses: Mapping[Statement, Use], statement: Statement) -> Remedy | None:
    """Whole buffers move if that helps the kernel as a whole. Else the statement's operands move by themselves."""
    return _Search(result, uses, statement, True).remedy() or _Search(result, uses, statement, False).remedy()


class _Search:
    def __init__(self, result: Result, uses: Mapping[Statement, Use], statement: Statement, named: bool) -> None:
        self.chip = result.chip
        self.period = BLOCK * int(self.chip["banks.groups"])
        own = uses[statement].shapes
        self.worst = max(list(own)[:_COSTS], key=lambda cost: own[cost] * duration(cost, self.chip).conflict)
        in_ub = (buffer for buffer in result.kernel.buffers.values() if buffer.space is Space.UB)
        self.buffers = sorted(in_ub, key=lambda buffer: buffer.address)
        self.is_named = named and all(self._buffer(stream) for stream in _streams(self.worst))
        weights: Counter[costs.VectorCost] = Counter()
        for use in uses.values() if self.is_named else [uses[statement]]:
            weights.update(use.shapes)
        heaviest = sorted(weights, key=lambda cost: (cost != self.worst, -weights[cost] * cost.repeats))
        self.own = uses[statement].conflict
        self.costs = {cost: weights[cost] for cost in heaviest[:_COSTS]}

    def _buffer(self, stream: costs.Stream) -> Buffer | None:
        return next((buffer for buffer in self.buffers if buffer.address <= stream.address < buffer.end), None)

    def _owner(self, stream: costs.Stream) -> str:
        """Operands at one address move together."""
        if self.is_named:
            return buffer.name if (buffer := self._buffer(stream)) else ""
        same = {other.operand: other.address for other in _streams(self.worst)}
        return " and ".join(name for name, address in same.items() if address == same.get(stream.operand))

    def _moved(self, cost: costs.VectorCost, moves: Mapping[str, int]) -> costs.VectorCost:
        return _changed(cost, lambda s: s._replace(address=s.address + moves.get(self._owner(s), 0)))

    def _total(self, change: Callable[[costs.VectorCost], costs.VectorCost]) -> int:
        return round(sum(runs * duration(change(cost), self.chip).conflict for cost, runs in self.costs.items()))

    def _screen(self, moves: Mapping[str, int]) -> float:
        short = self.worst._replace(repeats=min(self.worst.repeats, _SCREENED))
        return duration(self._moved(short, moves), self.chip).conflict

    def _fits(self, moves: Mapping[str, int]) -> bool:
        return not self.is_named or all(
            buffer.end + moves.get(buffer.name, 0) <= self.chip.size(Space.UB) for buffer in self.buffers
        )

    def _make_room(self, moves: dict[str, int]) -> dict[str, int]:
        """Push on the buffers that a move runs into, by whole rounds of the groups so that theirs stay the same."""
        if not self.is_named:
            return moves
        for index, buffer in enumerate(self.buffers):
            for earlier in self.buffers[:index]:
                if earlier.end <= buffer.address:
                    overlap = earlier.end + moves.get(earlier.name, 0) - buffer.address - moves.get(buffer.name, 0)
                    if overlap > 0:
                        moves[buffer.name] = moves.get(buffer.name, 0) - (-overlap // self.period) * self.period
        return moves

    def _candidates(self, moves: Mapping[str, int]) -> Iterator[dict[str, int]]:
        half, span = self.period // 2, int(self.chip["banks.bank_span"])
        streams = {self._owner(stream): stream for stream in reversed(_streams(self.worst))}
        for name, stream in sorted(streams.items(), key=lambda item: -item[1].address):
            steps = sorted(range(BLOCK, self.period, BLOCK), key=lambda step: abs(step - half))
            if self.is_named:
                next_bank = -((stream.address + moves.get(name, 0)) // self.period * self.period) % span
                steps += [next_bank, next_bank + half]
            for step in steps:
                yield self._make_room({**moves, name: moves.get(name, 0) + step})

    def remedy(self) -> Remedy | None:
        before = best = self._total(lambda cost: cost)
        chosen: dict[str, int] = {}

        def rank(moves: dict[str, int]) -> tuple[float, ...]:
            return self._screen(moves), not self._fits(moves), len(moves), sum(moves.values()) >= 2 * self.period

        for _ in range(_ROUNDS):
            if not self._screen(chosen):
                break
            ranked = sorted(self._candidates(chosen), key=rank)[:_VERIFIED]
            totals = [self._total(lambda cost: self._moved(cost, moves)) for moves in ranked]  # noqa: B023
            if min(totals) > best - self.own / 10:
                break
            best, chosen = min(totals), ranked[totals.index(min(totals))]
        moved = Remedy(chosen, None, before, best, self.is_named, self._fits(chosen))
        options = [moved] if chosen else []
        options += self._strides()
        return max(options, key=lambda remedy: remedy.before - remedy.after, default=None)

    def _strides(self) -> Iterator[Remedy]:
        """An even block stride keeps a repeat within a few groups wherever it starts."""
        runs, before = self.costs[self.worst], duration(self.worst, self.chip).conflict
        for stream in _streams(self.worst):
            if stream.block_stride > 1 and stream.block_stride % 2 == 0:
                odd = stream._replace(block_stride=stream.block_stride + 1)
                after = duration(_changed(self.worst, lambda s: odd if s == stream else s), self.chip).conflict  # noqa: B023
                if after < before:
                    yield Remedy({}, (stream.operand, odd.block_stride), round(runs * before), round(runs * after))
