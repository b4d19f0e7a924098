"""Channels last. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(x: Array) -> dict[str, Array]:
    return {"y": np.ascontiguousarray(x.transpose(0, 2, 3, 1))}
