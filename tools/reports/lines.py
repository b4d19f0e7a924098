"""Cycles and stalls for each source line."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ascemu.emu import Hang, Result
from ascemu.isa import CoreKind, Pipe, Statement

from ..coverage import line_counts
from .accounting import Account, Part
from .critical import SCALAR_CODE, CriticalPath
from .describe import hang_text, stack
from .hangs import never_started


@dataclass
class Line:
    """Sums over all cores. A macro call, an `.include`, a C++ call or a `.loc` line counts all that it leads to."""

    file: str
    number: int
    text: str
    is_call: bool = True
    """Whether all its cycles are counted on other lines too."""
    kinds: set[CoreKind] = field(default_factory=set)
    runs: int = 0
    """0 if it was only queued, behind a wait that never ended."""
    busy: Counter[Pipe] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    """The busy time of its pipes but S, by cause."""
    stalls: Counter[tuple[Pipe, Part]] = field(default_factory=Counter)
    critical: int = 0
    """Cycles of the critical path."""
    hangs: Counter[tuple[Pipe, str]] = field(default_factory=Counter)
    """Its waits that never ended, each with the number of cores."""

    @property
    def waits(self) -> Counter[tuple[Pipe, Part]]:
        """The stalls but for full queues, which only show that dispatch is well ahead."""
        return Counter({key: cycles for key, cycles in self.stalls.items() if key[1].cause != "queue"})

    @property
    def weight(self) -> int:
        return self.busy.total() + self.waits.total()

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "line": self.number,
            "text": self.text,
            "is_call": self.is_call,
            "runs": self.runs,
            "busy": {pipe.name: cycles for pipe, cycles in self.busy.items()},
            "busy_by_cause": dict(self.causes),
            "stall": self.stalls.total(),
            "stalls": [
                {"pipe": pipe.name, **part.to_dict(), "cycles": cycles}
                for (pipe, part), cycles in self.stalls.most_common()
            ],
            "critical": self.critical,
            "hangs": [{"pipe": pipe.name, "text": text, "cores": n} for (pipe, text), n in self.hangs.items()],
        }


def _started(result: Result, hangs: Sequence[Hang]) -> Result:
    """With counts that leave out what was queued behind a hang, and the arithmetic for its operands."""
    held, counts = never_started(hangs), {}
    for kind, code in result.kernel.code.items():
        own = counts[kind] = list(result.counts.get(kind, ()))
        lost = 0
        for index in reversed(range(len(own))):
            if not code[index].feeds_next:
                lost = held[code[index]]
            own[index] = max(own[index] - lost, 0)
    return replace(result, counts=counts)


def _runs(result: Result) -> dict[tuple[str, int], int]:
    """A compiler's line, from `.loc`, has no code of its own. It counts as its instruction that ran most often."""
    origins: Counter[tuple[str, int]] = Counter()
    for kind, code in result.kernel.code.items():
        most: dict[tuple[str, int], int] = {}
        for statement, count in zip(code, result.counts.get(kind, ()), strict=False):
            for at in stack(statement.location):
                most[at.file, at.line] = max(most.get((at.file, at.line), 0), count)
        origins.update(most)
    counted = {(file, line): runs for file, lines in line_counts(result).items() for line, runs in lines.items()}
    # A line none of whose instructions started has not run, however far a C++ core's process got.
    return {key: counted.get(key, most) if most else 0 for key, most in origins.items()}


def by_line(result: Result, accounts: Iterable[Account], path: CriticalPath, hangs: Sequence[Hang]) -> list[Line]:
    """The lines that dispatch reached: those of the kernel's own file first."""
    lines: dict[tuple[str, int], Line] = {}
    credited: dict[Statement | None, list[Line]] = {}
    for kind, code in result.kernel.code.items():
        for statement, count in zip(code, result.counts.get(kind, ()), strict=False):
            if not count:
                continue
            chain = stack(statement.location)
            own = [lines.setdefault((at.file, at.line), Line(at.file, at.line, at.text)) for at in chain]
            credited[statement] = own
            own[0].is_call = False
            for line in own:
                line.kinds.add(kind)
    runs = _runs(_started(result, hangs) if hangs else result)
    for key, line in lines.items():
        line.runs = runs[key]
    for hang in hangs:
        for line in credited.get(hang.statement, ()):
            line.hangs[hang.pipe, hang_text(hang)] += 1
    for account in accounts:
        for part, cycles in account.busy.items():
            for line in credited.get(part.statement, ()):
                line.busy[account.pipe] += cycles
                if account.pipe is not Pipe.S:
                    line.causes[part.cause] += cycles
        for part, cycles in account.stalled.items():
            for line in credited.get(part.statement, ()):
                line.stalls[account.pipe, part._replace(statement=None)] += cycles
    for link, cycles in path.links.items():
        if link.cause != SCALAR_CODE:
            for line in credited.get(link.statement, ()):
                line.critical += cycles
    return sorted(lines.values(), key=lambda line: (line.file != result.kernel.file, line.file, line.number))
