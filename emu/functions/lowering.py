"""From a vector function with its arguments to work that the engine can check, run and time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress

import numpy as np

from ascemu.isa import (
    BYTES,
    Access,
    Array,
    Body,
    Chip,
    Context,
    Dependent,
    Fault,
    Form,
    LaneForm,
    Mode,
    Put,
    Space,
    Statement,
    VectorFunction,
    Work,
    effects,
    expand,
    merge,
    mode,
)

from ..margins import Margins
from .cost import cost_of
from .graph import UNDEFINED, Graph, Move, NeedsData
from .needs import Needs
from .order import Order
from .program import Program
from .trace import Anchor, Interpreter, Trace, widest_loop

_SPACES = (Space.UB, Space.REG)
_FEW_SPANS = 4


def lower(function: VectorFunction, at: Context, chip: Chip, margins: Margins | None = None) -> Work | Dependent:
    sizes = {space: chip.size(space) for space in _SPACES}
    for setting in (mode.CTRL, mode.CTRL_OF_950):
        at.mode.get(setting)  # a rehearsal reads the mode after the op has been filed under what it read

    endless: list[Fault] = []

    def rehearse(*memories: Array) -> Hashable:
        if endless:
            return ()
        graph = Graph(at, sizes, {space: memory.copy() for space, memory in zip(_SPACES, memories, strict=True)})
        try:
            _fill(graph, function)
        except Fault as fault:  # the second graph meets it again, unless that would take seconds
            if fault.code == "instruction-limit":
                endless.append(fault.with_traceback(None))
                return ()
        return tuple(graph.answers)

    def build(answers: tuple[Hashable, ...] | None) -> Work:
        if endless:
            raise endless[0]
        graph = Graph(at, sizes, None, None if answers is None else iter(answers))
        _fill(graph, function, margins)
        work = _work(graph, bool(chip["function.auto_sync"]))
        for fault in work.faults:
            if fault.cure and isinstance(function.body, Body):
                fault.cure_at = widest_loop(function.body, fault.statement, fault.earlier)
        return work

    try:
        return build(None)
    except NeedsData:
        body = function.body
        statements = body.code if isinstance(body, Body) else (issued.statement for issued in body.issued)
        forms: list[type[Form]] = list(dict.fromkeys(statement.form for statement in statements))
        for setting in [it for form in forms if issubclass(form, LaneForm) for it in form.settings]:
            at.mode.get(setting)  # as above
        whole = tuple(Access(space, "", 0, np.uint8, (size,)) for space, size in sizes.items())
        return Dependent(whole, rehearse, build, is_rehearsal=True)


def rehearsed(trace: Trace, chip: Chip, ub: bytes) -> Array:
    """UB after the first part of a function, for scalar code in it that runs elsewhere. The mode is a fresh core's."""
    at = Context(
        trace.issued[0].statement.instruction, (), chip.arch.cores[chip.arch.usual_kind], Mode(), lambda _: None
    )
    sizes = {space: chip.size(space) for space in _SPACES}
    memory = {Space.UB: np.frombuffer(ub, np.uint8).copy(), Space.REG: np.zeros(sizes[Space.REG], np.uint8)}
    with suppress(Fault):  # the whole function will meet it too
        _fill(Graph(at, sizes, memory), VectorFunction(trace, {}))
    return memory[Space.UB]


def _fill(graph: Graph, function: VectorFunction, margins: Margins | None = None) -> None:
    if isinstance(function.body, Body):
        Interpreter(function.body, function.given, graph, margins).run()
    else:
        for issued in function.body.issued:
            graph.add(issued)
    graph.finish()


def _work(graph: Graph, is_fenced: bool) -> Work:
    needs = Needs(graph)
    order = Order(graph, needs)
    spans: dict[tuple[bool, Space, Statement], list[Array]] = defaultdict(list)
    extents: dict[tuple[Statement, Anchor], tuple[int, int]] = {}
    reach = {Space.UB: BYTES}
    for (statement, step, anchor, picks, needed), addresses in _accesses(graph, needs).items():
        reach[step.space] = max(reach.get(step.space, 0), max(addresses) + max(graph.reach(picks), BYTES))
        places = graph.patterns.arrays[needed]
        if not len(places := places[places >= 0]):
            continue
        runs = merge(np.stack([places, places + 1], 1))
        spans[isinstance(step, Put), step.space, statement].append(
            (np.array(addresses)[:, None, None] + runs).reshape(-1, 2)
        )
        if anchor and step.space is Space.UB:
            low, high = min(addresses) + int(runs[0, 0]), max(addresses) + int(runs[-1, 1])
            before = extents.get((statement, anchor), (low, high))
            extents[statement, anchor] = min(low, before[0]), max(high, before[1])
    reads: list[Access] = []
    writes: list[Access] = []
    for (is_store, space, statement), parts in spans.items():
        (writes if is_store else reads).extend(_as_accesses(space, statement, merge(np.concatenate(parts))))
    run = Program(graph, needs, order.levels).run
    routine = effects.Routine(reads, writes, reach, run, needs.is_needed(UNDEFINED), graph.ran, _pointed(extents))
    faults = [*graph.faults.values(), *(it for it in order.faults.values() if not (is_fenced and it.cure))]
    return Work((), cost_of(graph), faults=faults, routine=routine)


def _accesses(graph: Graph, needs: Needs) -> Mapping[tuple[Statement, Move, Anchor | None, int, int], list[int]]:
    """The addresses at which each step uses each pattern. The last of a key is the part of the pattern that matters."""
    addresses: dict[tuple[Statement, Move, Anchor | None, int, int], list[int]] = defaultdict(list)
    for node in graph.nodes:
        if isinstance(node.step, Move):
            addresses[node.statement, node.step, node.anchor, node.picks, needs.picks(node)].append(node.address)
    return addresses


def _pointed(extents: Mapping[tuple[Statement, Anchor], tuple[int, int]]) -> list[effects.Pointed]:
    pointed = []
    for (statement, anchor), (low, high) in extents.items():
        access = Access(Space.UB, anchor.operand, low, np.uint8, (high - low,))
        access.statement = statement
        pointed.append(effects.Pointed(access, anchor.pointer, anchor.slot))
    return pointed


def _as_accesses(space: Space, statement: Statement, spans: Array) -> Iterator[Access]:
    starts, lengths = spans[:, 0], spans[:, 1] - spans[:, 0]
    first, pitches = int(starts[0]), np.diff(starts)
    if len(spans) <= _FEW_SPANS:
        made = [Access(space, "base", start, np.uint8, (end - start,)) for start, end in spans.tolist()]
    elif (lengths == lengths[0]).all() and (pitches == pitches[0]).all():
        made = [Access(space, "base", first, np.uint8, (len(spans), int(lengths[0])), (int(pitches[0]), 1))]
    else:
        made = [Access.scattered(space, "base", first, np.uint8, expand(starts, lengths) - first)]
    for access in made:
        access.statement = statement
        yield access
