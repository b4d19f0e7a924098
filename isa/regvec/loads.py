"""Aligned loads from UB into vector registers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import Array, Types
from ..form import Context, Instruction
from ..lanes import BYTES, Advance, Base, Fetch, Flow, LaneForm, LaneStep, Post, PredicateIn, VectorOut
from ..machine import CoreSpec
from .access import (
    BLOCK,
    BY_REPEAT_STRIDE,
    DISTRIBUTIONS,
    TYPES,
    Address,
    Distribution,
    Offset,
    Strides,
    bytes_of,
    chosen,
    strided_blocks,
)
from .common import IN_ORDER, define


class _Layout(NamedTuple):
    picks: Array
    align: int = BLOCK


def _repeated(width: int, times: int) -> Array:
    return bytes_of(np.arange(BYTES // width) // times, width)


def _every_other(width: int, first: int = 0) -> Array:
    return bytes_of(np.arange(BYTES // width) * 2 + first, width)


def _unpacked(width: int, times: int) -> Array:
    return np.where(IN_ORDER % (width * times) < width, _repeated(width, times), -1)


_LAYOUTS = {
    "NORM": _Layout(IN_ORDER),
    **{f"BRC_B{8 * width}": _Layout(IN_ORDER % width, width) for width in (1, 2, 4)},
    **{f"US_B{8 * width}": _Layout(_repeated(width, 2)) for width in (1, 2)},
    **{f"DS_B{8 * width}": _Layout(_every_other(width)) for width in (1, 2)},
    **{f"UNPK_B{8 * width}": _Layout(_unpacked(width, 2)) for width in (1, 2, 4)},
    "UNPK4_B8": _Layout(_unpacked(1, 4)),
    "BLK": _Layout(IN_ORDER % BLOCK),
    **{f"E2B_B{8 * width}": _Layout(_repeated(width, BLOCK // width), 8 * width) for width in (2, 4)},
}
_PAIR_WIDTHS = {f"DINTLV_B{8 * width}": width for width in (1, 2, 4)}


class _One(LaneForm):
    typed_by = ("base",)
    dst: VectorOut
    base: Base
    offset: Offset
    dist: Distribution

    @staticmethod
    def _layout(dist: int) -> _Layout:
        return _LAYOUTS[chosen(DISTRIBUTIONS, dist, _LAYOUTS, "a load of one register")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        cls._layout(known["dist"])

    def steps(self, at: Context) -> Sequence[LaneStep]:
        layout = self._layout(self.dist)
        return [Fetch("dst", layout.picks, align=layout.align)]


class _Pair(LaneForm):
    typed_by = ("base",)
    dst0: VectorOut
    dst1: VectorOut
    base: Base
    offset: Offset
    dist: Distribution

    @staticmethod
    def _width(dist: int) -> int:
        return _PAIR_WIDTHS[chosen(DISTRIBUTIONS, dist, _PAIR_WIDTHS, "a load of two registers")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        cls._width(known["dist"])

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = self._width(self.dist)
        return [Fetch("dst0", _every_other(width)), Fetch("dst1", _every_other(width, 1))]


class Load(_One):
    post: Post = 0


class LoadPair(_Pair):
    post: Post = 0


class LoadAt(_One):
    offset: Address


class LoadPairAt(_Pair):
    offset: Address


class LoadBlocks(LaneForm):
    typed_by = ("base",)
    dst: VectorOut
    base: Base
    strides: Strides
    mask: PredicateIn
    post: Post = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Fetch("dst", partial(strided_blocks, self.strides, self.post), ("mask",), [Flow("mask", BLOCK)])]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return BY_REPEAT_STRIDE


INSTRUCTIONS = (
    define(
        "vlds", (Load, LoadPair),
        "load from base + offset; with POST_UPDATE, load from base and then add offset to it. NORM takes 256 bytes. "
        "BRC repeats one element, BLK one block, US each element twice, and E2B each of 8 elements through a block. "
        "DS takes every other element. UNPK and UNPK4 widen elements two and four times with zeros. DINTLV puts the "
        "even elements in dst0 and the odd ones in dst1",
        "vlds.f32 v0, 0, 64, NORM\nvlds.f16 v1, v2, 0, 0, DINTLV_B16", TYPES,
        inferred=("BDINTLV and the SPLT distributions are refused: the 950's manual does not describe them.",),
    ),
    define(
        "vld", (LoadAt, LoadPairAt), "as vlds, with the offset in an address register",
        "vloop x1, 2\nvag_b32 a0, 64\nvld.f32 v0, 0, a0, NORM\nendloop", TYPES,
    ),
    define(
        "vsldb", (LoadBlocks,),
        "load 8 blocks, a block stride apart, from base + repeat stride; with POST_UPDATE, from base, which then gains "
        "the repeat stride. A block in which no bit of the mask is on is not read, and becomes zero",
        "vsldb.f16 v0, 0, 2 << 16, p0", TYPES,
    ),
)  # fmt: skip
