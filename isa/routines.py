"""Routines: programs that the scalar unit hands to a pipe as one instruction, such as the 950's vector functions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from .dtypes import WORD
from .form import Form, Number, Operand, Special
from .statement import Statement, Value

MOST_INPUTS = 64


@dataclass(eq=False)
class Body:
    """The lines between a routine's two directives. Its jumps and labels are its own."""

    code: Sequence[Statement]
    inputs: Sequence[Value]
    """The registers and arguments that it reads of the code around it. `Routine.given` has their values."""
    labels: Mapping[str, int] = field(default_factory=dict)


class Routine(Form):
    """Assembly opens one with its mnemonic as a directive, which takes the operands that a subclass adds."""

    borrows: ClassVar[tuple[str, ...]] = ()
    """The instructions of the scalar unit that may stand in its body, beside arithmetic and jumps."""
    knows_place: ClassVar[bool] = True
    """Whether its body may ask which core it runs on."""
    body: Annotated[Any, Special("body")]
    """A `Body`, or whatever another feed has in its place."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = tuple(operand for operand in cls.operands if not is_input(operand))
        inputs = (Operand(input_name(index), Number(-(1 << 63), WORD), False, 0) for index in range(MOST_INPUTS))
        cls.operands = (*own, *inputs)

    @classmethod
    def written(cls) -> list[Operand]:
        """The operands of its directive."""
        return [operand for operand in cls.operands if operand.role != "body" and not is_input(operand)]

    @property
    def given(self) -> dict[Value, int]:
        return {value: getattr(self, input_name(index)) for index, value in enumerate(self.body.inputs)}


def input_name(index: int) -> str:
    return f"input {index}"


def is_input(operand: Operand) -> bool:
    return operand.name.startswith("input ")


class VectorRoutine(Routine):
    """A vector function, as against a function of threads."""


def with_bodies(code: Sequence[Statement]) -> Iterator[Statement]:
    """Each statement, and after a routine those inside it."""
    for statement in code:
        yield statement
        if isinstance(body := statement.operands.get("body"), Body):
            yield from body.code
