"""`ascemu isa`."""

import shutil

import click

from ascemu.isa import DEFAULT_CHIP, Architecture, InputError, Instruction, did_you_mean, first_chips, load_chip

from ..common.terminal import say
from ..reference.lookup import describe, index, overview, search


def _named(arch: Architecture, word: str) -> Instruction | None:
    parts = word.removeprefix(".").split(".")
    names = [".".join(parts[:count]) for count in (2, 1)]  # without a type suffix
    return next((arch.instructions[name] for name in names if name in arch.instructions), None)


def _look_up(arch: Architecture, word: str, columns: int) -> str:
    if instruction := _named(arch, word):
        return describe(arch, instruction, columns)
    found = arch.families.get(word) or (word.split(".")[0] not in arch.refusals and search(arch, word))
    return index(found, columns) if found else ""


@click.command()
@click.argument("mnemonic", required=False)
@click.option("--chip", metavar="NAME|FILE", help=f"The chip whose instructions to show.  [default: {DEFAULT_CHIP}]")
def command(mnemonic: str | None, chip: str | None) -> None:
    """Look up an instruction's operands, meaning and example.

    With no MNEMONIC it lists them all. A family (such as scalar, sync, vector, copy or cube) or any other word lists
    those that it fits.
    """
    arch = load_chip(chip).arch
    columns = min(shutil.get_terminal_size((120, 24)).columns, 120)
    if not mnemonic:
        return say(overview(arch, columns))
    word = mnemonic.strip().lower()
    if text := _look_up(arch, word, columns):
        return say(text)
    name = word.split(".")[0]
    others = [it for other, it in first_chips().items() if _named(other, word) or word in other.families]
    hint = "".join(f"; for {it.arch.title}, add --chip {it.name}" for it in others)
    if name in arch.refusals:
        raise InputError(f"{name} is not available on {arch.title}: {arch.refusals[name]}{hint}")
    raise InputError(f"there is no instruction {mnemonic!r}{hint or did_you_mean(name, arch.instructions)}")
