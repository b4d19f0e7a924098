"""How long one core's scalar loads, stores and cache flushes hold its dispatch."""

from copy import copy

from ascemu.isa import Chip, Flush, Load

from ..columns import pick
from ..decode.log import Entry
from ..memory.gm import plain


class AccessTimes:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._cached: set[int] = set()
        self._last_load: Entry | None = None
        """From UB."""

    def __copy__(self) -> "AccessTimes":
        other = AccessTimes(self._chip)
        other._cached, other._last_load = copy(self._cached), self._last_load
        return other

    def cycles(self, entry: Entry, row: int) -> int:
        effect, column, chip = entry.op.effect, entry.op.site.gm_column, self._chip
        if column < 0 and isinstance(effect, Load):
            before, self._last_load = self._last_load, entry
            # Loads that follow each other in the code are under way together, but not those of two rounds of a loop.
            follows = before and before.number == entry.number - 1 and before.op.site.index < entry.op.site.index
            return int(chip["scalar.ub_load_next" if follows else "scalar.ub_load"])
        if column < 0:
            return int(chip["scalar.ub_store"])
        line = plain(pick(entry.late[column], row)) // chip.arch.cache_line
        if isinstance(effect, Flush):
            held = len(self._cached)
            self._cached = set() if effect.entire else self._cached - {line}
            return 1 + (held - len(self._cached)) * int(chip["scalar.write_back"])
        is_hit = effect.cached and line in self._cached
        if effect.cached:
            self._cached.add(line)
        return int(chip["scalar.cache_hit" if is_hit else "scalar.cache_miss"])
