"""How a run is done."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from enum import Enum, auto
from typing import Any, NamedTuple

from ascemu.isa import CODES, Array, InputError, Space

from .margins import Margins

INSTRUCTION_LIMIT = 100_000_000
"""Where no limit is given: about as many scalar instructions as may pass without any progress."""
STDOUT_LIMIT = 16 << 20
SHORTCUTS = ("share_work", "batch_data", "share_time")


class Fixing(Enum):
    PLAIN = auto()
    KEEPING_OVERLAP = auto()
    """Let the rounds of a loop overlap, though that takes more lines."""


class Progress(NamedTuple):
    instructions: int
    blocks_done: int
    blocks: int


class Preload(NamedTuple):
    """Bytes that every core with that memory finds there at its start."""

    space: Space
    address: int
    data: Array


class Written(NamedTuple):
    """What an instruction wrote through one operand."""

    where: str
    """An on-chip memory, or a tensor's name."""
    offset: int
    values: Array
    """Flat, in the instruction's own order."""
    undefined: Array
    """True for each byte of the values that holds undefined data."""


@dataclass(frozen=True)
class Options:
    instruction_limit: int | None = None
    """Over all cores. Without one, a run is stopped only once it has long made no progress through global memory."""
    trace: int = 0
    """Record a timeline of at most this many events. Every core is then timed by itself."""
    warm_l2: bool = False
    """Start with the tensors in L2, as far as they fit, as a repeated launch does."""
    dirty: bool = False
    """Start cores with the mask and the atomic mode that a careless kernel might leave, and poison fresh memory."""
    waive: Collection[str] = ()
    """Codes that are not reported."""
    replay: int | None = None
    """Take outputs from a second run in which data moves by the clock. A seed other than 0 varies the timing."""
    preload: Sequence[Preload] = ()
    keep_state: bool = False
    """Keep each core's registers and on-chip memory in the result."""
    progress: Callable[[Progress], None] | None = None
    watch: Callable[[str, int, Iterator[Written]], None] | None = None
    """Called after each instruction of a pipe with the core's name, the instruction's number and its writes."""
    margins: Margins | None = None
    """Is told what the code compares, and how near operands come to the limits of their fields."""
    fixing: Fixing | None = None
    """For a run whose fixes will be applied. It lists far more races, since each needs its own."""
    # Shortcuts. They change no finding, and no value but one that depends on the order of cores: that of a race, or the
    # rounding of floating-point atomics. The chip does not fix that order either.
    share_work: bool = True
    """Check cores together while they issue the same instructions."""
    batch_data: bool = True
    """Move such cores' data in one NumPy call."""
    share_time: bool = True
    """Time such cores together. This one may move cycle counts slightly."""

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        names = [option.name for option in fields(cls)]
        for name in given.keys() - names:
            if name in ("defines", "include"):
                raise InputError(f"{name} belongs to load and assemble, not to a run")
            hint = f"a kernel's arguments go in one dict, as in {{{name!r}: ...}}, and the options are"
            raise InputError(f"there is no option {name!r}; {hint} {', '.join(names)}")
        options = cls(**given)
        if unknown := set(options.waive) - CODES.keys():
            raise InputError(f"cannot waive {min(unknown)!r}; the codes are {', '.join(CODES)}")
        if options.instruction_limit is not None and options.instruction_limit < 1:
            raise InputError("the instruction limit must be at least 1")
        return options


class Allowance:
    """What a run keeps of `printf`'s output."""

    def __init__(self) -> None:
        self._used = 0

    def take(self, text: str) -> str | None:
        """What to keep for a text: itself, a notice for the one that passes the limit, and None after that."""
        if self._used > STDOUT_LIMIT:
            return None
        self._used += len(text)
        return text if self._used <= STDOUT_LIMIT else f"\n[output past {STDOUT_LIMIT >> 20} MiB is dropped]\n"
