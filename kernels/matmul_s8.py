"""A quantised linear layer: exact sums, scaled in f32 as the fixpipe does."""

from typing import TYPE_CHECKING

import numpy as np

from ascemu.isa import Array

if TYPE_CHECKING:
    from numpy.random import Generator


def inputs(rng: "Generator", m: int, k: int, n: int) -> dict[str, Array]:
    """The whole range of s8, with scales that keep the results within f16."""
    scales = rng.uniform(1e-4, 1e-3, n).astype(np.float32)
    return {
        "a": rng.integers(-128, 128, (m, k), np.int8),
        "w": rng.integers(-128, 128, (n, k), np.int8),
        "bias": rng.integers(-50_000, 50_000, n, np.int32),
        "scale": scales.view(np.uint32).astype(np.uint64),
    }


def reference(a: Array, w: Array, bias: Array, scale: Array) -> dict[str, Array]:
    sums = a.astype(np.float64) @ w.astype(np.float64).T + bias  # exact, and far faster than in integers
    factors = (scale & 0xFFFFE000).astype(np.uint32).view(np.float32)
    return {"c": (sums.astype(np.float32) * factors).astype(np.float16)}
