"""Where in the user's Python a line of assembly came from, and moving a kernel's locations there."""

import ast
import linecache
import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from types import CodeType, FrameType
from typing import NamedTuple, NoReturn

from ascemu.isa import (
    AssemblyError,
    Columns,
    Diagnostic,
    Editor,
    Kernel,
    Location,
    Mark,
    Statement,
    Sync,
    as_instruction,
    with_bodies,
)

_CALLERS = 16
_OWNER = re.compile(r"^((?:self\.)?\w+)\.")
_PACKAGE = __name__.rpartition(".")[0]
Key = int | str
"""An argument's position or keyword."""
FrameId = tuple[int, CodeType]


class BuilderCall(NamedTuple):
    """One call of the builder."""

    location: Location
    columns: Mapping[Key, Columns]
    """Of the arguments that stand on the line; the key "" is the function."""

    @property
    def function(self) -> str:
        return self.location.text[slice(*self.columns.get("", (0, 0)))]


class EmittedLine(NamedTuple):
    text: str
    call: BuilderCall
    operands: tuple[tuple[Key, Columns], ...] = ()
    """Where each argument of the call stands in the text."""
    origin: Location | None = None

    def place(self, columns: Columns | None) -> tuple[Location, Columns | None]:
        at = self.call.location._replace(origin=self.origin)
        if not at.text:  # Python keeps no source of what is typed at its prompt or given to exec
            return at._replace(text=self.text), columns
        keys = (key for key, (start, end) in self.operands if columns and start <= columns[0] < end)
        return at, self.call.columns.get(next(keys, "")) or self.call.columns.get("")


def _frames() -> Iterator[FrameType]:
    """The user's, the innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__package__") != _PACKAGE and frame.f_globals.get("__name__") != "contextlib":
            yield frame
        frame = frame.f_back


def refuse(message: str, help: str = "") -> NoReturn:
    """For a mistake that cannot even be written as assembly."""
    call = CallFinder().here()
    marks = [Mark(call.location, "", call.columns.get(""))]
    raise AssemblyError([Diagnostic("assembly", "error", message, marks, help=help)])


class CallFinder:
    """Callers are followed as far as the function that made the builder."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}
        self._roots: Collection[FrameId] = {(id(frame), frame.f_code) for frame in _frames()}
        self._known: dict[tuple[tuple[str, CodeType, int], ...], BuilderCall] = {}
        self._calls: dict[str, dict[tuple[int | None, int | None], ast.Call]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"sources": self.sources, "_roots": (), "_known": {}, "_calls": {}}  # code cannot be pickled

    def here(self) -> BuilderCall:
        frames = []
        for frame in islice(_frames(), _CALLERS):
            frames.append(frame)
            if (id(frame), frame.f_code) in self._roots:
                break
        key = tuple([(frame.f_code.co_filename, frame.f_code, frame.f_lasti) for frame in frames])
        if key not in self._known:
            at = None
            for frame in reversed(frames):
                at = self._locate(frame, at)
            assert at
            self._known[key] = BuilderCall(at, self._columns(frames[0], at))
        return self._known[key]

    def _locate(self, frame: FrameType, caller: Location | None) -> Location:
        path = frame.f_code.co_filename
        file = path.removeprefix(os.path.join(os.getcwd(), ""))
        if file not in self.sources:
            linecache.checkcache(path)
            self.sources[file] = "".join(linecache.getlines(path, frame.f_globals))
        return Location(file, frame.f_lineno, linecache.getline(path, frame.f_lineno).rstrip(), caller)

    def _columns(self, frame: FrameType, at: Location) -> dict[Key, Columns]:
        if at.file not in self._calls:
            try:
                nodes = list(ast.walk(ast.parse(self.sources[at.file])))
            except (SyntaxError, ValueError, RecursionError):  # a notebook's cell, or a file that has changed since
                nodes = []
            self._calls[at.file] = {(n.end_lineno, n.end_col_offset): n for n in nodes if isinstance(n, ast.Call)}
        _, last, _, end = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
        if (call := self._calls[at.file].get((last, end))) is None:
            return {}
        parts: dict[Key, ast.expr | ast.keyword] = {"": call.func, **{k.arg: k for k in call.keywords if k.arg}}
        for index, argument in enumerate(call.args):
            if isinstance(argument, ast.Starred):
                break
            parts[index] = argument

        def column(offset: int | None) -> int:
            return len(at.text.encode(errors="replace")[:offset].decode(errors="ignore"))  # Python counts bytes

        return {
            key: (column(part.col_offset), column(part.end_col_offset))
            for key, part in parts.items()
            if part.lineno == part.end_lineno == at.line
        }


def move_errors(error: AssemblyError, lines: Sequence[EmittedLine]) -> AssemblyError:
    """A Python line that a loop passes many times is reported once."""

    def python_line(match: re.Match[str]) -> str:
        return f"(line {lines[int(match[1]) - 1].call.location.line})"

    moved: dict[object, Diagnostic] = {}
    for found in error.diagnostics:
        marks = []
        for at, note, columns in found.marks:
            at, columns = lines[at.line - 1].place(columns)
            marks.append(Mark(at, note, columns))
        notes = [re.sub(r"\(line (\d+)\)$", python_line, note) for note in found.notes]
        if marks and marks[0].location.text != (text := found.marks[0].location.text):
            notes.append(f"in assembly it is: {' '.join(text.split())[:200]}")
        key = (*marks[0].location[:2], marks[0].columns) if marks else found.message
        moved.setdefault(key, replace(found, marks=marks, notes=notes))
    return AssemblyError(list(moved.values()))


def move_kernel(kernel: Kernel, lines: Sequence[EmittedLine], sources: Mapping[str, str]) -> None:
    def moved(at: Location) -> Location:
        return lines[at.line - 1].place(None)[0]

    for code in kernel.code.values():
        for statement in with_bodies(code):
            line = lines[statement.location.line - 1]
            statement.location = moved(statement.location)
            placed = ((name, line.place(columns)[1]) for name, columns in statement.columns.items())
            statement.columns = {name: columns for name, columns in placed if columns}
    kernel.parameters = {name: p._replace(location=moved(p.location)) for name, p in kernel.parameters.items()}
    kernel.tensors = {name: t._replace(location=moved(t.location)) for name, t in kernel.tensors.items()}
    kernel.buffers = {name: b._replace(location=moved(b.location)) for name, b in kernel.buffers.items()}
    kernel.requirements = [each._replace(location=moved(each.location)) for each in kernel.requirements]
    kernel.file = lines[0].call.location.file
    kernel.sources = {file: text or _stand_in(file, lines) for file, text in sources.items()}
    owners = Counter(owner[1] for line in lines if (owner := _OWNER.search(line.call.function)))
    kernel.editor = _PythonEditor(max(owners, key=owners.__getitem__, default="k"))


class _PythonEditor(Editor):
    """Words a fix as a call of the builder, under the name that the user's code has for that."""

    def __init__(self, builder: str) -> None:
        self._builder = builder

    def spell(self, sync: Sync, about: Statement) -> str:
        mnemonic, operands = as_instruction(sync)
        return f"{self._builder}.{mnemonic}({', '.join(f'{self._builder}.{operand}' for operand in operands)})"


def _stand_in(file: str, lines: Sequence[EmittedLine]) -> str:
    """For a file that has no text: the assembly that each of its lines gave."""
    texts: dict[int, str] = {}
    for line in lines:
        for at in line.call.location.chain:
            if at.file == file:
                texts.setdefault(at.line, line.text)
    return "".join(texts.get(number, "") + "\n" for number in range(1, max(texts, default=0) + 1))
