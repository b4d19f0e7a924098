"""The memory of torch's tensors. Its own operators run on the CPU, but count as jobs of the current stream."""

import re

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascemu.emu import How, Pattern, Usage
from ascemu.isa import Array, Location, spans_where

from ..running.session import Session
from ..running.streams import Job
from ..wire import GM_WINDOW, Message, Record, Use

_ROUNDING, _SPARE = 512, 32
"""The vendor's caching allocator adds the second to a size, and rounds it up to the first."""
_ASSIGNED = re.compile(r"\s*(?:[\w:]+&? +)*([A-Za-z_][\w.]*)\s*=[^=]")


def answer(session: Session, record: Record, message: Message, at: Location) -> int | bytes:
    memory = session.memory
    match record, message.words:
        case Record.NEW_TENSOR, (size,):
            assigned = _ASSIGNED.match(at.text)
            name = assigned[1].replace(".", "_") if assigned else f"line{at.line}"
            return memory.allocate(size, name, -(size + _SPARE) % _ROUNDING + _SPARE, at)
        case Record.DROP_TENSOR, (pointer, stream) if block := memory.holding(pointer):
            whole = Usage.of_range(block.name, block.address, How.WRITE, 0, block.size)
            _submit(session, stream, Job("torch's allocator", block.at, [whole], verb="takes back"))
            memory.free(pointer, at if at.line else block.at)
        case Record.VIEW, _:
            return _move(session, message, at)
    return 0


def _move(session: Session, message: Message, at: Location) -> bytes:
    pointer, stream, use, rank = message.words
    sizes, strides = np.frombuffer(message.data, np.int64, 2 * rank).reshape(2, rank).tolist()
    memory, address = session.memory, pointer - GM_WINDOW
    span = 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    block = memory.holding(pointer)
    if memory.fitting(pointer, span, at) < span or not block:
        return bytes(0 if use == Use.WRITES else span)
    if use == Use.REPLACES:
        return session.device.read(address, span)
    where = _bytes_of_view(sizes, strides, span)
    pattern = Pattern(
        np.array([[0, span]]) if where is None else spans_where(where), np.array([address - block.address])
    )
    usage = Usage(block.name, block.address, How.WRITE if use == Use.WRITES else How.READ, [pattern])
    _submit(session, stream, Job("an operator of torch", at, [usage]))
    if use == Use.READS:
        return bytes(memory.read(pointer, span, at, where))
    session.device.write(address, message.data[-span:], where)
    return b""


def _bytes_of_view(sizes: list[int], strides: list[int], span: int) -> Array | None:
    """A truth for each byte of its span, or None if it has them all."""
    reach = 1
    for stride, size in sorted(zip(strides, sizes, strict=True)):
        if size > 1 and stride > reach:
            where = np.zeros(span, bool)
            as_strided(where, sizes, strides)[...] = True
            return where
        reach += (size - 1) * stride
    return None


def _submit(session: Session, stream: int, job: Job) -> None:
    for found in session.runtime.streams.submit(stream, job):
        session.report(found)
