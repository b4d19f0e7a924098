"""Go to definition, and find references."""

import os

from lsprotocol import types
from pygls.uris import from_fs_path

from ascemu.asm import Definition

from .cursor import Cursor, Local


def definition(cursor: Cursor) -> types.Location | None:
    if cursor.string is not None and cursor.statement.word.lower() == ".include":
        return _included(cursor, cursor.string)
    meaning = cursor.meaning()
    if isinstance(meaning, Local):
        return meaning.at.location
    span = cursor.span(cursor.declaration(meaning)) if meaning else None
    return span.location if span else None


def references(cursor: Cursor, with_declaration: bool) -> list[types.Location]:
    meaning = cursor.meaning()
    if not isinstance(meaning, Definition):
        return []
    declared = cursor.span(cursor.declaration(meaning))
    spans = [span for span in map(cursor.span, meaning.uses) if span != declared]
    if with_declaration:
        spans.insert(0, declared)
    return [span.location for span in spans if span]


def _included(cursor: Cursor, name: str) -> types.Location | None:
    """It is looked for as the assembler would, so that this also works in an `.if` that is not taken."""
    for folder in (os.path.dirname(cursor.source.file), *cursor.unit.request.include):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and (uri := from_fs_path(os.path.realpath(path))):
            start = types.Position(0, 0)
            return types.Location(uri, types.Range(start, start))
    return None
