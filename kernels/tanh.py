"""The hyperbolic tangent, rounded once."""

import numpy as np

from ascemu.isa import Array

from .relu import inputs

__all__ = ["inputs", "reference"]


def reference(x: Array) -> dict[str, Array]:
    return {"y": np.tanh(x.astype(np.float64)).astype(x.dtype)}
