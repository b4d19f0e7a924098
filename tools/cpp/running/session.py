"""Runs built programs: serves the host's requests, and runs each launch on one device."""

import os
import signal
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ascemu.emu import Device, Options, Result
from ascemu.isa import BLOCK_LIMIT, DEFAULT_CHIP, Chip, Diagnostic, InputError, Location, Mark, signed

from ..dialect.kinds import Kind
from ..platform import soc_name
from ..toolchain.build import Program
from ..toolchain.compiler import BuildError
from ..wire import Channel, Failure, Message, Question, Record
from .cores import CppLaunch, LaunchRequest, Recorder
from .loaded import Loaded
from .memory import NOWHERE
from .processes import describe
from .runtime import Runtime
from .saving import Recording
from .sites import Sites
from .tracing import note_margins

TIMEOUT = 10
"""Seconds of a core's own computing without an intrinsic or an access to device memory."""
CORE_FAULT = 507015
"""acl's error code."""
ABORTS = {"trap", "deadlock", "instruction-limit", "scalar-fault"}
_SKIPS = {*ABORTS, "out-of-bounds", "misaligned", "operand-range"}
"""After these, an unwritten output is no news."""


@dataclass(frozen=True)
class Settings:
    chip: str | Chip = DEFAULT_CHIP
    auto_sync: bool = True
    timeout: int = TIMEOUT
    options: Mapping[str, Any] = field(default_factory=dict)
    """For every launch; see `Options`."""
    leaks: bool = False
    """Whether to report the device memory that a program never frees."""


class Invocation(NamedTuple):
    """A launch of the kernel that a program was built to expose."""

    blocks: int
    argument: Callable[[int, int], bytes]
    """Gives the next one, for its tag and its size."""
    stream: int | None = None
    at: Location = NOWHERE
    """These two are of the host program's call that stands behind it, if one does."""
    is_batch: bool = False
    tiling: dict[str, Any] | None = None


class Session:
    """One device, for any number of programs. Use it in a `with`.

    Subclasses override the `on_` methods and `options_for`.
    """

    def __init__(self, settings: Settings, output: int | None = None) -> None:
        """`output` is a descriptor for what the programs print."""
        if not isinstance(settings.timeout, int) or not 0 <= settings.timeout < 1 << 20:
            raise InputError("the timeout is a whole number of seconds, or 0 for none")
        self.options = dict(settings.options)
        options = Options.of(self.options)
        self.waived = options.waive
        self.settings, self._output = settings, output
        self.device = Device(settings.chip)
        self.runtime = Runtime(self.device, self.report, options.dirty)
        self.memory = self.runtime.memory
        self.launches: list[Result] = []
        self.diagnostics: list[Diagnostic] = []
        """About the host program."""
        self.recordings: dict[int, Recording | None] = {}
        """The launches to record, counted from 1."""
        self._loaded: list[Loaded] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._loaded:
            self._loaded.pop().close()

    def on_launch(self, result: Result) -> None:
        pass

    def on_diagnostic(self, diagnostic: Diagnostic) -> None:
        pass

    def on_operator(self, record: Record, message: Message, at: Location) -> int | bytes:
        """For a step of an aclnn call."""
        raise NotImplementedError

    def options_for(self, number: int) -> dict[str, Any]:
        return self.options

    def run(self, program: Program, arguments: tuple[str, ...] = ()) -> int:
        """A host program. Gives its exit status, negative for a signal."""
        status, has_failed = self._host(program, arguments, None)
        self.host_ended(is_orderly=status >= 0 and not has_failed)
        return status

    def host_ended(self, is_orderly: bool) -> None:
        self.runtime.streams.synchronize_device()
        self.memory.pinned.clear()
        if self.settings.leaks and is_orderly:
            for leak in self.memory.leaks():
                self.report(leak)

    def call(self, program: Program, call: Invocation) -> int:
        """Gives acl's status for the launch."""
        count = len(self.launches)
        for kind in program.executables:  # they get ready while the host fetches the arguments
            self.load(program).server(kind)
        self._host(program, (), call)
        if len(self.launches) == count:
            reason = self.diagnostics[-1].message if self.diagnostics else "it ended first"
            raise InputError(f"{program.file} did not get as far as its kernel: {reason}")
        return _status(self.launches[-1])

    def load(self, program: Program) -> Loaded:
        if not (loaded := next((it for it in self._loaded if it.program is program), None)):
            self._loaded.append(loaded := Loaded(program, self._output))
        return loaded

    def _host(self, program: Program, arguments: tuple[str, ...], call: Invocation | None) -> tuple[int, bool]:
        """Its exit status, and whether it ended by a failure that it reported."""
        loaded = self.load(program)
        with closing(loaded.start_host([os.path.splitext(program.file)[0], *arguments])) as host:
            has_failed = self._serve(host.channel, loaded, call)
            status = host.child.wait()
        if status == -signal.SIGPIPE:
            raise BrokenPipeError
        if status < 0 and not has_failed:
            self.report(Diagnostic("crash", "error", f"the host program was ended by: {signal.strsignal(-status)}"))
        return status, has_failed

    def _serve(self, channel: Channel, loaded: Loaded, call: Invocation | None) -> bool:
        """Until the host ends. Says whether that was by a failure that it reported."""
        while True:
            try:
                op, payload = channel.next()
            except EOFError:
                return False
            if op == Record.COMPARED:
                if margins := self.options.get("margins"):
                    note_margins(margins, loaded.program.executables[loaded.program.host_kind], payload)
                continue
            message = Message.of(payload)
            at = loaded.resolvers[loaded.program.host_kind].place(message.frames).location
            if op != Record.FAIL:
                answer = self.answer(Record(op), message, at, loaded, call)
                channel.answer(answer)
                continue
            found = describe(message, at, on_core=False)
            if message.words[0] == Failure.REFUSED:
                raise BuildError([found])
            self.report(found)
            return True

    def answer(
        self, op: Record, message: Message, at: Location, loaded: Loaded | None = None, call: Invocation | None = None
    ) -> int | bytes:
        """To a request of the host's. A launch needs the program that it is in."""
        chip, streams = self.device.chip, self.runtime.streams
        match op, message.words:
            case Record.LAUNCH, (blocks, stream, is_batch, *_) if loaded:
                name, kind, key, arguments = message.data.split(b"\0", 3)
                request = LaunchRequest(
                    name.decode(errors="replace"), Kind(kind.decode()), signed(blocks), key, arguments, at
                )
                if call:
                    stream, is_batch = call.stream or stream, call.is_batch or is_batch
                    at = call.at if call.at.line else at
                result = self.launch(request, loaded)
                result.tiling = call.tiling if call else None
                return self._finish(result, stream, bool(is_batch), at)
            case Record.ARGUMENT, (tag, size) if call:
                return call.argument(tag, size)
            case Record.PREPARE | Record.EXECUTE, _:
                return self.on_operator(op, message, at)
            case Record.QUERY, (question,):
                answers: dict[int, Callable[[], int | bytes]] = {
                    Question.CUBE_CORES: lambda: chip.cores(Kind.CUBE.cores(chip.arch)[0]),
                    Question.NANOSECONDS: lambda: round(1000 * sum(result.time_us for result in self.launches)),
                    Question.BLOCKS: lambda: call.blocks if call else 0,
                    Question.CHIP: lambda: soc_name(chip).encode()[:63].ljust(64, b"\0"),
                    Question.JOB_TO_GUARD: lambda: 0 if "stream-race" in self.waived else streams.submitted,
                }
                return answers[question]()
        return self.runtime.answer(op, message, at)

    def prepare(self, request: LaunchRequest, loaded: Loaded, recorder: Recorder | None = None) -> CppLaunch:
        sites = Sites(self.device.chip, loaded.resolvers, self.settings.auto_sync)
        return CppLaunch(request, sites, loaded, self.memory, self.settings.timeout, recorder)

    def launch(self, request: LaunchRequest, loaded: Loaded) -> Result:
        if not 1 <= request.blocks <= BLOCK_LIMIT:
            text = f"{request.name} is launched on {request.blocks} blocks, but a launch has 1 to {BLOCK_LIMIT}"
            marks = [Mark(request.location)] if request.location.line else []
            raise BuildError([Diagnostic("launch", "error", text, marks)])
        number = len(self.launches) + 1
        recording = Recording(request, self.memory) if number in self.recordings else None
        launch = self.prepare(request, loaded, recording.record if recording else None)
        result = launch.run(self.options_for(number))
        if recording:
            self.recordings[number] = recording
        return result

    def _finish(self, result: Result, stream: int, is_batch: bool, at: Location) -> int:
        races = self.runtime.launched(result, stream, is_batch, at)
        if "stream-race" in self.waived:
            result.waived += len(races)
        else:
            result.diagnostics[:0] = races
        self.launches.append(result)
        self.on_launch(result)
        return _status(result)

    def report(self, found: Diagnostic) -> None:
        """Undefined data belongs to the launch that stored it."""
        if found.code in self.waived:
            return
        errors = self.launches[-1].errors if self.launches else []
        if found.code == "unwritten-output" and any(error.code in _SKIPS for error in errors):
            return
        of_launch = found.code == "uninitialized-read" and self.launches
        known = self.launches[-1].diagnostics if of_launch else self.diagnostics
        if found.code == "launch" or not found.marks:  # its place alone does not tell it from others
            alike = [earlier for earlier in known if earlier.message == found.message]
        else:
            alike = known
        for earlier in alike:
            if (earlier.code, earlier.marks) == (found.code, found.marks):
                earlier.count += 1
                return
        known.append(found)
        self.on_diagnostic(found)


def _status(result: Result) -> int:
    return CORE_FAULT if any(found.code in ABORTS for found in result.errors) else 0
