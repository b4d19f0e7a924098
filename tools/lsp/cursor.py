"""What stands at a position in an open file, and which name it means."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types

from ascemu.asm import Definition
from ascemu.isa import Instruction, Mark

from .moves import follow
from .source import Source, Span
from .statement import StatementText
from .unit import Unit


class Local(NamedTuple):
    """A macro's parameter or a `.rept` counter."""

    kind: str
    at: Span


class Cursor:
    """`now` has the files as they are, by their paths."""

    def __init__(self, unit: Unit, source: Source, position: types.Position, now: Mapping[str, Source]) -> None:
        self.unit, self.source, self._now = unit, source, now
        self.known = unit.last_complete
        self.arch = unit.analysis.kernel.arch
        self.vocabulary = unit.analysis.vocabulary
        self.line, self.column = source.line_and_column(position)
        self.statement = StatementText(source, self.line)
        self.offset = self.statement.offset(self.line, self.column)
        self.field = self.statement.field_at(self.offset)
        self.string = self.statement.string_at(self.offset)
        self.is_in_comment = source.follows_comment(self.line, self.column)
        code = source.codes[self.line]
        self.start = self.column - len(re.split(r"[^\w.]", code[: self.column])[-1])
        self.end = self.column + len(re.split(r"[^\w.]", code[self.column :])[0])
        self.word = code[self.start : self.end] if self.string is None else ""
        self.is_on_head = self.statement.word_start <= self.offset <= self.statement.word_end
        self.is_on_key = bool(self.word and re.match(r"\s*=(?!=)", code[self.end :]))
        self.is_on_function = self.field is not None and code[self.end :].lstrip().startswith("(")

    @cached_property
    def instruction(self) -> Instruction | None:
        parts = self.statement.word.lower().split(".")
        mnemonics = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
        return next(filter(None, map(self.arch.instructions.get, mnemonics)), None)

    @cached_property
    def macro(self) -> Definition | None:
        """The one that the statement calls."""
        name = self.statement.word.partition(".")[0].lower()
        return next((macro for macro in self.definitions("macro") if macro.name.lower() == name), None)

    @cached_property
    def locals(self) -> dict[str, Local]:
        found: dict[str, Local] = {}
        for line in self.source.blocks[self.line]:
            found.update(_locals(self.source, line))
        return found

    def definitions(self, *kinds: str) -> list[Definition]:
        return [definition for definition in self.known.analysis.symbols if definition.kind in kinds]

    def symbols(self) -> list[Definition]:
        return [definition for definition in self.known.analysis.symbols if definition.kind not in ("label", "macro")]

    def labels(self) -> list[Definition]:
        """Without those that are local to another macro or `.rept`. The nearest come first."""
        around = self.source.blocks[self.line]

        def is_visible(label: Definition) -> bool:
            if not (span := self.span(label.at)):
                return False
            blocks = span.source.blocks[span.range.start.line]
            return not blocks or (span.source.path == self.source.path and blocks[-1] in around)

        labels = filter(is_visible, self.definitions("label"))
        return sorted(labels, key=lambda label: abs(label.at.location.line - 1 - self.line))

    def span(self, mark: Mark) -> Span | None:
        """Where a mark of a definition stands now."""
        return follow(self.known.span(mark), self._now)

    def declaration(self, definition: Definition) -> Mark:
        """For a name that a macro declares, that is the argument of the call."""
        if definition.at.columns:
            return definition.at
        for at in reversed(definition.at.location.chain):
            if name := re.search(rf"(?<![\w.]){re.escape(definition.name)}(?![\w.])", at.text):
                return Mark(at, "", name.span())
        return definition.at

    def meaning(self) -> Local | Definition | None:
        """Of the word under the cursor, if the source defines it."""
        if not self.word or self.is_on_function:
            return None
        if self.is_on_head:
            return None if self.instruction else self.locals.get(self.word.partition(".")[0]) or self.macro
        if self.is_on_key:
            return self.locals.get(self.word) if self.statement.word.lower() == ".macro" else None
        if self.word in self.locals:
            return self.locals[self.word]
        # Only the assembler can tell a label from a symbol of the same name. But it skips lines with syntax errors.
        namesakes = [it for it in self.known.analysis.symbols if self.word.startswith(it.name)]
        exact = (it for it in namesakes if any(map(self._is_at, [it.at, *it.uses])))
        likely = (it for it in [*self.symbols(), *self.labels(), *self.definitions("macro")] if it.name == self.word)
        return next(exact, None) or next(likely, None)

    def _is_at(self, mark: Mark) -> bool:
        span = self.span(mark) if mark.columns else None
        return bool(span and span.touches(self.source, self.source.range(self.line, self.column, self.column)))


def _locals(source: Source, line: int) -> Iterator[tuple[str, Local]]:
    """Those that the heading of a `.macro` or a `.rept` brings in."""
    heading = StatementText(source, line)
    first, *rest = heading.fields
    is_macro = heading.word.lower() == ".macro"
    # A macro's own name shares the first field with its suffixes and its first parameter.
    names = list(re.finditer(r"\w+", first.text.partition("=")[0]))[1:] if is_macro else []
    found = [(name[0], first.start + name.start()) for name in names]
    for field in rest:
        if name := re.search(r"\w+", field.text):
            found.append((name[0], field.start + name.start()))
    kind = "macro parameter" if is_macro else "counter of .rept"
    for word, offset in found:
        row, column = heading.line_and_column(offset)
        yield word, Local(kind, Span(source, source.range(row, column, column + len(word))))
