"""f16 results from integer and f32 operations, for large arrays. NumPy's own f16 arithmetic is done in software.

Only finite results are made here. Each function gives None where one might not be, and NumPy then does the work.
"""

from collections.abc import Callable

import numpy as np

from .dtypes import Array

WORTHWHILE = 4096
"""Elements from which several quick passes beat one slow one."""
_CHUNK = 1 << 14
"""Elements at a time, so that the passes stay in the host's cache."""
# NumPy takes arrays quicker than numbers, which it has to convert at each call.
_SIGN_AND_MAGNITUDE = np.array(-0x70002000, np.int32)  # 0x8FFFE000
_WIDEN, _MAGNITUDE = np.array(13, np.int32), np.array(0x7FFF, np.int16)
_NARROW, _ONE, _HALF, _SIGN_DOWN = (np.array(n, np.uint32) for n in (13, 1, 0xFFF, (1 << 18) - (1 << 15)))


def in_chunks(make_bits: Callable[..., Array | None], *arrays: Array) -> Array | None:
    """f16 values from one of the functions below. The first array has the full shape, and others broadcast to it."""
    first = arrays[0]
    if first.size <= _CHUNK or len(first) == 1:
        bits = make_bits(*arrays)
        return None if bits is None else bits.astype(np.uint16).view(np.float16)
    result = np.empty(first.shape, np.uint16)
    rows = max(1, _CHUNK * len(first) // first.size)
    for start in range(0, len(first), rows):
        chunk = slice(start, start + rows)
        bits = make_bits(*(a[chunk] if a.ndim == first.ndim and len(a) > 1 else a for a in arrays))
        if bits is None:
            return None
        result[chunk] = bits
    return result.view(np.float16)


def _below(magnitudes: Array, limit: int) -> bool:
    return bool(magnitudes.item(magnitudes.argmax()) < limit)


def _scaled(bits: Array) -> Array:
    """The f32 values that are 2^112 times smaller. Their bits are those of the f16, subnormals included."""
    wide = bits.astype(np.int32)
    wide <<= _WIDEN
    wide &= _SIGN_AND_MAGNITUDE
    return wide.view(np.float32)


def sum_bits(operation: np.ufunc, a: Array, b: Array) -> Array | None:
    """Of a + b or a - b. Rounding a sum to 24 bits and then to 11 is the same as rounding it once."""
    a, b = a.view(np.int16), b.view(np.int16)
    if not (_below(a & _MAGNITUDE, 0x7800) and _below(b & _MAGNITUDE, 0x7800)):  # 32768
        return None
    total = _scaled(a)
    bits: Array = operation(total, _scaled(b), out=total).view(np.uint32)
    spare = bits >> _NARROW
    spare &= _ONE
    bits += spare
    bits += _HALF
    bits >>= _NARROW
    # The sign is now bit 18. Moving it down to bit 15 makes a negative value smaller and wraps a positive one.
    np.subtract(bits, _SIGN_DOWN, out=spare)
    np.minimum(bits, spare, out=bits)
    return bits


def rounded_bits(values: Array) -> Array | None:
    """Of f32 values rounded to nearest even, in the low 16 bits."""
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
    return bits
