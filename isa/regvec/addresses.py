"""Address registers, which follow the indices of hardware loops."""

from collections.abc import Sequence
from typing import Annotated

from ..form import Context, Number, Reg
from ..lanes import LaneForm
from .common import define

Stride = Annotated[int, Number(-(1 << 31), (1 << 32) - 1, "in elements")]


class OneLoop(LaneForm):
    is_returned = True
    dst: Annotated[str, Reg("a", "out")]
    stride0: Stride

    def address(self, at: Context, indices: Sequence[int]) -> int:
        strides = [getattr(self, operand.name) for operand in self.operands[1:]]
        elements = sum(index * stride for index, stride in zip(reversed(indices), reversed(strides), strict=False))
        offset: int = elements * at.instruction.function
        return (offset + (1 << 31)) % (1 << 32) - (1 << 31)


class TwoLoops(OneLoop):
    stride1: Stride


class ThreeLoops(TwoLoops):
    stride2: Stride


class FourLoops(ThreeLoops):
    stride3: Stride


INSTRUCTIONS = tuple(
    define(
        f"vag_b{8 * width}", (OneLoop, TwoLoops, ThreeLoops, FourLoops),
        f"dst = the sum of each hardware loop's index times its stride, in elements of {8 * width} bits",
        f"vloop x1, 2\nvloop x2, 3\nvag_b{8 * width} a0, 1024, 256\nvld.u{8 * width} v0, 0, a0, NORM\nendloop\nendloop",
        function=width,
        inferred=(
            "The last stride is that of the innermost loop, as in the vendor's examples; one page has it first. "
            "A loop without a stride, or a stride without a loop, adds nothing.",
            "The sum wraps at 32 bits and is signed.",
        ),
    )
    for width in (1, 2, 4)
)  # fmt: skip
