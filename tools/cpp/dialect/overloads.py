"""Functions that differ only in the address space of a pointer, and so would clash once that is erased.

The last keeps its name, and passes a call on to another by where the pointer points. That tells GM, UB and the rest
apart, but not the cube's memories from each other.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from .declarations import Parameter, body_after, parameters
from .edits import Edits
from .tokens import Tokens

_TESTS = {"__gm__": "::ascemu::is_gm({0})", "__ubuf__": "::ascemu::is_ub({0})"}
_ELSEWHERE = "!::ascemu::is_gm({0}) && !::ascemu::is_ub({0})"


class _Overload(NamedTuple):
    head: int
    name: int
    inputs: list[Parameter]
    body: int


def merge_overloads(tokens: Tokens, edits: Edits, spaces: Collection[str]) -> None:
    for *others, last in _clashes(tokens, spaces):
        tests = _tests(tokens, [*others, last], spaces)
        if len(set(tests)) < len(tests) or not all(it.name for it in last.inputs):
            continue  # g++ names the two
        arguments = ", ".join(tokens[it.name.start] for it in last.inputs)
        for overload, test in zip(others, tests, strict=False):
            name = f"{tokens[overload.name]}_ascemu{overload.name}"
            edits.replace(overload.name, overload.name + 1, name)
            edits.insert_after(last.body, f" if ({test}) return {name}{_template_names(tokens, last)}({arguments});")


def _clashes(tokens: Tokens, spaces: Collection[str]) -> Iterator[list[_Overload]]:
    """Definitions in one scope that read the same without address spaces and the names of parameters."""
    alike: dict[object, list[_Overload]] = defaultdict(list)
    openings = {tokens.previous(at, "(", ")", ";", "{") for at in tokens.find(*spaces)}
    scopes = [-1]
    for at in sorted({*tokens.find("{", "}"), *openings}):
        if tokens[at] == "{":
            scopes.append(at)
        elif tokens[at] == "}":
            scopes = scopes[:-1] or [-1]
        elif tokens[at] == "(" and tokens[at - 1].isidentifier() and tokens[at - 2] != "::":
            closing = tokens.partner(at)
            if tokens[closing + 1] not in ("{", "const") or tokens[body := body_after(tokens, closing)] != "{":
                continue
            head, inputs = tokens.previous(at, ";", "{", "}", ":") + 1, parameters(tokens, at, closing)
            spans = range(head, at), *(it.type for it in inputs), range(closing, body)
            words = tuple(tuple(tokens[each] for each in span if tokens[each] not in spaces) for span in spans)
            if len(words[0]) > 1:  # it has a result, unlike an `if` or a `for`
                alike[scopes[-1], words].append(_Overload(head, at - 1, inputs, body))
    return (group for group in alike.values() if len(group) > 1)


def _tests(tokens: Tokens, group: list[_Overload], spaces: Collection[str]) -> list[str]:
    """For each overload: whether the arguments of the last are meant for it."""
    tests: list[list[str]] = [[] for _ in group]
    for alike in zip(*(overload.inputs for overload in group), strict=True):
        named = [next((tokens[at] for at in it.type if tokens[at] in spaces), "") for it in alike]
        if len(set(named)) > 1:
            for own, space in zip(tests, named, strict=True):
                own.append(_TESTS.get(space, _ELSEWHERE).format(tokens[alike[-1].name.start]))
    return [" && ".join(own) for own in tests]


def _template_names(tokens: Tokens, overload: _Overload) -> str:
    if tokens[overload.head] != "template" or not (closing := tokens.angle_partner(overload.head + 1)):
        return ""
    own = parameters(tokens, overload.head + 1, closing)
    return f"<{', '.join(tokens[it.name.start] for it in own)}>" if all(it.name for it in own) else ""
