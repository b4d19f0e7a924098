"""An instruction-level emulator and assembler for the Ascend AI Core (A2/A3, 910B)."""

from pathlib import Path

_here = Path(__file__).parent
if not (_here / "isa").is_dir():  # a checkout: the parts stand beside us
    __path__.append(str(_here.parent))
