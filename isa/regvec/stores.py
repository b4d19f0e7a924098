"""Stores from vector registers into UB."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..form import Choice, Context
from ..lanes import Base, LaneForm, LaneStep, Post, PredicateIn, Put, VectorIn
from .common import IN_ORDER, define, live
from .loads import TYPES, Offset

DISTRIBUTIONS = Choice(
    "DistVST", {"NORM_B8": 0, "NORM_B16": 1, "NORM_B32": 2}, ("DIST_NORM_B8", "DIST_NORM_B16", "DIST_NORM_B32")
)


class Store(LaneForm):
    typed_by = ("base",)
    src: VectorIn
    base: Base
    offset: Offset
    dist: Annotated[int, DISTRIBUTIONS]
    mask: PredicateIn
    post: Post = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = 1 << self.dist
        return [Put("src", lambda mask: np.where(live(mask, width).repeat(width), IN_ORDER, -1), ("mask",))]


_EXAMPLE = "vbr.f32 v0, 1.5\nvsts.f32 v0, 0, 0, NORM_B32, p0"
INSTRUCTIONS = (define("vsts", (Store,), "store the live lanes of a register in UB", _EXAMPLE, TYPES),)
