"""Loads from UB into vector registers."""

from collections.abc import Sequence
from typing import Annotated

from ..dtypes import BF16, F16, F32, S8, S16, S32, U8, U16, U32
from ..form import Choice, Context, Number, each
from ..lanes import Base, Fetch, LaneForm, LaneStep, Post, VectorOut
from .common import IN_ORDER, define

DISTRIBUTIONS = Choice("Dist", {"NORM": 0}, ("DIST_NORM",))
TYPES = each(S8, U8, S16, U16, F16, BF16, S32, U32, F32)
Offset = Annotated[int, Number(-(1 << 31), (1 << 31) - 1, "in elements")]


class Load(LaneForm):
    typed_by = ("base",)
    dst: VectorOut
    base: Base
    offset: Offset
    dist: Annotated[int, DISTRIBUTIONS]
    post: Post = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Fetch("dst", IN_ORDER)]


INSTRUCTIONS = (define("vlds", (Load,), "load a register from UB", "vlds.f32 v0, 0, 0, NORM", TYPES),)
