"""The parts of a statement as it stands in the editor. Unlike the parser, this takes one that is half typed."""

import re
from typing import NamedTuple

from .source import HEAD, Source

_STRING = re.compile(r'"(?:[^"\\]|\\.)*("|\\?$)')
_KEY = re.compile(r"\s*([\w.]+)\s*=(?!=)")


class Field(NamedTuple):
    """An operand as it was written, from one comma to the next."""

    start: int
    text: str

    @property
    def key(self) -> str:
        """Its name, if it is given by name."""
        named = _KEY.match(self.text)
        return named[1] if named else ""


class StatementText:
    """An offset counts characters in `code`, which is the statement's lines one after another."""

    def __init__(self, source: Source, line: int) -> None:
        while line and source.is_continued(line - 1):
            line -= 1
        self._starts: dict[int, int] = {}
        self.code = ""
        for piece in source.pieces(line):
            code = source.codes[piece.line]
            self._starts[piece.line] = len(self.code)
            self.code += code[: piece.end].ljust(len(code)) + " "
        head = HEAD.match(self.code)
        assert head
        self.word = head[1]
        """The mnemonic, directive or macro name."""
        self.word_start, self.word_end = head.span(1)
        self.fields = _fields(self.code, self.word_end)

    def offset(self, line: int, column: int) -> int:
        return self._starts[line] + column

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = max(line for line, start in self._starts.items() if start <= offset)
        return line, offset - self._starts[line]

    def field_at(self, offset: int) -> int | None:
        """Its index, or None ahead of the operands."""
        if offset <= self.word_end or not self.word:
            return None
        return max(sum(field.start <= offset for field in self.fields) - 1, 0)

    def string_at(self, offset: int) -> str | None:
        """What stands between the quotes."""
        for string in _STRING.finditer(self.code):
            if string.start() < offset <= string.start(1):
                return self.code[string.start() + 1 : string.start(1)]
        return None


def _fields(code: str, start: int) -> list[Field]:
    bare = _STRING.sub(lambda string: "_" * len(string[0]), code)
    end = len(bare)
    if bare[start:].lstrip().startswith("("):
        opening = bare.index("(", start)
        closing = _first_outside(bare, ")", opening + 1)
        if not bare[closing + 1 :].strip():  # the operands stand in parentheses, as in C
            start, end = opening + 1, closing
    fields = []
    while start <= end:
        comma = min(_first_outside(bare, ",", start), end)
        fields.append(Field(start, code[start:comma]))
        start = comma + 1
    return fields


def _first_outside(bare: str, sign: str, start: int) -> int:
    """Where the first such sign stands that is in no further parentheses, or else the end."""
    depth = 0
    for offset in range(start, len(bare)):
        if bare[offset] == sign and depth <= 0:
            return offset
        depth += (bare[offset] == "(") - (bare[offset] == ")")
    return len(bare)
