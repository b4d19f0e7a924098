"""Races in on-chip memory.

For each region the checker remembers only the dispatch number of its latest use: if that one has finished, so have
all before it. An instruction races with each rival region whose latest use its vector clock does not cover.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice

from ascemu.isa import PIPES, Array, Buffer, Diagnostic, Space, common

from ..decode.bounds import holder
from ..decode.log import Entry
from ..decode.ops import S, is_automatic
from .clocks import ZERO, Actor, VectorClock
from .findings import Findings
from .pipes import Pipes
from .regions import Region, Regions
from .wording import Side, describe_bytes, describe_race, nearest_reason

_LINES_PER_REGION = 64
"""An access is reported against at most this many lines that touch the very same bytes, the latest ones."""


class RaceChecker:
    """For one core, or for several that have run alike."""

    def __init__(
        self, regions: Regions, findings: Findings, buffers: Mapping[str, Buffer], unit: int, pipes: Pipes
    ) -> None:
        """`unit` is the bytes of L0C that one bit of the unit flag owns."""
        self._regions, self._findings, self._buffers, self._unit, self._pipes = regions, findings, buffers, unit, pipes
        self._busy_to = [0] * len(PIPES)
        """For each pipe: the number of its latest access."""
        self._latest: dict[Region, int] = {}
        self._uses: dict[Region, dict[int, Entry]] = {}
        """The latest by each line, oldest first."""
        self._flips: dict[tuple[Region, int], Array] = {}
        """For a use with the unit flag: how often each unit of L0C had changed hands."""
        self._automatic: dict[Region, tuple[Entry, VectorClock]] = {}
        """The latest use that the vendor's compiler can see, with the clock at its start."""

    def copy(self, pipes: Pipes) -> "RaceChecker":
        other = RaceChecker(self._regions, self._findings, self._buffers, self._unit, pipes)
        other._busy_to, other._latest, other._flips = self._busy_to.copy(), self._latest.copy(), self._flips.copy()
        other._uses = {region: uses.copy() for region, uses in self._uses.items()}
        other._automatic = self._automatic.copy()
        return other

    def check(self, entry: Entry, clock: VectorClock, cores: Sequence[Actor]) -> None:
        op, latest, busy_to = entry.op, self._latest, self._busy_to
        regions = self._regions.of[op]
        is_marked = op.site.statement.auto_sync
        if is_marked and op.pipe == S:
            clock = self._await_automatic(entry, regions)
        reported: set[int] | None = None
        for region in regions:
            for pipe, rivals in region.rivals.items():
                finished = clock[pipe]
                if busy_to[pipe] > finished:
                    for rival in rivals:
                        if latest.get(rival, 0) > finished:
                            reported = set() if reported is None else reported
                            self._report(rival, finished, region, entry, cores, reported)
        place = op.site.place
        for region in regions:
            latest[region] = entry.number
            uses = self._uses.get(region)
            if uses is None:
                uses = self._uses[region] = {}
            elif len(uses) > 1:
                uses.pop(place, None)  # to keep them in order
            uses[place] = entry
            if is_marked:
                self._automatic[region] = entry, clock
            if op.unit_flag:
                self._flips[region, place] = self._pipes.flips_before
        busy_to[op.pipe] = entry.number

    def latest_uses(self, region: Region) -> Iterable[Entry]:
        """By each line, the newest first."""
        return islice(reversed(self._uses[region].values()), _LINES_PER_REGION) if region in self._uses else ()

    def _await_automatic(self, access: Entry, regions: Iterable[Region]) -> VectorClock:
        """The compiler's flag for a scalar access holds dispatch, so it orders all that follows too."""
        pipes = self._pipes
        for region in regions:
            for pipe, rivals in region.rivals.items():
                if self._busy_to[pipe] <= pipes.clocks[S][pipe]:
                    continue
                for rival in rivals:
                    old, started = self._automatic.get(rival, (None, ZERO))
                    if old and old.number > pipes.clocks[S][pipe] and is_automatic(old.op, access.op):
                        self._findings.note_automatic(old.op, access.op)
                        pipes.await_work(old, started)
        return pipes.clocks[S]

    def _report(
        self, rival: Region, finished: int, region: Region, new: Entry, cores: Sequence[Actor], reported: set[int]
    ) -> None:
        """`reported` has the lines that the new entry has been reported against."""
        code = "missing-barrier" if rival.pipe == region.pipe else "race"
        depth = 1 if self._findings.is_full(code) else _LINES_PER_REGION
        for place, old in islice(reversed(self._uses[rival].items()), depth):
            if old.number <= finished:
                return
            if is_automatic(old.op, new.op):
                self._findings.note_automatic(old.op, new.op)
            elif place not in reported and not self._changed_hands(rival, old, region, new):
                reported.add(place)
                describe = partial(self._describe, rival, old, region, new, cores[0])
                self._findings.add(code, (old.op.site.statement, new.op.site.statement), cores, describe)

    def _changed_hands(self, rival: Region, old: Entry, region: Region, new: Entry) -> bool:
        """Whether the unit flag orders the two."""
        if not (old.op.unit_flag and new.op.unit_flag and region.space is Space.L0C):
            return False
        flipped, unit = self._pipes.flips_before != self._flips[rival, old.op.site.place], self._unit
        shared = common(rival.spans, region.spans).tolist()
        return all(flipped[start // unit : -(-end // unit)].all() for start, end in shared)

    def _describe(self, rival: Region, old: Entry, region: Region, new: Entry, core: Actor) -> Diagnostic:
        spans = common(rival.spans, region.spans)
        buffer = holder(self._buffers, region.space, int(spans[0, 0]))
        name, start = (buffer.name, buffer.start) if buffer else (region.space.name, 0)
        earlier, later = (
            Side(entry.op, self._regions.of[entry.op][used], used.writes, core, entry.number, entry.round)
            for entry, used in ((old, rival), (new, region))
        )
        shared = describe_bytes(spans, name, start)
        found = describe_race(earlier, later, name, shared, partial(nearest_reason, self._pipes))
        if rival.writes and region.writes and region.peer is None and not self._is_read(rival, old, new, spans):
            found.notes.append(
                "nothing has read what (1) wrote there. If that is still needed, the buffers may overlap: "
                "ordering the two would then silence this report, and leave the values wrong"
            )
        return found

    def _is_read(self, written: Region, old: Entry, new: Entry, spans: Array) -> bool:
        """Whether something has read some bytes since one entry wrote them, or the new entry does."""
        readers = (it for rivals in written.rivals.values() for it in rivals if not it.writes)
        since = [reader.spans for reader in readers if self._latest.get(reader, 0) > old.number]
        since += [access.spans for access in new.op.reads if access.space is written.space]
        return any(len(common(read, spans)) for read in since)
