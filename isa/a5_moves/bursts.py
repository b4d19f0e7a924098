"""Copies from and to GM whose lengths and strides count bytes, inside two outer loops that registers describe."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

from ..copy.atomics import store
from ..copy.padded import PAD_VALUE
from ..costs import TransferCost
from ..dtypes import DTYPES, NARROW_FLOATS, Types, field, signed
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Packing, bits, each
from ..lanes import element_size
from ..machine import AIC, AIV, CoreKind, CoreSpec, Pipe, Space
from ..mode import Mode, Setting
from ..patterns import (
    BLOCK,
    BYTE,
    L1,
    UNSIGNED,
    Gm,
    Sid,
    Ub,
    fill,
    require,
    require_multiple,
    retyped,
    self_overlap,
    setter,
    space_of,
    transfer,
    up,
)

ANY_TYPE = ((), *each(*DTYPES.values(), *NARROW_FLOATS.values()))
L1_PAD_VALUE = Setting("the pad value of copies to L1", None)
CacheControl = Annotated[int, bits(4, "from 4 up, L2 does not keep the data; it changes no value")]


def avoiding_l2(cost: TransferCost, l2_cache_ctl: int) -> TransferCost:
    return cost._replace(bypasses_l2=l2_cache_ctl >= 4)


def through_l2(port: str, gm: Access, l2_cache_ctl: int, *, join: bool = False) -> TransferCost:
    return avoiding_l2(transfer(port, gm, join=join), l2_cache_ctl)


class Axis(NamedTuple):
    """One level of a copy's loops. The strides count bytes."""

    size: int
    gm_stride: int
    chip_stride: int


class Loops:
    """The registers that hold the two outer loops of one direction of copy."""

    def __init__(self, ending: str) -> None:
        self.ending = ending
        self.sizes = Setting(f"the loop sizes ({ending})", 1 << 21 | 1)
        self.strides = {level: Setting(f"the strides of loop {level} ({ending})") for level in (1, 2)}

    def axes(self, mode: Mode, operand: str) -> list[Axis]:
        """The outer loop first. One that runs once has no strides, so that stale ones do not matter."""
        axes = []
        for level, size in ((2, field(mode[self.sizes], 41, 21)), (1, field(mode[self.sizes], 20, 0))):
            if size != 1:
                word = mode[self.strides[level]]
                axes.append(Axis(size, field(word, 39, 0), field(word, 60, 40)))
                _require_blocks(axes[-1], operand, f"the on-chip stride of set_loop{level}_stride_{self.ending}")
        return axes

    def setters(self, core: CoreKind, copy: str) -> Iterator[Instruction]:
        yield setter(
            f"set_loop_size_{self.ending}", self.sizes, core,
            f"set how often {copy} runs its inner loop (bits 20:0) and its outer loop (41:21). Set both back to 1 "
            "afterwards", "loop_sizes(1, 1)", "Both loops start at 1.",
        )  # fmt: skip
        for level, which in ((1, "inner"), (2, "outer")):
            yield setter(
                f"set_loop{level}_stride_{self.ending}", self.strides[level], core,
                f"set the bytes from pass to pass of the {which} loop of {copy}, in GM (bits 39:0) and on chip (60:40)",
                "loop_strides(4096, 256)",
            )  # fmt: skip


def _require_blocks(axis: Axis, operand: str, what: str) -> None:
    if axis.size > 1 and axis.chip_stride % BLOCK:
        raise Fault("misaligned", f"{what} is {axis.chip_stride}, but must be a multiple of {BLOCK} bytes", operand)


def _in_gm(operand: str, axes: list[Axis], length: int) -> Access:
    shape, strides = [axis.size for axis in axes], [axis.gm_stride for axis in axes]
    return Access(Space.GM, operand, 0, BYTE, (*shape, length), (*strides, 1))


def _on_chip(form: Form, operand: str, axes: list[Axis], start: int, stop: int) -> Access:
    shape, strides = [axis.size for axis in axes], [axis.chip_stride for axis in axes]
    first = signed(getattr(form, operand)) + start
    return Access(space_of(form, operand), operand, first, BYTE, (*shape, stop - start), (*strides, 1))


Bursts = Annotated[int, bits(21, "bursts")]
Length = Annotated[int, bits(21, "bytes in a burst")]
GmStride = Annotated[int | None, bits(64, "bytes from start to start in GM; by default len_burst")]
ChipStride = Annotated[
    int | None, bits(21, "bytes from start to start: whole blocks, or len_burst to pack the bursts; by default blocks")
]


class LoadUb(Form):
    port: ClassVar[str] = "to_ub"
    loops: ClassVar[Loops] = Loops("outtoub")
    pad_value: ClassVar[Setting] = PAD_VALUE
    dst: Ub
    src: Gm
    sid: Sid = 0
    n_burst: Bursts = 1
    len_burst: Length
    left_padding: Annotated[int, bits(6, "elements, of 32 bytes at most")] = 0
    right_padding: Annotated[int, bits(6, "elements, of 32 bytes at most")] = 0
    constant_padding: Annotated[int, bits(1, "1: the pad value also fills a last block when both paddings are 0")] = 0
    l2_cache_ctl: CacheControl = 0
    src_stride: GmStride = None
    dst_stride: ChipStride = None

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        size = element_size(types)
        require_multiple(known, "len_burst", size, "bytes, the size of an element")
        for name in ("left_padding", "right_padding"):
            length = size * known.get(name, 0)
            require(length <= BLOCK, name, f"{name} comes to {length} bytes, but the most is {BLOCK}")

    def bind(self, at: Context) -> Effect:
        outer = self.loops.axes(at.mode, "dst")
        if not (self.n_burst and self.len_burst and all(axis.size for axis in outer)):
            return Work()
        size = element_size(at.types)
        left, right = size * self.left_padding, size * self.right_padding
        end = left + self.len_burst
        row = up(end + right, BLOCK)
        src_stride = self.len_burst if self.src_stride is None else signed(self.src_stride)
        burst = Axis(self.n_burst, src_stride, row if self.dst_stride is None else self.dst_stride)
        axes = padded = [*outer, burst]
        if burst.chip_stride == self.len_burst and not (left or right):
            padded, end = outer, self.n_burst * self.len_burst  # packed bursts are padded as one
            row = up(end, BLOCK)
        else:
            _require_blocks(burst, "dst_stride", "dst_stride")
        written = _on_chip(self, "dst", padded, 0, row)
        at.check(written)
        faults = self_overlap(written, "dst", "the strides must keep the padded bursts apart")
        src = _in_gm("src", axes, self.len_burst)
        steps = []
        for start, stop in ((0, left), (end, row)):
            if start < stop:
                pad = retyped(_on_chip(self, "dst", padded, start, stop), UNSIGNED[size])
                steps.append(self._padding(at, pad, src))
        steps.append(Step((src,), _on_chip(self, "dst", axes, left, left + self.len_burst)))
        return Work(steps, through_l2(self.port, src, self.l2_cache_ctl), faults=faults)

    def _padding(self, at: Context, pad: Access, src: Access) -> Step:
        if self.constant_padding or self.left_padding or self.right_padding:
            return fill(pad, at.mode.get(self.pad_value))
        strides = (*src.strides[: len(pad.shape) - 1], 0)
        return Step((Access(Space.GM, "src", 0, pad.dtype, pad.shape, strides),), pad)


class LoadL1(LoadUb):
    port = "to_l1"
    loops = Loops("outtol1")
    pad_value = L1_PAD_VALUE
    dst: L1


class StoreUb(Form):
    loops: ClassVar[Loops] = Loops("ubtoout")
    dst: Gm
    src: Ub
    sid: Sid = 0
    n_burst: Bursts = 1
    len_burst: Length
    l2_cache_ctl: CacheControl = 0
    dst_stride: GmStride = None
    src_stride: ChipStride = None

    def bind(self, at: Context) -> Effect:
        outer = self.loops.axes(at.mode, "src")
        if not (self.n_burst and self.len_burst and all(axis.size for axis in outer)):
            return Work()
        dst_stride = self.len_burst if self.dst_stride is None else signed(self.dst_stride)
        burst = Axis(
            self.n_burst, dst_stride, up(self.len_burst, BLOCK) if self.src_stride is None else self.src_stride
        )
        if burst.chip_stride != self.len_burst:
            _require_blocks(burst, "src_stride", "src_stride")
        src = _on_chip(self, "src", [*outer, burst], 0, self.len_burst)
        at.check(src)
        dst = _in_gm("dst", [*outer, burst], self.len_burst)
        faults = self_overlap(dst, "dst", "the strides must keep the bursts apart")
        return store(at, [Step((src,), dst)], through_l2("from_ub", dst, self.l2_cache_ctl))._replace(faults=faults)


def _load(mnemonic: str, form: type[LoadUb], core: CoreKind, memory: str, pad_setter: str) -> Iterator[Instruction]:
    yield Instruction(
        mnemonic, (form,), Pipe.MTE2, (core,),
        f"copy n_burst runs of len_burst bytes from GM to {memory}, in the two loops of set_loop_size_"
        f"{form.loops.ending}. Each run stands between its paddings, and is filled up to a block with the value of "
        f"{pad_setter}, or with its first element. Packed runs are filled up once, after the last",
        f".workspace w, u8, 64\n{pad_setter} 0\n{mnemonic}.f16 0, w, 0, 2, 20, 0, 1, 1, 0, 24, 32", ANY_TYPE,
        inferred=(
            "With a padding that is not 0, the pad value is used whatever constant_padding says, as on A2.",
            "Without constant_padding, packed runs are filled up with the first element of the first run.",
        ),
    )  # fmt: skip
    yield from form.loops.setters(core, mnemonic)


_UNDEFINED = "The register starts undefined, so padding from one that the kernel never set counts as never written."
INSTRUCTIONS = (
    *_load("copy_gm_to_ubuf_align_v2", LoadUb, AIV, "UB", "set_mov_pad_val"),
    *_load("copy_gm_to_cbuf_align_v2", LoadL1, AIC, "L1", "set_pad_val_outtol1"),
    Instruction(
        "copy_ubuf_to_gm_align_v2", (StoreUb,), Pipe.MTE3, (AIV,),
        "copy n_burst runs of exactly len_burst bytes from UB to GM, in the two loops of set_loop_size_ubtoout and "
        "under the atomic mode",
        ".workspace w, u8, 64\ncopy_ubuf_to_gm_align_v2 w, 0, 0, 2, 20, 0, 24, 32", ANY_TYPE,
    ),
    *StoreUb.loops.setters(AIV, "copy_ubuf_to_gm_align_v2"),
    setter("set_mov_pad_val", PAD_VALUE, AIV, "set the bits that copies from GM to UB pad with", "0x3C00", _UNDEFINED),
    setter("set_pad_val_outtoub", PAD_VALUE, AIV, "an older name of set_mov_pad_val", "0x3C00"),
    setter("set_pad_val_outtol1", L1_PAD_VALUE, AIC, "set the bits that copies to L1 pad with", "0", _UNDEFINED),
)  # fmt: skip
PACKINGS = {
    "loop_sizes": Packing({"inner": (20, 0), "outer": (41, 21)}),
    "loop_strides": Packing({"gm": (39, 0), "on_chip": (60, 40)}),
}
