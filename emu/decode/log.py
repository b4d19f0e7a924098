"""What the clock reads."""

from collections.abc import Sequence
from typing import Any

from .ops import MODE, Op, S

Entry = tuple[Op, Any, int, int]
"""An op, its late operands, the cycles of scalar work before it, and its dispatch number."""


class Chunk:
    """Entries that some cores ran together. Chunks link forward only, so those that have been timed are freed."""

    __slots__ = ("calm_until", "cores", "end", "entries", "is_last", "next", "pipes")

    def __init__(self, cores: Sequence[int], entries: list[Entry], is_last: bool = False) -> None:
        self.cores, self.entries, self.is_last = cores, entries, is_last
        self.end = len(entries)
        """The length of the log up to here."""
        self.next: list[Chunk] = []
        """Several when the cores part ways."""
        self.pipes: set[int] = set()
        self.calm_until = -1
        """Up to this entry, dispatch feeds only `pipes` and does nothing that others could wait for."""

    def survey(self, reach: int) -> None:
        """`reach` is the most that dispatch can be ahead of the pipes."""
        if self.calm_until < 0:
            self.pipes = {op.queue for op, _, _, _ in self.entries}
            queued = [index for index, (op, _, _, _) in enumerate(self.entries) if op.queue != S]
            is_calm = len(queued) > reach and all(op.queue or op.kind == MODE for op, _, _, _ in self.entries)
            self.pipes.discard(S)
            self.calm_until = queued[-reach] if is_calm else 0

    def append(self, cores: Sequence[int], entries: list[Entry], is_last: bool = False) -> "Chunk":
        self.next.append(Chunk(cores, entries, is_last))
        self.next[-1].end += self.end
        return self.next[-1]
