"""The chip's arithmetic on arrays: the same bits on every host, and one NaN.

Arrays are in a type's `storage`. No function changes its arguments. Callers silence NumPy's warnings.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import BF16, F16, F32, Array, DType
from . import half, native

_INFINITY = {F16: 0x7C00, BF16: 0x7F80}
_NAN: dict[int, Any] = {2: np.uint16(0x7FFF).view(np.float16), 4: np.uint32(0x7FFFFFFF).view(np.float32)}
_SIGNED: dict[int, np.dtype[Any]] = {2: np.dtype("<i2"), 4: np.dtype("<i4")}
_NATIVE_TYPES = {F16.storage: "eee", F32.storage: "fff"}


def has_nan(values: Array) -> bool:
    """Of f16 or f32 values. `argmax` stops at a NaN, and costs less than any other reduction."""
    if not values.size:
        return False
    if values.itemsize == 2:
        magnitudes = values.view(np.int16) & 0x7FFF
        return bool(magnitudes.item(magnitudes.argmax()) > 0x7C00)
    greatest = values.item(values.argmax())
    return bool(greatest != greatest)


def canonical(values: Array) -> Array:
    """f16 or f32 values with every NaN as 0x7FFF or 0x7FFFFFFF, whatever the host made of it."""
    return np.where(np.isnan(values), _NAN[values.itemsize], values) if has_nan(values) else values


def saturated(stored: Array, dtype: DType) -> Array:
    """f16 or bf16 with infinities as the largest finite values, and NaN as +0."""
    bits, infinity = stored.view(np.uint16), _INFINITY[dtype]
    magnitudes = bits & 0x7FFF
    if magnitudes.max(initial=0) < infinity:
        return stored
    return np.where(magnitudes > infinity, np.uint16(0), bits - (magnitudes == infinity)).view(dtype.storage)


def to_f32(stored: Array, dtype: DType) -> Array:
    """The values as f32: exactly, but for wide integers. It may be the array that was passed."""
    if dtype is BF16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    if dtype is F16 and stored.size >= half.WORTHWHILE:
        return tabulated(_widen, F16, np.float32)(stored)
    return stored.astype(np.float32, copy=False)


def to_f64(stored: Array, dtype: DType) -> Array:
    """The values of a float type as f64, in C order."""
    if dtype is F16 and stored.size >= half.WORTHWHILE:
        return tabulated(_widen, F16, np.float64)(stored)
    return to_f32(stored, dtype).astype(np.float64, order="C")


def _widen(to: type, values: Array) -> Array:
    return values.astype(to)


def from_f32(values: Array, dtype: DType, keep_infinity: bool = True) -> Array:
    """f32 values rounded to nearest even in a float type. f16 and bf16 saturate unless `keep_infinity`."""
    if dtype is F32:
        return canonical(values)
    if dtype is F16:
        if values.dtype == np.float32 and (loop := native.ufunc("narrow", "fe", values.size, not keep_infinity)):
            narrowed: Array = loop(values)
            return narrowed
        if values.size >= half.WORTHWHILE and (finite := half.in_chunks(half.rounded, values)) is not None:
            return finite
        stored = canonical(values.astype(np.float16))
    else:
        bits = values.view(np.uint32)
        stored = ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
        if has_nan(values):
            stored = np.where(np.isnan(values), np.uint16(0x7FFF), stored)
    return stored if keep_infinity else saturated(stored, dtype)


def _natively(operation: np.ufunc, a: Array, b: Array, saturate: bool = False) -> Array | None:
    """The finished result, if the helper is there and has a loop for these types."""
    types = _NATIVE_TYPES.get(a.dtype)
    if types and a.dtype == b.dtype and (loop := native.ufunc(operation.__name__, types, a.size, saturate)):
        result: Array = loop(a, b)
        return result
    return None


def _extreme(choose: np.ufunc, a: Array, b: Array) -> Array:
    if (finished := _natively(choose, a, b)) is not None:
        return finished
    if a.dtype != np.float16:
        result: Array = choose(a, b)
        if a.dtype.kind != "f":
            return result
        if not (result == 0).any():  # NumPy takes the two zeros as equal
            return canonical(result)
    # Floats order as their bits do, but backwards when both are negative.
    x, y = a.view(_SIGNED[a.itemsize]), b.view(_SIGNED[a.itemsize])
    flip = (x & y) >> (8 * a.itemsize - 1)
    chosen: Array = (choose(x ^ flip, y ^ flip) ^ flip).view(a.dtype)
    return np.where(np.isnan(a) | np.isnan(b), _NAN[a.itemsize], chosen) if has_nan(a) or has_nan(b) else chosen


def maximum(a: Array, b: Array) -> Array:
    """Of two f16, f32 or integer arrays of one type. NaN if either is NaN, and -0 is less than +0."""
    return _extreme(np.maximum, a, b)


def minimum(a: Array, b: Array) -> Array:
    """The counterpart of `maximum`."""
    return _extreme(np.minimum, a, b)


def ranks(values: Array) -> Array:
    """Integers that order as f16 or f32 values do, with -0 (as -1) below +0. The rank of a NaN means nothing."""
    bits = values.view(_SIGNED[values.itemsize])
    sign = 8 * values.itemsize - 1
    ordered: Array = bits ^ (bits >> sign & (1 << sign) - 1)
    return ordered


@cache
def tabulated(function: Callable[..., Array], dtype: DType, *settings: Hashable) -> Callable[[Array], Array]:
    """`function(*settings, values)` for a 16-bit type, as a look-up among all its 65536 results."""
    with np.errstate(all="ignore"):
        table = function(*settings, np.arange(1 << 16, dtype=np.uint16).view(dtype.storage))
    return lambda values: table.take(values.view(np.uint16), mode="wrap")


class Arithmetic(NamedTuple):
    """Operations in f16, f32 or an integer type, each rounded by itself."""

    dtype: DType
    saturate: bool = False
    """Whether f16 results stay finite, and integers clamp instead of wrapping."""

    def finish(self, values: Array) -> Array:
        """What becomes of a result on its way out of the unit."""
        if values.dtype.kind != "f":
            return values
        return saturated(values, F16) if self.saturate and values.itemsize == 2 else canonical(values)

    def add(self, a: Array, b: Array) -> Array:
        return self._apply(np.add, a, b)

    def subtract(self, a: Array, b: Array) -> Array:
        return self._apply(np.subtract, a, b)

    def multiply(self, a: Array, b: Array) -> Array:
        if a.dtype != self.dtype.storage:  # f16 factors, whose product is exact in f32
            a, b = to_f32(a, F16), to_f32(b, F16)
        return self._apply(np.multiply, a, b)

    def divide(self, a: Array, b: Array) -> Array:
        return self._apply(np.divide, a, b)

    def maximum(self, a: Array, b: Array) -> Array:
        return self.finish(maximum(a, b)) if self.saturate else maximum(a, b)

    def minimum(self, a: Array, b: Array) -> Array:
        return self.finish(minimum(a, b)) if self.saturate else minimum(a, b)

    def relu(self, a: Array) -> Array:
        if self.dtype is F32:
            return canonical(np.maximum(a, 0) + np.float32(0))  # the sum turns -0 into +0
        return self.maximum(a, np.zeros(1, a.dtype))

    def through_f64(self, function: Callable[..., Any], a: Array) -> Array:
        """NumPy's narrower exp and log differ between CPUs; rounded from f64 they do not."""
        if function is np.exp and a.dtype == np.float32 and (loop := native.ufunc("exp", "ff", a.size)):
            powers: Array = loop(a)
            return powers
        return self.finish(function(a, dtype=np.float64).astype(a.dtype))

    def _apply(self, operation: np.ufunc, a: Array, b: Array) -> Array:
        if (finished := _natively(operation, a, b, self.saturate)) is not None:
            return finished
        if self.dtype is F16:
            if a.size >= half.WORTHWHILE and (a.shape == b.shape or a.shape == np.broadcast(a, b).shape):
                is_sum = operation is np.add or operation is np.subtract
                if (finite := half.in_chunks(half.summed if is_sum else _through_f32, a, b, operation)) is not None:
                    return finite
        elif self.saturate and not self.dtype.is_float:
            clamped: Array = operation(a, b, dtype=np.int64).clip(*self.dtype.limits).astype(a.dtype)
            return clamped
        return self.finish(operation(a, b))


def _through_f32(a: Array, b: Array, operation: np.ufunc) -> Array | None:
    """An f16 product or quotient rounds correctly by way of f32."""
    return half.rounded(operation(to_f32(a, F16), to_f32(b, F16)))
