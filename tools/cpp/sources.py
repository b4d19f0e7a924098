"""A program's source files, and places in them."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import Edit, InputError, Location, decode_text, with_lines

HERE = Path(__file__).parent
INCLUDE = HERE / "include"
LIBRARY = "library"
"""The folder in it of the high-level library."""
BUILD_FOLDER = "/ascemu-build"
"""Stands in the debugging information for the folder that relative paths start from."""
SIBLINGS = "ascemu-siblings"
"""The name of a folder of links to other operators' kernel files."""
SIZE_LIMIT = 64 << 20
_SYSTEM = re.compile(r"/usr/(local/)?(include|lib)/|.*/include/c\+\+/|.*/lib/gcc/|.*-packages/(torch|pybind11)/|<")


def read_source(file: str) -> bytes:
    try:
        with open(file, "rb") as stream:
            raw = stream.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if len(raw) > SIZE_LIMIT:
        raise InputError(f"{file}: a source file may have at most {SIZE_LIMIT >> 20} MiB")
    return raw


def edits_in(file: str, edits: Iterable[Edit]) -> list[Edit]:
    """Those of one file, by whatever path, in the order of their lines."""
    own = (edit for edit in edits if os.path.realpath(edit.file) == os.path.realpath(file))
    return sorted(own, key=lambda edit: edit.before_line)


class Sources:
    """The files of one program, and which of them are the user's own."""

    def __init__(
        self, libraries: Iterable[Path] = (), insertions: Sequence[Edit] = (), architecture: str = "a2"
    ) -> None:
        self.architecture = architecture
        """The name of the one that they are built for."""
        self._cwd, self._insertions = os.getcwd(), insertions
        self._libraries: tuple[str, ...] = ()
        self._lines: dict[str, list[str]] = {}
        self.texts: dict[str, str] = {}
        self.add_libraries([HERE, *libraries])

    def add_libraries(self, folders: Iterable[Path]) -> None:
        self._libraries = tuple(dict.fromkeys([*self._libraries, *(os.path.abspath(it) + os.sep for it in folders)]))

    def named(self, file: str) -> str:
        """A name from the debugging information, as the user gave it."""
        return file.removeprefix(BUILD_FOLDER + "/")

    def short(self, file: str) -> str:
        return file.removeprefix(f"{INCLUDE}{os.sep}")

    def in_library(self, file: str) -> str:
        """The name of a header that is neither the user's nor ours, from its library's folder on."""
        path = os.path.abspath(os.path.join(self._cwd, file))
        folder = next((folder for folder in self._libraries[1:] if path.startswith(folder)), None)
        return os.path.relpath(path, Path(folder).parent) if folder else ""

    def is_users(self, file: str) -> bool:
        return not (_SYSTEM.match(file) or os.path.abspath(os.path.join(self._cwd, file)).startswith(self._libraries))

    def text(self, file: str) -> str:
        """Empty if it cannot be read."""
        try:
            text = decode_text(read_source(os.path.join(self._cwd, file)))
        except InputError:
            return ""
        return with_lines(text, edits_in(file, self._insertions)) if self._insertions else text

    def location(self, file: str, line: int, caller: Location | None = None) -> Location:
        file = os.path.realpath(file) if SIBLINGS in file else os.path.normpath(file)
        if file not in self._lines:
            self.texts[file] = self.text(file)
            self._lines[file] = self.texts[file].split("\n")
        lines = self._lines[file]
        return Location(file, line, lines[line - 1] if 0 < line <= len(lines) else "", caller)


class Place(NamedTuple):
    location: Location
    entered: str
    """The header of ours that the user's line called into, if it did."""
    library: str = ""
    """The innermost line in a library of the user's, if the stack ends there."""
    caller: str = ""
    """The header of ours that itself called the intrinsic, if one did."""
    is_high_level: bool = False
    """Whether the way there leads through our high-level library."""
