"""The matrix product: its operands, footprint and cost."""

from collections.abc import Mapping
from typing import Annotated, Any

from ..copy.overloads import overload
from ..costs import PathCost
from ..dtypes import BF16, F16, F32, S4, S8, S32, DType, Types
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, Operand, Pointer, bits, require_aligned
from ..machine import AIC, CoreSpec, Pipe, Space
from ..mode import HF32, HF32_TIES_AWAY
from ..patterns import BLOCK, BYTE, cdiv, require_multiple, up
from .fractals import FRACTAL, L0A, L0B, LINES, RESULT_FRACTAL, UnitMode, line_elements, unit_flag, unit_flag_faults
from .products import Arithmetic, Product, SparseProduct

LARGE = 10
"""A mad with this many whole fractals of C needs no barrier before the next."""

Source = Annotated[int, bits(1, "with cmatrix_init_val = 0: 0 starts from L0C, 1 from the bias table")]
InitVal = Annotated[int, bits(1, "1 starts from zero")]


class Multiply(Form):
    dst: Annotated[int, Pointer(Space.L0C, RESULT_FRACTAL, "C in zN; bits 63:32 are the bias's address", packed=True)]
    src0: L0A
    src1: L0B
    m: Annotated[int, bits(12, "rows of A and C")]
    k: Annotated[int, bits(12, "columns of A, rows of B")]
    n: Annotated[int, bits(12, "columns of B and C")]
    unit_flag: UnitMode = 0

    # The forms place these operands differently, or lack them.
    bt_addr: int | None = None
    cmatrix_source: int
    cmatrix_init_val: int

    def left(self, dtype: DType, row_fractals: int) -> Access:
        line = (cdiv(self.k, line_elements(dtype)), BLOCK // dtype.storage.itemsize)
        strides = (FRACTAL * row_fractals, BLOCK, FRACTAL, dtype.storage.itemsize)
        return Access(Space.L0A, "src0", self.src0, dtype.storage, (cdiv(self.m, LINES), LINES, *line), strides)

    def right(self, dtype: DType, depth: int) -> Access:
        shape = (cdiv(depth, line_elements(dtype)), cdiv(self.n, LINES), LINES, BLOCK // dtype.storage.itemsize)
        return Access(Space.L0B, "src1", self.src1, dtype.storage, shape)

    def work(self, at: Context, product: Arithmetic, reads: tuple[Access, ...], result: DType, depth: int) -> Work:
        """`depth` is how much of k the cube takes in one cycle."""
        bias, address = divmod(self.dst, 1 << 32)
        columns = cdiv(self.n, LINES)
        c = Access(Space.L0C, "dst", address, result.storage, (columns, up(self.m, LINES), LINES))
        if self.cmatrix_source and not self.cmatrix_init_val:
            operand, bias = ("", bias) if self.bt_addr is None else ("bt_addr", self.bt_addr)
            require_aligned(operand or "the bias", bias, 64)
            reads += (Access(Space.BT, operand, bias, result.storage, (columns, 1, LINES)),)
        elif not self.cmatrix_init_val:
            # In matrix-vector mode only the first row is computed.
            rows = reads[0].shape[0] * reads[0].shape[1]
            reads += (Access(Space.L0C, "dst", address, c.dtype, (columns, rows, LINES), c.strides),)
        at.check(c)
        ragged = bool(self.m % LINES or self.n % LINES)
        steps = cdiv(self.m, LINES) * columns * cdiv(self.k, depth)
        # A subclass of Product computes something else.
        in_place = product.in_place if type(product) is Product else None
        return Work(
            [Step(reads, c, product.compute, spread=product.spread, undefines=ragged, in_place=in_place)],
            PathCost("mad", steps, operations=2 * self.m * self.k * self.n),
            faults=unit_flag_faults(self.unit_flag),
            unit_flag=unit_flag(self.unit_flag, c.spans, wants=0),
            drains=(self.m // LINES) * (self.n // LINES) >= LARGE,
            prefers_batch=True,
        )


class Dense(Multiply):
    """Without a suffix it multiplies s4, and with m = 1 its A is a plain vector."""

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if not types:
            require_multiple(known, "k", 2, "for s4")

    def left_or_vector(self, dtype: DType, row_fractals: int) -> Access:
        a = self.left(dtype, row_fractals)
        return Access(Space.L0A, "src0", self.src0, a.dtype, (1, 1, *a.shape[2:])) if self.m == 1 else a


class Mad(Dense):
    k_direction_align: Annotated[int, bits(1, "f32: 1 when each row of A's fractals is padded to an even count")] = 0
    cmatrix_source: Source = 0
    cmatrix_init_val: InitVal = 1

    def bind(self, at: Context) -> Effect:
        if not (self.m and self.k and self.n):
            return Work()
        dtype = at.types[-1] if at.types else S4
        line = line_elements(dtype)
        a = self.left_or_vector(dtype, up(cdiv(self.k, line), 2 if self.k_direction_align and dtype is F32 else 1))
        hf32 = dtype is F32 and at.mode.ctrl_bit(HF32)
        product = Product(dtype, self.m, self.k, self.n, hf32, hf32 and at.mode.ctrl_bit(HF32_TIES_AWAY))
        depth = line // 2 if dtype is F32 and not hf32 else line
        return self.work(at, product, (a, self.right(dtype, self.k)), F32 if dtype.is_float else S32, depth)


class SparseMad(Multiply):
    cmatrix_source: Source = 0
    cmatrix_init_val: InitVal = 1

    def bind(self, at: Context) -> Effect:
        if not (self.m and self.k and self.n):
            return Work()
        a, b = self.left(S8, cdiv(self.k, BLOCK)), self.right(S8, cdiv(self.k, 2))
        indices = Access(Space.SPARSE, "", self.src1 // 4, BYTE, (*b.shape[:-1], BLOCK // 4))
        work = self.work(at, SparseProduct(self.m, self.k, self.n), (a, b, indices), S32, 2 * BLOCK)
        if self.k % 64:
            message = f"k is {self.k}, but the sparse product is only known to work on multiples of 64"
            return work._replace(faults=[*work.faults, Fault("suspicious-operand", message, "k")])
        return work


_EXTRA = (
    Operand("bt_addr", Pointer(Space.BT, 64, "the bias"), True, None),
    *(Operand(name, Number(0, 0), False, 0) for name in ("feat_offset", "smask_offset", "is_weight_offset")),
)
_SHORT = "m k n unit_flag k_direction_align cmatrix_source cmatrix_init_val"
_LONG = "m k n feat_offset smask_offset unit_flag k_direction_align is_weight_offset cmatrix_source cmatrix_init_val"
_CONFIG = {
    "m": (11, 0), "k": (23, 12), "n": (35, 24), "unit_flag": (56, 55), "k_direction_align": (58, 58),
    "cmatrix_source": (62, 62), "cmatrix_init_val": (63, 63),
}  # fmt: skip
_FORMS: tuple[type[Form], ...] = (
    Mad,
    *(
        overload(Mad, f"dst src0 src1 {rest}", *_EXTRA)
        for rest in (f"bt_addr {_SHORT}", _LONG, f"bt_addr {_LONG}", "m k n cmatrix_init_val")
    ),
    overload(Mad, "dst src0 src1 config", config=_CONFIG),
)
INSTRUCTIONS = (
    Instruction(
        "mad", _FORMS, Pipe.M, (AIC,),
        "C = start + A * B, with A (m x k) in zZ, B (k x n) in nZ and C in zN, each packed for these very sizes. "
        "With m = 1, A is a plain vector. Integer sums saturate. CTRL[46] rounds f32 inputs to 11 fraction bits "
        "(HF32), with ties away from zero under CTRL[47]. When (m / 16) * (n / 16) < 10, the next mad on the same "
        "bytes needs pipe_barrier PIPE_M",
        "mad.f32.f16 0, 0, 0, 32, 64, 48, 0, 0, 0, 1", ((F32, F16), (F32, BF16), (F32,), (S32, S8)),
        inferred=(
            "Each step of 32 bytes of k is summed with the accumulator in f64 and rounded once to f32, so silicon may "
            "differ in the last bits. Products that sum to zero give +0.",
            "Within a step, neighbouring products are added in pairs, then the pairs in turn, then the accumulator.",
            "L0C keeps infinities and NaN whatever CTRL[48] says (the sources disagree).",
            "Whole fractals count for races and bounds, and the cells of C outside m x n become undefined.",
            "CTRL[47] breaks ties away from zero, as pto-isa's test on A2 has it (its name suggests towards zero).",
            "The fractals of an 8-bit B have 16 columns even when n <= 4 (the sanitizer alone narrows them).",
            "CTRL[51], the order in which the fractals of C are produced, changes neither values nor time.",
            "A large mad acts as if a barrier on M followed it (documented for a chain of equal shapes).",
            "k_direction_align is ignored for types other than f32, and the reserved unit_flag 1 acts as 0.",
        ),
    ),
    Instruction(
        "mad_s4", _FORMS, Pipe.M, (AIC,), "as mad, from s4 (the even element in a byte's low half) to s32; k is even",
        "mad_s4 0, 0, 0, 32, 128, 48, 0, 0, 0, 1",
    ),
    Instruction(
        "mad_sp", (SparseMad,), Pipe.M, (AIC,),
        "as mad.s32.s8, with a B from load_cbuf_to_cb_sp that keeps 2 of every 4 values along k. With indices u and "
        "v, rows 2g and 2g + 1 of it stand for rows 4g + u and 4g + 1 + v. There is no matrix-vector mode",
        "mad_sp 0, 0, 0, 32, 64, 32, 0, 0, 1",
        inferred=(
            "A k that is no multiple of 64 draws a warning, and what lies beyond it is left out.",
            "The undocumented index 3 selects row 4g + 3 as u, and nothing as v.",
        ),
    ),
)  # fmt: skip
