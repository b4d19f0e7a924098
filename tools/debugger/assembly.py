"""The source of an assembled kernel, in which the statements of a line stand together."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from ascemu.isa import REGISTERS, Body, CoreKind, InputError, Location, Register, Statement, did_you_mean

from .source import Arrival, Path, Source, Spots, chain, shared

_WORD = re.compile(r"\s*(?:[\w.]+\s*:\s*)*([\w.]*)")


def first_word(at: Location) -> str:
    """The mnemonic, the macro or the directive on a line."""
    match = _WORD.match(at.text)
    return match[1] if match else ""


def _feeds_next(statement: Statement) -> bool:
    result = statement.operands.get("rd")
    return isinstance(result, Register) and result.number >= REGISTERS


class AssemblySource(Source):
    comment = ";"

    @cached_property
    def chains(self) -> dict[CoreKind, list[Path]]:
        chains = {kind: [chain(it.location) for it in code] for kind, code in self.kernel.code.items()}
        return chains or {self.kernel.arch.usual_kind: []}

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
        chains = self.chains[kind]
        if not pc or shared(chains[pc - 1], chains[pc]) < depth:
            return True
        # `.rept` can put one line twice in a row.
        return depth == len(chains[pc]) and not _feeds_next(self.kernel.code[kind][pc - 1])

    def last_of_line(self, kind: CoreKind, pc: int) -> int:
        """The statement that a line's run-time arithmetic leads up to."""
        chains = self.chains[kind]
        while pc + 1 < len(chains) and not self.starts(kind, pc + 1, len(chains[pc + 1])):
            pc += 1
        return pc

    def _all(self) -> Iterable[tuple[tuple[CoreKind, int, int], Location]]:
        """Each line that a statement begins."""
        for kind, chains in self.chains.items():
            for pc, each in enumerate(chains):
                for depth, at in enumerate(each, 1):
                    if self.starts(kind, pc, depth):
                        yield (kind, pc, depth), at
                        if at.origin and not (pc and any(it.origin == at.origin for it in chains[pc - 1])):
                            yield (kind, pc, depth), at.origin

    def _enclosed(self) -> Iterable[tuple[tuple[CoreKind, int, int], Statement]]:
        """The statements inside routines. A routine is one step, so each has the spot of its routine."""
        for kind, code in self.kernel.code.items():
            for pc, routine in enumerate(code):
                if isinstance(body := routine.operands.get("body"), Body):
                    yield from (((kind, pc, len(self.chains[kind][pc])), it) for it in body.code)

    def _enclosed_lines(self) -> Iterable[tuple[tuple[CoreKind, int, int], Location]]:
        for (kind, pc, depth), statement in self._enclosed():
            yield from (((kind, pc, depth), at) for at in chain(statement.location)[depth - 1 :])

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
        labels = [
            (name, kind, pc) for kind, named in self.kernel.labels.items() for name, pc in named.items()
        ]  # fmt: skip
        # Each expansion of a macro has its own labels, with a number added.
        if found := [(kind, pc) for name, kind, pc in labels if where in (name, re.sub(r"\.\d+$", "", name))]:
            if not (found := [(kind, pc) for kind, pc in found if pc < len(self.chains[kind])]):
                raise InputError(f"no instruction follows the label {where}")
            return {(kind, pc): self.entered(kind, pc) for kind, pc in found}
        words = {spot: first_word(at).lower() for spot, at in self._all() if at in self.chains[spot[0]][spot[1]]}
        spots = {spot[:2]: spot[2] for spot, word in words.items() if where.lower() in (word, word.split(".")[0])}
        # A line may get its mnemonic from a macro's argument, or be one of Python.
        for kind, pc, depth in words:
            used = self.kernel.code[kind][self.last_of_line(kind, pc)]
            if depth == len(self.chains[kind][pc]) and where.lower() in (used.name, used.instruction.mnemonic):
                spots.setdefault((kind, pc), depth)
        for (kind, pc, depth), used in self._enclosed():
            if where.lower() in (used.name, used.instruction.mnemonic):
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
        return (name for named in self.kernel.labels.values() for name in named if "." not in name)

    def marked(self, at: Location) -> Spots:
        return {
            (kind, pc): len(each) + 1
            for kind, chains in self.chains.items()
            for pc, each in enumerate(chains)
            if each[-1] == at and self.last_of_line(kind, pc) == pc
        }

    def main_line(self, at: Location) -> Location:
        return at.outermost

    def frame(self, path: Path) -> str:
        word = first_word(path[-2]) if len(path) > 1 else ""
        if word.lower() == "call":
            return f"routine {self.code(path[-2]).split()[-1]}"
        return "included file" if word.startswith(".") else f"macro {word}" if word else self.kernel.name

    def around(self, kind: CoreKind, pc: int, before: int, onward: int) -> Sequence[int]:
        return range(max(pc - before, 0), min(pc + onward, len(self.chains[kind])))
