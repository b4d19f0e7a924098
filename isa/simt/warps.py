"""Votes, shuffles and reductions among the lanes of a warp that run them together."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from ..dtypes import F32, S32, U32, Array, DType
from ..form import Data, Form, Instruction, Number, Result, Word, each
from .arrays import real, single
from .function import WARP, Get, define

LANES = np.arange(WARP)


class Vote(NamedTuple):
    value: Callable[[Array, Array], Array]
    """From [warp, lane] of whether each lane says yes and of whether it is active, to a value for each warp."""


class Shuffle(NamedTuple):
    source: Callable[[Array, Array, Array], Array]
    """From a lane, its operand and the width, to the lane that it reads."""


class Reduction(NamedTuple):
    combine: np.ufunc

    def value(self, values: Array, active: Array, dtype: DType) -> Array:
        """From [warp, lane], by a tree of neighbours."""
        values = real(values).astype(np.float32) if dtype is F32 else values.astype(dtype.storage)
        while values.shape[1] > 1:
            a, b, has_a, has_b = values[:, ::2], values[:, 1::2], active[:, ::2], active[:, 1::2]
            values, active = np.where(has_a & has_b, self.combine(a, b), np.where(has_a, a, b)), has_a | has_b
        return single(values[:, 0]) if dtype is F32 else values[:, 0].astype(np.int64)


class Voting(Form):
    rd: Result
    a: Word


class Shuffling(Voting):
    b: Word
    width: Annotated[int, Number(1, WARP, "lanes in a part of the warp; a power of two")] = WARP


class Reducing(Form):
    rd: Result
    a: Annotated[int, Data()]


def _ballot(yes: Array, active: Array) -> Array:
    mask: Array = ((yes & active).astype(np.int64) << LANES).sum(1)
    return mask


def _vote(name: str, summary: str, value: Callable[[Array, Array], Array]) -> Instruction:
    return define(f"vote_{name}", Voting, f"rd = {summary}", f"get_laneid x1\nvote_{name} x2, x1 & 1", Vote(value))


def _shuffle(name: str, summary: str, source: Callable[[Array, Array, Array], Array]) -> Instruction:
    summary = f"rd = a of {summary}; undefined if that lane is not active"
    return define(f"shuffle_{name}", Shuffling, summary, f"get_laneid x1\nshuffle_{name} x2, x1, 1", Shuffle(source))


def _reduction(name: str, summary: str, combine: np.ufunc, inferred: str) -> Instruction:
    summary, lines = f"rd = the {summary} of a over the warp's active lanes", f"get_laneid x1\nredux_{name}.s32 x2, x1"
    types = each(S32, U32, F32)
    return define(f"redux_{name}", Reducing, summary, lines, Reduction(combine), types=types, inferred=(inferred,))


_NAN = "A NaN is passed over, unless all are."
INSTRUCTIONS = (
    _vote("ballot", "a bit for each active lane of the warp whose a is not 0", _ballot),
    _vote("any", "1 if a is not 0 in some active lane, else 0", lambda yes, active: _ballot(yes, active) != 0),
    _vote("all", "1 if a is not 0 in every active lane, else 0", lambda yes, active: _ballot(~yes, active) == 0),
    define(
        "get_activemask", Get, "rd = a bit for each lane of the warp that runs this line now", "get_activemask x1",
        Vote(lambda yes, active: _ballot(active, active)),
    ),
    _shuffle("idx", "lane b of this part of the warp", lambda lane, b, width: lane - lane % width + b % width),
    _shuffle(
        "up", "the lane b below, or its own at the start of its part",
        lambda lane, b, width: np.where((b >= 0) & (b <= lane % width), lane - b, lane),
    ),
    _shuffle(
        "down", "the lane b above, or its own at the end of its part",
        lambda lane, b, width: np.where((b >= 0) & (b < width - lane % width), lane + b, lane),
    ),
    _shuffle(
        "bfly", "lane ^ b, or its own if that lies in a later part",
        lambda lane, b, width: np.where((lane ^ b % WARP) // width <= lane // width, lane ^ b % WARP, lane),
    ),
    _reduction("add", "sum", np.add, "The vendor names a binary tree; ours adds neighbours first."),
    _reduction("max", "greatest", np.fmax, _NAN),
    _reduction("min", "least", np.fmin, _NAN),
)  # fmt: skip
