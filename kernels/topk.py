"""The greatest elements of each row. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(x: Array, k: int = 32) -> dict[str, Array]:
    # NaN first, then by falling value; the sort is stable, so ties keep their order.
    order = np.lexsort((-x, ~np.isnan(x)), axis=-1)[..., :k]
    return {"values": np.take_along_axis(x, order, axis=-1), "indices": order.astype(np.uint32)}
