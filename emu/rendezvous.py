"""Collects cross-core signals into rounds. The checker and the scheduler each keep one, with a payload of their own.

The n-th signals of all the senders of a party form its n-th *round*. Only a complete round reaches the receivers.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from ascemu.isa import Signal

from .cores import Layout

Payload = TypeVar("Payload")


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
            self._joined[key] = None
            if party := self.layout.party(index, signal.scope):
                new: Meeting[Payload] = Meeting(signal.id, party.senders, party.receivers, {})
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
