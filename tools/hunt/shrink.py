"""Makes a failing point smaller for as long as it still fails.

Failures come and go as a size grows, so this does not bisect. It takes steps of every tile's size, the longest first,
which keep a ragged tail just as ragged.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

from .runs import Run, Runs
from .variables import Point, Variable, changed, weight

MOST_RUNS = 400
_FEW = 40
"""Up to so many lower values are all tried."""


def shrink(runs: Runs, fails: Callable[[Run], bool], numbers: Sequence[int], effort: float) -> tuple[Run, bool]:
    """The smallest run that fails, and whether there was time to try every step from it."""
    variables, most_runs, most_effort = runs.subject.variables, len(runs.all) + MOST_RUNS, runs.effort + effort
    best = min(filter(fails, runs.all.values()), key=lambda run: weight(run.point))
    while True:
        for point, index in _smaller(best.point, variables, numbers):
            if len(runs.all) >= most_runs or runs.effort >= most_effort:
                return best, False
            found = runs.fresh(point, index, is_urgent=True)
            if found and weight(found) < weight(best.point) and fails(run := runs.run(found)):
                best = run
                break
        else:
            return best, True


def _smaller(point: Point, variables: Sequence[Variable], numbers: Sequence[int]) -> Iterator[tuple[Point, int]]:
    """Each with the index of the variable that it changes. The boldest steps of all variables come first."""
    order = sorted(range(len(point)), key=lambda index: -abs(point[index]))
    sizes = [index for index in order if not variables[index].labels]
    for index in order:
        yield from ((changed(point, index, value), index) for value in (0, 1, 2))
    # Where only the product counts, one size can take another's place, and that one can then go.
    for one, other in permutations(sizes, 2):
        if point[one] > 1 and one < other:
            yield changed(changed(point, one, 1), other, point[one] * point[other]), other
    for steps in (_bold, _careful):
        for index in order:
            sign = -1 if point[index] < 0 else 1
            yield from ((changed(point, index, sign * it), index) for it in steps(abs(point[index]), numbers))
    # Where their difference counts, two must go down together.
    for one, other in combinations(sizes, 2):
        for left in range(min(point[other], 2)):
            yield changed(changed(point, other, left), one, point[one] - point[other] + left), other


def _bold(value: int, numbers: Sequence[int]) -> list[int]:
    halves = {value >> shift for shift in range(1, value.bit_length(), 3)}
    cuts = {it for number in numbers if number < value for it in (value % number, number + 1)}
    return sorted(it for it in halves | cuts if it <= value // 2)


def _careful(value: int, numbers: Sequence[int]) -> list[int]:
    if value <= _FEW:
        return list(range(value))
    steps = {*numbers, *(1 << bit for bit in range(value.bit_length())), 3}
    return [value - step for step in sorted(steps, reverse=True) if step <= value]
