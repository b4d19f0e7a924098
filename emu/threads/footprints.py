"""What the checkers of pipes and cores see of a thread log: an op for each line, with the bytes that it touched."""

import numpy as np

from ascemu.isa import Access, Array, Step, Work, effects

from ..decode.ops import WORK, Op, V
from ..decode.sites import Site
from .flags import ACQUIRED, PUBLISHED, RELEASE, Heard, are_flags
from .log import ATOMIC, VOLATILE, WRITES, Line

CACHE = "SIMT"


def spans_of(offsets: Array, size: int) -> Array:
    if (offsets[1:] < offsets[:-1]).any():
        offsets = np.sort(offsets)
    breaks = np.flatnonzero(offsets[1:] > offsets[:-1] + size)
    return np.stack([offsets[np.append(0, breaks + 1)], offsets[np.append(breaks, -1)] + size], 1)


class LineOp(Op):
    """Its site has the statement inside the function, but the function's index, since fixes go around that."""

    __slots__ = ("base", "heard", "traits")

    def __init__(self, site: Site, line: Line, spans: Array, traits: int, heard: Heard, base: int) -> None:
        """`base` is the address that the spans count from."""
        access = Access(line.space, "address", 0, np.uint8, (1,))
        access.spans, access.extent = spans, (int(spans[0, 0]), int(spans[-1, 1]))
        atomic = effects.INDIVISIBLE if line.kind & ATOMIC == ATOMIC else ""
        super().__init__(
            site, Work([Step((), access)], atomic=atomic) if line.kind & WRITES else Work(touches=[access])
        )
        self.kind, self.pipe, self.queue, self.is_queued, self.traits = WORK, V, V, True, traits
        self.heard, self.base = heard, base
        self.cache = CACHE if line.kind & (WRITES | VOLATILE) == 0 else ""

    def is_excused(self, earlier: Op) -> bool:
        if not isinstance(earlier, LineOp):
            return False
        if are_flags(earlier.traits, self.traits):
            return True
        if not self.traits & ACQUIRED:
            return False
        if earlier.traits & PUBLISHED and earlier.heard.own & self.heard.others:
            return True
        return bool(earlier.traits & RELEASE) and self.heard.has_polled(earlier.gm_spans + earlier.base)
