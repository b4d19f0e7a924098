"""Checks that each step of an unaligned stream begins where the chip's unaligned register is ready for it.

The bytes themselves move at once, as in any load or store. A stream is known by the value of its register.
"""

from collections import defaultdict
from typing import NamedTuple

from ascemu.isa import BYTES, Fault, Statement

_BLOCK = 32


class _Tail(NamedTuple):
    """The bytes of a store that lie past its last whole block."""

    statement: Statement
    end: int


class Held(NamedTuple):
    """Bytes of a store that the chip keeps in the stream's register for a while."""

    span: range
    until: int
    """How many nodes there were when they left it."""


class Streams:
    def __init__(self) -> None:
        self.faults: dict[tuple[str, Statement], Fault] = {}
        """The first of each code at each statement."""
        self._held: dict[int, set[int]] = {}
        """For a stream of loads: the blocks that its register may hold. The vendor leaves open which."""
        self._tails: dict[int, _Tail] = {}
        self._waiting: dict[int, dict[int, range]] = defaultdict(dict)
        """For a stream of stores: the bytes in its register, by the places of their stores."""
        self.late: dict[int, Held] = {}
        """By the place of a store's node."""
        self._squeeze: Statement | None = None
        """The one whose bytes are counted and not stored yet."""

    def prime(self, stream: int, address: int) -> None:
        self._held[stream] = {address // _BLOCK}

    def read(self, stream: int, statement: Statement, register: str, address: int, following: int) -> None:
        """`following` is where POST_UPDATE leaves the pointer."""
        held, message = self._held.get(stream), ""
        if held is None:
            message = "nothing has begun this stream of unaligned loads"
        elif address % _BLOCK and address // _BLOCK not in held:
            message = f"this stream of unaligned loads jumps to {address:#x}, and its register holds other bytes"
        if message:
            self._report(Fault("uninitialized-read", message, register, "begin it with vldas", statement=statement))
        self._held[stream] = {place // _BLOCK for place in (address, address + BYTES, following)}

    def write(self, stream: int, statement: Statement, span: range, place: int) -> None:
        if not span:
            return
        last_block = span.stop - span.stop % _BLOCK
        if span.start < last_block:
            self._release(stream, place + 1)
        self._waiting[stream][place] = range(max(span.start, last_block), span.stop)
        if (tail := self._tails.pop(stream, None)) and tail.end != span.start:
            self._lose(tail, f"it goes on at {span.start:#x} without a flush")
        if span.stop % _BLOCK:
            self._tails[stream] = _Tail(statement, span.stop)

    def flush(self, stream: int, ends: tuple[int, ...], nodes: int) -> None:
        """`ends` is where the flush may take the stream to end; empty if that cannot be wrong."""
        self._release(stream, nodes)
        if (tail := self._tails.pop(stream, None)) and ends and tail.end not in ends:
            self._lose(tail, f"its flush is at {ends[0]:#x}")

    def alternate(self, statement: Statement, is_squeeze: bool) -> None:
        """For a squeeze that counts its bytes, or for the store of those."""
        if is_squeeze == bool(self._squeeze):
            message = "no squeeze has counted the bytes for this store"
            if is_squeeze:
                message = "this squeeze counts its bytes while those of the one before are not stored"
            help = "let each vsqz in MODE_STORED be followed by one vstur; any other takes MODE_NO_STORED"
            self._report(Fault("squeeze-order", message, help=help, statement=statement, earlier=self._squeeze))
        self._squeeze = statement if is_squeeze else None

    def finish(self) -> None:
        for tail in self._tails.values():
            self._lose(tail, "nothing flushes its last bytes")

    def _report(self, fault: Fault) -> None:
        self.faults.setdefault((fault.code, fault.statement), fault)

    def _release(self, stream: int, nodes: int) -> None:
        self.late |= {place: Held(span, nodes) for place, span in self._waiting.pop(stream, {}).items() if span}

    def _lose(self, tail: _Tail, reason: str) -> None:
        message = f"this stream of unaligned stores ends within a block, at {tail.end:#x}, and {reason}"
        help = "flush it where it ends, with vstas, vsta or vstar"
        self._report(Fault("unflushed-store", message, help=help, statement=tail.statement))
