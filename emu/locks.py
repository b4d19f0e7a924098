"""Matches a core's gets of buffer locks with the releases that they wait for.

A get waits for the releases of its lock that were dispatched before it, so there is never a contest. The checker and
the scheduler each keep one `Locks`, with a payload of their own: a vector clock, or a time. Gets and releases are
*issued* in dispatch order, and then run in any order, as their pipes reach them.
"""

from collections import deque
from collections.abc import Callable, Iterator
from copy import copy
from typing import Generic, TypeVar

from .decode.log import Entry
from .decode.ops import GET

Payload = TypeVar("Payload")


class _Lock(Generic[Payload]):
    def __init__(self, nothing: Payload) -> None:
        self.line: deque[Entry] = deque()
        """What has been issued, from the first release that has not run."""
        self.released = nothing
        """All the releases ahead of the line, merged."""
        self.pipe = -1
        """That of the latest of them."""
        self.handed = nothing
        """The same without the latest ones on that pipe, which is all that a get on that pipe waits for."""


class Locks(Generic[Payload]):
    def __init__(self, nothing: Payload, merge: Callable[[Payload, Payload], Payload]) -> None:
        self._nothing, self._merge = nothing, merge
        self._locks: dict[int, _Lock[Payload]] = {}
        self._issued = 0
        # By dispatch number.
        self._run: dict[int, Payload] = {}
        """Releases that have run, and are still in a line."""
        self._granted: dict[int, Payload] = {}
        """Gets that may go on."""

    def __copy__(self) -> "Locks[Payload]":
        other = Locks(self._nothing, self._merge)
        other._issued, other._run, other._granted = self._issued, self._run.copy(), self._granted.copy()
        for id, lock in self._locks.items():
            other._locks[id] = copy(lock)
            other._locks[id].line = lock.line.copy()
        return other

    def issue(self, entry: Entry) -> None:
        """For a get or a release. Issuing the latest again does nothing."""
        if entry.number <= self._issued:
            return
        self._issued, effect = entry.number, entry.op.effect
        if entry.op.kind == GET and effect.mode:
            self._granted[entry.number] = self._nothing
            return
        lock = self._locks.get(effect.id) or self._locks.setdefault(effect.id, _Lock(self._nothing))
        lock.line.append(entry)
        self._advance(lock)

    def get(self, entry: Entry) -> Payload | None:
        """What the releases bring that a get waits for, or None if some have yet to run."""
        return self._granted.pop(entry.number, None)

    def release(self, entry: Entry, payload: Payload) -> None:
        self._run[entry.number] = payload
        self._advance(self._locks[entry.op.effect.id])

    def awaited(self, get: Entry) -> Iterator[Entry]:
        """The releases that hold a get back."""
        earlier = (entry for entry in self._locks[get.op.effect.id].line if entry.number < get.number)
        return (entry for entry in earlier if entry.op.kind != GET and entry.number not in self._run)

    def _advance(self, lock: _Lock[Payload]) -> None:
        while lock.line:
            entry = lock.line[0]
            if entry.op.kind == GET:
                self._granted[entry.number] = lock.handed if entry.op.pipe == lock.pipe else lock.released
            elif entry.number in self._run:
                if entry.op.pipe != lock.pipe:
                    lock.pipe, lock.handed = entry.op.pipe, lock.released
                lock.released = self._merge(lock.released, self._run.pop(entry.number))
            else:
                return
            lock.line.popleft()
