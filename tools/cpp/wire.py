"""What passes between the user's processes and the emulator. toolchain/target.py writes the C++ enums from these."""

import socket
import struct
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from ascemu.isa import BF16, F16, F32, L2_BYPASS, NARROW_FLOATS, S8, S16, S32, S64, U8, U16, U32, U64, WORD, DType

UB_WINDOW, GM_WINDOW = 1 << 44, 1 << 45
"""Where device memory lies in a process's address space, so that plain C++ can dereference pointers into it."""
NO_STREAM = 0
"""In place of a stream, for what the host does itself."""
ORIGIN_SHIFT, MOST_ENROLLED = 48, 1 << 12
"""From this bit up, a pointer that a tensor gave holds its buffer's number, plus its `Stage` times that limit."""
MODULE_SHIFT = 48
"""From this bit up, a guest's return address holds the number of its module."""
ADDRESSES = {
    "UB_WINDOW": UB_WINDOW,
    "GM_WINDOW": GM_WINDOW,
    "L2_BYPASS": L2_BYPASS,
    "ORIGIN_SHIFT": ORIGIN_SHIFT,
    "MOST_ENROLLED": MOST_ENROLLED,
    "NO_STREAM": NO_STREAM,
    "MODULE_SHIFT": MODULE_SHIFT,
}
"""The constants that C++ gets."""


class Record(IntEnum):
    """A core describes each `SITE` once, and each `CALL` there once. A `BATCH` then names the calls that it has made.

    A call is the arguments of an intrinsic, but for those that vary: GM pointers, and the value of a scalar store.
    """

    SITE = 0
    PEEK = 1
    """An address and a size; then the trace so far of a vector function whose stores must show."""
    END = 2
    FAIL = 3
    ALLOCATE = 4
    FREE = 5
    PIN = 6
    """The host has allocated page-locked memory. The answer is the byte to fill it with."""
    TOUCH = 7
    """The host has touched such memory under a pending copy: where, and whether that is known to be a write."""
    COPY = 8
    """Destination, source, size and stream. The bytes come with it or with its answer if one end is the host."""
    FILL = 9
    LAUNCH = 10
    QUERY = 11
    ARGUMENT = 12
    BUFFER = 13
    CALL = 14
    """Its number, its site's, a bit for each argument that varies, and how many buffers were handed out just before it;
    then a word for each argument, its texts, and those buffers' numbers in 16 bits."""
    BATCH = 15
    """The count of calls; then each one's number and scalar cycles in 32 bits, and each varying argument in 64."""
    FINDING = 16
    """Whether it is an error, and the depth of an earlier stack; then that stack, and its texts, each with a NUL."""
    ORDER = 24
    """An `Order`, a stream and an event."""
    PENDING = 25
    """Pairs of a stream and a job's number. The answer has a bit for each that the host has not waited for."""
    PLATFORM = 26
    """The answer is a `Platform`, with a word for each field."""
    ALLOCATED = 27
    """The answer is how many bytes of device memory the host holds."""
    PREPARE = 28
    """An operator's number; then its arguments. The answer has a status, the workspace's size, and an executor."""
    EXECUTE = 29
    """An executor, the workspace, its size, and a stream."""
    VERDICT = 30
    ENROLL = 32
    """The memory, address and size of the next buffer to be numbered, and the two pipes of its queue."""
    MODULE = 33
    """A guest of `ascemu env` has loaded a program or library that uses the runtime. Its path; then its device code."""
    CALLER = 34
    """The line of Python, and its file, behind a guest's next request. This and the last get no answer."""
    NEW_TENSOR = 35
    """Its size."""
    DROP_TENSOR = 36
    """Its pointer, and the stream that it is freed on."""
    VIEW = 37
    """A pointer, a stream, a `Use` and a rank; then sizes, strides in bytes, and for a write the bytes of its span."""
    FIND_TABLE = 38
    """An address among a core's constants. The answer is the start and the size of the variable there."""
    PLACE_TABLE = 39
    """That start; then the variable's bytes. The answer is where they lie in GM."""
    COUNTS = 40
    """Before a core's end: the address of each block that it has run, and how often."""
    COMPARED = 41
    """Before the end of a core or of `main`: an address, and two numbers that were compared there; and so on."""
    LACKING = 70
    """The `__NPU_ARCH__` of each chip that has a call; then the call, a zero byte, and why this chip has not."""
    LANE_SITE = 42
    """In a vector function: a count; then a word for each argument's tag and choice, and a mnemonic. It is answered."""
    LANE_TRACE = 43
    """For each instruction of a vector function, its site and its arguments. The answer is a number for all that."""
    THREADS = 50
    """A SIMT function: its threads, and whether it is the whole kernel; then the buffers as for a `CALL`. It is
    answered when the V pipe starts it. An answer with a socket says that the kernel is to go on meanwhile, and the
    function's records then go through that socket."""
    THREAD_MAP = 51
    """A pointer. The answer is the start and the size of what to map there, with a file unless that is no memory."""
    THREAD_LINE = 52
    """The next line of the log: its kind, its size, and whether it is in UB."""
    THREAD_ARRAYS = 53
    """The address and the size of each array in UB."""
    THREADS_HANG = 54
    """A barrier's line, how many threads wait there, one that does not, and the line that this one waits at, or -1."""
    THREADS_POLL = 55
    """The line of a poll that no thread ends."""
    THREAD_UNHEEDED = 56
    """The line of an atomic whose result is dropped."""
    THREAD_PRINT = 57
    """A format that takes no values."""
    THREAD_TRAP = 58
    """A line and a thread; then such a format for an assertion that has failed, or nothing for a trap."""
    THREAD_LOG = 59
    """The threads' arithmetic in cycles, and whether they were stopped; then the rows. It ends the function."""


class Stage(IntEnum):
    """How far a tensor has come through its queue."""

    UNQUEUED = 0
    QUEUED = 1
    DEQUEUED = 2


class Order(IntEnum):
    RECORD_EVENT = 0
    RESET_EVENT = 1
    WAIT_EVENT = 2
    SYNC_EVENT = 3
    SYNC_STREAM = 4
    SYNC_DEVICE = 5


class Use(IntEnum):
    """What an operator of torch does with a view of a tensor."""

    READS = 0
    WRITES = 1
    REPLACES = 2
    """It fetches the elements only to overwrite them, so they need not be defined."""


class Work(IntEnum):
    """What a core's own code does between two instructions. Each but the first is a figure under `scalar`."""

    INTEGER = 0
    FLOAT = 1
    FLOAT_DIVIDE = 2
    QUEUE_CALL = 3


class Failure(IntEnum):
    REFUSED = 0
    CRASHED = 1
    SILENT = 2
    NO_KERNEL = 3
    ASSERTED = 4


class Question(IntEnum):
    CUBE_CORES = 0
    NANOSECONDS = 1
    BLOCKS = 2
    CHIP = 3
    JOB_TO_GUARD = 4
    PRINTED_SIZE = 5
    PRINTED = 6
    """What a guest's latest launch has printed."""


class SiteMark(IntEnum):
    """The bits of a site's marks."""

    AUTO_SYNC = 1
    POLL = 2
    ANSWERED = 4
    LOOK = 8
    """A load that may be a poll. Its answer has a second word, which asks for a `Record.VERDICT`."""
    FOR_ONE = 16
    """See `Statement.is_for_one`."""


class Tag(IntEnum):
    """The type of an argument, or with `POINTER` of what it points at. C++ counts on the order of the integers."""

    ABSENT = 0
    OPAQUE = 1
    S8 = 2
    U8 = 3
    S16 = 4
    U16 = 5
    S32 = 6
    U32 = 7
    S64 = 8
    U64 = 9
    F16 = 10
    BF16 = 11
    F32 = 12
    F64 = 13
    TEXT = 14
    E4M3 = 15
    E5M2 = 16
    HIF8 = 17
    E8M0 = 18
    E2M1 = 19
    E1M2 = 20
    S4 = 21
    PREDICATE = 0x20
    UNALIGNED = 0x21
    ADDRESS = 0x22
    CHOICE = 0x23
    VECTOR = 0x40
    """A register, with the type of its lanes."""
    POINTER = 0x80


AUTO_SYNC, POLL, ANSWERED = SiteMark.AUTO_SYNC.value, SiteMark.POLL.value, SiteMark.ANSWERED.value
DOUBLE, TEXT, POINTER = Tag.F64.value, Tag.TEXT.value, Tag.POINTER.value
TYPES: dict[int, DType] = {
    Tag[dtype.name.upper()].value: dtype
    for dtype in (S8, U8, S16, U16, S32, U32, S64, U64, F16, BF16, F32, *NARROW_FLOATS.values())
}

_HEAD = struct.Struct("<QQ")
_CHUNK = 1 << 16
_BRIEFING_BYTES = 1 << 17
"""Cores may differ in all that they ask, and then each would only be sent more than the one before."""


def in_gm(pointer: int) -> bool:
    return GM_WINDOW <= pointer < 2 * GM_WINDOW


class Message(NamedTuple):
    """Any record but an instruction."""

    frames: tuple[int, ...]
    """Return addresses, innermost first."""
    words: tuple[int, ...]
    data: bytes

    @classmethod
    def of(cls, payload: bytes) -> "Message":
        depth, count = struct.unpack_from("<II", payload)
        numbers = struct.unpack_from(f"<{depth + count}Q", payload, 8)
        return cls(numbers[:depth], numbers[depth:], payload[8 + 8 * len(numbers) :])


class Briefing:
    """The answers that hold for a whole launch. A core gets them as it starts, and so need not wait for each."""

    def __init__(self) -> None:
        self.data = b""
        """For each: its `Record`, the sizes of its payload and of its answer, and those two."""
        self._asked: set[tuple[int, bytes]] = set()

    def add(self, record: int, payload: bytes, answer: bytes) -> None:
        if len(self.data) + len(payload) <= _BRIEFING_BYTES and (record, payload) not in self._asked:
            self._asked.add((record, payload))
            self.data += struct.pack("<QQQ", record, len(payload), len(answer)) + payload + answer


class Channel:
    """Raises `EOFError` once the process is gone."""

    def __init__(self, link: socket.socket) -> None:
        self.link = link
        self._buffer = b""
        self._at = 0

    @property
    def is_drained(self) -> bool:
        """Whether all that has been received has been read."""
        return self._at == len(self._buffer)

    def next(self) -> tuple[int, bytes]:
        if self._at + 16 > len(self._buffer):
            self._fill(16)
        op, size = _HEAD.unpack_from(self._buffer, self._at)
        if self._at + 16 + size > len(self._buffer):
            self._fill(16 + size)
        start = self._at + 16
        self._at = start + size
        return op, self._buffer[start : self._at]

    def _fill(self, size: int) -> None:
        parts = [self._buffer[self._at :]]
        have = len(parts[0])
        while have < size:
            try:
                parts.append(self.link.recv(_CHUNK if size < _CHUNK else 16 * _CHUNK))
            except ConnectionError:
                raise EOFError from None
            if not parts[-1]:
                raise EOFError
            have += len(parts[-1])
        self._buffer, self._at = b"".join(parts), 0

    def send(self, data: bytes) -> None:
        with suppress(ConnectionError):  # its last words are still to be read
            self.link.sendall(data, socket.MSG_NOSIGNAL)

    def answer(self, answer: int | bytes) -> None:
        """Bytes follow a word of 0."""
        word, data = (answer, b"") if isinstance(answer, int) else (0, answer)
        self.send((word & WORD).to_bytes(8, "little") + data)
