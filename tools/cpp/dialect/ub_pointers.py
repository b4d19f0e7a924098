"""Lets the runtime see which pointer a thread's access to UB goes through, since the hooks see only its address."""

from collections.abc import Callable, Container, Iterator

from .edits import Edits
from .tokens import Tokens, is_word

_QUALIFIERS = ("const", "volatile", "restrict", "__restrict", "__restrict__")
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


def follow_pointers(tokens: Tokens, edits: Edits, atomics: Container[str], is_wanted: Callable[[int], bool]) -> None:
    """For a name `p` that is declared with `__ubuf__`: `p[i]`, `*(p + i)`, and an atomic on `p + i` or `&p[i]`."""
    names = (found for at in tokens.find("__ubuf__") if (found := _declared(tokens, at)) and is_wanted(at))
    for at in sorted({use for it in names for use in _uses(tokens, it)}):
        name, is_addressed = tokens[at], tokens[at - 1] == "&" and tokens[at - 2] != "&"
        opening = at - 1 - is_addressed
        is_in_atomic = tokens[opening] == "(" and tokens[opening - 1] in atomics
        if tokens[at + 1] == "+":
            if not is_addressed and (is_in_atomic or tokens.reads(at - 2, "*", "(")):
                edits.insert_after(opening, f"::ascemu::simt::through({name}, ")
                edits.insert_before(_end_of(tokens, at, ","), ")")
        elif is_in_atomic or not is_addressed:  # an address alone may lie anywhere
            closing = _end_of(tokens, at + 2, ",")
            if tokens[closing] == "]" and tokens[at + 2] not in ("]", "{"):
                edits.insert_after(at + 1, f"::ascemu::simt::index_of({name}, ")
                edits.insert_before(closing, ")")


def _declared(tokens: Tokens, at: int) -> int | None:
    """The name in `__ubuf__ T* p` or `__ubuf__ T a[n]`."""
    end = at + 1
    while is_word(tokens[end]) or tokens[end] in ("::", "*", "&", "<"):
        end = (tokens.angle_partner(end) or end) + 1 if tokens[end] == "<" else end + 1
    is_named = end > at + 2 and tokens[end - 1].isidentifier() and tokens[end - 1] not in _QUALIFIERS
    is_pointer = "*" in tokens.between(at, end) and tokens[end] in (",", ")", ";", "=")
    is_array = tokens[end] == "[" and tokens[end - 2] not in ("::", *_QUALIFIERS)
    return end - 1 if is_named and (is_pointer or is_array) else None


def _uses(tokens: Tokens, name: int) -> Iterator[int]:
    """Those within its scope that are indexed or added to."""
    first, past = name, _end_of(tokens, name)
    if tokens[past] == ")":  # a parameter
        first = tokens.next(past, "{", ";")
        past = tokens.partner(first) if tokens[first] == "{" else first
    for at in range(first + 1, past):
        if tokens[at] == tokens[name] and tokens[at + 1] in ("[", "+") and not tokens.reads(at + 1, "+", "+"):
            before = tokens[at - 1]
            if before in ("return", "else") or not (is_word(before) or before in (".", "->", "::")):
                yield at


def _end_of(tokens: Tokens, at: int, *ends: str) -> int:
    """The bracket that closes the one around an index, or the first of some tokens at its depth."""
    while tokens[at] not in ("", *_CLOSING, *ends):
        at = tokens.partner(at) + 1 if tokens[at] in _OPENING else at + 1
    return at
