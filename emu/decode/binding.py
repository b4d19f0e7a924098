"""Decode once: from a statement (`Site`), through its operand values (`Call`), to an `Op` for each mode."""

from collections.abc import Container, Hashable, Iterator, Mapping
from typing import Any

from ascemu.isa import (
    CORE_COUNTS,
    UNTIMED,
    WORD,
    Access,
    Argument,
    Chip,
    Context,
    CoreKind,
    Data,
    Dependent,
    Fault,
    Flag,
    Form,
    Kernel,
    Mode,
    Number,
    Operand,
    Pointer,
    Register,
    SetMode,
    Setting,
    Space,
    Statement,
    Value,
    convert,
    signed,
)

from ..memory.gm import Allocation
from .bounds import check_on_chip
from .ops import SET, WAIT, Op

CACHE_LIMIT = 50_000
"""Bindings that are kept. Past it they are all dropped, and made again as needed."""


class ModeState:
    """The settings of a core. Equal ones are one object, so that they hash quickly."""

    def __init__(self, values: dict[Setting, int]) -> None:
        self.values = values


class Site(dict[Any, "Call"]):
    """One statement in one launch. Index it with the values of its `keyed` operands to get a `Call`."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    __ne__ = object.__ne__

    def __init__(self, binder: "Binder", statement: Statement, core: CoreKind, index: int, streamed: bool) -> None:
        self.binder, self.statement, self.core, self.index = binder, statement, core, index
        self.place = binder.places.setdefault((statement.location, statement.auto_sync), len(binder.places))
        """Equal for the statements of one line, such as the rounds of a `.rept`."""
        self.is_timed = statement.instruction.function is not UNTIMED
        self.is_streamed = streamed
        self.tensor: Allocation | None = None
        self.fixed: dict[str, Any] = {}
        self.keyed: list[tuple[str, Register]] = []
        self.late: list[int | Register] = []
        self.gm_column = self.data_column = -1
        self.has_result = False
        self.decides: Container[int] = ()
        """For a load: the branches of loops around it that its value may decide."""
        self.feeds_poll = streamed
        """Whether it may copy a word that such a load reads."""
        for operand in statement.form.operands:
            self._sort(operand, streamed)
        for name, (bound, slot) in statement.bounds.items():
            self.tensor = binder.tensors.get(bound, self.tensor)
            if slot is not None:
                self._key(f"{name}[]", slot)
        self.width = len(self.late)
        is_store = self.gm_column >= 0 and self.data_column >= 0
        self.stores_gm = is_store or any(o.name == "dst" and o.is_late for o in statement.form.operands)
        self.lateness = [operand.is_late for operand in statement.form.operands if operand.kind[0] != "result"]

    def __bool__(self) -> bool:
        return True

    def _sort(self, operand: Operand, streamed: bool) -> None:
        given = self.statement.operands.get(operand.name)
        if operand.kind[0] == "result":
            self.has_result = True
        elif operand.is_late:
            if isinstance(operand.kind, Pointer):
                self.gm_column = len(self.late)
            elif isinstance(operand.kind, Data):
                self.data_column = len(self.late)
            if given is None:
                given = () if operand.kind[0] == "values" else operand.default or 0
            assert not isinstance(given, str)
            self.late += [self.binder.known(value) for value in (given if isinstance(given, tuple) else (given,))]
            self.fixed[operand.name] = 0
        elif streamed:
            self.keyed.append((operand.name, Register(0)))
        elif isinstance(given, str):
            self.fixed[operand.name] = given
        elif given is not None and not isinstance(given, tuple):
            self._key(operand.name, given)

    def _key(self, name: str, value: Value) -> None:
        known = self.binder.known(value)
        if isinstance(known, Register):
            self.keyed.append((name, known))
        else:
            self.fixed[name] = known

    def __missing__(self, key: Any) -> "Call":
        self.binder.make_room()
        values = key if isinstance(key, tuple) else (key,)
        values = values if self.is_streamed else tuple(map(signed, values))
        call = self[key] = Call(self, self.fixed | {name: v for (name, _), v in zip(self.keyed, values, strict=True)})
        return call


class Call:
    """What a core's scalar unit hands on. Cores that issue the same calls in a row can share the work on them."""

    __slots__ = ("_variants", "ops", "site", "values")

    def __init__(self, site: Site, values: dict[str, Any]) -> None:
        self.site, self.values = site, values
        self.ops: dict[ModeState, Op] = {}
        self._variants: dict[tuple[Setting, ...], dict[Hashable, Op]] = {}

    def bind(self, state: ModeState) -> Op:
        """The op under a mode that this call has not met yet. Mostly an earlier one serves."""
        self.site.binder.make_room()
        for uses, ops in self._variants.items():
            if op := ops.get(tuple(state.values.get(setting, setting.start) for setting in uses)):
                break
        else:
            mode = Mode(state.values)
            op = self.site.binder.bind(self, mode)
            op.uses = tuple(mode.read)
            self._variants.setdefault(op.uses, {})[tuple(mode.read.values())] = op
        self.ops[state] = op
        return op


class Binder:
    def __init__(
        self, kernel: Kernel, chip: Chip, parameters: Mapping[str, int | float], tensors: Mapping[str, Allocation]
    ) -> None:
        self.kernel, self.chip, self.parameters, self.tensors = kernel, chip, parameters, tensors
        self.places: dict[Hashable, int] = {}
        self.flags: dict[Flag, int] = {}
        self._sites: list[Site] = []
        self._modes: dict[Hashable, ModeState] = {}
        self._cached = 0

    def site(self, statement: Statement, core: CoreKind, index: int, streamed: bool = False) -> Site:
        self._sites.append(Site(self, statement, core, index, streamed))
        return self._sites[-1]

    def known(self, value: Value) -> int | Register:
        """An operand as far as it is known at launch."""
        if isinstance(value, Register):
            return value if value.number else 0
        if not isinstance(value, Argument):
            return signed(value)
        if value.name in self.tensors:
            return self.tensors[value.name].address
        given = self.parameters.get(value.name)
        return convert(self.kernel.type_of(value), self.chip.cores(CORE_COUNTS[value.name]) if given is None else given)

    def mode(self, values: dict[Setting, int]) -> ModeState:
        return self._modes.setdefault(frozenset(values.items()), ModeState(values))

    def after(self, op: Op, state: ModeState) -> ModeState:
        """The mode that a setter leaves."""
        self.make_room()
        effect: SetMode = op.effect
        following = op.next_mode[state] = self.mode({**state.values, **effect.changes})
        return following

    def make_room(self) -> None:
        self._cached += 1
        if self._cached > CACHE_LIMIT + 3 * len(self._sites):
            self._cached = 0
            self._modes.clear()
            for site in self._sites:
                for call in site.values():
                    for op in call.ops.values():
                        op.next_mode.clear()
                        op.resolved.clear()
                    call.ops.clear()
                site.clear()

    def bind(self, call: Call, mode: Mode) -> Op:
        statement = call.site.statement
        values = dict(call.values)
        for name, kind, _, _ in statement.form.operands:
            if name in values and (
                isinstance(kind, Pointer | Data) or (isinstance(kind, Number) and kind.high == WORD)
            ):
                values[name] &= WORD
        form = statement.form(**values)
        at = Context(
            statement.instruction,
            statement.types,
            self.chip.arch.cores[call.site.core],
            mode,
            lambda a: self._check(call.site, form, a),
        )
        return self._finish(call.site, form, lambda: form.resolve(at))

    def resolve(self, op: Op, decision: tuple[Hashable, bool]) -> Op:
        """The work that a data-dependent op turns out to be."""
        if (found := op.resolved.get(decision)) is None:
            self.make_room()
            effect: Dependent = op.effect
            assert op.form
            found = op.resolved[decision] = self._finish(op.site, op.form, lambda: effect.build(decision[0]))
            found.uses = op.uses
            if decision[1]:  # its addresses are made up, and so would its faults be
                found.faults = []
        return found

    def _finish(self, site: Site, form: Form, make: Any) -> Op:
        try:
            op = Op(site, make(), form)
            for access in op.writes + op.reads:
                self._check(site, form, access)
            if self.kernel.has_loose_buffers:
                op.faults += self._overruns(op, form)
        except Fault as fault:
            return skipped(site, form, fault)
        except (OverflowError, MemoryError):
            return skipped(site, form, Fault("out-of-bounds", "its operands reach far outside the memory"))
        if op.kind in (SET, WAIT):
            op.flag = self.flags.setdefault(op.effect.flag, len(self.flags))
        op.is_plain = not (op.faults or op.in_gm or op.is_dependent or op.is_deferred or op.unit_flag)
        return op

    def _overruns(self, op: Op, form: Form) -> Iterator[Fault]:
        help = "it touches what lies next in that memory; check the count against the size that was allocated"
        try:
            for access in op.writes + op.reads:
                self._check(op.site, form, access, loose_too=True)
        except Fault as fault:
            yield Fault("suspicious-operand", fault.message, fault.operand, help)

    def _check(self, site: Site, form: Form, access: Access, loose_too: bool = False) -> None:
        if access.space is Space.GM:
            return
        bound = site.statement.bounds.get(access.operand)
        buffer = self.kernel.buffers.get(bound.name) if bound else None
        named = buffer and (buffer, getattr(form, f"{access.operand}[]", None))
        kind = next((operand.kind for operand in form.operands if operand.name == access.operand), None)
        pointer = None  # as for the blocks that VA registers name, which may lie in several buffers
        if kind and kind[0] is access.space:
            pointer = getattr(form, access.operand)
        elif kind is None or isinstance(kind, Pointer):  # an address from a register, or from a pointer's high half
            pointer = access.extent[0]
        buffers = self.kernel.buffers if loose_too or not self.kernel.has_loose_buffers else {}
        check_on_chip(access, pointer, named, buffers, self.chip)


def skipped(site: Site, form: Form | None, fault: Fault | None = None) -> Op:
    """An op that only takes its cycle of dispatch."""
    op = Op(site, None, form)
    op.faults = [fault.with_traceback(None)] if fault else []
    return op
