"""An instruction's definition in words, as `ascemu isa` prints it and the reference pages reuse it."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from ascemu.isa import (
    Architecture,
    Choice,
    Data,
    Form,
    Instruction,
    Number,
    Operand,
    Pointer,
    Reg,
    first_chips,
    lanes,
    load_chip,
)

from ..common.text import table

_ROLES = {
    "result": "register for the result",
    "label": "label",
    "pipe": "pipe",
    "text": "string",
    "values": "any number of values",
}
_USES = {"in": "", "out": ", written", "inout": ", read and written"}
CONTIGUOUS, WORKED_OUT = "contiguous", "worked out"


def example(arch: Architecture, instruction: Instruction) -> str:
    """As a whole source file."""
    kind, lines = instruction.cores[-1], instruction.example.strip("\n")
    if arch.sections[kind].kind is not arch.usual_kind and f".{kind}" not in lines:
        lines = f".{kind}\n{lines}"
    if arch is load_chip().arch or ".chip" in lines or arch not in first_chips():
        return lines
    return f".chip {first_chips()[arch].name}\n{lines}"


def search(arch: Architecture, word: str) -> list[Instruction]:
    by_name = [each for each in arch.instructions.values() if word in each.mnemonic]
    return by_name or [each for each in arch.instructions.values() if word in each.summary.lower()]


def _accepts(operand: Operand) -> str:
    kind = operand.kind
    if isinstance(kind, Number) and kind.low == kind.high:
        return f"only {kind.low}"
    if isinstance(kind, Number):
        return "64-bit integer" if kind.high - kind.low >= (1 << 64) - 1 else f"{kind.low} to {_bound(kind.high)}"
    if isinstance(kind, Pointer):
        return f"{kind.space} address" + (f", multiple of {kind.align}" if kind.align > 1 else "")
    if isinstance(kind, Data):
        return f"{kind.dtype} value" if kind.dtype else "value of the source type"
    if isinstance(kind, Choice):
        return "keyword"
    if isinstance(kind, Reg):
        return f"{kind.file}0 to {kind.file}{lanes.FILES[kind.file] - 1}" + _USES[kind.role]
    return _ROLES[kind.role]


def _bound(number: int) -> str:
    return f"2^{number.bit_length()} - 1" if number > 1 << 20 and not number & (number + 1) else str(number)


def _default(operand: Operand) -> str:
    if operand.required or operand.role == "values":
        return ""
    if isinstance(kind := operand.kind, Choice):
        return next((name for name, value in kind.members.items() if value == operand.default), WORKED_OUT)
    if operand.default is not None:
        return repr(operand.default).replace("'", '"')
    return CONTIGUOUS if "stride" in operand.name and "by default" not in operand.kind.about else WORKED_OUT


def _meaning(operand: Operand) -> str:
    kind = operand.kind
    return "; ".join(filter(None, [", ".join(kind.members), kind.about])) if isinstance(kind, Choice) else kind.about


def describe_operand(operand: Operand) -> str:
    """Range, default and meaning, on one line."""
    default = _default(operand)
    return "; ".join(filter(None, [_accepts(operand), default and f"default {default}", _meaning(operand)]))


def operand_rows(forms: Sequence[type[Form]]) -> list[list[str]]:
    """Name, range, default and meaning of the last form's operands, but for those that an earlier form explains.

    Neighbours that differ only in name share a row.
    """

    def facts(operand: Operand) -> list[str]:
        return [_accepts(operand), _default(operand), _meaning(operand)]

    known = {(operand.name, operand.kind) for form in forms[:-1] for operand in form.written()}
    new = [operand for operand in forms[-1].written() if (operand.name, operand.kind) not in known]
    return [[", ".join(operand.name for operand in same), *key] for key, same in groupby(new, facts)]


def operand_list(form: type[Form]) -> str:
    """In positional order, with each run of optional operands in brackets."""
    text = ""
    for required, run in groupby(form.written(), lambda operand: operand.required):
        names = ", ".join(f"{operand.name}..." if operand.role == "values" else operand.name for operand in run)
        if text:
            names = f", {names}"
        text += names if required else f"[{names}]"
    return text


def overload_title(form: type[Form]) -> str:
    if not form.counts:
        return "With other operands"
    noun = "operand" if form.counts == (1,) else "operands"
    return f"With {' or '.join(map(str, form.counts))} positional {noun}"


def type_suffixes(instruction: Instruction) -> str:
    names = [".".join(map(str, types)) for types in instruction.types if types]
    optional = ", or none" if names and () in instruction.types else ""
    aliases = f" (also written {' '.join(instruction.aliases)})" if instruction.aliases else ""
    return " ".join(names) + optional + aliases


def runs_on(arch: Architecture, instruction: Instruction) -> str:
    pipe = "The pipe is an operand" if instruction.pipe is None else f"Pipe {instruction.pipe.name}"
    cores = " and ".join(dict.fromkeys(arch.sections[kind].noun for kind in instruction.cores))
    places = [f"between .{name} and .end{name}" if name else "in a core's own code" for name in instruction.within]
    return f"{pipe}, on {cores} cores" + (f", {' or '.join(places)}." if any(instruction.within) else ".")


# The terminal


def _wrap(text: str, columns: int, first: str = "", rest: str = "") -> list[str]:
    return textwrap.wrap(text, columns, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def overview(arch: Architecture, columns: int) -> str:
    lines = []
    for name, family in arch.families.items():
        lines += [
            f"{name} ({len(family)})",
            *_wrap(" ".join(each.mnemonic for each in family), columns, "  ", "  "),
            "",
        ]
    return "\n".join([*lines, "For one instruction: ascemu isa MNEMONIC. For what a family's do: ascemu isa FAMILY."])


def index(instructions: Sequence[Instruction], columns: int) -> str:
    room = max(len(each.mnemonic) for each in instructions) + 2
    wrapped = (
        _wrap(each.summary, max(columns, room + 30), each.mnemonic.ljust(room), " " * room) for each in instructions
    )
    return "\n".join(line for lines in wrapped for line in lines)


def _operand_table(shared: list[list[str]], columns: int) -> Iterator[str]:
    """A meaning stands beside the first operand that has it if there is room, else under the last."""
    head = ["operand", "takes", "default" if any(default for _, _, default, _ in shared) else ""]
    rows = [[name, takes, default] for names, takes, default, _ in shared for name in names.split(", ")]
    lines = table([head, *rows])
    room = max(map(len, lines)) + 4
    yield f"  {lines.pop(0)}"
    for names, _, _, about in shared:
        own = [f"  {lines.pop(0)}" for _ in names.split(", ")]
        if columns - room < 40:
            yield from [*own, *_wrap(about, columns, " " * 6, " " * 6)]
            continue
        for line, words in zip_longest(own, _wrap(about, columns - room), fillvalue=""):
            if about and not words:
                words = "likewise"
            yield f"{line:{room}}{words}".rstrip()


def describe(arch: Architecture, instruction: Instruction, columns: int) -> str:
    name = instruction.mnemonic + (".TYPE" if any(instruction.types) else "")
    name = f".{name}" if instruction.mnemonic in arch.routines else name
    lines = [*_wrap(f"{instruction.mnemonic}: {instruction.summary}", columns, "", "  "), runs_on(arch, instruction)]
    if suffixes := type_suffixes(instruction):
        lines += _wrap(f"Types: {suffixes}", columns, "", "  ")
    for number, form in enumerate(instruction.forms):
        lines += [
            "",
            *([f"{overload_title(form)}:"] if number else []),
            *_wrap(f"{name} {operand_list(form)}", columns, "", "    "),
        ]
        if rows := operand_rows(instruction.forms[: number + 1]):
            lines += ["", *_operand_table(rows, columns)]
    lines += ["", "Example:", textwrap.indent(example(arch, instruction), "  ")]
    if instruction.inferred:
        lines += ["", "Inferred, not published:"]
        lines += [line for note in instruction.inferred for line in _wrap(note, columns, "  - ", "    ")]
    return "\n".join(lines)
