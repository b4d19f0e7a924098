"""The register vector unit of the 950: a module for each family, on top of `common`. `isa/lanes.py` has the steps."""

from . import (
    addresses,
    arithmetic,
    compare,
    control,
    convert,
    fused,
    indexed,
    loads,
    predicate_moves,
    predicates,
    reduce,
    shuffle,
    squeeze,
    stores,
    unaligned,
)

_FAMILIES = (
    control,
    predicates,
    predicate_moves,
    addresses,
    loads,
    stores,
    unaligned,
    indexed,
    squeeze,
    arithmetic,
    fused,
    compare,
    convert,
    reduce,
    shuffle,
)
INSTRUCTIONS = tuple(instruction for family in _FAMILIES for instruction in family.INSTRUCTIONS)
