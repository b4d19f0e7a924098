"""The arithmetic of `mad`, and how undefined elements flow through it.

After the leading core axis, A comes as (fractal row, line, fractal column, element), B as (fractal row, fractal
column, line, element), and C and the bias as (fractal column, row, column).
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple, Protocol

import numpy as np

from ..dtypes import F16, F32, S4, S32, Array, DType
from ..effects import UNWRITTEN
from ..layouts import unpack_s4
from ..numerics import arith, native
from .dots import dot_products, exact_limits

CACHED_CELLS = 1 << 15
"""Cores are taken together until their sums have this many cells; more would fall out of the host's cache."""
_THREAD_WORK = 1 << 18
"""Sums of one step that repay the start of another thread."""
_SIGNATURE = "(r,l,s,e),(s,c,j,e),()->(c,m,j)"
_NATIVE_LINES = {"e": 16, "H": 16, "f": 8, "d": 32}
"""For NumPy's letter of each type that the helper multiplies, the elements in a line."""


def round_hf32(values: Array, ties_away: bool, fraction: int = 11) -> Array:
    """f32 values with fewer fraction bits, and no subnormals."""
    bits, dropped = values.view(np.uint32), 23 - fraction
    unit = 1 << dropped
    half = np.uint32(unit // 2) if ties_away else (bits >> dropped & 1) + np.uint32(unit // 2 - 1)
    rounded = np.where(bits & 0x7F800000, (bits + half) & ((1 << 32) - unit), bits & 0x80000000)
    return np.where(np.isnan(values), values, rounded.view(np.float32))


def native_product(a: Array, b: Array, start: Array | None, k: int, out: Array | None = None) -> Array | None:
    """A float product in steps of one line, if the helper is there and the operands lie as it expects."""
    if any(it.strides[-1] != it.itemsize for it in (a, b)) or a.shape[-1] != _NATIVE_LINES.get(a.dtype.char):
        return None
    shape = (len(a), b.shape[2], a.shape[1] * a.shape[2], b.shape[3])
    sums = prod(shape) * b.shape[1]
    threads = native.threads(min(len(a), 1 + sums // _THREAD_WORK))
    loop = native.ufunc("product", 2 * a.dtype.char + "qf", sums, threads, _SIGNATURE)
    if loop is None:
        return None
    # The loop adds to its output. Were the start an argument too, NumPy would see the overlap and copy it.
    result = np.empty(shape, np.float32) if out is None else out
    result[...] = 0 if start is None else start
    loop(a, b, k, out=result)
    return result


def rows_of_a(a: Array) -> Array:
    """As (core, row, k)."""
    return a.reshape(len(a), a.shape[1] * a.shape[2], -1)


def _panels(b: Array) -> Array:
    """B as (fractal column, k, column), so that a product comes out in the layout of C."""
    return b.transpose(0, 2, 1, 4, 3).reshape(len(b), b.shape[2], -1, b.shape[3])


def _saturated(a: Array, b: Array, start: Array | None) -> Array:
    """An integer product of rows and panels. In f64 it is exact, and far faster than in integers."""
    sums = a.astype(np.float64)[:, None] @ b.astype(np.float64)
    if start is not None:
        sums += start
    saturated: Array = sums.clip(*S32.limits, out=sums).astype(S32.storage)
    return saturated


class Arithmetic(Protocol):
    """What a step takes from any product."""

    @property
    def compute(self) -> Callable[..., Array]: ...

    def spread(self, marks: Sequence[Array], values: Sequence[Array]) -> Array: ...


class Product(NamedTuple):
    dtype: DType
    m: int
    k: int
    n: int
    hf32: bool = False
    ties_away: bool = False

    def compute(self, a: Array, b: Array, start: Array | None = None) -> Array:
        if not self.dtype.is_float:
            a, b = (unpack_s4(a), unpack_s4(b)) if self.dtype is S4 else (a, b)
            return _saturated(rows_of_a(a)[..., : self.k], _panels(b)[..., : self.k, :], start)
        if self.hf32:
            a, b = round_hf32(a, self.ties_away), round_hf32(b, self.ties_away)
        if (finished := native_product(a, b, start, self.k)) is not None:
            return finished
        # Plain rows make each step one call of the BLAS. C's own layout would make it one for each fractal column.
        result = np.empty((len(a), a.shape[1] * a.shape[2], b.shape[2], b.shape[3]), np.float32)
        together = max(CACHED_CELLS // result[0].size, 1)
        for first in range(0, len(a), together):
            cores = slice(first, first + together)
            self._accumulate(a[cores], b[cores], None if start is None else start[cores].swapaxes(1, 2), result[cores])
        # Whether a sum of negative zeros keeps its sign is up to the BLAS. Other types drop it at each step, since
        # their sums can also underflow to -0.
        if self.dtype is F16:
            result += np.float32(0)
        return arith.from_f32(result, F32, True).swapaxes(1, 2)

    def in_place(self, a: Array, b: Array, start: Array | None = None, *, out: Array) -> Array | None:
        if self.hf32 or self.m == 1:  # the factors must be rounded first, or the one row repeated
            return None
        return native_product(a, b, start, self.k, out)

    def _accumulate(self, a: Array, b: Array, start: Array | None, result: Array) -> None:
        line, limits = a.shape[-1], exact_limits(a, b, self.dtype, self.hf32)
        left = rows_of_a(arith.to_f64(a, self.dtype))
        right = arith.to_f64(b, self.dtype).reshape(*b.shape[:2], -1, line).swapaxes(2, 3)
        sums, wide = np.empty((2, *result.shape))
        flat = [array.reshape(*left.shape[:2], -1) for array in (sums, wide)]
        for step, (low, limit) in enumerate(zip(range(0, self.k, line), limits, strict=True)):
            depth = min(line, self.k - low)
            dot_products(left[..., low : low + depth], right[:, step, :depth], limit, *flat)
            if self.dtype is not F16:
                sums += 0.0
            if start is not None:
                # Three plain passes are faster than one that converts as it adds.
                wide[...] = start
                sums += wide
            result[...] = sums
            start = result

    def spread(self, marks: Sequence[Array], values: Sequence[Array]) -> Array:
        a, b, *start = marks
        depth = self.k // 2 if self.dtype is S4 else self.k
        rows, columns = rows_of_a(a)[..., :depth].max(-1), _panels(b)[..., :depth, :].max(-2)
        return cells(self.m, self.n, rows[:, None, :, None], columns[:, :, None], *start)


class SparseProduct(NamedTuple):
    """Its indices come as B does, with four to an element."""

    m: int
    k: int
    n: int

    def compute(self, a: Array, b: Array, indices: Array, start: Array | None = None) -> Array:
        first, second = self._chosen(indices)
        pairs = self._doubled(b).astype(np.int16)
        return _saturated(rows_of_a(a)[..., : self.k], first * pairs[0] + second * pairs[1], start)

    def spread(self, marks: Sequence[Array], values: Sequence[Array]) -> Array:
        a, b, indices, *start = marks
        columns = self._doubled(np.maximum(b, indices.repeat(4, -1))).max((0, -2))
        rows, used = rows_of_a(a)[:, None, :, : self.k], np.logical_or(*self._chosen(values[2])).astype(np.float32)
        through_a = [((rows == mark) @ used > 0) * mark for mark in np.unique(rows)]
        return cells(self.m, self.n, columns[:, :, None], *through_a, *start)

    def _doubled(self, b: Array) -> Array:
        """Panels of full depth that hold each group's first value in all its 4 rows, and panels of the second."""
        panels = _panels(b)
        return np.stack([panels[:, :, 0::2], panels[:, :, 1::2]]).repeat(4, -2)[..., : self.k, :]

    def _chosen(self, indices: Array) -> tuple[Array, Array]:
        """The rows of B that each group's first and second value stand for."""
        fields = indices[..., None] >> np.array([0, 2, 4, 6], np.uint8) & 3
        first, second = self._doubled(fields.reshape(*indices.shape[:-1], -1))
        place = np.arange(self.k)[:, None] % 4
        return first == place, second + 1 == place


def cells(m: int, n: int, *marks: Array) -> Array:
    """The marks of C: the greatest of those given, and undefined outside m x n."""
    rows, columns = np.arange(m + -m % 16), np.arange(n + -n % 16).reshape(-1, 1, 16)
    inside = (rows < m)[:, None] & (columns < n)
    combined = marks[0]
    for other in marks[1:]:
        combined = np.maximum(combined, other)
    return np.where(inside, combined, np.uint8(UNWRITTEN))
