"""The places where one launch's cores call intrinsics, and the instructions that their records stand for."""

import struct
from collections.abc import Hashable, Mapping
from typing import Any

from ascemu.emu import Issue
from ascemu.isa import CoreKind, Diagnostic, Mark, Number, Operand, Pointer, Space, Statement

from ..sources import Place
from ..toolchain.compiler import BuildError
from ..wire import ANSWERED, AUTO_SYNC, POLL, TEXT, Message, in_gm
from .operands import NoOverload, as_declared, signature
from .resolver import Resolver

SCALAR_CYCLES = 2
"""Charged before each instruction for working out its operands, since scalar C++ runs unseen."""
_CACHE_LIMIT = 4096
_COUNTS = ("repeat", "n_burst", "nd_num")


class Site(dict[bytes, Issue]):
    """Index it with a record's bytes."""

    def __init__(self, sites: "Sites", core: CoreKind, message: Message) -> None:
        marks, cycles, count = message.words
        self.tags, mnemonic = message.data[:count], message.data[count:].decode()
        place = sites.resolvers[core].place(message.frames)
        try:
            instruction, form, types, self.sources = signature(mnemonic, self.tags)
        except NoOverload as error:
            raise BuildError([Diagnostic("compile", "error", str(error), [Mark(place.location)])]) from None
        if core not in instruction.cores:
            kinds = {CoreKind.AIC: "cube", CoreKind.AIV: "vector"}
            help = "declare the kernel __vector__, __cube__ or __mix__(1, 2), or pass --kind; in a mix kernel, "
            help += "put each core's part under ASCEND_IS_AIV and ASCEND_IS_AIC, or #ifdef __DAV_VEC__ and __DAV_CUBE__"
            text = f"{mnemonic} needs a {kinds[instruction.cores[0]]} core, but this is a {kinds[core]} core"
            raise BuildError([Diagnostic("compile", "error", text, [Mark(place.location)], help=help)])
        auto_sync = bool(marks & AUTO_SYNC) and sites.auto_sync
        key = core, message.frames, instruction, form, types, auto_sync
        made = Statement(instruction, form, types, {}, place.location, auto_sync=auto_sync)
        self.statement = sites.statements.setdefault(key, made)
        sites.places.setdefault(self.statement, place)
        self.sites, self.operands = sites, form.inputs()
        self.cycles, self.is_poll, self.is_answered = SCALAR_CYCLES + cycles, bool(marks & POLL), bool(marks & ANSWERED)
        self.words = struct.Struct(f"<{count}Q")
        self.texts = [index for index, tag in enumerate(self.tags) if tag == TEXT]
        self.ranges = [
            (index, operand.kind.low, operand.kind.high)
            for index, operand in enumerate(self.operands)
            if isinstance(operand.kind, Number)
        ]
        self.pointers = [
            argument
            for operand, (argument, _) in zip(self.operands, self.sources, strict=False)
            if isinstance(operand.kind, Pointer) and operand.kind.space is Space.GM
        ]

    def __missing__(self, record: bytes) -> Issue:
        arguments: list[Any] = [*self.words.unpack_from(record)] or [0]
        at = self.words.size
        for index in self.texts:
            arguments[index], at = record[at : at + arguments[index]].decode(errors="replace"), at + arguments[index]
        values = [convert(arguments[index]) for index, convert in self.sources]
        for index, low, high in self.ranges:
            if values[index] is not None and not low <= values[index] <= high:
                values[index] = self._fitted(self.operands[index], values[index], values)
        for index in self.pointers:
            if not in_gm(arguments[index]):
                self.sites.stray[self.statement] = arguments[index]
        if len(self) > _CACHE_LIMIT:
            self.clear()
        issue = self[record] = Issue(self.statement, tuple(values), self.cycles, self.is_poll)
        return issue

    def _fitted(self, operand: Operand, value: int, values: list[Any]) -> int:
        """C++ narrows an argument silently, and the hardware's field narrows it again."""
        assert isinstance(operand.kind, Number)
        counts = [v for o, v in zip(self.operands, values, strict=False) if o.name in _COUNTS]
        is_unused = counts in ([0], [1]) and operand.name.endswith(("repeat_stride", "_gap", "matrix_stride"))
        if is_unused:
            return value & ((1 << operand.kind.high.bit_length()) - 1)
        narrowed = as_declared(operand, value)
        if narrowed != value and operand.kind.high > 1 and operand.misfit(narrowed) is None:
            text = f"{operand.name} is {value}, which the intrinsic's prototype turns into {narrowed}"
            help = (
                f"it holds {operand.kind.low} to {operand.kind.high}; the device's compiler cuts off the rest silently"
            )
            found = Diagnostic("suspicious-operand", "warning", text, [Mark(self.statement.location)], help=help)
            self.sites.warnings.setdefault((self.statement.location, operand.name), found)
        return narrowed


class Sites:
    """Cores share statements, so that the emulator can check together those that issue the same."""

    def __init__(self, resolvers: Mapping[CoreKind, Resolver], auto_sync: bool) -> None:
        self.resolvers, self.auto_sync = resolvers, auto_sync
        self.known: dict[tuple[CoreKind, bytes], Site] = {}
        self.statements: dict[object, Statement] = {}
        self.places: dict[Statement, Place] = {}
        self.stray: dict[Statement, int] = {}
        """GM operands that pointed elsewhere."""
        self.warnings: dict[Hashable, Diagnostic] = {}

    def get(self, core: CoreKind, payload: bytes) -> Site:
        if (core, payload) not in self.known:
            self.known[core, payload] = Site(self, core, Message.of(payload))
        return self.known[core, payload]
