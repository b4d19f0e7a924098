"""What the clock reads."""

from collections.abc import Sequence
from typing import Any

from ..ops import Op

Entry = tuple[Op, Any, int, int]
"""An op, its late operands, the cycles of scalar work before it, and its dispatch number."""


class Chunk:
    """Entries that some cores ran together. Chunks link forward only, so those that have been timed are freed."""

    __slots__ = ("cores", "entries", "is_last", "next")

    def __init__(self, cores: Sequence[int], entries: list[Entry], is_last: bool = False) -> None:
        self.cores, self.entries, self.is_last = cores, entries, is_last
        self.next: list[Chunk] = []
        """Several when the cores part ways."""

    def append(self, cores: Sequence[int], entries: list[Entry], is_last: bool = False) -> "Chunk":
        self.next.append(Chunk(cores, entries, is_last))
        return self.next[-1]
