"""Reads the head of a function's declaration. It knows no types, and goes by where the words stand."""

from collections.abc import Iterator
from typing import NamedTuple

from .tokens import Tokens

_QUALIFIERS = frozenset(("const", "volatile", "struct", "enum", "__restrict"))
_TYPES = frozenset(("int", "char", "short", "long", "unsigned", "signed", "double"))
"""Those that can follow another word of a type."""
_SPECIFIERS = ("decltype", "alignas", "requires")


class Parameter(NamedTuple):
    """Of a function or a template, as indices of tokens. Without a name, `name` is empty and lies where one would."""

    type: range
    name: range
    rest: range
    """Its array bounds and its default."""


def parameters(tokens: Tokens, opening: int, closing: int) -> list[Parameter]:
    """Those between two brackets."""
    if tokens.between(opening + 1, closing) in ([], ["void"]):
        return []
    commas = [at for at in _outermost(tokens, opening + 1, closing) if tokens[at] == ","]
    return [_parameter(tokens, at + 1, past) for at, past in zip([opening, *commas], [*commas, closing], strict=True)]


def _parameter(tokens: Tokens, first: int, past: int) -> Parameter:
    outer = list(_outermost(tokens, first, past))
    end = next((at for at in outer if tokens[at] == "=" or (tokens[at] == "[" and at > first)), past)
    words = [at for at in outer if at < end and tokens[at].isidentifier() and not _is_qualifier(tokens[at])]
    is_named = len(words) > 1 and tokens[words[-1] - 1] != "::" and tokens[words[-1]] not in _TYPES
    if is_named and not any(words[-1] < at < end and tokens[at] in ("*", "&", "<") for at in outer):
        return Parameter(range(first, words[-1]), range(words[-1], words[-1] + 1), range(words[-1] + 1, past))
    return Parameter(range(first, end), range(end, end), range(end, past))


def _outermost(tokens: Tokens, at: int, past: int) -> Iterator[int]:
    """The tokens of a range, with only the first of what brackets or template arguments enclose."""
    while at < past:
        yield at
        if tokens[at] in ("(", "[", "{"):
            at = tokens.partner(at)
        elif tokens[at] == "<" and (closing := tokens.angle_partner(at)) and closing < past:
            at = closing
        at += 1


def _is_qualifier(word: str) -> bool:
    return word in _QUALIFIERS or _is_reserved(word)


def _is_reserved(word: str) -> bool:
    return word.startswith("__") and word.endswith("__")


def parameters_opening(tokens: Tokens, at: int) -> int:
    """The first bracket that belongs to no specifier, such as `__attribute__` or `__mix__`, and to no type."""
    while tokens[at]:
        if tokens.reads(at, "operator", "(", ")"):
            at += 2
        elif tokens[at] == "<" and tokens[at - 1] != "operator":
            at = tokens.angle_partner(at) or at
        elif tokens[at] == "(":
            if not (_is_reserved(tokens[at - 1]) or tokens[at - 1] in _SPECIFIERS):
                break
            at = tokens.partner(at)
        at += 1
    return at


def name_before(tokens: Tokens, past: int) -> int:
    """The token `k` of a `k` or `k<T, 2>` that ends before an index."""
    opening = tokens.angle_partner(past - 1) if tokens[past - 1] == ">" else None
    return (past if opening is None else opening) - 1


def body_after(tokens: Tokens, closing: int) -> int:
    """The brace that opens a function's body, past any initialisers of members; or else the `;` that ends it."""
    at = tokens.next(closing, "{", ";", ":")
    if tokens[at] != ":":
        return at
    while tokens[at] in (":", ",") and tokens[at := tokens.next(at, "(", "{")]:
        at = tokens.partner(at) + 1
    return tokens.next(at, "{", ";")
