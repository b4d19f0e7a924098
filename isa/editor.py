"""Fixes as data, and the editor that turns them into lines of a kernel's source.

The emulator decides that a flag or a barrier belongs at some statement. How that is written, and on which line it can
stand, depends on the language: assembly, the Python builder and C++ each have an `Editor`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from .diagnostic import Edit
from .effects import Barrier, GetLock, MemoryFence, ReleaseLock, SetFlag, Sync, WaitFlag
from .statement import Statement


class Arm(NamedTuple):
    """Lines that the assembler takes or leaves together."""

    start: int
    is_repeated: bool


class Outline(Protocol):
    """Where lines can go in a file whose statements and jumps are the kernel's own. Lines count from 1."""

    @property
    def arms(self) -> Sequence[Arm]:
        """Where a line would stand that was put in before each."""

    def has_label(self, line: int) -> bool: ...

    def is_include(self, line: int) -> bool: ...

    def indent(self, line: int) -> str: ...

    def above(self, line: int) -> int | None:
        """The line to insert before, so as to stand directly above this one. None if nothing can stand there."""

    def below(self, line: int) -> int | None: ...


def as_instruction(sync: Sync) -> tuple[str, list[str]]:
    """Its mnemonic, and its operands as the vendor's named constants."""
    if isinstance(sync, Barrier):
        return "pipe_barrier", [f"PIPE_{sync.pipe.name}"]
    if isinstance(sync, GetLock | ReleaseLock):
        operands = [f"PIPE_{sync.pipe.name}", str(sync.id), str(sync.mode)]
        return "get_buf" if isinstance(sync, GetLock) else "rls_buf", operands
    if isinstance(sync, MemoryFence):
        return "mem_bar", [f"{sync.earlier}_{sync.later}"]
    operands = [f"PIPE_{sync.flag.src.name}", f"PIPE_{sync.flag.dst.name}", f"EVENT_ID{sync.flag.id}"]
    return "set_flag" if isinstance(sync, SetFlag) else "wait_flag", operands


class Editor:
    """This one writes assembly and knows nothing of the text. Each method gets the statement that it is about."""

    def name(self, mnemonic: str, about: Statement) -> str:
        """What the user calls an instruction."""
        return mnemonic

    def spell(self, sync: Sync, about: Statement) -> str:
        mnemonic, operands = as_instruction(sync)
        return f"{mnemonic:<9} {', '.join(operands)}"

    def spell_for_slot(self, sync: Sync, slot: str) -> str:
        """With a formula added to the flag's id. Only a source with an outline is asked."""
        assert isinstance(sync, SetFlag | WaitFlag)
        mnemonic, (src, dst, first) = as_instruction(sync)
        if sync.flag.id:
            slot = f"{first} + {slot if slot.isidentifier() else f'({slot})'}"
        return f"{mnemonic:<9} {src}, {dst}, {slot}"

    def outline(self, file: str) -> Outline | None:
        """With one, a fix goes where it costs least. Without, it goes through `ahead_of`."""
        return None

    def reserved_ids(self, about: Statement) -> Collection[int]:
        """The event ids that a flag through `ahead_of` must not have."""
        return ()

    def ahead_of(self, sync: Sync, about: Statement, each_turn: bool) -> Edit | None:
        """A line that runs just before a statement, or None if no line of its own can.

        `each_turn` says that a place ahead of a loop on the statement's line would not do.
        """
        at = about.location
        indent = at.text[: len(at.text) - len(at.text.lstrip())]
        return Edit(at.line, indent + self.spell(sync, about), at.file)


def with_lines(text: str, edits: Iterable[Edit], first_line: int = 1) -> str:
    """Those that go before one line keep their order."""
    lines = [(edit.before_line, edit.text) for edit in edits]
    lines += enumerate(text.split("\n"), first_line)
    return "\n".join(line for _, line in sorted(lines, key=lambda pair: pair[0]))
