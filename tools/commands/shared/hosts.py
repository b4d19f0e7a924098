"""What `exec` and `env` share: the options of a host program's device, and how its launches are reported."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from ascemu.emu import Result
from ascemu.isa import Chip, Diagnostic, plural

from ...common.files import write_json
from ...common.terminal import can_draw, complain, has_colour
from ...common.text import one_line
from ...cpp.running.session import TIMEOUT, Settings
from ...render import render_all
from ...reports.summary import counted, provisos, summary, task_time
from .options import Command, auto_sync_option, dirty_option, set_option, waive_option

_DEVICE = (
    auto_sync_option,
    set_option,
    waive_option,
    dirty_option,
    click.option("--leaks", is_flag=True, help="Report device memory that the program never frees."),
    click.option(
        "--instruction-limit",
        type=click.IntRange(1),
        metavar="N",
        help="Stop a launch after this many, over all cores.  [default: when it has long made no progress]",
    ),
    click.option(
        "--timeout",
        type=click.IntRange(0),
        default=TIMEOUT,
        metavar="SECONDS",
        help=f"Stop a core that only computes for this long; 0 never does.  [default: {TIMEOUT}]",
    ),
    click.option(
        "--json", "json_file", metavar="FILE", help="Write every launch's result as JSON; - is standard output."
    ),
)


def device_options(command: Command) -> Command:
    for option in reversed(_DEVICE):
        command = option(command)
    return command


def settings_of(given: Mapping[str, Any], chip: Chip, **more: object) -> Settings:
    """`more` are options of every launch."""
    options = {name: given[name] for name in ("instruction_limit", "dirty")}
    options["waive"] = [code.strip() for codes in given["waive"] for code in codes.split(",")]
    return Settings(chip, not given["no_auto_sync"], given["timeout"], options | more, given["leaks"])


def write_launches(file: str, launches: Iterable[Result], status: int, diagnostics: Iterable[Diagnostic]) -> None:
    document = {
        "launches": [result.to_dict() for result in launches],
        "exit_status": status,
        "diagnostics": [diagnostic.to_dict() for diagnostic in diagnostics],
    }
    write_json(file, document)


def key_of(diagnostic: Diagnostic) -> tuple[object, ...]:
    """Equal for the same finding in two launches."""
    return diagnostic.code, *(mark.location for mark in diagnostic.marks)


def show_findings(diagnostics: Sequence[Diagnostic], format: str) -> None:
    if diagnostics:
        text = render_all(diagnostics, format, colour=has_colour(sys.stderr))
        complain(text + "\n" if format == "full" else text)


def show_launch(number: int, result: Result, in_full: bool = False) -> None:
    if in_full:
        return complain(summary(result, colour=has_colour(sys.stderr), unicode=can_draw(sys.stderr)))
    estimates = "scalar C++ time is an estimate"
    if result.has_threads:
        estimates += ", that of SIMT functions a rough one"
    if result.uses_library:
        estimates += ", and library calls take the time of our own"
    if result.chip.caveat:
        estimates += f"; {result.chip.caveat}"
    complain(
        f"ascemu: launch {number}, {one_line(result.kernel.name)} on {plural(result.blocks, 'block')}: "
        f"{plural(result.cycles, 'cycle')}, {task_time(result)} ({estimates}), "
        f"{counted(result.diagnostics)}{provisos(result)}"
    )
