"""The names that the user gave to memory, read from the one line that allocates it."""

from collections.abc import Iterator
from contextlib import suppress

from .tokens import DialectError, Tokens


def buffer_names(line: str) -> list[str]:
    """`q` of `InitBuffer(q, ...)`, and `t` of `t = a.Alloc<...>()` or `LocalTensor<T> t(...)`, in the line's order.

    An array that is declared with `__ubuf__` counts too.
    """
    tokens = Tokens(line)
    starts = set()
    for at, token in enumerate(tokens):
        if token.endswith("InitBuffer") and tokens[at + 1] in ("(", "<"):
            first = tokens.next(at, "(") + 1
            starts.add(first + 2 if tokens.reads(first, "this", "->") else first)
        elif token == "Alloc" and tokens[sign := tokens.previous(at, "=", ";")] == "=":
            starts.add(sign - 1)
        elif token == "LocalTensor" and tokens[at + 1] == "<":
            starts.update(_constructed(tokens, at + 1))
        elif token == "[" and _declares_arrays(tokens, tokens.previous(at, ";", "{") + 1, at):
            starts.add(at - 1)
    return [name for at in sorted(starts) if (name := _dotted(tokens, at))]


def _declares_arrays(tokens: Tokens, first: int, past: int) -> bool:
    before = tokens.between(first, past)
    return "__ubuf__" in before and not {"=", "("} & set(before)


def _constructed(tokens: Tokens, angle: int) -> Iterator[int]:
    """The variables that give their constructors arguments, in a declaration whose type has a `<` at an index."""
    with suppress(DialectError):  # the type or the arguments may go on in the next line
        at = (tokens.angle_partner(angle) or len(tokens)) + 1
        while tokens[at].isidentifier() and tokens[at + 1] in ("(", "{"):
            yield at
            at = tokens.partner(at + 1) + 2


def allocation_name(line: str) -> str:
    """`x` of `aclrtMalloc((void**)&x, ...)`, or nothing."""
    tokens = Tokens(line)
    for call, token in enumerate(tokens):
        if "aclrtMalloc" in token and tokens[call + 1] == "(":
            for at in tokens.find("&"):
                if at > call and (name := _dotted(tokens, at + 2 if tokens[at + 1] == "(" else at + 1)):
                    return name.replace(".", "_")
    return ""


def _dotted(tokens: Tokens, at: int) -> str:
    """A variable with its members, such as `a.b`."""
    parts = []
    while tokens[at].isidentifier():
        parts.append(tokens[at])
        if tokens[at + 1] != ".":
            break
        at += 2
    return ".".join(parts)
