"""Which reads of an assembled kernel wait, as far as its code shows: a poll's first look may well succeed.

A read waits if a branch on its value decides whether some loop goes round, and the next round reads the same bytes,
past the scalar cache or after a flush. Here each backward jump makes a loop of its own.
"""

from functools import cached_property

from ascemu.isa import REGISTERS, Space, Statement

from .flow import NOTHING, Flow, Loop, inputs_of, result_of

_ROUND = 16
"""How many statements ahead of a loop its first look may begin."""


class Waiting:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._code = flow, flow.code
        backward = ((at, to) for at, to in flow.targets.items() if to <= at and flow.jumps[at].kind != "call")
        self._loops = [Loop(to, at + 1) for at, to in backward]
        self._known: dict[tuple[int, int], bool] = {}

    @cached_property
    def looks(self) -> dict[int, set[int]]:
        """For each load from memory that may be a poll: the branches that its value may decide."""
        flow, found = self._flow, dict[int, set[int]]()
        for branch, jump in flow.jumps.items():
            if jump.kind != "branch" or not (loads := self._loads(branch)):
                continue
            loop = flow.steered(branch)
            for load in loads - {-1}:
                form = self._code[load].form
                is_in_loop = loop is not None and not loads.isdisjoint(flow.body(loop))
                is_from_memory = form.reads_result or any(operand.space for operand in form.operands)
                if is_from_memory and (is_in_loop or any(self._twins(load, it) for it in self._entered(branch))):
                    found.setdefault(load, set()).add(branch)
        return found

    def fetches(self) -> set[int]:
        """The statements that may copy a polled word: those in a loop that a look steers, and twins ahead of it."""
        branches = {branch for each in self.looks.values() for branch in each}
        loops = {loop for branch in branches for loop in (self._flow.steered(branch), *self._entered(branch)) if loop}
        inside = {index for loop in loops for index in self._flow.body(loop)}
        ahead = (
            earlier
            for loop in loops
            for earlier in range(max(loop.start - _ROUND, 0), loop.start)
            if any(_are_alike(self._code[earlier], self._code[index]) for index in range(*loop))
        )
        return {*inside, *ahead}

    def waits(self, branch: int, read: int) -> bool:
        """`read` is the load or the copy that reads GM."""
        if (branch, read) not in self._known:
            self._known[branch, read] = self._rereads(branch, read) or self._is_first_look(branch, read)
        return self._known[branch, read]

    def _loads(self, branch: int) -> frozenset[int]:
        derived = self._flow.loaded[branch].derived
        return NOTHING.union(*(derived.get(register, NOTHING) for _, register in inputs_of(self._code[branch])))

    def _entered(self, branch: int) -> list[Loop]:
        """The loops that a branch leads straight into from outside."""
        ahead = {index for way in self._flow.successors(branch) for index in self._straight(way)[:_ROUND]}
        return [loop for loop in self._loops if loop.start in ahead and not loop.holds(branch)]

    def _straight(self, index: int) -> list[int]:
        """The statements that run from one on, up to the next that branches, calls, returns or halts."""
        flow, run = self._flow, dict[int, None]()
        while index < len(self._code) and index not in run:
            run[index] = None
            if index in flow.jumps and flow.jumps[index].kind != "jump":
                break
            (index,) = flow.successors(index)
        return list(run)

    def _twins(self, read: int, loop: Loop) -> list[int]:
        return [index for index in range(*loop) if _are_alike(self._code[index], self._code[read])]

    def _rereads(self, branch: int, read: int) -> bool:
        for loop in self._loops:
            body = self._flow.body(loop)
            is_fresh = not self._code[read].form.is_cached or any(self._code[index].form.flushes for index in body)
            if {branch, read} <= body and is_fresh and self._decides(branch, loop) and self._stays(read, branch, loop):
                return not self._is_detour(branch, read)
        return False

    def _is_detour(self, branch: int, read: int) -> bool:
        """Whether its two ways meet before the next read, and leave nothing changed that a branch will test."""
        one, other = (self._straight(way) for way in self._flow.successors(branch))
        shared = set(one) & set(other)
        if not shared:
            return False
        meeting = next(index for index in one if index in shared)
        apart = one[: one.index(meeting)] + other[: other.index(meeting)]
        changed = {result_of(self._code[index]) for index in apart} - {0}
        return read not in apart and not any(self._reaches_branch(register, meeting) for register in changed)

    def _reaches_branch(self, register: int, start: int) -> bool:
        """Whether a branch can test something that derives from a register's value before a statement."""
        seen, todo = set(), [(register, start)]
        while todo:
            register, index = place = todo.pop()
            if place in seen or index == len(self._code):
                continue
            seen.add(place)
            statement = self._code[index]
            holders = {register} - {result_of(statement)}
            if _depends(statement, frozenset({register})):
                if index in self._flow.jumps:
                    return True
                holders |= {result_of(statement)} - {0}
            todo += [(holder, successor) for holder in holders for successor in self._flow.successors(index)]
        return False

    def _is_first_look(self, branch: int, read: int) -> bool:
        """Whether it stands ahead of a loop that waits with a read just like it."""
        for loop in [*self._entered(branch), *(loop for loop in self._loops if loop.holds(branch))]:
            if not loop.holds(read):
                twins = self._twins(read, loop)
                branches = [index for index in range(*loop) if index in self._flow.jumps and self._loads(index)]
                if any(self._rereads(inner, twin) for inner in branches for twin in twins):
                    return True
        return False

    def _skipped(self, branch: int) -> range:
        """The statements that run on only one of a forward branch's ways."""
        flow, end = self._flow, self._flow.targets[branch]
        if end > branch + 1 and end - 1 in flow.targets and flow.jumps[end - 1].kind == "jump":  # over an `else`
            end = max(end, flow.targets[end - 1])
        return range(branch + 1, end)

    def _decides(self, branch: int, loop: Loop) -> bool:
        """By being one of the loop's ways out, by passing over one, or by setting a register that one tests."""
        flow, body = self._flow, self._flow.body(loop)
        exits = {index for index in body if index in flow.jumps and not set(flow.successors(index)) <= body}
        exits = {index for index in exits if flow.jumps[index].kind != "return" or loop.holds(index)}
        exits |= {index for index in body if index in flow.jumps and flow.jumps[index].kind == "halt"}
        if branch in exits or any(index in exits or index == loop.end - 1 for index in self._skipped(branch)):
            return True
        tested = {register for index in exits for _, register in inputs_of(self._code[index])}
        size = -1
        while size != len(tested):
            size = len(tested)
            for index in body:
                if result_of(self._code[index]) in tested:
                    tested.update(register for _, register in inputs_of(self._code[index]))
        tested = {register for register in tested if register < REGISTERS}  # temporaries do not outlive their line
        return any(result_of(self._code[index]) in tested for index in self._skipped(branch))

    def _stays(self, read: int, branch: int, loop: Loop) -> bool:
        """Whether the bytes that it reads depend on no register that a fruitless round moves on."""
        flow, body = self._flow, self._flow.body(loop)
        on_success = self._skipped(branch) if flow.targets[branch] in body else range(0)
        moved = frozenset(result_of(self._code[index]) for index in body if index not in on_success) - {0}
        before, todo = {loop.start: moved}, [loop.start]
        while todo:
            index = todo.pop()
            statement = self._code[index]
            after = before[index] - {result_of(statement)}
            if _depends(statement, before[index]):
                after |= {result_of(statement)}
            for successor in flow.successors(index):
                is_new = successor not in before or not after <= before[successor]
                if successor in body and successor != loop.start and is_new:
                    before[successor] = before.get(successor, NOTHING) | after
                    todo.append(successor)
        on_chip = {it.name for it in self._code[read].form.operands if it.space not in (None, Space.GM)}
        source = {register for name, register in inputs_of(self._code[read]) if name not in on_chip}
        return source.isdisjoint(before.get(read, NOTHING))


def _depends(statement: Statement, registers: frozenset[int]) -> bool:
    return any(register in registers for _, register in inputs_of(statement))


def _are_alike(a: Statement, b: Statement) -> bool:
    def inputs(statement: Statement) -> list[object]:
        return [statement.operands.get(operand.name) for operand in statement.form.inputs()]

    return a.name == b.name and a.bounds == b.bounds and inputs(a) == inputs(b)
