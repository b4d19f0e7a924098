"""An assembled kernel: where the assembler, the builder and the emulator meet."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from .architecture import Architecture
from .chip import Chip
from .diagnostic import Location
from .dtypes import S64, DType
from .editor import Editor
from .generations import load_architecture
from .machine import CoreKind, Space
from .statement import Argument, Expression, Register, Statement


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
    """Applied to each line of a fix once `editor` has worded it. An editor of one's own can do more."""
    arch: Architecture = field(default_factory=load_architecture)
    editor: Editor = field(default_factory=Editor)
    chip: Chip | None = None
    """Where it runs unless told otherwise. None stands for the default chip."""

    def __repr__(self) -> str:
        return f"<Kernel {self.name}({', '.join([*self.tensors, *self.parameters])})>"

    @property
    def block(self) -> list[CoreKind]:
        """The cores that run one block."""
        if len(self.code) < 2:
            return [*self.code] or [self.arch.usual_kind]
        kinds = []
        for kind, core in self.arch.cores.items():
            kinds += [kind] * min(core.per_group, self.vector_cores)
        return kinds

    def type_of(self, argument: Argument) -> DType:
        parameter = self.parameters.get(argument.name)
        return argument.as_type or (parameter.dtype if parameter else S64)
