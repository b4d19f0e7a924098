"""What the scheduler records for traces and profiles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ascemu.isa import Access, Cost, Form, Pipe, Statement


class Traffic(NamedTuple):
    """One transfer between GM and a core. Hits and misses count lines of L2."""

    address: int
    size: int
    is_write: bool
    hits: int
    misses: int
    aligned: bool
    evicted: float
    """Dirty lines that it pushed out of L2."""
    bypass: bool = False
    in_hbm: float = 0
    """Cycles for which it kept HBM busy."""


class Mask(NamedTuple):
    """The vector mask at an instruction's dispatch."""

    bits: int | None = None
    """None if the kernel has not set it."""
    is_count: bool = False
    """Whether it is a number of elements, as in counter mode, rather than a bit for each lane."""


@dataclass(eq=False, slots=True)
class Event:
    """One instruction on a pipe, or one stretch of the scalar unit's time. Times are cycles since launch.

    On each pipe, `start` to `free` of successive events never overlap. `kind` is one of:

    - `work`: busy from `start` to `end`; the next instruction may start at `free`.
    - `scalar`: the scalar unit runs `statement`, or hands it to its pipe. Busy, on S.
    - `lead`: the arithmetic and branches that lead up to `statement`, or to the end. Busy, on S.
    - `set`, `signal`, `release`: takes no time on its pipe, and fires at `end`.
    - `flag`, `lock`, `barrier`, `mask`, `unit-flag`, `queue`, `cross-core`, `poll`, `result`, `automatic`: a stall
      from `start` to `end`, often of no length. `queue` is dispatch at a full queue; `result` is dispatch waiting for a
      special register; `automatic` is a flag or a barrier of the vendor's compiler.
    """

    kind: str
    core: int
    """An index into `Result.cores`."""
    pipe: Pipe
    statement: Statement | None
    number: int
    """The instruction's place in its core's dispatch order, as in `Occurrence`."""
    dispatched: float
    start: float
    free: float
    end: float
    after: "Event | None" = field(default=None, repr=False)
    """What it waited for last: the event that decided a stall's `end`, a set's firing, or anything else's `start`.
    Following these links from `Timeline.last` gives the critical path."""
    source: "Event | None" = field(default=None, repr=False)
    """For a wait: the set, signal or write that it took, even if that came in time."""
    form: Form | None = None
    """The operands' values; see `values` for those that a form sees as 0."""
    values: tuple[int, ...] = ()
    """GM addresses and `Data` operands, in operand order."""
    cost: Cost | None = None
    conflict: float = 0
    """Cycles of its occupancy that are due to bank conflicts, in UB or in L1."""
    contention: float = 0
    """Cycles of its occupancy that were spent waiting for HBM or L2."""
    traffic: Traffic | None = None
    reads: Sequence[Access] = ()
    writes: Sequence[Access] = ()
    line_wait: float = 0
    """Cycles of its occupancy in which other cores had the same line of GM."""
    mask: Mask | None = None
    """For an instruction that obeys the vector mask."""


class Hang(NamedTuple):
    """A wait that had not ended when the run did."""

    kind: str
    """One of the stalls of `Event.kind`."""
    core: int
    pipe: Pipe
    statement: Statement
    start: float
    behind: Sequence[Statement] = ()
    """What `Result.counts` takes as run, but this wait kept from starting."""
    other_pipe: Pipe | None = None
    """The one that should set the flag, or whose queue is full."""
    id: int = 0
    """Of a lock or a flag, within the core or across cores."""


@dataclass
class Timeline:
    events: list[Event] = field(default_factory=list, repr=False)
    """In order on each pipe of each core."""
    last: Event | None = None
    """The event that ended last."""
    dropped: int = 0
    """Events past the limit, which were timed but not kept."""
    hangs: list[Hang] = field(default_factory=list)
    """At most one for each pipe of each core. They are no events, and the limit spares them."""
