"""A sweep: it runs its points, and keeps their tally."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, closing

from ascemu.isa import InputError

from .grid import Grid
from .point import Template
from .pools import JOB_LIMIT, in_processes, on_executor
from .report import describe
from .table import Table
from .tally import Tally

_STATUSES = ("ok", "error", "refused", "crashed")


class Sweep(Tally):
    def __init__(self, template: Template, grid: Grid) -> None:
        super().__init__(grid)
        self.template = template

    def run(
        self,
        executor: Executor | None = None,
        jobs: int | None = None,
        csv: str | None = None,
        progress: Callable[["Sweep"], None] | None = None,
    ) -> None:
        if jobs is not None and not (isinstance(jobs, int) and jobs >= 1 and (executor or jobs <= JOB_LIMIT)):
            raise InputError(f"the number of jobs must be from 1 to {JOB_LIMIT}, not {jobs!r}")
        template, grid = self.template, self.grid
        reports = (
            on_executor(template, grid, executor, jobs)
            if executor
            else in_processes(template, grid, range(grid.size), jobs)
        )
        with ExitStack() as stack:
            table = None if csv is None else stack.enter_context(closing(Table(csv, grid)))
            for report in stack.enter_context(closing(reports)):
                self._add(report)
                if table:
                    table.add(report.outcome)
                if progress:
                    progress(self)

    def __repr__(self) -> str:
        return f"<Sweep of {self.grid.size} points: {', '.join(f'{self.counts[s]} {s}' for s in _STATUSES)}>"

    def __str__(self) -> str:
        return describe(self)
