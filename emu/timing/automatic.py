"""Where the vendor's compiler puts flags and barriers between marked ops. The checker decides what they order.

A vector call gets a barrier if it shares bytes with one that is still under way. A scalar access waits for every pipe
that may have touched its memory, whatever the addresses, since the compiler cannot tell a kernel's buffers apart there.
"""

from functools import lru_cache

from ascemu.isa import Space, common, union

from ..decode.log import Entry
from ..decode.ops import Op, is_automatic
from .model import Stamp

_MOST_UNDER_WAY = 32
"""No latency is as long as so many instructions."""


class Automatic:
    """For one pipeline."""

    def __init__(self) -> None:
        self.dispatched: dict[int, Entry] = {}
        """For each pipe, the latest marked entry, until a scalar access has waited for it."""
        self.complete: dict[int, Stamp] = {}
        """For each pipe, when the latest marked op that it has run is complete."""
        self._under_way: dict[Op, None] = {}
        """On V, since it last drained."""

    def __copy__(self) -> "Automatic":
        other = Automatic()
        other.dispatched, other.complete = self.dispatched.copy(), self.complete.copy()
        other._under_way = self._under_way.copy()
        return other

    def pipes_before(self, access: Op) -> list[int]:
        return [pipe for pipe, entry in self.dispatched.items() if _may_meet(entry.op, access)]

    def needs_barrier(self, op: Op, has_drained: bool) -> bool:
        """For the op that V starts next."""
        needs = not has_drained and any(_meet(earlier, op) for earlier in self._under_way)
        if needs or has_drained or len(self._under_way) > _MOST_UNDER_WAY:
            self._under_way.clear()
        self._under_way[op] = None
        return needs


def _may_meet(earlier: Op, access: Op) -> bool:
    touched = earlier.reads + earlier.writes if access.writes else earlier.writes
    return is_automatic(earlier, access) and any(access.touches(it.space) for it in touched)


@lru_cache(maxsize=1 << 12)
def _meet(earlier: Op, later: Op) -> bool:
    for one, other in ((earlier.writes, later.reads + later.writes), (earlier.reads, later.writes)):
        if len(common(*(union(it for it in side if it.space is Space.UB) for side in (one, other)))):
            return True
    return False
