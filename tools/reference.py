"""The instruction reference, generated from the definitions: for the terminal, and as the pages under docs/.

`python -m ascemu.tools.reference docs` writes the pages and the builder's type stub; with `--check` it only says
whether they are current.
"""

import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from pathlib import Path

import click

from ascemu.asm import builder
from ascemu.isa import (
    AIC,
    CONSTANTS,
    ELSEWHERE,
    FAMILIES,
    INSTRUCTIONS,
    PACKINGS,
    Data,
    Form,
    Instruction,
    Number,
    Operand,
    Pointer,
)

from .files import write_text
from .text import table

REGENERATE = "python -m ascemu.tools.reference docs"
_BANNER = f"<!-- Generated from the definitions in isa/ by `{REGENERATE}`. -->"
_ROLES = {
    "result": "register for the result",
    "label": "label",
    "pipe": "pipe",
    "text": "string",
    "values": "any number of values",
}
_CONTIGUOUS, _WORKED_OUT = "contiguous", "worked out"


def example(instruction: Instruction) -> str:
    """As a whole source file."""
    needs_cube = instruction.cores[-1] is AIC and ".aic" not in instruction.example
    return ".aic\n" * needs_cube + instruction.example.strip("\n")


def search(word: str) -> list[Instruction]:
    by_name = [each for each in INSTRUCTIONS.values() if word in each.mnemonic]
    return by_name or [each for each in INSTRUCTIONS.values() if word in each.summary.lower()]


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
    return _ROLES[kind.role]


def _bound(number: int) -> str:
    return f"2^{number.bit_length()} - 1" if number > 1 << 20 and not number & (number + 1) else str(number)


def _default(operand: Operand) -> str:
    if operand.required or operand.kind[0] == "values":
        return ""
    if operand.default is not None:
        return repr(operand.default).replace("'", '"')
    return _CONTIGUOUS if "stride" in operand.name and "by default" not in operand.kind.about else _WORKED_OUT


def _operand_rows(forms: Sequence[type[Form]]) -> list[list[str]]:
    """Name, range, default and meaning of the last form's operands, but for those that an earlier form explains.

    Neighbours that differ only in name share a row.
    """

    def facts(operand: Operand) -> list[str]:
        return [_accepts(operand), _default(operand), operand.kind.about]

    known = {(operand.name, operand.kind) for form in forms[:-1] for operand in form.operands}
    new = [operand for operand in forms[-1].operands if (operand.name, operand.kind) not in known]
    return [[", ".join(operand.name for operand in same), *key] for key, same in groupby(new, facts)]


def _syntax(form: type[Form]) -> str:
    """In positional order, with each run of optional operands in brackets."""
    text = ""
    for required, run in groupby(form.operands, lambda operand: operand.required):
        names = ", " * bool(text) + ", ".join(o.name + "..." * (o.kind[0] == "values") for o in run)
        text += names if required else f"[{names}]"
    return text


def _overload(form: type[Form]) -> str:
    return f"With {' or '.join(map(str, form.counts))} positional operand{'s' * (form.counts != (1,))}"


def _suffixes(instruction: Instruction) -> str:
    names = [".".join(map(str, types)) for types in instruction.types if types]
    optional = ", or none" if names and () in instruction.types else ""
    aliases = f" (also written {' '.join(instruction.aliases)})" if instruction.aliases else ""
    return " ".join(names) + optional + aliases


def _where(instruction: Instruction) -> str:
    pipe = "The pipe is an operand" if instruction.pipe is None else f"Pipe {instruction.pipe.name}"
    cores = " and ".join("cube" if kind is AIC else "vector" for kind in instruction.cores)
    return f"{pipe}, on {cores} cores."


# The terminal


def _wrap(text: str, columns: int, first: str = "", rest: str = "") -> list[str]:
    return textwrap.wrap(text, columns, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def overview(columns: int) -> str:
    lines = []
    for name, family in FAMILIES.items():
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
            yield f"{line:{room}}{words or 'likewise' * bool(about)}".rstrip()


def describe(instruction: Instruction, columns: int) -> str:
    name = instruction.mnemonic + (".TYPE" if any(instruction.types) else "")
    lines = [*_wrap(f"{instruction.mnemonic}: {instruction.summary}", columns, "", "  "), _where(instruction)]
    if suffixes := _suffixes(instruction):
        lines += _wrap(f"Types: {suffixes}", columns, "", "  ")
    for number, form in enumerate(instruction.forms):
        lines += [
            "",
            *([f"{_overload(form)}:"] if number else []),
            *_wrap(f"{name} {_syntax(form)}", columns, "", "    "),
        ]
        if rows := _operand_rows(instruction.forms[: number + 1]):
            lines += ["", *_operand_table(rows, columns)]
    lines += ["", "Example:", textwrap.indent(example(instruction), "  ")]
    if instruction.inferred:
        lines += ["", "Inferred, not published:"]
        lines += [line for note in instruction.inferred for line in _wrap(note, columns, "  - ", "    ")]
    return "\n".join(lines)


# The pages


def _plain(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return re.sub(r"([\\|*`]|<(?=[A-Za-z/!])|\](?=\()|(?<!\w)_|_(?!\w))", r"\\\1", text)


def _markdown_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Empty columns are left out."""
    used = [column for column in range(len(head)) if any(row[column] for row in rows)]
    return "\n".join(f"| {' | '.join(row[column] for column in used)} |" for row in [head, ["---"] * len(head), *rows])


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _groups(family: Sequence[Instruction]) -> list[list[Instruction]]:
    """Instructions that take the same operands in the same place."""
    groups: dict[object, list[Instruction]] = {}
    for each in family:
        groups.setdefault((tuple((form.operands, form.counts) for form in each.forms), _where(each)), []).append(each)
    return list(groups.values())


def _section(group: Sequence[Instruction]) -> Iterator[str]:
    first = group[0]
    names = [each.mnemonic for each in group]
    yield "## " + (", ".join(names) if len(names) <= 4 else f"{', '.join(names[:3])} and {len(names) - 3} more")
    rows = [[f"`{each.mnemonic}`", _suffixes(each), _plain(each.summary)] for each in group]
    yield _markdown_table(["instruction", "types", "meaning"], rows)
    for number, form in enumerate(first.forms):
        lead = _overload(form) if number else f"{_where(first)} Operands"
        yield f"{lead}: {f'`{_syntax(form)}`' if form.operands else 'none'}"
        if shared := _operand_rows(first.forms[: number + 1]):
            rows = [[_code(names.split(", ")), *map(_plain, facts)] for names, *facts in shared]
            yield _markdown_table(["operand", "takes", "default", "meaning"], rows)
    yield f"```asm\n{example(first)}\n```"


def _family_page(name: str, family: Sequence[Instruction]) -> list[str]:
    lead = (
        "Instructions that take the same operands share a section; `ascemu isa MNEMONIC` prints an example for each. "
        "See also [how to read these pages](README.md) and [what is inferred](../inferred.md)."
    )
    return [
        f"# {name.capitalize()} instructions",
        lead,
        *(part for group in _groups(family) for part in _section(group)),
    ]


def _index_page() -> list[str]:
    families = [[f"[{name}]({name}.md)", _code(each.mnemonic for each in family)] for name, family in FAMILIES.items()]
    packings = [
        [
            f"`{name}({', '.join(fields)})`",
            ", ".join(f"{high}:{low}" for high, low in fields.values()),
            str(fixed or ""),
        ]
        for name, (fields, fixed) in PACKINGS.items()
    ]
    refused = [
        [_code(n for n, _ in same), _plain(why)] for why, same in groupby(ELSEWHERE.items(), lambda pair: pair[1])
    ]
    return [
        "# Instruction reference",
        "Vector, copy, cube and sync instructions have the names and the operand order of the vendor's CCE intrinsics. "
        "The vendor publishes no scalar instruction set, so that one is our own.",
        "- Operands are listed in positional order, and any may be given as `name=value`. One in brackets may be "
        "left out; those after it then need their names.\n"
        "- An overload is chosen by its exact number of positional operands, or by naming an operand that only it "
        "has.\n"
        f'- A default of "{_CONTIGUOUS}" leaves no gaps in the data. For "{_WORKED_OUT}", the meaning says how.\n'
        "- A type is a suffix: `vadd.f16`. With two, the destination's comes first: `mad.f32.f16`.\n"
        "- Addresses are in bytes. A constant outside its range is an assembly error; a register's value outside it "
        "is the finding `operand-range`.",
        _markdown_table(["family", "instructions"], families),
        "## Named constants",
        ", ".join(f"`{name}` {value if value < 1 << 16 else hex(value)}" for name, value in CONSTANTS.items()),
        "## Packed words",
        "These functions may stand in any expression. Trailing arguments default to 0.",
        _markdown_table(["function", "bits of each argument", "always set"], packings),
        "## Refused intrinsics",
        _markdown_table(["intrinsics", "why"], refused),
    ]


def _inferred_page() -> list[str]:
    parts = [
        "# Inferred behaviour",
        "Here the vendor publishes nothing, or its sources disagree, so the emulator follows a choice of ours. "
        "A kernel that depends on one of these may behave otherwise on the chip. For timing, `ascemu chips 910b1` "
        "marks each figure as published, measured, fitted or guessed.",
    ]
    for name, family in FAMILIES.items():
        users: dict[str, list[str]] = {}
        for each in family:
            for note in each.inferred:
                users.setdefault(note, []).append(each.mnemonic)
        if rows := [[_several(names), _plain(note)] for note, names in users.items()]:
            parts += [f"## {name.capitalize()}", _markdown_table(["instructions", "our choice"], rows)]
    return parts


def _several(names: Sequence[str]) -> str:
    return _code(names) if len(names) <= 8 else f"{_code(names[:5])} and {len(names) - 5} more"


def pages() -> dict[str, str]:
    """The text of each generated page, by its path under docs/."""
    parts = {f"isa/{name}.md": _family_page(name, family) for name, family in FAMILIES.items()}
    parts |= {"isa/README.md": _index_page(), "inferred.md": _inferred_page()}
    return {path: "\n\n".join([_BANNER, *page]) + "\n" for path, page in parts.items()}


def stale_pages(docs: Path) -> list[str]:
    return [
        name
        for name, text in pages().items()
        if not (docs / name).exists() or (docs / name).read_text(encoding="utf-8") != text
    ]


def stub_is_current() -> bool:
    return builder.STUB.exists() and builder.STUB.read_text(encoding="utf-8") == builder.stub(REGENERATE)


@click.command()
@click.argument("docs", type=click.Path(file_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Write nothing, and fail if a page is out of date.")
def main(docs: Path, check: bool) -> None:
    """Write the instruction reference into the folder DOCS, and the type stub of the Python builder."""
    stale = {docs / name: pages()[name] for name in stale_pages(docs)}
    if not stub_is_current():
        stale[builder.STUB] = builder.stub(REGENERATE)
    if check and stale:
        sys.exit(f"out of date: {', '.join(map(str, stale))}; run {REGENERATE}")
    for path, text in stale.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)


if __name__ == "__main__":
    main()
