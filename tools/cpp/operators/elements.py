"""The element types and formats of operators, under the numbers that the graph engine and acl both give them."""

from typing import Any, NamedTuple

import numpy as np

from ascemu.emu import type_name
from ascemu.isa import BF16, InputError


class Element(NamedTuple):
    number: int
    name: str
    """After `DT_`."""
    cpp: str
    numpy_name: str

    def __str__(self) -> str:
        return type_name(self.numpy)

    @property
    def numpy(self) -> np.dtype[Any]:
        return BF16.numpy if self.numpy_name == "bfloat16" else np.dtype(self.numpy_name)


ELEMENTS = {
    element.number: element
    for element in (
        Element(0, "FLOAT", "float", "float32"),
        Element(1, "FLOAT16", "half", "float16"),
        Element(2, "INT8", "int8_t", "int8"),
        Element(3, "INT32", "int32_t", "int32"),
        Element(4, "UINT8", "uint8_t", "uint8"),
        Element(6, "INT16", "int16_t", "int16"),
        Element(7, "UINT16", "uint16_t", "uint16"),
        Element(8, "UINT32", "uint32_t", "uint32"),
        Element(9, "INT64", "int64_t", "int64"),
        Element(10, "UINT64", "uint64_t", "uint64"),
        Element(11, "DOUBLE", "double", "float64"),
        Element(12, "BOOL", "bool", "bool"),
        Element(16, "COMPLEX64", "int64_t", "complex64"),  # A2 has no complex type, so its kernels move words
        Element(27, "BF16", "bfloat16_t", "bfloat16"),
    )
}
OTHER_ELEMENTS = {"COMPLEX128": 17, "UNDEFINED": 28, "INT4": 29, "UINT1": 30, "COMPLEX32": 33}
"""Kernels may name them in `#if`, but no array has them."""
UNDEFINED = OTHER_ELEMENTS["UNDEFINED"]
FORMATS = {"NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "NDHWC": 27, "FRACTAL_NZ": 29, "NCDHW": 30}
ND = FORMATS["ND"]
BLOCKED_FORMATS = {FORMATS[name]: name for name in ("NC1HWC0", "FRACTAL_Z", "FRACTAL_NZ")}
"""Those that rearrange the elements, where the others only name the axes."""


def element_of(name: str, dtype: np.dtype[Any]) -> Element:
    for element in ELEMENTS.values():
        if element.numpy_name == dtype.name:
            return element
    raise InputError(f"{name} holds {type_name(dtype)}, which is no type of an operator's tensors")
