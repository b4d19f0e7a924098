"""What a driver needs of any source of instructions.

A *feed* starts a *scalar unit* for each core. Each time that a unit is resumed it runs for a *turn*, and leaves a
batch behind: `items` has a `Call` for each instruction that it did not do itself, with notes between them, and `late`
has those calls' late operands. A turn ends early when the unit needs a value, which the next resume brings.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ascemu.isa import Buffer, CoreKind, Location, Space

from ..cores import CoreId
from ..decode.binding import Call
from ..decode.sites import Site

END = -1
"""What a resume gives once the core has halted."""
TURN = 1000
"""Items after which a turn ends, at the next chance."""


class Note:
    """An item that is no call. Notes are dataclasses, since tuples of different classes would compare equal."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class ScalarWork(Note):
    """What the unit did itself since the item before."""

    instructions: int
    cycles: int


@dataclass(frozen=True, slots=True)
class LoadUsed(Note):
    """The value of the load with this dispatch number has been used, so that load is over."""

    number: int


@dataclass(frozen=True, slots=True)
class Tainted(Note):
    """The next call's scalar operand is undefined."""

    taint: int


Item = Call | Note


class Loaded(NamedTuple):
    """A load that may be a poll."""

    site: Site
    reading: Any
    """The driver's record of the bytes of GM that the value came from. None if it knows of none."""


class Tag(NamedTuple):
    """What a register's value derives from."""

    taint: int
    loads: tuple[Loaded, ...] = ()


class Reply(NamedTuple):
    """The answer to an instruction that has a result register."""

    value: int = 0
    used: LoadUsed | None = None
    """For the unit to put among its items once it uses the value."""
    tag: Tag | None = None


NO_REPLY = Reply()


def combine(*tags: Tag | None) -> Tag:
    """For a value that derives from several. At least one has a tag."""
    loads = {id(load.reading): load for tag in tags if tag for load in tag.loads}
    return Tag(max(tag.taint for tag in tags if tag), tuple(loads.values())[-256:])


class Listener(Protocol):
    """The driver's side of one core, which its unit calls in the middle of a turn."""

    def use(self, site: Site, tag: Tag, what: str) -> None:
        """A value with a tag is used as `what`."""

    def branch(self, site: Site, tag: Tag, *views: tuple[int, ...]) -> bool:
        """A branch depends on a value with a tag. True if the unit must now end its turn, to wait for a change.

        Each view is a number for a loop, then the scalar state that can change what that loop does.
        """

    def fail(self, site: Site, message: str) -> None:
        """A fault of the scalar unit's own, such as a division by zero."""

    def peek(self, space: Space, address: int, size: int) -> bytes:
        """Bytes as a load would see them. It is no access."""

    def is_contested(self, space: Space, address: int, size: int) -> bool:
        """Whether a load from there might give what another core has written, with nothing to order the two."""

    def would_race(self, tag: Tag) -> bool:
        """Whether a value came from such a write, so that it matters whether its load is a poll."""


Code = Generator[int | None, Any, None]


class ScalarUnit:
    """One core's running code."""

    code: Code
    """Resumed by sending it a `Reply`, but None at first. It gives `END`, or None when its turn is over. The unit of a
    stepping feed also stops before each statement, and gives that one's index."""
    nears_access = False
    """When stepping: whether it is about to do a scalar access that the compiler orders, or to look at memory."""
    peeks_at: Space | None = None
    """The memory, while it is about to look at one."""
    is_looking = False
    """Whether the load that it waits for may be a poll, where the feed cannot tell that from its site."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.late: list[int] = []

    def position(self) -> Location | None:
        raise NotImplementedError

    def tally(self, issued: Mapping[int, int], held: Site | None) -> Sequence[int]:
        """How often each part of the code ran, in a short form that `Feed.counts` expands.

        `issued` counts the dispatched calls by site. `held` is where dispatch has stopped for good, if it has.
        """
        raise NotImplementedError

    def register(self, number: int) -> int:
        return 0

    def registers(self) -> list[int]:
        return []

    def buffers(self) -> Mapping[str, Buffer]:
        """When stepping: those that its operands have come from, where the code allocates them as it runs."""
        return {}

    def callers(self) -> tuple[int, ...]:
        """The indices of the `call` statements that have not returned, outermost first."""
        return ()


class Feed(Protocol):
    has_polls: bool
    is_opaque: bool
    """Whether a loop may count its rounds where the emulator cannot see it."""

    def start(self, core: CoreId, listener: Listener) -> ScalarUnit: ...

    def waits(self, branch: Site, read: Site) -> bool:
        """Whether a branch on what was read from GM decides if a loop reads the same bytes afresh."""

    def counts(self, kind: CoreKind, tally: Sequence[int]) -> list[int]:
        """How often each statement ran."""
