"""Loads of the bias table and the fixpipe buffer, which count in smaller units than A2's."""

from typing import Annotated

from ..cube import tables as a2
from ..dtypes import BF16, F16, F32, S32, DType
from ..form import Context, Instruction, Pointer, bits, each
from ..machine import AIC, Pipe, Space


class LoadBias(a2.LoadBias):
    unit = 32
    len_burst: Annotated[int, bits(16, "blocks of 32 bytes, in the source")]
    dst_gap: Annotated[int, bits(16, "blocks of 32 bytes between bursts")] = 0

    def widened(self, at: Context) -> DType | None:
        if at.types in each(F32, S32):
            return None
        return BF16 if at.types == (BF16,) else super().widened(at)


class LoadScales(a2.LoadScales):
    unit = 64
    dst: Annotated[int, Pointer(Space.FB, 64, "with bit 16 set, in the bank of PReLU factors", packed=True)]
    len_burst: Annotated[int, bits(16, "units of 64 bytes")]
    dst_gap: Annotated[int, bits(16, "units of 64 bytes between bursts")] = 0


INSTRUCTIONS = (
    Instruction(
        "copy_cbuf_to_bt", (LoadBias,), Pipe.MTE1, (AIC,),
        "copy n_burst runs from L1 to the bias table, where mad finds a 32-bit start value for each column. f16 "
        "becomes f32 with conv_control, and bf16 always",
        "copy_cbuf_to_bt.f16 0, 0, 1, 1, 2, 0, 0", ((), *each(F16, BF16, F32, S32)),
        inferred=("bf16 is converted whatever conv_control says, as pto-isa expects, and 32-bit types never are.",),
    ),
    Instruction(
        "copy_cbuf_to_fbuf", (LoadScales,), Pipe.FIX, (AIC,),
        "copy n_burst runs from L1 to the fixpipe buffer, which holds a 64-bit quantisation word or an f32 PReLU "
        "factor for each column. A store that uses them needs pipe_barrier PIPE_FIX first",
        "copy_cbuf_to_fbuf 0, 0, 1, 2, 0, 0", inferred=("PReLU factors have a bank of their own, as on A2.",),
    ),
)  # fmt: skip
