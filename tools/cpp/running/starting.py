"""The processes of one launch's cores. Each starts a little before its turn, so that several compute at once.

What a core writes to its own standard output is held back until the emulator has come to that core's end, which gives
such output the same order in every run.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ascemu.isa import CoreKind

from ..wire import Channel
from .loaded import Loaded

_AHEAD = 8
"""Of each kind."""
_STDOUT = 1


class Seat(NamedTuple):
    """Which core a process stands for."""

    kind: CoreKind
    block: int
    subblock: int


class CoreProcess(NamedTuple):
    channel: Channel
    output: int
    """A file in memory."""

    def close(self) -> None:
        self.channel.link.close()
        os.close(self.output)


class Starter:
    def __init__(self, loaded: Loaded, kinds: Sequence[CoreKind], blocks: int, orders: Callable[[Seat], bytes]) -> None:
        """`kinds` are those of a block's cores, and `orders` gives what a process is told first."""
        self._loaded, self._orders = loaded, orders
        self._coming = {kind: _seats(kind, blocks, kinds.count(kind)) for kind in kinds}
        self._ahead: dict[CoreKind, dict[Seat, CoreProcess]] = {}
        self._taken: set[Seat] = set()
        self._running: dict[CoreProcess, None] = {}

    def take(self, seat: Seat) -> CoreProcess:
        """The first of a kind runs alone, since the others can be told what it had to ask."""
        is_first = seat.kind not in self._ahead
        ahead = self._ahead.setdefault(seat.kind, {})
        process = ahead.pop(seat, None) or self._start(seat)
        self._running[process] = None
        self._taken.add(seat)
        while not is_first and len(ahead) < _AHEAD and (later := next(self._coming[seat.kind], None)):
            if later not in self._taken:
                ahead[later] = self._start(later)
        return process

    def end(self, process: CoreProcess) -> None:
        del self._running[process]
        printed = os.pread(process.output, os.fstat(process.output).st_size, 0)
        process.close()
        if printed:
            with open(_STDOUT if self._loaded.output is None else self._loaded.output, "wb", closefd=False) as output:
                output.write(printed)

    def stop(self) -> None:
        """Leave those that have not ended. One that computes would not notice, so their servers go too."""
        if self._running or any(self._ahead.values()):
            self._loaded.stop_servers()
        for ahead in self._ahead.values():
            while ahead:
                ahead.popitem()[1].close()
        for process in list(self._running):
            self.end(process)

    def _start(self, seat: Seat) -> CoreProcess:
        output = os.memfd_create("ascemu-output")
        channel = self._loaded.server(seat.kind).fork(output)
        channel.send(self._orders(seat))
        return CoreProcess(channel, output)


def _seats(kind: CoreKind, blocks: int, subblocks: int) -> Iterator[Seat]:
    return (Seat(kind, block, subblock) for block in range(blocks) for subblock in range(subblocks))
