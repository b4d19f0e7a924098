"""The matrix products: A lies in NZ order, and there are floats of 8 and 4 bits, with scales or without."""

from itertools import product as pairs
from typing import Annotated

from ..copy.overloads import overload
from ..cube.fractals import FRACTAL, LINES, line_elements
from ..cube.mad import InitVal, Multiply, Source
from ..cube.products import Product
from ..dtypes import BF16, E1M2, E2M1, E4M3, E5M2, F16, F32, HIF8, NARROW_FLOATS, S8, S32, DType, Types
from ..effects import Effect, Fault, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Operand, Pointer, bits, require_aligned
from ..machine import AIC, Pipe, Space
from ..mode import HF32, HF32_TIES_AWAY
from ..patterns import BLOCK, BYTE, cdiv
from .products import GROUP, Hf32Product, NarrowProduct

AS_HIF8 = 45
"""The bit of CTRL that makes the cube read floats of 8 bits as hif8."""
SCALE_RATIO = 16
"""A matrix's scales lie at its own address divided by this."""


def _factors(types: Types) -> tuple[DType, DType]:
    return types[min(1, len(types) - 1)], types[-1]


class Mad(Multiply):
    disable_gemv: Annotated[int, bits(1, "with m = 1: 0 reads A as a plain vector, 1 as any other matrix")] = 0
    cmatrix_source: Source = 0
    cmatrix_init_val: InitVal = 1

    @property
    def is_vector(self) -> bool:
        return self.m == 1 and not self.disable_gemv

    def matrices(self, dtype: DType) -> tuple[Access, Access]:
        size, rows = dtype.storage.itemsize, cdiv(self.m, LINES)
        line = (cdiv(self.k, line_elements(dtype)), BLOCK // size)
        a = Access(Space.L0A, "src0", self.src0, dtype.storage, (1, 1, *line))
        if not self.is_vector:
            strides = (FRACTAL, BLOCK, FRACTAL * rows, size)
            a = Access(Space.L0A, "src0", self.src0, dtype.storage, (rows, LINES, *line), strides)
        return a, self.right(dtype, self.k)

    def bind(self, at: Context) -> Effect:
        return self.multiply(at, *_factors(at.types)) if self.m and self.k and self.n else Work()

    def multiply(self, at: Context, left: DType, right: DType) -> Work:
        reads, depth, sizes = self.matrices(left), line_elements(left), (self.m, self.k, self.n)
        if left.name in NARROW_FLOATS:
            left, right = (HIF8, HIF8) if at.mode.ctrl_bit(AS_HIF8) else (left, right)
            return self.work(at, NarrowProduct(left, right, *sizes, is_scaled=False), reads, F32, depth)
        if left is F32 and at.mode.ctrl_bit(HF32):
            return self.work(at, Hf32Product(F32, *sizes, True, at.mode.ctrl_bit(HF32_TIES_AWAY)), reads, F32, depth)
        return self.work(at, Product(left, *sizes), reads, S32 if left is S8 else F32, 1 if left is F32 else depth)


class ScaledMad(Mad):
    def multiply(self, at: Context, left: DType, right: DType) -> Work:
        for operand in ("src0", "src1"):
            require_aligned(operand, getattr(self, operand), FRACTAL * left.bits // 4)
        blocks = cdiv(self.k, 2 * GROUP)

        def scales(space: Space, address: int, lines: int) -> Access:
            shape, strides = (cdiv(lines, LINES), LINES, blocks, 2), (BLOCK * blocks, 2, BLOCK, 1)
            return Access(space, "", address // SCALE_RATIO, BYTE, shape, strides)

        of_a = scales(Space.L0A_MX, self.src0, self.m)
        if self.is_vector:
            of_a = Access(Space.L0A_MX, "", of_a.offset, BYTE, (1, 1, blocks, 2))
        reads = (*self.matrices(left), of_a, scales(Space.L0B_MX, self.src1, self.n))
        product = NarrowProduct(left, right, self.m, self.k, self.n, is_scaled=True)
        work = self.work(at, product, reads, F32, line_elements(left))
        if self.k % (2 * GROUP):
            message = f"k is {self.k}, but a product with scales is only known to work on multiples of {2 * GROUP}"
            return work._replace(faults=[*work.faults, Fault("suspicious-operand", message, "k", "pad with zeros")])
        return work


_CONFIG = {
    "m": (11, 0), "k": (23, 12), "n": (35, 24), "unit_flag": (56, 55), "disable_gemv": (61, 61),
    "cmatrix_source": (62, 62), "cmatrix_init_val": (63, 63),
}  # fmt: skip


def _forms(usual: type[Form]) -> tuple[type[Form], ...]:
    bias = Operand("bt_addr", Pointer(Space.BT, 64, "the bias"), True, None)
    with_bias = "dst src0 src1 bt_addr m k n unit_flag disable_gemv cmatrix_source cmatrix_init_val"
    return usual, overload(usual, with_bias, bias), overload(usual, "dst src0 src1 config", config=_CONFIG)


def _pairings(*family: DType) -> tuple[Types, ...]:
    return tuple((F32, a) if a is b else (F32, a, b) for a, b in pairs(family, repeat=2))


def _spelled_out(*family: DType) -> dict[str, Types]:
    return {f"f32.{dtype}.{dtype}": (F32, dtype) for dtype in family}


INSTRUCTIONS = (
    Instruction(
        "mad", _forms(Mad), Pipe.M, (AIC,),
        "C = start + A * B, with A (m x k) in NZ order, B (k x n) in nZ and C in zN, each packed for these very sizes. "
        "A third suffix gives B a type of its own. Integer sums saturate. CTRL[46] rounds f32 inputs to 10 fraction "
        "bits (HF32), with ties away from zero under CTRL[47]. When (m / 16) * (n / 16) < 10, the next mad on the same "
        "bytes needs pipe_barrier PIPE_M",
        "mad.f32.f16 0, 0, 0, 32, 64, 48, 0, 0, 0, 1",
        ((F32, F16), (F32, BF16), (F32,), (S32, S8), *_pairings(E4M3, E5M2), (F32, HIF8)),
        aliases=_spelled_out(E4M3, E5M2, HIF8),
        inferred=(
            "Sums are formed and rounded as on A2, in steps of 32 bytes of k, and the rest of A2's notes hold too.",
            "While CTRL[45] is set, the bytes of e4m3 and e5m2 are read as hif8. The hif8 suffix needs no such bit.",
        ),
    ),
    Instruction(
        "mad_mx", _forms(ScaledMad), Pipe.M, (AIC,),
        "as mad, but each 32 elements along k are first multiplied by an e8m0 scale. load_cbuf_to_ca_mx and _cb_mx put "
        "the scales at the matrices' addresses divided by 16, packed for this k, a multiple of 64. Matrices of "
        "8-bit elements start on a multiple of 1024 bytes",
        "mad_mx.f32.e4m3 0, 0, 0, 32, 64, 48, 0, 0, 0, 1", (*_pairings(E4M3, E5M2), *_pairings(E2M1, E1M2)),
        aliases=_spelled_out(E4M3, E5M2, E2M1, E1M2),
        inferred=(
            "The 32 products that share their scales are summed with the accumulator in f64, and rounded once to f32.",
            "The scales of a plain vector are a plain vector too, as pto-isa loads them.",
            "A k that is no multiple of 64 draws a warning, and what lies beyond it is left out.",
        ),
    ),
)  # fmt: skip
