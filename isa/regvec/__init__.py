"""The register vector unit of the 950."""

from ..form import Instruction

INSTRUCTIONS: tuple[Instruction, ...] = ()
