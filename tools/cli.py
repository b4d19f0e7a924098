"""The `ascemu` command. It imports only the subcommand that is asked for, and turns each failure into a message."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import click

from ascemu import __version__

from .common.terminal import INTERRUPTED, PIPE_CLOSED, WRONG_INPUT, complain
from .failure import describe_failure


class Commands(click.Group):
    """Each module in `commands/` is the command of that name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (Path(__file__).parent / "commands").glob("[a-z]*.py")
        return sorted(path.stem.replace("_", "-") for path in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f".commands.{cmd_name.replace('-', '_')}", __package__).command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, names = args[0], self.list_commands(ctx)
        if name == "help":
            return self.resolve_command(ctx, [*args[1:], "--help"]) if args[1:] else _show_help(ctx)
        if name not in names and not name.startswith("-") and not ctx.resilient_parsing:
            from ascemu.isa import did_you_mean

            runner = {".s": "run", ".asc": "exec", ".cpp": "exec"}.get(Path(name).suffix)
            hint = f"; to run it, write ascemu {runner} {name}" if runner else did_you_mean(name, names)
            ctx.fail(f"there is no command {name!r}{hint}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reporting_failures(ctx):  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _reporting_failures(ctx):
            return super().invoke(ctx)


def _show_help(context: click.Context) -> NoReturn:
    click.echo(context.get_help())
    context.exit()


@contextmanager
def _reporting_failures(context: click.Context) -> Iterator[None]:
    """Left to itself, click would take Ctrl-C for an abort and a closed pipe for status 1."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
        context.exit(PIPE_CLOSED)
    except KeyboardInterrupt as interrupt:
        complain(describe_failure(interrupt))
        context.exit(INTERRUPTED)
    except (ValueError, OSError, MemoryError) as error:
        from ascemu.isa import InputError

        if isinstance(error, ValueError) and not isinstance(error, InputError):
            raise
        complain(describe_failure(error, context.meta.get("format", "full")))
        if isinstance(error, OSError):
            _drop_output()
        context.exit(WRONG_INPUT)


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """So that temporary files and child processes go, as they do after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _drop_output() -> None:
    """Python flushes standard output again as it exits, and would fail again."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="ascemu")
def cli() -> None:
    """Emulator and assembler for the Ascend AI Core (A2/A3, 950, 310P, 310B, 910A).

    \b
    Start with:
      ascemu kernels      list the bundled kernels
      ascemu run hello    run one

    Exit status: 0 if all is well, 1 if the run found an error, 2 if the source, an argument or a file is wrong.
    """


def main(args: Sequence[str] | None = None) -> NoReturn:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # started with it closed
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with _unwinding_on_sigterm():
        cli.main(args, prog_name="ascemu")
