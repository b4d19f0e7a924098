"""`ascemu profile`."""

import re
import shutil
import sys
from dataclasses import replace

import click

from ascemu.emu import Result
from ascemu.isa import InputError

from ..common.files import is_stdout, spare_sources, write_json
from ..common.terminal import FOUND_ERROR, can_draw, has_colour, say
from ..jobs import prepare_any
from ..launch import Request
from ..render import render_all
from ..reports.comparison import compare, read_profile, render_comparison
from ..reports.listing import LINES, render
from ..reports.profile import Profile
from .shared.options import launch_options
from .shared.outputs import Outputs, output_options


def _window(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{0,18}):(\d{1,18})", re.sub("[,_ ]", "", text))
    if not found or int(found[1] or 0) >= int(found[2]):
        raise click.BadParameter(f"write FROM:TO in cycles, such as 1000:5000, not {text!r}")
    return int(found[1] or 0), int(found[2])


@click.command()
@launch_options
@click.option("--against", metavar="KERNEL|FILE.json", help="Compare with another kernel, or with a saved profile.")
@click.option("--json", "json_file", metavar="FILE", help="Write the profile as JSON; - is standard output.")
@click.option(
    "--lines",
    type=click.IntRange(0),
    default=LINES,
    metavar="N",
    help=f"Show the N heaviest source lines; 0 shows all.  [default: {LINES}]",
)
@click.option("--block", type=click.IntRange(0), metavar="N", help="Draw this block.  [default: the last to end]")
@click.option("--window", callback=_window, metavar="FROM:TO", help="Draw only these cycles.")
@output_options
def command(
    request: Request,
    outputs: Outputs,
    against: str | None,
    json_file: str | None,
    lines: int,
    block: int | None,
    window: tuple[int, int] | None,
) -> None:
    """Show where the cycles go, why pipes stall, and what to try.

    \b
    Examples:
      ascemu profile add.s
      ascemu profile add.s --json before.json
      ascemu profile add.s -D TILE=16384 --against before.json
    """
    job = prepare_any(request)
    before, earlier, read = None, None, {}
    if against and against.lower().endswith(".json"):
        before, read = read_profile(against), {against: "the saved profile"}
    elif against is not None:
        earlier = prepare_any(replace(request, kernel=against))
        read = earlier.files
    outputs.check([json_file], job.files | read)
    spare_sources(json_file)

    if earlier:
        before = Profile(earlier.run(trace=outputs.max_events)).to_dict()
    result = job.run(**outputs.options() | {"trace": outputs.max_events})

    profile, cores = Profile(result), _cores(result, block)
    if window and window[0] >= result.cycles:
        raise InputError(f"--window starts at cycle {window[0]:,}, but the run ends at {result.cycles:,}")
    comparison = compare(before, profile.to_dict()) if before else None
    outputs.write(result, profile)
    if json_file:
        document = profile.to_dict() | ({"comparison": comparison} if comparison else {})
        write_json(json_file, document)
    stream = sys.stderr if is_stdout(json_file) or outputs.takes_stdout else sys.stdout
    colour, unicode, columns = has_colour(stream), can_draw(stream), shutil.get_terminal_size((120, 0)).columns
    text = (
        render_comparison(comparison)
        if comparison
        else render(profile, columns=columns, lines=lines, cores=cores, window=window, colour=colour, unicode=unicode)
    )
    say("\n\n".join(filter(None, [text, render_all(result.diagnostics, request.format, colour=colour)])), stream)
    if not result.ok:
        sys.exit(FOUND_ERROR)


def _cores(result: Result, block: int | None) -> list[int]:
    if block is not None and block >= result.blocks:
        raise InputError(f"--block {block}: the launch has blocks 0 to {result.blocks - 1}")
    return [index for index, core in enumerate(result.cores) if core.id.block == block]
