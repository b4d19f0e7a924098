"""Collects cross-core signals into rounds. The checker and the scheduler each keep one, with a payload of their own.

The n-th signals of all the senders of a party form its n-th *round*. Only a complete round reaches the receivers.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from ascemu.isa import Signal, SignalCounter

from .cores import Layout

Payload = TypeVar("Payload")


class Meeting(NamedTuple, Generic[Payload]):
    counter: SignalCounter
    senders: Sequence[int]
    receivers: Sequence[int]
    sent: dict[int, deque[Payload]]
    """The signals that wait for the rest of their round."""


class Rendezvous(Generic[Payload]):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._meetings: dict[Hashable, Meeting[Payload]] = {}
        self._joined: dict[tuple[int, Signal], Meeting[Payload] | None] = {}

    def counter(self, index: int, signal: Signal) -> SignalCounter:
        """The one to which a core's signal adds, in each receiver."""
        return SignalCounter(signal.id, None if signal.peer is None else self.layout.id(index).subblock)

    def send(self, index: int, signal: Signal, payload: Payload) -> tuple[Sequence[int], list[Payload]]:
        """If this completes a round: its receivers, and its signals."""
        key = index, signal
        if key not in self._joined:
            self._joined[key] = None
            if party := self.layout.party(index, signal.scope, signal.peer):
                new: Meeting[Payload] = Meeting(self.counter(index, signal), party.senders, party.receivers, {})
                self._joined[key] = self._meetings.setdefault((party.name, signal.id), new)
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
