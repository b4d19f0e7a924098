"""Assembly files that test themselves: `given:`, `run:` and `expect:` comments say how. See docs/testing.md."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ascemu.asm import analyse
from ascemu.isa import (
    CODES,
    DEFAULT_CHIP,
    DTYPES,
    F32,
    WORD,
    AssemblyError,
    Diagnostic,
    InputError,
    decode_text,
    did_you_mean,
    signed,
)

from .bench import After, Bench, Placed, empty, padded, place, predicate
from .common.values import parse_number, parse_values
from .render import render_all

# Lenient, because a comment that is passed over makes a test pass unnoticed.
_COMMENT = re.compile(r"(?:;|//|#|/\*)\s*((?i:given|expect)|run(?=:))(?i:ed)?(?:\s*[:：]|(?= [\w\[\]]+ ?=))(.*)")
_WIDTHS = {"b8": 1, "b16": 2, "b32": 4}
"""The types of a predicate, with the bytes in each lane."""
_TYPE = f"(?i:{'|'.join([*DTYPES, *_WIDTHS])})"
_GIVEN = re.compile(
    rf"(?:(?P<space>\w+)\s+)??(?:(?P<dtype>{_TYPE})\s+)?(?P<name>\w+)\s*(?:\[(?P<shape>[^]]+)\])?"
    r"\s*(?:\bat\s+(?P<at>\w+)\s*)?(?:=(?P<values>.+))?"
)
_FINDING = re.compile(r"(?P<code>[a-z-]+)(?:\s+at\s+(?:lines?\s+)?(?P<lines>\d{1,9}(?:\s*,\s*\d{1,9})*))?")
_CYCLES = re.compile(r"cycles\s*(==|=|<=|>=|<|>)\s*(\w+)")
_VALUES = re.compile(
    rf"(?:(?P<dtype>{_TYPE})\s+)?"
    r"(?P<name>\w+)\s*(?:\[(?P<start>\d{1,9})\])?\s*==?(?P<values>.+?)(?:within (?P<ulps>\d+) ulps?)?"
)
_COMPARISONS = {
    "=": operator.eq,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ELEMENT_LIMIT = 1 << 24


@dataclass
class AssemblyTest:
    path: Path
    source: str
    chip: str = DEFAULT_CHIP
    placed: dict[str, Placed] = field(default_factory=dict)
    args: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    checks: list[tuple[int, Callable[[After], None]]] = field(default_factory=list)
    findings: list[tuple[int, str, set[int]]] = field(default_factory=list)
    """The comment's line, the code, and lines that one such finding must name."""
    refusals: list[tuple[int, str]] = field(default_factory=list)
    """A line that must not assemble, and a part of the message."""

    @classmethod
    def read(cls, path: Path, chip: str = DEFAULT_CHIP) -> "AssemblyTest":
        test = cls(path, decode_text(path.read_bytes()), chip)
        for number, line in enumerate(test.source.split("\n"), 1):
            if match := _COMMENT.search(line):
                word, text = match[1].lower(), match[2].strip().removesuffix("*/").strip()
                try:
                    if word == "expect":
                        test._expect(text, number, bool(line[: match.start()].strip(" \t;/#")))
                    else:
                        (test._given if word == "given" else test._set)(text)
                except InputError as error:
                    raise InputError(f"{path.name}:{number}: {error}") from None
        return test

    def failures(self) -> Iterator[str]:
        """Run it, and say what did not hold."""
        include = [str(self.path.parent)]
        bench = Bench(analyse(self.source, include=include).named_chip or self.chip, self.path.name, include)
        try:
            after = bench.observe(self.source, self.placed, args=self.args, **self.settings)
        except AssemblyError as error:
            yield from self._judge_refusals(error.diagnostics)
            return
        yield from self._judge_refusals([])
        found = after.result.diagnostics
        for number, code, lines in self.findings:
            if not any(d.code == code and lines <= _lines(d) for d in found):
                where = f" at line {', '.join(map(str, sorted(lines)))}" if lines else ""
                seen = "; ".join(f"{d.code} at {', '.join(map(str, d.lines))}" for d in found)
                yield f"{self.path.name}:{number}: expected {code}{where}, but found {seen or 'nothing'}"
        if unexpected := [error for error in after.result.errors if not self._names(error)]:
            yield render_all(unexpected)
        for number, check in self.checks:
            try:
                check(after)
            except (AssertionError, InputError) as error:
                yield f"{self.path.name}:{number}: {error}"

    def _names(self, found: Diagnostic) -> bool:
        return any(found.code == code and (not lines or lines & _lines(found)) for _, code, lines in self.findings)

    def _judge_refusals(self, errors: list[Diagnostic]) -> Iterator[str]:
        for number, text in self.refusals:
            if not any(number in _lines(error) and text in error.message for error in errors):
                yield f"{self.path.name}:{number}: expected an assembly error here that says {text!r}"
        if unexpected := [e for e in errors if not any(n in _lines(e) and t in e.message for n, t in self.refusals)]:
            yield render_all(unexpected, assembly=True)

    def _set(self, text: str) -> None:
        for setting in re.sub(r"\s*=\s*", "=", text).replace(",", " ").split():
            name, _, value = setting.partition("=")
            if name in ("chip", "core") and value:
                self.settings[name] = value
            elif name in ("blocks", "instruction_limit"):
                self.settings[name] = _whole(value)
            elif setting in ("dirty", "warm_l2", "function"):
                self.settings[name] = True
            else:
                raise InputError(
                    f"run takes chip=, core=, blocks=, instruction_limit=, dirty, warm_l2 and function, not {setting!r}"
                )

    def _given(self, text: str) -> None:
        match = _GIVEN.fullmatch(text)
        if not match or not (match["dtype"] or match["values"]) or (match["space"] and not match["dtype"]):
            raise InputError("write `given: [MEMORY] TYPE NAME[SHAPE] = VALUES`, or `given: ARGUMENT = VALUES`")
        name, values = match["name"], parse_values(match["values"]) if match["values"] else []
        if name in self.placed or name in self.args:
            raise InputError(f"{name} is given twice")
        if not match["dtype"]:
            self.args[name] = values[0] if len(values) == 1 else values
            return
        space, dtype = (match["space"] or "ub").lower(), match["dtype"].lower()
        shape = tuple(map(_whole, match["shape"].split(","))) if match["shape"] else (len(values),)
        count, at = math.prod(shape), _whole(match["at"]) if match["at"] else None
        if not 0 < count <= _ELEMENT_LIMIT:
            raise InputError(f"{name} needs values or a shape, of 1 to {_ELEMENT_LIMIT:,} elements")
        if len(values) not in (0, 1, count):
            raise InputError(f"{name} has {count} elements, but {len(values)} values are given")
        if dtype in _WIDTHS:
            if match["space"] or not values or set(values) - {0, 1}:
                raise InputError(f"{dtype} is for a predicate register, as in `given: {dtype} p1 = 1, 0, 1`")
            self.placed[name] = place("ub", predicate(_WIDTHS[dtype], values * (count // len(values))))
            return
        if not values:
            self.placed[name] = empty(space, dtype, shape, at)
            return
        placed = place(space, values * (count // len(values)), at, dtype)._replace(shape=shape)
        self.placed[name] = placed if match["space"] else padded(placed)

    def _expect(self, text: str, number: int, beside_code: bool) -> None:
        if text == "clean":
            self.checks.append((number, _check_clean))
        elif match := re.fullmatch(r'error\b\s*"?(.*?)"?', text):
            self.refusals.append((number, match[1]))
        elif match := re.fullmatch(r'prints\s+"(.*)"', text):
            self.checks.append((number, _prints(match[1].replace("\\n", "\n"))))
        elif match := _CYCLES.fullmatch(text):
            self.checks.append((number, _cycles(match[1], _whole(match[2]))))
        elif match := re.fullmatch(r"[xX]([12]?\d|3[01])\s*==?(.+)", text):
            self.checks.append((number, _register(int(match[1]), parse_number(match[2]))))
        elif match := _VALUES.fullmatch(text):
            name, values = match["name"], parse_values(match["values"], blanks=True)
            start, ulps = int(match["start"]) if match["start"] else None, int(match["ulps"] or 0)
            wanted = values[0] if len(values) == 1 else values
            dtype = match["dtype"] and match["dtype"].lower()
            dtype = f"u{8 * _WIDTHS[dtype]}" if dtype in _WIDTHS else dtype
            self.checks.append((number, lambda after: after.expect(name, wanted, ulps, start, dtype)))
        elif (match := _FINDING.fullmatch(text)) and match["code"] in CODES:
            lines = set(map(int, match["lines"].split(","))) if match["lines"] else {number} if beside_code else set()
            self.findings.append((number, match["code"], lines))
        else:
            hint = did_you_mean(text.partition(" ")[0], [*CODES, "clean", "error"])
            raise InputError(f"cannot read the expectation {text!r}{hint}")


def _whole(text: str) -> int:
    value = parse_number(text)
    if not isinstance(value, int) or value < 0:
        raise InputError(f"{text.strip()!r} is not a whole number")
    return value


def _lines(diagnostic: Diagnostic) -> set[int]:
    return {at.line for mark in diagnostic.marks for at in (mark.location, mark.location.outermost)}


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise AssertionError(message)


def _check_clean(after: After) -> None:
    _require(not after.codes, f"expected no finding, but found {', '.join(after.codes)}")


def _prints(text: str) -> Callable[[After], None]:
    return lambda after: _require(text in after.stdout, f"expected {text!r} in the output, which is {after.stdout!r}")


def _cycles(sign: str, bound: int) -> Callable[[After], None]:
    holds = _COMPARISONS[sign]
    return lambda after: _require(
        holds(after.cycles, bound), f"expected cycles {sign} {bound}, but took {after.cycles}"
    )


def _register(number: int, value: int | float) -> Callable[[After], None]:
    wanted = F32.encode(value) if isinstance(value, float) else signed(value)

    def show(bits: int) -> str:
        return f"{np.float32(F32.decode(bits)) if isinstance(value, float) else bits!s} ({bits & WORD:#x})"

    def check(after: After) -> None:
        got = after.registers[number]
        _require(got == wanted, f"x{number} is {show(got)}, but expected {show(wanted)}")

    return check
