"""`__inout_pipe__(V)` and its kin, by which a library has the vendor's compiler order the calls of a function."""

from collections.abc import Iterator

from .declarations import body_after, name_before, parameters, parameters_opening
from .edits import Edits
from .tokens import Tokens

WITH_PIPES = ("__inout_pipe__", "__in_pipe__", "__out_pipe__")
WITHOUT_PIPES = ("__sync_alias__", "__check_sync_alias__")


def honour_pipe_marks(tokens: Tokens, edits: Edits) -> None:
    """All that such a function does bears the mark of automatic ordering, and so does a reference that it returns."""
    openings = {parameters_opening(tokens, at) for at in tokens.find(*WITH_PIPES, *WITHOUT_PIPES)}
    for opening in sorted({it for marked in openings if tokens[marked] for it in _definitions(tokens, marked)}):
        head = tokens.between(tokens.previous(opening, ";", "{", "}") + 1, opening)
        if "constexpr" in head:  # it cannot hold the mark, nor issue anything
            continue
        body = body_after(tokens, tokens.partner(opening))
        edits.insert_after(body, " ::ascemu::AutoSync ascemu_mark;")
        if _returns_reference(tokens, opening):
            for at in _returns(tokens, body):
                edits.insert_after(at, " ::ascemu::lend_reference(")
                edits.insert_before(tokens.next(at, ";"), ")")


def _definitions(tokens: Tokens, opening: int) -> Iterator[int]:
    """The brackets that open their parameters. A mark on a declaration holds for later definitions that read alike."""
    if tokens[body_after(tokens, tokens.partner(opening))] == "{":
        yield opening
        return
    name, types = _name(tokens, opening), _types(tokens, opening)
    for at in tokens.find(tokens[name]):
        other = at + opening - name
        if at <= name or tokens.between(at, other + 1) != tokens.between(name, opening + 1):
            continue
        if _types(tokens, other) == types and tokens[body_after(tokens, tokens.partner(other))] == "{":
            yield other


def _name(tokens: Tokens, opening: int) -> int:
    return next((at for at in (opening - 3, opening - 2) if tokens[at] == "operator"), name_before(tokens, opening))


def _types(tokens: Tokens, opening: int) -> list[list[str]]:
    inputs = parameters(tokens, opening, tokens.partner(opening))
    return [[tokens[at] for at in it.type if tokens[at] != "const"] for it in inputs]


def _returns_reference(tokens: Tokens, opening: int) -> bool:
    at = _name(tokens, opening)
    while tokens[at - 1] == "::":
        at = name_before(tokens, at - 1)
    return tokens[at - 1] == "&"


def _returns(tokens: Tokens, body: int) -> Iterator[int]:
    """Those of a value that has no statements inside it, as a lambda would."""
    for at in range(body, tokens.partner(body)):
        if tokens[at] == "return" and tokens[at + 1] != ";" and tokens[tokens.next(at, ";", "{")] == ";":
            yield at
