"""Aims at the outcomes of comparisons that no run has met.

The *margin* of a comparison is a - b, and a *goal* is a place with a margin of -1, 0 or 1. To reach one, take the run
that came closest, and move one variable: margins mostly follow the arguments in straight lines or stairs, so a few
steps of the secant method find the one value among thousands. An operand and each end of its field count as a
comparison too.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from random import Random
from typing import NamedTuple

from .boundaries import Numbers
from .runs import Run, Runs
from .variables import Point, Variable, changed, weight

_ATTEMPTS = 3
_PATIENCE = 4
"""Runs that come no closer, after which a variable is left alone."""
_STEPS = 24
_TEETH = 3
_FAR = 1024
_PAUSE = 10
_NEIGHBOURS = 4
_RARE = 0.2


class Goal(NamedTuple):
    place: Hashable
    margin: int
    keeping: Hashable = None
    """A place that must come out equal as well. The two sides of `a == 1 && b == 2` are met one at a time."""

    def miss(self, run: Run) -> int | None:
        """None if the run did not come there."""
        closest = run.margins.closest
        if self.place not in closest or (self.keeping is not None and 0 not in closest.get(self.keeping, ())):
            return None
        return min((a - b - self.margin for a, b in closest[self.place].values()), key=abs)


class _Place:
    """What all runs have shown of one."""

    def __init__(self, first: Run, is_field: bool) -> None:
        self.is_field, self.runs = is_field, [first]
        self.signs: Counter[int] = Counter()
        self.margins: set[int] = set()
        """Those that are goals."""
        self.has_moved = False
        self.varied: set[int] = set()
        """The variables that have differed among its runs."""


class Steering:
    def __init__(self, runs: Runs, numbers: Numbers, random: Random) -> None:
        self._runs, self._numbers, self._random = runs, numbers, random
        self._variables = runs.subject.variables
        self._movable = [index for index, it in enumerate(self._variables) if not it.labels and len(it.values) > 1]
        self._places: dict[Hashable, _Place] = {}
        self._attempts: Counter[Goal] = Counter()

    def learn(self, run: Run) -> None:
        for key, sides in run.margins.closest.items():
            if place := self._places.get(key):
                first = place.runs[0]
                place.runs.append(run)
                place.has_moved |= sides != first.margins.closest[key]
                if not place.has_moved:
                    place.varied.update(index for index in self._movable if run.point[index] != first.point[index])
            else:
                place = self._places[key] = _Place(run, key in run.margins.fields)
            place.signs.update(sides.keys())
            place.margins.update(a - b for a, b in sides.values() if abs(a - b) <= 1)

    def points(self) -> Iterator[Point | None]:
        """None while there is no goal left."""
        while True:
            goals = [
                (rank + 3 * self._attempts[goal], goal)
                for rank, goal in self._goals()
                if self._attempts[goal] < _ATTEMPTS
            ]
            if not goals or not self._movable:
                # After a pause, all are tried again from other runs.
                yield from [None] * _PAUSE
                self._attempts = Counter(dict.fromkeys(self._attempts, _ATTEMPTS - 1))
                continue
            # The latest of the most urgent, since that lies deepest in nested conditions.
            _, goal = min(reversed(goals), key=lambda pair: pair[0])
            self._attempts[goal] += 1
            yield from self._pursue(goal)

    def _goals(self) -> Iterator[tuple[int, Goal]]:
        """Each with its rank. A new outcome comes before the very edge of a known one."""
        rare = []
        for key, place in self._places.items():
            is_constant = place.is_field or (len(place.varied) == len(self._movable) and len(place.runs) > 3)
            if is_constant and not place.has_moved:
                continue
            for margin in sorted({-1, 0, 1} - place.margins):
                is_new = margin not in place.signs
                if is_new or not place.is_field:
                    yield (margin != 0) + place.is_field if is_new else 3, Goal(key, margin)
            if not place.is_field and 0 < place.signs[0] < _RARE * len(place.runs):
                rare.append(key)
        for at, first in enumerate(rare):
            for second in rare[at + 1 : at + 1 + _NEIGHBOURS]:
                yield from ((2, Goal(first, 0, second)), (2, Goal(second, 0, first)))

    def _pursue(self, goal: Goal) -> Iterator[Point]:
        misses = {run.point: miss for run in self._places[goal.place].runs if (miss := goal.miss(run)) is not None}
        if not misses or 0 in misses.values():
            return
        bases = [min(misses, key=lambda point: (abs(misses[point]), weight(point))), min(misses, key=weight)]
        if self._attempts[goal] > 1:
            bases = [self._random.choice(list(misses))]
        for base in dict.fromkeys(bases):
            operands = {number for pair in self._runs.all[base].margins.closest[goal.place].values() for number in pair}
            order = self._random.sample(self._movable, len(self._movable))
            # First a variable that is itself what is compared.
            for index in sorted(order, key=lambda index: base[index] not in operands):
                yield from self._along(goal, base, index, misses)
                if 0 in misses.values():
                    return

    def _along(self, goal: Goal, base: Point, index: int, misses: dict[Point, int]) -> Iterator[Point]:
        """Moves one variable, and adds to `misses`."""
        line = {point[index]: miss for point, miss in misses.items() if changed(point, index, base[index]) == base}
        patience = _PATIENCE
        for _ in range(_STEPS):
            least = min(map(abs, line.values()))
            guesses = (changed(base, index, value) for value in self._guesses(goal, base, index, line))
            if not (point := next(filter(None, (self._runs.fresh(it, index) for it in guesses)), None)):
                return
            yield point
            if (miss := goal.miss(self._runs.all[point])) is not None:
                misses[point] = line[point[index]] = miss
            if miss is None and len(line) == 1:  # it is still looking for a step that keeps the place in reach
                continue
            patience -= miss is None or abs(miss) >= least
            if miss == 0 or not patience:
                return

    def _guesses(self, goal: Goal, base: Point, index: int, line: Mapping[int, int]) -> Iterator[int]:
        """`line` has the miss at each value that has been tried."""
        closest = sorted(line, key=lambda value: (abs(line[value]), value))
        if len(set(line.values())) > 1:
            # A margin that is a remainder has many teeth, and the goal may lie on any.
            for value in closest[:_TEETH]:
                yield from _by_slope(value, line, self._variables[index])
            return
        now, operands = base[index], self._runs.all[base].margins.closest[goal.place].values()
        yield from (b + goal.margin if a == now else a - goal.margin for a, b in operands if now in (a, b))
        if len(line) > 2 and max(line) > 2 * min(line) + _FAR:  # it has moved far, to no effect
            return
        yield from (self._variables[index].after(now), 2 * max(line) + _FAR + 1)
        for number in self._random.sample(self._numbers.all, len(self._numbers.all)):
            yield now - number if number < now else now + number


def _by_slope(value: int, line: Mapping[int, int], variable: Variable) -> Iterator[int]:
    """Where the miss would be 0, as seen from one value."""
    miss = line[value]
    others = sorted((other for other in line if line[other] != miss), key=lambda other: abs(other - value))
    # Where the place is reached only on some remainder, all its runs lie whole strides apart.
    stride = math.gcd(*(other - value for other in line))

    def secant(other: int) -> int:
        return value - miss * (value - other) // (miss - line[other]) // stride * stride

    guesses = [secant(others[0])]
    if (across := next((other for other in others if line[other] * miss < 0), None)) is not None:
        guesses += secant(across), (value + across) // 2
    else:
        guesses += value - miss, value + miss, value + stride
    return (guess for guess in guesses if variable.values[0] - 1 <= guess <= variable.values[-1] + 1)
