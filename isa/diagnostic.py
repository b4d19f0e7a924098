"""Places in source text, and what is said about them. Text and JSON both come from `Diagnostic`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .effects import Sync
from .machine import CoreKind, Pipe

Columns = tuple[int, int]
"""The first character and the one past the last, counted from 0."""


class Location(NamedTuple):
    file: str
    line: int
    text: str = ""
    """The whole line as the user wrote it."""
    caller: "Location | None" = None
    """The macro call or `.include` that led here."""
    origin: "Location | None" = None
    """The compiler's own source line, from `.loc`."""

    @property
    def outermost(self) -> "Location":
        return self.caller.outermost if self.caller else self

    @property
    def chain(self) -> "tuple[Location, ...]":
        """The lines that led here, the outermost first, and then this one."""
        return (*self.caller.chain, self) if self.caller else (self,)

    @property
    def file_line(self) -> str:
        return f"{self.file}:{self.line}"

    def to_dict(self) -> dict[str, Any]:
        links = {"caller": self.caller, "origin": self.origin}
        return {"file": self.file, "line": self.line} | {key: at.to_dict() for key, at in links.items() if at}


class Mark(NamedTuple):
    """One place that a diagnostic points at."""

    location: Location
    note: str = ""
    columns: Columns | None = None


class Edit(NamedTuple):
    """A line to insert."""

    before_line: int
    text: str
    file: str = ""


class Conflict(NamedTuple):
    """Two unordered instructions of one core, in dispatch order, by their index in the core's code."""

    core: CoreKind
    first: int
    second: int
    first_pipe: Pipe
    second_pipe: Pipe
    overtaken: bool = False
    """Whether the first was still held behind a wait when the second ran."""


class Occurrence(NamedTuple):
    """One execution of an instruction: the core's name, and the number of its dispatch there."""

    core: str
    number: int


@dataclass
class Diagnostic:
    code: str
    severity: str
    message: str
    marks: list[Mark] = field(default_factory=list)
    """The earlier instruction first."""
    notes: list[str] = field(default_factory=list)
    help: str = ""
    fix: list[Edit] = field(default_factory=list)
    count: int = 1
    """How often it happened, over all cores."""
    blocks: list[int] = field(default_factory=list)
    conflict: Conflict | None = None
    converse: Conflict | None = None
    """The same two lines in the other order, as in a loop. The fix must order both."""
    occurrences: list[Occurrence] = field(default_factory=list)
    """The first time that it happened, in the order of `marks`."""
    syncs: dict[Edit, Sync] = field(default_factory=dict)
    """What each line of `fix` does, whatever its language."""

    def __str__(self) -> str:
        places = ", ".join(dict.fromkeys(mark.location.file_line for mark in self.marks))
        label = f"{self.severity}[{self.code}]" if self.code else self.severity
        return f"{label}: {self.message} ({places})" if places else f"{label}: {self.message}"

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def lines(self) -> list[int]:
        return [mark.location.line for mark in self.marks]

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "locations": [mark.location.to_dict() | {"note": mark.note} for mark in self.marks],
            "fix": [edit._asdict() for edit in self.fix],
            "notes": self.notes,
            "help": self.help,
            "count": self.count,
            "blocks": self.blocks,
        }


class Code(NamedTuple):
    severity: str
    meaning: str


CODES = {
    "race": Code("error", "two pipes of one core touch the same bytes, one writes, and nothing orders them"),
    "missing-barrier": Code("error", "the same within one pipe, where the hardware does not keep the order"),
    "cross-core-race": Code("error", "the same between cores, in global memory or in a memory of one of them"),
    "thread-race": Code("error", "the same between two threads of one SIMT function"),
    "stream-race": Code("error", "unordered launches, copies or frees touch the same bytes, or can starve each other"),
    "deadlock": Code("error", "a wait that can never end"),
    "flag-double-set": Code("error", "a flag is set twice with no wait between, or a cross-core counter can overflow"),
    "flag-left-set": Code("error", "the kernel ends with a flag that no wait took"),
    "lock-misuse": Code("error", "a buffer lock is not taken and released in turn, on one pipe and in one mode"),
    "stale-cache": Code("error", "the scalar data cache and global memory disagree for want of dcci"),
    "out-of-bounds": Code("error", "an access outside a memory, a tensor or a named buffer"),
    "misaligned": Code("error", "an address that the instruction does not allow"),
    "operand-range": Code("error", "a run-time operand that does not fit its hardware field"),
    "overlap": Code("error", "source and destination of one instruction overlap in a way the hardware forbids"),
    "uninitialized-read": Code("error", "bytes that nothing wrote reach an output, an address or a branch"),
    "inherited-state": Code("error", "on dirty cores: an instruction relies on a mask or mode that was never set"),
    "queue-misuse": Code(
        "error", "a queue's tensor is used after its free, or goes to another queue; a leak is a warning"
    ),
    "unflushed-store": Code("error", "a vector function ends with bytes left in the register of an unaligned store"),
    "squeeze-order": Code("error", "squeezes that count their bytes do not alternate with the stores of those bytes"),
    "trap": Code("error", "the kernel ran trap, or an assert failed"),
    "scalar-fault": Code("error", "a division by zero, a ret with no call, or calls nested too deep"),
    "instruction-limit": Code("error", "the run passed its instruction limit, probably in an endless loop"),
    "state-left-set": Code(
        "warning", "the kernel ends with atomics on, in counter mode, or with a bit of CTRL changed"
    ),
    "unwritten-output": Code("warning", "nothing wrote some bytes of an output"),
    "memory-leak": Code("warning", "on request: the host program never frees some device memory"),
    "input-written": Code("warning", "the kernel writes to a tensor that it declares as an input"),
    "suspicious-operand": Code("warning", "the hardware accepts the operand, but hardly does what was meant"),
    "integer-overflow": Code("warning", "signed arithmetic in a kernel's C++ overflows"),
}
"""What a run can find."""


class InputError(ValueError):
    """An argument, an option or a file is wrong. The message is meant for the user."""


class AssemblyError(InputError):
    """The source is wrong."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(
            "".join(f"{at.file_line}: " for at, _, _ in d.marks[:1]) + d.message + (d.help and f" ({d.help})")
            for d in self.diagnostics
        )
