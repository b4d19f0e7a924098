"""The feed of cores whose scalar code runs elsewhere, such as in a C++ process.

Each core is a `Stream`: a generator of requests, which is sent the answer to each.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ascemu.isa import CoreKind, Location, Space, Statement, signed

from ..cores import CoreId
from ..decode.binding import Binder, Call, Calls
from ..decode.memo import Memo
from ..decode.sites import Site
from .feed import END, TURN, Code, Item, Listener, Reply, ScalarUnit, ScalarWork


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
            statement, values, _, poll = self.table[number]
            yield Issue(statement, tuple(next(words) if it is VARIES else it for it in values), cycles, poll)


class Peek(NamedTuple):
    """Answered with bytes of GM or UB as this core's scalar unit would see them, 0 outside. It is no access."""

    space: Space
    address: int
    size: int


Stream = Generator[Issue | Batch | Peek, Any, None]
OpenStream = Callable[[CoreId], Stream]


class _Decoder(NamedTuple):
    """For one statement."""

    calls: Calls
    """By the number of late operands, then the values of the others."""
    lateness: list[bool]

    def decode(self, values: tuple[Any, ...]) -> tuple[Call, list[Any]]:
        """The call, and the late operands."""
        keyed = [value for value, is_late in zip(values, self.lateness, strict=False) if not is_late]
        late = [value for value, is_late in zip(values, self.lateness, strict=False) if is_late]
        late += values[len(self.lateness) :]
        return self.calls[len(late), *keyed], [it if it is VARIES else signed(int(it)) for it in late]


class Streamed:
    has_polls = is_opaque = True

    def __init__(self, binder: Binder, open_stream: OpenStream, stepping: bool = False) -> None:
        """The kernel's `code` collects the statements as they turn up."""
        self._binder, self._open_stream, self._stepping = binder, open_stream, stepping
        self._decoders: dict[tuple[CoreKind, Statement], _Decoder] = {}
        self._work: Memo[int, Item] = Memo(lambda cycles: ScalarWork(0, cycles))

    def start(self, core: CoreId, listener: Listener) -> ScalarUnit:
        return _Unit(self._open_stream(core), partial(self._decode, core.kind), self._work, listener, self._stepping)

    def counts(self, kind: CoreKind, tally: Sequence[int]) -> list[int]:
        return [*tally, *[0] * (len(self._binder.kernel.code[kind]) - len(tally))]

    def _decode(self, kind: CoreKind, issue: Issue) -> tuple[Call, list[Any]]:
        key = kind, issue.statement
        decoder = self._decoders.get(key) or self._decoders.setdefault(key, self._decoder(*key))
        return decoder.decode(issue.values)

    def _decoder(self, kind: CoreKind, statement: Statement) -> _Decoder:
        code, operands = self._binder.kernel.code[kind], statement.form.inputs()
        site = self._binder.site(statement, kind, len(code))
        site.feeds_poll = True
        code.append(statement)
        names = [operand.name for operand in operands if not operand.is_late]

        def make(key: tuple[Any, ...]) -> Call:
            return Call(site, site.fixed | dict(zip(names, key[1:], strict=True)), key[0])

        return _Decoder(self._binder.calls(make), [operand.is_late for operand in operands])


class _Table:
    """A batch's table, decoded."""

    def __init__(self, issues: Sequence[Issue]) -> None:
        self.issues = issues
        self.calls: list[Call] = []
        self.late: list[list[Any]] = []
        self.stops: set[int] = set()
        """Those that end a turn."""


class _Unit(ScalarUnit):
    def __init__(
        self,
        stream: Stream,
        decode: Callable[[Issue], tuple[Call, list[Any]]],
        work: Mapping[int, Item],
        listener: Listener,
        stepping: bool,
    ) -> None:
        super().__init__()
        self._decode, self._work, self._listener, self._stepping = decode, work, listener, stepping
        self._table = _Table(())
        self._last: Site | None = None
        self.code = self._run(stream)

    def position(self) -> Location | None:
        return self._last.statement.location if self._last else None

    def tally(self, issued: Mapping[int, int], held: Site | None) -> Sequence[int]:
        return tuple(issued.get(index, 0) for index in range(max(issued, default=-1) + 1))

    def _run(self, stream: Stream) -> Code:
        answer: int | bytes | None = None
        try:
            while True:
                try:
                    request = stream.send(answer)
                except StopIteration:
                    break
                if isinstance(request, Batch):
                    answer = yield from self._take(request)
                elif isinstance(request, Issue):
                    answer = yield from self._issue(*self._decode(request), request.scalar_cycles, request.poll)
                else:
                    if self.items:
                        yield None
                    answer = self._listener.peek(*request)
        finally:
            stream.close()
        while True:
            yield END

    def _take(self, batch: Batch) -> Generator[int | None, Reply, int | None]:
        table, words, answer = self._decoded(batch.table), iter(batch.words), None
        if self._stepping or not table.stops.isdisjoint(batch.numbers):
            for number, cycles in zip(batch.numbers, batch.cycles, strict=True):
                late = [next(words) if it is VARIES else it for it in table.late[number]]
                answer = yield from self._issue(table.calls[number], late, cycles, batch.table[number].poll)
            return answer
        # The usual case, with no Python statement for each instruction.
        items: list[Any] = [None] * (2 * len(batch.numbers))
        items[::2] = map(self._work.__getitem__, batch.cycles)
        items[1::2] = map(table.calls.__getitem__, batch.numbers)
        self.items += items
        self.late += [next(words) if it is VARIES else it for number in batch.numbers for it in table.late[number]]
        self._last = items[-1].site
        if len(self.items) > TURN:
            yield None
        return None

    def _decoded(self, issues: Sequence[Issue]) -> _Table:
        if issues is not self._table.issues:
            self._table = _Table(issues)
        table = self._table
        for number in range(len(table.calls), len(issues)):
            call, late = self._decode(issues[number])
            table.calls.append(call)
            table.late.append(late)
            if call.site.has_result or call.site.statement.form.holds_dispatch:
                table.stops.add(number)
        return table

    def _issue(self, call: Call, late: list[int], cycles: int, poll: bool) -> Generator[int | None, Reply, int | None]:
        site = self._last = call.site
        if self._stepping:
            yield site.index
        self.items += self._work[cycles], call
        self.late += late
        self.wants_poll = poll
        if not site.has_result:
            if site.statement.form.holds_dispatch or len(self.items) > TURN:
                yield None
            return None
        value, used, tag = yield None
        # What the program does with the value cannot be seen, so it counts as used at once.
        if used:
            self.items.append(used)
        if tag:
            self._listener.use(site, tag, "scalar code")
            if self._listener.branch(site, tag._replace(taint=0), ()):
                yield None
        return value
