"""A plain log: a line for each instruction, core by core in the order of dispatch."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ascemu.emu import Event, Result, Written
from ascemu.isa import BF16, Array, DType, Pipe

from ..common.text import one_line
from .describe import Operands, awaited, blame, event_name
from .slices import STALLS, left_out, timeline_of

BYTE_LIMIT = 256 << 20
"""Of written data that one log keeps."""
_WIDEST = 8


class _Kept(NamedTuple):
    where: str
    offset: int
    size: int
    dtype: np.dtype[np.generic]
    data: bytes
    undefined: bytes


class _Key(NamedTuple):
    """The order of a core's lines. Scalar code comes ahead of the instruction that it leads to."""

    number: int
    is_instruction: bool
    rank: int = 0


class Writes:
    """Pass it as the `watch` option, and it keeps the first elements that each instruction writes."""

    def __init__(self, elements: int, instructions: int) -> None:
        self.elements, self.instructions, self.room = elements, instructions, BYTE_LIMIT
        self.kept: dict[tuple[str, int], list[_Kept]] = {}
        self.is_full = False

    def __call__(self, core: str, number: int, writes: Iterator[Written]) -> None:
        if self.room <= 0 or len(self.kept) >= self.instructions:
            self.is_full = True
            return
        kept = self.kept[core, number] = []
        for where, offset, values, undefined in writes:
            size = min(self.elements * _WIDEST, values.nbytes)
            data = values.view(np.uint8)[:size].tobytes()
            kept.append(_Kept(where, offset, values.nbytes, values.dtype, data, undefined[:size].tobytes()))
            self.room -= 2 * size


def log_text(result: Result, writes: Writes | None = None) -> Iterator[str]:
    yield one_line(f"# {result.kernel.name} on {result.chip.name}; times are cycles") + "\n"
    if note := left_out(result):
        yield f"# {note}\n"
    if writes and writes.is_full:
        yield f"# Data is shown for the first {len(writes.kept):,} instructions only.\n"
    yield "# core, number, start, end, pipe, line, instruction and operands\n"
    cores: dict[int, dict[_Key, Event]] = defaultdict(dict)
    for event in timeline_of(result).events:
        own, key = cores[event.core], _Key(event.number or 1 << 62, event.kind != "lead")
        if event.kind == "lead":
            own[key._replace(rank=len(own))] = event
        elif event.kind not in ("queue", "unit-flag") and (key not in own or event.pipe is not Pipe.S):
            own[key] = event  # an instruction's time on its pipe stands for it, rather than its dispatch
    operands = Operands(result)
    for index, own in sorted(cores.items()):
        core = result.cores[index].name
        for key in sorted(own):
            yield one_line(_line(core, own[key], result, operands)).rstrip() + "\n"
            if writes and key.is_instruction:
                for kept in writes.kept.get((core, key.number), ()):
                    yield one_line(f"    wrote {_data(kept, own[key], result, operands, writes.elements)}") + "\n"


def _line(core: str, event: Event, result: Result, operands: Operands) -> str:
    is_own = event.statement and event.kind != "lead"
    at = event.statement.location.file_line if event.statement and is_own else "-"
    text = f"{core} {event.number if is_own else '-':>6} {round(event.start):>9} {round(event.end):>9} "
    text += f"{event.pipe.name:4} {at} {event_name(event)} {operands.text(event)}"
    if event.kind in STALLS and event.source and event.end > event.start:
        text += f"  ; waits for {blame(event.kind, *awaited(event), result.kernel)}"
    return text


def _element_type(kept: _Kept, event: Event, result: Result, operands: Operands) -> DType | None:
    """Copies move plain bytes, which are shown in the type of their tensor."""
    assert event.statement
    found = event.traffic and operands.tensor_at(event.traffic.address)
    if found and found[0] in result.kernel.tensors:
        return result.kernel.tensors[found[0]].dtype
    dtype = next(iter(event.statement.types), None)
    is_mask = dtype and event.pipe is Pipe.V and dtype.size != kept.dtype.itemsize
    return None if is_mask else dtype


def _data(kept: _Kept, event: Event, result: Result, operands: Operands, most: int) -> str:
    dtype = _element_type(kept, event, result, operands)
    storage = dtype.storage if dtype else kept.dtype if kept.dtype.kind in "fi" else np.dtype(np.uint8)
    count = min(len(kept.data) // storage.itemsize, most)
    values: Array = np.frombuffer(kept.data, storage, count)
    undefined = np.frombuffer(kept.undefined, bool, values.nbytes).reshape(count, storage.itemsize).any(1)
    if dtype is BF16:
        values = (values.astype(np.uint32) << 16).view(np.float32)
    is_raw = not (dtype and dtype.size) and storage == np.uint8
    shown = [
        "?" if bad else f"{value:02x}" if is_raw else str(value)
        for value, bad in zip(values, np.ravel(undefined), strict=True)
    ]
    total = kept.size // storage.itemsize
    name = "bytes" if is_raw else dtype or f"{storage.kind.replace('i', 's')}{8 * storage.itemsize}"
    more = " ..." if total > count else ""
    return f"{kept.where}+{kept.offset:#x}, {total} {name}: {' '.join(shown)}{more}"
