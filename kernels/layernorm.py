"""LayerNorm of each row, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(x: Array, gamma: Array, beta: Array, eps: float = 1e-5) -> dict[str, Array]:
    wide = x.astype(np.float64)
    normal = (wide - wide.mean(axis=-1, keepdims=True)) / np.sqrt(wide.var(axis=-1, keepdims=True) + eps)
    return {"y": (normal * gamma.astype(np.float64) + beta.astype(np.float64)).astype(x.dtype)}
