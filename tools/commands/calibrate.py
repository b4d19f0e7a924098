"""`ascemu calibrate`."""

import click

from ascemu.isa import InputError, did_you_mean

from ..common.files import check_outputs, write_text
from ..common.terminal import say
from ..measure import calibration
from .shared.options import set_option


@click.command()
@click.argument("kernels", nargs=-1)
@click.option("--plot", metavar="FILE", help="Write the comparison as an SVG image.")
@set_option
def command(kernels: tuple[str, ...], plot: str | None, figures: dict[str, str]) -> None:
    """Compare predicted times with measurements of real chips.

    It runs all the calibration kernels, or the KERNELS named, in about half a minute.
    """
    known = calibration.names()
    for name in kernels:
        if name not in known:
            hint = did_you_mean(name, known) or f"; there are {', '.join(known)}"
            raise InputError(f"there is no calibration kernel {name!r}{hint}")
    check_outputs([plot], {})
    say(f"{'kernel':30}{'figure':16}{'predicted':>11}{'measured':>11}{'error':>8}")
    found = []
    for name in kernels or known:
        for point in calibration.points(name, figures):
            say(f"{name:30}{point.figure:16}{point.predicted:11.6g}{point.measured:11.6g}{point.error:+7.1f}%")
            found.append(point)
    say(calibration.summary(found))
    if plot:
        write_text(plot, calibration.plot(found))
