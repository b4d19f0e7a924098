"""The source of a C++ kernel, for the debugger.

A core is seen only where it issues an instruction. Each statement has the user's whole call chain, and a line has many
statements, in no order. So whether a line begins depends on the statement before: it does if that stood in another
line, or if a loop has gone round. A loop has if the core is back at an earlier line of a function, or at the statement
that a line began with. Which loop is read from the text, and it is taken to be the innermost that could be. The blind
spot is a function that is all one loop, and is all that another loop calls: its calls look like one.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from ascemu.isa import CoreKind, InputError, Kernel, Location, Statement, did_you_mean

from ...debugger.source import Arrival, Path, Source, Spots, shared
from ..dialect.tokens import Tokens
from .outline import Outline

Search = Callable[[Statement, Path], int]
"""Gives a statement's depth, as in `Spots`, or 0 if it is none of those wanted."""
_KEYWORDS = {"if", "for", "while", "switch", "return", "sizeof", "constexpr"}


class CppSource(Source):
    """The kernel's code starts as that of a normal run. It grows if a poll or a race leads a core elsewhere."""

    comment = "//"
    out_of_reach = " (C++ variables are out of reach, and `info symbols` lists what is not)"

    def __init__(self, kernel: Kernel, read: Callable[[str], str]) -> None:
        """`read` gives the text of a file."""
        super().__init__(kernel)
        self._read = read
        self._chains: dict[CoreKind, list[Path]] = {kind: [] for kind in kernel.code}
        self._searches: dict[object, tuple[Search, Spots]] = {}
        """Kept so that their spots grow with the code."""
        self._inner: dict[Statement, int] = {}
        self._outlines: dict[str, Outline] = {}
        self._called: dict[str, set[str]] = {}

    @property
    def statements(self) -> dict[CoreKind, list[Statement]]:
        return self.kernel.code

    def index(self, kind: CoreKind, inner: Statement) -> int:
        if inner not in self._inner:
            self._inner[inner] = len(self.kernel.code[kind])
            self.kernel.code[kind].append(inner)
        return self._inner[inner]

    @property
    def chains(self) -> dict[CoreKind, list[Path]]:
        for kind, code in self.kernel.code.items():
            for pc in range(len(self._chains[kind]), len(code)):
                self._chains[kind].append(path := code[pc].location.chain)
                for search, spots in self._searches.values():
                    if depth := search(code[pc], path):
                        spots[kind, pc] = depth
        return self._chains

    def lines(self, file: str) -> list[str]:
        return self._read(file).removesuffix("\n").split("\n")

    def _outline(self, file: str) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = Outline(self._read(file))
        return self._outlines[file]

    def _all_lines(self) -> set[Location]:
        return {at for chains in self.chains.values() for path in chains for at in path}

    # Where lines begin.

    def arrive(self, kind: CoreKind, pc: int, before: Arrival | None) -> Arrival:
        chains = self.chains[kind]
        kept = self._kept(chains[before.pc], chains[pc], pc, before.openers) if before else 0
        openers = before.openers[:kept] if before else ()
        return Arrival(pc, kept + 1, kept, openers + (pc,) * (len(chains[pc]) - kept))

    def _kept(self, earlier: Path, path: Path, pc: int, openers: tuple[int, ...]) -> int:
        same = shared(earlier, path)
        if same < min(len(earlier), len(path)) and self._goes_back(earlier[same], path[same]):
            if self._outline(path[same].file).in_loop(path[same].line, earlier[same].line):
                return same
            suspects = list(range(same))
        else:
            suspects = [index for index in range(same) if openers[index] == pc]
        return next((index for index in reversed(suspects) if self._in_loop(path[index])), same)

    def _goes_back(self, earlier: Location, at: Location) -> bool:
        """The lines of one C++ statement may run in any order."""
        outline = self._outline(at.file)
        if earlier.file != at.file or outline.function(earlier.line) != outline.function(at.line):
            return False
        return outline.statement_start(at.line) < outline.statement_start(earlier.line)

    def _in_loop(self, at: Location) -> bool:
        return self._outline(at.file).in_loop(at.line, at.line)

    # From what the user types to statements.

    def _search(self, key: object, search: Search) -> Spots:
        if key not in self._searches:
            spots: Spots = {}
            for kind, chains in self.chains.items():
                for pc, path in enumerate(chains):
                    if depth := search(self.kernel.code[kind][pc], path):
                        spots[kind, pc] = depth
            self._searches[key] = search, spots
        return self._searches[key][1]

    def _in_lines(self, lines: Iterable[tuple[str, int]]) -> Spots:
        wanted = frozenset(lines)

        def search(_: Statement, path: Path) -> int:
            return max((depth for depth, at in enumerate(path, 1) if (at.file, at.line) in wanted), default=0)

        return self._search(wanted, search)

    def _issuing(self, file: str, line: int) -> int | None:
        """That line if it issues an instruction, or else the next that does and that cannot run without it."""
        issuing = {at.line: at.text for at in self._all_lines() if at.file == file}
        if line in issuing:
            return line
        # Destructors run at a closing brace, also after an early return.
        later = (it for it in self._outline(file).reach(line) if it in issuing)
        return next((it for it in later if not issuing[it].lstrip().startswith("}")), None)

    def find(self, where: int | str) -> Spots:
        """A name is a mnemonic, or else a function: the lines that call it by that name, or failing those its first."""
        where = str(where).strip()
        if asked := self.find_line(where):
            return self._in_lines([(asked[0], self._landing(*asked))])

        def is_issued(statement: Statement, path: Path) -> int:
            return len(path) + 1 if where in (statement.name, statement.instruction.mnemonic) else 0

        if spots := self._search(where, is_issued):
            return spots
        name = re.split(r"::|\.|->", where)[-1]
        lines = [(at.file, at.line) for at in self._all_lines() if name in self._calls(at.text)]
        if lines := lines or self._first_lines(name):
            return self._in_lines(lines)
        raise InputError(
            f"no line that issues an instruction in this launch calls {where!r}, and none issues that mnemonic"
            + did_you_mean(where, list(self.names()))
        )

    def _landing(self, file: str, line: int) -> int:
        count = len(self.lines(file))
        if not 1 <= line <= count:
            raise InputError(f"{self.short(file)} has lines 1 to {count}, and no line {line}")
        if found := self._issuing(file, line):
            return found
        function = self._outline(file).function(line)
        if function and any("__simt_" in text for text in self.lines(file)[function.first - 1 : line]):
            raise InputError(f"line {line} is in a SIMT function, which is one step; break at the line that starts it")
        issuing = sorted({at.line for at in self._all_lines() if at.file == file})
        near = [it for it in issuing if it < line][-1:] + [it for it in issuing if it > line][:1]
        hint = f"; the nearest with one: {' and '.join(map(str, near))}" if near else ""
        raise InputError(
            f"no core can stop at {self.short(file)}:{line}: a normal run never gets there, "
            f"or issues no instruction from there to the end of the block{hint}"
        )

    def _first_lines(self, function: str) -> list[tuple[str, int]]:
        spans = [(file, span) for file in self.files for span in self._outline(file).functions(function)]
        return [(file, line) for file, span in spans if (line := self._issuing(file, span.first))]

    def _calls(self, text: str) -> set[str]:
        """The names that a line calls."""
        if text not in self._called:
            tokens, names = Tokens(text), set()
            for at in tokens.find("("):
                start = tokens.angle_partner(at - 1) if tokens[at - 1] == ">" else at
                if start and tokens[start - 1].isidentifier():
                    names.add(tokens[start - 1])
            self._called[text] = names - _KEYWORDS
        return self._called[text]

    def detour(self, where: int | str) -> str:
        if not (asked := self.find_line(str(where).strip())) or (line := self._landing(*asked)) == asked[1]:
            return ""
        return f"Line {asked[1]} issues no instruction, so line {line} takes its place."

    def names(self) -> Iterable[str]:
        calls = {name for at in self._all_lines() for name in self._calls(at.text)}
        return sorted(calls | {it.instruction.mnemonic for code in self.kernel.code.values() for it in code})

    def marked(self, at: Location) -> Spots:
        return self._search(at, lambda statement, path: len(path) if statement.location == at else 0)

    # For showing.

    def main_line(self, at: Location) -> Location:
        """The outermost is mostly the one call of `Process`."""
        return at

    def frame(self, path: Path) -> str:
        function = self._outline(path[-1].file).function(path[-1].line)
        return function.name if function and function.name else "?"

    def around(self, kind: CoreKind, pc: int, before: int, onward: int) -> Sequence[int]:
        """Those of its line, in the order in which each was first issued."""
        chains = self.chains[kind]
        line = [index for index, path in enumerate(chains) if path == chains[pc]]
        place = line.index(pc)
        return line[max(place - before, 0) : place + onward]
