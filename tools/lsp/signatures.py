"""The operands of an instruction, a macro or a directive, and which of them the cursor is in."""

import re
from typing import NamedTuple

from lsprotocol import types

from ascemu.isa import Architecture, Choice, Form, Instruction, LaneForm, Reg, lanes

from ..reference.lookup import describe_operand
from .cursor import Cursor
from .directives import Directive, find_directive
from .statement import Field, StatementText

_FILES = {name: file for file in lanes.FILES for name in lanes.names(file)}


class ListedOperand(NamedTuple):
    name: str
    written: str
    """In a signature: with its default, in brackets, or with the dots that stand for any number."""
    role: str = ""
    """An instruction's `Operand.role`, or for a directive `name`, `type` or `memory`."""
    about: str = ""
    can_be_named: bool = True
    words: tuple[str, ...] = ()
    """The registers or the keywords that it takes, if it takes nothing else."""
    is_keyword: bool = False


class Signature(NamedTuple):
    name: str
    operands: list[ListedOperand]
    summary: str = ""

    def index_of(self, fields: list[Field], index: int) -> int | None:
        """Of the operand that a field stands for."""
        if key := fields[index].key:
            return next((number for number, operand in enumerate(self.operands) if operand.name == key), None)
        if any(field.key for field in fields[:index]):
            return None
        word = fields[index].text.strip()  # a keyword may stand anywhere
        if keywords := [number for number, it in enumerate(self.operands) if it.is_keyword and word in it.words]:
            return keywords[0]
        if index < len(self.operands):
            return index
        return len(self.operands) - 1 if self.operands and "..." in self.operands[-1].written else None


def signatures(cursor: Cursor) -> list[Signature]:
    """Those of the cursor's statement. The one that fits what is written comes first."""
    statement = cursor.statement
    if instruction := cursor.instruction:
        forms = _forms(cursor.arch, instruction, statement.fields)
        return [_of_form(statement.word, instruction, form) for form in forms]
    if directive := find_directive(cursor.arch, statement.word):
        return [_of_directive(statement.word, directive)]
    if cursor.macro:
        at = cursor.macro.at.location
        return [_of_macro(StatementText(cursor.known.sources[at.file], at.line - 1))]
    return []


def operand_at(cursor: Cursor) -> ListedOperand | None:
    if cursor.field is None or not (found := signatures(cursor)):
        return None
    index = found[0].index_of(cursor.statement.fields, cursor.field)
    return None if index is None else found[0].operands[index]


def signature_help(cursor: Cursor) -> types.SignatureHelp | None:
    if cursor.field is None or cursor.is_in_comment or not (found := signatures(cursor)):
        return None
    described = []
    for signature in found:
        label = f"{signature.name} "
        parameters: list[types.ParameterInformation] = []
        for operand in signature.operands:
            label += ", " if parameters else ""
            start = cursor.source.codec.client_num_units(label)
            label += operand.written
            span = start, cursor.source.codec.client_num_units(label)
            parameters.append(types.ParameterInformation(span, operand.about or None))
        active = signature.index_of(cursor.statement.fields, cursor.field)
        active = len(parameters) if active is None else active
        described.append(types.SignatureInformation(label.rstrip(), signature.summary or None, parameters, active))
    return types.SignatureHelp(described, active_signature=0, active_parameter=described[0].active_parameter)


def _forms(arch: Architecture, instruction: Instruction, fields: list[Field]) -> list[type[Form]]:
    keys = {field.key for field in fields if field.key}
    positional = [field for field in fields if not field.key]
    chosen = instruction.form_for(len(positional), bool(keys))
    if issubclass(chosen, LaneForm):
        words = [field.text.strip() for field in fields]
        kinds = [_FILES.get(word.lower()) or arch.keywords.get(word) for word in words]
        chosen = found[0] if (found := lanes.match_lanes(instruction, kinds)) else chosen

    def misfit(form: type[Form]) -> tuple[bool, bool]:
        return not keys <= {operand.name for operand in form.operands}, form is not chosen

    return sorted(instruction.forms, key=misfit)


def _of_form(word: str, instruction: Instruction, form: type[Form]) -> Signature:
    operands = []
    for operand in form.written():
        is_many = operand.role == "values"
        written = f"{operand.name}..." if is_many else operand.name
        written = written if operand.required else f"[{written}]"
        can_be_named = not is_many and not issubclass(form, LaneForm)
        listed = ListedOperand(operand.name, written, operand.role, describe_operand(operand), can_be_named)
        if isinstance(kind := operand.kind, Reg):
            listed = listed._replace(words=lanes.names(kind.file))
        elif isinstance(kind, Choice):
            listed = listed._replace(words=tuple(kind.members), is_keyword=True)
        operands.append(listed)
    return Signature(word, operands, instruction.summary)


def _of_directive(word: str, directive: Directive) -> Signature:
    operands = []
    for written in filter(None, directive.operands.split(", ")):
        name = written.strip("[.=]")
        role = name if name in ("name", "type", "memory") else ""
        operands.append(ListedOperand(name, written, role, can_be_named="=" in written))
    return Signature(word, operands, directive.meaning)


def _of_macro(heading: StatementText) -> Signature:
    first, *rest = (field.text.strip() for field in heading.fields)
    name, *after = first.split(maxsplit=1) or [""]
    parameters = filter(None, [*after, *rest])
    return Signature(name, [ListedOperand(re.split(r"\W", written)[0], written) for written in parameters])
