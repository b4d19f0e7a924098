"""Diagnostics as text: in full, with source lines and carets, or one line each for editors and CI."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ascemu.isa import Columns, Diagnostic, Location, Mark, plural

from .common.terminal import styled
from .common.text import harmless, one_line, width

FORMATS = ("full", "line")
SHOWN = 20
"""Diagnostics that the full format prints."""
_LONGEST_LINE = 160
_CALLERS = 6
_TAB = 8


def render_all(
    diagnostics: Sequence[Diagnostic], format: str = "full", *, colour: bool = False, assembly: bool = False
) -> str:
    """Errors come first. The text has no final newline. `assembly` says that these are no findings of a run."""
    ordered = sorted(diagnostics, key=lambda diagnostic: not diagnostic.is_error)
    if format == "line":
        return "\n".join(render_line(diagnostic, assembly=assembly) for diagnostic in ordered)
    parts = [render(diagnostic, colour=colour, assembly=assembly) for diagnostic in ordered[:SHOWN]]
    if len(ordered) > SHOWN:
        parts.append(f"... and {len(ordered) - SHOWN:,} more; --format line lists them all")
    return "\n\n".join(parts)


def render_line(diagnostic: Diagnostic, *, assembly: bool = False) -> str:
    """`file:line: severity[code]: message`. Brackets add the call that led there, and other lines that take part."""
    main = _main_mark(diagnostic, assembly)
    at = main and (main.location.origin or main.location)
    ways = {_way(mark.location): None for mark in diagnostic.marks}
    own = _way(main.location) if main else ()
    others = ", ".join(" from ".join(way) for way in ways if way != own)
    remarks = [f"from {call}" for call in own[1:]]
    if others:
        remarks.append(f"with {others}")
    also = f" ({'; '.join(remarks)})" if remarks else ""
    kind = f"{diagnostic.severity}[{diagnostic.code}]" if diagnostic.code else diagnostic.severity
    return one_line(f"{at.file_line if at else 'ascemu'}: {kind}: {diagnostic.message}{also}")


def render(diagnostic: Diagnostic, *, colour: bool = False, assembly: bool = False) -> str:
    return _Page(diagnostic, colour, assembly).text()


def insertions(finding: Diagnostic) -> Iterator[str]:
    """Its fix: for each place, a heading and the lines to insert."""
    main = _main_mark(finding, False)
    for (file, line), edits in groupby(finding.fix, lambda edit: (edit.file, edit.before_line)):
        elsewhere = f" of {file}" if file and main and file != main.location.file else ""
        inserted = [f"\n{text.strip()}" for edit in edits for text in edit.text.splitlines()]
        yield f"before line {line}{elsewhere}, insert{''.join(inserted)}"


def _main_mark(diagnostic: Diagnostic, assembly: bool) -> Mark | None:
    """A finding happens at its later instruction; the assembler names the faulty line first."""
    return diagnostic.marks[0 if assembly else -1] if diagnostic.marks else None


def _way(at: Location) -> tuple[str, ...]:
    """A line and, since a macro's own line says little, the outermost call. A compiler's line stands for both."""
    return tuple(dict.fromkeys(it.file_line for it in ([at.origin] if at.origin else [at, at.outermost])))


def _excerpt(text: str, columns: Columns | None) -> tuple[str, int, int]:
    """A line as it is shown, and the terminal columns where its carets start and how many there are."""
    start, end = columns or (len(text) - len(text.lstrip()), len(text.rstrip()))
    if len(text) > _LONGEST_LINE:
        left = max(0, min(start - 40, len(text) - _LONGEST_LINE))
        head = "..." if left > 0 else ""
        tail = "..." if left + _LONGEST_LINE < len(text) else ""
        text = head + text[left : left + _LONGEST_LINE] + tail
        start, end = start - left + len(head), end - left + len(head)
    shown, stops = "", []
    for char in text:
        stops.append(width(shown))
        shown += " " * (_TAB - stops[-1] % _TAB) if char == "\t" else one_line(char)
    stops.append(width(shown))
    first, last = (stops[min(index, len(text))] for index in (start, end))
    return shown.rstrip(), first, max(last - first, 1)


class _Page:
    def __init__(self, diagnostic: Diagnostic, colour: bool, assembly: bool) -> None:
        self.diagnostic = diagnostic
        self.colour = colour
        self.assembly = assembly
        self.tint = "red" if diagnostic.is_error else "yellow"
        places = [at for mark in diagnostic.marks for at in mark.location.chain]
        self.margin = " " * max((len(str(at.line)) for at in places), default=1)
        self.lines: list[str] = []
        self.file = ""
        self.shown: Location | None = None

    def text(self) -> str:
        diagnostic = self.diagnostic
        kind = diagnostic.severity + ("" if self.assembly else f"[{diagnostic.code}]")
        self.lines.append(self._style(kind, self.tint) + self._style(f": {one_line(diagnostic.message)}"))
        if main := _main_mark(diagnostic, self.assembly):
            column = f":{main.columns[0] + 1}" if main.columns and self.assembly else ""
            self._arrow("-->", main.location, column + self._scope())
        numbered = len(diagnostic.marks) > 1 and not self.assembly
        for number, mark in enumerate(diagnostic.marks, 1):
            self._mark(mark, f"({number}) " if numbered and not mark.note.startswith("(") else "")
        for note in diagnostic.notes:
            self._aside("note", note)
        if diagnostic.help:
            self._aside("help", diagnostic.help)
        for text in insertions(diagnostic):
            self._aside("fix", text, "green")
        return "\n".join(self.lines)

    def _style(self, text: str, tint: str | None = None) -> str:
        return styled(text, self.colour, fg=tint, bold=True)

    def _scope(self) -> str:
        blocks, count = self.diagnostic.blocks, self.diagnostic.count
        text = f", block {min(blocks)}" if blocks else ""
        text += f" and {len(blocks) - 1:,} more" if len(blocks) > 1 else ""
        return text + (f", {plural(count, 'time')}" if count > max(len(blocks), 1) else "")

    def _arrow(self, arrow: str, at: Location, rest: str = "") -> None:
        self.lines.append(f"{self.margin}{self._style(arrow, 'blue')} {one_line(at.file_line)}{rest}")
        self.file = at.file

    def _gutter(self, text: str, number: int | str = "") -> None:
        self.lines.append(f"{self._style(f'{number:>{len(self.margin)}} |', 'blue')} {text}".rstrip())

    def _source(self, at: Location, columns: Columns | None, note: str, sign: str, tint: str) -> None:
        if at.file != self.file:
            self._arrow(":::", at)
        text, start, length = _excerpt(at.text, columns)
        if at != self.shown:  # two cores or two rounds often meet at one line
            self._gutter(text, at.line)
        self.shown = at
        if note or columns:
            self._gutter(" " * start + self._style(f"{sign * length} {one_line(note)}".rstrip(), tint))

    def _mark(self, mark: Mark, number: str) -> None:
        self._source(mark.location, mark.columns, (number + mark.note).rstrip(), "^", self.tint)
        callers = list(reversed(mark.location.chain[:-1]))
        for depth, caller in enumerate(callers):
            if depth < _CALLERS - 1 or depth == len(callers) - 1:
                how = "included" if caller.text.lstrip().lower().startswith(".include") else "expanded"
                how = "called" if caller.file.endswith((".asc", ".cce", ".cpp", ".cc", ".h", ".hpp", ".py")) else how
                self._source(caller, None, f"{how} from here", "-", "blue")
            elif depth == _CALLERS - 1:
                self._gutter(f"... through {len(callers) - _CALLERS:,} more")
        if origin := mark.location.origin:
            text = f": {_excerpt(origin.text.strip(), None)[0]}" if origin.text.strip() else ""
            self._gutter(f"{number}compiled from {one_line(origin.file_line)}{text}")

    def _aside(self, label: str, text: str, tint: str | None = None) -> None:
        first, *rest = harmless(text).split("\n")
        self.lines.append(f"{self.margin} {self._style('=', 'blue')} {self._style(label, tint)}: {first}")
        self.lines += [f"{self.margin}     {line}" for line in rest]
