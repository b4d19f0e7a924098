"""The emulator's side of a SIMT function whose threads run in a core's process; runtime/threads.cpp is the other."""

import mmap
import os
import socket
import struct
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ascemu.emu import Issue, threads
from ascemu.isa import Array, CoreKind, Fault, InputError, Location, Space, Statement, routines

from ..wire import GM_WINDOW, UB_WINDOW, Channel, Message, Record, in_gm
from .buffers import CoreBuffers
from .sites import Sites

Locate = Callable[[CoreKind, Sequence[int]], Location]
_NO_LINE = (1 << 64) - 1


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

    def __init__(self, sites: Sites, locate: Locate, launch: Location) -> None:
        self._sites, self._locate, self._launch = sites, locate, launch
        self._statements: dict[object, Statement] = {}
        self.ub = _Shared(0, sites.chip.size(Space.UB))

    def call(
        self, kind: CoreKind, channel: Channel, payload: bytes, buffers: CoreBuffers, aside: deque[tuple[int, bytes]]
    ) -> Issue:
        """For a `Record.THREADS`. The records that are not the function's own go `aside`, for the core's stream."""
        message = Message.of(payload)
        statement, (count, is_pure) = self.statement(kind, "simt", message.frames), message.words
        function = _Function(self, kind, channel, count, bool(is_pure), aside)
        renewed = tuple(map(buffers.renewal, memoryview(message.data).cast("H")))
        return Issue(statement, (function, count, 1, 1, *[0] * routines.MOST_INPUTS), renewed=renewed)

    def statement(self, kind: CoreKind, mnemonic: str, frames: tuple[int, ...]) -> Statement:
        if (key := (kind, mnemonic, frames)) not in self._statements:
            instruction, at = self._sites.chip.arch.instructions[mnemonic], self._locate(kind, frames)
            at = at if at.line else self._launch
            if kind not in instruction.cores:
                raise InputError(f"{at.file}:{at.line}: a SIMT function needs a vector core")
            self._statements[key] = Statement(instruction, instruction.forms[0], (), {}, at)
            if mnemonic == "simt":
                self._sites.places[self._statements[key]] = self._sites.resolvers[kind].place(frames)
        return self._statements[key]


@dataclass(eq=False)
class _Function:
    """One call. Its process waits until `run`."""

    _functions: Functions
    _kind: CoreKind
    _channel: Channel
    _count: int
    _is_pure: bool
    _aside: deque[tuple[int, bytes]]
    _has_ub: bool = False

    def run(self, memory: threads.GlobalMemory, ub: Array) -> threads.Ran:
        self._channel.answer(0)
        lines: list[threads.Line] = []
        faults: list[Fault] = []
        arrays = None
        while True:
            try:
                record, payload = self._channel.next()
            except (EOFError, TimeoutError):  # it has failed, and the stream will say how
                return threads.Ran(np.empty(0, threads.ROW), (), self._count, 0)
            if record == Record.THREAD_LOG:
                break
            if not Record.THREADS < record < Record.THREAD_LOG:
                self._aside.append((record, payload))
                continue
            message = Message.of(payload)
            if record == Record.THREAD_MAP:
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
            else:
                raise InputError(threads.waits_for_outside(lines[message.words[0]].statement))
        if self._has_ub:
            ub[:] = self._functions.ub.data
        work, is_aborted = struct.unpack_from("<QQ", payload, 8)
        log = np.frombuffer(payload, threads.ROW, offset=24)
        instructions = -(-(work + len(log)) // min(self._count, threads.WARP))
        return threads.Ran(log, lines, self._count, instructions, faults, bool(is_aborted), arrays)

    def _line(self, message: Message) -> threads.Line:
        kind, size, is_local = message.words
        space = Space.UB if is_local else Space.GM
        mnemonic = f"{'ld' if kind & threads.READS else 'st'}.{space}"
        return threads.Line(self._functions.statement(self._kind, mnemonic, message.frames), kind, space, size)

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
