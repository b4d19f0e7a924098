"""Numbers as users type them on the command line and in test comments."""

import re
from typing import Any

from ascemu.isa import InputError

VALUE_LIMIT = 1 << 20
_GROUPED = re.compile(r"[-+]?\d{1,3}(,\d{3})+")


def parse_number(text: str) -> int | float:
    """Decimal, `0x`, `0b` or floating point."""
    text = text.strip()
    if len(text) <= 400:
        for parse in (lambda: int(text, 0), lambda: int(text), lambda: float(text)):
            try:
                return parse()
            except ValueError:
                continue
    hint = "; leave out the commas" if _GROUPED.fullmatch(text) else ""
    raise InputError(f"{text[:60]!r} is not a number{hint}")


def parse_values(text: str, blanks: bool = False) -> list[Any]:
    """A list such as `1, 2.5, 0..7, 0 * 16`: numbers, ranges with both ends, and repeats. A blank, `?`, gives None."""
    values: list[Any] = []
    for item in text.strip().removeprefix("[").removesuffix("]").removesuffix(",").split(","):
        item, star, times = item.partition("*")
        first, dots, last = item.partition("..")
        count = parse_number(times) if star else 1
        low = None if blanks and item.strip() == "?" else parse_number(first)
        high = parse_number(last) if dots else low
        if not isinstance(count, int) or count < 0:
            raise InputError(f"cannot repeat a value {count} times")
        if dots and not (isinstance(low, int) and isinstance(high, int)):
            raise InputError(f"the ends of the range {item.strip()!r} must be whole numbers")
        span = high - low if isinstance(low, int) and isinstance(high, int) else 0
        if len(values) + (abs(span) + 1) * max(count, 1) > VALUE_LIMIT:
            raise InputError(f"a list may have at most {VALUE_LIMIT:,} values")
        step = -1 if span < 0 else 1
        values += (list(range(low, low + span + step, step)) if isinstance(low, int) else [low]) * count
    return values
