"""The same product as matmul's."""

from .matmul import reference

__all__ = ["reference"]
