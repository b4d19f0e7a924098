"""Runs a built program: serves the host's requests, and runs each launch on one device."""

import os
import signal
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from ascemu.emu import Device, Options, Result
from ascemu.isa import BLOCK_LIMIT, DEFAULT_CHIP, Chip, CoreKind, Diagnostic, InputError, Location, Mark, signed

from ..dialect.kinds import Kind
from ..toolchain.build import Program
from ..toolchain.compiler import BuildError
from ..wire import Channel, Failure, Message, Question, Record
from .cores import CppLaunch, LaunchRequest
from .processes import Process, describe
from .resolver import Resolver
from .runtime import Runtime
from .saving import Recording
from .sites import Sites

TIMEOUT = 10
"""Seconds of a core's own computing without an intrinsic or an access to device memory."""
_CORE_FAULT = 507015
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


class Session:
    """Subclasses override the `on_` methods and `options_for`."""

    def __init__(self, program: Program, settings: Settings) -> None:
        if not isinstance(settings.timeout, int) or not 0 <= settings.timeout < 1 << 20:
            raise InputError("the timeout is a whole number of seconds, or 0 for none")
        self.options = dict(settings.options)
        options = Options.of(self.options)
        self.waived = options.waive
        self.program, self.settings = program, settings
        self.device = Device(settings.chip)
        self.runtime = Runtime(self.device, self._report, options.dirty)
        self.memory = self.runtime.memory
        self.launches: list[Result] = []
        self.diagnostics: list[Diagnostic] = []
        """About the host program."""
        self.recordings: dict[int, Recording | None] = {}
        """The launches to record, counted from 1."""
        self.resolvers = {
            core: Resolver(path, program.sources, program.file) for core, path in program.executables.items()
        }
        self._servers: dict[CoreKind, Process] = {}
        self._output: int | None = None

    def on_launch(self, result: Result) -> None:
        pass

    def on_diagnostic(self, diagnostic: Diagnostic) -> None:
        pass

    def on_argument(self, tag: int, size: int) -> bytes:
        """The next argument of a kernel that Python calls."""
        raise NotImplementedError

    def on_blocks(self) -> int:
        raise NotImplementedError

    def options_for(self, number: int) -> dict[str, Any]:
        return self.options

    def run(self, arguments: tuple[str, ...] = (), output: int | None = None) -> int:
        """The host's exit status, negative for a signal. `output` is a descriptor for what it prints."""
        self._output = output
        name = os.path.splitext(self.program.file)[0]
        with ExitStack() as stack:
            for resolver in self.resolvers.values():
                stack.callback(resolver.close)
            stack.callback(self._stop_servers)
            host = Process(self.program.executables[self.program.host_kind], [name, *arguments], output)
            stack.callback(host.close)
            has_failed = self._serve(host.channel)
            status = host.child.wait()
        self.runtime.streams.synchronize_device()
        self.memory.pinned.clear()
        if status == -signal.SIGPIPE:
            raise BrokenPipeError
        if status < 0 and not has_failed:
            self._report(Diagnostic("crash", "error", f"the host program was ended by: {signal.strsignal(-status)}"))
        if self.settings.leaks and status >= 0 and not has_failed:
            for leak in self.memory.leaks():
                self._report(leak)
        return status

    def _serve(self, channel: Channel) -> bool:
        """Until the host ends. Says whether that was by a failure that it reported."""
        while True:
            try:
                op, payload = channel.next()
            except EOFError:
                return False
            message = Message.of(payload)
            at = self.resolvers[self.program.host_kind].place(message.frames).location
            if op != Record.FAIL:
                answer = self._answer(Record(op), message, at)
                channel.answer(*((answer, b"") if isinstance(answer, int) else (0, answer)))
                continue
            found = describe(message, at, on_core=False)
            if message.words[0] == Failure.REFUSED:
                raise BuildError([found])
            self._report(found)
            return True

    def _answer(self, op: Record, message: Message, at: Location) -> int | bytes:
        chip, streams = self.device.chip, self.runtime.streams
        match op, message.words:
            case Record.LAUNCH, (blocks, stream, is_batch):
                name, kind, key, arguments = message.data.split(b"\0", 3)
                request = LaunchRequest(
                    name.decode(errors="replace"), Kind(kind.decode()), signed(blocks), key, arguments, at
                )
                return self._launch(request, stream, bool(is_batch))
            case Record.ARGUMENT, (tag, size):
                return self.on_argument(tag, size)
            case Record.QUERY, (question,):
                answers: dict[int, Callable[[], int | bytes]] = {
                    Question.CUBE_CORES: lambda: chip.cores(Kind.CUBE.cores(chip.arch)[0]),
                    Question.NANOSECONDS: lambda: round(1000 * sum(result.time_us for result in self.launches)),
                    Question.BLOCKS: self.on_blocks,
                    Question.CHIP: lambda: f"Ascend{chip.name.upper()}".encode()[:63].ljust(64, b"\0"),
                    Question.JOB_TO_GUARD: lambda: 0 if "stream-race" in self.waived else streams.submitted,
                }
                return answers[question]()
        return self.runtime.answer(op, message, at)

    def _launch(self, request: LaunchRequest, stream: int, is_batch: bool) -> int:
        if not 1 <= request.blocks <= BLOCK_LIMIT:
            text = f"{request.name} is launched on {request.blocks} blocks, but a launch has 1 to {BLOCK_LIMIT}"
            marks = [Mark(request.location)] if request.location.line else []
            raise BuildError([Diagnostic("launch", "error", text, marks)])
        number = len(self.launches) + 1
        recording = Recording(request, self.memory) if number in self.recordings else None
        sites = Sites(self.device.chip, self.resolvers, self.settings.auto_sync)
        launch = CppLaunch(
            request,
            sites,
            self.program.sources,
            self._fork,
            self.settings.timeout,
            recording.record if recording else None,
        )
        result = launch.run(self.device, self.options_for(number))
        if launch.is_cut_short:
            self._stop_servers()
        if recording:
            self.recordings[number] = recording
        races = self.runtime.launched(result, stream, is_batch, request.location)
        if "stream-race" in self.waived:
            result.waived += len(races)
        else:
            result.diagnostics[:0] = races
        self.launches.append(result)
        self.on_launch(result)
        return _CORE_FAULT if any(found.code in ABORTS for found in result.errors) else 0

    def _fork(self, core: CoreKind) -> Channel:
        if core not in self._servers:
            executable = self.program.executables[core]
            self._servers[core] = Process(executable, [f"ascemu-{core}"], self._output, {"ASCEMU_SERVE": "1"})
        return self._servers[core].fork()

    def _stop_servers(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def _report(self, found: Diagnostic) -> None:
        """Undefined data belongs to the launch that stored it."""
        if found.code in self.waived:
            return
        errors = self.launches[-1].errors if self.launches else []
        if found.code == "unwritten-output" and any(error.code in _SKIPS for error in errors):
            return
        of_launch = found.code == "uninitialized-read" and self.launches
        known = self.launches[-1].diagnostics if of_launch else self.diagnostics
        for earlier in known:
            if (earlier.code, earlier.marks) == (found.code, found.marks):
                earlier.count += 1
                return
        known.append(found)
        self.on_diagnostic(found)
