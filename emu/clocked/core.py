"""One core in a run that the scheduler drives."""

from collections import Counter, deque

from ascemu.isa import PIPES, Flag, SignalCounter, Space

from ..cores import CoreId
from ..data.elements import peek
from ..data.mover import Mover, Windows
from ..data.stale import StaleBytes
from ..decode.binding import Binder
from ..decode.log import Chunk
from ..decode.sites import Site
from ..dispatch import Dispatch, first_memory
from ..feeds.feed import Feed, Tag
from ..memory.cache import Cache
from ..setup import Setup
from .flight import Dump, Task


class ClockedCore:
    """It is the `Listener` of its scalar unit, and lets all pass: findings come from the checked driver."""

    def __init__(self, index: int, id: CoreId, setup: Setup, binder: Binder, feed: Feed, windows: Windows) -> None:
        self.index, self.id, self.name = index, id, id.name
        self._gm, self.spec = setup.memory, setup.chip.arch.cores[id.kind]
        self.dispatch = Dispatch(binder, setup.memory, setup.options)
        self.memory = first_memory(self.spec, 1, setup.options)
        self.mover = Mover(self.memory, setup.memory.origins, windows, lambda *_: None, False)
        self.stale = StaleBytes(setup.memory.origins)
        self.cache = Cache(setup.chip.arch.cache_line)
        self.printed: list[str] = []
        self.unprinted: deque[str | Dump] = deque()
        """A dump that waits for earlier writes, and whatever was printed after it."""
        self.chunk = Chunk([index], [])
        self.drained_at = 0
        """The number of the entry after which it last waited for what the compiler orders."""
        self.steps = 0
        """How many statements it has run."""
        self.queues: list[deque[Task]] = [deque() for _ in PIPES]
        """The tasks whose start the scheduler has yet to settle."""
        self.open: dict[Task, None] = {}
        """All that have not completed, in dispatch order."""
        self.last: Task | None = None
        """What the last statement dispatched, until the next one is due."""
        self.scalar_cycles = 0
        """Of the scalar work that follows `last`, and leads up to the next statement."""
        self.trap: Task | None = None
        self.cached: dict[int, Task] = {}
        """The stores that are still in the scalar cache, by their address."""
        self.flags: Counter[Flag] = Counter()
        self.signals: Counter[SignalCounter] = Counter()
        self.is_started = self.is_ending = self.is_done = self.is_forgotten = False
        self.unit = feed.start(id, self)
        self.pc: int | None = next(self.unit.code)
        """The statement that it runs next; None while it waits for a value, and `END` after its last."""

    def use(self, site: Site, tag: Tag, what: str) -> None:
        pass

    def branch(self, site: Site, tag: Tag, *views: tuple[int, ...]) -> bool:
        return False

    def fail(self, site: Site, message: str) -> None:
        pass

    def peek(self, space: Space, address: int, size: int) -> bytes:
        return peek(space, address, size, self._gm, self.cache, self.memory.used(Space.UB, 0))

    def is_contested(self, space: Space, address: int, size: int) -> bool:
        return False

    def would_race(self, tag: Tag) -> bool:
        return False
