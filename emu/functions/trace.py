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


class Interpreter:
    def __init__(self, body: Body, given: Mapping[Value, int], unit: Unit, margins: Margins | None) -> None:
        self._code, self._unit, self._margins = body.code, unit, margins
        self._values: dict[Any, int] = {value: signed(number) for value, number in given.items()}
        """Of scalar registers and arguments, and of address registers by their names."""
        self._starts: dict[Any, int] = {}
        """For a register that only POST_UPDATE has changed since it was set: its value then."""
        self._partners: dict[int, int] = {}
        self._loops: dict[int, list[int]] = {}
        """By the place of each hardware loop that is running: its index and its count."""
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

    def _value(self, value: Any) -> int:
        return value if isinstance(value, int) else self._values.get(value, 0)

    def _set(self, register: Any, value: int) -> None:
        if register != _ZERO:
            self._values[register] = signed(value)
            self._starts.pop(register, None)

    def _step(self, statement: Statement, at: int) -> int:
        """Gives the place of the next statement."""
        function, operands = statement.instruction.function, statement.operands
        if not isinstance(function, _SCALAR):
            self._issue(statement)
            return at + 1
        self._unit.count(statement)
        if isinstance(function, lanes.Looping):
            return self._loop(statement, at, function.opens)
        inputs = [signed(self._value(operands[name])) for name in "abc" if name in operands]
        if self._margins and len(inputs) == 2:
            if isinstance(function, Jump) or function.compares:
                self._margins.note(statement.location, *inputs)
            elif function.divides:
                self._margins.note_division(statement.location, *inputs)
        if isinstance(function, Alu):
            self._set(operands["rd"], _function(function.python, statement.types)(*inputs))
            return at + 1
        is_taken = function.kind == "jump" or _function(function.python, ())(*inputs)
        return self._value(operands["target"]) if is_taken else at + 1

    def _loop(self, statement: Statement, at: int, opens: bool) -> int:
        start, end = sorted((at, self._partners[at]))
        if opens:
            count = self._value(statement.operands["count"])
            if reason := statement.form.operands[-1].misfit(count):
                raise Fault("operand-range", reason, "count", statement=statement)
            self._loops[start] = [-1, count]
        loop = self._loops[start]
        loop[0] += 1
        if loop[0] == loop[1]:
            del self._loops[start]
            return end + 1
        self._set(self._code[start].operands["index"], loop[0])
        return start + 1

    def _issue(self, statement: Statement) -> None:
        numbers: dict[str, int] = {}
        reads: dict[str, Hashable] = {}
        writes: dict[str, Hashable] = {}
        address = register = anchor = None
        for name, kind, _, default in statement.form.inputs():
            if (value := statement.operands.get(name, default)) is None:
                continue
            if not isinstance(kind, Reg):
                numbers[name] = self._value(value)
                if isinstance(kind, Pointer):
                    anchor = self._anchor(statement, name, value)
            elif kind.file == "a" and kind.role == "out":
                address = value
            elif kind.file == "a":
                if value not in self._values:
                    raise Fault("uninitialized-read", f"nothing has written {value}", name, statement=statement)
                numbers[name] = self._values[value]
            else:
                register = register or (value if kind.file in ("v", "p") else None)
                if kind.role != "out":
                    reads[name] = value
                if kind.role != "in":
                    writes[name] = value
        issued = Issued(statement, numbers, reads, writes, register, anchor)
        if address:
            self._values[address] = self._unit.address(issued, [index for index, _ in self._loops.values()])
        elif statement.form.has_result():
            self._set(statement.operands["rd"], self._unit.add(issued))
        else:
            self._unit.add(issued)
        if numbers.get("post"):
            self._advance(statement, numbers)

    def _anchor(self, statement: Statement, operand: str, value: Any) -> Anchor | None:
        if bound := statement.bounds.get(operand):
            return Anchor(operand, None, None if bound.slot is None else self._value(bound.slot))
        if value == 0:  # the offsets or indices are whole addresses
            return None
        return Anchor(operand, self._starts.get(value, self._value(value)), None)

    def _advance(self, statement: Statement, numbers: Mapping[str, int]) -> None:
        assert issubclass(statement.form, lanes.LaneForm)
        operand, by, unit, mask, fixed, divided = statement.form.advance(statement.instruction)
        size = lanes.element_size(statement.types)
        step = (numbers.get(by, 0) & mask) * (unit or size) + fixed + divided // size
        if step:
            register, value = statement.operands[operand], numbers[operand] + step
            is_count = any(it.name == operand and isinstance(it.kind, Data) for it in statement.form.operands)
            start = self._starts.get(register, numbers[operand])
            self._set(register, max(value, 0) if is_count else value)
            self._starts[register] = start
