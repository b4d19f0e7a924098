"""A SIMT function, where a thread is in it, and its barriers and fences."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple

from ..dtypes import Array, Types
from ..effects import Effect, Fault, Work
from ..form import Context, Form, Instruction, Number, Result
from ..machine import AIV, CoreSpec, Pipe
from ..routines import Body, Routine
from ..scalar.control import Bare

WARP, MOST_THREADS = 32, 2048
Extent = Annotated[int, Number(1, MOST_THREADS, "threads")]


class Threads(Routine):
    holds_dispatch = True  # it may abort the task
    borrows = ("ld.ub", "st.ub", "ld.gm", "st.gm", "ld_dev", "st_dev", "dcci", "printf", "assert", "trap")
    x: Extent
    y: Extent = 1
    z: Extent = 1

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if (count := known.get("x", 1) * known.get("y", 1) * known.get("z", 1)) > MOST_THREADS:
            raise Fault("operand-range", f"a SIMT function has at most {MOST_THREADS} threads, not {count}", "x")

    @property
    def is_native(self) -> bool:
        """Whether its threads run outside the emulator, as those of C++ do."""
        return not isinstance(self.body, Body)

    def bind(self, at: Context) -> Effect:
        return Work(drains=True, threads=self)


class Position(NamedTuple):
    value: Callable[[Array, Threads], Array | int]
    """From the threads' numbers, in which x runs fastest."""


class Rendezvous:
    """The `function` of a barrier."""


class Fence(NamedTuple):
    in_block: bool


class Get(Form):
    rd: Result


def define(
    mnemonic: str, form: type[Form], summary: str, lines: str, function: object, head: str = "", **more: Any
) -> Instruction:
    """`lines` are those of the example inside the function, and `head` those before it."""
    example = f"{head}.simt 64\n{lines}\n.endsimt"
    return Instruction(mnemonic, (form,), Pipe.V, (AIV,), summary, example, function=function, within=("simt",), **more)


def _position(mnemonic: str, summary: str, value: Callable[[Array, Threads], Array | int]) -> Instruction:
    return define(mnemonic, Get, f"rd = {summary}", f"{mnemonic} x1", Position(value))


INSTRUCTIONS = (
    Instruction(
        "simt", (Threads,), Pipe.V, (AIV,),
        "run the lines up to .endsimt in x * y * z threads, each on its own copy of the registers",
        ".buffer ids, ub, 256\n.simt 64\nget_tid_x x1\nst.ub.u32 ids + x1 * 4, x1\n.endsimt",
        inferred=(
            "Threads that share a warp are not ordered by that, unless a warp call or a volatile load is involved.",
            "Threads whose paths have parted meet again at the first line that they have in common.",
        ),
    ),
    _position("get_tid_x", "the thread's index along x", lambda thread, of: thread % of.x),
    _position("get_tid_y", "the thread's index along y", lambda thread, of: thread // of.x % of.y),
    _position("get_tid_z", "the thread's index along z", lambda thread, of: thread // (of.x * of.y)),
    _position("get_block_dim_x", "the number of threads along x", lambda thread, of: of.x),
    _position("get_block_dim_y", "the number of threads along y", lambda thread, of: of.y),
    _position("get_block_dim_z", "the number of threads along z", lambda thread, of: of.z),
    _position("get_laneid", "the thread's place in its warp of 32", lambda thread, of: thread % WARP),
    define(
        "syncthreads", Bare, "wait for all threads of the function, and see all that they have written", "syncthreads",
        Rendezvous(), inferred=("Threads that wait at different barriers never meet.",),
    ),
    define(
        "threadfence", Bare, "let all cores see this thread's earlier writes before its later ones", "threadfence",
        Fence(in_block=False),
    ),
    define(
        "threadfence_block", Bare, "the same as threadfence, for the threads of this function only",
        "threadfence_block", Fence(in_block=True),
    ),
)  # fmt: skip
