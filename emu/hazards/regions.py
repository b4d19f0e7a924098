"""On-chip footprints, each kept once with the others that it conflicts with.

A *region* is the bytes that one pipe reads or writes through one operand, and its *rivals* are the regions that it
conflicts with. A check then compares a few numbers with a clock, however long the run and however much is in flight.
A write to another core's memory has only the writer's own such writes as rivals. The rest lie *across* from it.
"""

from collections.abc import Hashable

import numpy as np

from ascemu.isa import Access, Array, Space, common, expand, union

from ..decode.memo import Memo
from ..decode.ops import Op, S

PAGE = 1024
GRAIN = 32


class Region:
    """Bytes that one pipe reads, or writes."""

    __slots__ = ("across", "grains", "is_whole", "peer", "pipe", "rivals", "space", "spans", "writes")

    def __init__(self, space: Space, pipe: int, writes: bool, spans: Array, peer: int | None = None) -> None:
        self.space, self.pipe, self.writes, self.spans, self.peer = space, pipe, writes, spans, peer
        self.across: list[Region] = []
        """The regions that share a byte with this one when another core of the block uses them."""
        self.rivals: dict[int, list[Region]] = {}
        """By pipe: the regions that share a byte with this one, where one of the two writes."""
        # A bit for each 32 bytes settles most overlaps with one AND.
        if len(spans) == 1:
            start, end = spans[0].tolist()
            self.grains = (1 << (end - 1) // GRAIN + 1) - (1 << start // GRAIN)
            self.is_whole = not (start | end) % GRAIN
        else:
            touched = np.zeros(spans[-1, 1] // GRAIN + 1, bool)
            touched[_covered(spans, GRAIN)] = True
            self.grains = int.from_bytes(np.packbits(touched, bitorder="little").tobytes(), "little")
            self.is_whole = not (spans % GRAIN).any()

    def overlaps(self, other: "Region") -> bool:
        if not self.grains & other.grains:
            return False
        return self.is_whole or other.is_whole or len(common(self.spans, other.spans)) > 0


def _covered(spans: Array, size: int) -> Array:
    first = spans[:, 0] // size
    return expand(first, (spans[:, 1] - 1) // size + 1 - first)


def pages(spans: Array, size: int) -> list[int]:
    if len(spans) == 1:
        start, end = spans[0].tolist()
        return list(range(start // size, (end - 1) // size + 1))
    return list(dict.fromkeys(_covered(spans, size).tolist()))


class Regions:
    def __init__(self) -> None:
        self._known: dict[Hashable, Region] = {}
        self._pages: dict[tuple[Space, int | None, bool, bool, int], list[Region]] = {}
        self._on_peers: list[Region] = []
        self.of: Memo[Op, dict[Region, str]] = Memo(self._of)
        """An op's regions, writes first, each with its operand's name."""

    def _of(self, op: Op) -> dict[Region, str]:
        parts: dict[tuple[bool, Space, int | None, str], list[Access]] = {}
        for writes, accesses in ((True, op.writes), (False, op.reads)):
            for access in accesses:
                if access.space not in (Space.GM, Space.REG, Space.SPARSE) and not access.is_empty:
                    parts.setdefault((writes, access.space, access.peer, access.operand), []).append(access)
        regions = {}
        for (writes, space, peer, operand), accesses in parts.items():
            spans = union(accesses)
            key = space, peer, op.pipe, spans.tobytes()
            # Whatever conflicts with reading some bytes also conflicts with writing them.
            if key not in regions:
                region = self._known.get((writes, key)) or self._add(Region(space, op.pipe, writes, spans, peer))
                self._known[writes, key] = region
                regions[key] = region, operand
        return dict(regions.values())

    def _add(self, region: Region) -> Region:
        is_scalar = region.pipe == S
        near: dict[Region, None] = {}
        for page in pages(region.spans, PAGE):
            self._pages.setdefault((region.space, region.peer, is_scalar, region.writes, page), []).append(region)
            for scalar in (False,) if is_scalar else (False, True):  # scalar accesses keep their order
                for writes in (True, False) if region.writes else (True,):
                    near.update(dict.fromkeys(self._pages.get((region.space, region.peer, scalar, writes, page), ())))
        for other in near:
            if region.overlaps(other):
                region.rivals.setdefault(other.pipe, []).append(other)
                if other is not region:
                    other.rivals.setdefault(region.pipe, []).append(region)
        if region.peer is not None or self._on_peers:
            self._link_across(region)
        return region

    def _link_across(self, region: Region) -> None:
        others = self._on_peers
        if region.peer is not None:
            self._on_peers.append(region)
            others = [*(other for other in self._known.values() if other.peer in (None, region.peer)), region]
        for other in others:
            if other.space is region.space and region.overlaps(other):
                region.across.append(other)
                if other is not region:
                    other.across.append(region)
