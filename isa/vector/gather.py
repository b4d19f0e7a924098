"""Gathers of elements and of blocks. `src` holds u32 byte offsets, and `offset_addr` is the table's address."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..costs import VectorCost
from ..dtypes import U32, Array
from ..effects import Dependent, Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Pointer, bits, require_aligned
from ..machine import Space
from .forms import B16, B32, BlockStride8, Repeat, RepeatStride12, Ub, cost, define, raw
from .lanes import BLOCK, REPEAT, Run, masked, stride_warnings, unmasked, untouched, vector
from .repeats import Overlap, in_order, judge

Offsets = Annotated[int, Pointer(Space.UB, BLOCK, "packed u32 offsets into the table, in bytes")]


class Gather(Form):
    dst: Ub
    src: Offsets
    offset_addr: Annotated[int, Pointer(Space.UB, about="the table, at a multiple of the element size")]
    dst_repeat_stride: RepeatStride12 = None
    repeat: Repeat = 1

    def bind(self, at: Context) -> Effect:
        dtype = raw(at.types[0]).storage
        require_aligned("offset_addr", self.offset_addr, dtype.itemsize)
        lanes = REPEAT // dtype.itemsize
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
    """Each of a repeat's `lanes` has one offset, and fetches an equal share of its 256 bytes."""
    if not runs:
        return Work((), price, [untouched(name, getattr(form, name)) for name in ("dst", "src", "offset_addr")])
    size = REPEAT // lanes
    offsets = [run.access("src", form.src, U32.storage, 4 * lanes) for run in runs]
    for access in (*offsets, *writes):
        at.check(access)
    rule = Overlap.IN_PLACE if size == 4 and form.dst == form.src else Overlap.USUAL
    # A block is written as several elements, all after its one offset has been read.
    misplaced, _ = judge(writes, offsets, rule) if size < BLOCK else judge([_whole_blocks(writes[0])], offsets, rule)
    faults = [*([misplaced] if misplaced else []), *warnings]

    def decide(*arrays: Array) -> tuple[bytes, ...]:
        used = (a if run.enabled is None else a * run.enabled for a, run in zip(arrays, runs, strict=True))
        return tuple(array.tobytes() for array in used)

    def build(decision: tuple[bytes, ...]) -> Work:
        steps = []
        for run, write, data in zip(runs, writes, decision, strict=True):
            index = np.frombuffer(data, np.uint32).reshape(run.repeats, run.width).astype(np.int64)
            if (index % size).any():
                repeat, lane = np.argwhere(index % size)[0]
                message = (
                    f"offset {(run.first + repeat) * lanes + lane} is {index[repeat, lane]}, no multiple of {size}"
                )
                raise Fault("misaligned", message, "src", "offsets count bytes")
            if size > write.dtype.itemsize:
                index = index[..., None] + np.arange(0, size, write.dtype.itemsize)
            table = Access.scattered(Space.UB, "offset_addr", form.offset_addr, write.dtype, index, write.lanes)
            steps.append(Step((table,), write))
        work = in_order(at, steps, {"offset_addr": Overlap.NONE})
        return Work(work.steps, price, [*work.touches, *offsets], [*work.faults, *faults])

    return Dependent(tuple(offsets), decide, build, addresses=True)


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
