"""Where each name is defined and used.

This goes by the text as written, not as expanded. So a line of a macro counts once however often it is called, and
uses are also found in an `.if` that is not taken.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ascemu.isa import Columns, Location, Mark

from .directives import ExpandedSource
from .parse import STRING
from .source import Block, Body, SourceLine
from .syntax import Field

# Group 1 is a name that stands for a value: not in a string or a comment, nor that of a function or an operand.
_NAME = STRING + r"|/\*.*?\*/|(?<![\w.])([\w.]+)(?![\w.]|\s*(?:\(|=(?!=)))"


class Definition(NamedTuple):
    name: str
    kind: str
    """`constant`, `variable`, `parameter`, `tensor`, `buffer`, `register`, `label` or `macro`."""
    at: Mark
    """It has no columns if the name is not on that line, as when it is a macro's argument."""
    uses: list[Mark]


def find_definitions(bodies: Iterable[Body], expanded: ExpandedSource) -> list[Definition]:
    lines = [entry for body in bodies for entry in _lines(body, frozenset())]
    index = _Index(expanded)
    for line, hidden in lines:
        index.add_definitions(line, hidden)
    for line, hidden in lines:
        index.add_uses(line, hidden)
    return [*index.declared.values(), *index.labels.values(), *index.macros.values()]


def _lines(body: Body, hidden: frozenset[str]) -> Iterator[tuple[SourceLine, frozenset[str]]]:
    """Each line, with the names that mean a macro's parameter or a `.rept` counter there."""
    for item in body:
        if not isinstance(item, Block):
            yield item, hidden
            continue
        for heading, arm in item.arms:
            fields, inner = heading.parsed.fields, hidden
            if item.kind != ".if":
                inner |= {field.key or field.word for field in fields[1:]}
            if item.kind == ".macro" and fields:
                inner |= set(fields[0].word.split(".")[1:])
            # `_nest` has made a line of its own of any labels on a heading.
            yield heading._replace(parsed=heading.parsed._replace(labels=())), inner
            yield from _lines(arm, inner)


def _names(location: Location, field: Field) -> Iterator[tuple[str, Columns]]:
    if field.names:
        for match in re.compile(_NAME).finditer(location.text, *field.columns):
            if match[1] in field.names:
                yield match[1], match.span(1)


def _mark(location: Location, columns: Columns) -> Mark:
    """A line with a syntax error has empty columns."""
    return Mark(location, "", columns if columns[0] < columns[1] else None)


class _Index:
    def __init__(self, expanded: ExpandedSource) -> None:
        self._targets = expanded.targets
        self.declared = {
            name: Definition(name, symbol.kind, Mark(symbol.location), [])
            for name, symbol in expanded.symbols.table.items()
            if symbol.location
        }
        self.macros: dict[str, Definition] = {}
        self.labels: dict[tuple[str, int, str], Definition] = {}
        """By file, line and name, since each kind of core and each macro has its own."""
        self._first_labels: dict[str, Definition] = {}

    def add_definitions(self, line: SourceLine, hidden: frozenset[str]) -> None:
        at, parsed = line.location, line.parsed
        for name, columns in parsed.labels:
            if name not in hidden:
                label = self.labels[at.file, at.line, name] = Definition(name, "label", _mark(at, columns), [])
                self._first_labels.setdefault(name, label)
        if parsed.word.lower() == ".macro" and parsed.fields:
            name = parsed.fields[0].word.partition(".")[0]
            if name not in hidden:  # else an outer macro's argument names it
                macro = Definition(name, "macro", _mark(at, parsed.fields[0].columns), [])
                self.macros.setdefault(name.lower(), macro)

    def add_uses(self, line: SourceLine, hidden: frozenset[str]) -> None:
        at, parsed = line.location, line.parsed
        stem = parsed.word.partition(".")[0]
        if stem not in hidden and (macro := self.macros.get(stem.lower())):
            macro.uses.append(_mark(at, parsed.columns))
        if parsed.word.lower() == ".kernel":  # its name is no symbol
            return
        for field in parsed.fields:
            target = self._targets.get((at.file, at.line, field.columns))
            for name, columns in _names(at, field):
                if name not in hidden:
                    self._add_use(name, _mark(at, columns), target)

    def _add_use(self, name: str, use: Mark, target: Location | None) -> None:
        """`target` is where the operand jumps to. Only that tells a label from a symbol of the same name."""
        if target and (label := self.labels.get((target.file, target.line, name))):
            label.uses.append(use)
        elif symbol := self.declared.get(name):
            if symbol.at.columns is None and symbol.at.location[:2] == use.location[:2]:
                self.declared[name] = symbol._replace(at=use)
            else:
                symbol.uses.append(use)
        elif label := self._first_labels.get(name):
            label.uses.append(use)
