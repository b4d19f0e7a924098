"""Runs the assembly of a SIMT function for all its threads at once, on arrays with an entry for each thread.

Threads that stand at one statement form a *party*. The party at the lowest statement goes first, so paths that have
parted meet again as soon as they can. Warps that go round a loop with a poll in it are put off until the others have
had their turn.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import PLACE, Alu, Array, Fault, InputError, Jump, Register, Space, Statement, printf, simt

from .accesses import Accesses, Surroundings
from .log import DROPS, FENCE, IN_BLOCK, MOST_ROWS, WARP, Line, Ran, inside, never_reached, trapped, waits_for_outside
from .places import outside_slot

_MOST_STEPS = 2_000_000
"""Statements that parties may run, unless the run has an instruction limit. A `printf` counts for each thread."""
_ATOMICS_PER_STEP = 8
"""They run one thread after another, and so many take about as long as any other statement."""
_ROWS_OF_ENDLESS = 1 << 20
"""How much is checked of the log of a function that was stopped. All of it would take gigabytes."""
_IDLE_TURNS = 3
Parties = dict[int, Array]
"""For each statement, a truth for each thread."""


class _Stop(Exception):
    """The function ends the task."""


class _Step(NamedTuple):
    statement: Statement
    act: Callable[["_Step", Array], Any]
    """It takes the threads' numbers."""
    inputs: list[int | Array]
    """Registers by their numbers, and constants as arrays."""
    result: int
    function: Any


class Machine:
    def __init__(self, function: simt.Threads, around: Surroundings, ub: Array, ub_taints: Array) -> None:
        self._function, self._around, self._count = function, around, function.x * function.y * function.z
        self._accesses = Accesses(around, ub, ub_taints, self._count)
        self._values: dict[int, Array] = {}
        self._taints: dict[int, Array] = {}
        """Of the registers that may hold undefined data."""
        for value, given in function.given.items():
            if isinstance(value, Register):
                self._values[value.number] = np.full(self._count, given, np.uint64).view(np.int64)
        core, block = around.core, around.binder.kernel.block
        self._place = dict(zip(PLACE, (core.block, around.blocks, core.subblock, block.count(core.kind)), strict=True))
        self._steps = [self._prepare(statement) for statement in function.body.code]
        self._used = {it for step in self._steps for it in step.inputs if isinstance(it, int)} - {0}
        """The registers that some statement reads."""
        self._faults: dict[Statement, Fault] = {}
        self._counts: Counter[Statement] = Counter()
        self._instructions = self._turns = 0
        self._at_barriers: Parties = {}
        self._put_off: Parties = {}

    def _prepare(self, statement: Statement) -> _Step:
        inputs: list[int | Array] = []
        for operand in statement.form.inputs():
            given = statement.operands.get(operand.name, () if operand.role == "values" else operand.default)
            for value in given if isinstance(given, tuple) else (given,):
                if value is not None and not isinstance(value, str) and operand.role != "label":
                    known = self._around.binder.known(value)
                    inputs.append(known.number if isinstance(known, Register) else np.full(self._count, known))
        result, function = statement.operands.get("rd"), statement.instruction.function
        number = result.number if isinstance(result, Register) else 0
        for register in (number, *(it for it in inputs if isinstance(it, int))):
            self._values.setdefault(register, np.zeros(self._count, np.int64))
        if isinstance(function, Alu | Jump) and function.python:
            act = self._calculate if isinstance(function, Alu) else self._test
            return _Step(statement, act, inputs, number, simt.on_arrays(function.python, statement.types))
        acts = {
            simt.Maths: self._calculate, simt.Position: self._locate, simt.Fence: self._fence,
            simt.Atomic: self._access, simt.Vote: self._meet, simt.Shuffle: self._meet, simt.Reduction: self._meet,
        }  # fmt: skip
        has_address = any(operand.space for operand in statement.form.operands)
        if statement.form.flushes:
            return _Step(statement, self._drop, inputs, number, function)
        act = acts.get(type(function), self._access if has_address else self._speak)
        return _Step(statement, act, inputs, number, function)

    # Which threads run next.

    def run(self, limit: int | None) -> Ran:
        is_aborted = False
        try:
            with np.errstate(all="ignore"):
                self._run_phases(limit)
        except _Stop:
            is_aborted = True
        log, lines = self._accesses.log()
        faults = list(self._faults.values())
        ran = Ran(log, lines, self._count, self._instructions, faults, is_aborted, counts=self._counts)
        return ran._replace(log=log[:_ROWS_OF_ENDLESS].copy()) if ran.is_endless else ran

    def _run_phases(self, limit: int | None) -> None:
        parties: Parties = {0: np.ones(self._count, bool)}
        states: list[int] = []
        while parties:
            while parties:
                self._run_party(min(parties), parties, limit)
            if self._put_off:
                parties, self._put_off = self._put_off, {}
                registers = (it.tobytes() for it in self._values.values())
                states = [*states[1 - _IDLE_TURNS :], hash((self._accesses.changes, *parties, *registers))]
                if len(states) == _IDLE_TURNS and len(set(states)) == 1:
                    raise InputError(waits_for_outside(self._steps[min(parties)].statement))
            elif self._at_barriers:
                (index, party), *others = sorted(self._at_barriers.items())
                if not party.all():
                    absent = int(party.argmin())
                    other = next((self._steps[at].statement for at, there in others if there[absent]), None)
                    self._stop(never_reached(self._steps[index].statement, party.sum(), self._count, absent, other))
                parties, self._at_barriers = {index + 1: party}, {}
                self._accesses.phase += 1

    def _run_party(self, index: int, parties: Parties, limit: int | None) -> None:
        """Up to a jump, a barrier or another party."""
        party, steps = parties.pop(index), self._steps
        threads = np.flatnonzero(party)
        warps = len(self._warps_of(threads)) if len(threads) < self._count else -(-self._count // WARP)
        while index < len(steps):
            if index in parties:
                _join(parties, index, party)
                return
            step = steps[index]
            function = step.statement.instruction.function
            self._counts[step.statement] += len(threads)
            self._instructions += warps
            self._turns += 1
            if isinstance(function, simt.Rendezvous):
                _join(self._at_barriers, index, party)
                return
            if isinstance(function, Jump):
                self._check_limit(step.statement, limit)
                self._jump(index, party, threads, parties)
                return
            step.act(step, threads)
            index += 1

    def _jump(self, index: int, party: Array, threads: Array, parties: Parties) -> None:
        step, taken = self._steps[index], party
        if step.inputs:
            taken = np.zeros(self._count, bool)
            taken[threads] = step.act(step, threads)
            _join(parties, index + 1, party & ~taken)
        target = step.statement.operands["target"]
        assert isinstance(target, int)
        _join(parties, target, taken)
        if target <= index and self._accesses.has_polled:
            self._accesses.has_polled = False
            waiting = np.isin(np.arange(self._count) // WARP, self._warps_of(np.flatnonzero(taken)))
            for at in list(parties):
                others = parties.pop(at)
                _join(self._put_off, at, others & waiting)
                _join(parties, at, others & ~waiting)

    def _warps_of(self, threads: Array) -> Array:
        return np.flatnonzero(np.bincount(threads // WARP))

    def _check_limit(self, statement: Statement, limit: int | None) -> None:
        if (self._instructions > limit if limit else self._turns > _MOST_STEPS) or self._accesses.rows > MOST_ROWS:
            message = f"a SIMT function was stopped after {self._instructions:,} instructions of its warps"
            help = "look for a loop that never ends; if there is none, use more blocks or raise --instruction-limit"
            self._stop(inside(Fault("instruction-limit", message, help=help), statement))

    def _stop(self, fault: Fault) -> None:
        assert fault.statement
        self._faults[fault.statement] = fault
        raise _Stop

    # Registers.

    def _read(self, step: _Step, threads: Array) -> list[Array]:
        whole = [self._values[it] if isinstance(it, int) else it for it in step.inputs]
        return whole if len(threads) == self._count else [values[threads] for values in whole]

    def _taint(self, inputs: list[int | Array], threads: Array) -> Array | None:
        found = [self._taints[it][threads] for it in inputs if isinstance(it, int) and it in self._taints]
        taints: Array | None = np.maximum.reduce(found) if found else None
        return taints if taints is not None and taints.any() else None

    def _write(self, step: _Step, threads: Array, values: Array | int, taints: Array | None = None) -> None:
        if not step.result:
            return
        chosen = threads if len(threads) < self._count else slice(None)
        self._values[step.result][chosen] = np.asarray(values).astype(np.int64, copy=False)
        if taints is not None:
            self._taints.setdefault(step.result, np.zeros(self._count, np.uint8))[chosen] = taints
        elif step.result in self._taints:
            self._taints[step.result][chosen] = 0

    def _use(self, step: _Step, taints: Array | None, what: str) -> None:
        if taints is not None:
            self._around.uses_undefined(step.statement, int(taints.max()), what)

    # What statements do.

    def _calculate(self, step: _Step, threads: Array) -> None:
        inputs, function = self._read(step, threads), step.statement.instruction.function
        taints = self._taint(step.inputs, threads)
        if isinstance(function, simt.Maths):
            self._write(step, threads, function.value(*inputs), taints)
            return
        if function.divides and not inputs[1].all():
            fault = Fault("scalar-fault", f"thread {threads[(inputs[1] == 0).argmax()]} divides by zero")
            self._stop(inside(fault, step.statement))
        if taints is not None and len(inputs) == 3:  # a selection does not use the side that it leaves
            a, b, c = (self._taint([it], threads) for it in step.inputs)
            taints = np.maximum(_or_zero(a), np.where(inputs[0], _or_zero(b), _or_zero(c)))
        self._write(step, threads, step.function(*inputs, **self._place), taints)

    def _test(self, step: _Step, threads: Array) -> Any:
        self._use(step, self._taint(step.inputs, threads), "a branch")
        return step.function(*self._read(step, threads), **self._place)

    def _locate(self, step: _Step, threads: Array) -> None:
        self._write(step, threads, step.function.value(threads, self._function))

    def _fence(self, step: _Step, threads: Array) -> None:
        line = Line(step.statement, FENCE | IN_BLOCK * step.function.in_block, Space.GM, 0)
        self._accesses.note(line, threads, threads)

    def _drop(self, step: _Step, threads: Array) -> None:
        self._accesses.note(Line(step.statement, DROPS, Space.GM, 0), threads, threads)

    def _access(self, step: _Step, threads: Array) -> None:
        names = [operand.name for operand in step.statement.form.inputs()]
        inputs = dict(zip(names, self._read(step, threads), strict=True))
        at, taints = names.index("address"), None
        if self._taints:
            self._use(step, self._taint([step.inputs[at]], threads), "an address")
            taints = self._taint(step.inputs[:at] + step.inputs[at + 1 :], threads)
        addresses = inputs.pop("address")
        if "offset" in inputs:
            addresses = addresses + inputs.pop("offset")
        self._check_slots(step.statement, threads, addresses)
        if isinstance(step.function, simt.Atomic):
            self._turns += len(threads) // _ATOMICS_PER_STEP
        if loaded := self._accesses.perform(
            step.statement, threads, addresses, list(inputs.values()), taints, step.result in self._used
        ):
            self._write(step, threads, *loaded)

    def _check_slots(self, statement: Statement, threads: Array, addresses: Array) -> None:
        """For a slot that a register names. The log does not show that, so it is held only to the whole buffer."""
        bound, binder = statement.bounds.get("address"), self._around.binder
        if not (
            bound and bound.name in binder.kernel.buffers and isinstance(bound.slot, Register) and bound.slot.number
        ):
            return
        slots = self._values[bound.slot.number][threads]
        if fault := outside_slot(binder.kernel.buffers[bound.name], slots, addresses, statement.types[0].size):
            self._faults.setdefault(statement, inside(fault, statement))

    def _meet(self, step: _Step, threads: Array) -> None:
        def by_lane(values: Array | bool) -> Array:
            laid = np.zeros(-(-self._count // WARP) * WARP, np.asarray(values).dtype)
            laid[threads] = values
            return laid.reshape(-1, WARP)

        inputs, function, active = self._read(step, threads), step.function, by_lane(True)
        (warp, lane), taints = np.divmod(threads, WARP), self._taint(step.inputs[:1], threads)
        self._accesses.meet(np.asarray(active.any(1)))
        if isinstance(function, simt.Shuffle):
            values, operand, width = inputs
            if (wrong := (width < 1) | (width > WARP) | (width & width - 1 != 0)).any():
                message = f"width is {width[wrong.argmax()]}, but must be a power of two up to {WARP}"
                self._stop(inside(Fault("operand-range", message, "width"), step.statement))
            self._use(step, self._taint(step.inputs[1:], threads), "a shuffle")
            source = warp, function.source(lane, operand, width)
            taints = by_lane(taints)[source] if taints is not None else None
            if not active[source].all():
                absent = self._around.memory.origins.taint(step.statement)
                taints = np.where(active[source], _or_zero(taints), absent).astype(np.uint8)
            self._write(step, threads, by_lane(values)[source], taints)
            return
        if isinstance(function, simt.Vote):
            results = function.value(by_lane(inputs[0] != 0) if inputs else active, active)
        else:
            results = function.value(by_lane(inputs[0]), active, step.statement.types[0])
        self._write(step, threads, results[warp], None if taints is None else by_lane(taints).max(1)[warp])

    def _speak(self, step: _Step, threads: Array) -> None:
        """For `printf`, `assert` and `trap`."""
        form, inputs = step.statement.form, self._read(step, threads)
        text = str(step.statement.operands.get("format", getattr(form, "format", "")))
        if not form.holds_dispatch:
            self._turns += len(threads)
            for position in range(len(threads)):
                self._around.print(printf.render(text, *(int(it[position]) for it in inputs)))
        elif not inputs:
            self._stop(trapped(step.statement, threads[0], None))
        else:
            self._use(step, self._taint(step.inputs[:1], threads), "an assertion")
            if inputs[0].all():
                return
            position = int((inputs[0] == 0).argmax())
            said = printf.render(text, *(int(it[position]) for it in inputs[1:]))
            self._stop(trapped(step.statement, threads[position], said))


def _join(parties: Parties, index: int, party: Array) -> None:
    if party.any():
        parties[index] = parties[index] | party if index in parties else party


def _or_zero(taints: Array | None) -> Array:
    return np.zeros((), np.uint8) if taints is None else taints
