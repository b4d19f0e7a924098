"""A launch of a C++ kernel or an operator that the debugger can start again and again.

It is first run as usual, in a session that saves what global memory held. Each start puts that back, and forks the
cores anew from their servers, for which the host's process is not needed.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ascemu.emu import (
    Batch,
    CoreId,
    Happening,
    Issue,
    Options,
    Result,
    SavedMemory,
    Stepper,
    Stream,
    StreamStepper,
    import_array,
    type_name,
)
from ascemu.isa import DTYPES, U8, Array, Kernel, Tensor

from ...debugger.source import Source
from ..platform import toolkit_facts
from ..running.cores import CppLaunch, LaunchRequest, Recorder
from ..running.loaded import Loaded
from ..running.memory import NOWHERE
from ..running.session import Session, Settings
from .lines import CppSource

Launcher = Callable[[Session], Result]
"""Places the arguments, and launches once."""
Shape = tuple[int, ...]


class _Holding(Session):
    """It keeps its one launch, with the memory that this started on."""

    held: CppLaunch | None = None
    saved: SavedMemory
    has_polls = False

    def prepare(self, request: LaunchRequest, loaded: Loaded, recorder: Recorder | None = None) -> CppLaunch:
        self.held, self.saved = super().prepare(request, loaded, self._watch_for_polls), SavedMemory(self.device)
        return self.held

    def _watch_for_polls(self, core: CoreId, stream: Stream) -> Stream:
        answer = None
        while True:
            try:
                request = stream.send(answer)
            except StopIteration:
                return
            # A load that may be a poll waits for its value, so it ends its batch.
            last = request.table[request.numbers[-1]] if isinstance(request, Batch) else request
            if isinstance(last, Issue) and (last.poll or last.may_poll):
                self.has_polls = True
            answer = yield request


class CppSubject:
    def __init__(self, launch: Launcher, args: Mapping[str, Any], settings: Settings) -> None:
        """`args` are those that `launch` places, by name."""
        self._launch, self._settings = launch, settings
        self._session = _Holding(settings)
        try:
            self.result = launch(self._session)
            self._describe(args)
        except BaseException:
            self.close()
            raise

    def _describe(self, args: Mapping[str, Any]) -> None:
        result, session = self.result, self._session
        assert session.held
        self._held = session.held
        self._held.recorder = None
        self.chip, self.options = result.chip, Options.of(session.options)
        # They may be the device's own bytes, which are about to be used again.
        result.outputs = {name: array.copy() for name, array in result.outputs.items()}
        given = dict(_flattened({**args, "tiling": result.tiling["fields"]} if result.tiling else args))
        self._parameters = {name: _number(it) for name, it in given.items() if isinstance(it, Real | np.bool_)}
        self.starts: Mapping[str, int] = {}
        kept = toolkit_facts(self.chip.arch.name).system_workspace
        if result.tiling and result.tiling["workspace"] > kept:
            self.starts = {"workspace": kept}
        session.saved.restore()
        self._shapes: dict[str, Shape] = {}
        self.kernel = self._own_kernel(self._tensors(given))
        self.source: Source = CppSource(self.kernel, self._text)
        for trace in self._held.sites.functions.traces:
            for issued in trace.issued:
                self.source.index(self.chip.arch.usual_kind, issued.statement)

    def _text(self, file: str) -> str:
        sources = self._held.sources
        return sources.texts[file] if file in sources.texts else sources.text(file)

    def _tensors(self, given: Mapping[str, Any]) -> dict[str, Tensor]:
        """What no array stands behind, such as the tiling data, is plain bytes."""
        tensors, outputs, types = {}, self.result.outputs, self.chip.arch.types
        for allocation in self._session.device.memory.allocations:
            name, size = allocation.name, allocation.size - allocation.padding
            is_given = size > 0 and not len(allocation.unwritten(0, size))
            if (array := outputs.get(name)) is not None:
                role = "inout" if is_given else "output"
            else:
                role = "input" if is_given else "workspace"
                array = import_array(name, given[name]) if hasattr(given.get(name), "dtype") else None
            dtype, shape = U8, (size - self.starts.get(name, 0),)
            # A type that the chip lacks, such as bool or f64, is shown as its bits.
            if array is not None and (its := types.get(type_name(array.dtype), DTYPES.get(f"u{8 * array.itemsize}"))):
                dtype, shape = its, array.shape
            tensors[name], self._shapes[name] = Tensor(name, role, dtype, shape, NOWHERE), shape
        return tensors

    def _own_kernel(self, tensors: dict[str, Tensor]) -> Kernel:
        """With code of its own to add to, and with only the user's files."""
        kernel, sources = self.result.kernel, self._held.sources
        code = {kind: list(statements) for kind, statements in kernel.code.items()}
        files = (it.location.outermost.file for statements in code.values() for it in statements)
        file = next(filter(sources.is_users, files), self._held.loaded.program.file)
        texts = {name: text for name, text in kernel.sources.items() if sources.is_users(name)}
        return replace(kernel, file=file, code=code, tensors=tensors, sources=texts)

    def run(self, **changes: Any) -> Result:
        with Session(replace(self._settings, options={**self._settings.options, **changes})) as session:
            return self._launch(session)

    def start(self, seed: int) -> Stepper:
        self._end_cores()
        held, session = self._held, self._session
        session.saved.restore()
        stepper = StreamStepper(
            session.device,
            self.kernel,
            self.result.blocks,
            held.open,
            self.options,
            seed,
            self._shapes,
            self._parameters,
        )
        stepper.has_polls = session.has_polls
        return stepper

    def outputs(self, stepper: Stepper) -> dict[str, Array]:
        return {
            name: stepper.read(name, 0, like.nbytes)[0].view(like.dtype).reshape(like.shape)
            for name, like in self.result.outputs.items()
        }

    def explain(self, trap: Happening) -> str:
        failure = self._held.failure(trap.task.statement) if trap.task else None
        return failure.message if failure else trap.text

    def _end_cores(self) -> None:
        if self._session.held:
            self._session.held.processes.stop()

    def close(self) -> None:
        self._end_cores()
        self._session.__exit__()


def _flattened(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """With the members of lists and structs as `xs[1]` and `tiling.length`."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened({f"{name}.{field}": it for field, it in value.items()})
        elif isinstance(value, list | tuple):
            yield from _flattened({f"{name}[{index}]": it for index, it in enumerate(value)})
        else:
            yield name, value


def _number(value: Any) -> int | float:
    return int(value) if isinstance(value, Integral | np.bool_) else float(value)
