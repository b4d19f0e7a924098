"""Flags that return a buffer to the pipe that fills it, so that a loop's rounds can overlap.

A plain pair of flags ahead of a load makes it wait for all that the other pipe has been given. It need only wait for
the last use of its own slot. So each slot gets an id, and the id is held like a lock:

            set_flag  V, MTE2, 0        ; primed: every slot starts free
            set_flag  V, MTE2, 1
    tile:   ...
            wait_flag V, MTE2, slot     ; taken ahead of the load
            ...
            set_flag  V, MTE2, slot     ; returned after the last use
            blt at, end, tile
            wait_flag V, MTE2, 0        ; drained
            wait_flag V, MTE2, 1

No jump leads into or out of either pair, and the slot does not change in between, so they match on every path.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ascemu.isa import REGISTERS, Conflict, CoreKind, Flag, Kernel, Pipe, Register, Statement
from ascemu.isa import effects as fx

from ...feeds.flow import Loop, inputs_of, result_of
from .ids import Hold, Ids
from .spots import Spot, Spots, Step, gap_after, gap_before


class _Slot(NamedTuple):
    """How a statement chooses the slot of a buffer."""

    text: str
    slots: int
    registers: frozenset[int]
    """Those that the text reads."""


_ONLY_ONE = _Slot("", 1, frozenset())


class _Way(NamedTuple):
    """What conflicts must have in common to share their flags."""

    core: CoreKind
    src: Pipe
    dst: Pipe
    slot: _Slot


@dataclass
class _Use:
    """A stretch of one loop's body in which some buffers are filled and used."""

    loop: Loop
    conflicts: list[Conflict]
    buffers: set[str]

    @property
    def start(self) -> int:
        return min(conflict.second for conflict in self.conflicts)

    @property
    def end(self) -> int:
        return max(conflict.first for conflict in self.conflicts)

    def joins(self, conflict: Conflict, slot: _Slot) -> bool:
        if slot.text:
            return conflict.second <= self.end and self.start <= conflict.first
        # These may be the two halves of an unrolled loop, which must stay apart.
        return any(conflict.first == it.first or conflict.second == it.second for it in self.conflicts)


class Returns:
    def __init__(self, kernel: Kernel, spots: Spots, ids: Ids) -> None:
        self._kernel, self._spots, self._ids = kernel, spots, ids
        self._names = {register: name for name, register in kernel.register_names.items()}

    def plan(self, conflicts: Iterable[Conflict]) -> dict[Conflict, list[Step]]:
        """For those that it can order."""
        planned: dict[Conflict, list[Step]] = {}
        for way, uses in self._uses(conflicts).items():
            for sharing in _by_buffer(uses):
                pairs = {id(use): self._pairs(way, use) for use in sharing}
                if steps := self._steps(way, [pair for each in pairs.values() for pair in each]):
                    planned |= {conflict: steps for use in sharing if pairs[id(use)] for conflict in use.conflicts}
        return planned

    def _uses(self, conflicts: Iterable[Conflict]) -> Mapping[_Way, list[_Use]]:
        uses: dict[_Way, list[_Use]] = defaultdict(list)
        for conflict in sorted(conflicts, key=lambda it: (it.core, it.second, -it.first)):
            core, first, second, src, dst, overtaken = conflict
            if first <= second or overtaken or (src, dst) not in self._kernel.arch.cores[core].flags:
                continue
            loops = [loop for loop in self._spots.paths[core].flow.loops if loop.holds(first) and loop.holds(second)]
            if not loops:
                continue
            loop = min(loops, key=lambda it: it.end - it.start)
            filled, used = self._slots(core, second), self._slots(core, first)
            buffer, slot = next((it for it in filled.items() if it in used.items()), ("", _ONLY_ONE))
            known = uses[_Way(core, src, dst, slot)]
            if not (use := next((it for it in known if it.loop == loop and it.joins(conflict, slot)), None)):
                known.append(use := _Use(loop, [], set()))
            use.conflicts.append(conflict)
            use.buffers |= {buffer} - {""}
        return uses

    def _slots(self, core: CoreKind, index: int) -> dict[str, _Slot]:
        """For each buffer whose slot a statement chooses as it runs."""
        code, slots = self._kernel.code[core], {}
        for name, slot in code[index].bounds.values():
            if not isinstance(slot, Register) or not slot.number:
                continue
            count = self._kernel.buffers[name].slots
            if slot.number < REGISTERS:
                slots[name] = _Slot(self._names.get(slot, str(slot)), count, frozenset({slot.number}))
            elif written := re.search(rf"\b{re.escape(name)}\s*\[([^\[\]]+)\]", code[index].location.text):
                slots[name] = _Slot(" ".join(written[1].split()), count, _feeding(code, index, slot.number))
        return slots

    def _pairs(self, way: _Way, use: _Use) -> list[tuple[Spot, Spot]]:
        """Where the id is taken and returned. Empty if there are no such places."""
        core, loop, spots = way.core, use.loop, self._spots
        if pair := spots.around(core, gap_before(use.start), gap_after(use.end), loop):
            return [pair] if self._keeps_slot(way, pair[0].gap, pair[1].gap) else []
        if not way.slot.text:
            return []
        # The load may share its line with the loop's label. Then each round takes the id for the next, as it ends.
        head, back = gap_before(loop.start), gap_before(loop.end - 1)
        outer = spots.around(core, head - 2, gap_after(loop.end - 1))
        inner = spots.around(core, gap_after(use.end), back, loop)
        if not (outer and inner and spots.paths[core].alternate(head, back) and inner[0].gap == gap_after(use.end)):
            return []
        if not self._keeps_slot(way, outer[0].gap, inner[0].gap) or not self._keeps_slot(
            way, inner[1].gap, outer[1].gap
        ):
            return []
        return [(outer[0], inner[0]), (inner[1], outer[1])]

    def _keeps_slot(self, way: _Way, low: int, high: int) -> bool:
        between = self._kernel.code[way.core][low // 4 : high // 4]
        return way.slot.registers.isdisjoint(map(result_of, between))

    def _steps(self, way: _Way, pairs: Sequence[tuple[Spot, Spot]]) -> list[Step]:
        core, src, dst, slot = way
        reaches = [self._spots.reach(core, spot) for pair in pairs for spot in pair]
        if not reaches or any(reach.keys() != {core} for reach in reaches):
            return []
        low, high = min(reach[core][0] for reach in reaches), max(reach[core][1] for reach in reaches)
        for loop in self._spots.paths[core].flow.loops:  # a drain in an outer loop would stall each of its rounds
            if gap_before(loop.start) <= high and low < gap_after(loop.end - 1):
                low, high = min(low, gap_before(loop.start) - 2), max(high, gap_after(loop.end - 1))
        if not (ends := self._spots.around(core, low, high)):
            return []
        holds = {core: Hold(ends[0].gap, ends[1].gap, True)}
        free = list(self._ids.free(src, dst, holds, ()))
        first = next((id for id in free if set(range(id, id + slot.slots)) <= set(free)), None)
        if first is None:
            return []
        flags = [Flag(src, dst, id) for id in range(first, first + slot.slots)]
        for flag in flags:
            self._ids.take(flag, holds)
        steps = [Step(fx.SetFlag(flag), ends[0]) for flag in flags]
        for taken, returned in pairs:
            steps += Step(fx.WaitFlag(flags[0]), taken, slot.text), Step(fx.SetFlag(flags[0]), returned, slot.text)
        return steps + [Step(fx.WaitFlag(flag), ends[1]) for flag in flags]


def _by_buffer(uses: Sequence[_Use]) -> Iterator[list[_Use]]:
    """Loops that use one buffer share its ids, which also orders the end of one before the start of the next."""
    left = list(uses)
    while left:
        first = left.pop(0)
        sharing = [use for use in left if use.buffers & first.buffers and not _nests(use.loop, first.loop)]
        left = [use for use in left if use not in sharing]
        yield [first, *sharing]


def _nests(one: Loop, other: Loop) -> bool:
    return one != other and (one.holds(other.start) or other.holds(one.start))


def _feeding(code: Sequence[Statement], index: int, temporary: int) -> frozenset[int]:
    """The registers from which a line works out one of its temporaries."""
    wanted, at = {temporary}, index - 1
    while at >= 0 and code[at].location == code[index].location:
        if (result := result_of(code[at])) in wanted:
            wanted = wanted - {result} | {register for _, register in inputs_of(code[at])}
        at -= 1
    return frozenset(register for register in wanted if register < REGISTERS)
