"""Which lines of a C++ file each function, loop, branch and statement takes up.

It reads the text as the user wrote it, so it does not see a loop or a brace that a macro supplies.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from ..dialect.tokens import DialectError, Tokens

_LABELS = ("case", "default", "public", "private", "protected")
_CONTROLS = ("for", "while", "do", "if", "switch")
_SCOPES = ("class", "struct", "union", "namespace")
_NO_NAME = re.compile(r"__\w+__|alignas|decltype|noexcept")
"""These take brackets in a function's head too."""
_CONDITIONAL = re.compile(r"\s*#\s*(if|el|endif)")


class Shape(Enum):
    FUNCTION = auto()
    LOOP = auto()
    BRANCH = auto()
    SCOPE = auto()
    """A class or a namespace."""
    STATEMENT = auto()


class Span(NamedTuple):
    shape: Shape
    first: int
    last: int
    name: str = ""


class Outline:
    def __init__(self, text: str) -> None:
        self._tokens = tokens = Tokens(text)
        self._texts = text.split("\n")
        breaks = [match.start() for match in re.finditer("\n", text)]
        self._lines = [bisect_right(breaks, tokens.start(at)) + 1 for at in range(len(tokens))]
        """Of each token."""
        self._spans: list[Span] = []
        """Each comes after those within it."""
        self._holders: dict[int, list[Span]] = {}
        at = 0
        # Both sides of an #if are read, which can leave a bracket unmatched. The rest of the file then has no spans.
        with suppress(DialectError, RecursionError):
            while at < len(tokens):
                at = max(self._read(at), at + 1)

    def _holding(self, line: int, *shapes: Shape) -> list[Span]:
        """The innermost first."""
        if line not in self._holders:
            spans = (span for span in self._spans if span.first <= line <= span.last)
            self._holders[line] = sorted(spans, key=lambda span: (-span.first, span.last))
        return [span for span in self._holders[line] if span.shape in shapes]

    def function(self, line: int) -> Span | None:
        """For a destructor that the compiler has made up, it is the class."""
        return next(iter(self._holding(line, Shape.FUNCTION, Shape.SCOPE)), None)

    def functions(self, name: str) -> list[Span]:
        return [span for span in self._spans if span.shape is Shape.FUNCTION and span.name == name]

    def statement_start(self, line: int) -> int:
        return min((span.first for span in self._holding(line, Shape.STATEMENT)), default=line)

    def in_loop(self, line: int, other: int) -> bool:
        """Whether one loop holds two lines, within the function of the first."""
        function = self.function(line)
        loops = (span for span in self._holding(line, Shape.LOOP) if not function or span.first >= function.first)
        return any(loop.first <= other <= loop.last for loop in loops)

    def reach(self, line: int) -> Iterator[int]:
        """The lines that no core gets to without passing this one, from the start of its statement on.

        A comment or an empty line stands for the next line of code.
        """
        if (token := bisect_right(self._lines, line - 1)) == len(self._lines):
            return
        code = self._lines[token]
        bound = next(iter(self._holding(code, Shape.FUNCTION, Shape.LOOP, Shape.BRANCH)), None)
        if bound is None:
            return
        lines = range(min(line, self.statement_start(code)), self._end_of_conditional(line, bound.last) + 1)
        yield from (it for it in lines if self.function(it) == self.function(code))

    def _end_of_conditional(self, line: int, last: int) -> int:
        """The last line up to `last` that the preprocessor keeps only if it keeps this one."""
        depth = 0
        for number in range(line + 1, last + 1):
            if not (match := _CONDITIONAL.match(self._texts[number - 1])):
                continue
            if match[1] != "if" and depth == 0:
                return number
            depth += {"if": 1, "el": 0, "endif": -1}[match[1]]
        return last

    # Reading. Each method takes the first token of something, and gives the one past it.

    def _add(self, shape: Shape, first: int, past: int, name: str = "") -> int:
        self._spans.append(Span(shape, self._lines[first], self._lines[min(past, len(self._lines)) - 1], name))
        return past

    def _read(self, at: int) -> int:
        tokens, word = self._tokens, self._tokens[at]
        if word in ("", "}"):
            return at
        if word == "{":
            at += 1
            while tokens[at] not in ("", "}"):
                at = self._read(at)
            return at + 1
        if word == "__VEC_SCOPE__":
            return self._read(at + 1)
        if word in ("for", "while"):
            return self._add(Shape.LOOP, at, self._read(self._condition(at + 1)))
        if word == "do":
            return self._add(Shape.LOOP, at, tokens.next(self._read(at + 1), ";") + 1)
        if word in ("if", "switch"):
            past = self._add(Shape.BRANCH, at, self._read(self._condition(at + 1)))
            return self._add(Shape.BRANCH, past, self._read(past + 1)) if tokens[past] == "else" else past
        if word in ("case", "default"):
            past = tokens.next(at, ":") + 1
            while tokens[past] not in ("", "}", *_LABELS):
                past = self._read(past)
            return self._add(Shape.BRANCH, at, past)
        if word in _LABELS:
            return tokens.next(at, ":") + 1
        return self._statement(at)

    def _condition(self, at: int) -> int:
        """Also `constexpr (...)`, and a macro such as `ASCEND_IS_AIV`."""
        tokens = self._tokens
        if tokens[at].isidentifier():
            at += 1
        return tokens.partner(at) + 1 if tokens[at] == "(" else at

    def _statement(self, first: int) -> int:
        """Or a definition with a body."""
        tokens, at = self._tokens, first
        while tokens[at] not in ("", ";", "}", *_CONTROLS):
            if tokens[at] == "{" and not self._is_initializer(at):
                shape, name = self._head(first, at)
                return self._add(shape, first, self._read(at), name)
            at = tokens.partner(at) + 1 if tokens[at] in ("(", "[", "{") else at + 1
        return self._add(Shape.STATEMENT, first, at + 1 if tokens[at] == ";" else at)

    def _is_initializer(self, brace: int) -> bool:
        tokens = self._tokens
        if tokens[tokens.next(brace, ";", "}")] == ";":
            return False
        past = tokens.partner(brace) + 1
        return tokens[past] in (";", ",", ".", "{") and ";" not in tokens.between(brace, past)

    def _head(self, first: int, brace: int) -> tuple[Shape, str]:
        """What a body belongs to."""
        tokens, at, scope = self._tokens, first, ""
        while at < brace:
            if tokens[at] == "<":
                at = tokens.angle_partner(at) or at
            elif tokens.reads(at, "=", "["):
                return Shape.FUNCTION, tokens[at - 1]  # a lambda
            elif tokens[at] in _SCOPES and at + 1 < brace:
                scope = tokens[at + 1]
            elif tokens[at] == "(":
                name = tokens[(tokens.angle_partner(at - 1) or at) - 1 if tokens[at - 1] == ">" else at - 1]
                if not _NO_NAME.fullmatch(name):
                    return Shape.FUNCTION, f"~{name}" if tokens[at - 2] == "~" else name
                at = tokens.partner(at)
            at += 1
        return Shape.SCOPE, scope
