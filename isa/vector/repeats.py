"""Repeats run in order, and each reads before it writes. Here they become steps, and overlap is judged.

All the repeats of a run are one step unless that would change the result. The accesses of a step that is passed in
have the repeat as their first axis, and their other axes flatten to the order of the lanes.

The vendor forbids a source to overlap the destination in part. Shipped operators do it all the same where the overlap
is *harmless*: taken lane by lane in order, no write lands on a byte that a later lane reads. That is only a warning.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from math import gcd, prod
from typing import NamedTuple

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
    SHUFFLES = auto()
    """The same, in an instruction that does not work lane by lane, so that no partial overlap is harmless."""
    IN_PLACE = auto()
    """Anything within a repeat."""
    ACCUMULATES = auto()
    """Also what earlier repeats wrote."""
    NONE = auto()


def require_few(repeats: int) -> None:
    if repeats > MOST_IN_TURN:
        message = f"the mask asks for {repeats} repeats that depend on each other; the limit is {MOST_IN_TURN}"
        raise Fault("operand-range", message, help="in counter mode the mask is an element count")


def in_order(
    at: Context, runs: Sequence[Step], rules: Mapping[str, Overlap], lanes: Mapping[str, int] | None = None
) -> Work:
    """The work of one step for each run.

    `rules` names the sources whose overlap is not the usual, and `lanes` the operands in which one element stands for
    several lanes, such as a sum or a byte of bits.
    """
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
            fault, feeds = judge(writes, reads, rules.get(operand, Overlap.USUAL), lanes)
            faults.append(fault)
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
    return Work(steps, None, touches, gravest(faults))


def gravest(overlaps: Iterable[Fault | None]) -> list[Fault]:
    """The one to report for an instruction, if there is any."""
    return sorted(filter(None, overlaps), key=lambda fault: fault.is_warning)[:1]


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


class _Uses(NamedTuple):
    """Equal pieces of the bytes that an operand touches, in the order of its lanes."""

    address: Array
    repeat: Array
    lane: Array
    """Of an element that stands for several, the last."""


def _uses(accesses: Sequence[Access], unit: int, lanes: Mapping[str, int]) -> _Uses:
    """In pieces of `unit` bytes."""
    uses, first = [], 0
    for access in accesses:
        starts = access.addresses()
        enabled = np.broadcast_to(True if access.lanes is None else access.lanes, starts.shape)
        repeat, element = enabled.reshape(len(starts), -1).nonzero()
        lane = (element + 1) * lanes.get(access.operand, 1) - 1
        within = np.arange(0, access.dtype.itemsize, unit)
        addresses = (starts[enabled][:, None] + within).ravel()
        uses.append((addresses, repeat.repeat(len(within)) + first, lane.repeat(len(within))))
        first += len(starts)
    return _Uses(*map(np.concatenate, zip(*uses, strict=True)))


def _first_spoiled(stores: _Uses, loads: _Uses, size: int) -> tuple[int, int] | None:
    """The first load of a byte that an earlier lane has written, and that store, as indices."""
    width = int(max(stores.lane.max(), loads.lane.max())) + 1
    stored_at, loaded_at = stores.repeat * width + stores.lane, loads.repeat * width + loads.lane
    first_stored = np.full(size, loaded_at.max())
    np.minimum.at(first_stored, stores.address, stored_at)
    spoiled = np.flatnonzero(first_stored[loads.address] < loaded_at)
    if not len(spoiled):
        return None
    return int(spoiled[0]), int((stores.address == loads.address[spoiled[0]]).argmax())


def _partly_shared(stores: _Uses, loads: _Uses, size: int) -> Array:
    """The repeats in which the two share some of their bytes, but not all."""
    written, read = stores.repeat * size + stores.address, loads.repeat * size + loads.address
    is_read, is_written = np.isin(written, read), np.isin(read, written)
    return np.intersect1d(stores.repeat[is_read], np.concatenate([stores.repeat[~is_read], loads.repeat[~is_written]]))


def judge(
    writes: Sequence[Access], reads: Sequence[Access], rule: Overlap, lanes: Mapping[str, int] | None = None
) -> tuple[Fault | None, bool]:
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
    stores, loads = _uses(writes, unit, lanes or {}), _uses(reads, unit, lanes or {})
    size = int(max(stores.address.max(), loads.address.max())) + 1
    first_writer = np.full(size, loads.repeat.max())
    np.minimum.at(first_writer, stores.address, stores.repeat)
    late = first_writer[loads.address] < loads.repeat
    feeds = bool(late.any())
    operand = reads[0].operand
    name = operand or "a source"

    def fault(message: str, help: str, is_warning: bool = False) -> tuple[Fault, bool]:
        return Fault("overlap", message, operand or "dst", help, is_warning=is_warning), feeds

    if rule is Overlap.NONE:
        return fault(f"dst overlaps {name}, which this instruction never allows", "write to another buffer")
    if rule is not Overlap.IN_PLACE and len(partly := _partly_shared(stores, loads, size)):
        message = f"dst and {name} overlap in part within repeat {partly[0]}"
        help = "within a repeat they must be the same bytes or share none"
        if rule is Overlap.SHUFFLES:
            return fault(message, help)
        if spoiled := _first_spoiled(stores, loads, size):
            load, store = spoiled
            reader = f"lane {loads.lane[load]} of repeat {loads.repeat[load]}"
            writer = f"lane {stores.lane[store]} of repeat {stores.repeat[store]}"
            return fault(f"{message}: {reader} reads {loads.address[load]:#x}, which {writer} has written", help)
        help = "the vendor's rules forbid it, but its own operators rely on it; another buffer is the safe way"
        return fault(f"{message}, though no lane overwrites what a later one reads", help, is_warning=True)
    if feeds and rule is not Overlap.ACCUMULATES:
        address, repeat = int(loads.address[late][0]), loads.repeat[late][0]
        message = f"repeat {repeat} reads {name} at {address:#x}, which repeat {first_writer[address]} has written"
        return fault(message, "write to another buffer, or split the instruction and put a barrier between the parts")
    return None, feeds
