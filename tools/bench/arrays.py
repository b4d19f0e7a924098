"""Arrays of the chip's types, and their places in its memories."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascemu.emu import as_array, stored_bytes, type_name
from ascemu.isa import DTYPES, NARROW_FLOATS, S4, Array, DType, InputError, Space, load_chip

PADDING = 256
"""A plain array is padded to whole repeats of a vector instruction."""
_TYPES = DTYPES | NARROW_FLOATS


class Placed(NamedTuple):
    space: Space
    dtype: DType
    shape: tuple[int, ...]
    data: Array | None
    """Bytes, with any padding."""
    at: int | None = None

    @property
    def size(self) -> int:
        return self.dtype.bytes_for(math.prod(self.shape)) if self.data is None else self.data.size


def place(space: str, array: Any, at: int | None = None, dtype: str | None = None) -> Placed:
    """An array in any memory, at its exact size. A list needs `dtype`, and so does s4 that is held as int8."""
    __tracebackhide__ = True
    name = dtype or type_name(np.asarray(array).dtype).replace("int4", "s4")
    if dtype is None and (name not in _TYPES or not hasattr(array, "dtype")):
        wanted = f"arrays of {', '.join(DTYPES)}, such as f16(1, 2) or s32(range(8))"
        raise InputError(f"the bench needs {wanted}, not {name if hasattr(array, 'dtype') else type(array).__name__}")
    values = as_array("the array", dtype_named(name), array)
    return Placed(
        _space(space, at), dtype_named(name), values.shape, stored_bytes("the array", dtype_named(name), values), at
    )


def empty(space: str, dtype: str, shape: int | Sequence[int], at: int | None = None) -> Placed:
    """Room that nothing has written yet."""
    return Placed(_space(space, at), dtype_named(dtype), tuple(int(size) for size in np.atleast_1d(shape)), None, at)


def from_bits(dtype: str, *patterns: Any) -> Array:
    """An array with the given bit patterns, such as `from_bits("f16", 0x7C01)`."""
    wanted = dtype_named(dtype)
    return _maker(f"u{max(wanted.bits, 8)}")(*patterns).view(wanted.numpy)


def padded(placed: Placed) -> Placed:
    """With zeros behind it, up to a whole repeat."""
    if placed.data is None:
        return placed
    return placed._replace(data=np.pad(placed.data, (0, -placed.size % PADDING if placed.size else PADDING)))


def dtype_named(name: str) -> DType:
    if str(name) not in _TYPES:
        raise InputError(f"there is no type {name!r}; there are {', '.join(_TYPES)}")
    return _TYPES[str(name)]


def _space(name: str, at: int | None) -> Space:
    spaces = (Space.GM, *load_chip().arch.alignment)
    if name not in spaces:
        raise InputError(f"there is no memory {name!r}; there are {', '.join(spaces)}")
    if name == Space.GM and at is not None:
        raise InputError("a tensor's address in gm cannot be chosen")
    return Space(name)


def _maker(name: str) -> Callable[..., Array]:
    def make(*values: Any) -> Array:
        dtype = dtype_named(name)
        given = values[0] if len(values) == 1 and np.ndim(values[0]) else values
        array = np.asarray(given).astype(dtype.numpy) if hasattr(given, "dtype") else as_array(name, dtype, given)
        if dtype is not S4:
            return array
        import ml_dtypes

        return array.astype(ml_dtypes.int4)  # so that the bench can tell it from s8

    make.__name__ = name
    make.__doc__ = f"An array of {name}, from numbers or from one sequence of them."
    return make


f16, bf16, f32 = map(_maker, ("f16", "bf16", "f32"))
s4, s8, s16, s32, s64 = map(_maker, ("s4", "s8", "s16", "s32", "s64"))
u8, u16, u32, u64 = map(_maker, ("u8", "u16", "u32", "u64"))
