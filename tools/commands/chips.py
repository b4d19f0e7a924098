"""`ascemu chips`."""

import json

import click

from ascemu.isa import DEFAULT_CHIP, Chip, Space, chip_names, load_chip

from ..common.terminal import say
from ..common.text import byte_size, harmless, table
from ..launch import choose_chip
from .shared.options import set_option


@click.command()
@click.argument("chip", required=False)
@set_option
def command(chip: str | None, figures: dict[str, str]) -> None:
    """List the chips, or print one with the source of each figure.

    What it prints is a chip file: save it, change it, and pass it to --chip.
    """
    if chip or figures:
        say(harmless(chip_file(choose_chip(chip or DEFAULT_CHIP, figures))))
        return
    chips = [load_chip(name) for name in chip_names()]
    nouns = {kind: core.noun for each in chips for kind, core in each.arch.cores.items()}
    rows = [["chip", *(f"{noun} cores" for noun in nouns.values()), "MHz", "memory", "L2", ""]]
    for each in chips:
        counts = [str(each.cores(kind)) if kind in each.arch.cores else "" for kind in nouns]
        sizes = [byte_size(each.size(Space.GM)), byte_size(each["memory.l2"])]
        rows.append([each.name, *counts, f"{each.clock_mhz:g}", *sizes, "default" if each.name == DEFAULT_CHIP else ""])
    say("\n".join(table(rows, "<" + ">" * (len(nouns) + 3))))


def chip_file(chip: Chip) -> str:
    """Every figure, as TOML that `load_chip` reads back."""
    sections: dict[str, list[str]] = {}
    for key, (value, basis, source) in chip.figures.items():
        section, _, name = key.partition(".")
        entry = f"{name} = {{ value = {value!r}, basis = {_quoted(basis)}, source = {_quoted(source)} }}"
        sections.setdefault(section, []).append(entry)
    head = "# Times are core cycles and sizes are bytes, unless a name says otherwise."
    base = "" if chip.arch is load_chip().arch else f"extends = {_quoted(chip.arch.name)}\n"
    parts = [f"{head}\nformat = 1\n{base}name = {_quoted(chip.name)}"]
    return "\n\n".join(parts + ["\n".join([f"[{section}]", *entries]) for section, entries in sections.items()])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
