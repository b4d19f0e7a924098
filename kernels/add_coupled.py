"""The same sum as add's."""

from .add import reference

__all__ = ["reference"]
