"""Says what a race on a queue's buffer has to do with that queue, and proposes queue calls in place of flags."""

from collections.abc import Mapping

from ascemu.isa import Diagnostic, Edit, Kernel, Location, Pipe, Statement

from ..dialect.insertion import insertion
from ..dialect.queue_calls import queue_calls
from ..wire import Stage
from .buffers import Buffers, Queue

_KINDS = {
    (Pipe.MTE2, Pipe.V): "a VECIN queue",
    (Pipe.V, Pipe.MTE3): "a VECOUT queue",
    (Pipe.MTE2, Pipe.MTE3): "a TQueBind<VECIN, VECOUT>",
    (Pipe.MTE2, Pipe.MTE1): "an A1, B1 or C1 queue",
    (Pipe.MTE1, Pipe.M): "an A2, B2 or C2 queue",
    (Pipe.M, Pipe.FIX): "a CO1 queue",
}
"""By producer and consumer."""
_WITHOUT_FIXPIPE = _KINDS | {
    (Pipe.MTE2, Pipe.MTE1): "an A1 or B1 queue",
    (Pipe.MTE3, Pipe.MTE1): "a TQue<A1 or B1, depth, 1>, for data that comes by way of UB",
    (Pipe.MTE1, Pipe.M): "an A2 or B2 queue",
    (Pipe.M, Pipe.V): "a CO1 queue",
}
_CARGO = {(Pipe.MTE2, Pipe.V): "an input", (Pipe.V, Pipe.MTE3): "a result"}


def advise_on_queue(race: Diagnostic, first: Statement, second: Statement, buffers: Buffers, kernel: Kernel) -> None:
    assert race.conflict
    pipes = race.conflict.first_pipe, race.conflict.second_pipe
    shared = {queue for queue, _ in buffers.uses[first]} & {queue for queue, _ in buffers.uses[second]}
    if len(shared) != 1 or race.conflict.overtaken:
        return
    (queue,) = shared
    kinds = _KINDS if any(Pipe.FIX in core.pipes for core in kernel.arch.cores.values()) else _WITHOUT_FIXPIPE
    stages = {stage for used, stage in buffers.uses[second] if used == queue}
    if pipes == (queue.producer, queue.consumer):
        _missing_calls(race, queue, min(stages), second.location, kernel.sources.get(second.location.file, ""))
    elif pipes == (queue.consumer, queue.producer):
        race.help = f"{queue.name} orders a refill only by way of FreeTensor after (1), then AllocTensor before (2)"
    elif route := next((route for route in (pipes, pipes[::-1]) if route in kinds), None):
        _wrong_kind(race, queue, route, buffers, kinds)


def _missing_calls(race: Diagnostic, queue: Queue, stage: Stage, at: Location, text: str) -> None:
    if stage is Stage.DEQUEUED:
        race.help = f"{queue.name} orders only what comes before EnQue: move that call after (1), or queue it once more"
        return
    if stage is Stage.QUEUED:
        race.message += f": the tensor is still in {queue.name}, since its DeQue is missing"
        race.help = f"take it from {queue.name} with DeQue before (2)"
    else:
        race.message += f": the tensor has not gone through EnQue and DeQue of {queue.name}"
        race.help = f"call EnQue of {queue.name} after (1), and DeQue before (2)"
    place = insertion(text, at.line, each_turn=True)
    if place and place.ending == ";" and (calls := queue_calls(text, place.before_line, queue.name)):
        lines = [calls.deque] if stage is Stage.QUEUED else [calls.enque, calls.deque]
        race.fix, race.syncs = [Edit(place.before_line, f"{place.indent}{line};", at.file) for line in lines], {}


def _wrong_kind(
    race: Diagnostic, queue: Queue, route: tuple[Pipe, Pipe], buffers: Buffers, kinds: Mapping[tuple[Pipe, Pipe], str]
) -> None:
    """The queue's flags do not go between the two pipes that race."""
    own = queue.producer, queue.consumer
    kind, ordered = kinds.get(own, "a queue"), f"{queue.producer.name} and {queue.consumer.name}"
    users = {
        statement.instruction.pipe for statement, uses in buffers.uses.items() if any(used == queue for used, _ in uses)
    }
    if users.issuperset(own):  # it is worked on in place, and its own flags are needed too
        race.notes.append(f"{queue.name} is {kind}, whose plain EnQue and DeQue order only {ordered}")
        if users.issuperset((Pipe.MTE2, Pipe.V, Pipe.MTE3)):
            race.help = (
                "send the result through a VECOUT queue; or, to work in place, use a TQueBind<VECIN, VECOUT> with "
                "EnQue and DeQue for <GM, VECIN> after the load, and for <VECOUT, GM> before the store"
            )
        return
    race.message += f": {_CARGO.get(route, 'the data')} goes through {kind}, which orders only {ordered}"
    race.help = f"declare {queue.name} as {kinds[route]}, which orders {route[0].name} and {route[1].name}"
    race.fix, race.syncs = [], {}
