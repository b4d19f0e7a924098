"""Races and stale cache lines in global memory.

While the kernel runs, accesses are only logged, as *visits*. Now and then a *sweep* picks out those that share bytes
with a write, and compares their clocks. A scalar store takes effect only when its line is written back, so it is
judged twice: for its own bytes, and then for the whole line.
"""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from ascemu.isa import Diagnostic, common

from ..columns import pick
from ..decode.ops import is_automatic
from ..memory.gm import Allocation
from ..usage import Usage
from .clocks import Actor, Moment
from .contention import contended, private_lines
from .findings import Findings
from .usages import usages
from .visits import STORE, WRITE, WRITE_BACK, Streak, Visit, one_by_one
from .wording import BY_COPIES, Side, describe_bytes, describe_pair, describe_race, plain_reason, race_code

SWEEP_AFTER = 30_000
AUTOMATIC = "automatic"
"""In place of a code: the two would race, but the vendor's compiler orders them."""
_CROWD = 4
"""Once a pair of lines is known to race between cores, an access is compared with only this many cores' accesses."""
_COPY_UNIT = 32
_PADDED_TAIL = (
    f"a copy writes whole units of {_COPY_UNIT} bytes, so a ragged tail runs into the next block's part; "
    f"give each block a multiple of {_COPY_UNIT} bytes, leave what remains to the last, and pad the tensor for that one"
)
_EXACT_STORE = "copy_ubuf_to_gm_align"
_POLLING = "order them with a barrier that polls GM, as Ascend C's SyncAll does when it is given two workspaces"


class _Access(NamedTuple):
    visit: Visit
    at: Moment

    @property
    def landed(self) -> Moment | None:
        """When a write reaches memory."""
        return self.visit.line.written_back if self.visit.line else self.at

    def side(self) -> Side:
        visit = self.visit
        return Side(visit.op, visit.op.in_gm[0].operand, visit.kind >= WRITE, self.at.core, visit.number, visit.round)


class _History:
    def __init__(self) -> None:
        self.visits: list[Visit | Streak] = []
        self.checked = 0
        self.is_written = False
        self.weight, self.limit = 0, SWEEP_AFTER
        """About how many visits its records stand for, and how many make a sweep due."""
        self.due = 0
        """How many visits the next sweep takes."""


class GlobalChecker:
    def __init__(self, findings: Findings, slots: int) -> None:
        """`slots` is how many blocks run at once."""
        self.findings, self._slots = findings, slots
        self._histories: dict[Allocation, _History] = {}
        self._racing: set[Hashable] = set()
        self.is_due = False

    def log(self, tensor: Allocation, visit: Visit | Streak) -> None:
        """Visits must come in an order that happens-before allows."""
        history = self._histories.get(tensor) or self._histories.setdefault(tensor, _History())
        history.visits.append(visit)
        if visit.kind >= WRITE:
            history.is_written = True
        history.weight += visit.weight
        if history.weight > history.limit:
            self.is_due = True

    def sweep(self, final: bool = False) -> None:
        """Visits wait for one more call, since a read may turn out to be a poll only at its core's next look."""
        for tensor, history in self._histories.items():
            count = len(history.visits) if final else history.due
            if count:
                swept, later = history.visits[:count], history.visits[count:]
                for record in swept:
                    if isinstance(record, Streak):
                        record.has_room = False
                if history.is_written:
                    self._check(tensor, swept, history.checked)
                if not final:
                    latest = {visit.footprint: visit for visit in swept}
                    kept, weight = set(map(id, latest.values())), sum(visit.weight for visit in latest.values())
                    history.visits = [visit for visit in swept if id(visit) in kept] + later
                    history.checked, history.limit = len(kept), max(SWEEP_AFTER, 2 * weight)
                    history.weight = weight + sum(visit.weight for visit in later)
            history.due = len(history.visits) if history.weight > history.limit else 0
        self.is_due = any(history.due for history in self._histories.values())

    def usages(self) -> list[Usage]:
        return [usage for tensor, history in self._histories.items() for usage in usages(tensor, history.visits)]

    def _check(self, tensor: Allocation, logged: list[Visit | Streak], checked: int) -> None:
        private = private_lines(logged)
        old, new = one_by_one(logged[:checked], private), one_by_one(logged[checked:], private)
        if not new:
            return
        visits, checked = old + new, len(old)
        # For each patch: its reads and its writes, by line and then by core.
        seen: dict[int, tuple[dict[Hashable, dict[Actor, _Access]], ...]] = {}
        for index, row, patches in contended(visits):
            visit = visits[index]
            core, writes = visit.cores[row], visit.kind >= WRITE
            at = Moment(core, visit.op.pipe, visit.number, visit.clock, tensor.address + pick(visit.offset, row))
            access, key = _Access(visit, at), (visit.op.site, visit.kind, visit.op.atomic)
            compared: set[int] = set()
            for patch in patches:
                reads_and_writes = seen.get(patch) or seen.setdefault(patch, ({}, {}))
                if index >= checked:
                    for lines in reads_and_writes if writes else reads_and_writes[1:]:
                        self._compare(tensor, lines, access, compared)
                by_core = reads_and_writes[writes].setdefault(key, {})
                by_core.pop(core, None)
                by_core[core] = access
                reads_and_writes[writes][key] = reads_and_writes[writes].pop(key)

    def _compare(
        self, tensor: Allocation, lines: dict[Hashable, dict[Actor, _Access]], new: _Access, compared: set[int]
    ) -> None:
        op = new.visit.op
        for by_core in islice(reversed(lines.values()), 64):
            newest = next(reversed(by_core.values())).visit
            if op.atomic and op.atomic == newest.op.atomic:
                continue
            olds: Iterator[_Access] = reversed(by_core.values())
            if len(by_core) > _CROWD and (newest.op.site, op.site) in self._racing:
                own = by_core.get(new.at.core)
                olds = iter([*islice(olds, _CROWD), *([own] if own else [])])
            codes = set()
            for old in olds:
                if id(old) not in compared:
                    compared.add(id(old))
                    if (code := _judge(old, new)) and code not in codes:
                        codes.add(code)
                        self._report(code, tensor, old, new)

    def _report(self, code: str, tensor: Allocation, old: _Access, new: _Access) -> None:
        if code == AUTOMATIC:
            self.findings.note_automatic(old.visit.op, new.visit.op)
            return
        if code == "cross-core-race":
            self._racing.add((old.visit.op.site, new.visit.op.site))
        statements = old.visit.op.site.statement, new.visit.op.site.statement
        self.findings.add(
            code, statements, [new.at.core], lambda: _describe(code, tensor, old, new, self.findings, self._slots)
        )
        if old.at.core is not new.at.core:
            self.findings.involve(code, statements, old.at.core)


def _is_poll(access: _Access) -> bool:
    return (access.visit.op.site, access.at.address) in access.at.core.polled


def _judge(old: _Access, new: _Access) -> str | None:
    """The code for two accesses to common bytes, of which one writes, in the order in which they ran."""
    kinds, same_core = {old.visit.kind, new.visit.kind}, old.at.core is new.at.core
    if same_core and old.visit.line and new.visit.line:
        return None
    if new.visit.op.is_excused(old.visit.op):
        return None
    ordered = old.at.ends_before(new.at)
    if WRITE_BACK in kinds:
        if not kinds <= {WRITE_BACK, WRITE} or not (_is_trampled(old, new) or _is_trampled(new, old)):
            return None
        return "stale-cache" if same_core or ordered or new.at.ends_before(old.at) else "cross-core-race"
    if not ordered:
        if same_core and is_automatic(old.visit.op, new.visit.op):
            return "stale-cache" if _is_stale_although_ordered(old, new) else AUTOMATIC
        if same_core:
            return race_code(old.visit.op, new.visit.op)
        # A store against another write is judged by its whole line.
        return None if _is_poll(old) or _is_poll(new) or (STORE in kinds and min(kinds) >= WRITE) else "cross-core-race"
    if new.visit.kind >= WRITE:
        return None
    line, landed = new.visit.line, old.landed
    if _is_poll(new) and (not line or line.filled.number == new.at.number):
        return None
    return None if landed and (line.follows(landed) if line else landed.ends_before(new.at)) else "stale-cache"


def _is_stale_although_ordered(old: _Access, new: _Access) -> bool:
    """The compiler puts a flag between two accesses, but never touches the cache."""
    if new.visit.kind >= WRITE:
        return False
    if old.visit.kind == STORE:
        return not (old.landed and old.landed.ends_before(new.at))
    return new.visit.line is not None and new.visit.line.filled.number < old.at.number


def _is_trampled(store: _Access, write: _Access) -> bool:
    """Whether a write may land in a line while it is cached, to be undone when the line is written back."""
    line, landed = store.visit.line, write.landed
    if not (line and line.written_back and landed):
        return False
    return not (line.follows(landed) or line.written_back.ends_before(landed))


def _describe(code: str, tensor: Allocation, old: _Access, new: _Access, findings: Findings, slots: int) -> Diagnostic:
    name, called = tensor.name, findings.called
    spans = common(*(access.visit.spans + (access.at.address - tensor.address) for access in (old, new)))
    shared, first, second = describe_bytes(spans, name), old.side(), new.side()
    notes, dcci = [f"both touch {shared}"], called(new.visit.op, "dcci")
    has_dcci = findings.may_advise("dcci")
    if code in ("race", "missing-barrier"):
        return describe_race(first, second, name, shared, plain_reason)
    if WRITE_BACK in (old.visit.kind, new.visit.kind):
        if old.visit.kind != WRITE_BACK:
            first, second = second, first
        size = int((old if old.visit.kind == WRITE_BACK else new).visit.spans[0, 1])
        message = f"a scalar store's cache line in {name} is written back whole, and can undo another write"
        notes = [f"the {size}-byte line that (1) dirties holds {shared}, which (2) may write while it is cached"]
        help = f"keep the two in separate {size}-byte lines"
        if findings.may_advise("st_dev"):
            help += f", or use {called(first.op, 'st_dev')}"
        if has_dcci:
            help += f"; or order them, with a {dcci} in between"
    elif code == "cross-core-race":
        does, doing = ("writes" if second.writes else "reads"), ("writing" if first.writes else "reading")
        message = f"{second.core.name} {does} {name} while {first.core.name} may be {doing} it"
        has_signals = bool(first.op.site.core.signal_modes)
        awaited = "signal that is sent" if has_signals else "word of GM that is written"
        notes.append(f"before (2), its core waits for no {awaited} after {first.pipe} has finished (1)")
        if first.core.id.block != second.core.id.block and max(first.core.id.block, second.core.id.block) >= slots:
            notes.append(
                f"only {slots} blocks run at once, but the chip does not promise which of them a later block follows; "
                f"bytes that are chosen by {called(second.op, 'get_coreid')} are safe to use again"
                if slots > 1
                else "the blocks run one after another, but the chip does not promise in which order"
            )
        if has_signals:
            signal, wait = called(first.op, "ffts_cross_core_sync"), called(second.op, "wait_flag_dev")
            help = f"give each core its own bytes, or order them with {signal} and {wait}"
        elif old.visit.kind == new.visit.kind == WRITE and (spans[:, 1] - spans[:, 0]).max() < _COPY_UNIT:
            help = _PADDED_TAIL
            if findings.may_advise(_EXACT_STORE):
                help += f"; or store only the block's own bytes, with {called(second.op, _EXACT_STORE)}"
        else:
            help = f"give each block its own bytes, or {_POLLING if slots > 1 else 'use two launches'}"
        if second.core.pipe_waits:
            help += f"; a wait holds only the pipe that it names, and (2) is on {second.pipe}"
        if second.core.polled:
            help += "; a polled word can overtake (1), unless a barrier or a flag makes its store wait"
    elif old.visit.kind == STORE and not (old.landed and old.landed.ends_before(new.at)):
        message = f"{name} is read while a scalar store to it may still sit in the data cache"
        help = f"run {dcci} on that address after the store, and before any flag or signal that announces it"
        help = help if has_dcci else BY_COPIES
    else:
        message = f"a scalar load of {name} can hit a cache line that was filled before the write"
        help = f"run {dcci} on that address between the wait for (1) and the load"
        help = help if has_dcci else BY_COPIES
    diagnostic = describe_pair(code, message, first, second, notes)
    diagnostic.help = help
    return diagnostic
