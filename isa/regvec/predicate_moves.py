"""Loads and stores of predicates, which take a bit of UB for each of theirs."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..dtypes import U16, U32, Array
from ..form import Context, Instruction, Number, each
from ..lanes import (
    BYTES,
    Advance,
    Base,
    Compute,
    Fetch,
    Flow,
    LaneForm,
    LaneStep,
    Post,
    PredicateIn,
    PredicateOut,
    Put,
    Streaming,
    Turn,
)
from .access import BLOCK, DISTRIBUTIONS, Address, Distribution, chosen, first_bytes
from .common import IN_ORDER, define
from .predicates import bit_of_each
from .unaligned import StoreStream

_BITS = {"NORM": IN_ORDER, "US": IN_ORDER // 2, "DS": IN_ORDER * 2}
"""For each bit of a predicate, the bit of UB that a load gives it."""
_STEPS = {"NORM": 1, "PK": 2}


def _stored(step: int) -> list[LaneStep]:
    """Every so many bits of `src`."""
    size = BLOCK // step

    def pack(src: Array) -> Array:
        packed = np.zeros(src.shape, np.uint8)
        packed[..., :size] = np.packbits(src[..., ::step], -1, "little")
        return packed

    sources = np.full((BYTES, 8), -1)
    sources[:size] = IN_ORDER[::step].reshape(size, 8)
    return [
        Compute(("src",), ("packed",), pack, [Flow("src", sources=sources)]),
        Put("packed", first_bytes(size), align=size),
    ]


class _InBytes(LaneForm):
    offset_unit = 1

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance(unit=1)


ByteOffset = Annotated[int, Number(-(1 << 31), (1 << 31) - 1, "in bytes")]


class _Load(_InBytes):
    dst: PredicateOut
    base: Base
    offset: ByteOffset
    dist: Distribution

    def steps(self, at: Context) -> Sequence[LaneStep]:
        name = chosen(DISTRIBUTIONS, self.dist, _BITS, "a load of a predicate")
        align = BLOCK // 2 if name == "US" else BLOCK
        return [Fetch("dst", _BITS[name] // 8, align=align), bit_of_each("dst", _BITS[name])]


class _Store(_InBytes):
    src: PredicateIn
    base: Base
    offset: ByteOffset
    dist: Distribution

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _stored(_STEPS[chosen(DISTRIBUTIONS, self.dist, _STEPS, "a store of a predicate")])


class Load(_Load):
    post: Post = 0


class LoadAt(_Load):
    offset: Address


class Store(_Store):
    post: Post = 0


class StoreAt(_Store):
    offset: Address


class Write(LaneForm):
    typed_by = ("base",)
    stream: StoreStream
    src: PredicateIn
    base: Base
    post: Post = 1

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [*_stored(at.types[0].size), Streaming("stream", Turn.WRITE)]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance(by="", divided=BLOCK)


INSTRUCTIONS = (
    define(
        "plds", (Load,),
        "load a predicate from base + offset, or as vlds does with POST_UPDATE. NORM takes 256 bits, US each of 128 "
        "twice, and DS every other of 512",
        "plds p1, 0, 16, US",
    ),
    define(
        "pld", (LoadAt,), "as plds, with the offset in an address register",
        "vloop x1, 2\nvag_b8 a0, 32\npld p1, 0, a0, NORM\nendloop",
    ),
    define(
        "psts", (Store,),
        "store a predicate at base + offset, or as vsts does with POST_UPDATE. NORM stores its 256 bits, and PK the "
        "128 even ones",
        "psts p0, 0, 16, PK",
    ),
    define(
        "pst", (StoreAt,), "as psts, with the offset in an address register",
        "vloop x1, 2\nvag_b8 a0, 32\npst p0, 0, a0, NORM\nendloop",
    ),
    define(
        "pstu", (Write,),
        "store one bit for each lane at base, and add those 16 or 8 bytes to base. The stream must be flushed",
        "mov x1, 8\npstu.u32 us0, p0, x1\nvstas.u32 us0, x1, 0", each(U16, U32),
    ),
)  # fmt: skip
