"""An instruction with its operands and mode known, in the shape that the engine's inner loops want.

An op never changes once it is made. Pipes are given by their position in `PIPES`.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, product
from math import prod
from typing import Any, Final, NamedTuple

from ascemu.isa import PIPES, Access, Array, Fault, Form, Pipe, Setting, Space, union
from ascemu.isa import effects as fx

from .sites import Site

# The kinds of op. They are plain numbers, since looking up an enum's member would slow every inner loop.
WORK: Final = 0
SET: Final = 1
WAIT: Final = 2
BARRIER: Final = 3
SIGNAL: Final = 4
PIPE_WAIT: Final = 5
"""A wait for other cores that holds one pipe. `WAIT_SIGNAL` holds dispatch."""
GET: Final = 6
RELEASE: Final = 7
# Those above join a pipe's queue. The scalar unit does the rest itself.
MODE: Final = 8
ACCESS: Final = 9
DRAIN: Final = 10
WAIT_SIGNAL: Final = 11
QUERY: Final = 12
PRINT: Final = 13
STOP: Final = 14
NOTHING: Final = 15
POLL: Final = 16

S: Final = 0
V: Final = Pipe.V.slot


class Seen(NamedTuple):
    """The effect of a branch that ends a poll: it comes after some writes of other cores."""

    writes: tuple[tuple[int, int], ...]
    """Each as a core's index and a dispatch number."""


class Op:
    """Shared by every core and loop round that has the same operands and mode."""

    __slots__ = (
        "_gm_spans", "atomic", "changes_mode", "drains", "effect", "faults", "flag", "form", "gm_align", "gm_high",
        "gm_low", "in_gm", "is_deferred", "is_dependent", "is_marked", "is_plain", "is_queued", "kind", "pipe",
        "produces", "queue", "reads", "releases", "routine", "site", "size", "unit_flag", "uses", "writes", "writes_gm",
        "cache", "drops_cache", "threads", "writes_peer", "is_unasked", "only_orders",
    )  # fmt: skip

    def __init__(
        self,
        site: Site,
        effect: Any,
        form: Form | None = None,
        uses: tuple[Setting, ...] = (),
        faults: Sequence[Fault] = (),
        flag: int = 0,
    ) -> None:
        """An `effect` of None makes an op that is skipped: it only takes its cycle of dispatch."""
        self.site, self.effect, self.form, self.faults = site, effect, form, faults
        self.uses = uses
        """The settings that it depends on."""
        self.flag = flag
        """A number for a set's or a wait's flag."""
        self.kind, self.pipe = _classify(effect, site.statement.instruction.pipe or Pipe.S)
        self.is_queued = self.kind < MODE
        self.queue = V if getattr(effect, "waits_for_vector", False) and Pipe.V in site.core.pipes else self.pipe
        """The pipe in whose queue it takes time."""
        self.releases: int = effect.flag.dst.slot if self.kind == SET else S
        self.reads, self.writes = accesses_of(effect)
        self.size = sum(prod(access.shape) * access.dtype.itemsize for access in self.writes)
        self.produces = getattr(effect, "produces", False) or any(access.space is Space.REG for access in self.writes)
        """Whether it fills a special register that the scalar unit can read."""

        in_gm = [access for access in self.reads + self.writes if access.space is Space.GM and not access.is_empty]
        self.in_gm = in_gm
        self.writes_gm = any(access.space is Space.GM for access in self.writes)
        self.writes_peer = any(access.peer is not None for access in self.writes)
        self.gm_low = min((access.extent[0] for access in in_gm), default=0)
        self.gm_high = max((access.extent[1] for access in in_gm), default=0)
        self.gm_align: int = getattr(effect, "gm_align", in_gm[0].dtype.itemsize if in_gm else 1)
        self._gm_spans: Array | None = None

        self.is_marked = site.statement.auto_sync and self.kind in (WORK, ACCESS)
        """Whether automatic ordering may cover it."""
        self.atomic: str = getattr(effect, "atomic", "")
        self.cache: str = getattr(effect, "cache", "")
        self.drops_cache: str = getattr(effect, "drops_cache", "")
        self.unit_flag: fx.UnitFlag | None = getattr(effect, "unit_flag", None)
        self.drains: bool = getattr(effect, "drains", False) or PIPES[self.pipe] in site.core.in_order
        self.routine: fx.Routine | None = getattr(effect, "routine", None)
        self.changes_mode = bool(getattr(effect, "changes", None))
        self.threads: Any = getattr(effect, "threads", None)
        self.is_dependent = isinstance(effect, fx.Dependent)
        self.is_deferred: bool = getattr(effect, "deferred", False)
        self.only_orders = self.kind in (SET, WAIT, BARRIER) and self.pipe != S
        """Whether it is an ordinary set, wait or barrier on a pipe. Most of a kernel's instructions are."""
        self.only_orders &= not (faults or uses or self.is_deferred)
        self.is_unasked = False
        """As for its call. The binder sets this."""
        self.is_plain = not (faults or in_gm or self.is_dependent or self.threads)
        """Whether dispatch has nothing to check or decide for it."""

    @property
    def gm_spans(self) -> Array:
        """From the GM operand."""
        if self._gm_spans is None:
            self._gm_spans = union(self.in_gm)
        return self._gm_spans

    def touches(self, space: Space | None) -> bool:
        return any(access.space is space for access in self.reads + self.writes)

    def is_excused(self, earlier: "Op") -> bool:
        """Whether threads have ordered the two by fences and atomics, which no clock shows."""
        return False

    def skipped(self, *faults: Fault) -> "Op":
        return Op(self.site, None, self.form, self.uses, faults)


def _marker(kind: int) -> Op:
    op = Op.__new__(Op)
    op.kind, op.pipe, op.queue, op.effect, op.form = kind, S, S, None, None
    return op


# For the scheduler alone: ops that stand for no instruction, and have no site.
IDLE = _marker(NOTHING)
"""Carries scalar work that no instruction follows."""
FULL_DRAIN = _marker(DRAIN)


def is_automatic(earlier: Op, later: Op) -> bool:
    """Whether the vendor's compiler orders the two by itself."""
    are_marked = earlier.site.statement.auto_sync and later.site.statement.auto_sync
    return are_marked and (PIPES[earlier.pipe], PIPES[later.pipe]) in earlier.site.core.automatic


def must_follow(earlier: Op, access: Op) -> bool:
    """Whether the compiler is sure to hold a scalar access back for some work, since they conflict on chip."""
    pairs = chain(product(earlier.writes, access.reads + access.writes), product(earlier.reads, access.writes))
    if earlier.kind != WORK or not is_automatic(earlier, access):
        return False
    return earlier.is_dependent or any(one.space is not Space.GM and one.overlaps(other) for one, other in pairs)


def waits_ahead(queued: Iterable[Op], wait: Op) -> int:
    """How many of some ops, all dispatched before a wait for other cores, will take a signal from its counter first."""
    return sum(op.kind == PIPE_WAIT and op.effect.counter == wait.effect.counter for op in queued)


def _classify(effect: Any, pipe: Pipe) -> tuple[int, int]:
    match effect:
        case fx.Work(steps=steps):
            return (WORK, pipe.slot) if steps or pipe is not Pipe.S else (NOTHING, S)
        case fx.Dependent():
            return WORK, pipe.slot
        case fx.SetFlag(flag):
            return SET, flag.src.slot
        case fx.WaitFlag(flag):
            return WAIT, flag.dst.slot
        case fx.Barrier(on):
            return (DRAIN, S) if on is Pipe.ALL else (BARRIER, on.slot)
        case fx.Signal(on):
            return SIGNAL, on.slot
        case fx.WaitSignal(_, on):
            return WAIT_SIGNAL if on is Pipe.S else PIPE_WAIT, on.slot
        case fx.GetLock(on):
            return GET, on.slot
        case fx.ReleaseLock(on):
            return RELEASE, on.slot
        case fx.SetMode():
            return MODE, S
        case fx.Load() | fx.Store() | fx.Exchange() | fx.Flush():
            return ACCESS, S
    kinds = {fx.Query: QUERY, fx.Print: PRINT, fx.Stop: STOP, Seen: POLL}
    return kinds.get(type(effect), NOTHING), S


def accesses_of(effect: Any) -> tuple[list[Access], list[Access]]:
    """Its reads and its writes."""
    match effect:
        case fx.Work(routine=fx.Routine() as routine):
            return list(routine.reads), list(routine.writes)
        case fx.Work(steps=steps, touches=touches):
            return [*(read for step in steps for read in step.reads), *touches], [step.write for step in steps]
        case fx.Dependent(reads):
            return list(reads), []
        case fx.Load(access) | fx.Print(_, access) if access:
            return [access], []
        case fx.Store(access) | fx.Exchange(access):
            return [], [access]
    return [], []
