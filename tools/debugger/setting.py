"""From what the user asks for to a breakpoint or a watchpoint, checked against a stopped run."""

from contextlib import suppress

from ascemu.isa import Diagnostic, DType, InputError

from .expressions import Address, Expression, Undefined, Value
from .formats import and_more
from .inspection import Inspector
from .points import AtCore, AtCycle, AtFinding, AtLine, Point, Side, WatchBytes, WatchValue, WhenTrue
from .source import Spot

Core = int | str | None


def breakpoint_for(
    run: Inspector, where: int | str | None, cycle: int | None, core: Core, condition: str | None
) -> Point:
    if where is not None and cycle is not None:
        raise InputError("break at a line or at a cycle; for both, use a condition such as $cycle > 100")
    if where is not None:
        return _at_line(run, where, core)
    if cycle is not None:
        if cycle < 0:
            raise InputError(f"there is no cycle {cycle}")
        return AtCycle(what=f"cycle {cycle}", cycle=cycle)
    if condition is not None:
        return WhenTrue(what="any line", is_inside=run.scope.is_inner(Expression(condition)))
    if core is not None:
        return AtCore(what="the first line")
    raise InputError("a breakpoint needs a line, a cycle, a core or a condition")


def _at_line(run: Inspector, where: int | str, core: Core) -> AtLine:
    source = run.source
    spots = source.find(where)
    if core is not None:
        chosen = run.scope.stepper.core_id(run.core_index(core))
        if all(kind is not chosen.kind for kind, _ in spots):
            raise InputError(f"{chosen.name} does not run {where}")
    lines = dict.fromkeys(map(source.name, source.lines_of(spots)))
    return AtLine(what=and_more(list(lines)), spots=spots, arrivals=run.arrivals, meets=run.meets)


def finding_point(run: Inspector, findings: list[Diagnostic], which: int | str) -> AtFinding:
    numbered = [found for number, found in enumerate(findings, 1) if str(which) in (str(number), found.code)]
    if not numbered:
        known = ", ".join(f"{number} ({found.code})" for number, found in enumerate(findings[:10], 1))
        raise InputError(f"there is no finding {which}; a normal run has {known or 'none'}")
    found, stepper = numbered[0], run.scope.stepper
    each = stepper.size // stepper.blocks
    block = min(found.blocks, default=0)
    sides: dict[Spot, list[Side]] = {}
    for place, (location, note, _) in enumerate(found.marks):
        cores, number = frozenset(range(block * each, (block + 1) * each)), None
        if place < len(found.occurrences):
            name, number = found.occurrences[place]
            cores = frozenset([run.core_index(name)])
        # A loop that polls spins for longer here than in a normal run, which shifts the numbers.
        side = Side(location, note or found.message, cores, None if stepper.has_polls else number)
        for spot, depth in run.source.marked(location).items():
            sides.setdefault(spot, []).append(side._replace(depth=depth))
    if not sides:
        instead = "break near its line, or ask who wrote the bytes" if found.marks else "ask who wrote the bytes"
        raise InputError(f"the finding {found.code} points at no instruction; {instead} instead")
    what = f"finding {findings.index(found) + 1} ({found.code})"
    return AtFinding(what=what, finding=found, sides=sides, arrivals=run.arrivals, meets=run.meets)


def watchpoint_for(
    run: Inspector, what: Expression | Value, count: int | None, dtype: str | DType | None, core: int
) -> Point:
    """`run` looks at `core`, or if that has not started, at one like it."""
    scope = run.scope
    if isinstance(what, Expression):
        value = None
        with suppress(Undefined):
            value = what.value(scope)
        if not isinstance(value, Address) and count is None and dtype is None:
            return WatchValue(
                what=what.text, expression=what, core=core, is_inside=bool(run.function) or scope.is_inner(what)
            )
        what = what.value(scope)
    address = scope.locate(what)
    scope.check(address, 1)
    element = run.dtype(address, dtype)
    if count is None:
        is_whole = address.end is not None and not address.element and "+" not in scope.name(address)
        count = run.rest(address, element) if is_whole else 1
    scope.values(address, element, (count,), "nd")  # which raises if they are not all there
    title = f"{scope.name(address)} as {element}[{count}]"
    if address.tensor:
        return WatchBytes(what=title, address=address, dtype=element, count=count)
    return WatchBytes(
        what=title, address=address, dtype=element, count=count, core=core, is_inside=bool(address.register)
    )
