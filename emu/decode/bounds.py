"""Bounds. An operand is bounded by the tensor or buffer that it names, else by the one it starts in, else by memory.

On-chip operands are checked once, when they are bound. A GM operand is late, so it is located at each dispatch.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ascemu.isa import L2_BYPASS, WORD, Access, Buffer, Chip, Fault, Mark, Space, signed

from ..columns import Column, Parts, limits, pack, partition, shift
from ..memory.gm import OVERREAD_LIMIT, Allocation, Freed, GlobalMemory, plain
from .ops import WORK, Op


class Extent(NamedTuple):
    name: str
    start: int
    end: int


class UseAfterFree(Fault):
    def __init__(self, operand: str, freed: Freed) -> None:
        message = f"{operand} lies in {freed.name}, which was freed at {freed.at.file_line}"
        super().__init__("out-of-bounds", message, operand, "free it only once its last use has been synchronised")
        self.free = Mark(freed.at, "it is freed here")


def slot_extent(buffer: Buffer, slot: int) -> Extent:
    start = buffer.address + slot * buffer.pitch
    return Extent(buffer.name if buffer.slots == 1 else f"{buffer.name}[{slot}]", start, start + buffer.size)


def _slot_at(buffer: Buffer, address: int) -> Extent:
    return slot_extent(buffer, min(max((address - buffer.address) // max(buffer.pitch, 1), 0), buffer.slots - 1))


def holder(buffers: Mapping[str, Buffer], space: Space, address: int) -> Extent | None:
    """The named buffer around an address; of several that overlap there, the one that reaches furthest."""
    around = [_slot_at(b, address) for b in buffers.values() if b.space is space and b.address <= address < b.end]
    return max(around, key=lambda extent: extent.end, default=None)


def _outside(operand: str, low: int, high: int, bound: Extent) -> Fault:
    low, high, size = low - bound.start, high - bound.start, bound.end - bound.start
    reach = f"starts at byte {low}" if low == high else f"reaches bytes {low} to {high - 1}"
    return Fault("out-of-bounds", f"{operand or 'it'} {reach} of {bound.name}, which has {size} bytes", operand)


def check_within(access: Access, bound: Extent) -> None:
    low, high = access.extent
    if high > low and (low < bound.start or high > bound.end):
        raise _outside(access.operand, low, high, bound)


def check_on_chip(
    access: Access,
    pointer: int | None,
    named: tuple[Buffer, int | None] | None,
    buffers: Mapping[str, Buffer],
    chip: Chip,
) -> None:
    """`pointer` is the operand's own value, and `named` the buffer and slot that its expression names."""
    low, high = access.extent
    if low > WORD >> 1:
        low, high = signed(low), signed(low) + high - low
    size = chip.size(access.space)
    if high > low:
        start = low if pointer is None else pointer & 0xFFFFFFFF
        if not (start or named) and access.index is not None:  # a gather from 0, whose offsets are whole addresses
            start = low
        bound = holder(buffers, access.space, start) if pointer is not None and not named else None
        if named and named[0].space is access.space:
            buffer, slot = named
            if slot is not None and not 0 <= slot < buffer.slots:
                message = f"{access.operand} names slot {slot} of {buffer.name}, which has {buffer.slots}"
                raise Fault("out-of-bounds", message, access.operand)
            bound = _slot_at(buffer, start) if slot is None else slot_extent(buffer, slot)
        if bound and (low < bound.start or high > bound.end):
            raise _outside(access.operand, low, high, bound)
    if low < 0 or high > size:
        raise _outside(access.operand, low, high, Extent(access.space.name, 0, size))
    if low == size:
        raise _outside(access.operand, low, low, Extent(access.space.name, 0, size))


class Overread(Fault):
    """A copy reads past its tensor. That is wrong, but as on the chip it still delivers the bytes that are there."""

    def __init__(self, outside: Fault, tensor: Allocation) -> None:
        super().__init__(outside.code, outside.message, outside.operand)
        self.tensor = tensor


def locate(op: Op, address: int, memory: GlobalMemory) -> Allocation | Fault:
    """The tensor that an op's GM operand falls in, or what is wrong with it."""
    address, operand = plain(address), op.in_gm[0].operand
    tensor = op.site.tensor or memory.nearest(address)
    if tensor is None and (freed := memory.freed_at(address)):
        return UseAfterFree(operand, freed)
    if tensor is None:
        return Fault("out-of-bounds", f"{operand} is {address:#x}, which lies in no tensor", operand)
    low, high = address + op.gm_low, address + op.gm_high
    if low < tensor.address or high > tensor.address + tensor.size:
        outside = _outside(operand, low, high, _extent(tensor))
        is_near = tensor.address - OVERREAD_LIMIT <= low and high <= tensor.address + tensor.size + OVERREAD_LIMIT
        is_load = op.kind == WORK and not op.writes_gm and not (low - tensor.address) % op.gm_align
        return Overread(outside, tensor) if is_near and is_load else outside
    if (offset := low - tensor.address) % op.gm_align:
        message = f"{operand} is at byte {offset} of {tensor.name}, which is no multiple of {op.gm_align}"
        return Fault("misaligned", message, operand)
    return tensor


def locate_all(op: Op, addresses: Column, memory: GlobalMemory) -> Allocation | Fault | Parts:
    """The same for cores that run together; or their rows in groups, if they disagree."""
    if isinstance(addresses, int):
        return locate(op, addresses, memory)
    low, high = limits(addresses)
    found = locate(op, low, memory)
    in_step = op.gm_align == 1 or (isinstance(addresses, range) and not addresses.step % op.gm_align)
    if in_step and high - low < L2_BYPASS // 2 and locate(op, high, memory) is found:
        return found
    each = [locate(op, address, memory) for address in addresses]
    parts = partition((it.code, getattr(it, "tensor", None)) if isinstance(it, Fault) else it for it in each)
    return parts if len(parts) > 1 else each[0]


def offsets_in(tensor: Allocation, addresses: Column) -> Column:
    low, high = limits(addresses)
    if low < L2_BYPASS <= high and not isinstance(addresses, int):
        return pack([plain(address) - tensor.address for address in addresses])
    return shift(addresses, plain(low) - low - tensor.address)


def offsets_within(op: Op, addresses: Column, tensor: Allocation) -> Column | None:
    """The quick way for the usual case: evenly spaced operands that are aligned and wholly inside a tensor."""
    offsets: Column
    if isinstance(addresses, int):
        offsets = low = high = addresses - tensor.address
    elif isinstance(addresses, range) and addresses.step > 0 and not addresses.step % op.gm_align:
        offsets = range(addresses.start - tensor.address, addresses.stop - tensor.address, addresses.step)
        low, high = offsets.start, offsets[-1]
    else:
        return None
    is_inside = low >= 0 and low + op.gm_low >= 0 and high < tensor.size and high + op.gm_high <= tensor.size
    return offsets if is_inside and not (low + op.gm_low) % op.gm_align else None


def in_padding(op: Op, offset: int, tensor: Allocation) -> Fault | None:
    """For an operand that `locate` has let pass."""
    address = tensor.address + offset
    low, high, bound = address + op.gm_low, address + op.gm_high, _extent(tensor)
    if high <= bound.end:
        return None
    help = "the padding that aclrtMalloc adds makes this harmless here; other allocators may add none"
    return Fault("suspicious-operand", _outside(op.in_gm[0].operand, low, high, bound).message, help=help)


def _extent(tensor: Allocation) -> Extent:
    return Extent(tensor.name, tensor.address, tensor.address + tensor.size - tensor.padding)
