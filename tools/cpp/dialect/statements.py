"""The statements in the device functions of a file as the user wrote it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .declarations import body_after, parameters_opening
from .tokens import DialectError, Tokens

_NO_CODE = ("constexpr", "static", "static_assert", "using", "typedef", "const", "struct", "class", "enum")
_CONDITIONAL = re.compile(r"\s*#\s*(if|endif)")


class CallStatement(NamedTuple):
    """A statement with a call in it, which so has code unless the compiler has left it out."""

    line: int
    lines: range


class Body(NamedTuple):
    lines: range
    calls: list[CallStatement]


def device_bodies(text: str) -> list[Body]:
    tokens, bodies = Tokens(text), {}
    for at in tokens.find("__aicore__", "__global__"):
        with suppress(DialectError):  # the arms of an #if may each open a bracket
            opening = parameters_opening(tokens, at)
            if tokens[opening] and tokens[body := body_after(tokens, tokens.partner(opening))] == "{":
                bodies[body] = tokens.partner(body)
    lines, found = _line_numbers(tokens), []
    written = text.split("\n")
    for body, end in bodies.items():
        span = range(lines[body], lines[end] + 1)
        conditional = set(_under_an_if(written, span))
        found.append(Body(span, [it for it in _calls(tokens, lines, body, end) if it.line not in conditional]))
    return found


def _line_numbers(tokens: Tokens) -> list[int]:
    numbers, line, position = [], 1, 0
    for at in range(len(tokens)):
        line += tokens.text.count("\n", position, tokens.start(at))
        position = tokens.start(at)
        numbers.append(line)
    return numbers


def _under_an_if(written: list[str], span: range) -> Iterator[int]:
    """Those lines are mostly for another chip."""
    depth = 0
    for line in span:
        if found := _CONDITIONAL.match(written[line - 1]):
            depth += 1 if found[1] == "if" else -1
        if depth > 0:
            yield line


def _calls(tokens: Tokens, lines: list[int], body: int, end: int) -> Iterator[CallStatement]:
    first = at = body + 1
    while at < end:
        if tokens[at] in ("if", "for", "while", "switch") and tokens[opening := tokens.next(at, "(", "{")] == "(":
            first = at = tokens.partner(opening) + 1
        elif tokens[at] in ("{", "}", "else"):
            first = at = at + 1
        elif tokens[at] == ";":
            opening = tokens.next(first, "(", ";")
            # A name in capitals is a macro, which may stand for nothing.
            is_call = opening < at and tokens[opening - 1] != "sizeof" and not tokens[first].isupper()
            if is_call and opening > first and tokens[first] not in _NO_CODE:
                yield CallStatement(lines[opening], range(lines[first], lines[at] + 1))
            first = at = at + 1
        else:
            at = tokens.partner(at) + 1 if tokens[at] == "(" else at + 1
