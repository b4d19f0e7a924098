"""Undefined bytes under threads whose registers are out of sight. A load of them counts as a use."""

from collections.abc import Iterator, Sequence

import numpy as np

from ascemu.isa import UNWRITTEN, Array, Statement, expand

from ..memory.gm import Cause, Origins
from .log import ATOMIC, PACKED, READS, WRITES, Line
from .races import cells_of


def follow(
    lines: Sequence[Line], numbers: Array, offsets: Array, taints: Array, origins: Origins
) -> Iterator[tuple[Statement, int]]:
    """For the accesses to one memory in their order, each with its line's number. Gives each bad load and its taint."""
    sizes, kinds = (np.array(each)[numbers] for each in zip(*((it.size, it.kind) for it in lines), strict=True))
    cells, sources, unit = cells_of(offsets, sizes)
    access = np.arange(len(offsets))[sources]
    found = np.maximum(taints[cells * unit], taints[cells * unit + unit - 1])
    if not found.any():
        return
    cells, access, found = cells[found > 0], access[found > 0], found[found > 0]
    how = kinds[access] & ATOMIC
    stored, first = np.unique(cells[how == WRITES], return_index=True)
    place = stored.searchsorted(cells)
    stored_by = np.append(access[how == WRITES][first], 0)
    is_early = (np.append(stored, -1)[place] != cells) | (access < stored_by[place])
    for number in np.unique(numbers[access[is_early & (how == ATOMIC)]]).tolist():
        combined = is_early & (numbers[access] == number) & (found == UNWRITTEN)
        combined = np.isin(cells, cells[combined]) & (found == UNWRITTEN)
        found[combined] = origins.taint(lines[number].statement, Cause.UNCLEARED)
        taints[_bytes_of(cells[combined], unit)] = found[combined].repeat(unit)
    loads = is_early & (how == READS)
    bad, first, counts = np.unique(access[loads], return_index=True, return_counts=True)
    is_used = (kinds[bad] & PACKED == 0) | (counts * unit == sizes[bad])  # a struct may have padding
    for number, at in zip(*np.unique(numbers[bad[is_used]], return_index=True), strict=True):
        statement, taint = lines[number].statement, int(found[loads][first[is_used][at]])
        yield statement, origins.taint(statement) if taint == UNWRITTEN else taint
    taints[_bytes_of(stored, unit)] = 0


def _bytes_of(cells: Array, unit: int) -> Array:
    return expand(cells * unit, np.full(len(cells), unit))
