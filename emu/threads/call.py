"""One call of a SIMT function, as both drivers make it: run it, sort its log by memory, and work out its cost."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascemu.isa import Array, Chip, Fault, Space, Work, costs, simt

from ..memory.gm import Allocation
from .accesses import Surroundings
from .footprints import spans_of
from .log import ATOMIC, Line, Native, Ran, inside
from .machine import Machine
from .places import Places


@dataclass
class Touched:
    """The good accesses of one line to one memory."""

    line: Line
    rows: Array
    offsets: Array

    @cached_property
    def spans(self) -> Array:
        return spans_of(self.offsets, self.line.size)


Touches = dict[Allocation | None, list[Touched]]
"""By tensor, and under None for UB."""


class Wrong(NamedTuple):
    """An access that is left out."""

    fault: Fault
    thread: int


def run_threads(function: simt.Threads, around: Surroundings, ub: Array, taints: Array, limit: int | None) -> Ran:
    if not function.is_native:
        return Machine(function, around, ub, taints).run(limit)
    native: Native = function.body
    ran, room = native.run(around.memory, ub), around.places.ub.end
    for text in ran.printed:
        around.print(text)
    if ran.arrays is not None and (size := int(np.diff(ran.arrays).sum())) > room:
        message = f"its arrays take {size} bytes of UB, but the threads' cache leaves {room}"
        return ran._replace(faults=[*ran.faults, Fault("out-of-bounds", message)], arrays=ran.arrays.clip(0, len(ub)))
    return ran


def sort_log(ran: Ran, places: Places) -> tuple[Touches, list[Wrong]]:
    touches: Touches = {}
    wrong = []
    numbers = ran.log["line"].astype(np.min_scalar_type(len(ran.lines)))
    by_line = np.split(numbers.argsort(kind="stable"), np.bincount(numbers, minlength=len(ran.lines)).cumsum())
    for line, rows in zip(ran.lines, by_line, strict=False):
        if not (line.size and len(rows)):
            continue
        parts, strays = places.sort(line, ran.log["address"][rows], ran.arrays)
        wrong += [Wrong(inside(fault, line.statement), int(ran.log["thread"][rows[at]])) for at, fault in strays]
        for tensor, chosen, offsets in parts:
            touches.setdefault(tensor, []).append(Touched(line, rows[chosen], offsets))
    return touches, wrong


def work_of(ran: Ran, touches: Touches, chip: Chip) -> Work:
    """What the function has come to for the scheduler."""
    atomics, cache_lines, size = Counter[Space](), 0, int(chip["simt.line_bytes"])
    for tensor, each in touches.items():
        for touch in each:
            atomics[touch.line.space] += len(touch.rows) if touch.line.kind & ATOMIC == ATOMIC else 0
            cache_lines += _cache_lines(touch.spans, size) if tensor else 0
    barriers = int(ran.log["phase"][-1]) if len(ran.log) else 0
    cost = costs.ThreadCost(ran.instructions, cache_lines, atomics[Space.GM], atomics[Space.UB], barriers)
    return Work(cost=cost, drains=True)


def _cache_lines(spans: Array, size: int) -> int:
    first, last = spans[:, 0] // size, (spans[:, 1] - 1) // size
    return int((last - first + 1).sum() - (first[1:] == last[:-1]).sum())
