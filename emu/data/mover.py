"""Runs the steps of ops on memory, and carries the marks of undefined bytes along with the data."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ascemu.isa import UNWRITTEN, WORD, Array, Dependent, Print, Space, Step

from ..columns import Column, Late, as_array, pick
from ..decode.ops import Op
from ..memory.gm import Allocation, Origins
from ..memory.local import LocalMemory
from ..memory.windows import Window

Move = tuple[Op, Late, Allocation | None, int]
"""An op, its late operands (the GM one as an offset in the tensor), that tensor, and its scalar's mark."""
OnUndefined = Callable[[Op, Allocation | None, int, int], None]
"""Told of an op that stores undefined data in a tensor, or uses it as an address: with the core's row and the mark."""

BATCH_BYTES = 8192
"""Steps that write more on average run core by core, which keeps one core's tiles in the host's cache."""
ALL = -1


class _Plan:
    """A step with its views of one group's memory. Those of GM are None, and made for each address."""

    __slots__ = ("clean", "data", "is_indexed", "is_plain", "marks", "reads_gm", "step", "windows", "writes_gm")

    def __init__(self, step: Step, windows: list[Window], memory: LocalMemory) -> None:
        self.step, self.windows = step, windows
        self.data = [_open(window, memory.data) for window in windows]
        self.marks = [_open(window, memory.marks) for window in windows]
        self.reads_gm, self.writes_gm = any(view is None for view in self.data[:-1]), self.data[-1] is None
        self.is_indexed = any(window.index is not None for window in windows[:-1])
        is_copy = len(windows) == 2 and windows[-1].index is None and windows[-1].lanes is None
        self.is_plain = not (self.is_indexed or step.scalar) and (not self.writes_gm if step.compute else is_copy)
        self.clean: dict[int, int] = {}
        """For a core's row: the memory's version at which all its on-chip bytes were last seen to be defined."""


def _open(window: Window, memories: dict[Space, Array]) -> Array | None:
    if window.access.space is Space.GM:
        return None
    memory = memories[window.access.space]
    return window.open(memory, 0, len(memory), memory.shape[1])


class Mover:
    def __init__(self, memory: LocalMemory, origins: Origins, on_undefined: OnUndefined, batch: bool) -> None:
        self.memory, self.origins, self.on_undefined, self.batch = memory, origins, on_undefined, batch

    def run(self, moves: Sequence[Move]) -> None:
        cores = self.memory.cores
        if cores == 1 or (self.batch and sum(op.size - BATCH_BYTES * len(op.writes) for op, *_ in moves) <= 0):
            for move in moves:
                op, late, tensor, _ = move
                if cores > 1 and tensor and (op.atomic or isinstance(late[op.site.gm_column], tuple)):
                    for row in range(cores):
                        self.move(move, row)
                else:
                    self.move(move, ALL)
        else:
            self._run_by_core(moves)

    def _run_by_core(self, moves: Sequence[Move]) -> None:
        memory = self.memory
        for op, _, tensor, _ in moves:  # so that no array is replaced under the views
            if op not in memory.views:
                self._plan(op)
            if tensor and op.writes_gm:
                tensor.writable()
        prepared = [(move, move[2], *self._prepare(move)) for move in moves]
        for row in range(memory.cores):
            one = slice(row, row + 1)
            for move, tensor, plan, sources, target in prepared:
                if not plan or plan.clean.get(row) != memory.version or (tensor and not _is_unmarked(plan, tensor)):
                    self.move(move, row)
                elif plan.step.compute:
                    plan.windows[-1].write(target[one], plan.step.compute(*[view[one] for view in sources]))
                else:
                    target[row] = sources[0][row]
                    if plan.writes_gm and tensor and not tensor.defined:
                        tensor.note_write(plan.step.write.spans, pick(move[1][move[0].site.gm_column], row))

    def _prepare(self, move: Move) -> tuple[_Plan | None, list[Any], Any]:
        """For a move that is one plain step: its plan, and its views with a row for each core."""
        op, late, tensor, mark = move
        plans = self.memory.views.get(op) or self._plan(op)
        offset = late[op.site.gm_column] if tensor else 0
        if mark or len(plans) != 1 or not plans[0].is_plain or isinstance(offset, tuple):
            return None, [], None
        *sources, target = _views(
            plans[0], plans[0].data, ALL, tensor.data if tensor else None, offset, self.memory.cores
        )
        return plans[0], sources, target

    def _plan(self, op: Op) -> list[_Plan]:
        if op.windows is None:
            steps = [step for step in op.effect.steps if not step.write.is_empty]
            op.windows = [(step, [Window(access) for access in (*step.reads, step.write)]) for step in steps]
        for _, windows in op.windows:
            for window in windows:
                if window.access.space is not Space.GM:
                    self.memory.reserve(window.access.space, window.end)
        if len(self.memory.views) > 4096:
            self.memory.views.clear()
        plans = self.memory.views[op] = [_Plan(step, windows, self.memory) for step, windows in op.windows]
        return plans

    def move(self, move: Move, row: int) -> None:
        """Run an op on one core, or on `ALL`."""
        op, late, tensor, mark = move
        memory = self.memory
        cores = memory.cores if row == ALL else 1
        offset: Column = 0
        if tensor:
            offset = late[op.site.gm_column] if row == ALL else pick(late[op.site.gm_column], row)
        for plan in memory.views.get(op) or self._plan(op):
            step, windows = plan.step, plan.windows
            gm = (tensor.writable() if plan.writes_gm else tensor.data) if tensor else None
            views = _views(plan, plan.data, row, gm, offset, cores) if tensor or row != ALL else plan.data
            values: list[Any] = views[:-1]
            if plan.is_indexed:
                values = [window.read(view) for window, view in zip(windows, values, strict=False)]
            if mark or plan.clean.get(row) != memory.version or (tensor and not _is_unmarked(plan, tensor)):
                self._follow(plan, move, row, offset, values)
            if tensor and plan.writes_gm and tensor.marks is None and not tensor.defined:
                tensor.note_write(step.write.spans, offset)
            if step.scalar:
                values.append(_scalar(step, late[op.site.data_column], row, cores))
            if step.compute:
                windows[-1].write(views[-1], step.compute(*values))  # type: ignore[arg-type]
            elif values:
                windows[-1].write(views[-1], values[0])  # type: ignore[arg-type]

    def _follow(self, plan: _Plan, move: Move, row: int, offset: Column, values: list[Array]) -> None:
        """Give a step's result the marks that follow from those of its reads."""
        op, _, tensor, mark = move
        step, windows, memory = plan.step, plan.windows, self.memory
        cores, mark = memory.cores if row == ALL else 1, mark if step.scalar else 0
        if tensor and plan.reads_gm and not tensor.is_defined():
            tensor.byte_marks()
        views = _views(plan, plan.marks, row, tensor.marks if tensor else None, offset, cores)
        marks = [None if view is None else w.read_bytes(view) for w, view in zip(windows[:-1], views, strict=False)]
        dirty = [read for read in marks if read is not None and read.any()]
        if not (dirty or mark or step.undefines):
            if views[-1] is not None:
                windows[-1].write(views[-1], np.zeros((), windows[-1].dtype))
            plan.clean[row] = memory.version
            return

        for read in dirty:
            read[read == UNWRITTEN] = self.origins.mark(op.site.statement)
        if step.compute is None and marks and not step.undefines:
            result = dirty[0]
        else:
            each = [
                np.zeros(value.shape, np.uint8) if read is None else reduce(np.maximum, np.moveaxis(read, -1, 0))
                for read, value in zip(marks, values, strict=True)
            ]
            least = np.full(1, max(mark, step.undefines and not step.spread), np.uint8)
            result = reduce(np.maximum, [step.spread(each, values)] if step.spread else each, least)
            result = result.astype(np.uint8, copy=False)[..., None]
        window, view = windows[-1], views[-1]
        if view is None:
            assert tensor
            if not result.any():
                return
            view = _views(plan, plan.marks, row, tensor.byte_marks(), offset, cores)[-1]
            assert view is not None
        before = None if plan.writes_gm else window.read_bytes(view)
        window.write_bytes(view, result)
        after = window.read_bytes(view)
        if before is None:
            for index, stored in enumerate(after.reshape(cores, -1)):
                for origin in np.unique(stored[stored > 0]).tolist():
                    self.on_undefined(op, tensor, max(row, 0) + index, origin)
        elif (after.astype(bool) > before.astype(bool)).any():
            memory.version += 1

    def decide(self, op: Op) -> list[tuple[Hashable, bool]]:
        """For each core: what a data-dependent op's footprint depends on, and whether that was undefined."""
        effect: Dependent = op.effect
        values, guessed = [], set()
        for window in map(Window, effect.reads):
            self.memory.reserve(window.access.space, window.end)
            data, marks = _open(window, self.memory.data), _open(window, self.memory.marks)
            assert data is not None and marks is not None
            values.append(window.read(data))
            if effect.addresses:
                for row, mark in enumerate(window.read_bytes(marks).reshape(len(marks), -1).max(1, initial=0).tolist()):
                    if mark:
                        self.on_undefined(op, None, row, mark)
                        guessed.add(row)
        return [(effect.decide(*(value[row] for value in values)), row in guessed) for row in range(self.memory.cores)]

    def render(self, op: Op, late: Late, tensor: Allocation | None, row: int) -> str:
        """What a printf or a dump prints on one core."""
        effect: Print = op.effect
        if effect.access is None:
            return effect.render(*(pick(column, row) for column in late))
        low, high = effect.access.extent
        if effect.access.space is not Space.GM:
            data, marks = (array[row].copy() for array in self.memory.get(effect.access.space, low, high - low))
        elif tensor:
            data, marks = tensor.get(pick(late[op.site.gm_column], row), high - low)
        else:
            return ""
        return effect.render(data.view(effect.access.dtype), marks.view(effect.access.dtype))


def _is_unmarked(plan: _Plan, tensor: Allocation) -> bool:
    return tensor.marks is None and (tensor.defined or not plan.reads_gm)


def _views(
    plan: _Plan, local: list[Array | None], row: int, gm: Array | None, offset: Column, cores: int
) -> list[Array | None]:
    views = local.copy()
    for index, view in enumerate(local):
        if view is not None:
            views[index] = view if row == ALL else view[row : row + 1]
        elif isinstance(offset, range) and gm is not None:
            views[index] = plan.windows[index].open(gm, offset.start, cores, offset.step)
        elif isinstance(offset, int) and gm is not None:
            views[index] = plan.windows[index].open(gm, offset, cores, 0)
    return views


def _scalar(step: Step, column: Column, row: int, cores: int) -> Array:
    assert step.scalar
    storage = step.scalar.storage
    if row != ALL or isinstance(column, int):
        bits = (pick(column, row) & WORD).to_bytes(8, "little")[: storage.itemsize] * cores
        values = np.frombuffer(bits, storage)
    else:
        values = as_array(column, cores).astype(f"<u{storage.itemsize}").view(storage)
    return values.reshape((cores,) + (1,) * len(step.write.shape))
