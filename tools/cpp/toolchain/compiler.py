"""The host's g++, and its complaints as diagnostics at the user's lines."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from ascemu.isa import AssemblyError, Diagnostic, InputError, Mark

from ..sources import Sources
from . import uncovered
from .cache import NO_ROOM

OLDEST = 12
"""The first g++ with _Float16 in C++ on x86-64."""
_INSTALL = "on Debian or Ubuntu, run `apt-get install g++`"
_PLACED = re.compile(r"(?:In file included from| +from)? ?(.+?):(\d+)(?::\d+)?[:,] *(.*)")
_SHOWN = 5
_running: set[subprocess.Popen[bytes]] = set()


class BuildError(AssemblyError):
    """The C++ source does not compile or link, or asks for something that is not emulated."""

    log = ""
    """All that the compiler said."""


class Compiler(NamedTuple):
    path: str
    version: str

    def run(self, arguments: Sequence[str | Path], sources: Sources, cwd: Path | None = None) -> str:
        """What it writes, with a character for each byte. Its temporary files go into `cwd` too."""
        return self._call(arguments, sources, cwd).stdout.decode("latin-1")

    def header_folders(self) -> list[str]:
        """Where it looks for headers unasked, with the folders that it would look in if they were there."""
        log = os.fsdecode(self._call(["-E", "-v", "-x", "c++", os.devnull], Sources()).stderr)
        listed = log.partition("search starts here:")[2].partition("End of search list")[0].split("\n")
        absent = re.findall(r'^ignoring nonexistent directory "(.*)"$', log, re.MULTILINE)
        return [line[1:] for line in listed if line.startswith(" ")] + absent

    def _call(
        self, arguments: Sequence[str | Path], sources: Sources, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        command = [self.path, "-fdiagnostics-plain-output", f"-fmax-errors={_SHOWN}", *arguments]
        environment = os.environ | {"LC_ALL": "C"} | ({"TMPDIR": str(cwd)} if cwd else {})
        # In a process group of its own, since g++ does not pass a signal on to the programs that it starts.
        with subprocess.Popen(
            command, cwd=cwd, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, process_group=0
        ) as child:
            _running.add(child)
            try:
                output, complaints = child.communicate()
            finally:
                _running.discard(child)
                _stop(child)
        if child.returncode:
            log = complaints.decode(errors="replace")
            check_room(log)
            error = BuildError(_explain(log, sources))
            error.log = log
            raise error
        return subprocess.CompletedProcess(command, 0, output, complaints)


def stop_compilers() -> None:
    """Those of all threads."""
    for child in list(_running):
        _stop(child)


def _stop(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


def check_room(log: str) -> None:
    """Raises the `OSError` behind a tool's complaint about a full disk."""
    for number in NO_ROOM:
        if re.search(rf": '?{os.strerror(number)}'?$", log, re.MULTILINE):
            raise OSError(number, os.strerror(number))


def find_compiler() -> Compiler:
    """`$ASCEMU_CXX`, or else g++."""
    if sys.platform != "linux":
        raise InputError("C++ kernels run on Linux only; use WSL or a container. Assembly kernels run anywhere")
    name = os.environ.get("ASCEMU_CXX") or "g++"
    if not (path := shutil.which(name)):
        raise InputError(f"C++ kernels need g++ {OLDEST} or later, and there is no {name}; {_INSTALL}")
    if not shutil.which("addr2line"):
        raise InputError(f"C++ kernels need addr2line, which is part of binutils; {_INSTALL}")
    return _checked(os.path.abspath(path))


@cache
def _checked(path: str) -> Compiler:
    try:
        said = subprocess.run([path, "-dumpfullversion"], capture_output=True, text=True, errors="replace").stdout
    except OSError as error:
        raise InputError(f"cannot run {path}: {error.strerror}") from None
    major = said.partition(".")[0].strip()
    if not major.isdigit() or int(major) < OLDEST:
        found = f"g++ {said.strip()}" if major.isdigit() else "not g++"
        raise InputError(f"C++ kernels need g++ {OLDEST} or later, but {path} is {found}; set ASCEMU_CXX to another")
    return Compiler(path, said.strip())


def _explain(log: str, sources: Sources) -> list[Diagnostic]:
    """An error inside a header is shown at the user's line that led there."""
    found: list[Diagnostic] = []
    trail: list[tuple[str, int]] = []
    for line in log.splitlines():
        if missing := re.search(r"(undefined reference to|multiple definition of) [`'](.*?)'", line):
            found.append(_link_error(missing[1], missing[2], line, sources))
        elif library := re.search(r"cannot find -l([^\s:]+)", line):
            found.append(Diagnostic("link", "error", f"there is no library {library[1]}", help="-L adds a folder"))
        elif not (match := _PLACED.fullmatch(line)):
            trail = [] if ": In " in line else trail
        elif error := re.match(r"(?:fatal )?error: (.*)", match[3]):
            found.append(_compile_error(error[1], [(match[1], int(match[2])), *trail], sources))
        elif match[3].startswith("note: "):
            if found and not found[-1].notes and (note := re.match(r"note: (suggested.*|.*evaluates.*)", match[3])):
                found[-1].notes.append(note[1])
        else:
            trail.append((match[1], int(match[2])))
    refused = [d.marks for d in found if d.code == "unsupported"]  # other errors on such a line only follow from it
    found = [d for d in found if d.code == "unsupported" or d.marks not in refused]
    unique = list({(d.message, tuple(d.lines)): d for d in found}.values())
    return unique[:_SHOWN] or [Diagnostic("compile", "error", "g++ failed", notes=[log.strip()[-2000:]])]


def _compile_error(message: str, places: list[tuple[str, int]], sources: Sources) -> Diagnostic:
    message = re.sub(r"'\w+ (\w+)\(ascemu::Arg[^)]*\)'", r"'\1'", message).replace("_Float16", "half")
    own = next((place for place in places if sources.is_users(place[0])), places[0])
    diagnostic = Diagnostic("compile", "error", message[:600], [Mark(sources.location(*own))])
    if own != places[0]:
        diagnostic.notes.append(f"the compiler says so at {sources.short(places[0][0])}:{places[0][1]}")
    if reason := uncovered.reason(message, sources.architecture):
        diagnostic.code, diagnostic.message, diagnostic.help = "unsupported", reason, uncovered.HELP
    elif "AscendC::" in message and ("brace-enclosed" in message or "designated" in message):
        diagnostic.help = "Ascend C's parameter structs have constructors: give all their arguments, without names"
    elif message.endswith("No such file or directory"):
        diagnostic.help = "-I adds a folder of headers; docs/cpp.md lists the vendor's headers that are built in"
    return diagnostic


def _link_error(problem: str, symbol: str, line: str, sources: Sources) -> Diagnostic:
    if symbol == "main" and problem.startswith("undefined"):
        help = "add the host program's source, or run the kernel on NumPy arrays with ascemu.tools.cpp.load"
        return Diagnostic("link", "error", "the program has no main function", help=help)
    if (kernel := symbol.removeprefix("ascemu_launch_")) != symbol and problem.startswith("undefined"):
        return Diagnostic("link", "error", f"no source file defines the kernel {kernel}", help="name its file too")
    place = re.match(r"(?:\S*ld: )?(.+?):(\d+): ", line)
    marks = [Mark(sources.location(sources.named(place[1]), int(place[2])))] if place else []
    help = "name every source file, and each library with -l" if problem.startswith("undefined") else ""
    return Diagnostic("link", "error", f"{problem} {symbol}"[:600], marks, help=help)
