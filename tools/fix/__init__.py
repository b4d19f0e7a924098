"""Adds the flags and barriers that a kernel lacks, and finds those that it could do without."""

from .mend import Mended, fix
from .needless import Needless, needless

__all__ = ["Mended", "Needless", "fix", "needless"]
