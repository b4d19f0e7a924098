"""From addresses in an executable to the user's source lines and variables."""

import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from ascemu.isa import WORD, Location

from ..sources import LIBRARY, Place, Sources
from ..toolchain.symbols import Symbol, sized_symbols

Frames = dict[int, list[tuple[str, int]]]
"""By address, the files and lines."""
_LIBRARIES = 1 << 32
"""An executable of the cache lies below this. The system's libraries lie above, elsewhere in each run."""


@lru_cache(maxsize=16)
def _frames_of(executable: Path) -> Frames:
    return {}


class Resolver:
    """Asks one addr2line, started on demand, about one executable."""

    def __init__(self, executable: Path, sources: Sources, fallback: str, is_cached: bool = False) -> None:
        """A file of the cache never changes, so its answers are kept for later runs."""
        self.executable, self.sources, self.fallback = executable, sources, fallback
        self._process: subprocess.Popen[bytes] | None = None
        self._frames = _frames_of(executable) if is_cached else {}
        self._end = _LIBRARIES if is_cached else WORD

    def place(self, stack: Sequence[int]) -> Place:
        return place_of(self.lines(stack), self.sources, self.fallback)

    def lines(self, stack: Sequence[int]) -> list[tuple[str, int]]:
        """Innermost first, with inlined calls."""
        stack = [address for address in stack if address < self._end]
        self._look_up([address for address in dict.fromkeys(stack) if address not in self._frames])
        return [frame for address in stack for frame in self._frames[address]]

    def symbol_at(self, address: int) -> Symbol:
        """One of no size, if there is none."""
        return next((it for it in self._symbols if 0 <= address - it.start < it.size), Symbol("", address, 0))

    @cached_property
    def _symbols(self) -> list[Symbol]:
        return sized_symbols(self.executable)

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
        asked = "".join(f"{max(address - 1, 1):x}\n" for address in addresses).encode() + b"0\n"
        with suppress(BrokenPipeError):  # a guest's library may have been deleted
            os.write(self._process.stdin.fileno(), asked)
        found: Frames = {address: [] for address in addresses}
        index = -1
        while line := os.fsdecode(self._process.stdout.readline()):
            if re.fullmatch(r"0x[0-9a-f]+\n", line):
                index += 1
            elif index == len(addresses):
                break
            elif (match := re.match(r"(.+):([1-9]\d*)", line)) and match[1] != "??":
                found[addresses[index]].append((self.sources.named(match[1]), int(match[2])))
        self._frames |= found

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()


def place_of(frames: Sequence[tuple[str, int]], sources: Sources, fallback: str) -> Place:
    """The innermost line of the user's, with those that called it. Failing that, the innermost line."""
    own = [i for i, (file, _) in enumerate(frames) if sources.is_users(file)]
    if not own:
        return Place(sources.location(*frames[0]) if frames else Location(fallback, 0), "")
    location = None
    for frame in reversed(dict.fromkeys(frames[i] for i in own)):
        location = sources.location(*frame, location)
    assert location
    inner = (f"{short}:{line}" for file, line in frames[: own[0]] if (short := sources.in_library(file)))
    entered = sources.short(frames[own[0] - 1][0]) if own[0] else ""
    # The innermost is the intrinsic's own prototype.
    caller = sources.short(frames[1][0]) if own[0] > 1 else ""
    is_high_level = any(sources.short(file).startswith(f"{LIBRARY}/") for file, _ in frames[: own[0]])
    return Place(location, entered, next(inner, ""), caller, is_high_level)
