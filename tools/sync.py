"""The released name of `tools.fix`."""

from .fix import Mended, Needless, fix, needless

__all__ = ["Mended", "Needless", "fix", "needless"]
