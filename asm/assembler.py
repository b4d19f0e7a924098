"""A kernel from a source that must be right."""

import os
from collections.abc import Iterable, Mapping

from ascemu.isa import AssemblyError, Chip, InputError, Kernel, PathName

from .analysis import analyse
from .passes import Defines
from .problems import Problem, Problems
from .source import as_path, read_text


def assemble(
    text: str,
    *,
    file: str = "<text>",
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    chip: PathName | Chip | None = None,
    edited: Mapping[str, str] | None = None,
) -> Kernel:
    """Assemble a source, or raise `AssemblyError` with all that is wrong in it.

    `defines` override the source's constants, `include` lists folders for `.include`, and `chip` gives the
    instructions and the memories in place of the source's `.chip`. `edited` has unsaved texts for files, by their real
    paths or their names in `Kernel.sources`.
    """
    analysis = analyse(text, file=file, defines=defines, include=include, chip=chip, edited=edited)
    if analysis.diagnostics:
        raise AssemblyError(analysis.diagnostics)
    return analysis.kernel


def load(
    path: PathName,
    *,
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    chip: PathName | Chip | None = None,
) -> Kernel:
    """Assemble a file, in any encoding and with any line ending that editors save."""
    if isinstance(path, str) and "\n" in path and not os.path.exists(path):
        raise InputError("load takes a path; assemble takes the text of a source")
    found = as_path(path)
    try:
        text = read_text(found, pipes=True)
    except InputError as error:
        Problems().stop(Problem(str(error)), None)
    return assemble(text, file=os.path.expanduser(path), defines=defines, include=include, chip=chip)
