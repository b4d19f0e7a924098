"""Repeats run in order, and each reads before it writes. Here they become steps, and overlap is judged.

All the repeats of a run are one step unless that would change the result. The accesses of a step that is passed in
have the repeat as their first axis.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from math import gcd, prod

import numpy as np

from ..dtypes import Array
from ..effects import Fault, Step, Work
from ..footprint import Access
from ..form import Context
from ..machine import Space

MOST_IN_TURN = 8192
"""Repeats that are run one by one. UB has fewer blocks, so only strides of 0 in counter mode get further."""


class Overlap(Enum):
    """What a source may share with the destination."""

    USUAL = auto()
    """Within a repeat, everything or nothing; and no repeat reads what an earlier one wrote."""
    IN_PLACE = auto()
    """Anything within a repeat."""
    ACCUMULATES = auto()
    """Also what earlier repeats wrote."""
    NONE = auto()


def require_few(repeats: int) -> None:
    if repeats > MOST_IN_TURN:
        message = f"the mask asks for {repeats} repeats that depend on each other; the limit is {MOST_IN_TURN}"
        raise Fault("operand-range", message, help="in counter mode the mask is an element count")


def in_order(at: Context, runs: Sequence[Step], rules: Mapping[str, Overlap]) -> Work:
    """The work of one step for each run. `rules` names the sources whose overlap is not the usual."""
    for step in runs:
        for access in (step.write, *step.reads):
            at.check(access)
    writes = [step.write for step in runs]
    faults, fed, accumulates = [], False, False
    for reads in zip(*(step.reads for step in runs), strict=True):
        operand = reads[0].operand
        if operand == "dst":
            accumulates = True
        elif reads[0].space is Space.UB:
            fault, feeds = judge(writes, reads, rules.get(operand, Overlap.USUAL))
            faults += [fault] if fault else []
            fed |= feeds
    steps: list[Step] = []
    touches: list[Access] = []
    for step in runs:
        repeats = step.write.shape[0]
        if repeats == 1 or not (fed or _rewrites(step.write)):
            steps.append(step)
        elif fed or accumulates or step.write.strides[0]:
            require_few(repeats)
            steps += [one_repeat(step, number) for number in range(repeats)]
        else:
            steps.append(one_repeat(step, repeats - 1))
            touches += step.reads
    return Work(steps, None, touches, faults)


def one_repeat(step: Step, number: int) -> Step:
    return step._replace(reads=tuple(part(read, number) for read in step.reads), write=part(step.write, number))


def part(access: Access, first: int, repeats: int = 1) -> Access:
    """Some of the repeats of an access."""
    space, operand, dtype = access.space, access.operand, access.dtype
    if access.index is not None:
        index = access.index[first : first + repeats]
        return Access.scattered(space, operand, access.offset, dtype, index, access.lanes)
    start = access.offset + first * access.strides[0]
    return Access(space, operand, start, dtype, (repeats, *access.shape[1:]), access.strides, access.lanes)


def _ascends(access: Access) -> bool:
    """Whether each repeat lies wholly after the one before."""
    (low, high), stride = access.extent, access.strides[0]
    return access.index is None and high - low <= stride * access.shape[0]


def _rewrites(write: Access) -> bool:
    """Whether two repeats write the same bytes."""
    if _ascends(write):
        return False
    if not write.strides[0]:
        return True
    elements = prod(write.shape) if write.lanes is None else np.broadcast_to(write.lanes, write.shape).sum()
    return bool(np.diff(write.spans).sum() < elements * write.dtype.itemsize)


def _uses(accesses: Sequence[Access], unit: int) -> tuple[Array, Array]:
    """The repeat and the address of every `unit` bytes that the runs touch."""
    repeats, addresses, first = [], [], 0
    for access in accesses:
        starts = access.addresses()
        numbers = np.broadcast_to(np.arange(len(starts)).reshape(-1, *[1] * (starts.ndim - 1)), starts.shape)
        enabled = np.broadcast_to(True if access.lanes is None else access.lanes, starts.shape)
        within = np.arange(0, access.dtype.itemsize, unit)
        addresses.append((starts[enabled][:, None] + within).ravel())
        repeats.append(numbers[enabled].repeat(len(within)) + first)
        first += len(starts)
    return np.concatenate(repeats), np.concatenate(addresses)


def judge(writes: Sequence[Access], reads: Sequence[Access], rule: Overlap) -> tuple[Fault | None, bool]:
    """What is wrong with one source's overlap, and whether a repeat reads what an earlier one wrote."""
    same = all(write.key == read.key for write, read in zip(writes, reads, strict=True))
    single = len(writes) == writes[0].shape[0] == 1
    if same and rule is not Overlap.NONE and (single or _ascends(writes[0])):
        return None, False
    if not any(write.overlaps(read) for write in writes for read in reads):
        return None, False
    if not writes[0].strides[0] and not reads[0].strides[0]:  # all repeats are alike, and may be millions
        writes, reads = ([part(a, 0, min(2, a.shape[0])) for a in accesses] for accesses in (writes, reads))
    unit = gcd(writes[0].dtype.itemsize, reads[0].dtype.itemsize)
    (writers, written), (readers, read) = _uses(writes, unit), _uses(reads, unit)
    size = int(max(written.max(), read.max())) + 1
    first_writer = np.full(size, readers.max())
    np.minimum.at(first_writer, written, writers)
    late = first_writer[read] < readers
    feeds = bool(late.any())
    operand = reads[0].operand
    name = operand or "a source"

    def fault(message: str, help: str) -> tuple[Fault, bool]:
        return Fault("overlap", message, operand or "dst", help), feeds

    if rule is Overlap.NONE:
        return fault(f"dst overlaps {name}, which this instruction never allows", "write to another buffer")
    if rule is not Overlap.IN_PLACE:
        stores, loads = writers * size + written, readers * size + read
        stored, loaded = np.isin(stores, loads), np.isin(loads, stores)
        partly = np.intersect1d(writers[stored], np.concatenate([writers[~stored], readers[~loaded]]))
        if len(partly):
            message = f"dst and {name} overlap in part within repeat {partly[0]}"
            return fault(message, "within a repeat they must be the same bytes or share none")
    if feeds and rule is not Overlap.ACCUMULATES:
        address, reader = int(read[late][0]), readers[late][0]
        message = f"repeat {reader} reads {name} at {address:#x}, which repeat {first_writer[address]} has written"
        return fault(message, "write to another buffer, or split the instruction and put a barrier between the parts")
    return None, feeds
