"""The instruction reference, generated from the definitions as pages under docs/.

`python -m ascemu.tools.reference docs` writes the pages, the builder's type stub and the TextMate grammar; with
`--check` it only says whether they are current.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path

import click

from ascemu.asm import builder
from ascemu.isa import Architecture, Chip, Instruction, first_chips, home_chip, lanes

from ..common.files import write_text
from .grammar import GRAMMAR, grammar
from .lookup import CONTIGUOUS, WORKED_OUT, example, operand_list, operand_rows, overload_title, runs_on, type_suffixes

REGENERATE = "python -m ascemu.tools.reference docs"
_BANNER = f"<!-- Generated from the definitions in isa/ by `{REGENERATE}`. -->"
_NAMES_IN_A_ROW = 10


def _plain(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return re.sub(r"([\\|*`]|<(?=[A-Za-z/!])|\](?=\()|(?<!\w)_|_(?!\w))", r"\\\1", text)


def _markdown_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Empty columns are left out."""
    used = [column for column in range(len(head)) if any(row[column] for row in rows)]
    return "\n".join(f"| {' | '.join(row[column] for column in used)} |" for row in [head, ["---"] * len(head), *rows])


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _rows_of_names(names: Sequence[str], fact: str) -> list[list[str]]:
    """Rows of a table that say one thing of many names, with few enough in each to be read."""
    starts = range(0, len(names), _NAMES_IN_A_ROW)
    return [[_code(names[start : start + _NAMES_IN_A_ROW]), "the same" if start else fact] for start in starts]


def _groups(arch: Architecture, family: Sequence[Instruction]) -> list[list[Instruction]]:
    """Instructions that take the same operands in the same place."""
    groups: dict[object, list[Instruction]] = {}
    for each in family:
        groups.setdefault((tuple((form.operands, form.counts) for form in each.forms), runs_on(arch, each)), []).append(
            each
        )
    return list(groups.values())


def _section(arch: Architecture, group: Sequence[Instruction]) -> Iterator[str]:
    first = group[0]
    names = [each.mnemonic for each in group]
    yield "## " + (", ".join(names) if len(names) <= 4 else f"{', '.join(names[:3])} and {len(names) - 3} more")
    rows = [[f"`{each.mnemonic}`", type_suffixes(each), _plain(each.summary)] for each in group]
    yield _markdown_table(["instruction", "types", "meaning"], rows)
    for number, form in enumerate(first.forms):
        lead = overload_title(form) if number else f"{runs_on(arch, first)} Operands"
        yield f"{lead}: {f'`{operand_list(form)}`' if form.written() else 'none'}"
        if shared := operand_rows(first.forms[: number + 1]):
            rows = [[_code(names.split(", ")), *map(_plain, facts)] for names, *facts in shared]
            yield _markdown_table(["operand", "takes", "default", "meaning"], rows)
    yield f"```asm\n{example(arch, first)}\n```"


def _of(chip: Chip) -> str:
    """For a title."""
    return f" of {chip.arch.title}" if home_chip(chip) else ""


def _chip_option(chip: Chip) -> str:
    return f" --chip {chip.name}" if home_chip(chip) else ""


def _constants_table(constants: Mapping[str, int]) -> str:
    """Names whose values count up share a row, since those are the choices for one operand."""
    runs: list[list[str]] = []
    for name, value in constants.items():
        if runs and value == constants[runs[-1][-1]] + 1:
            runs[-1].append(name)
        else:
            runs.append([name])
    rows = []
    for run in runs:
        first, last = constants[run[0]], constants[run[-1]]
        shown = str(first) if first < 1 << 16 else hex(first)
        rows.append([_code(run), shown if first == last else f"{shown} to {last}"])
    return _markdown_table(["names", "values, in order"], rows)


def _registers(arch: Architecture) -> list[str]:
    if not arch.keywords:
        return []
    files = ", ".join(f"`{file}0` to `{file}{count - 1}`" for file, count in lanes.FILES.items())
    choices = [[choice.name, _code(choice.members)] for choice in dict.fromkeys(arch.keywords.values())]
    return [
        "## Registers and keywords",
        f"Inside a vector function the registers are {files}. An instruction on them takes no named operands. Its "
        "form is chosen by the kinds of its operands, and a keyword is recognised wherever it stands. An instruction "
        "may take only some keywords of a kind; its meaning then says which.",
        _markdown_table(["kind", "keywords"], choices),
    ]


def _family_page(chip: Chip, name: str, family: Sequence[Instruction]) -> list[str]:
    arch = chip.arch
    lead = (
        "Instructions that take the same operands share a section; "
        f"`ascemu isa{_chip_option(chip)} MNEMONIC` prints an example for each. "
        "See also [how to read these pages](README.md) and [what is inferred](../inferred.md)."
    )
    return [
        f"# {name.capitalize()} instructions{_of(chip)}",
        lead,
        *(part for group in _groups(arch, family) for part in _section(arch, group)),
    ]


def _index_page(chip: Chip) -> list[str]:
    arch = chip.arch
    families = [
        [f"[{name}]({name}.md)", str(len(family)), f"`ascemu isa{_chip_option(chip)} {name}`"]
        for name, family in arch.families.items()
    ]
    packings = [
        [
            f"`{name}({', '.join(fields)})`",
            ", ".join(f"{high}:{low}" for high, low in fields.values()),
            str(fixed or ""),
        ]
        for name, (fields, fixed) in arch.packings.items()
    ]
    return [
        f"# Instruction reference{_of(chip)}",
        "Vector, copy, cube and sync instructions have the names and the operand order of the vendor's CCE intrinsics. "
        "The vendor publishes no scalar instruction set, so that one is our own.",
        _markdown_table(["family", "instructions", "to list them"], families),
        "## How to read these pages",
        "- Operands are listed in positional order, and any may be given as `name=value`. One in brackets may be "
        "left out; those after it then need their names.\n"
        "- An overload is chosen by its exact number of positional operands, or by naming an operand that only it "
        "has.\n"
        f'- A default of "{CONTIGUOUS}" leaves no gaps in the data. For "{WORKED_OUT}", the meaning says how.\n'
        "- A type is a suffix: `vadd.f16`. With two, the destination's comes first: `mad.f32.f16`.\n"
        "- Addresses are in bytes. A constant outside its range is an assembly error; a register's value outside it "
        "is the finding `operand-range`.",
        *_registers(arch),
        "## Named constants",
        _constants_table(arch.constants),
        "## Packed words",
        "Some instructions take several fields in one word. These functions pack such words, in any expression. "
        "Arguments may be named, and those left out are 0. Only constant arguments are checked against their range.",
        _markdown_table(["function", "bits of each argument", "always set"], packings),
        *_refused(arch.refusals),
    ]


def _refused(refusals: Mapping[str, str]) -> list[str]:
    names: dict[str, list[str]] = {}
    for name, reason in refusals.items():
        names.setdefault(reason, []).append(name)
    rows = [row for reason, same in names.items() for row in _rows_of_names(same, _plain(reason))]
    return ["## Refused intrinsics", _markdown_table(["intrinsics", "why"], rows)]


def _differences_page(chip: Chip, base: Architecture) -> list[str]:
    arch = chip.arch
    changed = [it for name, it in arch.instructions.items() if it is not base.instructions.get(name)]
    narrowed = [it for it in changed if _differs_in_types_only(it, base.instructions.get(it.mnemonic))]
    new = [it for it in changed if it not in narrowed]
    parts = [
        f"# Instructions{_of(chip)}",
        f"This page lists what differs from [the instructions of {base.title}](../isa/README.md). "
        f"`ascemu isa --chip {chip.name} MNEMONIC` prints any instruction as this chip has it.",
        *(part for group in _groups(arch, new) for part in _section(arch, group)),
    ]
    if narrowed:
        rows = [[_code(it.mnemonic for it in same), types] for types, same in _by(narrowed, type_suffixes).items()]
        parts += ["## Instructions with other types", _markdown_table(["instructions", "types"], rows)]
    if constants := {name: value for name, value in arch.constants.items() if name not in base.constants}:
        parts += ["## More named constants", _constants_table(constants)]
    parts += _refused({name: why for name, why in arch.refusals.items() if name not in base.refusals})
    if rows := _choices(new):
        parts += ["## Inferred behaviour", _markdown_table(["instructions", "our choice"], rows)]
    return parts


def _differs_in_types_only(instruction: Instruction, other: Instruction | None) -> bool:
    facts = attrgetter("forms", "pipe", "summary", "inferred")
    return other is not None and facts(instruction) == facts(other)


def _by(instructions: Iterable[Instruction], key: Callable[[Instruction], str]) -> dict[str, list[Instruction]]:
    groups: dict[str, list[Instruction]] = {}
    for each in instructions:
        groups.setdefault(key(each), []).append(each)
    return groups


def _choices(instructions: Iterable[Instruction]) -> list[list[str]]:
    users: dict[str, list[str]] = {}
    for each in instructions:
        for note in each.inferred:
            users.setdefault(note, []).append(each.mnemonic)
    return [[_several(names), _plain(note)] for note, names in users.items()]


def _inferred_page(chip: Chip) -> list[str]:
    parts = [
        f"# Inferred behaviour{_of(chip)}",
        "Here the vendor publishes nothing, or its sources disagree, so the emulator follows a choice of ours. "
        "A kernel that depends on one of these may behave otherwise on the chip. For timing, "
        f"`ascemu chips {chip.name}` "
        "marks each figure as published, measured, fitted or guessed.",
    ]
    for name, family in chip.arch.families.items():
        if rows := _choices(family):
            parts += [f"## {name.capitalize()}", _markdown_table(["instructions", "our choice"], rows)]
    return parts


def _several(names: Sequence[str]) -> str:
    return _code(names) if len(names) <= 8 else f"{_code(names[:5])} and {len(names) - 5} more"


def pages() -> dict[str, str]:
    """The text of each generated page, by its path under docs/."""
    parts: dict[str, list[str]] = {}
    for arch, chip in first_chips().items():
        if arch.described_by:
            parts[f"coupled/{chip.name}.md"] = _differences_page(chip, arch.described_by)
            continue
        folder = f"{arch.name}/" if home_chip(chip) else ""
        parts |= {f"{folder}isa/{name}.md": _family_page(chip, name, it) for name, it in arch.families.items()}
        parts |= {f"{folder}isa/README.md": _index_page(chip), f"{folder}inferred.md": _inferred_page(chip)}
    return {path: "\n\n".join([_BANNER, *page]) + "\n" for path, page in parts.items()}


def stale_pages(docs: Path) -> dict[str, str]:
    return {name: text for name, text in pages().items() if not _holds(docs / name, text)}


def _holds(path: Path, text: str) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == text


def stub_is_current() -> bool:
    return _holds(builder.STUB, builder.stub(REGENERATE))


@click.command()
@click.argument("docs", type=click.Path(file_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Write nothing, and fail if a page is out of date.")
def main(docs: Path, check: bool) -> None:
    """Write the instruction reference into the folder DOCS, the Python builder's type stub and the TextMate grammar."""
    stale = {docs / name: text for name, text in stale_pages(docs).items()}
    if not stub_is_current():
        stale[builder.STUB] = builder.stub(REGENERATE)
    if not _holds(GRAMMAR, text := grammar(REGENERATE)):
        stale[GRAMMAR] = text
    if check and stale:
        sys.exit(f"out of date: {', '.join(map(str, stale))}; run {REGENERATE}")
    for path, text in stale.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
