"""A SIMT function in a run that the scheduler drives.

Its threads run to their end when V starts it. Those of other cores may add to the same words of GM meanwhile, so its
stores there take effect at once. Those to UB are held back until it completes, like any result.
"""

from collections.abc import Callable

from ascemu.isa import Array, Fault, Space, expand

from ..decode.binding import Binder
from ..decode.log import Entry
from ..decode.ops import Op
from ..memory.gm import Allocation
from ..setup import Setup
from ..threads.accesses import Surroundings
from ..threads.call import Touched, run_threads, sort_log, work_of
from ..threads.flags import Heard
from ..threads.footprints import LineOp
from ..threads.log import READS, WRITES
from ..threads.places import Places
from .core import ClockedCore
from .flight import Task, Touch


class ThreadsTask(Task):
    """What it reads and writes is empty until it has started."""

    def __init__(self, core: ClockedCore, entry: Entry, time: float) -> None:
        super().__init__(core, entry, core.dispatch.mode.values, time)
        self._core = core
        self._touches_by_kind: dict[int, list[Touch]] = {READS: [], WRITES: []}
        self._held: list[tuple[Array, Array, Array]] = []
        """Places in UB, with their new bytes and taints."""

    @property
    def reads(self) -> list[Touch]:
        return self._touches_by_kind[READS]

    @property
    def writes(self) -> list[Touch]:
        return self._touches_by_kind[WRITES]

    def run(self, setup: Setup, binder: Binder, say: Callable[[str], None]) -> Fault | None:
        """In place of `compute`. Its entry gets an op with the cost. Gives the fault, if one aborts the task."""
        core, op, places = self._core, self.entry.op, Places(binder, setup.memory)
        ub, taints = (it[0].copy() for it in core.memory.get(Space.UB, 0, setup.chip.size(Space.UB)))
        around = Surroundings(binder, places, setup.memory, setup.blocks, core.id, lambda *_: None, say)
        ran = run_threads(op.threads, around, ub, taints, setup.options.instruction_limit)
        touches, _ = sort_log(ran, places)
        for tensor, each in touches.items():
            for touched in each:
                self._note(tensor, touched)
                if not touched.line.kind & WRITES:
                    continue
                index = expand(touched.spans[:, 0], touched.spans[:, 1] - touched.spans[:, 0])
                if op.threads.is_native:  # such threads leave taints alone
                    _define(tensor, touched, index, taints)
                if tensor is None:
                    self._held.append((index, ub[index], taints[index]))
                    written = LineOp(op.site, touched.line, touched.spans, 0, Heard(), 0)
                    core.stale.run(Entry(written, number=self.number), core.memory)
        self.entry.op = Op(op.site, work_of(ran, touches, setup.chip), op.form)
        return ran.faults[-1] if ran.is_aborted and ran.faults else None

    def _note(self, tensor: Allocation | None, touched: Touched) -> None:
        line = touched.line
        for kind, touches in self._touches_by_kind.items():
            if line.kind & kind:
                touches.append(Touch(line.space, tensor.name if tensor else "", touched.spans, None, line.statement))

    def land(self) -> None:
        memory = self._core.memory
        for index, values, taints in self._held:
            memory.data[Space.UB][0, index], memory.taints[Space.UB][0, index] = values, taints
            memory.version += bool(taints.any())
        self._held = []


def _define(tensor: Allocation | None, written: Touched, index: Array, ub_taints: Array) -> None:
    if tensor is None:
        ub_taints[index] = 0
    elif tensor.taints is not None:
        tensor.taints[index] = 0
    elif not tensor.defined:
        tensor.note_write(written.spans, 0)
