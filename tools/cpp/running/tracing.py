"""What runtime/tracing.cpp sends: how often the user's lines ran, and what they compared."""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from ascemu.emu import Margins, Result
from ascemu.isa import CoreKind, Location

from ..dialect.statements import Body, device_bodies
from ..dialect.tokens import DialectError
from ..toolchain.build import Program
from ..toolchain.hooks import BlockLines
from ..toolchain.symbols import local_symbols
from ..wire import Message

Line = tuple[str, int]
_Function = dict[int, list[Line]]
"""The lines of each block, by its address."""


def note_margins(margins: Margins, executable: Path, payload: bytes) -> None:
    for address, a, b in struct.iter_unpack("<Qqq", Message.of(payload).data):
        margins.note((executable.name, address), a, b)


def issuing_lines(result: Result) -> dict[str, dict[int, int]]:
    """From the emulator's counts alone. On each way to it, a line counts as its busiest instruction does."""
    totals: Counter[Line] = Counter()
    for kind, code in result.kernel.code.items():
        most: dict[Location, int] = {}
        for statement, count in zip(code, result.counts.get(kind, ()), strict=False):
            at = statement.location
            most[at] = max(count, most.get(at, 0))
            for caller in reversed(at.chain[:-1]):  # how often a call was made cannot be told from the loops in it
                most[caller] = max(min(count, 1), most.get(caller, 0))
        for at, count in most.items():
            totals[at.file, at.line] += count
    return _by_file({(file, line): count for (file, line), count in totals.items() if line})


def _by_file(totals: Mapping[Line, int]) -> dict[str, dict[int, int]]:
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    for (file, number), count in sorted(totals.items()):
        counts[file][number] = count
    return dict(counts)


class Lines:
    """The lines of a program that have device code."""

    def __init__(self, program: Program) -> None:
        self._sources = program.sources
        self._functions = {kind: self._read(path) for kind, path in program.executables.items()}
        functions = (function for each in self._functions.values() for function in each)
        built = {line for function in functions for lines in function.values() for line in lines}
        self._all = built.union(*(self._left_out(file, built) for file in {file for file, _ in built}))

    def counts(self, payloads: Iterable[tuple[CoreKind, bytes]]) -> dict[str, dict[int, int]]:
        """From what each core has sent. A line counts as its busiest block does, in each function that has it."""
        runs: dict[CoreKind, Counter[int]] = defaultdict(Counter)
        for (kind, payload), cores in Counter(payloads).items():
            for address, count in struct.iter_unpack("<QQ", Message.of(payload).data):
                runs[kind][address] += count * cores
        totals = dict.fromkeys(self._all, 0)
        for kind, by_address in runs.items():
            for function in self._functions[kind]:
                for line, count in _busiest(function, by_address).items():
                    totals[line] += count
        return _by_file(totals)

    def _read(self, executable: Path) -> list[_Function]:
        functions: list[_Function] = []
        for address, block in _blocks(executable):
            if block.starts_function and not (functions and address in functions[-1]):
                functions.append(defaultdict(list))
            if functions and self._sources.is_users(block.file):
                places = (self._sources.location(block.file, line) for line in block.lines)
                # A brace alone has code too, for destructors and for exceptions that the device never throws.
                functions[-1][address] += [(at.file, at.line) for at in places if re.search(r"\w", _code(at.text))]
        return functions

    def _left_out(self, file: str, built: set[Line]) -> Iterable[Line]:
        """In the functions that were built: what another tiling key, type or template argument would run."""
        for body in _bodies(self._sources.texts[file]):
            if any((file, line) in built for line in body.lines):
                yield from ((file, it.line) for it in body.calls if all((file, n) not in built for n in it.lines))


def _code(line: str) -> str:
    return line.partition("//")[0]


def _busiest(function: _Function, runs: Mapping[int, int]) -> dict[Line, int]:
    most: dict[Line, int] = {}
    for address in function.keys() & runs.keys():
        most |= {line: max(runs[address], most.get(line, 0)) for line in function[address]}
    return most


@lru_cache(maxsize=16)
def _blocks(executable: Path) -> list[tuple[int, BlockLines]]:
    """A file of the cache never changes."""
    return [(address, block) for address, name in local_symbols(executable) if (block := BlockLines.of(name))]


@lru_cache(maxsize=64)
def _bodies(text: str) -> list[Body]:
    try:
        return device_bodies(text)
    except DialectError:
        return []
