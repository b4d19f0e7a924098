"""One launch: a process for each core, read as a stream of instructions."""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ascemu.emu import Contested, CoreId, Issue, Margins, Peek, Result, Stream, Verdict
from ascemu.isa import WORD, CoreKind, Diagnostic, Kernel, Location, Space, Statement

from ..dialect.kinds import Kind
from ..sources import LIBRARY
from ..toolchain.compiler import BuildError
from ..wire import GM_WINDOW, UB_WINDOW, Briefing, Failure, Message, Record, Work, in_gm
from .advice import advise
from .editor import CppEditor
from .loaded import Loaded
from .memory import HostMemory
from .processes import describe
from .sites import CoreCalls, Sites
from .starting import Seat, Starter
from .tracing import issuing_lines, note_margins

if TYPE_CHECKING:
    from .threads import Functions

_WALL_CLOCK_FACTOR = 30
"""A core that sleeps or waits uses no processor time, so it is given up after this many times the timeout."""

Recorder = Callable[[CoreId, Stream], Stream]


class LaunchRequest(NamedTuple):
    """A launch as the host asked for it."""

    name: str
    kind: Kind
    blocks: int
    key: bytes
    arguments: bytes
    location: Location


class CppLaunch:
    def __init__(
        self,
        request: LaunchRequest,
        sites: Sites,
        loaded: Loaded,
        memory: HostMemory,
        timeout: int,
        recorder: Recorder | None = None,
    ) -> None:
        self.request, self.sites, self.loaded = request, sites, loaded
        self.memory, self.timeout, self.recorder = memory, timeout, recorder
        self.sources, arch = loaded.program.sources, sites.chip.arch
        self.kernel = Kernel(
            request.name,
            request.location.file,
            {kind: [] for kind in sorted(request.kind.cores(arch))},
            buffers=sites.buffers.named,
            vector_cores=1 if request.kind is Kind.MIX_1_1 else max(core.per_group for core in arch.cores.values()),
            has_loose_buffers=True,
            arch=arch,
            editor=CppEditor(sites.places, self.sources, sites.buffers, arch.cores[arch.usual_kind].event_ids),
        )
        self.processes = Starter(loaded, self.kernel.block, request.blocks, self._orders)
        self._counts: dict[CoreId, bytes] = {}
        """From each core that has ended."""
        self._briefings = {kind: Briefing() for kind in self.kernel.code}
        self._prices = [int(sites.chip.get(f"scalar.{work.name.lower()}", 1)) for work in Work]
        self._margins: Margins | None = None
        self._failures: dict[tuple[Location, str], tuple[Statement, Diagnostic]] = {}

    def run(self, options: Mapping[str, Any]) -> Result:
        kernel, self._margins = self.kernel, options.get("margins")
        try:
            result = self.memory.device.run_streams(kernel, self.request.blocks, self.open, **options)
        except BuildError as error:
            self.sites.obstacles.refuse(*error.diagnostics)
            raise
        finally:
            self.processes.stop()
        self.sites.obstacles.refuse(*(it for it in result.errors if it.code == "operand-range"))
        # The process of a core that hangs has run on past that place, so its own counts would say too much.
        if self._counts and not any(core.stopped_at for core in result.cores):
            result.lines = self.loaded.lines.counts((core.kind, counts) for core, counts in self._counts.items())
        else:
            result.lines = issuing_lines(result)
        kernel.sources = dict(self.sources.texts)
        self._add_own_findings(result, options.get("waive", ()))
        advise(result, self.sites)
        result.uses_library = any(place.entered.startswith(f"{LIBRARY}/") for place in self.sites.places.values())
        return result

    def open(self, core: CoreId) -> Stream:
        stream = self._stream(core)
        return self.recorder(core, stream) if self.recorder else stream

    def _orders(self, seat: Seat) -> bytes:
        """As `run_core` in runtime/process.cpp reads them."""
        request = self.request
        place = seat.block, request.blocks, seat.subblock, self.kernel.block.count(seat.kind)
        parts = request.key, request.arguments, self._briefings[seat.kind].data
        words = *place, self.timeout, *map(len, parts), *self._prices
        return b"".join((struct.pack(f"<{len(words)}Q", *words), *parts))

    def _stream(self, core: CoreId) -> Stream:
        process = self.processes.take(Seat(core.kind, core.block, core.subblock))
        channel = process.channel
        channel.link.settimeout(self.timeout * _WALL_CLOCK_FACTOR or None)
        calls = CoreCalls(self.sites, core.kind)
        while True:
            try:
                record, payload = channel.next()
            except (EOFError, TimeoutError) as error:
                yield self._on_loss(core, error)
                return
            if record == Record.BATCH:
                for instructions in calls.requests(payload):
                    answer = yield instructions
                if reply := calls.reply(answer):
                    channel.send(reply)
            elif record == Record.VERDICT:
                yield Verdict(bool(Message.of(payload).words[0]))
            elif record == Record.CALL:
                calls.add_call(payload)
            elif record == Record.SITE:
                calls.add_site(payload)
            elif record == Record.PEEK:
                _, (address, size), trace = Message.of(payload)
                space, window = (Space.GM, GM_WINDOW) if in_gm(address) else (Space.UB, UB_WINDOW)
                page = space, address - window & WORD, size
                data = yield Peek(*page)
                if trace and space is Space.UB:
                    ub = self.sites.functions.ub_after(trace, (yield Peek(space, 0, self.sites.chip.size(space))))
                    data = ub[page[1] : page[1] + size] or data
                channel.send(data + struct.pack("<Q", (yield Contested(*page))))
            elif record in (Record.LANE_SITE, Record.LANE_TRACE):
                channel.send(reply := self._about_function(record, core.kind, payload))
                self._briefings[core.kind].add(record, payload, reply)
            elif record == Record.BUFFER:
                message = Message.of(payload)
                memory, address, size, slots = message.words
                at = self.sites.resolvers[core.kind].place(message.frames).location
                self.sites.buffers.declare(memory, address, size, slots, at)
            elif record == Record.ENROLL:
                calls.buffers.enroll(payload, self.sites.resolvers[core.kind])
            elif record == Record.FIND_TABLE:
                table = self.sites.resolvers[core.kind].symbol_at(*Message.of(payload).words)
                channel.send(struct.pack("<QQ", table.start, table.size))
            elif record == Record.PLACE_TABLE:
                message = Message.of(payload)
                table = self.sites.resolvers[core.kind].symbol_at(*message.words)
                channel.answer(self.memory.table(table.name, message.data))
            elif record == Record.FINDING:
                self._add_finding(core, Message.of(payload))
            elif record == Record.LACKING:
                message = Message.of(payload)
                self.sites.obstacles.add_record(self._locate(core.kind, message.frames), message)
            elif record == Record.THREADS:
                yield from self._functions.call(core, channel, payload, calls.buffers)
            elif record == Record.COUNTS:
                self._counts[core] = payload
            elif record == Record.COMPARED:
                if self._margins:
                    note_margins(self._margins, self.loaded.program.executables[core.kind], payload)
            elif record == Record.END:
                self.processes.end(process)
                return
            else:
                yield self._on_failure(core, payload)
                return

    def _about_function(self, record: int, kind: CoreKind, payload: bytes) -> bytes:
        if record == Record.LANE_SITE:
            return self.sites.functions.plan(kind, payload)
        return struct.pack("<Q", self.sites.functions.number(Message.of(payload).data))

    @cached_property
    def _functions(self) -> "Functions":
        from .threads import Functions, Keeper  # only some chips have threads

        keeper = Keeper(self._add_finding, self._on_failure, self._on_loss)
        return Functions(self.sites, self._locate, self.request.location, keeper)

    def _add_finding(self, core: CoreId, message: Message) -> None:
        self.sites.findings.add_record(message, partial(self._locate, core.kind), core.block)

    def _on_loss(self, core: CoreId, error: Exception) -> Issue:
        how = "ended before the kernel did" if isinstance(error, EOFError) else "stopped answering"
        return self._abort(Diagnostic("scalar-fault", "error", f"the process of a core {how}"), core)

    def _on_failure(self, core: CoreId, payload: bytes) -> Issue:
        message = Message.of(payload)
        at = self._locate(core.kind, message.frames)
        found = describe(message, at if at.line else self.request.location, True, self.timeout)
        if message.words[0] in (Failure.REFUSED, Failure.NO_KERNEL):
            found.code = "unsupported"
            raise BuildError([found])
        return self._abort(found, core)

    def _locate(self, kind: CoreKind, frames: Sequence[int]) -> Location:
        return _inside(self.sites.resolvers[kind].place(frames).location, self.request.location)

    def _abort(self, found: Diagnostic, core: CoreId) -> Issue:
        """The emulator sees a trap, so that it keeps what it has found so far."""
        at, trap = (
            found.marks[0].location if found.marks else self.request.location,
            self.sites.chip.arch.instructions["trap"],
        )
        made = Statement(trap, trap.forms[0], (), {}, at)
        statement, found = self._failures.setdefault((at, found.message), (made, found))
        found.blocks = sorted({*found.blocks, core.block})
        found.count = len(found.blocks)
        return Issue(statement, ())

    def failure(self, trap: Statement) -> Diagnostic | None:
        """What became of a core's process, if the trap stands for that."""
        return next((found for statement, found in self._failures.values() if statement is trap), None)

    def _add_own_findings(self, result: Result, waived: Any) -> None:
        aborted = {at for at, _ in self._failures}
        result.diagnostics = [
            it for it in result.diagnostics if it.code != "trap" or it.marks[0].location not in aborted
        ]
        self.sites.findings.join(result, waived)
        result.diagnostics[:0] = [found for _, found in self._failures.values()]


def _inside(at: Location, launch: Location) -> Location:
    """Without the launch among its callers."""
    if not at.caller:
        return at
    return at._replace(caller=None if at.caller[:2] == launch[:2] else _inside(at.caller, launch))
