"""`ascemu kernels`."""

from pathlib import Path

import click

from ascemu import kernels
from ascemu.isa import InputError

from ..common.files import writing
from ..common.terminal import say
from ..common.text import one_line, table


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List the bundled kernels, print one, or copy one out."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
def list_() -> None:
    """List them. Run one with `ascemu run NAME`."""
    say("\n".join(table([[name, kernels.find(name).description] for name in kernels.names()])))


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a kernel's source."""
    say(kernels.find(name).source.removesuffix("\n"))


@command.command()
@click.argument("name")
@click.argument("folder", default=".", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace files that differ.")
def copy(name: str, folder: Path, force: bool) -> None:
    """Copy a kernel and the files that it includes into FOLDER, to change it."""
    if folder.suffix == ".s" or folder.is_file():
        raise InputError(f"{folder} must be a folder, since a kernel may consist of several files")
    copies = {folder / file.relative_to(kernels.FOLDER): file.read_bytes() for file in kernels.find(name).files}
    for target, content in copies.items():
        if not force and target.exists() and target.read_bytes() != content:
            raise InputError(f"{target} exists and differs; choose another folder, or replace it with --force")
    for target, content in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with writing(target) as file:
            file.write(content)
    say("\n".join(one_line(str(target)) for target in copies))
