"""Row-major matrices in GM to the fractal layout in L1."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from ..dtypes import Types
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, bits
from ..machine import AIC, CoreSpec, Pipe, Space
from ..patterns import BLOCK, BYTE, L1, WHOLE_BLOCK, Gm, Sid, cdiv, fill, require_nonzero, self_overlap, transfer, up
from .overloads import overload


class NdToNz(Form):
    size: ClassVar[int]
    """Bytes in an element."""
    dst: L1
    src: Gm
    sid: Sid = 0
    nd_num: Annotated[int, bits(12, "matrices")] = 1
    n_value: Annotated[int, Number(0, 16384, "rows of each matrix")]
    d_value: Annotated[int, bits(16, "elements copied from each row")]
    src_nd_matrix_stride: Annotated[int, bits(16, "elements from matrix to matrix in GM")] = 0
    src_d_value: Annotated[int | None, bits(16, "elements from row to row in GM, not 0; by default d_value")] = None
    dst_nz_c0_stride: Annotated[
        int | None,
        Number(0, 16384, "blocks from a block of a row to its next, not 0; by default n_value rounded up to 16"),
    ] = None
    dst_nz_n_stride: Annotated[int, Number(0, 16384, "blocks from row to row in L1, not 0")] = 1
    dst_nz_matrix_stride: Annotated[int, bits(16, "elements from matrix to matrix in L1")] = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        require_nonzero(known, "src_d_value dst_nz_c0_stride dst_nz_n_stride", "nd_num n_value d_value")

    def bind(self, at: Context) -> Effect:
        if not (self.nd_num and self.n_value and self.d_value):
            return Work()
        rows, length = (self.nd_num, self.n_value), self.size * self.d_value
        src_strides = (self.size * self.src_nd_matrix_stride, self.size * (self.src_d_value or self.d_value))
        dst_strides = (self.size * self.dst_nz_matrix_stride, BLOCK * self.dst_nz_n_stride)
        column = BLOCK * (self.dst_nz_c0_stride or up(self.n_value, 16))
        if self.nd_num > 1 and dst_strides[0] % BLOCK:
            message = f"dst_nz_matrix_stride puts the matrices {dst_strides[0]} bytes apart, not a multiple of {BLOCK}"
            raise Fault("misaligned", message, "dst_nz_matrix_stride")

        def blocks(count: int) -> Access:
            return Access(Space.L1, "dst", self.dst, WHOLE_BLOCK, (*rows, count), (*dst_strides, column))

        def in_gm(start: int, count: int) -> Access:
            return Access(Space.GM, "src", start, BYTE, (*rows, count), (*src_strides, 1))

        def in_l1(start: int, count: int) -> Access:
            return Access(Space.L1, "dst", self.dst + start, BYTE, (*rows, count), (*dst_strides, 1))

        written = blocks(cdiv(length, BLOCK))
        at.check(written)
        faults = self_overlap(written, "dst", "the three dst_nz strides must keep rows, columns and matrices apart")
        whole, tail = divmod(length, BLOCK)
        steps = []
        if whole:
            src = Access(Space.GM, "src", 0, WHOLE_BLOCK, (*rows, whole), (*src_strides, BLOCK))
            steps.append(Step((src,), blocks(whole)))
        if tail:
            steps.append(Step((in_gm(BLOCK * whole, tail),), in_l1(column * whole, tail)))
            steps.append(fill(in_l1(column * whole + tail, BLOCK - tail), 0))
        return Work(steps, transfer("to_l1", in_gm(0, length)), faults=faults)


_WORDS = {
    "xm": {
        "sid": (3, 0), "nd_num": (15, 4), "n_value": (31, 16), "d_value": (47, 32), "src_nd_matrix_stride": (63, 48),
    },
    "xt": {
        "src_d_value": (15, 0), "dst_nz_c0_stride": (31, 16), "dst_nz_n_stride": (47, 32),
        "dst_nz_matrix_stride": (63, 48),
    },
}  # fmt: skip


def _of_width(ending: str, width: int) -> Instruction:
    class Load(NdToNz):
        size = width // 8

    name = f"copy_gm_to_cbuf_multi_nd2nz_{ending}"
    return Instruction(
        name, (Load, overload(Load, "dst src xm xt", **_WORDS)), Pipe.MTE2, (AIC,),
        f"copy nd_num row-major matrices of {width}-bit elements from GM to L1, cutting each row into blocks that "
        "land dst_nz_c0_stride apart (by default the zN layout). Zeros fill a row's last block; no rows are added",
        f".workspace w, u{width}, 30, 70\n{name} 0, w, 0, 1, 30, 70, 0, 70, 32, 1, 0",
        inferred=(
            "With several matrices, dst_nz_matrix_stride must come to whole blocks. It may be 0 to 65535 (the "
            "vendor's manuals give different ranges).",
        ),
    )  # fmt: skip


INSTRUCTIONS = (_of_width("b8", 8), _of_width("b16", 16), _of_width("b32s", 32))
