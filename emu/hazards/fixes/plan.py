"""Chooses the flags or the barrier for each conflict, and their places."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from ascemu.isa import Conflict, CoreKind, Diagnostic, Edit, Flag, Kernel, Pipe, Statement, Sync
from ascemu.isa import effects as fx

from .ids import Hold, Ids
from .returns import Returns
from .spots import Spot, Spots, Step, gap_before

_MOVE_THE_SET = "(1) is held behind a wait that ends only after (2): move its set ahead of (2), or (1) behind (2)"


class _Order(NamedTuple):
    """What is dispatched before the gap `start` finishes before what comes after `end`."""

    start: int
    end: int
    steps: list[Step]


def plan(kernel: Kernel, found: list[Diagnostic], used: Collection[Flag], keep_overlap: bool) -> list[Diagnostic]:
    """Give each its fix, and return them in the order in which those were chosen."""
    conflicts = [(each, place) for place, d in enumerate(found) for each in (d.conflict, d.converse) if each]
    conflicts.sort(key=lambda pair: _urgency(pair[0]))
    planner = _Planner(kernel, [conflict for conflict, _ in conflicts], used, keep_overlap)
    unplaced: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for conflict, place in conflicts:
        diagnostic, steps = found[place], planner.mend(conflict)
        second = kernel.code[conflict.core][conflict.second]
        for step in steps:
            if edit := _worded(kernel, step, second, diagnostic):
                diagnostic.syncs[edit] = step.sync
            else:
                unplaced[place][second.location.line].append(kernel.editor.spell(step.sync, second))
        diagnostic.fix = sorted(diagnostic.syncs, key=lambda edit: (edit.file, edit.before_line))
        if conflict.overtaken and not steps:
            diagnostic.help = _MOVE_THE_SET
    for place, lines in unplaced.items():
        puts = (f"in line {line}, put {' '.join(calls)}" for line, calls in lines.items())
        found[place].help = f"{'; '.join(puts)} just ahead of the call, within the same braces"
    return [found[place] for place in dict.fromkeys(place for _, place in conflicts)]


def _worded(kernel: Kernel, step: Step, second: Statement, diagnostic: Diagnostic) -> Edit | None:
    edit: Edit | None
    if spot := step.spot:
        text = (
            kernel.editor.spell_for_slot(step.sync, step.slot) if step.slot else kernel.editor.spell(step.sync, second)
        )
        edit = Edit(spot.line, spot.indent + text, spot.file)
    else:
        is_one_line = len({(at.location.file, at.location.line) for at in diagnostic.marks}) == 1
        edit = kernel.editor.ahead_of(step.sync, second, each_turn=is_one_line or bool(diagnostic.converse))
    return edit._replace(text=kernel.respell(edit.text)) if edit and kernel.respell else edit


def _urgency(conflict: Conflict) -> tuple[object, ...]:
    """Flags between near neighbours chain up, to order far ones and to do the work of barriers."""
    is_carried = conflict.first >= conflict.second
    return conflict.first_pipe is conflict.second_pipe, conflict.core, is_carried, conflict.second, -conflict.first


class _Planner:
    def __init__(self, kernel: Kernel, conflicts: list[Conflict], used: Collection[Flag], keep_overlap: bool) -> None:
        self.kernel, self.cores, self.ids = kernel, kernel.arch.cores, Ids(used, kernel.arch.cores)
        self.spots = Spots(kernel) if kernel.editor.outline(kernel.file) else None
        for core, code in kernel.code.items():
            if self.spots:
                self.ids.read(core, code, self.spots.paths[core])
            else:
                self.ids.read_run(core)
        self._producers: dict[tuple[CoreKind, Pipe, Pipe], list[int]] = defaultdict(list)
        for core, first, _, src, dst, overtaken in sorted(conflicts):
            if not overtaken:
                self._producers[core, src, dst].append(first)
        self._planned: dict[tuple[CoreKind, Pipe, Pipe], list[_Order]] = defaultdict(list)
        self._written: dict[tuple[object, ...], list[Step]] = {}
        self._keep_overlap, self._returned = keep_overlap, {}
        if keep_overlap and self.spots:
            self._returned = Returns(kernel, self.spots, self.ids).plan(conflicts)

    def mend(self, conflict: Conflict) -> list[Step]:
        core, first, second, src, dst, overtaken = conflict
        if not self.spots:
            statement = self.kernel.code[core][second]
            reserved = frozenset(self.kernel.editor.reserved_ids(statement))
            key = src, dst, statement.location.file, statement.location.line, reserved
            if key not in self._written:
                syncs = self._syncs(core, src, dst, {core: Hold(0, 0, False)}, reserved) or [fx.Barrier(Pipe.ALL)]
                self._written[key] = [Step(sync, None) for sync in syncs]
            return self._written[key]
        if conflict in self._returned:
            return self._returned[conflict]
        if overtaken:
            return self._keep_overtaking(self.spots, conflict)
        planned = self._planned[core, src, dst]
        for order in reversed(planned[-16:]):
            paths = self.spots.paths[core]
            is_ahead = order.end <= gap_before(second) and paths.alternate(order.end, gap_before(second))
            if is_ahead and not order.start <= gap_before(first) < gap_before(second):
                return order.steps
        for early, late in self._places(self.spots, conflict):
            if steps := self._order(self.spots, core, src, dst, early, late):
                planned.append(_Order(early.gap, late.gap, steps))
                return steps
        return next(([Step(fx.Barrier(Pipe.ALL), late)] for _, late in self._places(self.spots, conflict)), [])

    def _places(self, spots: Spots, conflict: Conflict) -> Iterator[tuple[Spot, Spot]]:
        """For the set and the wait, the best first."""
        core, first, second, src, dst, _ = conflict
        near = [*spots.ahead_of_loops(core, second, first), *spots.before(core, second, first)]
        # Straight after the first holds the second pipe up early, but cannot get behind a wait that this pipe ends.
        far = list(spots.after(core, first, second))
        may_stall = src is not dst and self.ids.may_stall(core, src, first, second)
        for late in sorted(near + far, key=lambda spot: len(spot.beside.chain)):
            if src is not dst and gap_before(first) < late.gap <= gap_before(second):
                # One pair serves all that race from this pipe, if its set follows the last of them.
                producers = self._producers[core, src, dst]
                last = producers[bisect_left(producers, late.gap, key=gap_before) - 1]
                if may_stall or self._keep_overlap:
                    last = first
                for early in spots.after(core, last, second):
                    if spots.pair_up(core, early, late):
                        yield early, late
            if not (may_stall and far and late in near):
                yield late, late

    def _keep_overtaking(self, spots: Spots, conflict: Conflict) -> list[Step]:
        """The first waits for something later in the text, so the second cannot wait for it. Order them as they ran."""
        core, first, second, src, dst, _ = conflict
        for early in spots.before(core, first, second):
            for late in spots.after(core, second, first):
                if spots.pair_up(core, early, late) and (steps := self._order(spots, core, dst, src, late, early)):
                    return steps
        if dst is Pipe.S:  # dispatch would stop short of the set
            return []
        for spot in spots.before(core, second, first):
            if steps := self._order(spots, core, src, dst, spot, spot):
                return steps
        return []

    def _order(self, spots: Spots, core: CoreKind, src: Pipe, dst: Pipe, set_at: Spot, wait_at: Spot) -> list[Step]:
        key = src, dst, set_at.file, set_at.line, wait_at.line
        if key not in self._written:
            sets, waits = spots.reach(core, set_at), spots.reach(core, wait_at)
            holds = {}
            for kind in sets | waits:
                gaps = (*sets.get(kind, ()), *waits.get(kind, ()))
                holds[kind] = Hold(min(gaps), max(gaps), set_at.line != wait_at.line)
            syncs = self._syncs(core, src, dst, holds)
            self._written[key] = [Step(sync, wait_at if sync is syncs[-1] else set_at) for sync in syncs]
        return self._written[key]

    def _syncs(
        self, core: CoreKind, src: Pipe, dst: Pipe, holds: Mapping[CoreKind, Hold], reserved: Collection[int] = ()
    ) -> list[Sync]:
        """A barrier, one flag, or two by way of a third pipe. S comes last, since it holds up every pipe."""
        if src is dst:
            return [fx.Barrier(src)] if all(src in self.cores[kind].pipes for kind in holds) else []
        for route in [(src, dst), *((src, third, dst) for third in reversed(self.cores[core].pipes))]:
            hops = [hop for hop in pairwise(route) if all(hop in self.cores[kind].flags for kind in holds)]
            ids = {hop: next(self.ids.free(*hop, holds, reserved), None) for hop in hops}
            flags = [Flag(*hop, id) for hop, id in ids.items() if id is not None]
            if len(flags) == len(route) - 1:
                syncs: list[Sync] = []
                for flag in flags:
                    self.ids.take(flag, holds)
                    syncs += fx.SetFlag(flag), fx.WaitFlag(flag)
                return syncs
        return []
