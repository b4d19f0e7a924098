"""One module for each architecture, with its `ARCHITECTURE`. A run loads only the one that it uses."""

import copyreg
from importlib import import_module
from typing import Any

from ..architecture import Architecture
from ..form import Instruction

_loaded: dict[str, Architecture] = {}


def load_architecture(name: str = "a2") -> Architecture:
    if name not in _loaded:
        _loaded[name] = import_module(f".{name}", __name__).ARCHITECTURE
    return _loaded[name]


# Definitions are compared by identity, so they travel to other processes by name.


def _instruction(architecture: str, mnemonic: str) -> Instruction:
    return load_architecture(architecture).instructions[mnemonic]


def _reduce_instruction(instruction: Instruction) -> tuple[Any, ...]:
    owner = next(arch for arch in _loaded.values() if arch.instructions.get(instruction.mnemonic) is instruction)
    return _instruction, (owner.name, instruction.mnemonic)


copyreg.pickle(Instruction, _reduce_instruction)
copyreg.pickle(Architecture, lambda arch: (load_architecture, (arch.name,)))
