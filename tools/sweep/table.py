"""The CSV file of a sweep."""

import csv
import io
import math
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from ascemu.isa import InputError

from ..common.files import STDOUT, write_text
from ..common.text import csv_cell
from .grid import RESULT_COLUMNS, Grid
from .point import Outcome


def _cell(value: object) -> str:
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return "" if value is None else repr(value)
    return csv_cell(" ".join(value) if isinstance(value, tuple) else str(value))


def _row(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(_cell, cells))
    return text.getvalue()


class Table:
    """A file gets each row as soon as its point ends, and is sorted at the end. A stream gets them in order.

    An older file stays as it is until there is a first row.
    """

    def __init__(self, path: str, grid: Grid) -> None:
        self.path = path if path == STDOUT else os.path.expanduser(path)
        self._head = _row(["point", *grid.labels, *RESULT_COLUMNS])
        is_special = os.path.exists(self.path) and (not os.path.isfile(self.path) or path.startswith("/dev/"))
        self._is_stream = path == STDOUT or is_special
        self._file: IO[str] | None = None
        self._rows: dict[int, str] = {}
        self._next = 0

    def add(self, outcome: Outcome) -> None:
        results = (getattr(outcome, column) for column in RESULT_COLUMNS)
        row = self._rows[outcome.index] = _row([outcome.index, *outcome.point.values(), *results])
        if not self._is_stream:
            self._write(row)
        while self._is_stream and self._next in self._rows:
            self._write(self._rows.pop(self._next))
            self._next += 1

    def _write(self, text: str) -> None:
        try:
            if self._file is None:
                mode = "a" if self._is_stream else "w"
                self._file = sys.stdout if self.path == STDOUT else Path(self.path).open(mode, encoding="utf-8")  # noqa: SIM115
                text = self._head + text
            self._file.write(text)
            self._file.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror or error}") from None

    def close(self) -> None:
        rest = "".join(row for _, row in sorted(self._rows.items()))
        if rest and self._is_stream:
            self._write(rest)
        if self._file and self.path != STDOUT:
            self._file.close()
        if rest and not self._is_stream:
            write_text(self.path, self._head + rest)
