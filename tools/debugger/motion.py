"""Moving through a run. It goes only forwards; to go back it starts again, which gives the same happenings."""

import signal
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ascemu.emu import CoreView, Happening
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


class Visit(NamedTuple):
    happenings: int
    steps: int
    """The statements that its core had run."""
    arrival: Arrival
    calls: tuple[int, ...]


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

    def scope(self, core: int) -> CoreScope:
        return CoreScope(self.subject, self.stepper, self.core(core), self.cycle)

    def arrival(self, core: CoreView) -> Arrival:
        """At the statement that a core is held at, or runs next."""
        visits = self.visits[core.index]
        if visits and (visits[-1].steps == core.steps or core.held):
            return visits[-1].arrival
        assert core.pc is not None
        return self._arrive(core, core.pc)

    def _arrive(self, core: CoreView, pc: int) -> Arrival:
        visits = self.visits[core.index]
        return self.subject.source.arrive(core.id.kind, pc, visits[-1].arrival if visits else None)

    def walk(self, wants_stop: Callable[[list[Hit]], bool], pause: int = -1) -> bool:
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
                happening = self.happening = next(self.stepper.happenings, _OVER)
                self.position = Position(self.position.happenings + 1)
                if happening.core >= 0 and wants_stop(self._observe(happening)):
                    return True
        return False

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
            visit = Visit(self.position.happenings, core.steps, self._arrive(core, happening.pc), core.calls)
            self.visits[core.index].append(visit)
        elif touch := happening.touch:
            self.writes[touch.space, touch.tensor or core.index].append((self.cycle, happening))
        return [hit for point in self.points.values() if (hit := point.check(happening, core, self.scope))]

    def go_to(self, position: Position) -> None:
        if position < self.position:
            self.restart()
        if position > self.position:
            self.walk(lambda _: self.position >= position, position.pause)
