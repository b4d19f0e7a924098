"""Runs the steps of ops on a group's memory, and carries the taints of undefined bytes along with the data.

A *window* lays an access over bytes. A *plan* is a step with its windows opened on one group's memory, so running it
again costs little more than its NumPy call. Taints are followed only until a plan has been seen to be clean.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import UNWRITTEN, WORD, Access, Array, Dependent, Print, Space, Step

from ..columns import Column, as_array, pick
from ..decode.binding import Decision
from ..decode.log import Entry
from ..decode.memo import Memo
from ..decode.ops import Op
from ..memory.gm import Allocation, Cause, Origins, excerpt
from ..memory.local import LocalMemory
from ..memory.windows import Window
from .peers import FindPeer, deliver
from .routines import run_routine

OnUndefined = Callable[[Op, Allocation | None, int, int], None]
"""Told of an op that stores undefined data in a tensor, or uses it as an address: with the core's row and the taint."""

BATCH_BYTES = 8192
"""Steps that write more on average run core by core, which keeps one core's tiles in the host's cache."""
ALL = -1


class _Plan:
    """A step with its views of one group's memory. Those of GM are None, and made for each address."""

    __slots__ = (
        "clean",
        "data",
        "is_direct",
        "is_indexed",
        "is_plain",
        "taints",
        "reads_gm",
        "run",
        "step",
        "windows",
        "writes_gm",
    )

    def __init__(self, step: Step, windows: list[Window], memory: LocalMemory) -> None:
        self.step, self.windows = step, windows
        self.data = [_open(window, memory.data) for window in windows]
        self.taints = [_open(window, memory.taints) for window in windows]
        self.reads_gm, self.writes_gm = any(view is None for view in self.data[:-1]), self.data[-1] is None
        self.is_indexed = any(window.index is not None for window in windows[:-1])
        is_copy = len(windows) == 2 and windows[-1].index is None and windows[-1].lanes is None
        self.is_direct = not (self.is_indexed or step.scalar) and step.write.peer is None
        """Whether its views are all that it needs."""
        self.is_plain = self.is_direct and (not self.writes_gm if step.compute else is_copy)
        self.run = _as_run(step, memory) if self.is_plain and (self.reads_gm or self.writes_gm) else None
        self.clean: dict[int, int] = {}
        """For a core's row: the memory's version at which all its on-chip bytes were last seen to be defined."""


class _Run(NamedTuple):
    """A copy of adjacent bytes between GM and each core's memory."""

    start: int
    """From the GM operand."""
    local: Array
    """With one element for each core, which holds all its bytes."""


def _as_run(step: Step, memory: LocalMemory) -> _Run | None:
    read, write = step.reads[0], step.write
    if step.compute or (read.shape, read.dtype) != (write.shape, write.dtype) or not (_is_run(read) and _is_run(write)):
        return None
    in_gm, on_chip = (write, read) if write.space is Space.GM else (read, write)
    data, (low, high) = memory.data[on_chip.space], on_chip.extent
    return _Run(in_gm.offset, data[:, low:high].view(f"V{high - low}")[:, 0])


def _is_run(access: Access) -> bool:
    stride = access.dtype.itemsize
    for count, step in zip(reversed(access.shape), reversed(access.strides), strict=True):
        if count > 1 and step != stride:
            return False
        stride *= count
    return access.lanes is None and access.index is None


def _open(window: Window, memories: dict[Space, Array]) -> Array | None:
    if window.access.space is Space.GM:
        return None
    memory = memories[window.access.space]
    return window.open(memory, 0, len(memory), memory.shape[1])


class _Laid(NamedTuple):
    step: Step
    windows: list[Window]
    """Those of its reads, then that of its write."""


def _lay(op: Op) -> list[_Laid]:
    steps = (step for step in op.effect.steps if not step.write.is_empty)
    return [_Laid(step, [Window(access) for access in (*step.reads, step.write)]) for step in steps]


class Windows(Memo[Op, list[_Laid]]):
    """The movers of a launch share one."""

    def __init__(self) -> None:
        super().__init__(_lay)


class Mover:
    def __init__(
        self, memory: LocalMemory, origins: Origins, windows: Windows, on_undefined: OnUndefined, batch: bool
    ) -> None:
        self.memory, self.origins, self.on_undefined = memory, origins, on_undefined
        self._windows, self._batch = windows, batch
        self.find_peer: FindPeer
        """Its driver sets this."""

    def run(self, entries: Sequence[Entry]) -> None:
        cores = self.memory.cores
        self._reserve({entry.op for entry in entries if entry.op not in self.memory.views})
        is_bulky = cores > 1 and sum(it.op.size - BATCH_BYTES * len(it.op.writes) for it in entries) > 0
        if cores > 1 and (not self._batch or (is_bulky and not any(_prefers_batch(it.op) for it in entries))):
            self._run_by_core(entries)
            return
        overwritten = _overwritten(entries)
        for entry in entries:
            if cores > 1 and entry.tensor and (entry.op.atomic or isinstance(entry.offset, tuple)):
                for row in range(cores):
                    self.move(entry, row)
            elif not (self._copy_run(entry) if entry.tensor else self._move_on_chip(entry, entry in overwritten)):
                self.move(entry, ALL)

    # Two quick ways, for all cores and with every byte defined. Each gives False if an entry is not of its kind.

    def _move_on_chip(self, entry: Entry, skips_registers: bool) -> bool:
        plans, version = self.memory.views.get(entry.op), self.memory.version
        if not plans or not all(plan.is_direct and plan.clean.get(ALL) == version for plan in plans):
            return False
        for plan in plans:
            if skips_registers and plan.step.write.space is Space.REG:
                continue
            if plan.step.compute:
                _compute(plan, plan.data[:-1], plan.data[-1])
            elif plan.step.reads:
                plan.windows[-1].write(plan.data[-1], plan.data[0])
        return True

    def _copy_run(self, entry: Entry) -> bool:
        plans, tensor, offset = self.memory.views.get(entry.op), entry.tensor, entry.offset
        if not (plans and tensor) or len(plans) > 1 or entry.overread or isinstance(offset, tuple):
            return False
        plan = plans[0]
        if not (plan.run and plan.clean.get(ALL) == self.memory.version and _is_untainted(plan, tensor)):
            return False
        start, local = plan.run
        first, pitch = (offset, 0) if isinstance(offset, int) else (offset.start, offset.step)
        if plan.writes_gm:
            np.ndarray(local.shape, local.dtype, tensor.writable(), first + start, (pitch,))[...] = local
            if not tensor.defined:
                tensor.note_write(plan.step.write.spans, offset)
        else:
            local[...] = np.ndarray(local.shape, local.dtype, tensor.data, first + start, (pitch,))
        return True

    def _run_by_core(self, entries: Sequence[Entry]) -> None:
        memory = self.memory
        for entry in entries:  # so that no array is replaced under the views
            if entry.op not in memory.views:
                self._plan(entry.op)
            if entry.tensor and entry.op.writes_gm:
                entry.tensor.writable()
        prepared = [(entry, entry.tensor, *self._prepare(entry)) for entry in entries]
        for row in range(memory.cores):
            one = slice(row, row + 1)
            for entry, tensor, plan, sources, target in prepared:
                if not plan or plan.clean.get(row) != memory.version or (tensor and not _is_untainted(plan, tensor)):
                    self.move(entry, row)
                elif plan.step.compute:
                    _compute(plan, [view[one] for view in sources], target[one])
                else:
                    target[row] = sources[0][row]
                    if plan.writes_gm and tensor and not tensor.defined:
                        tensor.note_write(plan.step.write.spans, pick(entry.offset, row))

    def _prepare(self, entry: Entry) -> tuple[_Plan | None, list[Any], Any]:
        """For an entry that is one plain step: its plan, and the views of its sources and target for all cores."""
        plans = self.memory.views.get(entry.op) or self._plan(entry.op)
        if entry.taint or entry.overread or len(plans) != 1 or not plans[0].is_plain or isinstance(entry.offset, tuple):
            return None, [], None
        gm = entry.tensor.data if entry.tensor else None
        *sources, target = _views(plans[0], plans[0].data, ALL, gm, entry.offset, self.memory.cores)
        return plans[0], sources, target

    def _reserve(self, ops: Iterable[Op]) -> None:
        """The furthest first, since a memory is copied each time that it grows."""
        ends: list[tuple[int, Space]] = []
        for op in ops:
            if op.routine:
                ends += [(end, space) for space, end in op.routine.reach.items()]
            ends += [(it.end, it.access.space) for _, windows in self._windows[op] for it in windows]
        for end, space in sorted(ends, reverse=True):
            if space is not Space.GM:
                self.memory.reserve(space, end)

    def _plan(self, op: Op) -> list[_Plan]:
        self._reserve([op])
        if len(self.memory.views) > 4096:
            self.memory.views.clear()
        plans = self.memory.views[op] = [_Plan(step, windows, self.memory) for step, windows in self._windows[op]]
        return plans

    def move(self, entry: Entry, row: int) -> None:
        """Run an op on one core, or on `ALL`."""
        op, tensor, memory = entry.op, entry.tensor, self.memory
        if entry.overread and tensor:
            self._move_in_part(entry, tensor, row)
            return
        if op.routine:
            rows = slice(None) if row == ALL else slice(row, row + 1)
            for each, taint in run_routine(op.routine, memory, rows, self.origins):
                self.on_undefined(op, None, max(row, 0) + each, taint)
            return
        cores = memory.cores if row == ALL else 1
        offset = entry.offset if row == ALL else pick(entry.offset, row)
        for plan in memory.views.get(op) or self._plan(op):
            step, windows = plan.step, plan.windows
            gm = (tensor.writable() if plan.writes_gm else tensor.data) if tensor else None
            views = _views(plan, plan.data, row, gm, offset, cores) if tensor or row != ALL else plan.data
            values: list[Any] = views[:-1]
            if plan.is_indexed:
                values = [window.read(view) for window, view in zip(windows, values, strict=False)]
            if entry.taint or plan.clean.get(row) != memory.version or (tensor and not _is_untainted(plan, tensor)):
                self._follow(plan, entry, row, offset, values)
            if tensor and plan.writes_gm and tensor.taints is None and not tensor.defined:
                tensor.note_write(step.write.spans, offset)
            if step.scalar:
                values.append(_scalar(step, entry.late[op.site.data_column], row, cores))
            if step.compute:
                _compute(plan, values, views[-1])
            elif values:
                windows[-1].write(views[-1], values[0])  # type: ignore[arg-type]
            if (peer := step.write.peer) is not None:
                for each in range(cores) if row == ALL else (row,):
                    deliver(windows[-1], memory, each, self.find_peer(each, peer))

    def _move_in_part(self, entry: Entry, tensor: Allocation, row: int) -> None:
        op = entry.op
        for each in range(self.memory.cores) if row == ALL else (row,):
            offset = pick(entry.offset, each)
            part = excerpt(tensor, offset + op.gm_low, offset + op.gm_high)
            self.move(replace(entry, tensor=part, offset=-op.gm_low, overread=None), each)

    def _follow(self, plan: _Plan, entry: Entry, row: int, offset: Column, values: list[Array]) -> None:
        """Give a step's result the taints that follow from those of its reads."""
        op, tensor = entry.op, entry.tensor
        step, windows, memory = plan.step, plan.windows, self.memory
        cores, taint = memory.cores if row == ALL else 1, entry.taint if step.scalar else 0
        if tensor and plan.reads_gm and not tensor.is_defined():
            tensor.byte_taints()
        views = _views(plan, plan.taints, row, tensor.taints if tensor else None, offset, cores)
        taints = [None if view is None else w.read_bytes(view) for w, view in zip(windows[:-1], views, strict=False)]
        dirty = [read for read in taints if read is not None and read.any()]
        if not (dirty or taint or step.undefines):
            if views[-1] is not None:
                windows[-1].write(views[-1], np.zeros((), windows[-1].dtype))
            plan.clean[row] = memory.version
            return

        for read, access in zip(taints, step.reads, strict=True):
            if read is not None and read.any():
                cause = Cause.UNCLEARED if op.atomic and access.space is Space.GM else Cause.UNWRITTEN
                read[read == UNWRITTEN] = self.origins.taint(op.site.statement, cause)
        if step.compute is None and taints and not step.undefines:
            result = dirty[0]
        else:
            each = [
                np.zeros(value.shape, np.uint8) if read is None else reduce(np.maximum, np.moveaxis(read, -1, 0))
                for read, value in zip(taints, values, strict=True)
            ]
            least = np.full(1, max(taint, step.undefines and not step.spread), np.uint8)
            result = reduce(np.maximum, [step.spread(each, values)] if step.spread else each, least)
            result = result.astype(np.uint8, copy=False)[..., None]
        window, view = windows[-1], views[-1]
        if view is None:
            assert tensor
            if not result.any():
                return
            view = _views(plan, plan.taints, row, tensor.byte_taints(), offset, cores)[-1]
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

    def decide(self, op: Op) -> list[Decision]:
        """For a data-dependent op, one for each core."""
        effect: Dependent = op.effect
        values, guessed = [], set()
        for window in map(Window, effect.reads):
            self.memory.reserve(window.access.space, window.end)
            data, taints = _open(window, self.memory.data), _open(window, self.memory.taints)
            assert data is not None and taints is not None
            values.append(window.read(data))
            if effect.addresses:
                for row, taint in enumerate(
                    window.read_bytes(taints).reshape(len(taints), -1).max(1, initial=0).tolist()
                ):
                    if taint:
                        self.on_undefined(op, None, row, taint)
                        guessed.add(row)
        rows = range(self.memory.cores)
        return [Decision(effect.decide(*(value[row] for value in values)), row in guessed) for row in rows]

    def render(self, entry: Entry, row: int) -> str:
        """What a printf or a dump prints on one core."""
        effect: Print = entry.op.effect
        if effect.access is None:
            return effect.render(*(pick(column, row) for column in entry.late))
        low, high = effect.access.extent
        if effect.access.space is not Space.GM:
            data, taints = (array[row].copy() for array in self.memory.get(effect.access.space, low, high - low))
        elif entry.tensor:
            data, taints = entry.tensor.get(pick(entry.offset, row), high - low)
        else:
            return ""
        return effect.render(data.view(effect.access.dtype), taints.view(effect.access.dtype))


def _compute(plan: _Plan, values: list[Any], target: Any) -> None:
    step = plan.step
    assert step.compute
    if not step.in_place or step.in_place(*values, out=target) is None:
        plan.windows[-1].write(target, step.compute(*values))


def _overwritten(entries: Sequence[Entry]) -> set[Entry]:
    """Those whose special registers the same op fills again before anything looks. Finding a maximum is costly."""
    filling = [entry for entry in entries if entry.op.produces]
    if not filling or any(read.space is Space.REG for op in {entry.op for entry in entries} for read in op.reads):
        return set()
    return {*filling} - {*{entry.op: entry for entry in filling}.values()}


def _prefers_batch(op: Op) -> bool:
    """A routine costs many calls, however few cores it runs on."""
    return bool(op.routine or op.effect.prefers_batch)


def _is_untainted(plan: _Plan, tensor: Allocation) -> bool:
    return tensor.taints is None and (tensor.defined or not plan.reads_gm)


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
