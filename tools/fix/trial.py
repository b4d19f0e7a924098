"""Runs changed copies of a kernel's text on the same arguments. No file is touched."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from ascemu.asm import assemble, load
from ascemu.emu import DeviceArray, Result, run
from ascemu.isa import Chip, InputError, Kernel, load_chip

from ..launch import find_source

PathName = str | PathLike[str]
Defines = Mapping[str, int | float | str]
Sources = Mapping[str, str]


@dataclass
class Trial:
    kernel: Kernel
    args: Mapping[str, Any] | None
    blocks: int | None
    chip: Chip
    defines: Defines | None
    include: Iterable[PathName] | PathName
    options: Mapping[str, Any]
    on_run: Callable[[], None] = lambda: None

    @classmethod
    def of(
        cls,
        source: PathName,
        args: Mapping[str, Any] | None,
        blocks: int | None,
        chip: PathName | Chip,
        defines: Defines | None,
        include: Iterable[PathName] | PathName,
        options: Mapping[str, Any],
    ) -> "Trial":
        if not isinstance(source, str | PathLike):
            raise InputError(f"this takes a kernel's text or its path, not a {type(source).__name__}")
        if isinstance(args, Mapping) and any(isinstance(value, DeviceArray) for value in args.values()):
            raise InputError("the kernel is run many times from the same start, so pass NumPy arrays, not a device's")
        chip, folders = load_chip(chip), include if isinstance(include, str | PathLike) else list(include)
        if isinstance(source, str) and "\n" in source:
            kernel = assemble(source, defines=defines, include=folders, chip=chip)
        else:
            kernel = load(find_source(os.fspath(source)), defines=defines, include=folders, chip=chip)
        return cls(kernel, args, blocks, chip, defines, folders, options)

    def assemble(self, sources: Sources) -> Kernel:
        """With other texts for some of its files."""
        if not sources:
            return self.kernel
        file = self.kernel.file
        text = sources.get(file, self.kernel.sources[file])
        return assemble(text, file=file, defines=self.defines, include=self.include, chip=self.chip, edited=sources)

    def run(self, kernel: Kernel | None = None, **options: Any) -> Result:
        self.on_run()
        return run(kernel or self.kernel, self.args, self.blocks, self.chip, **{**self.options, **options})
