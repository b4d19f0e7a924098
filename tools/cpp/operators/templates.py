"""From a tiling key back to a template kernel's arguments, by the strings that `template_argument.h` leaves."""

import re
from typing import NamedTuple

from ascemu.isa import InputError

from ..dialect.kinds import EXTRA_CORES, Kind
from .elements import ELEMENTS

_LIST = 1
"""`ASCENDC_TPL_UI_LIST`. The other ways to give values start with ranges."""
_KINDS = {0: Kind.VECTOR, 1: Kind.CUBE, 4: Kind.VECTOR, 5: Kind.CUBE, 6: Kind.MIX_1_1, 7: Kind.MIX}
_WITH_VECTOR_CORES = 11
_ANY = -1
"""It stands for the type of an input or an output."""
_NAMED = {"false": 0, "true": 1, "any": _ANY}
_MOST_VALUES = 1 << 16


class _Parameter(NamedTuple):
    sort: str
    name: str
    width: int
    values: list[int]


class Instance(NamedTuple):
    arguments: dict[str, str] = {}
    """In C++, by the parameters' names."""
    kind: Kind | None = None
    tiling_struct: str = ""


def instance_for(key: int, text: str) -> Instance:
    """`text` is the preprocessed kernel. One that declares no template parameters has no arguments."""
    if not (declared := re.search(r'"ascemu_declared (.*?)"', text)):
        return Instance()
    parameters = _parameters(declared[1])
    values, rest = {}, key
    for it in parameters:
        rest, value = divmod(rest, 1 << it.width)
        if it.sort == "listed":
            value = it.values[value] if value < len(it.values) else _ANY
        values[it.name] = value
    if rest or _ANY in values.values():
        raise InputError(f"the tiling chose the key {key}, which stands for no values that ASCENDC_TPL_ARGS_DECL lists")
    arguments = {it.name: _spelled(it, values[it.name]) for it in parameters}
    selected = re.search(r'"ascemu_selected (.*?)"', text)
    for choice in map(_parameters, selected[1].split(";")[1:] if selected else [""]):
        if all({values[it.name], _ANY} & {*it.values} for it in choice if it.name in values):
            kind = next((values.get(it.name, it.values[0]) for it in choice if it.sort == "kind"), _ANY)
            if kind == _WITH_VECTOR_CORES:
                raise InputError(f"ASCENDC_TPL_MIX_VECTOR_CORE {EXTRA_CORES}")
            return Instance(arguments, _KINDS.get(kind), next((it.name for it in choice if it.sort == "struct"), ""))
    chosen = ", ".join(f"{name} = {value}" for name, value in arguments.items())
    raise InputError(f"the tiling chose {chosen}, but ASCENDC_TPL_SEL selects no such kernel")


def _parameters(text: str) -> list[_Parameter]:
    found = []
    for parameter in text.split("@")[1:]:
        sort, name, *words = (word.strip() for word in parameter.split(","))
        width, *values = (_number(word) for word in words if word)
        found.append(_Parameter(sort, name, width, _listed(*values) if sort == "listed" else values))
    return found


def _listed(how: int, *given: int) -> list[int]:
    if how == _LIST:
        return list(given)
    ends, singles = given[1 : 1 + 2 * given[0]], given[1 + 2 * given[0] :]
    ranges = (range(low, high + 1)[:_MOST_VALUES] for low, high in zip(ends[::2], ends[1::2], strict=False))
    return [*(value for each in ranges for value in each), *singles]


def _number(word: str) -> int:
    bare = word.strip("() ")
    try:
        return _NAMED[bare] if bare in _NAMED else int(bare.rstrip("uUlL"), 0)
    except ValueError:
        raise InputError(f"the values of a template tiling key must be numbers or macros, unlike {word}") from None


def _spelled(parameter: _Parameter, value: int) -> str:
    if parameter.sort != "type":
        return str(value)
    if value not in ELEMENTS:
        raise InputError(f"the tiling gives {parameter.name} the type number {value}, which has no type in a kernel")
    return ELEMENTS[value].cpp
