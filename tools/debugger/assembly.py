"""The source of an assembled kernel, in which the statements of a line stand together."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ascemu.isa import Body, CoreKind, InputError, Kernel, Location, Statement, did_you_mean, routines

from .source import Arrival, Path, Source, Spots, shared

_WORD = re.compile(r"\s*(?:[\w.]+\s*:\s*)*([\w.]*)")


def first_word(at: Location) -> str:
    """The mnemonic, the macro or the directive on a line."""
    match = _WORD.match(at.text)
    return match[1] if match else ""


class _Part(NamedTuple):
    """A core's own code, or that of a vector function."""

    places: range
    """Among the source's statements."""
    labels: Mapping[str, int]
    function: int | None = None
    """The place of its directive."""


class _Start(NamedTuple):
    """A statement that begins the line at some depth of its chain."""

    kind: CoreKind
    pc: int
    depth: int


class AssemblySource(Source):
    comment = ";"

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        self._statements: dict[CoreKind, list[Statement]] = {}
        self._parts: dict[CoreKind, list[_Part]] = {}
        """The part of each statement."""
        for kind, code in (kernel.code or {kernel.arch.usual_kind: []}).items():
            statements = self._statements[kind] = list(code)
            parts = self._parts[kind] = [_Part(range(len(code)), kernel.labels.get(kind, {}))] * len(code)
            for pc, function in enumerate(code):
                if issubclass(function.form, routines.VectorRoutine):
                    body = function.operands["body"]
                    assert isinstance(body, Body)
                    places = range(len(statements), len(statements) + len(body.code))
                    statements += body.code
                    parts += [_Part(places, body.labels, pc)] * len(places)
        self._indices = {kind: {it: pc for pc, it in enumerate(code)} for kind, code in self._statements.items()}

    @property
    def statements(self) -> dict[CoreKind, list[Statement]]:
        return self._statements

    def index(self, kind: CoreKind, inner: Statement) -> int:
        return self._indices[kind][inner]

    def labels(self, kind: CoreKind, pc: int) -> Mapping[str, int]:
        return self._parts[kind][pc].labels

    @cached_property
    def chains(self) -> dict[CoreKind, list[Path]]:
        return {kind: [self._chain(kind, pc) for pc in range(len(code))] for kind, code in self.statements.items()}

    def _chain(self, kind: CoreKind, pc: int) -> Path:
        """A vector function's directive counts as the caller of its lines."""
        own = self.statements[kind][pc].location.chain
        if (function := self._parts[kind][pc].function) is None:
            return own
        outer = self._chain(kind, function)
        return outer + own[shared(outer[:-1], own[:-1]) :]

    @cached_property
    def _arrivals(self) -> dict[CoreKind, list[Arrival]]:
        return {kind: [self._arrival(kind, pc) for pc in range(len(each))] for kind, each in self.chains.items()}

    def _arrival(self, kind: CoreKind, pc: int) -> Arrival:
        """A jump to a macro's first statement may come from inside it, so only the innermost line surely is new."""
        whole = len(self.chains[kind][pc])
        if self.starts(kind, pc, whole):
            return Arrival(pc, self.entered(kind, pc), whole - 1)
        return Arrival(pc, whole + 1, whole)

    def arrive(self, kind: CoreKind, pc: int, before: Arrival | None) -> Arrival:
        return self._arrivals[kind][pc]

    def starts(self, kind: CoreKind, pc: int, depth: int) -> bool:
        """Whether a statement is the first that the line at some depth of its chain turns into."""
        chains, part = self.chains[kind], self._parts[kind][pc]
        before = part.function if pc == part.places.start else pc - 1
        if before is None or shared(chains[before], chains[pc]) < depth:
            return True
        # `.rept` can put one line twice in a row.
        return depth == len(chains[pc]) and not self.statements[kind][before].feeds_next

    def last_of_line(self, kind: CoreKind, pc: int) -> int:
        """The statement that a line's run-time arithmetic leads up to."""
        chains = self.chains[kind]
        while pc + 1 < len(chains) and not self.starts(kind, pc + 1, len(chains[pc + 1])):
            pc += 1
        return pc

    def _all(self) -> Iterable[tuple[_Start, Location]]:
        """Each line that a statement begins."""
        for kind, chains in self.chains.items():
            for pc, each in enumerate(chains):
                for depth, at in enumerate(each, 1):
                    if self.starts(kind, pc, depth):
                        yield _Start(kind, pc, depth), at
                        if at.origin and not (pc and any(it.origin == at.origin for it in chains[pc - 1])):
                            yield _Start(kind, pc, depth), at.origin

    def _enclosed(self) -> Iterable[tuple[_Start, Statement]]:
        """The statements inside SIMT functions. One is a single step, so each has the spot of its function."""
        for kind, code in self.kernel.code.items():
            for pc, routine in enumerate(code):
                body = routine.operands.get("body")
                if isinstance(body, Body) and not issubclass(routine.form, routines.VectorRoutine):
                    yield from ((_Start(kind, pc, len(self.chains[kind][pc])), it) for it in body.code)

    def _enclosed_lines(self) -> Iterable[tuple[_Start, Location]]:
        for start, statement in self._enclosed():
            yield from ((start, at) for at in statement.location.chain[start.depth - 1 :])

    def _labels(self) -> Iterable[tuple[str, CoreKind, int | None]]:
        """Each with the statement that follows it, if one does."""
        for kind, parts in self._parts.items():
            own = _Part(range(len(self.kernel.code.get(kind, ()))), self.kernel.labels.get(kind, {}))
            for places, labels, _ in {part.function: part for part in (own, *parts)}.values():
                yield from ((name, kind, places[at] if at < len(places) else None) for name, at in labels.items())

    def find(self, where: int | str) -> Spots:
        """`LINE` of the kernel's own file, `FILE:LINE`, a label, or a macro or a mnemonic wherever it is used."""
        where = str(where).strip()
        if asked := self.find_line(where):
            file, number = asked
            lines = [*self._all(), *self._enclosed_lines()]
            later = [(at.line, spot) for spot, at in lines if at.file == file and at.line >= number]
            if not later:
                raise InputError(f"{self.short(file)} has no code at line {number} or after it")
            first = min(line for line, _ in later)
            return {(kind, pc): depth for line, (kind, pc, depth) in later if line == first}
        labels = list(self._labels())
        # Each expansion of a macro has its own labels, with a number added.
        if found := [(kind, pc) for name, kind, pc in labels if where in (name, re.sub(r"\.\d+$", "", name))]:
            if not (placed := [(kind, pc) for kind, pc in found if pc is not None]):
                raise InputError(f"no instruction follows the label {where}")
            return {(kind, pc): self.entered(kind, pc) for kind, pc in placed}
        words = {spot: first_word(at).lower() for spot, at in self._all() if at in self.chains[spot.kind][spot.pc]}
        spots = {
            (it.kind, it.pc): it.depth for it, word in words.items() if where.lower() in (word, word.split(".")[0])
        }
        # A line may get its mnemonic from a macro's argument, or be one of Python.
        for kind, pc, depth in words:
            used = self.statements[kind][self.last_of_line(kind, pc)]
            if depth == len(self.chains[kind][pc]) and where.lower() in (used.name, used.instruction.mnemonic):
                spots.setdefault((kind, pc), depth)
        for (kind, pc, depth), used in self._enclosed():
            if where.lower() in (used.name, used.instruction.mnemonic, used.name.partition(".")[0]):
                spots.setdefault((kind, pc), depth)
        if spots:
            return spots
        hint = did_you_mean(where, [*(name for name, _, _ in labels), *words.values()])
        raise InputError(f"{where!r} is no line, label, macro or mnemonic of {self.kernel.name}{hint}")

    def entered(self, kind: CoreKind, pc: int) -> int:
        """The depth of the outermost line that a statement begins."""
        depths = range(1, len(self.chains[kind][pc]) + 1)
        return next((depth for depth in depths if self.starts(kind, pc, depth)), depths[-1])

    def names(self) -> Iterable[str]:
        return (name for name, _, _ in self._labels() if "." not in name)

    def detour(self, where: int | str) -> str:
        asked = self.find_line(str(where).strip())
        is_inside = any((at.file, at.line) == asked for _, at in self._enclosed_lines())
        return f"Line {asked[1]} is in a SIMT function, which is one step." if asked and is_inside else ""

    def marked(self, at: Location) -> Spots:
        enclosed = {(kind, pc): depth + 1 for (kind, pc, depth), it in self._enclosed() if it.location == at}
        return enclosed | {
            (kind, pc): len(each) + 1
            for kind, chains in self.chains.items()
            for pc, each in enumerate(chains)
            if self.statements[kind][pc].location == at and self.last_of_line(kind, pc) == pc
        }

    def main_line(self, at: Location) -> Location:
        return at.outermost

    def frame(self, path: Path) -> str:
        word = first_word(path[-2]) if len(path) > 1 else ""
        if word.lower() == "call":
            return f"routine {self.code(path[-2]).split()[-1]}"
        if word.lower().removeprefix(".") in self.kernel.arch.routines:
            return "vector function"
        return "included file" if word.startswith(".") else f"macro {word}" if word else self.kernel.name

    def around(self, kind: CoreKind, pc: int, before: int, onward: int) -> Sequence[int]:
        places = self._parts[kind][pc].places
        return range(max(pc - before, places.start), min(pc + onward, places.stop))
