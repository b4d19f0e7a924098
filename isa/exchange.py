"""Arrays to and from other libraries, such as PyTorch. NumPy refuses bf16 over DLPack, so it crosses as u16."""

import ctypes
from typing import Any

import numpy as np

from .diagnostic import InputError
from .dtypes import BF16, Array, DType

_CODE_OFFSET = ctypes.sizeof(ctypes.c_void_p) + 12
_UINT, _BFLOAT = 1, 4


def is_array(value: object) -> bool:
    return any(hasattr(value, hook) for hook in ("__array__", "__array_interface__", "__dlpack__"))


def import_array(name: str, value: Any) -> Array:
    try:
        return _import(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise InputError(f"cannot read {name} as an array in this computer's memory: {error}") from None


def narrowed(values: Array, dtype: DType) -> Array:
    """Numbers rounded to a float of 8 or 4 bits, as the array that a user would pass."""
    from .numerics.narrow import rounded  # only some chips have such types

    return rounded(values, dtype).view(dtype.numpy)


def export_array(array: Array) -> Any:
    """As a DLPack capsule."""
    if array.dtype != BF16.numpy:
        return array.__dlpack__()
    capsule = array.view(np.uint16).__dlpack__()
    _type_code(capsule).value = _BFLOAT
    return capsule


def _import(value: Any) -> Array:
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    # DLPack knows nothing of PyTorch's gradients, nor of a negation that it has put off.
    for method in ("detach", "resolve_neg"):
        if hasattr(value, method):
            value = getattr(value, method)()
    exporter = _Exporter(value)
    try:
        array = np.from_dlpack(exporter)
    except (TypeError, ValueError, RuntimeError, BufferError):
        if not hasattr(value, "__array__"):
            raise
        return np.asarray(value)
    return array.view(BF16.numpy) if exporter.is_bf16 else array


class _Exporter:
    def __init__(self, source: Any) -> None:
        self.source = source
        self.is_bf16 = False

    def __dlpack_device__(self) -> Any:
        return self.source.__dlpack_device__()

    def __dlpack__(self, **_: Any) -> Any:
        capsule = self.source.__dlpack__()
        if (code := _type_code(capsule)).value == _BFLOAT:
            code.value, self.is_bf16 = _UINT, True
        return capsule


def _type_code(capsule: Any) -> ctypes.c_uint8:
    """With no version asked for, a capsule holds a bare DLManagedTensor."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return ctypes.c_uint8.from_address(address + _CODE_OFFSET)
