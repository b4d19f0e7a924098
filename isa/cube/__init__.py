"""The cube unit and the paths into and out of it."""

from . import fills, fixpipe, img2col, loads, mad, tables

INSTRUCTIONS = tuple(
    instruction for family in (loads, fills, tables, img2col, mad, fixpipe) for instruction in family.INSTRUCTIONS
)
PACKINGS = fixpipe.PACKINGS | fills.PACKINGS | img2col.PACKINGS
