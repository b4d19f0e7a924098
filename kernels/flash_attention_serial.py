from .flash_attention import reference

__all__ = ["reference"]
