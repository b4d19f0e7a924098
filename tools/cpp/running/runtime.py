"""The vendor's runtime as a host program sees it: what its calls do to memory, and what each of them waits for."""

import struct
from collections.abc import Callable, Iterable, Sequence

from ascemu.emu import Device, How, Result, Usage
from ascemu.isa import Diagnostic, Location

from ..platform import platform_of
from ..wire import NO_STREAM, Message, Order, Record, in_gm
from .memory import HostMemory, name_at
from .streams import Cures, Job, Streams

_INVALID = 100000
"""acl's error code."""
_CURES = Cures("aclrtSynchronizeStream", "aclrtStreamWaitEvent", "__schedmode__(1)")


class Runtime:
    """Bytes move at once, whatever the stream. `Streams` is told, and says where the chip might do otherwise."""

    def __init__(self, device: Device, report: Callable[[Diagnostic], None], dirty: bool) -> None:
        self.memory, self._report = HostMemory(device, report, dirty), report
        self.last_usages: list[Usage] = []
        """Of the last launch."""
        self._chip = chip = device.chip
        self.streams = Streams({spec.noun: chip.cores(kind) for kind, spec in chip.arch.cores.items()}, _CURES)

    def answer(self, record: Record, message: Message, at: Location) -> int | bytes:
        memory = self.memory
        match record, message.words:
            case Record.ALLOCATE, (size, padding):
                return memory.allocate(size, name_at(at), padding, at)
            case Record.PIN, (pointer, size):
                memory.pin(pointer, size, name_at(at), at)
                return memory.fresh_byte
            case Record.FREE, (pointer,):
                if not (block := memory.free(pointer, at)):
                    return _INVALID
                whole = Usage.of_range(block.name, block.address, How.WRITE, 0, block.size)
                self._report_all(self.streams.perform(Job("the host", at, [whole], verb="frees")))
            case Record.COPY, (to, source, size, stream):
                self._run("a copy", stream, [(source, How.READ), (to, How.WRITE)], size, at)
                return self._copy(to, source, size, message.data, at)
            case Record.FILL, (pointer, size, byte, stream):
                self._run("a memset", stream, [(pointer, How.WRITE)], size, at)
                if in_gm(pointer):
                    memory.write(pointer, bytes([byte]) * memory.fitting(pointer, size, at), at)
            case Record.TOUCH, (pointer, writes):
                usages = memory.usages(pointer, 1, How.WRITE if writes else How.READ)
                self._report_all(self.streams.perform(Job("the host", at, usages, verb="writes" if writes else "uses")))
            case Record.ORDER, (order, stream, event):
                self._order(Order(order), stream, event)
            case Record.PLATFORM, ():
                return b"".join(figure.to_bytes(8, "little") for figure in platform_of(self._chip))
            case Record.ALLOCATED, ():
                return sum(block.size for block in memory.blocks)
            case Record.PENDING, ():
                jobs = struct.iter_unpack("<QQ", message.data)
                return sum(self.streams.is_pending(*job) << bit for bit, job in enumerate(jobs))
        return 0

    def launched(self, result: Result, stream: int, is_batch: bool, at: Location) -> list[Diagnostic]:
        """Takes over the result's usages, and gives the launch's races."""
        cores = {}
        if result.meets and result.blocks > 1 and not is_batch:
            block = result.kernel.block
            cores = {result.chip.arch.cores[kind].noun: result.blocks * block.count(kind) for kind in block}
        self.last_usages, result.usages = result.usages, []
        return self.streams.submit(stream, Job(f"the launch of {result.kernel.name}", at, self.last_usages, cores))

    def _copy(self, to: int, source: int, size: int, data: bytes, at: Location) -> int | bytes:
        if in_gm(to) and in_gm(source):
            self.memory.copy(to, source, size, at)
        elif in_gm(to):
            self.memory.write(to, data, at)
        elif in_gm(source):
            return bytes(self.memory.read(source, size, at)).ljust(size, b"\0")
        return 0

    def _run(self, who: str, stream: int, ends: Sequence[tuple[int, How]], size: int, at: Location) -> None:
        usages = [usage for pointer, how in ends for usage in self.memory.usages(pointer, size, how)]
        if stream == NO_STREAM:
            return self._report_all(self.streams.perform(Job(who, at, usages)))
        self._report_all(self.streams.submit(stream, Job(f"{who} on a stream", at, usages)))
        # With host memory that is not page-locked, an asynchronous call returns only when it is done.
        if not all(in_gm(pointer) or self.memory.holding(pointer) for pointer, _ in ends):
            self.streams.synchronize_stream(stream)

    def _order(self, order: Order, stream: int, event: int) -> None:
        match order:
            case Order.RECORD_EVENT:
                self.streams.record(event, stream)
            case Order.RESET_EVENT:
                self.streams.reset(event)
            case Order.WAIT_EVENT:
                self.streams.wait(stream, event)
            case Order.SYNC_EVENT:
                self.streams.synchronize_event(event)
            case Order.SYNC_STREAM:
                self.streams.synchronize_stream(stream)
            case Order.SYNC_DEVICE:
                self.streams.synchronize_device()

    def _report_all(self, diagnostics: Iterable[Diagnostic]) -> None:
        for found in diagnostics:
            self._report(found)
