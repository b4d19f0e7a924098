"""What the families of register instructions share."""

from typing import Annotated, Any

import numpy as np

from ..dtypes import Array, Types
from ..form import Choice, Form, Instruction
from ..lanes import BYTES
from ..machine import AIV, Pipe

FUNCTION = "vf"
MODE = Choice(
    "Mode",
    {"MODE_UNKNOWN": 0, "MODE_MERGING": 1, "MODE_ZEROING": 2, "MODE_MERGING_SRC0": 3},
    ("UNKNOWN_VALUE", "MERGING_VALUE", "ZEROING_VALUE", "MERGING_SRC0_VALUE"),
)
Mode = Annotated[int, MODE]
ZEROING = MODE.members["MODE_ZEROING"]
HALVES = Choice("HiloPart", {"LOWER": 0, "HIGHER": 1}, ("Lower", "Higher"))
Half = Annotated[int, HALVES]
IN_ORDER = np.arange(BYTES)
SETUP = "pset_b8 p0, PAT_ALL"
"""For examples."""


def define(
    mnemonic: str,
    forms: tuple[type[Form], ...],
    summary: str,
    example: str,
    types: tuple[Types, ...] = ((),),
    **more: Any,
) -> Instruction:
    """`example` is the inside of a vector function, in which p0 has every lane on."""
    whole = f".vf\n{SETUP}\n{example}\n.endvf"
    return Instruction(mnemonic, forms, Pipe.V, (AIV,), summary, whole, types, within=(FUNCTION,), **more)


def live(predicate: Array, width: int) -> Array:
    """For each lane of so many bytes, whether it is on."""
    lanes: Array = predicate[..., ::width].view(bool)
    return lanes


def zeroed(values: Array, predicate: Array) -> Array:
    """With zeros in the lanes that are off."""
    lanes = live(predicate, values.itemsize)
    return values if lanes.all() else np.where(lanes, values, np.zeros((), values.dtype))
