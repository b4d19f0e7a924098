"""The register vector unit of the 950: a module for each family, on top of `common`. `isa/lanes.py` has the steps."""

from . import arithmetic, control, loads, predicates, stores

_FAMILIES = (control, predicates, loads, stores, arithmetic)
INSTRUCTIONS = tuple(instruction for family in _FAMILIES for instruction in family.INSTRUCTIONS)
