"""How much the computer that runs the emulator can hold."""

import os
from functools import cache
from pathlib import Path

import numpy as np


@cache
def host_memory() -> int:
    """Bytes of memory in this computer, or in its container."""
    limits = [int(np.iinfo(np.intp).max)]
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        try:
            limits.append(int(Path("/sys/fs/cgroup", name).read_bytes()))
        except (OSError, ValueError):
            continue
    return min(limits)
