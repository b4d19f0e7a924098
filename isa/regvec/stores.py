"""Aligned stores from vector registers into UB."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..dtypes import Array, Types
from ..form import Context, Instruction
from ..lanes import BYTES, Advance, Base, Flow, LaneForm, LaneStep, Post, PredicateIn, Put, VectorIn
from ..machine import CoreSpec
from .access import (
    BLOCK,
    BY_REPEAT_STRIDE,
    FILLED,
    TYPES,
    Address,
    Offset,
    Strides,
    bytes_of,
    chosen,
    distributions,
    first_bytes,
    strided_blocks,
)
from .common import IN_ORDER, define, live

DISTRIBUTIONS = distributions("DistVST", {
    "NORM_B8": 0, "NORM_B16": 1, "NORM_B32": 2, "ONEPT_B8": 3, "ONEPT_B16": 4, "ONEPT_B32": 5, "PK_B16": 6, "PK_B32": 7,
    "INTLV_B8": 8, "INTLV_B16": 9, "PK_B64": 10, "INTLV_B32": 11, "PK4_B32": 12, "MRG4CHN_B8": 13, "MRG2CHN_B8": 14,
    "MRG2CHN_B16": 15,
})  # fmt: skip
Distribution = Annotated[int, DISTRIBUTIONS]


class _Layout(NamedTuple):
    width: int
    """Bytes in a lane."""
    kept: int
    """How many of those are stored."""
    is_first_only: bool = False


_LAYOUTS = {
    **{f"NORM_B{8 * width}": _Layout(width, width) for width in (1, 2, 4)},
    **{f"ONEPT_B{8 * width}": _Layout(width, width, True) for width in (1, 2, 4)},
    **{f"PK_B{8 * width}": _Layout(width, width // 2) for width in (2, 4, 8)},
    "PK4_B32": _Layout(4, 1),
}
_PAIR_WIDTHS = {f"INTLV_B{8 * width}": width for width in (1, 2, 4)}


class _One(LaneForm):
    typed_by = ("base",)
    src: VectorIn
    base: Base
    offset: Offset
    dist: Distribution
    mask: PredicateIn

    @staticmethod
    def _layout(dist: int) -> _Layout:
        return _LAYOUTS[chosen(DISTRIBUTIONS, dist, _LAYOUTS, "a store of one register")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        cls._layout(known["dist"])

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width, kept, is_first_only = self._layout(self.dist)
        if is_first_only:
            return [Put("src", first_bytes(width), align=width)]
        lane, byte = np.divmod(IN_ORDER, width)
        places = np.where(byte < kept, lane * kept + byte, -1)

        def picks(mask: Array) -> Array:
            return np.where(live(mask, width).repeat(width), places, -1)

        return [Put("src", picks, ("mask",), [Flow("mask", sources=lane[:, None] * width)], widest=places)]


class _Pair(LaneForm):
    typed_by = ("base",)
    src0: VectorIn
    src1: VectorIn
    base: Base
    offset: Offset
    dist: Distribution
    mask: PredicateIn

    @staticmethod
    def _width(dist: int) -> int:
        return _PAIR_WIDTHS[chosen(DISTRIBUTIONS, dist, _PAIR_WIDTHS, "a store of two registers")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        cls._width(known["dist"])

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = self._width(self.dist)
        even = bytes_of(np.arange(BYTES // width) * 2, width)
        return [Put("src0", even), Put("src1", even + width)]


class Store(_One):
    post: Post = 0


class StorePair(_Pair):
    pass


class StoreAt(_One):
    offset: Address


class StorePairAt(_Pair):
    offset: Address


class StoreBlocks(LaneForm):
    typed_by = ("base",)
    src: VectorIn
    base: Base
    strides: Strides
    mask: PredicateIn
    post: Post = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        picks = partial(strided_blocks, self.strides, self.post)
        return [Put("src", picks, ("mask",), [Flow("mask", BLOCK)], widest=picks(np.ones(BYTES, np.uint8)))]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return BY_REPEAT_STRIDE


INSTRUCTIONS = (
    define(
        "vsts", (Store, StorePair),
        "store at base + offset; with POST_UPDATE, store at base and then add offset to it. NORM stores the live "
        "lanes, PK their low halves and PK4 their low quarters, packed. ONEPT stores the first lane, and INTLV all "
        "lanes of src0 and src1 in turn; these two ignore the mask",
        f"{FILLED}\nvsts.s32 v0, 0, 0, NORM_B32, p0\nvsts.s32 v0, v0, 0, 64, INTLV_B32, p0", TYPES,
        inferred=(
            "Under PK and PK4, a lane that is off leaves a gap: the later lanes keep their places.",
            "INTLV ignores the mask, as the vendor's manual says, although pto-isa's 64-bit code passes it a tail's.",
            "The MRG distributions are refused: the 950's manual does not describe them.",
        ),
    ),
    define(
        "vst", (StoreAt, StorePairAt), "as vsts, with the offset in an address register",
        f"{FILLED}\nvloop x1, 2\nvag_b32 a0, 64\nvst.s32 v0, 0, a0, NORM_B32, p0\nendloop", TYPES,
    ),
    define(
        "vsstb", (StoreBlocks,),
        "store 8 blocks, a block stride apart, at base + repeat stride; with POST_UPDATE, at base, which then gains "
        "the repeat stride. A block in which no bit of the mask is on is not written",
        f"{FILLED}\nvsstb.s32 v0, 0, 2 << 16, p0", TYPES,
        inferred=("A block in which any bit of the mask is on is written whole, as vsldb reads it.",),
    ),
)  # fmt: skip
