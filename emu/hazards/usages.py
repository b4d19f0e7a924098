"""From the visits that a launch has paid to a tensor, to its usages."""

from collections.abc import Iterable, Iterator

import numpy as np

from ascemu.isa import Array

from ..columns import flattened
from ..decode.ops import Op
from ..memory.gm import Allocation
from ..usage import How, Pattern, Usage
from .visits import WRITE, WRITE_BACK, Streak, Visit


def usages(tensor: Allocation, logged: Iterable[Visit | Streak]) -> Iterator[Usage]:
    alike: dict[tuple[Op, int], list[Visit | Streak]] = {}
    for record in logged:
        alike.setdefault((record.op, record.kind), []).append(record)
    patterns: dict[tuple[How, str], list[Pattern]] = {}
    for same in alike.values():
        offsets = [flattened({record.offset for record in same if isinstance(record, Visit)})]
        offsets += [record.offsets() for record in same if isinstance(record, Streak)]
        if len(spans := same[0].spans):
            patterns.setdefault(_how(same[0]), []).append(Pattern(spans, _distinct(np.concatenate(offsets))))
    for (how, atomic), each in patterns.items():
        yield Usage(tensor.name, tensor.address, how, each, atomic)


def _distinct(numbers: Array) -> Array:
    """In order. `np.unique` hashes them first, which takes far longer."""
    numbers.sort()
    distinct: Array = numbers[np.concatenate([[True], numbers[1:] != numbers[:-1]])]
    return distinct


def _how(visit: Visit | Streak) -> tuple[How, str]:
    if visit.kind < WRITE:
        return How.READ, ""
    if visit.kind == WRITE_BACK:
        return How.WRITE_BACK, ""
    return How.ATOMIC if visit.op.atomic else How.WRITE, visit.op.atomic
