"""The symbols of object files, read and changed by binutils."""

import re
import struct
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import InputError

from .cache import cached
from .compiler import check_room

_MERGED = {"W", "n"}
"""nm's letters for a weak function, and for the name of a group of constructors or destructors."""


class Symbol(NamedTuple):
    name: str
    """Without its class or namespace."""
    start: int
    size: int


def sized_symbols(path: Path) -> list[Symbol]:
    rows = re.findall(r"(?m)^(\w+) (\w+) \w .*?(\w+)$", _run("nm", "--print-size", "--demangle", path))
    return [Symbol(name, int(start, 16), int(size, 16)) for start, size, name in rows]


def local_symbols(path: Path) -> list[tuple[int, str]]:
    """Those in code, with their addresses, in that order."""
    rows = re.findall(r"(?m)^(\w+) t (.*)$", _run("nm", "--numeric-sort", path))
    return [(int(address, 16), name) for address, name in rows]


def kept_apart(objects: Sequence[Path]) -> list[Path]:
    """The objects, with new names for the functions that an earlier one has too. Variables stay shared.

    The vendor's compiler inlines device code, so each file may have its own `Kernel::Process`. A linker keeps one.
    """
    if len(objects) < 2:
        return list(objects)
    seen: set[str] = set()
    result = []
    for number, path in enumerate(objects):
        symbols = (line.split() for line in _run("nm", "-P", "--defined-only", path).splitlines())
        names = {words[0] for words in symbols if words[1] in _MERGED and words[0].startswith("_Z")}
        table = "".join(f"{name} {name}.{number}\n" for name in sorted(names & seen))
        result.append(cached(".o", (path.name, table), partial(_rename, path, table)) if table else path)
        seen |= names
    return result


def without_constructors(path: Path) -> Path:
    """Those with a priority stay."""

    def make(out: Path) -> None:
        _run("objcopy", "--remove-section=.init_array", path, out)

    return cached(".o", (path.name, "without constructors"), make)


def with_note(path: Path, owner: str, contents: bytes) -> Path:
    """A note is loaded with the program that it is linked into, and outlasts stripping."""
    name = owner.encode() + b"\0"
    head = struct.pack("=III", len(name), len(contents), 1)
    note = b"".join(part + bytes(-len(part) % 4) for part in (head, name, contents))

    def make(out: Path) -> None:
        section = f".note.{owner}"
        out.with_name("note").write_bytes(note)
        flags = f"--set-section-flags={section}=alloc,load,readonly,contents"
        _run("objcopy", f"--add-section={section}={out.with_name('note')}", flags, path, out)
        _run("objcopy", f"--set-section-alignment={section}=4", out)

    return cached(".o", (path.name, note), make)


def _rename(path: Path, table: str, out: Path) -> None:
    out.with_name("names").write_text(table, encoding="latin-1")
    _run("objcopy", f"--redefine-syms={out.with_name('names')}", path, out)


def _run(*command: str | Path) -> str:
    try:
        return subprocess.run(command, check=True, capture_output=True, encoding="latin-1").stdout
    except (OSError, subprocess.CalledProcessError) as error:
        check_room(getattr(error, "stderr", ""))
        raise InputError(f"this build needs {command[0]}, which is part of binutils: {error}") from None
