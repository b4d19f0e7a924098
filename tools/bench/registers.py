"""The registers of a vector function on the bench.

Lines around the user's fill each register from a buffer `NAME.given`, and keep what it has come to in `NAME.left`.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import BYTES, Array, InputError, Kernel, Reg, Statement, lanes, with_bodies

from .arrays import Placed, empty, padded, place

FILES = {name: file for file in "pv" for name in lanes.names(file)}
_MOVES = {
    "p": ("plds {0}, {0}.given, 0, NORM", "psts {0}, {0}.left, 0, NORM"),
    "v": ("vlds.u8 {0}, {0}.given, 0, NORM", "pset_b8 p0, PAT_ALL\nvsts.u8 {0}, {0}.left, 0, NORM_B8, p0"),
}
"""How a register of each file is filled, and how it is kept. Predicates are kept first, which frees p0."""


class Frame(NamedTuple):
    """Lines around the user's."""

    before: Sequence[str] = ()
    after: Sequence[str] = ()


def predicate(width: int, on: Sequence[Any]) -> Array:
    """The bits of a predicate for lanes of `width` bytes. Those past the end of `on` are off."""
    if len(on) * width > BYTES:
        raise InputError(f"a predicate has {BYTES // width} lanes of {width} bytes, not {len(on)}")
    bits = np.zeros(BYTES, bool)
    bits[: len(on) * width : width] = on
    return np.packbits(bits, bitorder="little")


def _register(name: str, value: Any) -> Placed:
    placed = value if isinstance(value, Placed) else place("ub", value)
    if FILES[name] == "p" and (placed.dtype.name, placed.size) != ("u8", BYTES // 8):
        raise InputError(f"{name} needs a predicate, such as predicate(4, [1, 0, 1])")
    if placed.size > BYTES:
        raise InputError(f"{name} holds {BYTES} bytes, not {placed.size}")
    return placed if placed.size == BYTES else padded(placed)


def framed(source: str, named: Mapping[str, Any]) -> tuple[Frame, dict[str, Any]]:
    """For the inside of a vector function. Among the names, buffers take the place of registers."""
    given = {"p0": predicate(1, [True] * BYTES)} | {name: it for name, it in named.items() if name in FILES}
    words = {word.lower() for word in re.findall(r"\w+", source)}
    used = [name for name in FILES if name in words or name in given]
    loads = [_MOVES[FILES[name]][0].format(name) for name in given]
    stores = [_MOVES[FILES[name]][1].format(name) for name in used]
    buffers = {name: it for name, it in named.items() if name not in FILES}
    buffers |= {f"{name}.given": _register(name, value) for name, value in given.items()}
    buffers |= {f"{name}.left": empty("ub", "u8", BYTES) for name in used}
    return Frame([".vf", *loads], [*stores, ".endvf"]), buffers


def last_writer(kernel: Kernel, register: str) -> Statement | None:
    """The last of the user's lines that has a register as a result."""
    statements = [it for code in kernel.code.values() for it in with_bodies(code)]
    # The frame's last lines begin with its first store. They write p0 too.
    end = next(at for at, it in enumerate(statements) if any(b.name.endswith(".left") for b in it.bounds.values()))
    for statement in reversed(statements[:end]):
        if any(bound.name.endswith(".given") for bound in statement.bounds.values()):
            break
        results = (it for it in statement.form.operands if isinstance(it.kind, Reg) and it.kind.role != "in")
        if any(statement.operands.get(it.name) == register for it in results):
            return statement
    return None
