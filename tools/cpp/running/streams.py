"""Happens-before among a host's launches, copies and frees. It knows nothing of the language that the host is in.

Each of those is a *job*, and jobs are numbered as the host submits them. A job on a stream is *pending* until the host
has waited for it; then it is forgotten, since all that the host submits later comes after it. So the host needs no
clock. That of a stream or an event gives, for each stream, the number up to which its jobs come first.

Blind spots: the threads of a host count as one, and a stream remembers only its latest `PENDING_LIMIT` distinct jobs.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ascemu.emu import How, Usage, describe_bytes
from ascemu.isa import Array, Diagnostic, Location, Mark

PENDING_LIMIT = 4096
_GROUPS_TRIED = 200
"""Of launches that may run beside a new one. The largest launch comes first, so no pair that can starve is missed."""
Clock = dict[Hashable, int]

_VERBS = {
    How.READ: ("reads", "reading"),
    How.WRITE: ("writes", "writing"),
    How.ATOMIC: ("atomically updates", "atomically updating"),
    How.WRITE_BACK: ("writes back a cache line of", "writing back a cache line of"),
}


class Job(NamedTuple):
    who: str
    """The subject of a sentence, such as "the launch of add"."""
    at: Location
    usages: Sequence[Usage]
    cores: Mapping[str, int] = {}
    """How many of each kind it needs all at once, if it may start with fewer and then wait for the rest."""
    verb: str = ""
    """What it does, if the usage does not say it."""


class Cures(NamedTuple):
    """What the host's API calls them."""

    synchronize: str
    wait_event: str
    batch_mode: str


class _Pending(NamedTuple):
    job: Job
    stream: Hashable
    number: int
    clock: Clock

    def is_before(self, clock: Clock) -> bool:
        return self.number <= clock.get(self.stream, 0)


class Streams:
    """Streams and events are any hashable values, and exist once they are named."""

    def __init__(self, cores: Mapping[str, int], cures: Cures) -> None:
        """`cores` counts the chip's, by kind."""
        self._cores, self._cures = cores, cures
        self.submitted = 0
        """The number of the latest job."""
        self._pending: dict[Hashable, dict[Hashable, _Pending]] = {}
        """By stream, oldest first."""
        self._clocks: dict[Hashable, Clock] = {}
        self._events: dict[Hashable, Clock] = {}

    def submit(self, stream: Hashable, job: Job) -> list[Diagnostic]:
        """Queue a job, and give its races with earlier ones."""
        self.submitted += 1
        clock = self._clocks[stream] = {**self._clocks.get(stream, {}), stream: self.submitted}
        beside = self._beside(clock)
        help = f"put both on one stream, or record an event after (1) and await it with {self._cures.wait_event}"
        found = [*_races(beside, job, help), *self._starvation(beside, job)]
        # Of equal jobs only the latest matters: when it has finished, so have the others.
        key: tuple[object, ...] = job.who, job.at, *job.cores.items(), *(usage.key() for usage in job.usages)
        if job.cores:  # an earlier one may run beside more, if its stream has since waited for another
            key += tuple((each, number) for each, number in clock.items() if each != stream)
        queue = self._pending.setdefault(stream, {})
        queue.pop(key, None)
        queue[key] = _Pending(job, stream, self.submitted, clock)
        if len(queue) > PENDING_LIMIT:
            del queue[next(iter(queue))]
        return found

    def perform(self, job: Job) -> list[Diagnostic]:
        """The same for what the host does itself, at once and without waiting for any stream."""
        return list(_races(self._beside({}), job, f"before (2), wait for (1) with {self._cures.synchronize}"))

    def record(self, event: Hashable, stream: Hashable) -> None:
        self._events[event] = self._clocks.get(stream, {})

    def reset(self, event: Hashable) -> None:
        self._events.pop(event, None)

    def wait(self, stream: Hashable, event: Hashable) -> None:
        """What the stream gets from now on comes after the event's latest record, if it has one."""
        own, other = self._clocks.get(stream, {}), self._events.get(event, {})
        self._clocks[stream] = {each: max(own.get(each, 0), other.get(each, 0)) for each in self._pending}

    def synchronize_stream(self, stream: Hashable) -> None:
        self._forget(self._clocks.pop(stream, {}))

    def synchronize_event(self, event: Hashable) -> None:
        self._forget(self._events.get(event, {}))

    def synchronize_device(self) -> None:
        self._pending.clear()
        self._clocks.clear()

    def is_pending(self, stream: Hashable, number: int) -> bool:
        return stream in self._pending and next(iter(self._pending[stream].values())).number <= number

    def __len__(self) -> int:
        """How many jobs are remembered."""
        return sum(map(len, self._pending.values()))

    def _forget(self, clock: Clock) -> None:
        for stream in clock.keys() & self._pending.keys():
            self._pending[stream] = {key: it for key, it in self._pending[stream].items() if not it.is_before(clock)}
            if not self._pending[stream]:
                del self._pending[stream]

    def _beside(self, clock: Clock) -> list[_Pending]:
        """The pending jobs that a clock does not cover."""
        found = []
        for queue in self._pending.values():
            for pending in reversed(queue.values()):
                if pending.is_before(clock):
                    break
                found.append(pending)
        return found

    def _starvation(self, beside: Sequence[_Pending], job: Job) -> Iterator[Diagnostic]:
        for kind, need in job.cores.items():
            candidates = sorted((it for it in beside if kind in it.job.cores), key=lambda it: -it.job.cores[kind])
            for group in islice(_concurrent(candidates), _GROUPS_TRIED):
                if need + sum(it.job.cores[kind] for it in group) > self._cores[kind]:
                    yield self._starving([*(it.job for it in sorted(group, key=lambda it: it.number)), job], kind)
                    return

    def _starving(self, jobs: Sequence[Job], kind: str) -> Diagnostic:
        return Diagnostic(
            "stream-race",
            "error",
            f"{len(jobs)} launches that each wait for all their cores may run at once, and starve each other",
            [Mark(job.at, f"({i}) {job.who} needs {job.cores[kind]} {kind} cores") for i, job in enumerate(jobs, 1)],
            [f"the chip has {self._cores[kind]} {kind} cores, so each launch may get a part and wait forever"],
            f"have them start on all their cores at once with {self._cures.batch_mode}, or order their streams",
        )


def _concurrent(jobs: Sequence[_Pending]) -> Iterator[list[_Pending]]:
    """Each group of which no job comes before another."""
    for index, first in enumerate(jobs):
        yield [first]
        rest = [it for it in jobs[index + 1 :] if not (it.is_before(first.clock) or first.is_before(it.clock))]
        yield from ([first, *group] for group in _concurrent(rest))


def _races(beside: Sequence[_Pending], job: Job, help: str) -> Iterator[Diagnostic]:
    """One for each earlier line."""
    reported = set()
    for earlier in (pending.job for pending in beside):
        if earlier.at not in reported and (clash := _clash(earlier, job)):
            reported.add(earlier.at)
            first, second, spans = clash
            (did, doing), does = _VERBS[first.how], job.verb or _VERBS[second.how][0]
            yield Diagnostic(
                "stream-race",
                "error",
                f"{job.who} {does} {second.name} while {earlier.who} may still be {doing} it",
                [Mark(earlier.at, f"(1) {did} {first.name}"), Mark(job.at, f"(2) {does} it; nothing orders the two")],
                [f"both touch {describe_bytes(spans, second.name)}"],
                help,
            )


def _clash(earlier: Job, later: Job) -> tuple[Usage, Usage, Array] | None:
    for first in earlier.usages:
        for second in later.usages:
            if (spans := first.clash(second)) is not None:
                return first, second, spans
    return None
