"""Convert NumPy arrays between the layouts that the cube unit uses, and pack 4-bit values.

Matrices are the last two axes, and any before them are a batch. `c0` is the number of elements in a line of a
fractal. It defaults to what fills 32 bytes; pass 16 for the contents of L0C, and 64 for s4 held one to an int8.
Ragged edges are filled with zeros on the way in, and cut off on the way back.
"""

from collections.abc import Sequence
from math import prod
from operator import index

import numpy as np
from numpy.typing import ArrayLike

from .diagnostic import InputError
from .dtypes import Array
from .exchange import import_array

__all__ = [
    "nc1hwc0_to_nchw", "nc1hwc0_to_nhwc", "nchw_to_nc1hwc0", "nchw_to_nhwc", "nd_to_nz", "nd_to_zn", "nd_to_zz",
    "nhwc_to_nc1hwc0", "nhwc_to_nchw", "nz_to_nd", "pack_s4", "unpack_s4", "zn_to_nd", "zz_to_nd",
]  # fmt: skip

_LINES = 16
# A matrix is cut into (row of tiles, row, column of tiles, column); each layout is an order of those axes.
_NZ, _ZZ, _ZN = (2, 0, 1, 3), (0, 2, 1, 3), (0, 2, 3, 1)


def nd_to_nz(matrix: ArrayLike, c0: int | None = None) -> Array:
    """Row-major to NZ (also written zN), as L1 and L0C hold it: shape (..., columns / c0, rows / 16, 16, c0)."""
    return _to_fractals(matrix, c0, _NZ)


def nz_to_nd(data: ArrayLike, shape: Sequence[int], c0: int | None = None) -> Array:
    """NZ data of any shape, flat included, to row-major matrices of `shape`."""
    return _from_fractals(data, shape, c0, _NZ)


def nd_to_zz(matrix: ArrayLike, c0: int | None = None) -> Array:
    """Row-major to zZ, as L0A holds A[m, k]: shape (..., m / 16, k / c0, 16, c0)."""
    return _to_fractals(matrix, c0, _ZZ)


def zz_to_nd(data: ArrayLike, shape: Sequence[int], c0: int | None = None) -> Array:
    """zZ data of any shape, flat included, to row-major matrices of `shape`."""
    return _from_fractals(data, shape, c0, _ZZ)


def nd_to_zn(matrix: ArrayLike, c0: int | None = None) -> Array:
    """Row-major to ZN (also written nZ), as L0B holds B[k, n]: shape (..., k / c0, n / 16, 16, c0)."""
    return _to_fractals(matrix, c0, _ZN)


def zn_to_nd(data: ArrayLike, shape: Sequence[int], c0: int | None = None) -> Array:
    """ZN data of any shape, flat included, to row-major matrices of `shape`."""
    return _from_fractals(data, shape, c0, _ZN)


def nchw_to_nhwc(images: ArrayLike) -> Array:
    """Channels first to channels last."""
    return np.moveaxis(_with_axes(images, 3, "images"), -3, -1).copy()


def nhwc_to_nchw(images: ArrayLike) -> Array:
    """Channels last to channels first."""
    return np.moveaxis(_with_axes(images, 3, "images"), -1, -3).copy()


def nhwc_to_nc1hwc0(images: ArrayLike, c0: int | None = None) -> Array:
    """Channels last to planes of `c0` channels, as img2col reads them: shape (..., channels / c0, h, w, c0)."""
    array = _with_axes(images, 3, "images")
    line = _line(array, c0)
    planes = -(-array.shape[-1] // line)
    return np.moveaxis(_padded(array, planes * line).reshape(*array.shape[:-1], planes, line), -2, -4).copy()


def nchw_to_nc1hwc0(images: ArrayLike, c0: int | None = None) -> Array:
    """Channels first to planes of `c0` channels."""
    return nhwc_to_nc1hwc0(nchw_to_nhwc(images), c0)


def nc1hwc0_to_nhwc(data: ArrayLike, shape: Sequence[int], c0: int | None = None) -> Array:
    """NC1HWC0 data of any shape, flat included, to images of `shape`, which is (..., h, w, channels)."""
    array = import_array("the data", data)
    line = _line(array, c0)
    *batch, height, width, channels = _sizes(shape, 3)
    planes = -(-channels // line)
    pixels = np.moveaxis(_shaped(array, (*batch, planes, height, width, line), shape), -4, -2)
    return pixels.reshape(*batch, height, width, planes * line)[..., :channels].copy()


def nc1hwc0_to_nchw(data: ArrayLike, shape: Sequence[int], c0: int | None = None) -> Array:
    """NC1HWC0 data of any shape, flat included, to images of `shape`, which is (..., channels, h, w)."""
    *batch, channels, height, width = _sizes(shape, 3)
    return nhwc_to_nchw(nc1hwc0_to_nhwc(data, (*batch, height, width, channels), c0))


def pack_s4(values: ArrayLike) -> Array:
    """Integers from -8 to 7 to uint8, two to a byte along the last axis, the even one in the low half."""
    array = _with_axes(values, 1, "values")
    if array.dtype.name == "int4":
        array = array.astype(np.int8)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"s4 values must be integers, not {array.dtype}")
    if (wrong := array[(array < -8) | (array > 7)]).size:
        raise InputError(f"s4 holds -8 to 7, so {wrong[0]} does not fit")
    nibbles = _padded(array.astype(np.uint8), array.shape[-1] + array.shape[-1] % 2)
    packed: Array = nibbles[..., 0::2] & 15 | nibbles[..., 1::2] << 4
    return packed


def unpack_s4(packed: ArrayLike) -> Array:
    """Bytes to int8 values, twice as many along the last axis."""
    array = _with_axes(packed, 1, "bytes")
    if array.dtype.kind not in "iu" or (array.itemsize > 1 and ((array < -128) | (array > 255)).any()):
        raise InputError(f"packed s4 must be bytes, but these are {array.dtype} values that are not")
    data = array.astype(np.uint8)
    values: Array = np.stack([data << 4, data], -1).view(np.int8) >> 4
    return values.reshape(*array.shape[:-1], 2 * array.shape[-1])


def _to_fractals(matrix: ArrayLike, c0: int | None, order: tuple[int, ...]) -> Array:
    array = _with_axes(matrix, 2, "matrices")
    cut = _cut(array.shape[-2], array.shape[-1], _line(array, c0), order)
    tiles = _padded(array, cut[0] * cut[1], cut[2] * cut[3]).reshape(*array.shape[:-2], *cut)
    return np.moveaxis(tiles, [axis - 4 for axis in order], range(-4, 0)).copy()


def _from_fractals(data: ArrayLike, shape: Sequence[int], c0: int | None, order: tuple[int, ...]) -> Array:
    array = import_array("the data", data)
    *batch, rows, columns = _sizes(shape, 2)
    cut = _cut(rows, columns, _line(array, c0), order)
    fractals = _shaped(array, (*batch, *(cut[axis] for axis in order)), shape)
    tiles = np.moveaxis(fractals, range(-4, 0), [axis - 4 for axis in order])
    return tiles.reshape(*batch, cut[0] * cut[1], cut[2] * cut[3])[..., :rows, :columns].copy()


def _cut(rows: int, columns: int, line: int, order: tuple[int, ...]) -> tuple[int, int, int, int]:
    height, width = (line, _LINES) if order is _ZN else (_LINES, line)
    return -(-rows // height), height, -(-columns // width), width


def _line(array: Array, c0: int | None) -> int:
    if c0 is None:
        if array.itemsize not in (1, 2, 4):
            raise InputError(f"the cube has no type like {array.dtype}; convert the array with astype, or pass c0")
        return 64 if array.dtype.name == "int4" else 32 // array.itemsize
    if not isinstance(c0, int | np.integer) or not 1 <= c0 <= 256:
        raise InputError(f"c0 must be a whole number from 1 to 256, not {c0!r}")
    return int(c0)


def _with_axes(values: ArrayLike, count: int, what: str) -> Array:
    array = import_array("the values", values)
    if array.ndim < count:
        raise InputError(
            f"{what} need at least {count} {'axes' if count > 1 else 'axis'}, but the shape is {array.shape}"
        )
    return array


def _sizes(shape: Sequence[int], count: int) -> list[int]:
    try:
        sizes = [index(size) for size in shape]
    except TypeError:
        sizes = []
    if len(sizes) < count or min(sizes) < 0:
        raise InputError(f"shape must be {count} or more sizes, not {shape!r}")
    return sizes


def _padded(array: Array, *sizes: int) -> Array:
    """With zeros that bring the last axes up to these sizes."""
    padded = np.zeros((*array.shape[: -len(sizes)], *sizes), array.dtype)
    padded[tuple(slice(size) for size in array.shape)] = array
    return padded


def _shaped(array: Array, laid_out: tuple[int, ...], shape: Sequence[int]) -> Array:
    if array.size != prod(laid_out):
        raise InputError(
            f"{tuple(shape)} takes {prod(laid_out)} elements with c0 = {laid_out[-1]}, but the data has {array.size}"
        )
    return array.reshape(laid_out)
