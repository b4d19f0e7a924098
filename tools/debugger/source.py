"""From statements to the lines, macros and calls that they stand in, and back."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePath

from ascemu.isa import REGISTERS, CoreKind, InputError, Kernel, Location, Register, Statement, did_you_mean

Path = tuple[Location, ...]
"""Lines from the outermost to the innermost: each but the last calls a macro or a routine, or includes a file."""
Spots = dict[tuple[CoreKind, int], int]
"""Statements, each with how much of its chain of macros leads to the line that was asked for."""

_WORD = re.compile(r"\s*(?:[\w.]+\s*:\s*)*([\w.]*)")


def chain(at: Location) -> Path:
    return (*chain(at.caller), at) if at.caller else (at,)


def first_word(at: Location) -> str:
    """The mnemonic, the macro or the directive on a line."""
    match = _WORD.match(at.text)
    return match[1] if match else ""


def shared(a: Path, b: Path) -> int:
    """How many lines two paths begin with in common."""
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _feeds_next(statement: Statement) -> bool:
    result = statement.operands.get("rd")
    return isinstance(result, Register) and result.number >= REGISTERS


class Source:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.chains = {kind: [chain(it.location) for it in code] for kind, code in kernel.code.items()}
        self.chains = self.chains or {kernel.arch.usual_kind: []}

    def path(self, kind: CoreKind, calls: Sequence[int], pc: int) -> Path:
        chains = self.chains[kind]
        return tuple(at for index in (*calls, pc) for at in chains[index]) if calls else chains[pc]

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

    @cached_property
    def files(self) -> list[str]:
        lines = (at for chains in self.chains.values() for each in chains for at in each)
        named = (file for at in lines for file in (at.file, at.origin and at.origin.file) if file)
        return list(dict.fromkeys([self.kernel.file, *self.kernel.sources, *named]))

    def short(self, file: str) -> str:
        """A file's last name, if that tells it from the others."""
        name = PurePath(file).name
        return name if sum(PurePath(other).name == name for other in self.files) == 1 else file

    def name(self, at: Location) -> str:
        return f"{self.short(at.file)}:{at.line}"

    def find_file(self, name: str) -> str:
        found = [file for file in self.files if name in (file, PurePath(file).name) or file.endswith("/" + name)]
        if name in found or len(found) == 1:
            return name if name in found else found[0]
        known = ", ".join(map(self.short, found or self.files))
        raise InputError(f"{'several files are' if found else 'no source file is'} named {name}; there are {known}")

    def lines(self, file: str) -> list[str]:
        if file in self.kernel.sources:
            return self.kernel.sources[file].removesuffix("\n").split("\n")
        known = {at.line: at.text for _, at in self._all() if at.file == file}
        return [known.get(line, "") for line in range(1, max(known, default=0) + 1)]

    def _all(self) -> Iterable[tuple[tuple[CoreKind, int, int], Location]]:
        """Each line that a statement begins."""
        for kind, chains in self.chains.items():
            for pc, each in enumerate(chains):
                for depth, at in enumerate(each, 1):
                    if self.starts(kind, pc, depth):
                        yield (kind, pc, depth), at
                        if at.origin and not (pc and any(it.origin == at.origin for it in chains[pc - 1])):
                            yield (kind, pc, depth), at.origin

    def find(self, where: int | str) -> Spots:
        """`LINE` of the kernel's own file, `FILE:LINE`, a label, or a macro or a mnemonic wherever it is used."""
        where = str(where).strip()
        if match := re.fullmatch(r"(?:(.+):)?(\d{1,9})", where):
            file = self.find_file(match[1]) if match[1] else self.kernel.file
            later = [(at.line, spot) for spot, at in self._all() if at.file == file and at.line >= int(match[2])]
            if not later:
                raise InputError(f"{self.short(file)} has no code at line {match[2]} or after it")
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
        if spots:
            return spots
        hint = did_you_mean(where, [*(name for name, _, _ in labels), *words.values()])
        raise InputError(f"{where!r} is no line, label, macro or mnemonic of {self.kernel.name}{hint}")

    def entered(self, kind: CoreKind, pc: int) -> int:
        """The depth of the outermost line that a statement begins."""
        depths = range(1, len(self.chains[kind][pc]) + 1)
        return next((depth for depth in depths if self.starts(kind, pc, depth)), depths[-1])
