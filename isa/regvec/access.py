"""What loads and stores share."""

from collections.abc import Collection, Mapping
from typing import Annotated

import numpy as np

from ..dtypes import BF16, F16, F32, NARROW_FLOATS, S4, S8, S16, S32, S64, U8, U16, U32, U64, Array
from ..effects import Fault
from ..form import Choice, Number, Reg, bits, each
from ..lanes import BYTES, Advance
from .common import IN_ORDER

BLOCK = 32
TYPES = each(S8, U8, S16, U16, F16, BF16, S32, U32, F32, S64, U64, S4, *NARROW_FLOATS.values())
"""A type gives only the size of an element, for offsets and counts."""
Offset = Annotated[int, Number(-(1 << 31), (1 << 31) - 1, "in elements")]
Address = Annotated[int, Reg("a")]
Strides = Annotated[int, bits(32, "block stride << 16 | repeat stride, both in blocks of 32 bytes")]
BY_REPEAT_STRIDE = Advance(by="strides", unit=BLOCK, mask=0xFFFF)
FILLED = "vbr.s32 v0, 1"
"""For examples."""


def distributions(name: str, members: Mapping[str, int]) -> Choice:
    return Choice(name, members, [f"DIST_{member}" for member in members])


DISTRIBUTIONS = distributions("Dist", {
    "NORM": 0, "BRC_B8": 1, "BRC_B16": 2, "BRC_B32": 3, "US_B8": 6, "US_B16": 7, "DS_B8": 8, "DS_B16": 9,
    "BDINTLV": 10, "DINTLV_B8": 11, "DINTLV_B16": 12, "UNPK_B8": 13, "UNPK_B16": 14, "BLK": 15, "E2B_B16": 16,
    "E2B_B32": 17, "UNPK_B32": 18, "DINTLV_B32": 19, "UNPK4_B8": 20, "SPLT4CHN_B8": 21, "SPLT2CHN_B8": 22,
    "SPLT2CHN_B16": 23, "US": 1, "DS": 2, "PK": 1,
})  # fmt: skip
"""The last three are for predicates, and share their numbers with others."""
Distribution = Annotated[int, DISTRIBUTIONS]


def chosen(choice: Choice, value: int, allowed: Collection[str], what: str) -> str:
    """The name of a distribution, which must be one of those that `what` takes."""
    for name in allowed:
        if choice.members[name] == value:
            return name
    given = next((name for name, member in choice.members.items() if member == value), value)
    raise Fault("operand-range", f"{what} cannot have the distribution {given}", "dist", f"use {', '.join(allowed)}")


def bytes_of(elements: Array, width: int) -> Array:
    """From the places of elements to those of their bytes."""
    places: Array = (elements[:, None] * width + np.arange(width)).ravel()
    return places


def first_bytes(count: int) -> Array:
    return np.where(count > IN_ORDER, IN_ORDER, -1)


def strided_blocks(strides: int, post: int, mask: Array) -> Array:
    """The picks of eight blocks, each of which moves whole if any of its bits is on."""
    first = 0 if post else strides & 0xFFFF
    places = bytes_of(first + np.arange(BYTES // BLOCK) * (strides >> 16), BLOCK)
    return np.where(mask.reshape(-1, BLOCK).any(1).repeat(BLOCK), places, -1)
