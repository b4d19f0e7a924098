"""Copies in bursts of 32-byte blocks."""

from collections.abc import Mapping
from typing import Annotated, Any

from ..costs import PathCost
from ..dtypes import Types
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, bits
from ..machine import AIC, AIV, CoreSpec, Pipe, Space
from ..mode import Setting
from ..patterns import (
    BLOCK,
    BYTE,
    L1,
    UNSIGNED,
    BurstCount,
    Gm,
    Sid,
    Ub,
    bursts,
    fill,
    require,
    retyped,
    setter,
    transfer,
    up,
)
from .atomics import store
from .overloads import overload

PADDING = Setting("the padding register")

_WIDEN = {1: 1, 2: 2, 3: 4, 4: 8, 5: 16}
_NARROW = {6: 4, 7: 8, 8: 16}
"""The data bytes in a block, for each pad mode."""

Gap = Annotated[int, bits(16, "blocks from the end of a burst to the start of the next")]


class BlockCopy(Form):
    dst: Ub
    src: Ub
    sid: Sid = 0
    n_burst: BurstCount = 1
    len_burst: Annotated[int, bits(16, "blocks of 32 bytes")]
    src_gap: Gap = 0
    dst_gap: Gap = 0

    def bind(self, at: Context) -> Effect:
        return self.copy(at) if self.n_burst and self.len_burst else Work()

    def sides(self) -> tuple[Access, Access]:
        length = BLOCK * self.len_burst
        return (
            bursts(self, "src", self.n_burst, length, length + BLOCK * self.src_gap),
            bursts(self, "dst", self.n_burst, length, length + BLOCK * self.dst_gap),
        )

    def copy(self, at: Context) -> Work:
        src, dst = self.sides()
        at.check(src)
        at.check(dst)
        faults = []
        coincide = self.src == self.dst and (self.n_burst == 1 or self.src_gap == self.dst_gap)
        if not coincide and src.overlaps(dst):
            faults.append(Fault("overlap", "src and dst overlap without being the same bytes", "dst"))
        return Work([Step((src,), dst)], PathCost("ub_to_ub", BLOCK * self.len_burst * self.n_burst), faults=faults)


class LoadUb(BlockCopy):
    src: Gm

    def copy(self, at: Context) -> Work:
        src, dst = self.sides()
        return Work([Step((src,), dst)], transfer("to_ub", src))


class StoreUb(BlockCopy):
    dst: Gm
    byte_mode: Annotated[int, bits(1, "1: len_burst counts bytes, and each burst starts on a new block of UB")] = 0

    def copy(self, at: Context) -> Work:
        length = self.len_burst * (1 if self.byte_mode else BLOCK)
        src = bursts(self, "src", self.n_burst, length, up(length, BLOCK) + BLOCK * self.src_gap)
        dst = bursts(self, "dst", self.n_burst, length, length + BLOCK * self.dst_gap)
        return store(at, [Step((src,), dst)], transfer("from_ub", dst))


class StoreL1(BlockCopy):
    dst: Gm
    src: L1

    def copy(self, at: Context) -> Work:
        src, dst = self.sides()
        return store(at, [Step((src,), dst)], transfer("from_l1", dst))


class LoadL1(BlockCopy):
    dst: L1
    src: Gm
    pad_mode: Annotated[
        int, Number(0, 8, "1 to 5 widen 1, 2, 4, 8 or 16 bytes to a block; 6 to 8 narrow a block to 4, 8 or 16 bytes")
    ] = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        mode = known.get("pad_mode", 0)
        if mode and known.get("n_burst", 1) and known.get("len_burst", 1):
            for name, value in ({"len_burst": 1, "src_gap": 0} if mode in _WIDEN else {"dst_gap": 0}).items():
                given = known.get(name, value)
                require(given == value, name, f"{name} is {given}, but pad_mode {mode} needs {value}")

    def copy(self, at: Context) -> Work:
        if self.pad_mode in _WIDEN:
            return self._widen(at, _WIDEN[self.pad_mode])
        src, dst = self.sides()
        cost = transfer("to_l1", src)
        if width := _NARROW.get(self.pad_mode):
            shape = (self.n_burst, self.len_burst, width)
            src = Access(Space.GM, "src", 0, BYTE, shape, (src.strides[0], BLOCK, 1))
            dst = Access(Space.L1, "dst", self.dst, BYTE, shape)
        return Work([Step((src,), dst)], cost)

    def _widen(self, at: Context, width: int) -> Work:
        pitch = BLOCK * (1 + self.dst_gap)
        src = bursts(self, "src", self.n_burst, width, width)
        rest = retyped(bursts(self, "dst", self.n_burst, BLOCK - width, pitch, width), UNSIGNED[min(width, 2)])
        steps = [Step((src,), bursts(self, "dst", self.n_burst, width, pitch)), fill(rest, at.mode[PADDING])]
        return Work(steps, transfer("to_l1", src, join=True, chip_bytes=BLOCK * self.n_burst))


_CONFIG = {"sid": (3, 0), "n_burst": (15, 4), "len_burst": (31, 16), "src_gap": (47, 32), "dst_gap": (63, 48)}


def _forms(usual: type[Form], last: str = "") -> tuple[type[Form], ...]:
    return usual, overload(usual, f"dst src config {last}", config=_CONFIG)


_BURSTS = "n_burst runs of len_burst blocks, with gaps that are neither read nor written"
_TENSOR = ".workspace w, u8, 256\n"
INSTRUCTIONS = (
    Instruction(
        "copy_gm_to_ubuf", _forms(LoadUb), Pipe.MTE2, (AIV,), f"copy from GM to UB: {_BURSTS}",
        _TENSOR + "copy_gm_to_ubuf 0, w, 0, 2, 3, 1, 0",
        inferred=(
            "A GM address may be any byte, in every copy (the intrinsic manual asks for element alignment, the "
            "general rules do not).",
            "Adding L2_BYPASS to a GM address stands for the driver's unpublished offset to the uncached mapping.",
        ),
    ),
    Instruction(
        "copy_ubuf_to_gm", _forms(StoreUb, "byte_mode?"), Pipe.MTE3, (AIV,),
        f"copy from UB to GM, under the atomic mode: {_BURSTS}", _TENSOR + "copy_ubuf_to_gm w, 0, 0, 2, 3, 0, 1",
        inferred=(
            "In byte mode, bursts start len_burst + 32 * dst_gap bytes apart in GM, and on whole blocks in UB (from "
            "the vendor's sanitizer alone).",
        ),
    ),
    Instruction(
        "copy_ubuf_to_ubuf", _forms(BlockCopy), Pipe.V, (AIV,),
        f"copy within UB on the vector pipe, whatever the mask: {_BURSTS}", "copy_ubuf_to_ubuf 256, 0, 0, 2, 3, 1, 0",
        inferred=("A source and destination that coincide exactly are harmless; any other overlap is reported.",),
    ),
    Instruction(
        "copy_gm_to_cbuf", _forms(LoadL1, "pad_mode?"), Pipe.MTE2, (AIC,),
        f"copy from GM to L1: {_BURSTS}. A widening pad_mode makes each burst a few packed bytes of GM, filled up to "
        "a block with the value of set_padding; a narrowing one packs the first bytes of each block",
        _TENSOR + "copy_gm_to_cbuf 0, w, 0, 2, 3, 1, 0, PAD_NONE",
        inferred=(
            "Pad modes 2 to 5 fill with bits 15:0 of the padding register (the manual names 31:16 in one place).",
            "A narrowing copy leaves the rest of a last, partly filled block of L1 alone.",
        ),
    ),
    Instruction(
        "copy_cbuf_to_gm", _forms(StoreL1), Pipe.MTE3, (AIC,), f"copy from L1 to GM, under the atomic mode: {_BURSTS}",
        _TENSOR + "copy_cbuf_to_gm w, 0, 0, 2, 3, 0, 1",
    ),
    setter(
        "set_padding", PADDING, AIC,
        "set the bits that img2col and the widening pad modes fill with: 31:0 for 32-bit elements, else 15:0, through "
        "which an 8- or 4-bit value must be repeated", "0x3C00",
    ),
)  # fmt: skip
