"""Commands in gdb's manner, from a prompt or a script."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from math import prod

from ascemu.isa import InputError, decode_text, plural

from ..common.text import harmless
from . import commands
from .expressions import Address, Expression
from .formats import cells, formatted, split_format
from .info import Info
from .memory import bytes_of
from .points import AtLine, Point
from .session import Debugger, Stop
from .views import SHOWN, Lines

PROMPT = "(ascemu) "
CELL_LIMIT, SCRIPT_LIMIT, NESTING_LIMIT = 1 << 16, 1 << 20, 16
_GDB_SETTING = re.compile(r"set\s+(pagination|confirm|height|width|verbose|print|breakpoint)\s+\w")
"""Scripts for gdb open with these, which have nothing to switch off here."""
_QUALIFIED = re.compile(r"(.*?)(?:(?:^|\s+)(?:core|thread)\s+([\w.]+))?(?:(?:^|\s+)if\b\s*(.*))?")
_TOPICS = {
    "pipes": "pipes", "queues": "pipes", "flags": "flags", "registers": "registers", "modes": "modes", "mask": "modes",
    "cores": "cores", "threads": "cores", "symbols": "symbols", "buffers": "symbols", "args": "symbols",
    "breakpoints": "points", "watchpoints": "points", "findings": "findings", "b": "points", "m": "modes",
    "locals": "registers",
}  # fmt: skip


class Failed(InputError):
    """An `assert` did not hold."""


def read_script(path: str) -> list[tuple[str, str]]:
    """A file's lines, each with its place."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            raw = file.read(SCRIPT_LIMIT + 1)
        if len(raw) > SCRIPT_LIMIT:
            raise InputError("a script may have 1 MiB")
        return [(f"{path}:{line}", text) for line, text in enumerate(decode_text(raw).split("\n"), 1)]
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


class Shell:
    """`write` gets the output, a line or several at a time. Mistakes raise `InputError`."""

    def __init__(self, debugger: Debugger, write: Callable[[str], object] = print, format: str = "full") -> None:
        self.debugger, self.views, self._write, self._format = debugger, Info(debugger), write, format
        self.is_over = False
        self._again = self._printed = ""
        self._listed: tuple[str, int] | None = None
        self._displays: dict[int, str] = {}
        self._nesting = 0
        self._has_hinted = False
        debugger.on_output = self._on_output

    def _on_output(self, text: str) -> None:
        whole, newline, self._printed = (self._printed + text).rpartition("\n")
        if newline:
            self._write(harmless(whole))

    def say(self, lines: Iterable[str]) -> None:
        for line in lines:
            if self._printed:
                self._on_output("\n")
            self._write(harmless(line))

    def execute(self, line: str) -> None:
        """An empty line repeats the last command, if that makes sense. Ctrl-C raises after saying where it stopped."""
        line = line.strip() or self._again
        if not line or line.startswith("#") or _GDB_SETTING.match(line):
            return
        self._again = ""
        match = re.fullmatch(r"([^\s/]*)\s*(.*)", line, re.DOTALL)
        assert match
        command = commands.find(match[1] or line)
        rest = match[2] if command.name == "echo" else " ".join(re.sub(r"(^|\s)#.*", "", match[2]).split())
        if rest and not command.arguments:
            raise InputError(f"{command.name} takes no argument")
        if not rest and re.sub(r"\[.*?\]|\.\.\.", "", command.arguments).strip() and command.name not in ("echo", "x"):
            raise InputError(commands.help_text(command.name))
        try:
            self.say(getattr(self, "_" + command.name.replace("-", "_"))(rest))
        except KeyboardInterrupt:
            self.debugger.where()
            self.say(["", "Interrupted.", *self.views.position()])
            raise
        self._again = line if command.repeats else self._again

    def run_script(self, lines: Iterable[tuple[str, str]]) -> None:
        """Each command is shown before it runs. The first mistake ends the script."""
        for place, line in lines:
            if self.is_over or not line.strip() or line.strip().startswith("#"):
                continue
            self.say([PROMPT + line.strip()])
            try:
                self.execute(line)
            except InputError as error:
                is_placed = not place or str(error).startswith(place.rpartition(":")[0] + ":")
                raise (error if is_placed else type(error)(f"{place}: {error}")) from None

    def completions(self, line: str) -> list[str]:
        """For the word that follows some text."""
        kernel = self.debugger.kernel
        if not line.strip():
            return list(commands.COMMANDS)
        if line.split()[0] in ("i", "info"):
            return [topic for topic in _TOPICS if len(topic) > 1]
        labels = (name for named in kernel.labels.values() for name in named if "." not in name)
        return [
            *kernel.register_names,
            *kernel.parameters,
            *kernel.tensors,
            *kernel.buffers,
            *kernel.constants,
            *labels,
        ]

    def _integer(self, text: str, default: int = 1) -> int:
        value = self.debugger.evaluate(text) if text else default
        if not isinstance(value, int):
            raise InputError(f"{text} is not a whole number")
        return value

    # Moving.

    def _stopped(self, stop: Stop) -> Lines:
        self._listed = None
        yield from self.views.stop(stop)
        if stop.reason == "finished" and (count := len(self.debugger.findings)):
            yield f"A normal run has {plural(count, 'finding')}: see `info findings`."
        for index, text in self._displays.items() if stop.reason != "finished" else ():
            try:
                yield from (f"{index}: {line}" for line in self._print(text))
            except InputError as error:
                yield f"{index}: {error}"

    def _resumed(self, move: Callable[[], Stop], rest: str) -> Lines:
        if (count := self._integer(rest)) < 1:
            raise InputError(f"a count must be at least 1, not {count}")
        stop = move()
        while (count := count - 1) and stop.reason == "breakpoint":
            stop = move()
        return self._stopped(stop)

    def _run(self, rest: str) -> Lines:
        return self._stopped(self.debugger.run())

    def _start(self, rest: str) -> Lines:
        return self._stopped(self.debugger.restart())

    def _continue(self, rest: str) -> Lines:
        return self._resumed(self.debugger.resume, rest)

    def _step(self, rest: str) -> Lines:
        return self._stopped(self.debugger.step(self._integer(rest)))

    def _next(self, rest: str) -> Lines:
        return self._stopped(self.debugger.next(self._integer(rest)))

    def _stepi(self, rest: str) -> Lines:
        yield from self._stopped(self.debugger.stepi(self._integer(rest)))
        yield from self.views.lowered(0, 1)

    def _finish(self, rest: str) -> Lines:
        return self._stopped(self.debugger.finish(self._integer(rest)))

    def _until(self, rest: str) -> Lines:
        return self._stopped(self.debugger.until(self._where(rest)))

    def _complete(self, rest: str) -> Lines:
        return self._stopped(self.debugger.complete(self._where(rest) or None))

    def _drain(self, rest: str) -> Lines:
        return self._stopped(self.debugger.drain())

    def _tick(self, rest: str) -> Lines:
        return self._stopped(self.debugger.tick(self._integer(rest)))

    def _goto(self, rest: str) -> Lines:
        return self._stopped(self.debugger.goto(self._integer(rest.removeprefix("cycle "))))

    def _reverse_continue(self, rest: str) -> Lines:
        return self._resumed(self.debugger.reverse_resume, rest)

    def _reverse_step(self, rest: str) -> Lines:
        return self._stopped(self.debugger.reverse_step(self._integer(rest)))

    def _reverse_next(self, rest: str) -> Lines:
        return self._stopped(self.debugger.reverse_next(self._integer(rest)))

    def _reverse_stepi(self, rest: str) -> Lines:
        yield from self._stopped(self.debugger.reverse_stepi(self._integer(rest)))
        yield from self.views.lowered(0, 1)

    # Points.

    def _where(self, text: str) -> str:
        """A bare line is one of the file being listed, and else of the kernel's own."""
        return f"{self._listed[0]}:{text}" if text.isdecimal() and self._listed else text

    def _break(self, rest: str, temporary: bool = False) -> Lines:
        debugger = self.debugger
        match = _QUALIFIED.fullmatch(rest)
        assert match
        where, core, condition = match.groups()
        word, _, value = where.partition(" ")
        if word == "finding":
            point = debugger.break_on_finding(value or 1, core=core, condition=condition, temporary=temporary)
        elif word == "cycle" and value:
            point = debugger.break_at(cycle=self._integer(value), core=core, condition=condition, temporary=temporary)
        else:
            if not rest and debugger.backtrace:
                where = f"{debugger.backtrace[-1].file}:{debugger.backtrace[-1].line}"
            point = debugger.break_at(self._where(where) or None, core=core, condition=condition, temporary=temporary)
        yield f"Breakpoint {point.number} at {self.views.point(point)}."
        if (
            isinstance(point, AtLine)
            and core is None
            and debugger.core_count > 2
            and not (temporary or self._has_hinted)
        ):
            self._has_hinted = True
            yield f"(Each core stops there in turn. For one only, write: break {where} core {debugger.core.index})"

    def _tbreak(self, rest: str) -> Lines:
        return self._break(rest, temporary=True)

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
            self.debugger.point(self._integer(word)) for word in dict.fromkeys(rest.split())
        ] or self.debugger.points

    def _delete(self, rest: str) -> Iterable[str]:
        for point in set(self._chosen(rest)):
            self.debugger.delete(point.number)
        return ()

    def _clear(self, rest: str) -> Lines:
        spots = self.debugger.source.find(self._where(rest)).keys()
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

    def _disable(self, rest: str) -> Iterable[str]:
        return self._enable(rest, False)

    def _condition(self, rest: str) -> Iterable[str]:
        which, _, text = rest.partition(" ")
        self._chosen(which)[0].condition = self.debugger.condition(text or None)
        return ()

    def _ignore(self, rest: str) -> Lines:
        which, _, count = rest.partition(" ")
        point = self._chosen(which)[0]
        point.ignore = max(self._integer(count), 0)
        yield f"{point.noun} {point.number} passes over its next {plural(point.ignore, 'hit')}."

    # Looking.

    def _print(self, rest: str) -> Lines:
        match = re.fullmatch(r"(?:/(\S*)\s*)?(.*)", rest)
        assert match
        letter, text, scope = match[1], match[2], self.debugger.scope
        if letter not in (None, "x", "t", "d", "u", "f"):
            raise InputError("print takes /x, /t, /d, /u or /f; for memory use x")
        expression = Expression(text)
        found = expression.value(scope)
        if isinstance(found, Address) and not found.element and not letter:
            where = f"{found.space.name} address {expression.number(scope):#x}"
            yield f"{text} = {where}; `x {text}` shows what it holds"
            return
        if not (isinstance(found, Address) and found.element):
            yield f"{text} = {formatted(expression.number(scope), letter)}"
            return
        size = bytes_of(found.element, 1)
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
        onward = f"{address.tensor or address.space} + {address.offset + debugger.span(address, dtype, shape, layout)}"
        self._again = f"x/{'x'.join(map(str, shape))}{'x' * in_hex}{dtype}{layout and ':'}{layout} {onward}"

    def _who(self, rest: str) -> Lines:
        match = re.fullmatch(r"(.*?)(?:,([^\[\](),]*))?", rest)
        assert match
        address = self.debugger.address(match[1])
        return self.views.writers(address, self._integer(match[2] or "", self.debugger.element_size(address)))

    def _info(self, rest: str) -> Lines:
        word, *words = rest.split()
        topic = _TOPICS[commands.expand(word, list(_TOPICS), "topic")] if word != "break" else "points"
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
        file, first = self._listed or ((here.file, here.line - 5) if here else (debugger.kernel.file, end))
        last = None
        if match := re.fullmatch(r"(?:(.+):)?(\d{1,9})(?:\s*,\s*(\d{1,9}))?", rest):
            file = source.find_file(match[1]) if match[1] else self._listed[0] if self._listed else debugger.kernel.file
            first, last = (int(match[2]), int(match[3])) if match[3] else (int(match[2]) - 5, None)
        elif rest == "-":
            first -= 20 if self._listed else 10
        elif rest:
            (kind, pc), depth = next(iter(source.find(rest).items()))
            file, first = source.chains[kind][pc][depth - 1].file, source.chains[kind][pc][depth - 1].line - 5
        first = max(first, 1)
        if first > (count := len(source.lines(file))):
            raise InputError(f"{source.short(file)} has {plural(count, 'line')}")
        last = first + 9 if last is None else last
        self._listed, self._again = (file, last + 1), "list"
        return self.views.listing(file, first, last)

    def _backtrace(self, rest: str) -> Lines:
        return self.views.backtrace()

    def _frame(self, rest: str) -> Lines:
        return self.views.position()

    def _disassemble(self, rest: str) -> Lines:
        return self.views.lowered(4, 8)

    def _core(self, rest: str) -> Lines:
        if rest:
            self.debugger.select(rest)
            self._listed = None
        return self.views.position()

    def _display(self, rest: str) -> Lines:
        lines, index = list(self._print(rest)), max(self._displays, default=0) + 1
        self._displays[index] = rest
        return (f"{index}: {line}" for line in lines)

    def _undisplay(self, rest: str) -> Iterable[str]:
        for index in [self._integer(word) for word in rest.split()] or list(self._displays):
            if self._displays.pop(index, None) is None:
                raise InputError(f"there is no display {index}")
        return ()

    # Scripts.

    def _assert(self, rest: str) -> Iterable[str]:
        if not self.debugger.evaluate(rest):
            raise Failed(f"assertion failed: {rest}")
        return ()

    def _echo(self, rest: str) -> Iterator[str]:
        yield rest.removesuffix("\\n").replace("\\n", "\n")

    def _source(self, rest: str) -> Iterable[str]:
        if self._nesting == NESTING_LIMIT:
            raise InputError(f"scripts may source each other {NESTING_LIMIT} deep")
        self._nesting += 1
        try:
            self.run_script(read_script(rest))
        finally:
            self._nesting -= 1
        return ()

    def _help(self, rest: str) -> Iterator[str]:
        yield commands.help_text(rest.partition(" ")[0])

    def _quit(self, rest: str) -> Iterable[str]:
        self.is_over = True
        return ()
