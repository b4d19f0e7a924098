"""From an intrinsic's C++ arguments to an instruction's form, suffix and operand values."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ascemu.isa import (
    F32,
    WORD,
    Architecture,
    ConfigWord,
    Data,
    Diagnostic,
    DType,
    Form,
    Instruction,
    LaneForm,
    Location,
    Mark,
    Number,
    Operand,
    Pointer,
    Space,
    Types,
    chips_that,
    chips_with,
    signed,
)

from ..sources import LIBRARY, Place
from ..toolchain.compiler import BuildError
from ..wire import DOUBLE, GM_WINDOW, POINTER, TEXT, TYPES, in_gm

Convert = Callable[[Any], Any]
_STRAY = 1 << 32
"""A device address that no allocation has, for a GM operand that points at something else."""
_TENSOR_API = ("ascendc/", f"{LIBRARY}/")
"""The headers for which `Architecture.tensor_calls_use_library` speaks."""


class NoOverload(Exception):
    """The vendor's compiler would have refused the call."""

    def __init__(self, message: str, having: str = "") -> None:
        """`having` names the chips on which it would not."""
        super().__init__(message)
        self.having = having


def refusal(at: Location, message: str, help: str = "") -> BuildError:
    return BuildError([Diagnostic("compile", "error", message, [Mark(at)], help=help)])


class Source(NamedTuple):
    """Where an operand's value comes from."""

    argument: int | None
    """None if it is left out."""
    convert: Convert

    def value(self, arguments: Sequence[Any]) -> Any:
        return self.convert(None if self.argument is None else arguments[self.argument])


class Signature(NamedTuple):
    instruction: Instruction
    form: type[Form]
    types: Types
    sources: tuple[Source, ...]
    """For each operand but the result."""


def instruction_for(arch: Architecture, mnemonic: str, tags: Sequence[int], place: Place) -> Instruction:
    offered = arch.instructions
    is_tensor_call = arch.tensor_calls_use_library and place.caller.startswith(_TENSOR_API)
    if mnemonic in arch.library and (is_tensor_call or place.is_high_level):
        offered = arch.library
    if mnemonic not in offered:
        reason = arch.refusals.get(mnemonic, "it has no such instruction")
        raise NoOverload(f"{mnemonic} is not available on {arch.title}: {reason}", chips_with(mnemonic))
    _check_types(arch, tags)
    if len(tags) == 1 and tags[0] in TYPES:  # overloaded on its only value
        return offered.get(f"{mnemonic}.{TYPES[tags[0]]}", offered[mnemonic])
    return offered[mnemonic]


def _check_types(arch: Architecture, tags: Sequence[int]) -> None:
    """Our headers declare A2's types on every chip, since portable code names them where it never runs."""
    known = (arch.described_by or arch).types
    for name in (str(TYPES.get(tag & ~POINTER)) for tag in tags):
        if name in known and name not in arch.types:
            raise NoOverload(f"{arch.title} has no {name}", _chips_with_type(name))


def _chips_with_type(name: str) -> str:
    return chips_that(lambda other: name in other.types)


def signature_on(arch: Architecture, mnemonic: str, tags: Sequence[int], place: Place) -> Signature:
    """A refusal names the chips that would take the call."""
    instruction = instruction_for(arch, mnemonic, tags, place)
    try:
        return signature(instruction, tags)
    except NoOverload as error:
        raise NoOverload(str(error), chips_that(partial(_takes, mnemonic, tags, place))) from None


def skipped(arch: Architecture) -> Signature:
    """What stands in for a refused call: a hint, which does nothing."""
    hint = arch.instructions["preload"]
    return Signature(hint, hint.forms[0], (), tuple(Source(None, lambda _: 0) for _ in hint.forms[0].inputs()))


def _takes(mnemonic: str, tags: Sequence[int], place: Place, arch: Architecture) -> bool:
    try:
        instruction = instruction_for(arch, mnemonic, tags, place)
        return not issubclass(instruction.forms[0], LaneForm) and bool(signature(instruction, tags))
    except NoOverload:
        return False


def signature(instruction: Instruction, tags: Sequence[int]) -> Signature:
    mnemonic = instruction.mnemonic
    form = instruction.form_for(len(tags))
    operands = form.inputs()
    word = _config_word(form, len(tags))
    packed = list(word.fields)
    spelled = [operand for operand in operands if operand.name not in packed[1:]]
    is_open = bool(operands) and operands[-1].role == "values"
    if len(tags) > len(spelled) or any(operand.required for operand in spelled[len(tags) :]):
        raise NoOverload(f"{mnemonic} takes ({', '.join(o.name for o in operands)}), but has {len(tags)} arguments")
    given = {operand.name: index for index, operand in enumerate(spelled[: len(tags)])}
    types = _suffix(instruction, form, [(o, tags[given[o.name]]) for o in spelled[: len(tags)]])

    def source(operand: Operand) -> Source:
        if operand.name in packed:
            return Source(given[packed[0]], partial(word.unpack, operand.name))
        if operand.name not in given:
            return Source(None, lambda _: operand.default)
        return Source(given[operand.name], converter(operand, tags[given[operand.name]], types))

    return Signature(instruction, form, types, tuple(map(source, operands[: len(operands) - is_open])))


def _config_word(form: type[Form], count: int) -> ConfigWord:
    """C++ has no default arguments here, so a list that stops short of the strides has them packed."""
    names = [operand.name for operand in form.inputs()]
    for word in form.config_words:
        first = names.index(next(iter(word.fields)))
        if first < count <= len(names) - len(word.fields) + 1:
            return word
    return ConfigWord({})


def _suffix(instruction: Instruction, form: type[Form], given: list[tuple[Operand, int]]) -> Types:
    allowed = instruction.types
    if allowed == ((),):
        return ()
    values = [TYPES[tag] for operand, tag in given if isinstance(operand.kind, Data) and tag in TYPES]
    if len(values) == 1 and values[0] in form.typed_by_value:
        return tuple(values)
    pointed = [TYPES.get(tag & ~POINTER) for o, tag in given if isinstance(o.kind, Pointer) and tag & POINTER]
    known = [dtype for dtype in pointed if dtype]
    pair = tuple(known[:2])
    if max(map(len, allowed)) == 3 and len(set(known[1:3])) == 2:  # the factors of a product differ
        pair = tuple(known[:3])
    if pair in allowed:
        return pair
    if alias := instruction.aliases.get(".".join(map(str, pair))):
        return alias
    # Pointers to bits, offsets and indices do not count. Two kinds of data do not mix.
    mixed = len(set(pair)) > 1 and (all(dtype.is_float for dtype in pair) or max(map(len, allowed)) > 1)
    if not mixed:
        for dtype in known or values:
            if (dtype,) in allowed:
                return (dtype,)
    if () in allowed:
        return ()
    raise wrong_types(instruction, "pointers", known)


def wrong_types(instruction: Instruction, what: str, known: Sequence[DType]) -> NoOverload:
    offered = ", ".join(" from ".join(map(str, types)) for types in instruction.types)
    found = " and ".join(dict.fromkeys(map(str, known))) or "no element type"
    return NoOverload(f"{instruction.mnemonic} works on {offered}, but its {what} have {found}")


def _number(tag: int) -> Convert:
    """From an argument's bits to its value."""
    if tag == DOUBLE:
        return lambda bits: struct.unpack("<d", bits.to_bytes(8, "little"))[0]
    return TYPES[tag].decode if tag in TYPES else int


def _whole(value: int | float) -> int:
    return int(value) if math.isfinite(value) else 0


def converter(operand: Operand, tag: int, types: Types) -> Convert:
    kind, number = operand.kind, _number(tag)
    if tag == TEXT:
        return str
    if isinstance(kind, Pointer):
        if kind.space is Space.GM:
            return lambda pointer: pointer - GM_WINDOW if in_gm(pointer) else _STRAY
        return (lambda pointer: pointer) if kind.packed else (lambda pointer: pointer & 0xFFFF_FFFF)
    if isinstance(kind, Data):
        dtype: DType = kind.dtype or (types[-1] if types else F32)
        if TYPES.get(tag) is dtype:
            return lambda bits: bits & ((1 << dtype.bits) - 1)
        return lambda bits: dtype.encode(number(bits) if dtype.is_float else _whole(number(bits)))
    if isinstance(kind, Number) and kind.high >= 1 << 63:
        return lambda bits: _whole(number(bits)) & WORD
    return lambda bits: _whole(number(bits))


def as_declared(operand: Operand, value: int) -> int:
    """What becomes of a value in the C type that the vendor's prototype gives the operand."""
    kind = operand.kind
    if not isinstance(kind, Number):
        return value
    if (kind.low, kind.high) == (0, 1):
        return int(value != 0)
    width = next(width for width in (8, 16, 32, 64) if kind.high < 1 << width)
    return signed(value, width) if kind.low < 0 else value & ((1 << width) - 1)
