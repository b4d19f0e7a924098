"""From the visits that a launch has paid to a tensor, to its usages."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..decode.ops import Op
from ..memory.gm import Allocation
from ..usage import How, Pattern, Usage
from .visits import WRITE, WRITE_BACK, Visit


def usages(tensor: Allocation, visits: Iterable[Visit]) -> Iterator[Usage]:
    alike: dict[tuple[Op, int], list[Visit]] = {}
    for visit in visits:
        alike.setdefault((visit.op, visit.kind), []).append(visit)
    patterns: dict[tuple[How, str], list[Pattern]] = {}
    for same in alike.values():
        offsets: set[int] = set()
        for column in {visit.offset for visit in same}:
            offsets.update((column,) if isinstance(column, int) else column)
        if len(spans := same[0].spans):
            patterns.setdefault(_how(same[0]), []).append(Pattern(spans, np.array(sorted(offsets))))
    for (how, atomic), each in patterns.items():
        yield Usage(tensor.name, tensor.address, how, each, atomic)


def _how(visit: Visit) -> tuple[How, str]:
    if visit.kind < WRITE:
        return How.READ, ""
    if visit.kind == WRITE_BACK:
        return How.WRITE_BACK, ""
    return How.ATOMIC if visit.op.atomic else How.WRITE, visit.op.atomic
