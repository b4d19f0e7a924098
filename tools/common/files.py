"""Output files, which are checked before a run and appear whole or not at all."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ascemu.isa import InputError

STDOUT = "-"
_SOURCES = (".s", ".inc", ".asc", ".cce", ".cpp", ".cc", ".h", ".py", ".toml")


def is_stdout(*names: str | None) -> bool:
    """Whether any of these files is standard output, so that what is meant for people must go elsewhere."""
    return any(name in (STDOUT, "/dev/stdout") for name in names)


def write_text(path: str | Path, text: str | Iterable[str]) -> None:
    """In UTF-8, whole or from pieces; `-` is standard output."""
    pieces = [text] if isinstance(text, str) else text
    if path == STDOUT:
        sys.stdout.writelines(pieces)
        return
    with writing(path) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


def write_json(path: str, document: object) -> None:
    write_text(path, json.dumps(document, indent=2) + "\n")


@contextmanager
def writing(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete."""
    target = Path(path).expanduser()
    try:
        if _is_device(target):
            with target.open("ab") as file:
                yield file
            return
        target = Path(os.path.realpath(target))  # a link keeps pointing at the new file
        draft = target.with_name(f".ascemu-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def check_outputs(outputs: Iterable[str | None], inputs: Mapping[str, str]) -> None:
    """Refuse, before any work is done, a file that cannot be written, is named twice, or is one of the inputs.

    `inputs` says for each path what it is. None in `outputs` is an option that was not given.
    """
    taken = {_identity(Path(path).expanduser()): what for path, what in inputs.items()}
    for name in outputs:
        if name is None or name == os.devnull:
            continue
        path = Path(name).expanduser()
        identity = name if name == STDOUT else _identity(path)
        try:
            obstacle = "" if name == STDOUT else _obstacle(name, path)
        except OSError as error:
            obstacle = str(error.strerror)
        if obstacle or identity in taken:
            raise InputError(f"cannot write {name or repr(name)}: {obstacle or f'it is {taken[identity]}'}")
        taken[identity] = "named for another output too"


def spare_sources(*reports: str | None) -> None:
    """Refuse a report in place of a source that the run does not read, as `--report *.s` would put it."""
    for name in reports:
        if name and name.lower().endswith(_SOURCES) and os.path.isfile(os.path.expanduser(name)):
            raise InputError(f"cannot write {name}: it would replace a source file")


def _obstacle(name: str, path: Path) -> str:
    folder = Path(os.path.realpath(path)).parent
    if not name:
        return "the name is empty"
    if name.startswith("-"):
        return f"it looks like an option, so a file's name is missing before it; for this name, write ./{name}"
    if path.is_dir() or name.endswith(("/", os.sep)):
        return "it is a folder"
    if path.exists() and not os.access(path, os.W_OK):
        return "it is read-only"
    if _is_device(path):
        return ""
    if not folder.is_dir():
        return f"there is no folder {path.parent}"
    return "" if os.access(folder, os.W_OK | os.X_OK) else "its folder is read-only"


def _is_device(path: Path) -> bool:
    """Such as a pipe or /dev/stdout, which must be written in place."""
    return path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/")))


def _identity(path: Path) -> object:
    """Equal for two names of one file, whatever links lead there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
