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

_AHEAD = 32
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
        self._ahead: dict[CoreKind, dict[Seat, CoreProcess]] = {kind: {} for kind in kinds}
        self._idle: dict[CoreKind, list[tuple[Seat, CoreProcess]]] = {kind: [] for kind in kinds}
        """Those that wait for their orders."""
        self._taken: set[Seat] = set()
        self._running: dict[CoreProcess, None] = {}

    def take(self, seat: Seat) -> CoreProcess:
        """A process is forked in one call and gets its orders in the next.

        So the first of a kind runs alone, and the others can be told what it had to ask.
        """
        ahead, idle = self._ahead[seat.kind], self._idle[seat.kind]
        if seat not in ahead:
            idle.append((seat, ahead.setdefault(seat, self._fork(seat.kind))))
        for waiting, process in idle:
            process.channel.send(self._orders(waiting))
        idle.clear()
        self._running[taken := ahead.pop(seat)] = None
        self._taken.add(seat)
        while len(ahead) < _AHEAD and (later := next(self._coming[seat.kind], None)):
            if later not in self._taken:
                idle.append((later, ahead.setdefault(later, self._fork(seat.kind))))
        return taken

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
        for kind, ahead in self._ahead.items():
            self._idle[kind].clear()
            while ahead:
                ahead.popitem()[1].close()
        for process in list(self._running):
            self.end(process)

    def _fork(self, kind: CoreKind) -> CoreProcess:
        output = os.memfd_create("ascemu-output")
        return CoreProcess(self._loaded.server(kind).fork(output), output)


def _seats(kind: CoreKind, blocks: int, subblocks: int) -> Iterator[Seat]:
    return (Seat(kind, block, subblock) for block in range(blocks) for subblock in range(subblocks))
