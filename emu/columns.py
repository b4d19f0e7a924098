"""The operands in which cores that run together may differ.

An operand is *late* if it changes no footprint: a GM address, or a scalar value. Each core of a group is a *row*. A
*column* holds one late operand for all rows: an int if they agree, a range if they are evenly spaced, else a tuple.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain

import numpy as np

from ascemu.isa import Array, signed

Column = int | range | tuple[int, ...]
Late = Sequence[Column]
Parts = list[list[int]]
"""The rows of a group, sorted into those that agree."""


def partition(keys: Iterable[Hashable]) -> Parts:
    """The rows, grouped by their keys."""
    parts: dict[Hashable, list[int]] = {}
    for row, key in enumerate(keys):
        parts.setdefault(key, []).append(row)
    return list(parts.values())


def transpose(rows: Sequence[list[int]]) -> list[Column]:
    """One list of values for each core, as columns. A value may have more than 64 bits, and is then wrapped."""
    if len(rows) == 1 or len(rows[0]) < 8:
        if max(map(int.bit_length, chain.from_iterable(rows)), default=0) > 63:
            rows = [list(map(signed, row)) for row in rows]
        return list(rows[0]) if len(rows) == 1 else [pack(values) for values in zip(*rows, strict=True)]
    try:
        table = np.fromiter(chain.from_iterable(rows), np.int64, len(rows) * len(rows[0])).reshape(len(rows), -1)
    except OverflowError:
        return transpose([list(map(signed, row)) for row in rows])
    steps = np.diff(table, axis=0)
    # A difference may have wrapped, so only modest values count as evenly spaced.
    even = (steps == steps[0]).all(0) & ((steps[0] == 0) | (np.abs(table >> 1).max(0) < 1 << 60))
    return [
        (range(first, first + step * len(rows), step) if step else first) if regular else tuple(table[:, i].tolist())
        for i, (first, step, regular) in enumerate(zip(rows[0], steps[0].tolist(), even.tolist(), strict=True))
    ]


def pack(values: Sequence[int]) -> Column:
    first, last = values[0], values[-1]
    if len(values) == 1 or first == last:
        return first if values.count(first) == len(values) else tuple(values)
    step = values[1] - first
    spaced = range(first, first + step * len(values), step or 1)
    return spaced if tuple(spaced) == tuple(values) else tuple(values)


def pick(column: Column, row: int) -> int:
    return column if isinstance(column, int) else column[row]


def spread(column: Column, rows: int) -> Sequence[int]:
    """Its value for each row."""
    return (column,) * rows if isinstance(column, int) else column


def take(column: Column, rows: Sequence[int]) -> Column:
    if isinstance(column, range) and isinstance(rows, range) and len(rows) > 1:
        return column[rows.start : rows.stop : rows.step]
    return column if isinstance(column, int) else pack([column[row] for row in rows])


def shift(column: Column, by: int) -> Column:
    if isinstance(column, range):
        return range(column.start + by, column.stop + by, column.step)
    return column + by if isinstance(column, int) else tuple(value + by for value in column)


def limits(column: Column) -> tuple[int, int]:
    if isinstance(column, int):
        return column, column
    if isinstance(column, range):
        return (column[0], column[-1]) if column.step > 0 else (column[-1], column[0])
    return min(column), max(column)


def flattened(columns: Collection[Column]) -> Array:
    """The values of several columns, in no particular order."""
    singles = np.array([column for column in columns if isinstance(column, int)], np.int64)
    return np.concatenate([singles, *(as_array(column, 1) for column in columns if not isinstance(column, int))])


def as_array(column: Column, count: int) -> Array:
    if isinstance(column, range):
        return np.arange(column.start, column.stop, column.step, dtype=np.int64)
    return np.full(count, column, np.int64) if isinstance(column, int) else np.array(column, np.int64)
