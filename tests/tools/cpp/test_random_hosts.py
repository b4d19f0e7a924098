"""Random host programs, judged by `Streams` and by a plain happens-before graph over sets of bytes.

`python -m tests.tools.cpp.test_random_hosts 2000` tries that many.
"""

import random
import sys
from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
from ascemu.tools.cpp.running.streams import PENDING_LIMIT, Cures, Job, Streams

from ascemu.emu import How, Pattern, Usage
from ascemu.isa import Location

SEEDS = 150
CORES, SIZE = 48, 128


class Use(NamedTuple):
    buffer: int
    way: str
    starts: tuple[int, ...]
    lengths: tuple[int, int]
    """From each start: so many bytes, a gap of three, and so many more."""


class Call(NamedTuple):
    name: str
    line: int
    stream: int = 0
    event: int = 0
    uses: tuple[Use, ...] = ()
    cores: int = 0


def program(seed):
    rng = random.Random(seed)
    streams, buffers, care = rng.randint(1, 4), rng.randint(1, 5), rng.choice([0.3, 1, 4])

    def use(*ways):
        starts = tuple(sorted(rng.sample(range(SIZE - 16), rng.randint(1, 3))))
        return Use(rng.randrange(buffers), rng.choice(ways), starts, (rng.randint(1, 6), rng.randint(1, 6)))

    weights = {"launch": 5, "async copy": 2, "copy": 1, "free": 0.2, "record": 3, "wait": 3 * care, "reset": 0.4}
    weights |= {"sync stream": care, "sync event": care, "sync device": care / 4}
    calls = []
    for line, name in enumerate(rng.choices(list(weights), list(weights.values()), k=rng.randint(4, 40)), 1):
        call = Call(name, line, rng.randrange(streams), rng.randrange(2))
        if name == "launch":
            uses = [use("read", "read", "write", "add", "max", "line") for _ in range(rng.randint(1, 3))]
            call = call._replace(uses=tuple(uses), cores=rng.choice([0, 0, 0, 8, 20, 24, 40]))
        elif name.endswith("copy"):
            call = call._replace(uses=(use("read"), use("write")))
        elif name == "free":
            call = call._replace(uses=(Use(rng.randrange(buffers), "write", (0, 3), (SIZE - 7, 1)),))
        calls.append(call)
    return calls * rng.choice([1, 1, 2])  # as in a loop


def by_graph(calls):
    """The pairs of lines that race, and the lines of launches that may starve with earlier ones."""
    before, host, last, recorded = {}, set(), {}, {}

    def reach(node):
        return set() if node is None else before[node] | {node}

    for node, call in enumerate(calls):
        before[node] = set(host)
        if call.name in ("launch", "async copy", "record", "wait", "reset"):
            before[node] |= reach(last.get(call.stream))
            last[call.stream] = node
        if call.name in ("wait", "sync event"):
            before[node] |= reach(recorded.get(call.event))
        elif call.name in ("record", "reset"):
            recorded[call.event] = node if call.name == "record" else None
        elif call.name == "sync stream":
            before[node] |= reach(last.get(call.stream))
        elif call.name == "sync device":
            before[node] |= set(range(node))
        if call.name in ("copy", "free") or call.name.startswith("sync"):
            host = reach(node)

    def touched(use):
        first, second = use.lengths
        return {
            (use.buffer, start + i)
            for start in use.starts
            for i in [*range(first), *range(first + 3, first + 3 + second)]
        }

    harmless = [{"read"}, {"add"}, {"max"}, {"read", "line"}]
    races = {
        (calls[a].line, calls[b].line)
        for a, b in combinations(range(len(calls)), 2)
        if a not in before[b]
        and any(
            {u.way, v.way} not in harmless and touched(u) & touched(v) for u in calls[a].uses for v in calls[b].uses
        )
    }
    meeting = [node for node, call in enumerate(calls) if call.cores]
    starving = {
        calls[group[-1]].line
        for size in (2, 3, 4)
        for group in combinations(meeting, size)
        if sum(calls[node].cores for node in group) > CORES
        and all(a not in before[b] for a, b in combinations(group, 2))
    }
    return races, starving


def usage(use):
    how = {"read": How.READ, "write": How.WRITE, "line": How.WRITE_BACK}.get(use.way, How.ATOMIC)
    first, second = use.lengths
    pattern = Pattern(np.array([[0, first], [first + 3, first + 3 + second]]), np.array(use.starts))
    return Usage(f"b{use.buffer}", use.buffer << 20, how, [pattern], use.way if how is How.ATOMIC else "")


def new_streams():
    return Streams({"vector": CORES}, Cures("", "", ""))


def by_streams(calls):
    streams, found = new_streams(), []
    for name, line, stream, event, uses, cores in calls:
        job = Job(name, Location("host", line), [usage(use) for use in uses], {"vector": cores} if cores else {})
        match name:
            case "launch" | "async copy":
                found += streams.submit(stream, job)
            case "copy" | "free":
                found += streams.perform(job)
            case "record":
                streams.record(event, stream)
            case "wait":
                streams.wait(stream, event)
            case "reset":
                streams.reset(event)
            case "sync stream":
                streams.synchronize_stream(stream)
            case "sync event":
                streams.synchronize_event(event)
            case "sync device":
                streams.synchronize_device()
    for stream in range(4):
        streams.synchronize_stream(stream)
    assert len(streams) == 0
    races = {tuple(each.lines) for each in found if "starve" not in each.message}
    return races, {each.lines[-1] for each in found if "starve" in each.message}


def compare(seeds):
    tally = Counter()
    for seed in seeds:
        (races, starving), (want_races, want_starving) = by_streams(program(seed)), by_graph(program(seed))
        tally["clean"] += not (want_races or want_starving)
        tally["with a race"] += bool(want_races)
        tally["that can starve"] += bool(want_starving)
        tally["racing pairs"] += len(want_races)
        tally["starving launches"] += len(want_starving)
        tally["missed"] += len(want_races - races) + len(want_starving - starving)
        tally["false"] += len(races - want_races) + len(starving - want_starving)
    return tally


def test_streams_agree_with_the_graph():
    tally = compare(range(SEEDS))
    assert (tally["missed"], tally["false"]) == (0, 0)
    assert all(tally[kind] for kind in ("clean", "with a race", "that can starve"))


def test_a_host_that_never_waits_leaves_a_bounded_history():
    streams, at = new_streams(), Location("host", 1)
    for _ in range(100):
        streams.submit(0, Job("the same", at, [Usage.of_range("x", 0, How.WRITE, 0, 8)]))
    assert len(streams) == 1
    for offset in range(PENDING_LIMIT + 10):
        streams.submit(0, Job("another", at, [Usage.of_range("x", 0, How.WRITE, offset, 8)]))
    assert len(streams) == PENDING_LIMIT


if __name__ == "__main__":
    total = compare(range(*map(int, sys.argv[1:])))
    print(dict(total))
    sys.exit(total["missed"] + total["false"] > 0)
