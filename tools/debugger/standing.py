"""Where the current core stands, in the lines that the user sees."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ascemu.emu import Task
from ascemu.isa import Location

from .inspection import Inspector
from .motion import Motion
from .points import Hit
from .source import Arrival, Path, Spots, shared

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


class Standing(Inspector):
    def __init__(self, motion: Motion) -> None:
        super().__init__(motion, 0)
        self._depth = 1
        """How many lines of the path to the current statement are shown."""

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

    def restart(self) -> Stop:
        """Go back to before the first instruction."""
        self._motion.restart()
        return self._stop("start")
