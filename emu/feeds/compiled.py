"""Where a core's calls come from: the kernel's own compiled code, or a stream from outside."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from ascemu.isa import Chip, CoreKind, Location, Space, Statement, signed

from ..checked.core import Core, Status
from ..cores import Layout
from ..data.elements import peek
from ..decode.binding import Binder, Site
from .compiler import END, SPIN, TURN, Code, Program
from .streamed import OpenStream, Peek

if TYPE_CHECKING:
    from ..clocked.run import ClockedCore


class Frontend(Protocol):
    has_polls: bool
    is_opaque: bool
    """Whether a loop may count its rounds where the emulator cannot see it."""

    def start(self, core: Core) -> Code: ...

    def position(self, core: Core) -> Location | None: ...

    def registers(self, core: Core) -> list[int]: ...

    def progress(self, core: Core) -> Sequence[int]:
        """How often it ran each part of the code, in a form that `counts` expands."""

    def counts(self, kind: CoreKind, progress: Sequence[int]) -> list[int]: ...


class Compiled:
    is_opaque = False

    def __init__(self, binder: Binder, layout: Layout, chip: Chip, stepping: bool = False, limit: int = SPIN) -> None:
        self.layout = layout
        self.programs: dict[CoreKind, Program] = {}
        self.has_polls = False
        for kind in dict.fromkeys(layout.kinds):
            sites = [binder.site(statement, kind, i) for i, statement in enumerate(binder.kernel.code.get(kind, ()))]
            program = self.programs[kind] = Program(sites, chip, stepping, limit)
            for load, branches in program.flow.polls.items():
                self.has_polls, sites[load].decides = True, branches
            for loop in {loop for branches in program.flow.polls.values() for loop in branches.values()}:
                for index in program.flow.body(loop):
                    sites[index].feeds_poll = True

    def start(self, core: "Core | ClockedCore") -> Code:
        kind, block, subblock, _ = core.id
        place = block, self.layout.blocks, subblock, self.layout.kinds.count(kind)
        return self.programs[kind].start(core, core.log, core.late, *place)

    def position(self, core: Core) -> Location | None:
        program = self.programs[core.id.kind]
        index = program.position(core.code, core.interrupted_at)
        return program.sites[index].statement.location if index < len(program.sites) else None

    def registers(self, core: Core) -> list[int]:
        return self.programs[core.id.kind].registers(core.code)

    def progress(self, core: Core) -> Sequence[int]:
        program, group = self.programs[core.id.kind], core.group
        counts = program.block_counts(core.code)
        if core.status is Status.DONE or not group:
            return counts
        held = group.holding if core.status not in (Status.READY, Status.POLLING) else None
        return program.counts_until(counts, group.rounds, held.site.index) if held else counts

    def counts(self, kind: CoreKind, progress: Sequence[int]) -> list[int]:
        return self.programs[kind].counts(progress)


class Streamed:
    has_polls = is_opaque = True

    def __init__(self, binder: Binder, open_stream: OpenStream) -> None:
        self.binder, self.open_stream = binder, open_stream
        self._sites: dict[tuple[CoreKind, Statement], Site] = {}
        self._last: dict[Core, Statement] = {}

    def _site(self, kind: CoreKind, statement: Statement) -> Site:
        code = self.binder.kernel.code[kind]
        site = self._sites[kind, statement] = self.binder.site(statement, kind, len(code), streamed=True)
        code.append(statement)
        return site

    def start(self, core: Core) -> Code:
        stream, log, late, kind = self.open_stream(core.id), core.log, core.late, core.id.kind
        answer: int | bytes | None = None
        try:
            while True:
                try:
                    request = stream.send(answer)
                except StopIteration:
                    break
                answer = None
                if isinstance(request, Peek):
                    if log:
                        yield None
                    answer = self._peek(core, request)
                    continue
                statement, values, cycles, core.wants_poll = request
                site = self._sites.get((kind, statement)) or self._site(kind, statement)
                self._last[core] = statement
                keys = [value for value, is_late in zip(values, site.lateness, strict=False) if not is_late]
                extra = [signed(int(value)) for value, is_late in zip(values, site.lateness, strict=False) if is_late]
                extra += [signed(int(value)) for value in values[len(site.lateness) :]]
                site.width = len(extra)
                log += (cycles, site[keys[0] if len(keys) == 1 else tuple(keys)])
                late += extra
                if site.has_result:
                    answer, used, tag = yield None
                    # What the program does with the value cannot be seen, so it is judged here.
                    log += [used] if used else []
                    if tag:
                        core.use(site, tag, "scalar code")
                        if core.branch(site, tag._replace(mark=0), ()):
                            yield None
                elif statement.form.holds_dispatch or len(log) > TURN:
                    yield None
        finally:
            stream.close()
        while True:
            yield END

    @staticmethod
    def _peek(core: Core, request: Peek) -> bytes:
        space, address, size = request
        if space is Space.GM:
            return peek(core.cache, core.launch.memory.nearest, address, size)
        assert core.group
        inside = max(min(size, core.launch.chip.size(space) - address), 0) if address >= 0 else 0
        data = core.group.memory.get(space, address, inside)[0][core.group.cores.index(core)] if inside else b""
        return bytes(data).ljust(size, b"\0")

    def position(self, core: Core) -> Location | None:
        return self._last[core].location if core in self._last else None

    def registers(self, core: Core) -> list[int]:
        return []

    def progress(self, core: Core) -> Sequence[int]:
        assert core.group
        return tuple(core.group.rounds.get(index, 0) for index in range(len(self.binder.kernel.code[core.id.kind])))

    def counts(self, kind: CoreKind, progress: Sequence[int]) -> list[int]:
        return [*progress, *[0] * (len(self.binder.kernel.code[kind]) - len(progress))]
