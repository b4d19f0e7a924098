"""What the instructions that compute under a mask share."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from ..dtypes import BF16, F16, F32, NARROW_FLOATS, S4, S8, S16, S32, U8, U16, U32, Array, DType, Types
from ..effects import Fault
from ..form import Context, each
from ..lanes import Compute, Flow, Gate, LaneForm, LaneStep, element_size
from ..machine import CoreSpec
from .common import IN_ORDER, MODE, ZEROING, live, zeroed

MERGING, UNKNOWN = MODE.members["MODE_MERGING"], MODE.members["MODE_UNKNOWN"]
FLOATS = each(F16, F32)
WIDER_INTEGERS = each(S16, U16, S32, U32)
INTEGERS = each(S8, U8) + WIDER_INTEGERS
NUMBERS = INTEGERS + each(F16, BF16, F32)
ANY_BITS = NUMBERS + each(S4, *NARROW_FLOATS.values())
"""For those that only move bits. A lane of a type of 4 bits is a pair."""


def quiet(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lanes that nobody wants may hold anything, so NumPy must not warn of them."""

    def quietly(*arrays: Array) -> Any:
        with np.errstate(all="ignore"):
            return function(*arrays)

    return quietly


def filled(dtype: str, *numbers: int) -> str:
    """The start of an example."""
    return "".join(f"vbr.{dtype} v{register}, {number}\n" for register, number in enumerate(numbers))


@cache
def lowest_bits(predicate: str, width: int, output: int = 0) -> Flow:
    """Each lane depends on the one bit that it obeys."""
    return Flow(predicate, sources=(IN_ORDER - IN_ORDER % width)[:, None], output=output)


def gated(inputs: Sequence[str], width: int, output: int = 0) -> list[Flow]:
    """Each live lane depends on the same lane of the inputs."""
    flows = [Flow(name, width, Gate("mask", width), output=output) for name in inputs]
    return [*flows, lowest_bits("mask", width, output)]


def as_predicate(truths: Array, mask: Array, width: int) -> Array:
    """A lane's lowest bit is set if the lane is live and true."""
    bits: Array = (truths & live(mask, width)).astype(f"<u{width}")
    return bits


class Zeroing(LaneForm):
    """It takes a `mode`, but cannot merge."""

    modes: ClassVar[tuple[int, ...]] = (UNKNOWN, ZEROING)

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if (mode := known.get("mode")) is not None and mode not in cls.modes:
            taken = " or ".join(name for name, value in MODE.members.items() if value in cls.modes and value != UNKNOWN)
            raise Fault("operand-range", f"the mode of this instruction must be {taken}", "mode")


class Lanewise(Zeroing):
    """It has a `dst`, a `mask` and a `mode`. Only a merge reads `dst`, unless that is an input."""

    typed_by = ("dst",)
    modes: ClassVar[tuple[int, ...]] = (UNKNOWN, ZEROING, MERGING)

    def masked(
        self,
        at: Context,
        inputs: tuple[str, ...],
        formula: Callable[..., Array],
        scalar: DType | None = None,
        flows: Sequence[Flow] = (),
    ) -> Sequence[LaneStep]:
        """The formula gets the inputs in the suffix's type, then the scalar. `flows` replace those lane by lane."""
        storage, width, count = at.types[0].storage, element_size(at.types), len(inputs)
        merges = getattr(self, "mode", ZEROING) == MERGING

        def compute(*arrays: Array) -> Array:
            values = formula(*(array.view(storage) for array in arrays[:count]), *arrays[count + 1 + merges :])
            if merges:
                return np.where(live(arrays[count], width), values, arrays[count + 1].view(values.dtype))
            return zeroed(values, arrays[count])

        flows = [*flows, lowest_bits("mask", width)] if flows else gated(inputs, width)
        operands = (*inputs, "mask")
        if merges:
            operands += ("dst",)
            flows.append(Flow("dst", gate=Gate("mask", width, is_inverted=True)))
        return [Compute(operands, ("dst",), quiet(compute), flows, scalar)]
