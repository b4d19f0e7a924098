"""Which instruction each part of a core's mode comes from.

Most bits of CTRL have no instruction of their own, so kernels read the register, change a bit and write it back. Such
a write *passes through* the other fields: it neither sets them nor is to blame for them. The scalar code between the
two cannot be seen, so a field counts as passed through when a core that has read CTRL writes the value that it holds.
"""

from collections.abc import Mapping

from ascemu.isa import Mode, Setting, mode

from .ops import Op


class Setters(dict[Setting, Op]):
    """What last wrote each setting. One that is missing is still as the last kernel left it."""

    def __init__(self) -> None:
        self.of_bits: dict[int, Op] = {}
        """What last changed each bit of `mode.CTRL`."""
        self._has_read = False
        self._inherited: dict[Setting, int] = {}
        """The fields that the last kernel left switched on, as a read of CTRL found them."""

    def copy(self) -> "Setters":
        other = Setters()
        other.update(self)
        other.of_bits, other._has_read, other._inherited = self.of_bits.copy(), self._has_read, self._inherited.copy()
        return other

    def of(self, source: Setting | int) -> Op | None:
        """For a setting, or a bit of CTRL."""
        return self.of_bits.get(source) if isinstance(source, int) else self.get(source)

    def on_query(self, op: Op, values: Mapping[Setting, int]) -> None:
        if mode.CTRL in op.uses:
            self._has_read = True
            self._inherited |= {it: values[it] for it in mode.CTRL_FIELDS if values.get(it) and it not in self}

    def on_write_of_ctrl(self, op: Op, before: Mapping[Setting, int]) -> None:
        changes, old = op.effect.changes, Mode(before)
        self.of_bits |= dict.fromkeys(mode.bits_of(old[mode.CTRL] ^ changes[mode.CTRL]), op)
        for setting, value in changes.items():
            if value == self._inherited.get(setting) and value != old[setting]:  # a saved word is put back
                self.pop(setting, None)
            elif value != old[setting]:
                self[setting] = op
            elif not self._has_read:
                self.setdefault(setting, op)
