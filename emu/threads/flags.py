"""The order that fences and flags give to threads.

A *flag* is a word that one thread sets and another *polls*, with a volatile load or an atomic whose result it uses.
What the setter did before its last fence is then over for the poller, and so is all that the setter had itself learnt.
Only the word that was set carries this, and only to the polls that come after it in the run.

Within a function this is followed thread by thread, with vector clocks. Between blocks it is followed function by
function, and the *traits* of a row say where it stands among its own function's fences and polls.
"""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from ascemu.isa import L2_BYPASS, Array, Space, common, expand

from .log import ATOMIC, DROPS, FENCE, IN_BLOCK, READS, UNHEEDED, VOLATILE, WARP, WRITES, Line

# The bits of a row's traits.
SYNC: Final = 1
"""It is atomic or volatile."""
RELEASE: Final = 2
"""It is the first write of its thread after a fence."""
PUBLISHED: Final = 4
"""A fence and then a flag follow it. Barriers and warp calls pass this on to other threads, like the next two."""
ACQUIRED: Final = 8
"""A poll precedes it."""
FENCED: Final = 16
"""A fence precedes it."""
REFRESHED: Final = 32
"""A line that empties the threads' cache precedes it."""


def is_sync(kind: int) -> bool:
    return bool(kind & VOLATILE) or kind & ATOMIC == ATOMIC


def is_poll(kind: int) -> bool:
    return is_sync(kind) and kind & (READS | UNHEEDED) == READS


def are_flags(one: Any, other: Any) -> Any:
    """Whether two accesses may meet without an order, from their traits or from arrays of them."""
    return (one & (SYNC | RELEASE) > 0) & (other & (SYNC | RELEASE) > 0) & ((one | other) & SYNC > 0)


def _by_row(log: Array, truths: Sequence[bool]) -> Array:
    by_row: Array = np.array(truths, bool)[log["line"]]
    return by_row


def _polls(log: Array, lines: Sequence[Line]) -> Array:
    return _by_row(log, [is_poll(line.kind) for line in lines])


def _sets(log: Array, lines: Sequence[Line], traits: Array) -> Array:
    """For each row: whether it may set a flag."""
    sets: Array = _by_row(log, [bool(line.kind & WRITES) for line in lines]) & (traits & (SYNC | RELEASE) > 0)
    return sets


def traits_of(log: Array, lines: Sequence[Line], threads: int, across_blocks: bool) -> Array:
    kinds = [line.kind for line in lines]
    traits: Array = np.array([SYNC * is_sync(kind) for kind in kinds], np.uint8)[log["line"]]
    is_fence = _by_row(log, [bool(kind & FENCE) and not (across_blocks and kind & IN_BLOCK) for kind in kinds])
    if is_fence.any():
        rows = np.flatnonzero(is_fence | _by_row(log, [bool(kind & WRITES) for kind in kinds]))
        rows = rows[log["thread"][rows].argsort(kind="stable")]
        thread = log["thread"][rows]
        traits[rows[1:][is_fence[rows[:-1]] & (thread[1:] == thread[:-1])]] |= RELEASE
    if across_blocks:
        in_gm = _by_row(log, [line.space is Space.GM for line in lines])
        traits[_are_behind(log, _polls(log, lines) & in_gm, threads, 1)] |= ACQUIRED
        traits[_are_behind(log, _by_row(log, [bool(kind & DROPS) for kind in kinds]), threads, 1)] |= REFRESHED
        if is_fence.any():
            traits[_are_behind(log, is_fence, threads, 1)] |= FENCED
            is_flagged = is_fence & _are_behind(log, _sets(log, lines, traits) & in_gm, threads, -1)
            traits[_are_behind(log, is_flagged, threads, -1)] |= PUBLISHED
    return traits


def _are_behind(log: Array, chosen: Array, threads: int, direction: int) -> Array:
    """For each row: whether one of some others is ordered before it, or with a `direction` of -1 after it."""
    if not len(events := np.flatnonzero(chosen)):
        return chosen

    def past_first(owners: Array, times: Array) -> Array:
        times = times.astype(np.int64) * direction
        first = np.full(threads, np.iinfo(np.int64).max)
        np.minimum.at(first, owners[events], times[events])
        past: Array = times > first[owners]
        return past

    thread, phase = log["thread"], log["phase"] * direction
    in_block = phase > phase[events].min()
    are_behind: Array = past_first(thread, np.arange(len(log))) | past_first(thread // WARP, log["meeting"]) | in_block
    return are_behind


# Within a function.


class _Clocks:
    """A clock has, for each thread, a row before which its accesses are over; and then such a meeting for each warp."""

    def __init__(self, threads: int) -> None:
        self._threads, warps = threads, -(-threads // WARP)
        self.zero: Array = np.zeros(threads + warps, np.int32)
        self._own = [self.zero] * threads
        self._meetings = [0] * warps
        self._gathered = [self.zero] * warps
        """All that some lane knows."""
        self._shared = [self.zero] * warps
        """That, as of the warp's last meeting."""

    def join(self, one: Array, other: Array) -> Array:
        return one if other is self.zero or other is one else other if one is self.zero else np.maximum(one, other)

    def of(self, thread: int, meeting: int) -> Array:
        warp = thread // WARP
        if meeting != self._meetings[warp]:
            self._meetings[warp], self._shared[warp] = meeting, self._gathered[warp]
        return self.join(self._own[thread], self._shared[warp])

    def learn(self, thread: int, clock: Array) -> None:
        self._own[thread] = self.join(self._own[thread], clock)
        self._gathered[thread // WARP] = self.join(self._gathered[thread // WARP], clock)

    def fence(self, thread: int, meeting: int, row: int) -> None:
        clock = self.zero.copy()
        clock[thread], clock[self._threads + thread // WARP] = row, meeting
        self.learn(thread, clock)

    def covers(self, clock: Array, thread: int, meeting: int, row: int) -> bool:
        return bool(row < clock[thread] or meeting < clock[self._threads + thread // WARP])


def are_ordered(log: Array, lines: Sequence[Line], traits: Array, earlier: Array, later: Array) -> Array:
    """For pairs of rows in one phase that touch the same bytes: whether flags put the second after the first."""
    ordered, polls = np.zeros(len(earlier), bool), _polls(log, lines)
    fences = _by_row(log, [bool(line.kind & FENCE) for line in lines])
    if not (len(earlier) and fences.any() and polls.any()):
        return ordered
    asked: dict[int, list[tuple[int, ...]]] = {}
    firsts = (
        it.tolist() for it in (log["thread"][earlier], log["meeting"][earlier], earlier, traits[earlier] & RELEASE)
    )
    for pair, (row, *first) in enumerate(zip(later.tolist(), *firsts, strict=True)):
        asked.setdefault(row, []).append((pair, *first))
    sets = _sets(log, lines, traits)
    rows = np.union1d(np.flatnonzero(polls | sets | fences), later)
    clocks = _Clocks(int(log["thread"].max()) + 1)
    unit = min(line.size for line in lines if line.size)
    words: dict[tuple[Space, int], Array] = {}
    polled: dict[tuple[int, tuple[Space, int]], int] = {}
    """The last row in which a warp has polled a word."""
    for row, (address, number, thread, _, meeting) in zip(rows.tolist(), log[rows].tolist(), strict=True):
        _, kind, space, size = lines[number]
        known, start = clocks.of(thread, meeting), address % L2_BYPASS
        cells = [(space, cell) for cell in range(start // unit, -(-(start + size) // unit))]
        for pair, its_thread, its_meeting, its_row, is_release in asked.get(row, ()):
            is_seen = is_release and any(polled.get((thread // WARP, cell), -1) > its_row for cell in cells)
            ordered[pair] = is_seen or clocks.covers(known, its_thread, its_meeting, its_row)
        if kind & FENCE:
            clocks.fence(thread, meeting, row)
        for cell in cells:
            held = words.get(cell, clocks.zero)
            if polls[row]:
                clocks.learn(thread, held)
                polled[thread // WARP, cell] = row
            if sets[row]:
                words[cell] = clocks.join(known, held) if kind & READS else known
    return ordered


# Between blocks.


class Heard(NamedTuple):
    """What one run of a function has learnt from flags in GM. Each run with a fence has a bit."""

    own: int = 0
    others: int = 0
    polled: Array = np.empty((0, 2), np.int64)
    """The spans of addresses in which it has found a flag."""

    def has_polled(self, spans: Array) -> bool:
        return bool(len(common(self.polled, spans)))


class GlobalFlags:
    """Of one launch."""

    def __init__(self) -> None:
        self._runs = 0
        self._bytes: dict[int, int] = {}
        """The runs that each byte of a flag tells of."""

    def hear(self, log: Array, lines: Sequence[Line], traits: Array) -> Heard:
        """For the next run, with its traits across blocks."""
        if not (self._bytes or (traits & FENCED).any()):
            return Heard()
        sizes = np.array([line.size if line.space is Space.GM else 0 for line in lines])[log["line"]]

        def bytes_of(chosen: Array) -> list[int]:
            found: list[int] = np.unique(expand(log["address"][chosen] % L2_BYPASS, sizes[chosen])).tolist()
            return found

        own, others, sets = 1 << self._runs, 0, _sets(log, lines, traits)
        self._runs += 1
        polled = np.array([byte for byte in bytes_of(_polls(log, lines)) if byte in self._bytes], np.int64)
        for byte in polled.tolist():
            others |= self._bytes[byte]
        for chosen, told in (sets & (traits & FENCED > 0), own), (sets & (traits & (FENCED | ACQUIRED) > 0), others):
            if told:
                for byte in bytes_of(chosen):
                    self._bytes[byte] = self._bytes.get(byte, 0) | told
        return Heard(own, others, np.stack([polled, polled + 1], 1))
