"""ReLU, and inputs for all the activations."""

from typing import TYPE_CHECKING

import numpy as np

from ascemu.isa import Array

if TYPE_CHECKING:
    from numpy.random import Generator


def inputs(rng: "Generator", n: int) -> dict[str, Array]:
    """Wide enough to reach the flat ends of each curve."""
    return {"x": (rng.random(n, np.float32) * 12 - 6).astype(np.float16)}


def reference(x: Array) -> dict[str, Array]:
    return {"y": np.maximum(x, 0)}
