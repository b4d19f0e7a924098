"""Streams of loads and stores that begin anywhere.

On the chip an unaligned register holds the ragged end of a stream. Here the bytes move at once, and `Streaming` steps
let the emulator check that the chip would have moved the same.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from ..dtypes import Types
from ..effects import Fault
from ..form import Context, Instruction, Reg, bits
from ..lanes import (
    BYTES,
    Advance,
    Base,
    Fetch,
    LaneForm,
    LaneStep,
    Post,
    Put,
    Streaming,
    Turn,
    VectorIn,
    VectorOut,
    element_size,
)
from ..machine import CoreSpec
from .access import FILLED, TYPES, Address, Offset, first_bytes
from .common import IN_ORDER, define

LoadStream = Annotated[str, Reg("ul", "inout")]
StoreStream = Annotated[str, Reg("us", "inout")]
Count = Annotated[int, bits(32, "in elements")]


class Prime(LaneForm):
    typed_by = ("base",)
    stream: Annotated[str, Reg("ul", "out")]
    base: Base

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Streaming("stream", Turn.PRIME)]


class PrimeAt(Prime):
    offset: Address


class _Read(LaneForm):
    typed_by = ("base",)
    dst: VectorOut
    stream: LoadStream

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Fetch("dst", IN_ORDER, align=element_size(at.types)), Streaming("stream", Turn.READ)]


class Read(_Read):
    base: Base


class ReadOn(Read):
    offset: Offset
    post: Post


class ReadAt(_Read):
    offset: Address
    base: Base
    increment: Annotated[int, bits(0, "must be 0")]


def written(at: Context, count: int) -> list[LaneStep]:
    return [Put("src", first_bytes(count), align=element_size(at.types)), Streaming("stream", Turn.WRITE)]


class Write(LaneForm):
    typed_by = ("base",)
    stream: StoreStream
    count: Count
    src: VectorIn
    base: Base
    post: Post = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if (count := known.get("count", 0)) > (most := BYTES // element_size(types)):
            raise Fault("operand-range", f"count is {count}, but a register holds {most} elements", "count")

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return written(at, self.count * element_size(at.types))

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance(by="count")


class WriteAt(LaneForm):
    typed_by = ("base",)
    stream: StoreStream
    offset: Address
    src: VectorIn
    base: Base
    post: Post

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return written(at, BYTES)

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance("offset", "", fixed=BYTES)


class Flush(LaneForm):
    typed_by = ("base",)
    stream: StoreStream
    base: Base

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Streaming("stream", Turn.FLUSH)]


class FlushOn(Flush):
    offset: Offset
    post: Post = 0


class FlushAt(Flush):
    offset: Address


_LOADS = "mov x1, 12\nvldas.f32 ul0, x1\nvldus.f32 v0, ul0, x1, 64, POST_UPDATE\nvldus.f32 v1, ul0, x1"
_LOADS_AT = "vloop x1, 2\nvag_b32 a0, 3\nvlda.f32 ul0, 0, a0\nvldu.f32 v0, ul0, a0, 0, 0\nendloop"
_STORES = f"{FILLED}\nmov x1, 12\nvstus.s32 us0, 3, v0, x1, POST_UPDATE\nvstas.s32 us0, x1, 0"
_STORES_AT = (
    f"{FILLED}\nvloop x1, 2\nvag_b32 a0, 64\nvstu.s32 us0, a0, v0, 12, POST_UPDATE\nendloop\nvsta.s32 us0, 12, a0"
)
INSTRUCTIONS = (
    define("vldas", (Prime,), "begin a stream of unaligned loads at base", _LOADS, TYPES),
    define("vlda", (PrimeAt,), "begin a stream of unaligned loads at base + offset", _LOADS_AT, TYPES),
    define(
        "vldus", (Read, ReadOn),
        "load 256 bytes of a stream from base, which need only be aligned to an element; POST_UPDATE then adds offset "
        "to base",
        _LOADS, TYPES,
        inferred=(
            "All the bytes are read now, although the chip has kept the first few since the stream's last step.",
            "Without a new vldas, an unaligned load must begin in the block where the last one began or ended, or "
            "where POST_UPDATE has left base.",
        ),
    ),
    define(
        "vldu", (ReadAt,), "as vldus, from base + offset", _LOADS_AT, TYPES,
        inferred=("An increment other than 0 is refused: one page calls it unused, and another adds it to offset.",),
    ),
    define(
        "vstus", (Write,),
        "store the first count elements at base, which need only be aligned to an element; POST_UPDATE then adds "
        "count to base. The stream must be flushed",
        _STORES, TYPES,
        inferred=("All the bytes are written now, although the chip keeps the last few until the stream's next step.",),
    ),
    define(
        "vstu", (WriteAt,), "as vstus, for a whole register at base + offset", _STORES_AT, TYPES,
        inferred=("POST_UPDATE adds 256 bytes to the address register, as the vendor's example with vsta needs.",),
    ),
    define(
        "vstas", (FlushOn,),
        "flush a stream of unaligned stores that ends at base + offset; with POST_UPDATE it ends at base, which then "
        "gains offset",
        _STORES, TYPES,
    ),
    define("vsta", (FlushAt,), "flush a stream of vstu, which ends at base + offset", _STORES_AT, TYPES),
)  # fmt: skip
