"""Running a kernel over a grid of arguments, constants, block counts and chips."""

from .api import sweep
from .grid import POINT_LIMIT, Axis, Grid, parse_axis
from .point import Outcome, Template
from .pools import dask_executor
from .running import Sweep
from .tally import Finding

Job = Template  # its released name

__all__ = [
    "POINT_LIMIT",
    "Axis",
    "Finding",
    "Grid",
    "Job",
    "Outcome",
    "Sweep",
    "Template",
    "dask_executor",
    "parse_axis",
    "sweep",
]
