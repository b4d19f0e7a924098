"""The matrix product of the 310P and the 910A: no unit flag and no bias table, but sums in f16 and unsigned factors."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from ..copy.overloads import overload
from ..cube.fractals import LINES, line_elements
from ..cube.mad import Dense, InitVal
from ..cube.products import Product
from ..dtypes import F16, F32, S4, S8, S32, U8, U32, Array
from ..effects import Effect, Work
from ..footprint import Access
from ..form import Context, Instruction, Pointer, require_aligned
from ..machine import AIC, Pipe, Space
from ..numerics import arith
from ..patterns import BYTE, cdiv


class HalfProduct(Product):
    """Its sums are rounded to f16 after each line of k."""

    def compute(self, a: Array, b: Array, start: Array | None = None) -> Array:
        for step, low in enumerate(range(0, self.k, LINES)):
            line = Product(F16, self.m, min(LINES, self.k - low), self.n)
            wide = None if start is None else arith.to_f32(start, F16)
            start = arith.from_f32(line.compute(a[:, :, :, step : step + 1], b[:, step : step + 1], wide), F16)
        assert start is not None
        return start


class UnsignedProduct(Product):
    def compute(self, a: Array, b: Array, start: Array | None = None) -> Array:
        sums = super().compute(a, b).astype(np.int64)  # by itself, no product reaches 2^31
        saturated: Array = (sums if start is None else sums + start).clip(*U32.limits).astype(U32.storage)
        return saturated


class Mad(Dense):
    dst: Annotated[int, Pointer(Space.L0C, 512, "C in zN, on a multiple of 256 elements")]
    cmatrix_init_val: InitVal = 1
    cmatrix_source = 0

    def bind(self, at: Context) -> Effect:
        if not (self.m and self.k and self.n):
            return Work()
        result, left, *other = at.types * 2 if len(at.types) == 1 else at.types or (S32, S4)
        require_aligned("dst", self.dst, LINES * LINES * result.size)
        at.check(Access(Space.L0C, "dst", self.dst, BYTE, (1,)))  # its high bits hold no bias here
        line = line_elements(left)
        a = self.left_or_vector(left, cdiv(self.k, line))
        product = {F16: HalfProduct, U32: UnsignedProduct}.get(result, Product)(left, self.m, self.k, self.n)
        return self.work(at, product, (a, self.right(other[0] if other else left, self.k)), result, line)


_FORMS = (overload(Mad, "dst src0 src1 m k n cmatrix_init_val"),)
_TYPES = ((F32, F16), (F16,), (S32, S8), (S32, U8, S8))
_ALIASES = {"f16.f16": (F16,)}
MAD_M200 = Instruction(
    "mad", _FORMS, Pipe.M, (AIC,),
    "C = start + A * B, with A (m x k) in zZ, B (k x n) in nZ and C in zN, each packed for these very sizes. The start "
    "is zero or what L0C holds, so a bias is first put there with broadcast_ub_to_cc. A third suffix gives B a type of "
    "its own. With m = 1, A is a plain vector. When (m / 16) * (n / 16) < 10, the next mad on the same bytes needs "
    "pipe_barrier PIPE_M",
    "mad.f32.f16 0, 0, 0, 32, 64, 48, 1", (*_TYPES, (S32, U8)), aliases=_ALIASES,
    inferred=(
        "Sums are formed and rounded as on A2, integer ones saturate, and cells outside m x n become undefined.",
        "An f16 sum is rounded to f32 and then to f16 after each 16 of k, and may overflow to infinity.",
    ),
)  # fmt: skip
MAD_C100 = replace(MAD_M200, types=(*_TYPES, (U32, U8)))
MAD_S4 = Instruction(
    "mad_s4", _FORMS, Pipe.M, (AIC,), "as mad, from s4 (the even element in a byte's low half) to s32; k is even",
    "mad_s4 0, 0, 0, 32, 128, 48, 1",
)  # fmt: skip
