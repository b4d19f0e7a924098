"""Guesses points at the edges of tiles, blocks and loops, starting from those that did something new."""

import math
from collections.abc import Iterator
from itertools import product
from random import Random

from .runs import Run, Runs
from .variables import Point, Variable, changed

_UNITS = (8, 16, 32, 64, 128, 256)
"""Elements in the hardware's blocks, fractals and repeats."""
_WIDEST_BITS = 20
_SMALL_GRID = 5000
_RAGGED = 16
_TRIES = 300


class Numbers:
    """Those that a kernel may cut its work by."""

    def __init__(self, given: set[int]) -> None:
        masks = [number + 1 for number in given if not number & (number + 1)]
        self.all = sorted({it for it in (*_UNITS, *given, *masks) if 2 <= it <= 1 << 24})
        self._operands: dict[object, int | None] = {}

    def learn(self, run: Run) -> None:
        """What a place has compared with in two runs may be a constant, or come from the tiling."""
        for place, sides in run.margins.closest.items():
            _, operand = next(iter(sides.values()))
            if place not in self._operands:
                self._operands[place] = operand
            elif self._operands[place] == operand and 2 <= operand <= 1 << 24:
                self._operands[place] = None
                self.all = sorted({*self.all, operand})


class Boundaries:
    def __init__(self, runs: Runs, numbers: Numbers, random: Random) -> None:
        self._runs, self._numbers, self._random, self._variables = runs, numbers, random, runs.subject.variables
        self._corpus: list[Run] = []
        self.has_given_all = False

    def learn(self, run: Run) -> None:
        if run.is_new:
            self._corpus.append(run)

    def points(self) -> Iterator[Point]:
        """They are fresh when they are given. It ends once guessing finds no more."""
        for point in self._obvious():
            if found := self._runs.fresh(*point):
                yield found
        while found := next(filter(None, (self._guess() for _ in range(_TRIES))), None):
            yield found
        if math.prod(len(it.values) for it in self._variables) <= _SMALL_GRID:
            grid = product(*(it.values for it in self._variables))
            yield from filter(None, (self._runs.fresh(point, is_urgent=True) for point in grid))
            self.has_given_all = True

    def _obvious(self) -> Iterator[tuple[Point, int | None]]:
        """The least of everything; then each variable alone at its lowest values, and just past some tiles."""
        start = self._runs.subject.start
        least = tuple(value if it.labels else 1 for it, value in zip(self._variables, start, strict=True))
        small = tuple(min(value, 64) for value in start)
        yield least, None
        for index, variable in enumerate(self._variables):
            values = list(variable.values) if variable.labels else [0, 1, 2, 65, 4099]
            if variable.is_given:
                values.append(variable.values[-1])
            yield from ((changed(small, index, value), index) for value in values)
        sizes = [index for index, variable in enumerate(self._variables) if not variable.labels]
        ragged = [(changed(least, index, number + 1), index) for index in sizes for number in self._numbers.all]
        yield from self._random.sample(ragged, min(len(ragged), _RAGGED))

    def _guess(self) -> Point | None:
        random, subject = self._random, self._runs.subject
        if not self._variables:
            return None
        # The cheaper of two, so that the time goes into many small runs.
        parent = min(random.choices(self._corpus, k=2), key=lambda run: run.effort) if self._corpus else None
        point = parent.point if parent else subject.start
        while True:
            index = random.randrange(len(point))
            point = changed(point, index, self._value(index, point[index], (parent and parent.blocks) or 1))
            if random.random() < 0.6:
                break
        return self._runs.fresh(point, index)

    def _value(self, index: int, now: int, blocks: int) -> int:
        random, variable = self._random, self._variables[index]
        if variable.labels or (variable.is_given and random.random() < 0.3):
            return random.choice(variable.values)
        way, unit = random.random(), self._unit()
        if way < 0.15:
            return variable.after(variable.nearest(0), random.randrange(18))
        if way < 0.6:
            tiles = random.choice((1, 1, 1, 2, 2, 3, 4, 5)) * random.choice((1, 1, blocks, blocks - 1 or 1))
            return unit * tiles + random.choice((-1, 0, 1, 1, random.choice(_UNITS), -random.choice(_UNITS)))
        if way < 0.75:
            return random.choice((variable.after(now), variable.after(now, -1), now + unit, now * 2, now // 2))
        if way < 0.8 and self._corpus:
            return random.choice(self._corpus).point[index]
        return self._anywhere(variable)

    def _unit(self) -> int:
        """A number of bytes is fewer elements."""
        return max(self._random.choice(self._numbers.all) // self._random.choice((1, 1, 1, 2, 4)), 1)

    def _anywhere(self, variable: Variable) -> int:
        """Each order of magnitude alike."""
        bits = variable.values[-1].bit_length()
        size = int(2 ** self._random.uniform(0, bits if variable.is_given else min(bits, _WIDEST_BITS)))
        return -size if variable.values[0] < 0 and self._random.random() < 0.5 else size
