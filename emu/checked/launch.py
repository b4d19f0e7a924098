"""One launch: gives the groups their turns until none can move.

Each *round* admits blocks for which cores are free, and gives every group a turn. In a turn its cores' scalar units
run, and the group dispatches what they issued, or splits if they issued different things. The scheduler reads the log
when enough has piled up, or when a core asks for the time.
"""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from ascemu.isa import Space

from ..columns import Column, partition, take, transpose
from ..data.mover import Windows
from ..decode.binding import Call
from ..decode.ops import PIPE_WAIT
from ..feeds.feed import TURN, Item, ScalarWork
from ..hazards import deadlock
from ..hazards.checker import Checker
from ..hazards.deadlock import Stuck
from ..options import Allowance, Progress
from ..result import CoreState, Interrupted, Result
from ..setup import Setup, running
from ..timing.l2 import L2
from ..timing.scheduler import Scheduler
from . import outcome
from .core import Acquired, Core, Status, Summary
from .group import Group, Shared
from .watchdog import Watchdog

if TYPE_CHECKING:
    from .threads import Runner

_UNTIMED_LIMIT = 50_000
_GRACE = 5000
"""Rounds that loops whose counters cannot be seen may spin on unchanged data before that counts as a deadlock."""
_OVER = (Status.DONE, Status.STUCK, Status.ABORTED)
_DORMANT = (Status.POLLING, Status.HELD)


def _common_length(batches: Sequence[list[Item]]) -> int:
    common = min(batches, key=len)
    for batch in batches:
        if batch[: len(common)] != common:
            common = common[: next(index for index, item in enumerate(common) if item != batch[index])]
    return len(common)


def _beginning(core: Core) -> Hashable:
    """Equal for cores that can go at least one more step together."""
    items = core.unit.items
    return items[0] if core.may_wait and items else (core.status, *items)


class Launch:
    def __init__(self, setup: Setup, l2: L2) -> None:
        self.setup, self.options = setup, setup.options
        options, memory = setup.options, setup.memory
        self.layout, binder, self.feed = setup.prepare()
        has_polls = self.feed.has_polls
        self.checker = Checker(setup.kernel, setup.chip, self.layout, memory.origins, options, has_polls)
        self.scheduler = Scheduler(
            setup.chip,
            self.layout,
            l2,
            trace=options.trace,
            has_polls=has_polls,
            may_share=options.share_time and not options.trace,
            is_dormant=lambda index: index in self._live and self._live[index].status in _DORMANT,
        )
        self.watchdog = Watchdog(options.instruction_limit)
        self._shared = Shared(
            options,
            binder,
            memory,
            self.checker,
            Windows(),
            self.watchdog,
            Allowance(),
            self.scheduler.model.depths,
            Counter(),
            self._peer_of,
            self._threads,
        )
        self._live: dict[int, Core] = {}
        """The cores that have started and not ended, by index."""
        self._present: dict[int, Core] = {}
        """The same for all cores of the blocks that have not ended."""
        self._summaries: list[Summary] = []
        self._stuck: list[Stuck] = []
        self._groups: list[Group] = []
        self._writers: list[Group] = []
        """Groups whose batch waits for the end of the round."""
        self._unfinished: Counter[int] = Counter()
        """How many live cores each block has."""
        self._runner: Runner | None = None
        self._started = self._untimed = 0
        self._is_aborted = False
        self._grace = _GRACE
        self._checksums: dict[Core, int] = {}

    def run(self) -> Result:
        try:
            with running():
                while not self.watchdog.has_given_up and self._round():
                    pass
                return self._stop()
        except KeyboardInterrupt:
            raise Interrupted({core.actor.name: core.unit.position() for core in self._live.values()}) from None
        finally:
            for core in self._live.values():
                core.unit.code.close()

    def _round(self) -> bool:
        """False if nothing can move any more."""
        moved = self._admit()
        moved |= self._give_turns()
        writers, self._writers = self._writers, []
        for group in writers:
            self._settle(self._dispatch(group))
        moved |= self._release()
        if self.checker.gm.is_due:
            self.checker.gm.sweep()
        if self.options.progress:
            done = self._started - len(self._unfinished)
            self.options.progress(Progress(self.watchdog.instructions, done, self.layout.blocks))
        asking = [group for group in self._groups if group.status is Status.ASKING]
        if asking or self._untimed > _UNTIMED_LIMIT:
            self._untimed = 0
            moved |= self._ask_scheduler(asking, False)
            moved = moved or self._park_waits() or self._ask_scheduler(asking, True)
            self.watchdog.on_turns(self.scheduler.turns)
        return moved or self._park_waits() or self._spin_on()

    def _park_waits(self) -> bool:
        """Nothing can move, so the cores that stand at a wait which holds only a pipe must go past it."""
        waiting = [it for it in self._groups if it.status is Status.WAITING]
        waiting = [it for it in waiting if it.holding and it.holding.kind == PIPE_WAIT]
        for group in waiting:
            self._groups.remove(group)
            for part in group.split([[row] for row in range(len(group.cores))]) if group.cores[1:] else [group]:
                part.park_wait()
                self._groups.append(part)
        return bool(waiting)

    def _release(self) -> bool:
        """Run all that signals have released on parked pipes, before the scheduler can get to it."""
        moved = False
        while released := [group for group in self._groups if group.pipes.awaits_others and group.release()]:
            moved = True
            for group in released:
                if group.status is Status.HELD and (rest := group.resume()):
                    self._groups.remove(group)
                    self._settle(self._run(group, rest.items, list(rest.columns)))
        return moved

    def _admit(self) -> bool:
        count = min(self.layout.slots - len(self._unfinished), self.layout.blocks - self._started)
        if not count or self._is_aborted:
            return False
        cores = []
        for block in range(self._started, self._started + count):
            self._unfinished[block] = len(self.layout.kinds)
            for index in self.layout.block(block):
                core = Core(self.feed, self.checker, self.setup.memory, self.setup.chip.arch.cache_line)
                self._live[index] = self._present[index] = core
                self._summaries.append(core.summary)
                cores.append(core)
        self._started += count
        for rows in partition(core.actor.id.kind if self.options.share_work else core for core in cores):
            self._groups.append(Group(self._shared, [cores[row] for row in rows]))
            self.scheduler.add_log(self._groups[-1].chunk)
        return True

    def _give_turns(self) -> bool:
        """Groups that are far ahead of the scheduler wait while others can move, or their logs would fill memory."""
        groups, self._groups, ahead, moved = self._groups, [], [], False
        for group in groups:
            if self.scheduler.backlog(group.chunk) > _UNTIMED_LIMIT:
                ahead.append(group)
            else:
                moved |= self._turn(group)
        if moved:
            self._groups += ahead
            return True
        for group in ahead:
            moved |= self._turn(group)
        return moved

    def _wake(self, core: Core, group: Group) -> bool:
        if core.status is Status.WAITING and group.holding:
            if own := group.take_signal(core, group.holding, group.dispatch.number):
                core.unit.items.append(Acquired(own, group.holding.pipe))
                core.status = Status.READY
        elif core.status is Status.POLLING and core.poller.sees_change():
            core.status = Status.READY
        return core.status is Status.READY

    def _turn(self, group: Group) -> bool:
        """Let a group run for a while. Whatever it turns into goes back on the list."""
        awake = [self._wake(core, group) for core in group.cores]
        if not any(awake):
            self._groups.append(group)
            return False
        if not all(awake):
            for part in group.split(partition(awake)):
                self._turn(part)
            return True
        cores, budget = group.cores, TURN
        while True:  # a unit also stops for each value that it loads, which need not end the turn
            for core in cores:
                core.take_turn()
            items = cores[0].unit.items
            is_up = bool(items) and isinstance(items[-1], ScalarWork)
            budget -= TURN if is_up else len(items)
            groups = self._offer_common(group)
            if groups != [group] or group.status is not Status.READY or budget <= 0:
                break
            if any(core.has_polled for core in cores):
                break
        self._settle(groups)
        return True

    def _offer_common(self, group: Group) -> list[Group]:
        """Cores stay together for as long as their batches agree. One may just have stopped sooner, at a new page."""
        cores = group.cores
        items, status = cores[0].unit.items, cores[0].status
        if all(core.status is status and core.unit.items == items for core in cores):
            return self._offer(group)
        if all(core.may_wait for core in cores) and (count := _common_length([core.unit.items for core in cores])):
            width = sum(item.width for item in items[:count] if isinstance(item, Call))
            for core in cores:
                core.keep_back(count, width)
            return self._offer(group)
        return [child for part in group.split(partition(map(_beginning, cores))) for child in self._offer_common(part)]

    def _offer(self, group: Group) -> list[Group]:
        """Where cores poll, writes to GM wait for the end of the round, so that a poll's first look comes early."""
        items = group.cores[0].unit.items
        if self.feed.has_polls and any(isinstance(item, Call) and item.site.stores_gm for item in items):
            self._writers.append(group)
            return []
        return self._dispatch(group)

    def _dispatch(self, group: Group) -> list[Group]:
        """Run a group's batch, and give the groups that it has become."""
        items, columns = group.cores[0].unit.items.copy(), transpose([core.unit.late for core in group.cores])
        for core in group.cores:
            core.unit.items.clear()
            core.unit.late.clear()
        return self._run(group, items, columns)

    def _run(self, group: Group, items: Sequence[Item], columns: list[Column]) -> list[Group]:
        done: list[Group] = []
        todo: list[tuple[Group, list[Column], int]] = [(group, columns, 0)]
        while todo:
            group, columns, position = todo.pop()
            logged = group.chunk.end
            split = group.run(items, columns, position)
            self._untimed += group.chunk.end - logged
            if split:
                rest = columns[split.column :]
                for part, rows in reversed(list(zip(group.split(split.parts), split.parts, strict=True))):
                    todo.append((part, [take(column, rows) for column in rest], split.position))
            else:
                done.append(group)
        return done

    def _settle(self, groups: list[Group]) -> None:
        for group in groups:
            if group.status is Status.ENDING:
                group.finish()
            if group.status in _OVER:
                self._retire(group)
            else:
                self._groups.append(group)

    def _retire(self, group: Group) -> None:
        group.close()
        for core in group.cores:
            unit, summary, block = core.unit, core.summary, core.actor.id.block
            held = None if core.status in (Status.DONE, Status.READY, Status.POLLING) else group.holding
            summary.instructions = group.dispatch.instructions
            summary.tally = unit.tally(group.dispatch.rounds, held.site if held else None)
            if self.options.keep_state:
                summary.state = self._with_memory(CoreState(unit.registers(), {}, {}), core)
            if core.status is Status.DONE:
                self._unfinished[block] -= 1
                if not self._unfinished[block]:
                    del self._unfinished[block]
                    self._end_block(block)
                self.watchdog.on_progress()
            else:
                summary.stopped_at = held.site.statement.location if held else unit.position()
                watched = list(core.poller.watched.values()) if core.status is Status.POLLING else []
                self._stuck.append(Stuck(core.actor, group.pipes, held, watched, core.cache))
                self._is_aborted |= core.status is Status.ABORTED
            del self._live[core.actor.index]
            core.close()
        group.discard()

    def _threads(self) -> "Runner":
        from .threads import Runner

        shared = self._shared
        self._runner = self._runner or Runner(self.setup, shared.binder, self.checker, self.watchdog, shared.stdout)
        return self._runner

    def _peer_of(self, core: Core, number: int) -> Core:
        index = self.layout.peer(core.actor.index, number)
        assert index is not None  # or binding would have refused the write
        return self._present[index]

    def _end_block(self, block: int) -> None:
        for core in map(self._present.pop, self.layout.block(block)):
            # Others may have written its memory since it ended.
            if self.checker.peers.received.pop(core.actor, None) and core.summary.state:
                self._with_memory(core.summary.state, core)

    def _with_memory(self, state: CoreState, core: Core) -> CoreState:
        chip = self.setup.chip
        for space in chip.arch.cores[core.actor.id.kind].spaces:
            data, taints = core.local.get(space, 0, chip.size(space))
            state.memory[space], state.unwritten[space] = data[core.row].copy(), taints[core.row] > 0
        return state

    def _ask_scheduler(self, asking: list[Group], to_the_end: bool) -> bool:
        self.scheduler.run(to_the_end)
        answered = False
        for group in asking:
            for core in group.cores:
                pipeline = self.scheduler.catch_up(core.actor.index) if core.status is Status.ASKING else None
                if pipeline and pipeline.is_starved and group.holding:
                    self._answer(core, group.holding.effect.value)
                    answered = True
        return answered

    def _answer(self, core: Core, question: str) -> None:
        core.answer(self.scheduler.answer(core.actor.index, question))
        block = core.actor.id.block
        if question == "core" and (news := self.checker.place(block, self.scheduler.slot_of(block))):
            core.unit.items.append(Acquired(core.actor.acquire(news)))
        core.poller.forget_states()
        core.status = Status.READY

    def _spin_on(self) -> bool:
        """Nothing can move. Wake the parked loops that may yet end by themselves, by a count that no register holds."""
        woken = False
        for core in (core for group in self._groups for core in group.cores if core.status is Status.POLLING):
            checksum = zlib.crc32(core.local.used(Space.UB, core.row).tobytes())
            changed = self._checksums.get(core) != checksum
            self._checksums[core] = checksum
            self._grace -= 1
            if changed or (self.feed.is_opaque and self._grace > 0):
                core.status, woken = Status.READY, True
                core.poller.forget_states()
        return woken

    def _stop(self) -> Result:
        """Retire what is still there, and sum up."""
        is_cut_short = self.watchdog.has_given_up and bool(self._groups or self._stuck or self._admit())
        for group in self._groups:
            self._retire(group)
        self.checker.gm.sweep(final=True)
        self.scheduler.close()
        stuck = sorted(self._stuck, key=lambda it: it.core.index)
        if is_cut_short:
            outcome.report_limit(self.watchdog, stuck, self._summaries, self.checker.findings)
        elif not stuck:
            self.checker.report_flags_left()
        elif not self._is_aborted:
            deadlock.report(stuck, self.checker.signals, self.layout, self._started, self.checker.findings)
        diagnostics = outcome.diagnostics(self.setup, self.checker.findings, self._shared.binder.flags, not stuck)
        result = outcome.result(self.setup, self.feed, self.scheduler, self._summaries, diagnostics)
        result.waived, result.auto_ordered = len(self.checker.findings.waived), len(self.checker.findings.automatic)
        for op, runs in self._shared.routines.items():
            assert op.routine
            result.inner_counts.update({statement: count * runs for statement, count in op.routine.ran.items()})
        if self._runner:
            result.has_threads = True
            result.inner_counts.update(self._runner.counts)
        result.meets = self.checker.signals.spans_launch
        if self.setup.open_stream:
            result.usages = self.checker.gm.usages()
        return result
