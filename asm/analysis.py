"""All that can be told of a source, right or wrong: what an editor needs while the user types."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike

from ascemu.isa import DEFAULT_CHIP, AssemblyError, Chip, Diagnostic, InputError, load_chip

from .passes import Defines, Passes
from .references import Definition, find_definitions
from .source import PathName, as_path


class Analysis:
    def __init__(self, passes: Passes, diagnostics: list[Diagnostic]) -> None:
        self._passes = passes
        self.diagnostics = diagnostics
        self.kernel = passes.kernel
        """As much as was built. With any diagnostic it lacks the wrong lines, and must not be run."""

    @cached_property
    def symbols(self) -> list[Definition]:
        """Found on first use, so that `assemble` does not pay for them."""
        return find_definitions(self._passes.reader.bodies.values(), self._passes.expanded)


def analyse(
    text: str,
    *,
    file: str = "<text>",
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    chip: PathName | Chip = DEFAULT_CHIP,
    edited: Mapping[str, str] | None = None,
) -> Analysis:
    """The arguments are those of `assemble`. A wrong source raises nothing; a wrong argument raises `InputError`."""
    if not isinstance(text, str):
        raise InputError(f"assemble takes the text of a source, not {type(text).__name__}; load takes a path")
    if not isinstance(defines or {}, Mapping):
        raise InputError(f"defines must be a dict from names to values, not {type(defines).__name__}")
    folders = [as_path(folder) for folder in ([include] if isinstance(include, str | PathLike) else include or ())]
    passes = Passes(str(file), load_chip(chip))
    try:
        passes.run(text, defines or {}, folders, edited or {})
    except AssemblyError as error:
        return Analysis(passes, error.diagnostics)
    return Analysis(passes, [])
