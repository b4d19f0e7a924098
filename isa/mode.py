"""Special registers that steer later instructions. An instruction sees them as they stand at its dispatch."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .dtypes import BF16, F16, F32, S8, S16, S32, field


@dataclass(frozen=True, eq=False)
class Setting:
    """One such register, or a field of one that instructions set by itself."""

    name: str
    start: int | None = 0
    """Its value when a core starts; None when the chip leaves whatever the last kernel wrote."""


MASK = Setting("the vector mask", (1 << 128) - 1)
COUNTER_MODE = Setting("the mask mode")
ATOMIC_TYPE = Setting("the atomic type")
ATOMIC_OP = Setting("the atomic operation")
CTRL_AT_REST = 1 << 48
CTRL = Setting("CTRL", CTRL_AT_REST)
"""The control register without the fields in `CTRL_FIELDS`."""
CTRL_OF_950 = Setting("CTRL[60] and CTRL[3]", 1 << 60 | 1 << 3)
"""Bits that start set there, and so are kept apart."""
CTRL_FIELDS = {COUNTER_MODE: (56, 56), ATOMIC_TYPE: (8, 6), ATOMIC_OP: (10, 9)}

ATOMIC_TYPES = (None, F32, F16, S16, S32, S8, BF16, None)
ATOMIC_OPS = ("add", "max", "min", "add")

# Bits of CTRL.
HF32, HF32_TIES_AWAY, KEEP_INFINITY, SATURATE_INTEGERS, TRUNCATE_CONVERSIONS = 46, 47, 48, 53, 59
MAD_DIRECTION = 51
KEEP_NAN = 50
"""On the 950, it lets an fp8 result that saturates still be NaN."""
OVERRULE = 60
"""On the 950, bits 48 and 59 count only while it is set."""

CURES = {MASK: "set_vector_mask", COUNTER_MODE: "set_mask_norm", ATOMIC_TYPE: "set_atomic_none"}
"""The settings that a kernel cannot take on trust, each with the instruction that puts it in order."""
CAUSES = {MASK: "set_vector_mask", COUNTER_MODE: "set_mask_count", ATOMIC_TYPE: "set_atomic_f32"}
"""For each of those, an instruction that upsets it. A chip without that one has no such state to inherit."""
DIRTY = {MASK: (1 << 128) // 3, ATOMIC_TYPE: ATOMIC_TYPES.index(F16)}
"""What a careless kernel might leave: every other lane off, and atomics on."""
_CHANGED_BITS = {
    HF32: "HF32 on",
    HF32_TIES_AWAY: "HF32 rounding ties away from zero",
    KEEP_INFINITY: "f16 and bf16 results saturating",
    MAD_DIRECTION: "the direction of mad changed",
    SATURATE_INTEGERS: "integer arithmetic saturating",
    TRUNCATE_CONVERSIONS: "conversions to integers not saturating",
}


class Leftover(NamedTuple):
    """State that is not at rest, and would change what the next kernel does."""

    state: str
    """As it follows "the kernel ends with"."""
    cure: str
    """For `Editor.name`."""
    sources: tuple[Setting | int, ...]
    """The settings, or the bit of CTRL, that make it up. The first one switches it on."""


def restoring(bit: int) -> str:
    """The cure for one bit of CTRL, which has no instruction of its own."""
    return f"a set_ctrl that {'sets' if CTRL_AT_REST >> bit & 1 else 'clears'} bit {bit}"


def bits_of(word: int) -> list[int]:
    return [bit for bit in range(word.bit_length()) if word >> bit & 1]


def leftovers(values: Mapping[Setting, int]) -> Iterator[Leftover]:
    """Registers that every user sets first do not count: the mask's value, scales, pads, the atomic operation and
    the scalar atomic configuration. The vendor's own code leaves them set."""
    if values.get(ATOMIC_TYPE):
        yield Leftover("atomics on", CURES[ATOMIC_TYPE], (ATOMIC_TYPE, ATOMIC_OP))
    if values.get(COUNTER_MODE):
        yield Leftover("the mask in counter mode", CURES[COUNTER_MODE], (COUNTER_MODE,))
    for bit in bits_of(values.get(CTRL, CTRL_AT_REST) ^ CTRL_AT_REST):
        yield Leftover(_CHANGED_BITS.get(bit, f"CTRL[{bit}] set"), restoring(bit), (bit,))


class Mode:
    """The settings at one dispatch. It notes which are read, so that a binding is reused while those stay the same."""

    def __init__(self, values: Mapping[Setting, int] | None = None) -> None:
        self._values = values or {}
        self.read: dict[Setting, int | None] = {}

    def get(self, setting: Setting) -> int | None:
        """The value, or None if it is undefined."""
        value = self.read[setting] = self._values.get(setting, setting.start)
        return value

    def __getitem__(self, setting: Setting) -> int:
        return self.get(setting) or 0

    def ctrl_bit(self, bit: int) -> bool:
        return bool(self[CTRL] >> bit & 1)

    def saturates(self, bit: int, is_asked: bool = False) -> bool:
        """By `KEEP_INFINITY` or `TRUNCATE_CONVERSIONS`, unless the 950 leaves it to what the instruction asks for."""
        return not self.ctrl_bit(bit) if self[CTRL_OF_950] >> OVERRULE & 1 else is_asked

    def whole_ctrl(self, apart: Iterable[Setting] = ()) -> int:
        """`apart` is as in `Architecture.ctrl_apart`."""
        fields = sum(self[setting] << low for setting, (_, low) in CTRL_FIELDS.items())
        return self[CTRL] | fields | sum(self[setting] for setting in apart)


def split_ctrl(word: int) -> dict[Setting, int]:
    """The settings that a write of the whole control register makes."""
    fields = {setting: field(word, *bits) for setting, bits in CTRL_FIELDS.items()}
    return {CTRL: word - sum(fields[setting] << low for setting, (_, low) in CTRL_FIELDS.items()), **fields}
