"""Words for places, operands and the causes of stalls, shared by all reports."""

import os
from collections.abc import Iterator
from typing import Any

from ascemu.emu import Event, Hang, Result
from ascemu.isa import L2_BYPASS, Data, Kernel, Location, Pipe, Pointer, Space, Special, Statement, costs, plural

from .slices import CAUSES

_PIPE_NAMES = {pipe.value: pipe.name for pipe in Pipe}
_REPEAT = 256
"""Bytes of the widest operand in one repeat of a vector instruction."""


def place(at: Location, kernel: Kernel) -> str:
    """`line 7`, or `lib.inc:3 from line 7` within a macro or a function."""
    file = at.file.removeprefix(os.path.dirname(kernel.file) + os.sep) if os.sep in kernel.file else at.file
    own = f"line {at.line}" if at.file == kernel.file else f"{file}:{at.line}"
    return f"{own} from {place(at.outermost, kernel)}" if at.caller else own


def stack(at: Location) -> list[Location]:
    """A line, then those that led to it: its callers, and the compiler's own lines. Each comes once."""
    chain = list(reversed(at.chain))
    chain += [link.origin for link in chain if link.origin]
    found: dict[tuple[str, int], Location] = {}
    for link in chain:
        found.setdefault((link.file, link.line), link)
    return list(found.values())


def event_name(event: Event) -> str:
    return "scalar code" if event.kind == "lead" or event.statement is None else event.statement.name


def awaited(event: Event) -> tuple[str, Statement | None]:
    """What a stalled event waits for, and the statement that ends the wait."""
    source = event.source or (event.after if event.kind == "queue" else None)
    if source is None:
        return CAUSES[event.kind], None
    what = _wait_name(event.kind, event.pipe, source.pipe, getattr(event.form, "id", 0))
    return what, None if event.kind == "queue" else source.statement


def _wait_name(kind: str, pipe: Pipe, other: Pipe | None, id: int) -> str:
    if kind == "cross-core":
        return f"cross-core flag {id}"
    if kind == "lock":
        return f"lock {id} from {other.name}" if other else f"lock {id}"
    if other is None:
        return CAUSES[kind]
    names = {
        "queue": f"full {other.name} queue",
        "flag": f"flag {other.name}>{pipe.name} id {id}",
        "barrier": f"barrier on {other.name}",
        "automatic": f"automatic ordering behind {other.name}",
    }
    return names.get(kind, CAUSES[kind])


def hang_text(hang: Hang) -> str:
    return f"never ends: {_wait_name(hang.kind, hang.pipe, hang.other_pipe, hang.id)}"


def ending_verb(cause: str) -> str:
    """What the statement that ends a stall has done."""
    verbs = {"flag": "set", "lock": "released", "cross-core": "sent", "barrier": "busy", "automatic": "busy"}
    return verbs.get(cause, "written")


def blame(cause: str, what: str, source: Statement | None, kernel: Kernel) -> str:
    return f"{what}, {ending_verb(cause)} at {place(source.location, kernel)}" if source else what


def amount(event: Event) -> str:
    """How much an instruction of a pipe works on: its elements under the mask, or its bytes of GM."""
    if event.traffic:
        return plural(event.traffic.size, "byte")
    if event.mask is None or not isinstance(event.cost, costs.VectorCost):
        return ""
    bits, is_count = event.mask
    if bits is None and (is_count or any(access.lanes is not None for access in (*event.reads, *event.writes))):
        return "under the mask that the core started with"
    if is_count and bits is not None:
        return f"{plural(bits & 0xFFFFFFFF, 'element')}, in counter mode"
    lanes, repeats = _REPEAT // event.cost.dtype.size, event.cost.repeats
    full = (1 << lanes) - 1
    mask = full if bits is None else bits & full
    enabled = f"all {lanes} lanes" if mask == full else f"{mask.bit_count()} of {lanes} lanes, mask {mask:#x}"
    return f"{plural(mask.bit_count() * repeats, 'element')}: {plural(repeats, 'repeat')} of {enabled}"


class Operands:
    """The values that an event's operands had, with addresses by the names of their tensors and buffers."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self._known: dict[tuple[Any, ...], dict[str, str]] = {}

    def __call__(self, event: Event) -> dict[str, str]:
        if event.form is None:
            return {}
        key = event.form, event.values
        if key not in self._known:
            self._known[key] = dict(self._describe(event))
        return self._known[key]

    def text(self, event: Event) -> str:
        return ", ".join(f"{name}={value}" for name, value in self(event).items())

    def tensor_at(self, address: int) -> tuple[str, int] | None:
        """A tensor's name, and the offset in it."""
        for name, (start, size) in self.result.addresses.items():
            if start <= address < start + size:
                return name, address - start
        return None

    def _describe(self, event: Event) -> Iterator[tuple[str, str]]:
        assert event.form and event.statement
        late = iter(event.values)
        for operand in event.form.operands:
            name, kind = operand.name, operand.kind
            if operand.role in ("result", "values", "label"):
                continue
            value: Any = next(late, None) if operand.is_late else getattr(event.form, name, None)
            if value is None:
                continue
            if isinstance(kind, Pointer):
                yield name, self._address(kind.space, value & 0xFFFFFFFF if kind.packed else value)
            elif isinstance(kind, Data) and (dtype := kind.dtype or next(reversed(event.statement.types), None)):
                yield name, f"{dtype.decode(value):.7g}" if dtype.is_float else str(dtype.decode(value))
            elif isinstance(kind, Special):
                yield name, _PIPE_NAMES.get(value, str(value)) if kind.role == "pipe" else repr(value)
            else:
                yield name, hex(value) if value >= 1 << 24 else str(value)

    def _address(self, space: Space, address: int) -> str:
        if space is Space.GM:
            bypass = "+L2_BYPASS" if address >= L2_BYPASS else ""
            found = self.tensor_at(address - L2_BYPASS if bypass else address)
            return f"{found[0]}+{found[1]}{bypass}" if found else hex(address)
        for buffer in self.result.kernel.buffers.values():
            if buffer.space is space and buffer.address <= address < buffer.end:
                slot, offset = divmod(address - buffer.address, buffer.pitch)
                name = f"{buffer.name}[{slot}]" if buffer.slots > 1 else buffer.name
                return f"{name}+{offset}" if offset else name
        return f"{space}:{address:#x}"
