"""The atomic mode, and the stores to global memory that obey it."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..costs import Cost
from ..dtypes import F32, Array, DType
from ..effects import Effect, Fault, SetMode, Step, Work
from ..form import Context, Form, Instruction
from ..machine import BOTH, Pipe
from ..mode import ATOMIC_OP, ATOMIC_OPS, ATOMIC_TYPE, ATOMIC_TYPES, KEEP_INFINITY
from ..numerics import arith
from ..patterns import retyped

Combine = Callable[[Array, Array], Array]


def store(at: Context, steps: Sequence[Step], cost: Cost) -> Work:
    """Steps that write GM, each along a packed last axis, as the atomic mode makes them."""
    dtype = ATOMIC_TYPES[at.mode[ATOMIC_TYPE]]
    if dtype is None:
        return Work(steps, cost)
    operation = ATOMIC_OPS[at.mode[ATOMIC_OP]]
    keep_infinity = not dtype.is_float or dtype is F32 or not at.mode.saturates(KEEP_INFINITY)
    combine = partial(_combine, operation, dtype, keep_infinity)
    steps = [_combining(step, dtype, combine) for step in steps]
    return Work(steps, cost, atomic=f"{operation}.{dtype}", gm_align=dtype.size)


def _combine(operation: str, dtype: DType, keep_infinity: bool, new: Array, old: Array) -> Array:
    if not dtype.is_float:
        exact: dict[str, Combine] = {"add": np.add, "max": np.maximum, "min": np.minimum}
        return exact[operation](old, new)
    functions: dict[str, Combine] = {"add": np.add, "max": arith.maximum, "min": arith.minimum}
    result = functions[operation](arith.to_f32(old, dtype), arith.to_f32(new, dtype))
    return arith.from_f32(result, dtype, keep_infinity)


def _combining(step: Step, dtype: DType, combine: Combine) -> Step:
    write, compute, spread = step.write, step.compute, step.spread
    length = write.shape[-1] * write.dtype.itemsize
    pitches = [stride for stride, count in zip(write.strides, write.shape[:-1], strict=False) if count > 1]
    if any(distance % dtype.size for distance in (write.offset, length, *pitches)):
        message = f"the atomic type is {dtype}, so each burst must start and end on a multiple of {dtype.size} bytes"
        raise Fault("misaligned", message, write.operand)
    target = retyped(write, dtype.storage)
    if compute is None:
        return Step((retyped(step.reads[0], dtype.storage), target), target, combine)
    assert spread is not None

    def compute_and_combine(*arrays: Array) -> Array:
        return combine(np.ascontiguousarray(compute(*arrays[:-1])).view(dtype.storage), arrays[-1])

    def spread_and_combine(marks: Sequence[Array], values: Sequence[Array]) -> Array:
        by_byte = spread(marks[:-1], values[:-1]).repeat(write.dtype.itemsize, -1)
        combined: Array = np.maximum(by_byte.reshape(*by_byte.shape[:-1], -1, dtype.size).max(-1), marks[-1])
        return combined

    return Step((*step.reads, target), target, compute_and_combine, spread=spread_and_combine, undefines=step.undefines)


class SetAtomic(Form):
    def bind(self, at: Context) -> Effect:
        return SetMode(at.instruction.function)


def _example(dtype: object = "f32", operation: str = "add") -> str:
    return (
        f".workspace w, u8, 32\nset_atomic_{dtype}\nset_atomic_{operation}\n"
        "copy_ubuf_to_gm w, 0, 0, 1, 1, 0, 0\nset_atomic_none"
    )


_SPECIAL = "With CTRL[48] = 0, an infinite bf16 result saturates and NaN becomes 0, as for f16; f32 never saturates."
_OPERATIONS = {
    "add": ("GM + x", "Float sums round to nearest even, and integer sums wrap.", _SPECIAL),
    "max": ("the greater of GM and x; +0 is above -0, and a NaN on either side gives NaN",),
    "min": ("the lesser of GM and x; -0 is below +0, and a NaN on either side gives NaN",),
}
INSTRUCTIONS = (
    *(
        Instruction(
            f"set_atomic_{dtype}", (SetAtomic,), Pipe.S, BOTH,
            f"turn the atomic mode on: copies and fixpipe stores to GM read their bytes as {dtype} and combine them "
            "with what GM holds", _example(dtype), function={ATOMIC_TYPE: number},
        )
        for number, dtype in enumerate(ATOMIC_TYPES) if dtype
    ),
    *(
        Instruction(
            f"set_atomic_{name}", (SetAtomic,), Pipe.S, BOTH,
            f"while an atomic type is set, each element x that is stored leaves {meaning}", _example(operation=name),
            function={ATOMIC_OP: ATOMIC_OPS.index(name)}, inferred=tuple(inferred),
        )
        for name, (meaning, *inferred) in _OPERATIONS.items()
    ),
    Instruction(
        "set_atomic_none", (SetAtomic,), Pipe.S, BOTH, "turn the atomic mode off", _example(),
        function={ATOMIC_TYPE: 0},
        inferred=(
            "The mode is on whenever a type is set. This clears the type and keeps the operation, which starts as add.",
            "While the mode is on, a burst whose address or length is no multiple of the type's size is misaligned.",
        ),
    ),
)  # fmt: skip
