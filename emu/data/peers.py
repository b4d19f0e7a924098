"""Moves what a step writes into the memory of another core, its *peer*.

The writer has no memory of that kind, so the mover writes into one of its own that nothing else uses. The bytes and
their taints go on from there as soon as the step has run.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..memory.local import LocalMemory
from ..memory.windows import Window
from .stale import StaleBytes


class Home(NamedTuple):
    """Where one core's bytes are kept."""

    memory: LocalMemory
    row: int
    stale: StaleBytes


FindPeer = Callable[[int, int], Home]
"""From the writer's row and the number of its peer."""


def deliver(window: Window, memory: LocalMemory, row: int, peer: Home) -> None:
    space = window.access.space
    peer.memory.reserve(space, window.end)
    peer.stale.spare(window.access)
    for source, target in (memory.data, peer.memory.data), (memory.taints, peer.memory.taints):
        window.write(
            window.open(target[space][peer.row], 0, 1, 0), window.read(window.open(source[space][row], 0, 1, 0))
        )
    if window.read_bytes(window.open(memory.taints[space][row], 0, 1, 0)).any():
        peer.memory.version += 1
