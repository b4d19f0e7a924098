"""Instructions with all their operands known, in the shape that the emulator's inner loops want."""

from collections.abc import Hashable
from math import prod
from typing import TYPE_CHECKING, Any, Final

from ascemu.isa import AIV, Access, Array, Fault, Form, Pipe, Setting, Space, union
from ascemu.isa import effects as fx

if TYPE_CHECKING:
    from ..hazards.regions import Region
    from .binding import ModeState, Site

# What an op is. Those up to SIGNAL join a pipe's queue; the scalar unit does the rest itself.
WORK: Final = 0
SET: Final = 1
WAIT: Final = 2
BARRIER: Final = 3
SIGNAL: Final = 4
MODE: Final = 5
ACCESS: Final = 6
DRAIN: Final = 7
WAIT_SIGNAL: Final = 8
QUERY: Final = 9
PRINT: Final = 10
STOP: Final = 11
NOTHING: Final = 12
POLL: Final = 13

S: Final = 0
V: Final = Pipe.V.slot


class Op:
    """Shared by every core and loop round that has the same operands and mode."""

    __slots__ = (
        "_gm_spans", "atomic", "changes_mode", "drains", "effect", "faults", "flag", "form", "gm_align", "gm_high",
        "gm_low", "in_gm", "is_deferred", "is_dependent", "is_plain", "kind", "next_mode", "pipe", "produces", "queue",
        "reads", "regions", "releases", "resolved", "site", "size", "timing", "unit_flag", "uses", "windows", "writes",
        "writes_gm",
    )  # fmt: skip

    def __init__(self, site: "Site", effect: Any, form: Form | None = None) -> None:
        self.site, self.effect, self.form = site, effect, form
        self.kind, self.pipe = _classify(effect, site.statement.instruction.pipe or Pipe.S)
        self.faults: list[Fault] = list(effect.faults) if isinstance(effect, fx.Work) else []
        self.uses: tuple[Setting, ...] = ()
        """The settings that it depends on."""
        self.queue = V if getattr(effect, "waits_for_vector", False) and site.core is AIV else self.pipe
        """The pipe in whose queue it takes time."""
        self.releases: int = effect.flag.dst.slot if self.kind == SET else S
        self.flag = 0
        """A number for a set's or a wait's flag."""
        self.reads, self.writes = _accesses(effect)
        in_gm = [access for access in self.reads + self.writes if access.space is Space.GM and not access.is_empty]
        self.in_gm = in_gm
        self.writes_gm = any(access.space is Space.GM for access in self.writes)
        self.gm_low = min((access.extent[0] for access in in_gm), default=0)
        self.gm_high = max((access.extent[1] for access in in_gm), default=0)
        self.gm_align: int = getattr(effect, "gm_align", in_gm[0].dtype.itemsize if in_gm else 1)
        self.atomic: str = getattr(effect, "atomic", "")
        self.unit_flag: fx.UnitFlag | None = getattr(effect, "unit_flag", None)
        self.drains: bool = getattr(effect, "drains", False)
        self.changes_mode = bool(getattr(effect, "changes", None))
        self.is_dependent = isinstance(effect, fx.Dependent)
        self.is_deferred: bool = getattr(effect, "deferred", False)
        self.produces = any(access.space is Space.REG for access in self.writes)
        self.size = sum(prod(access.shape) * access.dtype.itemsize for access in self.writes)
        self.is_plain = False
        """Whether dispatch has nothing to check or decide for it."""
        # Filled in by those who need them.
        self.regions: list[tuple[Region, str]] | None = None
        self.resolved: dict[Hashable, Op] = {}
        self.next_mode: dict[ModeState, ModeState] = {}
        self.windows: Any = None
        self.timing: Any = None
        self._gm_spans: Array | None = None

    @property
    def gm_spans(self) -> Array:
        """From the GM operand."""
        if self._gm_spans is None:
            self._gm_spans = union(self.in_gm)
        return self._gm_spans

    def touches(self, space: Space | None) -> bool:
        return any(access.space is space for access in self.reads + self.writes)


def marker(kind: int) -> Op:
    """For the clock alone: an op that stands for no instruction."""
    op = Op.__new__(Op)
    op.kind, op.pipe, op.queue, op.effect, op.form = kind, S, S, None, None
    return op


IDLE = marker(NOTHING)
"""Carries scalar work that no instruction follows."""


def due_sets(deferred: list[Op], work: Op) -> list[Op]:
    """Take from a core's real early sets those that an op is the next instruction for."""
    due = [early for early in deferred if early.pipe == work.pipe and work.touches(early.effect.flag.memory)]
    deferred[:] = [early for early in deferred if early not in due]
    return due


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
        case fx.SetMode():
            return MODE, S
        case fx.Load() | fx.Store() | fx.Flush():
            return ACCESS, S
    return {fx.WaitSignal: WAIT_SIGNAL, fx.Query: QUERY, fx.Print: PRINT, fx.Stop: STOP}.get(type(effect), NOTHING), S


def _accesses(effect: Any) -> tuple[list[Access], list[Access]]:
    match effect:
        case fx.Work(steps=steps, touches=touches):
            return [*(read for step in steps for read in step.reads), *touches], [step.write for step in steps]
        case fx.Dependent(reads):
            return list(reads), []
        case fx.Load(access) | fx.Print(_, access) if access:
            return [access], []
        case fx.Store(access):
            return [], [access]
    return [], []
