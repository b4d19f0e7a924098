"""Cross-core flags: the order that they give, and counters that overflow or are left above zero.

Each complete round of signals adds one to a *counter* of each receiver, and carries all that its senders knew.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ascemu.isa import Scope, SignalCounter, plural

from ..cores import Layout
from ..decode.ops import Op, S
from ..rendezvous import Rendezvous
from .clocks import EPOCH, ZERO, Actor, Knowledge, Moment, VectorClock, raised
from .findings import Findings, finding, line_of, mark


class _Round(NamedTuple):
    known: Knowledge
    op: Op
    """The signal that completed it."""
    signals: Sequence[tuple[Moment, Op]]


class _Taken(NamedTuple):
    """A wait has ended for all whose clock of its core has reached this value in this entry."""

    entry: int
    value: int


class _Counter:
    """One id on one core."""

    def __init__(self) -> None:
        self.ready: deque[_Round] = deque()
        self.rounds = self.waits = 0
        self.recent: deque[Op] = deque()
        """The signals of as many rounds as it can hold."""
        self.taken: deque[_Taken] = deque()
        """The waits for those rounds."""
        self.latest: dict[str, tuple[Moment, Op]] = {}
        """For an intra-block flag: its last signal and its last wait, under those words."""

    def is_bystander(self, round: _Round) -> bool:
        return round.op.site.statement.is_for_one and not self.waits


class Signals:
    def __init__(self, layout: Layout, cores: Sequence[Actor], findings: Findings, limit: int) -> None:
        self.layout, self.cores, self.findings, self.limit = layout, cores, findings, limit
        self._rendezvous: Rendezvous[tuple[Moment, Op]] = Rendezvous(layout)
        self._counters: dict[tuple[int, SignalCounter], _Counter] = {}
        self.spans_launch = False
        """Whether some signal has concerned all blocks."""

    def _counter(self, index: int, id: SignalCounter) -> _Counter:
        return self._counters.get((index, id)) or self._counters.setdefault((index, id), _Counter())

    def send(self, op: Op, at: Moment) -> None:
        statement, mode, peer = op.site.statement, op.effect.mode, op.effect.peer
        self.spans_launch |= op.effect.scope is Scope.LAUNCH
        if op.effect.scope is not Scope.LAUNCH and not self.layout.is_mixed:
            message = f"a signal of mode {mode} reaches no one, since this is no mix kernel"
            lost = finding("suspicious-operand", message, mark(statement, operand="config"))
            self.findings.report(lost, (statement,), [at.core])
        elif peer is not None and self.layout.peer(at.core.index, peer) is None:
            message = f"this signal reaches no one, since the block has no vector core {peer}"
            lost = finding("suspicious-operand", message, mark(statement, operand="id"))
            self.findings.report(lost, (statement,), [at.core])
        at = at._replace(clock=raised(at.clock, at.pipe, at.number))
        receivers, signals = self._rendezvous.send(at.core.index, op.effect, (at, op))
        known: Knowledge = {}
        for signal, _ in signals:
            signal.tell(known)
        for receiver in receivers:
            id = self._rendezvous.counter(at.core.index, op.effect)
            if peer is not None:
                self._check_turn(self._counter(receiver, id), "signal", at, op)
            self._arrive(receiver, id, _Round(known, op, signals))

    def _check_turn(self, counter: _Counter, what: str, at: Moment, op: Op) -> None:
        """A counter does not say whose signal a wait has taken, so two pipes must not use it at once."""
        before, earlier = counter.latest.get(what, (at, op))
        counter.latest[what] = at, op
        if before.pipe not in (at.pipe, S) and not before.ends_before(at):
            statements = earlier.site.statement, op.site.statement
            message = f"two pipes use one intra-block flag, and nothing says which {what} comes first"
            marks = mark(statements[0], f"(1) one {what}", "pipe"), mark(statements[1], "(2) the other", "pipe")
            help = "give each pipe its own id; only the order of this run has been checked"
            self.findings.report(finding("suspicious-operand", message, *marks, help=help), statements, at.core.alone)

    def _arrive(self, receiver: int, id: SignalCounter, round: _Round) -> None:
        counter = self._counter(receiver, id)
        counter.ready.append(round)
        counter.rounds += 1
        counter.recent.append(round.op)
        if counter.rounds <= self.limit:
            return
        oldest, core = counter.recent.popleft(), self.cores[receiver]
        if counter.is_bystander(round):
            return
        taken = counter.taken.popleft() if counter.waits >= counter.rounds - self.limit else None
        if not taken or round.known.get(core, ZERO)[taken.entry] < taken.value:
            statements = oldest.site.statement, round.op.site.statement
            message = f"{id} of {core.name} can count past {self.limit} and abort"
            marks = (
                mark(statements[0], f"(1) signal {counter.rounds - self.limit}"),
                mark(statements[1], f"(2) signal {counter.rounds} is not ordered after the wait for (1)"),
            )
            help = f"have the consumer signal back, so that the producer is never over {self.limit} rounds ahead"
            self.findings.add(
                "flag-double-set", statements, [core], lambda: finding("flag-double-set", message, *marks, help=help)
            )

    def take(self, wait: Op, at: Moment, ahead: int) -> VectorClock | None:
        """End a core's wait, if its round has come, and give what the senders knew of the core's own pipes.

        `ahead` counts the earlier waits on the counter that have not ended.
        """
        core, number = at.core, at.number
        counter = self._counter(core.index, wait.effect.counter)
        if len(counter.ready) <= ahead:
            return None
        if wait.effect.counter.peer is not None:
            self._check_turn(counter, "wait", at, wait)
        news = counter.ready[ahead].known
        del counter.ready[ahead]
        if wait.pipe == S:
            own, taken = core.acquire(news), _Taken(EPOCH, len(core.known) - 1)
        else:
            own, taken = core.acquire_on(wait.pipe, number, news), _Taken(wait.pipe, number)
        counter.waits += 1
        if counter.waits > counter.rounds - self.limit:
            counter.taken.append(taken)
        return own

    def hints(self, core: Actor, id: SignalCounter, ahead: int) -> Iterator[str]:
        counter = self._counter(core.index, id)
        rounds, waits = plural(counter.rounds, "complete round"), plural(counter.waits + ahead + 1, "wait")
        yield f"{id} of {core.name}: {rounds} of signals, and {waits}"
        if id.peer is not None:
            if (sender := self.layout.peer(core.index, id.peer)) is None:
                yield "the block has no core that could send it"
                return
            yield f"only {self.cores[sender].name} can send it, with id {SignalCounter(id.id, core.id.subblock).number}"
        for meeting in self._rendezvous.incomplete():
            if meeting.counter == id and core.index in meeting.receivers:
                missing = [self.layout.id(sender).name for sender in meeting.senders if sender not in meeting.sent]
                more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
                op = next(iter(meeting.sent.values()))[0][1]
                yield f"the signal at {line_of(op.site.statement)} has not come from {', '.join(missing[:3])}{more}"
                return
        for (index, other), state in self._counters.items():
            if index == core.index and state.ready:
                what = f"with id {other.number}" if other.kind == id.kind else f"on {other}"
                yield f"a signal {what}, from {line_of(state.ready[0].op.site.statement)}, has not been taken"
                return

    def report_left_set(self) -> None:
        left = (round for state in self._counters.values() for round in state.ready if not state.is_bystander(round))
        rounds = {id(round.signals): round for round in left}
        for round in rounds.values():
            for at, op in round.signals:
                wait = "wait_flag_dev" if op.effect.peer is None else "wait_intra_block"
                self._report("flag-left-set", at, op, "is left set", f"no {wait} takes this signal")
        for meeting in self._rendezvous.incomplete():
            for at, op in chain.from_iterable(meeting.sent.values()):
                self._report(
                    "suspicious-operand", at, op, "never rises", "the other senders of this signal are missing"
                )

    def _report(self, code: str, at: Moment, op: Op, what: str, note: str) -> None:
        statement, message = op.site.statement, f"the {SignalCounter(op.effect.id, op.effect.peer)} {what}"
        self.findings.add(code, (statement,), at.core.alone, lambda: finding(code, message, mark(statement, note)))
