"""One instruction as it stands in a kernel, and the values that its operands can be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .diagnostic import Columns, Location
from .dtypes import DType, Types
from .form import Form, Instruction

REGISTERS = 32


@dataclass(frozen=True, slots=True)
class Register:
    """`x0` to `x31`. Higher numbers are the assembler's temporaries."""

    number: int

    def __str__(self) -> str:
        return f"x{self.number}" if self.number < REGISTERS else f"${self.number - REGISTERS}"


@dataclass(frozen=True, slots=True)
class Argument:
    """Known at launch: a parameter's value (the bits of a floating-point one), a tensor's address, or a core count."""

    name: str
    as_type: DType | None = None
    """Convert the parameter's value to this type, and take the bits."""


Value = int | Register | Argument
"""A lowered operand. A label is the index of its statement; a `Data` constant is already bits."""


class Formula(NamedTuple):
    """Arithmetic on parameters that is done at launch: a scalar instruction's mnemonic, and its inputs."""

    mnemonic: str
    inputs: "tuple[Expression, ...]"


Expression = int | Argument | Formula


class Bound(NamedTuple):
    """The tensor or buffer that a pointer's expression names, and the slot if it names one."""

    name: str
    slot: Value | None = None


@dataclass(eq=False, slots=True)
class Statement:
    instruction: Instruction
    form: type[Form]
    types: Types
    operands: Mapping[str, Value | str | tuple[Value, ...]]
    """Those that were given; the rest take the form's defaults. A `values` operand is a tuple, a `Reg` is its name, and
    a `body` is a `Body`."""
    location: Location
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    columns: Mapping[str, Columns] = field(default_factory=dict)
    """Where each operand stands in the line; the key "" is the mnemonic."""
    waived: frozenset[str] = frozenset()
    """Codes that are not reported when they involve this statement."""
    auto_sync: bool = False
    """Between two such statements the vendor's compiler supplies the order that `CoreSpec.automatic` lists."""
    is_for_one: bool = False
    """A signal that reaches several cores but is meant for one. It may pile up on one that never waits for its id."""

    @property
    def name(self) -> str:
        return ".".join([self.instruction.mnemonic, *(dtype.name for dtype in self.types)])

    @property
    def feeds_next(self) -> bool:
        """Whether its result goes to a temporary, as when the assembler works out an operand for a later statement."""
        result = self.operands.get("rd")
        return isinstance(result, Register) and result.number >= REGISTERS
