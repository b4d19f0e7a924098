"""What an instruction does once its operands and the mode are known. The emulator knows these, and no mnemonic."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from .costs import Cost
from .dtypes import Array, DType
from .footprint import Access
from .machine import Pipe, Scope, Space
from .mode import Setting

UNWRITTEN = 1
"""The taint of a byte that nothing wrote. 0 is defined data; higher taints also say who first read it."""


class Fault(Exception):
    """One instruction is wrong. Raised from `bind`, it skips the instruction; in `Work.faults` it does not."""

    def __init__(
        self,
        code: str,
        message: str,
        operand: str = "",
        help: str = "",
        *,
        is_warning: bool = False,
        statement: Any = None,
        earlier: Any = None,
    ) -> None:
        super().__init__(message)
        self.code, self.message, self.operand, self.help = code, message, operand, help
        self.is_warning = is_warning
        """Whether it is only a warning, although its code is that of an error."""
        self.statement, self.earlier = statement, earlier
        """In a routine: the statement inside it that is wrong, and any other that has a part in that."""
        self.note = ""
        self.known: Mapping[str, Any] | None = None
        """The operands, if they fit their fields and only this core refuses them."""
        self.cure: Sync | None = None
        """What to put ahead of that statement."""
        self.cure_at: Any = None
        """A statement ahead of which the cure works too, and costs less."""


class FlagWithinPipe(Fault):
    """Its help names a barrier, which each language spells in its own way."""

    def __init__(self, pipe: Pipe) -> None:
        help = self.proposing(f"pipe_barrier PIPE_{pipe.name}")
        super().__init__("operand-range", f"there is no flag from {pipe.name} to {pipe.name}", "dst", help)
        self.barrier = Barrier(pipe)

    @staticmethod
    def proposing(barrier: str) -> str:
        return f"within one pipe, use {barrier}"


class Step(NamedTuple):
    """Read some patterns, compute, and write one.

    Several cores may run a step at once, so every array has an extra first axis with one entry for each core.
    Arguments are views of memory and must not be changed.
    """

    reads: tuple[Access, ...]
    write: Access
    compute: Callable[..., Array] | None = None
    """From one array for each read (then the scalar) to one that broadcasts to the write, in the write's type.
    None moves the only read, which must have that type and broadcast likewise."""
    scalar: DType | None = None
    """Pass the instruction's `Data` operand as this type's storage, with the write's number of axes."""
    spread: Callable[[Sequence[Array], Sequence[Array]], Array] | None = None
    """How undefined data flows: from (taints, values) of the reads to the taints of the write. Taints are u8, one for
    each element and 0 in disabled lanes; combine them with `max`. None follows a move byte by byte, and
    otherwise takes the maximum of the reads' taints, which must then broadcast to the write."""
    undefines: bool = False
    """Whether the result may hold undefined data although the reads hold none. With no `spread`, all of it."""
    in_place: Callable[..., Array | None] | None = None
    """Spares a large result its copy. It takes what `compute` does and then `out`, the view of the write, which must be
    strided and unmasked. It fills that as `compute` would, or gives None and leaves the work to `compute`."""


class UnitFlag(NamedTuple):
    """The ownership bits of L0C, one for each `Architecture.l0c_unit` bytes."""

    units: Array
    wants: int
    flips: bool


class Pointed(NamedTuple):
    """The bytes that a statement in a routine reaches from one pointer. They must lie in that pointer's buffer."""

    access: Access
    pointer: int | None
    """None if the statement names its buffer."""
    slot: int | None


class Routine(NamedTuple):
    """A whole program on a core's own memories. Each access names the `statement` inside it that makes it."""

    reads: Sequence[Access]
    writes: Sequence[Access]
    reach: Mapping[Space, int]
    """How many bytes of each memory `run` must be given."""
    run: Callable[..., Sequence[tuple[int, int]]]
    """Takes the memories as arrays of [core, byte]; their taints, or None if all that it reads is defined; and a
    function that gives the taint for unwritten bytes that a statement reads first, given whether they are a register's.
    Gives the row and the taint of each core in which undefined data has steered it."""
    undefines: bool
    """Whether it may store undefined data all the same."""
    ran: Mapping[Any, int]
    """How often each statement inside it runs."""
    pointed: Sequence[Pointed] = ()


class Work(NamedTuple):
    """An instruction that moves or computes data. Its steps run in order; with none it does nothing."""

    steps: Sequence[Step] = ()
    cost: Cost | None = None
    touches: Sequence[Access] = ()
    """Also read, as far as races and bounds go. An empty one only has its address checked against the memory."""
    faults: Sequence[Fault] = ()
    atomic: str = ""
    """The operation and type of an atomic store, whose steps read GM as well as write it."""
    gm_align: int = 1
    unit_flag: UnitFlag | None = None
    drains: bool = False
    """Whether it acts as if a barrier on its pipe followed."""
    changes: Mapping[Setting, int] = {}
    """Settings that it also writes, at its dispatch."""
    routine: Routine | None = None
    """In place of steps."""
    threads: Any = None
    """In place of steps: the form of a SIMT function, whose footprint and cost are known only once it has run."""
    cache: str = ""
    """The name of a cache of the core's own through which it reads GM, and which no write to GM updates."""
    drops_cache: str = ""
    """The name of such a cache, which it empties."""
    prefers_batch: bool = False
    """Whether its steps are quicker for many cores at once, however large: the host's threads then share them."""


class Dependent(NamedTuple):
    """Work whose footprint depends on data in the core, such as a gather. Slower: use only where it does."""

    reads: tuple[Access, ...]
    decide: Callable[..., Hashable]
    """From one core's arrays (no core axis) to all that the footprint depends on."""
    build: Callable[[Any], "Work | Dependent"]
    """From that decision to the work. Its steps must list whatever they read again."""
    addresses: bool = False
    """Whether the data are addresses, so that undefined ones are an error."""
    produces: bool = False
    """Whether the work will fill a special register. A read of that must wait for it before it is built."""
    is_rehearsal: bool = False
    """Whether `reads` are whole memories, of which only the work will say what it uses."""


class SetMode(NamedTuple):
    changes: Mapping[Setting, int]
    waits_for_vector: bool = False
    """A mask write takes its turn in the vector queue. That costs time and orders nothing."""
    clears_units: bool = False


class Flag(NamedTuple):
    src: Pipe
    dst: Pipe
    id: int
    memory: Space | None = None
    """Early flags are separate flags, one set for each memory."""

    def __str__(self) -> str:
        return f"{self.src.name} to {self.dst.name}, id {self.id}" + (f" ({self.memory})" if self.memory else "")


class SetFlag(NamedTuple):
    flag: Flag
    deferred: bool = False
    """Whether it acts after the next instruction of its pipe that touches the flag's memory."""


class WaitFlag(NamedTuple):
    flag: Flag


class Barrier(NamedTuple):
    """On `Pipe.S` it holds dispatch until scalar accesses are complete."""

    pipe: Pipe


class GetLock(NamedTuple):
    """In mode 0 it holds its pipe until every earlier release of the lock is complete. In mode 1 it holds nothing."""

    pipe: Pipe
    id: int
    mode: int = 0


class ReleaseLock(NamedTuple):
    """It holds nothing, and is complete once its pipe's earlier work and the lock's earlier releases are."""

    pipe: Pipe
    id: int
    mode: int = 0


class MemoryFence(NamedTuple):
    """Within a vector function, between two classes of access as the vendor abbreviates them."""

    earlier: str
    later: str


Sync = SetFlag | WaitFlag | Barrier | GetLock | ReleaseLock | MemoryFence
"""What a fix is made of."""


SIGNAL_IDS = 16
"""How many counters a core has for the signals of groups of cores, and how many more for each single peer."""


class SignalCounter(NamedTuple):
    """One of a core's counters of cross-core signals."""

    id: int
    peer: int | None = None
    """If it counts the signals of one core alone: that core's number among the block's cores of its kind."""

    @property
    def number(self) -> int:
        """As the core's own code gives it."""
        return self.id + SIGNAL_IDS * (self.peer or 0)

    @property
    def kind(self) -> str:
        return "cross-core" if self.peer is None else "intra-block"

    def __str__(self) -> str:
        return f"{self.kind} flag {self.number}"


class Signal(NamedTuple):
    pipe: Pipe
    mode: int
    id: int
    scope: Scope = Scope.LAUNCH
    peer: int | None = None
    """The receiver, in the scope of a pair."""


class WaitSignal(NamedTuple):
    counter: SignalCounter
    pipe: Pipe = Pipe.S
    """The one that it holds. `Pipe.S` holds dispatch, and so all that follows."""


class Load(NamedTuple):
    """One element into the result register."""

    access: Access
    dtype: DType
    cached: bool = False


class Store(NamedTuple):
    """The `Data` operand into one element."""

    access: Access
    cached: bool = False
    atomic: str = ""
    combine: Callable[[int, int], int] | None = None
    """From the old bits and the operand to the new bits."""


INDIVISIBLE = "of one element"
"""The `atomic` of scalar code and of threads. None of these race with each other, whatever they compute."""


class Exchange(NamedTuple):
    """One element of GM into the result register, which is at once combined with the `Data` operands."""

    access: Access
    dtype: DType
    combine: Callable[..., int]
    """From the old bits and those of the operands to the new bits."""
    cached: bool = False
    atomic: str = INDIVISIBLE


class Flush(NamedTuple):
    """Write back and drop one line of the scalar cache, or all."""

    entire: bool


class Query(NamedTuple):
    """A value for the result register: a number, or `ticks` or `core`, which only the clock knows."""

    value: int | str


class Print(NamedTuple):
    render: Callable[..., str]
    """From the `Data` operands, or from the array of `access`, to text."""
    access: Access | None = None


class Stop(NamedTuple):
    """Abort the task."""

    code: str
    render: Callable[..., str]


Effect = (
    Work | Dependent | SetMode | SetFlag | WaitFlag | Barrier | Signal | WaitSignal
    | GetLock | ReleaseLock | Load | Store | Exchange | Flush | Query | Print | Stop
)  # fmt: skip
