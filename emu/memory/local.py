"""The on-chip memories of cores that run together, as arrays of [core, byte]: their data, and its taints."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascemu.isa import UNWRITTEN, Array, Space

_SKEW = 1088
"""Keeps the cores' rows from falling on the same sets of the host's caches."""


class LocalMemory:
    """A memory is only as large as what has been used of it, since a launch may have thousands of blocks."""

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.data: dict[Space, Array] = {}
        self.taints: dict[Space, Array] = {}
        self.views: dict[Any, Any] = {}
        """The mover's, dropped when a memory grows."""
        self.version = 0
        """Goes up whenever a defined byte becomes undefined."""

    def reserve(self, space: Space, end: int) -> None:
        old = self.data[space].shape[1] if space in self.data else 0
        if old and end <= old:
            return
        size = (1 << max(end - 1, 1023).bit_length()) + _SKEW
        data, taints = np.zeros((self.cores, size), np.uint8), np.full((self.cores, size), UNWRITTEN, np.uint8)
        if old:
            data[:, :old], taints[:, :old] = self.data[space], self.taints[space]
        self.data[space], self.taints[space] = data, taints
        self.views.clear()

    def put(self, space: Space, address: int, data: Array, taint: int = 0, rows: slice = slice(None)) -> None:
        end = address + data.shape[-1]
        self.reserve(space, end)
        self.data[space][rows, address:end], self.taints[space][rows, address:end] = data, taint
        self.version += taint > 0

    def get(self, space: Space, address: int, size: int) -> tuple[Array, Array]:
        """Views of some bytes and of their taints."""
        self.reserve(space, address + size)
        return self.data[space][:, address : address + size], self.taints[space][:, address : address + size]

    def part(self, rows: Sequence[int]) -> "LocalMemory":
        """Hand some cores' memories over to a group of their own."""
        part = LocalMemory(len(rows))
        chosen = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else list(rows)
        part.data = {space: data[chosen] for space, data in self.data.items()}
        part.taints = {space: taints[chosen] for space, taints in self.taints.items()}
        return part

    def copy(self) -> "LocalMemory":
        other = LocalMemory(self.cores)
        other.data = {space: data.copy() for space, data in self.data.items()}
        other.taints = {space: taints.copy() for space, taints in self.taints.items()}
        return other

    def used(self, space: Space, row: int) -> Array:
        """One core's bytes, as far as any core has used them."""
        used: Array = self.data[space][row] if space in self.data else np.empty(0, np.uint8)
        return used
