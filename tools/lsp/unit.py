"""A unit is an open file as it was assembled, with all that it includes."""

import os
from collections.abc import Collection, Mapping
from pathlib import PurePath

from pygls.uris import from_fs_path

from ascemu.asm import analyse
from ascemu.isa import Mark

from .settings import Settings
from .source import Source, Span


def is_fragment(source: Source) -> bool:
    return PurePath(source.file).suffix.lower() == ".inc"


class Unit:
    def __init__(self, main: Source, opened: Collection[Source], settings: Settings, earlier: "Unit | None") -> None:
        by_path = {source.path: source for source in (*opened, main)}
        self.main = main
        self.request = request = settings.request(main.file)
        self.analysis = analyse(
            main.text,
            file=main.file,
            defines=request.defines,
            include=request.include,
            chip=settings.chips[request.chip],
            edited={path: source.text for path, source in by_path.items()},
            fragment=is_fragment(main),
        )
        self.sources = {main.file: main}
        """By the names that the assembler's locations use."""
        for file, text in self.analysis.kernel.sources.items():
            path = os.path.realpath(file)
            self.sources[file] = by_path.get(path) or Source(file, from_fs_path(path) or "", text, None, main.codec)
        self.by_path = {source.path: source for source in self.sources.values()}
        self.last_complete: Unit = self if self.analysis.is_complete or not earlier else earlier.last_complete
        """It knows the names while a block or a comment that is being typed is not closed yet."""

    def span(self, mark: Mark) -> Span:
        source = self.sources[mark.location.file]
        return Span(source, source.statement_range(mark.location.line - 1, mark.columns))

    @property
    def has_closed_files(self) -> bool:
        return any(source.version is None for source in self.sources.values())

    def has_texts_of(self, other: "Unit") -> bool:
        return self._lines() == other._lines()

    def _lines(self) -> dict[str, list[str]]:
        return {path: source.lines for path, source in self.by_path.items()}


def assemble_all(
    opened: Mapping[str, Source], settings: Settings, earlier: Mapping[str, Unit], changed: Collection[str]
) -> dict[str, Unit]:
    """By URI, a unit for each open kernel, and for each open fragment that no other unit includes.

    `changed` has the paths of the files that `earlier` may be wrong about.
    """
    units: dict[str, Unit] = {}
    for source in sorted(opened.values(), key=is_fragment):
        if is_fragment(source) and any(source.path in unit.by_path for unit in units.values()):
            continue
        unit = earlier.get(source.uri)
        if not unit or any(path in unit.by_path for path in changed):
            unit = Unit(source, opened.values(), settings, unit)
        units[source.uri] = unit
    return units
