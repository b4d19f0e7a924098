"""The unit in which the cube's memories are laid out, pointers into them, and the unit flag."""

from typing import Annotated

import numpy as np

from ..dtypes import BF16, F16, F32, S4, S8, S16, S32, U8, U16, U32, Array, DType, Types
from ..effects import Fault, UnitFlag
from ..footprint import expand
from ..form import Pointer, bits, each
from ..machine import Space

LINES = 16
"""Lines of 32 bytes in a fractal."""
FRACTAL = 512
RESULT_FRACTAL = 1024
"""Bytes in a fractal of L0C: 16 x 16 elements of 32 bits."""
LOAD_TYPES = each(S8, U8, F16, BF16, S16, U16, F32, S32, U32)

L0A = Annotated[int, Pointer(Space.L0A, FRACTAL)]
L0B = Annotated[int, Pointer(Space.L0B, FRACTAL)]
UnitMode = Annotated[
    int, bits(2, "2: wait until the other pipe has handed over these bytes of L0C; 3: and hand them back afterwards")
]


def element_type(types: Types) -> DType:
    """A load's type. The 4-bit loads have it in their name instead of a suffix."""
    return types[0] if types else S4


def line_elements(dtype: DType) -> int:
    """What the vendor calls C0."""
    return 256 // dtype.bits


def unit_flag(mode: int, spans: Array, wants: int) -> UnitFlag | None:
    """The ownership bits of each fractal of L0C that the spans reach into."""
    if mode < 2:
        return None
    first, last = spans[:, 0] // RESULT_FRACTAL, (spans[:, 1] - 1) // RESULT_FRACTAL
    return UnitFlag(np.unique(expand(2 * first, 2 * (last + 1 - first))), wants, flips=mode == 3)


def unit_flag_faults(mode: int) -> tuple[Fault, ...]:
    if mode != 1:
        return ()
    help = "pass 2, and 3 on the last instruction before the other pipe's turn"
    return (Fault("suspicious-operand", "unit_flag 1 is reserved, and orders nothing", "unit_flag", help),)
