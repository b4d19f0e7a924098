"""Breakpoints and watchpoints. Each sees every happening, also on the way back, and says whether it applies."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ascemu.emu import CoreView, Happening, Task
from ascemu.isa import Diagnostic, DType, InputError, Location

from .expressions import Address, Expression, Number, Undefined
from .memory import CoreScope, Masked, overlap
from .source import Arrival, Spot, Spots

Scopes = Callable[[int], CoreScope]
Arrivals = Callable[[CoreView], Arrival]
Meets = Callable[[Task, Container[Spot]], bool]
"""Whether a vector function has one of some statements."""
_ARRIVING = ("statement", "inside")


class Hit(NamedTuple):
    point: "Point"
    core: int | None = None
    depth: int = 0
    """How much of the statement's chain of macros to show."""
    old: Masked | Number | None = None
    new: Masked | Number | None = None
    task: Task | None = None
    note: str = ""


@dataclass(eq=False, kw_only=True)
class Point:
    what: str
    number: int = 0
    core: int | None = None
    """The only core that it applies to."""
    condition: Expression | None = None
    is_temporary: bool = False
    is_enabled: bool = True
    ignore: int = 0
    """How many more hits to pass over."""
    hits: int = 0
    is_inside: bool = False
    """Whether its values are those inside vector functions, so that it applies only there."""

    noun = "Breakpoint"

    def reset(self, scopes: Scopes) -> None:
        """It has just been made, or the run has started again."""

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        return None

    def looks_into(self, function: Task) -> bool:
        """Whether it needs to see the statements of a vector function."""
        return self.is_inside and self.core in (None, function.core)

    def holds(self, core: int, scopes: Scopes) -> bool:
        """A condition that has no value, as when it reads unwritten bytes, is false."""
        if self.core not in (None, core):
            return False
        try:
            return self.condition is None or bool(self.condition.number(scopes(core)))
        except InputError:
            return False


@dataclass(eq=False, kw_only=True)
class AtLine(Point):
    spots: Spots
    arrivals: Arrivals
    meets: Meets

    def looks_into(self, function: Task) -> bool:
        return self.core in (None, function.core) and self.meets(function, self.spots)

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        depth = happening.kind in _ARRIVING and self.spots.get((core.id.kind, happening.pc))
        if depth and self.arrivals(core).begins <= depth and self.holds(core.index, scopes):
            return Hit(self, core.index, depth)
        return None


@dataclass(eq=False, kw_only=True)
class AtCycle(Point):
    """The debugger itself looks for these, since time also passes while nothing happens."""

    cycle: int


@dataclass(eq=False, kw_only=True)
class AtCore(Point):
    """A core's first statement."""

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        is_first = happening.kind == "statement" and not core.steps
        return Hit(self, core.index, 1) if is_first and self.holds(core.index, scopes) else None


@dataclass(eq=False, kw_only=True)
class WhenTrue(Point):
    """Wherever the condition turns true."""

    _true: set[int] = field(default_factory=set)

    def reset(self, scopes: Scopes) -> None:
        self._true.clear()

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        if happening.kind not in (("inside",) if self.is_inside else ("statement", "end")):
            return None
        was, now = core.index in self._true, self.holds(core.index, scopes)
        if now:
            self._true.add(core.index)
        else:
            self._true.discard(core.index)
        return Hit(self, core.index) if now and not was else None


class Side(NamedTuple):
    """One instruction that a finding points at."""

    location: Location
    note: str
    cores: frozenset[int]
    number: int | None
    """Of its dispatch. Without one, every time that the line runs counts."""
    depth: int = 0
    """As in `Spots`."""


@dataclass(eq=False, kw_only=True)
class AtFinding(Point):
    finding: Diagnostic
    sides: dict[Spot, list[Side]]
    arrivals: Arrivals
    meets: Meets

    def looks_into(self, function: Task) -> bool:
        is_concerned = any(function.core in side.cores for sides in self.sides.values() for side in sides)
        return is_concerned and self.meets(function, self.sides)

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        if happening.kind not in _ARRIVING:
            return None
        for side in self.sides.get((core.id.kind, happening.pc), ()):
            if side.number is None:
                is_due = self.arrivals(core).begins <= side.depth
            else:
                is_due = side.number == core.dispatched + 1
            if is_due and core.index in side.cores and self.holds(core.index, scopes):
                return Hit(self, core.index, note=side.note)
        return None


@dataclass(eq=False, kw_only=True)
class WatchValue(Point):
    expression: Expression
    _value: Number | None = None

    noun = "Watchpoint"

    def _now(self, scopes: Scopes) -> Number | None:
        assert self.core is not None
        try:
            return self.expression.number(scopes(self.core))
        except InputError:
            return None

    def reset(self, scopes: Scopes) -> None:
        self._value = self._now(scopes)

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        if self.is_inside != (happening.kind == "inside") or (core.index != self.core and happening.kind != "write"):
            return None
        old, self._value = self._value, self._now(scopes)
        if repr(old) == repr(self._value) or not self.holds(self.core or 0, scopes):
            return None
        return Hit(self, self.core, 0, old, self._value, happening.task if happening.kind == "write" else None)


@dataclass(eq=False, kw_only=True)
class WatchBytes(Point):
    """On chip they are those of `core`. In GM, `core` picks the writer."""

    address: Address
    dtype: DType
    count: int
    _values: Masked | None = None

    noun = "Watchpoint"

    def _now(self, scopes: Scopes) -> Masked:
        return scopes(self.core or 0).values(self.address, self.dtype, (self.count,), "nd")

    def reset(self, scopes: Scopes) -> None:
        try:
            self._values = self._now(scopes)
        except Undefined:  # its block has not started, or no vector function has
            self._values = np.ma.MaskedArray(np.zeros(self.count, self.dtype.numpy), True)

    def check(self, happening: Happening, core: CoreView, scopes: Scopes) -> Hit | None:
        if not self._may_change(happening):
            return None
        scope = scopes(core.index)
        old, self._values = self._values, scope.values(self.address, self.dtype, (self.count,), "nd")
        assert old is not None
        if not len(changes(old, self._values)) or not self.holds(core.index, scopes):
            return None
        return Hit(self, core.index, 0, old, self._values, None if self.is_inside else happening.task)

    def _may_change(self, happening: Happening) -> bool:
        if self.is_inside:
            return happening.kind == "inside" and happening.core == self.core
        if happening.touch is None or not (self.address.tensor or happening.core == self.core):
            return False
        return bool(len(overlap(happening.touch, self.address, self.dtype.bytes_for(self.count))))


def changes(old: Masked, new: Masked) -> np.ndarray[tuple[int, ...], np.dtype[np.intp]]:
    """The indices of the elements whose bits differ, or of which only one is defined."""
    a, b = (np.ascontiguousarray(it.data).view(f"u{it.itemsize}") for it in (old, new))
    return np.flatnonzero((a != b) | (old.mask != new.mask))
