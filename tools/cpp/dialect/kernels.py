"""The `__global__` functions of a preprocessed file."""

from collections.abc import Iterator
from typing import NamedTuple

from ascemu.isa import Architecture

from .declarations import Parameter, name_before, parameters, parameters_opening
from .kinds import FILE_DEFAULT, Kind, Stated, is_coupled, kind_of_key, stated_kind
from .tokens import Tokens

WORKSPACE_MARK, HAVE_WORKSPACE, HAVE_TILING = "__kfc_workspace__", "ASCEMU_HAVE_WORKSPACE", "ASCEMU_HAVE_TILING"
_MATMUL_SESSION = "ascemu_matmul_session"
"""REGIST_MATMUL_OBJ declares it unless ASCENDC_CUBE_ONLY is defined, which may depend on an #if."""


class Function(NamedTuple):
    """A kernel that a file defines."""

    name: str
    kind: Kind
    parameters: tuple[str, ...]
    """Their names; empty for one that has none."""
    is_template: bool = False

    @classmethod
    def of_json(cls, name: str, kind: str, parameters: list[str], is_template: bool) -> "Function":
        return cls(name, Kind(kind), tuple(parameters), is_template)


class Definition(NamedTuple):
    function: Function
    stated: Stated
    body: int
    """The brace that opens it."""
    workspace: Parameter | None


def kernels_in(tokens: Tokens, default: Kind, arch: Architecture) -> Iterator[Definition]:
    """`default` is the kind of a kernel if nothing states one."""
    if default is Kind.CUBE and tokens.find(_MATMUL_SESSION):
        default = Kind.MIX
    stated: dict[str, Stated] = {}  # by earlier declarations too
    for at in tokens.find("__global__"):
        opening = parameters_opening(tokens, at)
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
            kind = kind_of_key(tokens, whole, arch) or kind or Stated(default)
            if is_coupled(arch):
                kind = Stated(Kind.MIX)
            inputs = parameters(tokens, opening, closing)
            names = tuple(tokens.spelled(it.name.start, it.name.stop) for it in inputs)
            is_template = "template" in tokens.between(whole.start, opening)
            yield Definition(Function(name, kind.kind, names, is_template), kind, body, _workspace(tokens, inputs))


def schedule_modes(tokens: Tokens) -> dict[int | str, str]:
    """The argument of each `__schedmode__`: by the brace that opens its kernel's body, or else by the kernel's name."""
    modes: dict[int | str, str] = {}
    for at in tokens.find("__schedmode__"):
        opening = parameters_opening(tokens, at)
        if tokens[at + 1] == "(" and tokens[opening]:
            body = tokens.next(tokens.partner(opening), "{", ";")
            key = body if tokens[body] == "{" else tokens[name_before(tokens, opening)]
            modes[key] = tokens.spelled(at + 1, tokens.partner(at + 1) + 1)
    return modes


def _workspace(tokens: Tokens, inputs: list[Parameter]) -> Parameter | None:
    """The one that is marked, or else the one that the prelude's marks for -D HAVE_WORKSPACE and HAVE_TILING imply."""
    for parameter in inputs:
        if WORKSPACE_MARK in tokens.between(parameter.type.start, parameter.rest.stop):
            return parameter
    from_end = 2 if tokens.find(HAVE_TILING) else 1
    return inputs[-from_end] if tokens.find(HAVE_WORKSPACE) and len(inputs) >= from_end else None
