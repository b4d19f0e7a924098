"""Which other chips have what one lacks. It loads every architecture, so ask only once a kernel is refused."""

from collections.abc import Callable, Mapping
from typing import Any

from .architecture import Architecture
from .chip import first_chips
from .dtypes import Types
from .effects import Fault
from .statement import Statement


def chips_that(have: Callable[[Architecture], bool]) -> str:
    """Words that name them, or none if no chip has it."""
    names = [f"{arch.title} (--chip {chip.name})" for arch, chip in first_chips().items() if have(arch)]
    return "chips that have it: " + ", ".join(names) if names else ""


def chips_with(mnemonic: str, types: Types | None = None) -> str:
    def has(arch: Architecture) -> bool:
        instruction = arch.instructions.get(mnemonic)
        return instruction is not None and (types is None or types in instruction.types)

    return chips_that(has)


def chips_accepting(own: Architecture, statement: Statement, known: Mapping[str, Any]) -> str:
    """For operands that no core of a chip takes, such as a pipe that it lacks or an event id past its last."""

    def accepts(arch: Architecture) -> bool:
        instruction = arch.instructions.get(statement.instruction.mnemonic)
        if instruction is None or statement.form not in instruction.forms:
            return False
        for core in arch.cores.values():
            try:
                statement.form.check_constants(known, statement.types, core)
            except Fault:
                continue
            if core.runs(instruction.cores):
                return True
        return False

    return "" if accepts(own) else chips_that(accepts)
