"""Conversions between types, and rounding to whole numbers."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..dtypes import (
    BF16,
    E1M2,
    E2M1,
    E4M3,
    E5M2,
    F16,
    F32,
    HIF8,
    NARROW_FLOATS,
    S4,
    S8,
    S16,
    S32,
    S64,
    U8,
    U16,
    U32,
    Array,
    DType,
    Types,
)  # fmt: skip
from ..effects import Fault
from ..form import Choice, Context, Instruction, each
from ..lanes import LaneStep, PredicateIn, VectorIn, VectorInOut, VectorOut
from ..machine import CoreSpec
from ..mode import KEEP_NAN
from ..numerics import narrow
from ..numerics.arith import from_f32, tabulated, to_f32
from ..numerics.rounding import to_float, to_integer, to_integral
from .common import ZEROING, Mode, define
from .lanewise import FLOATS, Lanewise, Zeroing, filled
from .parts import HALF_PARTS, QUARTER_PARTS, Parts
from .saturation import conversion_saturates

_LETTERS = "rafczoh"
"""Those of `numerics.rounding`, and `h` for hif8's hybrid."""
ROUNDINGS = Choice(
    "ROUND",
    {f"ROUND_{letter}": number for number, letter in enumerate(_LETTERS.upper())},
    tuple(_LETTERS.upper()),
    type_names=tuple(f"Round{letter}Type" for letter in _LETTERS.upper()),
)
SATURATIONS = Choice("RoundingSaturation", {"RS_DISABLE": 0, "RS_ENABLE": 1}, ("RS_DISABLE_VALUE", "RS_ENABLE_VALUE"))
_USUAL = "rafcz"


class Options(NamedTuple):
    roundings: str = ""
    """The first is the default."""
    can_saturate: bool = False


_GROUPS: dict[Options, dict[DType, tuple[DType, ...]]] = {
    Options(): {
        S4: (S16, F16, BF16), S8: (S16, S32, F16), U8: (U16, U32, F16), S16: (S32, U32, F32), U16: (U32,), S32: (S64,),
        E2M1: (BF16,), E1M2: (BF16,), HIF8: (F16, F32), E4M3: (F32,), E5M2: (F32,), F16: (F32,), BF16: (F32,),
    },
    Options("", True): {S16: (S4, U8), U16: (U8,), S32: (U8, S16, U16), U32: (U8, S16, U16), S64: (S32,)},
    Options(_USUAL): {S16: (F16,), S32: (F32,), S64: (F32,), F16: (S32, BF16), BF16: (E2M1, E1M2)},
    Options(_USUAL, True): {F16: (S4, S8, U8, S16), BF16: (S32, F16), F32: (S16, S32, S64, BF16)},
    Options(_USUAL + "o", True): {F32: (F16,)},
    Options("r", True): {F32: (E4M3, E5M2)},
    Options("ah", True): {F16: (HIF8,), F32: (HIF8,)},
}  # fmt: skip
"""The targets of each source."""
_PAIRS: dict[Types, Options] = {
    (target, source): options
    for options, group in _GROUPS.items()
    for source, targets in group.items()
    for target in targets
}


def _hybrid(stored: Array, source: DType) -> Array:
    """Values of hif8, but for those near 1. Each goes up if the bits that it loses reach its own lowest bits."""
    values = to_f32(stored, source).astype(np.float64)
    exponents = np.frexp(values)[1] - 1
    fraction_bits = np.select([np.abs(exponents) < 8, np.abs(exponents) < 16], [2, 1])
    step = np.ldexp(1.0, np.maximum(exponents - fraction_bits, -22))
    lost, kept = np.modf(np.abs(values) / step)
    threshold = (stored.view("<u4") & 0x3FFF) / 0x4000 if source is F32 else (stored.view("<u2") & 1) / 2 + 0.25
    chosen = np.copysign((kept + (lost >= threshold)) * step, values)
    return np.where((np.abs(exponents) < 4) | (exponents < -23), values, chosen)


class Conversion(NamedTuple):
    target: DType
    source: DType
    rounding: str
    saturates: bool
    keeps_nan: bool

    def apply(self, stored: Array) -> Array:
        source = self.source
        if source.bits == 4:
            stored = np.stack([stored & 15, stored >> 4], -1).reshape(*stored.shape[:-1], -1)
        if source is S4:
            stored, source = (stored.view(np.int8) ^ 8) - 8, S8
        elif source.name in NARROW_FLOATS:
            stored, source = narrow.values_of(source)[stored], F32
        values = self._converted(stored, source)
        if self.target.bits == 4:
            values = values[..., ::2] & 15 | values[..., 1::2] << 4
        return values

    def _converted(self, stored: Array, source: DType) -> Array:
        target = self.target
        if target.is_float:
            return to_float(stored, source, target, self.rounding, not self.saturates)
        if target.name in NARROW_FLOATS:
            if source is not F32:
                return tabulated(Conversion._narrowed, source, self)(stored)
            if self.rounding == "h":
                return self._narrowed(stored)
            bits = stored.view("<u4")
            odd = (bits >> 16 | (bits & 0xFFFF != 0)).astype("<u2")  # a bf16 that rounds as the f32 does
            return self._replace(source=BF16)._converted(odd, BF16)
        if source.is_float:
            return to_integer(stored, source, target, self.rounding, self.saturates or (target, source) == (S16, F16))
        if self.saturates or (target, source) == (U32, S16):
            stored = stored.astype(np.int64).clip(*target.limits)
        return stored.astype(target.numpy)

    def _narrowed(self, stored: Array) -> Array:
        is_hybrid = self.rounding == "h"
        values = _hybrid(stored, self.source) if is_hybrid else to_f32(stored, self.source)
        codes = narrow.rounded(values, self.target, "a" if is_hybrid else self.rounding, self.saturates)
        return np.where(np.isnan(values), np.uint8(0), codes) if self.saturates and not self.keeps_nan else codes


def _check_rounding(known: Mapping[str, Any], letters: str, what: str) -> None:
    if (given := known.get("rounding")) is not None and _LETTERS[given] not in letters:
        taken = ", ".join(f"ROUND_{letter}" for letter in letters.upper())
        message = f"{what} takes only {taken}" if letters else f"{what} does not round, so it takes no rounding"
        raise Fault("operand-range", message, "rounding")


class Convert(Zeroing):
    typed_by = ("dst", "src")
    dst: VectorOut
    src: VectorIn
    mask: PredicateIn
    rounding: Annotated[int | None, ROUNDINGS] = None
    saturation: Annotated[int | None, SATURATIONS] = None
    part: Annotated[int | None, HALF_PARTS] = None
    quarter: Annotated[int | None, QUARTER_PARTS] = None
    mode: Mode = ZEROING

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        super().check_constants(known, types, core)
        options, what = _PAIRS[types], f"a conversion from {types[1]} to {types[0]}"
        _check_rounding(known, options.roundings, what)
        if known.get("saturation") is not None and not options.can_saturate:
            raise Fault("operand-range", f"{what} takes neither RS_ENABLE nor RS_DISABLE", "saturation")
        ratio = Parts(types[0], types[1]).ratio
        for name, parts in (("part", 2), ("quarter", 4)):
            if (known.get(name) is not None) != (ratio == parts):
                needed = {1: "takes no part", 2: "needs PART_EVEN or PART_ODD", 4: "needs one of PART_P0 to PART_P3"}
                raise Fault("operand-range", f"{what} {needed[ratio]}", name)

    def steps(self, at: Context) -> Sequence[LaneStep]:
        (target, source), options = at.types, _PAIRS[at.types]
        rounding = (options.roundings or "r")[0] if self.rounding is None else _LETTERS[self.rounding]
        saturates = options.can_saturate and conversion_saturates(at, target, bool(self.saturation))
        keeps_nan = target is not HIF8 and at.mode.ctrl_bit(KEEP_NAN)
        conversion = Conversion(target, source, rounding, saturates, keeps_nan)
        return Parts(target, source, self.part or self.quarter or 0).step(("src",), conversion.apply)


class RoundToWhole(Lanewise):
    dst: VectorInOut
    src: VectorIn
    rounding: Annotated[int, ROUNDINGS]
    mask: PredicateIn
    mode: Mode = ZEROING

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        super().check_constants(known, types, core)
        _check_rounding(known, _USUAL, "vtrc")

    def steps(self, at: Context) -> Sequence[LaneStep]:
        dtype, letter = at.types[0], _LETTERS[self.rounding]
        return self.masked(at, ("src",), lambda a: from_f32(to_integral(to_f32(a, dtype), letter), dtype))


def _of_s4(pair: Types) -> Instruction:
    target, source = pair
    mnemonic, options = f"vcvt_{source}2{target}", _PAIRS[pair]
    chosen = ("ROUND_R, " if options.roundings else "") + ("RS_ENABLE, " if options.can_saturate else "")
    return define(
        mnemonic, (Convert,), f"as vcvt, from {source} to {target}",
        f"{filled('u16', 0)}{mnemonic} v1, v0, p0, {chosen}PART_P0", (pair,), aliases={"": pair},
    )  # fmt: skip


INSTRUCTIONS = (
    define(
        "vcvt", (Convert,),
        "dst = src in another type. Of the narrower type only every second lane (PART_EVEN, PART_ODD) or every fourth "
        "(PART_P0 to PART_P3) is used, and the rest of dst is zero; elements of 4 bits go in pairs. The mask belongs "
        "to the lanes of src. ROUND_R and ROUND_A give the nearest value, with ties to even or away from zero; "
        "ROUND_F, ROUND_C and ROUND_Z round down, up and toward zero; ROUND_O, to odd; ROUND_H is hif8's hybrid. "
        "RS_ENABLE and RS_DISABLE count only while CTRL[60] is clear; see set_ctrl",
        f"{filled('f32', 3)}vcvt.f16.f32 v1, v0, p0, ROUND_R, RS_ENABLE, PART_EVEN",
        tuple(pair for pair in _PAIRS if S4 not in pair),
        inferred=(
            "A rounding that is left out is ROUND_R, or ROUND_A for hif8. A saturation that is left out is RS_DISABLE.",
            "f16 to s16 always saturates, as in the table of boundary values; the Cast page keeps the low bits.",
            "ROUND_H takes an f16 subnormal at its value, where the vendor's pseudo-code reads it as a normal number.",
        ),
    ),
    *(_of_s4(pair) for pair in _PAIRS if S4 in pair),
    define(
        "vtrc", (RoundToWhole,), "dst = src, rounded to a whole number of the same type",
        f"{filled('f32', 3)}vtrc.f32 v1, v0, ROUND_F, p0", FLOATS + each(BF16),
        inferred=("The table of boundary values turns -0 into +0, so every zero that results is +0.",),
    ),
)  # fmt: skip
