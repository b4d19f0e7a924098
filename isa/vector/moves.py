"""Filling, copying and broadcasting. These move bits, so a NaN keeps its payload."""

from typing import Annotated

from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Context, Data, Form, bits
from ..machine import Space
from .forms import (
    B16,
    B32,
    ONE_SOURCE_WORD,
    BlockStride16,
    OneSource,
    Repeat,
    RepeatStride12,
    Times,
    Ub,
    cost,
    define,
    lane_by_lane,
    raw,
)
from .lanes import BLOCK, REPEAT, element_count, masked, stride_warnings, unmasked, untouched, vector
from .repeats import Overlap, in_order


class Fill(Form):
    config_words = (ONE_SOURCE_WORD,)
    dst: Ub
    scalar: Annotated[int, Data()]
    repeat: Repeat = 1
    dst_block_stride: BlockStride16 = 1
    src_block_stride: Annotated[int, bits(16, "unused")] = 1
    dst_repeat_stride: RepeatStride12 = None
    src_repeat_stride: Annotated[int, bits(12, "unused")] = 8

    def bind(self, at: Context) -> Effect:
        dtype = raw(at.types[0])
        lanes = REPEAT // dtype.size
        runs, dst = masked(at, self.repeat, lanes), vector(self, "dst", dtype.storage, lanes)
        price = cost("vector_dup", dtype, runs, (), dst)
        return lane_by_lane(self, at, runs, dst, (), lambda scalar: scalar, price, dtype)


class Copy(OneSource):
    repeat: Times = 1

    def bind(self, at: Context) -> Effect:
        dtype = raw(at.types[0])
        lanes = REPEAT // dtype.size
        dst, src = vector(self, "dst", dtype.storage, lanes), vector(self, "src", dtype.storage, lanes)
        count = element_count(at)
        runs = masked(at, self.repeat, lanes) if count is None else unmasked(self.repeat, count)
        price = cost("vcopy", dtype, runs, (src,), dst)
        if runs and runs[0].width > lanes:
            at.check(runs[0]._replace(repeats=1).access("dst", self.dst, dtype.storage, 0))
            price = price._replace(repeats=self.repeat * -(-runs[0].width // lanes))
        return lane_by_lane(self, at, runs, dst, (src,), None, price)


class Broadcast(Form):
    dst: Ub
    src: Ub
    dst_block_stride: BlockStride16 = 1
    dst_repeat_stride: RepeatStride12 = None
    repeat: Annotated[int, bits(8, "repeats of 8 source elements")] = 1

    def bind(self, at: Context) -> Effect:
        dtype = raw(at.types[0])
        size, lanes = dtype.size, REPEAT // dtype.size
        runs, dst = unmasked(self.repeat, lanes), vector(self, "dst", dtype.storage, lanes)
        price = cost("vbrcb", dtype, runs, (), dst)
        if not runs:
            return Work((), price, (dst.nothing(), untouched("src", self.src)))
        read = Access(Space.UB, "src", self.src, dtype.storage, (self.repeat, 8, 1))
        strides = (BLOCK * dst.repeat_stride, BLOCK * dst.block_stride, size)
        write = Access(Space.UB, "dst", self.dst, dtype.storage, (self.repeat, 8, dst.per_block), strides)
        work = in_order(at, [Step((read,), write)], {"src": Overlap.NONE})
        return work._replace(cost=price, faults=[*work.faults, *stride_warnings(self, dst, runs)])


INSTRUCTIONS = (
    define(
        "vector_dup", Fill, B16 + B32, "dst = scalar in every enabled lane", "0, 1.5, repeat=2", None,
        "Strides are as wide as those of other one-source instructions; the CCE table says 8 bits, its prototypes 16.",
    ),
    define(
        "vcopy", Copy, B16 + B32,
        "dst = src in the enabled lanes. In counter mode repeat still applies, and the count is of the elements in "
        "each repeat, which may pass 8 blocks",
        "0, 512, repeat=2",
    ),
    define(
        "vbrcb", Broadcast, B16 + B32,
        "element 8 * r + j of the packed src fills block j of repeat r of dst; the mask is ignored", "0, 512, 1, 8, 2",
    ),
)  # fmt: skip
