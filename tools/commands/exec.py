"""`ascemu exec`."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from ascemu.emu import Result
from ascemu.isa import Chip, Diagnostic, InputError, Location

from ..common.files import is_stdout, spare_sources
from ..common.terminal import FOUND_ERROR, can_draw, complain, has_colour, progress_line
from ..common.text import harmless, one_line
from ..cpp.dialect.kinds import Kind
from ..cpp.operators.aclnn import Aclnn
from ..cpp.operators.operator import load_all
from ..cpp.running.session import ABORTS, Session, Settings
from ..cpp.toolchain.build import Program, build
from ..cpp.toolchain.compiler import BuildError
from ..cpp.toolchain.recipe import Recipe
from ..cpp.wire import Message, Record
from ..launch import choose_chip
from .shared.hosts import device_options, key_of, settings_of, show_findings, show_launch, write_launches
from .shared.options import chip_option, format_option, pair_option
from .shared.outputs import Outputs, output_options


class _WithProgramArguments(click.Command):
    """What follows `--` is the program's, where click would add it to the sources."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["program"] = tuple(args[end + 1 :])
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- ARGUMENT...]"]


@click.command(cls=_WithProgramArguments)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("-I", "include", multiple=True, metavar="DIR", help="Also look here for headers.")
@click.option("--isystem", multiple=True, metavar="DIR", help="The same for a library: findings name its callers.")
@pair_option("-D", "defines", metavar="NAME=VALUE", help="Define a macro.")
@click.option("-l", "libraries", multiple=True, metavar="LIBRARY", help="Link a host library.")
@click.option("-L", "folders", multiple=True, metavar="DIR", help="Also look here for libraries.")
@click.option("--op", "operators", multiple=True, metavar="FOLDER", help="An operator project, to call through aclnn.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="The cores of kernels that state none.")
@chip_option
@device_options
@click.option("--save-launch", metavar="FILE.s", help="Save a launch as assembly, with its inputs beside it.")
@click.option("--profile", is_flag=True, help="Show where a launch's cycles go, line by line.")
@output_options
@click.option(
    "--launch",
    "chosen",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="The launch that is saved, profiled and traced.  [default: 1]",
)
@format_option
@click.option("-v", "--verbose", is_flag=True, help="Show each launch's pipes, and all that the compiler says.")
@click.option("-q", "--quiet", is_flag=True, help="Leave out the line about each launch.")
@click.pass_context
def command(context: click.Context, /, **given: Any) -> None:
    """Build and run a C++ program, with its kernels on the emulator.

    The program runs natively, with your rights: this is no sandbox. It keeps standard output; findings and times go to
    standard error. It needs g++ 12 or later, on Linux.

    \b
    Example:
      ascemu exec add.asc
      ascemu exec kernel.cpp main.cpp -I include -- --size 4096
    """
    json_file, saved, outputs, chosen = (given[name] for name in ("json_file", "save_launch", "outputs", "chosen"))
    if saved is not None and not saved.endswith(".s"):
        raise InputError(f"--save-launch writes assembly; name the file {saved or 'launch'}.s")
    protected = dict.fromkeys(given["sources"], "a source file")
    outputs.check([json_file, saved], protected)
    spare_sources(json_file)
    chip = choose_chip(given["chip"], given["figures"])

    with progress_line() as progress:
        aclnn = _aclnn(given, chip)
        program = _build(given, chip, aclnn)
        with _Printing(settings_of(given, chip, progress=progress), given, aclnn) as session:
            if saved:
                session.recordings[chosen] = None
            status = session.run(program, context.meta["program"])

    if json_file:
        write_launches(json_file, session.launches, status, session.diagnostics)
    if saved and (recording := session.recordings[chosen]):
        replay = recording.save(Path(saved).expanduser(), protected)
        complain(one_line(f"ascemu: saved launch {chosen}; replay it with: {replay}"))
    if chosen <= len(session.launches):
        _write_timeline(session.launches[chosen - 1], outputs, given["profile"])
    has_errors = any(d.is_error for d in session.diagnostics) or not all(result.ok for result in session.launches)
    if status and not any(d.code == "crash" for d in session.diagnostics):
        complain(f"ascemu: the program ended with status {status}")
    if (saved or outputs.is_wanted or given["profile"]) and len(session.launches) < chosen and not status:
        raise InputError(f"there is no launch {chosen}: the program made {len(session.launches)}")
    if status or has_errors:
        sys.exit(FOUND_ERROR)


def _aclnn(given: dict[str, Any], chip: Chip) -> Aclnn:
    include = [os.path.expanduser(path) for path in given["include"]]
    return Aclnn(
        [it for folder in given["operators"] for it in load_all(folder, include, given["defines"], chip)], chip
    )


def _build(given: dict[str, Any], chip: Chip, aclnn: Aclnn) -> Program:
    files, include, isystem, folders = (
        [os.path.expanduser(path) for path in given[name]] for name in ("sources", "include", "isystem", "folders")
    )
    if given["operators"]:
        isystem.append(str(aclnn.headers()))
    kind = Kind(given["kind"]) if given["kind"] else None
    try:
        return build(Recipe(files, include, isystem, given["defines"], given["libraries"], folders, kind), chip)
    except BuildError as error:
        if given["verbose"]:
            complain(harmless(error.log))
        raise


def _write_timeline(result: Result, outputs: Outputs, wants_profile: bool) -> None:
    if not wants_profile:
        return outputs.write(result)
    from ..reports.listing import render
    from ..reports.profile import Profile

    profile, columns = Profile(result), shutil.get_terminal_size((120, 0)).columns
    outputs.write(result, profile)
    complain(render(profile, columns=columns, colour=has_colour(sys.stderr), unicode=can_draw(sys.stderr)))


class _Printing(Session):
    """Prints as the program runs, so that findings stand among its own output."""

    def __init__(self, settings: Settings, given: dict[str, Any], aclnn: Aclnn) -> None:
        is_diverted = is_stdout(given["json_file"]) or given["outputs"].takes_stdout
        super().__init__(settings, sys.stderr.fileno() if is_diverted else None)
        self.given, self.aclnn = given, aclnn
        self.output = sys.stderr if is_diverted else sys.stdout
        self.shown: set[object] = set()

    def on_operator(self, record: Record, message: Message, at: Location) -> int | bytes:
        return self.aclnn.answer(self, record, message, at)

    def options_for(self, number: int) -> dict[str, Any]:
        outputs: Outputs = self.given["outputs"]
        recorded = outputs.options() | ({"trace": outputs.max_events} if self.given["profile"] else {})
        return self.options | recorded if number == self.given["chosen"] else self.options

    def on_launch(self, result: Result) -> None:
        self.output.write(harmless(result.stdout))
        self.output.flush()
        self._show(result.diagnostics)
        if self.given["verbose"] or not self.given["quiet"]:
            show_launch(len(self.launches), result, self.given["verbose"])

    def on_diagnostic(self, diagnostic: Diagnostic) -> None:
        self._show([diagnostic])

    def _show(self, diagnostics: list[Diagnostic]) -> None:
        """A finding that an earlier launch had too is only counted, unless it stopped this launch."""
        new = [found for found in diagnostics if key_of(found) not in self.shown or found.code in ABORTS]
        self.shown.update(map(key_of, diagnostics))
        show_findings(new, self.given["format"])
