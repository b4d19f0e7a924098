"""The copies of a coupled core."""

from .. import copy
from .offers import Offer

M300 = Offer(copy.INSTRUCTIONS)
M200 = M300.without("copy_*_align_* set_mov_pad_val", "it has no byte-exact copies; copy whole blocks of 32 bytes")
M200 = M200.without("set_atomic_bf16", "it has no bf16")
C100 = M200
