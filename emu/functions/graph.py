"""A vector function as nodes over values, each of which is written once.

A value that no data decides, such as a tail's mask, is *known*, and equal ones share a number. In a rehearsal the
memory is at hand, so every value is known. The *answers* of a rehearsal then let a second graph do without the memory.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import (
    BYTES,
    WORD,
    Array,
    Compute,
    Context,
    Data,
    DType,
    Fault,
    Fence,
    Fetch,
    LaneForm,
    LaneStep,
    Pointer,
    Put,
    Reg,
    Space,
    Statement,
    Streaming,
    Turn,
    lanes,
)

from .streams import Streams
from .trace import Anchor, Issued

UNDEFINED = 0
"""The value of a register that nothing has written."""
Move = Fetch | Put
_UB = Space.UB
"""Named once, since a union or a member of an enum takes long to get, and each node asks for them."""


class NeedsData(Exception):
    """Data decides an address, a store's mask or the scalar code."""


@dataclass(slots=True, eq=False)
class Node:
    statement: Statement
    step: Compute | Fetch | Put | Fence
    inputs: tuple[int, ...] = ()
    """For a store, its source comes last."""
    outputs: tuple[int, ...] = ()
    scalar: int = 0
    address: int = 0
    picks: int = 0
    """A number in `Graph.patterns`."""
    register: Hashable = None
    anchor: Anchor | None = None


class Bound(NamedTuple):
    """An instruction with all the operands that its steps depend on."""

    steps: Sequence[LaneStep]
    pointer: str
    scalar: str
    unit: int
    """Bytes in one of its offset; 0 if that is only added afterwards."""
    reads: Sequence[str]
    """Its registers, but for results that are inputs only in another mode, such as a merge."""
    has_result: bool = False
    """Whether scalar code waits for what it loads."""


class _Refusal(NamedTuple):
    """The answer of a rehearsal in which a step has found the data wrong."""

    code: str
    message: str
    operand: str


class Patterns:
    """Arrays of `BYTES`, with one number for all that are equal."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._numbers: dict[bytes, int] = {}

    def number(self, array: Array) -> int:
        number = self._numbers.setdefault(array.tobytes(), len(self.arrays))
        if number == len(self.arrays):
            self.arrays.append(array)
        return number


def as_bytes(result: Array | tuple[Array, ...]) -> list[Array]:
    """What a step's function has given."""
    arrays = result if isinstance(result, tuple) else (result,)
    return [(it if it.strides[-1] == it.itemsize else np.ascontiguousarray(it)).view(np.uint8) for it in arrays]


def scalars(bits: Sequence[int], dtype: DType) -> Array:
    size = dtype.storage.itemsize
    return np.ndarray(
        (len(bits), 1), dtype.storage, b"".join([(it & WORD).to_bytes(8, "little")[:size] for it in bits])
    )


class Graph:
    def __init__(
        self,
        at: Context,
        sizes: Mapping[Space, int],
        memory: Mapping[Space, Array] | None = None,
        answers: Iterator[Any] | None = None,
    ) -> None:
        """A rehearsal changes its `memory`."""
        self._at, self._sizes, self._memory, self._given = at, sizes, memory, answers
        self.nodes: list[Node] = []
        self.makers: list[int] = [-1]
        """For each value, the place of its node; -1 if it has none."""
        self.known: dict[int, Array] = {}
        self.patterns = Patterns()
        self.answers: list[Hashable] = []
        self.ran: Counter[Statement] = Counter()
        self.issued: list[tuple[Issued, Bound]] = []
        self._registers: dict[Hashable, int] = {}
        self._constants: dict[bytes, int] = {}
        self._without_data: set[int] = set()
        """The values that are known outside a rehearsal too."""
        self._bound: dict[Hashable, Bound] = {}
        self._deciding: dict[Statement, list[str]] = {}
        """The numbers that its steps depend on."""
        self._memo: dict[Hashable, Any] = {}
        self._streams = Streams()
        self.late, self.faults = self._streams.late, self._streams.faults
        self._last_access = (0, 0)
        """Its address and its picks."""
        if memory is not None:
            self.known[UNDEFINED] = np.zeros(BYTES, np.uint8)

    def count(self, statement: Statement) -> None:
        self.ran[statement] += 1

    def address(self, issued: Issued, indices: Sequence[int]) -> int:
        self.count(issued.statement)
        form = issued.statement.form(**issued.numbers)
        assert isinstance(form, LaneForm)
        return form.address(self._context(issued.statement), indices)

    def add(self, issued: Issued) -> int:
        statement, numbers = issued.statement, issued.numbers
        registers, reads = self._registers, issued.reads
        deciding = self._deciding.get(statement, ())
        bound = self._bound.get((statement, *map(numbers.get, deciding))) or self._bind(issued)
        self.ran[statement] += 1
        self.issued.append((issued, bound))
        values = {}
        for name in bound.reads:
            values[name] = registers.get(reads[name], UNDEFINED)
        address = numbers.get(bound.pointer, 0) + numbers.get("offset", 0) * bound.unit
        for step in bound.steps:
            if isinstance(step, Compute):
                self._compute(statement, step, values, numbers.get(bound.scalar, 0))
            elif isinstance(step, Move):
                self._access(issued, step, values, address)
            elif isinstance(step, Fence):
                self.nodes.append(Node(statement, step))
            else:
                self._stream(issued, step, values, address)
        for name, key in issued.writes.items():
            registers[key] = values.get(name, UNDEFINED)
        if not bound.has_result:
            return 0
        loaded = self._answer(lambda: int.from_bytes(self.known[values["rd"]][:8].tobytes(), "little"))
        return int(statement.types[0].decode(loaded)) if not statement.types[0].is_float else int(loaded)

    def reach(self, picks: int) -> int:
        """The byte past the last that they pick."""
        if picks not in self._memo:
            self._memo[picks] = int(self.patterns.arrays[picks].max()) + 1
        reach: int = self._memo[picks]
        return reach

    def finish(self) -> None:
        self._streams.finish()

    # Binding

    def _context(self, statement: Statement) -> Context:
        return self._at._replace(instruction=statement.instruction, types=statement.types)

    def _bind(self, issued: Issued) -> Bound:
        statement = issued.statement
        varying = [
            it.name for it in statement.form.operands if isinstance(it.kind, Pointer | Data) or it.name == "offset"
        ]
        deciding = self._deciding[statement] = [name for name in issued.numbers if name not in varying]
        try:
            bound = self._bound[statement, *map(issued.numbers.get, deciding)] = self._new_bound(issued, varying)
        except Fault as fault:
            fault.statement = statement
            raise
        return bound

    def _new_bound(self, issued: Issued, varying: Sequence[str]) -> Bound:
        statement, at = issued.statement, self._context(issued.statement)
        kinds = {operand.name: operand.kind for operand in statement.form.operands}
        pointer, scalar = (next((it for it in kinds if isinstance(kinds[it], kind)), "") for kind in (Pointer, Data))
        has_result = statement.form.has_result() and "rd" in statement.operands
        if not issubclass(statement.form, LaneForm):
            return Bound(_scalar_access(statement.types[0], bool(scalar)), pointer, scalar, 0, (), has_result)
        registers = {name: name for name in (*issued.reads, *issued.writes)}
        form = statement.form(**{**issued.numbers, **dict.fromkeys(varying, 0), **registers})
        form.check(at)
        unit = 0 if issued.numbers.get("post") else form.offset_unit or lanes.element_size(statement.types)
        steps = form.steps(at)
        unread = {name for it in steps[:1] if isinstance(it, Compute) for name in it.outputs if name not in it.inputs}
        reads = [name for name in issued.reads if name not in unread]
        return Bound(steps, pointer, scalar, 1 if isinstance(kinds.get("offset"), Reg) else unit, reads, has_result)

    # Values

    def _new_value(self) -> int:
        """Of the node that is added next."""
        self.makers.append(len(self.nodes))
        return len(self.makers) - 1

    def _constant(self, array: Array) -> int:
        value = self._constants.setdefault(array.tobytes(), len(self.makers))
        if value == len(self.makers):
            self.makers.append(-1)
            self.known[value] = array
            self._without_data.add(value)
        return value

    def _found(self, array: Array) -> int:
        """In a rehearsal, for what comes from data."""
        self.known[value := self._new_value()] = array
        return value

    def _answer(self, find: Callable[[], Hashable]) -> Any:
        if self._memory is not None:
            try:
                self.answers.append(find())
            except Fault as fault:
                self.answers.append(_Refusal(fault.code, fault.message, fault.operand))
                raise
            return self.answers[-1]
        if self._given is None:
            raise NeedsData
        if isinstance(answer := next(self._given), _Refusal):
            raise Fault(*answer)
        return answer

    # Steps

    def _compute(self, statement: Statement, step: Compute, values: dict[str, int], scalar: int) -> None:
        inputs = tuple(map(values.__getitem__, step.inputs))
        if self._without_data.issuperset(inputs):
            if (outputs := self._memo.get(key := (step, inputs, scalar))) is None:
                outputs = self._memo[key] = tuple(map(self._constant, self._evaluate(step, inputs, scalar)))
        elif self._memory is not None:
            outputs = tuple(map(self._found, self._evaluate(step, inputs, scalar)))
        else:
            outputs = tuple([self._new_value() for _ in step.outputs])
            self.nodes.append(Node(statement, step, inputs, outputs, scalar))
        values.update(zip(step.outputs, outputs, strict=True))

    def _evaluate(self, step: Compute, inputs: Sequence[int], scalar: int) -> list[Array]:
        arrays = [self.known[value][None] for value in inputs]
        if step.scalar:
            arrays.append(scalars([scalar], step.scalar))
        return [it.reshape(BYTES).copy() for it in as_bytes(step.function(*arrays))]

    def _access(self, issued: Issued, step: Fetch | Put, values: dict[str, int], address: int) -> None:
        statement, inputs = issued.statement, tuple(map(values.__getitem__, step.inputs))
        if (number := self._memo.get((step, inputs))) is None:
            try:
                number = self._picks(statement, step, inputs)
            except Fault as fault:
                fault.statement = statement
                raise
        if step.space is not _UB:
            address = 0
        elif reach := self.reach(number):
            self._check(statement, address, reach, step.align)
        elif not 0 <= address < self._sizes[_UB]:  # with every lane off, any address will do
            address = 0
        self._last_access = address, number
        node = Node(statement, step, inputs, (), 0, address, number, issued.register, issued.anchor)
        if isinstance(step, Put):
            node.inputs += (values[step.source],)
        if self._memory is not None:
            self._rehearse(node, self._memory[step.space], values)
            return
        if isinstance(step, Fetch):
            node.outputs = (self._new_value(),)
            values[step.output] = node.outputs[0]
        self.nodes.append(node)

    def _picks(self, statement: Statement, step: Fetch | Put, inputs: tuple[int, ...]) -> int:
        def picked() -> Array:
            picks = step.picks(*(self.known[value] for value in inputs)) if callable(step.picks) else step.picks
            return np.asarray(picks, np.int64)

        if UNDEFINED in inputs:
            name = step.inputs[inputs.index(UNDEFINED)]
            raise Fault(
                "uninitialized-read", f"nothing has written {name} in this vector function", name, statement=statement
            )
        if not self._without_data.issuperset(inputs):
            return self.patterns.number(np.frombuffer(self._answer(lambda: picked().tobytes()), np.int64))
        number = self._memo[step, inputs] = self.patterns.number(picked())
        return number

    def _check(self, statement: Statement, address: int, reach: int, align: int) -> None:
        size = self._sizes[_UB]
        if address < 0 or address + reach > size:
            message = f"it reaches bytes {address} to {address + reach - 1} of UB, which has {size} bytes"
            raise Fault("out-of-bounds", message, "base", statement=statement)
        if address % align:
            message = f"the address is {address:#x}, {address % align} bytes past a multiple of {align}"
            raise Fault("misaligned", message, "base", statement=statement)

    def _rehearse(self, node: Node, memory: Array, values: dict[str, int]) -> None:
        picks = self.patterns.arrays[node.picks]
        places = node.address + picks[picks >= 0]
        if isinstance(node.step, Fetch):
            loaded = np.zeros(BYTES, np.uint8)
            loaded[picks >= 0] = memory[places]
            values[node.step.output] = self._found(loaded)
        else:
            memory[places] = self.known[node.inputs[-1]][picks >= 0]

    def _stream(self, issued: Issued, step: Streaming, values: dict[str, int], address: int) -> None:
        """The register's value only tells one stream from another."""
        statement, numbers = issued.statement, issued.numbers
        if step.turn in (Turn.COUNT, Turn.SPEND):
            self._streams.alternate(statement, step.turn is Turn.COUNT)
            return
        if (stream := values.get(step.register, UNDEFINED)) == UNDEFINED:
            stream = values[step.register] = self._new_value()
        following = address + numbers.get("post", 0) * numbers.get("offset", 0) * lanes.element_size(statement.types)
        if step.turn is Turn.PRIME:
            self._streams.prime(stream, address)
        elif step.turn is Turn.READ:
            self._streams.read(stream, statement, step.register, address, following)
        elif step.turn is Turn.WRITE:
            start, picks = self._last_access
            first = int(self.patterns.arrays[picks][0])
            self._streams.write(
                stream, statement, range(start + max(first, 0), start + self.reach(picks)), len(self.nodes) - 1
            )
        else:
            self._streams.flush(stream, (address, following) if "offset" in numbers else (), len(self.nodes))


def _scalar_access(dtype: DType, is_store: bool) -> list[LaneStep]:
    picks = np.where(np.arange(BYTES) < dtype.size, np.arange(BYTES), -1)
    if not is_store:
        return [Fetch("rd", picks, align=dtype.size, is_scalar=True)]
    spread = Compute((), ("value",), lambda value: value.repeat(BYTES // dtype.size, -1), scalar=dtype)
    return [spread, Put("value", picks, align=dtype.size, is_scalar=True)]
