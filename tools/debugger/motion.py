"""Moving through a run. It goes only forwards; to go back it starts again, which gives the same happenings."""

import signal
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ascemu.emu import CoreView, Happening, Options, Stepper
from ascemu.isa import Chip, Kernel, Space

from .expressions import Undefined
from .memory import CoreScope
from .points import AtCycle, Hit, Point

HISTORY = 100_000
"""Statements of each core that are remembered for stepping backwards."""


class Position(NamedTuple):
    happenings: int
    pause: int = -1
    """The cycle, at a stop between two happenings."""


class Visit(NamedTuple):
    happenings: int
    pc: int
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
    def __init__(
        self, kernel: Kernel, args: Mapping[str, Any], blocks: int | None, chip: Chip, options: Options, seed: int
    ) -> None:
        self._launch = kernel, args, blocks, chip, options, seed
        self.kernel, self.chip = kernel, chip
        self.points: dict[int, Point] = {}
        self.restart()

    def restart(self) -> None:
        self.stepper = Stepper(*self._launch)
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
        return CoreScope(self.kernel, self.chip, self.stepper, self.core(core), self.cycle)

    def walk(self, wants_stop: Callable[[list[Hit]], bool], pause: int = -1) -> bool:
        """Go on until `wants_stop` says so, or to the end of the cycle `pause`. False if the run is over first."""
        with self.stepper.running(), _deferring_interrupts() as pressed:
            while self.happening.kind != "over":
                if pressed:
                    raise KeyboardInterrupt
                if (hits := self._pause(pause) if self.happening.kind == "tick" else None) is not None:
                    if wants_stop(hits) or self.position.pause == pause:
                        return True
                    continue
                happening = self.happening = next(self.stepper.happenings)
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
            self.visits[core.index].append(Visit(self.position.happenings, happening.pc, core.calls))
        elif touch := happening.touch:
            self.writes[touch.space, touch.tensor or core.index].append((self.cycle, happening))
        return [hit for point in self.points.values() if (hit := point.check(happening, core, self.scope))]

    def go_to(self, position: Position) -> None:
        if position < self.position:
            self.restart()
        if position > self.position:
            self.walk(lambda _: self.position >= position, position.pause)
