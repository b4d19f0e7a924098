"""The scalar data cache: private to a core, write-back, and coherent with nothing."""

import numpy as np

from .gm import Allocation


class Line:
    __slots__ = ("data", "is_dirty", "offset", "taints", "tensor")

    def __init__(self, tensor: Allocation, offset: int, size: int) -> None:
        self.tensor, self.offset, self.is_dirty = tensor, offset, False
        self.data = bytearray(tensor.data[offset : offset + size])
        taints = len(self.data) if tensor.is_defined() else tensor.byte_taints()[offset : offset + size]
        self.taints = bytearray(taints)

    @property
    def is_defined(self) -> bool:
        return self.taints.count(0) == len(self.taints)

    @property
    def is_stale(self) -> bool:
        return self.data != self.tensor.data[self.offset : self.offset + len(self.data)].tobytes()


class Cache:
    """No line is ever evicted, since no program may rely on that."""

    def __init__(self, line_size: int) -> None:
        self.line_size = line_size
        self._lines: dict[int, Line] = {}

    def holding(self, address: int) -> Line | None:
        return self._lines.get(address - address % self.line_size)

    def line(self, tensor: Allocation, offset: int) -> Line:
        """The line around an offset, filled from memory if it is not there yet."""
        offset -= offset % self.line_size
        address = tensor.address + offset
        return self._lines.get(address) or self._lines.setdefault(address, Line(tensor, offset, self.line_size))

    def drop(self, address: int | None) -> list[Line]:
        """Take out the line around an address, or all lines. Dirty ones go back to memory whole."""
        chosen = list(self._lines) if address is None else [address - address % self.line_size]
        dropped = [self._lines.pop(start) for start in chosen if start in self._lines]
        for line in dropped:
            if line.is_dirty:
                line.tensor.put(line.offset, np.frombuffer(line.data, np.uint8), np.frombuffer(line.taints, np.uint8))
        return dropped
