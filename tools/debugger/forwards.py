"""Moving forwards: to a point, by lines, until work has completed, or to a cycle."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from ascemu.emu import INSTRUCTION_LIMIT, Task
from ascemu.isa import InputError

from .motion import Enters, Motion, never
from .points import Hit
from .source import Path, Spots
from .standing import Stop
from .stopping import WithPoints

_SPIN = 20_000
"""Cycles after which a kernel that polls is checked for a loop that can never end."""


def _has_own_lines(function: Task) -> bool:
    """One from a C++ header has only the line that called it."""
    return any(inner.location != function.statement.location for inner in function.inner)


class Forwards(WithPoints):
    def __init__(self, motion: Motion) -> None:
        super().__init__(motion)
        self._subject = motion.subject
        self._limit = motion.subject.options.instruction_limit or INSTRUCTION_LIMIT
        self.on_output: Callable[[str], object] | None = None
        """Called with what `printf` and `dump` write, except on the way back."""

    def _go(
        self,
        goal: Callable[[], bool] | None = None,
        heeds: str = "all",
        pause: int = -1,
        is_deaf: Callable[[], bool] = lambda: False,
        enters: Enters = never,
    ) -> Stop | None:
        """None if it reaches the goal or the pause. `heeds` says whose points stop it: all, own or none.

        While `is_deaf`, no breakpoint on a statement of dispatch counts. `enters` picks vector functions for the goal.
        """
        motion, stops = self._motion, []
        if motion.happening.kind == "over":
            raise InputError("the run is over; go back, or run it again")

        def wants_stop(hits: list[Hit]) -> bool:
            happening = motion.happening
            if happening.kind == "print" and self.on_output:
                self.on_output(happening.text)
            if hits and heeds != "none" and not (happening.kind == "statement" and is_deaf()):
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

        @lru_cache(1)
        def is_entered(function: Task) -> bool:
            is_heeded = heeds == "all" or (heeds == "own" and function.core == self._current)
            return enters(function) or (is_heeded and self._is_looked_into(function))

        if not motion.walk(wants_stop, pause, is_entered):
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

    def _advance(
        self, is_there: Callable[[Path], int], heeds: str = "own", enters: Enters = never, is_bound_in: bool = False
    ) -> Stop:
        """Run the current core to a statement for which `is_there` gives the depth to show.

        It is asked at those of dispatch, and inside the core's vector functions that `enters` picks. If `is_bound_in`,
        dispatch is passed over while one of those is on its way, however far ahead that gets.
        """
        motion = self._motion
        core = motion.core(self._current)
        if core.is_done:
            raise InputError(f"{core.name} has ended; choose another core, continue, or go back")
        least, depth = core.steps + (not core.held), 0

        @lru_cache(64)
        def is_entered(task: Task) -> bool:
            return task.core == core.index and bool(task.inner) and enters(task)

        def is_deaf() -> bool:
            """Before `least` statements it is at the line already shown."""
            return core.steps < least or (is_bound_in and any(map(is_entered, core.tasks)))

        def goal() -> bool:
            nonlocal depth
            if function := self.function:
                depth = is_there(self._path()) if is_entered(function.task) else 0
            elif motion.happening.kind == "statement" and motion.happening.core == core.index and not is_deaf():
                depth = is_there(self._path())
            return depth > 0 or core.is_done

        stop = self._go(goal, heeds, is_deaf=is_deaf, enters=is_entered)
        return stop or self._stop("ended" if core.is_done else "step", depth)

    def _step_to(self, is_there: Callable[[Path], int], enters: Enters = never) -> Stop:
        """A step in a vector function stays there, up to its end. `enters` picks among those that others dispatch."""
        if function := self.function:
            if function.is_over:
                return self._await([function.task])
            own = function.task
            return self._advance(
                lambda path: len(path) if function.is_over else is_there(path), "own", lambda task: task is own, True
            )
        first = self.core.held.number if self.core.held else self.core.dispatched + 1
        return self._advance(is_there, "own", lambda task: task.number >= first and enters(task), enters is not never)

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

        return self._step_to(is_there, _has_own_lines if enters else never)

    def step(self, count: int = 1) -> Stop:
        """Dispatch one line of the current core, going into macros, calls and vector functions."""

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
        return self._repeat(count, lambda: self._step_to(len, lambda _: True))

    def finish(self, count: int = 1) -> Stop:
        """Leave the current macro or routine, or run to the end of a vector function."""

        def once() -> Stop:
            if self._depth < 2 and not self.function:
                raise InputError("this line is in no macro and no routine or function, so there is nothing to finish")
            return self._leave(self._depth - 1)

        return self._repeat(min(count, max(self._depth - 1, 1)), once)

    def until(self, where: int | str) -> Stop:
        """Run until the current core is about to dispatch a line."""
        return self._until(where, "own")

    def _until(self, where: int | str, heeds: str) -> Stop:
        spots = self._spots_here(where)

        def is_there(_: Path) -> int:
            return self._natural_depth(depth) if (depth := self._begun(spots)) else 0

        return self._advance(is_there, heeds, lambda function: self.meets(function, spots))

    def _spots_here(self, where: int | str) -> Spots:
        spots = self.source.find(where)
        if all(kind is not self.core.id.kind for kind, _ in spots):
            raise InputError(f"{self.core.name} does not run {where}; choose a core of another kind")
        return spots

    def complete(self, where: int | str | None = None) -> Stop:
        """Run until what a line of the current core dispatches has completed. Breakpoints do not stop this.

        By default that is the current line. For another, it is what is in flight from it, or else its next turn.
        """
        if where is None and self.function:
            return self._await([self.function.task])
        core, kind, tasks = self._motion.core(self._current), self.core.id.kind, []
        if where is not None:
            spots, chains = self._spots_here(where), self.source.chains[kind]
            self._motion.step_out()
            lines = {chains[pc][:depth] for (its, pc), depth in spots.items() if its is kind}
            tasks = [task for task in core.tasks if any(chains[task.pc][: len(it)] == it for it in lines)]
            tasks = tasks or [task for task in core.tasks if self.meets(task, spots)]
            around = [len(it) for it in lines if core.pc is not None and chains[core.pc][: len(it)] == it]
            if tasks and (self._begun(spots) or not around):
                return self._await(tasks)
            if around and core.pc is not None:
                self._depth = len(self._path()) - len(chains[core.pc]) + min(around)
            elif (stop := self._until(where, "none")).reason != "step":
                stop.message = stop.message or f"nothing of {where} was in flight, and it did not run again"
                return stop
            elif self.function:
                return self._await([self.function.task])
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
