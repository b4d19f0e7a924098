"""The conversions that the 950's fixpipe adds to A2's: scaled floats, among them those of 8 bits."""

import numpy as np

from ..cube import quantize as a2
from ..cube.quantize import Quant
from ..dtypes import BF16, E4M3, F16, F32, HIF8, NARROW_FLOATS, S16, S32, WORD, Array
from ..numerics.narrow import rounded

HYBRID = {"VQF322HIF8_PRE_HYBRID": 4, "QF322HIF8_PRE_HYBRID": 5}
WITHOUT_SHIFT = WORD - (0b11111 << 32)
"""The bits of a quantisation word that count; A2's shift is gone."""

_SCALED = {
    3: ("QF322HIF8_PRE", F32, HIF8),
    13: ("QF322FP8_PRE", F32, E4M3),
    15: ("QF322F32_PRE", F32, F32),
    32: ("QF322F16_PRE", F32, F16),
    34: ("QF322BF16_PRE", F32, BF16),
    36: ("QS322BF16_PRE", S32, BF16),
}
QUANTS = {number: quant for number, quant in a2.QUANTS.items() if quant.result is not S16} | a2.with_words(_SCALED)
CONSTANTS = {quant.name: number for number, quant in QUANTS.items()} | HYBRID | {"NoConv": 0}


class Conversion(a2.Conversion):
    def compute(self, x: Array, *tables: Array) -> Array:
        if self.quant.words == "vector":
            tables = (tables[0] & np.uint64(WITHOUT_SHIFT), *tables[1:])
        if self.result.name not in NARROW_FLOATS:
            return super().compute(x, *tables)
        scaled = a2.Conversion(*self)._replace(result=F32).compute(x, *tables)
        codes = rounded(scaled, self.result, "a" if self.result is HIF8 else "r", saturates=not self.keep_infinity)
        return codes if self.keep_nan else np.where(np.isnan(scaled), np.uint8(0), codes)

    @property
    def keep_nan(self) -> bool:
        return self.keep_infinity


class KeepingNan(Conversion):
    keep_nan = True


def default_for(fitting: dict[int, Quant]) -> int:
    """A plain copy or cast if there is one, and else the mode with a scalar word."""
    return min(fitting, key=lambda number: ("", "scalar", "vector").index(fitting[number].words))
