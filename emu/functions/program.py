"""Runs a graph's nodes in batches, on the memory of several cores at once.

A *bank* is an array of [core, node, byte] with one output of a batch. Bank 0 has the known values, for all cores alike.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ascemu.isa import BYTES, UNWRITTEN, Array, Compute, Fence, Fetch, Put, Space, Statement

from .graph import UNDEFINED, Graph, Node, as_bytes, scalars
from .needs import Needs, forwards

_AT_ONCE = 4 << 20
"""Bytes in all banks, so that they stay in the host's cache."""
_IN_ORDER = np.arange(BYTES)
Rows = slice | Array


def _rows(numbers: Sequence[int]) -> Rows:
    """A slice if possible, which takes no copy."""
    step = numbers[1] - numbers[0] if len(numbers) > 1 else 1
    if step > 0 and list(numbers) == list(range(numbers[0], numbers[-1] + 1, step)):
        return slice(numbers[0], numbers[-1] + 1, step)
    return np.array(numbers)


class _Operand:
    """One input of all a batch's nodes."""

    def __init__(self, places: Sequence[tuple[int, int]]) -> None:
        """Each is a bank and a row."""
        if len(set(places)) == 1:
            places = places[:1]
        by_bank: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for node, (bank, row) in enumerate(places):
            by_bank[bank].append((node, row))
        self._count = len(places)
        self._parts = [
            (bank, _rows([it[0] for it in pairs]), _rows([it[1] for it in pairs])) for bank, pairs in by_bank.items()
        ]

    def read(self, banks: Sequence[Array]) -> Array:
        if len(self._parts) == 1:
            bank, _, rows = self._parts[0]
            return banks[bank][:, rows]
        cores = max(len(banks[bank]) for bank, _, _ in self._parts)
        values = np.empty((cores, self._count, BYTES), np.uint8)
        for bank, nodes, rows in self._parts:
            values[:, nodes] = banks[bank][:, rows]
        return values


class _Transfer:
    """Between a batch's registers and memory. Whole registers in order go as rows, the rest by bytes."""

    def __init__(self, addresses: Sequence[int], picks: Sequence[Array], is_whole: Sequence[bool]) -> None:
        self._count = len(addresses)
        whole = [node for node in range(self._count) if is_whole[node]]
        self.are_all_whole = len(whole) == self._count
        self._whole = (_rows(whole), _rows([addresses[node] for node in whole])) if whole else None
        others = np.array([node for node in range(self._count) if not is_whole[node]], np.int64)
        table = np.array([picks[node] for node in others.tolist()], np.int64).reshape(-1, BYTES)
        rows, bytes = np.nonzero(table >= 0)
        self._bytes, self._places = others[rows] * BYTES + bytes, np.array(addresses)[others[rows]] + table[rows, bytes]

    @staticmethod
    def _windows(memory: Array) -> Array:
        """A register's worth from each byte on."""
        shape = len(memory), memory.shape[1] - BYTES + 1, BYTES
        return np.lib.stride_tricks.as_strided(memory, shape, (memory.strides[0], 1, 1))

    def load(self, memory: Array) -> Array:
        """It may be a view of the memory."""
        if self._whole and self.are_all_whole:
            return self._windows(memory)[:, self._whole[1]]
        values = np.zeros((len(memory), self._count, BYTES), np.uint8)
        if self._whole:
            values[:, self._whole[0]] = self._windows(memory)[:, self._whole[1]]
        if len(self._bytes):
            values.reshape(len(memory), -1)[:, self._bytes] = memory[:, self._places]
        return values

    def store(self, memory: Array, values: Array) -> None:
        values = np.broadcast_to(values, (len(values), self._count, BYTES))
        if self._whole:
            self._windows(memory)[:, self._whole[1]] = values[:, self._whole[0]]
        if len(self._bytes):
            memory[:, self._places] = values[:, self._bytes // BYTES, self._bytes % BYTES]


class _Batch(NamedTuple):
    step: Compute | Fetch | Put
    statement: Statement
    nodes: int
    inputs: list[_Operand]
    scalars: list[Array]
    transfer: _Transfer | None
    addresses: Sequence[int] = ()
    copies: bool = False
    """For loads: whether a store may change their bytes while those are still needed."""


class Program:
    def __init__(self, graph: Graph, needs: Needs, levels: Sequence[int]) -> None:
        """It does not keep the graph, which is far larger."""
        known = {UNDEFINED: np.zeros(BYTES, np.uint8), **graph.known}
        self._known = np.array(list(known.values()))[None]
        self._known_taints = np.zeros_like(self._known)
        self._known_taints[0, 0] = UNWRITTEN
        self._places = {value: (0, row) for row, value in enumerate(known)}
        self._banks = 1
        self._is_whole = [bool((picks == _IN_ORDER).all()) for picks in graph.patterns.arrays]
        groups: dict[tuple[int, int], list[Node]] = defaultdict(list)
        for node, level in zip(graph.nodes, levels, strict=True):
            if isinstance(node.step, Put) or any(map(needs.is_needed, node.outputs)):
                groups[level, id(node.step)].append(node)
        in_order = sorted(groups, key=lambda key: key[0])
        self._batches = _with_copies([self._batch(groups[key], graph.patterns.arrays) for key in in_order])
        self._cores_at_once = max(_AT_ONCE // (BYTES * len(self._places)), 1)

    def _batch(self, nodes: list[Node], patterns: Sequence[Array]) -> _Batch:
        step = nodes[0].step
        assert not isinstance(step, Fence)
        # A value that nothing needs was never made, so any will do in its place.
        columns = zip(*(node.inputs for node in nodes), strict=True)
        inputs = [_Operand([self._places.get(value, (0, 0)) for value in column]) for column in columns]
        for column in zip(*(node.outputs for node in nodes), strict=True):
            self._places |= {value: (self._banks, row) for row, value in enumerate(column)}
            self._banks += 1
        if isinstance(step, Compute):
            given = [scalars([node.scalar for node in nodes], step.scalar)[None]] if step.scalar else []
            return _Batch(step, nodes[0].statement, len(nodes), inputs, given, None)
        addresses = [node.address for node in nodes]
        transfer = _Transfer(
            addresses, [patterns[it.picks] for it in nodes], [self._is_whole[it.picks] for it in nodes]
        )
        return _Batch(step, nodes[0].statement, len(nodes), inputs, [], transfer, addresses)

    def run(
        self,
        data: Mapping[Space, Array],
        taints: Mapping[Space, Array] | None,
        taint_of: Callable[[Statement, bool], int],
    ) -> list[tuple[int, int]]:
        """As `effects.Routine.run`."""
        steering = np.zeros(len(data[Space.UB]), np.uint8)
        for start in range(0, len(data[Space.UB]), self._cores_at_once):
            rows = slice(start, start + self._cores_at_once)
            banks, shadows = [self._known], [self._known_taints]
            for batch in self._batches:
                inputs = [operand.read(banks) for operand in batch.inputs]
                if taints is not None:
                    shadows += _follow(batch, inputs, shadows, taints, rows, taint_of, steering[rows])
                banks += _perform(batch, inputs, data, rows)
        return [(row, int(steering[row])) for row in np.flatnonzero(steering).tolist()]


def _with_copies(batches: list[_Batch]) -> list[_Batch]:
    """A last store of whole registers is one assignment, which NumPy keeps from overtaking its source."""
    stores = [place for place, batch in enumerate(batches) if isinstance(batch.step, Put)]
    if stores and stores[-1] == len(batches) - 1 and (last := batches[-1].transfer) and last.are_all_whole:
        stores.pop()
    return [batch._replace(copies=bool(stores) and place < stores[-1]) for place, batch in enumerate(batches)]


def _perform(batch: _Batch, inputs: list[Array], data: Mapping[Space, Array], rows: slice) -> list[Array]:
    step = batch.step
    if isinstance(step, Compute):
        return [_as_bank(it, batch.nodes) for it in as_bytes(step.function(*inputs, *batch.scalars))]
    assert batch.transfer
    if isinstance(step, Fetch):
        loaded = batch.transfer.load(data[step.space][rows])
        return [loaded.copy() if batch.copies and np.may_share_memory(loaded, data[step.space]) else loaded]
    batch.transfer.store(data[step.space][rows], inputs[-1])
    return []


def _as_bank(values: Array, count: int) -> Array:
    return values if values.shape[1] == count else np.broadcast_to(values, (len(values), count, BYTES))


def _follow(
    batch: _Batch,
    inputs: list[Array],
    shadows: Sequence[Array],
    taints: Mapping[Space, Array],
    rows: slice,
    taint_of: Callable[[Statement, bool], int],
    steering: Array,
) -> list[Array]:
    """The taints of a batch's outputs. `steering` gains, for each core, one that reaches scalar code or an index."""
    step, read = batch.step, [operand.read(shadows) for operand in batch.inputs]
    results = [np.zeros((1, 1, BYTES), np.uint8) for _ in range(len(step.outputs) if isinstance(step, Compute) else 1)]
    if isinstance(step, Compute) and step.spread:
        results = [step.spread(read, inputs).astype(np.uint8)]
    else:
        for flow in step.flows:
            if (source := read[step.inputs.index(flow.input)]).any():
                predicate = inputs[step.inputs.index(flow.gate.predicate)] if flow.gate else None
                results[flow.output] = np.maximum(results[flow.output], forwards(flow, source, predicate))
    if isinstance(step, Fetch):
        assert batch.transfer
        results = [np.maximum(results[0], batch.transfer.load(taints[step.space][rows]))]
    elif isinstance(step, Put):
        results.append(np.maximum(results[0], read[-1]))  # those of its mask and indices alone, and with the data
    for result in results:
        if (fresh := result == UNWRITTEN).any():
            result[fresh] = taint_of(batch.statement, not isinstance(step, Fetch))
    if (isinstance(step, Fetch) and step.is_scalar) or (isinstance(step, Put) and step.is_indexed):
        np.maximum(steering, results[0].max((1, 2)), out=steering)
    if isinstance(step, Put):
        assert batch.transfer
        batch.transfer.store(taints[step.space][rows], results[1])
        if step.widest is not None and results[0].any():
            _doubt(taints[step.space][rows], np.array(batch.addresses)[:, None], step.widest, results[0])
        return []
    return [_as_bank(result, batch.nodes) for result in results]


def _doubt(memory: Array, addresses: Array, picks: Array, taints: Array) -> None:
    """Taint what some stores might have written."""
    places = addresses + picks
    exist = (picks >= 0) & (places < memory.shape[1])
    taints = np.broadcast_to(taints, (len(memory), *places.shape))
    for own, found in zip(memory, taints, strict=True):
        np.maximum.at(own, places[exist], found[exist])
