"""The memory that a host program has allocated: on the device, and page-locked in the host."""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ascemu.emu import POISON, Device, How, Usage, describe_bytes
from ascemu.isa import Array, Diagnostic, InputError, Location, Mark, common, plural, spans_where

from ...common.text import unused_name
from ..dialect.names import allocation_name
from ..wire import GM_WINDOW, in_gm

NOWHERE = Location("", 0)
UNWRITTEN_HELP = "look for a block that returns early, a tiling key with no branch, or an offset that wraps"


class Block(NamedTuple):
    address: int
    """On the device. For a block in the host it is the pointer."""
    size: int
    name: str
    at: Location = NOWHERE


class HostMemory:
    """Takes the host's pointers. What reaches outside an allocation is reported, and left out."""

    def __init__(self, device: Device, report: Callable[[Diagnostic], None], dirty: bool = False) -> None:
        self.device, self.report, self.dirty = device, report, dirty
        self.fresh_byte = POISON if dirty else 0
        self.blocks: list[Block] = []
        self.pinned: list[Block] = []
        self.tables: dict[tuple[str, bytes], int] = {}

    def allocate(self, size: int, name: str, padding: int = 0, at: Location = NOWHERE) -> int:
        """The pointer, or 0 if there is no room."""
        taken = {block.name for block in self.blocks}
        name = unused_name(name, taken)
        try:
            address: int = self.device.allocate(name, size, padding, self.dirty)
        except InputError:
            return 0
        insort(self.blocks, Block(address, size, name, at))
        return address + GM_WINDOW

    def table(self, name: str, data: bytes) -> int:
        """The pointer to a kernel's constant array. It stays for later launches, as the kernel's code does."""
        if (name, data) not in self.tables:
            if not (pointer := self.allocate(len(data), name, padding=-len(data) % 32)):
                raise InputError(f"the constant {name} does not fit the chip's global memory")
            self.write(pointer, data, NOWHERE)
            self.tables[name, data] = pointer
        return self.tables[name, data]

    def pin(self, pointer: int, size: int, name: str, at: Location) -> None:
        insort(self.pinned, Block(pointer, size, name, at), key=lambda block: block.address)

    def free(self, pointer: int, at: Location) -> Block | None:
        """Of either kind."""
        block = self.holding(pointer)
        if not block or block.address != _address(pointer):
            self._report_stray("suspicious-operand", "warning", "frees", pointer, at)
            return None
        if in_gm(pointer):
            self.blocks.remove(block)
            self.device.free(block.address, at)
        else:
            self.pinned.remove(block)
        return block

    def holding(self, pointer: int) -> Block | None:
        blocks, address = self.blocks if in_gm(pointer) else self.pinned, _address(pointer)
        index = bisect_right(blocks, address, key=lambda block: block.address)
        block = blocks[index - 1] if index else None
        return block if block and address <= block.address + block.size else None

    def usages(self, pointer: int, size: int, how: How) -> list[Usage]:
        """None for other memory of the host, since no stream uses that once a call has returned."""
        if not (block := self.holding(pointer)):
            return []
        offset = _address(pointer) - block.address
        size = min(size, block.size - offset)
        return [Usage.of_range(block.name, block.address, how, offset, size)] if size else []

    def fitting(self, pointer: int, size: int, at: Location) -> int:
        """How many of some bytes on the device lie in their allocation."""
        block = self.holding(pointer)
        room = block.address + block.size - (pointer - GM_WINDOW) if block else 0
        if size > room and block:
            text = f"the host reaches {size - room:,} bytes past the end of {block.name}, which has {block.size:,}"
            self.report(Diagnostic("out-of-bounds", "error", text, [Mark(at)]))
        elif size > room:
            self._report_stray("out-of-bounds", "error", "uses", pointer, at)
        return min(size, room)

    def write(self, pointer: int, data: bytes | memoryview, at: Location) -> None:
        if size := self.fitting(pointer, len(data), at):
            self.device.write(pointer - GM_WINDOW, data[:size])

    def copy(self, to: int, source: int, size: int, at: Location) -> None:
        if size := min(self.fitting(source, size, at), self.fitting(to, size, at)):
            self.device.copy(to - GM_WINDOW, source - GM_WINDOW, size)

    def read(self, pointer: int, size: int, at: Location, where: Array | None = None) -> memoryview:
        """Only the host knows which bytes are padding, so what is wrong with their contents is no error.

        `where` has a truth for each byte, and says which are used.
        """
        fits, block, address = self.fitting(pointer, size, at), self.holding(pointer), pointer - GM_WINDOW
        if not (fits and block):
            return memoryview(b"")
        if found := self.device.undefined(address, fits, where):
            found.severity = "warning"
            if at.line:
                found.marks.append(Mark(at, "the host copies them back"))
            found.notes.append(
                "this is harmless if they are padding that the host ignores; then waive uninitialized-read"
            )
            self.report(found)
        gaps = self.device.unwritten(address, fits)
        if where is not None:
            gaps = common(gaps, spans_where(where) + address - block.address)
        if len(gaps):
            text = f"nothing wrote {describe_bytes(gaps, block.name)}"
            marks = [Mark(block.at, "it is allocated here"), Mark(at, "the host copies them back")]
            notes = [f"they hold {'a poison' if self.dirty else 'zeros'} here, and anything on the chip"]
            self.report(Diagnostic("unwritten-output", "warning", text, marks, notes, UNWRITTEN_HELP))
        return self.device.view(address, fits)

    def leaks(self) -> Iterator[Diagnostic]:
        """The device memory that is still allocated, by line."""
        lines: dict[Location, list[Block]] = {}
        for block in self.blocks:
            if block.address + GM_WINDOW not in self.tables.values():
                lines.setdefault(block.at, []).append(block)
        for at, blocks in lines.items():
            what = blocks[0].name if len(blocks) == 1 else plural(len(blocks), "allocation")
            text = f"the program never frees {what}, of {plural(sum(block.size for block in blocks), 'byte')}"
            yield Diagnostic("memory-leak", "warning", text, [Mark(at, "allocated here")], count=len(blocks))

    def _report_stray(self, code: str, severity: str, verb: str, pointer: int, at: Location) -> None:
        text, marks = f"the host {verb} a pointer that aclrtMalloc did not give", [Mark(at)]
        if freed := self.device.memory.freed_at(pointer - GM_WINDOW):
            text = f"the host {verb} {freed.name}, which was freed at {freed.at.file_line}"
            marks.insert(0, Mark(freed.at, "it is freed here"))
        self.report(Diagnostic(code, severity, text, marks))


def _address(pointer: int) -> int:
    return pointer - GM_WINDOW if in_gm(pointer) else pointer


def name_at(at: Location) -> str:
    """For an allocation: the variable that its line fills."""
    return allocation_name(at.text) or f"line{at.line}"
