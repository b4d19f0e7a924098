"""The logistic function, rounded once."""

import numpy as np

from ascemu.isa import Array

from .relu import inputs

__all__ = ["inputs", "reference"]


def reference(x: Array) -> dict[str, Array]:
    return {"y": np.exp(-np.logaddexp(0, -x.astype(np.float64))).astype(x.dtype)}
