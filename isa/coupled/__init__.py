"""The instructions of the chips whose cube and vector units share one core, as differences from A2's.

Each module gives one family's `Offer` for each of three generations, under the vendor's names for them: `C100` is the
910A, `M200` the 310P and `M300` the 310B.
"""

from . import control, copies, cube, vector
from .offers import Offer

__all__ = ["Offer", "control", "copies", "cube", "vector"]
