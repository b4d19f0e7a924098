"""Follows flows: forwards for taints, and backwards to the bytes of each value that reach a store."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ascemu.isa import BYTES, Array, Compute, Fence, Fetch, Flow, Gate, Put

from .graph import Graph, Node, Patterns, as_bytes


def _passing(gate: Gate, predicate: Array) -> Array:
    """For each byte."""
    lanes: Array = predicate[..., :: gate.width] != gate.is_inverted
    return lanes.repeat(gate.width, -1)


def _by_lane(values: Array, width: int) -> Array:
    """Each byte gets the greatest of its lane."""
    return values if width == 1 else values.reshape(*values.shape[:-1], -1, width).max(-1).repeat(width, -1)


def forwards(flow: Flow, taints: Array, predicate: Array | None) -> Array:
    """`predicate` is that of its gate."""
    gate = flow.gate
    if gate and predicate is not None and gate.is_on_input:
        taints = taints * _passing(gate, predicate)
    if flow.sources is None:
        taints = _by_lane(taints, flow.width)
    else:
        rows = np.flatnonzero((flow.sources >= 0).any(-1))  # a reduction fills few
        reached = (taints[..., flow.sources[rows]] * (flow.sources[rows] >= 0)).max(-1)
        taints = np.zeros_like(taints)
        taints[..., rows] = reached
    if gate and predicate is not None and not gate.is_on_input:
        taints = taints * _passing(gate, predicate)
    return taints


def backwards(flow: Flow, needed: Array, predicate: Array | None) -> Array:
    """A predicate that is not known may let all pass."""
    gate = flow.gate
    if gate and predicate is not None and not gate.is_on_input:
        needed = needed & _passing(gate, predicate)
    if flow.sources is None:
        needed = _by_lane(needed, flow.width)
    else:
        sources = flow.sources[needed]
        needed = np.bincount(sources[sources >= 0], minlength=BYTES) > 0
    if gate and predicate is not None and gate.is_on_input:
        needed = needed & _passing(gate, predicate)
    return needed


class _Limits:
    """The bits of each predicate that may be on whatever the data is, such as those of a tail."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._patterns = graph, Patterns()
        self.arrays = self._patterns.arrays
        self._any = self._patterns.number(np.ones(BYTES, np.uint8))
        self._of: dict[int, int] = {}
        self._memo: dict[Hashable, list[int]] = {}

    def number(self, predicate: int) -> int:
        """In `arrays`. A chain may run through all the passes of a loop, so this does not recurse."""
        pending = [] if predicate in self._of else [predicate]
        while pending:
            value, known = pending[-1], self._graph.known.get(pending[-1])
            place = self._graph.makers[value]
            node = self._graph.nodes[place] if place >= 0 else None
            if known is not None:
                self._of[value] = self._patterns.number((known != 0).view(np.uint8))
            elif not (node and isinstance(node.step, Compute)):
                self._of[value] = self._any
            else:
                gate = None if node.step.limit else _zeroing_gate(node.step)
                inputs = node.inputs if node.step.limit else ()
                if gate:
                    inputs = (node.inputs[node.step.inputs.index(gate.predicate)],)
                if missing := [it for it in inputs if it not in self._of]:
                    pending += missing
                    continue
                self._of.update(zip(node.outputs, self._outputs(node.step, gate, inputs), strict=True))
            pending.pop()
        return self._of[predicate]

    def _outputs(self, step: Compute, gate: Gate | None, inputs: Sequence[int]) -> list[int]:
        numbers = [self._of[it] for it in inputs]
        if (key := (step, *numbers)) not in self._memo:
            arrays = [self.arrays[it] for it in numbers]
            if step.limit:
                limits = as_bytes(step.limit(*arrays))
            else:
                limits = [_passing(gate, arrays[0]).view(np.uint8) if gate else self.arrays[self._any]] * len(
                    step.outputs
                )
            self._memo[key] = [self._patterns.number(it) for it in limits]
        return self._memo[key]


def _zeroing_gate(step: Compute) -> Gate | None:
    """The mask outside which all its outputs are zero, as in a comparison."""
    gate = next((flow.gate for flow in step.flows if flow.gate), None)
    if not gate or gate.is_inverted or gate.is_on_input:
        return None
    return None if any(flow.gate != gate and flow.input != gate.predicate for flow in step.flows) else gate


class Needs:
    """A loop's passes mostly need the same, so each step from one set of bytes to the next is worked out once."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._sets, self._limits = graph, Patterns(), _Limits(graph)
        self._none = self._sets.number(np.zeros(BYTES, bool))
        self._all = self._sets.number(np.ones(BYTES, bool))
        self._of = [self._none] * len(graph.makers)
        self._memo: dict[Hashable, int] = {}
        self._steered_flows: dict[tuple[Flow, int], Flow] = {}
        for node in reversed(graph.nodes):
            self._follow(node)

    def is_needed(self, value: int) -> bool:
        return self._of[value] != self._none

    def picks(self, node: Node) -> int:
        """Those of an access that matter, as a number among the graph's patterns."""
        if not isinstance(node.step, Fetch):
            return node.picks
        patterns, needed = self._graph.patterns, self._of[node.outputs[0]]
        if (key := ("picks", node.picks, needed)) not in self._memo:
            self._memo[key] = patterns.number(np.where(self._sets.arrays[needed], patterns.arrays[node.picks], -1))
        return self._memo[key]

    def _follow(self, node: Node) -> None:
        step = node.step
        if isinstance(step, Fence):
            return
        if isinstance(step, Fetch) and step.is_scalar:  # scalar code has used it
            self._add(node.outputs[0], self._picked(node.picks))
        if isinstance(step, Put):
            self._add(node.inputs[-1], self._picked(node.picks))
            needs = [self._all]  # what turns a lane off matters as much as what turns it on
        else:
            needs = [self._of[value] for value in node.outputs]
        for flow in step.flows:
            value = node.inputs[step.inputs.index(flow.input)]
            if needs[flow.output] == self._none or value in self._graph.known:
                continue
            if flow.steering:
                flow = self._steered(flow, node.inputs[step.inputs.index(flow.steering[0])])
            gate = node.inputs[step.inputs.index(flow.gate.predicate)] if flow.gate else -1
            if flow.gate and not flow.gate.is_inverted:
                predicate: Array | None = self._limits.arrays[gate := self._limits.number(gate)]
            else:
                predicate = self._graph.known.get(gate)
            if (key := (flow, needs[flow.output], -1 if predicate is None else gate)) not in self._memo:
                self._memo[key] = self._sets.number(backwards(flow, self._sets.arrays[needs[flow.output]], predicate))
            needed = self._memo[key]
            if flow.trimmed_by:
                needed = self._trimmed(needed, node.inputs[step.inputs.index(flow.trimmed_by)])
            self._add(value, needed)

    def _trimmed(self, needed: int, by: int) -> int:
        return self._sets.number(self._sets.arrays[needed] & (self._limits.arrays[self._limits.number(by)] != 0))

    def _steered(self, flow: Flow, by: int) -> Flow:
        if flow.steering and by in self._graph.known and (flow, by) not in self._steered_flows:
            self._steered_flows[flow, by] = replace(flow, sources=flow.steering[1](self._graph.known[by]))
        return self._steered_flows.get((flow, by), flow)

    def _picked(self, picks: int) -> int:
        if (key := ("picked", picks)) not in self._memo:
            self._memo[key] = self._sets.number(self._graph.patterns.arrays[picks] >= 0)
        return self._memo[key]

    def _add(self, value: int, more: int) -> None:
        known = self._of[value]
        if known not in (self._none, more):
            if (known, more) not in self._memo:
                self._memo[known, more] = self._sets.number(self._sets.arrays[known] | self._sets.arrays[more])
            more = self._memo[known, more]
        self._of[value] = more
