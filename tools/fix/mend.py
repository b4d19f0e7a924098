"""Applies the checker's proposals until none is left, and then takes back those that the others make needless."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ascemu.emu import Result
from ascemu.isa import DEFAULT_CHIP, Chip, Diagnostic, Edit, Location, effects

from .trial import Defines, PathName, Trial

ROUNDS = 64
_OF_FLAGS = ("deadlock", "flag-double-set", "flag-left-set")
_Fix = tuple[tuple[Edit, int], ...]
"""Lines that go in together: each by the original's numbering, with its rank among the new lines at that place."""


@dataclass(repr=False)
class Mended:
    before: Result
    after: Result
    edits: list[Edit]
    """In order, by the original's line numbers."""

    @property
    def text(self) -> str:
        """The mended source. `after.kernel.sources` also has the included files."""
        return self.after.kernel.sources[self.after.kernel.file]

    @property
    def ok(self) -> bool:
        return self.after.ok

    def __repr__(self) -> str:
        return f"<Mended with {len(self.edits)} lines: {self.before!r} to {self.after!r}>"


def fix(
    source: PathName,
    args: Mapping[str, Any] | None = None,
    *,
    blocks: int | None = None,
    chip: PathName | Chip = DEFAULT_CHIP,
    defines: Defines | None = None,
    include: Iterable[PathName] | PathName = (),
    prune: bool = True,
    **options: Any,
) -> Mended:
    """Insert the flags and barriers that a run on these arguments lacks. Nothing is written.

    `source` is a path, or the text if it has a line break. `prune` tries each insertion for need, at one run each.
    """
    return mend(Trial.of(source, args, blocks, chip, defines, include, options), prune)


class _Version:
    """The kernel with some fixes, and its run."""

    def __init__(self, trial: Trial, fixes: Sequence[_Fix]) -> None:
        self.fixes = fixes
        self.edits = sorted((pair for fix in fixes for pair in fix), key=lambda p: (p[0].file, p[0].before_line, p[1]))
        # For each line of a changed file: the original line at or after it, and its rank if it is new.
        self._origins: dict[str, list[tuple[int, int | None]]] = {}
        sources = {}
        for file in dict.fromkeys(edit.file for edit, _ in self.edits):
            lines: list[tuple[int, int | None, str]]
            lines = [(edit.before_line, rank, edit.text) for edit, rank in self.edits if edit.file == file]
            lines += [(number, None, text) for number, text in enumerate(trial.kernel.sources[file].split("\n"), 1)]
            lines.sort(key=lambda line: line[0])
            sources[file] = "\n".join(text for _, _, text in lines)
            self._origins[file] = [line[:2] for line in lines] + [(lines[-1][0] + (lines[-1][1] is None), None)]
        self.result = trial.run(trial.assemble(sources))
        self.errors = {self._identity(error) for error in self.result.errors}

    def _origin(self, file: str, line: int) -> tuple[int, int | None]:
        return self._origins[file][line - 1] if file in self._origins else (line, None)

    def _chain(self, at: Location | None) -> tuple[Hashable, ...]:
        return (at.file, self._origin(at.file, at.line), *self._chain(at.caller)) if at else ()

    def _identity(self, found: Diagnostic) -> tuple[str, Hashable]:
        """The same in every version. What a deadlock blocks changes with each wait that is added."""
        return found.code, found.code == "deadlock" or tuple(self._chain(mark.location) for mark in found.marks)

    def proposals(self) -> list[_Fix]:
        """Each barrier and each pair of flags in this run's fixes, once."""
        parts: dict[tuple[Edit, ...], None] = {}
        for found in self.result.errors:
            by_flag: dict[Hashable, list[Edit]] = {}
            for edit in found.fix:
                sync = found.syncs[edit]
                by_flag.setdefault(edit if isinstance(sync, effects.Barrier) else sync.flag, []).append(edit)
            parts.update(dict.fromkeys(map(tuple, by_flag.values())))
        ranks = count(1 + max((rank for _, rank in self.edits), default=0))
        return [
            tuple((e._replace(before_line=self._origin(e.file, e.before_line)[0]), next(ranks)) for e in part)
            for part in parts
        ]

    def harms(self, old: "_Version") -> bool:
        return any(code in _OF_FLAGS for code, _ in self.errors - old.errors)


def mend(trial: Trial, prune: bool = True) -> Mended:
    start = version = _Version(trial, [])
    harmful: set[tuple[Edit, ...]] = set()
    for _ in range(ROUNDS):
        fixes = [fix for fix in version.proposals() if tuple(edit for edit, _ in fix) not in harmful]
        # Flags first: once they are in, most barriers on the copy pipes are no longer asked for.
        fixes = [fix for fix in fixes if len(fix) > 1] or fixes
        if not fixes:
            break
        following = _Version(trial, [*version.fixes, *fixes])
        if following.harms(version) or following.errors == version.errors:
            following = _Version(trial, [*version.fixes, fixes[0]]) if fixes[1:] else following
            if following.harms(version) or following.errors == version.errors:
                harmful.add(tuple(edit for edit, _ in fixes[0]))
                continue
        version = following
    # The last are the likeliest to be implied by the rest.
    for each in reversed(version.fixes) if prune and len(version.fixes) > 1 else ():
        without = _Version(trial, [other for other in version.fixes if other is not each])
        if without.errors <= version.errors:
            version = without
    return Mended(start.result, version.result, [edit for edit, _ in version.edits])
