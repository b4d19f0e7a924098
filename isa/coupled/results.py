"""Moves between L0C and UB. The 310P and the 910A have no fixpipe, so their vector pipe does these."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from ..costs import PathCost
from ..cube.fixpipe import ROW
from ..cube.fractals import LINES
from ..dtypes import F16, F32, S32, U64, DType, Types, field, signed
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, Pointer, bits, each, require_aligned
from ..machine import AIV, CoreSpec, Pipe, Space
from ..mode import KEEP_INFINITY
from ..patterns import BLOCK, BurstCount, Sid, Ub, require, up
from ..vector.registers import DEQSCALE
from .conversions import MODES, Conversion, Mode

CELLS = LINES * LINES
"""Elements in a fractal of L0C."""
PACKED = 2
"""The `sid` that leaves no room between rows of 8-bit results."""

L0C = Annotated[int, Pointer(Space.L0C, ROW)]
FractalGap = Annotated[int, bits(16, "fractals from the end of a burst to the start of the next")]
BlockGap = Annotated[int, bits(16, "blocks of 32 bytes from the end of a burst to the start of the next")]


def _in_l0c(operand: str, address: int, dtype: DType, shape: tuple[int, int, int, int], gap: int) -> Access:
    """`shape` counts bursts, fractals, rows and columns."""
    fractal = CELLS * dtype.size
    strides = (fractal * (shape[1] + gap), fractal, LINES * dtype.size, dtype.size)
    return Access(Space.L0C, operand, signed(address), dtype.storage, shape, strides)


def _in_ub(operand: str, address: int, dtype: DType, shape: tuple[int, int, int, int], gap: int, row: int) -> Access:
    """`row` is the bytes from one row to the next."""
    strides = (up(shape[1] * shape[2] * row, BLOCK) + BLOCK * gap, shape[2] * row, row, dtype.size)
    return Access(Space.UB, operand, signed(address), dtype.storage, shape, strides)


class MatrixToUb(Form):
    rows: ClassVar[int] = LINES
    """How many of each fractal it moves."""
    dst: Ub
    src: L0C
    sid: Annotated[
        int, bits(4, "for 8-bit results: each row fills the first (0) or second (1) half of a block, or is packed (2)")
    ] = 0
    n_burst: BurstCount = 1
    len_burst: Annotated[int, bits(16, "fractals of 16 x 16 elements")]
    src_gap: FractalGap = 0
    dst_gap: BlockGap = 0
    mode: Annotated[
        int | None, Number(0, len(MODES) - 1, "a CRMODE_ value; by default the first that fits the suffix")
    ] = None

    @classmethod
    def modes(cls, types: Types) -> dict[int, Mode]:
        return {number: mode for number, mode in enumerate(MODES) if types in mode.types}

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        number, fitting = known.get("mode"), cls.modes(types)
        if number is not None and number not in fitting:
            choices = " or ".join(mode.name for mode in fitting.values())
            message = f"mode is {MODES[number].name}, but {types[-1]} to {types[0]} needs {choices}"
            raise Fault("operand-range", message, "mode")
        if types[0].bits == 8:
            sid = known.get("sid", 0)
            require(sid <= PACKED, "sid", f"sid is {sid}, but 8-bit results need 0, 1 or 2")

    def sides(self, result: DType, source: DType, shape: tuple[int, int, int, int]) -> tuple[Access, Access]:
        row, start = LINES * result.size, self.dst
        if result.bits == 8 and self.sid != PACKED:
            row, start = BLOCK, start + LINES * self.sid
        return (
            _in_l0c("src", self.src, source, shape, self.src_gap),
            _in_ub("dst", start, result, shape, self.dst_gap, row),
        )

    def bind(self, at: Context) -> Effect:
        if not (self.n_burst and self.len_burst):
            return Work()
        result, source = at.types[0], at.types[-1]
        mode = MODES[min(self.modes(at.types)) if self.mode is None else self.mode]
        src, dst = self.sides(result, source, (self.n_burst, self.len_burst, self.rows, LINES))
        at.check(src)
        at.check(dst)
        cost = PathCost("l0c_to_ub", self.n_burst * self.len_burst * self.rows * LINES * max(source.size, result.size))
        if mode is MODES[0]:
            return Work([Step((src,), dst)], cost)
        register = at.mode.get(DEQSCALE) if mode.factor else 0
        conversion = Conversion(mode, at.types, register, result is not F16 or not at.mode.saturates(KEEP_INFINITY))
        reads = [src]
        if mode.factor and mode.from_table and register is not None:
            shape = (self.n_burst if mode.factor is U64 else 1, 1, 1, LINES)
            reads.append(Access(Space.UB, "", BLOCK * field(register, 13, 0), mode.factor.storage, shape))
        step = Step(tuple(reads), dst, conversion.compute, spread=conversion.spread, undefines=register is None)
        faults = []
        if len(reads) > 1 and reads[1].overlaps(dst):
            faults.append(Fault("overlap", "dst overlaps the factors that DEQSCALE points at", "dst"))
        return Work([step], cost, faults=faults)


class VectorToUb(MatrixToUb):
    rows = 1


class MatrixToL0C(MatrixToUb):
    dst: L0C
    src: Ub
    sid: Sid = 0
    src_gap: BlockGap = 0
    dst_gap: FractalGap = 0

    @classmethod
    def modes(cls, types: Types) -> dict[int, Mode]:
        return {number: mode for number, mode in super().modes(types).items() if not (mode.relu or mode.factor)}

    def sides(self, result: DType, source: DType, shape: tuple[int, int, int, int]) -> tuple[Access, Access]:
        return (
            _in_ub("src", self.src, source, shape, self.src_gap, LINES * source.size),
            _in_l0c("dst", self.dst, result, shape, self.dst_gap),
        )


class VectorToL0C(MatrixToL0C):
    rows = 1


class Broadcast(Form):
    dst: Annotated[int, Pointer(Space.L0C, 512, "on a multiple of 256 elements")]
    src: Ub
    n_burst: Annotated[int, bits(8, "bursts")] = 1
    len_burst: Annotated[int, bits(8, "runs of 16 elements")]
    src_gap: Annotated[int, bits(8, "blocks of 32 bytes between bursts")] = 0
    dst_gap: Annotated[int, bits(8, "fractals between bursts")] = 0

    def bind(self, at: Context) -> Effect:
        if not (self.n_burst and self.len_burst):
            return Work()
        (dtype,) = at.types
        require_aligned("dst", self.dst, CELLS * dtype.size)
        src = _in_ub("src", self.src, dtype, (self.n_burst, self.len_burst, 1, LINES), self.src_gap, LINES * dtype.size)
        dst = _in_l0c("dst", self.dst, dtype, (self.n_burst, self.len_burst, LINES, LINES), self.dst_gap)
        return Work([Step((src,), dst)], PathCost("l0c_to_ub", self.n_burst * self.len_burst * CELLS * dtype.size))


_INWARD = (*MODES[0].types, (F32, F16))
_OUTWARD = tuple(dict.fromkeys(types for mode in MODES for types in mode.types if types != (F32, F16)))
INSTRUCTIONS = (
    Instruction(
        "copy_matrix_cc_to_ubuf", (MatrixToUb,), Pipe.V, (AIV,),
        "move n_burst runs of len_burst fractals from L0C to UB, still in zN, whatever the mask. CRMODE_NONE copies, "
        "F32toF16_NONE rounds to nearest even, and NONE_RELU and F32toF16_RELU make negative values 0. The others "
        "scale by DEQSCALE. F16_MUL and S32toF16_NONE take an f16 from its bits 15:0. DEQSCALE_DEQ8, _DEQ16 and "
        "_DEQS16 take all of it: an f32 scale [31:0]; a right shift less one [35:32]; whether to shift and clamp to "
        "s16 first [36], which is all that DEQS16 does; for 8-bit results an offset [45:37] and s8 (1) or u8 (0) "
        "[46]; and ReLU [47]. Their twins with a V read 16 such words for each burst from UB at 32 * DEQSCALE[13:0], "
        "one for each column, and take ReLU from bit 15. S32toF16_DEQSCALE_SPR reads 16 f16 there",
        "copy_matrix_cc_to_ubuf.f16.f32 0, 0, 0, 2, 3, 1, 0, CRMODE_F32toF16_RELU", _OUTWARD,
        inferred=(
            "Scaling is done in f32. An 8-bit result is rounded to nearest even and clamped to -256..255 before the "
            "offset is added, as on A2, and ReLU comes before the offset.",
            "CRMODE_S32toF16_DEQSCALE_SPR uses the same 16 factors for every burst.",
            "The 910A has every mode, as in the vendor's code (the manual offers the call only on the 310P).",
        ),
    ),
    Instruction(
        "copy_vector_cc_to_ubuf", (VectorToUb,), Pipe.V, (AIV,),
        "as copy_matrix_cc_to_ubuf, but only the first row of each fractal, which is where a mad with m = 1 leaves its "
        "result. The rows are packed in UB",
        "copy_vector_cc_to_ubuf.f32 0, 0, 0, 1, 3, 0, 0, CRMODE_NONE", _OUTWARD,
    ),
    Instruction(
        "copy_matrix_ubuf_to_cc", (MatrixToL0C,), Pipe.V, (AIV,),
        "move n_burst runs of len_burst fractals from UB to L0C, as they are (CRMODE_NONE) or widened "
        "(CRMODE_F16toF32_NONE)",
        "copy_matrix_ubuf_to_cc.f32 0, 0, 0, 2, 3, 0, 1, CRMODE_NONE", _INWARD,
        inferred=("The units of the gaps, and the rate, mirror those of the move out of L0C.",),
    ),
    Instruction(
        "copy_vector_ubuf_to_cc", (VectorToL0C,), Pipe.V, (AIV,),
        "as copy_matrix_ubuf_to_cc, but from packed runs of 16 elements to the first row of each fractal",
        "copy_vector_ubuf_to_cc.f32 0, 0, 0, 1, 3, 0, 0, CRMODE_NONE", _INWARD,
    ),
    Instruction(
        "broadcast_ub_to_cc", (Broadcast,), Pipe.V, (AIV,),
        "write each run of 16 elements in UB to all 16 rows of one fractal of L0C: the bias that a mad then adds to",
        "broadcast_ub_to_cc.f32 0, 0, 2, 1, 0, 1", each(F16, F32, S32),
    ),
)  # fmt: skip
