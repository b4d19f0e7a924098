"""Stops, source and memory as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from ascemu.asm import format_statement
from ascemu.emu import CoreView, Task
from ascemu.isa import (
    BYTES,
    COUNTER_MODE,
    MASK,
    WORD,
    Array,
    Body,
    DType,
    Location,
    Mode,
    Pipe,
    plural,
    routines,
    spans_where,
)

from ..common.text import table
from .expressions import Address
from .formats import and_more, and_so_on, cells, number
from .points import AtFinding, Hit, Point, WatchBytes, changes
from .session import Debugger
from .standing import Stop

SHOWN = 8
"""Rows of a list that can be long, unless all are asked for."""
Lines = Iterator[str]


def some(rows: Sequence[str], limit: int | None = SHOWN, indent: str = "  ") -> Lines:
    yield from (indent + row for row in rows[:limit])
    if limit and len(rows) > limit:
        yield f"{indent}... and {len(rows) - limit:,} more"


def _ranges(spans: Array) -> str:
    texts = [f"{start}-{end - 1}" if end - start > 1 else str(start) for start, end in spans[:5].tolist()]
    return and_so_on(texts, 4)


def mask_text(now: Mode) -> str:
    if now[COUNTER_MODE]:
        return plural(now[MASK] & WORD, "element")
    lanes = np.unpackbits(np.frombuffer(now[MASK].to_bytes(16, "little"), np.uint8), bitorder="little")
    return "lanes " + (_ranges(spans_where(lanes > 0)) or "none")


class Views:
    def __init__(self, debugger: Debugger) -> None:
        self.debugger, self.source = debugger, debugger.source

    def place(self, task: Task) -> str:
        """Its line, and for one in a macro also the kernel's own line that led there."""
        outer, inner = task.statement.location.outermost, task.statement.location
        return self.source.name(outer) + (f" > {self.source.name(inner)}" if inner is not outer else "")

    def instruction(self, task: Task) -> str:
        return f"{task.statement.name} at {self.place(task)}"

    def line(self, at: Location) -> str:
        origin = f"\n  from {self.source.name(at.origin)}  {at.origin.text.strip()}" if at.origin else ""
        return f"{self.source.name(at)}  {at.text.strip()}{origin}"

    # Stops.

    def stop(self, stop: Stop) -> Lines:
        debugger = self.debugger
        for hit in stop.hits:
            yield from self._hit(hit)
        if stop.reason == "finished":
            yield f"The run {'was aborted' if stop.message else 'finished'} at cycle {stop.cycle}."
            return
        if stop.reason == "hang":
            yield f"The run hangs at cycle {stop.cycle}: {stop.message}."
            yield from self._hang()
        elif stop.reason == "complete":
            yield from self._completed(stop.tasks)
        elif stop.reason == "start":
            yield "At the start of the run."
        elif stop.message:
            yield f"Stopped: {stop.message}."
        elif stop.reason == "step" and debugger.function:
            yield from (f"{name} = {self.lanes(name)}" for name in debugger.function.walk.written)
        yield from self.position()
        if stop.reason == "complete" and stop.tasks and debugger.core.pc is not None:
            yield "(Dispatch has gone on to this line meanwhile.)"

    def _completed(self, tasks: list[Task]) -> Lines:
        writers = [task for task in tasks if task.writes]
        if (last := max(writers or tasks, key=lambda task: task.end or 0, default=None)) is None:
            yield "Nothing was left for the pipes to complete."
            return
        if len(tasks) > 1:
            which = "the last to write" if writers else "the last"
            yield f"Completed {len(tasks)} instructions; {which} was {self.instruction(last)}."
        else:
            yield f"Completed {self.instruction(last)}."
        if writers:
            yield from self._details(last)

    def position(self) -> Lines:
        debugger, core = self.debugger, self.debugger.core
        counts = Counter(task.pipe.name for task in core.tasks if task.pipe is not Pipe.S)
        flight = "in flight: " + ", ".join(f"{count} on {pipe}" for pipe, count in counts.items()) if counts else ""
        yield (
            "[" + "; ".join(filter(None, [f"{core.name}, cycle {debugger.cycle}", debugger.state(core), flight])) + "]"
        )
        if path := debugger.backtrace:
            outer = f"{self.source.name(path[0])} > " if len(path) > 1 else ""
            yield outer + self.line(path[-1])
            yield from self._routine(core)

    def _routine(self, core: CoreView) -> Lines:
        if function := self.debugger.function:
            if (fault := function.walk.fault) and fault.statement:
                yield f"  It has ended early, at {self.source.name(fault.statement.location)}: {fault.message}."
                yield "  A run skips such a function whole."
            return
        if core.pc is None or len(self.debugger.backtrace) < len(self.source.path(core.id.kind, core.calls, core.pc)):
            return
        statement = self.source.statements[core.id.kind][core.pc]
        if not isinstance(statement.operands.get("body"), Body):
            return
        if issubclass(statement.form, routines.VectorRoutine):
            yield "  `step` goes into this vector function once V starts it, and `next` passes it."
        else:
            yield "  This SIMT function is one step, and `complete` runs until its threads have ended."

    def lanes(self, register: str, shown: int = SHOWN) -> str:
        """A register of a vector function in one line."""
        found = self.debugger.scope.lookup(f"${register}")
        if not isinstance(found, Address):
            return f"{found} bytes"
        values = self.debugger.read(found)
        undefined = np.ma.getmaskarray(values)
        if undefined.all():
            return "?"
        if register[0] != "p":
            first = " ".join(cells(values[:shown]))
            text = f"{self.debugger.dtype(found)}[{len(values)}] {first}{' ...' if len(values) > shown else ''}"
        else:
            on = _ranges(spans_where(values.filled(0) > 0))
            text = f"b{8 * BYTES // len(values)}[{len(values)}] with " + (f"lanes {on} on" if on else "no lane on")
        return f"{text} (lanes {_ranges(spans_where(undefined))} are undefined)" if undefined.any() else text

    def _hit(self, hit: Hit) -> Lines:
        point = hit.point
        yield f"{point.noun} {point.number}, {self._what(point)}" + (f": {hit.note}" if hit.note else "")
        if isinstance(hit.old, np.ma.MaskedArray) and isinstance(hit.new, np.ma.MaskedArray):
            changed = changes(hit.old, hit.new)
            shown = changed[:4]
            pairs = zip(shown, cells(hit.old[shown]), cells(hit.new[shown]), strict=True)
            yield from (f"  [{index}] {old} -> {new}" for index, old, new in pairs)
            if len(changed) > len(shown):
                yield f"  ... {len(changed):,} elements changed"
        elif point.noun == "Watchpoint":
            assert not isinstance(hit.old, np.ma.MaskedArray) and not isinstance(hit.new, np.ma.MaskedArray)
            yield f"  {number(hit.old)} -> {number(hit.new)}"
        if hit.task:
            yield f"  written by {self.instruction(hit.task)}, on {hit.task.pipe.name}"

    def _hang(self) -> Lines:
        """Cores that stand alike share a paragraph."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for core in self.debugger.cores:
            if core.is_started and not core.is_done:
                heads = {task.pipe: task for task in reversed(core.tasks)}
                rows = [
                    [pipe.name, self.place(task), self.debugger.status(task)] for pipe, task in sorted(heads.items())
                ]
                if Pipe.S not in heads and core.pc is not None:
                    rows.insert(0, ["S", self._at(core), self.debugger.state(core) or "runs"])
                alike.setdefault(tuple(table(rows)), []).append(core.name)
        for lines, names in list(alike.items())[:SHOWN]:
            yield f"  {and_more(names)}"
            yield from some(lines, None, "    ")
        if len(alike) > SHOWN:
            yield "  ... `info cores` lists the rest"

    def _at(self, core: CoreView) -> str:
        if core.pc is None:
            return ""
        return self.source.name(self.source.main_line(self.source.chains[core.id.kind][core.pc][-1]))

    # Source.

    def backtrace(self) -> Lines:
        path = self.debugger.backtrace
        rows: list[list[str]] = []
        for depth in range(len(path), 0, -1):
            at = path[depth - 1]
            rows.append([f"#{len(rows)}", self.source.frame(path[:depth]), self.source.name(at), self.source.code(at)])
        yield from table(rows) or [f"{self.debugger.core.name} is past its last line."]

    def listing(self, file: str, first: int, last: int) -> Lines:
        """With `=>` at dispatch, and the pipes that a line still has work on."""
        here = {at.line for at in self.debugger.backtrace if at.file == file}
        busy: dict[int, dict[str, None]] = {}
        for task in self.debugger.core.tasks:
            for at in task.statement.location.chain:
                if at.file == file and task.pipe is not Pipe.S:
                    busy.setdefault(at.line, {})[task.pipe.name] = None
        lines = list(enumerate(self.source.lines(file), 1))[first - 1 : last]
        notes = {line: ",".join(pipes) for line, pipes in busy.items() if first <= line <= last}
        room = max(map(len, notes.values()), default=0)
        for line, text in lines:
            arrow = "=>" if line in here else "  "
            yield f"{notes.get(line, ''):{room}} {arrow} {line:4}  {text.expandtabs()}".rstrip()

    def lowered(self, before: int, onward: int) -> Lines:
        debugger, core = self.debugger, self.debugger.core
        if (pc := core.pc) is None:
            if before > 0:
                yield f"{core.name} is past its last line."
            return
        code = self.source.statements[core.id.kind]
        labels = {index: name for name, index in self.source.labels(core.id.kind, pc).items()}
        yield from table(
            [
                [
                    "=>" if i == pc else "",
                    self.source.name(code[i].location),
                    format_statement(code[i], debugger.kernel, labels),
                ]
                for i in self.source.around(core.id.kind, pc, before, onward)
            ]
        )

    # Memory.

    def memory(self, address: Address, dtype: DType, shape: tuple[int, ...], layout: str, in_hex: bool) -> Lines:
        debugger, scope = self.debugger, self.debugger.scope
        values = debugger.read(address, shape, dtype, layout)
        texts = cells(values, in_hex)
        room = max(map(len, texts))
        columns = shape[-1] if len(shape) > 1 else 16 if room < 6 else 8 if room < 14 else 4
        used = layout or debugger.layout(address, shape, scope.arch)
        title = f"{scope.name(address)} as {dtype}[{', '.join(map(str, shape))}]"
        if used != "nd":
            title += f", out of the layout {used}"
        if "?" in texts:
            title += ", ? is undefined"
        yield title
        for start in range(0, prod(shape), columns):
            label = f"row {start // columns}" if len(shape) > 1 else f"[{start}]"
            yield f"{label:>8}  " + " ".join(text.rjust(room) for text in texts[start : start + columns])
        yield from self.not_yet(address, debugger.span(address, dtype, shape, layout))

    def not_yet(self, address: Address, size: int) -> Lines:
        function = self.debugger.function
        if pending := [it for it in self.debugger.pending(address, size) if not (function and it is function.task)]:
            more = f", and {len(pending) - 1} more" if len(pending) > 1 else ""
            yield f"Still to write here: {self._pending(pending[0])}{more}."
            if pending[0].core == self.debugger.core.index and pending[0].pipe is not Pipe.S:
                yield f"`complete {self.source.name(self.debugger.line_of(pending[0]))}` runs until it has."

    def _pending(self, task: Task) -> str:
        whose = "" if task.core == self.debugger.core.index else f" of {self.debugger.core_name(task.core)}"
        return f"{self.instruction(task)} ({task.pipe.name}{whose}, {self.debugger.status(task)})"

    def writers(self, address: Address, size: int) -> Lines:
        debugger, scope = self.debugger, self.debugger.scope
        last, unwritten, pending = debugger.who(address, size)
        yield f"{scope.name(address)}, {plural(size, 'byte')}, at cycle {debugger.cycle}:"
        for task, cycle, spans in last[:SHOWN]:
            part = "" if spans.tolist() == [[0, size]] else f"bytes {_ranges(spans)} "
            yield f"  {part}last written by {self.instruction(task)}"
            times = f"dispatched at cycle {round(task.dispatched)}, started at {round(task.start or 0)}"
            yield f"    {task.pipe.name} of {debugger.core_name(task.core)}: {times}, wrote at {cycle}"
            yield from self._details(task)
        if len(last) > SHOWN:
            yield f"  ... and {len(last) - SHOWN:,} earlier writers"
        if unwritten:
            is_given = address.tensor and debugger.kernel.tensors[address.tensor].role in ("input", "inout")
            part = plural(unwritten, "byte") + " " if unwritten < size else ""
            yield f"  {part}{'as the host passed' if is_given else 'never written'}"
        yield from some([f"still to write: {self._pending(task)}" for task in pending])

    def _details(self, task: Task) -> Lines:
        """As they were at its dispatch, which the registers no longer tell."""
        scope, now = self.debugger.scope, Mode(task.settings)
        for verb, touches in ("read", task.reads), ("wrote", task.writes):
            if names := list(map(scope.describe, touches)):
                yield f"    {verb} {and_so_on(names, 4)}"
        given = [f"{name}={value}" for name, value in task.operands.items()]
        if given := given + ([f"mask: {mask_text(now)}"] if MASK in task.settings else []):
            yield f"    with {', '.join(given)}"

    def _what(self, point: Point) -> str:
        return point.what + (f" if {point.condition}" if point.condition else "")

    def point(self, point: Point) -> str:
        count = self.debugger.core_count
        if point.core is not None:
            whose = f", on {self.debugger.core_name(point.core)}"
        elif count > 1 and not isinstance(point, AtFinding | WatchBytes) and not point.what.startswith("cycle "):
            whose = ", on every core"
        else:
            whose = ""
        return self._what(point) + whose
