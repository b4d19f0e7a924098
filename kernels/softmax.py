"""Softmax of each row, rounded once."""

from typing import TYPE_CHECKING

import numpy as np

from ascemu.isa import Array

if TYPE_CHECKING:
    from numpy.random import Generator


def inputs(rng: "Generator", rows: int, cols: int) -> dict[str, Array]:
    """Around 100, where exp overflows unless the maximum is taken off."""
    return {"x": rng.random((rows, cols), np.float32) * 10 + 95}


def reference(x: Array) -> dict[str, Array]:
    wide = x.astype(np.float64)
    powers = np.exp(wide - wide.max(axis=-1, keepdims=True))
    return {"y": (powers / powers.sum(axis=-1, keepdims=True)).astype(x.dtype)}
