"""What is being debugged: a launch that can start afresh, in whichever language."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from ascemu.emu import Happening, Options, Result, Stepper, run
from ascemu.isa import Array, Chip, Kernel

from .assembly import AssemblySource
from .source import Source


class Subject(Protocol):
    kernel: Kernel
    chip: Chip
    options: Options
    source: Source
    starts: Mapping[str, int]
    """For a tensor whose first bytes are the system's: the offset that the kernel's pointer has."""

    @property
    def result(self) -> Result:
        """Of a normal run."""

    def run(self, **changes: Any) -> Result:
        """Another normal run, with some options changed."""

    def start(self, seed: int) -> Stepper:
        """Before the first instruction. The stepper that it gave last is of no more use."""

    def outputs(self, stepper: Stepper) -> dict[str, Array]:
        """As they stand now."""

    def explain(self, trap: Happening) -> str:
        """Why a core has aborted."""

    def close(self) -> None:
        """End whatever processes it has."""


@runtime_checkable
class Debuggable(Protocol):
    """A kernel that is not assembly."""

    def subject(self, args: Any, blocks: int | None, chip: Chip, options: Mapping[str, Any]) -> Subject: ...


class Assembled:
    """The subject for a kernel from the assembler or the builder."""

    def __init__(
        self, kernel: Kernel, args: Mapping[str, Any], blocks: int | None, chip: Chip, options: Mapping[str, Any]
    ) -> None:
        self.kernel, self.chip, self.options = kernel, chip, Options.of(dict(options))
        self.source: Source = AssemblySource(kernel)
        self.starts: Mapping[str, int] = {}
        self._args, self._blocks, self._given = args, blocks, options

    @cached_property
    def result(self) -> Result:
        return self.run()

    def run(self, **changes: Any) -> Result:
        return run(self.kernel, self._args, self._blocks, self.chip, **{**self._given, **changes})

    def start(self, seed: int) -> Stepper:
        return Stepper(self.kernel, self._args, self._blocks, self.chip, self.options, seed)

    def outputs(self, stepper: Stepper) -> dict[str, Array]:
        return stepper.outputs

    def explain(self, trap: Happening) -> str:
        return trap.text

    def close(self) -> None:
        pass
