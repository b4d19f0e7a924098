"""An optional helper in C for the arithmetic that takes longest. Its results have the same bits as NumPy's path.

The C files hold inner loops, of which `ufunc` makes NumPy ufuncs. A caller that gets None computes with NumPy instead.
"""

import os
from functools import cache

import numpy as np

WORTHWHILE = 1 << 21
"""Elements of work that a process does without the helper, so that a small run never waits for it."""
_work = 0


def ufunc(name: str, types: str, work: int, option: int = 0, signature: str = "") -> np.ufunc | None:
    """The loop of that name, for `types`: NumPy's letters for the arguments and the result.

    `work` is about how many elements the caller has. Each C file says what `option` means to it, and `signature`
    is that of a generalised ufunc.
    """
    global _work
    _work += work
    return _ufunc(name, types, option, signature) if _work >= WORTHWHILE else None


@cache
def threads() -> int:
    """How many may work at once. Programs that run many processes, as Dask does, set OMP_NUM_THREADS to 1."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(usable, max(int(limit), 1)) if limit.isdecimal() else usable


@cache
def _ufunc(name: str, types: str, option: int, signature: str) -> np.ufunc | None:
    if os.environ.get("ASCEMU_NATIVE") == "0":
        return None
    from .library import load, make_ufunc  # what it imports would slow the start of every run

    library = load()
    return None if library is None else make_ufunc(library, f"{name}_{types[0]}", types, option, signature)
