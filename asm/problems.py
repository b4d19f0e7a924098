"""What is wrong with a source, collected so that one run reports as much as it can."""

import difflib
from collections.abc import Iterable
from typing import NoReturn

from ascemu.isa import AssemblyError, Columns, Diagnostic, Location, Mark

from . import limits


class Problem(Exception):
    """One mistake. Whoever catches it knows the line, and narrows the columns if they are not known yet."""

    def __init__(
        self, message: str, help: str = "", *, columns: Columns | None = None, name: str = "", notes: Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.message, self.help, self.columns, self.notes = message, help, columns, list(notes)
        self.name = name
        """The word to point at, if it stands within the columns."""
        self.label = ""
        """What to write beside the carets."""
        self.also: list[Mark] = []

    def at(self, columns: Columns) -> "Problem":
        self.columns = self.columns or columns
        return self


class Circumstantial(Problem):
    """A mistake in a whole kernel, but perhaps none in a fragment: the file that includes it may put it right."""


class Unknown(Circumstantial):
    """A name without a definition, or one that is not known yet."""


class Reported(Problem):
    """The consequence of a mistake that has its own message."""

    def __init__(self) -> None:
        super().__init__("")


class Problems:
    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.skipped_code = False
        """A mistake hid some lines, so a name that seems unknown may well be defined there."""
        self.is_fragment = False
        self.count = 0
        """With those that are not shown."""
        self._seen: set[object] = set()

    def add(self, problem: Problem, location: Location | None) -> None:
        if isinstance(problem, Reported):
            return
        self.count += 1
        if self.count > 10 * limits.ERRORS:
            self.check()
        if isinstance(problem, Unknown) and self.skipped_code:
            return
        if isinstance(problem, Circumstantial) and self.is_fragment:
            return
        key = (location.file, location.line, problem.columns) if location else problem.message
        if key in self._seen:  # the same line in another expansion
            return
        self._seen.add(key)
        marks = [Mark(location, problem.label, _narrow(problem, location.text))] if location else []
        self.diagnostics.append(
            Diagnostic("assembly", "error", problem.message, marks + problem.also, problem.notes, problem.help)
        )
        if len(self.diagnostics) >= limits.ERRORS:
            self.stop(Problem(f"stopped after {limits.ERRORS} errors"), None)

    def stop(self, problem: Problem, location: Location | None) -> NoReturn:
        """Report a mistake after which it is pointless to go on."""
        marks = [Mark(location, "", problem.columns)] if location else []
        last = Diagnostic("assembly", "error", problem.message, marks, problem.notes, problem.help)
        raise AssemblyError([*self._in_order(), last]) from None

    def check(self) -> None:
        if self.diagnostics:
            raise AssemblyError(self._in_order())

    def _in_order(self) -> list[Diagnostic]:
        def position(diagnostic: Diagnostic) -> list[int]:
            lines = []
            location = diagnostic.marks[0].location if diagnostic.marks else None
            while location:
                lines.append(location.line)
                location = location.caller
            return lines[::-1]

        return sorted(self.diagnostics, key=position)


def _narrow(problem: Problem, text: str) -> Columns | None:
    if problem.name and problem.columns:
        start, end = problem.columns
        padded = f" {text} "
        while (start := text.find(problem.name, start, end)) >= 0:
            stop = start + len(problem.name)
            if not any(letter.isalnum() or letter == "_" for letter in (padded[start], padded[stop + 1])):
                return start, stop
            start = stop
    return problem.columns


def check_size(size: int, depth: int) -> None:
    if depth > limits.EXPRESSION_DEPTH:
        raise Problem(f"this expression nests more than {limits.EXPRESSION_DEPTH} deep")
    if size > limits.EXPRESSION_SIZE:
        raise Problem(f"this expression has more than {limits.EXPRESSION_SIZE} parts")


def suggest(name: str, choices: Iterable[str], likeness: float = 0.65) -> str:
    """A "did you mean" as a help of its own, or nothing. Unlike `isa.did_you_mean` it ignores case."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(name.lower()[:100], by_lower, 1, likeness)
    return f"did you mean {by_lower[close[0]]}?" if close else ""


def twice(what: str, first: Location, columns: Columns | None = None) -> Problem:
    problem = Problem(f"{what} is already defined", columns=columns)
    problem.also.append(Mark(first, "first defined here"))
    return problem
