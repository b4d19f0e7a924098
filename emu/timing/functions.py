"""Cycles for a SIMD vector function.

Its instructions *enter* in order, each with a place in the window and a physical register for its result. They *start*
out of order, as soon as their sources are ready and a port is free. The oldest choose first, so one pass over the
instructions times them all. The function's scalar work takes no time, and accesses never meet in UB's banks.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush, heapreplace
from typing import NamedTuple

from ascemu.isa import Chip, Stream, VectorCost, costs

Port = costs.Port
_NAMES = {Port.ARITHMETIC: "arithmetic", Port.LOAD: "load", Port.STORE: "store"}
_PLAYED = 128
"""Passes of a library loop that are played out. Each further one takes what those of the second half took."""
_REMEMBERED = 256
"""Cycles of the past that a port may keep before it drops them."""


class _Price(NamedTuple):
    issue: int
    special: int
    """The cycles for which it holds its port, and that port's special unit."""
    latency: int
    is_single: bool
    """Whether only the first port can take it."""
    is_simple: bool
    """Whether it is arithmetic that any port does without its special unit."""


@dataclass(slots=True)
class _Calendar:
    """One port's cycles that are taken, as bits that count from `origin`."""

    origin: int = 0
    issue: int = 0
    special: int = 0
    result: int = 0
    """A port delivers one result in a cycle, so a quick instruction may have to let a slow one pass."""

    def first_free(self, cycle: int, price: _Price) -> int:
        taken = self.result >> price.latency
        for later in range(price.issue):
            taken |= self.issue >> later
        for later in range(price.special):
            taken |= self.special >> later
        taken >>= cycle - self.origin
        return cycle + (taken ^ (taken + 1)).bit_length() - 1

    def book(self, cycle: int, price: _Price, now: int) -> None:
        """Nothing will start before `now` any more."""
        if (past := now - self.origin) > _REMEMBERED:
            self.origin = now
            self.issue, self.special, self.result = self.issue >> past, self.special >> past, self.result >> past
        bit = cycle - self.origin
        self.issue |= ((1 << price.issue) - 1) << bit
        self.special |= ((1 << price.special) - 1) << bit
        self.result |= 1 << (bit + price.latency)


@dataclass(slots=True)
class _Result:
    complete: int
    is_simple: bool
    has_register: bool
    readers: int
    """Those that have not been timed yet."""
    last_read: int = 0


def _figure(chip: Chip, operation: costs.Operation, name: str, default: float) -> int:
    """The most special one that the chip has: for its types before all, for `vcmp_eq` before `vcmp`."""
    types, mnemonic = operation.types, operation.mnemonic
    endings = ["_int"] if any(not dtype.is_float for dtype in types) else []
    endings += [f"_{max(dtype.bits for dtype in types)}"] if types else []
    keys = (f"register.{it}.{name}{end}" for it in (mnemonic, mnemonic.split("_")[0]) for end in (*endings, ""))
    return int(next((chip[key] for key in keys if key in chip.figures), default))


def _turns(chip: Chip, operation: costs.Operation) -> int:
    """A bank gives one block in a cycle, and a group of banks takes one."""
    apart = chip["banks.groups"] * (chip["banks.per_group"] if operation.port is Port.LOAD else 1)
    return max(Counter(block % apart for block in operation.blocks).values(), default=1)


def _price(chip: Chip, operation: costs.Operation) -> _Price:
    issue = max(_figure(chip, operation, "issue", 1), _turns(chip, operation))
    special, is_single = _figure(chip, operation, "special", 0), bool(_figure(chip, operation, "single", 0))
    latency = _figure(chip, operation, "latency", chip[f"function.{_NAMES[operation.port]}.latency"])
    is_simple = operation.port is Port.ARITHMETIC and not special and not is_single
    return _Price(issue, special, latency, is_single, is_simple)


class _Unit:
    """The vector unit while it runs one function."""

    def __init__(self, chip: Chip) -> None:
        self._ports = {
            port: [_Calendar() for _ in range(int(chip[f"function.{name}.ports"]))] for port, name in _NAMES.items()
        }
        self._bypass, self._simple_bypass = int(chip["function.bypass"]), int(chip["function.simple_bypass"])
        self._barrier, self._release = int(chip["function.barrier"]), int(chip["function.release"])
        self._interval, self._entered = 1 / chip["function.entry_rate"], 0.0
        # Two heaps, of the cycles at which each falls free. A register that is still to be read is in neither.
        self._window = [0] * int(chip["function.window"])
        self._registers = [0] * int(chip["function.registers"])
        self._loop_interval, self._next_loop = chip["function.loop_interval"], 0.0
        self._held = dict.fromkeys(_NAMES, 0)
        self.complete = dict.fromkeys(_NAMES, 0)

    def open_loop(self) -> None:
        self._entered = max(self._entered, self._next_loop)
        self._next_loop = self._entered + self._loop_interval

    def fence(self, operation: costs.Operation) -> None:
        passed = max(self.complete[port] for port in operation.earlier) + self._barrier
        for port in operation.later:
            self._held[port] = max(self._held[port], passed)

    def run(self, operation: costs.Operation, price: _Price, sources: Sequence[_Result], readers: int) -> _Result:
        port = operation.port
        now = self._enter(operation)
        ready = max(now, self._held[port])
        for source in sources:
            bypass = self._simple_bypass if price.is_simple and source.is_simple else self._bypass
            ready = max(ready, source.complete - bypass)
        start = self._start(self._ports[port], price, ready, now)
        if port is not Port.LOAD:
            heapreplace(self._window, start)
        for source in sources:
            source.readers -= 1
            source.last_read = max(source.last_read, start)
            if source.has_register and not source.readers:
                heappush(self._registers, source.last_read + self._release)
        result = _Result(start + price.latency, price.is_simple, operation.writes_vector, readers)
        if result.has_register and not readers:
            heappush(self._registers, result.complete)
        self.complete[port] = max(self.complete[port], result.complete)
        return result

    def _enter(self, operation: costs.Operation) -> int:
        entered = self._entered
        if operation.port is not Port.LOAD:  # loads wait in a queue of their own
            entered = max(entered, self._window[0])
        if operation.writes_vector and self._registers:  # with none left the compiler would spill, which is not timed
            entered = max(entered, heappop(self._registers))
        self._entered = entered + self._interval
        return int(entered)

    @staticmethod
    def _start(ports: Sequence[_Calendar], price: _Price, ready: int, now: int) -> int:
        chosen, start = ports[0], ports[0].first_free(ready, price)
        if not price.is_single and start != ready:
            for other in ports[1:]:
                if (cycle := other.first_free(ready, price)) < start:
                    chosen, start = other, cycle
        chosen.book(start, price, now)
        return start


def function_cycles(instructions: Sequence[costs.Timed], chip: Chip) -> float:
    unit = _Unit(chip)
    readers = Counter(source for it in instructions for source in it.sources)
    prices: dict[int, _Price] = {}  # by identity, since the passes of a loop share their operations
    results: dict[int, _Result] = {}
    for place, (operation, sources, opens_loop) in enumerate(instructions):
        if opens_loop:
            unit.open_loop()
        if operation.port is Port.FENCE:
            unit.fence(operation)
            continue
        if (price := prices.get(id(operation))) is None:
            price = prices[id(operation)] = _price(chip, operation)
        results[place] = unit.run(operation, price, [results[it] for it in sources], readers.get(place, 0))
    return chip["function.start"] + max(unit.complete.values()) + chip["function.drain"]


def library_cycles(cost: VectorCost, chip: Chip) -> float:
    """For an instruction from memory to memory that stands for a library's function, with a pass for each repeat."""
    sources = [_access(Port.LOAD, stream) for stream in cost.sources]
    work = costs.Operation(cost.timed_as, (cost.dtype,), Port.ARITHMETIC, writes_vector=True)
    body = (*sources, work, *([_access(Port.STORE, cost.dest)] if cost.dest else []))
    if cost.repeats <= _PLAYED:
        return _loop_cycles(body, len(sources), cost.repeats, chip)
    half, whole = (_loop_cycles(body, len(sources), passes, chip) for passes in (_PLAYED // 2, _PLAYED))
    return whole + (cost.repeats - _PLAYED) * (whole - half) / (_PLAYED // 2)


def _access(port: costs.Port, stream: Stream) -> costs.Operation:
    blocks = tuple({block * stream.block_stride for block in range(stream.blocks)})
    return costs.Operation("", (), port, port is Port.LOAD, blocks)


@lru_cache(maxsize=1 << 10)
def _loop_cycles(body: tuple[costs.Operation, ...], loads: int, passes: int, chip: Chip) -> float:
    """The body has its loads, then the work on them, then any store."""
    timed: list[costs.Timed] = []
    for first in range(0, passes * len(body), len(body)):
        sources = *[()] * loads, tuple(range(first, first + loads)), (first + loads,)
        timed += map(costs.Timed, body, sources)
    return function_cycles(timed, chip)
