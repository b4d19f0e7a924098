"""From a file to its lines, without comments, and nested in their blocks."""

import os
import re
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import CODES, InputError, Location, PathName, decode_text

from . import limits
from .parse import STRING, Parser, salvage
from .problems import Problem, Problems, suggest
from .syntax import Parsed

_COMMENT = re.compile(STRING + r'|"[^\n]*|(?:;|//|\#)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_WAIVER = r"(?:;|//|\#|/\*)\s*waive:[ \t]*([\w-]*(?:[ \t]*,[ \t]*[\w-]+)*)"
_HARMLESS = "\ufeff\f\v\x1a"
_CLOSERS = {".macro": ".endm", ".rept": ".endr", ".if": ".endif"}
_OPENERS = {".endm": ".macro", ".endr": ".rept", ".endif": ".if", ".elif": ".if", ".else": ".if"}


class SourceLine(NamedTuple):
    location: Location
    parsed: Parsed
    waived: frozenset[str]


@dataclass
class Block:
    """A `.macro` or a `.rept`, which has one arm, or an `.if`, which has another for each `.elif` and `.else`."""

    kind: str
    arms: "list[tuple[SourceLine, Body]]" = field(default_factory=list)


Body = list[SourceLine | Block]


def as_path(name: PathName) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a path is needed here, not {type(name).__name__}")
    return Path(os.path.expanduser(name))


def read_text(path: Path, pipes: bool = False) -> str:
    """Raises `InputError`. Opening a pipe can wait for ever, so it must be asked for."""
    try:
        mode = path.stat().st_mode
        if not pipes and not stat.S_ISREG(mode):
            raise InputError("it is not a regular file")
        with path.open("rb") as file:
            raw = file.read(limits.FILE_BYTES + 1)
        if len(raw) > limits.FILE_BYTES:
            raise InputError(f"a source file may have at most {limits.FILE_BYTES >> 20} MiB")
        return decode_text(raw)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def mask_comments(text: str, mask: str) -> str:
    """With `mask` for each character of a comment, so that lines and columns stay as they are."""
    return _COMMENT.sub(lambda match: match[0] if match[0][0] == '"' else re.sub(".", mask, match[0]), text)


def _join_continued(codes: list[str], texts: list[str], waivers: dict[int, frozenset[str]]) -> None:
    """Move what follows a backslash up to the statement's first line, which reports then show as one."""
    index = 0
    while index < len(codes):
        first, parts = index, [codes[index]]
        while parts[-1].endswith("\\") and index + 1 < len(codes):
            index += 1
            parts[-1:] = [parts[-1][:-1].rstrip(), codes[index].lstrip()]
            codes[index] = ""
            if index + 1 in waivers:
                waivers[first + 1] = waivers.get(first + 1, frozenset()) | waivers[index + 1]
        if index > first:
            codes[first] = texts[first] = " ".join(parts).rstrip()
        index += 1


class Reader:
    def __init__(self, parser: Parser, problems: Problems) -> None:
        self.parser, self.problems = parser, problems
        self.sources: dict[str, str] = {}
        self.bodies: dict[str, Body] = {}
        """Of each file that has been read."""
        self.edited: Mapping[str, str] = {}

    def read(self, file: str, text: str) -> Body:
        if self.edited and "\0" not in file:
            text = self.edited.get(file, self.edited.get(os.path.realpath(file), text))
        text = self.sources[file] = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if text.count("\n") > limits.FILE_LINES:
            self.problems.stop(Problem(f"{file} has more than {limits.FILE_LINES:,} lines"), None)
        texts = text.split("\n")
        codes, waivers = self._strip_comments(file, text, texts)
        if "\\" in text:
            _join_continued(codes, texts, waivers)
        lines = []
        for number, code in enumerate(codes, 1):
            if code:
                location = Location(file, number, texts[number - 1])
                try:
                    parsed = self.parser.line(code)
                except Problem as problem:
                    self.problems.add(problem, location)
                    parsed = salvage(code)
                lines.append(SourceLine(location, parsed, waivers.get(number, frozenset())))
        self.bodies[file] = self._nest(lines)
        return self.bodies[file]

    def _strip_comments(self, file: str, text: str, texts: list[str]) -> tuple[list[str], dict[int, frozenset[str]]]:
        """Blank them out, so that columns stay as they are."""
        waivers: dict[int, frozenset[str]] = {}
        number, counted = 1, 0

        def blank(match: re.Match[str]) -> str:
            nonlocal number, counted
            comment = match[0]
            if comment[0] == '"':
                return comment
            number, counted = number + text.count("\n", counted, match.start()), match.start()
            is_block = comment.startswith("/*")
            if is_block and not comment[2:].endswith("*/"):
                column = counted - text.rfind("\n", 0, counted) - 1
                problem = Problem("this comment is never closed", "end it with */", columns=(column, column + 2))
                self.problems.stop(problem, Location(file, number, texts[number - 1]))
            if "waive:" in comment and (waiver := re.search(_WAIVER, comment)):
                waivers[number] = self._waived(waiver[1], Location(file, number, texts[number - 1]))
            return "\n".join(" " * len(part) for part in comment.split("\n")) if is_block else ""

        code = _COMMENT.sub(blank, text)
        if any(letter in code for letter in _HARMLESS):
            code = re.sub(f"({STRING})|[{_HARMLESS}]", lambda match: match[1] or " ", code)
        return [line.rstrip() for line in code.split("\n")], waivers

    def _waived(self, listed: str, location: Location) -> frozenset[str]:
        codes = [code.strip() for code in listed.split(",")]
        for code in codes:
            if code not in CODES:
                help = suggest(code, CODES) or "the codes are " + ", ".join(CODES)
                columns = (max(location.text.find("waive:"), 0), len(location.text))
                self.problems.add(
                    Problem(f"there is no finding {code!r} to waive", help, columns=columns, name=code), location
                )
        return frozenset(codes)

    def _nest(self, lines: list[SourceLine]) -> Body:
        top: Body = []
        body = top
        blocks: list[Block] = []
        for line in lines:
            parsed = line.parsed
            word = parsed.word.lower()
            if word not in _CLOSERS and word not in _OPENERS:
                body.append(line)
                continue
            if parsed.labels:
                body.append(line._replace(parsed=Parsed(parsed.labels, "", (0, 0), (), broken=parsed.broken)))
            if word in _CLOSERS:
                if len(blocks) == limits.NESTING:
                    self._stop(line, f"blocks nest more than {limits.NESTING} deep")
                blocks.append(Block(word, [(line, [])]))
                body.append(blocks[-1])
            else:
                self._continue(blocks, line, word)
            body = blocks[-1].arms[-1][1] if blocks else top
        if blocks:
            self._stop(blocks[-1].arms[0][0], f"this {blocks[-1].kind} has no {_CLOSERS[blocks[-1].kind]}")
        return top

    def _continue(self, blocks: list[Block], line: SourceLine, word: str) -> None:
        if not blocks:
            self._stop(line, f"this {word} has no {_OPENERS[word]}")
        block = blocks[-1]
        if block.kind != _OPENERS[word]:
            start = block.arms[0][0].location.line
            self._stop(line, f"the {block.kind} of line {start} needs its {_CLOSERS[block.kind]} before this {word}")
        if word != ".elif" and line.parsed.fields and not line.parsed.broken:
            problem = Problem(f"{word} takes no operands", columns=line.parsed.fields[0].columns)
            self.problems.add(problem, line.location)
        if word == _CLOSERS[block.kind]:
            blocks.pop()
        elif block.arms[-1][0].parsed.word.lower() == ".else":
            self._stop(line, f"{word} cannot follow .else")
        else:
            block.arms.append((line, []))

    def _stop(self, line: SourceLine, message: str) -> None:
        self.problems.stop(Problem(message, columns=line.parsed.columns), line.location)
