"""Chooses the flags or the barrier for each conflict, and their places."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from ascemu.isa import PIPES_OF, Arm, Conflict, CoreKind, Diagnostic, Edit, Flag, Kernel, Pipe, can_flag

from .ids import Hold, Ids
from .spots import Spot, Spots, gap_before

_MOVE_THE_SET = "(1) is held behind a wait that ends only after (2): move its set ahead of (2), or (1) behind (2)"


class _Sync(NamedTuple):
    """What is dispatched before the gap `start` finishes before what comes after `end`."""

    start: int
    end: int
    edits: list[Edit]


def plan(kernel: Kernel, found: list[Diagnostic], used: Collection[Flag], is_streamed: bool) -> list[Diagnostic]:
    conflicts = [(each, place) for place, d in enumerate(found) for each in (d.conflict, d.converse) if each]
    conflicts.sort(key=lambda pair: _urgency(pair[0]))
    planner = _Planner(kernel, [conflict for conflict, _ in conflicts], used, is_streamed)
    for conflict, place in conflicts:
        diagnostic, edits = found[place], planner.mend(conflict)
        diagnostic.fix = sorted(dict.fromkeys(diagnostic.fix + edits), key=lambda edit: (edit.file, edit.before_line))
        if conflict.overtaken and not edits:
            diagnostic.help = _MOVE_THE_SET
    return [found[place] for place in dict.fromkeys(place for _, place in conflicts)]


def _urgency(conflict: Conflict) -> tuple[object, ...]:
    """Flags between near neighbours chain up, to order far ones and to do the work of barriers."""
    is_carried = conflict.first >= conflict.second
    return conflict.first_pipe is conflict.second_pipe, conflict.core, is_carried, conflict.second, -conflict.first


class _Planner:
    def __init__(self, kernel: Kernel, conflicts: list[Conflict], used: Collection[Flag], is_streamed: bool) -> None:
        self.kernel, self.ids = kernel, Ids(used)
        self.spots = None if is_streamed or kernel.file not in kernel.sources else Spots(kernel)
        for core, code in kernel.code.items():
            if self.spots:
                self.ids.read(core, code, self.spots.paths[core])
            else:
                self.ids.read_run(core)
        self._producers: dict[tuple[CoreKind, Pipe, Pipe], list[int]] = defaultdict(list)
        for core, first, _, src, dst, overtaken in sorted(conflicts):
            self._producers[core, src, dst] += [first] * (not overtaken)
        self._planned: dict[tuple[CoreKind, Pipe, Pipe], list[_Sync]] = defaultdict(list)
        self._written: dict[tuple[object, ...], list[Edit]] = {}

    def mend(self, conflict: Conflict) -> list[Edit]:
        core, first, second, src, dst, overtaken = conflict
        if not self.spots:
            at = self.kernel.code[core][second].location
            spot = Spot(at.file, at.line, at.text[: len(at.text) - len(at.text.lstrip())], 0, Arm(0, False), at)
            return self._order(core, src, dst, spot, spot) or _barrier(spot, Pipe.ALL)
        if overtaken:
            return self._keep_overtaking(self.spots, conflict)
        planned = self._planned[core, src, dst]
        for sync in reversed(planned[-16:]):
            is_ahead = sync.end <= gap_before(second) and self.spots.paths[core].alternate(sync.end, gap_before(second))
            if is_ahead and not sync.start <= gap_before(first) < gap_before(second):
                return sync.edits
        for early, late in self._places(self.spots, conflict):
            if edits := self._order(core, src, dst, early, late):
                planned.append(_Sync(early.gap, late.gap, edits))
                return edits
        return next((_barrier(late, Pipe.ALL) for _, late in self._places(self.spots, conflict)), [])

    def _places(self, spots: Spots, conflict: Conflict) -> Iterator[tuple[Spot, Spot]]:
        """For the set and the wait, the best first."""
        core, first, second, src, dst, _ = conflict
        near = [*spots.ahead_of_loops(core, second, first), *spots.before(core, second, first)]
        # Straight after the first holds the second pipe up early, but cannot get behind a wait that this pipe ends.
        far = list(spots.after(core, first, second))
        may_stall = src is not dst and self.ids.may_stall(core, src, first, second)
        for late in sorted(near + far, key=_depth):
            if src is not dst and gap_before(first) < late.gap <= gap_before(second):
                # One pair serves all that race from this pipe, if its set follows the last of them.
                producers = self._producers[core, src, dst]
                last = first if may_stall else producers[bisect_left(producers, late.gap, key=gap_before) - 1]
                for early in spots.after(core, last, second):
                    if spots.pair_up(core, early, late):
                        yield early, late
            if not (may_stall and far and late in near):
                yield late, late

    def _keep_overtaking(self, spots: Spots, conflict: Conflict) -> list[Edit]:
        """The first waits for something later in the text, so the second cannot wait for it. Order them as they ran."""
        core, first, second, src, dst, _ = conflict
        for early in spots.before(core, first, second):
            for late in spots.after(core, second, first):
                if spots.pair_up(core, early, late) and (edits := self._order(core, dst, src, late, early)):
                    return edits
        if dst is Pipe.S:  # dispatch would stop short of the set
            return []
        return next(filter(None, (self._order(core, src, dst, at, at) for at in spots.before(core, second, first))), [])

    def _order(self, core: CoreKind, src: Pipe, dst: Pipe, set_at: Spot, wait_at: Spot) -> list[Edit]:
        key = src, dst, set_at.file, set_at.line, wait_at.line
        if key not in self._written:
            sets, waits = (self.spots.reach(core, at) if self.spots else {core: (0, 0)} for at in (set_at, wait_at))
            holds = {}
            for kind in sets | waits:
                gaps = (*sets.get(kind, ()), *waits.get(kind, ()))
                holds[kind] = Hold(min(gaps), max(gaps), set_at.line != wait_at.line)
            if src is dst:
                edits = _barrier(wait_at, src) if all(src in PIPES_OF[kind] for kind in holds) else []
            else:
                edits = _flags(self._route(core, src, dst, holds), set_at, wait_at)
            self._written[key] = edits
        return self._written[key]

    def _route(self, core: CoreKind, src: Pipe, dst: Pipe, holds: Mapping[CoreKind, Hold]) -> list[Flag]:
        """One flag, or two by way of a third pipe. S comes last, since it holds up every pipe."""
        for route in [(src, dst), *((src, third, dst) for third in reversed(PIPES_OF[core]))]:
            hops = [hop for hop in pairwise(route) if all(can_flag(kind, *hop) for kind in holds)]
            flags = [Flag(*hop, id) for hop in hops if (id := next(self.ids.free(*hop, holds), None)) is not None]
            if len(flags) == len(route) - 1:
                for flag in flags:
                    self.ids.take(flag, holds)
                return flags
        return []


def _depth(spot: Spot) -> int:
    depth, at = 0, spot.beside
    while at.caller:
        depth, at = depth + 1, at.caller
    return depth


def _barrier(spot: Spot, pipe: Pipe) -> list[Edit]:
    return [Edit(spot.line, f"{spot.indent}pipe_barrier PIPE_{pipe.name}", spot.file)]


def _flags(flags: list[Flag], set_at: Spot, wait_at: Spot) -> list[Edit]:
    lines = [
        f"{name} PIPE_{flag.src.name}, PIPE_{flag.dst.name}, EVENT_ID{flag.id}"
        for flag in flags
        for name in ("set_flag ", "wait_flag")
    ]
    spots = [set_at] * (len(lines) - 1) + [wait_at]
    edits = [Edit(spot.line, spot.indent + line, spot.file) for spot, line in zip(spots, lines, strict=False)]
    return edits
