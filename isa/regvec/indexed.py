"""Gathers and scatters: a register of indices gives the addresses."""

from collections.abc import Sequence

import numpy as np

from ..dtypes import Array
from ..effects import Fault
from ..form import Context
from ..lanes import (
    BYTES,
    Base,
    Fetch,
    Flow,
    Gate,
    LaneForm,
    LaneStep,
    Picks,
    PredicateIn,
    Put,
    VectorIn,
    VectorOut,
    element_size,
)
from .access import BLOCK, TYPES
from .common import IN_ORDER, define, live

_BLOCKS = BYTES // BLOCK


def _by_element(at: Context) -> tuple[Picks, tuple[str, ...], Sequence[Flow]]:
    """An element lies in the low bytes of a lane, which is as wide as its index."""
    size = element_size(at.types)
    width = max(size, at.instruction.function)
    lane, byte = np.divmod(IN_ORDER, width)

    def picks(index: Array, mask: Array) -> Array:
        starts = index.view(f"<u{width}").astype(np.int64) * size
        return np.where(live(mask, width)[lane] & (byte < size), starts[lane] + byte, -1)

    flows = Flow("index", width, Gate("mask", width)), Flow("mask", sources=lane[:, None] * width)
    return picks, ("index", "mask"), flows


class Gather(LaneForm):
    typed_by = ("base",)
    dst: VectorOut
    base: Base
    index: VectorIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Fetch("dst", *_by_element(at))]


class Scatter(LaneForm):
    typed_by = ("base",)
    src: VectorIn
    base: Base
    index: VectorIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Put("src", *_by_element(at), is_indexed=True)]


def _blocks(index: Array, mask: Array | None = None) -> Array:
    starts = index.view("<u4")[:_BLOCKS].astype(np.int64)
    is_on = np.ones(_BLOCKS, bool) if mask is None else live(mask, 4)[:_BLOCKS]
    if len(wrong := np.flatnonzero(is_on & (starts % BLOCK != 0))):
        raise Fault("misaligned", f"index {wrong[0]} is {starts[wrong[0]]}, which is no multiple of {BLOCK}", "index")
    return np.where(is_on.repeat(BLOCK), starts.repeat(BLOCK) + IN_ORDER % BLOCK, -1)


_LANE_OF_BLOCK = (IN_ORDER // BLOCK * 4)[:, None]


class GatherAllBlocks(LaneForm):
    typed_by = ("base",)
    dst: VectorOut
    base: Base
    index: VectorIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Fetch("dst", _blocks, ("index",), [Flow("index", sources=_LANE_OF_BLOCK + np.arange(4))])]


class GatherBlocks(GatherAllBlocks):
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        index = Flow("index", gate=Gate("mask", 4, is_on_input=True), sources=_LANE_OF_BLOCK + np.arange(4))
        return [Fetch("dst", _blocks, ("index", "mask"), [index, Flow("mask", sources=_LANE_OF_BLOCK)])]


_UP_TO_32_BITS = tuple(types for types in TYPES if 8 <= types[0].bits <= 32)
INSTRUCTIONS = (
    define(
        "vgather2", (Gather,),
        "dst = base[index] in the live lanes, and 0 in the others. Indices are u32 for types of 32 bits, and "
        "otherwise u16; an element of 8 bits is widened to 16 with zeros",
        "vbr.s32 v0, 3\nvgather2.f32 v1, 0, v0, p0", _UP_TO_32_BITS, function=2,
    ),
    define(
        "vgather2_bc", (Gather,), "as vgather2, with indices of u32 and lanes of 32 bits whatever the type",
        "vbr.s32 v0, 3\nvgather2_bc.f16 v1, 0, v0, p0", _UP_TO_32_BITS, function=4,
        inferred=("A narrower element lies in the low bits of its lane, and the rest is zero.",),
    ),
    define(
        "vgatherb", (GatherBlocks, GatherAllBlocks),
        "block i of dst = the 32 bytes at index i, a u32 that counts bytes from base and is a multiple of 32. Lane i "
        "of the mask, of 32 bits, governs block i",
        "vbr.s32 v0, 64\nvgatherb.f32 v1, 0, v0, p0", TYPES,
        inferred=("A block that is masked off becomes zero.",),
    ),
    define(
        "vscatter", (Scatter,),
        "base[index] = src in the live lanes. Indices are as in vgather2, so only the even elements of 8 bits are "
        "stored",
        "vbr.s32 v0, 3\npset_b32 p1, PAT_VL1\nvscatter.s32 v0, 0, v0, p1", _UP_TO_32_BITS, function=2,
        inferred=("Of lanes with equal indices the last wins; the chip may keep any one.",),
    ),
)  # fmt: skip
