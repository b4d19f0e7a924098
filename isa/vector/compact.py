"""Compaction: keep some lanes, and pack them."""

from collections.abc import Hashable, Sequence
from typing import Annotated

import numpy as np

from ..dtypes import U8, U16, U32, Array
from ..effects import Dependent, Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Pointer, bits, each, require_aligned
from ..machine import Space
from .compare import unpacked
from .forms import B16, B32, BLOCK_STRIDE, BlockStride8, RepeatStride8, RepeatStride16, Ub, constant, cost, define, raw
from .lanes import BLOCK, REPEAT, Run, by_lane, element_count, lay_out, unmasked, untouched, vector
from .registers import RSVD_CNT, register
from .repeats import Overlap, gravest, judge

MOST_LANES = 1 << 24
"""In one instruction. UB holds far fewer, so only sources with strides of 0 get further."""
_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}
"""The first lane that is kept, and the step to the next."""

Bits = Annotated[int, Pointer(Space.UB, about="one bit for each lane, at a multiple of 32; for pattern_mode 0 only")]
Pattern = Annotated[int, bits(3, "0 by the bits at src1; 1, 2 even or odd lanes; 3 to 6 every fourth; 7 all")]
BitsStride = Annotated[int, bits(8, "32-byte blocks from one repeat's bits to the next one's")]


class Compact(Form):
    dst: Ub
    src0: Ub
    src1: Bits
    repeat: Annotated[int, bits(16, "repeats, in either mask mode")] = 1
    src0_block_stride: BlockStride8 = 1
    pattern_mode: Pattern = 0
    src0_repeat_stride: RepeatStride16 = None
    src1_repeat_stride: BitsStride = 0

    def bind(self, at: Context) -> Effect:
        return Compaction(self, at, element_count(at)).bind()


class OldCompact(Form):
    dst: Ub
    src0: Ub
    src1: Bits
    repeat: Annotated[int, bits(8, "repeats, in either mask mode")] = 1
    dst_block_stride: Annotated[int, bits(8, "unused")] = 1
    src0_block_stride: Annotated[int, bits(8, BLOCK_STRIDE)] = 1
    pattern_mode: Pattern = 0
    dst_repeat_stride: Annotated[int, bits(8, "unused")] = 8
    src0_repeat_stride: RepeatStride8 = None
    src1_repeat_stride: BitsStride = 0

    def bind(self, at: Context) -> Effect:
        return Compaction(self, at, None).bind()


class Compaction:
    """One step serves all repeats: none may read what an earlier one wrote."""

    def __init__(self, form: Compact | OldCompact, at: Context, count: int | None) -> None:
        self.form, self.at, self.dtype = form, at, raw(at.types[0]).storage
        lanes = REPEAT // self.dtype.itemsize
        self.run = Run(0, form.repeat, lanes if count is None else count)
        self.source = vector(form, "src0", self.dtype, lanes)
        price = cost("vreducev2", at.types[0], unmasked(form.repeat, self.run.width), (self.source,))
        self.price = price._replace(repeats=form.repeat * -(-self.run.width // lanes))
        self.count = register(RSVD_CNT, "<u8", 1)

    def bind(self) -> Effect:
        form, run = self.form, self.run
        if not form.pattern_mode:
            require_aligned("src1", form.src1, BLOCK)
        if not run.elements:
            pointers = ("dst", "src0") if form.pattern_mode else ("dst", "src0", "src1")
            return Work((), self.price, [untouched(operand, getattr(form, operand)) for operand in pointers])
        values = self.values()
        return self._by_pattern(values) if form.pattern_mode else self._by_bits(values)

    def values(self) -> Access:
        run, source = self.run, self.source
        if run.width >= source.per_block:  # whole blocks need no array of lanes, so any number is quick to check
            self.at.check(lay_out(run._replace(width=run.width - run.width % source.per_block), (source,))[0])
        self.require_few_lanes()
        return lay_out(run, (source,))[0]

    def choices(self) -> Access:
        return self.run.grouped(8).access("src1", self.form.src1, U8.storage, BLOCK * self.form.src1_repeat_stride)

    def require_few_lanes(self) -> None:
        if self.run.elements > MOST_LANES:
            message = f"the mask and repeat ask for {self.run.elements} elements; the limit is {MOST_LANES}"
            raise Fault("operand-range", message, "repeat", "in counter mode the mask is an element count")

    def _by_pattern(self, values: Access) -> Work:
        first, step = _PATTERNS[self.form.pattern_mode]
        width, kept = self.run.width, len(range(first, self.run.width, step))

        def keep(lanes: Array) -> Array:
            return by_lane(lanes, width)[..., first::step]

        write = Access(Space.UB, "dst", self.form.dst, self.dtype, (self.run.repeats, kept))
        self.at.check(write)
        count = constant(self.count, self.run.repeats * kept)
        if not kept:
            return Work((count,), self.price, (values, write))
        move = Step((values,), write, keep, spread=lambda marks, values: keep(marks[0]))
        return Work((count, move), self.price, (), self._overlaps(write, (values,), step))

    def _by_bits(self, values: Access) -> Dependent:
        form, run, width = self.form, self.run, self.run.width
        choices = self.choices()
        reads = (values, choices)
        self.at.check(values)
        furthest = Access(Space.UB, "dst", form.dst, self.dtype, (run.elements,))
        may_overlap = any(furthest.overlaps(read) for read in reads)

        def decide(packed: Array) -> Hashable:
            """How many lanes are kept: in each repeat only if that matters, so that more cores agree."""
            kept = unpacked(packed, width)
            return tuple(kept.sum(1).tolist()) if may_overlap else (int(np.count_nonzero(kept)),)

        def keep(lanes: Array, packed: Array) -> Array:
            kept: Array = by_lane(lanes, width)[unpacked(packed, width)].reshape(len(lanes), -1)
            return kept

        def spread(marks: Sequence[Array], arrays: Sequence[Array]) -> Array:
            # An undefined bit moves whatever is kept after it.
            so_far = np.maximum.accumulate(marks[1].reshape(len(marks[1]), -1), 1).reshape(marks[1].shape)
            return keep(np.maximum(by_lane(marks[0], width), so_far.repeat(8, -1)[..., :width]), arrays[1])

        def build(counts: tuple[int, ...]) -> Work:
            total = np.array([[sum(counts)]], np.uint64)
            count = Step((choices,), self.count, lambda _: total, spread=lambda m, _: m[0].max((1, 2))[:, None])
            write = Access(Space.UB, "dst", form.dst, self.dtype, (sum(counts),))
            if write.is_empty:
                return Work((count,), self.price, (values, write))
            self.at.check(write)
            faults = self._overlaps(self._by_repeat(np.array(counts)), reads) if may_overlap else []
            return Work((count, Step(reads, write, keep, spread=spread)), self.price, (), faults)

        return Dependent((choices,), decide, build, produces=True)

    def _by_repeat(self, counts: Array) -> Access:
        """What each repeat writes."""
        places = np.arange(counts.max())
        index = ((counts.cumsum() - counts)[:, None] + places) * self.dtype.itemsize
        return Access.scattered(Space.UB, "dst", self.form.dst, self.dtype, index, places < counts[:, None])

    def _overlaps(self, write: Access, reads: Sequence[Access], step: int = 1) -> list[Fault]:
        """One lane in `step` is kept. Where bits choose, those kept count as the first lanes: the worst case."""
        rules = [Overlap.IN_PLACE if read.offset == self.form.dst else Overlap.USUAL for read in reads]
        lanes = {"dst": step, "src1": 8}
        return gravest(judge([write], [read], rule, lanes)[0] for read, rule in zip(reads, rules, strict=True))


INSTRUCTIONS = (
    define(
        "vreducev2", Compact, B16 + B32,
        "append the lanes of src0 that the pattern keeps to dst, with no gaps, and count them in RSVD_CNT. The mask "
        "is ignored, but in counter mode it is the number of elements in each repeat",
        "0, 512, 0, 2, 1, 1, 8, 0", None, "With no repeat or a count of 0, RSVD_CNT keeps its value.",
        f"One instruction may look at {MOST_LANES} lanes at most; that limit is the emulator's.",
    ),
    define(
        "vreduce", OldCompact, each(U16, U32), "the older spelling of vreducev2, which has no counter mode",
        "0, 512, 0, 2, 1, 1, 1, 8, 8, 0", None, "It acts as vreducev2 in normal mode; the dst strides are ignored.",
    ),
)  # fmt: skip
