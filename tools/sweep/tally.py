"""What the points of a sweep add up to. Nothing here depends on the order in which they end."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ascemu.isa import Diagnostic

from .grid import Grid
from .point import Outcome, Report


@dataclass
class Finding:
    """One finding, or one reason why points failed, wherever it showed."""

    diagnostic: Diagnostic
    """As the first of the points reported it."""
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def points(self) -> list[dict[str, Any]]:
        return [outcome.point for outcome in self.outcomes]

    def to_dict(self) -> dict[str, Any]:
        return self.diagnostic.to_dict() | {"points": [outcome.index for outcome in self.outcomes]}


class _First(NamedTuple):
    """A finding as the first of its points reported it."""

    point: int
    rank: int
    """Among that point's findings."""
    diagnostic: Diagnostic


class Tally:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.counts: Counter[str] = Counter()
        """Of the points that have ended, by status."""
        self.caveats: set[str] = set()
        """Why the cycles on some of the chips cannot be trusted."""
        self._outcomes: dict[int, Outcome] = {}
        self._merged: dict[Hashable, _First] = {}
        self._indices: dict[Hashable, set[int]] = defaultdict(set)
        self._coverage: dict[str, Counter[int]] = defaultdict(Counter)

    def _add(self, report: Report) -> None:
        outcome, found = report.outcome, report.diagnostics
        outcome.point = self.grid.point(outcome.index)
        self._outcomes[outcome.index] = outcome
        self.counts[outcome.status] += 1
        if report.caveat:
            self.caveats.add(report.caveat)
        if outcome.status != "ok" and not any(diagnostic.is_error for diagnostic in found):
            code = "check" if outcome.status == "error" else outcome.status
            found = [Diagnostic(code, "error", outcome.message), *found]
        for rank, diagnostic in enumerate(found):
            # Messages differ from point to point in their numbers, and two lines may meet in either order.
            lines = frozenset(mark.location for mark in diagnostic.marks)
            is_placed = lines and diagnostic.code != "instruction-limit"
            key = diagnostic.code, lines if is_placed else re.sub(r"(?<![\w:])[-\d][\w.,]*", "", diagnostic.message)
            self._indices[key].add(outcome.index)
            if key not in self._merged or outcome.index < self._merged[key].point:
                self._merged[key] = _First(outcome.index, rank, diagnostic)
        for file, counts in report.coverage.items():
            self._coverage[file].update(counts)

    @property
    def outcomes(self) -> list[Outcome]:
        """In the order of the grid."""
        return [outcome for _, outcome in sorted(self._outcomes.items())]

    @property
    def ranking(self) -> list[Outcome]:
        """The points without an error, the fastest first. A kernel that races may well be faster, but is no choice."""
        return sorted((each for each in self.outcomes if each.status == "ok"), key=lambda each: each.cycles or 0)

    @property
    def best(self) -> Outcome | None:
        return next(iter(self.ranking), None)

    @property
    def ok(self) -> bool:
        return self.counts["ok"] == self.grid.size

    def _all(self, ran: bool) -> list[Finding]:
        firsts = self._merged
        keys = sorted(
            firsts, key=lambda key: (not firsts[key].diagnostic.is_error, firsts[key].point, firsts[key].rank)
        )
        return [
            Finding(firsts[key].diagnostic, [self._outcomes[index] for index in sorted(self._indices[key])])
            for key in keys
            if ran == (self._outcomes[firsts[key].point].cycles is not None)
        ]

    @property
    def findings(self) -> list[Finding]:
        """Errors first."""
        return self._all(True)

    @property
    def failures(self) -> list[Finding]:
        """Why points were refused or crashed."""
        return self._all(False)

    @property
    def coverage(self) -> dict[str, dict[int, int]]:
        """For each file, and each of its lines that had code at some point: how often it ran, over all points."""
        return {file: dict(sorted(counts.items())) for file, counts in sorted(self._coverage.items())}

    def to_dict(self) -> dict[str, Any]:
        def plain(value: object) -> object:
            return str(value) if isinstance(value, float) and not math.isfinite(value) else value  # JSON has no inf

        return {
            "size": self.grid.size,
            "points": [
                asdict(each) | {"codes": list(each.codes), "point": {k: plain(v) for k, v in each.point.items()}}
                for each in self.outcomes
            ],
            "ranking": [outcome.index for outcome in self.ranking],
            "findings": [finding.to_dict() for finding in self.findings],
            "failures": [failure.to_dict() for failure in self.failures],
            "coverage": {file: {str(n): c for n, c in counts.items()} for file, counts in self.coverage.items()},
            **({"timing_caveats": sorted(self.caveats)} if self.caveats else {}),
        }
