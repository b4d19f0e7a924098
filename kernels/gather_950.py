"""A gather from a table. The indices must lie in it."""

from typing import TYPE_CHECKING

import numpy as np

from ascemu.isa import Array

if TYPE_CHECKING:
    from numpy.random import Generator


def inputs(rng: "Generator", n: int = 100_000, size: int = 4096) -> dict[str, Array]:
    return {"table": rng.standard_normal(size, np.float32), "index": rng.integers(0, size, n, np.uint32)}


def reference(table: Array, index: Array) -> dict[str, Array]:
    return {"y": table[index]}
