"""Lists of values in an option: `1,2,5`, and the ranges `1..8`, `0..4096:256` and `16..1024:*2`, with both ends."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ascemu.isa import InputError

from .values import parse_number

_RANGE = re.compile(r"([-+]?\d\w*)\s*\.\.\s*([-+]?\d\w*)\s*(?::\s*(\*?)\s*(\S+))?")


def parse_item(item: str) -> int | float:
    if ".." in item:
        raise InputError("a range is written in whole numbers, as 1..8, 0..4096:256 or 16..1024:*2")
    return parse_number(item)


def parse_list(text: str, value: Callable[[str], Any] = parse_item) -> list[Sequence[Any]]:
    """The values of each item. A range stays one, so it may be of any length."""
    return [_range(*found.groups()) if (found := _RANGE.fullmatch(item)) else [value(item)] for item in _items(text)]


def split_outside(text: str, brackets: str = "[]") -> list[str]:
    """At the commas that no such brackets enclose."""
    parts, depth = [""], 0
    for char in text:
        if char in brackets:
            depth += 1 if char == brackets[0] else -1
        if char == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts]


def _items(text: str) -> list[str]:
    items = split_outside(text, "()")
    if any(re.fullmatch(r"0\d\d", item) for item in items[1:]):
        raise InputError("commas separate values, so write a number such as 1,024 without them")
    if not all(items):
        raise InputError("a value is missing beside a comma")
    return items


def _range(first: str, last: str, times: str | None, by: str | None) -> Sequence[int]:
    start, end, step = parse_number(first), parse_number(last), parse_number(by or "1")
    if not (isinstance(start, int) and isinstance(end, int) and isinstance(step, int)):
        raise InputError("the ends and the step of a range must be whole numbers")
    if times:
        if step < 2 or not 0 < start <= end:
            raise InputError("a range with a factor rises from at least 1, by at least *2")
        values = [start]
        while values[-1] * step <= end:
            values.append(values[-1] * step)
        return values
    if step == 0 or (step < 0 and start < end):
        raise InputError(f"a step of {step} never leads from {start} to {end}")
    return range(start, end + 1, step) if start <= end and step > 0 else range(start, end - 1, -abs(step))
