"""Copies between GM and UB whose bursts count bytes: what the vendor's DataCopyPad becomes."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from ..dtypes import Types
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, bits
from ..machine import AIV, CoreSpec, Pipe
from ..mode import Setting
from ..patterns import (
    BLOCK,
    UNSIGNED,
    BurstCount,
    Gm,
    Sid,
    Ub,
    bursts,
    fill,
    require_multiple,
    retyped,
    setter,
    transfer,
    up,
)
from .atomics import store
from .overloads import overload

PAD_VALUE = Setting("the pad value", None)

GmGap = Annotated[int, bits(32, "bytes from the end of a burst to the start of the next")]
UbGap = Annotated[int, bits(32, "blocks from a burst's last block to the start of the next")]


class PaddedStore(Form):
    size: ClassVar[int]
    """Bytes in an element."""
    dst: Gm
    src: Ub
    sid: Sid = 0
    n_burst: BurstCount = 1
    len_burst: Annotated[int, bits(21, "bytes without the padding, a multiple of the element size")]
    left_padding: Annotated[int, bits(6, "ignored")] = 0
    right_padding: Annotated[int, bits(6, "ignored")] = 0
    src_gap: UbGap = 0
    dst_gap: GmGap = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        require_multiple(known, "len_burst", cls.size, "bytes, the size of an element")

    def bind(self, at: Context) -> Effect:
        return self.copy(at) if self.n_burst and self.len_burst else Work()

    def copy(self, at: Context) -> Work:
        src = bursts(self, "src", self.n_burst, self.len_burst, up(self.len_burst, BLOCK) + BLOCK * self.src_gap)
        dst = bursts(self, "dst", self.n_burst, self.len_burst, self.len_burst + self.dst_gap)
        return store(at, [Step((src,), dst)], transfer("from_ub", dst))


class PaddedLoad(PaddedStore):
    dst: Ub
    src: Gm
    src_gap: GmGap = 0
    dst_gap: UbGap = 0

    def copy(self, at: Context) -> Work:
        left = self.left_padding * self.size
        end = left + self.len_burst
        row = up(end + self.right_padding * self.size, BLOCK)
        pitch, element = row + BLOCK * self.dst_gap, UNSIGNED[self.size]

        def part(start: int, stop: int) -> Access:
            return bursts(self, "dst", self.n_burst, stop - start, pitch, start)

        src = bursts(self, "src", self.n_burst, self.len_burst, self.len_burst + self.src_gap)
        steps = [Step((src,), part(left, end))]
        if self.left_padding or self.right_padding:
            pads = (part(start, stop) for start, stop in ((0, left), (end, row)) if start < stop)
            steps += [fill(retyped(pad, element), at.mode.get(PAD_VALUE)) for pad in pads]
        elif end < row:
            dummy = retyped(part(end, row), element)
            first = Access(src.space, "src", 0, element, dummy.shape, (src.strides[0], 0))
            steps.append(Step((first,), dummy))
        return Work(steps, transfer("to_ub", src))


_WORDS = {
    "config": {
        "sid": (3, 0), "n_burst": (15, 4), "len_burst": (36, 16), "left_padding": (53, 48), "right_padding": (59, 54),
    },
    "gap_config": {"src_gap": (31, 0), "dst_gap": (63, 32)},
}  # fmt: skip


def _of_width(width: int) -> Iterator[Instruction]:
    class Load(PaddedLoad):
        size = width // 8
        left_padding: Annotated[int, Number(0, 256 // width, "elements")] = 0
        right_padding: Annotated[int, Number(0, 256 // width, "elements")] = 0

    class Store(PaddedStore):
        size = width // 8

    name = f"copy_gm_to_ubuf_align_b{width}"
    yield Instruction(
        name, (Load, overload(Load, "dst src config gap_config", **_WORDS)), Pipe.MTE2, (AIV,),
        f"copy n_burst runs of len_burst bytes from GM to UB, each between left_padding and right_padding {width}-bit "
        "pad values. The rest of a run's last block takes the pad value too, or, when both paddings are 0, copies of "
        "the run's first element",
        f".workspace w, u8, 64\nset_mov_pad_val 0\n{name} 0, w, 0, 2, 20, 0, 1, 4, 0",
    )  # fmt: skip
    name = f"copy_ubuf_to_gm_align_b{width}"
    yield Instruction(
        name, (Store, overload(Store, "dst src config gap_config", **_WORDS)), Pipe.MTE3, (AIV,),
        "copy n_burst runs of exactly len_burst bytes from UB, where each starts on a new block, to GM, under the "
        "atomic mode",
        f".workspace w, u8, 64\n{name} w, 0, 0, 2, 20, 0, 0, 0, 4",
        inferred=("The padding counts of a store are ignored; vendor code always passes 0.",),
    )  # fmt: skip


INSTRUCTIONS = (
    *(instruction for width in (8, 16, 32) for instruction in _of_width(width)),
    setter(
        "set_mov_pad_val", PAD_VALUE, AIV, "set the bit pattern that copy_gm_to_ubuf_align_* pads with", "0x3C00",
        "The register starts undefined, so padding from one that the kernel never set counts as never written.",
    ),
)  # fmt: skip
