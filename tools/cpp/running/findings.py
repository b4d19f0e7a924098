"""The findings of a launch that come from the C++ side, and not from the emulator's checker."""

import struct
from collections.abc import Callable, Collection, Hashable, Sequence

from ascemu.emu import Result
from ascemu.isa import Diagnostic, Location, Mark

from ..wire import Message


class OwnFindings:
    """One for each code and set of lines."""

    def __init__(self) -> None:
        self._found: dict[Hashable, Diagnostic] = {}

    def add(self, found: Diagnostic, block: int | None = None, detail: str = "") -> None:
        """`detail` keeps apart findings that have the same code and lines."""
        found = self._found.setdefault((found.code, detail, *(mark.location for mark in found.marks)), found)
        if block is not None:
            found.blocks = sorted({*found.blocks, block})
            found.count = len(found.blocks)

    def add_record(self, message: Message, locate: Callable[[Sequence[int]], Location], block: int) -> None:
        """From a `Record.FINDING`."""
        is_error, depth = message.words
        code, text, help, note, earlier_note, _ = message.data[8 * depth :].decode(errors="replace").split("\0")
        marks = [Mark(locate(message.frames), note)]
        if depth:
            marks.insert(0, Mark(locate(struct.unpack_from(f"<{depth}Q", message.data)), earlier_note))
        self.add(Diagnostic(code, "error" if is_error else "warning", text, marks, help=help), block)

    def join(self, result: Result, waived: Collection[str]) -> None:
        """Errors go first, since what the checker finds often follows from them."""
        kept = [found for found in self._found.values() if found.code not in waived]
        result.diagnostics[:0] = [found for found in kept if found.is_error]
        result.diagnostics += [found for found in kept if not found.is_error]
        result.waived += len(self._found) - len(kept)
