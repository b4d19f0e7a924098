"""C++ text as tokens. It reads both what the user wrote and what the preprocessor made of it.

A token is a word, a number, a literal or a sign, and is known by its index. Comments and directives lie between tokens;
`directives` reads the latter. Each `>` is a token of its own, so that template arguments can be matched. In
preprocessed text, line marks (`# 12 "file"`) say where each line came from, and system headers are passed over unread.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

NESTING_LIMIT = 256
"""Of the brackets inside a pair that is matched."""

# What is left open ends with its line or with the text, so that every pattern matches without going back.
_COMMENT = r"//(?:[^\\\n]|\\.?)*|/\*.*?(?:\*/|\Z)"
_QUOTED = r""""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
_RAW = r'(?:u8|[uUL])?R"(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
_NUMBER = r"\d(?:[eEpP][+-]|'\w|[\w.])*"
_DIRECTIVE = rf"""\#(?:[^\n\\/"']+|\\.?|{_QUOTED}|{_COMMENT}|/)*"""
_GAP = rf"\s*(?:(?:{_DIRECTIVE}|{_COMMENT}|\\\n)\s*)*"
_TOKEN = re.compile(rf"({_GAP}([(),;]|{_RAW}|[^\W\d]\w*|{_NUMBER}|{_QUOTED}|::|->|<<<?|[=!<]=|\S|\Z))", re.DOTALL)
_FOUND_DIRECTIVE = re.compile(rf"""(?=[#/"'R\d])(?:({_DIRECTIVE})|{_COMMENT}|{_RAW}|{_NUMBER}|{_QUOTED})""", re.DOTALL)
_LINE_MARK = re.compile(r'\n# (\d+) "(.*)"([ \d]*)(?=\n|\Z)')
_ESCAPE = re.compile(r"\\(.)")

_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")


class DialectError(Exception):
    def __init__(self, message: str, file: str, line: int) -> None:
        super().__init__(message)
        self.file, self.line = file, line


class LineMark(NamedTuple):
    end: int
    """Its position in the text."""
    file: str
    line: int
    """Of the line after it."""
    is_system: bool
    is_entry: bool
    """Whether an #include has just opened the file."""


def line_marks(text: str) -> list[LineMark]:
    marks = []
    for match in _LINE_MARK.finditer("\n" + text):
        file = _ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else escape[1], match[2])
        marks.append(LineMark(match.end() - 1, file, int(match[1]), "3" in match[3], "1" in match[3]))
    return marks


def directives(text: str) -> Iterator[str]:
    """The text of each, as `Tokens` can read it: with spaces for `#` and `##` outside quotes."""
    for match in _FOUND_DIRECTIVE.finditer(text):
        if match[1]:
            pieces = match[1].replace("\\\n", "").split('"')
            pieces[::2] = [piece.replace("#", " ") for piece in pieces[::2]]
            yield '"'.join(pieces)


def is_word(token: str) -> bool:
    """A name, a keyword or a number."""
    return token.isidentifier() or token[:1].isdigit()


class Tokens:
    """Indexing gives a token's text, or "" beyond either end. A range is `first` up to but without `past`."""

    def __init__(self, text: str, is_preprocessed: bool = False) -> None:
        self.text = text
        self.marks = line_marks(text) if is_preprocessed else []
        # Two flat lists, since a unit can have a million tokens and a record for each would triple the time.
        self._texts: list[str] = []
        self._ends: list[int] = []
        for start, end in self._stretches():
            found = _TOKEN.findall(text, start, end)
            while found and not found[-1][1]:  # the gap at the end
                found.pop()
            self._texts += [match[1] for match in found]
            self._ends += list(accumulate([len(match[0]) for match in found], initial=start))[1:]

    def _stretches(self) -> Iterator[tuple[int, int]]:
        """The parts of the text that are no system header."""
        start, is_system = 0, False
        for mark in self.marks:
            if mark.is_system and not is_system:
                yield start, mark.end
            elif is_system:
                start = mark.end
            is_system = mark.is_system
        if not is_system:
            yield start, len(self.text)

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __getitem__(self, at: int) -> str:
        return self._texts[at] if 0 <= at < len(self._texts) else ""

    def between(self, first: int, past: int) -> list[str]:
        return self._texts[max(first, 0) : max(past, 0)]

    def spelled(self, first: int, past: int, without: Container[int] = (), renamed: Mapping[str, str] = {}) -> str:
        """A range on one line, with a space where its text has any gap."""
        parts = []
        for at in range(first, past):
            if at > first and self.start(at) > self.end(at - 1):
                parts.append(" ")
            if at not in without:
                parts.append(self[at] if self[at - 1] in ("::", ".", "->") else renamed.get(self[at], self[at]))
        return "".join(parts)

    # Positions

    def start(self, at: int) -> int:
        return self._ends[at] - len(self._texts[at])

    def end(self, at: int) -> int:
        return self._ends[at]

    def first_after(self, position: int) -> int:
        """The first token that ends past a position in the text."""
        return bisect_right(self._ends, position)

    def place(self, at: int) -> tuple[str, int]:
        """The file and line. The file is empty if no line mark names one."""
        position = self.start(at)
        if mark := self._mark_before(at):
            return mark.file, mark.line + self.text.count("\n", mark.end, position) - 1
        return "", self.text.count("\n", 0, position) + 1

    def file(self, at: int) -> str:
        """As `place` gives it, without the cost of counting lines."""
        return mark.file if (mark := self._mark_before(at)) else ""

    def _mark_before(self, at: int) -> LineMark | None:
        count = bisect_right(self.marks, self.start(at), key=lambda mark: mark.end)
        return self.marks[count - 1] if count else None

    def error(self, at: int, message: str) -> DialectError:
        return DialectError(message, *self.place(at))

    # Searching

    @cached_property
    def uses(self) -> dict[str, list[int]]:
        """Where each distinct token stands."""
        found = defaultdict(list)
        for at, token in enumerate(self._texts):
            found[token].append(at)
        return dict(found)

    def find(self, *wanted: str) -> list[int]:
        return sorted(at for token in wanted for at in self.uses.get(token, ()))

    def reads(self, at: int, *expected: str) -> bool:
        """Whether just these tokens stand from an index on."""
        return tuple(self.between(at, at + len(expected))) == expected

    def next(self, at: int, *wanted: str) -> int:
        """The first of some tokens at or after an index, or the end."""
        while at < len(self) and self[at] not in wanted:
            at += 1
        return at

    def previous(self, at: int, *wanted: str) -> int:
        """The last of some tokens before an index, or -1."""
        at -= 1
        while at >= 0 and self[at] not in wanted:
            at -= 1
        return at

    def run_start(self, at: int, *allowed: str) -> int:
        """Where the run of some tokens that ends before an index starts."""
        while self[at - 1] in allowed:
            at -= 1
        return at

    # Brackets

    def partner(self, at: int) -> int:
        """The bracket that closes or opens the one at an index. Whether their shapes agree is left to g++."""
        is_opening = self[at] in _OPENING
        deeper, shallower = (_OPENING, _CLOSING) if is_opening else (_CLOSING, _OPENING)
        depth = 0
        for other in range(at, len(self)) if is_opening else range(at, -1, -1):
            if self._texts[other] in deeper:
                depth += 1
                if depth > NESTING_LIMIT:
                    raise self.error(other, f"brackets may nest at most {NESTING_LIMIT} deep")
            elif self._texts[other] in shallower:
                depth -= 1
                if depth == 0:
                    return other
        raise self.error(at, f"this {self[at]!r} is never {'closed' if is_opening else 'opened'}")

    def angle_partner(self, at: int) -> int | None:
        """The same for the `<` or `>` of template arguments. None if it has none, and so is a comparison."""
        step, inner, outer = (1, _OPENING, _CLOSING) if self[at] == "<" else (-1, _CLOSING, _OPENING)
        deeper, depth = self[at], 0
        while self[at] not in ("", ";") and self[at] not in outer:
            if self[at] in inner:
                at = self.partner(at)
            elif self[at] in ("<", ">"):
                depth += 1 if self[at] == deeper else -1
                if depth > NESTING_LIMIT:
                    raise self.error(at, f"template arguments may nest at most {NESTING_LIMIT} deep")
                if depth == 0:
                    return at
            at += step
        return None
