"""`ascemu run`."""

import math
import sys
from collections.abc import Mapping

import click

from ascemu.emu import Result, as_array
from ascemu.isa import Array, InputError, nearest_or_all

from ..common.files import is_stdout, spare_sources, write_json
from ..common.tensors import check_tensor_name, read_tensor, write_tensor
from ..common.terminal import FOUND_ERROR, can_draw, complain, has_colour, say
from ..common.text import harmless
from ..compare import Comparison, Tolerance, compare
from ..jobs import AnyJob, prepare_any
from ..launch import Request
from ..render import render_all
from ..reports.summary import summary
from .shared.checks import Checks, check_options
from .shared.options import launch_options, pair_option
from .shared.outputs import Outputs, output_options


@click.command()
@launch_options
@pair_option("--out", "outs", metavar="NAME=FILE", help="Save an output, or a random input, as .npy or .bin.")
@click.option("--json", "json_file", metavar="FILE", help="Write the result as JSON; - is standard output.")
@pair_option("--expect", "goldens", metavar="NAME=FILE", help="Compare an output with a golden file.")
@check_options
@click.option(
    "--replay",
    type=click.IntRange(0),
    metavar="SEED",
    help="Move data by the clock, to see what a race does to the outputs. Seeds above 0 vary the timing.",
)
@click.option("-q", "--quiet", is_flag=True, help="Leave out the summary.")
@output_options
def command(
    request: Request,
    outputs: Outputs,
    outs: dict[str, str],
    json_file: str | None,
    goldens: dict[str, str],
    checks: Checks,
    replay: int | None,
    quiet: bool,
) -> None:
    """Run a kernel: values, cycles and hazards.

    KERNEL is a .s file, the name of a bundled kernel, a C++ file, or the folder of an operator project. Inputs of
    assembly that are not passed get seeded random data. For the others, a type and a shape ask for that.

    \b
    Example:
      ascemu run add.s --arg x=x.npy --arg y=y.npy --out z=z.npy
      ascemu run add_custom/ --arg x=x.npy --arg 'y=f16[8,2048]'
    """
    if checks.tolerance and any(checks.tolerance) and not goldens and checks.reference is None:
        raise InputError("--rtol, --atol and --ulps need --expect NAME=FILE or --reference FILE.py")
    oracle = checks.oracle()
    job = prepare_any(request)
    expected = {name: _read_golden(job, name, path) for name, path in goldens.items()}
    _check_outs(job, outs)
    protected = job.files | checks.files | {path: f"the golden file of {name}" for name, path in goldens.items()}
    outputs.check([*outs.values(), json_file], protected)
    spare_sources(json_file)

    for name in sorted(request.arguments.keys() - outs.keys() - goldens.keys()):
        if name in job.tensors and job.tensors[name].role == "output":
            complain(f"ascemu: --arg only lends its shape to the output {name}; --out saves it, and --expect checks it")

    result = job.run(replay=replay, **outputs.options())

    tolerance, tensors = checks.tolerance or Tolerance(), job.tensors
    comparisons = [compare(n, tensors[n].dtype, result.outputs[n], array, tolerance) for n, array in expected.items()]
    if oracle:
        comparisons += oracle.check(job.all_arguments, tensors, result)
    # Files go first, so that a closed pipe loses none of them.
    for name, path in outs.items():
        array = (
            result.outputs[name] if name in result.outputs else as_array(name, tensors[name].dtype, job.arguments[name])
        )
        write_tensor(path, tensors[name].dtype, array.reshape(job.tensors[name].shape))
    if json_file:
        extra = {"expectations": [comparison.to_dict() for comparison in comparisons]} if comparisons else {}
        write_json(json_file, result.to_dict() | extra)
    outputs.write(result, comparisons=comparisons)
    is_diverted = is_stdout(json_file) or outputs.takes_stdout
    _print(job, result, comparisons, request.format, quiet, to_stderr=is_diverted)
    if not result.ok or not all(comparison.ok for comparison in comparisons):
        sys.exit(FOUND_ERROR)


def _outputs(job: AnyJob) -> list[str]:
    return [name for name, tensor in job.tensors.items() if tensor.role in ("output", "inout")]


def _no_output(job: AnyJob, option: str, name: str) -> InputError:
    hint = nearest_or_all(name, _outputs(job), "it has")
    return InputError(f"{option}: {job.kernel.name} has no output {name!r}{hint}")


def _check_outs(job: AnyJob, outs: Mapping[str, str]) -> None:
    for name, path in outs.items():
        if name not in job.tensors or job.tensors[name].role == "workspace":
            raise _no_output(job, "--out", name)
        check_tensor_name(path)


def _read_golden(job: AnyJob, name: str, path: str) -> Array:
    if name not in _outputs(job):
        raise _no_output(job, "--expect", name)
    if job.tensors[name].dtype.numpy.kind == "c":
        raise InputError(f"--expect compares real numbers; save {name} with --out")
    golden = read_tensor(path, job.tensors[name].dtype)
    if not job.tensors[name].dtype.size and golden.shape == ((count := math.prod(job.tensors[name].shape)) + 1,):
        golden = golden[:count]  # an odd number of 4-bit elements leaves half a byte of padding in a .bin
    try:
        job.check_golden(name, golden)
    except InputError as error:
        raise InputError(f"--expect {name}={path}: {error}") from None
    return golden


def _print(
    job: AnyJob, result: Result, comparisons: list[Comparison], format: str, quiet: bool, to_stderr: bool
) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    colour = has_colour(stream)
    parts = [
        "" if to_stderr else harmless(result.stdout).removesuffix("\n"),
        render_all(result.diagnostics, format, colour=colour),
        "" if quiet else summary(result, random=job.random, seed=job.seed, colour=colour, unicode=can_draw(stream)),
        *(str(c) if c.ok else f"error: {c}" for c in comparisons if not (quiet and c.ok)),
    ]
    say("\n\n".join(filter(None, parts)), stream)
