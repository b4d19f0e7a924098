"""The points of a sweep: every combination of the values of its axes."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ascemu.isa import InputError

from ..common.lists import parse_item, parse_list

POINT_LIMIT = 100_000
RESULT_COLUMNS = ("status", "cycles", "time_us", "instructions", "errors", "warnings", "codes", "message")


class Axis(NamedTuple):
    kind: str
    """`arg`, `define`, `figure`, `blocks`, `chip` or `seed`."""
    name: str
    values: Sequence[Any]

    def option(self, value: object) -> list[str]:
        """As `ascemu run` takes it."""
        flag = {"arg": "--arg", "define": "-D", "figure": "--set"}.get(self.kind)
        return [flag, f"{self.name}={value}"] if flag else [f"--{self.kind}", str(value)]


class Grid:
    """Points count from 0, and the last axis changes fastest."""

    def __init__(self, axes: Iterable[Axis]) -> None:
        self.axes = list(axes)
        for axis in self.axes:
            if not axis.values:
                raise InputError(f"there are no values for {axis.name}")
        self.size = math.prod(len(axis.values) for axis in self.axes)
        if self.size > POINT_LIMIT:
            sizes = " x ".join(f"{len(axis.values):,} of {axis.name}" for axis in self.axes if len(axis.values) > 1)
            raise InputError(f"the grid has {self.size:,} points ({sizes}), but may have at most {POINT_LIMIT:,}")
        uses = Counter(["point", *RESULT_COLUMNS, *(axis.name for axis in self.axes)])
        self.labels = [a.name if uses[a.name] == 1 or a.name == a.kind else f"{a.kind}:{a.name}" for a in self.axes]
        self.varying = [label for label, axis in zip(self.labels, self.axes, strict=True) if len(axis.values) > 1]

    def places(self, index: int) -> list[int]:
        places = []
        for axis in reversed(self.axes):
            index, place = divmod(index, len(axis.values))
            places.append(place)
        return places[::-1]

    def settings(self, index: int) -> list[tuple[Axis, Any]]:
        """Each axis, without its other values, and the point's value."""
        pairs = zip(self.axes, self.places(index), strict=True)
        return [(axis._replace(values=()), axis.values[place]) for axis, place in pairs]

    def point(self, index: int) -> dict[str, Any]:
        return {label: value for label, (_, value) in zip(self.labels, self.settings(index), strict=True)}

    def rule(self, indices: Collection[int], among: Collection[int]) -> dict[str, list[Any]] | None:
        """Values of the fewest axes that pick exactly these points from those, if there are such."""
        places = {index: self.places(index) for index in among}
        allowed = {axis: {places[index][axis] for index in indices} for axis in range(len(self.axes))}

        def is_exact(axes: Collection[int]) -> bool:
            return len(indices) == sum(all(at[axis] in allowed[axis] for axis in axes) for at in places.values())

        needed = [axis for axis in allowed if len(allowed[axis]) < len(self.axes[axis].values)]
        if not is_exact(needed):
            return None
        for axis in list(needed):
            if is_exact(fewer := [other for other in needed if other != axis]):
                needed = fewer
        return {self.labels[a]: [self.axes[a].values[place] for place in sorted(allowed[a])] for a in needed}


def parse_axis(kind: str, name: str, text: str) -> Axis:
    """From a list, as `parse_list` reads it."""
    values: dict[str, Any] = {}
    try:
        for part in parse_list(text, partial(_value, kind)):
            for value in part[: POINT_LIMIT + 1]:
                values[repr(value)] = value  # 1 and 1.0 differ
            if len(values) > POINT_LIMIT:
                raise InputError(f"a grid may have at most {POINT_LIMIT:,} points")
    except InputError as error:
        raise InputError(f"{' '.join(Axis(kind, name, ()).option(text[:60]))}: {error}") from None
    return Axis(kind, name, list(values.values()))


def _value(kind: str, item: str) -> int | float | str:
    if kind == "chip":
        return item
    try:
        return parse_item(item)
    except InputError:
        if kind == "define" and ".." not in item:  # an expression
            return item
        raise
