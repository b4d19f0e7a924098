"""Happens-before by brute force: three nodes for each instruction, an edge for each rule, and a bit for each byte.

It shares nothing with the checker, which uses vector clocks.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import dropwhile, pairwise
from typing import Any

LINE = 64
WAITS = ("wait", "await", "get")


@dataclass(eq=False)
class Step:
    """`kind` is work, access (scalar), set, wait, barrier, drain, fence, signal, await, get, release or other."""

    line: Any
    pipe: str
    kind: str
    reads: dict = field(default_factory=dict)
    """For each memory or tensor, a bit for each byte."""
    writes: dict = field(default_factory=dict)
    flag: Any = None
    atomic: str = ""
    large: bool = False
    units: tuple = ()
    flips: bool = False
    uses: tuple = ()
    """The loads whose registers it reads."""
    cached: bool = False
    flush: Any = None
    """`all`, or a tensor and the number of a line."""
    polls: Any = None
    """For a load that spins: the name of the write that ends its loop. `raises` is that name on the write."""
    raises: Any = None
    automatic: bool = False
    """Whether the vendor's compiler sees it."""
    peer: Any = None
    """The subblock id of the core in whose memory it writes."""
    core: Any = None
    phases: dict = field(default_factory=dict)
    filled: Any = None
    written_back: Any = None


def span(start, size):
    return (1 << size) - 1 << start


def is_global(space):
    return space.startswith("gm:")


def _shared(a, b, space):
    written = [step.writes.get(space, 0) for step in (a, b)]
    return written[0] & (written[1] | b.reads.get(space, 0)) | written[1] & a.reads.get(space, 0)


def _is_automatic(a, b):
    """Except on a cube core, the compiler orders V with V, and S with V, MTE2 and MTE3."""
    pipes = {a.pipe, b.pipe}
    is_covered = pipes == {"V"} or {"S"} <= pipes <= {"S", "V", "MTE2", "MTE3"}
    return a.automatic and b.automatic and a.core == b.core and a.core[0] != "aic" and is_covered


class Graph:
    """`cores` has the steps of each (kind, block, subblock), in dispatch order."""

    def __init__(self, cores):
        self.cores = {core: [*steps, Step(None, "S", "drain", flush="all")] for core, steps in cores.items()}
        self.steps = [step for steps in self.cores.values() for step in steps]
        self.edges, self.stalls = defaultdict(list), defaultdict(list)
        self.double_sets, self.hangs = set(), False
        for core, steps in self.cores.items():
            for step in steps:
                step.core = core
            self._order_core(steps)
            self._pair_flags(steps)
            self._pair_locks(steps)
            self._count_units(steps)
            self._follow_cache(steps)
            self._order_automatically(steps)
        self._pair_signals()
        self._pair_polls()
        try:
            TopologicalSorter({node: before + self.stalls[node] for node, before in self.edges.items()}).prepare()
        except CycleError:
            self.hangs = True
        if not self.hangs:
            self.bit = {step: 1 << number for number, step in enumerate(self.steps)}
            self.ended = {}
            for node in TopologicalSorter(self.edges).static_order():
                self.ended[node] = self.bit[node[1]] if node[0] == "E" else 0
                for earlier in self.edges.get(node, ()):
                    self.ended[node] |= self.ended[earlier]

    def _order_core(self, steps):
        def edge(a, i, b, j):
            self.edges[b, j].append((a, i))

        ahead, previous, last_access = {}, None, None
        # What an earlier step of the same sort already ends after needs no edge of its own.
        unswept, undrained = defaultdict(list), []
        for step in steps:
            edge("D", step, "B", step)
            edge("B", step, "E", step)
            if previous:
                edge("D", previous, "D", step)
                if previous.kind in ("fence", "drain") or (previous.kind in WAITS and previous.pipe == "S"):
                    edge("E", previous, "D", step)
            # A wait that holds dispatch does not queue behind scalar accesses, so it says nothing about them.
            queue = "dispatch" if step.pipe == "S" and step.kind in WAITS else step.pipe
            if before := ahead.get(queue):
                edge("E" if before.kind in (*WAITS, "barrier") or before.large else "B", before, "B", step)
            if last_access and step.kind in ("access", "fence"):
                edge("E", last_access, "B", step)
            if step.kind in ("set", "signal", "release", "barrier") or step.large:
                for earlier in unswept.pop(step.pipe, ()):
                    edge("E", earlier, "E", step)
            if step.kind == "drain":
                for earlier in undrained:
                    edge("E", earlier, "B", step)
                undrained = []
            for load in step.uses:
                edge("E", load, "D", step)
            unswept[step.pipe].append(step)
            undrained.append(step)
            ahead[queue] = previous = step
            last_access = step if step.kind == "access" else last_access

    def _pair_flags(self, steps):
        sets, waits = defaultdict(list), defaultdict(list)
        for step in steps:
            if step.kind == "set" and len(sets[step.flag]) == len(waits[step.flag]) + 1:
                self.double_sets.add(("flag-double-set", frozenset({sets[step.flag][-1].line, step.line})))
            if step.kind in ("set", "wait"):
                (sets if step.kind == "set" else waits)[step.flag].append(step)
        for flag, each in waits.items():
            self.hangs |= len(each) > len(sets[flag])
            for set_, wait in zip(sets[flag], each, strict=False):
                self.edges["E", wait].append(("E", set_))

    def _pair_locks(self, steps):
        """A get in mode 0 follows each earlier release of its lock, but for the last few if they are on its pipe."""
        releases = defaultdict(list)
        for step in steps:
            if step.kind == "release":
                releases[step.flag[0]].append(step)
            elif step.kind == "get" and step.flag[1] == 0:
                earlier = dropwhile(lambda it, get=step: it.pipe == get.pipe, reversed(releases[step.flag[0]]))
                self.edges["E", step] += [("E", release) for release in earlier]

    def _count_units(self, steps):
        """A unit belongs to M in its even phases and else to FIX. That holds pipes up, but orders only L0C."""
        flips, flipper = Counter(), {}
        for step in steps:
            for unit in step.units:
                step.phases[unit] = 2 * flips[step.pipe, unit] + (step.pipe == "FIX")
                if step.flips:
                    flips[step.pipe, unit] += 1
                    flipper[unit, step.phases[unit]] = step
        for step in steps:
            for unit, phase in step.phases.items():
                if (unit, phase - 1) in flipper:
                    self.stalls["B", step].append(("B", flipper[unit, phase - 1]))
                elif phase:
                    self.hangs = True

    def _follow_cache(self, steps):
        held = {}
        for step in steps:
            if step.cached:
                users = held.setdefault(self._line(step), [])
                users.append(step)
                step.filled = users[0]
            for line in list(held) if step.flush == "all" else [step.flush] * (step.flush in held):
                for user in held.pop(line):
                    user.written_back = step

    @staticmethod
    def _line(step):
        ((tensor, bits),) = (step.reads | step.writes).items()
        return tensor, (bits.bit_length() - 1) // LINE

    def _pair_signals(self):
        def sent(core, mode, id):
            return [step for step in self.cores[core] if step.kind == "signal" and step.flag == (mode, id)]

        for core, steps in self.cores.items():
            kind, block, sub = core
            for id in {step.flag for step in steps if step.kind == "await"}:
                senders = {
                    0: [other for other in self.cores if other[0] == kind],
                    1: [other for other in self.cores if other[:2] == ("aiv", block) and kind == "aiv"],
                    2: [other for other in self.cores if other[1] == block and other[0] != kind],
                }
                modes = [list(zip(*(sent(s, mode, id) for s in each), strict=False)) for mode, each in senders.items()]
                if isinstance(id, tuple):  # the cube core adds 16 to the id for vector core 1
                    peer, number = (
                        (("aic", block, 0), id[1] + 16 * sub)
                        if kind == "aiv"
                        else (("aiv", block, id[1] // 16), id[1] % 16)
                    )
                    modes = [[(signal,) for signal in sent(peer, 4, number)]]
                assert sum(map(bool, modes)) <= 1, "one id in several modes has no fixed order"
                rounds = max(modes, key=len)
                waits = [step for step in steps if step.kind == "await" and step.flag == id]
                self.hangs |= len(waits) > len(rounds)
                for signals, wait in zip(rounds, waits, strict=False):
                    self.edges["E", wait] += [("E", signal) for signal in signals]

    def _pair_polls(self):
        writes = {step.raises: step for step in self.steps if step.raises}
        for steps in self.cores.values():
            for poll, branch in pairwise(steps):
                if poll.polls:
                    self.edges["D", branch].append(("E", writes[poll.polls]))

    def _order_automatically(self, steps):
        """Ahead of a scalar access to UB, the compiler waits for a flag that it sets after the conflicting work."""
        for index, access in enumerate(steps):
            for at, work in enumerate(steps[:index] if access.kind == "access" else ()):
                if work.pipe != "S" and _is_automatic(work, access) and _shared(work, access, "ub"):
                    ahead = [step for step in steps[: at + 1] if step.pipe == work.pipe]
                    self.edges["D", access] += [("E", step) for step in ahead]

    def before(self, a, b):
        return bool(self.ended["B", b] & self.bit[a])

    def _touching(self):
        """Each pair of steps that share a byte which one of them writes, and where."""
        alike = defaultdict(lambda: defaultdict(list))
        for step in self.steps:
            for writes, accesses in ((False, step.reads), (True, step.writes)):
                for space, bits in accesses.items():
                    if step.cached and writes:
                        bits = span(self._line(step)[1] * LINE, LINE)
                    owner = None if is_global(space) else step.core
                    if writes and step.peer is not None:
                        owner = {"ub": "aiv", "l1": "aic"}[space], step.core[1], step.peer
                    alike[space, owner][bits, writes].append(step)
        for (space, _), prints in alike.items():
            prints = list(prints.items())
            for i, ((bits, writes), these) in enumerate(prints):
                for (other_bits, other_writes), those in prints[i:]:
                    if (writes or other_writes) and bits & other_bits:
                        yield from ((a, b, space) for a in these for b in those if a is not b)

    def findings(self):
        """Each code with its set of lines."""
        found = set(self.double_sets)
        for a, b, space in self._touching():
            found |= {(code, frozenset({a.line, b.line})) for code in self._judge(a, b, space)}
        return found

    def _judge(self, a, b, space):
        one_core, ordered = a.core == b.core, self.before(a, b) or self.before(b, a)
        if (a.atomic and a.atomic == b.atomic and is_global(space)) or (one_core and a.cached and b.cached):
            return
        if (a.polls or b.polls) and not one_core:
            return
        automatic = not ordered and _is_automatic(a, b) and _shared(a, b, space)
        if not (ordered or automatic):
            shared = _shared(a, b, space)
            if space == "l0c" and a.units and b.units:
                for unit in a.units:
                    if b.phases.get(unit, a.phases[unit]) != a.phases[unit]:
                        shared &= ~span(unit * 512, 512)
            if shared:
                yield "cross-core-race" if not one_core else "missing-barrier" if a.pipe == b.pipe else "race"
        if not (a.cached or b.cached):
            return
        for write, other in ((a, b), (b, a)):
            if space not in write.writes:
                continue
            landed = write.written_back or write
            is_read = write.writes[space] & other.reads.get(space, 0)
            if is_read and automatic and self.bit[write] < self.bit[other]:
                # A flag stands between the two, but no flush.
                if not self.before(landed, other) if write.cached else self.bit[other.filled] < self.bit[write]:
                    yield "stale-cache"
            elif is_read and self.before(write, other):
                if not self.before(landed, other.filled or other):
                    yield "stale-cache"
            elif other.cached and other.writes:
                is_outside = self.before(landed, other.filled) or self.before(other.written_back, landed)
                if not is_outside:
                    yield "stale-cache" if one_core or ordered else "cross-core-race"
