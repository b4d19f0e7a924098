"""Cycles for the work within a core."""

from functools import lru_cache
from typing import NamedTuple

from ascemu.isa import Chip, PathCost, Stream, VectorCost, costs

_SIMULATED = 256
"""Repeats whose bank conflicts are played out. They recur, so the rest are taken to cost the same on average."""


class Duration(NamedTuple):
    occupancy: float
    """Until the next instruction of the pipe may start."""
    latency: float
    """From then until the result is complete."""
    conflict: float = 0
    """The part of the occupancy that is due to bank conflicts."""
    wake: float = 0
    """Added to the occupancy if the pipe has been idle for more than `idle_after`, or has not worked yet."""
    idle_after: float = 0
    beside_load: float = 0
    """The share by which the occupancy grows while a copy from GM writes the memory that it reads."""
    stalls_load: float = 0
    """Cycles for which its bank conflicts hold up a copy from GM that is under way."""


def duration(cost: VectorCost | PathCost | costs.FunctionCost | costs.ThreadCost | None, chip: Chip) -> Duration:
    if cost is None:
        return Duration(1, 0)
    if isinstance(cost, costs.FunctionCost):
        from .functions import function_cycles  # only some chips have them

        return Duration(function_cycles(cost.instructions, chip), 0)
    if isinstance(cost, costs.ThreadCost):  # warps hide each other's waits, so the busiest resource decides
        issue = cost.instructions / chip["simt.rate"] + cost.local_atomics * chip["simt.local_atomic"]
        memory = cost.cache_lines * chip["simt.line"] + cost.global_atomics * chip["simt.global_atomic"]
        fixed = chip["simt.start"] + cost.barriers * chip["simt.barrier"]
        latency = chip["simt.latency"] if cost.cache_lines else 0
        return Duration(fixed + max(issue, memory) + latency, 0)
    if isinstance(cost, PathCost):
        key = f"path.{cost.path}"
        occupancy = chip.get(f"{key}.fixed", 0) + cost.amount / chip[f"{key}.rate"]
        wake, idle_after = chip.get(f"{key}.wake", 0), chip.get(f"{key}.idle_after", 0)
        return Duration(occupancy, chip[f"{key}.latency"], 0, wake, idle_after, chip.get(f"{key}.beside_load", 0))
    # The chip's own sorts and transposes have no streams.
    if chip.arch.tensor_calls_use_library and (cost.sources or cost.dest):
        from .functions import library_cycles

        return Duration(library_cycles(cost, chip), 0)
    key = f"vector.{cost.timed_as}"
    rate = chip.get(f"{key}.rate_{cost.dtype.bits}", chip.get(f"{key}.rate", chip["vector.default.rate"]))
    banks = int(chip["banks.groups"]), int(chip["banks.bank_span"]), int(chip["banks.write_delay"])
    played = min(cost.repeats, _SIMULATED)
    cycles = _bank_cycles(cost.sources, cost.dest, played, rate, *banks) * cost.repeats / played if played else 0
    fixed = chip.get(f"{key}.fixed", 0) + cost.refills * chip.get(f"{key}.refill", 0)
    least = chip.get(f"{key}.least", 1)
    occupancy, ideal = (max(fixed + part, least) for part in (cycles, rate * cost.repeats))
    latency, conflict = chip.get(f"{key}.latency", chip["vector.default.latency"]), occupancy - ideal
    stalls_load = max(conflict - chip["banks.load_slack"], 0) * chip["banks.load_stall"]
    return Duration(occupancy, latency, conflict, stalls_load=stalls_load)


@lru_cache(maxsize=1 << 14)
def _bank_cycles(
    sources: tuple[Stream, ...], dest: Stream | None, repeats: int, rate: float, groups: int, span: int, delay: int
) -> float:
    """Each cycle, a bank group delivers one of the blocks that a repeat wants, unless its bank is being written."""
    if not sources and not dest:
        return rate * repeats

    def blocks(streams: tuple[Stream, ...], repeat: int) -> list[list[int]]:
        """For each group in use, the banks of the blocks that fall in it."""
        by_group: dict[int, list[int]] = {}
        for _, address, block_stride, repeat_stride, count in streams:
            first = address // 32 + repeat * repeat_stride
            for block in range(first, first + count * block_stride, block_stride) if block_stride else (first,):
                by_group.setdefault(block % groups, []).append(block % groups + groups * (block * 32 // span))
        return list(by_group.values())

    cycle, total = 0, 0.0
    writing: dict[int, set[int]] = {}
    for repeat in range(repeats):
        start, wanted = cycle, blocks(sources, repeat)
        while wanted:
            busy = writing.pop(cycle, ())
            for banks in wanted:
                for bank in banks:
                    if bank not in busy:
                        banks.remove(bank)
                        break
            wanted = [banks for banks in wanted if banks]
            cycle += 1
        written = blocks((dest,), repeat) if dest else []
        # The delay is only known for instructions that can take a repeat each cycle.
        if rate == 1 and sources:
            for banks in written:
                for turn, bank in enumerate(banks):
                    writing.setdefault(cycle - 1 + delay + turn, set()).add(bank)
        cycle = max([cycle, *(start + len(banks) for banks in written)])
        total += max(rate, cycle - start)
    return total
