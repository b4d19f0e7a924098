"""The 950's copies, and its cube with the paths into and out of it."""

from .. import copy
from ..form import Instruction, Packing

COPIES: tuple[Instruction, ...] = (*copy.blocks.INSTRUCTIONS, *copy.atomics.INSTRUCTIONS)
CUBE: tuple[Instruction, ...] = ()
CONSTANTS: dict[str, int] = {}
PACKINGS: dict[str, Packing] = {}
REFUSALS: dict[str, str] = {}
