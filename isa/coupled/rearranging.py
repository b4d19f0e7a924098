"""Vector instructions that A2 has dropped: a scatter, padding, a transpose of any shape, and an interpolation."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, ClassVar

import numpy as np

from ..costs import VectorCost
from ..dtypes import F16, S8, U8, U32, Array
from ..effects import Dependent, Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Bool, ConfigWord, Context, Form, Instruction, Number, Pointer, bits, each, require_aligned
from ..machine import Space
from ..vector.forms import (
    B16,
    B32,
    BlockStride16,
    OneSource,
    Repeat,
    RepeatStride8,
    Ub,
    Unused,
    arithmetic,
    cost,
    define,
    raw,
)
from ..vector.gather import Offsets, checked_offsets, moved_lanes, used_offsets
from ..vector.lanes import (
    BLOCK,
    REPEAT,
    Run,
    Vector,
    by_lane,
    element_count,
    lay_out,
    masked,
    stride_warnings,
    untouched,
    vector,
)
from ..vector.repeats import Overlap, gravest, in_order, judge

B8 = each(S8, U8)


class Scatter(Form):
    has_short_indices: ClassVar[bool] = False
    offsets: Offsets
    src: Ub
    offset_addr: Annotated[int, Pointer(Space.UB, about="the table to write, at a multiple of the element size")]
    src_repeat_stride: RepeatStride8 = None
    repeat: Repeat = 1

    def bind(self, at: Context) -> Effect:
        dtype, lanes = moved_lanes(at.types[0])
        require_aligned("offset_addr", self.offset_addr, dtype.size)
        runs, src = masked(at, self.repeat, lanes), vector(self, "src", dtype.storage, lanes)
        price = cost("vgather", dtype, runs, (src,))
        if not runs:
            return Work((), price, [untouched(it, getattr(self, it)) for it in ("offsets", "src", "offset_addr")])
        offsets = [run.access("offsets", self.offsets, U32.storage, 4 * lanes) for run in runs]
        reads = [lay_out(run, (src,))[0] for run in runs]
        for access in (*offsets, *reads):
            at.check(access)

        def build(decision: tuple[bytes, ...]) -> Work:
            writes, places = [], []
            for run, read, data in zip(runs, reads, decision, strict=True):
                index = checked_offsets("offsets", data, run, lanes, dtype.size, self.has_short_indices)
                writes.append(
                    Access.scattered(Space.UB, "offset_addr", self.offset_addr, read.dtype, index, read.lanes)
                )
                places.append((index if run.enabled is None else index[:, run.enabled]).ravel())
                at.check(writes[-1])
            faults = _repeated(np.concatenate(places))
            for sources in (reads, offsets):
                if any(write.overlaps(source) for write in writes for source in sources):
                    name = sources[0].operand
                    message = f"the scatter writes over {name}, which it may not have read by then"
                    faults.append(Fault("overlap", message, name, "write to another buffer"))
            return Work(
                [Step((read,), write) for read, write in zip(reads, writes, strict=True)], price, offsets, faults
            )

        return Dependent(tuple(offsets), partial(used_offsets, runs), build, addresses=True)


class PackedScatter(Scatter):
    config_words = (ConfigWord({"offset_addr": [(31, 0)], "src_repeat_stride": [(47, 40)], "repeat": [(63, 56)]}),)


def _repeated(offsets: Array) -> list[Fault]:
    distinct, counts = np.unique(offsets, return_counts=True)
    if len(distinct) == len(offsets):
        return []
    message = f"{counts.max()} lanes have the offset {distinct[counts.argmax()]}, and it is unknown whose value stays"
    return [Fault("overlap", message, "offsets", "give each lane an offset of its own, or mask the others")]


class Pad(OneSource):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0
    pad_mode: Annotated[int, Number(0, 2, "0 repeats the edge, 1 mirrors the block, 2 mirrors it about the edge")] = 0
    right: Bool = 0

    def bind(self, at: Context) -> Effect:
        dtype = raw(at.types[0])
        lanes = REPEAT // dtype.size
        runs = masked(at, self.repeat, lanes)
        dst, src = vector(self, "dst", dtype.storage, lanes), vector(self, "src", dtype.storage, lanes)
        price = cost("vpadding", dtype, runs, (src,), dst)
        if not runs:
            return Work((), price, (dst.nothing(), src.nothing()))
        rule = Overlap.IN_PLACE if self.dst == self.src else Overlap.SHUFFLES
        work = in_order(at, [self._step(run, dst, src) for run in runs], {"src": rule})
        return work._replace(cost=price, faults=[*work.faults, *stride_warnings(self, dst, runs)])

    def _step(self, run: Run, dst: Vector, src: Vector) -> Step:
        """The mask is the destination's alone, so each block that has an enabled lane is read whole."""
        size, blocks = src.per_block, run.grouped(src.per_block).split(src.per_block)
        (read,), (write,) = lay_out(blocks, (src,)), lay_out(run, (dst,))
        lane = np.arange(write.shape[1] if len(write.shape) == 2 else blocks.width)
        places = self._places(size)[lane % size]
        is_zero, origins = (places < 0) | (places == size), lane - lane % size + places % size

        def padded(values: Array) -> Array:
            moved = by_lane(values, blocks.width)[..., origins]
            moved[..., is_zero] = 0
            return moved.reshape(-1, *write.shape)

        return Step((read,), write, padded, spread=lambda marks, values: padded(marks[0]))

    def _places(self, size: int) -> Array:
        """Where in its block each lane finds its value. One that is outside it gets 0."""
        if self.pad_mode == 0:
            return np.full(size, size - 1 if self.right else 0)
        mirrored = np.arange(size)[::-1]
        if self.pad_mode == 1:
            return mirrored
        return mirrored - 1 if self.right else mirrored + 1


class TransposeImage(Form):
    dst: Ub
    src: Ub
    pixels: Annotated[int, bits(12, "height times width, which must fill whole blocks")]
    channels: Annotated[int, bits(12)]
    to_planes: Bool = 0

    def bind(self, at: Context) -> Effect:
        dtype, _ = moved_lanes(at.types[0])
        size = dtype.size
        if self.pixels * size % BLOCK:
            message = f"pixels is {self.pixels}, but a channel must fill whole blocks of {BLOCK // size} elements"
            raise Fault("operand-range", message, "pixels")
        price = VectorCost("v4dtrans", dtype, -(-self.pixels * self.channels * size // REPEAT))
        if not price.repeats:
            return Work((), price, [untouched("dst", self.dst), untouched("src", self.src)])
        rows, columns = (self.channels, self.pixels) if self.to_planes else (self.pixels, self.channels)
        write = Access(Space.UB, "dst", self.dst, dtype.storage, (1, rows, columns))
        read = Access(Space.UB, "src", self.src, dtype.storage, write.shape, (write.strides[0], size, rows * size))
        return in_order(at, [Step((read,), write)], {"src": Overlap.NONE})._replace(cost=price)


class Interpolate(Form):
    dst: Ub
    src0: Annotated[int, Pointer(Space.UB, BLOCK, "packed u32 addresses of blocks in UB, 8 for each term")]
    src1: Annotated[int, Pointer(Space.UB, BLOCK, "packed weights")]
    terms: Annotated[int, Number(1, 255, "those in each sum")]
    weighs_blocks: Annotated[int, bits(1, "whether each block has a weight, and not each term")]
    dst_block_stride: BlockStride16
    dst_offset: Annotated[int, bits(16, "elements from one sum to the next: whole blocks, and at least 128")]
    sums: Annotated[int, Number(1, 255)]

    def bind(self, at: Context) -> Effect:
        if element_count(at) is not None:
            raise Fault("operand-range", "vbi has no counter mode", help="put set_mask_norm before it")
        if self.sums > 1 and (self.dst_offset < 128 or self.dst_offset % 16):
            message = f"dst_offset is {self.dst_offset}, but must be a multiple of 16 from 128 on"
            raise Fault("operand-range", message, "dst_offset")
        runs = masked(at, self.sums, 128)
        price = VectorCost("vbi", F16, self.sums * self.terms)
        if not runs:
            return Work((), price, [untouched(it, getattr(self, it)) for it in ("dst", "src0", "src1")])
        (run,) = runs
        dst = vector(self, "dst", F16.storage, 128)._replace(repeat_stride=self.dst_offset // 16)
        (write,) = lay_out(run, (dst,))
        # A term is a repeat of its own as far as the sources go.
        blocks = run.grouped(16)._replace(repeats=self.sums * self.terms)
        addresses = blocks.access("src0", self.src0, U32.storage, 4 * 8)
        if self.weighs_blocks:
            weights = blocks.access("src1", self.src1, F16.storage, 2 * 8)
        else:
            weights = Access(Space.UB, "src1", self.src1, F16.storage, (blocks.repeats, 1))
        for access in (write, addresses, weights):
            at.check(access)
        unit = arithmetic(at, F16)

        def summed(terms: Array, add: Callable[[Array, Array], Array]) -> Array:
            terms = terms.reshape(len(terms), self.sums, self.terms, -1)
            total = terms[:, :, 0]
            for number in range(1, self.terms):
                total = add(terms[:, :, number], total)
            return (total[..., : run.width] if len(write.shape) == 2 else total).reshape(-1, *write.shape)

        def compute(values: Array, factors: Array) -> Array:
            return summed(unit.multiply(values, factors[..., None]), unit.add)

        def spread(marks: Sequence[Array], values: Sequence[Array]) -> Array:
            return summed(np.maximum(marks[0], marks[1][..., None]), np.maximum)

        def build(decision: tuple[bytes, ...]) -> Work:
            index = checked_offsets("src0", decision[0], blocks, 8, BLOCK)[..., None] + np.arange(0, BLOCK, 2)
            lanes = run.padded(16 * blocks.width).reshape(1, -1, 16)
            values = Access.scattered(Space.UB, "", 0, F16.storage, index, lanes)
            at.check(values)
            overlaps = gravest(judge([write], [read], Overlap.NONE)[0] for read in (values, addresses, weights))
            faults = [*overlaps, *stride_warnings(self, dst, runs)]
            return Work((Step((values, weights), write, compute, spread=spread),), price, (addresses,), faults)

        return Dependent((addresses,), partial(used_offsets, (blocks,)), build, addresses=True)


def scatter(form: type[Scatter], with_bytes: bool) -> Instruction:
    types = B16 + B32 + (B8 if with_bytes else ())
    return define(
        "vscatter", form, types, "the element at offset_addr + a lane's offset = that lane of src, if it is enabled",
        "512, 0, 1024, 8, 1", None,
        "Equal offsets are an error, since the vendor calls their result unpredictable. So is a write to a source.",
        setup="vector_dup.u32 512, 0\npipe_barrier PIPE_V\nset_vector_mask 0, 1\n",
        aliases={f"u32.{suffix[0]}": suffix for suffix in types},
    )  # fmt: skip


M200 = (
    scatter(PackedScatter, with_bytes=False),
    define(
        "vpadding", Pad, B16 + B32,
        "each block of dst = what would pad the block a b ... o p of src on its left, or with right on its right. "
        "pad_mode 0: all a, or all p. 1: p o ... b a. 2: 0 p ... c b, or o n ... a 0. The mask applies to dst",
        "0, 512, repeat=2", None, "A block of which no lane is enabled is not read.",
    ),
    define(
        "v4dtrans", TransposeImage, B16 + B32 + B8,
        "transpose one image from (channel, pixel) to (pixel, channel), or back with to_planes. The mask is ignored",
        "0, 1024, 16, 3",
    ),
    define(
        "vbi", Interpolate, each(F16),
        "each repeat of dst = a sum of terms. A term is the 8 blocks at the next addresses in src0, times the next "
        "weight in src1, or each block times its own",
        "0, 512, 1024, 2, 0, 1, 128, 1", None,
        "Each product and each sum is rounded, from the first term on, as in A2's library call.",
        setup="vector_dup.u32 512, 2048\npipe_barrier PIPE_V\n",
    ),
)  # fmt: skip
