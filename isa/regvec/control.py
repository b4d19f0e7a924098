"""A vector function as a whole, its hardware loops, and the fence within it."""

from collections.abc import Sequence
from typing import Annotated

from ..effects import Effect
from ..form import Choice, Context, Form, Instruction, Result, bits
from ..lanes import Fence, LaneForm, LaneStep, Looping, Touch, VectorFunction
from ..machine import AIV, Pipe
from ..routines import VectorRoutine
from .common import FUNCTION, define

_VECTOR = frozenset({Touch.VECTOR_LOAD, Touch.VECTOR_STORE})
_SCALAR = frozenset({Touch.SCALAR_LOAD, Touch.SCALAR_STORE})


def _between(name: str) -> Fence:
    earlier, later = (frozenset({Touch(part)}) for part in name.split("_"))
    return Fence(earlier, later)


_FENCES = {
    "VV_ALL": Fence(_VECTOR, _VECTOR),
    **{name: _between(name) for name in ("VST_VLD", "VLD_VST", "VST_VST")},
    "VS_ALL": Fence(_VECTOR, _SCALAR),
    **{name: _between(name) for name in ("VST_LD", "VLD_ST", "VST_ST")},
    "SV_ALL": Fence(_SCALAR, _VECTOR),
    **{name: _between(name) for name in ("ST_VLD", "LD_VST", "ST_VST")},
}
KINDS = Choice("MemBarType", {name: number for number, name in enumerate(_FENCES)})


class Function(VectorRoutine):
    borrows = ("ld.ub", "st.ub")
    knows_place = False

    def bind(self, at: Context) -> Effect:
        return VectorFunction(self.body, self.given)  # type: ignore[return-value]


class OpenLoop(Form):
    index: Result
    count: Annotated[int, bits(16)]


class CloseLoop(Form):
    pass


class MemoryBarrier(LaneForm):
    kind: Annotated[int, KINDS]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [list(_FENCES.values())[self.kind]]


_LOOP = "vloop x1, 4\nvbr.s32 v0, x1\nvsts.s32 v0, 0, x1 * 64, NORM_B32, p0\nendloop"
INSTRUCTIONS = (
    Instruction(
        FUNCTION, (Function,), Pipe.V, (AIV,),
        "run the lines from .vf to .endvf as one vector function, on copies of the scalar registers",
        f".vf\npset_b8 p0, PAT_ALL\n{_LOOP}\n.endvf",
        inferred=(
            "A load counts, for races and for bounds, only with the bytes that reach a store. "
            "It must lie within UB whole.",
            "Two accesses to UB are ordered if the later one's data or address descends from the earlier load, or "
            "if both go through one register. Sharing a predicate orders nothing.",
        ),
    ),
    define("vloop", (OpenLoop,), "repeat the lines up to endloop count times, with index counting from 0", _LOOP,
           function=Looping(True)),
    define("endloop", (CloseLoop,), "end the innermost hardware loop", _LOOP, function=Looping(False)),
    define("mem_bar", (MemoryBarrier,),
           "make later accesses to UB of one class wait for the earlier ones of another: V marks a vector access, LD a "
           "load and ST a store", "mem_bar VST_VLD"),
)  # fmt: skip
