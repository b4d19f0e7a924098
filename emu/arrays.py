"""Between the arrays that users hold and the bytes of global memory."""

from typing import Any

import numpy as np

from ascemu.isa import BF16, DTYPES, NARROW_FLOATS, S4, Array, DType, InputError, import_array, is_array


def as_array(name: str, dtype: DType, value: Any) -> Array:
    """An array of the tensor's type, in any byte order and layout. Lists are converted; arrays never are."""
    if isinstance(value, list | tuple | range | int | float):
        return _from_numbers(name, dtype, value)
    if not (is_array(value) or hasattr(value, "tobytes")):
        raise InputError(f"{name} is a tensor and needs an array of {dtype}, not {type(value).__name__}")
    array = import_array(name, value)
    if dtype is S4 and array.dtype.name == "int4":
        return array.astype(np.int8)
    if array.dtype.name != dtype.numpy.name:
        if hasattr(value, "detach"):
            call = f".to(torch.{dtype.numpy.name})"
        else:
            call = f".astype({'ml_dtypes' if dtype.ml_name else 'np'}.{dtype.numpy.name})"
        raise InputError(
            f"{name} holds {type_name(array.dtype)}, but the kernel declares {dtype}; convert it with {call}"
        )
    return array


def type_name(dtype: np.dtype[Any]) -> str:
    """A NumPy type as the assembler spells it, if it can."""
    names = {t.storage.name: t.name for t in DTYPES.values() if t not in (BF16, S4)}
    names |= {t.ml_name: t.name for t in (BF16, *NARROW_FLOATS.values()) if t.ml_name}
    return names.get(dtype.name, dtype.name)


def stored_bytes(name: str, dtype: DType, array: Array) -> Array:
    """Flat little-endian bytes, without a copy if the array is already so. Of two 4-bit elements, the first is low."""
    flat = np.ascontiguousarray(array, dtype.numpy).reshape(-1).view(np.uint8)
    if dtype.size:
        return flat
    _check_range(name, dtype, flat.view(np.int8) if dtype is S4 else flat)
    packed = flat[::2] & 15
    packed[: flat.size // 2] |= flat[1::2] << 4
    return packed


def stored_values(dtype: DType, data: Array, count: int) -> Array:
    """The first elements that some bytes hold."""
    if dtype.size:
        return data[: count * dtype.size].view(dtype.numpy)
    pairs = data[: (count + 1) // 2].view(np.int8 if dtype is S4 else np.uint8)
    return np.stack([pairs << 4 >> 4, pairs >> 4], axis=1).reshape(-1)[:count].view(dtype.numpy)


def _check_range(name: str, dtype: DType, values: Array) -> None:
    if not values.size:
        return
    low, high = dtype.limits
    for value in values.min(), values.max():
        if not low <= value <= high:
            raise InputError(f"{name} holds {value}, but {dtype} holds {low} to {high}")


def _from_numbers(name: str, dtype: DType, numbers: Any) -> Array:
    is_float = dtype.is_float or bool(dtype.ml_name)  # hif8 and e1m2 are given as their codes
    try:
        array = np.array(numbers)
        if not is_float and array.dtype.kind not in "biu":
            array = np.array(numbers, object)  # NumPy would round 64-bit integers to floats
            if any(item != int(item) for item in array.flat):
                raise ValueError
        elif array.dtype.kind in "USc":
            raise ValueError
        if is_float:
            wide = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        kind = "numbers" if is_float else "whole numbers"
        raise InputError(f"{name} is a tensor of {dtype} and needs {kind}, in rows of equal length") from None
    if not is_float:
        _check_range(name, dtype, array)
        return array.astype(dtype.numpy)
    with np.errstate(over="ignore", invalid="ignore"):
        narrow = wide.astype(dtype.numpy)
        if (lost := ~np.isfinite(narrow) & np.isfinite(wide)).any():
            raise InputError(f"{name} holds {wide[lost][0]}, which is too large for {dtype}")
    return narrow
