"""Bytes that an on-chip buffer still holds from its earlier use.

A queue *renews* a buffer each time that it hands it out. What the buffer holds is then *stale*: it keeps its value, but
is undefined until it is written again. Nearly always it is written before it is read, and tainting it at once would
make the mover follow taints through every tile. So stale bytes are kept here as bits of an integer, and get a taint
only when an op is about to read them.

A renewal concerns the entries that are dispatched after it, whenever they run. So one that is still parked from an
earlier tile neither sees it nor undoes it. Another core's write has no place in that order, so the bytes that one
has written never count as stale again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

import numpy as np

from ascemu.isa import Access, Space

from ..decode.binding import Renewal
from ..decode.log import Entry
from ..decode.memo import Memo
from ..decode.ops import Op
from ..memory.gm import Cause, Origins
from ..memory.local import LocalMemory

_MOST_SUPERSEDED = 64
"""Leases that are kept for entries that have yet to run, although their buffer has been renewed since."""


class _Bytes(NamedTuple):
    """What an op reads or writes through one access."""

    space: Space
    low: int
    high: int
    bits: int
    """One for each byte from `low` on."""
    is_write: bool


def _bytes(access: Access, is_write: bool) -> _Bytes:
    (low, high), spans = access.extent, access.spans
    if len(spans) == 1:
        return _Bytes(access.space, low, high, (1 << high - low) - 1, is_write)
    touched = np.repeat(np.arange(spans.size - 1) % 2 == 0, np.diff(spans.ravel()))
    bits = int.from_bytes(np.packbits(touched, bitorder="little").tobytes(), "little")
    return _Bytes(access.space, low, high, bits, is_write)


def _footprint(op: Op) -> list[_Bytes]:
    """Its reads come first."""
    accesses = [*((read, False) for read in op.reads), *((write, True) for write in op.writes)]
    return [
        _bytes(access, is_write)
        for access, is_write in accesses
        if access.space is not Space.GM and not access.is_empty
    ]


@dataclass(slots=True, eq=False)
class _Lease:
    """A buffer from one renewal to the next."""

    space: Space
    start: int
    end: int
    stale: int
    """A bit for each byte from `start` on."""
    first: int
    past: float = inf
    """It concerns the entries with numbers from `first` up to this."""


class StaleBytes:
    """For one core, or for several that run alike."""

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._footprints: Memo[Op, list[_Bytes]] = Memo(_footprint)
        self.leases: list[_Lease] = []
        """Those that have stale bytes left. While there are none, entries need not be shown to `run`."""
        self._spared: dict[Space, int] = {}
        """A bit for each byte that another core has written."""
        self._spared_by: set[Access] = set()

    def copy(self) -> "StaleBytes":
        other = StaleBytes(self._origins)
        other._footprints, other.leases = self._footprints, [replace(lease) for lease in self.leases]
        other._spared, other._spared_by = self._spared.copy(), self._spared_by.copy()
        return other

    def spare(self, write: Access) -> None:
        """For a write by another core."""
        if write in self._spared_by:
            return
        self._spared_by.add(write)
        space, low, _, bits, _ = _bytes(write, True)
        spared = self._spared[space] = self._spared.get(space, 0) | bits << low
        for lease in self.leases:
            if lease.space is space:
                lease.stale &= ~(spared >> lease.start)
        self.leases = [lease for lease in self.leases if lease.stale]

    def renew(self, buffers: Sequence[Renewal], number: int, are_earlier_waiting: bool) -> None:
        """Just before the entry with this number is dispatched."""
        for space, start, end in buffers:
            if self.leases:
                for lease in self.leases:
                    if lease.space is space and lease.start < end and start < lease.end:
                        lease.past = min(lease.past, number)
                if not are_earlier_waiting or len(self.leases) > _MOST_SUPERSEDED:
                    self.leases = [lease for lease in self.leases if lease.past == inf]
            stale = (1 << end - start) - 1
            if space in self._spared:
                stale &= ~(self._spared[space] >> start)
            if stale:
                self.leases.append(_Lease(space, start, end, stale, number))

    def run(self, entry: Entry, memory: LocalMemory, catch_up: Callable[[], None] | None = None) -> None:
        """Just before an entry reads and writes. `catch_up` moves the data of those that have run before it."""
        for space, low, high, bits, is_write in self._footprints[entry.op]:
            for lease in self.leases:
                if low >= lease.end or high <= lease.start or space is not lease.space:
                    continue
                if not lease.first <= entry.number < lease.past:
                    continue
                shift = low - lease.start
                met = lease.stale & (bits << shift if shift >= 0 else bits >> -shift)
                if met and not is_write:
                    if catch_up:
                        catch_up()
                    self._taint(entry, lease, met, memory)
                lease.stale ^= met
                if not lease.stale:
                    self.leases = [other for other in self.leases if other is not lease]

    def _taint(self, entry: Entry, lease: _Lease, bits: int, memory: LocalMemory) -> None:
        """Bytes that are undefined already keep their own story."""
        size = bits.bit_length()
        packed = np.frombuffer(bits.to_bytes(-(-size // 8), "little"), np.uint8)
        _, taints = memory.get(lease.space, lease.start, size)
        chosen = (taints == 0) & np.unpackbits(packed, count=size, bitorder="little").view(bool)
        if chosen.any():
            taints[chosen] = self._origins.taint(entry.op.site.statement, Cause.STALE)
            memory.version += 1
