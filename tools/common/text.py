"""Plain text for terminals and logs."""

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import chain, count

# Control characters but tab and newline, the marks that reorder or break lines, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """A user's text with whatever could steer a terminal spelled out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return harmless(text).replace("\n", "\\n")


def csv_cell(text: str) -> str:
    """Harmless, and quoted where a spreadsheet would run it as a formula."""
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t") else text


def width(text: str) -> int:
    """Columns on a terminal, where Chinese characters take two."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else with the first free number from 2."""
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def byte_size(size: float) -> str:
    unit = min(max(int(size).bit_length() - 1, 0) // 10, 4)
    return f"{size / 1024**unit:.4g} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB')[unit]}"


def table(rows: Sequence[Sequence[str]], align: str = "") -> list[str]:
    """Lines with their columns aligned. `align` has `<` or `>` for each column; the default is `<`."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def pad(cell: str, column: int) -> str:
        room = " " * (widths[column] - width(cell))
        return room + cell if align[column : column + 1] == ">" else cell + room

    return ["  ".join(pad(cell, column) for column, cell in enumerate(row)).rstrip() for row in rows]
