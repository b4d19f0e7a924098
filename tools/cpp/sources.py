"""From return addresses to the user's source lines."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import InputError, Location, decode_text

HERE = Path(__file__).parent
INCLUDE = HERE / "include"
BUILD_FOLDER = "/ascemu-build"
"""Stands in the debugging information for the folder that relative paths start from."""
SIZE_LIMIT = 64 << 20
_SYSTEM = re.compile(r"/usr/(local/)?(include|lib)/|.*/include/c\+\+/|.*/lib/gcc/|<")


def read_source(file: str) -> bytes:
    try:
        with open(file, "rb") as stream:
            raw = stream.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if len(raw) > SIZE_LIMIT:
        raise InputError(f"{file}: a source file may have at most {SIZE_LIMIT >> 20} MiB")
    return raw


class Sources:
    """The files of one program, and which of them are the user's own."""

    def __init__(self, libraries: Iterable[Path] = ()) -> None:
        self._cwd = os.getcwd()
        self._libraries = tuple(os.path.abspath(path) + os.sep for path in (HERE, *libraries))
        self._lines: dict[str, list[str]] = {}
        self.texts: dict[str, str] = {}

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
            return decode_text(read_source(os.path.join(self._cwd, file)))
        except InputError:
            return ""

    def location(self, file: str, line: int, caller: Location | None = None) -> Location:
        file = os.path.normpath(file)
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


class Resolver:
    """Asks one addr2line, started on demand, about one executable."""

    def __init__(self, executable: Path, sources: Sources, fallback: str) -> None:
        self.executable, self.sources, self.fallback = executable, sources, fallback
        self._process: subprocess.Popen[bytes] | None = None
        self._frames: dict[int, list[tuple[str, int]]] = {}

    def place(self, stack: Sequence[int]) -> Place:
        """The innermost line of the user's, with those that called it. Failing that, the innermost line."""
        self._look_up([address for address in dict.fromkeys(stack) if address not in self._frames])
        frames = [frame for address in stack for frame in self._frames[address]]
        own = [i for i, (file, _) in enumerate(frames) if self.sources.is_users(file)]
        if not own:
            return Place(self.sources.location(*frames[0]) if frames else Location(self.fallback, 0), "")
        location = None
        for frame in reversed(dict.fromkeys(frames[i] for i in own)):
            location = self.sources.location(*frame, location)
        assert location
        inner = (f"{short}:{line}" for file, line in frames[: own[0]] if (short := self.sources.in_library(file)))
        return Place(location, self.sources.short(frames[own[0] - 1][0]) if own[0] else "", next(inner, ""))

    def _look_up(self, addresses: list[int]) -> None:
        if not addresses:
            return
        if not self._process:
            command: list[str | Path] = ["addr2line", "-a", "-i", "-e", self.executable]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0
            )
        assert self._process.stdin and self._process.stdout
        # A return address lies just past its call. The answer about 0 ends the batch.
        self._process.stdin.write("".join(f"{max(address - 1, 1):x}\n" for address in addresses).encode() + b"0\n")
        self._process.stdin.flush()
        self._frames |= {address: [] for address in addresses}
        index = -1
        while line := os.fsdecode(self._process.stdout.readline()):
            if re.fullmatch(r"0x[0-9a-f]+\n", line):
                index += 1
            elif index == len(addresses):
                break
            elif (match := re.match(r"(.+):([1-9]\d*)", line)) and match[1] != "??":
                self._frames[addresses[index]].append((self.sources.named(match[1]), int(match[2])))

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()
