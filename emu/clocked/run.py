"""A run that the clock drives, one instruction at a time: each op reads when it starts and writes when it completes.

Memory is then at every cycle what the chip's could be, races included. Replays and the debugger stand on this.
It checks nothing; findings come from a normal run.
"""

import heapq
import random
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from ascemu.isa import PIPES, Chip, Fault, Flag, Flush, Kernel, Load, Pipe, Setting, Space

from ..checked.launch import first_state
from ..cores import Layout, Rendezvous
from ..data import elements
from ..data.mover import Mover
from ..decode.binding import Binder, Call, Site, skipped
from ..decode.bounds import locate
from ..decode.log import Chunk, Entry
from ..decode.ops import (
    ACCESS,
    DRAIN,
    IDLE,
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
    due_sets,
    marker,
)
from ..feeds.compiled import Compiled
from ..feeds.compiler import END, split_count
from ..hazards.clocks import ZERO, Moment
from ..memory.cache import Cache
from ..memory.gm import BASE, LINE, Allocation, GlobalMemory, plain
from ..options import Options
from ..printing import Allowance
from ..timeline import Event, Timeline
from ..timing.clock import Clock
from ..timing.l2 import L2
from ..timing.recorder import Recorder
from .flight import Dump, Task, Touch

KEPT = 256
"""Cores that keep their memories once they have ended: the latest to do so."""
_NOWHERE: Any = Moment(None, S, 0, ZERO)  # type: ignore[arg-type]
_NEVER = float("inf")


class Happening(NamedTuple):
    """One step of a run. `kind` is one of:

    - `tick`: the cycle is over, and nothing more happens until `cycle`.
    - `statement`: the core is about to run the statement at `pc`.
    - `write`: `touch` has just been written by `task`.
    - `done`: `task` has completed.
    - `print`, `trap`: the core has printed `text`, or has aborted with it.
    - `end`: the core has drained after its last line.
    - `over`: nothing can move any more, whether or not all cores have ended. It comes last.
    """

    kind: Literal["tick", "statement", "write", "done", "print", "trap", "end", "over"]
    core: int = -1
    task: Task | None = None
    touch: Touch | None = None
    text: str = ""
    cycle: int = 0
    pc: int = -1


class _Clock(Clock):
    @property
    def next_time(self) -> float:
        return self._heap[0][0] if self._heap else _NEVER


class _Syncs(Recorder):
    """The clock tells only a recorder when a flag or a barrier passes. This one keeps no timeline."""

    def __init__(self, run: "ClockedRun", core: int) -> None:
        super().__init__(Timeline(), 0, core, None)
        self.run, self.scrap = run, Event("", core, Pipe.S, None, 0, 0, 0, 0, 0, None)

    def on_dispatch(self, *given: Any, **named: Any) -> Event:
        return self.scrap

    on_pipe = on_dispatch

    def on_sync(self, queued: Any, pipe: int, start: float, free: float, end: float, source: Event | None) -> Event:
        self.run.schedule(self.run.cores[self.core].queues[pipe].popleft(), start, end)
        return self.scrap


class ClockedCore:
    def __init__(self, run: "ClockedRun", index: int) -> None:
        self.index, self.id = index, run.layout.id(index)
        self.name = self.id.name
        self.mode, self.memory = first_state(run.binder, run.options, self.id.kind, 1)
        self.mover = Mover(self.memory, run.memory.origins, lambda *_: None, False)
        self.cache = Cache()
        self.log: list[Any] = []
        self.late: list[int] = []
        self.printed: list[str] = []
        self.unprinted: deque[str | Dump] = deque()
        """A dump that waits for earlier writes, and whatever was printed after it."""
        self.setters: dict[Setting, Op] = {}
        self.deferred: list[Op] = []
        self.chunk = Chunk([index], [])
        self.number = self.steps = 0
        """How many ops it has dispatched, and how many statements it has run."""
        self.queues: list[deque[Task]] = [deque() for _ in PIPES]
        """The tasks whose start the clock has yet to settle."""
        self.open: dict[Task, None] = {}
        """All that have not completed, in dispatch order."""
        self.last: Task | None = None
        """What the last statement dispatched, until the next one is due."""
        self.trap: Task | None = None
        self.cached: dict[int, Task] = {}
        """The stores that are still in the scalar cache, by their address."""
        self.flags: Counter[Flag] = Counter()
        self.signals: Counter[int] = Counter()
        self.is_started = self.is_ending = self.is_done = self.is_forgotten = False
        self.program = run.frontend.programs[self.id.kind]
        self.code = run.frontend.start(self)
        self.pc: int | None = next(self.code)
        """The statement that it runs next; None while it waits for a value, and `END` after its last."""
        self.stack: list[int] = self.variable("stack")

    def variable(self, name: str) -> Any:
        """One of its compiled code's; a register that the code never uses is 0."""
        code: Any = self.code
        return code.gi_frame.f_locals.get(name, 0)

    @staticmethod
    def fail(site: Site, message: str, result: int = 0) -> int:
        return result


class ClockedRun:
    """A seed other than 0 delays ops at random, as other traffic would."""

    def __init__(
        self,
        kernel: Kernel,
        chip: Chip,
        memory: GlobalMemory,
        tensors: Mapping[str, Allocation],
        parameters: Mapping[str, int | float],
        blocks: int,
        options: Options,
        seed: int = 0,
    ) -> None:
        self.memory, self.options = memory, options
        self.layout, self.binder = Layout(kernel, blocks), Binder(kernel, chip, parameters, tensors)
        self.frontend = Compiled(self.binder, self.layout, chip, stepping=True)
        l2 = L2(int(chip["memory.l2"]))
        l2.cover((memory.end - BASE) // LINE)
        for tensor in tensors.values() if options.warm_l2 else ():
            l2.warm(*tensor.lines, tensor.role != "input")
        self.clock = _Clock(chip, self.layout, l2)
        self.clock.observer = self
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
        for _ in range(self.clock.slots):
            self._add_block()

    def finish(self, limit: int) -> None:
        """Run to the end, or for about so many instructions."""
        for _ in self.happenings():
            if self.instructions > limit:
                return

    def happenings(self) -> Iterator[Happening]:
        """The same ones in every run, however long the caller pauses between them."""
        clock, news, in_flight = self.clock, self._news, self._in_flight
        while True:
            while news:
                yield news.popleft()
            clock.run(until=-1)  # settles what needs no turn
            time = min(clock.next_time, in_flight[0][0] if in_flight else _NEVER)
            if time == _NEVER:
                break
            yield from self._reach(time)
            if in_flight and in_flight[0][0] <= time:
                self._complete(heapq.heappop(in_flight)[2])
                continue
            if clock.next_block * len(self.layout.kinds) == len(self.cores) < self.layout.size:
                if self._is_aborted:
                    clock.next_block = self.layout.blocks
                else:
                    self._add_block()
            if (pipeline := clock.run(until=time)) is None or news or (in_flight and in_flight[0][0] <= time):
                continue  # the clock offers a core again until it has been fed
            core = self.cores[pipeline.cores[0]]
            if not core.is_started:
                core.is_started, pipeline.recorder = True, _Syncs(self, core.index)
            last, core.last = core.last, None
            reply = self._answer(last) if core.pc is None else None
            if last and last.op.queue == S:
                last.end = self.time
                self._complete(last)
            if core.pc is None:
                self._resume(core, reply)
            elif core.pc != END:
                while news:
                    yield news.popleft()
                yield Happening("statement", core.index, pc=core.pc)
                core.steps += 1
                self.instructions += core.program.sites[core.pc].is_timed
                self._resume(core, None)
            else:
                self._end(core)
        yield from self._reach(max([clock.end, *(pipeline.end for pipeline in clock.pipelines.values())]))
        for core in self.cores:
            self._print(core, even_unfinished=True)
        yield from news
        yield Happening("over")

    def _reach(self, time: float) -> Iterator[Happening]:
        if round(time) > round(self.time):
            yield Happening("tick", cycle=round(time))
        self.time = max(self.time, time)

    def _add_block(self) -> None:
        for index in self.layout.block(len(self.cores) // len(self.layout.kinds)):
            self.cores.append(ClockedCore(self, index))
            self.clock.add_log(self.cores[-1].chunk)

    def _end(self, core: ClockedCore) -> None:
        if not core.is_ending:
            core.is_ending, core.chunk = True, core.chunk.append([core.index], [(marker(DRAIN), (), 0, 0)])
            return
        if not core.trap:
            self._write_back(core, None)
        core.is_done, core.chunk = True, core.chunk.append([core.index], [], is_last=True)
        self._news.append(Happening("end", core.index))
        self._ended.append(core)
        if len(self._ended) > KEPT:
            old = self._ended.popleft()
            old.is_forgotten, old.memory.data, old.memory.marks, old.memory.views = True, {}, {}, {}

    # Dispatch.

    def _resume(self, core: ClockedCore, reply: Any) -> None:
        core.pc = core.code.send(reply)
        entries: list[Entry] = []
        for item in core.log:
            if isinstance(item, Call):
                entries += self._dispatch(core, item.ops.get(core.mode) or item.bind(core.mode), core.late.copy())
            elif item:
                entries.append((IDLE, (), split_count(item)[1], 0))
        core.log.clear()
        core.late.clear()
        core.chunk = core.chunk.append([core.index], entries)

    def _dispatch(self, core: ClockedCore, op: Op, late: list[int]) -> list[Entry]:
        core.number += 1
        address = late[op.site.gm_column] if op.in_gm else 0
        found = locate(op, address, self.memory) if op.in_gm else None
        tensor, offset = (found, plain(address) - found.address) if isinstance(found, Allocation) else (None, 0)
        if op.is_deferred:
            core.deferred.append(op)
        if op.is_deferred or isinstance(found, Fault):
            op = skipped(op.site, op.form)
        task = core.last = Task(core, op, late, tensor, offset, self.time)
        tasks = [task]
        if op.changes_mode:
            core.mode = op.next_mode.get(core.mode) or self.binder.after(op, core.mode)
            core.setters.update(dict.fromkeys(op.effect.changes, op))
        if op.kind == WORK and core.deferred:
            tasks += [Task(core, early, (), None, 0, self.time) for early in due_sets(core.deferred, op)]
        elif op.kind == ACCESS and not isinstance(op.effect, Load):
            self._store(task)
        elif op.kind == PRINT:
            earlier = {other for other in core.open if other.op.kind == WORK and not self._has_landed(other)}
            core.unprinted.append(Dump(task, earlier) if op.reads else op.effect.render(*late))
            self._print(core)
        elif op.kind == STOP:
            core.pc, core.trap, self._is_aborted = END, task, True
            self._news.append(Happening("trap", core.index, task, text=op.effect.render(*late)))
        for each in tasks:
            core.open[each] = None
            if each.op.queue == S:
                each.start = self.time
            else:
                core.queues[each.op.queue].append(each)
        return [(each.op, each.late, 0, core.number) for each in tasks]

    def _print(self, core: ClockedCore, even_unfinished: bool = False) -> None:
        while core.unprinted and (even_unfinished or not getattr(core.unprinted[0], "earlier", None)):
            if (text := self._stdout.take(str(core.unprinted.popleft()))) is not None:
                core.printed.append(text)
                self._news.append(Happening("print", core.index, text=text))

    def _answer(self, task: Task | None) -> tuple[int, None, None]:
        value = 0
        if task and task.op.kind == QUERY:
            known = task.op.effect.value
            value = self.clock.answer(task.core, known) if isinstance(known, str) else known
        elif task and isinstance(task.op.effect, Load):
            op, tensor, origins = task.op, task.tensor, self.memory.origins
            if tensor:
                line = task.owner.cache.line(tensor, task.offset, _NOWHERE) if op.effect.cached else None
                value = elements.load_global(op, tensor, task.offset, line, origins)[0]
            else:
                value = elements.load_local(op, task.owner.memory, origins)[0][0]
        return value, None, None

    def _store(self, task: Task) -> None:
        core, op, tensor, offset = task.owner, task.op, task.tensor, task.offset
        if isinstance(op.effect, Flush):
            self._write_back(core, None if op.effect.entire else plain(task.late[op.site.gm_column]))
            return
        value = task.late[op.site.data_column]
        line = core.cache.line(tensor, offset, _NOWHERE) if tensor and op.effect.cached else None
        if tensor:
            elements.store_global(op, tensor, offset, line, value, 0, self.memory.origins)
        else:
            elements.store_local(op, core.memory, [value], 0)
        if tensor and line:
            line.stores[op] = _NOWHERE, offset
            core.cached.pop(tensor.address + offset, None)
            core.cached[tensor.address + offset] = task
        else:
            self._tell(task)

    def _write_back(self, core: ClockedCore, address: int | None) -> None:
        for line in core.cache.drop(address, _NOWHERE):
            start = line.tensor.address + line.offset
            stores = [core.cached.pop(at) for at in list(core.cached) if 0 <= at - start < len(line.data)]
            # The whole line goes back, over whatever others have written there since it was read.
            whole = Touch(Space.GM, line.tensor.name, np.array([[line.offset, line.offset + len(line.data)]]))
            self._news.append(Happening("write", core.index, stores[-1], whole))
            for store in stores:
                self._tell(store)

    def _tell(self, task: Task) -> None:
        self._news += [Happening("write", task.core, task, touch) for touch in task.writes]

    # What the clock calls.

    def delay(self) -> float:
        return self._random.choice((0, 0, 0, 30, 300, 1500)) * self._random.random() if self._random else 0

    def begin(self, index: int, op: Op, late: Any, number: int, time: float) -> Op:
        core = self.cores[index]
        task = self._begun = core.queues[op.queue].popleft()
        # The cube forwards its results to what may follow them at once.
        if op.pipe == Pipe.M.slot or op.unit_flag:
            self._forward(lambda it: it.owner is core and bool(it.op.drains or (it.op.unit_flag and op.unit_flag)))
        while task.op.is_dependent:
            task.op = self.binder.resolve(task.op, core.mover.decide(task.op)[0])
        task.start = time
        task.compute()
        if op.pipe == Pipe.M.slot:
            self._forwarding[task] = None
        return task.op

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
        return task.op.pipe == Pipe.M.slot and task.start is not None and task not in self._forwarding

    def _forward(self, is_due: Callable[[Task], bool]) -> None:
        if due := [task for task in self._forwarding if is_due(task)]:
            for task in [it for it in self._forwarding if it.owner is due[-1].owner and it.number <= due[-1].number]:
                self._land(task)

    def _land(self, task: Task) -> None:
        self._forwarding.pop(task, None)
        task.land()
        self._tell(task)
        if task.owner.unprinted:
            for dump in task.owner.unprinted:
                if isinstance(dump, Dump):
                    dump.collect(task)
            self._print(task.owner)

    def _complete(self, task: Task) -> None:
        core, op = task.owner, task.op
        if op.kind == WORK and not self._has_landed(task):
            self._land(task)
        elif op.kind in (SET, WAIT):
            core.flags[op.effect.flag] += 1 if op.kind == SET else -1
        elif op.kind == WAIT_SIGNAL:
            core.signals[op.effect.id] -= 1
        elif op.kind == SIGNAL:
            for receiver in self.meetings.send(core.index, op.effect, None)[0]:
                self.cores[receiver].signals[op.effect.id] += 1
        task.is_done = True
        del core.open[task]
        self._news.append(Happening("done", core.index, task))
