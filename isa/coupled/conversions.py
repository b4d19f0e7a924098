"""What the 310P and the 910A do to each value on its way between L0C and UB: ReLU, scaling and conversion."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..cube.quantize import field_of
from ..dtypes import F16, F32, S8, S16, S32, U8, U16, U32, U64, Array, DType, Types
from ..effects import UNWRITTEN
from ..form import each
from ..numerics import arith


class Mode(NamedTuple):
    """One of the vendor's `CRMODE_` values."""

    name: str
    types: tuple[Types, ...]
    relu: bool = False
    factor: DType | None = None
    """How it is scaled: by an f16, by a u64 of several fields, or not at all."""
    from_table: bool = False
    """Whether each column has its own factor in UB. Otherwise DEQSCALE holds the only one."""


_BYTES = ((S8, S32), (U8, S32))
MODES = (
    Mode("CRMODE_NONE", each(F16, F32, S16, U16, S32, U32)),
    Mode("CRMODE_F32toF16_NONE", ((F16, F32),)),
    Mode("CRMODE_F32toF16_RELU", ((F16, F32),), relu=True),
    Mode("CRMODE_S32toF16_NONE", ((F16, S32),), factor=F16),
    Mode("CRMODE_F16toF32_NONE", ((F32, F16),)),
    Mode("CRMODE_NONE_RELU", each(F16, F32, S32), relu=True),
    Mode("CRMODE_F16_MUL", each(F16), factor=F16),
    Mode("CRMODE_S32toF16_DEQSCALE_SPR", ((F16, S32),), factor=F16, from_table=True),
    Mode("CRMODE_DEQSCALE_VDEQ8", _BYTES, factor=U64, from_table=True),
    Mode("CRMODE_DEQSCALE_DEQ8", _BYTES, factor=U64),
    Mode("CRMODE_DEQSCALE_VDEQ16", ((F16, S32),), factor=U64, from_table=True),
    Mode("CRMODE_DEQSCALE_DEQ16", ((F16, S32),), factor=U64),
    Mode("CRMODE_DEQSCALE_VDEQS16", ((S16, S32),), factor=U64, from_table=True),
    Mode("CRMODE_DEQSCALE_DEQS16", ((S16, S32),), factor=U64),
)
"""In the order of their numbers."""
CONSTANTS = {mode.name: number for number, mode in enumerate(MODES)}

_TABLE_RELU, _WORD_RELU = 15, 47
"""Bits of DEQSCALE."""


class Conversion(NamedTuple):
    """Its reads are the values, and then any table of factors."""

    mode: Mode
    types: Types
    register: int | None
    """DEQSCALE; None if the mode needs it and nothing set it."""
    keep_infinity: bool

    @property
    def rectifies(self) -> bool:
        if self.mode.from_table or self.mode.factor is U64:
            return bool((self.register or 0) >> (_TABLE_RELU if self.mode.from_table else _WORD_RELU) & 1)
        return self.mode.relu

    def compute(self, x: Array, *table: Array) -> Array:
        result, source = self.types[0], self.types[-1]
        factors = table[0] if table else np.array([self.register or 0], np.uint64)
        if self.mode.factor is U64:
            shifted = (x >> field_of(factors, 35, 32) + 1).clip(*S16.limits)
            x = shifted if result is S16 else np.where(field_of(factors, 36, 36), shifted, x)
        if result not in (S16, S32):
            x = arith.to_f32(x, source)
            if self.mode.factor is U64:
                x = x * factors.astype(np.uint32).view(np.float32)
            elif self.mode.factor is F16:
                x = x * (factors if table else factors.astype(np.uint16).view(np.float16)).astype(np.float32)
        if self.rectifies:
            x = np.where(x < 0, 0, x)
        if result.is_float:
            return arith.from_f32(x, result, self.keep_infinity)
        if result.bits == 8:
            whole = np.rint(np.nan_to_num(x)).clip(-256, 255).astype(np.int32)
            least = -128 * field_of(factors, 46, 46)
            x = (whole + (field_of(factors, 45, 37) ^ 256) - 256).clip(least, least + 255)
        return x.astype(result.storage)

    def spread(self, marks: Sequence[Array], values: Sequence[Array]) -> Array:
        combined: Array = np.maximum(reduce(np.maximum, marks), UNWRITTEN if self.register is None else 0)
        return combined
