"""What a run gives back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ascemu.isa import Array, Chip, CoreKind, Diagnostic, Kernel, Location, Space, Statement, with_bodies

from .cores import CoreId
from .timeline import Timeline
from .usage import Usage


class PipeTime(NamedTuple):
    """Whole cycles. With the idle ones they add up to the core's."""

    busy: int = 0
    stall: int = 0


@dataclass
class CoreState:
    registers: list[int]
    memory: dict[Space, Array]
    """Bytes."""
    unwritten: dict[Space, Array]
    """True for each byte that holds undefined data."""


@dataclass
class CoreResult:
    id: CoreId
    start: int
    """The cycle at which its block got a core."""
    cycles: int
    """From `start` until it had drained."""
    pipes: dict[str, PipeTime]
    instructions: int
    stopped_at: Location | None = None
    """Where its dispatch stood, if it did not finish."""
    counts: list[int] | None = None
    """With a trace: how often it ran each statement of its code."""
    state: CoreState | None = None

    @property
    def name(self) -> str:
        return self.id.name

    def to_dict(self) -> dict[str, Any]:
        pipes = {name: time._asdict() for name, time in self.pipes.items()}
        return {"name": self.name, "cycles": self.cycles, "instructions": self.instructions, "pipes": pipes}


@dataclass(repr=False)
class Result:
    kernel: Kernel
    chip: Chip
    blocks: int
    cycles: int
    time_us: float
    instructions: int
    stdout: str
    cores: list[CoreResult]
    diagnostics: list[Diagnostic]
    counts: dict[CoreKind, list[int]]
    """How often each statement of `kernel.code` ran, over all cores."""
    outputs: dict[str, Array] = field(default_factory=dict)
    parameters: dict[str, int | float] = field(default_factory=dict)
    addresses: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each tensor's GM address and size in bytes."""
    waived: int = 0
    """Findings that a waiver kept out of `diagnostics`."""
    timeline: Timeline | None = None
    shared_time: bool = False
    """Whether some cores were timed together, which can move the cycles by a percent."""
    auto_ordered: int = 0
    """Pairs of lines that would race if the vendor's compiler did not order them."""
    usages: list[Usage] = field(default_factory=list)
    """Of global memory. Only `Device.run_streams` gathers them."""
    meets: bool = False
    """Whether its cores send signals that all its blocks must join."""
    tiling: dict[str, Any] | None = None
    """For an operator: the `key`, the `template` arguments, the `workspace` in bytes, and the `fields`."""
    uses_library: bool = False
    """Whether it called the high-level library, whose instructions, and so cycles, are not the vendor's."""
    has_threads: bool = False
    """Whether it ran a SIMT function, whose cycles are only a rough estimate."""
    launch: Literal["cold", "warm"] = "warm"
    """A kernel's first launch on a device is cold."""
    cold_start_us: float = 0
    """The part of `time_us` in which a cold launch fetches its code."""
    inner_counts: Counter[Statement] = field(default_factory=Counter)
    """How often each statement in the body of a routine ran, over all cores."""
    lines: dict[str, dict[int, int]] | None = None
    """For C++: how often each line with device code ran, by file, over all cores. If a core did not finish, it has
    only the lines that issued instructions."""

    def __repr__(self) -> str:
        codes = sorted({diagnostic.code for diagnostic in self.diagnostics})
        return f"<Result of {self.kernel.name}: {self.cycles} cycles, {', '.join(codes) or 'no findings'}>"

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.is_error]

    @property
    def ok(self) -> bool:
        return not self.errors

    def counted(self, kind: CoreKind) -> Iterator[tuple[Statement, int]]:
        """A kind of core's statements, those inside routines too, each with how often it ran."""
        outer = dict(zip(self.kernel.code.get(kind, ()), self.counts.get(kind, ()), strict=False))
        for statement in with_bodies(list(outer)):
            yield statement, outer.get(statement, self.inner_counts[statement])

    def to_dict(self) -> dict[str, Any]:
        return {
            "kernel": self.kernel.name,
            "chip": self.chip.name,
            "blocks": self.blocks,
            "cycles": self.cycles,
            "time_us": self.time_us,
            "launch": self.launch,
            "cold_start_us": self.cold_start_us,
            "instructions": self.instructions,
            "stdout": self.stdout,
            "auto_ordered": self.auto_ordered,
            "cores": [core.to_dict() for core in self.cores],
            "diagnostics": [diagnostic.to_dict() for diagnostic in self.diagnostics],
            **({"tiling": self.tiling} if self.tiling else {}),
            **({"timing_caveat": self.chip.caveat} if self.chip.caveat else {}),
            **({"uses_library": True} if self.uses_library else {}),
            **({"has_threads": True} if self.has_threads else {}),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run, with the line that each running core had reached."""

    def __init__(self, positions: dict[str, Location | None]) -> None:
        super().__init__()
        self.positions = positions
