"""An instruction between its dispatch and its completion, in a run that the scheduler drives."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ascemu.isa import (
    PIPES,
    Access,
    Array,
    Number,
    Pipe,
    Setting,
    Space,
    Statement,
    common,
    effects,
    expand,
    routines,
    union,
)

from ..columns import pick
from ..data.mover import ALL, Mover
from ..decode.log import Entry
from ..decode.ops import WORK
from ..memory.local import LocalMemory
from ..memory.windows import Window


class Touch(NamedTuple):
    """The bytes that an instruction reads or writes through one operand."""

    space: Space
    tensor: str
    """In GM, the tensor's name."""
    spans: Array
    """Rows of (start, end): addresses on chip, offsets in a tensor."""
    peer: int | None = None
    """As in `Access`, if they are in another core's memory."""
    statement: Statement | None = None
    """In a function, the one inside it that makes the access."""


class Owner(Protocol):
    """The core that dispatched a task."""

    index: int
    name: str
    memory: LocalMemory
    mover: Mover


class Caller(NamedTuple):
    """The scalar unit as it hands a vector function over."""

    registers: Sequence[int]
    calls: tuple[int, ...]


class Task:
    """One execution of an instruction. Times are in cycles, and None until the scheduler has settled them."""

    __slots__ = (
        "_results", "caller", "dispatched", "end", "entry", "is_done", "mode", "number", "offset", "owner", "queue",
        "start", "tensor",
    )  # fmt: skip

    def __init__(self, owner: Owner, entry: Entry, mode: Mapping[Setting, int], time: float) -> None:
        self.owner, self.entry, self.mode = owner, entry, mode
        self.tensor, self.offset, self.number = entry.tensor, pick(entry.offset, 0), entry.number
        """The number is its place in dispatch order, as in `Occurrence`."""
        self.queue = entry.op.queue
        """It stays there even if its data turns out to have it skipped."""
        self.dispatched = time
        self.start: float | None = None
        self.end: float | None = None
        self.is_done = False
        self.caller: Caller | None = None
        """Only a vector function has one."""
        self._results: list[tuple[Access, list[Array]]] = []

    def __repr__(self) -> str:
        return f"<Task {self.statement.name} of line {self.statement.location.line} on {self.owner.name}>"

    @property
    def core(self) -> int:
        return self.owner.index

    @property
    def statement(self) -> Statement:
        return self.entry.op.site.statement

    @property
    def pc(self) -> int:
        return self.entry.op.site.index

    @property
    def pipe(self) -> Pipe:
        """In whose queue it stands."""
        return PIPES[self.queue]

    @property
    def effect(self) -> effects.Effect | None:
        """None if it is skipped for a fault."""
        effect: effects.Effect | None = self.entry.op.effect
        return effect

    @property
    def operands(self) -> dict[str, int]:
        """The counts and strides that the source gives, as they were at dispatch."""
        given = [it for it in self.statement.form.operands if it.name in self.statement.operands]
        given = [it for it in given if not routines.is_input(it)]
        return {it.name: getattr(self.entry.op.form, it.name) for it in given if isinstance(it.kind, Number)}

    @property
    def settings(self) -> dict[Setting, int]:
        """Those that it depends on, as they were at dispatch."""
        return {setting: self.mode.get(setting, setting.start or 0) for setting in self.entry.op.uses}

    @property
    def inner(self) -> Sequence[Statement]:
        """The statements of a vector function."""
        if not self.caller:
            return ()
        from ..functions.walk import statements_of  # only some chips have them

        assert isinstance(self.entry.op.form, routines.Routine)
        return statements_of(self.entry.op.form.body)

    @property
    def reads(self) -> list[Touch]:
        return list(self._touches(self.entry.op.reads))

    @property
    def writes(self) -> list[Touch]:
        """Empty until it starts, if they depend on data."""
        return list(self._touches(self.entry.op.writes))

    def _touches(self, accesses: Sequence[Access]) -> Iterator[Touch]:
        operands: dict[tuple[Space, int | None, str, Statement | None], list[Access]] = {}
        for access in accesses:
            if not access.is_empty:
                operands.setdefault((access.space, access.peer, access.operand, access.statement), []).append(access)
        for (space, peer, _, statement), parts in operands.items():
            if space is not Space.GM:
                yield Touch(space, "", union(parts), peer, statement)
            elif self.tensor:
                yield Touch(space, self.tensor.name, union(parts) + self.offset)

    def compute(self) -> None:
        """Read and compute now, but hold the results back until `land`."""
        op = self.entry.op
        if op.kind != WORK:
            return
        # Special registers are read in order, and an atomic store is one indivisible step.
        held = [w for w in op.writes if w.space is not Space.REG and not w.is_empty and not op.atomic]
        before = [self._take(write) for write in held]
        self.owner.mover.move(self.entry, ALL)
        self._results = [(write, self._take(write)) for write in held]
        for write, old in zip(held, before, strict=True):
            self._put(write, old)

    def land(self) -> None:
        for write, values in self._results:
            self._put(write, values)
        self._results = []

    def _memory(self, access: Access) -> LocalMemory:
        return self.owner.memory if access.peer is None else self.owner.mover.find_peer(0, access.peer).memory

    def _views(self, window: Window) -> list[Array]:
        """Of the data under a pattern, and of its taints."""
        space, memory = window.access.space, self._memory(window.access)
        if self.tensor and space is Space.GM:
            return [window.open(it, self.offset, 1, 0) for it in (self.tensor.writable(), self.tensor.byte_taints())]
        memory.reserve(space, window.end)
        return [window.open(it[space], 0, 1, 0) for it in (memory.data, memory.taints)]

    def _take(self, write: Access) -> list[Array]:
        window = Window(write)
        return [window.read(view).copy() for view in self._views(window)]

    def _put(self, write: Access, values: list[Array]) -> None:
        window = Window(write)
        for view, value in zip(self._views(window), values, strict=True):
            window.write(view, value)
        self._memory(write).version += bool(values[1].view(np.uint8).any())


class Dump:
    """A dump shows memory as program order leaves it, so it collects the writes that were dispatched before it."""

    def __init__(self, task: Task, earlier: set[Task]) -> None:
        self.task, self.earlier = task, earlier
        self.access = task.entry.op.reads[0]
        self.low, self.high = (edge + task.offset for edge in self.access.extent)
        self.copies = [array.copy() for array in self._now()]

    def _now(self) -> Sequence[Array]:
        if self.task.tensor:
            return self.task.tensor.get(self.low, self.high - self.low)
        return [array[0] for array in self.task.owner.memory.get(self.access.space, self.low, self.high - self.low)]

    def collect(self, landed: Task) -> None:
        if landed not in self.earlier:
            return
        self.earlier.remove(landed)
        for space, _, spans, *_ in landed.writes:
            if space is self.access.space and (space is not Space.GM or landed.tensor is self.task.tensor):
                shared = common(spans, np.array([[self.low, self.high]])) - self.low
                index = expand(shared[:, 0], shared[:, 1] - shared[:, 0])
                for copy, now in zip(self.copies, self._now(), strict=True):
                    copy[index] = now[index]

    def __str__(self) -> str:
        text: str = self.task.entry.op.effect.render(*(copy.view(self.access.dtype) for copy in self.copies))
        return text
