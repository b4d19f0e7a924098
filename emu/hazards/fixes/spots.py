"""Where in the text a line can go so that it runs between two statements, whichever way the branches go.

Places in the code are gaps, four for each statement: before its labels, the labels, after them, and itself.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate
from operator import xor
from typing import NamedTuple

from ascemu.isa import Arm, CoreKind, Kernel, Location, Outline, Sync

from ...feeds.flow import Flow, Loop

Span = tuple[int, int]


def gap_before(index: int) -> int:
    return 4 * index + 2


def gap_after(index: int) -> int:
    return 4 * index + 4


class Spot(NamedTuple):
    file: str
    line: int
    """To insert before."""
    indent: str
    gap: int
    arm: Arm
    beside: Location
    """The line that it stands next to, in one expansion."""


class Step(NamedTuple):
    """One flag or barrier of a fix."""

    sync: Sync
    spot: Spot | None
    """None in a source without an outline, where it goes directly ahead of the conflict's second statement."""
    slot: str = ""
    """A formula to add to the flag's id."""


class Paths:
    """The jumps of one core's code."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self._sources = sorted(flow.jumps)
        self._landings = sorted((target, source) for source, target in flow.targets.items())
        # Each jump toggles a number of its own at both ends, so the running total tells which jumps span a gap.
        ends = []
        for source, jump in flow.jumps.items():
            ends.append((4 * source + 3, _scrambled(source)))
            if source in flow.targets:
                ends.append((4 * flow.targets[source] + 1, _scrambled(~source if jump.kind == "call" else source)))
        ends.sort()
        self._ends = [gap for gap, _ in ends]
        self._spanning = [0, *accumulate((number for _, number in ends), xor)]

    def alternate(self, one: int, other: int) -> bool:
        """Whether two gaps are passed in turn: nothing jumps into or out of the code between them."""
        return self.spanning(one) == self.spanning(other)

    def spanning(self, gap: int) -> int:
        """A number for the set of jumps that pass over a gap."""
        return self._spanning[bisect_left(self._ends, gap)]

    def leaving(self, start: int, end: int) -> list[tuple[int, int]]:
        """The jumps from some statements, with their targets: -1 for a call or a return."""
        sources = self._sources[bisect_left(self._sources, start) : bisect_left(self._sources, end)]
        kinds = ((source, self.flow.jumps[source].kind) for source in sources)
        return [
            (at, -1 if kind in ("call", "return") else self.flow.targets[at]) for at, kind in kinds if kind != "halt"
        ]

    def is_entered(self, start: int, end: int, outside: Span) -> bool:
        """Whether a jump from outside a span lands on some statements."""
        landings = self._landings[bisect_left(self._landings, (start,)) : bisect_left(self._landings, (end,))]
        return any(not outside[0] <= source < outside[1] for _, source in landings)


def _scrambled(number: int) -> int:
    return int.from_bytes(blake2b(b"%d" % number, digest_size=8).digest())


class Spots:
    """Each method offers the outermost line first, so that a macro or an included file is only edited if it must be."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.paths = {core: Paths(Flow(code)) for core, code in kernel.code.items()}

    @cached_property
    def _runs(self) -> dict[tuple[str, int], dict[CoreKind, list[list[int]]]]:
        """For each line, the stretches of statements that came from it."""
        runs: dict[tuple[str, int], dict[CoreKind, list[list[int]]]] = {}
        for core, code in self.kernel.code.items():
            for index, statement in enumerate(code):
                for at in statement.location.chain:
                    stretches = runs.setdefault((at.file, at.line), {}).setdefault(core, [])
                    if stretches and stretches[-1][1] >= index:
                        stretches[-1][1] = index + 1
                    else:
                        stretches.append([index, index + 1])
        return runs

    def _run(self, core: CoreKind, at: Location, index: int) -> Span:
        stretches = self._runs[at.file, at.line][core]
        start, end = stretches[bisect_right(stretches, index, key=lambda stretch: stretch[0]) - 1]
        return start, end

    def _outline(self, file: str) -> Outline:
        outline = self.kernel.editor.outline(file)
        assert outline
        return outline

    def _spot(self, at: Location, line: int | None, gap: int) -> list[Spot]:
        outline = self._outline(at.file)
        return [Spot(at.file, line, outline.indent(at.line), gap, outline.arms[line], at)] if line else []

    def reach(self, core: CoreKind, spot: Spot) -> dict[CoreKind, Span]:
        """The first and the last gap at which a line that is put there turns up."""
        if not (spot.arm.is_repeated or spot.beside.caller):
            return {core: (spot.gap, spot.gap)}
        runs = self._runs[spot.beside.file, spot.beside.line]
        return {kind: (gap_before(each[0][0]), gap_after(each[-1][1] - 1)) for kind, each in runs.items()}

    def before(self, core: CoreKind, index: int, other: int) -> Iterator[Spot]:
        """Spots on every way from the other statement to this one, close to this one."""
        location, paths = self.kernel.code[core][index].location, self.paths[core]
        for at in location.chain:
            outline, start = self._outline(at.file), index
            if at is not location:
                start, end = self._run(core, at, index)
                jumps = paths.leaving(start, end)
                comes_round = index <= other < end and any(start <= to <= source for source, to in jumps)
                # The labels of an included file can be reached from outside; a macro's cannot.
                is_entered = paths.is_entered(start + (not outline.is_include(at.line)), end, (start, end))
                if start <= other < index or comes_round or is_entered or any(to < 0 for _, to in jumps):
                    continue
            if not outline.has_label(at.line):  # a jump to the label would pass over the new line
                yield from self._spot(at, outline.above(at.line), gap_before(start))

    def after(self, core: CoreKind, index: int, other: int) -> Iterator[Spot]:
        """Spots on every way from this statement to the other, close to this one."""
        location = self.kernel.code[core][index].location
        for at in location.chain:
            end = index + 1
            if at is not location:
                start, end = self._run(core, at, index)
                jumps = self.paths[core].leaving(start, end)
                comes_round = start <= other <= index and any(to <= source for source, to in jumps)
                if index < other < end or comes_round or any(not start <= to <= end for _, to in jumps):
                    continue
            yield from self._spot(at, self._outline(at.file).below(at.line), gap_after(end - 1))

    def ahead_of_loops(self, core: CoreKind, index: int, other: int) -> Iterator[Spot]:
        """Spots before the loops that hold this statement but not the other, the widest loop first."""
        paths, code = self.paths[core], self.kernel.code[core]
        for loop in paths.flow.loops[: bisect_left(paths.flow.loops, (index + 1,))]:
            if not loop.holds(index) or loop.holds(other) or not loop.start or paths.is_entered(*loop, loop):
                continue
            last, head = code[loop.start - 1].location, code[loop.start].location.outermost
            if last.caller or any(to < 0 for _, to in paths.leaving(*loop)):
                continue
            outline = self._outline(last.file)
            for spot in self._spot(last, outline.below(last.line), gap_after(loop.start - 1)):
                if spot.line <= head.line and spot.arm == outline.arms[head.line]:
                    yield spot

    def around(self, core: CoreKind, low: int, high: int, loop: Loop | None = None) -> tuple[Spot, Spot] | None:
        """The closest spots at or beyond two gaps that `pair_up`, within a loop if one is given."""
        paths, count = self.paths[core], len(self.kernel.code[core])
        least, most = (gap_before(loop.start), gap_before(loop.end - 1)) if loop else (0, gap_after(count - 1))

        def body(spot: Spot) -> Hashable:
            return spot.file, spot.arm, spot.beside.caller, paths.spanning(spot.gap)

        nearest: dict[Hashable, Spot] = {}
        for gap in range(low, least - 1, -2):
            for spot in self._at(core, gap):
                nearest.setdefault(body(spot), spot)
        for gap in range(high, most + 1, 2):
            for late in self._at(core, gap):
                if (early := nearest.get(body(late))) and self.pair_up(core, early, late):
                    return early, late
        return None

    def _at(self, core: CoreKind, gap: int) -> Iterator[Spot]:
        """Above the lines that begin with a statement, or below those that end with one."""
        if not gap:
            return
        index = (gap - 1) // 4
        for at in self.kernel.code[core][index].location.chain:
            outline, (start, end) = self._outline(at.file), self._run(core, at, index)
            if gap == gap_before(start) and not outline.has_label(at.line):
                yield from self._spot(at, outline.above(at.line), gap)
            elif gap == gap_after(end - 1):
                yield from self._spot(at, outline.below(at.line), gap)

    def pair_up(self, core: CoreKind, early: Spot, late: Spot) -> bool:
        """Whether lines at two spots always run in turn."""
        is_one_body = (early.file, early.arm, early.beside.caller) == (late.file, late.arm, late.beside.caller)
        is_in_order = early.line <= late.line and early.gap <= late.gap
        return is_one_body and is_in_order and self.paths[core].alternate(early.gap, late.gap)
