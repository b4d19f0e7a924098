"""RMSNorm of each row, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(x: Array, gamma: Array, eps: float = 1e-5) -> dict[str, Array]:
    wide = x.astype(np.float64)
    normal = wide / np.sqrt(np.square(wide).mean(axis=-1, keepdims=True) + eps)
    return {"y": (normal * gamma.astype(np.float64)).astype(x.dtype)}
