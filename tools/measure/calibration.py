"""The timing model against published measurements of real chips."""

import math
import statistics
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from html import escape
from typing import Any, NamedTuple

import numpy as np

from ascemu.asm import load
from ascemu.emu import Result, resolve_shapes, run
from ascemu.isa import Chip, load_chip
from ascemu.kernels import FOLDER as KERNELS

FOLDER = KERNELS / "calibration"
HELD_OUT = FOLDER / "held_out.toml"
"""For each family of whole kernels, the figures that a fit without it gave. `fit.py` writes it."""

_FITTED, _LEFT_OUT = "#2563eb", "#d9480f"

Figures = Mapping[str, float]


class Case(NamedTuple):
    """An entry of `measured.toml`."""

    name: str
    file: str
    source: str
    chip: str
    measured: Mapping[str, Any]
    whole: str = ""
    defines: Mapping[str, int] = {}
    figures: Figures = {}

    @property
    def is_cpp(self) -> bool:
        return not self.file.endswith(".s")


class Point(NamedTuple):
    kernel: str
    figure: str
    predicted: float
    measured: float
    microseconds: float
    """The measured figure as a time, to plot all on one scale."""

    @property
    def error(self) -> float:
        """Per cent."""
        return 100 * (self.predicted / self.measured - 1)


@cache
def cases() -> dict[str, Case]:
    entries = tomllib.loads((FOLDER / "measured.toml").read_text(encoding="utf-8"))
    return {name: Case(name, **{"file": f"{name}.s", **entries[name]}) for name in sorted(entries)}


def own_figures(figures: Figures, chip: str) -> dict[str, float]:
    """A key such as `910b4:gm.l2_gbps` is for that chip alone."""
    scoped = ((key.rpartition(":"), value) for key, value in figures.items())
    return {key: value for (only, _, key), value in scoped if only in ("", chip)}


def points(case: Case, figures: Figures) -> Iterator[Point]:
    """Run one calibration kernel, with some of its chip's figures changed."""
    chip = load_chip(case.chip).with_figures({**case.figures, **own_figures(figures, case.chip)})
    launches, name = _run_cpp(case, chip) if case.is_cpp else [_run_assembly(case, chip)], case.name
    result = launches[0]
    for metric, measured in case.measured.items():
        if metric == "launches":
            for number, us in measured.items():
                yield Point(name, f"launch {number}, us", launches[int(number)].time_us, us, us)
        elif metric == "busy_us":
            yield from (Point(name, f"{pipe} busy, us", _busy(result, pipe), us, us) for pipe, us in measured.items())
        elif metric == "cycles":
            yield Point(name, "cycles", result.cycles, measured, measured / chip.clock_mhz)
        else:
            yield Point(name, "task time, us", result.time_us, measured, measured)


def predictions(case: Case, figures: Figures) -> list[Point]:
    """A whole kernel's times, by figures that were fitted without it. Busy times count only if there is no other."""
    found = list(points(case, tomllib.loads(HELD_OUT.read_text(encoding="utf-8"))[case.whole] | {**figures}))
    return [point for point in found if "busy" not in point.figure] or found


def _run_assembly(case: Case, chip: Chip) -> Result:
    kernel = load(FOLDER / case.file, defines=case.defines)
    shapes = resolve_shapes(kernel, {}, None, chip).shapes
    inputs = {t.name: np.zeros(shapes[t.name], t.dtype.numpy) for t in kernel.tensors.values() if t.role == "input"}
    return run(kernel, inputs, chip=chip)


def _run_cpp(case: Case, chip: Chip) -> list[Result]:
    from ..cpp.running.session import Session, Settings
    from ..cpp.toolchain.build import build
    from ..cpp.toolchain.recipe import Recipe

    with Session(Settings(chip)) as session:
        session.run(build(Recipe([str(FOLDER / case.file)]), chip))
    return session.launches


def _busy(result: Result, pipe: str) -> float:
    return statistics.mean(core.pipes[pipe].busy for core in result.cores) / result.chip.clock_mhz


def summary(found: Sequence[Point]) -> str:
    errors = [abs(point.error) for point in found]
    return (
        f"{len(errors)} figures: median error {statistics.median(errors):.1f}%, mean {statistics.mean(errors):.1f}%, "
        f"worst {max(errors):.1f}%; {sum(error <= 5 for error in errors)} within 5%"
    )


def plot(predicted: Sequence[Point], fitted: Sequence[Point]) -> str:
    """An SVG image: predicted against measured time, beside the error on a scale that shows it."""
    found = [*fitted, *predicted]
    decades, size, top, reach = 4, 300, 70, 15 * math.ceil(max(abs(point.error) for point in found) / 15 or 1)

    def along(microseconds: float) -> float:
        return size * math.log10(microseconds) / decades

    def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    def line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e2e5ea") -> str:
        return f'<line x1="{x1:.0f}" y1="{y1:.0f}" x2="{x2:.0f}" y2="{y2:.0f}" stroke="{colour}"/>'

    parts, bottom = [], top + size
    headings = (18, _LEFT_OUT, "left out of the fit", predicted), (36, _FITTED, "fitted", fitted)
    for baseline, colour, title, own in headings:
        if own:
            words = text(400, baseline, f"{title}: {summary(own)}")
            parts.append(f'<g fill="{colour}">{words}</g>')
    panels = (
        (70, "predicted, us", {along(10**n): f"{10**n:,}" for n in range(decades + 1)}, (0, size)),
        (470, "error, %", {size / 2 * (1 + n / 3): f"{reach * n / 3:+.0f}" for n in range(-3, 4)}, (size / 2,) * 2),
    )
    for left, title, ticks, (ideal_from, ideal_to) in panels:
        parts += [text(left, top - 12, title), text(left + size / 2, bottom + 38, "measured on silicon, us")]
        for x, label in panels[0][2].items():
            parts += [line(left + x, top, left + x, bottom), text(left + x, bottom + 18, label)]
        for y, label in ticks.items():
            parts += [line(left, bottom - y, left + size, bottom - y), text(left - 8, bottom - y + 4, label, "end")]
        parts.append(line(left, bottom - ideal_from, left + size, bottom - ideal_to, "#667"))
    for index, point in enumerate(found):
        colour = _FITTED if index < len(fitted) else _LEFT_OUT
        heights = along(point.microseconds * (1 + point.error / 100)), size / 2 * (1 + point.error / reach)
        label = escape(f"{point.kernel}, {point.figure}: {point.error:+.1f}%")
        for (left, *_), y in zip(panels, heights, strict=True):
            place = f'cx="{left + along(point.microseconds):.1f}" cy="{bottom - y:.1f}"'
            parts.append(f'<circle {place} r="3.5" fill="{colour}" opacity=".65"><title>{label}</title></circle>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 420" font-family="sans-serif" font-size="13">'
    return "\n".join([head, '<rect width="800" height="420" fill="white"/>', *parts, "</svg>\n"])
