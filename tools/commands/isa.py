"""`ascemu isa`."""

import shutil

import click

from ascemu.isa import InputError, did_you_mean, load_chip

from ..common.terminal import say
from ..reference.lookup import describe, index, overview, search


@click.command()
@click.argument("mnemonic", required=False)
def command(mnemonic: str | None) -> None:
    """Look up an instruction's operands, meaning and example.

    With no MNEMONIC it lists them all. A family (scalar, sync, vector, copy, cube) or any other word lists those
    that it fits.
    """
    arch = load_chip().arch
    columns = min(shutil.get_terminal_size((120, 24)).columns, 120)
    if not mnemonic:
        say(overview(arch, columns))
        return
    word = mnemonic.strip().lower()
    parts = word.split(".")
    names = [".".join(parts[:count]) for count in (2, 1)]  # without a type suffix
    if name := next((name for name in names if name in arch.instructions), None):
        say(describe(arch, arch.instructions[name], columns))
    elif parts[0] in arch.refusals:
        raise InputError(f"{parts[0]} is not emulated: {arch.refusals[parts[0]]}")
    elif found := arch.families.get(word) or search(arch, word):
        say(index(found, columns))
    else:
        raise InputError(f"there is no instruction {mnemonic!r}{did_you_mean(parts[0], arch.instructions)}")
