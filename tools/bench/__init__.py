"""A test bench for instruction semantics: put arrays in any memory, run a few lines, and look at what they left."""

from .after import After
from .arrays import (
    PADDING,
    Placed,
    bf16,
    empty,
    f16,
    f32,
    from_bits,
    padded,
    place,
    s4,
    s8,
    s16,
    s32,
    s64,
    u8,
    u16,
    u32,
    u64,
)
from .registers import predicate
from .runner import Bench

__all__ = [
    "PADDING", "After", "Bench", "Placed", "bf16", "empty", "f16", "f32", "from_bits", "padded", "place", "predicate",
    "s4", "s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64",
]  # fmt: skip
