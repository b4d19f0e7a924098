"""Where a place in an earlier version of a file stands now."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix

from lsprotocol import types

from .source import Source, Span

_LONGEST_DIFF = 2000
"""Lines. Matching takes quadratic time, so in a longer stretch between changes all lines count as gone."""


def follow(span: Span, now: Mapping[str, Source]) -> Span | None:
    """None if its line has been changed or deleted. `now` has the files by their paths."""
    source = now.get(span.source.path, span.source)
    if source.text == span.source.text:
        return Span(source, span.range)
    moved = _moved_lines(span.source, source)
    ends = []
    for position in (span.range.start, span.range.end):
        line, column = span.source.line_and_column(position)
        if line not in moved:
            return None
        ends.append(source.position(moved[line], column))
    return Span(source, types.Range(*ends))


@lru_cache(maxsize=8)
def _moved_lines(old: Source, new: Source) -> dict[int, int]:
    head = len(commonprefix([old.lines, new.lines]))
    tail = len(commonprefix([old.lines[head:][::-1], new.lines[head:][::-1]]))
    old_end, new_end = len(old.lines) - tail, len(new.lines) - tail
    runs = [(0, 0, head), (old_end, new_end, tail)]
    if max(old_end, new_end) - head <= _LONGEST_DIFF:
        matcher = SequenceMatcher(None, old.lines[head:old_end], new.lines[head:new_end])
        runs += [(head + run.a, head + run.b, run.size) for run in matcher.get_matching_blocks()]
    return {before + step: after + step for before, after, size in runs for step in range(size)}
