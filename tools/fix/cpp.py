"""Trials of a C++ kernel or an operator. Each builds the kernel again."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ascemu.emu import Result
from ascemu.isa import Edit, Location, load_chip

from ..cpp.job import Built, load_built
from ..cpp.toolchain.recipe import Recipe
from .trial import Line, Trial

_SYNC_CALL = re.compile(
    r"\s*(\w*::)*(SetFlag|WaitFlag|PipeBarrier|set_flag|wait_flag|pipe_barrier|asc_sync\w*)\b[^;{}]*;\s*(//.*)?"
)
_SKIP = "if (true) {} else"
"""Unlike `if (false)`, it cannot catch an `else` that follows."""


@dataclass
class CppTrial(Trial):
    path: str
    name: str | None

    @cached_property
    def file(self) -> str:
        return os.path.normpath(self._built(()).files[-1])

    def run(self, edits: Sequence[Edit] = (), **options: Any) -> Result:
        self.on_run()
        inputs = self.inputs
        options = {**inputs.options, **options}
        return self._built(edits).run(inputs.args, blocks=inputs.blocks, chip=inputs.chip, **options)

    def run_without(self, lines: Collection[Line]) -> Result:
        return self.run([Edit(line, _SKIP, file) for file, line in sorted(lines)])

    def may_drop(self, at: Location) -> bool:
        """Any other call, such as a queue's, does more than the emulator sees."""
        return bool(_SYNC_CALL.fullmatch(at.text))

    def _built(self, edits: Sequence[Edit]) -> Built:
        include = [os.path.expanduser(folder) for folder in self.inputs.include]
        given = Recipe([], include, defines=dict(self.inputs.defines or {}), insertions=tuple(edits))
        return load_built(self.path, self.name, given, load_chip(self.inputs.chip))
