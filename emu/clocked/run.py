"""A run that the scheduler drives, one instruction at a time: each reads at its start and writes at its end.

Memory is then at every cycle what the chip's could be, races included. Replays and the debugger stand on this. It
checks nothing; findings come from the checked driver. An instruction on its way is a `Task`, and the run is a series
of `Happening`s.
"""

import heapq
import random
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import Any

from ascemu.isa import PIPES, Exchange, Load, Pipe, Space, routines

from ..data.mover import Windows
from ..data.peers import Home
from ..decode.binding import Call
from ..decode.log import Entry
from ..decode.ops import (
    ACCESS,
    FULL_DRAIN,
    IDLE,
    PIPE_WAIT,
    PRINT,
    QUERY,
    SET,
    SIGNAL,
    STOP,
    WAIT,
    WAIT_SIGNAL,
    WORK,
    Op,
    S,
    is_automatic,
)
from ..feeds.feed import END, Reply, ScalarWork
from ..options import Allowance
from ..rendezvous import Rendezvous
from ..setup import Setup
from ..timeline import Event, Timeline
from ..timing.l2 import L2
from ..timing.recorder import Recorder
from ..timing.scheduler import Scheduler
from . import scalar
from .core import ClockedCore
from .flight import Caller, Dump, Task
from .happening import Happening

KEPT = 256
"""Cores that keep their memories once they have ended: the latest to do so."""


class _Syncs(Recorder):
    """The scheduler tells only a recorder when a flag or a barrier passes. This one keeps no timeline."""

    def __init__(self, run: "ClockedRun", core: int) -> None:
        super().__init__(Timeline(), 0, core, None)
        self.run, self.scrap = run, Event("", core, Pipe.S, None, 0, 0, 0, 0, 0, None)

    def on_dispatch(self, *given: Any, **named: Any) -> Event:
        return self.scrap

    on_pipe = on_dispatch

    def on_handing_over(self, entry: Entry, pipe: int, time: float) -> None:
        pass

    def on_sync(self, entry: Entry, pipe: int, start: float, free: float, end: float, source: Event | None) -> Event:
        self.run.schedule(self.run.cores[self.core].queues[pipe].popleft(), start, end)
        return self.scrap


class ClockedRun:
    """A seed other than 0 delays ops at random, as other traffic would."""

    def __init__(self, setup: Setup, seed: int = 0) -> None:
        self.setup, self.memory, chip = setup, setup.memory, setup.chip
        self.layout, self.binder, self.feed = setup.prepare(stepping=True)
        l2 = L2(int(chip["memory.l2"]), chip.arch.l2_line)
        l2.cover(self.memory.end)
        if setup.options.warm_l2:
            # Nothing says which tensors a stream will write, so they start clean, as in its normal run.
            for tensor in self.memory.allocations if setup.open_stream else setup.tensors.values():
                l2.warm(tensor, tensor.role != "input" and not setup.open_stream)
        self.scheduler = Scheduler(chip, self.layout, l2, observer=self)
        self._windows = Windows()
        self.meetings: Rendezvous[None] = Rendezvous(self.layout)
        self.cores: list[ClockedCore] = []
        self.time = 0.0
        self.instructions = 0
        self._in_flight: list[tuple[float, int, Task]] = []
        """A heap, by the time of completion."""
        self._forwarding: dict[Task, None] = {}
        self._news: deque[Happening] = deque()
        self._ended: deque[ClockedCore] = deque()
        self._random = random.Random(seed) if seed else None
        self._begun: Any = None
        self._serial, self._stdout = 0, Allowance()
        self._is_aborted = False
        for _ in range(self.layout.slots):
            self._add_block()

    def finish(self, limit: int) -> bool:
        """Run to the end, or for about so many instructions. False if it was stopped."""
        try:
            return all(self.instructions <= limit for _ in self.happenings())
        finally:
            for core in self.cores:
                core.unit.code.close()

    def happenings(self) -> Iterator[Happening]:
        """The same ones in every run, however long the caller pauses between them."""
        scheduler, news, in_flight = self.scheduler, self._news, self._in_flight
        while True:
            while news:
                yield news.popleft()
            scheduler.run(until=-1)  # settles what needs no turn
            time = min(scheduler.next_time, in_flight[0][0] if in_flight else inf)
            if time == inf:
                break
            yield from self._reach(time)
            if in_flight and in_flight[0][0] <= time:
                self._complete(heapq.heappop(in_flight)[2])
                continue
            if scheduler.next_block * len(self.layout.kinds) == len(self.cores) < self.layout.size:
                if self._is_aborted:
                    scheduler.next_block = self.layout.blocks
                else:
                    self._add_block()
            if (pipeline := scheduler.run(until=time)) is None or news or (in_flight and in_flight[0][0] <= time):
                continue  # the scheduler offers a core again until it has been fed
            core = self.cores[pipeline.cores[0]]
            if not core.is_started:
                core.is_started, pipeline.recorder = True, _Syncs(self, core.index)
            if self._awaits_automatic(core):
                core.chunk = core.chunk.append([core.index], [Entry(FULL_DRAIN)])
                core.drained_at = core.dispatch.number
                continue
            last, core.last = core.last, None
            reply = self._answer(core, last) if core.pc is None else None
            if last and last.queue == S:
                last.end = self.time
                self._complete(last)
            if core.pc is None:
                self._resume(core, reply)
            elif core.pc != END:
                while news:
                    yield news.popleft()
                yield Happening("statement", core.index, pc=core.pc)
                core.steps += 1
                self._resume(core, None)
            else:
                self._end(core)
        yield from self._reach(max([scheduler.end, *(pipeline.end for pipeline in scheduler.pipelines.values())]))
        for core in self.cores:
            self._print(core, even_unfinished=True)
        yield from news
        yield Happening("over")

    def _reach(self, time: float) -> Iterator[Happening]:
        if round(time) > round(self.time):
            yield Happening("tick", cycle=round(time))
        self.time = max(self.time, time)

    def _awaits_automatic(self, core: ClockedCore) -> bool:
        """Whether a scalar access comes next that the vendor's compiler may hold back. It waits for all pipes."""
        if not core.unit.nears_access or core.drained_at == core.dispatch.number:
            return False
        ordered = (
            task for task in core.open if task.statement.auto_sync and (task.pipe, Pipe.S) in core.spec.automatic
        )
        if core.unit.peeks_at is Space.GM:  # as for the tiling data, which must not hold up a kernel and hide its races
            return any(write.space is Space.GM for task in ordered for write in task.entry.op.writes)
        return any(ordered)

    def _add_block(self) -> None:
        for index in self.layout.block(len(self.cores) // len(self.layout.kinds)):
            self.cores.append(
                ClockedCore(index, self.layout.id(index), self.setup, self.binder, self.feed, self._windows)
            )
            self.cores[-1].mover.find_peer = partial(self._find_peer, index)
            self.scheduler.add_log(self.cores[-1].chunk)

    def _find_peer(self, index: int, row: int, number: int) -> Home:
        peer = self.cores[self.owner_of(index, number)]
        return Home(peer.memory, 0, peer.stale)

    def owner_of(self, index: int, peer: int | None) -> int:
        """The core in whose memory some bytes lie that a core touches."""
        owner = index if peer is None else self.layout.peer(index, peer)
        assert owner is not None  # or binding would have refused the write
        return owner

    def _end(self, core: ClockedCore) -> None:
        if not core.is_ending:
            core.is_ending, core.chunk = True, core.chunk.append([core.index], [Entry(FULL_DRAIN)])
            return
        if not core.trap:
            self._news += scalar.write_back(core, None)
        core.is_done, core.chunk = True, core.chunk.append([core.index], [], is_last=True)
        self._news.append(Happening("end", core.index))
        self._ended.append(core)
        if len(self._ended) > KEPT:
            old = self._ended.popleft()
            old.is_forgotten, old.memory.data, old.memory.taints, old.memory.views = True, {}, {}, {}

    # Dispatch.

    def _resume(self, core: ClockedCore, reply: Reply | None) -> None:
        unit, dispatch, entries = core.unit, core.dispatch, []
        core.pc, counted = unit.code.send(reply), dispatch.instructions
        for item in unit.items:
            if isinstance(item, Call):
                core.scalar_cycles = 0
                core.stale.renew(item.renewed, dispatch.number + 1, bool(core.open))
                entries += self._dispatch(core, dispatch.decode(item, unit.late.copy()))
            elif isinstance(item, ScalarWork) and item.cycles:
                core.scalar_cycles = item.cycles
                dispatch.count(item)
                entries.append(Entry(IDLE, lead=dispatch.take_lead()))
        unit.items.clear()
        unit.late.clear()
        self.instructions += dispatch.instructions - counted
        core.chunk = core.chunk.append([core.index], entries)

    def _dispatch(self, core: ClockedCore, entry: Entry) -> list[Entry]:
        mode = core.dispatch.mode.values
        if entry.op.in_gm:
            core.dispatch.locate(entry)
        entries = [entry, *core.dispatch.commit(entry)]
        tasks = [Task(core, each, mode, self.time) for each in entries]
        if entry.op.threads:
            from .threads import ThreadsTask  # only some chips have threads

            tasks[0] = ThreadsTask(core, entry, self.time)
        task, op = tasks[0], entry.op
        core.last = task
        if issubclass(op.site.statement.form, routines.VectorRoutine):
            task.caller = Caller(core.unit.registers(), core.unit.callers())
            if op.effect is None:
                self._announce(task)
        if op.kind == ACCESS and core.stale.leases:
            core.stale.run(entry, core.memory)
        if op.kind == ACCESS and not isinstance(op.effect, Load | Exchange):
            self._news += scalar.store(core, task, self.memory.origins)
        elif op.kind == PRINT:
            earlier = {other for other in core.open if other.entry.op.kind == WORK and not self._has_landed(other)}
            core.unprinted.append(Dump(task, earlier) if op.reads else op.effect.render(*entry.late))
            self._print(core)
        elif op.kind == STOP:
            self._abort(core, task, op.effect.render(*entry.late))
        for each in tasks:
            core.open[each] = None
            if each.queue == S:
                each.start = self.time
            else:
                core.queues[each.queue].append(each)
        return entries

    def _abort(self, core: ClockedCore, task: Task, text: str) -> None:
        core.pc, core.trap, self._is_aborted = END, task, True
        self._news.append(Happening("trap", core.index, task, text=text))

    def _print(self, core: ClockedCore, even_unfinished: bool = False) -> None:
        while core.unprinted and (even_unfinished or not getattr(core.unprinted[0], "earlier", None)):
            if (text := self._stdout.take(str(core.unprinted.popleft()))) is not None:
                core.printed.append(text)
                self._news.append(Happening("print", core.index, text=text))

    def _answer(self, core: ClockedCore, task: Task | None) -> Reply:
        if task is None:
            return Reply()
        op = task.entry.op
        if op.kind == QUERY:
            known = op.effect.value
            return Reply(self.scheduler.answer(core.index, known) if isinstance(known, str) else known)
        if isinstance(op.effect, Exchange):
            found, news = scalar.exchange(task, self.memory.origins)
            self._news += news
            return Reply(found)
        return Reply(scalar.load(core, task, self.memory.origins)) if isinstance(op.effect, Load) else Reply()

    def _announce(self, function: Task) -> None:
        self._news.append(Happening("function", function.core, function, memory=function.owner.memory.copy()))

    # What the scheduler calls.

    def delay(self) -> float:
        return self._random.choice((0, 0, 0, 30, 300, 1500)) * self._random.random() if self._random else 0

    def begin(self, index: int, op: Op, time: float) -> Op:
        core = self.cores[index]
        task = self._begun = core.queues[op.queue].popleft()
        forwards = PIPES[op.pipe] in core.spec.forwarding
        if forwards or op.unit_flag:  # such results are there at once for what may follow them
            self._forward(core, lambda earlier: earlier.drains or bool(earlier.unit_flag and op.unit_flag))
        if op.site.statement.auto_sync:
            for earlier in core.open:
                if is_automatic(earlier.entry.op, op):
                    earlier.land()
        entry = task.entry
        while entry.op.is_dependent:
            core.stale.run(entry, core.memory)
            entry.op = self.binder.resolve(entry.op, core.mover.decide(entry.op)[0])
        if core.stale.leases:
            core.stale.run(entry, core.memory)
        task.start = time
        if task.caller:
            self._announce(task)
        if core.trap and task.number > core.trap.number:
            entry.op = entry.op.skipped()  # dispatch had run ahead of threads that aborted
        elif entry.op.threads:
            self._run_threads(core, task)
        else:
            task.compute()
        if forwards:
            self._forwarding[task] = None
        return entry.op

    def _run_threads(self, core: ClockedCore, task: Task) -> None:
        from .threads import ThreadsTask

        assert isinstance(task, ThreadsTask)
        fault = task.run(self.setup, self.binder, core.unprinted.append)
        self._print(core)
        if fault:
            at = (fault.statement or task.statement).location
            self._abort(core, task, f"{fault.message}, at line {at.line}")

    def complete(self, time: float) -> float:
        time += self.delay()
        self.schedule(self._begun, self._begun.start, time)
        return time

    def schedule(self, task: Task, start: float, end: float) -> None:
        task.start, task.end = start, end
        self._serial += 1
        heapq.heappush(self._in_flight, (end, self._serial, task))

    # Completion.

    def _has_landed(self, task: Task) -> bool:
        """For work that is not complete."""
        forwards = task.pipe in self.cores[task.core].spec.forwarding
        return forwards and task.start is not None and task not in self._forwarding

    def _forward(self, core: ClockedCore, is_due: Callable[[Op], bool]) -> None:
        own = [task for task in self._forwarding if task.owner is core]
        last = max((task.number for task in own if is_due(task.entry.op)), default=0)
        for task in own:
            if task.number <= last:
                self._land(core, task)

    def _land(self, core: ClockedCore, task: Task) -> None:
        self._forwarding.pop(task, None)
        task.land()
        self._news += [Happening("write", self.owner_of(task.core, touch.peer), task, touch) for touch in task.writes]
        for dump in core.unprinted:
            if isinstance(dump, Dump):
                dump.collect(task)
        self._print(core)

    def _complete(self, task: Task) -> None:
        core, op = self.cores[task.core], task.entry.op
        if op.kind == WORK and not self._has_landed(task):
            self._land(core, task)
        elif op.kind in (SET, WAIT):
            core.flags[op.effect.flag] += 1 if op.kind == SET else -1
        elif op.kind in (WAIT_SIGNAL, PIPE_WAIT):
            core.signals[op.effect.counter] -= 1
        elif op.kind == SIGNAL:
            for receiver in self.meetings.send(core.index, op.effect, None)[0]:
                self.cores[receiver].signals[self.meetings.counter(core.index, op.effect)] += 1
        task.is_done = True
        del core.open[task]
        self._news.append(Happening("done", core.index, task))
