"""The thread log: each access and fence of one run of a SIMT function, in the order in which they were made."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple, Protocol

import numpy as np

from ascemu.isa import Array, Fault, Space, Statement, simt

from ..memory.gm import GlobalMemory

WARP: Final = simt.WARP
MOST_ROWS: Final = 1 << 26

# The bits of a line's kind. An atomic both reads and writes. The C++ runtime has the same ones.
READS: Final = 1
WRITES: Final = 2
VOLATILE: Final = 4
FENCE: Final = 8
IN_BLOCK: Final = 16
"""Of a fence that orders only for the threads of its own block."""
PACKED: Final = 32
"""Of an access that need not be aligned to its size."""
DROPS: Final = 64
"""Of a line that empties the threads' cache."""
UNHEEDED: Final = 128
"""Of an atomic whose result is dropped, so that its thread learns nothing from it."""
ATOMIC: Final = READS | WRITES

ROW: Final = np.dtype([("address", "<i8"), ("line", "<i4"), ("thread", "<i4"), ("phase", "<i4"), ("meeting", "<i4")])
"""`phase` counts the barriers that lie behind the thread, and `meeting` the votes and shuffles of its warp."""


class Line(NamedTuple):
    """What all the rows of one statement have in common."""

    statement: Statement
    kind: int
    space: Space
    size: int


class Ran(NamedTuple):
    """One run of a function."""

    log: Array
    lines: Sequence[Line]
    threads: int
    instructions: int
    """Summed over the warps."""
    faults: Sequence[Fault] = ()
    is_aborted: bool = False
    arrays: Array | None = None
    """In a kernel that is SIMT throughout: the spans of UB that it declares."""
    counts: Mapping[Statement, int] = {}
    """How many threads ran each statement."""
    printed: Sequence[str] = ()
    """By threads that run elsewhere."""

    @property
    def is_endless(self) -> bool:
        return any(fault.code == "instruction-limit" for fault in self.faults)


class Native(Protocol):
    """A function whose threads run elsewhere, such as in a C++ process. They change bytes, and leave taints alone."""

    def run(self, memory: GlobalMemory, ub: Array) -> Ran: ...


def never_reached(barrier: Statement, waiting: int, threads: int, absent: int, other: Statement | None) -> Fault:
    """`absent` is a thread that has ended, or that waits at the `other` barrier."""
    fate = "waits at another" if other else "has ended"
    message = f"only {waiting} of the {threads} threads reach this barrier: thread {absent} {fate}"
    help = "every thread of the block must run the same barriers; take this one out of the branch or the uneven loop"
    return inside(Fault("deadlock", message, help=help), barrier, other)


def trapped(statement: Statement, thread: int, said: str | None) -> Fault:
    """`said` is the text of an assertion."""
    message = f"thread {thread} ran trap" if said is None else f"assertion failed in thread {thread}: {said.rstrip()}"
    return inside(Fault("trap", message), statement)


def inside(fault: Fault, statement: Statement, earlier: Statement | None = None) -> Fault:
    fault.statement, fault.earlier = statement, earlier
    return fault


def waits_for_outside(statement: Statement) -> str:
    at = statement.location
    return (
        f"{at.file_line}: threads poll for a value that no thread of their block writes. A SIMT function runs to "
        "its end at once here, so waiting in one for another core or pipe is not emulated. Nor can the lanes of one "
        "warp wait for each other"
    )
