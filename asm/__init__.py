"""The assembler: from source text to `isa.Kernel`, and back."""

from .assembler import assemble, load
from .listing import format_statement, listing

__all__ = ["assemble", "format_statement", "listing", "load"]
