"""What the clock needs to know of a vector function: its instructions in order, and which feeds which."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ascemu.isa import BYTES, Compute, Fence, Fetch, Put, Reg, Space, Statement, costs, lanes

from .graph import Bound, Graph, Move

_BLOCK = 32
_LOADS = lanes.Touch.VECTOR_LOAD, lanes.Touch.SCALAR_LOAD


class _Use(NamedTuple):
    accesses: int
    """To UB."""
    operands: list[str]
    """The registers that it waits for. A destination is one only if the instruction merges into it."""


def _use(bound: Bound) -> _Use:
    inputs = {name for step in bound.steps if isinstance(step, Compute | Fetch | Put) for name in step.inputs}
    inputs |= {step.source for step in bound.steps if isinstance(step, Put)}
    return _Use(sum(map(_touches_ub, bound.steps)), [name for name in bound.reads if name in inputs])


def _loop_openings(statements: Iterable[Statement]) -> Iterator[int]:
    """The places at which innermost loops begin. C++ does not mark loops, so they are known by their second pass."""
    ranks: dict[Statement, int] = {}
    latest: dict[Statement, int] = {}
    before = turned = -1  # the rank of the last statement, and the place at which the code last went back
    for place, statement in enumerate(statements):
        rank = ranks.setdefault(statement, len(ranks))
        if rank <= before:
            if turned < latest[statement]:
                yield latest[statement]
            turned = place
        before, latest[statement] = rank, place


def cost_of(graph: Graph) -> costs.FunctionCost:
    # The nodes are in the order of the instructions, and each step that touches UB has made one.
    picks = (node.picks for node in graph.nodes if _touches_ub(node.step))
    uses: dict[int, _Use] = {}
    operations: dict[Hashable, costs.Operation] = {}
    makers: dict[Hashable, int] = {}
    timed, openings = [], set(_loop_openings(issued.statement for issued, _ in graph.issued))
    for place, (issued, bound) in enumerate(graph.issued):
        accesses, operands = uses.get(id(bound)) or uses.setdefault(id(bound), _use(bound))
        if (operation := operations.get(key := (id(bound), *islice(picks, accesses)))) is None:
            operation = operations[key] = _operation(graph, issued.statement, bound, key[1:])
        sources: tuple[int, ...] = ()
        for name in operands:
            if (maker := makers.get(issued.reads[name])) is not None:
                sources += (maker,)
        timed.append(costs.Timed(operation, sources, place in openings))
        for register in issued.writes.values():
            makers[register] = place
    arithmetic = costs.Port.ARITHMETIC
    computing = Counter(it.types for it, sources, _ in timed if sources and it.port is arithmetic and it.types)
    lanes_in_all = sum(count * BYTES * 8 // max(dtype.bits for dtype in types) for types, count in computing.items())
    return costs.FunctionCost(timed, lanes_in_all)


def _touches_ub(step: object) -> bool:
    return isinstance(step, Move) and step.space is Space.UB


def _ports(touches: Iterable[lanes.Touch]) -> frozenset[costs.Port]:
    return frozenset(costs.Port.LOAD if touch in _LOADS else costs.Port.STORE for touch in touches)


def _operation(graph: Graph, statement: Statement, bound: Bound, patterns: Iterable[int]) -> costs.Operation:
    kinds = (operand.kind for operand in statement.form.operands)
    writes_vector = any(isinstance(kind, Reg) and kind.file == "v" and kind.role != "in" for kind in kinds)
    plain = costs.Operation(statement.instruction.mnemonic, statement.types, costs.Port.ARITHMETIC, writes_vector)
    for step in bound.steps:
        if isinstance(step, Fence):
            return plain._replace(port=costs.Port.FENCE, earlier=_ports(step.earlier), later=_ports(step.later))
        if _touches_ub(step):
            places = np.concatenate([graph.patterns.arrays[number] for number in patterns])
            blocks = tuple(set((places[places >= 0] // _BLOCK).tolist()))
            return plain._replace(port=costs.Port.LOAD if isinstance(step, Fetch) else costs.Port.STORE, blocks=blocks)
    return plain
