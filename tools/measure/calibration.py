"""The timing model against published measurements of real chips."""

import math
import statistics
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from ascemu.asm import load
from ascemu.emu import Result, resolve_shapes, run
from ascemu.kernels import FOLDER as KERNELS

from ..launch import choose_chip

FOLDER = KERNELS / "calibration"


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


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.s"))


def points(name: str, figures: Mapping[str, str]) -> Iterator[Point]:
    """Run one calibration kernel, with some of its chip's figures changed."""
    case = tomllib.loads((FOLDER / "measured.toml").read_text(encoding="utf-8"))[name]
    kernel, chip = load(FOLDER / f"{name}.s"), choose_chip(case["chip"], figures)
    shapes = resolve_shapes(kernel, {}, None, chip).shapes
    inputs = {t.name: np.zeros(shapes[t.name], t.dtype.numpy) for t in kernel.tensors.values() if t.role == "input"}
    result = run(kernel, inputs, chip=chip)
    for metric, measured in case["measured"].items():
        if metric == "busy_us":
            yield from (Point(name, f"{pipe} busy, us", _busy(result, pipe), us, us) for pipe, us in measured.items())
        elif metric == "cycles":
            yield Point(name, "cycles", result.cycles, measured, measured / chip.clock_mhz)
        else:
            yield Point(name, "task time, us", result.time_us, measured, measured)


def _busy(result: Result, pipe: str) -> float:
    return statistics.mean(core.pipes[pipe].busy for core in result.cores) / result.chip.clock_mhz


def summary(found: Sequence[Point]) -> str:
    errors = [abs(point.error) for point in found]
    return (
        f"{len(errors)} figures: median error {statistics.median(errors):.1f}%, mean {statistics.mean(errors):.1f}%, "
        f"worst {max(errors):.1f}%; {sum(error <= 5 for error in errors)} within 5%"
    )


def plot(found: Sequence[Point]) -> str:
    """An SVG image: predicted against measured time, beside the error on a scale that shows it."""
    decades, size, top, reach = 4, 300, 50, max(15, 5 * math.ceil(max(abs(point.error) for point in found) / 5))

    def along(microseconds: float) -> float:
        return size * math.log10(microseconds) / decades

    def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    def line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e2e5ea") -> str:
        return f'<line x1="{x1:.0f}" y1="{y1:.0f}" x2="{x2:.0f}" y2="{y2:.0f}" stroke="{colour}"/>'

    parts, bottom = [text(400, 20, summary(found))], top + size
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
    for point in found:
        heights = along(point.microseconds * (1 + point.error / 100)), size / 2 * (1 + point.error / reach)
        label = escape(f"{point.kernel}, {point.figure}: {point.error:+.1f}%")
        for (left, *_), y in zip(panels, heights, strict=True):
            place = f'cx="{left + along(point.microseconds):.1f}" cy="{bottom - y:.1f}"'
            parts.append(f'<circle {place} r="3.5" fill="#2563eb" opacity=".65"><title>{label}</title></circle>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 400" font-family="sans-serif" font-size="13">'
    return "\n".join([head, '<rect width="800" height="400" fill="white"/>', *parts, "</svg>\n"])
