"""Cycles and stalls for each source line."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ascemu.emu import Result
from ascemu.isa import REGISTERS, CoreKind, Location, Pipe, Register, Statement

from .accounting import Account, Part
from .critical import SCALAR_CODE, CriticalPath
from .describe import stack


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
    """For a call: of the instruction in it that ran most often."""
    busy: Counter[Pipe] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    """The busy time of its pipes but S, by cause."""
    stalls: Counter[tuple[Pipe, Part]] = field(default_factory=Counter)
    critical: int = 0
    """Cycles of the critical path."""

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
        }


def _is_for_an_operand(statement: Statement) -> bool:
    """Whether the assembler made it, to work out an expression in one of its own registers."""
    results = (statement.operands.get(operand.name) for operand in statement.form.operands if operand.role == "result")
    return any(isinstance(register, Register) and register.number >= REGISTERS for register in results)


def by_line(result: Result, accounts: Iterable[Account], path: CriticalPath) -> list[Line]:
    """The lines that ran: those of the kernel's own file first."""
    lines: dict[tuple[str, int], Line] = {}
    credited: dict[Statement | None, list[Line]] = {}
    for kind, code in result.kernel.code.items():
        calls: dict[tuple[str, int], Counter[Location | None]] = defaultdict(Counter)
        for statement, count in zip(code, result.counts.get(kind, ()), strict=False):
            if not count:
                continue
            chain = stack(statement.location)
            own = [lines.setdefault((at.file, at.line), Line(at.file, at.line, at.text)) for at in chain]
            credited[statement] = own
            own[0].is_call = False
            if not _is_for_an_operand(statement):
                own[0].runs += count
            for line, at in zip(own, chain, strict=True):
                line.kinds.add(kind)
                uses = calls[at.file, at.line]
                uses[at.caller] = max(uses[at.caller], count)
        for key, uses in calls.items():
            if lines[key].is_call:
                lines[key].runs += uses.total()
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
        for line in credited.get(link.statement, ()) if link.cause != SCALAR_CODE else ():
            line.critical += cycles
    return sorted(lines.values(), key=lambda line: (line.file != result.kernel.file, line.file, line.number))
