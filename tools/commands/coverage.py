"""`ascemu coverage`."""

import sys

import click

from ascemu.isa import plural

from ..common.terminal import FOUND_ERROR, complain, has_colour, say
from ..common.text import one_line
from ..coverage import NEVER, line_counts, listing, never_run
from ..jobs import prepare_any
from ..launch import Request
from ..render import render_all
from .shared.options import launch_options


@click.command()
@launch_options
@click.option("--missed", is_flag=True, help="Show only the lines that never ran, with their neighbours.")
def command(request: Request, missed: bool) -> None:
    """List a kernel with how often each line ran.

    Counts are over all cores. A line that never ran is marked #####: no hazard in it can have been found. Of the files
    that assembly includes, only such lines are shown.

    \b
    Example:
      ascemu coverage softmax --arg rows=4 --arg cols=100
    """
    result = prepare_any(request).run()
    kernel, counts, colour = result.kernel, line_counts(result), has_colour(sys.stdout)
    never = never_run(counts)
    if request.format == "line":
        say("\n".join(one_line(f"{file}:{line}: note: this line never ran") for file, line in never))
    else:
        # Much of a C++ kernel stands in its headers.
        whole = [kernel.file] if result.lines is None else counts
        files = (
            "\n".join(listing(file, kernel.sources[file], lines, missed or file not in whole, colour))
            for file, lines in counts.items()
        )
        total = sum(map(len, counts.values()))
        verdict = f"{total - len(never):,} of {plural(total, 'line')} with code ran"
        if never:
            verdict += f"; those marked {NEVER} went unchecked, so run it with arguments that reach them"
        if result.lines is not None and any(core.stopped_at for core in result.cores):
            verdict = "a core did not finish, so only the lines that had issued instructions are counted"
        say("\n\n".join([*filter(None, files), verdict]))
    if not result.ok:
        complain(render_all(result.errors, "line"))
        sys.exit(FOUND_ERROR)
