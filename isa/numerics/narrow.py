"""The floats of 8 and 4 bits. They have so few values that a table of them is their definition."""

import math
from functools import cache

import numpy as np

from ..dtypes import E1M2, E2M1, E4M3, E5M2, E8M0, HIF8, Array, DType

_FRACTION_BITS = {E4M3: 3, E5M2: 2, E2M1: 1, E1M2: 2}
_BIASES = {E4M3: 7, E5M2: 15, E2M1: 1, E1M2: 1}
_SPECIAL = {E4M3: {0x7F: math.nan}, E5M2: {0x7C: math.inf, **dict.fromkeys((0x7D, 0x7E, 0x7F), math.nan)}}
_SPECIAL[HIF8] = {0x6F: math.inf}
_HIF8_DOTS = ((0b11, 2, 4), (0b10, 2, 3), (0b01, 2, 2), (0b001, 3, 1), (0b0001, 4, 0))
"""The prefix that follows the sign, its length, and how many bits of exponent it announces."""


def _ieee_like(code: int, dtype: DType) -> float:
    bits = _FRACTION_BITS[dtype]
    exponent, fraction = code >> bits, code % (1 << bits) / (1 << bits)
    return math.ldexp(fraction + bool(exponent), max(exponent, 1) - _BIASES[dtype])


def _hif8(code: int) -> float:
    """Its exponent is a sign and a magnitude, whose leading 1 is not stored."""
    for prefix, length, width in _HIF8_DOTS:
        if code >> (7 - length) == prefix:
            bits = 7 - length - width
            field, fraction = code >> bits & (1 << width) - 1, code % (1 << bits) / (1 << bits)
            top = 1 << width >> 1
            return math.ldexp(1 + fraction, -field if field & top else field | top)
    return math.ldexp(1, code - 23) if code else 0


@cache
def values_of(dtype: DType) -> Array:
    """As f32, for each code. An array of codes indexes it."""
    if dtype is E8M0:
        return np.array([*(math.ldexp(1, code - 127) for code in range(255)), math.nan], np.float32)
    codes = range(1 << (dtype.bits - 1))
    plain = [_hif8(code) if dtype is HIF8 else _ieee_like(code, dtype) for code in codes]
    positive = [_SPECIAL.get(dtype, {}).get(code, value) for code, value in enumerate(plain)]
    values = np.array([*positive, *(-value for value in positive)], np.float32)
    if dtype is HIF8:
        values[0x80] = math.nan  # it has no -0
    return values


@cache
def _ladder(dtype: DType) -> tuple[Array, Array]:
    """The finite values from 0 up, and their codes. One more step stands for overflow."""
    values = values_of(dtype)[: 1 << (dtype.bits - 1)].astype(np.float64)
    codes = np.flatnonzero(np.isfinite(values))
    codes = codes[values[codes].argsort()]
    beyond = 1.5 * values[codes[-1]] if dtype is HIF8 else 2 * values[codes[-1]] - values[codes[-2]]
    return np.append(values[codes], beyond), codes


def rounded(values: Array, dtype: DType, mode: str = "r", saturates: bool = False) -> Array:
    """The codes of some numbers. `mode` is `r` or `a` for the nearest with ties to even or away, or `z`, `f` or `c`.

    What is too large becomes infinite, or NaN in e4m3. The types of 4 bits have neither, so they saturate, and give 0
    for NaN.
    """
    steps, codes = _ladder(dtype)
    size, is_negative = np.abs(np.asarray(values, np.float64)), np.signbit(values)
    above = np.minimum(np.searchsorted(steps, size), len(codes))
    below = np.maximum(above - 1, 0)
    if mode in "ra":
        lead = (size - steps[below]) - (steps[above] - size)
        goes_up = (lead > 0) | ((lead == 0) & ((codes[below] % 2 == 1) | (mode == "a")))
    else:
        goes_up = (
            (size == steps[above]) | np.isinf(size) | (is_negative if mode == "f" else ~is_negative & (mode == "c"))
        )
    too_large = codes[-1] if saturates or dtype.bits == 4 else min(_SPECIAL[dtype])
    result = np.append(codes, too_large)[np.where(goes_up, above, below)]
    result |= (is_negative & ((result > 0) | (dtype is not HIF8))) << (dtype.bits - 1)
    nan = {HIF8: 0x80, E4M3: 0x7F, E5M2: 0x7F}.get(dtype, 0)
    return np.where(np.isnan(size), nan, result).astype(np.uint8)
