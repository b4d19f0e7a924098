"""The dot products of one step of `mad` in f64, kept from depending on which BLAS the host has.

Every product is exact in f64, so only the order of the additions could show. Mostly they are all exact too, and then
BLAS may take any order. Where that is not certain it gets two products at a time, which have only one sum.
"""

import math

import numpy as np

from ..dtypes import F16, F32, Array, DType


def _range(stored: Array, dtype: DType) -> tuple[float, Array]:
    """Of factors as (core, step, fractal, line, k): the greatest magnitude, and for each k the least exponent field."""
    bits = stored.view(f"<u{dtype.size}")
    magnitudes = bits & bits.dtype.type((1 << dtype.bits - 1) - 1)
    greatest = dtype.decode(int(magnitudes.max()))
    magnitudes -= bits.dtype.type(1)  # zeros wrap, and so do not count
    least = magnitudes.min((0, 2)).min(1) >> (10 if dtype is F16 else dtype.bits - 9)
    return greatest, np.maximum(least, 1)


def exact_limits(a: Array, b: Array, dtype: DType, hf32: bool) -> list[float]:
    """For each step, a magnitude up to which any sum of its products is exact. Infinity if no sum can pass it."""
    if dtype is F32 and not hf32:  # products of 48 bits seldom have an exact sum
        return [0.0] * b.shape[1]
    (top_a, least_a), (top_b, least_b) = _range(a.transpose(0, 3, 1, 2, 4), dtype), _range(b, dtype)
    bias, fraction = (15, 10) if dtype is F16 else (127, 11 if hf32 else 7)
    reach = a.shape[-1] * top_a * top_b
    # All the products of a step are multiples of one power of two, and f64 counts up to 2^53 of those.
    limits = (2.0 ** (53 + exponents - 2 * (bias + fraction)) for exponents in (least_a + least_b).min(1).tolist())
    return [math.inf if reach <= limit else limit for limit in limits]


def _reach(rows: Array, columns: Array) -> float:
    """More than any sum of products can come to: the longest row times the longest column, with room for rounding."""
    squares = np.einsum("...k,...k", rows, rows).max() * np.einsum("...kj,...kj->...j", columns, columns).max()
    return 1.001 * math.sqrt(squares)


def dot_products(rows: Array, columns: Array, limit: float, out: Array, spare: Array) -> None:
    """`rows @ columns`, as if neighbouring products were added in pairs, and the pairs one after another."""
    if limit == math.inf or (limit and _reach(rows, columns) <= limit):
        np.matmul(rows, columns, out=out)
        return
    np.matmul(rows[..., :2], columns[..., :2, :], out=out)
    for low in range(2, rows.shape[-1], 2):
        out += np.matmul(rows[..., low : low + 2], columns[..., low : low + 2, :], out=spare)
