"""Explicit instantiations that fit two templates. The vendor's compiler takes the more special, and g++ neither.

    template <int N, class T> void f(T);   template <int N> void f(float);
    template void f<1>(float);      ->      a function that calls f<1> with a float

In a call g++ does choose, and without optimisation it keeps what it has instantiated.
"""

from collections.abc import Container
from functools import cache, partial

from .declarations import name_before, parameters, parameters_opening
from .edits import Edits
from .tokens import Tokens


def rewrite_instantiations(tokens: Tokens, edits: Edits, erased: Container[int]) -> None:
    heads_of = cache(partial(_head_sizes, tokens))
    for at in tokens.find("template"):
        if tokens[at - 1] not in (";", "{", "}") or tokens[at + 1] in ("<", "class", "struct"):
            continue
        opening = parameters_opening(tokens, at)
        if opening >= tokens.next(at, ";") or tokens[opening - 1] != ">":
            continue
        name, closing = name_before(tokens, opening), tokens.partner(opening)
        given, heads = len(parameters(tokens, name + 1, opening - 1)), heads_of(tokens[name])
        if tokens[name - 1] == "::" or given not in heads or given == max(heads):
            continue
        types = [
            tokens.spelled(it.type.start, it.type.stop, without=erased) for it in parameters(tokens, opening, closing)
        ]
        declared = ", ".join(f"{type} ascemu_{number}" for number, type in enumerate(types))
        passed = ", ".join(f"({type})ascemu_{number}" for number, type in enumerate(types))
        call = f"{tokens.spelled(name, opening, without=erased)}({passed});"
        edits.replace(at, closing + 1, f"[[gnu::used]] static void ascemu_instance{at}({declared}) {{ {call} }}")


def _head_sizes(tokens: Tokens, name: str) -> set[int]:
    """How many template parameters each function of a name has."""
    sizes = set()
    for at in tokens.find(name):
        head = tokens.previous(at, ";", "{", "}") + 1
        if tokens[at + 1] == "(" and tokens.reads(head, "template", "<") and (end := tokens.angle_partner(head + 1)):
            sizes.add(len(parameters(tokens, head + 1, end)))
    return sizes
