"""Which lines of global memory are in L2.

Each line has one byte: 0 if it is absent, else its generation of last use, with a bit for dirty. The oldest
generation is evicted whole, which is least-recently-used to within a thirty-second of the cache.
"""

import numpy as np

from ascemu.isa import Array

from ..memory.gm import BASE, OVERREAD_LIMIT, Allocation

ORIGIN = BASE - OVERREAD_LIMIT
"""The address of the first line."""
_DIRTY = 128
_GENERATIONS = 32


class L2:
    def __init__(self, size: int, line: int) -> None:
        self.line, self.capacity = line, size // line
        self._bytes = bytearray()
        self._lines: Array = np.frombuffer(self._bytes, np.uint8)
        self._resident = self._oldest = self._fresh = 0
        # Lines that have been evicted to make room for later ones, which pay for the dirty ones among them.
        self._spare = self._spare_dirty = 0.0
        self._begin(1)

    def cover(self, end: int) -> None:
        """Make room in the table for the addresses below one."""
        lines = -(-(end + OVERREAD_LIMIT - ORIGIN) // self.line)
        if lines > len(self._bytes):
            self._bytes = self._bytes + bytes(max(lines - len(self._bytes), len(self._bytes) // 2))
            self._lines = np.frombuffer(self._bytes, np.uint8)

    def _begin(self, generation: int) -> None:
        self._generation, self._fresh = generation, 0
        self._after_read = bytes([generation]) * _DIRTY + bytes([generation | _DIRTY]) * _DIRTY
        self._after_write = bytes([generation | _DIRTY]) * 256

    def touch_run(self, first: int, count: int, writes: bool, step: int = 1) -> bytes | bytearray:
        """Use some evenly spaced lines. The result has a 0 for each that was absent."""
        lines = slice(first, first + count * step, step)
        old = self._bytes[lines]
        self._bytes[lines] = old.translate(self._after_write if writes else self._after_read)
        return old

    def touch(self, lines: Array, writes: bool) -> bytes | bytearray:
        old = self._lines[lines].tobytes()
        new = old.translate(self._after_write if writes else self._after_read)
        self._lines[lines] = np.frombuffer(new, np.uint8).reshape(lines.shape)
        return old

    def settle(self, old: bytes | bytearray) -> float:
        """Make room for what a touch brought in, and give the number of dirty lines that this evicts."""
        absent = old.count(0)
        self._fresh += len(old)
        if absent < len(old):
            self._fresh -= old.count(self._generation) + old.count(self._generation | _DIRTY)
        if self._fresh * _GENERATIONS > self.capacity:
            self._begin(self._generation + 1 if self._generation < _DIRTY - 1 else self._renumber())
        self._resident += absent
        while self._resident > self.capacity and self._oldest < self._generation:
            self._evict()
        if not (absent and self._spare):
            return 0
        used = self._spare + min(self._resident - self.capacity, 0)
        if used <= 0:
            return 0
        dirty = self._spare_dirty * used / self._spare
        self._spare, self._spare_dirty = self._spare - used, self._spare_dirty - dirty
        return dirty

    def _evict(self) -> None:
        self._oldest += 1
        dirty = self._lines == self._oldest | _DIRTY
        going = dirty | (self._lines == self._oldest)
        count = int(np.count_nonzero(going))
        self._spare_dirty += int(np.count_nonzero(dirty))
        self._lines *= (~going).view(np.uint8)
        self._resident, self._spare = self._resident - count, self._spare + count

    def _renumber(self) -> int:
        """Merge generations that later hits have thinned out, and give the next free number."""
        counts = np.bincount(self._lines & (_DIRTY - 1), minlength=_DIRTY)
        numbers = 1 + np.cumsum(counts[1:]) * _GENERATIONS // max(self.capacity, int(counts[1:].sum()))
        table = np.concatenate([[0], numbers, [0], numbers | _DIRTY]).astype(np.uint8)
        self._lines[:] = table[self._lines]
        self._oldest = 0
        return int(numbers[-1]) + 1

    def _lines_of(self, tensor: Allocation) -> tuple[int, int]:
        """Its first line, and their number."""
        return (tensor.address - ORIGIN) // self.line, -(-tensor.size // self.line)

    def forget(self, tensor: Allocation) -> None:
        first, count = self._lines_of(tensor)
        lines = self._lines[first : first + count]
        self._resident -= int(np.count_nonzero(lines))
        lines[:] = 0

    def warm(self, tensor: Allocation, writes: bool) -> None:
        first, count = self._lines_of(tensor)
        step = max(self.capacity // _GENERATIONS // 4, 1)
        for start in range(first, first + count, step):
            self.settle(self.touch_run(start, min(step, first + count - start), writes))
