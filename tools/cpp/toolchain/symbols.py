"""Keeps apart the inline functions of different kernel files.

The vendor's compiler inlines device code, so two files may each have their own `Kernel::Process`. A linker keeps one.
"""

import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ascemu.isa import InputError

from .cache import cached
from .compiler import check_room

_MERGED = {"W", "n"}
"""nm's letters for a weak function, and for the name of a group of constructors or destructors."""


def kept_apart(objects: Sequence[Path]) -> list[Path]:
    """The objects, with new names for the functions that an earlier one has too. Variables stay shared."""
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


def _rename(path: Path, table: str, out: Path) -> None:
    out.with_name("names").write_text(table, encoding="latin-1")
    _run("objcopy", f"--redefine-syms={out.with_name('names')}", path, out)


def _run(*command: str | Path) -> str:
    try:
        return subprocess.run(command, check=True, capture_output=True, encoding="latin-1").stdout
    except (OSError, subprocess.CalledProcessError) as error:
        check_room(getattr(error, "stderr", ""))
        raise InputError(f"several kernel files need {command[0]}, which is part of binutils: {error}") from None
