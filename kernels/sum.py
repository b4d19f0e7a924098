"""The sum, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(x: Array) -> dict[str, Array]:
    return {"total": np.array([x.sum(dtype=np.float64)], x.dtype)}
