"""Comparing an array with the one that was expected, and showing where they differ."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import E8M0, Array, DType, plural

from .common.text import table

_CHUNK = 1 << 20


class Tolerance(NamedTuple):
    """An element passes within `atol + rtol * |expected|`, or within `ulps` steps of its type. NaN matches NaN."""

    ulps: int = 0
    rtol: float = 0
    atol: float = 0
    signed_zero: bool = False
    """Whether -0 is one step below +0, rather than equal to it."""


@dataclass
class Comparison:
    name: str
    dtype: DType
    got: Array
    expected: Array
    """Flat."""
    mismatches: int
    first: list[int]
    worst: int | None
    unwritten: Array | None = None
    start: int = 0

    @property
    def ok(self) -> bool:
        return not self.mismatches

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "mismatches": self.mismatches, "first": self.first, "worst": self.worst}

    def __str__(self) -> str:
        if self.worst is None:
            return f"{self.name} matches in {plural(self.got.size, 'element')}"
        lanes = [*self.first, *({self.worst} - set(self.first))]
        rows = [["lane", "got", "bits", "expected", "bits", "off by", ""], *map(self._row, lanes)]
        title = f"{self.name} differs in {self.mismatches:,} of {plural(self.got.size, 'element')} ({self.dtype})"
        return "\n".join([title, *("  " + line for line in table(rows, "<>>>>><"))])

    def _row(self, lane: int) -> list[str]:
        got, expected = self.got.reshape(-1)[lane : lane + 1], self.expected[lane : lane + 1]
        index = [int(i) for i in np.unravel_index(lane, self.got.shape)] if self.got.ndim > 1 else ""
        where = f"{self.start + lane} {index}".rstrip()
        worst = "worst" if lane == self.worst and self.mismatches > 1 else ""
        if self.unwritten is not None and self.unwritten[lane]:
            return [where, "unwritten", "", *self._cells(expected), "", worst]
        steps = int(_steps(self.dtype, got, expected, True)[0])
        off = f"{steps:,}"
        if _has_floats(self.dtype):
            distance = abs(float(got[0]) - float(expected[0]))
            off = f"{distance:.3g} ({plural(steps, 'ulp')})" if np.isfinite(distance) else ""
        return [where, *self._cells(got), *self._cells(expected), off, worst]

    def _cells(self, element: Array) -> list[str]:
        bits = int(element.view(f"u{element.itemsize}")[0]) & ((1 << self.dtype.bits) - 1)
        return [str(element[0]), f"0x{bits:0{self.dtype.bits // 4}x}"]


def compare(
    name: str,
    dtype: DType,
    got: Array,
    expected: Array,
    tolerance: Tolerance,
    *,
    care: Array | None = None,
    unwritten: Array | None = None,
    start: int = 0,
    shown: int = 5,
) -> Comparison:
    """Both arrays have the type and the same size. `care` and `unwritten` are flat masks; `start` numbers the lanes."""
    flat, expected = got.reshape(-1), np.asarray(expected, dtype.numpy).reshape(-1)
    found = Comparison(name, dtype, got, expected, 0, [], None, unwritten, start)
    largest = -1.0
    for low in range(0, flat.size, _CHUNK):  # in pieces, since the arithmetic is in 64 bits
        part = slice(low, low + _CHUNK)
        wrong, distance = _judge(dtype, flat[part], expected[part], tolerance)
        if unwritten is not None:
            wrong |= unwritten[part]
        lanes = np.flatnonzero(wrong if care is None else wrong & care[part])
        found.mismatches += lanes.size
        found.first += (low + lanes[: shown - len(found.first)]).tolist()
        if lanes.size and (most := float(distance[lanes].max())) > largest:
            largest, found.worst = most, low + int(lanes[distance[lanes].argmax()])
    return found


def _has_floats(dtype: DType) -> bool:
    """Whether its arrays do. Those of hif8 and e1m2 hold codes."""
    return dtype.is_float or bool(dtype.ml_name)


def _judge(dtype: DType, got: Array, expected: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    """Which elements are wrong, and how far each is off."""
    steps = _steps(dtype, got, expected, tolerance.signed_zero)
    with np.errstate(all="ignore"):
        ours, theirs = got.astype(np.float64), expected.astype(np.float64)
        distance = np.nan_to_num(abs(ours - theirs), nan=np.inf, posinf=np.inf) if _has_floats(dtype) else steps
        near = (distance <= tolerance.atol + tolerance.rtol * abs(theirs)) & np.isfinite(distance)
    wrong = (steps > tolerance.ulps) & ~(near & bool(tolerance.atol or tolerance.rtol))
    return np.where(np.isnan(ours) | np.isnan(theirs), np.isnan(ours) != np.isnan(theirs), wrong), distance


def _steps(dtype: DType, a: Array, b: Array, signed_zero: bool) -> Array:
    """How many values of the type lie from one to the other."""
    if _has_floats(dtype):
        sign = 0 if dtype is E8M0 else 1 << (dtype.bits - 1)
        a, b = (x.view(f"u{x.itemsize}").astype(np.int64) for x in (a, b))
        a, b = (np.where(x & sign, sign - signed_zero - x, x) for x in (a, b))
    steps: Array = np.maximum(a, b).astype(np.uint64) - np.minimum(a, b).astype(np.uint64)
    return steps
