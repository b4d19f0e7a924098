"""Loads of whole fractals: windows of a matrix in NZ order, transposed or not, and the scales that go with them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from ..copy.overloads import overload
from ..costs import PathCost
from ..cube.fractals import FRACTAL, L0A, L0B, LINES, LOAD_TYPES, element_type, line_elements
from ..cube.loads import Direction, pair_nibbles, stepping
from ..dtypes import E4M3, E5M2, E8M0, HIF8, DType, Types, signed
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, Pointer, bits, each
from ..machine import AIC, CoreSpec, Pipe, Space
from ..mode import Setting
from ..patterns import BLOCK, BYTE, L1, UNSIGNED, Gm, Sid, bursts, require, require_multiple, self_overlap, setter
from .bursts import CacheControl, through_l2

TYPES = (*LOAD_TYPES, *each(E4M3, E5M2, HIF8, E8M0))
SOURCE_STRIDE = Setting("the source stride of load_gm_to_cbuf_2dv2")
_APART = "dst_stride must leave room for what is written"


class Grid(NamedTuple):
    """Where the fractals of some matrices lie, in bytes."""

    space: Space
    start: int
    down: int
    """To the fractal that has the next 16 rows."""
    across: int
    """To the fractal that has the next 32 bytes of the same rows."""
    matrix: int = 0

    def rows(self, count: int) -> int:
        """The distance of rows that are a power of two apart."""
        return count // LINES * self.down + count % LINES * BLOCK

    def columns(self, count: int, dtype: DType) -> int:
        lines, rest = divmod(count, line_elements(dtype))
        return lines * self.across + rest * dtype.bits // 8


def transposed(src: Grid, dst: Grid, dtype: DType, matrices: int, rows: int, columns: int) -> Step:
    """`rows` and `columns` are the source's. Both are multiples of a fractal's longer side."""
    short, long = sorted((LINES, line_elements(dtype)))

    def down(count: int, step: int) -> tuple[int, int, int]:
        return count, src.rows(step), dst.columns(step, dtype)

    def across(count: int, step: int) -> tuple[int, int, int]:
        return count, src.columns(step, dtype), dst.rows(step)

    axes = [(matrices, src.matrix, dst.matrix), down(rows // long, long), across(columns // long, long)]
    axes += [down(long // short, short), across(long // short, short)]
    if dtype.size:
        axes += [across(short, 1), down(short, 1)]
    else:  # each byte that is written takes one half from a byte of an even row, and one from the next row
        axes += [across(short // 2, 2), across(2, 1), down(short // 2, 2)]
    shape, src_strides, dst_strides = zip(*axes, strict=True)
    element = UNSIGNED[dtype.size or 1]
    write = Access(dst.space, "dst", dst.start, element, shape, dst_strides)
    starts = (src.start,) if dtype.size else (src.start, src.start + BLOCK)
    reads = tuple(Access(src.space, "src", start, element, shape, src_strides) for start in starts)
    return Step(reads, write, None if dtype.size else pair_nibbles)


class Window(Form):
    """What the loads of a window share. Its columns of fractals are the bursts."""

    m_start: int
    k_start: int
    m_step: int
    k_step: int
    dst_stride: int | None

    def sides(self, src_stride: int) -> tuple[Access, Access]:
        length, first = FRACTAL * self.m_step, FRACTAL * (self.k_start * abs(src_stride) + self.m_start)
        dst_stride = self.m_step if self.dst_stride is None else self.dst_stride
        return (
            bursts(self, "src", self.k_step, length, FRACTAL * src_stride, first),
            bursts(self, "dst", self.k_step, length, FRACTAL * dst_stride),
        )


class LoadA(Window):
    dst: L0A
    src: L1
    m_start: Annotated[int, bits(16, "the window's first row of fractals")] = 0
    k_start: Annotated[int, bits(16, "its first column of fractals")] = 0
    m_step: Annotated[int, bits(8, "its rows of fractals")]
    k_step: Annotated[int, bits(8, "its columns of fractals")]
    src_stride: Annotated[
        int | None, Number(-(1 << 15), (1 << 16) - 1, "fractals from column to column, signed; by default m_step")
    ] = None
    dst_stride: Annotated[int | None, bits(16, "fractals from column to column; by default packed")] = None
    transpose: Annotated[int, bits(1, "1 writes the window's transpose")] = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if known.get("transpose"):
            dtype = element_type(types)
            line, when = line_elements(dtype), f"to transpose {dtype.bits}-bit elements"
            require_multiple(known, "m_step", max(line // LINES, 1), when)
            require_multiple(known, "k_step", max(LINES // line, 1), when)

    def bind(self, at: Context) -> Effect:
        if not (self.m_step and self.k_step):
            return Work()
        src, dst = self.sides(self.m_step if self.src_stride is None else signed(self.src_stride, 16))
        step = Step((src,), dst)
        if self.transpose:
            dtype = element_type(at.types)
            rows, columns = LINES * self.m_step, line_elements(dtype) * self.k_step
            pitch = BLOCK * columns if self.dst_stride is None else FRACTAL * self.dst_stride
            source, target = (
                Grid(src.space, src.offset, FRACTAL, src.strides[0]),
                Grid(dst.space, self.dst, FRACTAL, pitch),
            )
            step = transposed(source, target, dtype, 1, rows, columns)
            dst = bursts(self, "dst", rows // line_elements(dtype), BLOCK * columns, pitch)
        cost = PathCost(f"l1_to_{dst.space}", FRACTAL * self.m_step * self.k_step)
        return Work([step], cost, faults=self_overlap(dst, "dst_stride", _APART), drains=bool(self.transpose))


class LoadB(LoadA):
    dst: L0B


class FetchL1(Window):
    dst: L1
    src: Gm
    m_start: Annotated[int, bits(32, "the window's first row of fractals")] = 0
    k_start: Annotated[int, bits(32, "its first column of fractals")] = 0
    dst_stride: Annotated[int | None, bits(16, "fractals from column to column; by default packed")] = None
    m_step: Annotated[int, bits(16, "the window's rows of fractals")]
    k_step: Annotated[int, bits(16, "its columns of fractals")]
    sid: Sid = 0
    decomp_mode: Annotated[int, bits(3, "only 0 is emulated")] = 0
    l2_cache_ctl: CacheControl = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        require(not known.get("decomp_mode"), "decomp_mode", "decompression is not emulated, since it is unpublished")

    def bind(self, at: Context) -> Effect:
        if not (self.m_step and self.k_step):
            return Work()
        src, dst = self.sides(signed(at.mode[SOURCE_STRIDE], 32))
        at.check(dst)
        cost = through_l2("to_l1", src, self.l2_cache_ctl, join=True)
        return Work([Step((src,), dst)], cost, faults=self_overlap(dst, "dst_stride", _APART))


class TransposeSquares(Form):
    dst: L0B
    src: L1
    index_id: Annotated[int, bits(16, "the first fractal of src")] = 0
    repeat: Annotated[int, bits(8, "squares")] = 1
    src_stride: Annotated[int, bits(16, "fractals from square to square")]
    dst_gap: Annotated[int, bits(16, "fractals from the end of a square's first fractal to the next square")]
    addr_mode: Direction = 0
    dst_frac_gap: Annotated[int, bits(16, "fractals left between those of one square")] = 0
    src_frac_gap: Annotated[int, bits(16, "fractals skipped between those of one square")] = 0

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        dtype = element_type(at.types)
        short, side = sorted((LINES, line_elements(dtype)))
        stride = stepping(self.index_id, self.repeat, self.src_stride, self.addr_mode, "fractal")
        read, written = FRACTAL * (1 + self.src_frac_gap), FRACTAL * (1 + self.dst_frac_gap)
        src = Grid(Space.L1, signed(self.src) + FRACTAL * self.index_id, read, read, FRACTAL * stride)
        dst = Grid(Space.L0B, self.dst, written, written, FRACTAL * (1 + self.dst_gap))
        shape = (self.repeat, side // short, FRACTAL)
        fractals = Access(Space.L0B, "dst", self.dst, BYTE, shape, (dst.matrix, written, 1))
        faults = self_overlap(fractals, "dst_gap", "dst_gap counts from the end of a square's first fractal")
        cost = PathCost("transpose_l0b", FRACTAL * self.repeat * side // short)
        return Work([transposed(src, dst, dtype, self.repeat, side, side)], cost, faults=faults)


class LoadScalesA(Form):
    dst: Annotated[int, Pointer(Space.L0A_MX, BLOCK, "the address of the matrix in L0A, divided by 16")]
    src: L1
    x_start: Annotated[int, bits(16, "the first group of 16 rows of A, or of 16 columns of B")] = 0
    y_start: Annotated[int, bits(16, "the first block along k; each has the scales of 64 elements")] = 0
    x_step: Annotated[int, bits(8, "groups")]
    y_step: Annotated[int, bits(8, "blocks of each group")]
    src_stride: Annotated[int | None, bits(16, "blocks from group to group; by default y_step")] = None
    dst_stride: Annotated[int | None, bits(16, "blocks from group to group; by default y_step")] = None

    def bind(self, at: Context) -> Effect:
        if not (self.x_step and self.y_step):
            return Work()
        length = BLOCK * self.y_step
        src_pitch, dst_pitch = (length if it is None else BLOCK * it for it in (self.src_stride, self.dst_stride))
        src = bursts(self, "src", self.x_step, length, src_pitch, self.x_start * src_pitch + BLOCK * self.y_start)
        dst = bursts(self, "dst", self.x_step, length, dst_pitch)
        cost = PathCost("l1_to_mx", self.x_step * length)
        return Work([Step((src,), dst)], cost, faults=self_overlap(dst, "dst_stride", _APART))


class LoadScalesB(LoadScalesA):
    dst: Annotated[int, Pointer(Space.L0B_MX, BLOCK, "the address of the matrix in L0B, divided by 16")]


_WORDS = {
    "config0": {"m_start": (15, 0), "k_start": (31, 16), "m_step": (39, 32), "k_step": (47, 40)},
    "config1": {"src_stride": (15, 0), "dst_stride": (31, 16)},
}


def _with_twin(typed: Instruction) -> Iterator[Instruction]:
    """A load that takes a type suffix, and the one for elements of 4 bits."""
    name = f"{typed.mnemonic}_s4"
    example = typed.example.replace(f"{typed.mnemonic}.f16", name)
    yield typed
    yield Instruction(name, typed.forms, typed.pipe, (AIC,), f"as {typed.mnemonic}, for any 4-bit type", example)


def _into(name: str, window: type[LoadA], scales: type[Form], memory: str, lines: str) -> Iterator[Instruction]:
    yield from _with_twin(
        Instruction(
            name, (window, overload(window, "dst src config0 config1 transpose", **_WORDS)), Pipe.MTE1, (AIC,),
            f"move a window of m_step x k_step fractals from a matrix in L1 to {memory}. Both are in NZ order, so the "
            "fractals of a column are adjacent. A transposed window must consist of squares: m_step is even for 8-bit "
            "types and a multiple of 4 for 4-bit ones, and k_step is even for 32-bit types",
            f"{name}.f16 0, 0, 0, 1, 4, 2, 4, 4, 0", TYPES,
            inferred=(
                "A transposing load acts as if a barrier on MTE1 followed it. The vendor's samples let the next load "
                "overwrite its surplus fractals, with none between.",
            ),
        )
    )  # fmt: skip
    yield Instruction(
        f"{name}_mx", (scales,), Pipe.MTE1, (AIC,),
        f"move the e8m0 scales of a matrix in {memory} from L1 to where mad_mx finds them. A block of 32 bytes holds "
        f"two scales for each of 16 {lines}, and the blocks of those {lines} are adjacent",
        f"{name}_mx 0, 0, 0, 0, 2, 4, 4, 4",
    )  # fmt: skip


INSTRUCTIONS = (
    *_into("load_cbuf_to_ca", LoadA, LoadScalesA, "L0A", "rows"),
    *_into("load_cbuf_to_cb", LoadB, LoadScalesB, "L0B", "columns"),
    *_with_twin(
        Instruction(
            "load_cbuf_to_cb_transpose", (TransposeSquares,), Pipe.MTE1, (AIC,),
            "move repeat squares from L1 to L0B, transposing each. A square has 1 fractal of a 16-bit type, 2 of an 8- "
            "or 32-bit type, and 4 of a 4-bit type. Unlike on A2, index_id and src_stride count fractals",
            "load_cbuf_to_cb_transpose.f16 0, 0, 0, 2, 4, 3, inc, 0, 0", TYPES,
            inferred=("A 32-bit square has 2 fractals, as the vendor's library assumes (one table says 4).",),
        )
    ),
    *_with_twin(
        Instruction(
            "load_gm_to_cbuf_2dv2", (FetchL1,), Pipe.MTE2, (AIC,),
            "move a window of m_step x k_step fractals from a matrix in GM, whose columns of fractals are "
            "set_mte2_src_para apart, to L1. Both are in NZ order",
            ".workspace w, u8, 2048\nset_mte2_src_para 2\nload_gm_to_cbuf_2dv2.f16 0, w, 0, 0, 2, 2, 2, 0, 0, 0", TYPES,
        )
    ),
    setter(
        "set_mte2_src_para", SOURCE_STRIDE, AIC,
        "set the fractals from column to column in the source of load_gm_to_cbuf_2dv2, as a signed 32-bit number", "4",
        "The register starts at 0.",
    ),
)  # fmt: skip
