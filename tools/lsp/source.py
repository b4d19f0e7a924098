"""One version of a file's text, and the way between the assembler's places in it and the protocol's.

Lines count from 0 here, as in the protocol. A column counts characters, without a byte order mark.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from ascemu.asm import mask_comments
from ascemu.isa import Columns

_BOM = "\ufeff"
_IN_COMMENT = "\0"
_LINE_END = r"\r\n|\r|\n"
HEAD = re.compile(r"\s*(?:[\w.]+\s*:\s*)*([\w.]*)")
"""A statement's labels, and as group 1 its mnemonic, directive or macro name."""


class Piece(NamedTuple):
    """What one line holds of a statement that backslashes continue."""

    line: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Source:
    file: str
    uri: str
    text: str
    version: int | None
    """None if the file is not open in the editor."""
    codec: PositionCodec

    @cached_property
    def path(self) -> str:
        """The same however the file is reached."""
        return os.path.realpath(self.file)

    @property
    def name(self) -> str:
        return os.path.basename(self.file)

    @cached_property
    def lines(self) -> list[str]:
        """Not `splitlines`, which also breaks at a form feed."""
        return re.split(_LINE_END, self.text.removeprefix(_BOM))

    @property
    def line_end(self) -> str:
        first = re.search(_LINE_END, self.text)
        return first[0] if first else "\n"

    @cached_property
    def _masked(self) -> list[str]:
        return mask_comments("\n".join(self.lines), _IN_COMMENT).split("\n")

    @cached_property
    def codes(self) -> list[str]:
        """The lines, with spaces for comments."""
        return [line.replace(_IN_COMMENT, " ") for line in self._masked]

    @cached_property
    def blocks(self) -> list[tuple[int, ...]]:
        """For each line, where each `.macro` and `.rept` around it starts, the outermost first."""
        around: tuple[int, ...] = ()
        found = []
        for line, code in enumerate(self.codes):
            head = HEAD.match(code)
            word = head[1].lower() if head else ""
            if word in (".macro", ".rept"):
                around = (*around, line)
            found.append(around)
            if word in (".endm", ".endr"):
                around = around[:-1]
        return found

    def follows_comment(self, line: int, column: int) -> bool:
        return self._masked[line][:column].endswith(_IN_COMMENT)

    def is_continued(self, line: int) -> bool:
        return self.codes[line].rstrip().endswith("\\") and line + 1 < len(self.lines)

    def pieces(self, first: int) -> Iterator[Piece]:
        """Of the statement that starts on a line. The assembler joins them with one space, and counts columns there."""
        for line in range(first, len(self.lines)):
            code = self.codes[line].rstrip()
            start = 0 if line == first else len(code) - len(code.lstrip())
            if not self.is_continued(line):
                yield Piece(line, start, len(code))
                return
            yield Piece(line, start, max(len(code[:-1].rstrip()), start))

    def statement_range(self, line: int, columns: Columns | None = None) -> types.Range:
        """For the assembler's columns in the statement that starts on a line; without them, for that line's code."""
        if columns is None:
            code = self.codes[line] if self.codes[line].strip() else self.lines[line]
            end = len(code.rstrip())
            return self.range(line, end - len(code.strip()), end)
        return types.Range(self._joined_position(line, columns[0]), self._joined_position(line, columns[1]))

    def _joined_position(self, first: int, column: int) -> types.Position:
        *earlier, last = self.pieces(first)
        for piece in earlier:
            if column <= piece.end - piece.start:
                return self.position(piece.line, piece.start + column)
            column -= piece.end - piece.start + 1
        return self.position(last.line, last.start + column)

    def range(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(self.position(line, start), self.position(line, end))

    def position(self, line: int, column: int) -> types.Position:
        return types.Position(line, self.codec.client_num_units(self._mark(line) + self.lines[line][:column]))

    def line_and_column(self, position: types.Position) -> tuple[int, int]:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        mark, text = self._mark(position.line), self.lines[position.line]
        found = self.codec.position_from_client_units([f"{mark}{text}\n"], types.Position(0, position.character))
        return position.line, min(max(found.character - len(mark), 0), len(text))

    def _mark(self, line: int) -> str:
        """A client that sends the byte order mark also counts it."""
        return _BOM if line == 0 and self.text.startswith(_BOM) else ""


class Span(NamedTuple):
    source: Source
    range: types.Range

    @property
    def location(self) -> types.Location:
        return types.Location(self.source.uri, self.range)

    def touches(self, source: Source, other: types.Range) -> bool:
        return source.path == self.source.path and self.range.start <= other.end and other.start <= self.range.end
