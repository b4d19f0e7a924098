"""Large arrays of one byte that take no memory until they are written, as `np.zeros` gives for zeros alone."""

import ctypes
import mmap
import os
import tempfile

import numpy as np

from ascemu.isa import Array

PIECE = 16 << 20
_MAP_FIXED = 0x10
"""On Linux and macOS alike. Python's `mmap` cannot ask for an address."""


def filled(size: int, byte: int) -> Array:
    """One small file is mapped many times side by side, and the system copies a page when it is first written."""
    if size <= 4 * PIECE or os.name != "posix":
        return np.full(size, byte, np.uint8)
    place = ctypes.CDLL(None).mmap
    place.restype = ctypes.c_void_p
    place.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_int64
    array = np.frombuffer(mmap.mmap(-1, size + -size % PIECE, mmap.MAP_PRIVATE), np.uint8)
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED
    with tempfile.TemporaryFile() as file:
        file.write(bytes([byte]) * PIECE)
        file.flush()
        for address in range(array.ctypes.data, array.ctypes.data + size, PIECE):
            if place(address, PIECE, access, flags, file.fileno(), 0) != address:
                raise MemoryError
    return array[:size]
