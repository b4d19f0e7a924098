"""`ascemu debug`."""

import sys
from contextlib import suppress

import click

from ascemu.isa import InputError, plural

from ..common.terminal import FOUND_ERROR, complain
from ..debugger import Debugger, Shell
from ..debugger.commands import AHEAD
from ..debugger.shell import PROMPT, Failed, read_script
from ..failure import describe_failure
from ..jobs import prepare_any
from ..launch import Request
from .shared.options import launch_options


class _InOrder(click.Command):
    """As in gdb, `-x` and `-ex` run in the order in which they are given, which click does not pass on."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["order"] = [option.name for option in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


@click.command(cls=_InOrder)
@launch_options
@click.option("-x", "--command", "scripts", multiple=True, metavar="FILE", help="Run the commands in a file.")
@click.option("-ex", "--ex", "lines", multiple=True, metavar="COMMAND", help="Run a command.")
@click.option("--batch", "-batch", is_flag=True, help="Leave after those commands, or at the first that fails.")
@click.option("--replay", type=click.IntRange(0), default=0, metavar="SEED", help="Seeds above 0 vary the timing.")
def command(request: Request, scripts: tuple[str, ...], lines: tuple[str, ...], batch: bool, replay: int) -> None:
    """Step through a kernel, with gdb's commands.

    KERNEL is assembly, a C++ file or the folder of an operator project, as for run.

    Break on a line, label, function, cycle, core, condition or finding; step forwards and backwards; look at the
    pipes, the flags and any memory; ask who wrote a byte. Type help at the prompt.

    \b
    Examples:
      ascemu debug softmax --arg rows=4
      ascemu debug add.s --batch -ex "break finding 1" -ex run -ex "info pipes"
      ascemu debug add_custom/ --arg 'x=f16[8,2048]' --arg 'y=f16[8,2048]' -ex "break DataCopy"
    """
    given = {"scripts": iter([read_script(path) for path in scripts]), "lines": iter([[("", it)] for it in lines])}
    order = click.get_current_context().meta["order"]
    script = [line for name in order if name in given for line in next(given[name])]
    job = prepare_any(request)
    with Debugger(
        job.kernel, job.arguments, blocks=job.blocks, chip=job.chip, replay=replay, **job.options
    ) as debugger:
        shell = Shell(debugger, click.echo, request.format)
        if not batch:
            made_up = f", random data (seed {job.seed}) for {', '.join(job.random)}" if job.random else ""
            title = f"{job.kernel.name} on {job.chip.name}, {plural(debugger.core_count, 'core')}{made_up}."
            shell.say([f"{title} Type help for the commands.", AHEAD, *shell.views.position()])
        _run_script(shell, script, batch)
        if not batch:
            _prompt(shell)


def _run_script(shell: Shell, script: list[tuple[str, str]], batch: bool) -> None:
    try:
        shell.run_script(script)
    except InputError as error:
        if batch and not isinstance(error, Failed):
            raise
        complain(describe_failure(error))
        if batch:
            sys.exit(FOUND_ERROR)
    except KeyboardInterrupt:
        if batch:
            raise


def _prompt(shell: Shell) -> None:
    is_typed = sys.stdin is not None and sys.stdin.isatty()
    if is_typed:
        _edit_lines(shell)
    while sys.stdin is not None and not shell.is_over:
        line = None
        try:
            line = input(PROMPT if is_typed else "")
            shell.say([] if is_typed else [PROMPT + line])
            shell.execute(line)
        except EOFError:
            shell.say(["quit"] if is_typed else [])
            return
        except KeyboardInterrupt:
            if not is_typed:
                raise
            shell.say(["\nQuit"] if line is None else [])
        except (InputError, UnicodeError) as error:
            sys.stdout.flush()
            complain(describe_failure(error))


def _edit_lines(shell: Shell) -> None:
    """History and Tab, where Python has readline."""
    with suppress(ImportError):
        import readline

        def complete(word: str, index: int) -> str | None:
            before = readline.get_line_buffer()[: readline.get_begidx()]
            found = [name for name in shell.completions(before) if name.startswith(word)]
            return found[index] if index < len(found) else None

        readline.set_completer(complete)
        readline.set_completer_delims(" ()[],+*/<>=!&|")
        readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
