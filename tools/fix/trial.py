"""Runs changed copies of a kernel on the same arguments. No file is touched."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, compress
from typing import Any

from ascemu.asm import assemble
from ascemu.emu import Result, run
from ascemu.isa import Chip, Edit, Kernel, Location, PathName, with_lines

Defines = Mapping[str, int | float | str]
Line = tuple[str, int]


@dataclass
class Inputs:
    """All but the kernel itself."""

    args: Mapping[str, Any] | None
    blocks: int | None
    chip: Chip | None
    defines: Defines | None
    include: Sequence[PathName]
    options: Mapping[str, Any]


@dataclass
class Trial(ABC):
    inputs: Inputs
    on_run: Callable[[], None] = field(default=lambda: None, kw_only=True)

    @property
    @abstractmethod
    def file(self) -> str:
        """The one that holds the kernel."""

    @abstractmethod
    def run(self, edits: Sequence[Edit] = (), **options: Any) -> Result: ...

    @abstractmethod
    def run_without(self, lines: Collection[Line]) -> Result: ...

    @abstractmethod
    def may_drop(self, at: Location) -> bool:
        """Whether `run_without` can take a line, given that it issues nothing but flags and barriers."""


@dataclass
class AssemblyTrial(Trial):
    kernel: Kernel

    @property
    def file(self) -> str:
        return self.kernel.file

    def run(self, edits: Sequence[Edit] = (), **options: Any) -> Result:
        return self.run_kernel(self.assemble(edits), **options)

    def assemble(self, edits: Sequence[Edit]) -> Kernel:
        kernel, inputs = self.kernel, self.inputs
        if edits:
            files = {file: [edit for edit in edits if edit.file == file] for file in {edit.file for edit in edits}}
            texts = {file: with_lines(kernel.sources[file], own) for file, own in files.items()}
            text = texts.get(kernel.file, kernel.sources[kernel.file])
            kernel = assemble(
                text, file=kernel.file, defines=inputs.defines, include=inputs.include, chip=inputs.chip, edited=texts
            )
        return kernel

    def run_without(self, lines: Collection[Line]) -> Result:
        return self.run_kernel(without(self.kernel, lambda at: at[:2] in lines))

    def may_drop(self, at: Location) -> bool:
        return True

    def run_kernel(self, kernel: Kernel, **options: Any) -> Result:
        self.on_run()
        inputs = self.inputs
        return run(kernel, inputs.args, inputs.blocks, inputs.chip, **{**inputs.options, **options})


def without(kernel: Kernel, is_gone: Callable[[Location], bool]) -> Kernel:
    """Less the instructions of some lines. The text stays, since a macro that synchronises may also declare things."""
    lean = replace(kernel, code={}, labels={})
    for kind, code in kernel.code.items():
        stays = [not any(map(is_gone, statement.location.chain)) for statement in code]
        moved = [0, *accumulate(map(int, stays))]
        lean.labels[kind] = {name: moved[index] for name, index in kernel.labels.get(kind, {}).items()}
        lean.code[kind] = [
            replace(statement, operands={**statement.operands, "target": moved[target]})
            if isinstance(target := statement.operands.get("target"), int)
            else statement
            for statement in compress(code, stays)
        ]
    return lean
