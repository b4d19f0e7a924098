"""Built files, kept in the user's cache folder under a hash of all that went into them."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

SIZE_LIMIT = 2 << 30
"""Past it, the files that were used longest ago are dropped."""


def folder() -> Path:
    """`$ASCEMU_CACHE`, or ascemu in the user's cache folder; a temporary one if that cannot be written."""
    with suppress(OSError, RuntimeError):
        chosen = os.environ.get("ASCEMU_CACHE")
        path = Path(chosen) if chosen else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ascemu")
        path = path.absolute() / "cpp"
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        if os.access(path, os.W_OK):
            return path
    return _temporary()


@cache
def _temporary() -> Path:
    path = tempfile.mkdtemp(prefix="ascemu-")
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return Path(path)


def cached(suffix: str, inputs: object, make: Callable[[Path], None]) -> Path:
    """The file for these inputs, made now if there is none."""
    return look_up(suffix, inputs) or store(suffix, inputs, make)


def look_up(suffix: str, inputs: object) -> Path | None:
    path = folder() / (_hashed(inputs) + suffix)
    try:
        os.utime(path)
    except OSError:
        return None
    return path


def store(suffix: str, inputs: object, make: Callable[[Path], None]) -> Path:
    """`make` writes the file in an empty folder, and it appears whole or not at all."""
    path = folder() / (_hashed(inputs) + suffix)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="building-") as scratch:
        make(Path(scratch, path.name))
        _prune(path.parent)
        Path(scratch, path.name).replace(path)
    return path


def cached_folder(texts: Mapping[str, str]) -> Path:
    """A folder with these small files, by their paths within it."""
    path = folder() / "include" / _hashed(texts)
    for name, text in texts.items():
        if not (file := path / name).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path, delete=False) as scratch:
                scratch.write(text)
            os.replace(scratch.name, file)
    return path


def cached_links(name: str, links: Mapping[str, Path]) -> Path:
    """An empty folder, from which `../LINK` leads to each of some folders."""
    path = folder() / "include" / _hashed(links) / name
    (path / name).mkdir(parents=True, exist_ok=True)
    for link, target in links.items():
        with suppress(FileExistsError):
            (path / link).symlink_to(target)
    return path / name


def _hashed(inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]


def _prune(path: Path) -> None:
    with suppress(OSError):  # another run may be pruning too
        files = sorted(
            (entry for entry in os.scandir(path) if entry.is_file()), key=lambda entry: -entry.stat().st_mtime
        )
        total = 0
        for entry in files:
            total += entry.stat().st_size
            if total > SIZE_LIMIT:
                os.unlink(entry)
