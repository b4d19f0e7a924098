"""One launch: a process for each core, read as a stream of instructions."""

import struct
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ascemu.emu import CoreId, Device, Issue, Peek, Result, Stream
from ascemu.isa import INSTRUCTIONS, WORD, CoreKind, Diagnostic, Kernel, Location, Space, Statement

from ..dialect.kinds import Kind
from ..sources import Sources
from ..toolchain.compiler import BuildError
from ..wire import GM_WINDOW, UB_WINDOW, Channel, Failure, Message, Record, in_gm
from .advice import advise
from .buffers import Buffers
from .editor import CppEditor
from .processes import describe
from .sites import Site, Sites

_FIRST_SITE = int(Record.FIRST_SITE)
_WALL_CLOCK_FACTOR = 30
"""A core that sleeps or waits uses no processor time, so it is given up after this many times the timeout."""


class Call(NamedTuple):
    """A launch as the host asked for it."""

    name: str
    kind: Kind
    blocks: int
    key: bytes
    arguments: bytes
    location: Location


class Launch:
    def __init__(
        self,
        call: Call,
        sites: Sites,
        fork: Callable[[CoreKind], Channel],
        timeout: int,
        record: Callable[[CoreId, Stream], Stream] | None = None,
    ) -> None:
        self.call, self.sites, self.fork, self.timeout, self.record = call, sites, fork, timeout, record
        self.buffers = Buffers()
        self.running: set[Channel] = set()
        self.is_cut_short = False
        """Whether some core's process was left before its end."""
        self._failures: dict[tuple[Location, str], tuple[Statement, Diagnostic]] = {}

    def run(self, device: Device, sources: Sources, options: Mapping[str, Any]) -> Result:
        call = self.call
        code: dict[CoreKind, list[Statement]] = {core: [] for core in sorted(call.kind.cores(device.chip.arch))}
        kernel = Kernel(call.name, call.location.file, code, vector_cores=1 if call.kind is Kind.MIX_1_1 else 2)
        kernel.buffers, kernel.has_loose_buffers = self.buffers.named, True
        kernel.editor = CppEditor(self.sites.places, sources)
        try:
            result = device.run_streams(kernel, call.blocks, self._open, **options)
        finally:
            self.is_cut_short |= bool(self.running)
            for channel in self.running:
                channel.link.close()
        kernel.sources = dict(sources.texts)
        self._add_own_findings(result, options.get("waive", ()))
        advise(result, self.sites)
        return result

    def _open(self, core: CoreId) -> Stream:
        stream = self._stream(core)
        return self.record(core, stream) if self.record else stream

    def _stream(self, core: CoreId) -> Stream:
        call, channel = self.call, self.fork(core.kind)
        self.running.add(channel)
        channel.link.settimeout(self.timeout * _WALL_CLOCK_FACTOR or None)
        subblocks = 2 if call.kind is Kind.MIX and core.kind is CoreKind.AIV else 1
        head = core.block, call.blocks, core.subblock, subblocks, self.timeout, len(call.key), len(call.arguments)
        channel.send(struct.pack("<7Q", *head) + call.key + call.arguments)
        sites: list[Site] = []
        while True:
            try:
                op, payload = channel.next()
            except (EOFError, TimeoutError) as error:
                how = "ended before the kernel did" if isinstance(error, EOFError) else "stopped answering"
                yield self._abort(Diagnostic("scalar-fault", "error", f"the process of a core {how}"), core)
                return
            if op >= _FIRST_SITE:
                site = sites[op - _FIRST_SITE]
                answer = yield site[payload]
                if site.is_answered:
                    channel.answer(answer or 0)
            elif op == Record.SITE:
                sites.append(self.sites.get(core.kind, payload))
            elif op == Record.PEEK:
                address, size = Message.of(payload).words
                space, window = (Space.GM, GM_WINDOW) if in_gm(address) else (Space.UB, UB_WINDOW)
                channel.send(bytes((yield Peek(space, address - window & WORD, size))))
            elif op == Record.BUFFER:
                message = Message.of(payload)
                memory, address, size, slots = message.words
                at = self.sites.resolvers[core.kind].place(message.frames).location
                self.buffers.declare(memory, address, size, slots, at)
            elif op == Record.END:
                self.running.remove(channel)
                channel.link.close()
                return
            else:
                message = Message.of(payload)
                at = _inside(self.sites.resolvers[core.kind].place(message.frames).location, call.location)
                found = describe(message, at if at.line else call.location, True, self.timeout)
                if message.words[0] in (Failure.REFUSED, Failure.NO_KERNEL):
                    found.code = "unsupported"
                    raise BuildError([found])
                yield self._abort(found, core)
                return

    def _abort(self, found: Diagnostic, core: CoreId) -> Issue:
        """The emulator sees a trap, so that it keeps what it has found so far."""
        at, trap = found.marks[0].location if found.marks else self.call.location, INSTRUCTIONS["trap"]
        made = Statement(trap, trap.forms[0], (), {}, at, waived=frozenset({"trap"}))
        statement, found = self._failures.setdefault((at, found.message), (made, found))
        found.blocks = sorted({*found.blocks, core.block})
        found.count = len(found.blocks)
        return Issue(statement, ())

    def _add_own_findings(self, result: Result, waived: Any) -> None:
        result.diagnostics[:0] = [found for _, found in self._failures.values()]
        result.waived = max(result.waived - len(self._failures), 0)
        kept = [found for found in self.sites.warnings.values() if found.code not in waived]
        result.diagnostics += kept
        result.waived += len(self.sites.warnings) - len(kept)


def _inside(at: Location, launch: Location) -> Location:
    """Without the launch among its callers."""
    if not at.caller:
        return at
    return at._replace(caller=None if at.caller[:2] == launch[:2] else _inside(at.caller, launch))
