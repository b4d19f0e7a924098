"""A statement in one launch, with its operands sorted by when their values are known.

An operand is *fixed* if its value is known at launch. It is *keyed* if a register holds it and the footprint depends
on it, so that each value needs an op of its own. It is *late* if one op serves all its values.
"""

from collections.abc import Callable, Container, Mapping
from typing import Any

from ascemu.isa import UNTIMED, CoreSpec, Data, Operand, Register, Space, Statement, Value

from ..memory.gm import Allocation

Known = Callable[[Value], int | Register]
"""Gives an operand as far as it is known at launch."""


class Site:
    def __init__(self, statement: Statement, core: CoreSpec, index: int, place: int) -> None:
        self.statement, self.core, self.index = statement, core, index
        self.place = place
        """Equal for the statements of one line, such as the rounds of a `.rept`."""
        self.is_timed = statement.instruction.function is not UNTIMED
        self.has_result = statement.form.has_result()
        late = [operand for operand in statement.form.operands if operand.is_late]
        self.gm_column = next((column for column, it in enumerate(late) if it.space is Space.GM), -1)
        self.data_column = next((column for column, it in enumerate(late) if isinstance(it.kind, Data)), -1)
        self.stores_gm = self.gm_column >= 0 and (self.data_column >= 0 or late[self.gm_column].name == "dst")
        """Whether it may write to GM, as far as that can be told before it is bound."""
        self.fixed: dict[str, Any] = {operand.name: 0 for operand in late}
        self.keyed: dict[str, Register] = {}
        self.late: list[int | Register] = []
        self.tensor: Allocation | None = None
        """The one that its GM operand names, and that therefore bounds it."""
        # The feed knows the code around it, and fills these in.
        self.decides: Container[int] = ()
        """For a load: the branches of loops around it that its value may decide."""
        self.feeds_poll = False
        """Whether it may copy a word that such a load reads."""

    def sort_operands(self, known: Known, tensors: Mapping[str, Allocation]) -> None:
        """For a statement that has its operands. One that comes from a stream gets them with each execution."""
        for operand in self.statement.form.inputs():
            given = self.statement.operands.get(operand.name)
            if operand.is_late:
                self.late += map(known, _values(operand, given))
            elif isinstance(given, str) or operand.role == "body":
                self.fixed[operand.name] = given
            elif given is not None and not isinstance(given, tuple):
                self._keep(operand.name, known(given))
        for name, bound in self.statement.bounds.items():
            self.tensor = tensors.get(bound.name, self.tensor)
            if bound.slot is not None:
                self._keep(slot_of(name), known(bound.slot))

    def _keep(self, name: str, value: int | Register) -> None:
        if isinstance(value, Register):
            self.keyed[name] = value
        else:
            self.fixed[name] = value


def slot_of(operand: str) -> str:
    """The name under which a form holds the slot of the buffer that an operand names."""
    return f"{operand}[]"


def extent_of(operand: str) -> str:
    """The same for the extent of the buffer that a streamed operand came from."""
    return f"{operand}@"


def _values(operand: Operand, given: Value | str | tuple[Value, ...] | None) -> tuple[Value, ...]:
    if given is None:
        given = () if operand.role == "values" else operand.default or 0
    assert not isinstance(given, str)
    return given if isinstance(given, tuple) else (given,)
