"""The maths that threads have beyond the scalar unit's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..dtypes import Array
from ..form import Form, Instruction
from ..scalar.alu import One, OneFloat, Single, TwoFloats
from .arrays import real, single
from .function import define


class Maths(NamedTuple):
    value: Callable[..., Array]
    """From the registers of all threads."""


class ThreeFloats(TwoFloats):
    c: Single


def _fused(a: Array, b: Array, c: Array) -> Array:
    """The product is exact in f64. The sum is rounded to odd there, so that rounding it again does no harm."""
    product = a * b
    total = np.atleast_1d(product + c)
    part = total - product
    error = (product - (total - part)) + (c - part)
    is_lost = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(is_lost, np.nextafter(total, np.copysign(np.inf, error)), total)


def _float(
    mnemonic: str, form: type[Form], summary: str, function: Callable[..., Array], is_exact: bool
) -> Instruction:
    lines = f"{mnemonic} x1, {', '.join(('2.5', '0.5', '1.0')[: len(form.operands) - 1])}"
    inferred = (
        () if is_exact else ("It is worked out in f64 and then rounded; the chip's last bits are not published.",)
    )
    maths = Maths(lambda *inputs: single(function(*map(real, inputs))))
    return define(mnemonic, form, f"rd = {summary}, in f32", lines, maths, inferred=inferred)


INSTRUCTIONS = (
    _float("fexp", OneFloat, "e to the power of a", np.exp, False),
    _float("flog", OneFloat, "the natural logarithm of a", np.log, False),
    _float("fsin", OneFloat, "the sine of a", np.sin, False),
    _float("fcos", OneFloat, "the cosine of a", np.cos, False),
    _float("ftanh", OneFloat, "the hyperbolic tangent of a", np.tanh, False),
    _float("fpow", TwoFloats, "a to the power of b", np.power, False),
    _float("ffloor", OneFloat, "a rounded down", np.floor, True),
    _float("fceil", OneFloat, "a rounded up", np.ceil, True),
    _float("frint", OneFloat, "a rounded to the nearest integer, or the even one", np.rint, True),
    _float("ffma", ThreeFloats, "a * b + c, rounded once", _fused, True),
    define(
        "popc", One, "rd = how many bits of a are set", "popc x1, 7", Maths(lambda a: np.bitwise_count(a.view("u8")))
    ),
)
