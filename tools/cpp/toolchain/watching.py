"""Tells whether preprocessing a file would give what it gave before, without doing it.

The result depends on the files that were read, and on those that were not there: a new header can hide one that comes
later on the search path, or change what `__has_include` says. So a snapshot takes each header name in each file that
was read, looks for it in every folder of the search, and notes a hash of the contents or that there is no such file.
"""

import hashlib
import os
import time
from collections.abc import Sequence
from pathlib import Path

from ascemu.isa import InputError, decode_text

from ..dialect.includes import headers_named
from ..dialect.tokens import line_marks
from .compiler import Compiler

Snapshot = dict[str, str | None]
"""By path, the hash of a file, or None where there is none."""

_CLOCK_MACROS = ("__DATE__", "__TIME__", "__TIMESTAMP__")


def is_current(snapshot: Snapshot) -> bool:
    return all(_hash(path) == known for path, known in snapshot.items())


class Watcher:
    """Make it before the source is read, and show it all that the preprocessor writes."""

    def __init__(self, file: str, folders: Sequence[str], defines: Sequence[str], compiler: Compiler) -> None:
        self._started = time.time_ns()
        self._folders = [os.path.dirname(file), *folders, *compiler.header_folders()]
        self._defines = defines
        self._is_blind = False
        self._read = {file: False}
        """Each file, and whether it is a system header."""

    def note(self, preprocessed: str) -> None:
        for mark in line_marks(preprocessed):
            if mark.is_entry:
                self._read[os.fsdecode(mark.file.encode("latin-1"))] = mark.is_system

    def note_failure(self) -> None:
        """A run that failed has steered the result, but does not say which files it read."""
        self._is_blind = True

    def snapshot(self) -> Snapshot | None:
        """None if no snapshot can vouch for the result."""
        try:
            if self._is_blind or (paths := self._paths()) is None:
                return None
            snapshot = {path: _hash(path) for path in sorted(paths)}
            # A file that changed meanwhile may not be what the preprocessor saw.
            if any(os.stat(path).st_ctime_ns > self._started for path, known in snapshot.items() if known):
                return None
        except (OSError, InputError):
            return None
        return snapshot

    def _paths(self) -> set[str] | None:
        """None if a macro gives a header's name or the time of day, or if a file cannot be read twice."""
        if any(word in define for define in self._defines for word in (*_CLOCK_MACROS, "__has_include")):
            return None
        paths, names = set(self._read), {"stdc-predef.h"}  # which g++ includes unasked
        for file, is_system in self._read.items():
            if not os.path.isfile(file):
                return None
            text = decode_text(Path(file).read_bytes())
            if not is_system and any(macro in text for macro in _CLOCK_MACROS):
                return None
            for header in headers_named(text):
                if header.name is None:
                    if not is_system:
                        return None
                    continue
                names.add(header.name)
                if header.is_quoted:
                    paths.add(os.path.join(os.path.dirname(file), header.name))
        return paths | {os.path.join(folder, name) for folder in self._folders for name in names}


def _hash(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as stream:
            return hashlib.sha256(stream.read()).hexdigest()
    except OSError:
        return "unreadable"
