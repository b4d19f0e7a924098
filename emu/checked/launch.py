"""One launch: gives the cores their turns until none can move."""

import gc
import traceback
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from ascemu.isa import ATOMIC_TYPE, MASK, SPACES_OF, Chip, CoreKind, Diagnostic, Kernel, Space, Statement

from ..columns import Column, partition, take, transpose
from ..cores import Layout
from ..decode.binding import Binder, Call, ModeState
from ..decode.ops import Op
from ..feeds.compiled import Compiled, Frontend, Streamed
from ..feeds.compiler import END, FILE_NAME, TURN
from ..feeds.streamed import OpenStream
from ..hazards.findings import Findings, finding, mark
from ..hazards.gm_races import LINE, STORE, WRITE, GlobalChecker, Visit
from ..hazards.polls import WriteIndex
from ..hazards.regions import Regions
from ..hazards.signals import Signals
from ..memory.gm import Allocation, GlobalMemory
from ..memory.local import LocalMemory
from ..options import INSTRUCTION_LIMIT, ISSUE_LIMIT, Options, Progress
from ..printing import Allowance
from ..result import CoreState, Interrupted, Result
from ..timing.clock import Clock
from ..timing.l2 import L2
from . import outcome
from .core import NO_REPLY, Core, Status
from .group import Group

_UNTIMED_LIMIT = 50_000
_GRACE = 5000
"""Rounds that loops whose counters cannot be seen may spin on unchanged data before that counts as a deadlock."""
_OVER = (Status.DONE, Status.STUCK, Status.ABORTED)


@contextmanager
def running() -> Iterator[None]:
    """Infinities are results here. The collector would only walk the growing logs, which hold no garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        if was_on:
            gc.enable()


def first_state(binder: Binder, options: Options, kind: CoreKind, cores: int) -> tuple[ModeState, LocalMemory]:
    memory = LocalMemory(cores)
    for space, address, data in options.preload:
        if space in SPACES_OF[kind]:
            memory.put(space, address, np.ascontiguousarray(data).reshape(-1).view(np.uint8))
    # Every other lane off, and f16 atomics on.
    return binder.mode({MASK: (1 << 128) // 3, ATOMIC_TYPE: 2} if options.dirty else {}), memory


class Launch:
    def __init__(
        self,
        kernel: Kernel,
        chip: Chip,
        memory: GlobalMemory,
        l2: L2,
        tensors: Mapping[str, Allocation],
        parameters: Mapping[str, int | float],
        blocks: int,
        options: Options,
        open_stream: OpenStream | None = None,
    ) -> None:
        self.kernel, self.chip, self.memory, self.tensors, self.options = kernel, chip, memory, tensors, options
        self.layout = Layout(kernel, blocks)
        self.binder = Binder(kernel, chip, parameters, tensors)
        self.frontend: Frontend = (
            Streamed(self.binder, open_stream)
            if open_stream
            else Compiled(self.binder, self.layout, chip, limit=options.instruction_limit)
        )
        self.has_polls = self.frontend.has_polls
        self.cores: list[Core] = []
        self.findings = Findings(options.waive)
        self.regions, self.checker, self.writes = Regions(), GlobalChecker(self.findings), WriteIndex()
        self.signals = Signals(self.layout, self.cores, self.findings)
        self.clock = Clock(chip, self.layout, l2, options.trace, self.has_polls)
        self.clock.may_share = options.share_time and not options.trace
        self.clock.is_dormant = lambda core: self.cores[core].status is Status.POLLING
        self.left_set: list[tuple[Statement, Diagnostic, Sequence[Core]]] = []
        self.instructions = self.untimed = self.started = 0
        self.has_polled = False
        self._groups: list[Group] = []
        self.stuck: list[Core] = []
        self._unfinished: Counter[int] = Counter()
        self._writers: list[Group] = []
        self._stdout = Allowance()
        self.is_aborted = False
        self._grace = _GRACE
        self._checksums: dict[Core, int] = {}

    # What groups and cores call.

    def visit(self, tensor: Allocation, visit: Visit) -> None:
        self.checker.log(tensor, visit)
        if visit.kind >= WRITE:
            if self.has_polls and visit.kind != STORE:
                self.writes.add(tensor, visit)
            if tensor.role == "input" and visit.kind != LINE:
                at = mark(visit.op.site.statement, operand=visit.op.in_gm[0].operand)
                help = "the caller's array is left as it was; declare the tensor .inout to get the result"
                describe = partial(
                    finding, "input-written", f"{tensor.name} is an input, but is written", at, help=help
                )
                self.findings.add("input-written", (visit.op.site.statement,), visit.cores, describe)

    def on_undefined_store(self, core: Core, op: Op, tensor: Allocation, mark: int) -> None:
        tensor.undefined_by = op.site.statement
        if tensor.role in ("output", "inout"):
            core.report_undefined(op.site.statement, mark, f"the output {tensor.name}", op.in_gm[0].operand)

    def print(self, core: Core, text: str) -> None:
        if (kept := self._stdout.take(text)) is not None:
            core.printed.append(kept)

    # Turns.

    def run(self) -> Result:
        try:
            with running():
                self._schedule()
                return outcome.collect(self, limit=self._stop())
        except KeyboardInterrupt as interrupt:
            for frame, line in traceback.walk_tb(interrupt.__traceback__):
                if frame.f_code.co_filename == FILE_NAME:
                    frame.f_locals["core"].interrupted_at = line
            raise Interrupted({core.name: self.frontend.position(core) for core in self._live()}) from None
        finally:
            for core in self._live():
                core.code.close()

    def _live(self) -> list[Core]:
        return [core for core in self.cores if core.code]

    def _passed_limit(self) -> str:
        limit = self.options.instruction_limit
        if self.instructions > limit:
            return f"{limit:,} instructions"
        if limit <= INSTRUCTION_LIMIT and any(group.number > ISSUE_LIMIT for group in self._groups):
            return f"{ISSUE_LIMIT:,} instructions on one core, not counting scalar arithmetic"
        return ""

    def _schedule(self) -> None:
        while not self._passed_limit():
            moved = self._admit()
            moved |= self._give_turns()
            writers, self._writers = self._writers, []
            for group in writers:
                self._settle(self._dispatch(group))
            if self.checker.is_due:
                self.checker.sweep()
            if self.options.progress:
                done = self.started - len(self._unfinished)
                self.options.progress(Progress(self.instructions, done, self.layout.blocks))
            asking = [group for group in self._groups if group.cores[0].status is Status.ASKING]
            if asking or self.untimed > _UNTIMED_LIMIT:
                self.untimed = 0
                moved |= self._ask_clock(asking, False) or (not moved and self._ask_clock(asking, True))
            if not moved and not self._spin_on():
                return

    def _give_turns(self) -> bool:
        """Groups that are far ahead of the clock wait while others can move, or their logs would fill the memory."""
        groups, self._groups, ahead, moved = self._groups, [], [], False
        for group in groups:
            if self.clock.backlog(group.chunk) > _UNTIMED_LIMIT:
                ahead.append(group)
            else:
                moved |= self._turn(group)
        if moved:
            self._groups += ahead
            return True
        for group in ahead:
            moved |= self._turn(group)
        return moved

    def _admit(self) -> bool:
        count = min(self.clock.slots - len(self._unfinished), self.layout.blocks - self.started)
        if not count or self.is_aborted:
            return False
        first = len(self.cores)
        for block in range(self.started, self.started + count):
            self._unfinished[block] = len(self.layout.kinds)
            self.cores += [Core(self, index, self.layout.id(index)) for index in self.layout.block(block)]
        self.started += count
        cores = self.cores[first:]
        for rows in partition(core.id.kind if self.options.share_work else core for core in cores):
            members = [cores[row] for row in rows]
            group = Group(self, members, *first_state(self.binder, self.options, members[0].id.kind, len(members)))
            self._groups.append(group)
            self.clock.add_log(group.chunk)
            for core in members:
                core.code = self.frontend.start(core)
        return True

    def _wake(self, core: Core) -> bool:
        if core.status is Status.WAITING:
            assert core.group
            is_ready = self.signals.take(core, core.group.holding.effect.id)
        else:
            is_ready = core.status is Status.READY or (core.status is Status.POLLING and core.sees_change())
        if is_ready:
            core.status = Status.READY
        return is_ready

    def _turn(self, group: Group) -> bool:
        """Let a group run for a while. Whatever it turns into goes back on the list."""
        awake = [self._wake(core) for core in group.cores]
        if not any(awake):
            self._groups.append(group)
            return False
        if not all(awake):
            for part in group.split(partition(awake)):
                self._turn(part)
            return True
        self.has_polled, budget = False, TURN
        while True:
            cores = group.cores
            for core in cores:
                reply, core.reply = core.reply, NO_REPLY
                if core.code.send(reply) == END:
                    core.status = Status.ENDING
            log, status = cores[0].log, cores[0].status
            budget -= TURN if log and log[-1].__class__ is int else len(log)  # a count comes last when the turn is up
            if all(core.status is status and core.log == log for core in cores):
                groups = self._offer(group)
            else:
                parts = partition((core.status, *core.log) for core in cores)
                groups = [child for part in group.split(parts) for child in self._offer(part)]
            if groups != [group] or cores[0].status is not Status.READY or budget <= 0 or self.has_polled:
                break
        self._settle(groups)
        return True

    def _offer(self, group: Group) -> list[Group]:
        """Where cores poll, writes to GM wait for the end of the round, so that a poll's first look comes early."""
        if self.has_polls and any(item.__class__ is Call and item.site.stores_gm for item in group.cores[0].log):
            self._writers.append(group)
            return []
        return self._dispatch(group)

    def _settle(self, groups: list[Group]) -> None:
        for child in groups:
            if child.cores[0].status is Status.ENDING:
                child.finish()
            if child.cores[0].status in _OVER:
                self._retire(child)
            else:
                self._groups.append(child)

    def _dispatch(self, group: Group) -> list[Group]:
        log, columns = group.cores[0].log.copy(), transpose([core.late for core in group.cores])
        for core in group.cores:
            core.log.clear()
            core.late.clear()
        done: list[Group] = []
        todo: list[tuple[Group, list[Column], int]] = [(group, columns, 0)]
        while todo:
            group, columns, position = todo.pop()
            if split := group.run(log, columns, position):
                rest = columns[split.column :]
                for part, rows in reversed(list(zip(group.split(split.parts), split.parts, strict=True))):
                    todo.append((part, [take(column, rows) for column in rest], split.position))
            else:
                done.append(group)
        return done

    def _retire(self, group: Group) -> None:
        group.close()
        for row, core in enumerate(group.cores):
            core.instructions, core.counts = group.instructions, self.frontend.progress(core)
            if self.options.keep_state:
                core.state = self._state(core, group.memory, row)
            if core.status is Status.DONE:
                core.release()
                self._unfinished[core.id.block] -= 1
                if not self._unfinished[core.id.block]:
                    del self._unfinished[core.id.block]
            else:
                held = core.status is not Status.READY and core.status is not Status.POLLING and group.holding
                core.stopped_at = held.site.statement.location if held else self.frontend.position(core)
                self.stuck.append(core)
                self.is_aborted |= core.status is Status.ABORTED
            core.code.close()
            core.code = None
        if group.cores[0].status is Status.DONE:
            group.discard()

    def _state(self, core: Core, memory: LocalMemory, row: int) -> CoreState:
        whole = {space: memory.get(space, 0, self.chip.size(space)) for space in SPACES_OF[core.id.kind]}
        data = {space: both[0][row].copy() for space, both in whole.items()}
        return CoreState(
            self.frontend.registers(core), data, {space: both[1][row] > 0 for space, both in whole.items()}
        )

    def _ask_clock(self, asking: list[Group], to_the_end: bool) -> bool:
        self.clock.run(to_the_end)
        answered = False
        for group in asking:
            for core in group.cores:
                pipeline = self.clock.catch_up(core.index) if core.status is Status.ASKING else None
                if pipeline and pipeline.is_starved:
                    core.answer(self.clock.answer(core.index, group.holding.effect.value))
                    core.rounds.clear()
                    core.status, answered = Status.READY, True
        return answered

    def _spin_on(self) -> bool:
        """Nothing can move. Wake the parked loops that may yet end by themselves, by a count that no register holds."""
        woken = False
        for group in self._groups:
            for row, core in enumerate(group.cores):
                if core.status is Status.POLLING:
                    checksum = zlib.crc32(group.memory.data[Space.UB][row]) if Space.UB in group.memory.data else 0
                    changed = self._checksums.get(core) != checksum
                    self._checksums[core] = checksum
                    self._grace -= 1
                    if changed or (self.frontend.is_opaque and self._grace > 0):
                        core.status, woken = Status.READY, True
                        core.rounds.clear()  # so that it runs a whole round
        return woken

    def _stop(self) -> str:
        """Retire what is still there. If that could have gone on, give the limit that it met."""
        limit = self._passed_limit()
        limit = limit if limit and (self._groups or self._admit()) else ""
        for group in self._groups:
            self._retire(group)
        self.checker.sweep(final=True)
        self.clock.close()
        return limit
