"""Loads of whole fractals into L0A, L0B and L1."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from ..copy.overloads import overload
from ..costs import PathCost
from ..dtypes import S4, Array, Types, signed
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Pointer, bits
from ..machine import AIC, CoreSpec, Pipe, Space
from ..patterns import BYTE, L1, UNSIGNED, Gm, Sid, bursts, require, self_overlap, space_of, transfer
from .fractals import FRACTAL, L0A, L0B, LOAD_TYPES, element_type

INDEX_BYTES = FRACTAL // 4
"""The 2-bit indices that go with one fractal of a sparse matrix."""

Repeat = Annotated[int, bits(8, "fractals")]
Direction = Annotated[int, bits(1, "0 (inc) adds src_stride in each repeat, 1 (dec) subtracts it")]


def stepping(first: int, repeat: int, stride: int, backwards: int, unit: str) -> int:
    """The signed source stride."""
    if backwards and (last := first - (repeat - 1) * stride) < 0:
        raise Fault("out-of-bounds", f"counting down from {unit} {first} reaches {unit} {last}, before src", "src")
    return -stride if backwards else stride


class FractalLoad(Form):
    dst: L0A
    src: L1
    base_idx: Annotated[int, bits(16, "the first fractal of src")] = 0
    repeat: Repeat = 1
    src_stride: Annotated[int, bits(16, "fractals from start to start; 0 repeats one")] = 1
    dst_gap: Annotated[int, bits(16, "fractals left between two that are written")] = 0
    sid: Sid = 0

    def sides(self, backwards: int) -> tuple[Access, Access]:
        stride = stepping(self.base_idx, self.repeat, self.src_stride, backwards, "fractal")
        return (
            bursts(self, "src", self.repeat, FRACTAL, FRACTAL * stride, FRACTAL * self.base_idx),
            bursts(self, "dst", self.repeat, FRACTAL, FRACTAL * (1 + self.dst_gap)),
        )


class LoadA(FractalLoad):
    transpose: Annotated[int, bits(1, "1 transposes each fractal; 16-bit types only")] = 0
    addr_cal_mode: Direction = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if known.get("transpose"):
            dtype, help = element_type(types), "the load_cbuf_to_*_transpose instructions take other widths"
            require(dtype.bits == 16, "transpose", f"transpose is for 16-bit types, not for {dtype}", help)

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        src, dst = self.sides(self.addr_cal_mode)
        if self.transpose:
            shape = (self.repeat, 16, 16)
            src = Access(src.space, "src", src.offset, UNSIGNED[2], shape, (src.strides[0], 2, 32))
            dst = Access(dst.space, "dst", dst.offset, UNSIGNED[2], shape, (dst.strides[0], 32, 2))
        return Work([Step((src,), dst)], PathCost(f"l1_to_{dst.space}", FRACTAL * self.repeat))


class LoadB(LoadA):
    dst: L0B


class FetchA(FractalLoad):
    src: Gm
    addr_cal_mode: Direction = 0

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        src, dst = self.sides(self.addr_cal_mode)
        return Work([Step((src,), dst)], transfer(f"to_{dst.space}", src, join=True))


class FetchB(FetchA):
    dst: L0B


class FetchL1(FetchA):
    dst: L1


_SQUARES = {
    # For each width: the fractals in a square; then the axes of one of them, with their strides in the
    # destination and in the source; then what the source advances by from one to the next.
    4: (4, (8, 2, 32), (64, 32, 1), (1, 0, 64), 8),
    8: (2, (16, 32), (32, 1), (1, 32), 16),
    16: (1, (16, 16), (32, 2), (2, 32), 0),
    32: (2, (2, 8, 8), (256, 32, 4), (512, 4, 32), 256),
}


def pair_nibbles(even_rows: Array, odd_rows: Array) -> Array:
    shift = np.array([[0], [4]], BYTE)
    paired: Array = (even_rows >> shift) & 15 | (odd_rows >> shift) << 4
    return paired


class TransposeA(Form):
    dst: L0A
    src: L1
    index_id: Annotated[int, bits(16, "the first square of src")] = 0
    repeat: Annotated[int, bits(8, "squares")] = 1
    src_stride: Annotated[int, bits(16, "squares from start to start")] = 1
    dst_gap: Annotated[
        int | None, bits(16, "fractals from the end of a square's first fractal to the next square; by default packed")
    ] = None
    addr_mode: Direction = 0
    dst_frac_gap: Annotated[int, bits(16, "fractals left between those of one square")] = 0

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        dtype, space = element_type(at.types), space_of(self, "dst")
        count, inner, dst_inner, src_inner, advance = _SQUARES[dtype.bits]
        stride = stepping(self.index_id, self.repeat, self.src_stride, self.addr_mode, "square")
        gap = count - 1 if self.dst_gap is None else self.dst_gap
        outer, pitches = (self.repeat, count), (FRACTAL * (1 + gap), FRACTAL * (1 + self.dst_frac_gap))
        element, shape = UNSIGNED[dtype.size or 1], (*outer, *inner)
        dst = Access(space, "dst", self.dst, element, shape, (*pitches, *dst_inner))
        start = signed(self.src) + FRACTAL * count * self.index_id
        strides = (FRACTAL * count * stride, advance, *src_inner)
        if dtype is S4:
            rows = tuple(Access(Space.L1, "src", start + 32 * odd, BYTE, shape, strides) for odd in (0, 1))
            step = Step(rows, dst, pair_nibbles)
        else:
            step = Step((Access(Space.L1, "src", start, element, shape, strides),), dst)
        help = f"dst_gap counts from the end of a square's first fractal, so packed output needs {count - 1}"
        faults = self_overlap(Access(space, "dst", self.dst, BYTE, (*outer, FRACTAL), (*pitches, 1)), "dst_gap", help)
        return Work([step], PathCost(f"l1_to_{space}", FRACTAL * count * self.repeat), faults=faults)


class TransposeB(TransposeA):
    dst: L0B


class LoadSparse(Form):
    dst: L0B
    src: Annotated[int, Pointer(Space.L1, 32, "the values at bits 31:0, and their indices at bits 63:32", packed=True)]
    start_id: Annotated[int, bits(16, "the first fractal of src")] = 0
    repeat: Repeat = 1

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        indices, values = divmod(self.src, 1 << 32)
        if indices % 32:
            raise Fault("misaligned", f"the indices are at {indices:#x}, which is not a multiple of 32", "src")
        size, index_size = (FRACTAL * self.repeat,), (INDEX_BYTES * self.repeat,)
        steps = [
            Step(
                (Access(Space.L1, "src", values + FRACTAL * self.start_id, BYTE, size),),
                Access(Space.L0B, "dst", self.dst, BYTE, size),
            ),
            Step(
                (Access(Space.L1, "", indices + INDEX_BYTES * self.start_id, BYTE, index_size),),
                Access(Space.SPARSE, "", self.dst // 4, BYTE, index_size),
            ),
        ]
        return Work(steps, PathCost("sparse_l0b", (FRACTAL + INDEX_BYTES) * self.repeat))


def _loads(name: str, usual: type[Form], target: str) -> tuple[Instruction, Instruction]:
    """A load that takes a type suffix, and its 4-bit twin."""
    from_gm = issubclass(usual, FetchA)
    older = overload(usual, "dst src base_idx repeat src_stride sid" + ("" if from_gm else " transpose"))
    summary = (
        f"move repeat fractals of 512 bytes from {'GM' if from_gm else 'L1'} to {target}: number base_idx + i * "
        "src_stride of src becomes number i * (1 + dst_gap) of dst"
    )
    example = ".workspace w, u8, 2048\n{} 0, w, 0, 2, 2, 0, 0, inc" if from_gm else "{} 0, 0, 0, 2, 2, 0, 0, 0, inc"
    common = (usual, older), Pipe.MTE2 if from_gm else Pipe.MTE1, (AIC,)
    return (
        Instruction(name, *common, summary, example.format(f"{name}.f16"), LOAD_TYPES),
        Instruction(f"{name}_s4", *common, f"for 4-bit data, {summary}", example.format(f"{name}_s4")),
    )


def _transposing(name: str, form: type[Form], target: str) -> Instruction:
    return Instruction(
        name, (form,), Pipe.MTE1, (AIC,),
        f"move repeat squares from L1 to {target}, transposing each. A square is 32 x 32 elements in 2 fractals for "
        "8-bit types, 16 x 16 in 1 for 16-bit types, and 16 x 16 in 2 (of 8 columns each) for 32-bit types. Fractal f "
        "of square i becomes number i * (1 + dst_gap) + f * (1 + dst_frac_gap) of dst",
        f"{name}.s8 0, 0, 0, 2, 1, 1, inc, 0", LOAD_TYPES,
    )  # fmt: skip


INSTRUCTIONS = (
    *_loads("load_cbuf_to_ca", LoadA, "L0A"),
    *_loads("load_cbuf_to_cb", LoadB, "L0B"),
    *_loads("load_gm_to_ca", FetchA, "L0A"),
    *_loads("load_gm_to_cb", FetchB, "L0B"),
    *_loads("load_gm_to_cbuf", FetchL1, "L1"),
    _transposing("load_cbuf_to_ca_transpose", TransposeA, "L0A"),
    _transposing("load_cbuf_to_cb_transpose", TransposeB, "L0B"),
    Instruction(
        "load_cbuf_to_cb_transpose_s4", (TransposeB,), Pipe.MTE1, (AIC,),
        "as load_cbuf_to_cb_transpose, for squares of 64 x 64 4-bit elements in 4 fractals",
        "load_cbuf_to_cb_transpose_s4 0, 0, 0, 2, 1, 3, inc, 0",
    ),
    Instruction(
        "load_cbuf_to_cb_sp", (LoadSparse,), Pipe.MTE1, (AIC,),
        "move repeat fractals of a compressed s8 matrix from L1 to L0B for mad_sp, and with each its 128 bytes of "
        "indices (2 bits for each value, low bits first) to a hidden store",
        "load_cbuf_to_cb_sp 0, 0 + (4096 << 32), 0, 2",
        inferred=("The address of the indices must be a multiple of 32, like any other in L1.",),
    ),
)  # fmt: skip
