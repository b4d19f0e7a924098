"""Scalar loads and stores, to on-chip memory or through the cache to global memory."""

from collections.abc import Callable

import numpy as np

from ascemu.isa import CACHE_LINE, UNWRITTEN, WORD, Load, Space, Store, signed

from ..decode.ops import Op
from ..memory.cache import Cache, Line
from ..memory.gm import Allocation, Origins
from ..memory.local import LocalMemory


def _result(op: Op, data: bytes | bytearray, marks: bytes | bytearray, origins: Origins) -> tuple[int, int]:
    """A load's value for its register, and its mark."""
    effect: Load = op.effect
    value, mark = signed(int.from_bytes(data, "little", signed=effect.dtype.is_signed)), max(marks)
    return value, origins.mark(op.site.statement) if mark == UNWRITTEN else mark


def _bytes(op: Op, value: int) -> bytes:
    return (value & WORD).to_bytes(8, "little")[: op.writes[0].dtype.itemsize]


def load_local(op: Op, memory: LocalMemory, origins: Origins) -> list[tuple[int, int]]:
    access = op.reads[0]
    size = access.dtype.itemsize
    data, marks = (array.tobytes() for array in memory.get(access.space, access.offset, size))
    return [_result(op, data[at : at + size], marks[at : at + size], origins) for at in range(0, len(data), size)]


def store_local(op: Op, memory: LocalMemory, values: list[int], mark: int) -> None:
    data = np.frombuffer(b"".join(_bytes(op, value) for value in values), np.uint8)
    memory.put(Space.UB, op.writes[0].offset, data.reshape(len(values), -1), mark)


def load_global(op: Op, tensor: Allocation, offset: int, line: Line | None, origins: Origins) -> tuple[int, int]:
    offset, size = offset + op.gm_low, op.gm_high - op.gm_low
    if line is None:
        data, marks = tensor.get(offset, size)
        return _result(op, data.tobytes(), marks.tobytes(), origins)
    part = slice(offset % CACHE_LINE, offset % CACHE_LINE + size)
    return _result(op, line.data[part], line.marks[part], origins)


def store_global(
    op: Op, tensor: Allocation, offset: int, line: Line | None, value: int, mark: int, origins: Origins
) -> int:
    """Gives the mark of what was stored."""
    effect: Store = op.effect
    offset, size = offset + op.gm_low, op.gm_high - op.gm_low
    if effect.combine:
        old, marks = tensor.get(offset, size)
        value, mark = effect.combine(int.from_bytes(old.tobytes(), "little"), value), max(mark, int(marks.max()))
        mark = origins.mark(op.site.statement) if mark == UNWRITTEN else mark
    if line is None:
        tensor.put(offset, np.frombuffer(_bytes(op, value), np.uint8), np.full(size, mark, np.uint8))
    else:
        part = slice(offset % CACHE_LINE, offset % CACHE_LINE + size)
        line.data[part], line.marks[part] = _bytes(op, value), bytes([mark]) * size
    return mark


def peek(cache: Cache, find: Callable[[int], Allocation | None], address: int, size: int) -> bytes:
    """Bytes of GM as a core would see them, with no effect on its cache."""
    seen = bytearray(size)
    for tensor in {find(address), find(address + size - 1)}:
        low, high = (
            (max(address, tensor.address), min(address + size, tensor.address + tensor.size)) if tensor else (0, 0)
        )
        if tensor and low < high:
            seen[low - address : high - address] = tensor.data[low - tensor.address : high - tensor.address].tobytes()
    for start in range(address - address % CACHE_LINE, address + size, CACHE_LINE):
        if line := cache.lines.get(start):
            low, high = max(address, start), min(address + size, start + len(line.data))
            seen[low - address : max(high, low) - address] = line.data[low - start : high - start]
    return bytes(seen)
