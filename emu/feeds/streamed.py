"""Cores whose scalar code runs elsewhere, such as in a C++ process, and that hand over one instruction at a time."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple

from ascemu.isa import Space, Statement

from ..result import CoreId


class Issue(NamedTuple):
    """Answered with the value for an instruction that has a result register, else with None."""

    statement: Statement
    """One object for each place in the source and form; its `operands` are not used."""
    values: tuple[int | str, ...]
    """One for each of the form's operands but the result, in order. GM pointers are device addresses."""
    scalar_cycles: int = 0
    """Scalar work since the last instruction."""
    poll: bool = False
    """For a load: its value decides whether a loop reads it again."""


class Peek(NamedTuple):
    """Answered with bytes of GM or UB as this core's scalar unit would see them, 0 outside. It is no access."""

    space: Space
    address: int
    size: int


Stream = Generator[Issue | Peek, Any, None]
OpenStream = Callable[[CoreId], Stream]
