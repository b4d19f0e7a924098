"""The feed of an assembled kernel: each kind of core's code is compiled once, and every core runs it as a generator."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any

from ascemu.isa import REGISTERS, Alu, CoreKind, Guard, Jump, Location, signed

from ..cores import CoreId, Layout
from ..decode.binding import Binder
from ..decode.sites import Site
from .compiler import SPIN, Writer
from .feed import Code, Listener, ScalarUnit
from .flow import Flow
from .waiting import Waiting

_FILE_NAME = "<kernel>"


@lru_cache(maxsize=8)
def _compiled(source: str) -> CodeType:
    """Tests, sweeps and hunts launch one kernel many times."""
    return compile(source, _FILE_NAME, "exec")


class _Program:
    """One kind of core's code."""

    def __init__(self, binder: Binder, kind: CoreKind, stepping: bool, spin: int) -> None:
        code = binder.kernel.code.get(kind, [])
        self.sites = [binder.site(statement, kind, index) for index, statement in enumerate(code)]
        for site in self.sites:
            site.sort_operands(binder.known, binder.tensors)
        self.flow = flow = Flow(code)
        self.waiting = Waiting(flow)
        for load, branches in self.waiting.looks.items():
            self.sites[load].decides = branches
        for index in self.waiting.fetches():
            self.sites[index].feeds_poll = True
        writer = Writer(self.sites, flow, binder, stepping, spin)
        self.leaders, self.statement_at = writer.leaders, writer.statement_at
        exec(_compiled("\n".join(writer.lines)), writer.constants)
        self.run: Callable[..., Code] = writer.constants["run"]

    def counts(self, block_counts: Sequence[int]) -> list[int]:
        """How often each statement ran."""
        if len(block_counts) == len(self.sites):
            return list(block_counts)
        blocks = zip(pairwise(self.leaders), block_counts, strict=True)
        return [count for (start, end), count in blocks for _ in range(start, end)]

    def counts_until(self, block_counts: Sequence[int], issued: Mapping[int, int], held: int) -> tuple[int, ...]:
        """The same for a core whose dispatch stopped for good at `held`, while its code may have run on.

        `issued` is exact, and so are the blocks that hold such a statement. Others may count too many rounds.
        """
        counts = self.counts(block_counts)
        for start, end in pairwise(self.leaders):
            exact = [index for index in range(start, end) if _is_issued(self.sites[index])]
            count = issued.get(exact[0], 0) if exact else counts[start]
            for index in range(start, end):
                counts[index] = count
                count -= index == held
        reached, todo = set(), [0]
        while todo:
            if (index := todo.pop()) < len(counts) and counts[index] > 0 and index not in reached:
                reached.add(index)
                if index != held or counts[index] > 1:
                    todo += self.flow.successors(index)
        return tuple(count if index in reached else 0 for index, count in enumerate(counts))


def _is_issued(site: Site) -> bool:
    """Whether it is dispatched each time that it runs."""
    return not isinstance(site.statement.instruction.function, Alu | Jump | Guard)


class _Unit(ScalarUnit):
    def __init__(self, program: _Program, listener: Listener, place: Sequence[int]) -> None:
        super().__init__()
        self._program = program
        self.code = program.run(listener, self.items, self.late, *place)
        self._frame: Any = getattr(self.code, "gi_frame")  # noqa: B009
        """It outlives a generator that Ctrl-C breaks into, and then still has the line."""

    def position(self) -> Location | None:
        index = self._program.statement_at[self._frame.f_lineno - 1]
        return self._program.sites[index].statement.location if index < len(self._program.sites) else None

    def tally(self, issued: Mapping[int, int], held: Site | None) -> Sequence[int]:
        variables = self._frame.f_locals
        counts = tuple([variables.get(f"h{start}", 0) for start in self._program.leaders[:-1]])
        return self._program.counts_until(counts, issued, held.index) if held else counts

    def register(self, number: int) -> int:
        return signed(self._frame.f_locals.get(f"x{number}", 0))

    def registers(self) -> list[int]:
        variables = self._frame.f_locals
        return [signed(variables.get(f"x{number}", 0)) for number in range(REGISTERS)]

    def callers(self) -> tuple[int, ...]:
        return tuple([back - 1 for back in self._frame.f_locals["stack"]])


class Compiled:
    is_opaque = False

    def __init__(self, binder: Binder, layout: Layout, stepping: bool = False, limit: int | None = None) -> None:
        """No turn is much longer than `limit` instructions."""
        self._layout = layout
        spin = min(limit or SPIN, SPIN)
        self._programs = {kind: _Program(binder, kind, stepping, spin) for kind in dict.fromkeys(layout.kinds)}
        self.has_polls = any(program.waiting.looks for program in self._programs.values())

    def start(self, core: CoreId, listener: Listener) -> ScalarUnit:
        place = core.block, self._layout.blocks, core.subblock, self._layout.kinds.count(core.kind)
        return _Unit(self._programs[core.kind], listener, place)

    def waits(self, branch: Site, read: Site) -> bool:
        return self._programs[branch.core.kind].waiting.waits(branch.index, read.index)

    def counts(self, kind: CoreKind, tally: Sequence[int]) -> list[int]:
        return self._programs[kind].counts(tally)
