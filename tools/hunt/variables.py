"""What a hunt may choose."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ascemu.isa import DType, InputError

from ..common.lists import parse_list

Point = tuple[int, ...]
"""A value for each variable."""
MOST = 1 << 61
"""A range must have a length that Python can tell."""
_LIST_LIMIT = 1_000_000


class Variable(NamedTuple):
    name: str
    values: Sequence[int]
    """In rising order."""
    labels: Sequence[str] = ()
    """For a choice among things that have no order. Its values are their places."""
    is_given: bool = False
    """Whether the user has said which values to try."""

    @classmethod
    def of_type(cls, name: str, dtype: DType, is_negative: bool = False) -> "Variable":
        """Signed parameters are mostly sizes too, so only those with a default below 0 go below it."""
        low, high = dtype.limits
        return cls(name, range(max(low, -MOST) if is_negative else 0, min(high, MOST) + 1))

    @classmethod
    def of_labels(cls, name: str, labels: Sequence[str]) -> "Variable":
        return cls(name, range(len(labels)), labels, True)

    @classmethod
    def of_text(cls, name: str, text: str) -> "Variable":
        parts = parse_list(text)
        if any(abs(value) > MOST for part in parts for value in (part[0], part[-1]) if isinstance(value, int)):
            raise InputError(f"a value may be at most {MOST:,} from 0")
        if len(parts) == 1 and isinstance(only := parts[0], range):
            return cls(name, only if only.step > 0 else only[::-1], is_given=True)
        if sum(map(len, parts)) > _LIST_LIMIT:
            raise InputError(f"a list may have {_LIST_LIMIT:,} values; one range alone may be longer")
        values = list(dict.fromkeys(value for part in parts for value in part))
        if all(isinstance(value, int) for value in values):
            return cls(name, sorted(values), is_given=True)
        return cls.of_labels(name, list(map(str, values)))

    def nearest(self, value: int) -> int:
        above = min(bisect_left(self.values, value), len(self.values) - 1)
        return min(self.values[max(above - 1, 0) : above + 1], key=lambda it: abs(it - value))

    def after(self, value: int, steps: int = 1) -> int:
        """Some places further on, or back, as far as there are any."""
        return self.values[min(max(bisect_left(self.values, value) + steps, 0), len(self.values) - 1)]

    def text(self, value: int) -> str:
        return self.labels[value] if self.labels else str(value)


def is_list(text: str) -> bool:
    return ".." in text or "," in text


def changed(point: Point, index: int, value: int) -> Point:
    return (*point[:index], value, *point[index + 1 :])


def weight(point: Point) -> tuple[int, ...]:
    """The order in which one point is smaller than another. Sizes multiply."""
    return math.prod(abs(value) or 1 for value in point), *map(abs, point)
