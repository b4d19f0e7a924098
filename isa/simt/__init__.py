"""The 950's threads."""

from ..form import Instruction

INSTRUCTIONS: tuple[Instruction, ...] = ()
