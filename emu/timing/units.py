"""The unit flag in time."""

import numpy as np

from ascemu.isa import Array, effects

from ..timeline import Event
from .model import Stamp


class Units:
    """For each unit of L0C: its bit, and when the op that flipped it had done its first and its last unit."""

    def __init__(self, count: int) -> None:
        self._bits: Array = np.zeros(count)
        self._first: Array = np.zeros(count)
        self._last: Array = np.zeros(count)
        self._events: dict[int, Event] = {}

    def __copy__(self) -> "Units":
        other = Units(0)
        other._bits, other._first, other._last = self._bits.copy(), self._first.copy(), self._last.copy()
        return other

    def first_handed(self, flag: effects.UnitFlag) -> Stamp | None:
        """When the ops before have each handed over their first unit; None if one has yet to run."""
        if (self._bits[flag.units] != flag.wants).any():
            return None
        latest = int(flag.units[self._first[flag.units].argmax()])
        return Stamp(float(self._first[latest]), self._events.get(latest))

    def last_handed(self, flag: effects.UnitFlag) -> float:
        return float(self._last[flag.units].max())

    def flip(self, flag: effects.UnitFlag, start: float, free: float, latency: float, event: Event | None) -> None:
        # The other pipe follows one unit behind. A store is done with L0C before its data has arrived.
        is_store = bool(flag.wants)
        lag = (free - start) / len(flag.units) + (0 if is_store else latency)
        self._bits[flag.units], self._first[flag.units], self._last[flag.units] = not is_store, start + lag, free + lag
        if event:
            self._events.update(dict.fromkeys(flag.units.tolist(), event))
