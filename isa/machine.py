"""The names that all chips share: kinds of core, pipes and memories. `Architecture` says which of them a chip has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum


class CoreKind(StrEnum):
    AIC = "aic"
    AIV = "aiv"
    CORE = "core"
    """A coupled core: the cube and vector units under one scalar unit."""


AIC, AIV, CORE = CoreKind.AIC, CoreKind.AIV, CoreKind.CORE
BOTH = (AIC, AIV)


class Pipe(IntEnum):
    """With the vendor's numbers."""

    S = 0
    V = 1
    M = 2
    MTE1 = 3
    MTE2 = 4
    MTE3 = 5
    ALL = 6
    FIX = 10

    @property
    def slot(self) -> int:
        """The position in `PIPES`."""
        return min(self.value, 6)


PIPES = (Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX)


class Space(StrEnum):
    GM = "gm"
    UB = "ub"
    L1 = "l1"
    L0A = "l0a"
    L0B = "l0b"
    L0C = "l0c"
    BT = "bt"
    FB = "fb"
    # Programs cannot name the rest.
    FB_RELU = "fb_relu"
    """The fixpipe buffer's second bank, which holds the PReLU factors."""
    SPARSE = "sparse"
    """The indices that shadow a sparse matrix in L0B."""
    L0A_MX = "l0a_mx"
    L0B_MX = "l0b_mx"
    """The scales of the matrices in L0A and L0B."""
    REG = "reg"
    """Special registers that hold data (CMPMASK, VA, ACC_VAL...). Never checked for races."""


class Scope(Enum):
    """Who must send a cross-core signal for it to count, and who then gets it."""

    LAUNCH = "every core of the sender's kind, to each of them"
    SIBLINGS = "the block's cores of the sender's kind, to each of them"
    PARTNERS = "the block's cores of the sender's kind, to its other cores"
    PAIR = "one core of a block, to one of the other kind"


PipePairs = frozenset[tuple[Pipe, Pipe]]


@dataclass(frozen=True, eq=False)
class CoreSpec:
    """What one kind of core has, in one architecture."""

    kind: CoreKind
    noun: str
    """As in "a vector core"."""
    per_group: int
    """How many of them each group of the chip has. A block of a mix kernel takes one group."""
    pipes: tuple[Pipe, ...]
    spaces: tuple[Space, ...]
    flags: PipePairs
    """Each source and target that a flag can join."""
    event_ids: int
    signal_modes: Mapping[int, Scope]
    """The cross-core signals that it can send."""
    automatic: PipePairs = frozenset()
    """The pipes, earlier then later, that the vendor's compiler orders between statements marked `auto_sync`."""
    forwarding: Mapping[Pipe, str] = field(default_factory=dict)
    """The pipes on which some instructions hand their results straight to the next, each with that rule in words."""
    in_order: frozenset[Pipe] = frozenset()
    """The pipes that end each instruction before they start the next. They need no barrier."""
    without_barrier: frozenset[Pipe] = frozenset()
    """Those of them on which a barrier, or a flag to themselves, does not even exist."""
    roles: tuple[CoreKind, ...] = ()
    """The kinds of core whose instructions it runs, if it is not simply of its own kind."""
    macros: Mapping[str, int] = field(default_factory=dict)
    """What the vendor's compiler defines when it builds for this kind."""
    cpp_names: frozenset[str] = frozenset()
    """Names in C++ libraries that only code for this kind uses."""

    @property
    def sections(self) -> tuple[CoreKind, ...]:
        """The directives, `.aic` or `.aiv`, after which a source may put its code."""
        return self.roles or (self.kind,)

    def runs(self, kinds: tuple[CoreKind, ...]) -> bool:
        """Whether it can run what is defined for some kinds of core."""
        return any(kind in kinds for kind in self.sections)


L2_BYPASS = 1 << 44
"""Added to a GM address, it reaches the same bytes without keeping them in L2."""
BLOCK_LIMIT = 65535
"""The most blocks in a launch."""
