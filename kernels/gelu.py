"""The tanh approximation of GELU, rounded once."""

import numpy as np

from ascemu.isa import Array

from .relu import inputs

__all__ = ["inputs", "reference"]


def reference(x: Array) -> dict[str, Array]:
    wide = x.astype(np.float64)
    u = np.sqrt(2 / np.pi) * (wide + 0.044715 * wide * wide * wide)
    return {"y": (wide * (1 + np.tanh(u)) / 2).astype(x.dtype)}
