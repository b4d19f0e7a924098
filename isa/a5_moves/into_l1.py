"""Copies from GM to L1 that change the layout: into fractals from rows or from columns, and with padded channels."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from ..copy.blocks import LoadL1
from ..dtypes import Types, field
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, Packing, bits
from ..lanes import element_size
from ..machine import AIC, CoreSpec, Pipe, Space
from ..mode import Setting
from ..patterns import BLOCK, BYTE, L1, UNSIGNED, WHOLE_BLOCK, Gm, Sid, cdiv, fill, require, self_overlap, setter
from .bursts import ANY_TYPE, CacheControl, through_l2

NZ_PARA = Setting("mte2_nz_para")
SMALL_LINE = 4
"""Elements in a row of the result with small_c0."""
PACKINGS = {
    "nz_para": Packing({"matrices": (15, 0), "n_stride": (31, 16), "c0_stride": (47, 32), "matrix_stride": (63, 48)})
}


class FromRows(Form):
    by_columns: ClassVar[bool] = False
    dst: L1
    src: Gm
    sid: Sid = 0
    src_stride: Annotated[int, bits(40, "bytes from row to row in GM")]
    l2_cache_ctl: CacheControl = 0
    n_value: Annotated[int, bits(16, "rows of each matrix")]
    d_value: Annotated[int, bits(21, "columns of each matrix")]
    src_matrix_stride: Annotated[int, bits(40, "bytes from matrix to matrix in GM")] = 0
    small_c0: Annotated[int, bits(1, "1, with at most 4 columns: a row takes 4 elements of L1 instead of a block")] = 0

    def bind(self, at: Context) -> Effect:
        if not (self.n_value and self.d_value):
            return Work()
        word, size = at.mode[NZ_PARA], element_size(at.types)
        count, row, column, matrix = (field(word, low + 15, low) for low in (0, 16, 32, 48))
        if not count:
            message, help = "the number of matrices is 0, so nothing is copied", "give it first, with set_mte2_nz_para"
            return Work(faults=[Fault("suspicious-operand", message, help=help)])
        line = BLOCK // size
        if self.small_c0 and self.d_value <= SMALL_LINE:
            require(row == 1, "small_c0", f"small_c0 is emulated only with an n_stride of 1, and it is {row}")
            line = SMALL_LINE
        pitches = (BLOCK * matrix, size * line * row, BLOCK * column)
        shape = (count, self.n_value, cdiv(self.d_value, line), size * line)
        written = Access(Space.L1, "dst", self.dst, BYTE, shape, (*pitches, 1))
        at.check(written)
        faults = self_overlap(written, "dst", "the strides of set_mte2_nz_para must keep rows and matrices apart")
        runs, length = (self.d_value, self.n_value) if self.by_columns else (self.n_value, self.d_value)
        src = Access(
            Space.GM, "src", 0, BYTE, (count, runs, size * length), (self.src_matrix_stride, self.src_stride, 1)
        )
        return Work(self._steps(written, size), through_l2("to_l1", src, self.l2_cache_ctl), faults=faults)

    def _steps(self, written: Access, size: int) -> list[Step]:
        line, rows, pitches = written.shape[-1] // size, written.shape[:2], written.strides[:3]
        down, across = (size, self.src_stride) if self.by_columns else (self.src_stride, size)

        def move(first: int, lines: int, width: int) -> Step:
            element, shape = UNSIGNED[size], (*rows, lines, width)
            if across == size and size * width == BLOCK:
                element, shape = WHOLE_BLOCK, (*rows, lines, 1)
            strides = (self.src_matrix_stride, down, across * line, across)
            src = Access(Space.GM, "src", across * line * first, element, shape, strides)
            return Step(
                (src,), Access(Space.L1, "dst", self.dst + pitches[2] * first, element, shape, (*pitches, size))
            )

        whole, tail = divmod(self.d_value, line)
        steps = [move(0, whole, line)] if whole else []
        if tail:
            start, shape = self.dst + pitches[2] * whole + size * tail, (*rows, 1, size * (line - tail))
            steps += [move(whole, 1, tail), fill(Access(Space.L1, "dst", start, BYTE, shape, written.strides), 0)]
        return steps


class FromColumns(FromRows):
    by_columns = True
    src_stride: Annotated[int, bits(40, "bytes from column to column in GM")]


class Strided(Form):
    dst: L1
    src: Gm
    sid: Sid = 0
    n_burst: Annotated[int, bits(17, "bursts")] = 1
    len_burst: Annotated[int, bits(17, "blocks of 32 bytes")]
    pad_mode: Annotated[int, Number(0, 8, "as for copy_gm_to_cbuf")] = 0
    l2_cache_ctl: CacheControl = 0
    src_stride: Annotated[int | None, bits(36, "blocks from start to start; by default len_burst")] = None
    dst_stride: Annotated[int | None, bits(17, "blocks from start to start; by default len_burst")] = None

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        LoadL1.check_constants(known, types, core)

    def bind(self, at: Context) -> Effect:
        src_gap, dst_gap = (0 if it is None else it - self.len_burst for it in (self.src_stride, self.dst_stride))
        work = LoadL1(**vars(self), src_gap=src_gap, dst_gap=dst_gap).bind(at)
        assert isinstance(work, Work)
        if not work.steps:
            return work
        at.check(work.steps[0].write)
        return work._replace(faults=self_overlap(work.steps[0].write, "dst_stride", "it counts from start to start"))


_SMALL = "With small_c0 the rows are packed, and the rest of the last block is left alone."
INSTRUCTIONS = (
    Instruction(
        "copy_gm_to_cbuf_multi_nd2nz", (FromRows,), Pipe.MTE2, (AIC,),
        "copy row-major matrices from GM to L1, cutting each row into blocks that land where set_mte2_nz_para says. "
        "Zeros fill a row's last block; no rows are added",
        ".workspace w, f16, 30, 70\nset_mte2_nz_para nz_para(1, 1, 32)\n"
        "copy_gm_to_cbuf_multi_nd2nz.f16 0, w, 0, 140, 0, 30, 70, 0, 0", ANY_TYPE[1:], inferred=(_SMALL,),
    ),
    Instruction(
        "copy_gm_to_cbuf_multi_dn2nz", (FromColumns,), Pipe.MTE2, (AIC,),
        "as copy_gm_to_cbuf_multi_nd2nz, from column-major matrices",
        ".workspace w, f16, 70, 30\nset_mte2_nz_para nz_para(1, 1, 32)\n"
        "copy_gm_to_cbuf_multi_dn2nz.f16 0, w, 0, 60, 0, 30, 70, 0, 0", ANY_TYPE[1:], inferred=(_SMALL,),
    ),
    setter(
        "set_mte2_nz_para", NZ_PARA, AIC,
        "set how many matrices the two copies into fractals move [15:0], and the blocks in L1 from row to row [31:16], "
        "from a block of a row to its next [47:32], and from matrix to matrix [63:48]", "nz_para(1, 1, 32)",
        "It starts at 0, with which a copy moves nothing and draws a warning.",
    ),
    Instruction(
        "copy_gm_to_cbuf_v2", (Strided,), Pipe.MTE2, (AIC,), "as copy_gm_to_cbuf, with strides in the place of gaps",
        ".workspace w, u8, 256\ncopy_gm_to_cbuf_v2 0, w, 0, 2, 3, PAD_NONE, 0, 4, 3",
        inferred=("The strides count from start to start, as in the 950's other new copies.",),
    ),
)  # fmt: skip
