"""Puts lines into a file as its editor would have, and shows that as a diff."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ascemu.isa import Edit, InputError

_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BOM = "\ufeff"
_CONTEXT = 3


class Rewrite:
    """`text` is the file as it was assembled."""

    def __init__(self, file: str, text: str, edits: Sequence[Edit]) -> None:
        self.file = file
        self.encoding, saved = _read(file, text)
        self.is_intact = saved is not None
        """Whether the file still holds that text."""
        whole = text if saved is None else saved
        self._mark = _BOM if whole.startswith(_BOM) else ""
        old = _LINE.findall(whole.removeprefix(_BOM))
        new = defaultdict(list)
        for edit in edits:
            if edit.file == file:
                new[edit.before_line].append(edit.text)
        self._rows: list[tuple[str, str]] = []
        ending = _ending(old[0]) or "\n" if old else "\n"
        for number, line in enumerate([*old, ""], 1):
            ending = _ending(line) or ending
            self._rows += [("+", text + ending) for text in new[number]]
            if line and not _ending(line) and new[number + 1]:
                self._rows += [("-", line), ("+", line + ending)]
            elif line:
                self._rows.append((" ", line))

    def content(self) -> bytes:
        return (self._mark + "".join(line for sign, line in self._rows if sign != "-")).encode(self.encoding)

    def diff(self) -> Iterator[str]:
        """Lines in the unified format, without their line feeds. The changes are known, so nothing is searched."""
        hunks: list[list[int]] = []
        for row, (sign, _) in enumerate(self._rows):
            if sign != " " and hunks and row - _CONTEXT <= hunks[-1][1]:
                hunks[-1][1] = row + _CONTEXT + 1
            elif sign != " ":
                hunks.append([max(row - _CONTEXT, 0), row + _CONTEXT + 1])
        yield from (f"--- {self.file}", f"+++ {self.file}")
        grown = 0
        for start, end in hunks:
            rows = self._rows[start:end]
            old, new = (sum(sign != left_out for sign, _ in rows) for left_out in "+-")
            first = start - grown + 1
            yield f"@@ -{first},{old} +{first + grown},{new} @@"
            grown += new - old
            for row, (sign, line) in enumerate(rows, start):
                mark = self._mark if row == 0 else ""
                yield sign + mark + line.removesuffix("\n")
                if not _ending(line):
                    yield "\\ No newline at end of file"


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _read(file: str, text: str) -> tuple[str, str | None]:
    """The encoding in which a file holds a text, and the text with the file's line endings."""
    try:
        raw = Path(file).read_bytes() if Path(file).is_file() else b""
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    for encoding in _ENCODINGS:
        with suppress(UnicodeError):
            saved = raw.decode(encoding)
            if saved.removeprefix(_BOM).replace("\r\n", "\n").replace("\r", "\n") == text:
                return encoding, saved
    return "utf-8", None
