"""The device memory that a host program has allocated."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from ascemu.emu import Device
from ascemu.isa import Diagnostic, InputError, Location, Mark

from ..dialect.names import allocation_name
from ..wire import GM_WINDOW


class Block(NamedTuple):
    address: int
    size: int
    name: str


class HostMemory:
    """Takes the host's pointers. What reaches outside an allocation is reported, and left out."""

    def __init__(self, device: Device, report: Callable[[Diagnostic], None]) -> None:
        self.device, self.report = device, report
        self.blocks: list[Block] = []

    def allocate(self, size: int, name: str, padding: int = 0) -> int:
        """The pointer, or 0 if there is no room."""
        taken = {block.name for block in self.blocks}
        name = next(free for n in count(1) if (free := name if n == 1 else f"{name}_{n}") not in taken)
        try:
            address: int = self.device.allocate(name, size, padding)
        except InputError:
            return 0
        self.blocks = sorted([*self.blocks, Block(address, size, name)])
        return address + GM_WINDOW

    def free(self, pointer: int, at: Location) -> bool:
        block = self.holding(pointer - GM_WINDOW)
        if not block or block.address != pointer - GM_WINDOW:
            text = "this frees a pointer that aclrtMalloc did not give, or that was freed before"
            self.report(Diagnostic("suspicious-operand", "warning", text, [Mark(at)]))
            return False
        self.blocks.remove(block)
        self.device.free(block.address)
        return True

    def holding(self, address: int) -> Block | None:
        index = bisect_right(self.blocks, address, key=lambda block: block.address)
        block = self.blocks[index - 1] if index else None
        return block if block and address <= block.address + block.size else None

    def fitting(self, pointer: int, size: int, at: Location) -> int:
        """How many of some bytes lie in their allocation."""
        block = self.holding(pointer - GM_WINDOW)
        room = block.address + block.size - (pointer - GM_WINDOW) if block else 0
        if size > room:
            text = "the host uses device memory that is not allocated, or was freed"
            if block:
                text = f"the host reaches {size - room:,} bytes past the end of {block.name}, which has {block.size:,}"
            self.report(Diagnostic("out-of-bounds", "error", text, [Mark(at)]))
        return min(size, room)

    def write(self, pointer: int, data: bytes | memoryview, at: Location) -> None:
        if size := self.fitting(pointer, len(data), at):
            self.device.write(pointer - GM_WINDOW, data[:size])

    def read(self, pointer: int, size: int, at: Location) -> memoryview:
        if not (fits := self.fitting(pointer, size, at)):
            return memoryview(b"")
        if found := self.device.undefined(pointer - GM_WINDOW, fits):
            # Only the host knows which bytes are padding, so this cannot be called an error.
            found.severity = "warning"
            if at.line:
                found.marks.append(Mark(at, "the host copies them back"))
            found.help = "this is harmless if they are padding that the host ignores; then waive uninitialized-read"
            self.report(found)
        return self.device.view(pointer - GM_WINDOW, fits)


def name_at(at: Location) -> str:
    """For an allocation: the variable that its line fills."""
    return allocation_name(at.text) or f"line{at.line}"
