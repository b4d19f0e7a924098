"""The accesses of one vector function against each other: which the hardware leaves unordered, and what each waits for.

The unit runs out of order, and compares no addresses. An access is over before a later one if a fence of their classes
lies between them, or if the later one waits for a register whose maker does. Each node carries a *clock* for that: for
each class, the place below which all its accesses are over.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from ascemu.isa import Fault, Fence, Fetch, MemoryFence, Put, Space, Statement, Touch

from .graph import Graph, Move, Node
from .needs import Needs

_LINE = 256
_CLASSES = list(Touch)
_LOAD, _STORE = _CLASSES.index(Touch.VECTOR_LOAD), _CLASSES.index(Touch.VECTOR_STORE)
_SCALAR_LOAD, _SCALAR_STORE = _CLASSES.index(Touch.SCALAR_LOAD), _CLASSES.index(Touch.SCALAR_STORE)
Clock = tuple[int, ...]
_ZERO: Clock = (0,) * len(_CLASSES)


class _Line(NamedTuple):
    """The accesses to some bytes that no later store has covered: by their places, a bit for each byte."""

    loads: dict[int, int]
    stores: dict[int, int]


def _class_of(step: Move) -> int:
    """As a place in a clock."""
    if isinstance(step, Fetch):
        return _SCALAR_LOAD if step.is_scalar else _LOAD
    return _SCALAR_STORE if step.is_scalar else _STORE


def _join(one: Clock, other: Clock) -> Clock:
    return one if one is other or other is _ZERO else other if one is _ZERO else tuple(map(max, one, other))


class Order:
    def __init__(self, graph: Graph, needs: Needs) -> None:
        self._graph, self._needs, self._nodes = graph, needs, graph.nodes
        self.levels: list[int] = []
        """For each node. To run them by level gives what program order would."""
        self.faults: dict[tuple[Statement, Statement], Fault] = {}
        self._clocks: list[Clock] = []
        self._fenced = [_ZERO] * len(_CLASSES)
        self._latest = [_ZERO] * len(_CLASSES)
        """For each class: all that any of its accesses has waited for."""
        self._lines: dict[tuple[Space, int], _Line] = defaultdict(lambda: _Line({}, {}))
        self._bits: dict[Hashable, list[tuple[int, int]]] = {}
        makers = graph.makers
        self._makers = [[makers[value] for value in node.inputs if makers[value] >= 0] for node in self._nodes]
        """For each node: the places of those that make its inputs."""
        self._stored_by = self._first_stores()
        for place, node in enumerate(self._nodes):
            self._add(place, node)

    def _first_stores(self) -> list[int]:
        """For each node: the place of the first vector store that waits for it."""
        first = [len(self._nodes)] * len(self._nodes)
        for place in reversed(range(len(first))):
            node = self._nodes[place]
            if isinstance(node.step, Put) and not node.step.is_scalar and node.step.space is Space.UB:
                first[place] = place
            for maker in self._makers[place]:
                if first[place] < first[maker]:
                    first[maker] = first[place]
        return first

    def _add(self, place: int, node: Node) -> None:
        step, level, clock = node.step, 0, _ZERO
        for maker in self._makers[place]:
            level, clock = max(level, self.levels[maker] + 1), _join(clock, self._clocks[maker])
        if isinstance(step, Move):
            if is_in_ub := step.space is Space.UB:
                clock = _join(clock, self._fenced[touch := _class_of(step)])
                self._latest[touch] = _join(self._latest[touch], clock)
            for earlier in self._rivals(place, node, step):
                level = max(level, self.levels[earlier] + 1)
                if is_in_ub:
                    self._check(earlier, place, clock)
        elif isinstance(step, Fence):
            over = tuple(place if touch in step.earlier else 0 for touch in _CLASSES)
            # What those accesses had waited for is over too.
            for touch in map(_CLASSES.index, step.earlier):
                over = _join(over, self._latest[touch])
            for touch in map(_CLASSES.index, step.later):
                self._fenced[touch] = _join(self._fenced[touch], over)
        self.levels.append(level)
        self._clocks.append(clock)

    def _rivals(self, place: int, node: Node, step: Move) -> set[int]:
        """The earlier accesses that it conflicts with. It then takes its place among them."""
        rivals: set[int] = set()
        first, within = divmod(node.address, _LINE)
        is_store = isinstance(step, Put)
        for index, bits in self._touched(self._needs.picks(node), within):
            loads, stores = self._lines[step.space, first + index]
            for known in (loads, stores) if is_store else (stores,):
                if not known:
                    continue
                for earlier in [earlier for earlier, theirs in known.items() if theirs & bits]:
                    rivals.add(earlier)
                    if is_store:
                        known[earlier] &= ~bits
                        if not known[earlier]:
                            del known[earlier]
            (stores if is_store else loads)[place] = bits
        return rivals

    def _touched(self, picks: int, within: int) -> list[tuple[int, int]]:
        """For an address that lies `within` line 0: each line, with a bit for each of its bytes."""
        if (key := (picks, within)) not in self._bits:
            places, lines = self._graph.patterns.arrays[picks], defaultdict[int, int](int)
            for byte in (places[places >= 0] + within).tolist():
                lines[byte // _LINE] |= 1 << byte % _LINE
            self._bits[key] = sorted(lines.items())
        return self._bits[key]

    def _check(self, earlier: int, later: int, clock: Clock) -> None:
        old, new = self._nodes[earlier], self._nodes[later]
        assert isinstance(old.step, Move) and isinstance(new.step, Move)
        first, second = _class_of(old.step), _class_of(new.step)
        if (held := self._graph.late.get(earlier)) and isinstance(new.step, Fetch) and self._reads(new, held.span):
            if later < held.until:
                message = (
                    f"this reads UB at {held.span.start:#x} while a stream of unaligned stores still holds those bytes"
                )
                fault = Fault("unflushed-store", message, "base", statement=new.statement, earlier=old.statement)
                fault.help = "flush the stream first, and put the mem_bar after that"
                self.faults.setdefault((old.statement, new.statement), fault)
                return
            if held.until <= clock[_STORE]:
                return
        elif earlier < clock[first] or self._stored_by[earlier] < clock[_STORE]:
            return
        # Scalar code waits for what it loads, and keeps its own order.
        if first == _SCALAR_LOAD or (old.step.is_scalar and new.step.is_scalar):
            return
        if old.register is not None and old.register == new.register:
            return
        if (old.statement, new.statement) in self.faults or self._descends(later, earlier):
            return
        does = "overwrites" if isinstance(new.step, Put) else "reads"
        doing = "writing" if isinstance(old.step, Put) else "reading"
        mnemonic = old.statement.instruction.mnemonic
        message = f"this {does} UB at {new.address:#x} while an earlier {mnemonic} may still be {doing} it"
        fault = Fault("missing-barrier", message, "base", statement=new.statement, earlier=old.statement)
        fault.note = "within a vector function, only mem_bar or a chain of registers orders two accesses"
        fault.cure = MemoryFence(_CLASSES[first].value, _CLASSES[second].value)
        self.faults[old.statement, new.statement] = fault

    def _reads(self, load: Node, span: range) -> bool:
        picks = self._graph.patterns.arrays[self._needs.picks(load)]
        places = load.address + picks[picks >= 0]
        return bool(((places >= span.start) & (places < span.stop)).any())

    def _descends(self, later: int, earlier: int) -> bool:
        """Whether it waits for the earlier one's register, or for an access through that."""
        pending, seen, register = [later], set(), self._nodes[earlier].register
        while pending:
            for maker in self._makers[pending.pop()]:
                if maker == earlier or (
                    maker > earlier and register is not None and self._nodes[maker].register == register
                ):
                    return True
                if maker > earlier and maker not in seen:
                    seen.add(maker)
                    pending.append(maker)
        return False
