"""All that can be told of a source, right or wrong: what an editor needs while the user types."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ascemu.isa import AssemblyError, Chip, Diagnostic, InputError, PathName, home_chip, load_chip, path_list

from .passes import Defines, Passes
from .references import Definition, find_definitions
from .source import as_path


class Vocabulary(NamedTuple):
    """The words that the assembler knows, besides the instructions."""

    directives: list[str]
    functions: list[str]
    constants: dict[str, int | float]
    caseless: frozenset[str]
    """The constants that may be written in any letter case."""


class Analysis:
    def __init__(self, passes: Passes, diagnostics: list[Diagnostic]) -> None:
        self._passes = passes
        self.diagnostics = diagnostics
        self.kernel = passes.kernel
        """As much as was built. With any diagnostic it lacks the wrong lines, and must not be run."""
        self.named_chip = passes.named_chip()
        self.is_complete = passes.symbols.complete
        """Whether assembly came to the end of the source, as it does not if a block is never closed."""

    @cached_property
    def symbols(self) -> list[Definition]:
        """Found on first use, so that `assemble` does not pay for them."""
        return find_definitions(self._passes.reader.bodies.values(), self._passes.expanded)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """It depends on the chip alone."""
        symbols = self._passes.symbols
        constants = symbols.constants
        caseless = frozenset(name for name in constants if symbols.predefined(name.swapcase()) is not None)
        return Vocabulary(self._passes.expanded.directives, symbols.functions, constants, caseless)


def analyse(
    text: str,
    *,
    file: str = "<text>",
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    chip: PathName | Chip | None = None,
    edited: Mapping[str, str] | None = None,
    fragment: bool = False,
) -> Analysis:
    """The arguments are those of `assemble`. A wrong source raises nothing; a wrong argument raises `InputError`.

    A `fragment` is meant to be included, so what its includer could put right, such as an unknown name, is no error.
    """
    if not isinstance(text, str):
        raise InputError(f"assemble takes the text of a source, not {type(text).__name__}; load takes a path")
    if not isinstance(defines or {}, Mapping):
        raise InputError(f"defines must be a dict from names to values, not {type(defines).__name__}")
    folders = [as_path(folder) for folder in path_list(include or ())]

    def attempt(chip: Chip) -> Analysis:
        passes = Passes(str(file), chip)
        passes.problems.is_fragment = fragment
        passes.kernel.chip = home_chip(chip)
        try:
            passes.run(text, defines or {}, folders, edited or {})
        except AssemblyError as error:
            return Analysis(passes, error.diagnostics)
        return Analysis(passes, [])

    analysis = attempt(load_chip(chip))
    if chip is None and (named := analysis.named_chip):
        analysis = attempt(named)
        analysis.kernel.chip = named
    return analysis
