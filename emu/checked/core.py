"""One core's scalar unit in one block: its running code, and what that code calls back."""

from collections.abc import Hashable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

from ascemu.isa import Diagnostic, Location, Statement, signed

from ..hazards.clocks import ZERO, Acquire, Knowledge, learn
from ..hazards.findings import finding, mark
from ..hazards.polls import Reading
from ..memory.cache import Cache
from ..result import CoreId, CoreState

if TYPE_CHECKING:
    from ..decode.binding import Site
    from .group import Group
    from .launch import Launch

NO_REPLY = (0, None, None)


class Status(Enum):
    READY = "ready"
    WAITING = "waits for a cross-core flag"
    POLLING = "waits for a word of GM to change"
    ASKING = "waits for the clock"
    ENDING = "has run its last line"
    DONE = "done"
    STUCK = "waits for itself"
    ABORTED = "aborted"


class Tag(NamedTuple):
    """What a register's value derives from."""

    mark: int
    readings: tuple[tuple["Site", Reading | None], ...] = ()
    """Reads of GM that may be polls, each with the load that brought it into a register. None if no read is known."""


class Watch(NamedTuple):
    """A value that a branch of a loop has looked at."""

    branch: "Site"
    load: "Site"
    reading: Reading | None
    step: int
    order: int
    """How many writes to GM had been logged."""


class Undefined(NamedTuple):
    """In a log: the next instruction's `Data` operand is undefined."""

    mark: int


class Polled(NamedTuple):
    """In a log: a branch has seen these writes, each a core and a dispatch number."""

    site: "Site"
    writes: tuple[tuple[int, int], ...]


def describe_undefined(origin: Statement | None, arrival: Statement, what: str, operand: str = "") -> Diagnostic:
    marks = [mark(arrival, "they arrive here" if origin not in (None, arrival) else "they are read here", operand)]
    if origin and origin is not arrival:
        marks.insert(0, mark(origin, "unwritten bytes are first read here"))
    help = "look for a load that is shorter than what is used of it, or for a tail that should be masked off"
    return finding("uninitialized-read", f"bytes that nothing wrote reach {what}", *marks, help=help)


class Core:
    def __init__(self, launch: "Launch", index: int, id: CoreId) -> None:
        self.launch, self.index, self.id, self.name = launch, index, id, id.name
        self.alone = [self]
        self.code: Any = None
        self.interrupted_at = 0
        """The line of compiled code that Ctrl-C broke into."""
        self.group: Group | None = None
        self.log: list[Any] = []
        self.late: list[int] = []
        self.reply: Any = None
        self.status = Status.READY
        self.known: list[Knowledge] = [{}]
        """What it knew of other cores in each epoch."""
        self.cache = Cache()
        self.printed: list[str] = []
        # Polling.
        self.wants_poll = False
        self.polls: set[int] = set()
        """The dispatch numbers of its reads that are polls."""
        self.loaded = 0
        """A hash of the values loaded since the last poll's branch."""
        self.watched: dict[Hashable, Watch] = {}
        self.parked_at = self._step = 0
        self.rounds: dict[tuple[int, ...], dict[Hashable, tuple[int, int]]] = {}
        """For each loop, the states that polls have met: how many were known when each last came up, and that step."""
        self._seen: set[Hashable] = set()
        # For the result.
        self.instructions = 0
        self.counts: Sequence[int] = ()
        self.stopped_at: Location | None = None
        self.state: CoreState | None = None

    def release(self) -> None:
        """Keep only what later checks and the result need, since a launch may have 65535 blocks."""
        self.group = None
        del self.log, self.late, self.cache, self.watched, self.rounds, self._seen

    def acquire(self, news: Knowledge) -> None:
        """Order what this core dispatches from here on after some work of others."""
        known = dict(self.known[-1])
        learn(known, news)
        self.known.append(news if known == news else known)
        self.log.append(Acquire(news.get(self, ZERO)))

    def answer(self, value: int) -> None:
        self.reply, self.loaded = (signed(value), None, None), hash((self.loaded, value))

    def report_undefined(self, statement: Statement, mark: int, what: str, operand: str = "") -> None:
        origin = self.launch.memory.origins.statement(mark)
        statements = (origin, statement) if origin else (statement,)
        self.launch.findings.add(
            "uninitialized-read", statements, self.alone, lambda: describe_undefined(origin, statement, what, operand)
        )

    # What compiled code calls.

    @staticmethod
    def combine(*tags: Tag | None) -> Tag:
        readings = {id(pair[1]): pair for tag in tags if tag for pair in tag.readings}
        return Tag(max(tag.mark for tag in tags if tag), tuple(readings.values())[-256:])

    def use(self, site: "Site", tag: Tag, what: str) -> None:
        if tag.mark:
            self.report_undefined(site.statement, tag.mark, what)

    def pass_on(self, tag: Tag) -> None:
        if tag.mark:
            self.log.append(Undefined(tag.mark))

    def fail(self, site: "Site", message: str, result: int = 0) -> int:
        found = finding("scalar-fault", message, mark(site.statement))
        self.launch.findings.add(found.code, (site.statement,), self.alone, lambda: found)
        return result

    def branch(self, site: "Site", tag: Tag, *views: tuple[int, ...]) -> bool:
        """A branch depends on loaded data. True if the core must now wait for that data to change.

        Each view is a number for a loop, then the scalar state that can change what that loop does.
        """
        self.use(site, tag, "a branch")
        readings = [(load, reading) for load, reading in tag.readings if load is site or site.index in load.decides]
        if not readings:
            return False
        known = [reading for _, reading in readings if reading]
        writes = [write for reading in known for write in reading.sources() if write.at.core is not self]
        if fresh := [write for write in writes if (write.order, write.at.core) not in self._seen]:
            news: Knowledge = {}
            for write in fresh:
                learn(news, write.knowledge())
                self._seen.add((write.order, write.at.core))
            self.acquire(news)
            self.log.append(Polled(site, tuple((write.at.core.index, write.at.number) for write in fresh)))
        self._step += 1
        if fresh or not self._step % 8192:
            self.rounds.clear()
            self.watched.clear()
        order = self.launch.writes.order
        for load, reading in readings:
            key = (reading.tensor, reading.low) if reading else load
            self.watched[key] = Watch(site, load, reading, self._step, order)
        self.launch.has_polled |= bool(known)
        # Where a value's source is not known, any write may change it.
        state, self.loaded = (site, self.loaded, *((r.tensor, r.low) if r else order for _, r in readings)), 0
        for view in views:
            met = self.rounds.setdefault(view[:1], {})
            size, since = met.get((state, view), (0, 0))
            met[state, view] = len(met) + (not size), self._step
            if since and size == len(met):  # a whole round has brought nothing new
                self.watched = {key: watch for key, watch in self.watched.items() if watch.step > since}
                self.status, self.parked_at = Status.POLLING, -1
                return True
        return False

    def sees_change(self) -> bool:
        writes = self.launch.writes
        if self.parked_at == writes.order:
            return False
        self.parked_at = writes.order
        return any(
            writes.has_changed(watch.reading, self) if watch.reading else watch.order < writes.order
            for watch in self.watched.values()
        )
