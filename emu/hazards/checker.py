"""What the checks of all a launch's cores have in common: its findings, and all that concerns global memory."""

from collections.abc import Sequence
from dataclasses import replace

from ascemu.isa import Chip, Diagnostic, Kernel, Pipe, Space, Statement

from ..cores import Layout
from ..decode.ops import Op
from ..memory.gm import Allocation, Cause, Origin, Origins
from ..options import Options
from . import state
from .clocks import ZERO, Actor, Knowledge
from .copy_caches import CopyCaches
from .findings import Findings, finding, mark
from .gm_races import GlobalChecker
from .lock_use import LockUse
from .peer_races import PeerChecker
from .pipes import Pipes
from .polls import WriteIndex
from .races import RaceChecker
from .regions import Regions
from .signals import Signals
from .visits import WRITE, WRITE_BACK, Visit


def describe_undefined(origin: Origin, arrival: Statement, what: str, operand: str = "") -> Diagnostic:
    reader, is_stale = origin.statement, origin.cause is Cause.STALE
    if reader and origin.cause is Cause.UNCLEARED:
        return _describe_uncleared(reader, arrival, what)
    if reader and origin.cause is Cause.UNSET:
        return _describe_unset(reader, arrival, what)
    if reader and origin.cause is Cause.OVERWRITTEN:
        return _describe_overwritten(reader, arrival, what)
    marks = [mark(arrival, "they arrive here" if reader not in (None, arrival) else "they are read here", operand)]
    if reader and reader is not arrival:
        marks.insert(0, mark(reader, f"{'stale' if is_stale else 'unwritten'} bytes are first read here"))
    if is_stale:
        note = "nothing has written them since AllocTensor handed out their buffer again"
        help = "write all that is used of each tile; to keep data from one tile to the next, do not free its tensor"
        found = finding("uninitialized-read", f"stale bytes, left from an earlier tile, reach {what}", *marks)
        # The chip does keep them, and a kernel may count on that.
        return replace(found, severity="warning", notes=[note], help=help)
    help = "look for a load that is shorter than what is used of it, or for a tail that should be masked off"
    if reader and reader.instruction.pipe is Pipe.M:
        help = "load all of both matrices; and unless a product starts from zero, it adds to what L0C must already hold"
    return finding("uninitialized-read", f"bytes that nothing wrote reach {what}", *marks, help=help)


def _describe_uncleared(store: Statement, arrival: Statement, what: str) -> Diagnostic:
    marks = [mark(store, "this store is atomic, so it reads what is there")]
    if arrival is not store:
        marks.append(mark(arrival, "the result arrives here"))
    message = f"an atomic store combines with memory that nothing has cleared, and the result reaches {what}"
    help = "fill it first, from the host or in an earlier launch; a core that fills it must be waited for by all others"
    return finding("uninitialized-read", message, *marks, help=help)


def _describe_unset(reader: Statement, arrival: Statement, what: str) -> Diagnostic:
    marks = mark(reader, "one of its registers has not been written"), mark(arrival, "the result arrives here")
    help = "registers start undefined in each vector function, and a merging instruction also reads its destination"
    return finding("uninitialized-read", f"a register that nothing wrote reaches {what}", *marks, help=help)


def _describe_overwritten(function: Statement, arrival: Statement, what: str) -> Diagnostic:
    marks = mark(function, "its threads take the end of UB for their cache"), mark(arrival, "the bytes arrive here")
    help = "in a kernel that has threads, keep all buffers out of that part of UB"
    return finding("uninitialized-read", f"bytes that a SIMT function has overwritten reach {what}", *marks, help=help)


class Checker:
    def __init__(
        self, kernel: Kernel, chip: Chip, layout: Layout, origins: Origins, options: Options, has_polls: bool
    ) -> None:
        self._kernel, self._chip, self._layout, self._origins, self.has_polls = kernel, chip, layout, origins, has_polls
        self.cores: list[Actor] = []
        self.findings = Findings(options.waive, kernel, bool(options.fixing))
        self.gm, self.writes = GlobalChecker(self.findings, layout.slots), WriteIndex()
        self.signals = Signals(layout, self.cores, self.findings, chip.arch.signal_limit)
        self.lock_use = LockUse(kernel, self.findings)
        self._regions = Regions()
        self.peers = PeerChecker(self._regions, self.findings, kernel.buffers)
        self.caches = CopyCaches(self.findings)
        self._flags_left: list[tuple[Statement, Diagnostic, Sequence[Actor]]] = []

    def add_core(self) -> Actor:
        self.cores.append(Actor(len(self.cores), self._layout.id(len(self.cores))))
        return self.cores[-1]

    def place(self, block: int, slot: int) -> Knowledge:
        """A block has asked which core it is on. Gives what it learns from that.

        Blocks that choose their bytes by the answer meet only on one core, where one ends before the next starts. A
        block that never asks would use the same bytes on any other core, so it gains no order and gives none.
        """
        for index in self._layout.block(block):
            self.cores[index].slot = slot
        return {slot: (block,) * len(ZERO)} if block >= self._layout.slots else {}

    def new_pipes(self) -> Pipes:
        return Pipes(self._chip.size(Space.L0C) // self._chip.arch.l0c_unit)

    def new_races(self, pipes: Pipes) -> RaceChecker:
        return RaceChecker(self._regions, self.findings, self._kernel.buffers, self._chip.arch.l0c_unit, pipes)

    def visit(self, tensor: Allocation, visit: Visit) -> None:
        self.gm.log(tensor, visit)
        if visit.kind < WRITE:
            return
        if self.has_polls:
            self.writes.add(tensor, visit)
        if tensor in self.caches.tensors:
            self.caches.on_write(tensor, visit)
        if visit.kind != WRITE_BACK:
            self.check_role(tensor, visit.op, visit.cores)

    def check_role(self, tensor: Allocation, write: Op, cores: Sequence[Actor]) -> None:
        if tensor.role == "input":
            statement = write.site.statement
            at = mark(statement, operand=write.in_gm[0].operand)
            help = "the caller's array is left as it was; declare the tensor .inout to get the result"
            found = finding("input-written", f"{tensor.name} is an input, but is written", at, help=help)
            self.findings.report(found, (statement,), cores)

    def uses_undefined(self, core: Actor, statement: Statement, taint: int, what: str, operand: str = "") -> None:
        origin = self._origins.origin(taint)
        statements = (origin.statement, statement) if origin.statement else (statement,)
        self.findings.add(
            "uninitialized-read", statements, core.alone, lambda: describe_undefined(origin, statement, what, operand)
        )

    def stores_undefined(self, core: Actor, op: Op, tensor: Allocation, taint: int) -> None:
        tensor.undefined_by = op.site.statement
        if tensor.role in ("output", "inout"):
            self.uses_undefined(core, op.site.statement, taint, f"the output {tensor.name}", op.in_gm[0].operand)

    def note_flags_left(self, pipes: Pipes, cores: Sequence[Actor]) -> None:
        self._flags_left += [(statement, found, cores) for statement, found in state.flags_left(pipes)]

    def report_flags_left(self) -> None:
        """Only if every core has ended. After a hang they are no news."""
        for statement, found, cores in self._flags_left:
            self.findings.report(found, (statement,), cores)
        self.signals.report_left_set()
