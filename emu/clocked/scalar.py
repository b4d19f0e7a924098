"""The scalar unit's loads and stores, which act at dispatch, and its data cache. A store gives its happenings."""

import numpy as np

from ascemu.isa import Flush, Space

from ..columns import pick
from ..data import elements
from ..memory.gm import Origins, plain
from .core import ClockedCore
from .flight import Task, Touch
from .happening import Happening


def load(core: ClockedCore, task: Task, origins: Origins) -> int:
    op, tensor = task.entry.op, task.tensor
    if tensor:
        line = core.cache.line(tensor, task.offset) if op.effect.cached else None
        value, _ = elements.load_global(op, tensor, task.offset, line, origins)
    else:
        ((value, _),) = elements.load_local(op, core.memory, origins)
    return value


def store(core: ClockedCore, task: Task, origins: Origins) -> list[Happening]:
    op, late, tensor, offset = task.entry.op, task.entry.late, task.tensor, task.offset
    if isinstance(op.effect, Flush):
        return write_back(core, None if op.effect.entire else plain(pick(late[op.site.gm_column], 0)))
    value = pick(late[op.site.data_column], 0)
    line = core.cache.line(tensor, offset) if tensor and op.effect.cached else None
    if tensor:
        elements.store_global(op, tensor, offset, line, value, 0, origins)
    else:
        elements.store_local(op, core.memory, [value], 0)
    if not (tensor and line):
        return _written(task)
    core.cached.pop(tensor.address + offset, None)
    core.cached[tensor.address + offset] = task
    return []


def exchange(task: Task, origins: Origins) -> tuple[int, list[Happening]]:
    """Also gives the value that it found."""
    assert task.tensor
    op, late = task.entry.op, task.entry.late
    values = [pick(column, 0) for column in late[op.site.data_column :]]
    found, _, is_changed = elements.exchange(op, task.tensor, task.offset, values, 0, origins)
    return found, _written(task) if is_changed else []


def write_back(core: ClockedCore, address: int | None) -> list[Happening]:
    """One line, or all."""
    news = []
    for line in core.cache.drop(address):
        if not line.is_dirty:
            continue
        start = line.tensor.address + line.offset
        stores = [core.cached.pop(at) for at in list(core.cached) if 0 <= at - start < len(line.data)]
        # The whole line goes back, over whatever others have written there since it was read.
        whole = Touch(Space.GM, line.tensor.name, np.array([[line.offset, line.offset + len(line.data)]]))
        news.append(Happening("write", core.index, stores[-1], whole))
        news += [happening for each in stores for happening in _written(each)]
    return news


def _written(task: Task) -> list[Happening]:
    return [Happening("write", task.core, task, touch) for touch in task.writes]
