"""Predicates: making them, and working on them."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..dtypes import U32, Array
from ..form import Choice, Context, Data, Instruction
from ..lanes import BYTES, Advance, Compute, LaneForm, LaneStep, Post, PredicateOut
from .common import IN_ORDER, define

PATTERNS = Choice("Pat", {"PAT_ALL": 0})


def _first(count: Array, width: int) -> Array:
    """So many lanes, each with the bit of its lowest byte."""
    lanes: Array = (IN_ORDER // width < count) & (IN_ORDER % width == 0)
    return lanes.view(np.uint8)


class SetPattern(LaneForm):
    is_returned = True
    dst: PredicateOut
    pattern: Annotated[int, PATTERNS]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute((), ("dst",), lambda: _first(np.array(BYTES), at.instruction.function))]


class FirstLanes(LaneForm):
    is_returned = True
    dst: PredicateOut
    count: Annotated[int, Data(U32)]
    post: Post

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute((), ("dst",), lambda count: _first(count, at.instruction.function), scalar=U32)]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance("count", "", fixed=-BYTES // instruction.function)


INSTRUCTIONS = tuple(
    instruction
    for width in (1, 2, 4)
    for instruction in (
        define(
            f"pset_b{8 * width}",
            (SetPattern,),
            "dst = a pattern of lanes",
            f"pset_b{8 * width} p1, PAT_ALL",
            function=width,
        ),
        define(
            f"plt_b{8 * width}",
            (FirstLanes,),
            "dst = the first count lanes; then take one register's lanes from count, down to 0",
            f"mov x1, 100\nplt_b{8 * width} p1, x1, POST_UPDATE",
            function=width,
        ),
    )
)
