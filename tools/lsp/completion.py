"""What may be typed at the cursor. The client narrows the list to what has been typed of the word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from ascemu.asm import Definition
from ascemu.isa import CODES, REGISTERS, Pipe, chip_names

from .cursor import Cursor
from .directives import find_directive
from .hover import summarise
from .signatures import ListedOperand, operand_at, signatures

_KINDS = {"constant": Kind.Constant, "label": Kind.Reference, "macro": Kind.Function}
_WAIVING = r"waive:[ \t]*(?:[\w-]+[ \t]*,[ \t]*)*([\w-]*)$"


class Choice(NamedTuple):
    text: str
    kind: Kind
    detail: str | None = None


def complete(cursor: Cursor) -> list[types.CompletionItem]:
    start = cursor.start
    if cursor.is_in_comment:
        if not (waiver := re.search(_WAIVING, cursor.source.lines[cursor.line][: cursor.column])):
            return []
        start, choices = waiver.start(1), [Choice(name, Kind.EnumMember, code.meaning) for name, code in CODES.items()]
    elif cursor.field == 0 and cursor.statement.word.lower() == ".chip":
        choices = [Choice(name, Kind.EnumMember) for name in chip_names()]
    elif cursor.string is not None or cursor.word[:1].isdigit():
        return []
    elif cursor.is_on_head:
        choices = list(_heads(cursor))
    elif cursor.field is not None:
        choices = [*_operand_names(cursor), *_values(cursor)]
    else:
        return []
    first: dict[str, Choice] = {}
    for choice in choices:  # a symbol of the user's hides a predefined one
        first.setdefault(choice.text, choice)
    # Editors end a word at a dot, so they must be told how much to replace.
    typed = cursor.source.range(cursor.line, start, cursor.column)
    return [
        types.CompletionItem(
            text, kind=kind, detail=detail, sort_text=f"{rank:05}", text_edit=types.TextEdit(typed, text)
        )
        for rank, (text, kind, detail) in enumerate(first.values())
    ]


def _heads(cursor: Cursor) -> Iterator[Choice]:
    if not cursor.word.startswith("."):
        yield from _defined(cursor, cursor.definitions("macro"))
        for instruction in cursor.arch.instructions.values():
            for suffix in () if instruction.mnemonic in cursor.arch.routines else instruction.types:
                yield Choice(".".join([instruction.mnemonic, *map(str, suffix)]), Kind.Keyword, instruction.summary)
    for word in cursor.vocabulary.directives:
        directive = find_directive(cursor.arch, word)
        yield Choice(word, Kind.Keyword, directive.meaning if directive else None)


def _operand_names(cursor: Cursor) -> Iterator[Choice]:
    """At the start of an operand: those of every overload that are not given yet."""
    assert cursor.field is not None
    fields = cursor.statement.fields
    before = cursor.statement.code[fields[cursor.field].start : cursor.offset]
    if not re.fullmatch(r"\s*\w*", before):
        return
    positional = sum(not field.key for field in fields[: cursor.field])
    given = {field.key for field in fields}
    for signature in signatures(cursor):
        for operand in signature.operands[positional:]:
            if operand.can_be_named and operand.name not in given:
                yield Choice(f"{operand.name}=", Kind.Property, operand.about or None)


def _values(cursor: Cursor) -> Iterator[Choice]:
    operand = operand_at(cursor)
    role = operand.role if operand else ""
    if role in ("name", "text") or (not operand and _must_be_named(cursor)):
        return
    for name, local in cursor.locals.items():
        yield Choice(name, Kind.Variable, local.kind)
    yield from _words(cursor)
    if operand and operand.words and all(it.words for it in _at_cursor(cursor)):
        return
    if role == "type":
        yield from (Choice(name, Kind.TypeParameter) for name in cursor.arch.types)
    elif role == "memory":
        yield from (Choice(str(space), Kind.EnumMember) for space in cursor.arch.alignment)
    elif role == "label":
        yield from _defined(cursor, cursor.labels())
    elif role == "pipe":
        yield from (Choice(f"PIPE_{name}", Kind.EnumMember) for name in Pipe.__members__)
        yield from (Choice(name, Kind.EnumMember) for name in Pipe.__members__)
    elif role == "result":
        yield from _defined(cursor, cursor.definitions("register"))
        yield from _registers()
    else:
        yield from _defined(cursor, cursor.symbols())
        if cursor.macro:  # its arguments can be anything
            yield from _defined(cursor, [*cursor.labels(), *cursor.definitions("macro")])
            yield from (Choice(name, Kind.EnumMember) for name in Pipe.__members__)
        yield from _predefined(cursor)


def _at_cursor(cursor: Cursor) -> Iterator[ListedOperand]:
    """What may stand there in any overload. After a keyword's place come the places of the later ones."""
    for signature in signatures(cursor):
        rest = signature.operands[cursor.field :]
        yield from [it for it in rest if it.is_keyword] if rest and rest[0].is_keyword else rest[:1]


def _words(cursor: Cursor) -> Iterator[Choice]:
    for operand in _at_cursor(cursor):
        kind, detail = (Kind.EnumMember, operand.name) if operand.is_keyword else (Kind.Variable, "register")
        yield from (Choice(word, kind, detail) for word in operand.words)


def _must_be_named(cursor: Cursor) -> bool:
    """Whether the operand follows a named one, and has no name yet."""
    *earlier, own = cursor.statement.fields[: (cursor.field or 0) + 1]
    return not own.key and any(field.key for field in earlier)


def _defined(cursor: Cursor, definitions: list[Definition]) -> Iterator[Choice]:
    for definition in definitions:
        detail = summarise(cursor.known.analysis.kernel, definition)
        yield Choice(definition.name, _KINDS.get(definition.kind, Kind.Variable), detail)


def _registers() -> Iterator[Choice]:
    return (Choice(f"x{number}", Kind.Variable, "register") for number in range(REGISTERS))


def _predefined(cursor: Cursor) -> Iterator[Choice]:
    constants = {**cursor.vocabulary.constants, **cursor.known.analysis.kernel.constants}
    yield from (Choice(name, Kind.Constant, str(value)) for name, value in constants.items())
    yield from (Choice(name, Kind.Constant, "known at launch") for name in cursor.arch.core_counts)
    yield from (Choice(name, Kind.Function, "function") for name in cursor.vocabulary.functions)
    yield from _registers()
