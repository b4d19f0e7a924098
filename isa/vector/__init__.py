"""The vector unit: a module for each family of instructions."""

from . import elementwise, moves, registers

INSTRUCTIONS = (*registers.INSTRUCTIONS, *elementwise.INSTRUCTIONS, *moves.INSTRUCTIONS)
