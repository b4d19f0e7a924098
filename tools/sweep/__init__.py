"""Running a kernel over a grid of arguments, constants, block counts and chips."""

from .api import sweep
from .grid import POINT_LIMIT, Axis, Grid, parse_axis
from .point import Job, Outcome
from .pools import dask_executor
from .running import Sweep
from .tally import Finding

__all__ = ["POINT_LIMIT", "Axis", "Finding", "Grid", "Job", "Outcome", "Sweep", "dask_executor", "parse_axis", "sweep"]
