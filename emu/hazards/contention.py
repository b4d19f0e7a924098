"""Finds, in NumPy, the few visits to a tensor that share bytes with a write. Only those need their clocks compared."""

from collections.abc import Iterable, Iterator

import numpy as np

from ascemu.isa import Array, expand

from ..columns import as_array, spread
from ..decode.ops import Op
from .clocks import Actor
from .visits import WRITE, Streak, Visit

_MOST_SPANS = 1 << 22
"""More are mostly repeats of each other, and are left to the search that knows that."""


def private_lines(logged: Iterable[Visit | Streak]) -> set[int]:
    """The lines that only one core uses, and only through its scalar cache. They cannot go wrong."""
    owners: dict[int, Actor | None] = {}
    uncached, size = [], 0
    for record in logged:
        if not record.stays:
            uncached.append(record)
            continue
        size = record.stays[0].size
        for core, stay in zip(record.cores, record.stays, strict=True):
            if owners.setdefault(stay.offset, core) is not core:
                owners[stay.offset] = None
    lines = np.array(sorted(offset for offset, owner in owners.items() if owner), np.int64)
    if len(lines) and uncached:
        reaches = [
            (offset + it.op.gm_low, offset + it.op.gm_high)
            for it in uncached
            for offset in spread(it.offset, len(it.cores))
        ]
        low, high = np.sort(reaches, axis=0).T
        # Every reach that starts before a line's end must also have ended by its start.
        lines = lines[low.searchsorted(lines + size) == high.searchsorted(lines, "right")]
    return set(lines.tolist())


def _offsets(visits: list[Visit]) -> Array:
    if all(len(visit.cores) == 1 for visit in visits):
        return np.array([visit.offset for visit in visits])
    return np.concatenate([as_array(visit.offset, len(visit.cores)) for visit in visits])


def _are_apart(patterns: list[tuple[Array, Array]]) -> bool:
    """Whether no two of some spans share a byte, as in most outputs. Each pattern is offsets, and the spans at each."""
    if sum(len(offsets) * len(spans) for offsets, spans in patterns) > _MOST_SPANS:
        return False
    starts, ends = (
        np.sort(np.concatenate([np.add.outer(offsets, spans[:, side]).ravel() for offsets, spans in patterns]))
        for side in (0, 1)
    )
    return bool((starts[1:] >= ends[:-1]).all())


def contended(visits: list[Visit]) -> Iterator[tuple[int, int, list[int]]]:
    """Each access that shares bytes with a conflicting one: its visit, its core's row, and its patches.

    A patch is all the bytes that the same set of footprints covers, so a strided tile is mostly one patch.
    """
    alike: dict[tuple[Op, int], list[int]] = {}
    for index, visit in enumerate(visits):
        alike.setdefault((visit.op, visit.kind), []).append(index)
    offsets_of = {key: _offsets([visits[index] for index in indices]) for key, indices in alike.items()}
    if _are_apart([(offsets, visits[alike[key][0]].spans) for key, offsets in offsets_of.items()]):
        return
    atomics = {"": 1}
    spans, owners, weights, sorts, footprint_of, visit_of = [], [], [], [], [], []
    footprints = 0
    for (op, kind), indices in alike.items():
        sizes = [len(visits[index].cores) for index in indices]
        distinct, inverse, counts = np.unique(offsets_of[op, kind], return_inverse=True, return_counts=True)
        pattern = visits[indices[0]].spans
        spans.append((distinct[:, None, None] + pattern).reshape(-1, 2))
        owners.append(np.repeat(np.arange(len(distinct)) + footprints, len(pattern)))
        weights.append(counts)
        sorts.append(np.full(len(distinct), atomics.setdefault(op.atomic, len(atomics) + 1) if kind >= WRITE else 0))
        footprint_of.append(inverse + footprints)
        visit_of.append(np.repeat(indices, sizes))
        footprints += len(distinct)
    span, owner, weight, sort = map(np.concatenate, (spans, owners, weights, sorts))
    edges, ends = np.unique(span, return_inverse=True)
    ends = ends.reshape(-1, 2)

    def cover(values: Array) -> Array:
        """For each stretch between edges, the sum of a value over the footprints on it."""
        steps = np.zeros(len(edges), np.int64)
        np.add.at(steps, ends[:, 0], values[owner])
        np.subtract.at(steps, ends[:, 1], values[owner])
        return np.cumsum(steps)

    everyone = cover(weight)
    is_hot = (everyone > 1) & (cover(weight * (sort == 1)) > 0)
    for atomic in range(2, len(atomics) + 1):
        these = cover(weight * (sort == atomic))
        is_hot |= (these > 0) & (everyone > these)
    hot = np.flatnonzero(is_hot)
    if not len(hot):
        return
    # Equal sums of scrambled 64-bit numbers stand for equal sets.
    scrambled = np.random.default_rng(0).integers(-(1 << 63), 1 << 63, footprints, np.int64)
    patch = np.unique(cover(scrambled)[hot], return_inverse=True)[1]
    first = hot.searchsorted(ends[:, 0])
    count = hot.searchsorted(ends[:, 1]) - first
    patches: dict[int, list[int]] = {}
    for pair in np.unique(np.repeat(owner, count) * len(hot) + patch[expand(first, count)]).tolist():
        patches.setdefault(pair // len(hot), []).append(pair % len(hot))

    numbers, footprint = np.concatenate(visit_of), np.concatenate(footprint_of)
    order = numbers.argsort(kind="stable")
    numbers, footprint = numbers[order], footprint[order]
    row = np.arange(len(numbers)) - numbers.searchsorted(numbers)
    chosen = np.isin(footprint, list(patches))
    for index, at_row, number in zip(*(a[chosen].tolist() for a in (numbers, row, footprint)), strict=True):
        yield index, at_row, patches[number]
