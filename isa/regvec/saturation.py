"""The 950's control register, and which results it keeps within their type's range."""

from dataclasses import replace

from ..dtypes import F16, WORD, DType
from ..effects import Effect, Query, SetMode
from ..form import Context
from ..mode import CTRL_OF_950, KEEP_INFINITY, SATURATE_INTEGERS, TRUNCATE_CONVERSIONS, split_ctrl
from ..numerics.arith import Arithmetic
from ..vector import registers

_OWN_BITS = CTRL_OF_950.start or 0


def conversion_saturates(at: Context, target: DType, is_asked: bool) -> bool:
    """`is_asked` is what the instruction's own operand says."""
    return at.mode.saturates(TRUNCATE_CONVERSIONS if target.name[0] in "su" else KEEP_INFINITY, is_asked)


def unit_for(at: Context, dtype: DType) -> Arithmetic:
    if dtype.is_float:
        return Arithmetic(dtype, dtype is F16 and conversion_saturates(at, F16, False))
    return Arithmetic(dtype, at.mode.ctrl_bit(SATURATE_INTEGERS))


class SetControl(registers.SetControl):
    def bind(self, at: Context) -> Effect:
        return SetMode({**split_ctrl(self.value & WORD & ~_OWN_BITS), CTRL_OF_950: self.value & _OWN_BITS})


class GetControl(registers.GetControl):
    def bind(self, at: Context) -> Effect:
        return Query(at.mode.whole_ctrl([CTRL_OF_950]))


_A2 = {instruction.mnemonic: instruction for instruction in registers.INSTRUCTIONS}
INSTRUCTIONS = (
    replace(
        _A2["set_ctrl"],
        forms=(SetControl,),
        summary="set CTRL. While bit 60 is set, bits 48 and 59 overrule RS_ENABLE and RS_DISABLE. Bit 48: f16 results "
        "and conversions to narrower floats may be infinite or NaN (else infinity becomes the largest value, and NaN "
        "0); 59: conversions to integers keep the low bits; 50: NaN survives a saturating conversion to e4m3 or e5m2; "
        "53: integer arithmetic saturates; 45: the cube reads fp8 as hif8; 46 and 47: HF32 and its rounding; "
        "10:6: atomics",
        inferred=(
            "Bit 48 starts at 1: the register's page says 0, but the tables of boundary values make IEEE results the "
            "default, and the vendor's start-up code keeps whatever the runtime has put there.",
            "While bit 60 is clear, whatever has no operand for it does not saturate: f16 arithmetic, atomic stores "
            "and moves out of L0C. Cast on tensors then saturates, as the vendor's library asks its instructions to.",
            "Bit 3 is kept, and has no effect: the vendor's start-up code sets it, and no page says what it does.",
            "Every bit is taken to outlive the kernel, so one that ends changed is a state-left-set. Bits 60 and 3 "
            "are exempt, since the vendor's start-up code sets them again.",
        ),
    ),
    replace(_A2["get_ctrl"], forms=(GetControl,), summary="rd = CTRL, which starts with bits 60, 48 and 3 set"),
)
