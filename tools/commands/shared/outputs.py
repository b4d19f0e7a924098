"""The options that write a run's timeline to files, for every command that runs a kernel.

@output_options
def command(outputs: Outputs) -> None:
    outputs.check(other_files, protected)
    outputs.write(job.run(**outputs.options()))

The writers are imported only when they are asked for, since most runs ask for none.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ascemu.emu import Result
from ascemu.isa import InputError

from ...common.files import STDOUT, check_outputs, is_stdout, spare_sources, write_text
from ...common.terminal import complain
from ...reports.slices import EVENT_LIMIT, left_out
from .options import Command, gather

if TYPE_CHECKING:
    from ...compare import Comparison
    from ...reports.log import Writes
    from ...reports.profile import Profile

_OPTIONS = (
    click.option("--trace", metavar="FILE", help="Write the timeline for Perfetto or chrome://tracing."),
    click.option("--report", metavar="FILE", help="Write an HTML page with the timeline, the source and the stalls."),
    click.option("--csv", metavar="FOLDER", help="Write the tables of the vendor's profiler."),
    click.option("--log", metavar="FILE", help="Write a line for each instruction, with its times and operands."),
    click.option(
        "--log-data",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Also log the first N elements of each write.",
    ),
    click.option(
        "--max-events",
        type=click.IntRange(1),
        default=EVENT_LIMIT,
        metavar="N",
        help=f"Record at most this many events.  [default: {EVENT_LIMIT}]",
    ),
)


@dataclass(frozen=True)
class Outputs:
    trace: str | None = None
    report: str | None = None
    csv: str | None = None
    log: str | None = None
    log_data: int = 0
    max_events: int = EVENT_LIMIT
    _protected: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> list[str | None]:
        return [self.trace, self.report, self.log]

    @property
    def is_wanted(self) -> bool:
        return any(name is not None for name in (*self.files, self.csv))

    @property
    def takes_stdout(self) -> bool:
        return is_stdout(*self.files)

    @cached_property
    def _writes(self) -> "Writes":
        from ...reports.log import Writes

        return Writes(self.log_data, self.max_events)

    def check(self, others: Iterable[str | None], protected: Mapping[str, str]) -> None:
        """`files.check_outputs` for these files and the command's others."""
        if self.log_data and self.log is None:
            raise InputError("--log-data needs --log FILE")
        names = [*others, *self.files]
        check_outputs(names, protected)
        spare_sources(*self.files)
        self._protected.update({**protected, **{name: "named for another output too" for name in names if name}})
        if self.csv is None:
            return
        folder = Path(self.csv).expanduser()
        is_file = os.path.lexists(folder) or self.csv.lower().endswith(".csv")
        if self.csv == STDOUT or (is_file and not os.path.isdir(folder)):
            raise InputError(f"--csv writes several tables, and {self.csv} is no folder")
        inside = [str(folder / name) for name in ("OpBasicInfo.csv", "PipeUtilization.csv")]
        check_outputs(inside if self.csv and folder.is_dir() else [self.csv.rstrip(os.sep)], self._protected)

    def options(self) -> dict[str, Any]:
        """What the run must record."""
        options: dict[str, Any] = {"trace": self.max_events if self.is_wanted else 0}
        if self.log_data:
            options["watch"] = self._writes
        return options

    def write(self, result: Result, profile: "Profile | None" = None, comparisons: Sequence["Comparison"] = ()) -> None:
        """`comparisons` are those of the outputs with their golden files."""
        if not self.is_wanted:
            return
        from ...reports.log import log_text
        from ...reports.page import page
        from ...reports.profile import Profile
        from ...reports.trace import trace_text

        if profile is None and (note := left_out(result)):
            complain(f"ascemu: {note}")
        if self.trace:
            write_text(self.trace, trace_text(result))
        if self.log:
            write_text(self.log, log_text(result, self._writes if self.log_data else None))
        if self.report:
            write_text(self.report, page(profile := profile or Profile(result), comparisons=comparisons))
        if self.csv:
            self._write_tables(Path(self.csv).expanduser(), profile or Profile(result))

    def _write_tables(self, folder: Path, profile: "Profile") -> None:
        from ...reports.vendor import vendor_tables

        tables = {folder / name: text for name, text in vendor_tables(profile)}
        for path in tables:
            path.parent.mkdir(parents=True, exist_ok=True)
        check_outputs(map(str, tables), self._protected)
        for path, text in tables.items():
            write_text(path, text)
        if old := {*folder.glob("simulator/*/*_exe.csv")} - tables.keys():
            complain(f"ascemu: the folder of --csv also holds {len(old):,} tables of an earlier run's other cores")


def output_options(command: Command) -> Command:
    """The command gets them as `outputs`."""
    return gather(command, _OPTIONS, "outputs", Outputs)
