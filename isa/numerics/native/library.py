"""Builds the helper into the user's cache, loads it, and hands its loops to NumPy."""

import ctypes
import hashlib
import os
import subprocess
import tempfile
from ctypes import POINTER, c_char_p, c_int, c_void_p, py_object
from functools import cache
from pathlib import Path

import numpy as np
from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

from ...user_cache import private_cache

SOURCES = Path(__file__).parent
# GCC's tuning for AMD's processors loads the factors of a product again at each use, which is slower.
OPTIONS = ("-O2", "-march=native", "-mtune=generic", "-ffp-contract=fast", "-fPIC", "-pthread")
_SECONDS = 120
_FROM_FUNCTION_AND_SIGNATURE = 31
"""The place of PyUFunc_FromFuncAndDataAndSignature in NumPy's table of C functions, which its ABI fixes."""
_NO_IDENTITY = -1
_in_use: list[object] = []
"""A ufunc points into the arguments that it was made from."""


@cache
def load() -> ctypes.CDLL | None:
    """None if there is no compiler, no room in the cache, or anything else in the way."""
    folder = private_cache("native")
    try:
        return None if folder is None else ctypes.CDLL(str(_built(folder)))
    except (OSError, subprocess.SubprocessError):
        return None


def _compile(*arguments: str | Path) -> bytes:
    command = [os.environ.get("ASCEMU_CC") or "cc", *OPTIONS, *arguments]
    return subprocess.run(command, input=b"", capture_output=True, check=True, timeout=_SECONDS).stdout


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:20]


def _built(folder: Path) -> Path:
    """A library is named after what went into it and after its own bytes, so a damaged one is never loaded."""
    macros = _compile("-dM", "-E", "-x", "c", "-")  # they name the compiler's version and the processor's features
    sources = sorted(SOURCES.glob("*.[ch]"))
    key = _digest(macros, repr(OPTIONS).encode(), *(source.read_bytes() for source in sources))
    for path in folder.glob(f"{key}-*.so"):
        if path.stem == f"{key}-{_digest(path.read_bytes())}":
            return path
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        made = Path(scratch, "helper.so")
        _compile("-shared", "-o", made, *(source for source in sources if source.suffix == ".c"), "-lm")
        return made.replace(folder / f"{key}-{_digest(made.read_bytes())}.so")


def make_ufunc(library: ctypes.CDLL, symbol: str, types: str, option: int, signature: str) -> np.ufunc:
    """Calling NumPy's C interface from here spares the helper the headers of Python and NumPy."""
    open_capsule = ctypes.PYFUNCTYPE(POINTER(c_void_p), py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    address = open_capsule(_multiarray_umath._UFUNC_API, None)[_FROM_FUNCTION_AND_SIGNATURE]
    parameters = c_void_p, c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_char_p, c_char_p, c_int, c_char_p
    loops, data = (c_void_p * 1)(ctypes.cast(library[symbol], c_void_p)), (c_void_p * 1)(option)
    numbers, name = bytes(np.dtype(letter).num for letter in types), symbol.encode()
    arguments = loops, data, numbers, 1, len(types) - 1, 1, _NO_IDENTITY, name, None, 0, signature.encode() or None
    _in_use.append(arguments)
    made: np.ufunc = ctypes.PYFUNCTYPE(py_object, *parameters)(address)(*arguments)
    return made
