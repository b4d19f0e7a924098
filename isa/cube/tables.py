"""Loads of the bias table and the fixpipe buffer."""

from functools import partial
from typing import Annotated, ClassVar

from ..costs import PathCost
from ..dtypes import F16, F32, Array, DType
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Pointer, bits
from ..machine import AIC, Pipe, Space
from ..numerics import arith
from ..patterns import BLOCK, BYTE, L1, BurstCount, bursts, retyped

RELU_BANK = 1 << 16
"""Set in an address of the fixpipe buffer, it selects the bank of PReLU factors."""

SourceGap = Annotated[int, bits(16, "blocks of 32 bytes between bursts")]


def _widen(dtype: DType, halves: Array) -> Array:
    return arith.from_f32(arith.to_f32(halves, dtype), F32, True)


class LoadBias(Form):
    unit: ClassVar[int] = 64
    dst: Annotated[int, Pointer(Space.BT, 64)]
    src: L1
    conv_control: Annotated[int, bits(1, "1 reads f16 and writes f32")] = 0
    n_burst: BurstCount = 1
    len_burst: Annotated[int, bits(16, "units of 64 bytes, in the source")]
    src_gap: SourceGap = 0
    dst_gap: Annotated[int, bits(16, "units of 64 bytes between bursts")] = 0

    def widened(self, at: Context) -> DType | None:
        """The type that it turns into f32."""
        return F16 if self.conv_control else None

    def bind(self, at: Context) -> Effect:
        if not (self.n_burst and self.len_burst):
            return Work()
        length, narrow = self.unit * self.len_burst, self.widened(at)
        written = 2 * length if narrow else length
        src = bursts(self, "src", self.n_burst, length, length + BLOCK * self.src_gap)
        dst = bursts(self, "dst", self.n_burst, written, written + self.unit * self.dst_gap)
        step = Step((src,), dst)
        if narrow:
            step = Step((retyped(src, narrow.storage),), retyped(dst, F32.storage), partial(_widen, narrow))
        return Work([step], PathCost("l1_to_bt", self.n_burst * length))


class LoadScales(Form):
    unit: ClassVar[int] = 128
    dst: Annotated[int, Pointer(Space.FB, 128, "with bit 16 set, in the bank of PReLU factors", packed=True)]
    src: L1
    n_burst: BurstCount = 1
    len_burst: Annotated[int, bits(16, "units of 128 bytes")]
    src_gap: SourceGap = 0
    dst_gap: Annotated[int, bits(16, "units of 128 bytes between bursts")] = 0

    def bind(self, at: Context) -> Effect:
        if not (self.n_burst and self.len_burst):
            return Work()
        length = self.unit * self.len_burst
        src = bursts(self, "src", self.n_burst, length, length + BLOCK * self.src_gap)
        dst = bursts(self, "dst", self.n_burst, length, length + self.unit * self.dst_gap)
        if RELU_BANK <= self.dst < 2 * RELU_BANK:
            dst = Access(Space.FB_RELU, "dst", self.dst - RELU_BANK, BYTE, dst.shape, dst.strides)
        return Work([Step((src,), dst)], PathCost("l1_to_fb", self.n_burst * length))


INSTRUCTIONS = (
    Instruction(
        "copy_cbuf_to_bt", (LoadBias,), Pipe.MTE1, (AIC,),
        "copy n_burst runs from L1 to the bias table, where mad finds a 32-bit start value for each column",
        "copy_cbuf_to_bt 0, 0, 1, 1, 2, 0, 0",
        inferred=("A converting burst writes twice its length, and the next starts dst_gap units after that.",),
    ),
    Instruction(
        "copy_cbuf_to_fbuf", (LoadScales,), Pipe.FIX, (AIC,),
        "copy n_burst runs from L1 to the fixpipe buffer, which holds a 64-bit quantisation word or an f32 PReLU "
        "factor for each column. A store that uses them needs pipe_barrier PIPE_FIX first",
        "copy_cbuf_to_fbuf 0, 0, 1, 2, 0, 0",
        inferred=(
            "It runs on FIX, as the sanitizer and real kernels have it; one page says MTE1.",
            "Lengths count 128 bytes and gaps are gaps, as in all real code (one page says 32 bytes, one strides).",
            "PReLU factors have a bank of their own, addressed with bit 16 set.",
        ),
    ),
)  # fmt: skip
