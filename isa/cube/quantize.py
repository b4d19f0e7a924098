"""What the fixpipe does to each value on its way out of L0C: ReLU, scaling and conversion."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..dtypes import BF16, F16, F32, S4, S8, S16, S32, Array, DType
from ..effects import UNWRITTEN
from ..layouts import pack_s4
from ..numerics import arith

NO_RELU, RELU, LEAKY_RELU, PRELU = range(4)


class Quant(NamedTuple):
    """One value of `quant_pre`."""

    name: str
    source: DType | None
    result: DType | None
    """None for a plain copy. s8 stands for u8 too, since the word chooses between them."""
    words: str = ""
    """Where its 64-bit parameter comes from: `scalar` (a register), `vector` (one for each column), or nowhere."""


_SCALED = {
    9: ("REQ8", S32, S8),
    11: ("DEQF16", S32, F16),
    13: ("SHIFTS322S16", S32, S16),
    22: ("REQ4", S32, S4),
    24: ("QF322B8_PRE", F32, S8),
    26: ("QF322S4_PRE", F32, S4),
}


def with_words(scaled: Mapping[int, tuple[str, DType, DType]]) -> dict[int, Quant]:
    """Each mode with a scalar word, and its twin with a word for each column, whose number is one less."""
    return {
        **{number: Quant(*entry, "scalar") for number, entry in scaled.items()},
        **{number - 1: Quant(f"V{name}", source, to, "vector") for number, (name, source, to) in scaled.items()},
    }


QUANTS = {
    0: Quant("NoQuant", None, None),
    1: Quant("F322F16", F32, F16),
    16: Quant("F322BF16", F32, BF16),
    **with_words(_SCALED),
}


def field_of(words: Array, high: int, low: int) -> Array:
    return (words >> low & (1 << high - low + 1) - 1).astype(np.int32)


def _factor(words: Array) -> Array:
    """The f32 in the low half of a word, whose last 13 bits the hardware drops."""
    return (words & 0xFFFFE000).astype(np.uint32).view(np.float32)


def _rounded(values: Array, low: int, high: int) -> Array:
    whole: Array = np.where(np.isnan(values), 0, np.rint(values).astype(np.float64).clip(low, high))
    return whole.astype(np.int32)


class Conversion(NamedTuple):
    """Its reads are the values, then each column's word in a vector mode, then each column's factor for PReLU."""

    quant: Quant
    result: DType
    relu: int
    word: int | None
    """The parameter of a scalar mode; None if nothing set it."""
    alpha: int | None
    keep_infinity: bool

    @property
    def is_copy(self) -> bool:
        return self.quant.result is None and self.relu == NO_RELU

    @property
    def undefines(self) -> bool:
        return self.word is None or self.alpha is None

    def compute(self, x: Array, *tables: Array) -> Array:
        words = tables[0] if self.quant.words == "vector" else np.array([self.word or 0], np.uint64)
        slopes = tables[-1] if self.relu == PRELU else np.array([self.alpha or 0], np.uint32)
        if self.quant.source is S32:
            shifted = (x >> field_of(words, 35, 32) + 1).clip(*S16.limits)
            x = shifted if self.result is S16 else np.where(field_of(words, 36, 36), shifted, x)
        if self.result in (S16, S32):
            below = _rounded(x.astype(np.float32) * _factor(slopes), *self.result.limits) if self.relu > RELU else 0
            return (np.where(x < 0, below, x) if self.relu else x).astype(self.result.storage)
        x = x.astype(np.float32, copy=False)
        y = x * _factor(words) if self.quant.words else x
        if self.relu:
            y = np.where(x < 0, 0 if self.relu == RELU else x * _factor(slopes), y)
        if self.result.is_float:
            return arith.from_f32(y, self.result, self.keep_infinity)
        if self.result is S4:
            return pack_s4((_rounded(y, -16, 15) + (field_of(words, 41, 37) ^ 16) - 16).clip(*S4.limits))
        least = -128 * field_of(words, 46, 46)
        offset: Array = _rounded(y, -256, 255) + (field_of(words, 45, 37) ^ 256) - 256
        return offset.clip(least, least + 255).astype(self.result.storage)

    def spread(self, marks: Sequence[Array], values: Sequence[Array]) -> Array:
        combined: Array = np.maximum(reduce(np.maximum, marks), UNWRITTEN if self.undefines else 0)
        return np.maximum(combined[..., 0::2], combined[..., 1::2]) if self.result is S4 else combined
