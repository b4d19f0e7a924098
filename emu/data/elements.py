"""Scalar loads and stores, to on-chip memory or through the cache to global memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascemu.isa import UNWRITTEN, WORD, Array, Load, Space, Store, signed

from ..decode.ops import Op
from ..memory.cache import Cache, Line
from ..memory.gm import Allocation, Cause, GlobalMemory, Origins
from ..memory.local import LocalMemory


def _result(op: Op, data: bytes | bytearray, taints: bytes | bytearray, origins: Origins) -> tuple[int, int]:
    """A load's value for its register, and its taint."""
    effect: Load = op.effect
    value, taint = signed(int.from_bytes(data, "little", signed=effect.dtype.is_signed)), max(taints)
    return value, origins.taint(op.site.statement) if taint == UNWRITTEN else taint


def _bytes(op: Op, value: int) -> bytes:
    return (value & WORD).to_bytes(8, "little")[: op.writes[0].dtype.itemsize]


def load_local(op: Op, memory: LocalMemory, origins: Origins) -> list[tuple[int, int]]:
    access = op.reads[0]
    size = access.dtype.itemsize
    data, taints = (array.tobytes() for array in memory.get(access.space, access.offset, size))
    return [_result(op, data[at : at + size], taints[at : at + size], origins) for at in range(0, len(data), size)]


def store_local(op: Op, memory: LocalMemory, values: Sequence[int], taint: int) -> None:
    data = np.frombuffer(b"".join(_bytes(op, value) for value in values), np.uint8)
    memory.put(Space.UB, op.writes[0].offset, data.reshape(len(values), -1), taint)


def load_global(op: Op, tensor: Allocation, offset: int, line: Line | None, origins: Origins) -> tuple[int, int]:
    offset, size = offset + op.gm_low, op.gm_high - op.gm_low
    if line is None:
        data, taints = tensor.get(offset, size)
        return _result(op, data.tobytes(), taints.tobytes(), origins)
    part = slice(offset - line.offset, offset - line.offset + size)
    return _result(op, line.data[part], line.taints[part], origins)


def store_global(
    op: Op, tensor: Allocation, offset: int, line: Line | None, value: int, taint: int, origins: Origins
) -> int:
    """Gives the taint of what was stored."""
    effect: Store = op.effect
    offset, size = offset + op.gm_low, op.gm_high - op.gm_low
    if effect.combine:
        old, taints = tensor.get(offset, size)
        value, taint = effect.combine(int.from_bytes(old.tobytes(), "little"), value), max(taint, int(taints.max()))
        taint = origins.taint(op.site.statement, Cause.UNCLEARED) if taint == UNWRITTEN else taint
    if line is None:
        tensor.put(offset, np.frombuffer(_bytes(op, value), np.uint8), np.full(size, taint, np.uint8))
    else:
        store_in_lines(op, [line], [offset - line.offset], 0, [value], taint)
        line.is_dirty = True
    return taint


def store_in_lines(
    op: Op, lines: Sequence[Line], places: Sequence[int], distance: int, values: Sequence[int], taint: int
) -> None:
    """One value into each line, some distance past a place in it."""
    size = op.gm_high - op.gm_low
    mask, taints = (1 << 8 * size) - 1, bytes([taint]) * size
    for line, place, value in zip(lines, places, values, strict=True):
        start = place + distance
        line.data[start : start + size] = (value & mask).to_bytes(size, "little")
        line.taints[start : start + size] = taints


class Exchanged(NamedTuple):
    found: int
    taint: int
    is_changed: bool


def exchange(op: Op, tensor: Allocation, offset: int, values: Sequence[int], taint: int, origins: Origins) -> Exchanged:
    """`taint` is that of the values."""
    data, taints = (it.tobytes() for it in tensor.get(offset, op.gm_high))
    new = _bytes(op, op.effect.combine(int.from_bytes(data, "little"), *values))
    if max(taints) == UNWRITTEN:
        taints = bytes([origins.taint(op.site.statement, Cause.UNCLEARED)])
    if is_changed := new != data or bool(taint):
        tensor.put(offset, np.frombuffer(new, np.uint8), np.full(len(new), max(taint, *taints), np.uint8))
    return Exchanged(*_result(op, data, taints, origins), is_changed)


def peek(space: Space, address: int, size: int, memory: GlobalMemory, cache: Cache, local: Array) -> bytes:
    """Bytes as a core's scalar unit would see them, with no effect on its cache. `local` is its UB so far."""
    if space is not Space.GM:
        return local[address : address + size].tobytes().ljust(size, b"\0") if address >= 0 else bytes(size)
    seen = bytearray(size)

    def show(start: int, data: Array | bytearray) -> None:
        low, high = max(address, start), min(address + size, start + len(data))
        if low < high:
            seen[low - address : high - address] = bytes(data[low - start : high - start])

    for tensor in {memory.nearest(address), memory.nearest(address + size - 1)}:
        if tensor:
            show(tensor.address, tensor.data)
    for start in range(address - address % cache.line_size, address + size, cache.line_size):
        if line := cache.holding(start):
            show(start, line.data)
    return bytes(seen)
