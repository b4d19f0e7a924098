"""Cores that meet by spinning on a word of global memory.

A *look* is a read of GM whose value may steer the code. It is a *poll* only if it waits: its value decides whether a
loop goes round and reads the same bytes afresh. The feed knows the code, and says which looks do. A poll races with no
other core's write, and its branch is ordered after each write that the value came from. Any other look is a plain read.

A core whose loop comes round unchanged is parked until another writes those bytes, so neither order nor time depends
on how often the emulator spun.
"""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascemu.isa import Access, Space, Work

from ..columns import pick, take
from ..decode.log import Entry
from ..decode.ops import Op
from ..decode.sites import Site
from ..memory.gm import Allocation
from .clocks import Actor, Moment
from .regions import pages
from .visits import WRITE_BACK, Reading, Visit, Write, span_at

PAGE = 4096
_POLLED_BYTES = 8192
"""A longer copy is taken to bring data, and no word that is polled."""
_ROUND = 16
"""The most instructions from a look ahead of a loop to that loop's own first look."""
_MOST_WAKES = 1024
"""For the same writes. A loop that has not seen them by then looks at a copy that it never fetches again."""


class WriteIndex:
    """The latest writes to GM, by page. A tensor's are only sorted in once something polls it."""

    def __init__(self) -> None:
        self.order = 0
        self._pending: dict[Allocation, dict[Hashable, tuple[int, Visit]]] = {}
        self._pages: dict[tuple[Allocation, int], dict[Hashable, Write]] = {}
        self.written: set[Allocation] = set()

    def add(self, tensor: Allocation, visit: Visit) -> None:
        self.order += 1
        self.written.add(tensor)
        self._pending.setdefault(tensor, {})[visit.op, id(visit.cores), visit.offset] = self.order, visit

    def near(self, tensor: Allocation, low: int, high: int) -> list[Write]:
        for order, visit in sorted(self._pending.pop(tensor, {}).values(), key=lambda pair: pair[0]):
            for row, core in enumerate(visit.cores):
                offset = pick(visit.offset, row)
                at = Moment(core, visit.op.pipe, visit.number, visit.clock, tensor.address + offset)
                landed = visit.line.written_back if visit.kind == WRITE_BACK and visit.line else at
                write = Write(order, landed or at, visit.spans + offset, bool(visit.op.atomic))
                for page in pages(write.spans, PAGE):
                    self._pages.setdefault((tensor, page), {})[core, visit.op, offset] = write
        numbers = range(low // PAGE, (high - 1) // PAGE + 1)
        return [write for page in numbers for write in self._pages.get((tensor, page), {}).values()]

    def read(self, op: Op, offset: int, tensor: Allocation, low: int, high: int) -> Reading:
        return Reading(op, offset, tensor, low, high, self.order, self.near(tensor, low, high))

    def has_changed(self, reading: Reading, reader: Actor) -> bool:
        return any(
            span_at(write.spans, reading.low, reading.high)
            for write in self.near(reading.tensor, reading.low, reading.high)
            if write.order > reading.order and write.at.core is not reader
        )


class Watch(NamedTuple):
    """A value that a branch of a loop has looked at."""

    branch: Site
    load: Site
    reading: Reading | None
    step: int
    order: int
    """How many writes to GM had been logged."""


class Poller:
    """Follows one core's polls: which writes they have seen, and whether their loop has come round unchanged."""

    def __init__(self, core: Actor, writes: WriteIndex) -> None:
        self._core, self._writes = core, writes
        self.watched: dict[Hashable, Watch] = {}
        self._seen: set[Hashable] = set()
        self._followed: set[Hashable] = set()
        self._step = 0
        """Counts the branches that have depended on a poll."""
        self._values = 0
        """A hash of those that were loaded since the last such branch."""
        self._states: dict[tuple[int, ...], dict[Hashable, tuple[int, int]]] = {}
        """For each loop, the states that it has been in: how many were known when each last came up, and that step."""
        self._checked_to = 0
        self._wakes = Counter[int]()
        """By how many writes to GM had been logged."""
        self.has_looked = False
        """Until then, it makes no difference what other loads bring."""

    def note_value(self, value: int) -> None:
        self._values = hash((self._values, value))

    def forget_states(self) -> None:
        """Have a loop run a whole round before it counts as spinning again."""
        self._states.clear()

    def note_looks(self, readings: Sequence[Reading]) -> None:
        """For a branch that depends on them."""
        seen, self.has_looked = len(self._seen), True
        self._seen.update((write.order, write.at.core) for write in self._foreign(readings))
        self._step += 1
        if len(self._seen) > seen or not self._step % 8192:
            self._states.clear()
            self.watched.clear()

    def follow(self, readings: Sequence[Reading]) -> list[Write]:
        """For polls: the writes that they are the first to order this core after."""
        fresh = [write for write in self._foreign(readings) if (write.order, write.at.core) not in self._followed]
        self._followed.update((write.order, write.at.core) for write in fresh)
        return fresh

    def races(self, writes: Iterable[Write]) -> bool:
        """Whether a read would race with one of them, unless it were a poll."""
        known = self._core.known[-1]
        return any(write.at.core is not self._core and not write.at.is_in(known) for write in writes)

    def _foreign(self, readings: Sequence[Reading]) -> Iterator[Write]:
        return (write for reading in readings for write in reading.sources() if write.at.core is not self._core)

    def is_spinning(
        self, branch: Site, loads: Sequence[tuple[Site, Reading | None]], views: Sequence[tuple[int, ...]]
    ) -> bool:
        """Whether a whole round of the loop has brought nothing new. The views are those of `Listener.branch`."""
        order = self._writes.order
        for load, reading in loads:
            key = (reading.tensor, reading.low) if reading else load
            self.watched[key] = Watch(branch, load, reading, self._step, order)
        # Where a value's source is not known, any write may change it.
        sources = ((reading.tensor, reading.low) if reading else order for _, reading in loads)
        state, self._values = (branch, self._values, *sources), 0
        for view in views:
            met = self._states.setdefault(view[:1], {})
            known_then, step_then = met.get((state, view), (0, 0))
            met[state, view] = len(met) if known_then else len(met) + 1, self._step
            if step_then and known_then == len(met):
                self.watched = {key: watch for key, watch in self.watched.items() if watch.step > step_then}
                self._checked_to = -1
                return True
        return False

    def sees_change(self) -> bool:
        """For a core that spins: whether something that it watches has been written."""
        writes = self._writes
        if self._checked_to == writes.order:
            return False
        self._checked_to = writes.order
        has_changed = any(
            writes.has_changed(watch.reading, self._core) if watch.reading else watch.order < writes.order
            for watch in self.watched.values()
        )
        self._wakes = Counter({writes.order: self._wakes[writes.order] + has_changed})
        return has_changed and self._wakes[writes.order] <= _MOST_WAKES


class _Recent(NamedTuple):
    entry: Entry
    order: int = -1
    """For a copy that may bring a polled word: how many writes to GM had been logged."""
    nearby: Sequence[Sequence[Write]] = ()
    """For each core, the writes near its source. Left empty while nothing has written that tensor."""


class Trail:
    """A group's last writes to its own memory. A word that is polled through UB is traced back along them to GM."""

    def __init__(self, writes: WriteIndex) -> None:
        self._writes = writes
        self._recent: deque[_Recent] = deque(maxlen=64)
        self._rereads: dict[Site, Entry] = {}
        """The reads of one place in GM that have come in a row, the latest last."""

    def part(self, rows: Sequence[int]) -> "Trail":
        other = Trail(self._writes)
        for entry, order, nearby in self._recent:
            own = replace(entry, offset=take(entry.offset, rows)) if order >= 0 else entry
            other._recent.append(_Recent(own, order, nearby and [nearby[row] for row in rows]))
        other._rereads = {site: replace(it, offset=take(it.offset, rows)) for site, it in self._rereads.items()}
        return other

    def note_read(self, entry: Entry) -> None:
        """For a load or a copy from GM."""
        last = next(reversed(self._rereads.values()), None)
        is_same = last and last.offset == entry.offset and last.tensor is entry.tensor
        if last and not (is_same and entry.number - last.number <= _ROUND):
            self._rereads = {}
        self._rereads.pop(entry.op.site, None)
        self._rereads[entry.op.site] = entry

    def readers(self, reading: Reading, row: int) -> list[Site]:
        """The statement of a poll, and those that looked at its bytes just before, as the test ahead of a loop does."""
        own = self._rereads.get(reading.op.site)
        return [*self._rereads] if own and pick(own.offset, row) == reading.offset else [reading.op.site]

    def nearby(self, row: int) -> Iterator[Write]:
        """The writes to what one core's recent copies have read."""
        # A loop that spins makes the same copy again and again.
        distinct = {(entry.op, entry.tensor, entry.offset, order): nearby for entry, order, nearby in self._recent}
        for (op, _, offsets, _), nearby in distinct.items():
            if nearby:
                low, high = pick(offsets, row) + op.gm_low, pick(offsets, row) + op.gm_high
                yield from (write for write in nearby[row] if span_at(write.spans, low, high))

    def add(self, entry: Entry, cores: int) -> None:
        op, tensor, writes = entry.op, entry.tensor, self._writes
        if not (tensor and op.site.feeds_poll and op.gm_high - op.gm_low <= _POLLED_BYTES):
            self._recent.append(_Recent(entry))
            return
        self.note_read(entry)
        offsets = [pick(entry.offset, row) for row in range(cores)] if tensor in writes.written else []
        nearby = [writes.near(tensor, offset + op.gm_low, offset + op.gm_high) for offset in offsets]
        self._recent.append(_Recent(entry, writes.order, nearby))

    def sources(self, access: Access, row: int) -> list[Reading]:
        """The copies from GM that some on-chip bytes of one core came from."""
        wanted, found = [access], []
        for entry, order, nearby in reversed(self._recent):
            op = entry.op
            written = [write for write in op.writes if any(write.overlaps(want) for want in wanted)]
            if not written:
                continue
            if entry.tensor and order >= 0:
                offset = pick(entry.offset, row)
                low, high = offset + op.gm_low, offset + op.gm_high
                reading = Reading(op, offset, entry.tensor, low, high, order, nearby[row] if nearby else ())
                found.append(_narrowed(reading, access) if wanted == [access] else reading)
            wanted = [want for want in wanted if not any(_covers(write, want) for write in written)]
            wanted += [read for read in op.reads if read.space in (Space.UB, Space.REG)]
            if not wanted:
                break
        return found


def _covers(outer: Access, inner: Access) -> bool:
    span = span_at(outer.spans, *inner.extent)
    return span is not None and span[0] <= inner.extent[0] and inner.extent[1] <= span[1]


def _narrowed(reading: Reading, load: Access) -> Reading:
    """Just the bytes of GM that a copy put where a load reads."""
    work: Work = reading.op.effect
    for step in work.steps:
        if step.compute is None and step.reads and step.reads[0].space is Space.GM:
            within = load.offset - step.write.addresses()
            hit = (within >= 0) & (within < step.write.dtype.itemsize)
            if hit.any():
                source = np.broadcast_to(step.reads[0].addresses(), hit.shape)[hit][0] + within[hit][0]
                low = reading.low - reading.op.gm_low + int(source)
                return reading._replace(low=low, high=low + load.dtype.itemsize)
    return reading
