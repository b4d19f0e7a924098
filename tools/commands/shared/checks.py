"""The options that say how outputs are checked."""

import math
from dataclasses import dataclass

import click

from ascemu.isa import InputError

from ...compare import Tolerance
from ...oracle import Oracle, load_function
from .options import Command, gather

_OPTIONS = (
    click.option("--reference", metavar="FILE.py[:NAME]", help="Compare the outputs with those of a Python function."),
    click.option("--rtol", type=click.FloatRange(0), metavar="X", help="Relative tolerance of a comparison."),
    click.option("--atol", type=click.FloatRange(0), metavar="X", help="Absolute tolerance of a comparison."),
    click.option("--ulps", type=click.IntRange(0), metavar="N", help="Or allow N steps of the output's type."),
)


@dataclass(frozen=True)
class Checks:
    reference: str | None = None
    rtol: float | None = None
    atol: float | None = None
    ulps: int | None = None

    def __post_init__(self) -> None:
        if not math.isfinite((self.rtol or 0) + (self.atol or 0)):
            raise InputError("--rtol and --atol must be finite")

    @property
    def tolerance(self) -> Tolerance | None:
        if (self.rtol, self.atol, self.ulps) == (None, None, None):
            return None
        return Tolerance(self.ulps or 0, self.rtol or 0, self.atol or 0)

    @property
    def files(self) -> dict[str, str]:
        """For `files.check_outputs`."""
        if self.reference is None:
            return {}
        return dict.fromkeys([self.reference, self.reference.rpartition(":")[0] or self.reference], "the reference")

    def oracle(self) -> Oracle | None:
        return None if self.reference is None else Oracle(load_function(self.reference), self.tolerance)

    def words(self) -> list[str]:
        return [word for name, value in vars(self).items() if value is not None for word in (f"--{name}", str(value))]


def check_options(command: Command) -> Command:
    """The command gets them as `checks`."""
    return gather(command, _OPTIONS, "checks", Checks)
