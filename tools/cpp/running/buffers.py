"""The on-chip buffers that Ascend C's allocators hand out, under the names that the user gave them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ascemu.emu import Extent, Renewal
from ascemu.isa import Buffer, Location, Pipe, Space, Statement

from ...common.text import unused_name
from ..dialect.names import buffer_names
from ..wire import MOST_ENROLLED, Message, Stage
from .resolver import Resolver

_SPACES = dict(enumerate((Space.UB, Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB), 1))
"""By their numbers in AscendC::Hardware."""
_LIMIT = 256


class Queue(NamedTuple):
    name: str
    producer: Pipe
    consumer: Pipe
    """`EnQue` and `DeQue` order this after the producer."""


class Enrolled(NamedTuple):
    """A buffer that tensors come from. It bounds them, whatever else has used its bytes."""

    space: Space
    extent: Extent
    queue: Queue | None


class Use(NamedTuple):
    """What a pointer says of the tensor that gave it."""

    buffer: Enrolled
    stage: Stage


class Buffers:
    """Those of all a launch's cores."""

    def __init__(self) -> None:
        self.named: dict[str, Buffer] = {}
        """For addresses that come from no tensor. Bytes that are handed out in two different ways are left out."""
        self.uses: dict[Statement, set[tuple[Queue, Stage]]] = defaultdict(set)
        """The queues whose tensors each statement has used."""
        self._seen: dict[Buffer, str] = {}
        self._enrolled: dict[tuple[Resolver, bytes], Enrolled] = {}
        self._histories: dict[tuple[int, Enrolled], int] = {}

    def declare(self, memory: int, address: int, size: int, slots: int, at: Location) -> None:
        if memory not in _SPACES or not size * slots:
            return
        new = Buffer("", _SPACES[memory], address, size, slots, size, at._replace(caller=None))
        if new in self._seen:
            return
        if len(self._seen) == _LIMIT:  # the memory is being carved up afresh in a loop
            self.named.clear()
            return
        names = buffer_names(at.text) or [f"line{at.line}"]
        name = names[sum(old.location == new.location for old in self._seen) % len(names)]
        if any(_overlap(new, old) for old in self._seen):
            for lost in [old for old in self.named.values() if _overlap(new, old)]:
                del self.named[lost.name]
        else:
            name = unused_name(name, self.named)
            self.named[name] = new._replace(name=name)
        self._seen[new] = name

    def enrolled(self, payload: bytes, resolver: Resolver) -> Enrolled:
        """From a `Record.ENROLL`. Most cores send the same ones."""
        if (resolver, payload) not in self._enrolled:
            message = Message.of(payload)
            memory, address, size, producer, consumer = message.words
            space = _SPACES.get(memory, Space.GM)
            name, slot = self._name(space, address, size, resolver.place(message.frames).location)
            queue = None if producer == consumer else Queue(name, Pipe(producer), Pipe(consumer))
            self._enrolled[resolver, payload] = Enrolled(space, Extent(name + slot, address, address + size), queue)
        return self._enrolled[resolver, payload]

    def _name(self, space: Space, address: int, size: int, at: Location) -> tuple[str, str]:
        """That of the queue or variable, and an index if it has several buffers."""
        for buffer, name in self._seen.items():
            is_alike = (buffer.space, buffer.size, buffer.location) == (space, size, at._replace(caller=None))
            if is_alike and buffer.address <= address < buffer.end:
                return name, f"[{(address - buffer.address) // size}]" if buffer.slots > 1 else ""
        return next(iter(buffer_names(at.text)), f"the buffer of line {at.line}"), ""

    def extended(self, history: int, buffer: Enrolled) -> int:
        return self._histories.setdefault((history, buffer), len(self._histories) + 1)

    def note_uses(self, statement: Statement, uses: Iterable[Use]) -> None:
        for buffer, stage in uses:
            if buffer.queue:
                self.uses[statement].add((buffer.queue, stage))


class CoreBuffers:
    """The buffers that one core's process has enrolled, by its own numbers for them, which start at 1."""

    def __init__(self, launch: Buffers) -> None:
        self._launch = launch
        self._buffers: list[Enrolled] = []
        self.history = 0
        """Equal for cores that have enrolled the same buffers, and so mean the same by a number."""

    def enroll(self, payload: bytes, resolver: Resolver) -> None:
        self._buffers.append(self._launch.enrolled(payload, resolver))
        self.history = self._launch.extended(self.history, self._buffers[-1])

    def use(self, origin: int) -> Use | None:
        """From the top bits of a pointer."""
        stage, number = divmod(origin, MOST_ENROLLED)
        if not 0 < number <= len(self._buffers) or stage > max(Stage):
            return None
        return Use(self._buffers[number - 1], Stage(stage))

    def renewal(self, number: int) -> Renewal:
        space, extent, _ = self._buffers[number - 1]
        return Renewal(space, extent.start, extent.end)


def _overlap(a: Buffer, b: Buffer) -> bool:
    return a.space is b.space and a.address < b.end and b.address < a.end
