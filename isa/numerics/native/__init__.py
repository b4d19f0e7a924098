"""An optional helper in C for the arithmetic that takes longest. Its results have the same bits as NumPy's path.

The C files hold inner loops, of which `ufunc` makes NumPy ufuncs. A caller that gets None computes with NumPy instead.
"""

import os
import sys
from contextlib import suppress
from functools import cache

import numpy as np

WORTHWHILE = 1 << 21
"""Elements of work that a process does without the helper, so that a small run never waits for it."""
_PROCESSORS = os.cpu_count() or 1
_work = 0


def ufunc(name: str, types: str, work: int, option: int = 0, signature: str = "") -> np.ufunc | None:
    """The loop of that name, for `types`: NumPy's letters for the arguments and the result.

    `work` is about how many elements the caller has. Each C file says what `option` means to it, and `signature`
    is that of a generalised ufunc.
    """
    global _work
    _work += work
    return _ufunc(name, types, option, signature) if _work >= WORTHWHILE else None


def threads(wanted: int) -> int:
    """How many of them to use. A thread that has to wait for a processor holds up the rest, so only idle ones count."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal():
        wanted = min(wanted, int(limit))
    if wanted > 1 and sys.platform == "linux":
        with suppress(OSError, ValueError), open("/proc/loadavg", encoding="ascii") as load:
            others = int(load.read().split()[3].partition("/")[0]) - 1
            wanted = min(wanted, len(os.sched_getaffinity(0)), _PROCESSORS - others)
    return max(1, min(wanted, _PROCESSORS))


@cache
def _ufunc(name: str, types: str, option: int, signature: str) -> np.ufunc | None:
    if os.environ.get("ASCEMU_NATIVE") == "0":
        return None
    from .library import load, make_ufunc  # what it imports would slow the start of every run

    library = load()
    return None if library is None else make_ufunc(library, f"{name}_{types[0]}", types, option, signature)
