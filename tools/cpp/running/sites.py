"""The places where one launch's cores call intrinsics, and the instructions that their calls stand for."""

import struct
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ascemu.emu import VARIES, Batch, Doubt, Issue
from ascemu.isa import WORD, Chip, CoreKind, Diagnostic, Mark, Number, Operand, Space, Statement

from ..sources import Place
from ..wire import ANSWERED, AUTO_SYNC, ORIGIN_SHIFT, POINTER, POLL, TEXT, Message, SiteMark, Tag, in_gm
from .buffers import Buffers, CoreBuffers, Use
from .findings import OwnFindings
from .obstacles import Obstacles
from .operands import NoOverload, Signature, Source, as_declared, refusal, signature_on, skipped
from .resolver import Resolver

if TYPE_CHECKING:
    from .functions import VectorFunctions

_CACHE_LIMIT = 4096
_CALL = struct.Struct("<8x4Q")
"""The start of a `Record.CALL`, which has no frames. Each core sends many."""


class Sites:
    """Cores share statements, so that the emulator can check together those that issue the same."""

    def __init__(self, chip: Chip, resolvers: Mapping[CoreKind, Resolver], auto_sync: bool) -> None:
        self.chip, self.resolvers, self.auto_sync = chip, resolvers, auto_sync
        self.places: dict[Statement, Place] = {}
        self.stray: dict[Statement, int] = {}
        """GM operands that pointed elsewhere."""
        self.findings, self.buffers = OwnFindings(), Buffers()
        self.obstacles = Obstacles(chip.arch)
        self._known: dict[tuple[CoreKind, bytes], CallSite] = {}
        self._statements: dict[object, Statement] = {}

    @cached_property
    def functions(self) -> "VectorFunctions":
        from .functions import VectorFunctions  # only some chips have them

        return VectorFunctions(self.chip, self.resolvers, self.places)

    def get(self, kind: CoreKind, payload: bytes) -> "CallSite":
        if (kind, payload) not in self._known:
            self._known[kind, payload] = self._read(kind, Message.of(payload))
        return self._known[kind, payload]

    def _read(self, kind: CoreKind, message: Message) -> "CallSite":
        marks, count = message.words
        tags, mnemonic = message.data[:count], message.data[count:].decode()
        place, arch = self.resolvers[kind].place(message.frames), self.chip.arch
        try:
            found = signature_on(arch, mnemonic, tags, place)
        except NoOverload as error:
            code = "compile" if mnemonic in arch.instructions else "unsupported"
            self.obstacles.add(place.location, str(error), error.having, code)
            found = skipped(arch)
        if not arch.cores[kind].runs(found.instruction.cores):
            help = "declare the kernel __vector__, __cube__ or __mix__(1, 2), or pass --kind; in a mix kernel, "
            help += "put each core's part under ASCEND_IS_AIV and ASCEND_IS_AIC, or #ifdef __DAV_VEC__ and __DAV_CUBE__"
            needed, own = arch.cores[found.instruction.cores[0]].noun, arch.cores[kind].noun
            raise refusal(place.location, f"{mnemonic} needs a {needed} core, but this is a {own} core", help)
        if found.form.operands and found.form.operands[0].role == "body":
            found = found._replace(sources=(Source(0, self.functions.traces.__getitem__), *found.sources[1:]))
        auto_sync = bool(marks & AUTO_SYNC) and self.auto_sync
        made = Statement(found.instruction, found.form, found.types, {}, place.location, auto_sync=auto_sync)
        made.is_for_one = bool(marks & SiteMark.FOR_ONE)
        statement = self._statements.setdefault((kind, message.frames, made.name, made.form, auto_sync), made)
        self.places.setdefault(statement, place)
        return CallSite(self, statement, found, tags, marks)


class Call(NamedTuple):
    """An intrinsic with its arguments, some of which may vary."""

    site: "CallSite"
    arguments: list[Any]
    """One that varies has the value that its words count from."""
    varying: list[int]
    issue: Issue
    is_regular: bool
    """Whether each argument that varies is a late operand, as the issue can then say."""


class CallSite:
    def __init__(self, sites: Sites, statement: Statement, found: Signature, tags: bytes, marks: int) -> None:
        self._sites, self._statement, self._sources = sites, statement, found.sources
        self._is_poll, self.is_answered = bool(marks & POLL), bool(marks & ANSWERED)
        self.is_look = self.is_answered and bool(marks & SiteMark.LOOK)
        self._operands, self._tags = statement.form.inputs(), tags
        self._words = struct.Struct(f"<{len(tags)}Q")
        self._texts = [index for index, tag in enumerate(tags) if tag == TEXT]
        self._on_chip = {
            source.argument: operand.name
            for operand, source in zip(self._operands, self._sources, strict=False)
            if operand.space not in (None, Space.GM) and source.argument is not None and tags[source.argument] & POINTER
        }
        """The arguments that may be pointers from tensors, with their operands' names."""
        self._calls: dict[tuple[int, int, bytes, int], Call] = {}

    def call(self, varies: int, renewals: int, data: bytes, buffers: CoreBuffers) -> Call:
        """From a `Record.CALL`."""
        key = varies, renewals, data, buffers.history
        if key not in self._calls:
            if len(self._calls) > _CACHE_LIMIT:
                self._calls.clear()
            self._calls[key] = self._read(varies, renewals, data, buffers)
        return self._calls[key]

    def _read(self, varies: int, renewals: int, data: bytes, buffers: CoreBuffers) -> Call:
        arguments: list[Any] = [*self._words.unpack_from(data)] or [0]
        uses: dict[str, Use] = {}
        for index, name in self._on_chip.items():
            if use := buffers.use(arguments[index] >> ORIGIN_SHIFT):
                arguments[index] &= (1 << ORIGIN_SHIFT) - 1
                uses[name] = use
        self._sites.buffers.note_uses(self._statement, uses.values())
        at = self._words.size
        for index in self._texts:
            arguments[index], at = data[at : at + arguments[index]].decode(errors="replace"), at + arguments[index]
        varying = [index for index in range(len(arguments)) if varies >> index & 1]
        issue = self.issue(arguments)._replace(
            extents=tuple((name, use.buffer.extent) for name, use in uses.items()),
            renewed=tuple(map(buffers.renewal, struct.unpack_from(f"<{renewals}H", data, at))),
        )
        values, late = list(issue.values), []
        for position, (operand, source) in enumerate(zip(self._operands, self._sources, strict=False)):
            if source.argument is None or source.argument not in varying:
                continue
            # The word for a pointer into GM is a device address, which suits no other operand.
            if operand.is_late and in_gm(arguments[source.argument]) == (operand.space is Space.GM):
                values[position] = VARIES
                late.append(source.argument)
        return Call(self, arguments, varying, issue._replace(values=tuple(values)), late == varying)

    def issue(self, arguments: list[Any]) -> Issue:
        values = [source.value(arguments) for source in self._sources]
        for position, (operand, source) in enumerate(zip(self._operands, self._sources, strict=False)):
            if values[position] is not None and operand.misfit(values[position]):
                is_packed = self._is_packed(position, arguments)
                values[position] = self._fitted(operand, values[position], values, is_packed)
            if operand.space is Space.GM and not in_gm(pointer := arguments[source.argument or 0]):
                self._sites.stray[self._statement] = pointer
        is_unasked = self._statement.form.has_result() and not (self.is_answered or self._is_poll)
        return Issue(self._statement, tuple(values), poll=self._is_poll, may_poll=self.is_look, is_unasked=is_unasked)

    def _is_packed(self, position: int, arguments: list[Any]) -> bool:
        """Whether an operand and its neighbour are `word` and `word >> width`, which leaves their narrowing to C++."""
        for first in range(max(position - 1, 0), min(position + 1, len(self._sources) - 1)):
            low, high = self._sources[first].argument, self._sources[first + 1].argument
            if low is None or high is None or not self._tags[low] == self._tags[high] == Tag.U64:
                continue
            if arguments[high] and any(arguments[low] >> width == arguments[high] for width in (8, 16, 32)):
                return True
        return False

    def _fitted(self, operand: Operand, value: int, values: list[Any], is_packed: bool) -> int:
        """C++ narrows an argument silently, and the hardware's field narrows it again."""
        assert isinstance(operand.kind, Number)
        kind, at = operand.kind, self._statement.location
        named = {it.name: given for it, given in zip(self._operands, values, strict=False)}
        if self._statement.form.ignores(operand.name, named):
            return value & ((1 << kind.high.bit_length()) - 1)
        narrowed = as_declared(operand, value)
        if narrowed != value and kind.high > 1 and operand.misfit(narrowed) is None and not is_packed:
            text = f"{operand.name} is {value}, which the intrinsic's prototype turns into {narrowed}"
            help = f"it holds {kind.low} to {kind.high}; the device's compiler cuts off the rest silently"
            found = Diagnostic("suspicious-operand", "warning", text, [Mark(at)], help=help)
            self._sites.findings.add(found, detail=operand.name)
        return narrowed


@lru_cache(maxsize=4)
def _heads(data: bytes, operand_cycles: int) -> tuple[list[int], list[int]]:
    """The numbers and the cycles in a batch. The next core mostly sends the same."""
    heads = memoryview(data).cast("I")
    return heads[::2].tolist(), [cycles + operand_cycles for cycles in heads[1::2]]


class CoreCalls:
    """The sites and calls that one core's process has described, by its own numbers for them."""

    def __init__(self, sites: Sites, kind: CoreKind) -> None:
        self._launch_sites, self._kind = sites, kind
        self._operand_cycles = int(sites.chip["scalar.cpp_operands"])
        self.buffers = CoreBuffers(sites.buffers)
        self._sites: list[CallSite] = []
        self._calls: list[Call] = []
        self._issues: list[Issue] = []
        self._irregular: set[int] = set()
        self._last: CallSite | None = None

    def add_site(self, payload: bytes) -> None:
        self._sites.append(self._launch_sites.get(self._kind, payload))

    def add_call(self, payload: bytes) -> None:
        number, site, varies, renewals = _CALL.unpack_from(payload)
        if not number:  # its table was full, and it starts afresh
            self._calls, self._issues, self._irregular = [], [], set()
        call = self._sites[site].call(varies, renewals, payload[_CALL.size :], self.buffers)
        self._calls.append(call)
        self._issues.append(call.issue)
        if not call.is_regular:
            self._irregular.add(number)

    def reply(self, answer: int | Doubt | None) -> bytes:
        """What the process waits for after its last batch, if anything."""
        if not (self._last and self._last.is_answered):
            return b""
        value = (answer.value if isinstance(answer, Doubt) else answer or 0) & WORD
        return struct.pack("<QQ", value, isinstance(answer, Doubt)) if self._last.is_look else struct.pack("<Q", value)

    def requests(self, payload: bytes) -> Iterator[Batch | Issue]:
        """For a `Record.BATCH`."""
        end = 8 + 8 * int.from_bytes(payload[:8], "little")
        numbers, cycles = _heads(payload[8:end], self._operand_cycles)
        words = memoryview(payload)[end:].cast("q").tolist()
        self._last = self._calls[numbers[-1]].site
        if not self._irregular or self._irregular.isdisjoint(numbers):
            yield Batch(self._issues, numbers, cycles, words)
            return
        remaining = iter(words)
        for number, before in zip(numbers, cycles, strict=True):
            call = self._calls[number]
            arguments = call.arguments.copy()
            for index in call.varying:
                arguments[index] = arguments[index] + next(remaining) & WORD
            yield call.issue._replace(values=call.site.issue(arguments).values, scalar_cycles=before)
