"""Vector functions from C++: the sites of their instructions, and the traces that runtime/registers.cpp makes."""

import struct
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from ascemu.emu import Issued, Trace, rehearsed
from ascemu.isa import (
    S4,
    Chip,
    Choice,
    CoreKind,
    DType,
    Form,
    Instruction,
    LaneForm,
    Location,
    Operand,
    Pointer,
    Reg,
    Statement,
    Types,
    lanes,
    signed,
)

from ..dialect.functions import choices
from ..sources import Place
from ..wire import ORIGIN_SHIFT, POINTER, TYPES, UB_WINDOW, Message, Tag
from .operands import Convert, NoOverload, as_declared, converter, refusal, signature, wrong_types
from .resolver import Resolver

_MOST_OPERANDS = 16
_FILES: dict[int, str] = {Tag.PREDICATE: "p", Tag.UNALIGNED: "u", Tag.ADDRESS: "a"}
_VALUE_BITS = 32
"""Of a register's word. The rest names its variable."""
_WORDS_KEPT = 1024
"""For each argument of a site. Most come again in the next pass of a loop, or in the next trace."""


class _Argument(NamedTuple):
    position: int
    operand: Operand
    value: Convert
    """From its word in a trace."""


class _Site(NamedTuple):
    statement: Statement
    arguments: int
    fixed: dict[str, int]
    """Choices and defaults."""
    numbers: list[_Argument]
    registers: list[tuple[int, str, Reg]]


class VectorFunctions:
    """Numbers hold for the whole launch, so that cores which do the same send the same."""

    def __init__(self, chip: Chip, resolvers: Mapping[CoreKind, Resolver], places: dict[Statement, Place]) -> None:
        self._chip, self._arch, self._resolvers, self._places = chip, chip.arch, resolvers, places
        self._sites: list[_Site] = []
        self._plans: dict[bytes, bytes] = {}
        self._numbers: dict[bytes, int] = {}
        self.traces: list[Trace] = []

    def plan(self, kind: CoreKind, payload: bytes) -> bytes:
        """The answer to a `Record.LANE_SITE`."""
        if payload not in self._plans:
            message = Message.of(payload)
            (count,), place = message.words, self._resolvers[kind].place(message.frames)
            instruction = self._arch.instructions[message.data[8 * count :].decode()]
            try:
                site = self._site(instruction, struct.unpack_from(f"<{count}Q", message.data), place.location)
            except NoOverload as error:
                raise refusal(place.location, str(error)) from None
            self._places[site.statement] = place
            self._plans[payload] = _plan(len(self._sites), site)
            self._sites.append(site)
        return self._plans[payload]

    def number(self, words: bytes) -> int:
        """The answer to a `Record.LANE_TRACE`."""
        if words not in self._numbers:
            self._numbers[words] = len(self.traces)
            self.traces.append(self._trace(words))
        return self._numbers[words]

    def ub_after(self, words: bytes, ub: bytes) -> bytes:
        """After the start of a function."""
        return rehearsed(self._trace(words), self._chip, ub).tobytes()

    def _site(self, instruction: Instruction, described: Sequence[int], at: Location) -> _Site:
        tags = [word & 0xFF for word in described]
        chosen = {
            position: (choices(self._arch)[word >> 40], word >> 8 & 0xFFFF_FFFF)
            for position, word in enumerate(described)
            if word & 0xFF == Tag.CHOICE
        }
        if issubclass(instruction.forms[0], LaneForm):
            form, operands = _match(instruction, tags, {position: it[0] for position, it in chosen.items()})
            types = _suffix(instruction, form, operands, tags)
        else:
            _, form, types, _ = signature(instruction, tags)
            operands = list(form.inputs()[: len(tags)])
        fixed = {it.name: it.default for it in form.inputs() if it not in operands and isinstance(it.default, int)}
        site = _Site(Statement(instruction, form, types, {}, at), len(tags), fixed, [], [])
        for position, (operand, tag) in enumerate(zip(operands, tags, strict=True)):
            kind = operand.kind
            if isinstance(kind, Choice):
                fixed[operand.name] = value = chosen[position][1]
                if value not in kind.members.values():
                    raise NoOverload(f"{instruction.mnemonic} has no {operand.name} with the number {value}")
            elif isinstance(kind, Reg) and kind.file != "a":
                site.registers.append((position, operand.name, kind))
            elif isinstance(kind, Reg) and kind.role == "out":
                reason = "counts the passes of hardware loops, which C++ does not show; use CreateAddrReg"
                raise NoOverload(f"{instruction.mnemonic} {reason}")
            else:
                convert = _address if isinstance(kind, Pointer) else converter(operand, tag, types)
                fitted = lru_cache(_WORDS_KEPT)(partial(_fitted, site.statement, operand, convert))
                site.numbers.append(_Argument(position, operand, fitted))
        return site

    def _trace(self, words: bytes) -> Trace:
        return Trace(list(self._issued(memoryview(words).cast("Q").tolist())))

    def _issued(self, words: list[int]) -> Iterator[Issued]:
        at = count = 0
        while at < len(words):
            site, count = self._sites[words[at]], count + 1
            given, at = words[at + 1 : at + 1 + site.arguments], at + 1 + site.arguments
            numbers = {**site.fixed}
            for position, operand, value in site.numbers:
                numbers[operand.name] = value(given[position])
            reads: dict[str, Hashable] = {}
            writes: dict[str, Hashable] = {}
            variable = None
            for position, name, kind in site.registers:
                if variable is None and kind.file in ("v", "p"):
                    variable = given[position] >> _VALUE_BITS
                if kind.role != "out":
                    reads[name] = given[position] % (1 << _VALUE_BITS)
                if kind.role != "in":
                    writes[name] = count * _MOST_OPERANDS + position
            yield Issued(site.statement, numbers, reads, writes, variable)


def _address(pointer: int) -> int:
    """One that points outside UB gives an address outside it."""
    address = pointer % (1 << ORIGIN_SHIFT)
    return address - UB_WINDOW if address >> 32 else address


def _fitted(statement: Statement, operand: Operand, convert: Convert, word: int) -> int:
    value: int = convert(word)
    if operand.misfit(value) and (reason := operand.misfit(value := as_declared(operand, value))):
        raise refusal(statement.location, reason)
    return value


def _element(tag: int) -> DType | None:
    element = tag & ~(POINTER | Tag.VECTOR)
    return S4 if element == Tag.S4 else TYPES.get(element)


def _file(tag: int) -> str | None:
    return "v" if tag & Tag.VECTOR else _FILES.get(tag)


def _match(
    instruction: Instruction, tags: Sequence[int], chosen: Mapping[int, Choice]
) -> tuple[type[Form], list[Operand]]:
    kinds = [chosen.get(position) or _file(tag) for position, tag in enumerate(tags)]
    if not (found := lanes.match_lanes(instruction, kinds)):
        forms = " or ".join(f"({', '.join(it.name for it in form.operands)})" for form in instruction.forms)
        nouns = {"v": "vector", "p": "predicate", "a": "address register", "u": "unaligned register", None: "value"}
        given = ", ".join(kind.name if isinstance(kind, Choice) else nouns[kind] for kind in kinds)
        raise NoOverload(f"{instruction.mnemonic} takes {forms}, but has ({given})")
    form, names = found
    operands = {operand.name: operand for operand in form.operands}
    return form, [operands[name] for name in names]


def _suffix(instruction: Instruction, form: type[Form], operands: Sequence[Operand], tags: Sequence[int]) -> Types:
    assert issubclass(form, LaneForm)
    by_name = {operand.name: _element(tag) for operand, tag in zip(operands, tags, strict=True)}
    deciding = tuple(dtype for name in form.typed_by if (dtype := by_name.get(name)))
    vectors = tuple(dtype for tag in tags if tag & Tag.VECTOR and (dtype := _element(tag)))
    known = deciding or vectors
    longest = max(map(len, instruction.types))
    for count in range(len(known), -1, -1):
        # A short suffix stands for a pair of equal types.
        if 0 < count < min(longest, len(known)) and known[count] is not known[count - 1]:
            continue
        if known[:count] in instruction.types:
            return known[:count]
        if alias := instruction.aliases.get(".".join(map(str, known[:count]))):
            return alias
    raise wrong_types(instruction, "operands", known)


def _plan(number: int, site: _Site) -> bytes:
    """As runtime/registers.cpp declares it."""
    statement, form = site.statement, site.statement.form
    outputs = sum(1 << position for position, _, kind in site.registers if kind.role != "in")
    is_fence = not (site.registers or site.numbers)
    if not (issubclass(form, LaneForm) and site.fixed.get("post")):
        return struct.pack("<8q", number, outputs, is_fence, 0, 0, 0, 0, 0)
    counted = {it.operand.name: it.position + 1 for it in site.numbers}
    operand, by, unit, mask, fixed, divided = form.advance(statement.instruction)
    size = lanes.element_size(statement.types)
    unit, fixed = unit or size, fixed + divided // size
    return struct.pack("<8q", number, outputs, False, counted[operand], counted.get(by, 0), unit, signed(mask), fixed)
