"""What an instruction on vector registers does. The emulator knows these steps, and no mnemonic.

Every register is an array of `BYTES` bytes. A predicate has one bit for each byte of a vector, and is held as bytes of
0 and 1. Steps name registers by their operands. Any other name is a temporary within one instruction.

Many passes of a loop and many cores run at once, so a function gets arrays with leading axes, which broadcast against
each other. It must not change them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, ClassVar, NamedTuple

from .dtypes import Array, DType, Types
from .form import Choice, Context, Form, Instruction, Pointer, Reg
from .machine import Space
from .mode import Setting

BYTES = 256
FILES = {"v": 32, "p": 8, "a": 8, "ul": 4, "us": 4}
"""How many registers each has: vectors, predicates, addresses, and those of unaligned loads and stores."""

VectorIn = Annotated[str, Reg("v")]
VectorOut = Annotated[str, Reg("v", "out")]
VectorInOut = Annotated[str, Reg("v", "inout")]
PredicateIn = Annotated[str, Reg("p")]
PredicateOut = Annotated[str, Reg("p", "out")]
Base = Annotated[int, Pointer(Space.UB)]
"""The one pointer of a load or a store, which must be named `base`. A step says how it must be aligned."""
POST = Choice("Post", {"NO_POST_UPDATE": 0, "POST_UPDATE": 1}, ("NO_POST_UPDATE_VALUE", "POST_UPDATE_VALUE"))
Post = Annotated[int, POST]


class Gate(NamedTuple):
    """A predicate that cuts a flow, in the lanes where it is off."""

    predicate: str
    width: int
    """Bytes in a lane, which obeys the bit of its lowest."""
    is_on_input: bool = False
    """Whether those are lanes of the flow's input, as in a reduction, and not of its output."""
    is_inverted: bool = False


@dataclass(frozen=True, eq=False)
class Flow:
    """Which bytes of an input each byte of an output depends on.

    Undefined data follows flows forwards. Backwards, they tell which bytes of a load matter, so that a tail may read
    past its data.
    """

    input: str
    width: int = 1
    """Each lane of so many bytes depends on the same lane."""
    gate: Gate | None = None
    sources: Array | None = None
    """In place of that: for each byte of the output, a row of bytes of the input, filled up with -1."""
    output: int = 0
    """Its place among the step's outputs."""
    steering: tuple[str, Callable[[Array], Array]] | None = None
    """Another input, and what makes `sources` of it. Going backwards they count instead, if no data decides it."""
    trimmed_by: str = ""
    """Another predicate, which cuts it going backwards in each byte where it is known to be off."""


@dataclass(frozen=True, eq=False)
class Compute:
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    function: Callable[..., Array | tuple[Array, ...]]
    """From the bytes of each input, then the scalar, to each output: `BYTES` bytes of any type on the last axis."""
    flows: Sequence[Flow] = ()
    scalar: DType | None = None
    """Pass the instruction's `Data` operand as this type's storage, with a last axis of one."""
    spread: Callable[[Sequence[Array], Sequence[Array]], Array] | None = None
    """For a shuffle that data steers: from the inputs' taints and values to the only output's taints. The flows are
    then only followed backwards."""
    limit: Callable[..., Array | tuple[Array, ...]] | None = None
    """For predicates: from the bits that may be on in each input to those in each output."""


Picks = Array | Callable[..., Array]
"""For each byte of a register: its place in memory, counted from the instruction's address, or -1 for none.

A function makes them from one array of `BYTES` for each of the step's inputs, with no leading axes. If those depend on
data, the emulator must rehearse the whole vector function core by core, which is far slower.
"""


@dataclass(frozen=True, eq=False)
class Fetch:
    """Bytes that are not picked become zero."""

    output: str
    picks: Picks
    inputs: tuple[str, ...] = ()
    flows: Sequence[Flow] = ()
    """From those inputs, such as the indices of a gather."""
    align: int = 32
    space: Space = Space.UB
    """In `Space.REG`, picks count from 0."""
    is_scalar: bool = False


@dataclass(frozen=True, eq=False)
class Put:
    """Where two bytes have one place, the later wins."""

    source: str
    picks: Picks
    inputs: tuple[str, ...] = ()
    flows: Sequence[Flow] = ()
    align: int = 32
    space: Space = Space.UB
    is_scalar: bool = False
    widest: Array | None = None
    """Its picks if its mask were all on. An undefined bit of the mask makes its places undefined, even if it is off."""
    is_indexed: bool = False
    """Whether its inputs could send a lane anywhere, so that undefined ones are an error."""


class Touch(Enum):
    """The classes of access that a fence can order."""

    VECTOR_LOAD = "VLD"
    VECTOR_STORE = "VST"
    SCALAR_LOAD = "LD"
    SCALAR_STORE = "ST"


class Fence(NamedTuple):
    """Later accesses of some classes wait for the earlier ones of others."""

    earlier: frozenset[Touch]
    later: frozenset[Touch]


class Turn(Enum):
    PRIME = auto()
    """A stream of unaligned loads begins."""
    READ = auto()
    WRITE = auto()
    """It follows a `Put`. If that has ended within a block, the stream must be flushed."""
    FLUSH = auto()
    """If the instruction has an offset, its address must be where the stream ends."""
    COUNT = auto()
    """A squeeze counts its bytes for a store. This and the next name no register, and must alternate."""
    SPEND = auto()


class Streaming(NamedTuple):
    """A step in the life of an unaligned register. Its bytes move at once here, so only its use is checked."""

    register: str
    turn: Turn


LaneStep = Compute | Fetch | Put | Fence | Streaming


class Advance(NamedTuple):
    """What `POST_UPDATE` does to an operand: it gains `(by & mask) * unit + fixed`, and a count stops at 0."""

    operand: str = "base"
    by: str = "offset"
    """The instruction's first plain number; empty if there is none."""
    unit: int = 0
    """In bytes; 0 stands for the size of an element."""
    mask: int = -1
    fixed: int = 0
    divided: int = 0
    """It also gains this over the size of an element."""


class LaneForm(Form):
    """For the instructions of a vector function. Operands of a `Choice` are known by their names, wherever they stand.

    `steps` sees `base`, `offset` and `Data` operands as 0, since one binding serves all passes of a loop. The address
    is `base + offset * offset_unit`, but `base` alone if the operand `post` is set and `offset` is a plain number.
    """

    offset_unit: ClassVar[int] = 0
    """In bytes; 0 stands for the size of an element. An address register always counts bytes."""
    typed_by: ClassVar[tuple[str, ...]] = ()
    """In C++, the operands whose types give the suffix. By default the first vector registers do."""
    is_returned: ClassVar[bool] = False
    """Whether C++ returns its first operand."""
    settings: ClassVar[tuple[Setting, ...]] = ()
    """Those that `steps` reads, apart from CTRL."""

    def steps(self, at: Context) -> Sequence[LaneStep]:
        raise NotImplementedError

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance()

    def address(self, at: Context, indices: Sequence[int]) -> int:
        """For one that writes an address register, in place of `steps`: from the loops' indices, outermost first."""
        raise NotImplementedError


class VectorFunction(NamedTuple):
    """The effect of a whole one, before the emulator has looked into it."""

    body: Any
    given: Mapping[Any, int]


class Looping(NamedTuple):
    """The `function` of the two instructions around a hardware loop."""

    opens: bool


def names(file: str) -> tuple[str, ...]:
    """Of its registers."""
    return tuple(f"{file}{number}" for number in range(FILES[file]))


def element_size(types: Types) -> int:
    """Pointers and copies see a pair of 4-bit elements, or no type at all, as a byte."""
    return max(types[0].size, 1) if types else 1


def lane_width(instruction: Instruction, types: Types) -> int | None:
    """In bytes, if it has a type or, like `pset_b16`, a width in its name."""
    if types:
        return element_size(types)
    return instruction.function if isinstance(instruction.function, int) else None


def match_lanes(instruction: Instruction, given: Sequence[str | Choice | None]) -> tuple[type[Form], list[str]] | None:
    """The first form that some operands fit, and each one's name. They are files of registers, choices, or numbers."""
    for form in instruction.forms:
        choices = {id(it.kind): it.name for it in form.operands if isinstance(it.kind, Choice)}
        positional = (it for it in form.operands if not isinstance(it.kind, Choice))
        names: list[str] = []
        for kind in given:
            if isinstance(kind, Choice):
                names.append(choices.pop(id(kind), ""))
            elif operand := next(positional, None):
                file = operand.kind.file if isinstance(operand.kind, Reg) else None
                # C++ has one type for both kinds of unaligned register.
                names.append(operand.name if kind == file or (kind == "u" and file in ("ul", "us")) else "")
            else:
                names.append("")
        if all(names) and all(it.name in names for it in form.operands if it.required):
            return form, names
    return None
