"""The operand lists that most vector instructions share, and the work of one that goes lane by lane."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np

from ..costs import VectorCost
from ..dtypes import BF16, F16, F32, S16, S32, U16, U32, Array, DType, Types
from ..effects import Step, Work
from ..footprint import Access
from ..form import ConfigWord, Context, Data, Form, Instruction, Number, Pointer, bits, each
from ..machine import AIV, Pipe, Space
from ..mode import KEEP_INFINITY, SATURATE_INTEGERS
from ..numerics.arith import Arithmetic
from .lanes import BLOCK, Run, Vector, lay_out, stride_warnings
from .repeats import Overlap, in_order

FLOATS = each(F16, F32)
B16, B32 = each(F16, BF16, S16, U16), each(F32, S32, U32)
"""For instructions that only move bits."""

BLOCK_STRIDE = "32-byte blocks from one block of a repeat to the next"
REPEAT_STRIDE = "32-byte blocks from the start of one repeat to the next"
Ub = Annotated[int, Pointer(Space.UB, BLOCK)]
Repeat = Annotated[int, bits(8, "repeats of 256 bytes of the widest type; unused in counter mode")]
Times = Annotated[int, bits(8, "repeats, in either mask mode")]
BlockStride8 = Annotated[int, bits(8, BLOCK_STRIDE)]
BlockStride16 = Annotated[int, bits(16, BLOCK_STRIDE)]
RepeatStride8 = Annotated[int | None, bits(8, REPEAT_STRIDE)]
RepeatStride12 = Annotated[int | None, bits(12, REPEAT_STRIDE)]
RepeatStride16 = Annotated[int | None, bits(16, REPEAT_STRIDE)]
Unused = Annotated[int, Number(0, 0, "Ascend C passes it; only 0 is known")]

ZERO_BLOCK_STRIDE = (
    "A dst_block_stride of 0 acts as 1, with a warning if a second block is enabled. The vendor documents that for "
    "vgatherb and vbrcb, and elsewhere calls it undefined."
)


TWO_SOURCES_WORD = ConfigWord({
    "repeat": [(63, 56)], "dst_block_stride": [(7, 0)], "src0_block_stride": [(15, 8)],
    "src1_block_stride": [(23, 16)], "dst_repeat_stride": [(31, 24)], "src0_repeat_stride": [(39, 32)],
    "src1_repeat_stride": [(47, 40)],
})  # fmt: skip
ONE_SOURCE_WORD = ConfigWord({
    "repeat": [(63, 56)], "dst_block_stride": [(15, 0)], "src_block_stride": [(31, 16)],
    "dst_repeat_stride": [(39, 32), (55, 52)], "src_repeat_stride": [(51, 40)],
})  # fmt: skip


class TwoSources(Form):
    config_words: ClassVar[tuple[ConfigWord, ...]] = (TWO_SOURCES_WORD,)
    dst: Ub
    src0: Ub
    src1: Ub
    repeat: Repeat = 1
    dst_block_stride: BlockStride8 = 1
    src0_block_stride: BlockStride8 = 1
    src1_block_stride: BlockStride8 = 1
    dst_repeat_stride: RepeatStride8 = None
    src0_repeat_stride: RepeatStride8 = None
    src1_repeat_stride: RepeatStride8 = None


class OneSource(Form):
    config_words = (ONE_SOURCE_WORD,)
    dst: Ub
    src: Ub
    repeat: Repeat = 1
    dst_block_stride: BlockStride16 = 1
    src_block_stride: BlockStride16 = 1
    dst_repeat_stride: RepeatStride12 = None
    src_repeat_stride: RepeatStride12 = None


class SourceAndScalar(Form):
    config_words = (ONE_SOURCE_WORD,)
    dst: Ub
    src: Ub
    scalar: Annotated[int, Data(about="of the source's type")]
    repeat: Repeat = 1
    dst_block_stride: BlockStride16 = 1
    src_block_stride: BlockStride16 = 1
    dst_repeat_stride: RepeatStride12 = None
    src_repeat_stride: RepeatStride12 = None


def define(
    mnemonic: str,
    form: type[Form],
    types: tuple[Types, ...],
    summary: str,
    operands: str,
    function: Any = None,
    *inferred: str,
    setup: str = "",
    aliases: Mapping[str, Types] | None = None,
) -> Instruction:
    """An instruction of the vector pipe. Its example is `setup`, and then itself in its first type with `operands`."""
    example = setup + "".join([mnemonic, *(f".{dtype}" for dtype in types[0]), " ", operands])
    return Instruction(mnemonic, (form,), Pipe.V, (AIV,), summary, example, types, function, aliases or {}, inferred)


def raw(dtype: DType) -> DType:
    """The unsigned type that holds the bits of a 16-bit or 32-bit one."""
    return U16 if dtype.bits == 16 else U32


def arithmetic(at: Context, dtype: DType) -> Arithmetic:
    """Arithmetic in a type, as the control register has it."""
    if dtype is F32:
        return Arithmetic(dtype)
    return Arithmetic(dtype, at.mode.saturates(KEEP_INFINITY) if dtype is F16 else at.mode.ctrl_bit(SATURATE_INTEGERS))


def cost(
    timed_as: str,
    dtype: DType,
    runs: Sequence[Run],
    sources: Sequence[Vector] = (),
    dst: Vector | None = None,
    operations: int = 0,
) -> VectorCost:
    """`operations` are those on one lane."""
    if not runs:
        return VectorCost(timed_as, dtype, 0)
    width = runs[0].width
    return VectorCost(
        timed_as,
        dtype,
        runs[-1].first + runs[-1].repeats,
        tuple(source.stream(width) for source in sources if source.operand not in ("dst", "")),
        None if dst is None else dst.stream(width),
        operations and operations * sum(run.elements for run in runs),
    )


def lane_by_lane(
    form: Form,
    at: Context,
    runs: Sequence[Run],
    dst: Vector,
    sources: Sequence[Vector],
    compute: Callable[..., Array] | None,
    price: VectorCost,
    scalar: DType | None = None,
    rules: Mapping[str, Overlap] | None = None,
) -> Work:
    """Each lane of `dst` is computed from the same lane of the sources, among which `dst` may be."""
    vectors = (dst, *sources)
    if not runs:
        return Work((), price, [v.nothing() for v in vectors])
    faults = stride_warnings(form, dst, runs)
    if flat := _as_one_row(runs, vectors):
        return Work((Step(tuple(flat[1:]), flat[0], compute, scalar),), price, (), faults)
    laid = [lay_out(run, vectors) for run in runs]
    work = in_order(at, [Step(tuple(reads), write, compute, scalar) for write, *reads in laid], rules or {})
    return Work(work.steps, price, work.touches, [*work.faults, *faults])


def _as_one_row(runs: Sequence[Run], vectors: Sequence[Vector]) -> list[Access] | None:
    """The common case: all operands are contiguous, and each source is the destination or lies apart from it."""
    _, repeats, width, enabled = runs[0]
    if enabled is not None:
        return None
    count = repeats * width + (runs[1].width if len(runs) > 1 else 0)
    start, size = vectors[0].address, vectors[0].dtype.itemsize
    for v in vectors:
        itemsize = v.dtype.itemsize
        if not v.is_packed or (count > width and BLOCK * v.repeat_stride != width * itemsize):
            return None
        apart = v.address >= start + count * size or start >= v.address + count * itemsize
        if not apart and (v.address, itemsize) != (start, size):
            return None
    return [Access(Space.UB, v.operand, v.address, v.dtype, (count,), (v.dtype.itemsize,)) for v in vectors]


def constant(write: Access, *values: int) -> Step:
    """A step that writes values which are known when the instruction is bound."""
    array = np.array([values], write.dtype)
    return Step((), write, lambda: array)
