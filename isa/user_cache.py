"""Where ascemu keeps what it can make again."""

import os
from pathlib import Path


def cache_home() -> Path:
    """`$ASCEMU_CACHE`, or ascemu in the user's cache folder. A user with no home gets a RuntimeError."""
    if chosen := os.environ.get("ASCEMU_CACHE"):
        return Path(chosen).absolute()
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "ascemu"


def private_cache(name: str = "") -> Path | None:
    """A folder in the cache for files that this process will run, if there is one that nobody else can write."""
    try:
        folder = cache_home() / name
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):
        return None
    if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        return None
    return folder
