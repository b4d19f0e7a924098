"""The order within one core: flags, barriers and the unit flag, as vector clocks.

An instruction runs at its dispatch unless its pipe is parked, by a wait whose set has not run or by a unit flag.
That order is one which happens-before allows, so a kernel without races gets its exact result.
"""

from collections import Counter, deque
from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np

from ascemu.isa import PIPES, Array, Diagnostic, Flag, Mark, Pipe, Space

from ..columns import Late
from ..decode.ops import BARRIER, SET, WAIT, Op, S
from ..memory.gm import Allocation
from .clocks import ZERO, Clock, join, raised
from .findings import finding, line_of, mark
from .races import Side, plain_reason

Task = tuple[Op, Late, Allocation | None, int, int, int]
"""An op with its late operands, its tensor, its dispatch number, its line's round and its scalar's mark."""


class FlagState:
    __slots__ = ("fired", "flag", "last_set", "last_wait", "set_number", "sets", "wait_number", "waits")

    def __init__(self, flag: Flag) -> None:
        self.flag = flag
        self.fired: deque[tuple[Clock, Op]] = deque()
        # As dispatched, whether or not they have run.
        self.sets = self.waits = self.set_number = self.wait_number = 0
        self.last_set: Any = None
        self.last_wait: Any = None


class Pipes:
    def __init__(self, units: int) -> None:
        self.clocks = [ZERO] * len(PIPES)
        """That of S is the clock of dispatch."""
        self._joined = [ZERO] * len(PIPES)
        self.flags: dict[int, FlagState] = {}
        self.parked: dict[int, deque[tuple[Task, Clock]]] = {}
        self.barriers: dict[int, tuple[int, Op]] = {}
        self.flips: Array = np.zeros(units, np.int64)
        """How often each unit of L0C has changed hands; its bit is the lowest one."""
        self.flips_before = self.flips
        self.givers: Array = np.full(units, None)
        """For each unit, the last instruction that flipped it."""

    def copy(self) -> "Pipes":
        other = copy(self)
        other.clocks, other._joined, other.barriers = self.clocks.copy(), self._joined.copy(), self.barriers.copy()
        other.flags = {number: copy(state) for number, state in self.flags.items()}
        for state in other.flags.values():
            state.fired = state.fired.copy()
        other.parked = {pipe: queue.copy() for pipe, queue in self.parked.items()}
        return other

    def flag(self, op: Op) -> FlagState:
        return self.flags.setdefault(op.flag, FlagState(op.effect.flag))

    def start(self, op: Op, number: int, dispatched: Clock) -> Clock | None:
        """Do an op's part in the ordering, and give the clock at its start; or None if it must wait."""
        pipe, kind = op.pipe, op.kind
        clock = self.clocks[pipe]
        if dispatched is not self._joined[pipe] and pipe != S:
            clock = self.clocks[pipe] = join(clock, dispatched)
            self._joined[pipe] = dispatched
        if kind == WAIT:
            fired = (self.flags.get(op.flag) or self.flag(op)).fired
            if not fired:
                return None
            self.clocks[pipe] = join(clock, fired.popleft()[0])
        elif kind == SET:
            (self.flags.get(op.flag) or self.flag(op)).fired.append((raised(clock, pipe, number), op))
        elif kind == BARRIER:
            self.clocks[pipe] = raised(clock, pipe, number)
            self.barriers[pipe] = number, op
        else:
            if unit := op.unit_flag:
                if ((self.flips[unit.units] & 1) != unit.wants).any():
                    return None
                self.flips_before = self.flips
                if unit.flips:
                    self.flips = self.flips.copy()  # the race checker keeps the old counts
                    self.flips[unit.units] += 1
                    self.givers = self.givers.copy()
                    self.givers[unit.units] = op
            if op.drains:
                self.clocks[pipe] = raised(clock, pipe, number)
        return clock

    def clear_units(self) -> None:
        self.flips = self.flips + (self.flips & 1)

    def why(self, first: Side, second: Side) -> str:
        """Why nothing orders two instructions, by way of the synchronisation that comes nearest to doing so."""
        src, dst = PIPES[first.op.pipe], PIPES[second.op.pipe]
        if src is dst:
            return plain_reason(first, second)
        from_src = [state for state in self.flags.values() if state.flag.src is src and state.last_set]
        after = [state for state in from_src if first.number < state.set_number < second.number]
        for state in after:
            if state.flag.dst is dst:
                return (
                    f"the set at {_line(state.last_set)} follows (1), but {dst.name} has not waited for it before (2)"
                )
        direct = [state for state in from_src if state.flag.dst is dst and state.last_wait]
        if direct and not after:
            wait = _line(max(direct, key=lambda state: state.wait_number).last_wait)
            return f"{dst.name} last waited for {src.name} at {wait}, but for a set that was issued before (1)"
        number, barrier = self.barriers.get(first.op.pipe, (0, first.op))
        if number > first.number:
            return f"the barrier at {_line(barrier)} holds back {src.name} alone, and {dst.name} goes on"
        aside = (f"; the set at {_line(state.last_set)} goes to {state.flag.dst.name}" for state in after[:1])
        return plain_reason(first, second) + "".join(aside)

    def blocked(self) -> Iterator[tuple[int, Op, Mark, list[str]]]:
        """What holds each parked pipe, and the waits behind it that have no set: number, op, a mark and notes."""
        for pipe, queue in self.parked.items():
            head = queue[0][0]
            spare = {flag: state.waits - state.sets for flag, state in self.flags.items()}
            held = {}
            for task, _ in reversed(queue):
                if task[0].kind == WAIT and spare[task[0].flag] > 0:
                    spare[task[0].flag] -= 1
                    held[task[0].site] = task
            for op, _, _, number, round, _ in (held | {head[0].site: head}).values():
                name, when = PIPES[pipe].name, f", in round {round}" if round > 1 else ""
                if op.unit_flag:
                    giver = "mad" if op.unit_flag.wants else "fixpipe store"
                    hint = f"only a {giver} with unit_flag 3 hands those units of L0C over, and none is left to run"
                    note = f"{name} waits for the unit flag{when}"
                    yield number, op, mark(op.site.statement, note, "unit_flag"), [hint]
                else:
                    state, waits = self.flags[op.flag], "waits" if number == head[3] else "would then wait"
                    note = f"{name} {waits} for {state.flag.src.name}, id {state.flag.id}{when}"
                    yield number, op, mark(op.site.statement, note), list(self._hints(state))

    def _hints(self, wanted: FlagState) -> Iterator[str]:
        yield f"flag {wanted.flag}: {count(wanted.sets, 'set')} and {count(wanted.waits, 'wait')} were issued"
        for pipe, queue in self.parked.items():
            for (op, *_), _ in queue:
                if op.kind == SET and op.effect.flag == wanted.flag:
                    yield f"its set at {_line(op)} is held on {PIPES[pipe].name} behind {_line(queue[0][0][0])}"
                    return

        def likeness(state: FlagState) -> tuple[int, int]:
            a, b = state.flag, wanted.flag
            return 2 * ({a.src, a.dst} == {b.src, b.dst}) + (a.src is b.src) + (a.dst is b.dst) + (a.id == b.id), -a.id

        if unmatched := [state for state in self.flags.values() if state.sets > state.waits]:
            nearest = max(unmatched, key=likeness)
            yield f"the nearest set that no wait matches is {nearest.flag}, at {_line(nearest.last_set)}"

    def left_set(self) -> Iterator[tuple[Op, Diagnostic]]:
        help = "flags outlive the kernel, and this one would release a wait of the next: wait for it before the end"
        for state in self.flags.values():
            for op in dict.fromkeys(op for _, op in state.fired):
                notes = [f"{count(state.sets, 'set')} and {count(state.waits, 'wait')} were issued"]
                at = mark(op.site.statement, "no wait takes this set")
                yield op, finding("flag-left-set", f"the flag {state.flag} is left set", at, notes=notes, help=help)
        for giver, units in Counter(self.givers[self.flips & 1 == 1]).items():
            message = f"{units} units of {Space.L0C.name} are left handed to {Pipe.FIX.name}"
            at = mark(giver.site.statement, "no store with unit_flag 3 takes them back", "unit_flag")
            yield giver, finding("flag-left-set", message, at)


def describe_double_set(state: FlagState, op: Op) -> Diagnostic:
    marks = mark(state.last_set.site.statement, "(1) sets it"), mark(op.site.statement, "(2) sets it again")
    message = f"the flag {state.flag} is set twice with no wait issued between"
    return finding("flag-double-set", message, *marks, help="give (2) another id, or issue the wait before it")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _line(op: Op) -> str:
    return line_of(op.site.statement)
