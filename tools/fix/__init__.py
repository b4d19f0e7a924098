"""Adds the flags and barriers that a kernel lacks, and finds those that it could do without."""

from .api import fix, needless
from .mend import Mended
from .needless import Needless

__all__ = ["Mended", "Needless", "fix", "needless"]
