"""The loads, stores and atomics of threads that run as assembly, and the log that they leave."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ascemu.isa import UNWRITTEN, Array, DType, Instruction, Space, Statement, simt

from ..cores import CoreId
from ..decode.binding import Binder
from ..memory.gm import Allocation, Cause, GlobalMemory
from .log import ATOMIC, READS, ROW, UNHEEDED, VOLATILE, WARP, WRITES, Line
from .places import Part, Places


class Surroundings(NamedTuple):
    binder: Binder
    places: Places
    memory: GlobalMemory
    blocks: int
    core: CoreId
    uses_undefined: Callable[..., None]
    """As that of `Checker`, without the core."""
    print: Callable[[str], None]


@cache
def _traits(instruction: Instruction) -> tuple[int, Space]:
    """An access that passes the scalar cache by is a volatile one for a thread."""
    form = instruction.forms[0]
    space = next(operand.space for operand in form.operands if operand.space)
    if isinstance(instruction.function, simt.Atomic):
        return ATOMIC, space
    is_uncached = any(operand.name == "offset" for operand in form.operands)
    return (READS if form.has_result() else WRITES) | (VOLATILE if is_uncached else 0), space


def _elements(data: Array, size: int) -> Array:
    return data[: len(data) - len(data) % size].view(f"<u{size}")


class Accesses:
    def __init__(self, around: Surroundings, ub: Array, ub_taints: Array, threads: int) -> None:
        self._around, self._ub, self._ub_taints = around, ub, ub_taints
        self._lines: dict[Line, int] = {}
        self._log = bytearray()
        self._meetings = np.zeros(threads, np.int32)
        self.phase = self.rows = 0
        self.changes = 0
        """Goes up whenever memory may have changed."""
        self.has_polled = False

    def log(self) -> tuple[Array, list[Line]]:
        return np.frombuffer(self._log, ROW), list(self._lines)

    def meet(self, warps: Array) -> None:
        """`warps` has a truth for each."""
        self._meetings += warps.repeat(WARP)[: len(self._meetings)]

    def note(self, line: Line, threads: Array, addresses: Array) -> None:
        rows = np.empty(len(threads), ROW)
        rows["address"], rows["line"] = addresses, self._lines.setdefault(line, len(self._lines))
        rows["thread"], rows["phase"], rows["meeting"] = threads, self.phase, self._meetings[threads]
        self._log += rows.tobytes()
        self.rows += len(rows)

    def perform(
        self,
        statement: Statement,
        threads: Array,
        addresses: Array,
        inputs: list[Array],
        taints: Array | None,
        is_heeded: bool,
    ) -> tuple[Array, Array | None] | None:
        """Gives what a load or an atomic finds, and its taints. A wrong access is only logged, and finds 0."""
        (kind, space), (dtype,) = _traits(statement.instruction), statement.types
        line = Line(statement, kind if is_heeded or kind != ATOMIC else kind | UNHEEDED, space, dtype.size)
        self.note(line, threads, addresses)
        self.has_polled |= kind in (ATOMIC, READS | VOLATILE)
        values, found = np.zeros(len(threads), f"<u{dtype.size}"), None
        for part in self._around.places.sort(line, addresses)[0]:
            given = None if taints is None else taints[part.chosen]
            if kind & READS and (old := self._load_taints(line, part)) is not None:
                found = np.zeros(len(threads), np.uint8) if found is None else found
                found[part.chosen] = old
                given = old if given is None else np.maximum(old, given)
            data = self._ub if not part.tensor else part.tensor.writable() if kind & WRITES else part.tensor.data
            elements, index = _elements(data, dtype.size), part.offsets // dtype.size
            if kind == ATOMIC:
                operands = [it[part.chosen] for it in inputs]
                values[part.chosen] = self._combine(statement.instruction.function, dtype, elements, index, operands)
            elif kind & READS:
                values[part.chosen] = elements[index]
            else:
                elements[index] = inputs[0][part.chosen]
                self.changes += 1
            if kind & WRITES:
                self._store_taints(line, part, given)
        return (values.view(dtype.storage) if dtype.is_signed else values, found) if kind & READS else None

    def _combine(
        self, atomic: simt.Atomic, dtype: DType, elements: Array, index: Array, inputs: list[Array]
    ) -> list[int]:
        held = dict(zip(index.tolist(), elements[index].tolist(), strict=True))
        before, found = held.copy(), []
        numbers = (it.astype(elements.dtype).view(dtype.storage).tolist() for it in inputs)
        for at, *operands in zip(index.tolist(), *numbers, strict=True):
            found.append(held[at])
            held[at] = dtype.encode(atomic.combine(dtype.decode(held[at]), *operands))
        elements[list(held)] = np.array(list(held.values()), elements.dtype)
        self.changes += held != before
        return found

    def _load_taints(self, line: Line, part: Part) -> Array | None:
        tensor = part.tensor
        if tensor and tensor.taints is None and tensor.is_defined():
            return None
        taints = tensor.byte_taints() if tensor else self._ub_taints
        found = _elements(taints, line.size)[part.offsets // line.size]
        if not found.any():
            return None
        worst: Array = found.view(np.uint8).reshape(-1, line.size).max(1)
        cause = Cause.UNCLEARED if line.kind & WRITES else Cause.UNWRITTEN
        worst[worst == UNWRITTEN] = self._around.memory.origins.taint(line.statement, cause)
        return worst

    def _store_taints(self, line: Line, part: Part, given: Array | None) -> None:
        tensor, is_clean = part.tensor, given is None or not given.any()
        if tensor and is_clean and tensor.taints is None and tensor.defined:
            return
        taints = _elements(tensor.byte_taints() if tensor else self._ub_taints, line.size)
        taints[part.offsets // line.size] = 0 if given is None else given.repeat(line.size).view(taints.dtype)
        if tensor and given is not None and not is_clean:
            self._stores_undefined(line.statement, tensor, int(given.max()))

    def _stores_undefined(self, statement: Statement, tensor: Allocation, taint: int) -> None:
        tensor.undefined_by = statement
        if tensor.role in ("output", "inout"):
            what = f"the output {tensor.name}"
            self._around.uses_undefined(statement, taint, what, "address")
