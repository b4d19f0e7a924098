"""A vector function that runs one statement at a time, on a copy of its core's memory, for a debugger to look at.

It is a rehearsal that also follows undefined bytes. Its stores take effect in program order, as in a normal run.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascemu.isa import (
    BYTES,
    DTYPES,
    U8,
    Array,
    Body,
    Compute,
    Context,
    DType,
    Fault,
    Fetch,
    Put,
    Reg,
    Register,
    Space,
    Statement,
    VectorFunction,
    lanes,
)

from .graph import UNDEFINED, Graph, Node
from .needs import forwards
from .trace import LIMIT, Interpreter, Issued, Trace

_NONE, _ALL = np.zeros(BYTES, np.uint8), np.ones(BYTES, np.uint8)


class LaneRegister(NamedTuple):
    """A vector, or a predicate with a byte for each bit."""

    data: Array
    undefined: Array
    dtype: DType
    """That of its writer. For a predicate, an unsigned one as wide as its lanes."""
    writer: Statement


@lru_cache(256)
def statements_of(body: Body | Trace) -> Sequence[Statement]:
    """Each one once."""
    return body.code if isinstance(body, Body) else list(dict.fromkeys(issued.statement for issued in body.issued))


class _Rehearsal(Graph):
    def __init__(self, at: Context, data: Mapping[Space, Array], undefined: Mapping[Space, Array]) -> None:
        super().__init__(at, {space: len(memory) for space, memory in data.items()}, data)
        self._undefined = undefined
        self._doubts = {UNDEFINED: _ALL}
        """For a value: 1 in each byte that is undefined."""

    def held(self, key: Hashable) -> tuple[Array, Array]:
        value = self._registers[key]
        return self.known[value], self._doubts.get(value, _NONE) > 0

    def _flow(self, step: Compute | Fetch | Put, inputs: Sequence[int], output: int) -> Array:
        doubts, values = [self._doubts.get(it, _NONE) for it in inputs], [self.known[it] for it in inputs]
        if isinstance(step, Compute) and step.spread:
            return step.spread([it[None, None] for it in doubts], [it[None, None] for it in values]).reshape(BYTES)
        result = _NONE
        for flow in step.flows:
            if flow.output == output and (source := doubts[step.inputs.index(flow.input)]).any():
                predicate = values[step.inputs.index(flow.gate.predicate)] if flow.gate else None
                result = np.maximum(result, forwards(flow, source, predicate))
        return result

    def _compute(self, statement: Statement, step: Compute, values: dict[str, int], scalar: int) -> None:
        inputs = [values[name] for name in step.inputs]
        super()._compute(statement, step, values, scalar)
        if not self._without_data.issuperset(inputs):
            self._doubts |= {values[name]: self._flow(step, inputs, at) for at, name in enumerate(step.outputs)}

    def _rehearse(self, node: Node, memory: Array, values: dict[str, int]) -> None:
        super()._rehearse(node, memory, values)
        step, picks = node.step, self.patterns.arrays[node.picks]
        assert isinstance(step, Fetch | Put)
        undefined, places = self._undefined[step.space], node.address + picks[picks >= 0]
        doubts = self._flow(step, node.inputs, 0).copy()
        if isinstance(step, Fetch):
            doubts[picks >= 0] |= undefined[places]
            self._doubts[values[step.output]] = doubts
        else:
            undefined[places] = (doubts | self._doubts.get(node.inputs[-1], _NONE))[picks >= 0]


class _Stepping(Interpreter):
    def statements(self) -> Iterator[Statement]:
        """Each just before it runs."""
        at = 0
        for _ in range(LIMIT):
            if at >= len(self._code):
                return
            yield self._code[at]
            at = self._step(self._code[at], at)
        raise Fault("instruction-limit", f"the vector function was stopped after {LIMIT:,} instructions")

    def value(self, key: Register | str) -> int | None:
        return self._value(key) if key in self._given or self._cells.get(key) in self._written else None


class Walk:
    """It stands before its first statement, and changes the memories that it is given."""

    def __init__(
        self, function: VectorFunction, at: Context, data: Mapping[Space, Array], undefined: Mapping[Space, Array]
    ) -> None:
        self.data, self.undefined = data, undefined
        self.registers: dict[str, LaneRegister] = {}
        """The vectors and predicates that have been written. C++ names none, so there each place that writes one has a
        name of its own."""
        self.written: list[str] = []
        """The names that the last statement wrote, with those of address registers."""
        self.fault: Fault | None = None
        """What has ended it early."""
        self._graph = _Rehearsal(at, data, undefined)
        self._names: dict[tuple[Statement, str], str] = {}
        self._read_as: dict[Hashable, DType] = {}
        """For a register of C++: the type of its first reader."""
        self._interpreter: _Stepping | None = None
        if isinstance(function.body, Body):
            self._interpreter = _Stepping(function.body, function.given, self, None)
        self._statements = self._interpreter.statements() if self._interpreter else self._replay(function.body)
        self.statement = next(self._statements, None)
        """The one that runs next; None at the end."""

    def advance(self) -> None:
        self.written = []
        try:
            self.statement = next(self._statements, None)
        except Fault as fault:
            self._fail(fault)
        except ZeroDivisionError:
            self._fail(Fault("scalar-fault", "division by zero"))

    def scalar(self, register: Register | str) -> int | None:
        """Of a scalar or an address register. None if the function has not used it."""
        return self._interpreter.value(register) if self._interpreter else None

    def _fail(self, fault: Fault) -> None:
        fault.statement, self.fault, self.statement = self.statement, fault, None

    def _replay(self, trace: Trace) -> Iterator[Statement]:
        for issued in reversed(trace.issued):
            if types := issued.statement.types:
                self._read_as |= dict.fromkeys(issued.reads.values(), types[-1])
        for issued in trace.issued:
            yield issued.statement
            self.add(issued)

    # As the interpreter's `Unit`.

    def count(self, statement: Statement) -> None:
        pass

    def address(self, issued: Issued, indices: Sequence[int]) -> int:
        self.written.append(str(issued.statement.operands[issued.statement.form.operands[0].name]))
        return self._graph.address(issued, indices)

    def add(self, issued: Issued) -> int:
        loaded, statement = self._graph.add(issued), issued.statement
        for operand, kind, _, _ in statement.form.operands:
            if operand in issued.writes and isinstance(kind, Reg) and kind.file in ("v", "p"):
                key = issued.writes[operand]
                name = key if isinstance(key, str) else self._name(statement, operand, kind.file)
                data, undefined = self._graph.held(key)
                dtype = _lanes_of(statement, data) if kind.file == "p" else self._type_of(statement, key)
                self.registers[name] = LaneRegister(data, undefined, dtype, statement)
                self.written.append(name)
        return loaded

    def _type_of(self, writer: Statement, key: Hashable) -> DType:
        """The C++ headers move any type as unsigned bits, so there the reader knows better."""
        written = writer.types[0] if writer.types else U8
        read = self._read_as.get(key, written)
        is_moved = any(operand.space for operand in writer.form.operands) and written.name[0] == "u"
        return read if is_moved and read.bits == written.bits else written

    def _name(self, statement: Statement, operand: str, file: str) -> str:
        return self._names.setdefault((statement, operand), f"{file}{sum(it[0] == file for it in self.registers)}")


def _lanes_of(writer: Statement, predicate: Array) -> DType:
    """A predicate does not know the width of its lanes. This is its writer's, or the widest that shows all its bits."""
    width = lanes.lane_width(writer.instruction, writer.types) or 4
    while predicate.reshape(-1, width)[:, 1:].any():
        width //= 2
    return DTYPES[f"u{8 * width}"]
