"""Races between the threads of one function, found by sorting its log.

Two accesses to a byte conflict if they come from two threads in one phase, and one writes. They race unless:

- each is atomic, volatile, or a *release*: the first write of its thread after a fence. Two releases still race;
- the earlier is a release or is *published*, so that a fence follows it, and the later is *acquired*, so that an atomic
  or a volatile load precedes it. Barriers and warp calls pass both of these on to other threads;
- they are of one warp, and a warp call lies between them or one is a volatile load.

Within a block, the second rule also asks that a fence and then a poll lie between the two in the log. It does not ask
whether the word that was polled is the word that was set, so it can miss a race in a function that has fences. The same
traits excuse accesses of different blocks.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Final, NamedTuple

import numpy as np

from ascemu.isa import Array, expand

from .log import ATOMIC, FENCE, IN_BLOCK, READS, VOLATILE, WARP, WRITES, Line

# The bits of a row's traits.
SYNC: Final = 1
RELEASE: Final = 2
PUBLISHED: Final = 4
ACQUIRED: Final = 8


class Race(NamedTuple):
    """Two rows, and a byte that they share."""

    earlier: int
    later: int
    offset: int


def is_sync(kind: int) -> bool:
    return bool(kind & VOLATILE) or kind & ATOMIC == ATOMIC


def are_excused(earlier: Any, later: Any) -> Any:
    """From the traits of two rows, or from arrays of them."""
    are_flags = (earlier & (SYNC | RELEASE) > 0) & (later & (SYNC | RELEASE) > 0) & ((earlier | later) & SYNC > 0)
    return are_flags | ((earlier & (PUBLISHED | RELEASE) > 0) & (later & ACQUIRED > 0))


def traits_of(log: Array, lines: Sequence[Line], threads: int, across_blocks: bool) -> Array:
    def rows_where(*truths: bool) -> Array:
        return np.flatnonzero(np.array(truths)[log["line"]]) if any(truths) else np.empty(0, np.intp)

    kinds = [line.kind for line in lines]
    traits: Array = np.array([SYNC * is_sync(kind) for kind in kinds], np.uint8)[log["line"]]
    if len(polls := rows_where(*(is_sync(kind) and bool(kind & READS) for kind in kinds))):
        traits[_are_behind(log, polls, threads, 1)] |= ACQUIRED
    are_fences = [bool(kind & FENCE) and not (across_blocks and kind & IN_BLOCK) for kind in kinds]
    if len(fences := rows_where(*are_fences)):
        traits[_are_behind(log, fences, threads, -1)] |= PUBLISHED
        rows = rows_where(*(is_fence or bool(kind & WRITES) for kind, is_fence in zip(kinds, are_fences, strict=True)))
        rows = rows[log["thread"][rows].argsort(kind="stable")]
        thread, is_fence = log["thread"][rows], np.array(are_fences)[log["line"][rows]]
        traits[rows[1:][is_fence[:-1] & (thread[1:] == thread[:-1])]] |= RELEASE
    return traits


def _are_behind(log: Array, events: Array, threads: int, direction: int) -> Array:
    """For each row: whether one of some others is ordered before it, or with a `direction` of -1 after it."""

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


def cells_of(offsets: Array, sizes: Array) -> tuple[Array, Array | slice, int]:
    """Cuts accesses into cells of one size. Gives their numbers, the access that each is from, and that size."""
    bits = int(np.bitwise_or.reduce(offsets) | np.bitwise_or.reduce(sizes))
    unit = bits & -bits
    if sizes.max() == unit:
        return offsets // unit, slice(None), unit
    return expand(offsets // unit, sizes // unit), np.repeat(np.arange(len(sizes)), sizes // unit), unit


def races(log: Array, lines: Sequence[Line], traits: Array, rows: Array, offsets: Array) -> Iterator[Race]:
    """Among some rows of one memory, which are in order. Pairs of lines can come several times."""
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
    # A group is the accesses to one cell in one phase. Few have both a write and two threads.
    group, kind = np.append(0, np.cumsum(~continues)), kinds[log["line"][rows]]
    shared, written = np.zeros((2, group[-1] + 1), bool)
    shared[group[1:][is_shared]] = written[group[kind & WRITES > 0]] = True
    kept = (shared & written)[group]
    cells, rows, thread, group, kind = (each[kept] for each in (cells, rows, thread, group, kind))
    writes, syncs, meeting = kind & WRITES > 0, traits[rows] & SYNC > 0, log["meeting"][rows]
    is_volatile_load = kind & (VOLATILE | WRITES) == VOLATILE
    logged = kinds[log["line"]]
    fences = np.flatnonzero(logged & FENCE)
    polls = np.flatnonzero((logged & READS > 0) & (traits & SYNC > 0))

    def first_poll(after: Array) -> Array:
        """The first row that can have learnt of each of some others."""
        told = np.where(traits[after] & RELEASE, after, np.append(fences, len(log))[fences.searchsorted(after)])
        return np.append(polls, len(log))[polls.searchsorted(told, "right")]

    # Excuses are not transitive, so each access is compared with the latest of each class. If that is of its own
    # warp it may hide one of another, so the latest from another warp counts too.
    classes = writes & ~syncs, writes & syncs, ~writes & ~syncs, ~writes & syncs
    for chosen, owner in product(classes, (thread, thread // WARP)):
        a, b = _latest_of_others(chosen, owner, group)
        in_step = (meeting[a] != meeting[b]) | is_volatile_load[a] | is_volatile_load[b]
        in_step &= thread[a] // WARP == thread[b] // WARP
        later = np.where(rows[b] >= first_poll(rows[a]), traits[rows[b]], traits[rows[b]] & ~np.uint8(ACQUIRED))
        racing = (writes[a] | writes[b]) & ~in_step & ~are_excused(traits[rows[a]], later)
        a, b = a[racing], b[racing]
        pairs = log["line"][rows[a]].astype(np.int64) * len(lines) + log["line"][rows[b]]
        for first in np.unique(pairs, return_index=True)[1].tolist():
            yield Race(int(rows[a[first]]), int(rows[b[first]]), int(cells[a[first]]) * unit)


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
