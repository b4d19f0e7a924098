"""What is said of the word under the cursor."""

import re
from typing import NamedTuple

from lsprotocol import types

from ascemu.asm import Definition
from ascemu.isa import Kernel, plural

from ..reference.lookup import describe
from .cursor import Cursor, Local
from .directives import find_directive
from .signatures import operand_at
from .source import Source

_COLUMNS = 80


class Paragraph(NamedTuple):
    text: str
    is_code: bool = False

    @property
    def markdown(self) -> str:
        if self.is_code:
            return f"```text\n{self.text}\n```"
        return re.sub(r"[\\`*<\[]|(?<!\w)_|_(?!\w)", r"\\\g<0>", self.text)


def hover(cursor: Cursor, kind: types.MarkupKind) -> types.Hover | None:
    if not cursor.word:
        return None
    paragraphs = _about_word(cursor)
    if (operand := operand_at(cursor)) and operand.role != "name":
        lead = f"Operand {operand.name} of {cursor.statement.word}"
        paragraphs.append(Paragraph(f"{lead}: {operand.about}" if operand.about else lead))
    if not paragraphs:
        return None
    text = "\n\n".join(it.markdown if kind is types.MarkupKind.Markdown else it.text for it in paragraphs)
    return types.Hover(types.MarkupContent(kind, text), cursor.source.range(cursor.line, cursor.start, cursor.end))


def _about_word(cursor: Cursor) -> list[Paragraph]:
    word, meaning = cursor.word, cursor.meaning()
    if isinstance(meaning, Local):
        return [Paragraph(f"{word}: {meaning.kind}")]
    if meaning:
        at = cursor.declaration(meaning).location
        summary = Paragraph(f"{meaning.name}: {summarise(cursor.known.analysis.kernel, meaning)}")
        return [summary, Paragraph(_excerpt(cursor.known.sources[at.file], at.line - 1), is_code=True)]
    if cursor.is_on_head:
        return _about_head(cursor)
    if cursor.is_on_function and word in cursor.arch.packings:
        fields = (f"{name} in bits {high}:{low}" for name, (high, low) in cursor.arch.packings[word].fields.items())
        return [Paragraph(f"{word}: packs {', '.join(fields)}")]
    if cursor.is_on_key or cursor.is_on_function:
        return []
    if word in cursor.arch.core_counts:
        noun = cursor.arch.cores[cursor.arch.core_counts[word]].noun
        return [Paragraph(f"{word}: the number of the chip's {noun} cores, known at launch")]
    constants = {**cursor.vocabulary.constants, **cursor.known.analysis.kernel.constants}
    caseless = {name.lower(): name for name in cursor.vocabulary.caseless}
    name = word if word in constants else caseless.get(word.lower())
    return [Paragraph(f"{name}: constant, {_number(constants[name])}")] if name else []


def _about_head(cursor: Cursor) -> list[Paragraph]:
    if cursor.instruction:
        return [Paragraph(describe(cursor.arch, cursor.instruction, _COLUMNS), is_code=True)]
    if directive := find_directive(cursor.arch, cursor.word):
        usage = f"{cursor.word.lower()} {directive.operands}".rstrip()
        return [Paragraph(usage, is_code=True), Paragraph(directive.meaning)]
    return []


def summarise(kernel: Kernel, definition: Definition) -> str:
    """Its kind, and whatever the assembler has worked out about it."""
    name, kind = definition.name, definition.kind
    if kind == "constant" and name in kernel.constants:
        return f"constant, {_number(kernel.constants[name])}"
    if kind == "register" and name in kernel.register_names:
        return f"register {kernel.register_names[name]}"
    if kind == "parameter" and (parameter := kernel.parameters.get(name)):
        default = f", by default {parameter.default}" if isinstance(parameter.default, int | float) else ""
        return f"{parameter.dtype} parameter{default}"
    if kind == "tensor" and (tensor := kernel.tensors.get(name)):
        return f"{tensor.role} tensor of {tensor.dtype}"
    if kind == "buffer" and (buffer := kernel.buffers.get(name)):
        slots = f"{buffer.slots} slots of " if buffer.slots > 1 else ""
        return f"buffer in {buffer.space} at {buffer.address:#x}, {slots}{plural(buffer.size, 'byte')}"
    return kind


def _number(value: int | float) -> str:
    return f"{value} ({value:#x})" if isinstance(value, int) and value > 9 else str(value)


def _excerpt(source: Source, line: int) -> str:
    """A statement, with the comments directly above it."""
    first = line
    while first and source.lines[first - 1].strip() and not source.codes[first - 1].strip():
        first -= 1
    *_, last = source.pieces(line)
    return "\n".join(source.lines[first : last.line + 1])
