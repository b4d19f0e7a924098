"""Builds a fix without touching the user's files: its lines go in once the headers have been read."""

import os
from bisect import bisect_left
from collections.abc import Sequence

from ascemu.isa import Edit, with_lines

from ..dialect.tokens import line_marks
from ..sources import edits_in


def inserted(text: str, edits: Sequence[Edit]) -> str:
    """`text` comes from g++ -E -fdirectives-only, which leaves lines of code as they stand, between its line marks."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    marks = line_marks(text)
    starts = [text.rfind("\n", 0, mark.end) + 1 for mark in marks]
    by_file = {file: edits_in(os.fsdecode(file.encode("latin-1")), edits) for file in {mark.file for mark in marks}}
    parts = [text[: starts[0]]]
    for mark, start, end in zip(marks, starts, [*starts[1:], len(text)], strict=True):
        own, head, body = by_file[mark.file], text[start : mark.end + 1], text[mark.end + 1 : end]
        if own:
            places = [edit.before_line for edit in own]
            first, past = bisect_left(places, mark.line), bisect_left(places, mark.line + body.count("\n"))
            head = head.replace(f"# {mark.line} ", f"# {mark.line + first} ", 1)
            body = with_lines(body, own[first:past], first_line=mark.line)
        parts += head, body
    return "".join(parts)
