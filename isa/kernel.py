"""An assembled kernel: where the assembler, the builder and the emulator meet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .diagnostic import Columns, Location
from .dtypes import S64, DType, Types
from .form import Form, Instruction
from .machine import CoreKind, Space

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
    """Those that were given; the rest take the form's defaults. A `values` operand is a tuple."""
    location: Location
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    columns: Mapping[str, Columns] = field(default_factory=dict)
    """Where each operand stands in the line; the key "" is the mnemonic."""
    waived: frozenset[str] = frozenset()
    """Codes that are not reported when they involve this statement."""
    auto_sync: bool = False
    """Between two such statements the vendor's compiler supplies the order of V with V, and of S with the rest."""

    @property
    def name(self) -> str:
        return ".".join([self.instruction.mnemonic, *(dtype.name for dtype in self.types)])


class Parameter(NamedTuple):
    name: str
    dtype: DType
    default: Expression | float | None
    location: Location


class Tensor(NamedTuple):
    name: str
    role: str
    """`input`, `output`, `inout` or `workspace`."""
    dtype: DType
    shape: tuple[Expression, ...]
    location: Location


class Buffer(NamedTuple):
    name: str
    space: Space
    address: int
    size: int
    """Bytes in one slot."""
    slots: int
    pitch: int
    """Bytes from one slot to the next."""
    location: Location

    @property
    def end(self) -> int:
        return self.address + self.pitch * (self.slots - 1) + self.size


class Requirement(NamedTuple):
    """A launch is refused unless the condition holds."""

    condition: Expression
    message: str
    location: Location


@dataclass(eq=False, repr=False)
class Kernel:
    name: str
    file: str
    code: dict[CoreKind, list[Statement]]
    """With both kinds of core it is a mix kernel."""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    tensors: dict[str, Tensor] = field(default_factory=dict)
    buffers: dict[str, Buffer] = field(default_factory=dict)
    blocks: Expression = 1
    requirements: list[Requirement] = field(default_factory=list)
    labels: dict[CoreKind, dict[str, int]] = field(default_factory=dict)
    constants: dict[str, int | float] = field(default_factory=dict)
    register_names: dict[str, Register] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    """The text of each file, by the name that locations use."""
    vector_cores: int = 2
    """In a block of a mix kernel."""
    has_loose_buffers: bool = False
    """Whether they come from a C++ allocator and not from declarations. Running over one is then only a warning."""
    respell: Callable[[str], str] | None = None
    """If the sources are not assembly: turns a line of a fix into their language."""

    def __repr__(self) -> str:
        return f"<Kernel {self.name}({', '.join([*self.tensors, *self.parameters])})>"

    def type_of(self, argument: Argument) -> DType:
        parameter = self.parameters.get(argument.name)
        return argument.as_type or (parameter.dtype if parameter else S64)
