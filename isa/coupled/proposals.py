"""Sorting on the 310P and the 910A. Their record is a *proposal* of 8 elements: a box, a score, a label and 2 spare."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..costs import VectorCost
from ..dtypes import Array, DType
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import ConfigWord, Context, Form, Number, Pointer, bits
from ..machine import Space
from ..vector.forms import FLOATS, Ub, define, raw
from ..vector.lanes import untouched
from ..vector.repeats import Overlap, in_order
from ..vector.sort import SORT_ORDER, Merge, Records, sort_keys

ELEMENTS, SCORE = 8, 4
GROUP = 16
"""Proposals in a repeat."""

Proposals = Annotated[int, Pointer(Space.UB, about="proposals, at a multiple of their size; ignored if not used")]


class OnGroups(Form):
    dst: Ub
    src: Ub
    repeat: Annotated[int, bits(8, "groups of 16 proposals")] = 1

    def bind(self, at: Context) -> Effect:
        (dtype,) = at.types
        price = VectorCost(at.instruction.mnemonic, dtype, self.repeat)
        if not self.repeat:
            return Work((), price, [untouched("dst", self.dst), untouched("src", self.src)])
        return in_order(at, [self.step(dtype)], {"src": Overlap.SHUFFLES})._replace(cost=price)

    def step(self, dtype: DType) -> Step:
        raise NotImplementedError


class OnField(OnGroups):
    field: Annotated[int, Number(0, 5, "0 to 3 the box, 4 the score, 5 the label")] = SCORE

    def packed(self, operand: str, dtype: DType) -> Access:
        return Access(Space.UB, operand, getattr(self, operand), raw(dtype).storage, (self.repeat, GROUP))

    def fields(self, operand: str, dtype: DType) -> Access:
        start, size = getattr(self, operand) + self.field * dtype.size, ELEMENTS * dtype.size
        return Access(Space.UB, operand, start, raw(dtype).storage, (self.repeat, GROUP), (GROUP * size, size))


class Concat(OnField):
    def step(self, dtype: DType) -> Step:
        return Step((self.packed("src", dtype),), self.fields("dst", dtype))


class Extract(OnField):
    def step(self, dtype: DType) -> Step:
        return Step((self.fields("src", dtype),), self.packed("dst", dtype))


class SortProposals(OnGroups):
    def step(self, dtype: DType) -> Step:
        def ordered(proposals: Array, moved: Array) -> Array:
            order = sort_keys(proposals[..., SCORE], dtype).argsort(axis=-1, kind="stable")
            return np.take_along_axis(moved, order[..., None], 2)

        def spread(marks: Sequence[Array], values: Sequence[Array]) -> Array:
            # An undefined score could take any place in its group.
            worst: Array = np.maximum(ordered(values[0], marks[0]), marks[0][..., SCORE].max(-1)[..., None, None])
            return worst

        shape = (self.repeat, GROUP, ELEMENTS)
        read = Access(Space.UB, "src", self.src, raw(dtype).storage, shape)
        write = Access(Space.UB, "dst", self.dst, raw(dtype).storage, shape)
        return Step((read,), write, lambda proposals: ordered(proposals, proposals), spread=spread)


_MERGE_WORD = ConfigWord({
    "repeat": [(7, 0)], "len0": [(19, 8)], "len1": [(31, 20)], "len2": [(43, 32)], "len3": [(55, 44)],
    "exhausted": [(59, 59)], "valid": [(63, 60)],
})  # fmt: skip


class MergeProposals(Merge):
    config_words = (_MERGE_WORD,)
    dst: Annotated[int, Pointer(Space.UB, about="at a multiple of the size of a proposal")]
    src0: Proposals
    src1: Proposals
    src2: Proposals
    src3: Proposals

    def records(self, dtype: DType) -> Records:
        return Records(dtype, ELEMENTS * dtype.size, SCORE, count_bits=13)


INSTRUCTIONS = (
    define(
        "vconcat", Concat, FLOATS,
        "each packed element of src goes into one field of a proposal at dst. A proposal has 8 elements, and its "
        "other fields stay as they are. The mask is ignored",
        "0, 1024, 2, 4",
    ),
    define(
        "vextract", Extract, FLOATS, "pack one field of each proposal at src into dst. The mask is ignored",
        "0, 1024, 2, 4",
    ),
    define(
        "vbitsort", SortProposals, FLOATS,
        "sort each 16 proposals by their scores, descending and stable, also in place. The mask is ignored",
        "0, 1024, 2", None, SORT_ORDER, "The two spare elements move with their proposal.",
    ),
    define(
        "vmrgsort4", MergeProposals, FLOATS,
        "merge up to four descending lists of proposals into dst, the lowest-numbered list first on a tie. With "
        "exhausted it stops after the last proposal of any list. VMS4_SR counts those taken from each",
        "0, 1024, 1152, 1280, 1408, 1, 8, 8, 8, 8, 0, 15", None,
        "Unsorted lists, empty ones, a repeat that cannot take effect and the order of NaNs are treated as on A2.",
    ),
)  # fmt: skip
