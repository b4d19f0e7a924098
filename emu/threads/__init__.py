"""SIMT functions. One is a single instruction of the V pipe, which runs to its end at once and leaves a thread log."""

from ..memory.gm import Allocation, GlobalMemory, plain
from .log import READS, ROW, UNHEEDED, WARP, Line, Native, Ran, never_reached, trapped, waits_for_outside

# What a feed needs, to run threads by itself.
__all__ = [
    "READS", "ROW", "UNHEEDED", "WARP", "Allocation", "GlobalMemory", "Line", "Native", "Ran", "never_reached",
    "plain", "trapped", "waits_for_outside",
]  # fmt: skip
