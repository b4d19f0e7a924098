"""The feed of cores whose scalar code runs elsewhere, such as in a C++ process.

Each core is a `Stream`: a generator of requests, which is sent the answer to each.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ascemu.isa import Buffer, CoreKind, InputError, Location, Pipe, Space, Statement, signed

from ..cores import CoreId
from ..decode.binding import Binder, Call, Calls, Renewal
from ..decode.bounds import Extent
from ..decode.memo import Memo
from ..decode.sites import Site, extent_of
from .feed import END, TURN, Code, Item, Listener, Reply, ScalarUnit, ScalarWork, Tag


class Issue(NamedTuple):
    """One instruction. It is answered with the value for one that has a result register, else with None."""

    statement: Statement
    """One object for each place in the source and form; its `operands` are not used."""
    values: tuple[Any, ...]
    """One for each of the form's operands but the result, in order. GM pointers are device addresses."""
    scalar_cycles: int = 0
    """Scalar work since the last instruction."""
    poll: bool = False
    """For a load: its value decides whether a loop reads it again."""
    extents: tuple[tuple[str, Extent], ...] = ()
    """The buffers that on-chip operands came from, by the operands' names. To leave one is a warning."""
    renewed: tuple[Renewal, ...] = ()
    """The buffers that have been handed out since the last instruction."""
    may_poll: bool = False
    """For a load: that is not known. Where it matters, the answer is a `Doubt`."""
    is_unasked: bool = False
    """For a load: the stream has the value from a `Peek`, and needs no answer."""


class Doubt(NamedTuple):
    """A load's value, which another core has written. The stream must next give a `Verdict` on that load."""

    value: int


class Verdict(NamedTuple):
    is_poll: bool


VARIES = ...
"""In a batch's table: the value of a late operand that comes with each execution."""


class Batch(NamedTuple):
    """Many instructions at once, each given by its place in a table. It is answered as the last of them is.

    A loop repeats few distinct instructions, and this way each is decoded only once.
    """

    table: Sequence[Issue]
    """From one batch to the next it is the same list, which has only grown, or else a new one."""
    numbers: Sequence[int]
    cycles: Sequence[int]
    """The scalar work before each, in place of that in the table."""
    words: Sequence[int]
    """The values that vary, in order, as signed 64-bit numbers."""

    def issues(self) -> Iterator[Issue]:
        words = iter(self.words)
        for number, cycles in zip(self.numbers, self.cycles, strict=True):
            issue = self.table[number]
            yield issue._replace(values=tuple(_filled(issue.values, words)), scalar_cycles=cycles)


class Peek(NamedTuple):
    """Answered with bytes of GM or UB as this core's scalar unit would see them, 0 outside. It is no access."""

    space: Space
    address: int
    size: int


class Contested(NamedTuple):
    """Answered with whether a load from there might race with another core's write, unless it is a poll."""

    space: Space
    address: int
    size: int


Stream = Generator[Issue | Batch | Peek | Contested | Verdict, Any, None]
OpenStream = Callable[[CoreId], Stream]


class _Table:
    """One core's table of a batch, decoded."""

    def __init__(self, issues: Sequence[Issue]) -> None:
        self.issues = issues
        self.calls: list[Call] = []
        self.late: list[list[Any]] = []
        self.stops: set[int] = set()
        """The numbers of those that end a turn."""


class _Unrolled(NamedTuple):
    """A batch as a unit hands it on, but for its words."""

    key: tuple[object, ...]
    items: list[Item]
    late: list[Any]


class _Decoder:
    """For one kind of core. The kernel's `code` collects the statements as they turn up, unless it has them."""

    def __init__(self, binder: Binder, kind: CoreKind, stepping: bool) -> None:
        self._binder, self._kind, self._stepping = binder, kind, stepping
        self._indices = {statement: index for index, statement in enumerate(binder.kernel.code.get(kind, ()))}
        self._calls: dict[Statement, tuple[Calls, list[bool]]] = {}
        """With each, which operands are late. A call's key is their count, its buffers, and the others' values."""
        self.work: Memo[int, Item] = Memo(lambda cycles: ScalarWork(0, cycles))
        self._decoded = Memo(self.decode)
        """For tables, which are mostly alike on all cores."""
        self._last = _Unrolled((), [], [])
        self.verdicts: dict[Site, bool] = {}
        """Whether each load is a poll, where that is known."""

    def decode(self, issue: Issue) -> tuple[Call, list[Any]]:
        """Its call, and its late operands."""
        calls, lateness = self._calls.get(issue.statement) or self._add(issue.statement)
        keyed = [value for value, is_late in zip(issue.values, lateness, strict=False) if not is_late]
        late = [value for value, is_late in zip(issue.values, lateness, strict=False) if is_late]
        late += issue.values[len(lateness) :]
        call = calls[len(late), issue.extents, issue.renewed, issue.is_unasked, *keyed]
        return call, [it if it is VARIES else signed(int(it)) for it in late]

    def _add(self, statement: Statement) -> tuple[Calls, list[bool]]:
        code, operands = self._binder.kernel.code[self._kind], statement.form.inputs()
        if statement not in self._indices:
            self._indices[statement] = len(code)
            code.append(statement)
        site = self._binder.site(statement, self._kind, self._indices[statement])
        site.feeds_poll = True
        names = [operand.name for operand in operands if not operand.is_late]

        def make(key: tuple[Any, ...]) -> Call:
            width, extents, renewed, is_unasked, *keyed = key
            values = site.fixed | dict(zip(names, keyed, strict=True))
            call = Call(site, values | {extent_of(name): extent for name, extent in extents}, width, renewed)
            call.is_unasked = is_unasked and not self._stepping
            return call

        self._calls[statement] = self._binder.calls(make), [operand.is_late for operand in operands]
        return self._calls[statement]

    def extend(self, table: _Table) -> None:
        for number in range(len(table.calls), len(table.issues)):
            call, late = self._decoded[table.issues[number]]
            table.calls.append(call)
            table.late.append(late)
            if (call.site.has_result and not call.is_unasked) or call.site.statement.form.holds_dispatch:
                table.stops.add(number)

    def unroll(self, batch: Batch, table: _Table) -> _Unrolled:
        """Cores take their turns one after another, and mostly send what the one before has sent."""
        key = batch.numbers, batch.cycles, table.calls, table.late
        if key != self._last.key:
            items: list[Any] = [None] * (2 * len(batch.numbers))
            items[::2] = map(self.work.__getitem__, batch.cycles)
            items[1::2] = map(table.calls.__getitem__, batch.numbers)
            late = [it for number in batch.numbers for it in table.late[number]]
            self._last = _Unrolled((batch.numbers, batch.cycles, table.calls.copy(), table.late.copy()), items, late)
        return self._last


class Streamed:
    has_polls = is_opaque = True

    def __init__(self, binder: Binder, open_stream: OpenStream, stepping: bool = False) -> None:
        self._code, self._open_stream, self._stepping = binder.kernel.code, open_stream, stepping
        self._decoders = {kind: _Decoder(binder, kind, stepping) for kind in binder.kernel.block}

    def start(self, core: CoreId, listener: Listener) -> ScalarUnit:
        return _Unit(self._open_stream(core), self._decoders[core.kind], listener, self._stepping)

    def waits(self, branch: Site, read: Site) -> bool:
        return self._decoders[branch.core.kind].verdicts.get(branch, False)

    def counts(self, kind: CoreKind, tally: Sequence[int]) -> list[int]:
        return [*tally, *[0] * (len(self._code[kind]) - len(tally))]


def _filled(late: Sequence[Any], words: Iterator[int]) -> list[int]:
    return [next(words) if it is VARIES else it for it in late]


class _Unit(ScalarUnit):
    def __init__(self, stream: Stream, decoder: _Decoder, listener: Listener, stepping: bool) -> None:
        super().__init__()
        self._decoder, self._listener, self._stepping = decoder, listener, stepping
        self._table = _Table(())
        self._last: Site | None = None
        self._doubted: Tag | None = None
        self._buffers: dict[str, Buffer] = {}
        self.code = self._run(stream)

    def position(self) -> Location | None:
        return self._last.statement.location if self._last else None

    def tally(self, issued: Mapping[int, int], held: Site | None) -> Sequence[int]:
        return tuple(issued.get(index, 0) for index in range(max(issued, default=-1) + 1))

    def register(self, number: int) -> int:
        raise InputError("a C++ kernel has no registers here, and its variables are out of reach; printf shows them")

    def buffers(self) -> Mapping[str, Buffer]:
        return self._buffers

    def _note_buffers(self, issue: Issue) -> None:
        """A buffer takes the place of those that had its bytes before."""
        spaces = {operand.name: operand.space for operand in issue.statement.form.operands}
        for operand, (name, start, end) in issue.extents:
            space, known = spaces[operand], self._buffers.get(name)
            if space is None or (known and (known.space, known.address, known.end) == (space, start, end)):
                continue
            for old in list(self._buffers.values()):
                if old.space is space and old.address < end and start < old.end:
                    del self._buffers[old.name]
            self._buffers[name] = Buffer(name, space, start, end - start, 1, end - start, issue.statement.location)

    def _run(self, stream: Stream) -> Code:
        answer: object = None
        try:
            while True:
                try:
                    request = stream.send(answer)
                except StopIteration:
                    break
                if isinstance(request, Batch):
                    answer = yield from self._take(request)
                elif isinstance(request, Issue):
                    call, late = self._decoder.decode(request)
                    answer = yield from self._issue(call, late, request.scalar_cycles, request)
                elif isinstance(request, Verdict):
                    assert self._last and self._doubted
                    self._decoder.verdicts[self._last] = request.is_poll
                    answer = yield from self._look(self._last, self._doubted)
                else:
                    if self.items:
                        self.nears_access, self.peeks_at = self._stepping, request.space
                        yield None
                        self.nears_access, self.peeks_at = False, None
                    ask = self._listener.peek if isinstance(request, Peek) else self._listener.is_contested
                    answer = ask(*request)
        finally:
            stream.close()
        while True:
            yield END

    def _take(self, batch: Batch) -> Generator[int | None, Reply, object]:
        if batch.table is not self._table.issues:
            self._table = _Table(batch.table)
        table, words, answer = self._table, iter(batch.words), None
        self._decoder.extend(table)
        if self._stepping or (table.stops and not table.stops.isdisjoint(batch.numbers)):
            for number, cycles in zip(batch.numbers, batch.cycles, strict=True):
                late = _filled(table.late[number], words)
                answer = yield from self._issue(table.calls[number], late, cycles, batch.table[number])
            return answer
        _, items, late = self._decoder.unroll(batch, table)
        self.items += items
        self.late += batch.words if len(batch.words) == len(late) else _filled(late, words)
        self._last = table.calls[batch.numbers[-1]].site
        if len(self.items) > TURN:
            yield None
        return None

    def _issue(self, call: Call, late: list[int], cycles: int, issue: Issue) -> Generator[int | None, Reply, object]:
        site = self._last = call.site
        self.items.append(self._decoder.work[cycles])
        if self._stepping:
            self._note_buffers(issue)
            self.nears_access = site.statement.auto_sync and site.statement.instruction.pipe is Pipe.S
            yield site.index
            self.nears_access = False
        self.items.append(call)
        self.late += late
        self.is_looking = issue.poll or issue.may_poll
        if call.is_unasked or not site.has_result:
            if site.statement.form.holds_dispatch or len(self.items) > TURN:
                yield None
            return None
        value, used, tag = yield None
        # What the program does with the value cannot be seen, so it counts as used at once.
        if used:
            self.items.append(used)
        if not tag:
            return value
        self._listener.use(site, tag, "scalar code")
        if issue.poll:
            self._decoder.verdicts[site] = True
        if issue.may_poll and site not in self._decoder.verdicts and self._listener.would_race(tag):
            self._doubted = tag
            return Doubt(value)
        yield from self._look(site, tag)
        return value

    def _look(self, site: Site, tag: Tag) -> Generator[int | None, Reply, object]:
        """The branch on a load's value is out of sight, so the load stands for it."""
        if self._listener.branch(site, tag._replace(taint=0), ()):
            yield None
        return None
