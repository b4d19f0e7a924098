"""Runs points, each once, and keeps what they showed.

Effort is counted in seconds as estimated from the work that a run did. A clock would make two hunts differ.
"""

import re
import shlex
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto

from ascemu.emu import Margins, Result
from ascemu.isa import AssemblyError, Diagnostic, InputError

from ..coverage import line_counts
from ..jobs import AnyJob
from ..oracle import Oracle, WrongSize
from .subject import Subject
from .variables import Point

SIZE_LIMIT = 64 << 20
"""Bytes in a point's tensors, unless the usual arguments have more."""
LONG = 300_000
"""Instructions after which a run is stopped, unless the usual arguments need more."""
_HEAVY, _HEAVIEST = 0.15, 2.5
"""The effort from which a run is heavy, and beyond which it is left out."""
_HEAVY_SHARE = 0.3
_TELLING_SIZE = 1 << 14
WRONG_OUTPUT = "wrong-output"
_LIMIT = "instruction-limit"


class Status(Enum):
    RAN = auto()
    REFUSED = auto()
    STOPPED = auto()
    """For its length."""


@dataclass
class Run:
    point: Point
    status: Status
    effort: float
    diagnostics: list[Diagnostic] = field(default_factory=list)
    margins: Margins = field(default_factory=Margins)
    blocks: int | None = None
    instructions: int = 0
    is_new: bool = False
    """Whether it did anything that no run before it had."""

    @property
    def findings(self) -> dict[Hashable, Diagnostic]:
        return {key_of(found): found for found in self.diagnostics}


def key_of(found: Diagnostic) -> Hashable:
    """Equal for one fault at two points. Messages differ in their numbers, and an endless loop is stopped anywhere."""
    if found.code == _LIMIT:
        return _LIMIT
    lines = frozenset(mark.location[:2] for mark in found.marks)
    if found.code == WRONG_OUTPUT:
        return found.code, found.message.partition(" ")[0]
    return found.code, found.severity, lines or _without_numbers(found.message)


def _without_numbers(message: str) -> str:
    return re.sub(r"-?\d[\d,]*", "N", message)


class Runs:
    def __init__(self, subject: Subject, oracle: Oracle | None) -> None:
        self.subject, self.oracle = subject, oracle
        self.all: dict[Point, Run] = {}
        self.effort = 0.0
        self.too_large: set[Point] = set()
        self.refusals: Counter[str] = Counter()
        self.unchecked: Counter[str] = Counter()
        """Why the reference gave no answer."""
        self.checked = 0
        self.coverage: dict[str, Counter[int]] = defaultdict(Counter)
        self.first_refusal: InputError | None = None
        self._limit, self._size_limit = subject.request.instruction_limit, SIZE_LIMIT
        self._seen: set[Hashable] = set()
        self._stopped: list[Point] = []
        self._by_size: list[tuple[int, float]] = []
        """The bytes of each run that has enough of them to matter, and the effort that it took beyond starting."""
        self._heavy_effort, self._effort_limit = 0.0, _HEAVIEST
        self._wordings: dict[str, str] = {}

    def begin(self, point: Point) -> Run:
        """The usual arguments run to their end however large they are, and so set the scale."""
        run = self._run(point, self._limit, stops=False)
        self._limit = self._limit or max(LONG, 2 * run.instructions)
        if run.status is Status.RAN:
            self._size_limit = max(SIZE_LIMIT, 2 * self.subject.size(point))
            self._effort_limit = max(_HEAVIEST, run.effort)
        return run

    def fresh(self, point: Point, keeping: int | None = None, is_urgent: bool = False) -> Point | None:
        """The admitted point near one, if it has not been run and is worth the time.

        Heavy runs wait until light ones have had their share, unless they are urgent.
        """
        found = self.subject.admitted(point, keeping)
        if found is None or found in self.all or found in self.too_large:
            return None
        try:
            size = self.subject.size(found)
        except InputError as error:
            self.first_refusal = self.first_refusal or error
            return None
        # Beyond two points that took too long, a third will too. One alone might have been an endless loop.
        expected = self._expected_effort(size)
        if (
            size > self._size_limit
            or expected > self._effort_limit
            or sum(_covers(found, it) and max(it, default=0) > 1000 for it in self._stopped) > 1
        ):
            self.too_large.add(found)
            return None
        is_due = self._heavy_effort + expected <= _HEAVY_SHARE * self.effort + _HEAVIEST
        return found if expected <= _HEAVY or is_due or is_urgent else None

    def _expected_effort(self, size: int) -> float:
        """In proportion to the run that is nearest in size."""
        at = bisect_left(self._by_size, (size,))
        if not (near := self._by_size[max(at - 1, 0) : at + 1]):
            return 0
        known, effort = min(near, key=lambda it: max(it[0] / (size or 1), size / it[0]))
        return effort * size / known

    def run(self, point: Point) -> Run:
        return self.all.get(point) or self._run(
            point, self._limit, stops=self.subject.request.instruction_limit is None
        )

    def run_to_the_end(self, point: Point) -> Run:
        return self._run(point, None, stops=False)

    def seems_endless(self, run: Run) -> bool:
        """Whether a run was stopped although arguments that are no smaller took far less."""
        quick = (it for it in self.all.values() if it.status is Status.RAN and 10 * it.instructions < run.instructions)
        return run.status is Status.STOPPED and any(_covers(it.point, run.point) for it in quick)

    def _run(self, point: Point, limit: int | None, stops: bool) -> Run:
        """`stops` says that the limit is ours, so that to reach it is no fault of the kernel's."""
        run = Run(point, Status.RAN, self.subject.start_up)
        try:
            job, result = self.subject.run(point, run.margins, limit)
        except InputError as error:
            # A type or a tiling key that does not compile is no shape that the kernel refuses.
            if isinstance(error, AssemblyError) and any(found.code == "compile" for found in error.diagnostics):
                command = shlex.join(self.subject.request_at(point).command())
                error.diagnostics[0].notes.append(f"it was built for: {command}")
                raise
            run.diagnostics = self.subject.fault_in(error)
            if not run.diagnostics:
                run.status, self.first_refusal = Status.REFUSED, self.first_refusal or error
                self._count(self.refusals, error)
        else:
            run.blocks, run.instructions, run.diagnostics = result.blocks, result.instructions, result.diagnostics
            run.effort += (effort := _effort_of(result))
            self._heavy_effort += effort if effort > _HEAVY else 0
            if (size := self.subject.size(point)) >= _TELLING_SIZE:
                insort(self._by_size, (size, effort))
            if stops and any(found.code == _LIMIT for found in result.errors):
                run.status, run.instructions = Status.STOPPED, max(run.instructions, limit or 0)
                run.diagnostics = [found for found in result.diagnostics if found.code != _LIMIT]
                self._stopped.append(point)
            elif result.ok and self.oracle:
                run.diagnostics = run.diagnostics + self._check(self.oracle, job, result)
            self._note_lines(run, result)
        self._note(run, {(place, *side) for place, sides in run.margins.closest.items() for side in _sides(sides)})
        self.all[point] = run
        self.effort += run.effort
        return run

    def _check(self, oracle: Oracle, job: AnyJob, result: Result) -> list[Diagnostic]:
        try:
            wrong = [str(it) for it in oracle.check(job.all_arguments, job.tensors, result) if not it.ok]
        except WrongSize as error:
            wrong = [str(error)]
        except InputError as error:
            self._count(self.unchecked, error)
            return []
        self.checked += 1
        tables = (text.split("\n") for text in wrong)
        return [Diagnostic(WRONG_OUTPUT, "error", title, notes=[row[2:] for row in rows]) for title, *rows in tables]

    def _count(self, reasons: Counter[str], error: InputError) -> None:
        """Reasons that differ only in their numbers count as the first of them."""
        text = str(error).partition("\n")[0]
        reasons[self._wordings.setdefault(_without_numbers(text), text)] += 1

    def _note_lines(self, run: Run, result: Result) -> None:
        for file, lines in line_counts(result).items():
            self.coverage[file].update(lines)
            self._note(run, {(file, line, min(count.bit_length(), 6)) for line, count in lines.items()})

    def _note(self, run: Run, features: set[Hashable]) -> None:
        run.is_new |= not features <= self._seen
        self._seen |= features


def _sides(sides: dict[int, tuple[int, int]]) -> list[tuple[int, bool]]:
    """Each outcome of a comparison, and whether it was only just so."""
    return [(sign, abs(a - b) == 1) for sign, (a, b) in sides.items()]


def _covers(one: Point, other: Point) -> bool:
    return all(a >= b for a, b in zip(one, other, strict=True))


def _effort_of(result: Result) -> float:
    """The factors are from the bundled kernels, on a small virtual machine."""
    per_core, per_instruction = (1e-4, 1e-6) if result.lines is None else (1.5e-3, 4e-6)
    # Cores that issue the same instructions share most of the work.
    unshared = sum({core.instructions for core in result.cores})
    size = sum(size for _, size in result.addresses.values())
    computing = sum(core.pipes[pipe].busy for core in result.cores for pipe in ("V", "M") if pipe in core.pipes)
    issuing = per_core * len(result.cores) + per_instruction * result.instructions + 1e-5 * unshared
    return issuing + 5e-9 * size + 2e-7 * computing
