"""One hunt: the strategies take turns until the effort is spent, and each new failure is shrunk at once."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from random import Random
from typing import Any

from ascemu.isa import Diagnostic, InputError

from ..common.values import parse_number
from ..launch import Request
from ..oracle import Oracle
from .boundaries import Boundaries, Numbers
from .runs import Run, Runs, Status
from .shrink import shrink
from .steering import Steering
from .subject import Subject
from .variables import Point, weight

EFFORT = 25.0
"""Estimated seconds."""
MOST_RUNS = 3000
MOST_FAILURES = 10
_MOST_WARNINGS = 3
_TO_SHRINK = 8.0


@dataclass
class Failure:
    point: Point
    request: Request
    """The run that shows it."""
    blocks: int | None
    """None if it did not come to a launch."""
    diagnostics: list[Diagnostic]
    is_smallest: bool
    """False if shrinking ran out of time."""

    @property
    def args(self) -> dict[str, int | float | str]:
        """Numbers; and for a tensor, its text as `--arg` takes it."""
        return {name: _plain(text) for name, text in self.request.arguments.items()}

    def to_dict(self) -> dict[str, Any]:
        diagnostics = [diagnostic.to_dict() for diagnostic in self.diagnostics]
        return {"args": self.args, "blocks": self.blocks, "diagnostics": diagnostics, "is_smallest": self.is_smallest}


def _plain(text: str) -> int | float | str:
    try:
        number = parse_number(text)
    except InputError:
        return text
    return number if isinstance(number, int) or math.isfinite(number) else text  # JSON has no inf


class Hunt:
    def __init__(self, subject: Subject, oracle: Oracle | None = None) -> None:
        if oracle and subject.unsized:  # the reference would work on all of an ample tensor, and so always differ
            names, first = ", ".join(subject.unsized), subject.unsized[0]
            raise InputError(f"a reference needs the size of {names}; write as in --arg '{first}=f16[n]'")
        self.subject, self.log = subject, Runs(subject, oracle)
        self.runs = 0
        """Those of the search. Shrinking takes more."""
        self.failures: list[Failure] = []
        """The smallest first."""
        self.warnings: list[Failure] = []
        """The same for runs that have only warnings."""
        self.is_complete = False
        """Whether every allowed point has been run."""
        self._numbers, self._known = Numbers(subject.numbers), set[Hashable]()
        self._boundaries = Boundaries(self.log, self._numbers, random := Random(subject.request.seed))
        self._steering = Steering(self.log, self._numbers, random)
        self._learnt = 0

    def __repr__(self) -> str:
        return f"<Hunt of {self.subject.kernel.name}: {self.runs} runs, {len(self.failures)} failures>"

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def coverage(self) -> dict[str, dict[int, int]]:
        """For each file, and each of its lines that had code in some run: how often it ran in all."""
        return {file: dict(sorted(lines.items())) for file, lines in sorted(self.log.coverage.items())}

    def search(self, runs: int | None = None, progress: Callable[["Hunt"], None] | None = None) -> None:
        """`runs` takes the place of the effort."""
        log, guessed, steered = self.log, self._boundaries.points(), self._steering.points()
        if (start := self.subject.admitted(self.subject.start)) is not None:
            self._take(log.begin(start))
        while self.runs < (runs or MOST_RUNS) and (runs or log.effort < EFFORT) and len(self.failures) < MOST_FAILURES:
            # Steering needs a few runs to go by.
            point = next(steered) if self.runs % 2 and self.runs > 6 else None
            if point is None or point in log.all:
                point = next(guessed, None)
            if point is None and (point := next(steered)) is None:
                self.is_complete = self._boundaries.has_given_all and not log.too_large
                break
            self._take(log.run(point))
            if progress:
                progress(self)
        self._look_for_endless_loops()
        if not self.failures and all(run.status is Status.REFUSED for run in log.all.values()):
            raise log.first_refusal or InputError("no arguments were found that meet the requirements; give ranges")
        if not self.failures and log.unchecked and not log.checked:
            raise InputError(next(iter(log.unchecked)))

    def _take(self, run: Run) -> None:
        self.runs += 1
        # Shrinking one failure may come upon another.
        while self._learnt < len(self.log.all):
            for run in list(self.log.all.values())[self._learnt :]:
                self._learnt += 1
                for learner in (self._numbers, self._boundaries, self._steering):
                    learner.learn(run)
                self._judge(run)

    def _judge(self, run: Run) -> None:
        has_error = any(found.is_error for found in run.diagnostics)
        kept, most = (self.failures, MOST_FAILURES) if has_error else (self.warnings, _MOST_WARNINGS)
        for key, found in run.findings.items():
            if key not in self._known and found.is_error == has_error and len(kept) < most:
                self._shrink(key, kept)

    def _shrink(self, key: Hashable, kept: list[Failure]) -> None:
        def fails(run: Run) -> bool:
            return key in run.findings and (kept is self.failures or not any(it.is_error for it in run.diagnostics))

        effort = _TO_SHRINK / (1 + len(kept)) if kept is self.failures else _TO_SHRINK / 4
        self._keep(*shrink(self.log, fails, self._numbers.all, effort), kept)

    def _keep(self, run: Run, is_smallest: bool, kept: list[Failure]) -> None:
        self._known.update(run.findings)
        kept.append(Failure(run.point, self.subject.request_at(run.point), run.blocks, run.diagnostics, is_smallest))
        kept.sort(key=lambda failure: weight(failure.point))

    def _look_for_endless_loops(self) -> None:
        """To be sure of one takes long, so only the smallest suspect is run as `run` would."""
        if any(map(self.log.seems_endless, self.log.all.values())):
            suspect, is_smallest = shrink(self.log, self.log.seems_endless, self._numbers.all, _TO_SHRINK)
            run = self.log.run_to_the_end(suspect.point)
            if any(found.is_error and key not in self._known for key, found in run.findings.items()):
                self._keep(run, is_smallest, self.failures)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kernel": self.subject.kernel.name,
            "seed": self.subject.request.seed,
            "runs": self.runs,
            "failures": [failure.to_dict() for failure in self.failures],
            "warnings": [warning.to_dict() for warning in self.warnings],
            "is_complete": self.is_complete,
            "assumptions": self.subject.assumptions,
            "refusals": dict(self.log.refusals),
            "coverage": {file: {str(n): count for n, count in lines.items()} for file, lines in self.coverage.items()},
        }
