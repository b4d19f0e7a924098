"""Reads commands in gdb's manner, from a prompt or a script, and passes each to its handler."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from ascemu.isa import InputError, decode_text

from ..common.text import harmless
from . import commands
from .handlers import TOPICS, Console, Handler, Looking, Moving, Stopping
from .session import Debugger

PROMPT = "(ascemu) "
SCRIPT_LIMIT, NESTING_LIMIT = 1 << 20, 16
_GDB_SETTING = re.compile(r"set\s+(pagination|confirm|height|width|verbose|print|breakpoint)\s+\w")
"""Scripts for gdb open with these, which have nothing to switch off here."""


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
        console = self._console = Console(debugger)
        self.debugger, self.views, self._write = debugger, console.views, write
        self.is_over = False
        self._printed = ""
        """The kernel's output since its last newline."""
        self._nesting = 0
        looking = Looking(console, format)
        self._handlers: dict[str, Handler] = {
            **Moving(console, looking.displays).handlers(),
            **Stopping(console).handlers(),
            **looking.handlers(),
            "assert": self._assert,
            "echo": self._echo,
            "source": self._source,
            "help": self._help,
            "quit": self._quit,
        }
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
        line = line.strip() or self._console.again
        if not line or line.startswith("#") or _GDB_SETTING.match(line):
            return
        self._console.again = ""
        match = re.fullmatch(r"([^\s/]*)\s*(.*)", line, re.DOTALL)
        assert match
        command = commands.find(match[1] or line)
        rest = match[2] if command.name == "echo" else " ".join(re.sub(r"(^|\s)#.*", "", match[2]).split())
        if rest and not command.arguments:
            raise InputError(f"{command.name} takes no argument")
        if not rest and re.sub(r"\[.*?\]|\.\.\.", "", command.arguments).strip() and command.name not in ("echo", "x"):
            raise InputError(commands.help_text(command.name))
        try:
            self.say(self._handlers[command.name](rest))
        except KeyboardInterrupt:
            self.debugger.where()
            self.say(["", "Interrupted.", *self.views.position()])
            raise
        if command.repeats:
            self._console.again = line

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
        if not line.strip():
            return list(commands.COMMANDS)
        if line.split()[0] in ("i", "info"):
            return [topic for topic in TOPICS if len(topic) > 1]
        return [*self.debugger.scope.names(), *self.debugger.source.names()]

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
