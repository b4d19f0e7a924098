"""Cycles for a vector function."""

from collections import Counter

from ascemu.isa import Chip, costs


def function_cycles(cost: costs.FunctionCost, chip: Chip) -> float:
    """The busiest port, or the longest chain of registers."""
    uses = Counter(it.port for it in cost.instructions)
    ends: list[float] = []
    for it in cost.instructions:
        ends.append(max((ends[source] for source in it.sources), default=0) + chip["function.latency"])
    busiest = max(uses[costs.Port.ARITHMETIC] / 2, uses[costs.Port.LOAD] / 2 + uses[costs.Port.STORE])
    return chip["function.start"] + max(busiest, *ends, 0) + chip["function.drain"]
