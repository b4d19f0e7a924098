"""The rewrites that only SIMT code needs."""

from ascemu.isa import Architecture, Space

from .declarations import name_before, parameters_opening
from .edits import Edits
from .includes import is_ours
from .tokens import Tokens, is_word
from .ub_pointers import follow_pointers

_BOUNDS = "__launch_bounds__"
_ENDS = (";", "{", "}")
_ATOMICS = [
    spelling
    for name in ("Add", "Sub", "Exch", "Max", "Min", "And", "Or", "Xor", "Inc", "Dec", "CAS")
    for spelling in (f"atomic{name}", f"asc_atomic_{name.lower()}", f"Atomic{name.capitalize()}")
]


def rewrite_threads(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    _bounds(tokens, edits)
    _variables(tokens, edits, arch)
    if any(not is_ours(tokens, at) for at in tokens.find("threadIdx", "GetThreadIdx", "this_thread_block")):
        _assignments(tokens, edits)
        follow_pointers(tokens, edits, _ATOMICS, lambda at: not is_ours(tokens, at))
        _library_calls(tokens, edits)
        _unheeded_atomics(tokens, edits)
    for at in tokens.find("threadIdx"):
        if tokens[at + 1] == "." and tokens[at - 1] not in ("::", ".", "->") and not is_ours(tokens, at):
            edits.replace(at, at + 1, "::ascemu::simt::thread_index()")


def _bounds(tokens: Tokens, edits: Edits) -> None:
    """A function tells the runtime its bound, which may stand on an earlier declaration."""
    for at in tokens.find(_BOUNDS):
        if tokens[at + 1] != "(":
            continue
        closing = tokens.partner(at + 1)
        edits.replace(at, closing + 1, "")
        opening = parameters_opening(tokens, closing + 1)
        if not tokens[opening]:
            raise tokens.error(at, f"{_BOUNDS} belongs before the name of a function")
        bodies = [tokens.next(tokens.partner(opening), "{", ";")]
        if tokens[bodies[0]] == ";":
            uses = [it for it in tokens.find(tokens[name_before(tokens, opening)]) if tokens[it + 1] == "("]
            bodies = [tokens.partner(it + 1) + 1 for it in uses]
        for body in bodies:
            if tokens[body] == "{":
                edits.insert_after(body, f" ::ascemu::simt::allow({tokens.spelled(at + 2, closing)});")


def _variables(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """`__ubuf__ T a;` takes a piece of UB, as an array does."""
    for at in tokens.find("__ubuf__"):
        first, end = tokens.run_start(at, "static", "volatile"), tokens.next(at, ";", "(", ")", "*", "&", "[", "=", "{")
        if tokens[first - 1] in _ENDS and tokens[end] == ";" and end > at + 2 and tokens[end - 1].isidentifier():
            if "," in tokens.between(at, end) and "<" not in tokens.between(at, end):
                raise tokens.error(at, "declare each variable in UB by itself")
            type = tokens.spelled(at + 1, end - 1)
            if "volatile" in tokens.between(first, at):
                type = f"volatile {type}"
            address = f'::ascemu::reserve("__ubuf__", sizeof({type}), {arch.alignment[Space.UB]})'
            edits.replace(first, end, f"static auto& {tokens[end - 1]} = *reinterpret_cast<{type}*>({address})")


def _assignments(tokens: Tokens, edits: Edits) -> None:
    """`p[i] = f(x);` becomes `p[i] = held(f(x));`, which thread_calls.h explains. So with `*p` and `p->m`."""
    for at in tokens.find("="):
        first = tokens.previous(at, *_ENDS) + 1
        target, end = tokens.between(first, at), tokens.next(at, *_ENDS)
        is_through_pointer = tokens[at - 1] == "]" or target[:1] == ["*"] or "->" in target
        is_plain = tokens[at + 1] != "=" and (is_word(tokens[at - 1]) or tokens[at - 1] in ("]", ")"))
        if not (is_through_pointer and is_plain and tokens[end] == ";" and end > at + 2) or "auto" in target:
            continue
        is_declaration = is_word(target[0]) and target[0] != "else" and (is_word(target[1]) or target[1] in ("::", "<"))
        if not is_declaration and _is_one_expression(tokens, at + 1, end) and not is_ours(tokens, at):
            edits.insert_after(at, " ::ascemu::simt::held(")
            edits.insert_before(end, ")")


def _is_one_expression(tokens: Tokens, at: int, end: int) -> bool:
    """Its brackets match, and no comma parts it. One among template arguments is taken to."""
    while at < end and tokens[at] not in (")", "]", ","):
        at = tokens.partner(at) + 1 if tokens[at] in ("(", "[") else at + 1
    return at == end


def _unheeded_atomics(tokens: Tokens, edits: Edits) -> None:
    """An atomic that is a statement by itself tells its thread nothing, and so is no poll."""
    for at in tokens.find(*_ATOMICS):
        first = tokens.run_start(at, "::", "AscendC", "Simt")
        is_governed = tokens[first - 1] == ")" and tokens[tokens.partner(first - 1) - 1] in ("if", "for", "while")
        if (is_governed or tokens[first - 1] in (*_ENDS, "else")) and tokens[at + 1] == "(":
            closing = tokens.partner(at + 1)
            if tokens[closing + 1] == ";" and not is_ours(tokens, at):
                edits.insert_after(closing, ", ::ascemu::simt::unheeded()")


def _library_calls(tokens: Tokens, edits: Edits) -> None:
    """Some of the C library's functions would not do for a thread. `sincospif` shows that ours are there."""
    maths = ("sincosf", "modff", "frexpf", "remquof") if tokens.find("sincospif") else ()
    for at in tokens.find("clock", *maths):
        is_call = tokens[at + 1] == "(" and (tokens[at - 1] == "return" or not is_word(tokens[at - 1]))
        if is_call and tokens[at - 1] not in ("::", ".", "->") and not is_ours(tokens, at):
            edits.replace(at, at + 1, f"::ascemu::simt::{tokens[at]}")
