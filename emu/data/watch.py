"""Shows an onlooker what each instruction wrote, for logs."""

from collections.abc import Iterator

import numpy as np

from ascemu.isa import Array, Space

from ..columns import pick
from ..decode.log import Entry
from ..memory.windows import Window
from ..options import Written
from .mover import Mover


def written(entry: Entry, mover: Mover, row: int) -> Iterator[Written]:
    """For one core, once the entry's data has moved."""
    tensor = entry.tensor
    for access in entry.op.writes:
        if access.is_empty:
            continue
        window, taints = Window(access), None
        if access.space is not Space.GM:
            memory, at = (mover.memory, row) if access.peer is None else mover.find_peer(row, access.peer)[:2]
            origin, data, taints = 0, memory.data[access.space][at], memory.taints[access.space][at]
        elif tensor:
            origin, data, taints = pick(entry.offset, row), tensor.data, tensor.taints
        else:
            continue
        values = _enabled(window, data, origin)
        undefined = np.zeros_like(values) if taints is None else _enabled(window, taints, origin)
        name = tensor.name if tensor and access.space is Space.GM else str(access.space)
        yield Written(name, origin + access.extent[0], values, undefined.view(np.uint8) > 0)


def _enabled(window: Window, memory: Array, origin: int) -> Array:
    values: Array = window.read(window.open(memory, origin, 1, 0))[0]
    return values.flatten() if window.lanes is None else values[np.broadcast_to(window.lanes, values.shape)]
