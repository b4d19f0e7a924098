"""One process under `ascemu env`, with a device of its own."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import AssemblyError, Diagnostic, InputError, Location, Mark

from ...common.text import harmless
from ..running.processes import describe
from ..running.resolver import Resolver, place_of
from ..running.session import CORE_FAULT, Session
from ..sources import Sources
from ..toolchain.build import Program
from ..wire import MODULE_SHIFT, Failure, Message, Question, Record
from . import home, tensors
from .device_code import DeviceCode, linked, unpacked


class Module(NamedTuple):
    """A program or library in the process."""

    resolver: Resolver
    files: list[DeviceCode]


class Guest:
    def __init__(self, open_session: Callable[[str | None], Session]) -> None:
        """`open_session` takes the chip that the process was built for, if its build named one."""
        self._open_session = open_session
        self._session: Session | None = None
        self._modules: list[Module] = []
        self._sources = Sources([home.folder()])
        self._programs: dict[tuple[int, ...], Program] = {}
        self._caller: Location | None = None
        self._printed = b""
        self._has_failed = False

    @property
    def session(self) -> Session:
        if not self._session:
            chips = (code.chip for module in self._modules for code in module.files if code.chip)
            self._session = self._open_session(next(chips, None))
        return self._session

    def answer(self, record: Record, message: Message) -> int | bytes | None:
        """None for a record that needs none. Raises `EOFError` if the process cannot go on."""
        try:
            return self._answer(record, message)
        except InputError as error:
            self._has_failed = True
            self._report(error, None)
            raise EOFError from None

    def close(self) -> None:
        if self._session:
            with self._session:
                self._session.host_ended(is_orderly=not self._has_failed)
        for module in self._modules:
            module.resolver.close()

    def _answer(self, record: Record, message: Message) -> int | bytes | None:
        match record, message.words:
            case Record.MODULE, _:
                self._add_module(*message.data.split(b"\0", 1))
            case Record.CALLER, (line,):
                self._caller = self._sources.location(os.fsdecode(message.data), line)
            case Record.FAIL, (failure, *_):
                found = describe(message, self._place(message), on_core=False)
                self._has_failed = True
                self.session.report(replace(found, code="unsupported") if failure == Failure.REFUSED else found)
            case Record.LAUNCH, _:
                return self._launch(message, self._place(message))
            case Record.QUERY, (Question.PRINTED_SIZE,):
                return len(self._printed)
            case Record.QUERY, (Question.PRINTED,):
                return self._printed
            case Record.NEW_TENSOR | Record.DROP_TENSOR | Record.VIEW, _:
                return tensors.answer(self.session, record, message, self._place(message))
            case _:
                return self.session.answer(record, message, self._place(message))
        return None

    def _add_module(self, path: bytes, code: bytes) -> None:
        name, files = os.fsdecode(path), unpacked(code)
        self._sources.add_libraries(Path(folder) for file in files for folder in file.libraries)
        self._modules.append(Module(Resolver(Path(name), self._sources, name), files))

    def _place(self, message: Message) -> Location:
        """The line of C++ that made a request, and outside it that of Python. Failing both, a module's name."""
        caller, self._caller = self._caller, None
        frames = [divmod(frame, 1 << MODULE_SHIFT) for frame in message.frames]
        lines = [line for number, address in frames for line in self._modules[number].resolver.lines([address])]
        if caller:
            lines.append((caller.file, caller.line))
        return place_of(lines, self._sources, self._modules[frames[0][0]].resolver.fallback if frames else "").location

    def _launch(self, message: Message, at: Location) -> int | bytes:
        """What cannot be run fails like a kernel that traps, so that a suite of tests goes on."""
        session, numbers = self.session, tuple(dict.fromkeys(message.words[3:]))
        files = [file for number in numbers for file in self._modules[number].files]
        name = message.data.partition(b"\0")[0].decode(errors="replace")
        own = [file for file in files if any(kernel.name == name for kernel in file.kernels)]
        settings, chip, self._printed = session.settings, session.device.chip, b""
        try:
            if numbers not in self._programs:
                self._programs[numbers] = linked(files, session.device.chip)
            session.settings = replace(settings, auto_sync=settings.auto_sync and all(it.auto_sync for it in own))
            asked = [it.function_auto_sync for it in own if it.function_auto_sync is not None]
            if asked and (figure := "function.auto_sync") in chip.figures:
                session.device.chip = chip.with_figures({figure: int(all(asked))})
            status = session.answer(Record.LAUNCH, message, at, session.load(self._programs[numbers]))
        except InputError as error:
            self._report(error, at)
            return CORE_FAULT
        finally:
            session.settings, session.device.chip = settings, chip
        self._printed = harmless(session.launches[-1].stdout).encode()
        return status

    def _report(self, error: InputError, at: Location | None) -> None:
        plain = Diagnostic("unsupported", "error", str(error), [Mark(at)] if at and at.line else [])
        for found in error.diagnostics if isinstance(error, AssemblyError) else [plain]:
            self.session.report(found)
