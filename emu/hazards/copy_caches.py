"""Copies that read GM through a cache of their core's own, which no write updates.

Such a copy is reported if an earlier one has read some of the same bytes, they have been written since, and the cache
has not been emptied in between. The emulator itself always delivers the new bytes.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ascemu.isa import Array, Diagnostic, common

from ..columns import pick
from ..decode.log import Entry
from ..decode.ops import Op, V
from ..memory.gm import Allocation
from .clocks import Actor
from .findings import Findings, finding, mark
from .polls import WriteIndex
from .visits import Visit, Write
from .wording import describe_bytes


class _Read(NamedTuple):
    op: Op
    tensor: Allocation
    offset: int


class CopyCaches:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self.tensors: set[Allocation] = set()
        """Those that have been read through a cache. Writes to others cannot matter yet."""
        self._writes = WriteIndex()
        self._reads: dict[tuple[Actor, str], dict[_Read, int]] = {}
        """For each core and cache: its reads, with how many writes had been logged when each was first made."""

    def on_write(self, tensor: Allocation, visit: Visit) -> None:
        self._writes.add(tensor, visit)

    def drop(self, cache: str, cores: Sequence[Actor]) -> None:
        for core in cores:
            self._reads.pop((core, cache), None)

    def on_read(self, entry: Entry, tensor: Allocation, cores: Sequence[Actor]) -> None:
        op = entry.op
        self.tensors.add(tensor)
        for row, core in enumerate(cores):
            new, earlier = _Read(op, tensor, pick(entry.offset, row)), self._reads.setdefault((core, op.cache), {})
            if earlier and tensor in self._writes.written:
                for write in self._writes.near(tensor, new.offset + op.gm_low, new.offset + op.gm_high):
                    if write.at.core is not core or write.at.pipe != op.pipe:  # threads write through their cache
                        self._compare(earlier, write, new, core)
            earlier.setdefault(new, self._writes.order)

    def _compare(self, earlier: dict[_Read, int], write: Write, new: _Read, core: Actor) -> None:
        if not len(changed := common(write.spans, new.op.gm_spans + new.offset)):
            return
        low, high = int(changed[0, 0]), int(changed[-1, 1])
        for old, order in earlier.items():
            is_near = (
                old.tensor is new.tensor and old.op.gm_low < high - old.offset and low - old.offset < old.op.gm_high
            )
            if is_near and order < write.order and len(stale := common(changed, old.op.gm_spans + old.offset)):
                statements = old.op.site.statement, new.op.site.statement
                self._findings.add(
                    "stale-cache", statements, core.alone, partial(self._describe, old, write, new, stale)
                )

    def _describe(self, old: _Read, write: Write, new: _Read, stale: Array) -> Diagnostic:
        name, op = new.tensor.name, new.op
        marks = (
            mark(old.op.site.statement, "(1) brings the bytes into the cache", old.op.in_gm[0].operand),
            mark(op.site.statement, "(2) reads them again", op.in_gm[0].operand),
        )
        what, dropping = ("a thread's load", "dcci") if op.pipe == V else ("a copy", "nd_dma_dci")
        message = f"{what} from {name} can hit the {op.cache} cache, which was filled before a write"
        notes = [f"{write.at.core.name} writes {describe_bytes(stale, name)} between the two"]
        help = f"empty the cache with {self._findings.called(op, dropping)} between the wait for that write and (2)"
        return finding("stale-cache", message, *marks, notes=notes, help=help)
