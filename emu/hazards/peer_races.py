"""Races between a write to another core's on-chip memory and what that core, the *owner*, or a third one does there.

Cores run in an order that happens-before allows, so of two accesses only the later needs to look back. A write is
compared with the owner's latest uses of those bytes, which its race checker remembers anyway, and is then kept for the
accesses that follow. A launch pays nothing until its first such write.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascemu.isa import Buffer, Diagnostic, common, effects

from ..decode.bounds import holder
from ..decode.log import Entry
from .clocks import ZERO, Actor, Moment, VectorClock
from .findings import Findings
from .races import RaceChecker
from .regions import Region, Regions
from .wording import Side, describe_bytes, describe_pair

_CODE = "cross-core-race"


class _Use(NamedTuple):
    at: Moment
    entry: Entry
    region: Region


class PeerChecker:
    def __init__(self, regions: Regions, findings: Findings, buffers: Mapping[str, Buffer]) -> None:
        self._regions, self._findings, self._buffers = regions, findings, buffers
        self.received: dict[Actor, dict[Region, dict[tuple[Actor, int], _Use]]] = {}
        """For each owner and region, the latest write by each core and line."""

    def check_own(self, entry: Entry, clock: VectorClock, cores: Sequence[Actor]) -> None:
        """For what some cores do in their own memories."""
        for region in self._regions.of[entry.op]:
            if region.across and region.peer is None:
                for core in cores:
                    self._after_writes(core, _Use(Moment(core, entry.op.pipe, entry.number, clock), entry, region))

    def check_write(self, entry: Entry, at: Moment, peer: int, owner: Actor, races: RaceChecker) -> None:
        """For all that an entry writes to one peer. `races` is that core's checker."""
        for region in self._regions.of[entry.op]:
            if region.peer != peer:
                continue
            new = _Use(at, entry, region)
            for other in region.across:
                if other.peer is None:
                    for old in races.latest_uses(other):
                        used = Moment(owner, other.pipe, old.number, ZERO)
                        if used.ends_before(at):
                            break
                        self._report(_Use(used, old, other), new, owner)
            self._after_writes(owner, new)
            self.received.setdefault(owner, {}).setdefault(region, {})[at.core, entry.op.site.place] = new

    def _after_writes(self, owner: Actor, new: _Use) -> None:
        if received := self.received.get(owner):
            for other in new.region.across:
                for old in received.get(other, {}).values():
                    if old.at.core is not new.at.core and not old.at.ends_before(new.at):
                        self._report(old, new, owner)

    def _report(self, old: _Use, new: _Use, owner: Actor) -> None:
        statements = old.entry.op.site.statement, new.entry.op.site.statement
        self._findings.add(_CODE, statements, new.at.core.alone, lambda: self._describe(old, new, owner))

    def _describe(self, old: _Use, new: _Use, owner: Actor) -> Diagnostic:
        # Which of the two ran first is chance, so the foreign write always leads.
        write, other = (old, new) if old.at.core is not owner else (new, old)
        first, second = self._side(write), self._side(other)
        space, spans = write.region.space, common(write.region.spans, other.region.spans)
        buffer = holder(self._buffers, space, int(spans[0, 0]))
        name, start = (buffer.name, buffer.start) if buffer else (space.name, 0)
        whose = "its" if second.core is owner else f"{owner.name}'s"
        does = "writes" if second.writes else "reads"
        message = f"{second.core.name} {does} {whose} {name} while {first.core.name} may be writing it"
        notes = [
            f"both touch {describe_bytes(spans, name, start)}, in the {space.name} of {owner.name}",
            f"{second.pipe} waits for no signal that follows (1), and {first.pipe} for none that follows (2)",
        ]
        found = describe_pair(_CODE, message, first, second, notes)
        found.help = self._help(first, second) if second.core is owner else "give each core its own bytes"
        return found

    def _side(self, use: _Use) -> Side:
        entry, region = use.entry, use.region
        return Side(entry.op, self._regions.of[entry.op][region], region.writes, use.at.core, entry.number, entry.round)

    def _help(self, write: Side, own: Side) -> str:
        def order(early: Side, late: Side, numbers: tuple[int, int]) -> str:
            send = self._findings.called(early.op, "set_intra_block")
            wait = self._findings.called(late.op, "wait_intra_block")
            return (
                f"{send} on PIPE_{early.pipe} after ({numbers[0]}) and {wait} on PIPE_{late.pipe} before ({numbers[1]})"
            )

        help = (
            f"if (1) is to come first, put {order(write, own, (1, 2))}; "
            f"if (2) is, as when a buffer is filled again, put {order(own, write, (2, 1))}"
        )
        if subblock := write.core.id.subblock or own.core.id.subblock:
            help += f". The cube core adds {effects.SIGNAL_IDS * subblock} to the id to mean vector core {subblock}"
        return help
