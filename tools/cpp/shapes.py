"""A tensor as it is typed for a C++ kernel, which declares neither type nor shape: `x.bin:f16[rows,2048]`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ascemu.emu import type_name
from ascemu.isa import DTYPES, S4, DType, InputError

from ..common.formulas import names_in, value_of
from ..common.lists import split_outside

_OTHER_TYPES = {"bool": "bool", "f64": "float64", "complex64": "complex64"}
TYPES = {name: dtype for name, dtype in DTYPES.items() if dtype is not S4}
TYPES |= {name: DType(name, 8 * np.dtype(it).itemsize, np.dtype(it)) for name, it in _OTHER_TYPES.items()}
_TYPED = re.compile(rf"(?:(.+):)?({'|'.join(TYPES)}|any)\[([^\[\]]*)\]")


class Typed(NamedTuple):
    file: str | None
    """None for made-up data."""
    type: str
    sizes: tuple[str, ...]
    """Each a number or a formula."""

    @classmethod
    def of(cls, text: str) -> "Typed | None":
        if not (found := _TYPED.fullmatch(text.strip())):
            return None
        return cls(found[1], found[2], tuple(filter(None, split_outside(found[3], "()"))))

    @property
    def names(self) -> list[str]:
        return names_in(",".join(self.sizes))

    @property
    def dtype(self) -> DType:
        if self.type not in TYPES:
            raise InputError("only ascemu hunt on an operator chooses a type; name one, such as f16")
        return TYPES[self.type]

    def shape(self, values: Mapping[str, int]) -> tuple[int, ...]:
        shape = tuple(value_of(size, values) for size in self.sizes)
        if min(shape, default=0) < 0:
            raise InputError(f"its shape would be {list(shape)}")
        return shape

    def __str__(self) -> str:
        typed = f"{self.type}[{','.join(self.sizes)}]"
        return f"{self.file}:{typed}" if self.file else typed


def size_names(texts: Iterable[str]) -> list[str]:
    """All the names in the shapes of some arguments."""
    tensors = (Typed.of(part) for text in texts for part in split_outside(text))
    return list(dict.fromkeys(name for typed in tensors if typed for name in typed.names))


def dtype_of(numpy: np.dtype[Any]) -> DType:
    if not (found := next((it for it in TYPES.values() if it.numpy.name == numpy.name), None)):
        raise InputError(f"no kernel takes {type_name(numpy)}")
    return found
