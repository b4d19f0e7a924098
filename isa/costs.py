"""How much work an instruction is. The chip file turns these amounts into cycles."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from .dtypes import Array, DType, Types


class Stream(NamedTuple):
    """The 32-byte blocks of UB that one vector operand uses in each repeat, for bank conflicts."""

    operand: str
    address: int
    block_stride: int = 1
    repeat_stride: int = 8
    blocks: int = 8


class VectorCost(NamedTuple):
    timed_as: str
    """A key under `[vector]` in the chip file; an unlisted one gets `vector.default`."""
    dtype: DType
    """The widest type, which some rates depend on."""
    repeats: int
    sources: tuple[Stream, ...] = ()
    dest: Stream | None = None
    operations: int = 0
    """Arithmetic operations on enabled lanes, for the roofline; 0 for a move."""
    refills: int = 0
    """How often a merge must fetch more of a list."""


class PathCost(NamedTuple):
    """Work at a steady rate that needs nothing outside the core."""

    path: str
    """A key under `[path]` in the chip file."""
    amount: float
    """Bytes; for `mad`, steps of 16 x 16 x k0."""
    operations: int = 0
    """Arithmetic operations (two for a multiply-add), for the roofline."""


class TransferCost(NamedTuple):
    """Bursts between GM and the core."""

    port: str
    """A key under `[port]` in the chip file: `to_ub to_l1 to_l0a to_l0b from_ub from_l1 from_l0c`."""
    starts: Array
    """Where each burst starts, in bytes from the GM operand."""
    length: int
    """Bytes of GM in a burst."""
    chip_bytes: int = 0
    """Bytes that pass the port, where that is not what GM sees (a converting fixpipe store)."""
    bypasses_l2: bool = False
    """Whether it acts as if its address had `L2_BYPASS` added."""


class Port(StrEnum):
    ARITHMETIC = auto()
    LOAD = auto()
    STORE = auto()
    FENCE = auto()


class Operation(NamedTuple):
    """All that the time of an instruction in a vector function depends on, but for its registers."""

    mnemonic: str
    """A key under `[register]` in the chip file; an unlisted one gets the figures of its port."""
    types: Types
    port: Port
    writes_vector: bool = False
    blocks: tuple[int, ...] = ()
    """The 32-byte blocks of UB that it touches, counted from its address."""
    earlier: frozenset[Port] = frozenset()
    later: frozenset[Port] = frozenset()
    """For a fence: the accesses that it waits for, and those that it holds."""


class Timed(NamedTuple):
    """One instruction that a vector function has issued."""

    operation: Operation
    sources: tuple[int, ...]
    """The places of those that wrote the registers that it reads."""
    opens_loop: bool = False
    """Whether the first pass of an innermost loop begins with it."""


@dataclass(frozen=True, eq=False)
class FunctionCost:
    instructions: Sequence[Timed]
    operations: int


class ThreadCost(NamedTuple):
    """What one run of a SIMT function has done."""

    instructions: int
    """Summed over its warps."""
    cache_lines: int
    """Of GM, summed over its statements."""
    global_atomics: int
    local_atomics: int
    barriers: int


Cost = VectorCost | PathCost | TransferCost | FunctionCost | ThreadCost
