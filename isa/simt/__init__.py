"""The 950's threads. The vendor publishes no instructions for them, so these are our scalar ones, and some more."""

from . import atomics, function, maths, warps
from .arrays import on_arrays
from .atomics import Atomic
from .function import WARP, Fence, Position, Rendezvous, Threads
from .maths import Maths
from .warps import Reduction, Shuffle, Vote

__all__ = [
    "INSTRUCTIONS", "WARP", "Atomic", "Fence", "Maths", "Position", "Reduction", "Rendezvous", "Shuffle", "Threads",
    "Vote", "on_arrays",
]  # fmt: skip

INSTRUCTIONS = (*function.INSTRUCTIONS, *warps.INSTRUCTIONS, *atomics.INSTRUCTIONS, *maths.INSTRUCTIONS)
