"""Who must send a cross-core signal, and who gets it. The checker and the clock each keep one of these."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from ascemu.isa import AIC, AIV, CoreKind, Kernel, Signal

from .result import CoreId

Payload = TypeVar("Payload")


class Layout:
    """The cores of a launch, numbered block by block."""

    def __init__(self, kernel: Kernel, blocks: int) -> None:
        self.blocks = blocks
        self.is_mixed = len(kernel.code) > 1
        self.kinds: list[CoreKind] = [AIC] + [AIV] * kernel.vector_cores if self.is_mixed else [*kernel.code] or [AIV]
        self.size = blocks * len(self.kinds)

    def id(self, index: int) -> CoreId:
        block, place = divmod(index, len(self.kinds))
        return CoreId(self.kinds[place], block, max(place - 1, 0), self.is_mixed)

    def block(self, block: int) -> range:
        return range(block * len(self.kinds), (block + 1) * len(self.kinds))

    def meeting(self, index: int, mode: int) -> tuple[Hashable, Sequence[int], Sequence[int]] | None:
        """A name for the cores that signal together with this one, those cores, and the receivers."""
        kind, block, _, _ = self.id(index)
        if mode == 0:
            everyone = range(self.size)
            alike = [i for i in everyone if self.kinds[i % len(self.kinds)] is kind] if self.is_mixed else everyone
            return kind, alike, alike
        if not self.is_mixed:
            return None
        cube, vectors = self.block(block)[:1], self.block(block)[1:]
        if kind is AIC:
            return (kind, block), cube, vectors
        return (kind, block, mode), vectors, vectors if mode == 1 else cube


class Meeting(NamedTuple, Generic[Payload]):
    id: int
    senders: Sequence[int]
    receivers: Sequence[int]
    sent: dict[int, deque[Payload]]
    """The signals that wait for the rest of their round."""


class Rendezvous(Generic[Payload]):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._meetings: dict[Hashable, Meeting[Payload]] = {}
        self._joined: dict[tuple[int, int, int], Meeting[Payload] | None] = {}

    def send(self, index: int, signal: Signal, payload: Payload) -> tuple[Sequence[int], list[Payload]]:
        """If this completes a round: its receivers, and its signals."""
        key = index, signal.mode, signal.id
        if key not in self._joined:
            found = self.layout.meeting(index, signal.mode)
            self._joined[key] = found and self._meetings.setdefault(
                (found[0], signal.id), Meeting(signal.id, found[1], found[2], {})
            )
        if (meeting := self._joined[key]) is None:
            return (), []
        meeting.sent.setdefault(index, deque()).append(payload)
        if len(meeting.sent) < len(meeting.senders):
            return (), []
        signals = [meeting.sent[sender].popleft() for sender in meeting.senders]
        for sender in meeting.senders:
            if not meeting.sent[sender]:
                del meeting.sent[sender]
        return meeting.receivers, signals

    def incomplete(self) -> Iterator[Meeting[Payload]]:
        return (meeting for meeting in self._meetings.values() if meeting.sent)
