from ..form import Instruction

INSTRUCTIONS: tuple[Instruction, ...] = ()
