"""The reference of the MXFP8 product, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def _scaled(matrix: Array, scales: Array) -> Array:
    return matrix.astype(np.float64) * scales.astype(np.float64).repeat(32, axis=1)


def reference(a: Array, b: Array, a_scales: Array, b_scales: Array) -> dict[str, Array]:
    return {"c": (_scaled(a, a_scales) @ _scaled(b, b_scales).T).astype(np.float32)}
