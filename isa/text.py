"""Text as users bring it, and the turns of phrase that all messages share."""

import difflib
from collections.abc import Collection, Iterable
from os import PathLike

from .diagnostic import InputError

PathName = str | PathLike[str]


def path_list(given: PathName | Iterable[PathName]) -> list[PathName]:
    """For an argument that takes one path or several."""
    return [given] if isinstance(given, str | PathLike) else list(given)


def decode_text(raw: bytes) -> str:
    """A text file as editors save it: UTF-8, UTF-16 or UTF-32 with or without a mark, or GBK; any line ending."""
    head = raw[:256]
    if raw.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        encodings = ["utf-32"]
    elif raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        encodings = ["utf-16"]
    elif head.count(0) > len(head) // 8:
        encodings = ["utf-16-le" if head[1::2].count(0) >= head[::2].count(0) else "utf-16-be"]
    else:
        encodings = ["utf-8-sig", "gb18030", "cp1252"]
    for encoding in encodings:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError("this is not a text file in UTF-8, UTF-16 or GBK")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def did_you_mean(name: str, names: Iterable[str]) -> str:
    """The end of an error message, or nothing if no name is close."""
    return "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name[:100], list(names), 1))


def nearest_or_all(name: str, names: Collection[str], lead: str = "there are") -> str:
    """As `did_you_mean`, but if no name is close it lists them all."""
    return did_you_mean(name, names) or f"; {lead} {', '.join(names) or 'none'}"


def listed(phrases: Iterable[str]) -> str:
    """As in `a, b and c`."""
    *rest, last = phrases
    return f"{', '.join(rest)} and {last}" if rest else last
