"""How an instruction is defined: its operands, and the effect that they give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, dataclass_transform

from .dtypes import WORD, DType, Types
from .dtypes import field as bits_of
from .effects import Effect, Fault
from .footprint import Access
from .machine import CoreKind, CoreSpec, Pipe, Space
from .mode import Mode


class Number(NamedTuple):
    """An integer that must lie in a range. One that spans 64 bits reaches the form as an unsigned pattern."""

    low: int
    high: int
    about: str = ""


def bits(width: int, about: str = "") -> Number:
    return Number(0, (1 << width) - 1, about)


class Pointer(NamedTuple):
    """A byte address. The form sees a GM address as 0, and an on-chip one as an unsigned word."""

    space: Space
    align: int = 1
    about: str = ""
    packed: bool = False
    """Whether bits above the low 32 carry something else."""


class Data(NamedTuple):
    """A value as the bits of `dtype`, or else of the suffix's last type; the assembler converts constants.

    It changes no footprint, so the form sees 0 and each step gets it at run time, unless it is `steering`.
    """

    dtype: DType | None = None
    about: str = ""
    steering: bool = False


class Special(NamedTuple):
    """`result` (a register to write), `label`, `pipe`, `text` (a string), `body`, or `values` (any number, last)."""

    role: str
    about: str = ""


class Reg(NamedTuple):
    """A register of a vector function."""

    file: str
    role: str = "in"
    """Or `out`, or `inout`."""
    about: str = ""


@dataclass(frozen=True, eq=False)
class Choice:
    """One of some keywords. In C++ each is an `integral_constant` of an enumeration."""

    name: str
    """Of that enumeration."""
    members: Mapping[str, int]
    enumerators: Sequence[str] = ()
    """What the enumeration calls the members, if not the same."""
    about: str = ""
    type_names: Sequence[str] = ()
    """What C++ calls each member's own type, if anything."""


Kind = Number | Pointer | Data | Special | Reg | Choice

Word = Annotated[int, Number(-(1 << 63), WORD)]
Bool = Annotated[int, bits(1)]
Result = Annotated[int, Special("result")]
Label = Annotated[int, Special("label")]
PipeName = Annotated[int, Special("pipe")]
Text = Annotated[str, Special("text")]
Values = Annotated[int, Special("values")]


class Operand(NamedTuple):
    name: str
    kind: Kind
    required: bool
    default: int | str | None
    """None on an optional operand means that the form works it out: the contiguous case."""

    @property
    def role(self) -> str:
        """That of a `Special`; empty for any other kind."""
        return self.kind.role if isinstance(self.kind, Special) else ""

    @property
    def space(self) -> Space | None:
        """That of a `Pointer`."""
        return self.kind.space if isinstance(self.kind, Pointer) else None

    @property
    def is_late(self) -> bool:
        """Whether its value is kept from the form and handed to the effect at run time."""
        if isinstance(self.kind, Data):
            return not self.kind.steering
        return self.space is Space.GM or self.role == "values"

    def misfit(self, value: int) -> str | None:
        """Why a value does not fit, if it does not."""
        kind = self.kind
        if isinstance(kind, Number) and not kind.low <= value <= kind.high:
            return f"{self.name} is {value}, but its field holds {kind.low} to {kind.high}"
        return None


class Packing(NamedTuple):
    """A function in expressions that packs its arguments into a word. Trailing arguments default to 0."""

    fields: dict[str, tuple[int, int]]
    """The highest and lowest bit of each argument."""
    fixed: int = 0


class ConfigWord(NamedTuple):
    """Adjacent operands that C++ may also pass as one word, in the place of the first."""

    fields: Mapping[str, Sequence[tuple[int, int]]]
    """The highest and lowest bit of each piece of an operand, its low piece first."""

    def unpack(self, operand: str, word: int) -> int:
        value = 0
        for high, low in reversed(self.fields[operand]):
            value = value << (high - low + 1) | bits_of(word, high, low)
        return value


class Context(NamedTuple):
    """All that a form needs besides its operands."""

    instruction: "Instruction"
    types: Types
    core: CoreSpec
    mode: Mode
    check: Callable[[Access], None]
    """Raises `Fault` if an on-chip access is out of bounds. The emulator checks them all afterwards; call this
    before work that grows with the operands, so that wild ones are refused quickly."""


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Form:
    """An operand list. Subclasses declare it as a dataclass would, in the vendor's order.

    Each annotation is `Annotated[int, kind]`. One that is declared again in a subclass keeps its place.
    This is no real dataclass only because making a hundred of those would double the start-up time.
    """

    operands: ClassVar[tuple[Operand, ...]] = ()
    counts: ClassVar[tuple[int, ...]] = ()
    """For an overload: the lengths of a purely positional list that select it instead of the usual form."""
    holds_dispatch: ClassVar[bool] = False
    """Whether the scalar unit may have to go no further until other cores let it, or ever."""
    reads_result: ClassVar[bool] = False
    """Whether it loads a register that the vector unit fills, and so brings in data without a pointer."""
    is_cached: ClassVar[bool] = False
    """Whether it reads GM through the scalar cache."""
    flushes: ClassVar[bool] = False
    """Whether it drops lines from that cache."""
    config_words: ClassVar[tuple[ConfigWord, ...]] = ()
    typed_by_value: ClassVar[tuple[DType, ...]] = ()
    """In C++, a `Data` argument of one of these types gives the suffix, whatever the pointers point at."""

    def __init_subclass__(cls) -> None:
        kinds = {operand.name: operand.kind for operand in cls.operands}
        kinds |= {name: a.__metadata__[0] for name, a in cls.__annotations__.items() if hasattr(a, "__metadata__")}
        cls.operands = tuple(
            Operand(name, kind, not hasattr(cls, name), getattr(cls, name, None)) for name, kind in kinds.items()
        )

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        """Raise `Fault` for a combination that is wrong whatever the other operands are.

        The assembler passes the operands that are constant, defaults included; the emulator passes all.
        """

    @classmethod
    @cache
    def inputs(cls) -> tuple[Operand, ...]:
        """The operands but the result register."""
        return tuple(operand for operand in cls.operands if operand.role != "result")

    @classmethod
    def written(cls) -> Sequence[Operand]:
        """The operands that a source gives."""
        return cls.operands

    @classmethod
    @cache
    def has_result(cls) -> bool:
        return any(operand.role == "result" for operand in cls.operands)

    @classmethod
    def ignores(cls, operand: str, values: Mapping[str, Any]) -> bool:
        """Whether an operand is the step to a second repeat, burst or matrix, and there is none."""
        counts = [values[name] for name in ("repeat", "n_burst", "nd_num") if name in values]
        return counts in ([0], [1]) and operand.endswith(("repeat_stride", "_gap", "matrix_stride"))

    def unpack(self, at: Context) -> "Form | None":
        """For an overload: the usual form that it stands for."""
        return None

    def bind(self, at: Context) -> Effect:
        raise NotImplementedError

    def check(self, at: Context) -> dict[str, Any]:
        """Gives the operands' values, if they are in range."""
        values = {operand.name: getattr(self, operand.name, 0) for operand in self.operands}
        for operand in self.operands:
            value = values[operand.name]
            if isinstance(value, int) and (reason := operand.misfit(value)):
                raise Fault("operand-range", reason, operand.name)
        try:
            self.check_constants(values, at.types, at.core)
        except Fault as fault:
            fault.known = values
            raise
        return values

    def resolve(self, at: Context) -> Effect:
        """Check ranges and alignment, and bind."""
        values = self.check(at)
        if usual := self.unpack(at):
            return usual.resolve(at)
        for name, kind, _, _ in self.operands:
            if isinstance(kind, Pointer) and kind.space is not Space.GM:
                require_aligned(name, values[name], kind.align)
        return self.bind(at)


def require_aligned(operand: str, address: int, multiple: int) -> None:
    if address % multiple:
        message = f"{operand} is at {address:#x}, {address % multiple} bytes past a multiple of {multiple}"
        raise Fault("misaligned", message, operand)


@dataclass(frozen=True, eq=False, repr=False)
class Instruction:
    mnemonic: str
    forms: tuple[type[Form], ...]
    """The usual form, then the overloads."""
    pipe: Pipe | None
    """None when an operand names it."""
    cores: tuple[CoreKind, ...]
    summary: str
    example: str
    """Lines that assemble and run without an error on the last of `cores`."""
    types: tuple[Types, ...] = ((),)
    """The suffixes that it takes. `(F32, F32)` is written `(F32,)`."""
    function: Any = None
    """Whatever tells this instruction from the others of its form."""
    aliases: Mapping[str, Types] = field(default_factory=dict)
    """Other accepted spellings of a suffix, such as `u8.f16`."""
    inferred: tuple[str, ...] = ()
    """Each behaviour that is our choice, because the vendor publishes none or its sources disagree."""
    within: tuple[str, ...] = ("",)
    """The routines in whose bodies it may stand, by their mnemonics. "" is a core's own code."""

    def __repr__(self) -> str:
        return self.mnemonic

    def form_for(self, positional: int, named: bool = False) -> type[Form]:
        return next((form for form in self.forms[1:] if not named and positional in form.counts), self.forms[0])


def each(*types: DType) -> tuple[Types, ...]:
    """Suffixes of one type."""
    return tuple((dtype,) for dtype in types)
