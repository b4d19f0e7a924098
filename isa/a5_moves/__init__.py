"""The 950's copies, and its cube with the paths into and out of it."""

from .. import copy
from ..form import Instruction
from . import bursts

_AS_ON_A2 = (it for it in copy.blocks.INSTRUCTIONS if it.mnemonic != "copy_cbuf_to_gm")
COPIES = (*bursts.INSTRUCTIONS, *_AS_ON_A2, *copy.atomics.INSTRUCTIONS)
CUBE: tuple[Instruction, ...] = ()
CONSTANTS: dict[str, int] = {}
PACKINGS = bursts.PACKINGS
REFUSALS: dict[str, str] = {}
