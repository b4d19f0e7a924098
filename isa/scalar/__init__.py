"""Instructions of the scalar unit. The vendor publishes only the intrinsics; the rest are this project's own."""

from . import alu, control, memory, system

INSTRUCTIONS = (*alu.INSTRUCTIONS, *control.INSTRUCTIONS, *memory.INSTRUCTIONS, *system.INSTRUCTIONS)
