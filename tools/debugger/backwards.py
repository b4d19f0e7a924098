"""Moving backwards, which is to pick an earlier position and to run up to it again."""

from collections.abc import Callable

from ascemu.isa import InputError

from .motion import Position, Visit
from .points import Hit
from .source import Path, shared
from .standing import Stop
from .stopping import WithPoints


class Backwards(WithPoints):
    def _back(self, count: int, pick: Callable[[Path, int, list[tuple[Visit, Path]]], int]) -> Stop:
        """`pick` takes visits off the end of the list, down to the one to stop at, and gives the depth to show."""
        if count < 1:
            raise InputError(f"a count must be at least 1, not {count}")
        core, motion = self.core, self._motion
        visits = [(it, self.source.path(core.id.kind, it.calls, it.arrival.pc)) for it in motion.history(core)]
        is_whole = core.steps <= len(motion.visits[core.index])
        if visits and visits[-1][0].position == motion.position:
            visits.pop()
        path, depth, visit = self._path(), self._depth or 1, None
        for _ in range(count):
            if not visits:
                return self.restart() if is_whole or not visit else self._at(visit)
            depth = pick(path, depth, visits)
            visit, path = visits.pop()
        assert visit
        return self._at(visit, depth)

    def _at(self, visit: Visit, depth: int = 0) -> Stop:
        self._motion.go_to(visit.position)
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
            motion.walk(wants_stop, here.pause, self._is_looked_into)
        if not found:
            return self.restart()
        motion.go_to(found[0][0])
        return self._hit([hit._replace(task=hit.task and motion.happening.task) for hit in found[0][1]])
