"""f16 results from integer and f32 operations, for large arrays. NumPy's own f16 arithmetic is done in software.

Only finite results are made here. Each function gives None where one might not be, and NumPy then does the work.
"""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ..dtypes import Array

WORTHWHILE = 4096
"""Elements from which several quick passes beat one slow one."""
_CHUNK = 1 << 14
"""Elements at a time, so that the passes stay in the host's cache."""
# NumPy takes arrays quicker than numbers, which it has to convert at each call.
_SIGN_AND_MAGNITUDE = np.array(-0x70002000, np.int32)  # 0x8FFFE000
_THREE, _SIXTEEN = np.array(3, np.int32), np.array(16, np.int32)
_UP, _DOWN, _SIGN_DOWN = (np.array(n, np.uint32) for n in (3, 13, (1 << 31) - (1 << 28)))
_SPLITTER = np.array((1 << 13) + 1, np.float32)


def in_chunks(function: Callable[..., Array | None], first: Array, *others: Any) -> Array | None:
    """One of the functions below. The first array has the full shape, and others broadcast to it."""
    if first.size <= _CHUNK or len(first) == 1:
        return function(first, *others)
    result = np.empty(first.shape, np.float16)
    rows = max(1, _CHUNK * len(first) // first.size)
    for start in range(0, len(first), rows):
        chunk = slice(start, start + rows)
        parts = (a[chunk] if getattr(a, "ndim", 0) == first.ndim and len(a) > 1 else a for a in others)
        if (values := function(first[chunk], *parts)) is None:
            return None
        result[chunk] = values
    return result


def _below(bits: Array, limit: int) -> bool:
    return bool(bits.item(bits.argmax()) < limit)


@lru_cache(maxsize=16)
def _scratch(pairs: int, thread: int) -> tuple[tuple[Array, ...], ...]:
    """Two arrays on the host's cache lines, each as signed bits, their two halves, unsigned bits and floats."""
    spare = np.empty(4 * pairs + 16, np.int32)
    both = spare[-spare.ctypes.data % 64 // 4 :][: 4 * pairs].reshape(2, 2, pairs)
    return tuple((bits, *bits, bits.view(np.uint32), bits.view(np.float32)) for bits in both)


def _scale(values: Array, bits: Array, even: Array, odd: Array, *_: Array) -> bool:
    """Make the f32 values that are 2^112 times smaller: their bits are those of the f16, subnormals included.

    Taking the f16 two at a time saves a conversion. False if a magnitude reaches 32768.
    """
    if not (_below(values.view(np.int16), 0x7800) and _below(values.view(np.uint16), 0xF800)):
        return False
    pairs = values.view(np.int32)
    np.left_shift(pairs, _SIXTEEN, even)
    np.right_shift(even, _THREE, even)
    np.right_shift(pairs, _THREE, odd)
    np.bitwise_and(bits, _SIGN_AND_MAGNITUDE, bits)
    return True


def summed(a: Array, b: Array, operation: np.ufunc) -> Array | None:
    """a + b or a - b. Rounding a sum to 24 bits and then to 11 is the same as rounding it once."""
    if a.size % 2:
        return None
    first, second = _scratch(a.size // 2, threading.get_ident())
    b = b if b.shape == a.shape else np.broadcast_to(b, a.shape)
    if not (_scale(a.ravel(), *first) and _scale(b.ravel(), *second)):
        return None
    (bits, total), (spare_bits, spare) = first[3:], second[3:]
    operation(total, spare, total)
    # Veltkamp's splitting keeps the leading 11 bits, rounded to nearest even.
    np.multiply(total, _SPLITTER, spare)
    np.subtract(spare, total, total)
    np.subtract(spare, total, total)
    # Moving the sign down to bit 28 makes a negative value smaller, and wraps a positive one.
    np.subtract(bits, _SIGN_DOWN, spare_bits)
    np.minimum(bits, spare_bits, out=bits)
    even, odd = bits[0], bits[1]
    np.right_shift(even, _DOWN, even)
    np.left_shift(odd, _UP, odd)
    packed: Array = np.bitwise_or(even, odd)
    return packed.view(np.float16).reshape(a.shape)


def rounded(values: Array) -> Array | None:
    """f32 values rounded to nearest even."""
    source = values.view(np.uint32)
    bits = source & 0x7FFFFFFF
    if not _below(bits, 0x477FF000):  # 65520
        return None
    # Adding a value 2^13 times as large leaves just the bits of an f16, and lets the host do the rounding.
    addend = bits & 0x7F800000
    np.maximum(addend, 113 << 23, out=addend)  # subnormals are spaced as the least normal values are
    addend += (13 << 23) + 0x800  # the low part takes the difference of the exponents' biases out of the result
    np.add(bits.view(np.float32), addend.view(np.float32), out=bits.view(np.float32))
    addend >>= 13
    bits += addend
    np.right_shift(source, 16, out=addend)
    addend &= 0x8000
    bits |= addend
    return bits.astype(np.uint16).view(np.float16)
