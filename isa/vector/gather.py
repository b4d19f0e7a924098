"""Gathers of elements and of blocks. `src` holds u32 byte offsets, and `offset_addr` is the table's address."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, ClassVar

import numpy as np

from ..costs import VectorCost
from ..dtypes import U8, U32, Array, DType
from ..effects import Dependent, Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Pointer, bits, require_aligned
from ..machine import Space
from .forms import B16, B32, BlockStride8, Repeat, RepeatStride12, Ub, cost, define, raw
from .lanes import BLOCK, REPEAT, Run, masked, stride_warnings, unmasked, untouched, vector
from .repeats import Overlap, in_order, judge

Offsets = Annotated[int, Pointer(Space.UB, BLOCK, "packed u32 offsets into the table, in bytes")]


def moved_lanes(dtype: DType) -> tuple[DType, int]:
    """The type whose bits a gather or a scatter moves, and how many of them make a repeat."""
    return (U8, 128) if dtype.bits == 8 else (raw(dtype), REPEAT // dtype.size)


def used_offsets(runs: Sequence[Run], *arrays: Array) -> tuple[bytes, ...]:
    used = (a if run.enabled is None else a * run.enabled for a, run in zip(arrays, runs, strict=True))
    return tuple(array.tobytes() for array in used)


def checked_offsets(operand: str, data: bytes, run: Run, lanes: int, size: int, are_short: bool = False) -> Array:
    """One run's `used_offsets` of pieces of `size` bytes, as (repeat, lane)."""
    index = np.frombuffer(data, np.uint32).reshape(run.repeats, run.width).astype(np.int64)

    def first(wrong: Array) -> str:
        repeat, lane = np.argwhere(wrong)[0]
        return f"offset {(run.first + repeat) * lanes + lane} is {index[repeat, lane]}"

    if (index % size).any():
        raise Fault("misaligned", f"{first(index % size)}, no multiple of {size}", operand, "offsets count bytes")
    if are_short and size < 4 and (index >= size << 16).any():
        raise Fault("operand-range", f"{first(index >= size << 16)}, but must be less than {size << 16}", operand)
    return index


class Gather(Form):
    has_short_indices: ClassVar[bool] = False
    """Whether a lane narrower than 32 bits reaches only 65,536 elements."""
    dst: Ub
    src: Offsets
    offset_addr: Annotated[int, Pointer(Space.UB, about="the table, at a multiple of the element size")]
    dst_repeat_stride: RepeatStride12 = None
    repeat: Repeat = 1

    def bind(self, at: Context) -> Effect:
        moved, lanes = moved_lanes(at.types[0])
        dtype = moved.storage
        require_aligned("offset_addr", self.offset_addr, dtype.itemsize)
        runs, dst = masked(at, self.repeat, lanes), vector(self, "dst", dtype, lanes)
        writes = [run.access("dst", self.dst, dtype, BLOCK * dst.repeat_stride) for run in runs]
        return _gather(self, at, runs, lanes, writes, cost("vgather", at.types[0], runs, (), dst))


class GatherBlocks(Form):
    dst: Ub
    src: Offsets
    offset_addr: Annotated[int, Pointer(Space.UB, BLOCK, "the table")]
    dst_repeat_stride: RepeatStride12 = None
    dst_block_stride: BlockStride8 = 1
    repeat: Annotated[int, bits(8, "repeats of 8 blocks")] = 1

    def bind(self, at: Context) -> Effect:
        dst, runs = vector(self, "dst", np.dtype("<u8"), BLOCK), unmasked(self.repeat, BLOCK)
        strides = (BLOCK * dst.repeat_stride, BLOCK * dst.block_stride, 8)
        writes = [Access(Space.UB, "dst", self.dst, dst.dtype, (run.repeats, 8, 4), strides) for run in runs]
        price = cost("vgatherb", at.types[0], runs, (), dst)
        return _gather(self, at, unmasked(self.repeat, 8), 8, writes, price, stride_warnings(self, dst, runs))


def _whole_blocks(write: Access) -> Access:
    return Access(Space.UB, "dst", write.offset, f"V{BLOCK}", write.shape[:2], write.strides[:2])


def _gather(
    form: Gather | GatherBlocks,
    at: Context,
    runs: Sequence[Run],
    lanes: int,
    writes: Sequence[Access],
    price: VectorCost,
    warnings: Sequence[Fault] = (),
) -> Effect:
    """Each of a repeat's `lanes` has one offset, and fetches an element or a block."""
    if not runs:
        return Work((), price, [untouched(name, getattr(form, name)) for name in ("dst", "src", "offset_addr")])
    size = writes[0].dtype.itemsize if isinstance(form, Gather) else BLOCK
    are_short = isinstance(form, Gather) and form.has_short_indices
    offsets = [run.access("src", form.src, U32.storage, 4 * lanes) for run in runs]
    for access in (*offsets, *writes):
        at.check(access)
    rule = Overlap.IN_PLACE if size == 4 and form.dst == form.src else Overlap.USUAL
    # A block is written as several elements, all after its one offset has been read.
    misplaced, _ = judge(writes, offsets, rule) if size < BLOCK else judge([_whole_blocks(writes[0])], offsets, rule)
    faults = [*([misplaced] if misplaced else []), *warnings]

    def build(decision: tuple[bytes, ...]) -> Work:
        steps = []
        for run, write, data in zip(runs, writes, decision, strict=True):
            index = checked_offsets("src", data, run, lanes, size, are_short)
            if size > write.dtype.itemsize:
                index = index[..., None] + np.arange(0, size, write.dtype.itemsize)
            table = Access.scattered(Space.UB, "offset_addr", form.offset_addr, write.dtype, index, write.lanes)
            steps.append(Step((table,), write))
        work = in_order(at, steps, {"offset_addr": Overlap.NONE})
        return Work(work.steps, price, [*work.touches, *offsets], [*work.faults, *faults])

    return Dependent(tuple(offsets), partial(used_offsets, runs), build, addresses=True)


_ALIASES = {f"{suffix[0]}.u32": suffix for suffix in B16 + B32}
_BYTES = "Offsets and offset_addr count bytes, as in all examples and code; the CCE table says elements."
_ZEROS = "vector_dup.u32 512, 0, repeat=2\npipe_barrier PIPE_V\n"
INSTRUCTIONS = (
    define(
        "vgather", Gather, B16 + B32, "each enabled lane of dst = the element at offset_addr + its offset in src",
        "0, 512, 1024, 8, 1", None, _BYTES,
        "The mask applies, although one summary table says not, and a disabled lane fetches nothing.",
        setup=_ZEROS, aliases=_ALIASES,
    ),
    define(
        "vgatherb", GatherBlocks, B16 + B32,
        "block j of repeat r of dst = the 32 bytes at offset_addr + offset 8 * r + j in src; the mask is ignored",
        "0, 512, 1024, 8, 1, 1", None, _BYTES, setup=_ZEROS, aliases=_ALIASES,
    ),
)  # fmt: skip
