"""`ascemu.fix` and `ascemu.needless`."""

import os
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from ascemu.asm import assemble, load
from ascemu.emu import DeviceArray
from ascemu.isa import Chip, InputError, PathName, load_chip, path_list

from ..launch import find_source, is_cpp
from .mend import Mended, mend
from .needless import Needless, groups, search
from .trial import AssemblyTrial, Defines, Inputs, Trial


def fix(
    source: PathName,
    args: Mapping[str, Any] | None = None,
    *,
    blocks: int | None = None,
    chip: PathName | Chip | None = None,
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    prune: bool = True,
    name: str | None = None,
    **options: Any,
) -> Mended:
    """Insert the flags and barriers that a run on these arguments lacks. Nothing is written.

    `source` is a path as for `load`, or assembly if it has a line break. `prune` tries the insertions for need.
    """
    return mend(trial_of(source, name, _inputs(args, blocks, chip, defines, include, options)), prune)


def needless(
    source: PathName,
    args: Mapping[str, Any] | None = None,
    *,
    blocks: int | None = None,
    chip: PathName | Chip | None = None,
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    name: str | None = None,
    **options: Any,
) -> list[Needless]:
    """The synchronisation without which this run stays clean, the costliest first. Other arguments may need it.

    `source` is a path as for `load`, or assembly if it has a line break.
    """
    trial = trial_of(source, name, _inputs(args, blocks, chip, defines, include, options))
    whole = trial.run()
    if not whole.ok:
        codes = ", ".join(dict.fromkeys(error.code for error in whole.errors))
        raise InputError(f"the run is not clean as it is ({codes}); mend that first")
    return search(trial, whole, groups(trial))[0]


def _inputs(
    args: Mapping[str, Any] | None,
    blocks: int | None,
    chip: PathName | Chip | None,
    defines: Defines | None,
    include: Iterable[PathName] | PathName,
    options: Mapping[str, Any],
) -> Inputs:
    if isinstance(args, Mapping) and any(isinstance(value, DeviceArray) for value in args.values()):
        raise InputError("the kernel is run many times from the same start, so pass NumPy arrays, not a device's")
    return Inputs(args, blocks, None if chip is None else load_chip(chip), defines, path_list(include), options)


def trial_of(source: PathName, name: str | None, inputs: Inputs) -> Trial:
    if not isinstance(source, str | PathLike):
        raise InputError(f"this takes a kernel's text or its path, not a {type(source).__name__}")
    is_text = isinstance(source, str) and "\n" in source
    if not is_text and is_cpp(source):
        from .cpp import CppTrial

        return CppTrial(inputs, os.fspath(source), name)
    if name is not None:
        raise InputError("an assembly file has one kernel; only C++ files and operator projects take a name")
    how: dict[str, Any] = {"defines": inputs.defines, "include": inputs.include, "chip": inputs.chip}
    return AssemblyTrial(
        inputs, assemble(str(source), **how) if is_text else load(find_source(os.fspath(source)), **how)
    )
