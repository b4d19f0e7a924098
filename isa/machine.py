"""The parts of an AI Core: kinds of core, pipes and memories."""

from enum import IntEnum, StrEnum


class CoreKind(StrEnum):
    AIC = "aic"
    AIV = "aiv"


AIC, AIV = CoreKind.AIC, CoreKind.AIV
BOTH = (AIC, AIV)
CORE_COUNTS = {"VECTOR_CORES": AIV, "CUBE_CORES": AIC}
"""Arguments that every launch has: how many cores of a kind its chip has."""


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
PIPES_OF = {
    AIV: (Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3),
    AIC: (Pipe.S, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX),
}
EVENT_IDS = 8
SIGNAL_LIMIT = 15
"""The most that a cross-core counter holds."""


def can_flag(kind: CoreKind, src: Pipe, dst: Pipe) -> bool:
    """Whether a core has flags from one pipe to the other."""
    pipes = PIPES_OF[kind]
    return src in pipes and dst in pipes and src != dst and {src, dst} != {Pipe.M, Pipe.MTE3}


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
    REG = "reg"
    """Special registers that hold data (CMPMASK, VA, ACC_VAL...). Never checked for races."""


SPACES_OF = {
    AIV: (Space.UB, Space.REG),
    AIC: (Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB, Space.FB_RELU, Space.SPARSE),
}
ALIGNMENT = {
    Space.UB: 32,
    Space.L1: 32,
    Space.L0A: 512,
    Space.L0B: 512,
    Space.L0C: 1024,
    Space.BT: 64,
    Space.FB: 128,
}
"""The memories that hold named buffers, and where a buffer may start."""

L2_BYPASS = 1 << 44
"""Added to a GM address, it reaches the same bytes without keeping them in L2."""
CACHE_LINE = 64
"""Bytes in a line of the scalar data cache."""
