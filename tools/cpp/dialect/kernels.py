"""The `__global__` functions of a preprocessed file."""

from collections.abc import Iterator
from typing import NamedTuple

from ascemu.isa import Architecture

from .kinds import FILE_DEFAULT, Kind, Stated, stated_kind
from .tokens import Tokens, is_word


class Function(NamedTuple):
    """A kernel that a file defines."""

    name: str
    kind: Kind
    parameters: tuple[str, ...]
    """Their names; empty for one that has none."""


def kernels_in(tokens: Tokens, default: Kind, arch: Architecture) -> Iterator[tuple[Function, Stated, int]]:
    """Each with how it gets its kind, which is `default` if nothing states one, and the brace that opens its body."""
    stated: dict[str, Stated] = {}  # by earlier declarations too
    for at in tokens.find("__global__"):
        opening = _parameters_opening(tokens, at)
        closing = tokens.partner(opening) if tokens[opening] else opening
        body = tokens.next(closing, "{", ";")
        if not tokens[body]:
            raise tokens.error(at, "__global__ must begin a function")
        name = tokens[name_before(tokens, opening)]
        is_definition = tokens[body] == "{"
        whole = range(tokens.previous(at, ";", "}") + 1, tokens.partner(body) if is_definition else body)
        kind = stated_kind(tokens, whole, arch) or stated.get(name)
        if kind := kind or stated_kind(tokens, tokens.find(FILE_DEFAULT), arch):
            stated[name] = kind
        if is_definition:
            kind = kind or Stated(default)
            yield Function(name, kind.kind, tuple(_parameter_names(tokens, opening + 1, closing))), kind, body


def schedule_modes(tokens: Tokens) -> dict[int | str, str]:
    """The argument of each `__schedmode__`: by the brace that opens its kernel's body, or else by the kernel's name."""
    modes: dict[int | str, str] = {}
    for at in tokens.find("__schedmode__"):
        opening = _parameters_opening(tokens, at)
        if tokens[at + 1] == "(" and tokens[opening]:
            body = tokens.next(tokens.partner(opening), "{", ";")
            key = body if tokens[body] == "{" else tokens[name_before(tokens, opening)]
            modes[key] = tokens.spelled(at + 1, tokens.partner(at + 1) + 1)
    return modes


def name_before(tokens: Tokens, past: int) -> int:
    """The token `k` of a `k` or `k<T, 2>` that ends before an index."""
    opening = tokens.angle_partner(past - 1) if tokens[past - 1] == ">" else None
    return (past if opening is None else opening) - 1


def _parameters_opening(tokens: Tokens, at: int) -> int:
    """The first bracket that belongs to no specifier, such as `__attribute__` or `__mix__`."""
    opening = tokens.next(at, "(")
    while tokens[opening] and tokens[opening - 1].startswith("__") and tokens[opening - 1].endswith("__"):
        opening = tokens.next(tokens.partner(opening), "(")
    return opening


def _parameter_names(tokens: Tokens, first: int, past: int) -> Iterator[str]:
    parameters: list[list[str]] = [[]]
    for token in _outermost(tokens, first, past):
        if token == ",":
            parameters.append([])
        elif is_word(token) or token in ("*", "&", "="):
            parameters[-1].append(token)
    for words in parameters:
        declared = words[: words.index("=")] if "=" in words else words
        if declared not in ([], ["void"]):
            yield declared[-1] if len(declared) > 1 and declared[-1].isidentifier() else ""


def _outermost(tokens: Tokens, at: int, past: int) -> Iterator[str]:
    """The tokens of a range that no brackets or template arguments enclose."""
    while at < past:
        if tokens[at] in ("(", "[", "{"):
            at = tokens.partner(at)
        elif tokens[at] == "<":
            at = tokens.angle_partner(at) or at
        else:
            yield tokens[at]
        at += 1
