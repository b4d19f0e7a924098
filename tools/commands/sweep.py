"""`ascemu sweep`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ascemu.isa import Kernel

from ..common.files import STDOUT, check_outputs, is_stdout, spare_sources, write_json
from ..common.lists import split_outside
from ..common.tensors import TENSOR_SUFFIXES
from ..common.terminal import FOUND_ERROR, WRONG_INPUT, StatusLine, has_colour, say
from ..jobs import AnyKernel
from ..launch import Request
from ..sweep import Axis, Grid, Sweep, Template, dask_executor, parse_axis
from ..sweep.api import first_kernel, vet
from ..sweep.pools import JOB_LIMIT
from ..sweep.report import TOP, describe, totals
from .shared.options import launch_options, reword

if TYPE_CHECKING:
    from ..cpp.job import Built

_PROGRESS_PERIOD = 0.1
_AS_LISTS = {
    "chip": ("LIST", "Bundled chips, or .toml chip files."),
    "figures": ("FIGURE=LIST", "Values for one of the chip's figures."),
    "defines": ("NAME=LIST", "Values for a constant."),
    "arguments": ("NAME=LIST", "Values for a parameter. For a tensor: its data as for run, or several files."),
}


@click.command()
@launch_options
@click.option("--blocks", "block_counts", metavar="LIST", help="Blocks to launch.  [default: the kernel's .blocks]")
@click.option("--seed", "seeds", metavar="LIST", help="Seeds for inputs that are not passed.")
@click.option("--csv", "csv_file", metavar="FILE", help="Write a row as each point ends; - is standard output.")
@click.option("--json", "json_file", metavar="FILE", help="Write points, findings and coverage as JSON.")
@click.option("--top", type=click.IntRange(0), default=TOP, show_default=True, metavar="N", help="Points to rank.")
@click.option("--allow-refused", is_flag=True, help="Points that do not assemble or launch do not fail the sweep.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, JOB_LIMIT), metavar="N", help="Local workers.  [default: one a processor]"
)
@click.option("--dask", metavar="ADDRESS|local", help="Run on a Dask cluster; needs the dask extra.")
def command(
    request: Request,
    block_counts: str | None,
    seeds: str | None,
    csv_file: str | None,
    json_file: str | None,
    top: int,
    allow_refused: bool,
    jobs: int | None,
    dask: str | None,
) -> None:
    """Run a grid of arguments, to tune a kernel or hunt for a race.

    --arg, -D, --set, --blocks, --chip and --seed each take a list, and every combination is run. A list has values and
    ranges with both ends: 1,2,5 or 1..8 or 0..4096:256 (a step) or 16..1024:*2 (a factor).

    \b
    Example:
      ascemu sweep add.s -D TILE=1024..8192:1024 --blocks 8,24,48 --csv tiles.csv
    """
    axes = [parse_axis("define", name, text) for name, text in request.defines.items()]
    axes += [parse_axis("figure", name, text) for name, text in request.figures.items()]
    lists = {"blocks": block_counts, "chip": request.chip, "seed": seeds}
    axes += [parse_axis(kind, kind, text) for kind, text in lists.items() if text is not None]
    base = replace(request, chip=None, defines={}, figures={}, arguments={})
    kernel = first_kernel(Template(base), axes)
    arguments = {name: _argument(kernel, name, text) for name, text in request.arguments.items()}
    axes = [*filter(None, arguments.values()), *axes]
    template = Template(
        replace(base, arguments={name: request.arguments[name] for name, a in arguments.items() if not a})
    )
    sweep = Sweep(template, Grid(axes))
    check_outputs([csv_file, json_file], vet(template, axes, kernel))
    spare_sources(csv_file, json_file)

    stream = sys.stderr if is_stdout(csv_file, json_file) else sys.stdout
    try:
        with ExitStack() as stack:
            executor = None if dask is None else stack.enter_context(dask_executor(dask, jobs))
            progress = None if csv_file == STDOUT and sys.stdout.isatty() else stack.enter_context(_progress(sweep))
            sweep.run(executor, None if executor else jobs, csv_file, progress)
    finally:  # after Ctrl-C too
        if sweep.counts:
            if json_file:
                write_json(json_file, sweep.to_dict())
            say(describe(sweep, top, request.format, has_colour(stream), template.request.command()), stream)
    if sweep.counts["error"] or sweep.counts["crashed"]:
        sys.exit(FOUND_ERROR)
    if sweep.counts["refused"] and not (allow_refused and sweep.counts["ok"]):
        sys.exit(WRONG_INPUT)


# These two take lists here, in place of the single numbers that other commands take.
reword(command, _AS_LISTS, without=["blocks", "seed"])


def _cpp_argument(kernel: "Built", name: str, text: str) -> Axis | None:
    from ..cpp.job import is_tensor, takes_one_value

    if not takes_one_value(kernel, name) or os.path.exists(text):
        return None
    parts = list(dict.fromkeys(split_outside(text)))
    if all(is_tensor(part) or part.lower() in ("nullptr", "true", "false") for part in parts):
        return Axis("arg", name, parts) if parts[1:] else None
    return parse_axis("arg", name, text)


def _argument(kernel: AnyKernel, name: str, text: str) -> Axis | None:
    """None for what all points share."""
    if not isinstance(kernel, Kernel):
        return _cpp_argument(kernel, name, text)
    files = [part.strip() for part in text.split(",")]
    if len(files) > 1 and all(file.lower().endswith(TENSOR_SUFFIXES) for file in files) and not os.path.exists(text):
        return Axis("arg", name, list(dict.fromkeys(files)))
    is_tensor = name in kernel.tensors or (name not in kernel.parameters and text.lower().endswith(TENSOR_SUFFIXES))
    return None if is_tensor else parse_axis("arg", name, text)


@contextmanager
def _progress(sweep: Sweep) -> Iterator[Callable[[Sweep], None] | None]:
    def show(sweep: Sweep) -> None:
        done = sweep.counts.total()
        left = f", about {line.seconds * (sweep.grid.size / done - 1):,.0f} s to go" if done else ""
        line.show(totals(sweep) + left, _PROGRESS_PERIOD if done > 100 else 0)

    with StatusLine(delay=0) as line:
        show(sweep)
        yield show if line.is_shown else None
