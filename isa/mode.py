"""Special registers that steer later instructions. An instruction sees them as they stand at its dispatch."""

from collections.abc import Mapping
from dataclasses import dataclass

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
CTRL = Setting("CTRL", 1 << 48)
"""The control register without the fields in `CTRL_FIELDS`."""
CTRL_FIELDS = {COUNTER_MODE: (56, 56), ATOMIC_TYPE: (8, 6), ATOMIC_OP: (10, 9)}

ATOMIC_TYPES = (None, F32, F16, S16, S32, S8, BF16, None)
ATOMIC_OPS = ("add", "max", "min", "add")

# Bits of CTRL.
HF32, HF32_TIES_AWAY, KEEP_INFINITY, SATURATE_INTEGERS, TRUNCATE_CONVERSIONS = 46, 47, 48, 53, 59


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

    def whole_ctrl(self) -> int:
        return self[CTRL] | sum(self[setting] << low for setting, (_, low) in CTRL_FIELDS.items())


def split_ctrl(word: int) -> dict[Setting, int]:
    """The settings that a write of the whole control register makes."""
    fields = {setting: field(word, *bits) for setting, bits in CTRL_FIELDS.items()}
    return {CTRL: word - sum(fields[setting] << low for setting, (_, low) in CTRL_FIELDS.items()), **fields}
