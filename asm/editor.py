"""Where the lines of a fix can go in assembly."""

from collections.abc import Mapping

from ascemu.isa import Editor, Outline

from .outline import AssemblyOutline


class AssemblyEditor(Editor):
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._outlines: dict[str, Outline] = {}

    def outline(self, file: str) -> Outline | None:
        if file not in self._outlines and file in self._sources:
            self._outlines[file] = AssemblyOutline(self._sources[file])
        return self._outlines.get(file)
