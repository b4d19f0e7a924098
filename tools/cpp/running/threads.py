"""The emulator's side of a SIMT function whose threads run in a core's process; runtime/threads.cpp is the other."""

import mmap
import os
import socket
import struct
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascemu.emu import CoreId, Issue, threads
from ascemu.isa import Array, CoreKind, Fault, InputError, Location, Space, Statement, printf, routines

from ..wire import GM_WINDOW, UB_WINDOW, Channel, Message, Record, in_gm
from .buffers import CoreBuffers
from .sites import Sites

Locate = Callable[[CoreKind, Sequence[int]], Location]
_NO_LINE = (1 << 64) - 1


class Keeper(NamedTuple):
    """What a launch does about the records of a core's process that are not the function's own."""

    add_finding: Callable[[CoreId, Message], None]
    on_failure: Callable[[CoreId, bytes], Issue]
    on_loss: Callable[[CoreId, Exception], Issue]
    """These two give the trap that stands for the process's end."""


class _Shared:
    """Bytes in a file that both processes map. They start where their address does within a page."""

    def __init__(self, address: int, size: int) -> None:
        skip = address % mmap.PAGESIZE
        self.start, self.size = address - skip, -(-max(skip + size, 1) // mmap.PAGESIZE) * mmap.PAGESIZE
        self.file = os.memfd_create("ascemu")
        weakref.finalize(self, os.close, self.file)
        os.ftruncate(self.file, self.size)
        self.data = np.frombuffer(mmap.mmap(self.file, self.size), np.uint8, size, skip)


_files: weakref.WeakKeyDictionary[threads.Allocation, _Shared] = weakref.WeakKeyDictionary()


def _share(tensor: threads.Allocation) -> _Shared:
    """The tensor lives in the file from now on."""
    shared = _files.get(tensor)
    if not shared or shared.data is not tensor.data:
        shared = _files[tensor] = _Shared(tensor.address, tensor.size)
        shared.data[:] = tensor.data
        tensor.data, tensor.borrowed = shared.data, False
    return shared


class Functions:
    """Of one launch. Its cores share statements, and one file for UB, since only one function runs at a time."""

    def __init__(self, sites: Sites, locate: Locate, launch: Location, keeper: Keeper) -> None:
        self._sites, self._locate, self._launch, self.keeper = sites, locate, launch, keeper
        self._statements: dict[object, Statement] = {}
        self.ub = _Shared(0, sites.chip.size(Space.UB))

    def call(self, core: CoreId, channel: Channel, payload: bytes, buffers: CoreBuffers) -> Iterator[Issue]:
        """For a `Record.THREADS`."""
        message = Message.of(payload)
        statement, (count, is_pure) = self.statement(core.kind, "simt", message.frames), message.words
        function = _Function(self, core, channel, count, bool(is_pure))
        renewed = tuple(map(buffers.renewal, memoryview(message.data).cast("H")))
        yield Issue(statement, (function, count, 1, 1, *[0] * routines.MOST_INPUTS), renewed=renewed)
        if not function.has_started:
            function.put_off()

    def statement(self, kind: CoreKind, mnemonic: str, frames: tuple[int, ...]) -> Statement:
        if (key := (kind, mnemonic, frames)) not in self._statements:
            instruction, at = self._sites.chip.arch.instructions[mnemonic], self._locate(kind, frames)
            at = at if at.line else self._launch
            if kind not in instruction.cores:
                raise InputError(f"{at.file_line}: a SIMT function needs a vector core")
            self._statements[key] = Statement(instruction, instruction.forms[0], (), {}, at)
            if mnemonic == "simt":
                self._sites.places[self._statements[key]] = self._sites.resolvers[kind].place(frames)
        return self._statements[key]


@dataclass(eq=False)
class _Function:
    """One call. Its process waits until `run`."""

    _functions: Functions
    _core: CoreId
    _channel: Channel
    _count: int
    _is_pure: bool
    _has_ub: bool = False
    has_started: bool = False

    def put_off(self) -> None:
        """It waits in its pipe. A copy of the process keeps it, so that the kernel can go on."""
        ours, theirs = socket.socketpair()
        weakref.finalize(self, ours.close)
        ours.settimeout(self._channel.link.gettimeout())
        with theirs:
            socket.send_fds(self._channel.link, [bytes(8)], [theirs.fileno()])
        self._channel = Channel(ours)

    def run(self, memory: threads.GlobalMemory, ub: Array) -> threads.Ran:
        self.has_started = True
        self._channel.answer(0)
        lines: list[threads.Line] = []
        faults: list[Fault] = []
        printed: list[str] = []
        arrays, keeper = None, self._functions.keeper
        while True:
            try:
                record, payload = self._channel.next()
            except (EOFError, TimeoutError) as error:
                return self._failed(keeper.on_loss(self._core, error), printed)
            if record == Record.FAIL:
                return self._failed(keeper.on_failure(self._core, payload), printed)
            if record == Record.THREAD_LOG:
                break
            message = Message.of(payload)
            if record == Record.FINDING:
                keeper.add_finding(self._core, message)
            elif record == Record.THREAD_PRINT:
                printed.append(_text(message))
            elif record == Record.THREAD_TRAP:
                number, thread = message.words
                faults.append(threads.trapped(lines[number].statement, thread, _text(message) or None))
            elif record == Record.THREAD_MAP:
                self._map(message.words[0], memory, ub)
            elif record == Record.THREAD_LINE:
                lines.append(self._line(message))
            elif record == Record.THREAD_UNHEEDED:
                line = lines[message.words[0]]
                lines[message.words[0]] = line._replace(kind=line.kind | threads.UNHEEDED)
            elif record == Record.THREAD_ARRAYS:
                arrays = np.frombuffer(message.data, np.int64).reshape(-1, 2).cumsum(1) if self._is_pure else None
            elif record == Record.THREADS_HANG:
                barrier, waiting, absent, other = message.words
                elsewhere = None if other == _NO_LINE else lines[other].statement
                faults.append(threads.never_reached(lines[barrier].statement, waiting, self._count, absent, elsewhere))
            elif record == Record.THREADS_POLL:
                raise InputError(threads.waits_for_outside(lines[message.words[0]].statement))
            else:
                raise InputError("a SIMT function has made a call that only a kernel's own code can make")
        if self._has_ub:
            ub[:] = self._functions.ub.data
        work, is_aborted = struct.unpack_from("<QQ", payload, 8)
        log = np.frombuffer(payload, threads.ROW, offset=24)
        instructions = -(-(work + len(log)) // min(self._count, threads.WARP))
        return threads.Ran(log, lines, self._count, instructions, faults, bool(is_aborted), arrays, printed=printed)

    def _failed(self, trap: Issue, printed: list[str]) -> threads.Ran:
        faults = [threads.trapped(trap.statement, 0, None)]
        return threads.Ran(np.empty(0, threads.ROW), (), self._count, 0, faults, is_aborted=True, printed=printed)

    def _line(self, message: Message) -> threads.Line:
        kind, size, is_local = message.words
        space = Space.UB if is_local else Space.GM
        mnemonic = f"{'ld' if kind & threads.READS else 'st'}.{space}"
        return threads.Line(self._functions.statement(self._core.kind, mnemonic, message.frames), kind, space, size)

    def _map(self, pointer: int, memory: threads.GlobalMemory, ub: Array) -> None:
        shared: _Shared | None = self._functions.ub
        address = pointer - UB_WINDOW
        if in_gm(pointer):
            tensor = memory.nearest(address := threads.plain(pointer - GM_WINDOW))
            shared = _share(tensor) if tensor else None
        elif not self._has_ub:
            self._functions.ub.data[:], self._has_ub = ub, True
        if shared and 0 <= address - shared.start < shared.size:
            span = struct.pack("<QQ", pointer - address + shared.start, shared.size)
            socket.send_fds(self._channel.link, [span], [shared.file])
        else:
            self._channel.send(struct.pack("<QQ", pointer - pointer % mmap.PAGESIZE, mmap.PAGESIZE))


def _text(message: Message) -> str:
    return printf.render(message.data.decode(errors="replace"))
