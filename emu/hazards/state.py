"""Masks and modes outlive a kernel: what one takes over from the last, and what it leaves to the next."""

from collections.abc import Iterator, Mapping

from ascemu.isa import ATOMIC_OP, ATOMIC_TYPE, COUNTER_MODE, MASK, Diagnostic, Fault, Setting, Statement

from ..decode.ops import QUERY, Op
from .findings import called, finding, mark

_CURES = {MASK: "set_vector_mask", COUNTER_MODE: "set_mask_norm", ATOMIC_TYPE: "set_atomic_none"}
_HARMFUL = {"atomics on": (ATOMIC_TYPE, ATOMIC_OP), "the mask in counter mode": (COUNTER_MODE,)}


def inherited(op: Op, setters: Mapping[Setting, Op]) -> Fault | None:
    if op.kind == QUERY or not (unset := [s for s in op.uses if s in _CURES and s not in setters]):
        return None
    names, cures = " and ".join(s.name for s in unset), " and ".join(called(op, _CURES[s]) for s in unset)
    message = f"this relies on what the last kernel on the core left in {names}"
    return Fault("inherited-state", message, help=f"run {cures} first")


def left_behind(
    values: Mapping[Setting, int], setters: Mapping[Setting, Op]
) -> Iterator[tuple[tuple[Statement, ...], Diagnostic]]:
    for state, settings in _HARMFUL.items():
        if values.get(settings[0]) and settings[0] in setters:
            statements = tuple(dict.fromkeys(setters[s].site.statement for s in settings if s in setters))
            marks = sorted((mark(statement, "set here") for statement in statements), key=lambda at: at.location.line)
            cure = called(setters[settings[0]], _CURES[settings[0]])
            help = f"the next kernel on this core inherits it: end with {cure}"
            yield statements, finding("state-left-set", f"the kernel ends with {state}", *marks, help=help)
