"""Looks for the arguments on which a kernel fails.

A *subject* is a kernel with the *variables* that may be chosen, and a *point* has a value for each. `runs` tries
points. Two strategies take turns to offer them: `boundaries` guesses, and `steering` aims at the outcomes of
comparisons that no run has met. A point that fails is made smaller by `shrink`.
"""

from .api import hunt
from .search import Failure, Hunt

__all__ = ["Failure", "Hunt", "hunt"]
