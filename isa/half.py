"""f16 sums at the speed of f32, for large arrays. NumPy's own f16 arithmetic is done in software."""

import numpy as np

from .dtypes import Array

WORTHWHILE = 2048
"""Elements from which several quick passes beat one slow one."""
_CHUNK = 1 << 14
"""Elements at a time, so that the passes stay in the host's cache."""
_SIGN_AND_MAGNITUDE = np.int32(-0x70002000)  # 0x8FFFE000


def is_moderate(values: Array) -> bool:
    """Whether all magnitudes are below 32768, so that no sum of two is infinite or NaN."""
    magnitudes = values.view(np.int16) & 0x7FFF
    return bool(magnitudes.item(magnitudes.argmax()) < 0x7800)


def _scaled(values: Array) -> Array:
    """The f32 values that are 2^112 times smaller. Their bits are those of the f16, subnormals included."""
    bits = values.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= _SIGN_AND_MAGNITUDE
    return bits.view(np.float32)


def add_or_subtract(operation: np.ufunc, a: Array, b: Array) -> Array:
    """For moderate values. Rounding a sum to 24 bits and then to 11 is the same as rounding it once."""
    if a.size > 2 * _CHUNK and a.ndim > 1 and len(a) == len(b) > 1:
        rows = max(1, _CHUNK * len(a) // a.size)
        return np.concatenate(
            [add_or_subtract(operation, a[i : i + rows], b[i : i + rows]) for i in range(0, len(a), rows)]
        )
    bits = operation(_scaled(a), _scaled(b)).view(np.uint32)
    spare = bits >> 13
    spare &= 1
    bits += spare
    bits += 0xFFF
    bits >>= 13
    # The sign is now bit 18. Moving it down to bit 15 makes a negative value smaller and wraps a positive one.
    np.subtract(bits, (1 << 18) - (1 << 15), out=spare)
    np.minimum(bits, spare, out=bits)
    result: Array = bits.astype(np.uint16).view(np.float16)
    return result
