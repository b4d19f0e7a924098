"""Runs a SIMT function when its pipe starts it, and takes its log through all the checks."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np

from ascemu.isa import Array, Diagnostic, Fault, Occurrence, Space, Statement, Work, costs

from ..decode.binding import Binder
from ..decode.bounds import UseAfterFree, in_padding
from ..decode.log import Entry
from ..decode.ops import Op, V
from ..decode.sites import Site
from ..hazards.checker import Checker
from ..hazards.clocks import Actor, VectorClock, raised
from ..hazards.findings import finding, mark
from ..hazards.visits import READ, WRITE, Visit
from ..memory.gm import Allocation, Cause
from ..options import Allowance
from ..setup import Setup
from ..threads import undefined
from ..threads.accesses import Surroundings
from ..threads.call import Touched, run_threads, sort_log, work_of
from ..threads.flags import REFRESHED, GlobalFlags, Heard, is_sync, traits_of
from ..threads.footprints import CACHE, LineOp, spans_of
from ..threads.log import DROPS, FENCE, READS, WARP, WRITES, Ran
from ..threads.places import Places
from ..threads.races import Race, races
from .core import Core
from .watchdog import Watchdog

_EFFORT, _ROW_EFFORT = 1000, 0.2
"""For the watchdog."""


class Runner:
    """For all the cores of a launch."""

    def __init__(self, setup: Setup, binder: Binder, checker: Checker, watchdog: Watchdog, stdout: Allowance) -> None:
        self._binder, self._memory, self._checker, self._watchdog = binder, setup.memory, checker, watchdog
        self._blocks, self._stdout = setup.blocks, stdout
        self._places = Places(binder, setup.memory)
        self._flags = GlobalFlags()
        self._sites: dict[Hashable, Site] = {}
        self._reached: set[Hashable] = set()
        self._has_met_endless = False
        self.counts: Counter[Statement] = Counter()

    def run(self, entry: Entry, clock: VectorClock, core: Core) -> bool:
        """The entry gets an op with the cost of this run. Says whether it aborts the task."""
        op, reached = entry.op, len(self._reached)
        if self._has_met_endless:  # the task is aborted, and each further core would take as long to be stopped
            entry.op = Op(op.site, Work(cost=costs.ThreadCost(0, 0, 0, 0, 0), drains=True), op.form)
            return True
        ub, taints = (it[0] for it in core.local.get(Space.UB, 0, self._binder.chip.size(Space.UB)))
        function = op.effect.threads
        say, use = partial(self._print, core), partial(self._checker.uses_undefined, core.actor)
        around = Surroundings(self._binder, self._places, self._memory, self._blocks, core.actor.id, use, say)
        ran = run_threads(function, around, ub, taints, self._watchdog.limit)
        self._has_met_endless = ran.is_endless
        core.local.version += not function.is_native
        self.counts.update(ran.counts)
        for fault in ran.faults:
            self._report(fault, entry, core.actor)
        touches, wrong = sort_log(ran, self._places)
        for fault, thread in wrong:
            self._report(fault, entry, core.actor, f"in thread {thread}")
        has_order = any(line.kind & (FENCE | DROPS) or is_sync(line.kind) for line in ran.lines)
        near, far = (
            traits_of(ran.log, ran.lines, ran.threads, across) if has_order else np.zeros(len(ran.log), np.uint8)
            for across in (False, True)
        )
        heard = self._flags.hear(ran.log, ran.lines, far) if has_order else Heard()
        # The accesses of one function are compared with each other here, and so by no other checker.
        clock = raised(clock, V, entry.number)
        cached: list[Entry] = []
        for tensor, each in touches.items():
            ops = (it for touch in each for it in self._ops(op.site, touch, tensor, far, heard))
            parts = [Entry(it, (), entry.number, entry.round, tensor=tensor) for it in ops]
            if core.stale.leases:
                for part in sorted(parts, key=lambda it: not it.op.writes):
                    core.stale.run(part, core.local)  # what some thread writes counts as fresh for all
            self._check_memory(ran, tensor, each, near, core, taints if function.is_native else None)
            for part in parts:
                self._show(part, clock, core, ran)
            cached += [part for part in parts if tensor and part.op.cache]
        if ran.arrays is None:  # or else the kernel has no other function
            self._check_cache(cached, any(line.kind & DROPS for line in ran.lines), core.actor)
            self._overwrite_cache(op.site.statement, taints, core)
        entry.op = Op(op.site, work_of(ran, touches, self._binder.chip), op.form)
        if len(self._reached) > reached:
            self._watchdog.on_progress()
        else:
            self._watchdog.on_effort(_EFFORT + _ROW_EFFORT * len(ran.log))
        return ran.is_aborted

    def _print(self, core: Core, text: str) -> None:
        if (kept := self._stdout.take(text)) is not None:
            core.summary.printed.append(kept)

    def _check_memory(
        self, ran: Ran, tensor: Allocation | None, touches: list[Touched], traits: Array, core: Core, ub: Array | None
    ) -> None:
        """`ub` has its taints, if those are still to be followed."""
        kinds = [touch.line.kind for touch in touches]
        writes, reads = (any(kind & bit for kind in kinds) for bit in (WRITES, READS))
        taints = ub
        if ub is not None and tensor:
            is_needed = tensor.taints is not None or (reads and not tensor.is_defined())
            taints = tensor.byte_taints() if is_needed else None
        if not writes and (taints is None or not any(_meets(touch, taints) for touch in touches)):
            return
        rows, offsets = touches[0].rows, touches[0].offsets
        if len(touches) > 1:
            rows = np.concatenate([touch.rows for touch in touches])
            order = rows.argsort(kind="stable")
            rows, offsets = rows[order], np.concatenate([touch.offsets for touch in touches])[order]
        if writes:
            for race in races(ran.log, ran.lines, traits, rows, offsets):
                self._report_race(race, ran, tensor, core.actor)
        if taints is not None:
            loads = undefined.follow(ran.lines, ran.log["line"][rows], offsets, taints, self._memory.origins)
            for statement, taint in loads:
                self._checker.uses_undefined(core.actor, statement, taint, "a thread")

    def _ops(
        self, function: Site, touch: Touched, tensor: Allocation | None, traits: Array, heard: Heard
    ) -> Iterator[LineOp]:
        line = touch.line
        own = traits[touch.rows] if tensor else np.zeros(1, np.uint8)
        distinct = [int(own[0])] if (own == own[0]).all() else np.unique(own).tolist()
        for each in distinct:
            if (key := (function, line.statement, each)) not in self._sites:
                self._sites[key] = self._binder.site(line.statement, function.core.kind, function.index)
            spans = touch.spans if len(distinct) == 1 else spans_of(touch.offsets[own == each], line.size)
            yield LineOp(self._sites[key], line, spans, each, heard, tensor.address if tensor else 0)

    def _show(self, entry: Entry, clock: VectorClock, core: Core, ran: Ran) -> None:
        """To the checkers of pipes and of cores."""
        op, tensor = entry.op, entry.tensor
        if tensor:
            if op.writes and tensor.taints is None and not tensor.defined:
                tensor.note_write(op.gm_spans, 0)
            if tensor.padding and (fault := in_padding(op, 0, tensor)):
                found = finding(fault.code, fault.message, mark(op.site.statement), help=fault.help)
                self._checker.findings.report(found, (op.site.statement,), core.actor.alone)
            kind = WRITE if op.writes else READ
            self._checker.visit(tensor, Visit(kind, op, core.actor.alone, 0, entry.number, entry.round, clock))
            self._reached.add((op.site, tensor, op.gm_low, op.gm_high))
        elif ran.arrays is None:  # or else the kernel has no other instruction
            core.races.check(entry, clock, core.actor.alone)
            self._checker.peers.check_own(entry, clock, core.actor.alone)

    def _check_cache(self, loads: list[Entry], drops: bool, actor: Actor) -> None:
        """A `dcci` helps only the loads that come after it."""
        for are_refreshed in (False, True):
            if are_refreshed and drops:
                self._checker.caches.drop(CACHE, actor.alone)
            for load in loads:
                assert isinstance(load.op, LineOp) and load.tensor
                if bool(load.op.traits & REFRESHED) == are_refreshed:
                    self._checker.caches.on_read(load, load.tensor, actor.alone)

    def _overwrite_cache(self, function: Statement, taints: Array, core: Core) -> None:
        """What other instructions have left in the part of UB that the threads' cache takes is lost."""
        if not (lost := taints[self._places.ub.end :]).all():
            lost[lost == 0] = self._memory.origins.taint(function, Cause.OVERWRITTEN)
            core.local.version += 1

    def _report(self, fault: Fault, entry: Entry, actor: Actor, note: str = "") -> None:
        statement = fault.statement or entry.op.site.statement

        def describe() -> Diagnostic:
            found = finding(fault.code, fault.message, mark(statement, note, fault.operand), help=fault.help)
            if fault.earlier:
                found.marks.insert(0, mark(fault.earlier, "other threads wait here"))
            if isinstance(fault, UseAfterFree):
                found.marks.append(fault.free)
            found.occurrences = [Occurrence(actor.name, entry.number)]
            return found

        self._checker.findings.add(fault.code, (statement,), actor.alone, describe, skips=True)

    def _report_race(self, race: Race, ran: Ran, tensor: Allocation | None, actor: Actor) -> None:
        rows = ran.log[[race.earlier, race.later]]
        lines, (first, second) = [ran.lines[number] for number in rows["line"]], rows["thread"].tolist()
        name, start = tensor.name if tensor else "UB", 0
        for buffer in self._binder.kernel.buffers.values():
            if not tensor and buffer.space is Space.UB and buffer.address <= race.offset < buffer.end:
                name, start = buffer.name, buffer.address
        verbs = ["writes" if line.kind & WRITES else "reads" for line in lines]
        marks = [
            mark(line.statement, f"({number}) thread {thread} {verb}", "address")
            for number, line, thread, verb in zip((1, 2), lines, (first, second), verbs, strict=True)
        ]
        message = f"thread {second} {verbs[1]} {name} while thread {first} may be {verbs[0].rstrip('es')}ing it"
        notes = [f"both touch byte {race.offset - start} of {name}, and no barrier lies between them"]
        if first // WARP == second // WARP:
            notes.append("they share a warp, but the vendor promises no order for that")
        barrier = "syncthreads" if "address" in lines[0].statement.operands else "asc_syncthreads"
        help = f"put {barrier} between the two, give each thread its own bytes, or use an atomic"
        found = finding("thread-race", message, *marks, notes=notes, help=help)
        self._checker.findings.report(found, (lines[0].statement, lines[1].statement), actor.alone)


def _meets(touch: Touched, taints: Array) -> bool:
    return bool(taints[touch.offsets].any() or taints[touch.offsets + touch.line.size - 1].any())
