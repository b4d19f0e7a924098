"""A kernel with some fixes, and its run."""

from collections.abc import Hashable, Sequence
from itertools import count
from typing import NamedTuple

from ascemu.emu import Fixing
from ascemu.isa import Diagnostic, Edit, Location, Sync, effects

from .trial import Trial

_OF_FLAGS = ("deadlock", "flag-double-set", "flag-left-set")


class Insertion(NamedTuple):
    edit: Edit
    """By the original's line numbers."""
    rank: int
    """Among the new lines at that place."""


Fix = tuple[Insertion, ...]
"""Lines that go in together."""


class Origin(NamedTuple):
    """Of a line of a changed file."""

    line: int
    """The original's line at or after it."""
    rank: int | None
    """If it is new."""


class Version:
    def __init__(self, trial: Trial, fixes: Sequence[Fix], fixing: Fixing = Fixing.PLAIN) -> None:
        """`fixing` is for the fixes that it proposes in turn."""
        self.fixes = fixes
        insertions = (insertion for fix in fixes for insertion in fix)
        self._insertions = sorted(insertions, key=lambda it: (it.edit.file, it.edit.before_line, it.rank))
        self.edits = [insertion.edit for insertion in self._insertions]
        self._origins: dict[str, list[Origin]] = {}
        """Each ends with the file's last new line."""
        self._next_line: dict[str, int] = {}
        for edit, rank in self._insertions:
            origins, start = self._origins.setdefault(edit.file, []), self._next_line.get(edit.file, 1)
            origins += [
                *(Origin(line, None) for line in range(start, edit.before_line)),
                Origin(edit.before_line, rank),
            ]
            self._next_line[edit.file] = edit.before_line
        self.result = trial.run(self.edits, fixing=fixing)
        self.errors = {self._identity(error): error for error in self.result.errors}

    def origin(self, file: str, line: int) -> Origin:
        origins = self._origins.get(file, [])
        if line <= len(origins):
            return origins[line - 1]
        return Origin(self._next_line.get(file, 1) + line - len(origins) - 1, None)

    def _chain(self, at: Location | None) -> tuple[Hashable, ...]:
        return (at.file, self.origin(at.file, at.line), *self._chain(at.caller)) if at else ()

    def _identity(self, found: Diagnostic) -> tuple[str, Hashable]:
        """The same in every version. What a deadlock blocks changes with each wait that is added."""
        return found.code, found.code == "deadlock" or tuple(self._chain(mark.location) for mark in found.marks)

    def proposals(self) -> list[Fix]:
        """Each barrier in this run's fixes, and each set of flags from one pipe to another, once."""
        parts: dict[tuple[Edit, ...], None] = {}
        for found in self.result.errors:
            by_job: dict[Hashable, list[Edit]] = {}
            for edit in found.fix:
                by_job.setdefault(_job_of(edit, found.syncs.get(edit)), []).append(edit)
            parts.update(dict.fromkeys(map(tuple, by_job.values())))
        ranks = count(1 + max((rank for _, rank in self._insertions), default=0))
        return [tuple(Insertion(self._in_original(edit), next(ranks)) for edit in part) for part in parts]

    def _in_original(self, edit: Edit) -> Edit:
        return edit._replace(before_line=self.origin(edit.file, edit.before_line).line)

    def new_errors(self, old: "Version") -> list[Diagnostic]:
        return [error for identity, error in self.errors.items() if identity not in old.errors]

    def improves(self, old: "Version") -> bool:
        is_harmed = any(error.code in _OF_FLAGS for error in self.new_errors(old))
        return not is_harmed and self.errors.keys() != old.errors.keys()


def _job_of(edit: Edit, sync: Sync | None) -> Hashable:
    """Equal for the lines of a fix that only work together. Those that are neither flag nor barrier call a queue."""
    if isinstance(sync, effects.Barrier | effects.GetLock | effects.ReleaseLock | effects.MemoryFence):
        return edit
    return sync and (sync.flag.src, sync.flag.dst)
