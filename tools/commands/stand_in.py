"""`ascemu stand-in`, which the scripts in the folder of `ascemu env` call."""

import sys

import click

from ..cpp.toolkit import driver, torch_backend

_PROGRAMS = {"bisheng": driver.main, "torch": torch_backend.main}


@click.command(hidden=True, add_help_option=False, context_settings={"allow_interspersed_args": False})
@click.argument("program", type=click.Choice(list(_PROGRAMS)))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(program: str, arguments: tuple[str, ...]) -> None:
    """Act as one of the toolkit's programs."""
    sys.exit(_PROGRAMS[program](arguments))
