"""What the chips of one generation have in common. A `Chip` adds the figures: sizes, counts and times."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .dtypes import DTYPES, DType
from .form import Choice, Instruction, Packing
from .machine import CoreKind, CoreSpec, Space
from .mode import Setting
from .routines import Routine


def refusing(mnemonics: str, reason: str) -> dict[str, str]:
    """Entries of `Architecture.refusals`."""
    return dict.fromkeys(mnemonics.split(), reason)


@dataclass(frozen=True, eq=False, repr=False)
class Architecture:
    name: str
    """Its module in `generations/`, which is also how chip files name it."""
    title: str
    """As users know it."""
    families: Mapping[str, tuple[Instruction, ...]]
    refusals: Mapping[str, str]
    """The vendor's intrinsics that it does not offer, each with the reason."""
    constants: Mapping[str, int]
    packings: Mapping[str, Packing]
    cores: Mapping[CoreKind, CoreSpec]
    """In the order in which they stand in a block."""
    usual_kind: CoreKind
    """For code that names none."""
    core_counts: Mapping[str, CoreKind]
    """Arguments that every launch has: how many cores of a kind its chip has."""
    alignment: Mapping[Space, int]
    """The memories that hold named buffers, and where a buffer may start."""
    data_registers: Mapping[str, tuple[int, int]]
    """The offset and size of each in `Space.REG`."""
    cache_line: int
    """Bytes in a line of the scalar data cache."""
    l2_line: int
    l0c_unit: int
    """Bytes of L0C that one bit of the unit flag owns."""
    signal_limit: int
    """The most that a cross-core counter holds."""
    macros: Mapping[str, int]
    """What the vendor's compiler defines for all device code."""
    types: Mapping[str, DType] = field(default_factory=lambda: DTYPES)
    fractal_orders: Mapping[Space, str] = field(
        default_factory=lambda: {Space.L1: "nz", Space.L0A: "zz", Space.L0B: "zn", Space.L0C: "nz"}
    )
    """How the cube unit expects a matrix to lie in each of its memories, by the names in `layouts`."""
    ctrl_apart: tuple[Setting, ...] = ()
    """Settings that hold bits of CTRL which only it has."""
    library: Mapping[str, Instruction] = field(default_factory=dict)
    """Another generation's instructions, which only our own C++ headers may issue. Each stands for the library code
    that does the same on this one."""
    tensor_calls_use_library: bool = False
    """Whether the basic API is made of those. Otherwise only the high-level library may issue them."""
    caveat: str = "cycles on this chip are provisional"
    """What results say about the cycles of a chip whose file marks them as provisional."""
    described_by: "Architecture | None" = None
    """One that is so like it that the reference lists only the differences."""

    def __repr__(self) -> str:
        return f"<Architecture {self.name}>"

    @cached_property
    def instructions(self) -> Mapping[str, Instruction]:
        """By mnemonic."""
        return {instruction.mnemonic: instruction for family in self.families.values() for instruction in family}

    @cached_property
    def sections(self) -> Mapping[CoreKind, CoreSpec]:
        """The core that `.aic` and `.aiv` each stand for."""
        return {section: core for core in self.cores.values() for section in core.sections}

    @cached_property
    def routines(self) -> Mapping[str, Instruction]:
        """Those whose lines stand between two directives, by mnemonic."""
        return {name: it for name, it in self.instructions.items() if issubclass(it.forms[0], Routine)}

    @cached_property
    def keywords(self) -> Mapping[str, Choice]:
        """Each member of a `Choice` that some operand takes."""
        kinds = (operand.kind for it in self.instructions.values() for form in it.forms for operand in form.operands)
        return {name: kind for kind in kinds if isinstance(kind, Choice) for name in kind.members}
