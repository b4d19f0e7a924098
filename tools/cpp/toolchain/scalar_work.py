"""Makes a kernel count its own arithmetic, as an optimising compiler would leave it.

Kernels are built without optimisation, so that each access to device memory is seen. With -fsanitize-coverage=trace-pc
g++ puts a call into every basic block, and its dump lists the block's statements. In the assembly, `hooks`
replaces each such call by one for each operation that would be left.

Nothing is left of copies, of casts between integers, of calls, which are inlined, or of variables, which stay in
registers. Nor of what is the same in every round of its loop. A value's *level* is the depth of the innermost loop in
which it changes, so an operation counts only if an operand's level is that of its block.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..wire import Work

CALLBACK = "__sanitizer_cov_trace_pc"
_FIXED = -1
"""The level of constants, and of members that no loop assigns. Those are mostly tiling."""

_LABEL = re.compile(r"^  <bb (\d+)> :\n", re.MULTILINE)
_VALUE = re.compile(r"[\w.]*_\d+\b(?:\(D\))?")
_OPERATOR = re.compile(r" ([-+*/%&|^<>]|<<|>>|[<>=!]=) |^([-~])(?!\d)|^\.UBSAN_CHECK_(\w+)|^(MIN|MAX|ABS)_EXPR")
_CAST = re.compile(r"\([\w :]+\) (\S+)")
_FLOATS = re.compile(r"\b(?:float|float32_t|double|half|_Float16) ([\w.]+)[;,)]")
_DIVISION_CHECK = re.compile(r"== -(?:1|2147483648|9223372036854775808)$")
"""The overflow sanitizer's."""
_LINEAR = {"+", "-", "*", "<<", "ADD", "SUB", "MUL"}


class _Block(NamedTuple):
    depth: int
    statements: list[tuple[str, str]]
    """Each as what it assigns, if anything, and its expression."""


def work_in(function: str) -> Iterator[list[Work]]:
    """For each block that has the call."""
    head, *labelled = _LABEL.split(function)
    bodies = labelled[1::2]
    blocks = list(map(_Block, _depths(labelled[::2], bodies), map(_statements, bodies)))
    counter = _Counter(head, blocks)
    for body, block in zip(bodies, blocks, strict=True):
        work = [it for statement in block.statements if (it := counter.work(*statement, block.depth)) is not None]
        if CALLBACK in body:
            yield work


def _depths(labels: list[str], bodies: list[str]) -> list[int]:
    """Unoptimised blocks stand in the source's order, so a loop is all from a backward jump's target to the jump."""
    places = {label: place for place, label in enumerate(labels)}
    loops: dict[int, int] = {}
    for place, body in enumerate(bodies):
        loops |= {places[it]: place for it in re.findall(r"goto <bb (\d+)>", body) if places[it] <= place}
    return [sum(first <= place <= last for first, last in loops.items()) for place in range(len(bodies))]


def _statements(body: str) -> list[tuple[str, str]]:
    lines = (line.strip(" #;") for line in body.splitlines() if '"' not in line)
    return [(target, value) for target, _, value in (line.rpartition(" = ") for line in lines)]


class _Counter:
    def __init__(self, head: str, blocks: list[_Block]) -> None:
        """`head` has the function's parameters and declarations."""
        self._floats = set(_FLOATS.findall(head))
        self._objects = set(re.findall(r"[*&] (?:const |restrict )*(\w+)[,)]", head))
        self._linear: set[str] = set()
        """Sums and products of one changing value. A whole chain of those becomes one addition."""
        # These may be read before they are assigned: what a loop carries round, and variables in memory.
        self._levels: dict[str, int] = {}
        for depth, statements in blocks:
            for target, value in statements:
                if target and (value.startswith("PHI") or not _VALUE.fullmatch(target)) and "{CLOBBER" not in value:
                    self._levels[target] = max(depth, self._levels.get(target, 0))

    def work(self, target: str, expression: str, depth: int) -> Work | None:
        if expression.startswith("PHI") or _DIVISION_CHECK.search(expression):
            return None
        operands = _VALUE.findall(expression)
        level = max([self._levels.get(expression, _FIXED), *map(self._level, operands)])
        is_call = expression.endswith(")") and not expression.startswith(".UBSAN") and " (" in expression
        if is_call and "," in expression:  # more than a getter, so it may give new data each time
            level = max(level, depth)
        if _VALUE.fullmatch(target):
            self._levels[target] = level
        if level < depth:
            return None
        if expression.startswith(("if (", "switch (")):
            return Work.INTEGER
        changing = [it for it in operands if self._level(it) >= depth]
        if cast := _CAST.fullmatch(expression):
            if cast[1] in self._linear:
                self._linear.add(target)
            return Work.INTEGER if self._is_float(target) or self._is_float(cast[1]) else None
        if not target or is_call or not (found := _OPERATOR.search(expression)):
            return None
        operator = next(filter(None, found.groups()))
        if self._is_float(target) or any(map(self._is_float, operands)):
            return Work.FLOAT_DIVIDE if operator == "/" else Work.FLOAT
        if operator in _LINEAR and len(changing) == 1:
            self._linear.add(target)
            return None if changing[0] in self._linear else Work.INTEGER
        return Work.INTEGER

    def _level(self, value: str) -> int:
        if value.endswith("(D)"):  # a parameter, and the function may be called in a loop
            return _FIXED if value.rpartition("_")[0] in self._objects else 0
        return self._levels.get(value, _FIXED)

    def _is_float(self, value: str) -> bool:
        return value in self._floats or value.rpartition("_")[0] in self._floats
