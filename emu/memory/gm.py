"""Global memory (GM): tensors at addresses, and which of their bytes hold defined data.

Beside its value, a byte has a *taint*: 0 if it is defined, `UNWRITTEN` if nothing has written it, and a higher number
if it derives from such bytes. That number names the instruction that first read them.
"""

from bisect import bisect_right
from collections import deque
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ascemu.isa import L2_BYPASS, UNWRITTEN, Array, InputError, Location, Statement, common, merge, spans_where

from ..columns import Column, flattened
from .pages import filled

BASE = 1 << 36
GAP = 1 << 16
"""Unused bytes between tensors, so that running off one does not land in the next."""
POISON = 0xFF
"""What fresh memory holds in a dirty run: a NaN as f16, bf16 and f32, and -1 as an integer."""
OVERREAD_LIMIT = 1 << 24
"""A copy that reads further than this outside its tensor is skipped."""
_ALIGNMENT = 512
_UNNAMED_STALE, _UNNAMED = UNWRITTEN + 1, 255
"""The taints that are given once all others are taken."""
_STALE, _NEVER_WRITTEN = range(_UNNAMED_STALE + 1, 48), range(48, _UNNAMED)
"""Where taints meet the highest wins, so the worse kind has the higher ones."""
_FREES_KEPT = 4096
_SPARSE = 1 << 12
"""A tensor with more bytes than this for each written span is mostly untouched, or written in long runs."""


def plain(address: int) -> int:
    """Without the offset that bypasses L2."""
    return address - L2_BYPASS if address >= L2_BYPASS else address


def _fresh(size: int, dirty: bool) -> Array:
    return filled(size, POISON) if dirty else np.zeros(size, np.uint8)


class Allocation:
    """One tensor.

    A map with a taint for each byte doubles its memory, so there is none until something reads the tensor while it
    is partly unwritten. Until then, writes are kept as spans.
    """

    def __init__(
        self, name: str, address: int, size: int, role: str, contents: Array | None, dirty: bool = False
    ) -> None:
        self.name, self.address, self.size, self.role = name, address, size, role
        try:
            self.data: Array = _fresh(size, dirty) if contents is None else contents
        except (MemoryError, OSError):
            raise InputError(f"tensor {name} needs {size} bytes, more than this computer has free") from None
        self.padding = 0
        """Bytes at its end that the allocator added. Using them is a warning."""
        self.borrowed = contents is not None
        """The caller's own array, copied at the first write."""
        self.defined = contents is not None
        """Whether every byte is, which makes `taints` needless."""
        self.taints: Array | None = None
        self.undefined_by: Statement | None = None
        """The last instruction that stored undefined data here."""
        self._written = np.empty((0, 2), np.int64)
        self._pending: dict[int, tuple[Array, list[Column]]] = {}
        """For each pattern's id: its spans, and the offsets that they were written at."""
        self._waiting = 0

    def writable(self) -> Array:
        if self.borrowed:
            self.data, self.borrowed = self.data.copy(), False
        return self.data

    def note_write(self, spans: Array, offset: Column) -> None:
        """For a tensor that has no taints and is not all defined."""
        offsets = (self._pending.get(id(spans)) or self._pending.setdefault(id(spans), (spans, [])))[1]
        offsets.append(offset)
        self._waiting += 1
        if self._waiting > 4096 + len(self._written):
            self.written()

    def written(self) -> Array:
        """The spans that something has written."""
        if self.defined:
            return np.array([[0, self.size]])
        if self.taints is not None:
            return spans_where(self.taints != UNWRITTEN)
        parts = [(flattened(at)[:, None, None] + spans).reshape(-1, 2) for spans, at in self._pending.values()]
        self._written, self._pending, self._waiting = merge(np.concatenate([self._written, *parts])), {}, 0
        return self._written

    def unwritten(self, low: int, high: int) -> Array:
        """The spans of a range that nothing has written."""
        if self.taints is not None:
            return spans_where(self.taints[low:high] == UNWRITTEN) + low
        edges = np.concatenate([[low], common(np.array([[low, high]]), self.written()).ravel(), [high]]).reshape(-1, 2)
        gaps: Array = edges[edges[:, 0] < edges[:, 1]]
        return gaps

    def is_defined(self) -> bool:
        if not self.defined and self.taints is None:
            self.defined = self.written().tolist() == [[0, self.size]]
        return self.defined

    def byte_taints(self) -> Array:
        if self.taints is None:
            written = self.written()
            if len(written) * _SPARSE < self.size:
                self.taints = filled(self.size, UNWRITTEN)
                for low, high in written.tolist():
                    self.taints[low:high] = 0
            else:
                edges = np.concatenate([[0], written.ravel(), [self.size]])
                self.taints = np.repeat(np.resize(np.array([UNWRITTEN, 0], np.uint8), len(edges) - 1), np.diff(edges))
            self.defined = False
        return self.taints

    def put(self, offset: int, data: Array, taints: Array | None = None) -> None:
        end = offset + len(data)
        self.writable()[offset:end] = data
        if self.taints is not None or (taints is not None and taints.any()):
            self.byte_taints()[offset:end] = 0 if taints is None else taints
        elif not self.defined:
            self.note_write(np.array([[offset, end]]), 0)

    def get(self, offset: int, size: int) -> tuple[Array, Array]:
        """Copies of some bytes and of their taints."""
        data = self.data[offset : offset + size].copy()
        return data, np.zeros_like(data) if self.is_defined() else self.byte_taints()[offset : offset + size].copy()


class Cause(Enum):
    """Why bytes that an instruction reads are undefined."""

    UNWRITTEN = auto()
    STALE = auto()
    """They were left from an earlier use of their buffer."""
    UNCLEARED = auto()
    """They are unwritten, and an atomic store combines them with its own."""
    OVERWRITTEN = auto()
    """They lie where a SIMT function, which the origin names, has had its cache."""
    UNSET = auto()
    """They are of a register in a vector function."""


class Origin(NamedTuple):
    statement: Statement | None
    """The first to read the bytes, if it is known."""
    cause: Cause = Cause.UNWRITTEN


def excerpt(tensor: Allocation, low: int, high: int) -> Allocation:
    """A copy of some bytes of a tensor. Those outside it are unwritten."""
    part = Allocation(tensor.name, tensor.address + low, high - low, tensor.role, None)
    start, end = max(low, 0), min(high, tensor.size)
    if start < end:
        part.put(start - low, *tensor.get(start, end - start))
    return part


class Origins:
    """Numbers the instructions that were first to read unwritten bytes, so that one byte's taint can name them."""

    def __init__(self) -> None:
        self._taints: dict[Origin, int] = {}
        self._origins = {_UNNAMED_STALE: Origin(None, Cause.STALE)}
        self._stale, self._unwritten = iter(_STALE), iter(_NEVER_WRITTEN)

    def taint(self, statement: Statement, cause: Cause = Cause.UNWRITTEN) -> int:
        origin, is_stale = Origin(statement, cause), cause is Cause.STALE
        if origin not in self._taints:
            if (taint := next(self._stale if is_stale else self._unwritten, None)) is None:
                return _UNNAMED_STALE if is_stale else _UNNAMED
            self._taints[origin], self._origins[taint] = taint, origin
        return self._taints[origin]

    def origin(self, taint: int) -> Origin:
        return self._origins.get(taint, Origin(None))


class Freed(NamedTuple):
    """A tensor that a host program has freed."""

    name: str
    address: int
    size: int
    at: Location


class GlobalMemory:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.allocations: list[Allocation] = []
        self.freed: deque[Freed] = deque(maxlen=_FREES_KEPT)
        self.origins = Origins()
        self.end = BASE

    def allocate(
        self, name: str, size: int, role: str, contents: Array | None = None, dirty: bool = False
    ) -> Allocation:
        free = self.capacity - sum(allocation.size for allocation in self.allocations)
        if not 0 <= size <= free:
            raise InputError(f"{name} needs {size} bytes, but the chip's global memory has {free} free")
        allocation = Allocation(name, self.end, size, role, contents, dirty)
        self.allocations.append(allocation)
        self.end += -(-size // _ALIGNMENT) * _ALIGNMENT + GAP
        return allocation

    def free(self, allocation: Allocation, at: Location | None = None) -> None:
        self.allocations.remove(allocation)
        if at:
            self.freed.append(Freed(allocation.name, allocation.address, allocation.size, at))

    def freed_at(self, address: int) -> Freed | None:
        return next((each for each in reversed(self.freed) if 0 <= address - each.address < each.size), None)

    def nearest(self, address: int) -> Allocation | None:
        """The tensor that holds an address, or that it has just missed."""
        index = bisect_right(self.allocations, address + GAP // 2, key=lambda allocation: allocation.address)
        found = self.allocations[index - 1] if index else None
        return found if found and address < found.address + found.size + GAP // 2 else None
