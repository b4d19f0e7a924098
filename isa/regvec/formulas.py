"""The arithmetic of one lane, where the 950's differs from `numerics.arith`. Each formula takes the unit first."""

from collections.abc import Callable

import numpy as np

from ..dtypes import BF16, F16, F32, Array
from ..numerics.arith import Arithmetic, from_f32, saturated, tabulated, to_f32, to_f64

Formula = Callable[..., Array]
_SINGLE = Arithmetic(F32)


def _clamped(unit: Arithmetic, exact: Array) -> Array:
    """From f64, which is exact wherever the result is in range."""
    return exact.clip(*unit.dtype.limits).astype(unit.dtype.storage)


def _in_any_type(formula: Formula) -> Formula:
    def compute(unit: Arithmetic, a: Array, b: Array) -> Array:
        if unit.dtype is BF16:
            return from_f32(formula(_SINGLE, to_f32(a, BF16), to_f32(b, BF16)), BF16)
        return formula(unit, a, b)

    return compute


add, subtract, maximum, minimum = map(
    _in_any_type, (Arithmetic.add, Arithmetic.subtract, Arithmetic.maximum, Arithmetic.minimum)
)


@_in_any_type
def multiply(unit: Arithmetic, a: Array, b: Array) -> Array:
    if unit.saturate and not unit.dtype.is_float:
        return _clamped(unit, a.astype(np.float64) * b)
    return unit.multiply(a, b)


def _with_sign(unit: Arithmetic, change: Callable[[Array, int], Array], a: Array) -> Array:
    values = change(a.view(f"<u{a.itemsize}"), 1 << (unit.dtype.bits - 1)).view(a.dtype)
    return saturated(values, F16) if unit.saturate else values


def absolute(unit: Arithmetic, a: Array) -> Array:
    return _with_sign(unit, lambda bits, sign: bits & sign - 1, a) if unit.dtype.is_float else np.abs(a)


def negative(unit: Arithmetic, a: Array) -> Array:
    return _with_sign(unit, lambda bits, sign: bits ^ sign, a) if unit.dtype.is_float else -a


def leaky_relu(unit: Arithmetic, a: Array, slope: Array) -> Array:
    return unit.finish(np.where(np.signbit(a), unit.multiply(a, slope), a))


def _flushed(values: Array) -> Array:
    """With each subnormal as a zero of its sign."""
    bits, sign = values.view(f"<u{values.itemsize}"), 1 << (8 * values.itemsize - 1)
    is_tiny = bits & (0x7C00 if values.itemsize == 2 else 0x7F800000) == 0
    return np.where(is_tiny, bits & sign, bits).view(values.dtype) if is_tiny.any() else values


def _estimate(function: np.ufunc, unit: Arithmetic, a: Array) -> Array:
    return _flushed(unit.through_f64(function, _flushed(a)))


def estimated(function: np.ufunc) -> Formula:
    return lambda unit, a: (
        tabulated(_estimate, F16, function, unit)(a) if unit.dtype is F16 else _estimate(function, unit, a)
    )


def divide(unit: Arithmetic, a: Array, b: Array) -> Array:
    if unit.dtype.is_float:
        return _flushed(unit.divide(_flushed(a), _flushed(b)))
    quotients = np.where(b == 0, -1, a / b)  # in f64, no quotient of 32 bits rounds up to a whole number
    return quotients.astype(np.int64).astype(a.dtype)


def shift_left(unit: Arithmetic, a: Array, count: Array) -> Array:
    return shift_right(unit, a, -_counts(unit, count))


def shift_right(unit: Arithmetic, a: Array, count: Array) -> Array:
    count = _counts(unit, count)
    distance = np.abs(count).astype(a.dtype)  # NumPy defines a shift by the whole width
    shifted: Array = np.where(count < 0, a << distance, a >> distance)
    return shifted


def _counts(unit: Arithmetic, count: Array) -> Array:
    counts: Array = count.view(f"<i{count.itemsize}").clip(-unit.dtype.bits, unit.dtype.bits)
    return counts


def _to_odd(nearest: Array, error: Array) -> Array:
    """Of the two neighbours of `nearest + error`, the odd one. Rounding that again is like rounding once."""
    bits = nearest.view(f"<i{nearest.itemsize}")
    is_inexact = np.abs(error) > 0  # not for an infinity or a NaN, whose error is NaN
    odd: Array = (bits - (is_inexact & (np.signbit(error) != np.signbit(nearest)))) | is_inexact
    return odd.view(nearest.dtype)


def multiply_add(unit: Arithmetic, a: Array, b: Array, c: Array) -> Array:
    """a * b + c, rounded once."""
    dtype = unit.dtype
    if not dtype.is_float:
        return _clamped(unit, a.astype(np.float64) * b + c) if unit.saturate else a * b + c
    product, addend = to_f64(a, dtype) * to_f64(b, dtype), to_f64(c, dtype)
    total = product + addend
    # Rounding twice goes wrong only where the first has landed on a tie, and so has no low bits set.
    if len(ties := np.flatnonzero(total.view(np.int64) & (1 << 28) - 1 == 0)):
        left, right, near = (np.broadcast_to(it, total.shape).flat[ties] for it in (product, addend, total))
        part = near - left
        total.flat[ties] = _to_odd(near, (left - (near - part)) + (right - part))  # Knuth's exact error of a sum
    if dtype is not BF16:
        return unit.finish(total.astype(dtype.storage))
    single = total.astype(np.float32)
    return from_f32(_to_odd(single, total - single), BF16)
