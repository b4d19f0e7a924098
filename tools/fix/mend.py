"""Applies the checker's proposals until none is left, and then takes back those that the others make needless."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascemu.emu import FINDING_LIMIT, Fixing, Result
from ascemu.isa import AssemblyError, Edit

from .prune import BATCHES, pruned
from .trial import Trial
from .version import Fix, Version

ROUNDS = 64
_WORTHWHILE = 1.005


@dataclass(repr=False)
class Mended:
    before: Result
    after: Result
    edits: list[Edit]
    """In order, by the original's line numbers."""
    file: str = ""
    """The one that holds the kernel."""

    @property
    def text(self) -> str:
        """The mended source. `after.kernel.sources` also has the included files."""
        return self.after.kernel.sources[self.file or self.after.kernel.file]

    @property
    def ok(self) -> bool:
        return self.after.ok

    def __repr__(self) -> str:
        return f"<Mended with {len(self.edits)} lines: {self.before!r} to {self.after!r}>"


def mend(trial: Trial, prune: bool = True) -> Mended:
    """Proposals that keep the overlap take more lines, so they are followed only if that gives a faster kernel."""
    start = Version(trial, [])
    versions = [_mended(trial, start)]
    if start.proposals() and (other := Version(trial, [], Fixing.KEEPING_OVERLAP)).proposals() != start.proposals():
        other = _mended(trial, other)
        if _is_better(other, versions[0]):
            versions = [other]
        elif len(other.fixes) <= BATCHES:  # a needless fix may be all that slows it
            versions.append(other)
    if prune:
        versions = [pruned(trial, version) for version in versions]
    best = versions[-1] if _is_better(versions[-1], versions[0]) else versions[0]
    return Mended(_as_reported(trial, start), _as_reported(trial, best), best.edits, trial.file)


def _as_reported(trial: Trial, version: Version) -> Result:
    """A normal run lists fewer races than one for fixing."""
    return trial.run(version.edits) if len(version.errors) > FINDING_LIMIT else version.result


def _is_better(one: Version, other: Version) -> bool:
    return (len(one.errors), one.result.cycles * _WORTHWHILE) < (len(other.errors), other.result.cycles)


def _mended(trial: Trial, version: Version) -> Version:
    harmful: set[tuple[Edit, ...]] = set()
    for _ in range(ROUNDS):
        fixes = [fix for fix in version.proposals() if _edits(fix) not in harmful]
        # Flags first: once they are in, most barriers on the copy pipes are no longer asked for.
        fixes = [fix for fix in fixes if len(fix) > 1] or fixes
        if not fixes:
            break
        following = _improved(trial, version, fixes)
        if not following and fixes[1:]:
            following = _improved(trial, version, fixes[:1])
        if following:
            version = following
        else:
            harmful.add(_edits(fixes[0]))
    return version


def _improved(trial: Trial, version: Version, fixes: Sequence[Fix]) -> Version | None:
    try:
        following = Version(trial, [*version.fixes, *fixes])
    except AssemblyError:  # as where a C++ function must stay a constant expression
        return None
    return following if following.improves(version) else None


def _edits(fix: Fix) -> tuple[Edit, ...]:
    return tuple(insertion.edit for insertion in fix)
