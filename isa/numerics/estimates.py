"""The 8-bit estimates of 1/x and 1/sqrt(x), which are those of the Arm architecture (FRECPE and FRSQRTE)."""

from functools import cache
from math import isqrt

import numpy as np

from ..dtypes import Array


def _split(values: Array) -> tuple[Array, Array, Array]:
    """The values in f64, and their magnitudes as m * 2^e with 0.5 <= m < 1. Zeros, infinities and NaN count as 1."""
    wide = values.astype(np.float64)
    fraction, exponent = np.frexp(np.where(np.isfinite(wide) & (wide != 0), np.abs(wide), 1))
    return wide, fraction, exponent


def reciprocal(values: Array) -> Array:
    wide, fraction, exponent = _split(values)
    leading = (512 * fraction).astype(np.int64)
    estimate = np.ldexp(((1 << 19) // (2 * leading + 1) + 1) // 2 / 256, -exponent)
    least = float(np.finfo(values.dtype).smallest_subnormal)
    estimate = np.floor(estimate / least) * least  # a subnormal result is cut, not rounded
    return np.where(np.isfinite(wide) & (wide != 0), np.copysign(estimate, wide), 1 / wide).astype(values.dtype)


@cache
def _roots() -> Array:
    """The estimate for each value of the nine leading bits, from 128 up."""
    middles = (2 * leading + 1 if leading < 256 else 2 * (leading | 1) for leading in range(128, 512))
    return np.array([(max(512, isqrt(((1 << 28) - 1) // middle)) + 1) // 2 / 256 for middle in middles])


def reciprocal_root(values: Array) -> Array:
    wide, fraction, exponent = _split(values)
    odd = exponent & 1
    leading = np.ldexp(fraction, 9 - odd).astype(np.int64)
    estimate = np.ldexp(_roots()[leading - 128], -((exponent + odd) // 2))
    return np.where(np.isfinite(wide) & (wide > 0), estimate, 1 / np.sqrt(wide)).astype(values.dtype)
