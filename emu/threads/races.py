"""Races between the threads of one function, found by sorting its log.

Two accesses to a byte conflict if they come from two threads in one phase, and one writes. They race unless:

- each is atomic, volatile, or a *release*: the first write of its thread after a fence. Two releases still race;
- a fence and a flag order them, as flags.py has it;
- they are of one warp, and a warp call lies between them or one is a volatile load.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ascemu.isa import Array, expand

from .flags import SYNC, are_flags, are_ordered
from .log import VOLATILE, WARP, WRITES, Line


class Race(NamedTuple):
    """Two rows, and a byte that they share."""

    earlier: int
    later: int
    offset: int


def cells_of(offsets: Array, sizes: Array) -> tuple[Array, Array | slice, int]:
    """Cuts accesses into cells of one size. Gives their numbers, the access that each is from, and that size."""
    bits = int(np.bitwise_or.reduce(offsets) | np.bitwise_or.reduce(sizes))
    unit = bits & -bits
    if sizes.max() == unit:
        return offsets // unit, slice(None), unit
    return expand(offsets // unit, sizes // unit), np.repeat(np.arange(len(sizes)), sizes // unit), unit


def races(log: Array, lines: Sequence[Line], traits: Array, rows: Array, offsets: Array) -> Iterator[Race]:
    """Among some rows of one memory, which are in order. It gives one for each pair of lines."""
    sizes, kinds = np.array([line.size for line in lines]), np.array([line.kind for line in lines], np.uint8)
    cells, sources, unit = cells_of(offsets, sizes[log["line"][rows]])
    if (cells[1:] > cells[:-1]).all():
        return
    order = cells.argsort(kind="stable")
    cells, rows = cells[order], rows[sources][order]
    thread, phase = log["thread"][rows], log["phase"][rows]
    continues = (cells[1:] == cells[:-1]) & (phase[1:] == phase[:-1])
    if not (is_shared := continues & (thread[1:] != thread[:-1])).any():
        return
    # A group is the accesses to one cell in one phase. Few have a write, two threads, and a plain access.
    group, kind = np.append(0, np.cumsum(~continues)), kinds[log["line"][rows]]
    writes, syncs = kind & WRITES > 0, traits[rows] & SYNC > 0
    shared, written, plain = np.zeros((3, group[-1] + 1), bool)
    shared[group[1:][is_shared]] = written[group[writes]] = plain[group[~syncs]] = True
    if not (kept := (shared & written & plain)[group]).any():
        return
    cells, rows, thread, group, kind, writes, syncs = (
        each[kept] for each in (cells, rows, thread, group, kind, writes, syncs)
    )
    meeting, is_volatile_load = log["meeting"][rows], kind & (VOLATILE | WRITES) == VOLATILE
    suspects = []
    for a, b in _neighbours((writes & ~syncs, writes & syncs, ~writes & ~syncs, ~writes & syncs), thread, group):
        in_step = (meeting[a] != meeting[b]) | is_volatile_load[a] | is_volatile_load[b]
        in_step &= thread[a] // WARP == thread[b] // WARP
        conflict = (writes[a] | writes[b]) & ~in_step & ~are_flags(traits[rows[a]], traits[rows[b]])
        suspects.append(np.stack([a[conflict], b[conflict]]))
    a, b = np.concatenate(suspects, 1)
    racing = ~are_ordered(log, lines, traits, rows[a], rows[b])
    a, b = a[racing], b[racing]
    pairs = log["line"][rows[a]].astype(np.int64) * len(lines) + log["line"][rows[b]]
    for first in np.unique(pairs, return_index=True)[1].tolist():
        yield Race(int(rows[a[first]]), int(rows[b[first]]), int(cells[a[first]]) * unit)


def _neighbours(classes: Sequence[Array], thread: Array, group: Array) -> Iterator[tuple[Array, Array]]:
    """The pairs of positions that are worth comparing, each with the earlier first.

    Two loads, or two atomics, need no order, so one that is ordered says nothing of the others. Each access therefore
    meets the nearest of each class on both sides. One of its own warp may hide one of another, so that counts too.
    """
    last = len(group) - 1
    for chosen, owner in product(classes, (thread, thread // WARP)):
        yield _latest_of_others(chosen, owner, group)
        later, earlier = _latest_of_others(chosen[::-1], owner[::-1], group[::-1])
        yield last - earlier, last - later


def _latest_of_others(chosen: Array, owner: Array, group: Array) -> tuple[Array, Array]:
    """Pairs of positions in one group. The first is the latest chosen one before the second, of another owner."""
    members = np.flatnonzero(chosen)
    if not len(members):
        return members, members
    own = owner[members]
    run_start = np.maximum.accumulate(np.where(np.append(True, own[1:] != own[:-1]), np.arange(len(own)), 0))
    latest = np.cumsum(chosen) - chosen - 1
    latest = np.where((latest >= 0) & (own[latest] == owner), run_start[latest] - 1, latest)
    later = np.flatnonzero((latest >= 0) & (group[members[latest]] == group))
    return members[latest[later]], later
