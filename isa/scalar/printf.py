"""C's format strings, over 64-bit registers."""

import re

from ..dtypes import F16, F32, WORD, signed
from ..effects import Fault

_CONVERSION = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(hh|h|ll|l|z|j|t)?(.?)", re.DOTALL)
FLOAT_LETTERS = "fFeEgG"


def conversions(text: str) -> list[str]:
    """The length and letter of each conversion that takes a value, such as `d` or `hf`."""
    found = []
    for match in _CONVERSION.finditer(text):
        if not match[3] or match[3] not in "diuxXocp%" + FLOAT_LETTERS:
            help = "there are %d %i %u %x %X %o %c %p %f %e %g and %%; %hf reads an f16"
            raise Fault("operand-range", f"the format has an unknown conversion {match[0]!r}", "format", help)
        if match[3] != "%":
            found.append((match[2] or "") + match[3])
    return found


def render(text: str, *values: int) -> str:
    rest = iter(values)

    def one(match: re.Match[str]) -> str:
        flags, length, letter = match.groups()
        if letter == "%":
            return "%"
        value = next(rest)
        if letter in FLOAT_LETTERS:
            return f"%{flags}{letter}" % (F16 if length == "h" else F32).decode(value)
        if letter == "c":
            return f"%{flags}c" % (value & 0xFF)
        if letter == "p":
            return f"%#{flags}x" % (value & WORD)
        width = {"hh": 8, "h": 16}.get(length, 64)
        return f"%{flags}{letter}" % (signed(value, width) if letter in "di" else value & ((1 << width) - 1))

    return _CONVERSION.sub(one, text)
