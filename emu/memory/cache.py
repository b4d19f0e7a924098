"""The scalar data cache: private, write-back, and coherent with nothing."""

from typing import TYPE_CHECKING

import numpy as np

from ascemu.isa import CACHE_LINE

from ..decode.ops import Op
from .gm import Allocation

if TYPE_CHECKING:
    from ..hazards.clocks import Moment
    from ..hazards.polls import Reading


class Line:
    __slots__ = ("data", "filled", "marks", "offset", "polls", "reading", "stores", "tensor", "written_back")

    def __init__(self, tensor: Allocation, offset: int, filled: "Moment") -> None:
        self.tensor, self.offset, self.filled = tensor, offset, filled
        self.data, self.marks = (bytearray(array) for array in tensor.get(offset, CACHE_LINE))
        self.stores: dict[Op, tuple[Moment, int]] = {}
        """The latest store of each op that dirtied it, with its round."""
        self.written_back: Moment | None = None
        self.reading: Reading | None = None
        self.polls: dict[tuple[Op, int], Reading] = {}

    def follows(self, write: "Moment") -> bool:
        """Whether it was filled after a write had landed. A poll vouches for all that its value came after."""
        if write.ends_before(self.filled):
            return True
        sources = (source for reading in self.polls.values() for source in reading.sources())
        return any(write.is_in(source.knowledge()) for source in sources if source.at.core is not self.filled.core)

    def write_back(self, at: "Moment") -> None:
        self.written_back = at._replace(address=self.tensor.address + self.offset)
        self.tensor.put(self.offset, np.frombuffer(self.data, np.uint8), np.frombuffer(self.marks, np.uint8))


class Cache:
    """No line is ever evicted, since no program may rely on that."""

    def __init__(self) -> None:
        self.lines: dict[int, Line] = {}

    def line(self, tensor: Allocation, offset: int, at: "Moment") -> Line:
        offset -= offset % CACHE_LINE
        address = tensor.address + offset
        return self.lines.get(address) or self.lines.setdefault(address, Line(tensor, offset, at))

    def drop(self, address: int | None, at: "Moment") -> list[Line]:
        """Drop one line or all, and give those that had to be written back."""
        chosen = list(self.lines) if address is None else [address - address % CACHE_LINE]
        dirty = [line for key in chosen if (line := self.lines.pop(key, None)) and line.stores]
        for line in dirty:
            line.write_back(at)
        return dirty
