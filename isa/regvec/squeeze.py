"""Closing up live lanes, and AR, the register that counts their bytes as they are stored."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..dtypes import S8, S16, S32, U8, U16, U32, Array
from ..form import Choice, Context, Instruction, Number, each
from ..lanes import (
    BYTES,
    Advance,
    Base,
    Compute,
    Fetch,
    Flow,
    Gate,
    LaneForm,
    LaneStep,
    Post,
    PredicateIn,
    Put,
    Streaming,
    Turn,
    VectorIn,
    VectorOut,
    element_size,
)
from ..machine import AIV, Pipe, Space
from ..vector.registers import GetRegister
from .access import FILLED, TYPES, first_bytes
from .common import IN_ORDER, SETUP, define, live
from .unaligned import Flush, StoreStream

AR = 160
"""Its place in `Space.REG`. It has 8 bytes, and the next 8 say how far vstur has come."""
STORE_MODES = Choice("StoreMode", {"MODE_NO_STORED": 0, "MODE_STORED": 1}, ("NOSTORED", "STORED"))
Special = Annotated[int, Choice("Spr", {"SPR_AR": 74}, ("AR",))]

_STATE = np.where(IN_ORDER < 16, AR + IN_ORDER, -1)
_READ_STATE = Fetch("state", _STATE, space=Space.REG)
_WRITE_STATE = Put("state", _STATE, space=Space.REG)


def _from(sources: Array, count: int = BYTES) -> Array:
    """For a flow in which each of the first bytes depends on all of some sources."""
    return np.where(IN_ORDER[:, None] < count, sources, -1)


def _state(counted: Array, stored: Array) -> Array:
    counted, stored = np.broadcast_arrays(counted, stored)
    words = np.zeros((*counted.shape, BYTES // 8), "<u8")
    words[..., 0], words[..., 1] = counted, stored
    return words


def _squeezed(values: Array, mask: Array, width: int) -> Array:
    lanes, is_on = np.broadcast_arrays(values.view(f"<u{width}"), live(mask, width))
    order = np.argsort(~is_on, axis=-1, kind="stable")
    return np.take_along_axis(lanes * is_on, order, -1)


class Squeeze(LaneForm):
    dst: VectorOut
    src: VectorIn
    mask: PredicateIn
    store: Annotated[int, STORE_MODES] = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = element_size(at.types)
        bits = IN_ORDER[::width]

        def spread(taints: Sequence[Array], values: Sequence[Array]) -> Array:
            moved = _squeezed(np.ascontiguousarray(taints[0]), values[1], width).view(np.uint8)
            # An undefined bit of the mask leaves open all that follows the lanes before it.
            is_on, doubt = np.broadcast_arrays(live(values[1], width), taints[1][..., ::width])
            sure = (is_on & (np.maximum.accumulate(doubt, -1) == 0)).sum(-1, keepdims=True)
            result: Array = np.maximum(moved, (sure * width <= IN_ORDER) * doubt.max(-1, keepdims=True))
            return result

        def count(state: Array, mask: Array) -> Array:
            stored = state.view("<u8")[..., 1]
            return _state(stored + live(mask, width).sum(-1, dtype=np.uint64) * width, stored)

        # Lanes only move down, and keep their bytes in order.
        later = IN_ORDER[:, None] + bits
        source = Flow("src", gate=Gate("mask", width, is_on_input=True), sources=np.where(later < BYTES, later, -1))
        flows = source, Flow("mask", sources=_from(bits))
        steps: list[LaneStep] = [
            Compute(("src", "mask"), ("dst",), lambda src, mask: _squeezed(src, mask, width), flows, spread=spread)
        ]
        if self.store:
            flows = Flow("state", sources=_from(np.arange(8, 16), 16)), Flow("mask", sources=_from(bits, 8))
            steps += [_READ_STATE, Compute(("state", "mask"), ("state",), count, flows), _WRITE_STATE]
            steps.append(Streaming("", Turn.COUNT))
        return steps


class CountBefore(LaneForm):
    dst: VectorOut
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        (dtype,) = at.types

        def compute(mask: Array) -> Array:
            is_on = live(mask, dtype.size)
            counts: Array = (is_on.cumsum(-1) - is_on).astype(dtype.storage)
            return counts

        bits = IN_ORDER[:: dtype.size]
        earlier = np.where(bits + dtype.size <= IN_ORDER[:, None], bits, -1)
        return [Compute(("mask",), ("dst",), compute, [Flow("mask", sources=earlier)])]


class WriteSqueezed(LaneForm):
    typed_by = ("base",)
    stream: StoreStream
    src: VectorIn
    base: Base
    post: Post

    def steps(self, at: Context) -> Sequence[LaneStep]:
        def picks(state: Array) -> Array:
            counted, stored = (int(word) & 0xFFFFFFFF for word in state.view("<u8")[:2])
            return np.where(counted - stored > IN_ORDER, stored + IN_ORDER, -1)

        kept = 0 if self.post else 1

        def settle(state: Array) -> Array:
            return _state(state.view("<u8")[..., kept], state.view("<u8")[..., kept])

        return [
            Streaming("", Turn.SPEND),
            _READ_STATE,
            Put("src", picks, ("state",), [Flow("state", sources=_from(np.arange(16)))], element_size(at.types)),
            Streaming("stream", Turn.WRITE),
            Compute(("state",), ("state",), settle, [Flow("state", sources=_from(np.arange(8) + 8 * kept, 16))]),
            _WRITE_STATE,
        ]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance(by="")


class Clear(LaneForm):
    register: Special

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute((), ("state",), lambda: np.zeros(BYTES, np.uint8)), _WRITE_STATE]


class StoreSpecial(LaneForm):
    offset_unit = 1
    register: Special
    base: Base
    offset: Annotated[int, Number(-(1 << 31), (1 << 31) - 1, "in bytes")]
    post: Post = 0

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [_READ_STATE, Put("state", first_bytes(4), align=4)]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance(unit=1)


_EXAMPLE = (
    f"{FILLED}\npset_b32 p1, PAT_M3\nsprclr SPR_AR\nvsqz.s32 v1, v0, p1, MODE_STORED\n"
    "vstur.s32 us0, v1, 0, POST_UPDATE\nvstar.s32 us0, 0\nsprsts SPR_AR, 256, 0"
)
INSTRUCTIONS = (
    define(
        "vsqz", (Squeeze,),
        "dst = the live lanes of src, closed up, and then zeros. MODE_STORED counts their bytes in AR, and must "
        "alternate with vstur",
        _EXAMPLE, tuple(types for types in TYPES if 8 <= types[0].bits <= 32),
        inferred=(
            "AR becomes the bytes that vstur has stored since sprclr, plus those of this instruction.",
            "The last one of a vector function needs no vstur, so that it may serve to count lanes.",
        ),
    ),
    define(
        "vusqz", (CountBefore,), "each lane of dst = the number of live lanes before it", "vusqz.s32 v0, p0",
        each(S8, U8, S16, U16, S32, U32),
    ),
    define(
        "vstur", (WriteSqueezed,),
        "store the lanes that the last vsqz kept, behind those that were stored from base on since AR was cleared. "
        "base does not change, and the stream must be flushed",
        _EXAMPLE, TYPES,
        inferred=("Without POST_UPDATE, AR goes back to where this store began.",),
    ),
    define("vstar", (Flush,), "flush a stream of vstur, which ends at base + AR", _EXAMPLE, TYPES),
    define("sprclr", (Clear,), "AR = 0", _EXAMPLE),
    define(
        "sprsts", (StoreSpecial,), "store AR at base + offset", _EXAMPLE,
        inferred=("It stores 32 bits, and is ordered as a vector store.",),
    ),
    Instruction(
        "get_ar", (GetRegister,), Pipe.S, (AIV,), "rd = AR, the bytes that vsqz has counted since sprclr",
        f".vf\n{SETUP}\n{_EXAMPLE}\n.endvf\nget_ar x1", function=AR,
        inferred=(
            "It holds dispatch until the vector function that sets AR has run, needs no flag, and orders no memory.",
        ),
    ),
)  # fmt: skip
