"""The instructions that a vector function issues, in order."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol

from ascemu.isa import (
    HELPERS,
    Alu,
    Body,
    Data,
    Fault,
    Jump,
    Pointer,
    Reg,
    Register,
    Statement,
    Types,
    Value,
    lanes,
    signed,
)

from ..margins import Margins

LIMIT = 1_000_000
"""Instructions in one run of a vector function."""
_ZERO = Register(0)
_SCALAR = Alu | Jump | lanes.Looping


class Anchor(NamedTuple):
    """What tells the buffer that bounds an access."""

    operand: str
    pointer: int | None
    """Before any POST_UPDATE; None if the operand names a buffer."""
    slot: int | None


class Issued(NamedTuple):
    statement: Statement
    numbers: Mapping[str, int]
    """All operands but the registers of data."""
    reads: Mapping[str, Hashable]
    writes: Mapping[str, Hashable]
    """By operand: a key under which a register's value is found, or will be."""
    register: Hashable
    """The one that a load fills or a store empties."""
    anchor: Anchor | None = None


@dataclass(eq=False)
class Trace:
    """In place of a `Body`, from a feed whose scalar code has already run."""

    issued: Sequence[Issued]
    inputs: Sequence[Value] = ()


class Unit(Protocol):
    """What does all but the scalar work."""

    def add(self, issued: Issued) -> int:
        """Gives the value of a scalar load."""

    def address(self, issued: Issued, indices: Sequence[int]) -> int: ...

    def count(self, statement: Statement) -> None:
        """For an instruction that is not added."""


@cache
def _function(python: str, types: Types) -> Callable[..., Any]:
    named = dict(zip(("to", "of"), (dtype.name.upper() for dtype in types), strict=False))
    function: Callable[..., Any] = eval(
        f"lambda a=0, b=0, c=0: {python.format(a='a', b='b', c='c', **named)}", {**HELPERS}
    )
    return function


def widest_loop(body: Body, inside: Statement, outside: Statement) -> Statement | None:
    """The head of the outermost hardware loop that holds one statement but not the other."""
    opened: list[Statement] = []
    around: dict[Statement, list[Statement]] = {}
    for statement in body.code:
        if isinstance(looping := statement.instruction.function, lanes.Looping):
            opened = [*opened, statement] if looping.opens else opened[:-1]
        around[statement] = opened
    return next((head for head in around[inside] if head not in around[outside]), None)


class _Step(NamedTuple):
    """What POST_UPDATE does to an operand; see `lanes.Advance`."""

    operand: str
    cell: int
    by: str
    mask: int
    unit: int
    fixed: int
    is_count: bool


class _Decoded(NamedTuple):
    """What all the passes through an instruction on registers have in common."""

    numbers: list[tuple[str, int]]
    """With their cells."""
    reads: dict[str, Hashable]
    writes: dict[str, Hashable]
    register: Hashable
    counters: list[tuple[str, str]]
    """The address registers that it reads, by operand."""
    address: str | None
    """The one that it writes."""
    pointer: str
    anchor: int | None
    """The cell of that operand, or of its slot if it names a buffer."""
    result: int | None
    step: _Step | None


class Interpreter:
    """Each register, argument and constant has a *cell*, so that a loop need not look its operands up by name."""

    def __init__(self, body: Body, given: Mapping[Value, int], unit: Unit, margins: Margins | None) -> None:
        self._code, self._given, self._unit, self._margins = body.code, given, unit, margins
        self._cells: dict[Any, int] = {}
        self._values = [0]
        """By cell. The first takes what is written to x0 or to a constant."""
        self._written: set[int] = set()
        self._starts: dict[int, int] = {}
        """For a cell that only POST_UPDATE has changed since it was set: its value then."""
        self._decoded: dict[Statement, _Decoded] = {}
        self._scalars: dict[Statement, tuple[list[int], int]] = {}
        """The cells of a scalar instruction's inputs, and of its result."""
        self._partners: dict[int, int] = {}
        self._loops: dict[int, list[int]] = {}
        """By the place of each hardware loop that is running: its index, its count, and the cell of its index."""
        opened = []
        for index, statement in enumerate(body.code):
            if isinstance(looping := statement.instruction.function, lanes.Looping):
                if looping.opens:
                    opened.append(index)
                else:
                    self._partners |= {index: opened[-1], opened.pop(): index}

    def run(self) -> None:
        at = 0
        for _ in range(LIMIT):
            if at >= len(self._code):
                return
            statement = self._code[at]
            try:
                at = self._step(statement, at)
            except ZeroDivisionError:
                raise Fault("scalar-fault", "division by zero", statement=statement) from None
        message = f"the vector function was stopped after {LIMIT:,} instructions"
        raise Fault("instruction-limit", message, help="look for a loop that never ends", statement=self._code[at - 1])

    def _cell(self, value: Any) -> int:
        if value not in self._cells:
            self._cells[value] = len(self._values)
            self._values.append(value if isinstance(value, int) else signed(self._given.get(value, 0)))
        return self._cells[value]

    def _target(self, value: Any) -> int:
        return 0 if isinstance(value, int) or value == _ZERO else self._cell(value)

    def _value(self, value: Any) -> int:
        return self._values[self._cell(value)]

    def _set(self, cell: int, value: int) -> None:
        self._values[cell] = signed(value)
        self._written.add(cell)
        self._starts.pop(cell, None)

    def _step(self, statement: Statement, at: int) -> int:
        """Gives the place of the next statement."""
        function, operands = statement.instruction.function, statement.operands
        if (decoded := self._decoded.get(statement)) or not isinstance(function, _SCALAR):
            self._issue(statement, decoded or self._decoded.setdefault(statement, self._decode(statement)))
            return at + 1
        self._unit.count(statement)
        if isinstance(function, lanes.Looping):
            return self._loop(statement, at, function.opens)
        if statement not in self._scalars:
            cells = [self._cell(operands[name]) for name in "abc" if name in operands]
            self._scalars[statement] = cells, self._target(operands.get("rd", _ZERO))
        cells, result = self._scalars[statement]
        inputs = [signed(self._values[cell]) for cell in cells]
        if self._margins and len(inputs) == 2:
            if isinstance(function, Jump) or function.compares:
                self._margins.note(statement.location, *inputs)
            elif function.divides:
                self._margins.note_division(statement.location, *inputs)
        if isinstance(function, Alu):
            self._set(result, _function(function.python, statement.types)(*inputs))
            return at + 1
        is_taken = function.kind == "jump" or _function(function.python, ())(*inputs)
        return self._value(operands["target"]) if is_taken else at + 1

    def _loop(self, statement: Statement, at: int, opens: bool) -> int:
        start, end = (at, self._partners[at]) if opens else (self._partners[at], at)
        if opens:
            count = self._value(statement.operands["count"])
            if reason := statement.form.operands[-1].misfit(count):
                raise Fault("operand-range", reason, "count", statement=statement)
            self._loops[start] = [-1, count, self._target(statement.operands["index"])]
        loop = self._loops[start]
        loop[0] += 1
        if loop[0] == loop[1]:
            del self._loops[start]
            return end + 1
        self._set(loop[2], loop[0])
        return start + 1

    def _decode(self, statement: Statement) -> _Decoded:
        numbers: list[tuple[str, int]] = []
        reads: dict[str, Hashable] = {}
        writes: dict[str, Hashable] = {}
        counters: list[tuple[str, Any]] = []
        address: Any = None
        register = anchor = None
        pointer = ""
        for name, kind, _, default in statement.form.inputs():
            if (value := statement.operands.get(name, default)) is None:
                continue
            if not isinstance(kind, Reg):
                numbers.append((name, self._cell(value)))
                if isinstance(kind, Pointer) and (bound := statement.bounds.get(name)):
                    pointer, anchor = name, None if bound.slot is None else self._cell(bound.slot)
                elif isinstance(kind, Pointer) and value != 0:  # from 0, the offsets or indices are whole addresses
                    pointer, anchor = name, self._cell(value)
            elif kind.file == "a" and kind.role == "out":
                address = value
            elif kind.file == "a":
                numbers.append((name, self._cell(value)))
                counters.append((name, value))
            else:
                register = register or (value if kind.file in ("v", "p") else None)
                if kind.role != "out":
                    reads[name] = value
                if kind.role != "in":
                    writes[name] = value
        result = self._target(statement.operands["rd"]) if statement.form.has_result() else None
        step = self._post_update(statement) if "post" in dict(numbers) else None
        return _Decoded(numbers, reads, writes, register, counters, address, pointer, anchor, result, step)

    def _post_update(self, statement: Statement) -> _Step:
        assert issubclass(statement.form, lanes.LaneForm)
        operand, by, unit, mask, fixed, divided = statement.form.advance(statement.instruction)
        size, cell = lanes.element_size(statement.types), self._target(statement.operands.get(operand, 0))
        is_count = any(it.name == operand and isinstance(it.kind, Data) for it in statement.form.operands)
        return _Step(operand, cell, by, mask, unit or size, fixed + divided // size, is_count)

    def _issue(self, statement: Statement, decoded: _Decoded) -> None:
        cells, reads, writes, register, counters, address, pointer, cell, result, step = decoded
        for name, counter in counters:
            if self._cells[counter] not in self._written:
                raise Fault("uninitialized-read", f"nothing has written {counter}", name, statement=statement)
        values = self._values
        numbers = {name: values[cell] for name, cell in cells}
        anchor = self._anchor(statement, pointer, cell) if pointer else None
        issued = Issued(statement, numbers, reads, writes, register, anchor)
        if address:
            self._set(self._cell(address), self._unit.address(issued, [loop[0] for loop in self._loops.values()]))
        elif result is None:
            self._unit.add(issued)
        else:
            self._set(result, self._unit.add(issued))
        if step and numbers["post"]:
            self._advance(step, numbers)

    def _anchor(self, statement: Statement, operand: str, cell: int | None) -> Anchor:
        if cell is None:
            return Anchor(operand, None, None)
        if operand in statement.bounds:
            return Anchor(operand, None, self._values[cell])
        return Anchor(operand, self._starts.get(cell, self._values[cell]), None)

    def _advance(self, step: _Step, numbers: Mapping[str, int]) -> None:
        if gain := (numbers.get(step.by, 0) & step.mask) * step.unit + step.fixed:
            before = numbers[step.operand]
            start = self._starts.get(step.cell, before)
            self._set(step.cell, max(before + gain, 0) if step.is_count else before + gain)
            self._starts[step.cell] = start
