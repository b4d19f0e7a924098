"""Takes back the fixes that the others make needless, in a number of runs that does not grow with the kernel.

A few fixes are tried one by one. Of many, each run leaves out a batch whose members lie far apart. A race that then
comes back is blamed on the member between its two lines, and the rest of the batch can go.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ascemu.isa import Diagnostic

from .trial import Trial
from .version import Fix, Version

BATCHES = 16


def pruned(trial: Trial, version: Version) -> Version:
    # The last are the likeliest to be implied by the rest.
    fixes = list(reversed(version.fixes))
    if len(fixes) > BATCHES:
        fixes.sort(key=lambda fix: (fix[-1].edit.file, fix[-1].edit.before_line), reverse=True)
    if len(fixes) > 1:
        for start in range(min(BATCHES, len(fixes))):
            version = _without(trial, version, fixes[start::BATCHES])
    return version


def _without(trial: Trial, version: Version, batch: Sequence[Fix]) -> Version:
    """Without as many of a batch as can go."""
    if not batch:
        return version
    gone = set(batch)
    lean = Version(trial, [fix for fix in version.fixes if fix not in gone])
    if not (errors := lean.new_errors(version)):
        return lean
    if len(batch) == 1:
        return version
    if blamed := _blamed(batch, errors, lean):
        return _without(trial, version, [fix for fix in batch if fix not in blamed])
    half = len(batch) // 2
    return _without(trial, _without(trial, version, batch[:half]), batch[half:])


def _blamed(batch: Sequence[Fix], errors: Iterable[Diagnostic], lean: Version) -> set[Fix]:
    """A wrong guess costs a run or leaves a needless line, but never lets an error in."""
    by_file: dict[str, list[Fix]] = defaultdict(list)
    for fix in sorted(batch, key=_line_of):
        by_file[fix[-1].edit.file].append(fix)
    blamed: set[Fix] = set()
    for error in errors:
        if not error.conflict:
            continue
        for first, second in zip(*(mark.location.chain for mark in error.marks[:2]), strict=False):
            if first.file == second.file and first.line != second.line:
                fixes = by_file[first.file]
                after, until = (lean.origin(at.file, at.line).line for at in (first, second))
                start, end = bisect_left(fixes, after + 1, key=_line_of), bisect_right(fixes, until, key=_line_of)
                # The nearest to the later line, since a fix goes there. Round a loop, that may be the last of all.
                blamed.update(fixes[max(start, end - 1) : end] if after < until else fixes[:end][-1:] or fixes[-1:])
                break
    return blamed


def _line_of(fix: Fix) -> int:
    """Of its wait."""
    return fix[-1].edit.before_line
