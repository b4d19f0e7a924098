"""Comparisons into predicates, and the selection by one."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np

from ..dtypes import Array, DType
from ..form import Context, Data, Instruction
from ..lanes import (
    Compute,
    Flow,
    Gate,
    LaneForm,
    LaneStep,
    PredicateIn,
    PredicateOut,
    VectorIn,
    VectorOut,
    element_size,
)
from ..numerics.arith import to_f32
from .common import define, live
from .lanewise import ANY_BITS, NUMBERS, as_predicate, filled, gated, lowest_bits, quiet


def _comparing(at: Context, inputs: tuple[str, ...], scalar: DType | None) -> Sequence[LaneStep]:
    (dtype,) = at.types

    def compute(mask: Array, *arrays: Array) -> Array:
        sides = [array.view(dtype.storage) for array in arrays]
        if dtype.is_float:
            sides = [to_f32(side, dtype) for side in sides]
        return as_predicate(at.instruction.function(*sides), mask, dtype.size)

    return [Compute(("mask", *inputs), ("dst",), quiet(compute), gated(inputs, dtype.size), scalar)]


class Compare(LaneForm):
    typed_by = ("src0",)
    dst: PredicateOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _comparing(at, ("src0", "src1"), None)


class CompareWithScalar(LaneForm):
    typed_by = ("src",)
    dst: PredicateOut
    src: VectorIn
    value: Annotated[int, Data()]
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _comparing(at, ("src",), at.types[0])


class Select(LaneForm):
    typed_by = ("dst",)
    dst: VectorOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = element_size(at.types)

        def compute(a: Array, b: Array, mask: Array) -> Array:
            return np.where(live(mask, width), a.view(f"<u{width}"), b.view(f"<u{width}"))

        on, off = Gate("mask", width), Gate("mask", width, is_inverted=True)
        flows = Flow("src0", gate=on), Flow("src1", gate=off), lowest_bits("mask", width)
        return [Compute(("src0", "src1", "mask"), ("dst",), compute, flows)]


_RELATIONS = {
    "eq": ("==", np.equal), "ne": ("!=", np.not_equal), "lt": ("<", np.less), "le": ("<=", np.less_equal),
    "gt": (">", np.greater), "ge": (">=", np.greater_equal),
}  # fmt: skip


def _comparisons() -> Iterator[Instruction]:
    for name, (sign, relation) in _RELATIONS.items():
        for stem, form, question, right in (
            ("vcmp", Compare, f"src0 {sign} src1", "v1"),
            ("vcmps", CompareWithScalar, f"src {sign} value", "2"),
        ):
            summary = f"dst = the live lanes in which {question}; a NaN makes it {'true' if name == 'ne' else 'false'}"
            example = f"{filled('f32', 1, 2)}{stem}_{name}.f32 p1, v0, {right}, p0"
            yield define(f"{stem}_{name}", (form,), summary, example, NUMBERS, function=relation)


INSTRUCTIONS = (
    *_comparisons(),
    define(
        "vsel", (Select,), "dst = src0 in the lanes that are on, and src1 in the others",
        f"{filled('f32', 1, 2)}vcmp_lt.f32 p1, v0, v1, p0\nvsel.f32 v2, v0, v1, p1", ANY_BITS,
    ),
)  # fmt: skip
