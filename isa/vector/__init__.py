"""The vector unit: a module for each family of instructions, on top of `lanes`, `repeats` and `forms`."""

from . import compact, compare, convert, elementwise, gather, moves, reduce, registers, sort, transpose

_FAMILIES = (registers, elementwise, compare, reduce, compact, convert, moves, gather, transpose, sort)
INSTRUCTIONS = tuple(instruction for family in _FAMILIES for instruction in family.INSTRUCTIONS)
PACKINGS = sort.PACKINGS
