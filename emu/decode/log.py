"""The log: what cores have dispatched, in order. The checker and the mover read it at once, and the scheduler later."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascemu.isa import Fault

from ..columns import Column, Late
from ..memory.gm import Allocation
from .ops import Op


@dataclass(slots=True, eq=False)
class Entry:
    """One execution of an op, by each core of a group."""

    op: Op
    late: Late = ()
    number: int = 0
    """Its place in its core's dispatch order, from 1. It is 0 in an entry that stands for no instruction."""
    round: int = 1
    """How often its statement has run, this time included."""
    lead: int = 0
    """Cycles of scalar work since the entry before."""
    taint: int = 0
    """That of its scalar operand."""
    tensor: Allocation | None = None
    offset: Column = 0
    """Of its GM operand, in that tensor."""
    overread: Fault | None = None
    """If it reads past that tensor."""


class Chunk:
    """Entries that some cores ran together. Chunks link forward only, so those that have been timed are freed."""

    __slots__ = ("__weakref__", "cores", "end", "entries", "is_last", "next")

    def __init__(self, cores: Sequence[int], entries: list[Entry], is_last: bool = False) -> None:
        self.cores, self.entries, self.is_last = cores, entries, is_last
        self.end = len(entries)
        """The length of the log up to here."""
        self.next: list[Chunk] = []
        """Several when the cores part ways."""

    def append(self, cores: Sequence[int], entries: list[Entry], is_last: bool = False) -> "Chunk":
        self.next.append(Chunk(cores, entries, is_last))
        self.next[-1].end += self.end
        return self.next[-1]
