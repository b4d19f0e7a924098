"""Moving through a run. It goes only forwards; to go back it starts again, which gives the same happenings."""

import signal
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from ascemu.emu import CoreView, FunctionView, Happening, Task
from ascemu.isa import InputError, Space

from .expressions import Undefined
from .memory import CoreScope
from .points import AtCycle, Hit, Point
from .source import Arrival
from .subject import Subject

HISTORY = 100_000
"""Statements of each core that are remembered for stepping backwards."""
_OVER = Happening("over")
"""Also for a run that has ended with an exception, as when C++ calls something that is not emulated."""


class Position(NamedTuple):
    happenings: int
    pause: int = -1
    """The cycle, at a stop between two happenings."""
    inside: int = 0
    """How many statements of a vector function have been come to. Its end counts as one."""


class Visit(NamedTuple):
    position: Position
    steps: int
    """The statements that its core had run."""
    dispatched: int
    arrival: Arrival
    calls: tuple[int, ...]


Enters = Callable[[Task], bool]
"""Whether to go through a vector function statement by statement, which is slow."""


def never(function: Task) -> bool:
    return False


@contextmanager
def _deferring_interrupts() -> Iterator[list[bool]]:
    """Ctrl-C in the middle of an instruction would leave the run in pieces, so it only fills the list."""
    pressed: list[bool] = []
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class Motion:
    def __init__(self, subject: Subject, seed: int) -> None:
        self.subject, self._seed = subject, seed
        self._is_closed = False
        self.points: dict[int, Point] = {}
        self.restart()

    def close(self) -> None:
        self._is_closed = True
        self.subject.close()

    def _check_open(self) -> None:
        if self._is_closed:
            raise InputError("this debugger has been closed")

    def restart(self) -> None:
        self._check_open()
        with _deferring_interrupts() as pressed:
            self._start()
        if pressed:
            raise KeyboardInterrupt

    def _start(self) -> None:
        self.stepper = self.subject.start(self._seed)
        self.position = Position(0)
        self.happening = Happening("done")
        self.visits: dict[int, deque[Visit]] = defaultdict(lambda: deque(maxlen=HISTORY))
        self.function: FunctionView | None = None
        """The vector function in which the run stands."""
        self._entered: Arrival
        """At that function's own statement."""
        self._inner_visits: deque[Visit] = deque(maxlen=HISTORY)
        self.writes: dict[tuple[Space, str | int], list[tuple[int, Happening]]] = defaultdict(list)
        """With their cycles, for each tensor and each core's memory."""
        for point in self.points.values():
            point.reset(self.scope)

    @property
    def cycle(self) -> int:
        return max(self.stepper.cycle, self.position.pause)

    def core(self, index: int) -> CoreView:
        if index >= len(cores := self.stepper.cores):
            raise Undefined(f"{self.stepper.core_id(index).name} has not started: its block waits for a free core")
        return cores[index]

    def view(self, index: int) -> CoreView:
        """The core, or the vector function on it in which the run stands."""
        return self.function if self.function and self.function.index == index else self.core(index)

    def scope(self, core: int) -> CoreScope:
        return CoreScope(self.subject, self.stepper, self.view(core), self.cycle)

    def outer_scope(self, core: int) -> CoreScope:
        """As dispatch sees it, even if the run stands in a vector function."""
        return CoreScope(self.subject, self.stepper, self.core(core), self.cycle)

    def history(self, core: CoreView) -> list[Visit]:
        """The statements that have led to where a core stands, and that one if it has come to it."""
        visits = self.visits[core.index]
        if not isinstance(core, FunctionView):
            return list(visits)
        return [*(visit for visit in visits if visit.dispatched <= core.dispatched), *self._inner_visits]

    def arrival(self, core: CoreView) -> Arrival:
        """At the statement that a core is held at, or runs next."""
        visits = self.visits[core.index]
        if isinstance(core, FunctionView):
            return self._entered if core.is_over else self._inner_visits[-1].arrival
        if visits and (visits[-1].steps == core.steps or core.held):
            return visits[-1].arrival
        assert core.pc is not None
        return self._arrive(core, core.pc)

    def _arrive(self, core: CoreView, pc: int) -> Arrival:
        visits = self.visits[core.index]
        return self.subject.source.arrive(core.id.kind, pc, visits[-1].arrival if visits else None)

    def walk(self, wants_stop: Callable[[list[Hit]], bool], pause: int = -1, enters: Enters = never) -> bool:
        """Go on until `wants_stop` says so, or to the end of the cycle `pause`. False if the run is over first."""
        self._check_open()
        with self.stepper.running(), _deferring_interrupts() as pressed:
            while self.happening.kind != "over":
                if pressed:
                    raise KeyboardInterrupt
                if (hits := self._pause(pause) if self.happening.kind == "tick" else None) is not None:
                    if wants_stop(hits) or self.position.pause == pause:
                        return True
                    continue
                if self._goes_inside(enters):
                    if wants_stop(self._step_inside()):
                        return True
                    continue
                self.function = None
                happening = self.happening = next(self.stepper.happenings, _OVER)
                self.position = Position(self.position.happenings + 1)
                if happening.core >= 0 and wants_stop(self._observe(happening)):
                    return True
        return False

    def _goes_inside(self, enters: Enters) -> bool:
        if self.function:
            return not self.function.is_over and enters(self.function.task)
        return self.happening.kind == "function" and self.happening.task is not None and enters(self.happening.task)

    def _step_inside(self) -> list[Hit]:
        source, visits = self.subject.source, self._inner_visits
        kind = self.stepper.core_id(self.happening.core).kind
        if function := self.function:
            function.walk.advance()
        else:
            function = self.function = self.stepper.enter(self.happening, partial(source.index, kind))
            visits.clear()
            self._entered = self._arrival_at(function.task)
        self.position = self.position._replace(inside=self.position.inside + 1)
        self.happening = Happening("inside", function.index, function.task, pc=-1 if function.is_over else function.pc)
        if not function.is_over:
            arrival = source.arrive(kind, function.pc, visits[-1].arrival if visits else self._entered)
            visits.append(Visit(self.position, function.steps, function.dispatched, arrival, function.calls))
        return [hit for point in self.points.values() if (hit := point.check(self.happening, function, self.scope))]

    def _arrival_at(self, task: Task) -> Arrival:
        found = (visit.arrival for visit in reversed(self.visits[task.core]) if visit.dispatched < task.number)
        return next(found, None) or self.subject.source.arrive(self.stepper.core_id(task.core).kind, task.pc, None)

    def step_out(self) -> None:
        """Pass over the rest of a vector function, which takes no time."""
        if self.function:
            self.function, self.happening = None, Happening("done")

    def _pause(self, pause: int) -> list[Hit] | None:
        """Move to the next cycle before the coming happening at which something may want to stop."""
        first = max(self.position.pause + 1, self.stepper.cycle)
        timed = [point for point in self.points.values() if isinstance(point, AtCycle)]
        due = [cycle for cycle in (pause, *(point.cycle for point in timed)) if first <= cycle < self.happening.cycle]
        if not due:
            return None
        self.position = self.position._replace(pause=min(due))
        return [Hit(it, it.core) for it in timed if it.cycle == min(due) and it.holds(it.core or 0, self.scope)]

    def _observe(self, happening: Happening) -> list[Hit]:
        core = self.stepper.cores[happening.core]
        if happening.kind == "statement":
            visit = Visit(self.position, core.steps, core.dispatched, self._arrive(core, happening.pc), core.calls)
            self.visits[core.index].append(visit)
        elif touch := happening.touch:
            self.writes[touch.space, touch.tensor or core.index].append((self.cycle, happening))
        return [hit for point in self.points.values() if (hit := point.check(happening, core, self.scope))]

    def go_to(self, position: Position) -> None:
        def enters(_: Task) -> bool:
            return self.position.happenings == position.happenings

        if position < self.position:
            self.restart()
        if position > self.position:
            self.walk(lambda _: self.position >= position, position.pause, enters)
