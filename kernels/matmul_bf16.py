from .matmul import reference

__all__ = ["reference"]
