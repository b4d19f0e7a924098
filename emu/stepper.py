"""What a debugger needs of the emulator: a launch that moves one happening at a time, and a look at its state."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ascemu.isa import (
    Array,
    Buffer,
    Chip,
    Context,
    Flag,
    InputError,
    Kernel,
    Mode,
    Register,
    Setting,
    SignalCounter,
    Space,
    Statement,
    VectorFunction,
    routines,
)

from .arguments import output_array
from .clocked.core import ClockedCore
from .clocked.flight import Task, Touch
from .clocked.happening import Happening
from .clocked.run import KEPT, ClockedRun
from .cores import CoreId
from .device import Device
from .feeds.feed import END
from .feeds.streamed import OpenStream
from .options import Options
from .setup import Setup, running

if TYPE_CHECKING:
    from .functions.walk import Walk


class CoreView:
    """One core as it stands now. Looking changes nothing."""

    def __init__(self, run: ClockedRun, core: ClockedCore) -> None:
        self._run, self._core = run, core
        self.index, self.name = core.index, core.name
        self.id: CoreId = core.id

    @property
    def is_started(self) -> bool:
        """Whether its block has been given a core."""
        return self._core.is_started or self.id.block < self._run.layout.slots

    @property
    def is_done(self) -> bool:
        return self._core.is_done

    @property
    def is_trapped(self) -> bool:
        return self._core.trap is not None

    @property
    def steps(self) -> int:
        """The statements that it has run."""
        return self._core.steps

    @property
    def dispatched(self) -> int:
        """The number of its last dispatch, as in `Occurrence`."""
        return self._core.dispatch.number

    @property
    def held(self) -> Task | None:
        """The instruction that dispatch is still busy with, or cannot get past."""
        core = self._core
        if core.trap or core.last is None or core.pc is None:
            return core.trap or core.last
        pipeline = self._run.scheduler.pipelines[core.index]
        if pipeline.chunk is not core.chunk or not pipeline.is_starved:
            return core.last
        passed = pipeline.now - core.scalar_cycles
        is_computing = core.scalar_cycles and self._run.time >= passed
        return core.last if passed > core.last.dispatched + 1 and not is_computing else None

    @property
    def pc(self) -> int | None:
        """The index of the statement that is held or that comes next; None after the last."""
        if held := self.held:
            return held.pc
        return None if self._core.pc == END else self._core.pc

    @property
    def calls(self) -> tuple[int, ...]:
        """The indices of the `call` statements that have not returned, outermost first."""
        return self._core.unit.callers()

    def register(self, number: int) -> int:
        """Numbers from 32 are the assembler's temporaries."""
        return self._core.unit.register(number)

    @property
    def buffers(self) -> Mapping[str, Buffer]:
        """For a stream: those that its operands have come from so far. Each slot is one, as in `queue[1]`."""
        return self._core.unit.buffers()

    @property
    def settings(self) -> Mapping[Setting, int]:
        """Those that differ from a core's start, or have been written."""
        return self._core.dispatch.mode.values

    @property
    def setters(self) -> dict[Setting, Statement]:
        return {setting: op.site.statement for setting, op in self._core.dispatch.setters.items()}

    @property
    def tasks(self) -> list[Task]:
        """What it has dispatched and is not complete, in that order."""
        return list(self._core.open)

    @property
    def last(self) -> Task | None:
        """What its last statement dispatched, until the next one is due."""
        return self._core.last

    @property
    def cached_stores(self) -> list[Task]:
        """Scalar stores that have not left its data cache."""
        return list(self._core.cached.values())

    @property
    def incoming(self) -> list[tuple[Task, Touch]]:
        """What other cores have dispatched that will write this one's memories."""
        run = self._run
        tasks = (task for index in run.layout.block(self.id.block) for task in run.cores[index].open)
        writes = ((task, touch) for task in tasks for touch in task.writes if touch.peer is not None)
        return [(task, touch) for task, touch in writes if run.owner_of(task.core, touch.peer) == self.index]

    @property
    def flags(self) -> dict[Flag, int]:
        """For each flag that it has used: the sets that have fired and that no wait has taken."""
        return dict(self._core.flags)

    @property
    def signals(self) -> dict[SignalCounter, int]:
        """Its cross-core counters."""
        return dict(self._core.signals)

    def missing_senders(self, id: SignalCounter) -> list[int]:
        """The cores whose signal is lacking from a round that has begun, and that would reach this one."""
        rounds = [it for it in self._run.meetings.incomplete() if it.counter == id and self.index in it.receivers]
        return [sender for it in rounds for sender in it.senders if sender not in it.sent]

    def read(self, space: Space, address: int, size: int) -> tuple[Array, Array]:
        """Copies of some on-chip bytes, and for each whether it is undefined."""
        if self._core.is_forgotten:
            raise InputError(f"{self.name} ended more than {KEPT} cores ago, and its memories are gone; go back first")
        data, taints = self._core.memory.get(space, address, size)
        return data[0].copy(), taints[0] > 0


class FunctionView(CoreView):
    """A core as a vector function sees it that V has just started. Moving through that leaves the run where it is."""

    def __init__(self, run: ClockedRun, start: Happening, index_of: Callable[[Statement], int]) -> None:
        """`index_of` gives the `pc` of a statement inside."""
        super().__init__(run, run.cores[start.core])
        assert start.task and start.task.caller and start.memory
        self.task, self._caller, self._memory, self._index_of = start.task, start.task.caller, start.memory, index_of

    @cached_property
    def walk(self) -> "Walk":
        from .functions.walk import Walk  # only some chips have them

        form, statement, data, undefined = self.task.entry.op.form, self.task.statement, {}, {}
        assert isinstance(form, routines.Routine)
        for space in Space.UB, Space.REG:
            held, taints = self._memory.get(space, 0, self._run.setup.chip.size(space))
            data[space], undefined[space] = held[0], taints[0] > 0
        at = Context(statement.instruction, statement.types, self._core.spec, Mode(self.settings), lambda _: None)
        return Walk(VectorFunction(form.body, form.given), at, data, undefined)

    @property
    def is_over(self) -> bool:
        return self.walk.statement is None

    @property
    def held(self) -> Task | None:
        """At its end, it stands at the function as a whole."""
        return self.task if self.is_over else None

    @property
    def pc(self) -> int:
        return self._index_of(self.walk.statement) if self.walk.statement else self.task.pc

    @property
    def dispatched(self) -> int:
        return self.task.number - 1

    @property
    def calls(self) -> tuple[int, ...]:
        return self._caller.calls

    def register(self, number: int) -> int:
        if (own := self.walk.scalar(Register(number))) is not None:
            return own
        return self._caller.registers[number] if number < len(self._caller.registers) else super().register(number)

    @property
    def settings(self) -> Mapping[Setting, int]:
        return self.task.mode

    @property
    def setters(self) -> dict[Setting, Statement]:
        """Dispatch may have gone past later ones."""
        return {}

    def read(self, space: Space, address: int, size: int) -> tuple[Array, Array]:
        part = slice(address, address + size)
        return self.walk.data[space][part].copy(), self.walk.undefined[space][part].copy()


class Stepper:
    """A launch on a device of its own. Take its `happenings` inside `running()`."""

    def __init__(
        self, kernel: Kernel, args: Mapping[str, Any], blocks: int | None, chip: Chip, options: Options, seed: int = 0
    ) -> None:
        device = Device(chip)
        self._bound = device.bound(kernel, args, blocks, options)
        arguments, tensors = self._bound.__enter__()  # never left: the device goes when this does
        setup = Setup(kernel, chip, device.memory, arguments.blocks, options, tensors, arguments.parameters)
        self._start(setup, arguments.shapes, seed)

    def _start(self, setup: Setup, shapes: Mapping[str, tuple[int, ...]], seed: int) -> None:
        self._kernel, self._tensors = setup.kernel, setup.tensors
        self.parameters, self.shapes = setup.parameters, shapes
        self.addresses = {name: (it.address, it.size - it.padding) for name, it in self._tensors.items()}
        self._run = run = ClockedRun(setup, seed)
        self.blocks, self.size, self.has_polls = setup.blocks, run.layout.size, run.feed.has_polls
        self.happenings: Iterator[Happening] = run.happenings()
        self._views: list[CoreView] = []

    @staticmethod
    def running() -> AbstractContextManager[None]:
        return running()

    @property
    def cycle(self) -> int:
        return round(self._run.time)

    @property
    def instructions(self) -> int:
        return self._run.instructions

    @property
    def stdout(self) -> str:
        """Core by core, as in a normal run."""
        return "".join(text for core in self._run.cores for text in core.printed)

    @property
    def cores(self) -> list[CoreView]:
        """Of `size` in all, those of the blocks that have started or are next."""
        if len(self._views) < len(self._run.cores):
            self._views += [CoreView(self._run, core) for core in self._run.cores[len(self._views) :]]
        return self._views

    def enter(self, start: Happening, index_of: Callable[[Statement], int]) -> FunctionView:
        """For a happening of the kind `function`."""
        return FunctionView(self._run, start, index_of)

    def core_id(self, index: int) -> CoreId:
        return self._run.layout.id(index)

    def read(self, tensor: str, offset: int, size: int) -> tuple[Array, Array]:
        """Copies of some bytes of a tensor, and for each whether it is undefined."""
        data, taints = self._tensors[tensor].get(offset, size)
        return data, taints > 0

    @property
    def outputs(self) -> dict[str, Array]:
        """As they stand now."""
        return {
            name: output_array(tensor, self.shapes[name], self._tensors[name].data.copy())
            for name, tensor in self._kernel.tensors.items()
            if tensor.role in ("output", "inout")
        }


class SavedMemory:
    """The tensors that a device has now, and what they hold."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._saved = {tensor: tensor.get(0, tensor.size) for tensor in device.memory.allocations}

    def restore(self) -> None:
        """Also those that have been freed. Any that have been allocated since stay as they are."""
        memory = self.device.memory
        memory.allocations[:] = sorted({*memory.allocations, *self._saved}, key=lambda tensor: tensor.address)
        for tensor, contents in self._saved.items():
            tensor.put(0, *contents)


class StreamStepper(Stepper):
    """A launch whose instructions come from outside, as in `Device.run_streams`, on that device's memory as it is.

    The statements that `kernel.code` has already keep their indices. `shapes` and `parameters` are only for show.
    """

    def __init__(
        self,
        device: Device,
        kernel: Kernel,
        blocks: int,
        open_stream: OpenStream,
        options: Options,
        seed: int,
        shapes: Mapping[str, tuple[int, ...]],
        parameters: Mapping[str, int | float],
    ) -> None:
        tensors = {tensor.name: tensor for tensor in device.memory.allocations}
        setup = Setup(kernel, device.chip, device.memory, blocks, options, tensors, parameters, open_stream)
        self._start(setup, shapes, seed)
