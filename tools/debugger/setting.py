"""Making and removing breakpoints and watchpoints."""

from contextlib import suppress
from typing import TypeVar

from ascemu.isa import Diagnostic, DType, InputError

from .expressions import Address, Expression, Undefined
from .formats import and_more
from .inspection import Inspector, Where
from .points import AtCore, AtCycle, AtFinding, AtLine, Point, Side, WatchBytes, WatchValue, WhenTrue

AnyPoint = TypeVar("AnyPoint", bound=Point)
Core = int | str | None


class PointSetter(Inspector):
    _numbered = 0

    @property
    def findings(self) -> list[Diagnostic]:
        raise NotImplementedError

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
        for name in expression.names:
            with suppress(Undefined):
                self.scope.lookup(name)
        with suppress(Undefined):
            expression.number(self.scope)
        return expression

    def _add(self, point: AnyPoint, core: Core, condition: str | None, temporary: bool) -> AnyPoint:
        point.core = point.core if core is None else self.core_index(core)
        point.condition, point.is_temporary = self.condition(condition), temporary
        point.reset(self._motion.scope)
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
        """Stop before a line, a label, a macro or a mnemonic is dispatched, or at the end of a cycle.

        With neither, stop wherever the condition turns true, or else where the core starts.
        """
        point: Point
        if where is not None and cycle is not None:
            raise InputError("break at a line or at a cycle; for both, use a condition such as $cycle > 100")
        if where is not None:
            spots = self.source.find(where)
            kinds = {kind for kind, _ in spots}
            if core is not None and self._motion.stepper.core_id(self.core_index(core)).kind not in kinds:
                raise InputError(f"{self.core_name(self.core_index(core))} does not run {where}")
            lines = list(
                dict.fromkeys(self.source.name(self.source.chains[k][pc][d - 1]) for (k, pc), d in spots.items())
            )
            point = AtLine(what=and_more(lines), spots=spots)
        elif cycle is not None:
            if cycle < 0:
                raise InputError(f"there is no cycle {cycle}")
            point = AtCycle(what=f"cycle {cycle}", cycle=cycle)
        elif condition is not None:
            point = WhenTrue(what="any line")
        elif core is not None:
            point = AtCore(what="the first line")
        else:
            raise InputError("a breakpoint needs a line, a cycle, a core or a condition")
        return self._add(point, core, condition, temporary)

    def break_on_finding(
        self, which: int | str = 1, *, core: Core = None, condition: str | None = None, temporary: bool = False
    ) -> Point:
        """Stop before each instruction that a finding points at. It goes by its number from 1, or by its code."""
        numbered = [found for number, found in enumerate(self.findings, 1) if str(which) in (str(number), found.code)]
        if not numbered:
            known = ", ".join(f"{number} ({found.code})" for number, found in enumerate(self.findings[:10], 1))
            raise InputError(f"there is no finding {which}; a normal run has {known or 'none'}")
        found, stepper = numbered[0], self._motion.stepper
        each = stepper.size // stepper.blocks
        block = min(found.blocks, default=0)
        sides: dict[tuple[str, int], list[Side]] = {}
        for place, (location, note, _) in enumerate(found.marks):
            cores, number = frozenset(range(block * each, (block + 1) * each)), None
            if place < len(found.occurrences):
                name, number = found.occurrences[place]
                cores = frozenset([self.core_index(name)])
            # A loop that polls spins for longer here than in a normal run, which shifts the numbers.
            side = Side(location, note or found.message, cores, None if stepper.has_polls else number)
            for kind, code in self.kernel.code.items():
                for pc, statement in enumerate(code):
                    if statement.location == location and self.source.last_of_line(kind, pc) == pc:
                        sides.setdefault((kind, pc), []).append(side)
        if not sides:
            raise InputError(f"the finding {found.code} points at no instruction; ask who wrote the bytes instead")
        what = f"finding {self.findings.index(found) + 1} ({found.code})"
        return self._add(AtFinding(what=what, finding=found, sides=sides), core, condition, temporary)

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
        scope = self._motion.scope(
            index if index < len(self.cores) else index % (self.core_count // self.scope.stepper.blocks)
        )
        value: object = where
        if isinstance(where, str):
            expression = self.condition(where) if core is None else Expression(where)
            assert expression
            with suppress(Undefined):
                value = expression.value(scope)
            if not isinstance(value, Address) and count is None and dtype is None:
                return self._add(WatchValue(what=where, expression=expression, core=index), core, condition, False)
            value = expression.value(scope)
        assert isinstance(value, int | float | Address)
        address, was = scope.locate(value), self._current
        scope.check(address, 1)
        self._current = scope.core.index
        try:
            element = self.dtype(address, dtype)
        finally:
            self._current = was
        if count is None:
            is_whole = address.end is not None and not address.element and "+" not in scope.name(address)
            count = self.rest(address, element) if is_whole else 1
        scope.values(address, element, (count,), "nd")
        what = f"{scope.name(address)} as {element}[{count}]"
        point = WatchBytes(
            what=what, address=address, dtype=element, count=count, core=None if address.tensor else index
        )
        return self._add(point, core, condition, False)
