"""Values as text, and the `/FORMAT` that asks for them."""

import re
from collections.abc import Sequence

import numpy as np

from ascemu.isa import F32, WORD, DType, InputError

from .expressions import TYPES, Number
from .memory import Masked

_FORMAT = re.compile(r"(?:(\d{1,9})(?:x(\d{1,9}))?)?(?:(x?)([a-z]+\d+(?:m\d)?)|([xduf]?)([bhwg]?)([xduf]?))(?::(\w+))?")


def and_more(names: Sequence[str], shown: int = 1) -> str:
    """The first few, and a count of the rest."""
    text = ", ".join(names[:shown])
    return f"{text} and {len(names) - shown} more" if len(names) > shown else text


def and_so_on(names: Sequence[str], shown: int) -> str:
    """The first few, and dots for the rest."""
    text = ", ".join(names[:shown])
    return f"{text}, ..." if len(names) > shown else text


def cells(values: Masked, in_hex: bool = False) -> list[str]:
    data = np.ascontiguousarray(values.data).ravel()
    texts = (f"0x{it:0{2 * data.itemsize}x}" for it in data.view(f"u{data.itemsize}")) if in_hex else map(str, data)
    return ["?" if hidden else text for text, hidden in zip(texts, np.ma.getmaskarray(values).ravel(), strict=True)]


def number(value: Number | None) -> str:
    if isinstance(value, float) and abs(value) < 1e38 and float(np.float32(value)) == value:
        return str(np.float32(value))
    return "?" if value is None else str(value)


def formatted(value: int | float, letter: str | None) -> str:
    if isinstance(value, float):
        return formatted(F32.encode(value), letter) if letter in ("x", "t") else number(value)
    bits = value if value >= 0 else value & WORD
    return {"x": hex(bits), "t": bin(bits), "u": str(bits), "f": number(F32.decode(value))}.get(
        letter or "", str(value)
    )


def split_format(text: str) -> tuple[tuple[int, ...], DType | None, bool, str, str]:
    """The shape, the type, whether it is in hexadecimal, the layout, and the text after them."""
    if not text.startswith("/"):
        return (), None, False, "", text
    format, _, rest = text[1:].partition(" ")
    if not (match := _FORMAT.fullmatch(format.lower())):
        raise InputError(f"cannot read the format /{format}; write it as in /16f16, /4xu32 or /32x64f16:nz")
    rows, columns, prefix, name, before, size, after, layout = match.groups()
    letter = before or after
    if not name and (size or letter not in ("", "x")):
        bits = {"b": 8, "h": 16, "g": 64}.get(size, 32)
        name = {"f": "f", "d": "s"}.get(letter, "u") + str(bits)
    if name and name not in TYPES:
        raise InputError(f"there is no type {name}; there are {' '.join(TYPES)}")
    shape = tuple(int(size) for size in (rows, columns) if size)
    return shape, TYPES.get(name), "x" in (prefix, letter), layout or "", rest
