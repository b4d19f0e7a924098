"""`ascemu calibrate`."""

from collections.abc import Iterable
from itertools import chain

import click

from ascemu.isa import DEFAULT_CHIP, InputError, nearest_or_all

from ..common.files import check_outputs, write_text
from ..common.terminal import say
from ..launch import choose_chip
from ..measure import calibration
from ..measure.calibration import Point
from .shared.options import set_option


@click.command()
@click.argument("kernels", nargs=-1)
@click.option("--plot", metavar="FILE", help="Write the comparison as an SVG image.")
@set_option
def command(kernels: tuple[str, ...], plot: str | None, figures: dict[str, str]) -> None:
    """Compare predicted times with measurements of real chips.

    It runs all the calibration kernels, or the KERNELS named, in about two minutes. Whole kernels come first, each
    timed with figures that were fitted without it. Those in C++ need g++.
    """
    known = calibration.cases()
    for name in kernels:
        if name not in known:
            raise InputError(f"there is no calibration kernel {name!r}{nearest_or_all(name, known)}")
    check_outputs([plot], {})
    chip = choose_chip(DEFAULT_CHIP, figures)
    changes, chosen = {key: chip[key] for key in figures}, [known[name] for name in kernels or known]
    whole = [case for case in chosen if case.whole]
    predicted = (
        _table("left out of the fit", (calibration.predictions(case, changes) for case in whole)) if whole else []
    )
    fitted = _table("fitted", (calibration.points(case, changes) for case in chosen))
    if predicted:
        say(f"whole kernels, left out of the fit: {calibration.summary(predicted)}")
    say(f"all kernels, fitted: {calibration.summary(fitted)}")
    if plot:
        write_text(plot, calibration.plot(predicted, fitted))


def _table(title: str, runs: Iterable[Iterable[Point]]) -> list[Point]:
    say(f"{title:30}{'figure':16}{'predicted':>11}{'measured':>11}{'error':>8}")
    found = []
    for point in chain.from_iterable(runs):
        say(f"{point.kernel:30}{point.figure:16}{point.predicted:11.6g}{point.measured:11.6g}{point.error:+7.1f}%")
        found.append(point)
    say("")
    return found
