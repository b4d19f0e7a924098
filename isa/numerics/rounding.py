"""Conversions between types, rounded once from the exact value.

A mode is the vendor's letter: `r` nearest even, `a` nearest away, `f` down, `c` up, `z` toward zero, `o` odd.
"""

from collections.abc import Callable

import numpy as np

from ..dtypes import F32, S64, Array, DType
from .arith import canonical, from_f32, saturated, to_f32


def _nearest_away(values: Array) -> Array:
    whole: Array = np.trunc(values + np.copysign(0.5, values, dtype=np.float64)).astype(values.dtype)
    return whole


_WHOLE: dict[str, Callable[[Array], Array]] = {
    "r": np.rint, "a": _nearest_away, "f": np.floor, "c": np.ceil, "z": np.trunc,
}  # fmt: skip


def to_integral(values: Array, mode: str) -> Array:
    """f32 values rounded to whole numbers in f32, with no negative zero."""
    return canonical(_WHOLE[mode](values) + np.float32(0))


def to_integer(stored: Array, source: DType, target: DType, mode: str, clamp: bool = True) -> Array:
    """Clamped to the target's range, or else its low bits. NaN gives 0, and s4 has one value in each int8."""
    low, high = target.limits
    if not source.is_float:
        if clamp and target.bits < source.bits:
            stored = stored.clip(low, high)
        return stored.astype(target.numpy)
    whole = _WHOLE[mode](to_f32(stored, source)).astype(np.float64)
    whole[np.isnan(whole)] = 0
    if not clamp:
        span = float(1 << target.bits)
        rest = np.fmod(whole, span)
        whole = np.where(np.isinf(whole), whole, rest - span * (rest >= high + 1) + span * (rest < low))
    if target is S64:  # its greatest value is no f64
        return np.where(whole >= high + 1, high, whole.clip(low, high - 1023).astype(np.int64))
    integers: Array = whole.clip(low, high).astype(target.numpy)
    return integers


def _as_f64(stored: Array, source: DType) -> Array:
    """Exactly, except that the lowest bits of a large s64 become one sticky bit, which rounds the same."""
    if source is not S64:
        return (to_f32(stored, source) if source.is_float else stored).astype(np.float64)
    magnitudes = np.abs(stored).view(np.uint64)
    sticky = (magnitudes | (magnitudes & 0x7FF) + 0x7FF) >> 11 << 11
    values: Array = np.copysign(np.where(magnitudes >> 53 != 0, sticky, magnitudes).astype(np.float64), stored)
    return values


def to_float(stored: Array, source: DType, target: DType, mode: str, keep_infinity: bool = True) -> Array:
    """To f32 from any type; to f16 or bf16 from one whose values f32 holds."""
    if mode == "r" and source is not S64:
        return from_f32(to_f32(stored, source), target, keep_infinity)
    exact = _as_f64(stored, source)
    nearest = from_f32(exact.astype(np.float32), target)
    result = nearest if mode == "r" else _redirect(nearest, exact, target, mode)
    return result if keep_infinity or target is F32 else saturated(result, target)


def _redirect(nearest: Array, exact: Array, dtype: DType, mode: str) -> Array:
    """From the nearest value to the neighbour that the mode wants. Adding 1 to the bits moves away from zero."""

    def excess(bits: Array) -> Array:
        difference: Array = np.abs(to_f32(bits.view(dtype.storage), dtype)) - np.abs(exact)
        return difference

    bits = nearest.view(f"<u{dtype.size}")
    error = excess(bits)  # NaN for an infinity or a NaN, which therefore stays
    inner, inexact = bits - (error > 0), np.abs(error) > 0
    if mode == "a":
        bits = bits + ((error < 0) & (excess(bits + 1) == -error))
    elif mode == "o":
        bits = inner | inexact
    else:
        bits = inner if mode == "z" else inner + (inexact & ((exact < 0) if mode == "f" else (exact > 0)))
    redirected: Array = bits.view(dtype.storage)
    return redirected
