"""Moves a point to the nearest that meets a kernel's requirements. Drawing points at random would rarely meet them."""

from collections.abc import Iterator, Mapping, Sequence

from ascemu.isa import Argument, Expression, Formula, evaluate

from .variables import Point, Variable, changed

_MOVES = 8


def parts_of(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Formula):
        for each in expression.inputs:
            yield from parts_of(each)


def names_of(*expressions: Expression) -> set[str]:
    return {part.name for each in expressions for part in parts_of(each) if isinstance(part, Argument)}


class Conditions:
    def __init__(
        self, conditions: Sequence[Expression], variables: Sequence[Variable], fixed: Mapping[str, int]
    ) -> None:
        """One that needs other names, such as that of a floating-point parameter, is left to the launch."""
        self._variables, self._fixed = variables, fixed
        self._indices = {it.name: index for index, it in enumerate(variables) if not it.labels}
        known = {*self._indices, *fixed}
        self._conditions = [part for it in conditions for part in _conjuncts(it) if names_of(part) <= known]
        self.numbers = {part for it in self._conditions for part in parts_of(it) if isinstance(part, int)}

    def met_near(self, point: Point, keeping: int | None = None) -> Point | None:
        """`keeping` is the index of the variable to move last."""
        for _ in range(_MOVES):
            if not (failing := self._failing(point)):
                return point
            if not (moves := list(self._moves(point, failing[0]))):
                return None
            _, _, _, point = min((len(self._failing(to)), index == keeping, far, to) for index, far, to in moves)
        return None

    def _values(self, point: Point) -> dict[str, int]:
        return {**self._fixed, **{name: point[index] for name, index in self._indices.items()}}

    def _failing(self, point: Point) -> list[Expression]:
        values = self._values(point)
        return [it for it in self._conditions if not _value(it, values)]

    def _moves(self, point: Point, condition: Expression) -> Iterator[tuple[int, int, Point]]:
        """Each that meets a condition by changing one variable: its index, how far it goes, and the new point."""
        values = self._values(point)
        numbers = {_value(part, values) for part in parts_of(condition)} | {1}
        for index in sorted(self._indices[name] for name in names_of(condition) & self._indices.keys()):
            variable, now = self._variables[index], point[index]
            near = {now >> shift for shift in range(1, now.bit_length())} | {1 << now.bit_length(), 2 * now}
            for number in filter(None, numbers):
                below = now - now % number
                near |= {number - 1, number, number + 1, below, below + number, now + number, now - number}
                near |= {number // other for other in numbers if other}
            for value in {variable.nearest(it) for it in near}:
                if _value(condition, values | {variable.name: value}):
                    yield index, abs(value - now), changed(point, index, value)


def _conjuncts(condition: Expression) -> Iterator[Expression]:
    """The parts of `a && b`, which can be met one at a time."""
    if isinstance(condition, Formula):
        mnemonic, inputs = condition
        if mnemonic in ("or", "sne") and inputs[1] == 0:
            yield from _conjuncts(inputs[0])
            return
        if (mnemonic == "sel" and inputs[2] == 0) or (mnemonic == "and" and all(map(_is_truth, inputs))):
            yield from (part for each in inputs[:2] for part in _conjuncts(each))
            return
    yield condition


def _is_truth(expression: Expression) -> bool:
    """Whether it is 0 or 1, so that `and` is no mask."""
    if not isinstance(expression, Formula):
        return False
    if expression.mnemonic in ("and", "or"):
        return all(map(_is_truth, expression.inputs))
    return expression.mnemonic.removesuffix("u") in ("seq", "sne", "slt", "sle", "sgt", "sge")


def _value(expression: Expression, values: Mapping[str, int]) -> int:
    try:
        return evaluate(expression, values)
    except ZeroDivisionError:
        return 0
