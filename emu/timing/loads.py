"""What one core's copies from GM have to do with its other work. All of it must come in order of time."""

from dataclasses import dataclass
from functools import lru_cache

from ascemu.isa import L2_BYPASS, Space

from .costs import Duration
from .transfers import Route, Served


@dataclass(slots=True)
class Loads:
    into_l1: float = 0
    into_ub: float = 0
    bypassing: float = 0
    """Until when a copy writes L1, one writes UB, and one that bypasses L2 waits for HBM."""
    stalled: float = 0
    """Cycles that the copy under way has lost. Its end is settled already, so the next one pays."""

    def meet_copy(self, route: Route, address: int, start: float, served: Served) -> Served:
        if route.writes:
            served.free = max(served.free, self.bypassing + served.own)
            return served
        if address >= L2_BYPASS and served.free > start + served.own:
            self.bypassing = served.free
        if route.fills is Space.L1:
            self.into_l1 = served.free
        elif route.fills is Space.UB:
            served.free = self.into_ub = served.free + self.stalled
            served.conflict, self.stalled = self.stalled, 0
        return served

    def meet_work(self, cost: Duration, start: float) -> tuple[Duration, float]:
        """Its cost now, and the cycles for which it holds a copy up."""
        stall = cost.stalls_load if start < self.into_ub else 0
        self.stalled += stall
        return self.slowed(cost, start), stall

    def slowed(self, cost: Duration, start: float) -> Duration:
        return _beside_load(cost) if cost.beside_load and start < self.into_l1 else cost


@lru_cache(maxsize=1024)
def _beside_load(cost: Duration) -> Duration:
    lost = cost.occupancy * cost.beside_load
    return cost._replace(occupancy=cost.occupancy + lost, conflict=cost.conflict + lost)
