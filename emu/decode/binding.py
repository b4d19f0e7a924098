"""Binding: from a site's operand values (a `Call`) and a core's mode to an `Op`, with on-chip bounds checked.

The *mode* is the values of a core's settings, such as the vector mask. A form says which of them it reads, so an op is
reused until one of those changes.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from ascemu.isa import (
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
    Pointer,
    Register,
    Setting,
    Space,
    Statement,
    Value,
    VectorFunction,
    Work,
    chips_accepting,
    convert,
    effects,
    plural,
    signed,
)

from ..margins import Margins
from ..memory.gm import Allocation
from .bounds import check_on_chip, check_within
from .memo import Memo
from .ops import Op, accesses_of
from .sites import Site, extent_of, slot_of

CACHE_LIMIT = 50_000
"""Calls and ops that are kept. Past it they are all dropped, and made again as needed."""


Made = TypeVar("Made")


class ModeState:
    """The settings of a core. Equal ones are one object, so that they hash quickly."""

    def __init__(self, values: dict[Setting, int]) -> None:
        self.values = values


class Renewal(NamedTuple):
    """A buffer that is handed out afresh, which makes what it holds undefined."""

    space: Space
    start: int
    end: int


class Call:
    """What a core's scalar unit hands on. Cores that issue the same calls in a row can share the work on them."""

    __slots__ = ("is_unasked", "ops", "renewed", "site", "values", "variants", "width")

    def __init__(self, site: Site, values: dict[str, Any], width: int, renewed: tuple[Renewal, ...] = ()) -> None:
        self.site, self.values = site, values
        self.renewed = renewed
        """Just before it."""
        self.is_unasked = False
        """For a load: whether the feed has the value already, and does not wait for it."""
        self.width = width
        """How many late operands go with it."""
        self.ops: dict[ModeState, Op] = {}
        self.variants: dict[tuple[Setting, ...], dict[Hashable, Op]] = {}
        """Its ops again: by the settings that they read, and then by those settings' values."""


class Calls(dict[Any, Call]):
    """A site's calls, by the values of its keyed operands: a tuple, or the value itself if there is one."""

    def __init__(self, make: Callable[[Any], Call]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Call:
        call = self[key] = self._make(key)
        return call


class Decision(NamedTuple):
    """What the footprint of a data-dependent op turned out to depend on."""

    data: Hashable
    is_guessed: bool
    """Whether that data was undefined."""


class Binder:
    def __init__(
        self,
        kernel: Kernel,
        chip: Chip,
        parameters: Mapping[str, int | float],
        tensors: Mapping[str, Allocation],
        margins: Margins | None = None,
    ) -> None:
        self.kernel, self.chip, self.parameters, self.tensors = kernel, chip, parameters, tensors
        self.margins = margins
        self.flags: dict[Flag, int] = {}
        """Numbers the flags that the launch uses."""
        self.mode_after: Memo[tuple[Op, ModeState], ModeState] = Memo(self._mode_after)
        """The mode that a setter leaves."""
        self._places: dict[Hashable, int] = {}
        self._tables: list[Calls] = []
        self._runs: list[Memo[Any, Any]] = []
        self._modes: dict[Hashable, ModeState] = {}
        self._resolved: dict[tuple[Op, Decision], Op] = {}
        self._endless: dict[Statement, Fault] = {}
        """Routines that had to be stopped. That takes seconds, so they are not tried again with other arguments."""
        self._cached = 0

    def site(self, statement: Statement, kind: CoreKind, index: int) -> Site:
        place = self._places.setdefault((statement.location, statement.auto_sync), len(self._places))
        return Site(statement, self.chip.arch.cores[kind], index, place)

    def calls(self, make: Callable[[Any], Call]) -> Calls:
        """A table for one site, which is emptied when the cache is full."""
        self._tables.append(Calls(self._counted(make)))
        return self._tables[-1]

    def runs(self, make: Callable[[Any], Made]) -> Memo[Any, Made]:
        """The same for several calls in a row."""
        self._runs.append(table := Memo(self._counted(make)))
        return table

    def _counted(self, make: Callable[[Any], Made]) -> Callable[[Any], Made]:
        def counted(key: Any) -> Made:
            self._make_room()
            return make(key)

        return counted

    def known(self, value: Value) -> int | Register:
        """An operand as far as it is known at launch."""
        if isinstance(value, Register):
            return value if value.number else 0
        if not isinstance(value, Argument):
            return signed(value)
        if value.name in self.tensors:
            return self.tensors[value.name].address
        given = self.parameters.get(value.name)
        if given is None:
            given = self.chip.cores(self.chip.arch.core_counts[value.name])
        return convert(self.kernel.type_of(value), given)

    def mode(self, values: dict[Setting, int]) -> ModeState:
        return self._modes.setdefault(frozenset(values.items()), ModeState(values))

    def bind(self, call: Call, state: ModeState) -> Op:
        """The op under a mode that the call has not met yet. Mostly an earlier one serves."""
        self._make_room()
        for uses, ops in call.variants.items():
            if op := ops.get(tuple(state.values.get(setting, setting.start) for setting in uses)):
                break
        else:
            mode = Mode(state.values)
            op = self._bind(call, mode)
            call.variants.setdefault(op.uses, {})[tuple(mode.read.values())] = op
        call.ops[state] = op
        return op

    def resolve(self, op: Op, decision: Decision) -> Op:
        """The work that a data-dependent op turns out to be."""
        if (found := self._resolved.get((op, decision))) is None:
            self._make_room()
            dependent: Dependent = op.effect
            assert op.form
            effect, faults = self._checked(op.site, op.form, lambda: dependent.build(decision.data))
            # Addresses that are made up would give faults that are made up too.
            found = Op(op.site, effect, op.form, op.uses, () if decision.is_guessed else faults)
            self._resolved[op, decision] = found
        return found

    def _mode_after(self, change: tuple[Op, ModeState]) -> ModeState:
        op, state = change
        self._make_room()
        return self.mode({**state.values, **op.effect.changes})

    def _make_room(self) -> None:
        self._cached += 1
        if self._cached > CACHE_LIMIT + 4 * len(self._tables):
            self._cached = 0
            for table in self._tables:
                for call in table.values():
                    call.ops.clear()
                table.clear()
            for runs in self._runs:
                runs.clear()
            self._modes.clear()
            self._resolved.clear()
            self.mode_after.clear()

    def _bind(self, call: Call, mode: Mode) -> Op:
        site, statement = call.site, call.site.statement
        values = dict(call.values)
        for name, kind, _, _ in statement.form.operands:
            is_unsigned = isinstance(kind, Pointer | Data) or (isinstance(kind, Number) and kind.high == WORD)
            if is_unsigned and name in values:
                values[name] &= WORD
            elif self.margins and isinstance(kind, Number) and isinstance(value := values.get(name), int):
                self.margins.note_field((statement.location, name), value, kind.low, kind.high)
        form = statement.form(**values)
        at = Context(statement.instruction, statement.types, site.core, mode, lambda it: self._check(site, form, it))
        effect, faults = self._checked(site, form, lambda: self._resolve(form, at))
        has_flag = isinstance(effect, effects.SetFlag | effects.WaitFlag)
        flag = self.flags.setdefault(effect.flag, len(self.flags)) if has_flag else 0
        op = Op(site, effect, form, tuple(mode.read), faults, flag)
        op.is_unasked = call.is_unasked
        return op

    def _resolve(self, form: Form, at: Context) -> effects.Effect:
        if isinstance(effect := form.resolve(at), VectorFunction):
            from ..functions import lower  # only some chips have them

            return lower(effect, at, self.chip, self.margins)
        return effect

    def _checked(self, site: Site, form: Form, make: Callable[[], effects.Effect]) -> tuple[Any, list[Fault]]:
        """An effect and its faults. The effect is None if they make the hardware skip it."""
        if self._endless and site.statement in self._endless:
            return None, [self._endless[site.statement]]
        try:
            effect = make()
            reads, writes = ([], []) if getattr(effect, "is_rehearsal", False) else accesses_of(effect)
            for access in writes + reads:
                self._check(site, form, access)
            if isinstance(effect, Work) and effect.routine:
                for pointed in effect.routine.pointed:
                    self._check_inside(*pointed)
        except Fault as fault:
            if fault.code == "instruction-limit":
                self._endless[site.statement] = fault
            if fault.known is not None:
                fault.note = chips_accepting(self.chip.arch, site.statement, fault.known)
            return None, [fault.with_traceback(None)]
        except (OverflowError, MemoryError):
            return None, [Fault("out-of-bounds", "its operands reach far outside the memory")]
        faults = list(effect.faults) if isinstance(effect, Work) else []
        if self.kernel.has_loose_buffers:
            faults += self._overruns(site, form, writes + reads)
        return effect, faults

    def _overruns(self, site: Site, form: Form, accesses: list[Access]) -> Iterator[Fault]:
        help = "it touches what lies next in that memory; check the count against the size that was allocated"
        try:
            for access in accesses:
                self._check(site, form, access, loose_too=True)
        except Fault as fault:
            yield Fault("suspicious-operand", fault.message, fault.operand, help, statement=fault.statement)

    def _check_peer(self, access: Access, peer: int) -> None:
        owner = next(core for core in self.chip.arch.cores.values() if access.space in core.spaces)
        if peer >= (count := self.kernel.block.count(owner.kind)):
            whose = f"{owner.noun} core {peer}" if owner.per_group > 1 else f"the {owner.noun} core"
            has = "none" if not count else f"only {count}"
            message = f"{access.operand} is in the {access.space.name} of {whose}, but a block of this kernel has {has}"
            help = f"it takes a mix kernel with {plural(peer + 1, f'{owner.noun} core')} in each block"
            raise Fault("operand-range", message, access.operand, help)

    def _check(self, site: Site, form: Form, access: Access, loose_too: bool = False) -> None:
        if access.space is Space.GM:
            return
        if access.statement:
            if loose_too and access.space is Space.UB:
                self._check_inside(access, access.extent[0])
            return
        if access.peer is not None and not access.is_empty:
            self._check_peer(access, access.peer)
        bound = site.statement.bounds.get(access.operand)
        buffer = self.kernel.buffers.get(bound.name) if bound else None
        named = buffer and (buffer, getattr(form, slot_of(access.operand), None))
        operand = next((operand for operand in form.operands if operand.name == access.operand), None)
        pointer = None  # as for the blocks that VA registers name, which may lie in several buffers
        if operand and operand.space is access.space:
            pointer = getattr(form, access.operand)
            if loose_too and (extent := getattr(form, extent_of(access.operand), None)):
                check_within(access, extent)
                return
        elif operand is None or operand.space:  # an address from a register, or from a pointer's high half
            pointer = access.extent[0]
        buffers = self.kernel.buffers if loose_too or not self.kernel.has_loose_buffers else {}
        check_on_chip(access, pointer, named, buffers, self.chip)

    def _check_inside(self, access: Access, pointer: int | None, slot: int | None = None) -> None:
        """For a line of a routine."""
        bound = access.statement.bounds.get(access.operand)
        buffer = self.kernel.buffers.get(bound.name) if bound else None
        try:
            check_on_chip(access, pointer, buffer and (buffer, slot), self.kernel.buffers, self.chip)
        except Fault as fault:
            fault.statement = access.statement
            raise
