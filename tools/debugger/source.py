"""From statements to the lines, macros and calls that they stand in, and back. Each language has a subclass."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from ascemu.isa import CoreKind, InputError, Kernel, Location, Statement

Path = tuple[Location, ...]
"""Lines from the outermost to the innermost: each but the last calls a macro or a routine, or includes a file."""
Spot = tuple[CoreKind, int]
"""A statement, by its kind of core and its `pc`."""
Spots = dict[Spot, int]
"""Statements, each with how much of its chain leads to the line that was asked for. A core stops at one if it begins
that line there. One more than the whole chain stands for the statement itself, wherever in its line that comes."""


class Arrival(NamedTuple):
    """A core comes to a statement. Depths count the lines of that statement's chain, from 1 for the outermost."""

    pc: int
    begins: int
    """The depth of the outermost line that begins here, or one more than the chain has."""
    kept: int
    """Lines past this depth begin anew, even if the statement before stood in the same ones."""
    openers: tuple[int, ...] = ()
    """The statement with which each line of the chain began, for a source that needs to remember it."""


def shared(a: Path, b: Path) -> int:
    """How many lines two paths begin with in common."""
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


class Source(ABC):
    comment: str
    """What starts one."""
    out_of_reach = ""
    """To say of a name that is no symbol."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    @property
    @abstractmethod
    def statements(self) -> Mapping[CoreKind, Sequence[Statement]]:
        """The kernel's code, with the statements inside its vector functions. A `pc` is a place in this."""

    @abstractmethod
    def index(self, kind: CoreKind, inner: Statement) -> int:
        """The `pc` of a statement inside a vector function."""

    @property
    @abstractmethod
    def chains(self) -> Mapping[CoreKind, Sequence[Path]]:
        """For each statement, its line with those that always lead to it."""

    @abstractmethod
    def arrive(self, kind: CoreKind, pc: int, before: Arrival | None) -> Arrival:
        """`before` is of the statement that the core ran last."""

    @abstractmethod
    def find(self, where: int | str) -> Spots:
        """`LINE` of the kernel's own file, `FILE:LINE`, or a name."""

    @abstractmethod
    def marked(self, at: Location) -> Spots:
        """The statements that a finding may mean by a line."""

    @abstractmethod
    def main_line(self, at: Location) -> Location:
        """The line of a chain that best tells its statement from others."""

    @abstractmethod
    def frame(self, path: Path) -> str:
        """What the last line of a path stands in."""

    @abstractmethod
    def around(self, kind: CoreKind, pc: int, before: int, onward: int) -> Sequence[int]:
        """A statement with up to so many neighbours. `onward` counts it too."""

    def detour(self, where: int | str) -> str:
        """What to tell the user if `find` gives another line than they would expect."""
        return ""

    def names(self) -> Iterable[str]:
        """Those that `find` takes, and that are worth offering."""
        return ()

    def labels(self, kind: CoreKind, pc: int) -> Mapping[str, int]:
        """Those that a statement can jump to, with its operand for each."""
        return {}

    def path(self, kind: CoreKind, calls: Sequence[int], pc: int) -> Path:
        chains = self.chains[kind]
        return tuple(at for index in (*calls, pc) for at in chains[index]) if calls else chains[pc]

    def lines_of(self, spots: Spots) -> list[Location]:
        return [self.chains[kind][pc][:depth][-1] for (kind, pc), depth in spots.items()]

    def code(self, at: Location) -> str:
        """A line without its comment, in at most 60 characters."""
        text = " ".join(at.text.split(f" {self.comment}")[0].split())
        return text if len(text) <= 60 else text[:57] + "..."

    @cached_property
    def files(self) -> list[str]:
        lines = (at for chains in self.chains.values() for each in chains for at in each)
        named = (file for at in lines for file in (at.file, at.origin and at.origin.file) if file)
        return list(dict.fromkeys([self.kernel.file, *self.kernel.sources, *named]))

    def short(self, file: str) -> str:
        """A file's last name, if that tells it from the others."""
        name = PurePath(file).name
        return name if sum(PurePath(other).name == name for other in self.files) == 1 else file

    def name(self, at: Location) -> str:
        return f"{self.short(at.file)}:{at.line}"

    def find_file(self, name: str) -> str:
        found = [file for file in self.files if name in (file, PurePath(file).name) or file.endswith("/" + name)]
        if name in found or len(found) == 1:
            return name if name in found else found[0]
        known = ", ".join(map(self.short, found or self.files))
        raise InputError(f"{'several files are' if found else 'no source file is'} named {name}; there are {known}")

    def find_line(self, where: str) -> tuple[str, int] | None:
        """The file and the line, if it is `LINE` or `FILE:LINE`."""
        if not (match := re.fullmatch(r"(?:(.+):)?(\d{1,9})", where)):
            return None
        return self.find_file(match[1]) if match[1] else self.kernel.file, int(match[2])

    def lines(self, file: str) -> list[str]:
        if file in self.kernel.sources:
            return self.kernel.sources[file].removesuffix("\n").split("\n")
        lines = (at for chains in self.chains.values() for each in chains for at in each)
        known = {it.line: it.text for at in lines for it in (at, at.origin) if it and it.file == file}
        return [known.get(line, "") for line in range(1, max(known, default=0) + 1)]
