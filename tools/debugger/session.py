"""The debugger as Python sees it. The command line is a thin layer over this."""

import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, Literal, Self

from ascemu.emu import INSTRUCTION_LIMIT, DeviceArray, Result, Task
from ascemu.isa import Chip, Diagnostic, DType, InputError, Kernel, Location, load_chip

from .expressions import Expression, Undefined
from .inspection import Inspector, Where
from .motion import Motion, Position, Visit
from .points import Hit, Point
from .setting import Core, breakpoint_for, finding_point, watchpoint_for
from .source import Arrival, Path, Spots, shared
from .subject import Assembled, Debuggable, Subject

_SPIN = 20_000
"""Cycles after which a kernel that polls is checked for a loop that can never end."""
Reason = Literal["start", "breakpoint", "step", "cycle", "complete", "ended", "trap", "hang", "limit", "finished"]


@dataclass
class Stop:
    """Why and where a run stands."""

    reason: Reason
    cycle: int
    core: str
    location: Location | None
    """The line that the core dispatches next or is held at; None after its last."""
    hits: list[Hit] = field(default_factory=list)
    """Of breakpoints and watchpoints."""
    tasks: list[Task] = field(default_factory=list)
    """What has completed, for `complete` and `drain`."""
    message: str = ""


def _subject_of(
    kernel: Kernel | Debuggable, args: Any, blocks: int | None, chip: Chip, options: Mapping[str, Any]
) -> Subject:
    if isinstance(kernel, Debuggable):
        return kernel.subject(args, blocks, chip, options)
    if isinstance(args, Mapping):  # going back runs the kernel again, so it must not change a device's arrays
        args = {name: it.__array__(copy=True) if isinstance(it, DeviceArray) else it for name, it in args.items()}
    return Assembled(kernel, args, blocks, chip, options)


class Debugger(Inspector):
    """A launch that stands before its first instruction. It adds moving and stopping to what `Inspector` can tell.

    The arguments are those of `ascemu.run`. A `replay` seed above 0 varies the timing, as it does there. Methods that
    move give a `Stop`. Mistakes raise `InputError`. Ctrl-C raises `KeyboardInterrupt` and leaves it usable.
    The processes of a C++ kernel end with `close`, at the end of a `with`, or when the debugger is collected.
    """

    def __init__(
        self,
        kernel: Kernel | Debuggable,
        args: Mapping[str, Any] | None = None,
        *,
        blocks: int | None = None,
        chip: str | PathLike[str] | Chip | None = None,
        replay: int = 0,
        **options: Any,
    ) -> None:
        chosen = load_chip(getattr(kernel, "chip", None) if chip is None else chip)
        subject = self._subject = _subject_of(kernel, {} if args is None else args, blocks, chosen, options)
        weakref.finalize(self, subject.close)
        self._limit = subject.options.instruction_limit or INSTRUCTION_LIMIT
        try:
            super().__init__(Motion(subject, replay), 0)
        except BaseException:
            subject.close()
            raise
        self.on_output: Callable[[str], object] | None = None
        """Called with what `printf` and `dump` write, except on the way back."""
        self._depth = 1
        """How many lines of the path to the current statement are shown."""
        self._numbered = 0

    def close(self) -> None:
        """It can still be looked at, but moves no more."""
        self._motion.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def result(self) -> Result:
        """Of a normal run on the same arguments, which is where findings come from."""
        return self._subject.result

    @property
    def findings(self) -> list[Diagnostic]:
        return self.result.diagnostics

    def select(self, core: int | str) -> None:
        """Make a core the current one, by its number or its name."""
        self._current = self._motion.core(self.core_index(core)).index
        self._depth = self._natural_depth()

    @property
    def backtrace(self) -> Path:
        """The current core's lines, outermost first. A macro that is yet to begin is shown as its call."""
        return self._path()[: self._depth]

    def _path(self) -> Path:
        core = self.core
        return () if core.pc is None else self.source.path(core.id.kind, core.calls, core.pc)

    def _natural_depth(self, depth: int = 0) -> int:
        core = self.core
        if core.pc is None or core.held:
            return len(self._path())
        whole = len(self.source.chains[core.id.kind][core.pc])
        return len(self._path()) - whole + min(depth or self.arrivals(core).begins, whole)

    def _kept(self, path: Path, arrival: Arrival) -> int:
        """How many lines of a statement's path may be going on from the statement before."""
        return len(path) - len(self.source.chains[self.core.id.kind][arrival.pc]) + arrival.kept

    def _still_in(self, lines: Path) -> int:
        """How many of some lines the current core has not left, if it stood in them at its last statement."""
        path = self._path()
        return min(shared(lines, path), self._kept(path, self.arrivals(self.core)))

    def _begun(self, spots: Spots) -> int:
        """The depth of the spot that the current core is about to begin, or 0."""
        core = self.core
        depth = 0 if core.pc is None or core.held else spots.get((core.id.kind, core.pc), 0)
        return depth if depth and self.arrivals(core).begins <= depth else 0

    def _stop(self, reason: Reason, depth: int = 0, **details: Any) -> Stop:
        if self._current >= len(self.cores):
            self._current = 0
        self._depth = depth or self._natural_depth()
        return Stop(reason, self.cycle, self.core.name, next(reversed(self.backtrace), None), **details)

    def where(self) -> Stop:
        """Where the run stands after Ctrl-C."""
        return self._stop("step")

    # Breakpoints and watchpoints.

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

    def _add(self, point: Point, core: Core, condition: str | None, temporary: bool) -> Point:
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
        """Stop before a line, a label, a macro, a function or a mnemonic is dispatched, or at the end of a cycle.

        With neither, stop wherever the condition turns true, or else where the core starts.
        """
        return self._add(breakpoint_for(self, where, cycle, core, condition), core, condition, temporary)

    def break_on_finding(
        self, which: int | str = 1, *, core: Core = None, condition: str | None = None, temporary: bool = False
    ) -> Point:
        """Stop before each instruction that a finding points at. It goes by its number from 1, or by its code."""
        return self._add(finding_point(self, self.findings, which), core, condition, temporary)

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
            self.condition(where)  # which checks its names
        what = Expression(where) if isinstance(where, str) else where
        point = watchpoint_for(Inspector(self._motion, seen), what, count, dtype, index)
        return self._add(point, core, condition, False)

    # Forwards.

    def _go(
        self, goal: Callable[[], bool] | None = None, heeds: str = "all", pause: int = -1, least: int = 0
    ) -> Stop | None:
        """None if it reaches the goal or the pause. `heeds` says whose points stop it: all, own or none.

        Until the current core has run `least` statements it is at the line already shown, where no breakpoint counts.
        """
        motion, stops = self._motion, []
        if motion.happening.kind == "over":
            raise InputError("the run is over; go back, or run it again")

        def wants_stop(hits: list[Hit]) -> bool:
            happening = motion.happening
            if happening.kind == "print" and self.on_output:
                self.on_output(happening.text)
            if hits and heeds != "none" and (happening.kind != "statement" or self.core.steps >= least):
                own = [hit for hit in hits if heeds == "all" or hit.core in (None, self._current)]
                if own := [hit for hit in own if self._counts(hit)]:
                    stops.append(self._hit(own))
            if happening.kind == "trap":
                self._current = happening.core
                stops.append(self._stop("trap", message=self._subject.explain(happening)))
            elif happening.kind == "statement" and not stops:
                if motion.stepper.instructions >= self._limit:
                    stops.append(self._stop("limit", message=f"the limit of {self._limit:,} instructions is reached"))
                elif motion.stepper.has_polls and motion.cycle > _SPIN and motion.cycle > self._spins_from:
                    self._current = happening.core
                    stops.append(self._stop("hang", message="a loop polls for a value that never comes"))
            return bool(stops) or (goal is not None and goal())

        if not motion.walk(wants_stop, pause):
            return self._over()
        return stops[0] if stops else None

    @cached_property
    def _spins_from(self) -> float:
        result = self._subject.run(instruction_limit=min(self._limit, 2_000_000), waive=())
        return 2 * result.cycles if any(found.code == "deadlock" for found in result.diagnostics) else float("inf")

    def _over(self) -> Stop:
        stuck = [core.index for core in self.cores if core.is_started and not core.is_done]
        if trapped := [core.index for core in self.cores if core.is_trapped]:
            self._current = trapped[0]
            return self._stop("finished", message="aborted")
        if stuck and self._current not in stuck:
            self._current = stuck[0]
        return self._stop("hang", message="no core can move") if stuck else self._stop("finished")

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

    def restart(self) -> Stop:
        """Go back to before the first instruction."""
        self._motion.restart()
        return self._stop("start")

    def run(self) -> Stop:
        """From the start, until something stops it."""
        if self._motion.position.happenings:
            self.restart()
        for point in self.points:
            point.hits = 0
        return self.resume()

    def resume(self) -> Stop:
        """Until a breakpoint or a watchpoint of any core, a trap, a hang or the end."""
        return self._go() or self._over()

    def _advance(self, is_there: Callable[[Path], int], heeds: str = "own") -> Stop:
        """Run the current core to a statement for which `is_there` gives the depth to show."""
        core, motion = self.core, self._motion
        if core.is_done:
            raise InputError(f"{core.name} has ended; choose another core, continue, or go back")
        least, depth = core.steps + (not core.held), 0

        def goal() -> bool:
            nonlocal depth
            happening = motion.happening
            if happening.core == core.index and happening.kind == "statement" and core.steps >= least:
                depth = is_there(self._path())
            return depth > 0 or core.is_done

        return self._go(goal, heeds, least=least) or self._stop("ended" if core.is_done else "step", depth)

    def _repeat(self, count: int, once: Callable[[], Stop]) -> Stop:
        if count < 1:
            raise InputError(f"a count must be at least 1, not {count}")
        stop = once()
        for _ in range(count - 1):
            if stop.reason != "step":
                break
            stop = once()
        return stop

    def _leave(self, depth: int, enters: bool = False) -> Stop:
        """Run until the first lines of the path are no longer those that they are now."""
        before = self._path()

        def is_there(path: Path) -> int:
            same = self._still_in(before)
            return min(same + 1, len(path)) if same < depth or (enters and len(path) > same) else 0

        return self._advance(is_there)

    def step(self, count: int = 1) -> Stop:
        """Dispatch one line of the current core, going into macros and calls."""

        def once() -> Stop:
            if self._depth < len(self._path()):
                return self._stop("step", self._depth + 1)
            return self._leave(self._depth, enters=True)

        return self._repeat(count, once)

    def next(self, count: int = 1) -> Stop:
        """Dispatch one line of the current core, with all of a macro or a call."""
        return self._repeat(count, lambda: self._leave(self._depth))

    def stepi(self, count: int = 1) -> Stop:
        """Run one statement of those that the current line was lowered to."""
        return self._repeat(count, lambda: self._advance(len))

    def finish(self, count: int = 1) -> Stop:
        """Leave the current macro or routine."""

        def once() -> Stop:
            if self._depth < 2:
                raise InputError("this line is in no macro and no routine or function, so there is nothing to finish")
            return self._leave(self._depth - 1)

        return self._repeat(min(count, max(self._depth - 1, 1)), once)

    def until(self, where: int | str) -> Stop:
        """Run until the current core is about to dispatch a line."""
        return self._until(where, "own")

    def _until(self, where: int | str, heeds: str) -> Stop:
        spots = self._spots_here(where)
        return self._advance(lambda _: self._natural_depth(depth) if (depth := self._begun(spots)) else 0, heeds)

    def _spots_here(self, where: int | str) -> Spots:
        spots = self.source.find(where)
        if all(kind is not self.core.id.kind for kind, _ in spots):
            raise InputError(f"{self.core.name} does not run {where}; choose a core of another kind")
        return spots

    def complete(self, where: int | str | None = None) -> Stop:
        """Run until what a line of the current core dispatches has completed. Breakpoints do not stop this.

        By default that is the current line. For another, it is what is in flight from it, or else its next turn.
        """
        core, kind, tasks = self.core, self.core.id.kind, []
        if where is not None:
            spots, chains = self._spots_here(where), self.source.chains[kind]
            lines = {chains[pc][:depth] for (its, pc), depth in spots.items() if its is kind}
            tasks = [task for task in core.tasks if any(chains[task.pc][: len(it)] == it for it in lines)]
            around = [len(it) for it in lines if core.pc is not None and chains[core.pc][: len(it)] == it]
            if tasks and (self._begun(spots) or not around):
                return self._await(tasks)
            if around and core.pc is not None:
                self._depth = len(self._path()) - len(chains[core.pc]) + min(around)
            elif (stop := self._until(where, "none")).reason != "step":
                stop.message = stop.message or f"nothing of {where} was in flight, and it did not run again"
                return stop
        if not (line := self.backtrace):
            raise InputError(f"{core.name} is past its last line; drain waits for what it has dispatched")
        dispatched, motion = dict.fromkeys([*tasks, core.held] if core.held else tasks), self._motion
        least, first, is_past = core.steps + (not core.held), core.dispatched, False

        def goal() -> bool:
            nonlocal is_past
            happening = motion.happening
            if not is_past and happening.core == core.index and core.steps >= least:
                is_past = core.is_done or (happening.kind == "statement" and self._still_in(line) < len(line))
                seen = core.tasks if is_past else [happening.task]
                dispatched.update({task: None for task in seen if task and task.number > first})
            return is_past and all(task.is_done for task in reversed(dispatched))

        return self._go(goal, "none") or self._stop("complete", tasks=list(dispatched))

    def drain(self) -> Stop:
        """Run until all that the current core has dispatched so far has completed. Breakpoints do not stop this."""
        return self._await(self.core.tasks)

    def _await(self, tasks: list[Task]) -> Stop:
        stop = self._go(lambda: all(task.is_done for task in reversed(tasks)), "none") if tasks else None
        return stop or self._stop("complete", tasks=tasks)

    # Either way.

    def goto(self, cycle: int) -> Stop:
        """To the end of a cycle, later or earlier. Breakpoints do not stop this."""
        motion = self._motion
        if cycle < 0:
            return self.restart()
        if cycle < self.cycle:
            motion.restart()
            motion.walk(lambda _: False, cycle)
        elif motion.position.pause != cycle and (stop := self._go(None, "none", cycle)):
            return stop
        return self._stop("cycle")

    def tick(self, count: int = 1) -> Stop:
        """So many cycles on, or back if negative."""
        return self.goto(self.cycle + count)

    # Backwards.

    def _back(self, count: int, pick: Callable[[Path, int, list[tuple[Visit, Path]]], int]) -> Stop:
        """`pick` takes visits off the end of the list, down to the one to stop at, and gives the depth to show."""
        if count < 1:
            raise InputError(f"a count must be at least 1, not {count}")
        core, motion = self.core, self._motion
        visits = [(it, self.source.path(core.id.kind, it.calls, it.arrival.pc)) for it in motion.visits[core.index]]
        if motion.happening[:2] == ("statement", core.index):
            visits.pop()
        path, depth, visit = self._path(), self._depth or 1, None
        for _ in range(count):
            if not visits:
                return self.restart() if core.steps <= len(motion.visits[core.index]) or not visit else self._at(visit)
            depth = pick(path, depth, visits)
            visit, path = visits.pop()
        assert visit
        return self._at(visit, depth)

    def _at(self, visit: Visit, depth: int = 0) -> Stop:
        self._motion.go_to(Position(visit.happenings))
        return self._stop("step", depth)

    def _to_start(self, depth: int, visits: list[tuple[Visit, Path]]) -> int:
        """Drop visits until the last is the first of its line at some depth."""
        line = visits[-1][1][:depth]
        while len(visits) > 1 and visits[-2][1][:depth] == line:
            visit, path = visits[-1]
            if self._kept(path, visit.arrival) < depth:
                break
            visits.pop()
        return depth

    def reverse_stepi(self, count: int = 1) -> Stop:
        return self._back(count, lambda path, depth, visits: len(visits[-1][1]))

    def reverse_step(self, count: int = 1) -> Stop:
        """To the start of the line that the current core dispatched last, inside macros and calls too."""
        return self._back(count, lambda path, depth, visits: self._to_start(len(visits[-1][1]), visits))

    def reverse_next(self, count: int = 1) -> Stop:
        """The same, but over all of a macro or a call."""

        def pick(path: Path, depth: int, visits: list[tuple[Visit, Path]]) -> int:
            earlier = visits[-1][1]
            return self._to_start(min(shared(path, earlier) + 1, depth, len(earlier)), visits)

        return self._back(count, pick)

    def reverse_resume(self) -> Stop:
        """To the last place before this at which a breakpoint or a watchpoint applied, or else to the start."""
        motion, here = self._motion, self._motion.position
        found: list[tuple[Position, list[Hit]]] = []

        def wants_stop(hits: list[Hit]) -> bool:
            if motion.position < here and (hits := [hit for hit in hits if hit.point.is_enabled]):
                found[:] = [(motion.position, hits)]
            return motion.position >= here

        motion.restart()
        if here.happenings and any(point.is_enabled for point in self.points):
            motion.walk(wants_stop, here.pause)
        if not found:
            return self.restart()
        motion.go_to(found[0][0])
        return self._hit([hit._replace(task=hit.task and motion.happening.task) for hit in found[0][1]])
