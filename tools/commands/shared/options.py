"""The options that the commands share.

@click.command()
@launch_options
def command(request: Request) -> None:
    result = prepare(request).run()
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from ascemu.isa import DEFAULT_CHIP

from ...launch import Request
from ...render import FORMATS

Command = Callable[..., Any]


def pairs(context: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    """A click callback for an option that is repeated as NAME=VALUE. As in C, `-D NAME` means 1."""
    found: dict[str, str] = {}
    for item in given:
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals and option.name == "defines":
            value = "1"
        if not name or not value:
            raise click.BadParameter(f"write {option.metavar}, not {item!r}")
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given twice")
    return found


def pair_option(*names: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(*names, multiple=True, callback=pairs, metavar=metavar, help=help)


def _remember_format(context: click.Context, option: click.Parameter, format: str) -> str:
    context.meta["format"] = format  # the group prints assembly errors
    return format


chip_option = click.option(
    "--chip", metavar="NAME|FILE", help=f"A bundled chip, or a .toml chip file.  [default: .chip's, or {DEFAULT_CHIP}]"
)
set_option = pair_option("--set", "figures", metavar="FIGURE=VALUE", help="Change one of the chip's figures.")
auto_sync_option = click.option(
    "--no-auto-sync", is_flag=True, help="Leave out the ordering that the vendor's compiler inserts in C++."
)
dirty_option = click.option(
    "--dirty", is_flag=True, help="Start with the mask, modes and memory that another kernel left."
)
waive_option = click.option("--waive", multiple=True, metavar="CODE", help="Do not report this kind of finding.")
format_option = click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="full",
    callback=_remember_format,
    help="Show errors with their source lines, or as one file:line: each.",
)
_SOURCE = (
    click.argument("kernel"),
    chip_option,
    set_option,
    pair_option("-D", "defines", metavar="NAME=VALUE", help="Define a constant, or override its default."),
    click.option("-I", "include", multiple=True, metavar="DIR", help="Also look here for included files."),
    format_option,
)
_RUN = (
    click.option("--name", metavar="NAME", help="One of a C++ file's kernels, or of a project's operators."),
    click.option("--blocks", type=int, metavar="N", help="Blocks to launch.  [default: the kernel's .blocks]"),
    pair_option(
        "--arg", "arguments", metavar="NAME=VALUE", help="A number, or for a tensor a .npy or .bin file or a list."
    ),
    click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed for inputs that are not passed."),
    click.option(
        "--instruction-limit",
        type=click.IntRange(1),
        metavar="N",
        help="Stop after this many, over all cores.  [default: when a run has long made no progress]",
    ),
    click.option("--warm-l2", is_flag=True, help="Start with the tensors in L2, as a repeated launch does."),
    dirty_option,
    waive_option,
    click.option("--no-shortcuts", is_flag=True, help="Check, compute and time every core by itself."),
    auto_sync_option,
)


def gather(command: Command, options: Iterable[Callable[[Command], Command]], name: str, record: Any) -> Command:
    """Add options, which the command gets under one name, as the fields of a dataclass."""

    @wraps(command)
    def gathered(*arguments: Any, **given: Any) -> Any:
        ours = {item.name: given.pop(item.name) for item in fields(record) if item.name in given}
        return command(*arguments, **{name: record(**ours)}, **given)

    decorated: Command = gathered
    for option in reversed(list(options)):
        decorated = option(decorated)
    return decorated


def source_options(command: Command) -> Command:
    """KERNEL and the options that decide how it assembles. The command gets them as `request`."""
    return gather(command, _SOURCE, "request", Request)


def launch_options(command: Command) -> Command:
    """Those of `source_options`, and all that decide how it runs."""
    return gather(command, (*_SOURCE, *_RUN), "request", Request)


def reword(command: click.Command, texts: Mapping[str, tuple[str, str]], without: Collection[str]) -> None:
    """For a command that reads some of the shared options otherwise. `texts` has the metavar and help of each."""
    command.params = [option for option in command.params if option.name not in without]
    for option in command.params:
        if isinstance(option, click.Option) and option.name in texts:
            option.metavar, option.help = texts[option.name]
