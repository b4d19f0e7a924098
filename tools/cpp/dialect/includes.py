"""The headers that a source file names, whichever branch of an #if names them."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..sources import INCLUDE
from .tokens import Tokens, directives

_INCLUDING = ("include", "include_next", "import", "embed")
_TESTING = ("__has_include", "__has_include_next")
_OUR_HEADERS = os.fsencode(INCLUDE).decode("latin-1")


class Header(NamedTuple):
    name: str | None
    """None if a macro gives it."""
    is_quoted: bool
    """Then the search starts beside the file that names it."""
    is_included: bool
    """Otherwise `__has_include` only asks for it."""


def headers_named(text: str) -> Iterator[Header]:
    for directive in directives(text):
        if not any(word in directive for word in _INCLUDING):  # most are not worth tokenizing
            continue
        tokens = Tokens(directive)
        if tokens[0] in _INCLUDING:
            yield _header(tokens, 1, is_included=True)
        for at in tokens.find(*_TESTING):
            if tokens[at + 1] == "(":
                yield _header(tokens, at + 2, is_included=False)
            elif tokens[0] == "define" and at > 1:  # under another name, whose uses we cannot follow
                yield Header(None, False, False)


def _header(tokens: Tokens, at: int, is_included: bool) -> Header:
    if tokens[at].startswith('"'):
        return Header(tokens[at][1:-1], True, is_included)
    if tokens[at] == "<" and not tokens.reads(0, "define"):  # in a macro, its parts may be parameters
        return Header(tokens.text[tokens.end(at) :].partition(">")[0], False, is_included)
    return Header(None, False, is_included)


def is_ours(tokens: Tokens, at: int) -> bool:
    """Whether a token of a preprocessed file comes from one of our headers."""
    return tokens.file(at).startswith(_OUR_HEADERS)
