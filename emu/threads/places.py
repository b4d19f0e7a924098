"""Bounds and alignment of the accesses that threads make at one line."""

from typing import NamedTuple

import numpy as np

from ascemu.isa import L2_BYPASS, Array, Buffer, Fault, Space

from ..decode.binding import Binder
from ..decode.bounds import Extent, UseAfterFree, slot_extent
from ..memory.gm import GAP, Allocation, GlobalMemory
from .log import PACKED, Line

EVERY = slice(None)


class Part(NamedTuple):
    """Those of some accesses that lie in one tensor, or in UB."""

    tensor: Allocation | None
    chosen: Array | slice
    offsets: Array


class Stray(NamedTuple):
    """The first of some accesses that is wrong in some way."""

    position: int
    fault: Fault


class Places:
    def __init__(self, binder: Binder, memory: GlobalMemory) -> None:
        self._binder, self._memory, chip = binder, memory, binder.chip
        usable = chip.size(Space.UB) - int(chip["simt.reserved_bytes"] + chip["simt.least_cache_bytes"])
        self.ub = Extent("the UB that the threads' cache leaves", 0, max(usable, 0))

    def sort(self, line: Line, addresses: Array, arrays: Array | None = None) -> tuple[list[Part], list[Stray]]:
        """Wrong accesses are in no part. With `arrays`, only those spans of UB exist."""
        if line.space is Space.UB:
            return self._within(line, None, self._buffer(line), addresses, arrays)
        if (high := int(addresses.max())) >= L2_BYPASS:
            addresses = np.where(addresses >= L2_BYPASS, addresses - L2_BYPASS, addresses)
            high = int(addresses.max())
        bound = line.statement.bounds.get("address")
        named = self._binder.tensors.get(bound.name) if bound else None
        tensor = named or self._memory.nearest(high)
        if tensor and (named or addresses.min() >= tensor.address - GAP // 2):
            return self._within(line, tensor, _extent(tensor), addresses - tensor.address)
        parts, strays, left = [], [], np.arange(len(addresses))
        while len(left):
            address = int(addresses[left[0]])
            if not (tensor := self._memory.nearest(address)):
                strays.append(Stray(int(left[0]), self._nowhere(address)))
                left = left[self._are_near_tensors(addresses[left])]
                continue
            offsets = addresses[left] - tensor.address
            near = (offsets >= -GAP // 2) & (offsets < tensor.size + GAP // 2)
            inner, wrong = self._within(line, tensor, _extent(tensor), offsets[near])
            parts += [part._replace(chosen=left[near][part.chosen]) for part in inner]
            strays += [stray._replace(position=int(left[near][stray.position])) for stray in wrong]
            left = left[~near]
        return parts, strays

    def _are_near_tensors(self, addresses: Array) -> Array:
        edges = [
            edge for it in self._memory.allocations for edge in (it.address - GAP // 2, it.address + it.size + GAP // 2)
        ]
        are_near: Array = np.searchsorted(edges, addresses, "right") % 2 == 1
        return are_near

    def _nowhere(self, address: int) -> Fault:
        if freed := self._memory.freed_at(address):
            return UseAfterFree("address", freed)
        return Fault("out-of-bounds", f"address is {address:#x}, which lies in no tensor", "address")

    def _buffer(self, line: Line) -> Extent:
        bound = line.statement.bounds.get("address")
        if not (bound and (buffer := self._binder.kernel.buffers.get(bound.name))) or buffer.end > self.ub.end:
            return self.ub
        if bound.slot is not None and isinstance(slot := self._binder.known(bound.slot), int):
            return slot_extent(buffer, slot)
        return Extent(buffer.name, buffer.address, buffer.end)

    def _within(
        self, line: Line, tensor: Allocation | None, bound: Extent, offsets: Array, arrays: Array | None = None
    ) -> tuple[list[Part], list[Stray]]:
        size, align = line.size, 1 if line.kind & PACKED else line.size
        if arrays is None:
            outside = (offsets < bound.start) | (offsets > bound.end - size)
        else:
            following = arrays[:, 0].searchsorted(offsets, "right")
            outside = offsets + size > np.append(-1 << 62, arrays[:, 1])[following]
        wrong = outside | (offsets & align - 1 != 0)
        if not wrong.any():
            return [Part(tensor, EVERY, offsets)], []
        strays = []
        if outside.any():
            first = int(outside.argmax())
            strays.append(Stray(first, _outside(int(offsets[first]), size, bound, arrays)))
        if (crooked := wrong & ~outside).any():
            first = int(crooked.argmax())
            where = f"byte {offsets[first]} of {tensor.name if tensor else 'UB'}"
            message = f"address is at {where}, which is no multiple of {align}"
            strays.append(Stray(first, Fault("misaligned", message, "address")))
        return [] if wrong.all() else [Part(tensor, np.flatnonzero(~wrong), offsets[~wrong])], strays


def outside_slot(buffer: Buffer, slots: Array, addresses: Array, size: int) -> Fault | None:
    """For the first of some accesses that leaves the slot that it names."""
    offsets = addresses - buffer.address - slots * buffer.pitch
    if not (wrong := (offsets < 0) | (offsets > buffer.size - size)).any():
        return None
    first = wrong.argmax()
    return _outside(int(addresses[first]), size, slot_extent(buffer, int(slots[first])), None)


def _extent(tensor: Allocation) -> Extent:
    return Extent(tensor.name, 0, tensor.size)


def _outside(offset: int, size: int, bound: Extent, arrays: Array | None) -> Fault:
    if arrays is not None:
        before = arrays[arrays[:, 0] <= offset]
        start, end = before[-1].tolist() if len(before) else arrays[0].tolist() if len(arrays) else (0, 0)
        bound = Extent(f"the array at {start:#x} in UB", start, end)
    low = offset - bound.start
    message = (
        f"address reaches bytes {low} to {low + size - 1} of {bound.name}, which has {bound.end - bound.start} bytes"
    )
    return Fault("out-of-bounds", message, "address")
