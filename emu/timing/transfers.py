"""Time for copies between a core and global memory: its window of requests, then the chip's HBM and L2 queues.

A copy makes one *request* for each line of L2 that each of its bursts touches. Its *own* time is what it would take if
nothing else used the memory, but for the *delay* that HBM's recent traffic adds to each read. A line serves one core
at a time, and a copy's first line stands for all of its lines.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from ascemu.isa import L2_BYPASS, Array, Chip, TransferCost, expand

from ..columns import Column, as_array, limits, pick
from ..decode.ops import Op
from ..memory.gm import plain
from ..timeline import Traffic
from .l2 import L2, ORIGIN

BUNDLE = 6
"""Cores that may take their turn in the chip's queues together."""
_SLACK = 1.4
"""A backlog of so many round trips to HBM still counts as light traffic."""
_LINES_KEPT = 1 << 14
_UNUSED = -inf, -1


class _Requests(NamedTuple):
    """The lines that a copy asks for, given where in a line its address falls."""

    total: int
    lines: Array
    """Distinct, counted from the address's own."""
    run: tuple[int, int] | None
    """The first line and their number, if they are adjacent."""
    reach: int
    """Bytes from the first line to the last."""
    unaligned: int
    """Requests of bursts that start off the boundary. Once the copy misses at all, they all do."""
    aligned: Array
    """For each line, whether only aligned bursts touch it."""


class Route:
    """What is fixed about an op's copy."""

    def __init__(self, op: Op, chip: Chip) -> None:
        self.cost: TransferCost = op.effect.cost
        port = f"port.{self.cost.port}"
        self.writes, self.line = op.writes_gm, chip.arch.l2_line
        self.size = len(self.cost.starts) * self.cost.length
        self.interval = chip.get(f"{port}.issue_interval", chip["gm.issue_interval"])
        self.through_port = (self.cost.chip_bytes or self.size) / chip[f"{port}.rate"]
        self.latency = chip[f"{port}.latency"]
        self.fills = None if self.writes or not op.writes else op.writes[0].space
        self.holds_line = chip["gm.line_write" if self.writes else "gm.line_read"]
        # Of several bursts, the first line of each comes at the lower rate.
        first = self.line / max(self.cost.length, self.line) if len(self.cost.starts) > 1 else 0
        self.hbm_rate = 1 / (
            first / _per_cycle(chip, "gm.hbm_bursts_gbps") + (1 - first) / _per_cycle(chip, "gm.hbm_gbps")
        )
        self._boundary = max(int(chip["gm.burst_alignment"]), 1)
        self._requests: dict[int, _Requests] = {}

    def requests(self, address: int) -> _Requests:
        within = address % self.line
        if within not in self._requests:
            starts = self.cost.starts + within
            first = starts // self.line
            counts = (starts + self.cost.length - 1) // self.line + 1 - first
            touched, off = expand(first, counts), starts % self._boundary > 0
            lines = touched if len(starts) == 1 else np.unique(touched)
            reach = int(lines[-1] - lines[0])
            run = (int(lines[0]), len(lines)) if reach < len(lines) else None
            aligned = ~np.isin(lines, touched[np.repeat(off, counts)]) if off.any() else lines[:0]
            unaligned = int(counts[off].sum())
            self._requests[within] = _Requests(len(touched), lines, run, reach * self.line, unaligned, aligned)
        return self._requests[within]


def _per_cycle(chip: Chip, key: str) -> float:
    return chip[key] * 1000 / chip.clock_mhz


class Served:
    __slots__ = ("conflict", "doubt", "free", "latency", "line_wait", "own", "traffic")

    def __init__(self, own: float, free: float, latency: float, doubt: float = 0):
        self.own = own
        """The occupancy if nothing else used the memory."""
        self.free, self.latency = free, latency
        self.traffic: Traffic | None = None
        self.doubt = doubt
        """For cores that are timed as one: how far their own times can differ."""
        self.line_wait = self.conflict = 0.0
        """The parts of the occupancy in which other cores had its line, and in which V had the banks of UB."""


class MemorySystem:
    """Its two queues serve whole instructions first come, first served, so it must be called in order of time."""

    def __init__(self, chip: Chip, l2: L2, records: bool, blocks: int) -> None:
        """`blocks` run at once."""
        self.l2, self.line, self.records = l2, l2.line, records
        # Blocks really start one after another, and the launch's time has that already. Reads in step do not meet then.
        self._spread = (blocks - 1) * chip["launch.per_block_us"] * chip.clock_mhz
        self.window, self.eviction_cost = chip["gm.requests_in_flight"], chip["gm.eviction_cost"]
        self.hit, self.miss = chip["gm.hit_latency"], chip["gm.miss_latency"]
        self.l2_rate, self.sector = _per_cycle(chip, "gm.l2_gbps"), max(int(chip["gm.burst_alignment"]), 1)
        self.hbm_free = self.l2_free = 0.0
        self._bypass_bytes, self._crowded_bytes = chip["gm.bypass_request"], chip["gm.crowded_request"]
        # The cycles for which HBM has been busy lately. They fade over two round trips to HBM.
        self._recent = self._recent_at = 0.0
        self._fading = 2 * self.miss + 1
        self._delay_each = chip["gm.full_load_slowdown"] * self.miss / self._fading
        self._lines: dict[int, tuple[float, int]] = {}
        """For those in recent use: when each is free again, and the core that had it last."""
        # Both queues as one, with the traffic of the cores that are timed together, who join no real queue.
        self._backlog_to = self._served = 0.0

    def _look_up(self, route: Route, address: int) -> tuple[_Requests, int, float, float]:
        """The requests, those that miss, the dirty lines evicted, and the bytes that HBM moves."""
        requests = route.requests(address)
        if address >= L2_BYPASS:
            moved: float = len(route.cost.starts) * -(-route.cost.length // self.sector) * self.sector
            moved = max(moved, requests.unaligned * self.line, requests.total * self._bypass_bytes)
            return requests, requests.total, 0, moved * (self.eviction_cost if route.writes else 1)
        line = (address - ORIGIN) // self.line
        if requests.run:
            old = self.l2.touch_run(line + requests.run[0], requests.run[1], route.writes)
        else:
            old = self.l2.touch(requests.lines + line, route.writes)
        misses = 0 if route.writes else _misses(requests, old)
        evicted = self.l2.settle(old)
        return requests, misses, evicted, (misses + self.eviction_cost * evicted) * self.line

    def _delay(self, start: float, in_hbm: float) -> float:
        """For a copy that starts now."""
        recent = self._recent / (1 + (start - self._recent_at) / self._fading)
        self._recent, self._recent_at = recent + in_hbm, start
        return (recent if recent < self._fading else self._fading) * self._delay_each

    def _take_line(self, address: int, core: int, start: float, cycles: float) -> float:
        """Gives how long another core still has it, or if negative, how long ago that one left."""
        lines, line = self._lines, address // self.line
        free, last = lines.get(line, _UNUSED)
        wait = free - start if last != core else -inf
        if len(lines) > _LINES_KEPT:
            lines = self._lines = {line: use for line, use in lines.items() if use[0] > start - self.miss}
        lines[line] = (free if wait > 0 else start) + cycles, core
        return wait

    def _own(self, route: Route, requests: int, misses: float, delay: float) -> tuple[float, float]:
        own, latency = route.through_port, route.latency
        if not route.writes:
            in_window = ((requests - misses) * self.hit + misses * self.miss + requests * delay) / self.window
            own, latency = in_window if in_window > own else own, (self.miss if misses else self.hit) + latency + delay
        if own < route.interval:  # that holds the next copy back, but not this one's data
            return route.interval, max(own + latency - route.interval, 0)
        return own, latency

    def _charge(self, start: float, cycles: float) -> None:
        self._backlog_to = (self._backlog_to if self._backlog_to > start else start) + cycles
        self._served += cycles

    def _queue(self, start: float, own: float, in_hbm: float, in_l2: float) -> float:
        """Take a turn in both queues, and give the time at which the pipe is free again."""
        # This runs for every copy of every core, and a conditional costs a third of a max().
        free = self.l2_free = (self.l2_free if self.l2_free > start else start) + in_l2
        if in_hbm:
            done = self.hbm_free = (self.hbm_free if self.hbm_free > start else start) + in_hbm
            free = done if done > free else free
        self._charge(start, in_hbm if in_hbm > in_l2 else in_l2)
        return free if free > start + own else start + own

    def serve(self, route: Route, address: int, core: int, start: float) -> Served:
        requests, misses, evicted, from_hbm = self._look_up(route, address)
        bypass, in_hbm = address >= L2_BYPASS, from_hbm / route.hbm_rate
        own, latency = self._own(route, requests.total, misses, self._delay(start, in_hbm))
        wait = self._take_line(address, core, start, 0 if bypass else route.holds_line)
        if bypass and wait > -self.miss:  # HBM is still busy with another core's requests for these lines
            in_hbm = max(in_hbm, requests.total * self._crowded_bytes / route.hbm_rate)
        wait -= 0 if route.writes else self._spread
        wait = wait if wait > 0 else 0
        served = Served(own, self._queue(start, own + wait, in_hbm, route.size / self.l2_rate), latency)
        if self.records:
            # The queue for HBM is longer by the share that crowding has added to each copy.
            crowding = (served.free - start - own) * (1 - from_hbm / route.hbm_rate / in_hbm) if in_hbm else 0
            served.line_wait, hits, aligned = max(wait, crowding), requests.total - misses, not requests.unaligned
            served.traffic = Traffic(
                plain(address), route.size, route.writes, hits, misses, aligned, evicted, bypass, in_hbm
            )
        return served

    def hold_back(self, cycles: float) -> None:
        """HBM stands still for a read whose data its core cannot take."""
        self.hbm_free += cycles

    def fan_out(self, route: Route, addresses: Column, cores: int, start: float) -> float | None:
        """How far apart the turns at one line set cores that are timed as one. None if they would queue there again."""
        if isinstance(addresses, range) and abs(addresses.step) >= self.line:
            return 0
        first, lines = pick(addresses, 0), {pick(addresses, row) // self.line for row in range(cores)}
        cycles = (cores / len(lines) - 1) * route.holds_line
        is_taken = self._lines.get(first // self.line, _UNUSED)[0] > start
        self._take_line(first, -1, start, cycles)
        if cycles and (is_taken or first >= L2_BYPASS):
            return None
        return cycles if route.writes else max(cycles - self._spread, 0)

    def serve_together(self, route: Route, addresses: Column, cores: int, start: float) -> Served | None:
        """One copy on each of several cores, or None if they are too many for this traffic.

        Under light traffic first-come queues only stagger such cores once, after which none waits for another.
        Under heavy traffic a bundle takes one long turn, which is harmless while it fits in a core's own occupancy.
        """
        requests, in_l2 = route.requests(pick(addresses, 0)), cores * route.size / self.l2_rate
        if cores > BUNDLE:
            at_worst = 0 if route.writes else cores * requests.total * self.line / route.hbm_rate
            slack = _SLACK * self.miss
            if max(self._backlog_to - start, 0) + max(at_worst, in_l2) > slack or self._served > start / 2 + 2 * slack:
                return None
        misses, from_hbm = self._look_up_each(route, requests, addresses, cores)
        in_hbm = from_hbm / route.hbm_rate
        self._delay(start, in_hbm / 2)  # on average, half of them go first
        delay = self._delay(start, in_hbm / 2)
        own, latency = self._own(route, requests.total, max(misses), delay)  # the slowest core ends the kernel
        doubt = own + latency - sum(self._own(route, requests.total, min(misses), delay)) if len(misses) > 1 else 0
        if cores > BUNDLE:
            self._charge(start, max(in_hbm, in_l2))
            return Served(own, start + own, latency, doubt)
        doubt += max(in_hbm, in_l2, own) - own
        return Served(own, self._queue(start, own, in_hbm, in_l2), latency, doubt)

    def _look_up_each(self, route: Route, requests: _Requests, at: Column, cores: int) -> tuple[list[int], float]:
        """The cores' misses, given once if they are sure to be equal, and the bytes that HBM moves for all."""
        step = abs(at.step) if isinstance(at, range) else 0
        if step <= requests.reach or step % self.line or pick(at, 0) >= L2_BYPASS:
            looked_up = [self._look_up(route, pick(at, row)) for row in range(cores)]
            return [found[1] for found in looked_up], sum(found[3] for found in looked_up)
        size, first, step = len(requests.lines), (limits(at)[0] - ORIGIN) // self.line, step // self.line
        firsts = range(first, first + cores * step, step)
        if requests.run and size == 1:
            old = self.l2.touch_run(first + requests.run[0], cores, route.writes, step)
        elif requests.run and cores <= BUNDLE:
            old = b"".join([self.l2.touch_run(line + requests.run[0], size, route.writes) for line in firsts])
        else:
            old = self.l2.touch(as_array(firsts, cores)[:, None] + requests.lines, route.writes)
        ends = len(old) if not route.writes and 0 < old.count(0) < len(old) else size
        misses = [0 if route.writes else _misses(requests, old[i : i + size]) for i in range(0, ends, size)]
        missed = cores * sum(misses) / len(misses)
        return misses, (missed + self.eviction_cost * self.l2.settle(old)) * self.line


def _misses(requests: _Requests, old: bytes | bytearray) -> int:
    if not requests.unaligned or 0 not in old:
        return old.count(0)
    return requests.unaligned + int(np.count_nonzero(requests.aligned & (np.frombuffer(old, np.uint8) == 0)))
