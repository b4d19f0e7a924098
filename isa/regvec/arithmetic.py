"""Arithmetic lane by lane."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..dtypes import F32, S32, Array
from ..form import Context, Data, each
from ..lanes import BYTES, Compute, Flow, Gate, LaneForm, LaneStep, PredicateIn, VectorIn, VectorOut
from .common import ZEROING, Mode, define, zeroed


class Binary(LaneForm):
    dst: VectorOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        (dtype,) = at.types

        def compute(a: Array, b: Array, mask: Array) -> Array:
            return zeroed(at.instruction.function(a.view(dtype.storage), b.view(dtype.storage)), mask)

        gate = Gate("mask", dtype.size)
        flows = Flow("src0", dtype.size, gate), Flow("src1", dtype.size, gate), Flow("mask", dtype.size)
        return [Compute(("src0", "src1", "mask"), ("dst",), compute, flows)]


class Broadcast(LaneForm):
    dst: VectorOut
    value: Annotated[int, Data()]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        (dtype,) = at.types
        return [Compute((), ("dst",), lambda value: value.repeat(BYTES // dtype.size, -1), scalar=dtype)]


_TYPES = each(F32, S32)
INSTRUCTIONS = (
    define("vadd", (Binary,), "dst = src0 + src1", "vbr.f32 v0, 1\nvadd.f32 v1, v0, v0, p0", _TYPES, function=np.add),
    define(
        "vmul", (Binary,), "dst = src0 * src1", "vbr.f32 v0, 1\nvmul.f32 v1, v0, v0, p0", _TYPES, function=np.multiply
    ),
    define("vbr", (Broadcast,), "dst = value, in every lane", "vbr.f32 v0, 1.5", _TYPES),
)
