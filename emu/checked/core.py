"""One core in one block: its scalar unit, its cache, and what it is waiting for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from ascemu.isa import Location, Space, signed

from ..data.elements import peek
from ..data.stale import StaleBytes
from ..decode.ops import S, Seen
from ..decode.sites import Site
from ..feeds.feed import END, NO_REPLY, Feed, Item, Note, Reply, Tag
from ..hazards.checker import Checker
from ..hazards.clocks import Knowledge, VectorClock, learn
from ..hazards.findings import finding, mark
from ..hazards.polls import Poller, Trail
from ..hazards.races import RaceChecker
from ..hazards.visits import Reading, Stay
from ..memory.cache import Cache, Line
from ..memory.gm import GlobalMemory
from ..memory.local import LocalMemory
from ..result import CoreState


class Status(Enum):
    READY = "ready"
    WAITING = "waits for a cross-core flag"
    HELD = "waits for one of its pipes, which waits for a cross-core flag"
    POLLING = "waits for a word of GM to change"
    ASKING = "waits for the scheduler"
    ENDING = "has run its last line"
    DONE = "done"
    STUCK = "waits for itself"
    ABORTED = "aborted"


@dataclass(frozen=True, slots=True)
class Acquired(Note):
    """A wait for other cores has ended, and brought this back about the core's own pipes."""

    clock: VectorClock
    pipe: int = S
    """The one that it held."""


@dataclass(frozen=True, slots=True)
class Polled(Note):
    """A branch has seen some writes of other cores."""

    branch: Site
    seen: Seen


@dataclass(slots=True)
class Summary:
    """What the result needs of a core. Only this is kept once it has ended, since a launch may have very many."""

    printed: list[str]
    instructions: int = 0
    tally: Sequence[int] = ()
    stopped_at: Location | None = None
    state: CoreState | None = None


class _Surplus(NamedTuple):
    """The end of a batch that is kept for the next turn, and the status that the core has after it."""

    items: list[Item]
    late: list[int]
    status: Status


class Core:
    """It is the `Listener` of its scalar unit."""

    # Its group sets these.
    local: LocalMemory
    trail: Trail
    stale: StaleBytes
    races: RaceChecker
    row: int

    def __init__(self, feed: Feed, checker: Checker, memory: GlobalMemory, line_size: int) -> None:
        self._feed, self._checker, self._memory = feed, checker, memory
        self.actor = checker.add_core()
        self.status = Status.READY
        self.reply: Reply | None = None
        """For its unit's next turn."""
        self.cache = Cache(line_size)
        self.stays: dict[Line, Stay] = {}
        self.poller = Poller(self.actor, checker.writes)
        self._seen_waiting: set[tuple[Site, Site]] = set()
        """Branches, each with a read that it depends on."""
        self.has_polled = False
        """In this turn."""
        self.summary = Summary([])
        self.unit = feed.start(self.actor.id, self)
        self._surplus: _Surplus | None = None

    @property
    def may_wait(self) -> bool:
        """Whether the end of its batch can be left for its next turn."""
        return self.status is Status.READY or self.status is Status.ENDING

    def keep_back(self, count: int, width: int) -> None:
        """Leave all but so many items, and their late operands, for its next turn."""
        unit = self.unit
        if len(unit.items) > count or self.status is Status.ENDING:
            self._surplus, self.status = _Surplus(unit.items[count:], unit.late[width:], self.status), Status.READY
            del unit.items[count:], unit.late[width:]

    def take_turn(self) -> None:
        if self._surplus:
            (items, late, self.status), self._surplus = self._surplus, None
            self.unit.items += items
            self.unit.late += late
            return
        reply, self.reply, self.has_polled = self.reply, NO_REPLY, False
        if self.unit.code.send(reply) == END:
            self.status = Status.ENDING

    def close(self) -> None:
        """It is in a cycle with its unit and the collector is off, so it would keep its group's memory."""
        self.unit.code.close()
        del self.unit

    def answer(self, value: int) -> None:
        """With a value that comes from no memory."""
        self.reply = Reply(signed(value))
        self.poller.note_value(value)

    def use(self, site: Site, tag: Tag, what: str) -> None:
        if tag.taint:
            self._checker.uses_undefined(self.actor, site.statement, tag.taint, what)

    def fail(self, site: Site, message: str) -> None:
        found = finding("scalar-fault", message, mark(site.statement))
        self._checker.findings.add(found.code, (site.statement,), self.actor.alone, lambda: found, skips=True)

    def peek(self, space: Space, address: int, size: int) -> bytes:
        return peek(space, address, size, self._memory, self.cache, self.local.used(Space.UB, self.row))

    def is_contested(self, space: Space, address: int, size: int) -> bool:
        if space is not Space.GM:
            return self.poller.races(self.trail.nearby(self.row))
        writes = self._checker.writes
        for tensor in {self._memory.nearest(address), self._memory.nearest(address + size - 1)}:
            if tensor and tensor in writes.written:
                low = address - tensor.address
                if self.poller.races(writes.near(tensor, low, low + size)):
                    return True
        return False

    def would_race(self, tag: Tag) -> bool:
        return self.poller.races(write for load in tag.loads if load.reading for write in load.reading.sources())

    def branch(self, site: Site, tag: Tag, *views: tuple[int, ...]) -> bool:
        self.use(site, tag, "a branch")
        loads = [load for load in tag.loads if load.site is site or site.index in load.site.decides]
        if not loads:
            return False
        looks: list[Reading] = [load.reading for load in loads if load.reading]
        self.has_polled |= bool(looks)
        self.poller.note_looks(looks)
        if self.poller.is_spinning(site, loads, views):
            self.status = Status.POLLING
            if not self._feed.is_opaque:  # all that its loop depends on is in sight, so it has been seen to wait
                watched = self.poller.watched.values()
                self._seen_waiting.update((watch.branch, watch.reading.op.site) for watch in watched if watch.reading)
        waiting = self._seen_waiting
        self._poll(site, [it for it in looks if (site, it.op.site) in waiting or self._feed.waits(site, it.op.site)])
        return self.status is Status.POLLING

    def _poll(self, branch: Site, polls: Sequence[Reading]) -> None:
        for poll in polls:
            address = poll.tensor.address + poll.offset
            # Where the code is in sight, the feed has told the test ahead of a loop from a read that is kept as data.
            sites = self.trail.readers(poll, self.row) if self._feed.is_opaque else [poll.op.site]
            self.actor.polled.update((site, address) for site in sites)
        if fresh := self.poller.follow(polls):
            news: Knowledge = {}
            for write in fresh:
                learn(news, write.knowledge())
            seen = Seen(tuple((write.at.core.index, write.at.number) for write in fresh))
            self.unit.items += Acquired(self.actor.acquire(news)), Polled(branch, seen)
