"""The same function as softmax's."""

from .softmax import inputs, reference

__all__ = ["inputs", "reference"]
