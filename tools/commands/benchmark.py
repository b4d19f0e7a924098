"""`ascemu benchmark`."""

import os
import shutil
import subprocess
import sys
from functools import partial

import click

from ..common.terminal import say

PARTS = ("growth", "speed", "large", "shortcuts", "start")
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def command(parts: tuple[str, ...]) -> None:
    """Measure the emulator's own speed and memory.

    growth: time and peak memory at ten times the size. speed: against plain NumPy or Python. large: attention
    and a matmul at full size. shortcuts: kernels with and without them. start: start-up and the assembler. All five
    take about two minutes.
    """
    if any(os.environ.get(name) != value for name, value in _ONE_THREAD.items()):
        # NumPy is loaded by now, and both sides of a comparison must have one thread.
        again = [sys.executable, "-m", "ascemu", "benchmark", *parts]
        raise SystemExit(subprocess.run(again, env=os.environ | _ONE_THREAD, check=False).returncode)
    from ..measure import benchmark

    # Growth goes first, since a new process inherits its parent's peak of memory.
    if "growth" in (parts or PARTS) and sys.platform != "win32":
        say(f"{'growth':36}{'seconds':>9}{'peak MB':>9}{'tensors MB':>12}")
        for name in benchmark.GROWTH:
            for size, seconds, peak, tensors in benchmark.growth(name):
                say(f"{name:20}{size:16}{seconds:9.2f}{peak / 1e6:9.0f}{tensors / 1e6:12.0f}")
    if "speed" in (parts or PARTS):
        say(f"{'speed':20}{'seconds':>9}{'plain':>9}{'ratio':>8}{'instructions':>14}")
        measures = {name: partial(benchmark.against_numpy, name) for name in benchmark.WORKLOADS}
        measures["simt_gather"] = partial(benchmark.simt_gather)
        if shutil.which("g++"):
            measures |= {name: partial(benchmark.cpp_against_numpy, name) for name in benchmark.CPP_WORKLOADS}
        for name, measure in measures.items():
            ours, theirs, instructions = measure()
            say(f"{name:20}{ours:9.3f}{theirs:9.3f}{ours / theirs:8.2f}{instructions:14,}")
    if "large" in (parts or PARTS):
        say(f"{'large':20}{'seconds':>9}{'instructions':>14}")
        for name, sizes in benchmark.FULL_SIZES.items():
            seconds, instructions = benchmark.at_full_size(name)
            shape = ", ".join(f"{key} = {size}" for key, size in sizes.items())
            say(f"{name:20}{seconds:9.1f}{instructions:14,}  {shape}")
    if "shortcuts" in (parts or PARTS):
        say(f"{'shortcuts':20}{'seconds':>9}{'without':>9}{'gain':>8}")
        for name in ("add_small_tiles", *benchmark.OPERATORS):
            quick, slow = benchmark.with_and_without_shortcuts(name)
            say(f"{name:20}{quick:9.3f}{slow:9.3f}{slow / quick:8.1f}")
    if "start" in (parts or PARTS):
        ours, theirs = benchmark.start_up()
        say(f"run hello: {ours:.3f} s, {ours / theirs:.1f} times the {theirs:.3f} s of importing NumPy")
        say(f"assembling 10,000 lines: {benchmark.assembling():.2f} s")
