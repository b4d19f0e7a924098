"""The reference of the f16 and bf16 products, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(a: Array, b: Array, bias: Array) -> dict[str, Array]:
    return {"c": (a.astype(np.float64) @ b.astype(np.float64) + bias).astype(a.dtype)}
