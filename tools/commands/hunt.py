"""`ascemu hunt`."""

import sys

import click

from ascemu.isa import InputError, plural

from ..common.files import check_outputs, is_stdout, spare_sources, write_json
from ..common.terminal import FOUND_ERROR, StatusLine, has_colour, say
from ..hunt.api import subject_of
from ..hunt.report import describe
from ..hunt.search import Hunt
from ..launch import Request, source_files
from .shared.checks import Checks, check_options
from .shared.options import launch_options, reword

_REWORDED = {
    "arguments": ("NAME=VALUE_OR_RANGE", "Fix an argument, or say which values to try: 1..30000, 16..4096:16, 1,2,5."),
    "seed": ("N", "Seed for the search and for the data."),
    "instruction_limit": ("N", "Count a run that takes more than this many as a failure."),
}


@click.command()
@launch_options
@click.option("--blocks", "block_counts", metavar="LIST", help="Numbers of blocks to try.  [default: the kernel's]")
@click.option("--require", "required", multiple=True, metavar="CONDITION", help="Try only arguments that meet it.")
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Try this many.  [default: half a minute's worth]")
@click.option("--json", "json_file", metavar="FILE", help="Write failures and coverage as JSON; - is standard output.")
@check_options
def command(
    request: Request,
    checks: Checks,
    block_counts: str | None,
    required: tuple[str, ...],
    runs: int | None,
    json_file: str | None,
) -> None:
    """Look for the arguments and shapes on which a kernel fails.

    It chooses all that is not fixed, guided by the branches that runs take and the values that they compare. Each
    failure is made as small as it can be, and comes with the command that repeats it. To find none is no proof.

    \b
    Examples:
      ascemu hunt add.s
      ascemu hunt add.asc --arg 'x=f16[n]' --arg 'z=f16[n]' --require 'n % 16 == 0'
      ascemu hunt add_custom/ --reference golden.py
    """
    if checks.tolerance and checks.reference is None:
        raise InputError("--rtol, --atol and --ulps need --reference FILE.py")
    oracle = checks.oracle()
    hunt = Hunt(subject_of(request, {}, block_counts, required), oracle)
    inputs = {text: f"the input {name}" for name, text in request.arguments.items()}
    check_outputs([json_file], source_files(request, hunt.subject.kernel) | inputs | checks.files)
    spare_sources(json_file)

    def report() -> None:
        if json_file:
            write_json(json_file, hunt.to_dict())
        stream = sys.stderr if is_stdout(json_file) else sys.stdout
        say(describe(hunt, request.format, has_colour(stream), checks.words()), stream)

    try:
        with StatusLine(delay=0) as line:
            hunt.search(
                runs,
                lambda _: line.show(
                    f"{line.seconds:.0f} s, {plural(hunt.runs, 'run')}, {plural(len(hunt.failures), 'failure')}"
                ),
            )
    except KeyboardInterrupt:
        report()
        raise KeyboardInterrupt from None  # where the cores of the last run stood is of no interest
    report()
    if not hunt.ok:
        sys.exit(FOUND_ERROR)


reword(command, _REWORDED, without=["blocks"])
