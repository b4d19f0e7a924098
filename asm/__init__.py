"""The assembler: from source text to `isa.Kernel`, and back."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .analysis import Analysis, Vocabulary, analyse
from .assembler import assemble, load
from .listing import format_statement, listing
from .parse import expression_parser
from .references import Definition
from .source import mask_comments

__all__ = [
    "Analysis",
    "Definition",
    "Vocabulary",
    "analyse",
    "assemble",
    "builder",
    "expression_parser",
    "format_statement",
    "listing",
    "load",
    "mask_comments",
]

if TYPE_CHECKING:
    from . import builder
else:

    def __getattr__(name: str) -> Any:
        if name == "builder":  # most runs have no use for it
            return import_module(".builder", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
