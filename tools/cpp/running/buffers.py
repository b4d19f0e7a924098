"""The on-chip buffers that Ascend C's allocators hand out, under the names that the user gave them."""

from itertools import count

from ascemu.isa import Buffer, Location, Space

from ..dialect.names import buffer_names

_SPACES = dict(enumerate((Space.UB, Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB), 1))
"""By their numbers in AscendC::Hardware."""
_LIMIT = 256


class Buffers:
    """One map serves all cores for a whole launch, so it drops bytes that are handed out in two different ways."""

    def __init__(self) -> None:
        self.named: dict[str, Buffer] = {}
        self._seen: set[Buffer] = set()

    def declare(self, memory: int, address: int, size: int, slots: int, at: Location) -> None:
        if memory not in _SPACES or not size * slots:
            return
        new = Buffer("", _SPACES[memory], address, size, slots, size, at._replace(caller=None))
        if new in self._seen:
            return
        if len(self._seen) == _LIMIT:  # the memory is being carved up afresh in a loop
            self.named.clear()
            return
        if any(_overlap(new, old) for old in self._seen):
            for name in [name for name, old in self.named.items() if _overlap(new, old)]:
                del self.named[name]
        else:
            names = buffer_names(at.text) or [f"line{at.line}"]
            earlier = sum(old.location == new.location for old in self._seen)
            name = names[earlier % len(names)]
            name = next(free for n in count(1) if (free := name if n == 1 else f"{name}_{n}") not in self.named)
            self.named[name] = new._replace(name=name)
        self._seen.add(new)


def _overlap(a: Buffer, b: Buffer) -> bool:
    return a.space is b.space and a.address < b.end and b.address < a.end
