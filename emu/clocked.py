"""A run that the clock drives, one instruction at a time: each op reads when it starts and writes when it completes.

Memory is then at every cycle what the chip's could be, races included. Replays and the debugger stand on this.
It checks nothing; findings come from a normal run.
"""

import heapq
import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ascemu.isa import Access, Array, Chip, Fault, Flush, Kernel, Load, Pipe, Setting, Space

from .binding import Binder, Call, Site, skipped
from .bounds import locate
from .data import elements
from .data.cache import Cache
from .data.mover import ALL, Mover
from .data.windows import Window
from .frontends import Compiled
from .gm import BASE, LINE, Allocation, GlobalMemory, plain
from .hazards.clocks import ZERO, Moment
from .launch import first_state
from .ops import ACCESS, DRAIN, IDLE, MODE, PRINT, QUERY, STOP, WORK, Op, S, due_sets, marker
from .options import Options
from .rendezvous import Layout
from .scalar.compiler import END, split_count
from .timing.clock import Clock
from .timing.l2 import L2
from .timing.log import Chunk, Entry

_NOWHERE: Any = Moment(None, S, 0, ZERO)  # type: ignore[arg-type]


class Written(NamedTuple):
    """Bytes that have just reached a memory."""

    core: "ClockedCore"
    op: Op
    number: int
    time: float
    space: Space
    spans: Array
    """On chip, addresses; in GM, offsets in `tensor`."""
    tensor: Allocation | None


class InFlight(NamedTuple):
    """An op that has started, with the results that it has yet to write."""

    core: "ClockedCore"
    op: Op
    number: int
    start: float
    tensor: Allocation | None
    offset: int
    results: list[tuple[Access, Array]]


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
        self.setters: dict[Setting, Op] = {}
        self.deferred: list[Op] = []
        self.chunk = Chunk([index], [])
        self.number = self.instructions = 0
        """How many ops it has dispatched, and how many instructions it has run."""
        self.asked: tuple[Op, Allocation | None, int] | None = None
        self.is_ending = self.is_done = False
        self.program = run.frontend.programs[self.id.kind]
        self.code = run.frontend.start(self)
        self.pc: int | None = next(self.code)
        """The statement that it runs next; None while it waits for a value, and `END` after its last."""

    @property
    def registers(self) -> list[int]:
        return self.program.registers(self.code)

    @staticmethod
    def fail(site: Site, message: str, result: int = 0) -> int:
        return result


class ClockedRun:
    """Call `next_core` and `execute` in turn. A seed other than 0 delays ops at random, as other traffic would."""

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
        self.clock = Clock(chip, self.layout, l2)
        self.clock.observer = self
        self.cores: list[ClockedCore] = []
        self.time = 0.0
        self.instructions = 0
        self.in_flight: list[tuple[float, int, InFlight]] = []
        """A heap, by the time of completion."""
        self.on_write: Callable[[Written], None] | None = None
        self._random = random.Random(seed) if seed else None
        self._begun: InFlight | None = None
        self._serial = 0

    def next_core(self, until: float = float("inf")) -> ClockedCore | None:
        """Go on to the next moment at which a core is about to run the statement at its `pc`, and give that core.

        None once the run is over or hangs, or when `until` is reached first.
        """
        while True:
            pipeline = self.clock.run(until=until)
            if pipeline is None:
                if self.clock.next_block * len(self.layout.kinds) == len(self.cores) < self.layout.size:
                    self._add_block()
                    continue
                ends = [end for end, _, _ in self.in_flight] + [each.end for each in self.clock.pipelines.values()]
                self._reach(until if self.clock.has_more else min(max([self.clock.end, *ends]), until))
                return None
            core = self.cores[pipeline.cores[0]]
            self._reach(pipeline.now)
            if core.pc is None:
                self._resume(core, self._answer(core))
            elif core.pc != END:
                return core
            elif not core.is_ending:
                core.is_ending, core.chunk = True, core.chunk.append([core.index], [(marker(DRAIN), (), 0, 0)])
            else:
                self._write_back(core, None)
                core.is_done, core.chunk = True, core.chunk.append([core.index], [], is_last=True)

    def execute(self, core: ClockedCore) -> None:
        """Run the statement of the core that `next_core` gave."""
        self.instructions += 1
        core.instructions += 1
        self._resume(core, None)

    def _add_block(self) -> None:
        for index in self.layout.block(len(self.cores) // len(self.layout.kinds)):
            self.cores.append(ClockedCore(self, index))
            self.clock.add_log(self.cores[-1].chunk)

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
        tensor, offset = self._place(op, late)
        if op.in_gm and not tensor:
            op = skipped(op.site, op.form)
        if op.is_deferred:
            core.deferred.append(op)
            op = skipped(op.site, op.form)
        entries: list[Entry] = [(op, late, 0, core.number)]
        if op.kind == WORK:
            entries += [(early, (), 0, core.number) for early in due_sets(core.deferred, op)]
        elif op.kind == MODE:
            core.mode = self.binder.after(op, core.mode)
            core.setters.update(dict.fromkeys(op.effect.changes, op))
        elif op.kind == QUERY or isinstance(op.effect, Load):
            core.asked = op, tensor, offset
        elif op.kind == ACCESS:
            self._store(core, op, late, tensor, offset)
        elif op.kind == PRINT:
            core.printed.append(core.mover.render(op, _relative(op, late, offset), tensor, 0))
        elif op.kind == STOP:
            core.pc = END
        return entries

    def _place(self, op: Op, late: Any) -> tuple[Allocation | None, int]:
        address = late[op.site.gm_column] if op.in_gm else 0
        found = locate(op, address, self.memory) if op.in_gm else None
        return (None, 0) if found is None or isinstance(found, Fault) else (found, plain(address) - found.address)

    def _answer(self, core: ClockedCore) -> tuple[int, None, None]:
        value, asked, core.asked = 0, core.asked, None
        if asked:
            op, tensor, offset = asked
            if op.kind == QUERY:
                known = op.effect.value
                value = self.clock.answer(core.index, known) if isinstance(known, str) else known
            elif tensor:
                line = core.cache.line(tensor, offset, _NOWHERE) if op.effect.cached else None
                value = elements.load_global(op, tensor, offset, line, self.memory.origins)[0]
            else:
                value = elements.load_local(op, core.memory, self.memory.origins)[0][0]
        return value, None, None

    def _store(self, core: ClockedCore, op: Op, late: list[int], tensor: Allocation | None, offset: int) -> None:
        if isinstance(op.effect, Flush):
            self._write_back(core, None if op.effect.entire else plain(late[op.site.gm_column]))
            return
        value = late[op.site.data_column]
        line = core.cache.line(tensor, offset, _NOWHERE) if tensor and op.effect.cached else None
        if tensor:
            elements.store_global(op, tensor, offset, line, value, 0, self.memory.origins)
        else:
            elements.store_local(op, core.memory, [value], 0)
        if line:
            line.stores.pop(op, None)
            line.stores[op] = _NOWHERE._replace(number=core.number), offset
        else:
            self._tell(core, op, core.number, op.writes[0], tensor, offset)

    def _write_back(self, core: ClockedCore, address: int | None) -> None:
        for line in core.cache.drop(address, _NOWHERE):
            for op, (stored, offset) in line.stores.items():
                self._tell(core, op, stored.number, op.writes[0], line.tensor, offset)

    def _tell(
        self, core: ClockedCore, op: Op, number: int, write: Access, tensor: Allocation | None, offset: int
    ) -> None:
        if self.on_write:
            spans, holder = (write.spans + offset, tensor) if write.space is Space.GM else (write.spans, None)
            self.on_write(Written(core, op, number, self.time, write.space, spans, holder))

    # What the clock calls.

    def delay(self) -> float:
        return self._random.choice((0, 0, 0, 30, 300, 1500)) * self._random.random() if self._random else 0

    def begin(self, index: int, op: Op, late: Any, number: int, time: float) -> Op:
        core = self.cores[index]
        self._reach(time)
        # The cube forwards its results to what may follow them at once.
        forwards = any(it.core is core and (it.op.drains or it.op.unit_flag) for _, _, it in self.in_flight)
        if forwards and (op.pipe == Pipe.M.slot or op.unit_flag):
            self._commit(
                lambda it: it.core is core and it.op.pipe == Pipe.M.slot and bool(it.op.drains or op.unit_flag)
            )
        while op.is_dependent:
            op = self.binder.resolve(op, core.mover.decide(op)[0])
        tensor, offset = self._place(op, late)
        begun = self._begun = InFlight(core, op, number, time, tensor, offset, [])
        if op.kind == WORK:
            # Special registers are read in order, and an atomic store is one indivisible step.
            delayed = [w for w in op.writes if w.space is not Space.REG and not w.is_empty and not op.atomic]
            before = [self._swap(begun, write, None) for write in delayed]
            core.mover.move((op, _relative(op, late, offset), tensor, 0), ALL)
            begun.results.extend((write, self._swap(begun, write, None)) for write in delayed)
            for write, old in zip(delayed, before, strict=True):
                self._swap(begun, write, old)
        return op

    def complete(self, time: float) -> float:
        assert self._begun
        time += self.delay()
        self._serial += 1
        heapq.heappush(self.in_flight, (time, self._serial, self._begun))
        return time

    def _swap(self, begun: InFlight, write: Access, values: Array | None) -> Array:
        """Give a copy of what a pattern holds, after putting `values` there if there are any."""
        window = Window(write)
        if begun.tensor and write.space is Space.GM:
            view = window.open(begun.tensor.writable(), begun.offset, 1, 0)
        else:
            begun.core.memory.reserve(write.space, window.end)
            view = window.open(begun.core.memory.data[write.space], 0, 1, 0)
        if values is not None:
            window.write(view, values)
        return window.read(view).copy()

    def _land(self, begun: InFlight) -> None:
        for write, values in begun.results:
            self._swap(begun, write, values)
        for write in begun.op.writes:
            self._tell(begun.core, begun.op, begun.number, write, begun.tensor, begun.offset)

    def _commit(self, is_due: Callable[[InFlight], bool]) -> None:
        for _, _, begun in sorted(self.in_flight, key=lambda entry: entry[1]):
            if is_due(begun):
                self._land(begun)
        self.in_flight = sorted(entry for entry in self.in_flight if not is_due(entry[2]))

    def _reach(self, time: float) -> None:
        while self.in_flight and self.in_flight[0][0] <= time:
            end, _, begun = heapq.heappop(self.in_flight)
            self.time = max(self.time, end)
            self._land(begun)
        self.time = max(self.time, time)


def _relative(op: Op, late: Any, offset: int) -> list[int]:
    """Late operands with the GM one as an offset in its tensor."""
    return [offset if column == op.site.gm_column else value for column, value in enumerate(late)]
