"""Sorting and merging, always descending and stable. A record is 8 bytes: a score at byte 0, a u32 index at byte 4."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..costs import VectorCost
from ..dtypes import U32, WORD, Array, DType, Types, field
from ..effects import Dependent, Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Bool, Context, Form, Number, Packing, Pointer, bits, require_aligned
from ..machine import CoreSpec, Space
from ..numerics.arith import ranks
from .forms import FLOATS, Ub, define, raw
from .lanes import untouched
from .registers import VMS4_SR, register
from .repeats import Overlap, in_order

RECORD = 8
GROUP = 32
"""Records that `vbitsort` sorts at a time."""
LONGEST = 4095
_FETCHED = 32
"""Records of one list that a merge holds at a time: one repeat's worth of bytes."""


class Records(NamedTuple):
    """What a merge works on."""

    dtype: DType
    size: int = RECORD
    score: int = 0
    """Which element of a record that is."""
    count_bits: int = 16
    """The width of each count in VMS4_SR."""


def sort_keys(scores: Array, dtype: DType) -> Array:
    """From the bits of scores to integers that ascend in the order of the output. Both zeros are equal."""
    values = scores.view(dtype.storage)
    keys = ranks(values)
    keys[keys == -1] = 0
    nans, limits = np.isnan(values), np.iinfo(keys.dtype)
    keys[nans] = np.where(keys[nans] < 0, limits.min, limits.max)
    return ~keys


class Sort(Form):
    dst: Ub
    src0: Annotated[int, Pointer(Space.UB, 32, "packed scores")]
    src1: Annotated[int, Pointer(Space.UB, 32, "packed u32 indices")]
    repeat: Annotated[int, bits(8, "groups of 32 records")] = 1

    def bind(self, at: Context) -> Effect:
        (dtype,) = at.types
        price = VectorCost("vbitsort", dtype, self.repeat)
        if not self.repeat:
            return Work((), price, [untouched(name, getattr(self, name)) for name in ("dst", "src0", "src1")])

        def records(scores: Array, first: Array, second: Array) -> Array:
            order = sort_keys(scores, dtype).argsort(axis=-1, kind="stable")
            return np.take_along_axis(np.stack([first, second], -1), order[..., None], 2)

        def spread(marks: Sequence[Array], values: Sequence[Array]) -> Array:
            # An undefined score could take any place in its group.
            worst: Array = np.maximum(records(values[0], marks[0], marks[1]), marks[0].max(-1)[..., None, None])
            return worst

        shape = (self.repeat, GROUP)
        scores = Access(Space.UB, "src0", self.src0, raw(dtype).storage, shape)
        indices = Access(Space.UB, "src1", self.src1, U32.storage, shape)
        write = Access(Space.UB, "dst", self.dst, U32.storage, (*shape, 2))
        step = Step((scores, indices), write, lambda scores, indices: records(scores, scores, indices), spread=spread)
        return in_order(at, [step], dict.fromkeys(("src0", "src1"), Overlap.SHUFFLES))._replace(cost=price)


def _merge_order(lists: Sequence[Array], kind: Records) -> Array:
    """The records of (..., record, element) lists in the order that they are taken, counted through all the lists.

    A record waits for those ahead of it in its list, so it ranks as the worst of them. That covers unsorted lists.
    """
    keys = [np.maximum.accumulate(sort_keys(records[..., kind.score], kind.dtype), -1) for records in lists]
    return np.concatenate(keys, -1).argsort(axis=-1, kind="stable")


def _in_merge_order(lists: Sequence[Array], order: Array) -> Array:
    return np.take_along_axis(np.concatenate(lists, -2), order[..., None], -2)


def _doubts(marks: Sequence[Array], order: Array, kind: Records) -> Array:
    """For each place in the output, the mark of any undefined score that was the head of a list by then."""
    scores = [each[..., kind.score] for each in marks]
    # Taking a record uncovers the next in its list, which has a say in all later places.
    following = [np.concatenate([each[..., 1:], np.zeros_like(each[..., :1])], -1) for each in scores]
    uncovered = np.take_along_axis(np.concatenate(following, -1), order, -1)
    at_start = np.concatenate([each[..., :1] for each in scores], -1).max(-1, keepdims=True)
    return np.maximum.accumulate(np.concatenate([at_start, uncovered[..., :-1]], -1), -1)


List = Annotated[int, Pointer(Space.UB, about="sorted records, at a multiple of 8; ignored if the list is not used")]
Length = Annotated[int, bits(16, f"records, at most {LONGEST}; ignored if the list is not used")]


class Merge(Form):
    dst: Ub
    src0: List
    src1: List
    src2: List
    src3: List
    repeat: Annotated[int, bits(8, "merges; each moves all five addresses on by the total length")] = 1
    len0: Length = 0
    len1: Length = 0
    len2: Length = 0
    len3: Length = 0
    exhausted: Bool = 0
    valid: Annotated[int, bits(4, "a bit for each list that is used: 3, 7 or 15")] = 15

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if not known.get("repeat") or "valid" not in known:
            return
        if known["valid"] not in (3, 7, 15):
            raise Fault("operand-range", f"valid is {known['valid']}, but must be 3, 7 or 15", "valid")
        for name in ("len0", "len1", "len2", "len3")[: known["valid"].bit_length()]:
            if known.get(name, 0) > LONGEST:
                raise Fault("operand-range", f"{name} is {known[name]}, but a list holds 0 to {LONGEST} records", name)

    def records(self, dtype: DType) -> Records:
        return Records(dtype)

    def bind(self, at: Context) -> Effect:
        (dtype,) = at.types
        kind = self.records(dtype)
        require_aligned("dst", self.dst, kind.size)
        used = range(self.valid.bit_length())
        starts = [self.src0, self.src1, self.src2, self.src3][: len(used)]
        lengths = [self.len0, self.len1, self.len2, self.len3][: len(used)]
        for number in used:
            require_aligned(f"src{number}", starts[number], kind.size)
        adjacent = [self.src0 + kind.size * self.len0 * number for number in range(4)]
        repeat, warnings = self.repeat, []
        if repeat > 1 and (self.exhausted or lengths != [self.len0] * 4 or starts != adjacent):
            help = "to repeat, it needs four adjacent lists of equal length, with valid 15 and exhausted 0"
            warnings.append(Fault("suspicious-operand", f"repeat is {repeat}, but it merges once", "repeat", help))
            repeat = 1

        def records(operand: str, start: int, count: int) -> Access:
            shape, strides = (repeat, count, kind.size // dtype.size), (kind.size * sum(lengths), kind.size, dtype.size)
            return Access(Space.UB, operand, start, raw(dtype).storage, shape, strides)

        lists = [records(f"src{number}", starts[number], lengths[number]) for number in used]
        reads = tuple(each for each in lists if not each.is_empty)
        idle = [each for each in lists if each.is_empty]

        def build(taken: Sequence[int]) -> Work:
            total = sum(taken)
            write, price = records("dst", self.dst, total), VectorCost("vmrgsort4", dtype, repeat * total)
            price = price._replace(refills=repeat * sum(max(count - 1, 0) // _FETCHED for count in taken))
            counts = _count_step(reads if self.exhausted else (), taken, kind)
            if write.is_empty:
                return Work([counts] if repeat else [], price, [write, *idle], warnings)
            work = in_order(at, [_merge_step(reads, write, kind)], {each.operand: Overlap.NONE for each in reads})
            return Work([counts, *work.steps], price, [*work.touches, *idle], [*work.faults, *warnings])

        def until_exhausted(*arrays: Array) -> tuple[int, ...]:
            (order,) = _merge_order(arrays, kind)
            ends = np.cumsum(lengths)
            stop = np.isin(order, ends - 1).argmax()
            return tuple(np.bincount(ends.searchsorted(order[: stop + 1], "right"), minlength=len(lengths)).tolist())

        if self.exhausted and reads:
            return Dependent(reads, until_exhausted, build, produces=True)
        return build(lengths)


def _merge_step(reads: tuple[Access, ...], write: Access, kind: Records) -> Step:
    total = write.shape[1]

    def compute(*lists: Array) -> Array:
        return _in_merge_order(lists, _merge_order(lists, kind)[..., :total])

    def spread(marks: Sequence[Array], lists: Sequence[Array]) -> Array:
        order = _merge_order(lists, kind)[..., :total]
        worst: Array = np.maximum(_in_merge_order(marks, order), _doubts(marks, order, kind)[..., None])
        return worst

    return Step(reads, write, compute, spread=spread)


def _count_step(deciding: tuple[Access, ...], taken: Sequence[int], kind: Records) -> Step:
    """VMS4_SR. Where the merge stops early, it depends on the scores of the `deciding` lists."""
    word = sum(count << kind.count_bits * number for number, count in enumerate(taken))
    counts = np.array([[word]], np.uint64).view(np.uint16)

    def spread(marks: Sequence[Array], lists: Sequence[Array]) -> Array:
        return _doubts(marks, _merge_order(lists, kind), kind)[..., sum(taken) - 1]

    return Step(deciding, register(VMS4_SR, "<u2", 4), lambda *lists: counts, spread=spread if deciding else None)


PACKINGS = {
    "merge_lengths": Packing({"len0": (15, 0), "len1": (31, 16), "len2": (47, 32), "len3": (63, 48)}),
    "merge_config": Packing({"repeat": (7, 0), "valid": (11, 8), "exhausted": (12, 12)}),
}


class PackedMerge(Form):
    counts = (7,)
    dst: Ub
    src0: List
    src1: List
    src2: List
    src3: List
    lengths: Annotated[int, Number(-(1 << 63), WORD, "len0 to len3, 16 bits each; or merge_lengths(...)")]
    config: Annotated[int, Number(-(1 << 63), WORD, "repeat | valid << 8 | exhausted << 12; or merge_config(...)")]

    def unpack(self, at: Context) -> Form:
        words = {"merge_lengths": self.lengths, "merge_config": self.config}
        fields = {
            name: field(word, *span) for key, word in words.items() for name, span in PACKINGS[key].fields.items()
        }
        return Merge(dst=self.dst, src0=self.src0, src1=self.src1, src2=self.src2, src3=self.src3, **fields)


SORT_ORDER = (
    "The two zeros are equal, and a NaN sorts first unless its sign bit is set. Then it sorts last, as pto-isa's "
    "padding needs on the chip."
)
INSTRUCTIONS = (
    define(
        "vbitsort", Sort, FLOATS,
        "sort each 32 scores, with their indices, into 32 records of 8 bytes (score at byte 0, u32 index at byte 4): "
        "descending and stable. The mask is ignored",
        "0, 512, 1024, 2", None, SORT_ORDER, "With f16, bytes 2 and 3 of a record are written as zeros.",
        "Every address needs only be a multiple of 32; one Ascend C note asks for more.",
    ),
    replace(
        define(
            "vmrgsort4", Merge, FLOATS,
            "merge up to four descending lists of records into dst, the lowest-numbered list first on a tie. With "
            "exhausted it stops after the last record of any list. VMS4_SR counts the records taken from each",
            "0, 256, 320, 384, 448, 1, 8, 8, 8, 8, 0, 15", None, SORT_ORDER,
            "Unsorted lists go through the same loop: each step takes the highest head.",
            "With f16, bytes 2 and 3 of a record are copied.",
            "Lists need only start at a multiple of 8; the C API page says 32.",
            "With exhausted it stops, as the text and pto-isa's tests say; one Ascend C listing prints a full merge. "
            "An empty list does not stop it.",
            "VMS4_SR is always set, though it is promised only with exhausted.",
            "The vendor says that repeat takes effect only for four adjacent lists of equal length, without exhausted. "
            "Otherwise one merge is done, with a warning.",
        ),
        forms=(Merge, PackedMerge),
    ),
)  # fmt: skip
