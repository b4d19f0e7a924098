"""The cores of a launch.

A launch has some *blocks*. Each runs on one core, or in a mix kernel on the cores of one of the chip's groups. The
engine counts a core anew for every block that it runs, and gives each an *index*, block by block.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ascemu.isa import Chip, CoreKind, Kernel, Scope


class CoreId(NamedTuple):
    """One core's part in one block."""

    kind: CoreKind
    block: int
    subblock: int = 0
    mixed: bool = False

    @property
    def name(self) -> str:
        return f"block{self.block}.{self.kind}" + (str(self.subblock) if self.mixed and self.kind == "aiv" else "")


class Party(NamedTuple):
    """The cores that a cross-core signal concerns, by index."""

    name: Hashable
    """Equal for all its senders."""
    senders: Sequence[int]
    receivers: Sequence[int]


class Layout:
    def __init__(self, kernel: Kernel, blocks: int, chip: Chip) -> None:
        self.blocks, self.kinds = blocks, kernel.block
        """The kind of each core of a block."""
        self.is_mixed = len(self.kinds) > 1
        self.size = blocks * len(self.kinds)
        self.slots = min(blocks, int(chip["chip.groups"]) if self.is_mixed else chip.cores(self.kinds[0]))
        """How many blocks run at once."""

    def id(self, index: int) -> CoreId:
        block, place = divmod(index, len(self.kinds))
        kind = self.kinds[place]
        return CoreId(kind, block, place - self.kinds.index(kind), self.is_mixed)

    def block(self, block: int) -> range:
        return range(block * len(self.kinds), (block + 1) * len(self.kinds))

    def peer(self, index: int, number: int) -> int | None:
        """One of the cores of the other kind in a core's block, if it has so many."""
        kind, block, _, _ = self.id(index)
        others = [other for other, its_kind in zip(self.block(block), self.kinds, strict=True) if its_kind is not kind]
        return others[number] if number < len(others) else None

    def party(self, sender: int, scope: Scope, peer: int | None = None) -> Party | None:
        """None if the signal reaches no one."""
        kind, block, _, _ = self.id(sender)
        if scope is Scope.LAUNCH:
            alike = self._of_kind(range(self.size), kind) if self.is_mixed else range(self.size)
            return Party(kind, alike, alike)
        if not self.is_mixed:
            return None
        if peer is not None:
            receiver = self.peer(sender, peer)
            return None if receiver is None else Party((sender, receiver), [sender], [receiver])
        siblings = self._of_kind(self.block(block), kind)
        partners = [index for index in self.block(block) if index not in siblings]
        return Party((kind, block, scope), siblings, siblings if scope is Scope.SIBLINGS else partners)

    def _of_kind(self, indices: range, kind: CoreKind) -> list[int]:
        return [index for index in indices if self.kinds[index % len(self.kinds)] is kind]
