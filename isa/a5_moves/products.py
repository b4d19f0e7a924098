"""The arithmetic that the 950 adds to `mad`. The arrays come as for A2's products, and so do their taints."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..cube.dots import dot_products
from ..cube.products import Product, cells, native_product, round_hf32, rows_of_a
from ..dtypes import E8M0, F32, Array, DType
from ..numerics import arith
from ..numerics.narrow import values_of

GROUP = 32
"""The elements along k that share a scale. They are also summed in one step."""
HF32_FRACTION = 10


class Hf32Product(Product):
    """A2's rounding, which keeps one more bit, finds nothing left to do."""

    def compute(self, a: Array, b: Array, start: Array | None = None) -> Array:
        a, b = (round_hf32(it, self.ties_away, HF32_FRACTION) for it in (a, b))
        return super().compute(a, b, start)


@cache
def _by_byte(dtype: DType) -> Array:
    """For each byte, the one or two values in it."""
    values, codes = values_of(dtype).astype(np.float64), np.arange(256)
    return values[codes[:, None] if dtype.size else np.stack([codes & 15, codes >> 4], 1)]


def _lines_of_b(b: Array) -> Array:
    """As (core, column, k)."""
    return b.transpose(0, 2, 3, 1, 4).reshape(len(b), b.shape[2] * b.shape[3], -1)


def _spread_of(codes: Array, dtype: DType) -> float:
    """The greatest finite magnitude among some bytes, counted in a unit that divides them all."""
    values = np.abs(_by_byte(dtype)[np.bincount(codes.ravel(), minlength=256) > 0])
    values = values[np.isfinite(values) & (values > 0)]
    return float(16 * values.max() / values.min()) if values.size else 0.0


class NarrowProduct(NamedTuple):
    """Its reads are A, B, the scales of both if it has any, laid out as A is, and then where the sums start."""

    left: DType
    right: DType
    m: int
    k: int
    n: int
    is_scaled: bool

    def compute(self, a: Array, b: Array, *others: Array) -> Array:
        a, b = rows_of_a(a), _lines_of_b(b)
        rows, columns = self._values(a, self.left), self._values(b, self.right)
        if self.is_scaled:
            rows, columns = self._scaled(rows, others[0]), self._scaled(columns, others[1])
            others = others[2:]
        if (finished := self._natively(rows, columns, *others)) is not None:
            return finished
        is_exact = GROUP * _spread_of(a, self.left) * _spread_of(b, self.right) <= 2.0**53
        result = np.zeros((len(a), rows.shape[1], b.shape[1] // 16, 16), np.float32)
        if others:
            result[...] = others[0].swapaxes(1, 2)
        flat = result.reshape(*result.shape[:2], -1)
        sums, spare = np.empty((2, *flat.shape[1:]))
        for core, total in enumerate(flat):
            for low in range(0, self.k, GROUP):
                step = slice(low, low + GROUP)
                dot_products(rows[core, :, step], columns[core, :, step].T, math.inf if is_exact else 0, sums, spare)
                sums += 0.0  # whether a sum of negative zeros keeps its sign is up to the BLAS
                sums += total
                total[...] = sums
        return arith.from_f32(result, F32).swapaxes(1, 2)

    def _natively(self, rows: Array, columns: Array, start: Array | None = None) -> Array | None:
        """The values go back into fractals, whose lines are the groups."""
        a, b = (np.pad(it, ((0, 0), (0, 0), (0, -self.k % GROUP))) for it in (rows, columns))
        a, b = (it.reshape(len(it), -1, min(it.shape[1], 16), it.shape[2] // GROUP, GROUP) for it in (a, b))
        return native_product(a, b.transpose(0, 3, 1, 2, 4), start, self.k)

    def _values(self, lines: Array, dtype: DType) -> Array:
        return _by_byte(dtype)[lines].reshape(*lines.shape[:2], -1)[..., : self.k]

    def _scaled(self, values: Array, scales: Array) -> Array:
        """A power of two keeps every product exact in f64."""
        factors = _by_byte(E8M0)[rows_of_a(scales), 0]
        scaled: Array = values * factors.repeat(GROUP, -1)[..., : self.k]
        return scaled

    def spread(self, marks: Sequence[Array], values: Sequence[Array]) -> Array:
        a, b, *others = marks
        depth = -(-self.k * self.left.bits // 8)
        rows, columns = rows_of_a(a)[..., :depth].max(-1), _lines_of_b(b)[..., :depth].max(-1)
        if self.is_scaled:
            of_rows, of_columns = (rows_of_a(it)[..., : -(-self.k // GROUP)].max(-1) for it in others[:2])
            rows, columns, others = np.maximum(rows, of_rows), np.maximum(columns, of_columns), others[2:]
        return cells(self.m, self.n, rows[:, None, :, None], columns.reshape(len(b), -1, 1, 16), *others)
