"""Dispatch: the part of a core that turns its scalar unit's calls into entries of the log. Both drivers use it.

It numbers them, binds each under the mode of that moment, finds the tensor that a GM operand falls in, and applies
changes of mode. It also holds back *early sets*, which act only after the next instruction that uses their memory.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from ascemu.isa import CoreSpec, Fault, mode

from .columns import Late, Parts
from .decode.binding import Binder, Call
from .decode.bounds import Overread, locate_all, offsets_in, offsets_within
from .decode.log import Entry
from .decode.ops import QUERY, WORK, Op
from .decode.setters import Setters
from .feeds.feed import ScalarWork
from .memory.gm import Allocation, GlobalMemory
from .memory.local import LocalMemory
from .options import Options

_TENSORS_KEPT = 4096


def first_memory(core: CoreSpec, cores: int, options: Options) -> LocalMemory:
    """The on-chip memory that some cores start with."""
    memory = LocalMemory(cores)
    for space, address, data in options.preload:
        if space in core.spaces:
            memory.put(space, address, np.ascontiguousarray(data).reshape(-1).view(np.uint8))
    return memory


class Dispatch:
    """For one core, or for several that issue the same calls. A call goes through `decode`, `locate` and `commit`."""

    def __init__(self, binder: Binder, memory: GlobalMemory, options: Options) -> None:
        self._binder, self._memory = binder, memory
        self.mode = binder.mode(mode.DIRTY if options.dirty else {})
        self.setters = Setters()
        self.early_sets: list[Op] = []
        self.number = 0
        """That of the last entry."""
        self.rounds: dict[int, int] = {}
        """How often each site has been dispatched, by its index."""
        self.instructions = 0
        self._tensors: dict[Op, Allocation] = {}
        """Where each op's GM operand was last found. It mostly stays there."""
        # For the next entry.
        self.lead = self.taint = 0

    def copy(self) -> "Dispatch":
        other = copy(self)
        other.setters, other.early_sets, other.rounds = self.setters.copy(), self.early_sets.copy(), self.rounds.copy()
        return other

    def count(self, work: ScalarWork) -> None:
        self.instructions += work.instructions
        self.lead += work.cycles

    def take_lead(self) -> int:
        """For an entry that stands for no instruction."""
        lead, self.lead = self.lead, 0
        return lead

    def decode(self, call: Call, late: Late) -> Entry:
        """The next entry. Nothing changes until it is committed."""
        op = call.ops.get(self.mode) or self._binder.bind(call, self.mode)
        return Entry(op, late, self.number + 1, self.rounds.get(op.site.index, 0) + 1, self.lead, self.taint)

    def locate(self, entry: Entry) -> Parts | None:
        """Fill in the tensor and offset of an entry that touches GM, or have it skipped if there is none.

        Gives the parts instead, if the cores disagree.
        """
        op, tensor = entry.op, self._tensors.get(entry.op)
        addresses = entry.late[op.site.gm_column]
        if tensor and (offsets := offsets_within(op, addresses, tensor)) is not None:
            entry.tensor, entry.offset = tensor, offsets
            return None
        found = locate_all(entry.op, addresses, self._memory)
        if isinstance(found, list):
            return found
        if isinstance(found, Overread):
            entry.overread, found = found, found.tensor
        if isinstance(found, Fault):
            entry.op = entry.op.skipped(found)
        else:
            entry.tensor, entry.offset = found, offsets_in(found, addresses)
            if len(self._tensors) < _TENSORS_KEPT:
                self._tensors[op] = found
        return None

    def commit(self, entry: Entry) -> Sequence[Entry]:
        """Count an entry as dispatched. Gives the early sets that go into the log directly after it."""
        op = entry.op
        self.number, self.rounds[op.site.index] = entry.number, entry.round
        self.instructions += op.site.is_timed
        self.lead = self.taint = 0
        if op.only_orders:
            return ()
        if op.changes_mode:
            if mode.CTRL in op.effect.changes:
                self.setters.on_write_of_ctrl(op, self.mode.values)
            else:
                for setting in op.effect.changes:
                    self.setters[setting] = op
            self.mode = self._binder.mode_after[op, self.mode]
        elif op.kind == QUERY:
            self.setters.on_query(op, self.mode.values)
        if op.is_deferred:
            self.early_sets.append(op)
            entry.op = op.skipped()
        elif self.early_sets and op.kind == WORK:
            due = [it for it in self.early_sets if it.pipe == op.pipe and op.touches(it.effect.flag.memory)]
            self.early_sets = [it for it in self.early_sets if it not in due]
            return [Entry(early, number=entry.number) for early in due]
        return ()
