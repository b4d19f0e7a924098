"""Two operations in one instruction."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..dtypes import BF16, F16, F32, Array
from ..form import Context, Data, each
from ..lanes import LaneForm, LaneStep, PredicateIn, VectorIn, VectorOut
from ..numerics.arith import Arithmetic, to_f32
from ..numerics.rounding import to_float
from . import formulas
from .arithmetic import ESTIMATE, Binary, WithScalar, computing, formula_of
from .common import define
from .lanewise import FLOATS, WIDER_INTEGERS, filled
from .parts import Part, Parts
from .saturation import unit_for


class Accumulating(Binary):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("dst", "src0", "src1"), formula_of(at))


class AccumulatingScaled(WithScalar):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        return self.masked(at, ("dst", "src"), formula_of(at), at.types[0])


class ExpOfDifference(LaneForm):
    typed_by = ("dst", "src0")
    dst: VectorOut
    src0: VectorIn
    src1: VectorIn
    mask: PredicateIn
    part: Part

    def steps(self, at: Context) -> Sequence[LaneStep]:
        source, unit, exp = at.types[-1], unit_for(at, F32), formulas.estimated(np.exp)
        parts = Parts(F32, source, self.part if source is F16 else 0)
        return parts.step(("src0", "src1"), lambda a, b: exp(unit, to_f32(a, source) - to_f32(b, source)))


class ScaleAndConvert(LaneForm):
    typed_by = ("dst", "src")
    dst: VectorOut
    src: VectorIn
    value: Annotated[int, Data(F32)]
    mask: PredicateIn
    part: Part

    def steps(self, at: Context) -> Sequence[LaneStep]:
        keeps_infinity = not unit_for(at, F16).saturate

        def formula(a: Array, value: Array) -> Array:
            return to_float(a * value, F32, F16, "a", keeps_infinity)

        return Parts(F16, F32, self.part).step(("src",), formula, F32)


def _onto(unit: Arithmetic, dst: Array, a: Array, b: Array) -> Array:
    return formulas.multiply_add(unit, a, b, dst)


_FLOATS = FLOATS + each(BF16)
INSTRUCTIONS = (
    computing("vaxpy", AccumulatingScaled, FLOATS, "dst = src * value + dst, rounded once", _onto),
    computing("vmadd", Accumulating, _FLOATS, "dst = dst * src0 + src1, rounded once", formulas.multiply_add),
    computing(
        "vmula", Accumulating, WIDER_INTEGERS + _FLOATS, "dst = src0 * src1 + dst, rounded once", _onto,
        "Under CTRL[53] only the final sum of integers saturates.",
    ),
    computing(
        "vabsdif", Binary, FLOATS, "dst = |src0 - src1|",
        lambda unit, a, b: formulas.absolute(unit, unit.subtract(a, b)),
    ),
    define(
        "vexpdif", (ExpOfDifference,), "dst = exp(src0 - src1) in f32, as vexp; of f16 it takes the even or odd lanes",
        f"{filled('f16', 1, 2)}vexpdif.f32.f16 v2, v0, v1, p0, PART_EVEN", ((F32,), (F32, F16)),
        inferred=(
            ESTIMATE, "With f32 sources, both parts mean every lane.",
            "Infinities follow IEEE, as in vsub and vexp. Some rows of the table of boundary values contradict that.",
        ),
    ),
    define(
        "vmulscvt", (ScaleAndConvert,), "the even or odd f16 lanes of dst = src * value, with ties away from zero",
        f"{filled('f32', 3)}vmulscvt.f16.f32 v1, v0, 0.5, p0, PART_EVEN", ((F16, F32),),
        inferred=("The product is first rounded to f32.",),
    ),
)  # fmt: skip
