"""Stops endless loops, and lets real work finish however long it is.

Real work *progresses*: a block ends, or some statement reaches a place in a tensor that lies beyond all where it has
been, or copies to any place that is new to it. Tensors are finite, so an endless loop soon stops doing these. The
watchdog adds up the emulator's *effort* since the last progress, and gives up when that is too much. Effort is reckoned
from the log and not read from a timer, so a run stops at the same instruction on every computer.
"""

from collections.abc import Sequence
from math import prod

from ascemu.isa import Space, Work

from ..columns import limits
from ..decode.log import Entry
from ..decode.memo import Memo
from ..decode.ops import ACCESS, SIGNAL, WAIT_SIGNAL, Op
from ..decode.sites import Site
from ..memory.gm import Allocation
from ..options import INSTRUCTION_LIMIT

PATIENCE = 20_000_000
# Efforts, in about microseconds of an ordinary computer.
_SCALAR = PATIENCE / INSTRUCTION_LIMIT
_ENTRY, _CALL, _TURN = 10, 0.5, 15
"""An entry of a group, the call behind it on each core, and a turn in the scheduler."""
_LOCAL_ACCESS, _GLOBAL_ACCESS, _SIGNAL, _FAULT = 8, 25, 20, 40
_MOVED_BYTE, _COMPUTED_BYTE, _OPERATION = 1 / 4000, 1 / 400, 1 / 2500
_LARGEST = 1 << 20
"""No on-chip memory has more bytes. An op that names more repeats itself, and is not worked out in full."""

Reach = dict[tuple[Site, Allocation, int], tuple[int, int]]
"""The lowest and the highest place at which one group's statements have been. A copy to GM has a key for each place."""


def _effort(op: Op) -> float:
    """On each core."""
    if op.kind == ACCESS:
        return _GLOBAL_ACCESS if op.touches(Space.GM) else _LOCAL_ACCESS
    if op.kind in (SIGNAL, WAIT_SIGNAL):
        return _SIGNAL
    if not isinstance(op.effect, Work):
        return _CALL
    size = max([op.size, *(prod(read.shape) * read.dtype.itemsize for read in op.reads)])
    size = min(size, _LARGEST)
    computes = any(step.compute for step in op.effect.steps)
    arithmetic = getattr(op.effect.cost, "operations", 0) * _OPERATION
    return _CALL + max(size * (_COMPUTED_BYTE if computes else _MOVED_BYTE), arithmetic)


class Watchdog:
    def __init__(self, limit: int | None) -> None:
        """With a `limit`, only the number of instructions counts."""
        self.limit, self.instructions = limit, 0
        self.since_progress = 0
        """Instructions."""
        self._effort, self._turns = 0.0, 0
        self._efforts: Memo[Op, float] = Memo(_effort)

    @property
    def has_given_up(self) -> bool:
        return self.is_out_of_patience if self.limit is None else self.instructions > self.limit

    @property
    def is_out_of_patience(self) -> bool:
        return self.limit is None and self._effort > PATIENCE

    def on_progress(self) -> None:
        if not self.is_out_of_patience:  # by then some data has been left unmoved
            self._effort = self.since_progress = 0

    def on_entries(self, entries: Sequence[Entry], instructions: int, cores: int, reach: Reach) -> None:
        """For a group's turn. `instructions` counts those of one core, scalar ones included."""
        self.instructions += instructions * cores
        self.since_progress += instructions * cores
        efforts, each, has_progressed = self._efforts, max(instructions - len(entries), 0) * _SCALAR, False
        for entry in entries:
            if entry.op.only_orders:
                each += _CALL
                continue
            each += efforts[entry.op]
            if entry.overread or entry.op.faults:
                each += _FAULT
            if entry.tensor and not entry.overread:  # a walk beyond a tensor could go on for very long
                # Tiles that are stored column by column lie between the first column's lowest and highest.
                place = 2 * entry.offset if isinstance(entry.offset, int) else sum(limits(entry.offset))
                stores = entry.op.writes_gm and entry.op.kind != ACCESS
                key = (entry.op.site, entry.tensor, place if stores else 0)
                if stores and key not in reach:
                    has_progressed = True
                low, high = reach.get(key) or reach.setdefault(key, (place, place))
                if not low <= place <= high:
                    reach[key], has_progressed = (low, place) if place > high else (place, high), True
        if has_progressed:
            self.on_progress()
        else:
            self._effort += len(entries) * _ENTRY + each * cores

    def on_effort(self, effort: float) -> None:
        self._effort += effort

    def on_turns(self, total: int) -> None:
        """With the number that the scheduler has given so far."""
        self._effort += (total - self._turns) * _TURN
        self._turns = total
