"""What can be told from the code alone: its blocks and loops, and where loaded values can go."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ascemu.isa import Alu, Jump, Register, Statement

NOTHING: frozenset[int] = frozenset()


class Loop(NamedTuple):
    """The statements from a backward jump's target to the last jump back to it."""

    start: int
    end: int

    def holds(self, index: int) -> bool:
        return self.start <= index < self.end


class Derived(NamedTuple):
    """Before one statement."""

    derived: dict[int, frozenset[int]]
    """For a register: the loads that its value may derive from."""
    unread: frozenset[int]
    """The registers that may hold a load's value which nothing has read yet."""


def jump_of(statement: Statement) -> Jump | None:
    function = statement.instruction.function
    return function if isinstance(function, Jump) else None


def target_of(statement: Statement) -> int:
    target = statement.operands["target"]
    assert isinstance(target, int)
    return target


def result_of(statement: Statement) -> int:
    """The register that it writes, or 0."""
    for operand in statement.form.operands[:1]:
        if operand.role == "result" and isinstance(register := statement.operands[operand.name], Register):
            return register.number
    return 0


def inputs_of(statement: Statement) -> Iterator[tuple[str, int]]:
    """Each register that it reads, with the operand's name."""
    for operand in statement.form.operands:
        given = statement.operands.get(operand.name)
        for value in given if isinstance(given, tuple) else (given,):
            if isinstance(value, Register) and value.number and operand.role != "result":
                yield operand.name, value.number


def is_load(statement: Statement) -> bool:
    """Whether its result is data that may be undefined, which is so for all that the emulator must be asked for."""
    return bool(result_of(statement)) and not isinstance(statement.instruction.function, Alu)


class Flow:
    def __init__(self, code: Sequence[Statement]) -> None:
        self.code = code
        self.jumps = {index: jump for index, statement in enumerate(code) if (jump := jump_of(statement))}
        self.targets = {index: target_of(code[index]) for index in self.jumps if "target" in code[index].operands}
        self.leaders = sorted({0, len(code), *self.targets.values(), *(index + 1 for index in self.jumps)})
        ends = {to: at + 1 for at, to in self.targets.items() if to <= at and self.jumps[at].kind != "call"}
        self.loops = sorted(Loop(*loop) for loop in ends.items())
        self._returns = [index + 1 for index, jump in self.jumps.items() if jump.kind == "call"]
        self._bodies: dict[Loop, set[int]] = {}
        self._relevant: dict[Loop, list[int]] = {}

    def exposed(self, leaders: Sequence[int]) -> set[int]:
        """The registers that some block reads before it writes them. No other carries a value between blocks."""
        found: set[int] = set()
        for start, end in pairwise(leaders):
            written = set()
            for statement in self.code[start:end]:
                found.update(register for _, register in inputs_of(statement) if register not in written)
                written.add(result_of(statement))
        return found

    def successors(self, index: int) -> list[int]:
        kind = self.jumps[index].kind if index in self.jumps else ""
        if kind == "return":
            return self._returns
        onward = [index + 1] if kind in ("", "branch") else []
        return onward + ([self.targets[index]] if index in self.targets else [])

    @cached_property
    def loaded(self) -> list[Derived]:
        before = [Derived({}, NOTHING)] * (len(self.code) + 1)
        todo = {index for index, statement in enumerate(self.code) if is_load(statement)}
        while todo:
            batch, todo = sorted(todo, reverse=True), set()
            while batch:
                index = batch.pop()
                if index == len(self.code):
                    continue
                after = self._through(index, before[index])
                for successor in self.successors(index):
                    old = before[successor]
                    gained = {r: loads | old.derived.get(r, NOTHING) for r, loads in after.derived.items()}
                    new = Derived(old.derived | gained, old.unread | after.unread)
                    if new != old:
                        before[successor] = new
                        if successor != index + 1:
                            todo.add(successor)
                        elif batch[-1:] != [successor]:
                            batch.append(successor)
        return before

    def _through(self, index: int, state: Derived) -> Derived:
        statement = self.code[index]
        result, inputs = result_of(statement), [register for _, register in inputs_of(statement)]
        derived = {register: loads for register, loads in state.derived.items() if register != result}
        unread = state.unread - {result, *inputs}
        if is_load(statement):
            # Outside loops it does not matter which load it was, and a long sum would collect thousands.
            return Derived(derived | {result: frozenset({index if self.loops else -1})}, unread | {result})
        if result and (loads := NOTHING.union(*(state.derived.get(register, NOTHING) for register in inputs))):
            derived[result] = loads
        return Derived(derived, unread)

    def body(self, loop: Loop) -> set[int]:
        """Its statements, and those of the routines that it calls."""
        if loop not in self._bodies:
            body = self._bodies[loop] = set(range(*loop))
            todo = [to for at, to in self.targets.items() if loop.holds(at) and self.jumps[at].kind == "call"]
            while todo:
                if (index := todo.pop()) not in body and index < len(self.code):
                    body.add(index)
                    kind = self.jumps[index].kind if index in self.jumps else ""
                    if kind != "return":
                        todo += self.successors(index)
                    if kind == "call":
                        todo.append(index + 1)
        return self._bodies[loop]

    def steered(self, branch: int) -> Loop | None:
        """The widest loop that a branch repeats or leaves, or else the narrowest that holds it or calls it."""
        around = sorted((loop for loop in self.loops if loop.holds(branch)), key=lambda loop: loop.end - loop.start)
        target = self.targets[branch]
        steered = around[:1] + [loop for loop in around if target == loop.start or not loop.holds(target)]
        return steered[-1] if steered else next((loop for loop in self.loops if branch in self.body(loop)), None)

    def entrances(self, loop: Loop) -> list[int]:
        """The blocks from which a loop is entered."""
        outside = {loop.start - 1, *self.targets} - self.body(loop) - {-1}
        entering = (index for index in outside if any(map(loop.holds, self.successors(index))))
        return sorted(self.leaders[bisect_right(self.leaders, index) - 1] for index in entering)

    def relevant(self, loop: Loop) -> list[int]:
        """The registers that can change what a loop does. A count of its rounds that nothing tests is not one."""
        statements = [] if loop in self._relevant else [self.code[index] for index in self.body(loop)]
        found: set[int] = set()
        while loop not in self._relevant:
            size = len(found)
            for statement in statements:
                if not isinstance(statement.instruction.function, Alu) or result_of(statement) in found:
                    found.update(register for _, register in inputs_of(statement))
            if len(found) == size:
                self._relevant[loop] = sorted(found)
        return self._relevant[loop]
