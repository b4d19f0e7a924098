"""The breakpoints and watchpoints that a debugger has, and the stops that they make."""

from contextlib import suppress

from ascemu.emu import Task
from ascemu.isa import DType, InputError

from .expressions import Expression, Undefined
from .inspection import Inspector, Where
from .motion import Motion
from .points import Hit, Point
from .setting import Core, breakpoint_for, finding_point, watchpoint_for
from .standing import Standing, Stop


class WithPoints(Standing):
    def __init__(self, motion: Motion) -> None:
        super().__init__(motion)
        self._numbered = 0

    @property
    def points(self) -> list[Point]:
        return list(self._motion.points.values())

    def point(self, number: int) -> Point:
        if number not in self._motion.points:
            raise InputError(f"there is no breakpoint or watchpoint {number}")
        return self._motion.points[number]

    def delete(self, number: int | None = None) -> None:
        """One point, or all."""
        for point in self.points if number is None else [self.point(number)]:
            del self._motion.points[point.number]

    def condition(self, text: str | None) -> Expression | None:
        """Parsed, and with its names checked now, since later an error only makes it false."""
        if text is None:
            return None
        expression = Expression(text)
        self._check(expression, as_number=True)
        return expression

    def _check(self, expression: Expression, as_number: bool) -> None:
        for name in expression.names:
            with suppress(Undefined):
                self.scope.lookup(name)
        with suppress(Undefined):
            (expression.number if as_number else expression.value)(self.scope)

    def _add(self, point: Point, core: Core, condition: str | None, temporary: bool) -> Point:
        point.core = point.core if core is None else self.core_index(core)
        point.condition, point.is_temporary = self.condition(condition), temporary
        point.reset(self._motion.scope if point.is_inside else self._motion.outer_scope)
        point.number = self._numbered = self._numbered + 1
        self._motion.points[point.number] = point
        return point

    def break_at(
        self,
        where: int | str | None = None,
        *,
        cycle: int | None = None,
        core: Core = None,
        condition: str | None = None,
        temporary: bool = False,
    ) -> Point:
        """Stop before a line, a label, a macro, a function or a mnemonic is dispatched, or at the end of a cycle.

        With neither, stop wherever the condition turns true, or else where the core starts.
        """
        return self._add(breakpoint_for(self, where, cycle, core, condition), core, condition, temporary)

    def break_on_finding(
        self, which: int | str = 1, *, core: Core = None, condition: str | None = None, temporary: bool = False
    ) -> Point:
        """Stop before each instruction that a finding points at. It goes by its number from 1, or by its code."""
        return self._add(
            finding_point(self, self._motion.subject.result.diagnostics, which), core, condition, temporary
        )

    def watch(
        self,
        where: Where,
        count: int | None = None,
        dtype: str | DType | None = None,
        *,
        core: Core = None,
        condition: str | None = None,
    ) -> Point:
        """Stop when elements of a memory change, or the value of an expression.

        By default that is a whole buffer, slot or tensor, or one element of it if `where` points inside. Registers and
        on-chip bytes are those of the current core, or of `core`.
        """
        index = self._current if core is None else self.core_index(core)
        # For a core that has not started, its like in the first block stands in.
        seen = index if index < len(self.cores) else index % (self.core_count // self._motion.stepper.blocks)
        if isinstance(where, str) and core is None:
            self._check(Expression(where), as_number=False)
        what = Expression(where) if isinstance(where, str) else where
        point = watchpoint_for(Inspector(self._motion, seen), what, count, dtype, index)
        return self._add(point, core, condition, False)

    def _is_looked_into(self, function: Task) -> bool:
        return any(point.is_enabled and point.looks_into(function) for point in self._motion.points.values())

    @staticmethod
    def _counts(hit: Hit) -> bool:
        point = hit.point
        point.hits += point.is_enabled
        if point.is_enabled and point.ignore:
            point.ignore -= 1
            return False
        return point.is_enabled

    def _hit(self, hits: list[Hit]) -> Stop:
        for hit in hits:
            if hit.point.is_temporary:
                self.delete(hit.point.number)
        if hits[0].core is not None and hits[0].core < len(self.cores):
            self._current = hits[0].core
        depth = len(self._path()) if hits[0].note else self._natural_depth(hits[0].depth)
        return self._stop("breakpoint", depth, hits=hits)
