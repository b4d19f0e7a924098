"""The vector unit's special registers, and the instructions that only set or read them."""

from typing import Annotated

from ..dtypes import F16, U64, WORD
from ..effects import Effect, Load, Query, SetMode
from ..footprint import Access
from ..form import Context, Data, Form, Instruction, Number, Result, Word
from ..machine import AIV, BOTH, Pipe, Space
from ..mode import COUNTER_MODE, MASK, Setting, split_ctrl
from .repeats import MOST_IN_TURN

DEQSCALE = Setting("DEQSCALE", None)

# Where the registers that hold data lie in `Space.REG`. CMPMASK and each of the eight VA registers have 16 bytes.
CMPMASK, ACC_VAL, MAX_MIN_CNT, RSVD_CNT, VMS4_SR, VA = 0, 32, 64, 96, 128, 256
DATA_REGISTERS = {"cmpmask": (CMPMASK, 16), "acc_val": (ACC_VAL, 8), "max_min_cnt": (MAX_MIN_CNT, 8)}
DATA_REGISTERS |= {"rsvd_cnt": (RSVD_CNT, 8), "vms4_sr": (VMS4_SR, 8)} | {f"va{i}": (VA + 16 * i, 16) for i in range(8)}


def register(offset: int, dtype: str, *shape: int) -> Access:
    return Access(Space.REG, "", offset, dtype, shape)


class SetMask(Form):
    mask1: Annotated[int, Number(-(1 << 63), WORD, "lanes 64 to 127")]
    mask0: Annotated[int, Number(-(1 << 63), WORD, "lanes 0 to 63; in counter mode, the number of elements")]

    def bind(self, at: Context) -> Effect:
        return SetMode({MASK: (self.mask1 & WORD) << 64 | self.mask0 & WORD}, waits_for_vector=True)


class SetMaskTwice(Form):
    mask: Word

    def bind(self, at: Context) -> Effect:
        return SetMask(mask1=self.mask, mask0=self.mask).bind(at)


class SetMaskMode(Form):
    def bind(self, at: Context) -> Effect:
        return SetMode({COUNTER_MODE: at.instruction.function}, waits_for_vector=True)


class SetControl(Form):
    value: Word

    def bind(self, at: Context) -> Effect:
        return SetMode(split_ctrl(self.value & WORD))


class GetControl(Form):
    rd: Result

    def bind(self, at: Context) -> Effect:
        return Query(at.mode.whole_ctrl())


class SetScaleWord(Form):
    value: Word

    def bind(self, at: Context) -> Effect:
        return SetMode({DEQSCALE: self.value & WORD})


class SetScaleHalf(Form):
    scale: Annotated[int, Data(F16, steering=True)]

    def bind(self, at: Context) -> Effect:
        return SetMode({DEQSCALE: self.scale & 0xFFFF})


class GetRegister(Form):
    reads_result = True
    rd: Result

    def bind(self, at: Context) -> Effect:
        return Load(register(at.instruction.function, "<u8", 1), U64)


def _get(mnemonic: str, offset: int, summary: str, producer: str) -> Instruction:
    waits = (
        "It holds dispatch until the instruction that sets the register has run, needs no flag, and orders no memory."
    )
    example = f"{producer}\n{mnemonic} x1"
    return Instruction(mnemonic, (GetRegister,), Pipe.S, (AIV,), summary, example, function=offset, inferred=(waits,))


_COUNTING = "set_mask_count\nset_vector_mask 0, 1000\nset_mask_norm\nset_vector_mask -1, -1"
_CONTROL = "get_ctrl x1\nset_ctrl x1 | 1 << 53\nset_ctrl x1"
INSTRUCTIONS = (
    Instruction(
        "set_vector_mask", (SetMask,), Pipe.S, BOTH,
        "set MASK, high word first. Bit i enables lane i of every repeat; in counter mode the low 32 bits are the "
        "instruction's number of elements",
        "set_vector_mask 0, 0xffff\nset_vector_mask -1, -1",
        inferred=("Bits beyond a repeat's last lane are ignored, as real code needs; the documents ask for zeros.",),
    ),
    Instruction(
        "set_vector_mask_dup", (SetMaskTwice,), Pipe.S, BOTH, "set both words of MASK to one value",
        "set_vector_mask_dup -1",
    ),
    Instruction(
        "set_mask_count", (SetMaskMode,), Pipe.S, BOTH,
        "enter counter mode (CTRL[56] = 1), where MASK is a number of elements that decides the repeats", _COUNTING,
        function=1,
        inferred=(
            f"One instruction may have at most {MOST_IN_TURN} repeats that each depend on the one before, as with a "
            "repeat stride of 0 or in mode 1 of vcadd; that limit is the emulator's.",
        ),
    ),
    Instruction(
        "set_mask_norm", (SetMaskMode,), Pipe.S, BOTH, "leave counter mode (CTRL[56] = 0); MASK keeps its value",
        _COUNTING, function=0,
    ),
    Instruction(
        "set_ctrl", (SetControl,), Pipe.S, BOTH,
        "set CTRL. Bit 48: f16 and bf16 results may be infinite or NaN (else infinity becomes the largest value, and "
        "NaN 0); 53: integer arithmetic saturates; 56: counter mode; 59: conversions to integers keep the low bits; "
        "46 and 47: HF32 and its rounding; 51: the direction of mad; 10:6: atomics",
        _CONTROL,
        inferred=(
            "Bit 48 starts at 1: the register's page says 0, but the A2 tables of boundary values show IEEE results.",
            "Bit 60, on which some pages make bits 48 and 59 depend, is ignored.",
            "Every bit is taken to outlive the kernel, so one that ends changed is a state-left-set.",
        ),
    ),
    Instruction("get_ctrl", (GetControl,), Pipe.S, BOTH, "rd = CTRL, which starts as 1 << 48", _CONTROL),
    Instruction(
        "set_deqscale", (SetScaleWord,), Pipe.V, (AIV,),
        "set DEQSCALE: the factor of vconv_deq or vconv_deqs162b8*, or the address / 32 of vconv_vdeqs162b8*'s factors",
        "set_deqscale 0x3c00",
    ),
    Instruction(
        "set_deqscale.f16", (SetScaleHalf,), Pipe.V, (AIV,), "set DEQSCALE to the bits of an f16, for vconv_deq",
        "set_deqscale.f16 0.5",
    ),
    _get(
        "get_acc_val", ACC_VAL, "rd = the bits of the total of the last vcadd with mode 1",
        "vcadd.f32 0, 256, 4, mode=1",
    ),
    _get(
        "get_max_min_cnt", MAX_MIN_CNT,
        "rd = the best value of the last vcmax or vcmin in bits 31:0, and its first position in bits 63:32",
        "vcmax.f32 0, 256, 4",
    ),
    _get(
        "get_rsvd_cnt", RSVD_CNT, "rd = the number of elements that the last vreducev2 kept",
        "vreducev2.u32 0, 256, 0, 1, 1, 1, 8, 0",
    ),
    _get(
        "get_vms4_sr", VMS4_SR, "rd = the records that the last vmrgsort4 took from each list, in 16 bits each",
        "vmrgsort4.f32 0, 256, 320, 384, 448, 1, 8, 8, 8, 8, 0, 15",
    ),
)  # fmt: skip
