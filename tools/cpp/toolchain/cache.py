"""Built files, kept in the user's cache folder under a hash of all that went into them."""

import atexit
import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from ascemu.isa import InputError, cache_home

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_SCRATCH = "scratch-"
SIZE_LIMIT = 2 << 30
"""Past it, the files that were used longest ago are dropped."""


def folder() -> Path:
    """`$ASCEMU_CACHE`, or ascemu in the user's cache folder; a temporary one if that cannot be written."""
    with suppress(OSError, RuntimeError):
        path = cache_home() / "cpp"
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
    """None also if the file is no longer what was stored."""
    path = folder() / (_hashed(inputs) + suffix)
    try:
        os.utime(path)
        os.utime(_seal_of(path))
        return path if _seal_of(path).read_bytes() == _seal(path) else None
    except OSError:
        return None


def store(suffix: str, inputs: object, make: Callable[[Path], None]) -> Path:
    """`make` writes the file in an empty folder, and it appears whole or not at all."""
    path = folder() / (_hashed(inputs) + suffix)
    with scratch_folder() as scratch:
        make(made := scratch / path.name)
        _seal_of(made).write_bytes(_seal(made))
        _prune(path.parent)
        made.replace(path)
        _seal_of(made).replace(_seal_of(path))
    return path


def cached_folder(texts: Mapping[str, str]) -> Path:
    """A folder with these small files, by their paths within it."""
    path = folder() / "include" / _hashed(texts)
    for name, text in texts.items():
        file = path / name
        if not file.is_file() or file.read_bytes() != text.encode():
            with scratch_folder() as scratch:
                file.parent.mkdir(parents=True, exist_ok=True)
                (scratch / file.name).write_bytes(text.encode())
                (scratch / file.name).replace(file)
    return path


def cached_links(name: str, links: Mapping[str, Path]) -> Path:
    """An empty folder, from which `../LINK` leads to each of some folders."""
    path = folder() / "include" / _hashed(links) / name
    (path / name).mkdir(parents=True, exist_ok=True)
    for link, target in links.items():
        with suppress(FileExistsError):
            (path / link).symlink_to(target)
    return path / name


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty one in the cache. Its user holds a shared lock, so whoever finds none clears what killed runs left."""
    import fcntl  # Windows has none, and is refused before it gets here

    descriptor = os.open(parent := folder(), os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for left in parent.glob(f"{_SCRATCH}*"):
                shutil.rmtree(left, ignore_errors=True)
        with suppress(OSError):  # where there are no locks, nothing is cleared either
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        with tempfile.TemporaryDirectory(dir=parent, prefix=_SCRATCH, ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        help = "free some space, or set ASCEMU_CACHE to a folder on another disk"
        raise InputError(f"the build cache {parent} is full ({error.strerror}); {help}") from None
    finally:
        os.close(descriptor)


def _seal_of(path: Path) -> Path:
    return path.with_name(path.name + ".seal")


def _seal(path: Path) -> bytes:
    with path.open("rb") as stream:
        return f"{hashlib.file_digest(stream, 'sha256').hexdigest()} {os.access(path, os.X_OK)}".encode()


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
