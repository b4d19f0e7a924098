"""What a core that never finishes is left waiting for."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ascemu.isa import PIPES, Space, Statement

from ..decode.log import Entry
from ..decode.ops import DRAIN, GET, IDLE, PIPE_WAIT, POLL, WAIT, WAIT_SIGNAL, Op, S
from ..timeline import Hang
from .pipeline import Pipeline


def hangs(pipeline: Pipeline) -> Iterator[Hang]:
    """For a pipeline of one core, once nothing can move."""
    core = pipeline.cores[0]
    if rest := list(_undispatched(pipeline)):
        op = rest[0].op
        if op.queue == S:
            yield _hang(core, S, op, pipeline.now, rest[1:])
        else:
            yield Hang("queue", core, PIPES[S], op.site.statement, pipeline.now, _statements(rest), PIPES[op.queue])
    for pipe, queue in enumerate(pipeline.queues):
        if queue:
            start = max(pipeline.dispatched[pipe][0], pipeline.free[pipe], pipeline.done[pipe])
            yield _hang(core, pipe, queue[0].op, start, islice(queue, 1, None))


def _undispatched(pipeline: Pipeline) -> Iterator[Entry]:
    chunk, position = pipeline.chunk, pipeline.position
    while True:
        yield from (entry for entry in chunk.entries[position:] if entry.op is not IDLE)
        following = [it for it in chunk.next if pipeline.cores[0] in it.cores]
        if not following:
            return
        chunk, position = following[0], 0


def _statements(entries: Iterable[Entry]) -> list[Statement]:
    return [entry.op.site.statement for entry in entries if entry.op.kind != POLL]


def _hang(core: int, pipe: int, op: Op, start: float, behind: Iterable[Entry]) -> Hang:
    hang = Hang(_kind(op), core, PIPES[pipe], op.site.statement, start, _statements(behind))
    if op.kind == WAIT:
        return hang._replace(other_pipe=op.effect.flag.src, id=op.effect.flag.id)
    if op.kind in (WAIT_SIGNAL, PIPE_WAIT):
        return hang._replace(id=op.effect.counter.number)
    if op.kind == GET:
        return hang._replace(id=op.effect.id)
    return hang


def _kind(op: Op) -> str:
    kinds = {
        WAIT: "flag",
        DRAIN: "barrier",
        WAIT_SIGNAL: "cross-core",
        PIPE_WAIT: "cross-core",
        POLL: "poll",
        GET: "lock",
    }
    if op.kind in kinds:
        return kinds[op.kind]
    if op.unit_flag:
        return "unit-flag"
    return "result" if op.touches(Space.REG) else "automatic"
