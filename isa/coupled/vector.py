"""The vector unit of a coupled core."""

from .. import vector
from .offers import Offer

M300 = Offer(vector.INSTRUCTIONS, packings=vector.PACKINGS)
M200 = M300.without("vconv_*bf16*", "it has no bf16")
C100 = M200
