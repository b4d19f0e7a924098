"""What the debugger can tell of a stopped run."""

import re
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from ascemu.emu import CoreView, FunctionView, Task
from ascemu.isa import (
    REGISTERS,
    U8,
    Architecture,
    Array,
    DType,
    InputError,
    Location,
    Pipe,
    Space,
    did_you_mean,
    effects,
    load_chip,
    spans_where,
)

from .expressions import TYPES, Address, Expression, Number
from .formats import and_more
from .memory import CoreScope, Masked, overlap
from .motion import Motion
from .points import Arrivals
from .source import Spot

_HOLDING = effects.WaitFlag | effects.Barrier | effects.GetLock | effects.WaitSignal
Where = str | int | Address
"""An expression, such as `xs[1] + 64`, `y[3, 0]` or `l1 + 512`."""


class Write(NamedTuple):
    task: Task
    cycle: int
    """When its bytes arrived."""
    spans: Array
    """Those of the bytes asked about that still hold what it wrote, as rows of (start, end) from the first."""


class Writers(NamedTuple):
    last: list[Write]
    """The latest first."""
    unwritten: int
    """How many of the bytes no instruction has written. In an input, they hold what the host passed."""
    pending: list[Task]
    """Dispatched and yet to write some of them."""


class Inspector:
    """Looks at a run from one core, the current one, and changes nothing."""

    def __init__(self, motion: Motion, core: int) -> None:
        self.kernel, self.source = motion.subject.kernel, motion.subject.source
        self.arrivals: Arrivals = motion.arrival
        self._motion, self._current = motion, core

    @property
    def cycle(self) -> int:
        return self._motion.cycle

    @property
    def core(self) -> CoreView:
        """The current one, with its `flags`, `signals`, `settings` and unfinished `tasks`."""
        return self._motion.view(self._current)

    @property
    def function(self) -> FunctionView | None:
        """The vector function in which the current core stands, if it does. `core` is then that too."""
        function = self._motion.function
        return function if function and function.index == self._current else None

    def meets(self, function: Task, spots: Container[Spot]) -> bool:
        """Whether a vector function has one of some statements."""
        kind = self.cores[function.core].id.kind
        return any((kind, self.source.index(kind, inner)) in spots for inner in function.inner)

    @property
    def cores(self) -> list[CoreView]:
        return self._motion.stepper.cores

    @property
    def core_count(self) -> int:
        """With those whose blocks have not started."""
        return self._motion.stepper.size

    @property
    def outputs(self) -> dict[str, Array]:
        return self._motion.subject.outputs(self._motion.stepper)

    @property
    def stdout(self) -> str:
        return self._motion.stepper.stdout

    @property
    def scope(self) -> CoreScope:
        return self._motion.scope(self._current)

    def core_index(self, core: int | str) -> int:
        """From a number, a name such as `block2.aiv1`, or a part of one: `block2`, or `aiv1` in the current block."""
        stepper, text = self._motion.stepper, str(core).strip()
        if re.fullmatch(r"\d{1,9}", text) and int(text) < stepper.size:
            return int(text)
        each = stepper.size // stepper.blocks
        kinds = "|".join(self.kernel.arch.cores)
        match = re.fullmatch(rf"(?:block(\d{{1,9}})\.?)?((?:{kinds})\d?)?", text)
        block = int(match[1]) if match and match[1] else self._current // each
        if text and match and block < stepper.blocks:
            for index in range(block * each, (block + 1) * each):
                if stepper.core_id(index).name.partition(".")[2].startswith(match[2] or ""):
                    return index
        first, last = stepper.core_id(0).name, stepper.core_id(stepper.size - 1).name
        raise InputError(f"there is no core {text!r}; they go from 0 ({first}) to {stepper.size - 1} ({last})")

    def core_name(self, index: int) -> str:
        return self._motion.stepper.core_id(index).name

    def evaluate(self, expression: str) -> Number:
        return Expression(expression).number(self.scope)

    @property
    def registers(self) -> dict[str, int]:
        """`x0` to `x31`, and the kernel's names for them."""
        numbers = {f"x{n}": n for n in range(REGISTERS)} | {k: r.number for k, r in self.kernel.register_names.items()}
        return {name: self.core.register(number) for name, number in numbers.items()}

    @property
    def queues(self) -> dict[str, list[Task]]:
        """For each pipe of the current core: what has been dispatched to it and is not complete."""
        tasks = self.core.tasks
        return {pipe.name: [task for task in tasks if task.pipe is pipe] for pipe in self.scope.spec.pipes}

    # Memory.

    def address(self, where: Where) -> Address:
        scope = self.scope
        address = scope.locate(Expression(where).value(scope) if isinstance(where, str) else where)
        scope.check(address, 1)
        return address

    def dtype(self, address: Address, given: str | DType | None = None) -> DType:
        """Unless one is given: a tensor's own, or that of what wrote the byte or is about to; else u8."""
        if isinstance(given, str) and given not in TYPES:
            raise InputError(f"there is no type {given}{did_you_mean(given, TYPES)}")
        if given:
            return TYPES[given] if isinstance(given, str) else given
        if address.register:
            return self.scope.lane_type(address.register)
        if address.tensor:
            return self.kernel.tensors[address.tensor].dtype
        writers = self.who(address)
        for task in [write.task for write in writers.last] + writers.pending:
            sources = [tensor.dtype for touch in task.reads if (tensor := self.kernel.tensors.get(touch.tensor))]
            stores = [it.statement for it in task.writes if it.statement and len(overlap(it, address, 1))]
            types = [dtype for store in stores[-1:] for dtype in store.types]
            if found := [*task.statement.types, *types, *sources]:
                return found[0]
        return U8

    def rest(self, address: Address, dtype: DType) -> int:
        """How many elements there are from an address to the end of its buffer, slot or tensor."""
        end = address.end if address.end and address.end > address.offset else None
        return max(((end or self.scope.size(address.space, address.tensor)) - address.offset) * 8 // dtype.bits, 1)

    def read(
        self,
        where: Where,
        shape: int | tuple[int, ...] | None = None,
        dtype: str | DType | None = None,
        layout: str | None = None,
    ) -> Masked:
        """Typed values, masked where they are undefined. By default, all up to the end of the buffer or tensor.

        Two sizes give that corner of a tensor, or in one of the cube's memories a matrix taken out of its fractals.
        A `layout` of `nd` (packed rows), `nz`, `zz` or `zn` overrides both.
        """
        address = self.address(where)
        element = self.dtype(address, dtype)
        if shape is None:
            is_whole = address.tensor and not (address.offset or address.element or dtype)
            shape = self._motion.stepper.shapes[address.tensor] or 1 if is_whole else self.rest(address, element)
        shape = (shape,) if isinstance(shape, int) else tuple(shape)
        if pitch := self._pitch(address, element, shape, layout):
            self.scope.check(address, (shape[0] - 1) * pitch + 1)
            starts = (address._replace(offset=address.offset + row * pitch) for row in range(shape[0]))
            rows: Masked = np.ma.stack([self.scope.values(start, element, shape[1:], "nd") for start in starts])
            return rows
        return self.scope.values(address, element, shape, layout or self.layout(address, shape, self.kernel.arch))

    def _pitch(self, address: Address, dtype: DType, shape: tuple[int, ...], layout: str | None) -> int:
        """Bytes from row to row, if the shape asks for a corner of a tensor."""
        if layout or len(shape) != 2 or not address.tensor or dtype is not self.kernel.tensors[address.tensor].dtype:
            return 0
        *rows, columns = self._motion.stepper.shapes[address.tensor] or (1,)
        is_corner = rows and shape[0] > 0 and shape[1] < columns and not columns * dtype.bits % 8
        return dtype.bytes_for(columns) if is_corner else 0

    def span(self, address: Address, dtype: DType, shape: tuple[int, ...], layout: str | None) -> int:
        """Bytes from the start of what `read` gives to the start of the next such piece."""
        count, _ = self.scope.extent(address, dtype, shape, layout or self.layout(address, shape, self.kernel.arch))
        return self._pitch(address, dtype, shape, layout) * shape[0] or dtype.bytes_for(count)

    @staticmethod
    def layout(address: Address, shape: tuple[int, ...], arch: Architecture | None = None) -> str:
        """The one that a memory usually has, by default on the default chip."""
        return (arch or load_chip().arch).fractal_orders.get(address.space, "nd") if len(shape) == 2 else "nd"

    def who(self, where: Where, size: int = 1) -> Writers:
        """Who last wrote each of some bytes, and who is about to."""
        address = self.address(where)
        if address.register:
            raise InputError(f"who takes an address in a memory; `info registers` has the writer of {address.register}")
        self.scope.check(address, size)
        unclaimed, last = np.ones(size, bool), []
        for cycle, happening in reversed(self._motion.writes[address.space, address.tensor or self._current]):
            task, touch = happening.task, happening.touch
            assert task and touch
            if len(spans := overlap(touch, address, size)):
                mine = np.zeros(size, bool)
                for start, end in (spans - address.offset).tolist():
                    mine[start:end] = unclaimed[start:end]
                if mine.any():
                    unclaimed &= ~mine
                    last.append(Write(task, cycle, spans_where(mine)))
                if not unclaimed.any():
                    break
        return Writers(last, int(unclaimed.sum()), self.pending(address, size))

    def pending(self, address: Address, size: int) -> list[Task]:
        if address.register:
            return []
        cores = self.cores if address.tensor else [self.core]
        tasks = [task for core in cores for task in core.tasks if task.pipe is not Pipe.S]
        tasks += [task for core in cores for task in core.cached_stores]
        writes = [(task, touch) for task in tasks for touch in task.writes if touch.peer is None] + self.core.incoming
        return list(dict.fromkeys(task for task, touch in writes if len(overlap(touch, address, size))))

    def element_size(self, address: Address) -> int:
        return self.dtype(address).bytes_for(1)

    # Waiting.

    def status(self, task: Task) -> str:
        """What an instruction is doing, or what it waits for."""
        core, effect = self.cores[task.core], task.effect
        if task in core.cached_stores:
            return "in the scalar cache until a dcci or the core's end"
        if task.is_done:
            return f"completed at cycle {round(task.end or 0)}"
        until = f" until cycle {round(task.end)}" if task.end is not None else ""
        is_due = task.start is not None and round(task.start) <= self.cycle
        ahead = [other for other in core.tasks[: core.tasks.index(task)] if other.pipe is task.pipe]
        if not is_due and any(other.start is None or round(other.start) > self.cycle for other in ahead):
            return "queued"
        if not is_due and any(isinstance(it.effect, _HOLDING) for it in ahead):
            return "queued"
        match effect:
            case effects.WaitFlag(flag):
                return f"waits{until} for the flag {flag} ({self._setter(core, flag)})"
            case effects.WaitSignal(id):
                missing = [self.core_name(index) for index in core.missing_senders(id)]
                names = and_more(missing, 3)
                lack = f": no signal yet from {names}" if missing else ": no core has signalled"
                return f"waits for the {id}{': it is on its way' if core.signals.get(id) else lack}"
            case effects.GetLock(_, lock, 0):
                return f"waits{until} for lock {lock} ({self._releaser(core, task, lock)})"
            case effects.Barrier(Pipe.ALL):
                return "waits for all pipes to drain"
            case (
                effects.Barrier() | effects.SetFlag() | effects.Signal() | effects.SetMode() | effects.ReleaseLock()
            ) if ahead:
                return f"waits{until} for the work ahead of it"
            case effects.Work(unit_flag=unit) if unit and task.start is None:
                other = "FIX" if task.pipe is Pipe.M else "M"
                return f"next in line, once {other} has handed its part of L0C over by the unit flag"
            case effects.Load(access) if access.space is Space.REG:
                return "waits for V to write the special register"
        return f"runs{until}" if is_due else "next in line"

    def _setter(self, core: CoreView, flag: effects.Flag) -> str:
        if core.flags.get(flag, 0) > 0:
            return "it has fired"
        for task in core.tasks:
            if isinstance(task.effect, effects.SetFlag) and task.effect.flag == flag:
                return f"set at {self.source.name(self.line_of(task))}"
        return "no set is dispatched"

    def _releaser(self, core: CoreView, get: Task, lock: int) -> str:
        for task in reversed(core.tasks[: core.tasks.index(get)]):
            if isinstance(task.effect, effects.ReleaseLock) and task.effect.id == lock and task.pipe is not get.pipe:
                return f"{task.pipe.name} releases it at {self.source.name(self.line_of(task))}"
        return "it has been released"

    def line_of(self, task: Task) -> Location:
        return self.source.main_line(task.statement.location)

    def state(self, core: CoreView) -> str:
        """What a core's dispatch is doing, if it is not simply about to run its line."""
        if isinstance(core, FunctionView):
            return f"V is {'at the end of' if core.is_over else 'in'} a vector function"
        held = core.held
        if core.is_trapped:
            return "aborted"
        if core.is_done or not core.is_started:
            return "ended" if core.is_done else "its block waits for a free core"
        if held and held.pipe is not Pipe.S:
            return f"dispatch waits for room in the queue of {held.pipe.name}"
        if held:
            return f"dispatch {self.status(held)}"
        return "past its last line" if core.pc is None else ""
