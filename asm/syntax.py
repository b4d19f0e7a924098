"""What the parser makes of a line."""

from collections.abc import Mapping
from typing import NamedTuple

from ascemu.isa import Columns, Location, Register

from .problems import check_size
from .terms import Term


class Name(NamedTuple):
    text: str
    label: str = ""
    """The unique name of the local label that it means where a label is expected."""
    value: Term | None = None
    """What a `.set` symbol or a `.rept` counter held at this point."""


class Apply(NamedTuple):
    operator: str
    """As written for a unary or binary one. Else `?`, or `(` (a call), `[` (a slot) or `=` (a named argument)."""
    parts: "tuple[Node, ...]"
    name: str
    """Of the function or the argument."""
    size: int
    depth: int


Node = int | float | str | Register | Name | Apply
"""A `str` is a string literal."""


class Field(NamedTuple):
    """An operand as it was written."""

    key: str
    node: Node
    bound: Node | None
    """What follows `@`."""
    columns: Columns
    names: frozenset[str]

    @property
    def word(self) -> str:
        """The name that it consists of, if it does."""
        return self.node.text if isinstance(self.node, Name) else ""


class Parsed(NamedTuple):
    labels: tuple[tuple[str, Columns], ...]
    word: str
    """The mnemonic, directive or macro name."""
    columns: Columns
    fields: tuple[Field, ...]
    size: int = 0
    broken: bool = False
    """It has a syntax error, and holds only as much as keeps other lines from failing too."""


class ExpandedLine(NamedTuple):
    """An instruction or a directive, with macro arguments in place."""

    location: Location
    word: str
    columns: Columns
    fields: tuple[Field, ...]
    waived: frozenset[str]


def apply(operator: str, parts: tuple[Node, ...], name: str = "") -> Apply:
    size = depth = 1
    for part in parts:
        if isinstance(part, Apply):
            size, depth = size + part.size, max(depth, part.depth + 1)
        else:
            size += 1
    check_size(size, depth)
    return Apply(operator, parts, name, size, depth)


def size_of(node: Node) -> int:
    return node.size if isinstance(node, Apply) else 1


def names_in(*nodes: Node | None) -> frozenset[str]:
    names, rest = [], list(nodes)
    for node in rest:
        if isinstance(node, Name):
            names.append(node.text)
        elif isinstance(node, Apply):
            rest += node.parts
    return frozenset(names)


def substitute(node: Node, meanings: Mapping[str, Node]) -> Node:
    if isinstance(node, Name):
        return meanings.get(node.text, node)
    if isinstance(node, Apply):
        return apply(node.operator, tuple([substitute(part, meanings) for part in node.parts]), node.name)
    return node
