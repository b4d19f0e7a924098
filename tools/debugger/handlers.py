"""What the commands do, in three groups. A handler takes the text after the command, and gives lines to show."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from math import prod

from ascemu.isa import InputError, plural

from . import commands
from .expressions import Address, Expression, Undefined
from .formats import cells, formatted, split_format
from .info import Info
from .points import AtLine, Point
from .session import Debugger
from .standing import Stop
from .views import SHOWN, Lines

Handler = Callable[[str], Iterable[str]]
CELL_LIMIT = 1 << 16
_QUALIFIED = re.compile(r"(.*?)(?:(?:^|\s+)(?:core|thread)\s+([\w.]+))?(?:(?:^|\s+)if\b\s*(.*))?")
TOPICS = {
    "pipes": "pipes", "queues": "pipes", "flags": "flags", "registers": "registers", "modes": "modes", "mask": "modes",
    "cores": "cores", "threads": "cores", "symbols": "symbols", "buffers": "symbols", "args": "symbols",
    "breakpoints": "points", "watchpoints": "points", "findings": "findings", "b": "points", "m": "modes",
    "locals": "registers",
}  # fmt: skip


class Console:
    """What all groups of commands share."""

    def __init__(self, debugger: Debugger) -> None:
        self.debugger, self.views = debugger, Info(debugger)
        self.again = ""
        """The command that an empty line stands for."""
        self.listed: tuple[str, int] | None = None
        """The file and the line at which `list` goes on."""

    def integer(self, text: str, default: int = 1) -> int:
        value = self.debugger.evaluate(text) if text else default
        if not isinstance(value, int):
            raise InputError(f"{text} is not a whole number")
        return value

    def where(self, text: str) -> str:
        """A bare line is one of the file being listed, and else of the kernel's own."""
        return f"{self.listed[0]}:{text}" if text.isdecimal() and self.listed else text

    def detour(self, text: str) -> Lines:
        if text and (note := self.debugger.source.detour(self.where(text))):
            yield note


class Moving:
    """Forwards and backwards. `displays` gives what else to show at each stop."""

    def __init__(self, console: Console, displays: Callable[[], Lines]) -> None:
        self.console, self.debugger, self.views = console, console.debugger, console.views
        self._displays = displays

    def handlers(self) -> dict[str, Handler]:
        debugger = self.debugger
        return {
            "run": lambda _: self._stopped(debugger.run()),
            "start": lambda _: self._stopped(debugger.restart()),
            "continue": partial(self._resume, debugger.resume),
            "step": partial(self._count, debugger.step),
            "next": partial(self._count, debugger.next),
            "stepi": partial(self._statements, debugger.stepi),
            "finish": partial(self._count, debugger.finish),
            "until": partial(self._to_line, debugger.until),
            "complete": lambda rest: (
                self._to_line(debugger.complete, rest) if rest else self._stopped(debugger.complete())
            ),
            "drain": lambda _: self._stopped(debugger.drain()),
            "tick": partial(self._count, debugger.tick),
            "goto": lambda rest: self._count(debugger.goto, rest.removeprefix("cycle ")),
            "reverse-continue": partial(self._resume, debugger.reverse_resume),
            "reverse-step": partial(self._count, debugger.reverse_step),
            "reverse-next": partial(self._count, debugger.reverse_next),
            "reverse-stepi": partial(self._statements, debugger.reverse_stepi),
        }

    def _stopped(self, stop: Stop) -> Lines:
        self.console.listed = None
        yield from self.views.stop(stop)
        if stop.reason != "finished":
            yield from self._displays()
        elif count := len(self.debugger.findings):
            yield f"A normal run has {plural(count, 'finding')}: see `info findings`."

    def _to_line(self, move: Callable[[str], Stop], rest: str) -> Lines:
        yield from self.console.detour(rest)
        yield from self._stopped(move(self.console.where(rest)))

    def _count(self, move: Callable[[int], Stop], rest: str) -> Lines:
        return self._stopped(move(self.console.integer(rest)))

    def _statements(self, move: Callable[[int], Stop], rest: str) -> Lines:
        yield from self._count(move, rest)
        yield from self.views.lowered(0, 1)

    def _resume(self, move: Callable[[], Stop], rest: str) -> Lines:
        if (count := self.console.integer(rest)) < 1:
            raise InputError(f"a count must be at least 1, not {count}")
        stop = move()
        while (count := count - 1) and stop.reason == "breakpoint":
            stop = move()
        return self._stopped(stop)


class Stopping:
    """Breakpoints and watchpoints."""

    def __init__(self, console: Console) -> None:
        self.console, self.debugger, self.views = console, console.debugger, console.views
        self._has_hinted = False

    def handlers(self) -> dict[str, Handler]:
        return {
            "break": self._break,
            "tbreak": partial(self._break, temporary=True),
            "watch": self._watch,
            "delete": self._delete,
            "clear": self._clear,
            "disable": partial(self._enable, is_enabled=False),
            "enable": self._enable,
            "condition": self._condition,
            "ignore": self._ignore,
        }

    def _break(self, rest: str, temporary: bool = False) -> Lines:
        debugger = self.debugger
        match = _QUALIFIED.fullmatch(rest)
        assert match
        where, core, condition = match.groups()
        word, _, value = where.partition(" ")
        if word == "finding":
            point = debugger.break_on_finding(value or 1, core=core, condition=condition, temporary=temporary)
        elif word == "cycle" and value:
            point = debugger.break_at(
                cycle=self.console.integer(value), core=core, condition=condition, temporary=temporary
            )
        else:
            if not rest and debugger.backtrace:
                where = debugger.backtrace[-1].file_line
            yield from self.console.detour(where)
            point = debugger.break_at(
                self.console.where(where) or None, core=core, condition=condition, temporary=temporary
            )
        yield f"Breakpoint {point.number} at {self.views.point(point)}."
        if (
            isinstance(point, AtLine)
            and core is None
            and debugger.core_count > 2
            and not (temporary or self._has_hinted)
        ):
            self._has_hinted = True
            yield f"(Each core stops there in turn. For one only, write: break {where} core {debugger.core.index})"

    def _watch(self, rest: str) -> Lines:
        shape, dtype, _, layout, rest = split_format(rest)
        match = _QUALIFIED.fullmatch(rest)
        assert match
        if layout or len(shape) > 1:
            raise InputError("watch takes a count and a type, as in watch/8f32 xs")
        point = self.debugger.watch(match[1], prod(shape) if shape else None, dtype, core=match[2], condition=match[3])
        yield f"Watchpoint {point.number}: {self.views.point(point)}."

    def _chosen(self, rest: str) -> list[Point]:
        return [
            self.debugger.point(self.console.integer(word)) for word in dict.fromkeys(rest.split())
        ] or self.debugger.points

    def _delete(self, rest: str) -> Iterable[str]:
        for point in set(self._chosen(rest)):
            self.debugger.delete(point.number)
        return ()

    def _clear(self, rest: str) -> Lines:
        spots = self.debugger.source.find(self.console.where(rest)).keys()
        found = [point for point in self.debugger.points if isinstance(point, AtLine) and spots & point.spots.keys()]
        if not found:
            raise InputError(f"there is no breakpoint at {rest}")
        for point in found:
            self.debugger.delete(point.number)
            yield f"Deleted breakpoint {point.number}."

    def _enable(self, rest: str, is_enabled: bool = True) -> Iterable[str]:
        for point in self._chosen(rest):
            point.is_enabled = is_enabled
        return ()

    def _condition(self, rest: str) -> Iterable[str]:
        which, _, text = rest.partition(" ")
        self._chosen(which)[0].condition = self.debugger.condition(text or None)
        return ()

    def _ignore(self, rest: str) -> Lines:
        which, _, count = rest.partition(" ")
        point = self._chosen(which)[0]
        point.ignore = max(self.console.integer(count), 0)
        yield f"{point.noun} {point.number} passes over its next {plural(point.ignore, 'hit')}."


class Looking:
    """Values, memory, state and source. `format` is that of findings."""

    def __init__(self, console: Console, format: str) -> None:
        self.console, self.debugger, self.views = console, console.debugger, console.views
        self._format = format
        self._displays: dict[int, str] = {}

    def handlers(self) -> dict[str, Handler]:
        return {
            "print": self._print,
            "x": self._x,
            "who": self._who,
            "info": self._info,
            "list": self._list,
            "backtrace": lambda _: self.views.backtrace(),
            "frame": lambda _: self.views.position(),
            "disassemble": lambda _: self.views.lowered(4, 8),
            "core": self._core,
            "display": self._display,
            "undisplay": self._undisplay,
        }

    def displays(self) -> Lines:
        for index, text in self._displays.items():
            try:
                yield from (f"{index}: {line}" for line in self._print(text))
            except InputError as error:
                yield f"{index}: {error}"

    def _print(self, rest: str) -> Lines:
        match = re.fullmatch(r"(?:/(\S*)\s*)?(.*)", rest)
        assert match
        letter, text, scope = match[1], match[2], self.debugger.scope
        if letter not in (None, "x", "t", "d", "u", "f"):
            raise InputError("print takes /x, /t, /d, /u or /f; for memory use x")
        expression = Expression(text)
        found = expression.value(scope)
        if isinstance(found, Address) and found.register and not found.element:
            if letter not in (None, "x"):
                raise InputError(f"print shows all lanes with /x only; for another type write x/64u32 {found.register}")
            if letter or found.offset or found.register[0] == "v":
                dtype = self.debugger.dtype(found)
                yield from self.views.memory(found, dtype, (self.debugger.rest(found, dtype),), "", letter == "x")
            else:
                yield f"{text} = {self.views.lanes(found.register)}"
            return
        if isinstance(found, Address) and not found.element and not letter:
            where = f"{found.space.name} address {expression.number(scope):#x}"
            yield f"{text} = {where}; `x {text}` shows what it holds"
            return
        if not (isinstance(found, Address) and found.element):
            yield f"{text} = {formatted(expression.number(scope), letter)}"
            return
        size = found.element.bytes_for(1)
        data, undefined = scope.read(found, size)
        bits = int.from_bytes(data.tobytes(), "little")
        shown = formatted(bits, letter) if letter in ("x", "t") else cells(self.debugger.read(found, 1))[0]
        yield f"{text} = {'?' if undefined.any() else shown}"
        yield from self.views.not_yet(found, size)

    def _x(self, rest: str) -> Lines:
        debugger = self.debugger
        shape, given, in_hex, layout, where = split_format(rest)
        if not where:
            raise InputError(commands.help_text("x"))
        address = debugger.address(where)
        dtype = debugger.dtype(address, given)
        shape = shape or (min(16, debugger.rest(address, dtype)),)
        if prod(shape) > CELL_LIMIT:
            raise InputError(f"x shows at most {CELL_LIMIT:,} elements; for more use Debugger.read in Python")
        yield from self.views.memory(address, dtype, shape, layout, in_hex)
        past = address.offset + debugger.span(address, dtype, shape, layout) - debugger.scope.start(address.tensor)
        onward = f"{address.register or address.tensor or address.space} + {past}"
        format = "x".join(map(str, shape)) + (f"x{dtype}" if in_hex else str(dtype))
        self.console.again = f"x/{format}:{layout} {onward}" if layout else f"x/{format} {onward}"

    def _who(self, rest: str) -> Lines:
        match = re.fullmatch(r"(.*?)(?:,([^\[\](),]*))?", rest)
        assert match
        address = self.debugger.address(match[1])
        return self.views.writers(address, self.console.integer(match[2] or "", self.debugger.element_size(address)))

    def _info(self, rest: str) -> Lines:
        word, *words = rest.split()
        topic = TOPICS[commands.expand(word, list(TOPICS), "topic")] if word != "break" else "points"
        if topic == "registers":
            return self.views.registers([it for it in words if it != "all"], "all" in words)
        if words and (topic, words) != ("pipes", ["all"]):
            raise InputError(f"info {word} does not take {' '.join(words)}")
        if topic == "pipes":
            return self.views.pipes(None if words else SHOWN)
        lines: Lines = self.views.findings(self._format) if topic == "findings" else getattr(self.views, topic)()
        return lines

    def _list(self, rest: str) -> Lines:
        debugger, source = self.debugger, self.debugger.source
        here = debugger.backtrace[-1] if debugger.backtrace else None
        end = len(source.lines(debugger.kernel.file)) - 9
        file, first = self.console.listed or ((here.file, here.line - 5) if here else (debugger.kernel.file, end))
        last = None
        if match := re.fullmatch(r"(?:(.+):)?(\d{1,9})(?:\s*,\s*(\d{1,9}))?", rest):
            if match[1]:
                file = source.find_file(match[1])
            elif not self.console.listed:
                file = debugger.kernel.file
            first, last = (int(match[2]), int(match[3])) if match[3] else (int(match[2]) - 5, None)
        elif rest == "-":
            first -= 20 if self.console.listed else 10
        elif rest:
            at = source.lines_of(source.find(rest))[0]
            file, first = at.file, at.line - 5
        first = max(first, 1)
        if first > (count := len(source.lines(file))):
            raise InputError(f"{source.short(file)} has {plural(count, 'line')}")
        last = first + 9 if last is None else last
        self.console.listed, self.console.again = (file, last + 1), "list"
        return self.views.listing(file, first, last)

    def _core(self, rest: str) -> Lines:
        if rest:
            self.debugger.select(rest)
            self.console.listed = None
        return self.views.position()

    def _display(self, rest: str) -> Lines:
        try:
            lines = list(self._print(rest))
        except Undefined as error:  # it may have a value at a later stop
            lines = [str(error)]
        index = max(self._displays, default=0) + 1
        self._displays[index] = rest
        return (f"{index}: {line}" for line in lines)

    def _undisplay(self, rest: str) -> Iterable[str]:
        for index in [self.console.integer(word) for word in rest.split()] or list(self._displays):
            if self._displays.pop(index, None) is None:
                raise InputError(f"there is no display {index}")
        return ()
