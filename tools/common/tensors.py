"""Tensor files: `.npy` and raw `.bin`."""

import io
import math
import os
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ascemu.emu import host_memory, stored_bytes, stored_values, type_name
from ascemu.isa import BF16, E5M2, Array, DType, InputError

from .files import writing
from .text import byte_size

TENSOR_SUFFIXES = (".npy", ".bin")
_NPY = b"\x93NUMPY"
_FOREIGN = {
    b"PK\x03\x04": "a zip archive, such as .npz or .pt; save the one array with np.save",
    b"version https://git-lfs": "a Git LFS pointer; fetch the data with git lfs pull",
}


def read_tensor(path: str | Path, dtype: DType | None) -> Array:
    """A `.npy` file of this type, or a flat array from a raw little-endian `.bin`. Nothing is ever unpickled.

    With no type, it takes a `.npy` file of any.
    """
    path = Path(path).expanduser()
    try:
        with path.open("rb") as opened:
            file: BinaryIO = opened if opened.seekable() else io.BytesIO(opened.read(host_memory() // 4))
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            head = file.read(32)
            file.seek(0)
            if size > host_memory() // 2:
                raise InputError(f"it has {byte_size(size)}, more than this computer can emulate")
            if head.startswith(_NPY):
                return _read_npy(file, size, dtype)
            is_raw = path.suffix.lower() == ".bin"
            for magic, what in _FOREIGN.items():
                # Raw data may start with any four bytes.
                if head.startswith(magic) and (not is_raw or len(magic) > 4):
                    raise InputError(f"it is {what}")
            if not is_raw or not dtype:
                what = "it is empty" if not size else "it is not in NumPy's .npy format"
                raise InputError(f"{what}; tensor files are .npy, or raw little-endian data named .bin")
            if size % (dtype.size or 1):
                raise InputError(f"its {size} bytes are no whole number of {dtype} elements")
            return stored_values(dtype, _read_bytes(file, size), size * 8 // dtype.bits)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_bytes(file: BinaryIO, size: int) -> Array:
    return np.frombuffer(file.read(size), np.uint8)


def _read_npy(file: BinaryIO, size: int, dtype: DType | None) -> Array:
    """The header is checked first, so that a damaged one cannot ask for more memory than the file has bytes."""
    wanted = (dtype or BF16).numpy  # for bf16 this teaches NumPy the name, which some writers put in the header
    if dtype is E5M2:  # np.save calls it a float of one byte, which NumPy then cannot read
        file = io.BytesIO(file.read(32).replace(b"'<f1'", b"'|V1'") + file.read())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about files from Python 2
            old = np.lib.format.read_magic(file) == (1, 0)
            read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            shape, fortran, stored = read_header(file)
    except Exception:  # NumPy parses the header as Python, and passes on whatever that raises
        raise InputError("its .npy header is damaged") from None
    if stored.hasobject:
        raise InputError("it holds pickled Python objects, which are never loaded; save an array of numbers")
    if (dtype or BF16).ml_name and stored.kind == "V" and stored.itemsize == wanted.itemsize and not stored.names:
        stored = wanted  # .npy has no names for the types of ml_dtypes, so np.save writes them as plain bytes
    if dtype and stored.name != wanted.name:
        held = "bf16" if stored.name == "void16" else type_name(stored)
        how = f"astype({'ml_dtypes' if dtype.ml_name else 'np'}.{wanted.name})"
        bits = ", or raw bits as .bin" if dtype.ml_name else ""
        raise InputError(f"it holds {held}, but the kernel declares {dtype}; save array.{how}{bits}")
    needed, held_bytes = math.prod(shape) * stored.itemsize, size - file.tell()
    if needed != held_bytes or min(shape, default=0) < 0:
        cause = "it is cut short" if needed > held_bytes else "it has more than one array, or is damaged"
        raise InputError(f"{cause}: the shape {list(shape)} takes {needed:,} bytes, and it has {held_bytes:,}")
    try:
        return _read_bytes(file, needed).view(stored).reshape(shape, order="F" if fortran else "C")
    except ValueError:
        raise InputError("its .npy header is damaged") from None


def check_tensor_name(path: str) -> None:
    if Path(path).suffix.lower() not in TENSOR_SUFFIXES and path != os.devnull:
        raise InputError(f"cannot tell the format of {path}; name it .npy, or .bin for raw little-endian data")


def write_tensor(path: str | Path, dtype: DType, array: Array) -> None:
    """`.npy` gives each 4-bit element a byte, and `.bin` packs them as global memory does."""
    with writing(path) as file:
        if Path(path).suffix.lower() == ".npy":
            descr = f"|V{dtype.numpy.itemsize}" if dtype.ml_name else dtype.numpy.str
            np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": False, "shape": array.shape})
            if not dtype.size:
                file.write(np.ascontiguousarray(array).tobytes())
                return
        file.write(stored_bytes("the array", dtype, array).data)
