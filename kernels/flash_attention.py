"""The reference of both flash attentions: the plain formula, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(q: Array, k: Array, v: Array, scale: float = 0) -> dict[str, Array]:
    scores = q.astype(np.float64) @ k.astype(np.float64).swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return {"o": (weights @ v.astype(np.float64) / weights.sum(axis=-1, keepdims=True)).astype(q.dtype)}
