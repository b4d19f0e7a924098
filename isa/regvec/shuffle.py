"""Filling registers, and moving their lanes about."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..dtypes import S8, S16, S32, S64, U8, U16, U32, U64, Array
from ..form import Choice, Context, Data
from ..lanes import (
    BYTES,
    Compute,
    Flow,
    Gate,
    LaneForm,
    LaneStep,
    PredicateIn,
    VectorIn,
    VectorInOut,
    VectorOut,
    element_size,
)
from .common import IN_ORDER, ZEROING, Half, Mode, define
from .lanewise import ANY_BITS, FLOATS, INTEGERS, MERGING, Lanewise, Zeroing, filled, quiet
from .saturation import unit_for

POSITIONS = Choice("Pos", {"POS_LOWEST": 0, "POS_HIGHEST": 1}, ("LOWEST", "HIGHEST"))
ORDERS = Choice("Order", {"INC_ORDER": 0, "DEC_ORDER": 1}, ("INC_ORDER_VALUE", "DEC_ORDER_VALUE"))


def _in_every_lane(value: Array) -> Array:
    return value.repeat(BYTES // value.itemsize, -1)


class Broadcast(LaneForm):
    dst: VectorOut
    value: Annotated[int, Data()]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute((), ("dst",), _in_every_lane, scalar=at.types[0])]


class Duplicate(Lanewise):
    dst: VectorInOut
    value: Annotated[int, Data()]
    mask: PredicateIn
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, (), _in_every_lane, at.types[0])


class DuplicateLane(Lanewise):
    dst: VectorInOut
    src: VectorIn
    mask: PredicateIn
    position: Annotated[int, POSITIONS] = 0
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = element_size(at.types)
        sources = IN_ORDER[:, None] % width + (BYTES - width) * self.position
        flows = [Flow("src", gate=Gate("mask", width), sources=sources)]
        return self.masked(at, ("src",), lambda a: _in_every_lane(a[..., -self.position, None]), flows=flows)


class Count(LaneForm):
    dst: VectorOut
    value: Annotated[int, Data()]
    order: Annotated[int, ORDERS] = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        (dtype,) = at.types
        unit, indices = unit_for(at, dtype), np.arange(BYTES // dtype.size).astype(dtype.storage)
        indices = indices[::-1] if self.order else indices
        return [Compute((), ("dst",), quiet(lambda value: unit.finish(value + indices)), scalar=dtype)]


class Move(LaneForm):
    typed_by = ("dst",)
    dst: VectorOut
    src: VectorIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute(("src",), ("dst",), lambda src: src, [Flow("src")])]


class MaskedMove(Lanewise):
    modes = (MERGING,)
    dst: VectorInOut
    src: VectorIn
    mask: PredicateIn
    mode: Mode = MERGING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("src",), lambda a: a, flows=[Flow("src", gate=Gate("mask", element_size(at.types)))])


class SelectByIndex(LaneForm):
    typed_by = ("dst",)
    dst: VectorOut
    src: VectorIn
    index: VectorIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = element_size(at.types)
        lane = np.dtype(f"<u{width}")

        def compute(src: Array, index: Array) -> Array:
            return np.take_along_axis(src.view(lane), index.view(lane) & (BYTES // width - 1), -1)

        def spread(taints: Sequence[Array], values: Sequence[Array]) -> Array:
            of_index = taints[1].reshape(*taints[1].shape[:-1], -1, width).max(-1).repeat(width, -1)
            both: Array = np.maximum(np.ascontiguousarray(compute(taints[0], values[1])).view(np.uint8), of_index)
            return both

        def sources(index: Array) -> Array:
            return compute(IN_ORDER.astype(np.uint8), index).view(np.uint8).astype(np.int64)[:, None]

        flows = Flow("src", BYTES, steering=("index", sources)), Flow("index", width)
        return [Compute(("src", "index"), ("dst",), compute, flows, spread=spread)]


class Interleave(LaneForm):
    typed_by = ("dst0",)
    dst0: VectorOut
    dst1: VectorOut
    src0: VectorIn
    src1: VectorIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = element_size(at.types)
        shape = (2, -1, width) if at.instruction.function else (-1, 2, width)
        # For each byte of each result: its place in the two sources, laid end to end.
        places = np.arange(2 * BYTES).reshape(shape).swapaxes(0, 1).reshape(2, BYTES)
        lanes = places[:, ::width] // width

        def compute(*sources: Array) -> tuple[Array, ...]:
            both = np.concatenate(np.broadcast_arrays(*sources), -1).view(f"<u{width}")
            return tuple(both.take(picks, -1) for picks in lanes)

        flows = [
            Flow(f"src{source}", sources=np.where(picks // BYTES == source, picks % BYTES, -1)[:, None], output=output)
            for source in (0, 1)
            for output, picks in enumerate(places)
        ]
        return [Compute(("src0", "src1"), ("dst0", "dst1"), compute, flows)]


class Pack(Zeroing):
    typed_by = ("dst", "src")
    dst: VectorOut
    src: VectorIn
    half: Half
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width, places = at.types[0].size, np.full((2, BYTES // 2), -1)
        places[self.half] = IN_ORDER[IN_ORDER // width % 2 == 0]
        picks = places.ravel()
        flows = [Flow("src", sources=picks[:, None])]
        return [Compute(("src",), ("dst",), lambda src: src.take(picks, -1) * (picks >= 0), flows)]


class Unpack(LaneForm):
    typed_by = ("dst", "src")
    dst: VectorOut
    src: VectorIn
    half: Half

    def steps(self, at: Context) -> Sequence[LaneStep]:
        target, source = at.types
        sources = IN_ORDER.reshape(2, -1, source.size)[self.half].repeat(target.size, 0)

        def compute(src: Array) -> Array:
            return np.split(src.view(source.storage), 2, -1)[self.half].astype(target.storage)

        return [Compute(("src",), ("dst",), compute, [Flow("src", sources=sources)])]


_TWO = filled("u16", 1, 2)
INSTRUCTIONS = (
    define("vbr", (Broadcast,), "dst = value, in every lane", "vbr.f32 v0, 1.5", ANY_BITS),
    define(
        "vdup", (Duplicate, DuplicateLane), "each live lane of dst = value, or the lowest or highest lane of src",
        "vdup.f32 v0, 1.5, p0, MODE_ZEROING\nvdup.f32 v1, v0, p0, POS_LOWEST, MODE_ZEROING", ANY_BITS,
    ),
    define(
        "vci", (Count,), "lane i of dst = value + i; with DEC_ORDER, the same from the last lane down",
        "vci.s32 v0, 10, INC_ORDER", INTEGERS + FLOATS,
    ),
    define(
        "vmov", (Move, MaskedMove), "dst = src; with a mask, the lanes that are off keep their value",
        f"{_TWO}vmov.u16 v1, v0, p0, MODE_MERGING", ANY_BITS,
    ),
    define(
        "vselr", (SelectByIndex,), "lane i of dst = the lane of src that lane i of index names, modulo their number",
        f"{_TWO}vselr.u16 v2, v0, v1", ANY_BITS,
        inferred=("If data decides the indices, every lane of src counts as used, for races and for bounds.",),
    ),
    define(
        "vintlv", (Interleave,), "dst0, then dst1 = the lanes of src0 and src1 in turn",
        f"{_TWO}vintlv.u16 v2, v3, v0, v1", ANY_BITS, function=True,
    ),
    define(
        "vdintlv", (Interleave,), "dst0 = the even lanes of src0, then of src1; dst1 = the odd ones",
        f"{_TWO}vdintlv.u16 v2, v3, v0, v1", ANY_BITS, function=False,
    ),
    define(
        "vpack", (Pack,), "the lower or higher half of dst = the low half of each lane of src",
        f"{_TWO}vpack.u8.u16 v2, v0, LOWER", ((U8, U16), (U8, S16), (U16, U32), (U16, S32), (U32, U64), (U32, S64)),
        inferred=("The other half of dst becomes zero.",),
    ),
    define(
        "vunpack", (Unpack,), "dst = the lanes in the lower or higher half of src, each made twice as wide",
        f"{_TWO}vunpack.u32.u16 v2, v0, LOWER", ((U16, U8), (S16, S8), (U32, U16), (S32, S16), (U64, U32), (S64, S32)),
    ),
)  # fmt: skip
