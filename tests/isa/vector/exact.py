"""Single values in exact arithmetic, written from the rules and sharing no code with the array functions."""

import math
import re

from ascemu.isa import BF16, DTYPES, F16, F32

FORMATS = {F16: (10, -14, 15), BF16: (7, -126, 127), F32: (23, -126, 127)}
"""Fraction bits, and the least and greatest exponent."""


def round_ratio(top, bottom, mode):
    down, rest = divmod(top, bottom)
    if not rest:
        return down
    if mode in "ra" and 2 * rest != bottom:
        return down + (2 * rest > bottom)
    return down + {"r": down & 1, "a": top > 0, "f": 0, "c": 1, "z": top < 0, "o": 1 - (down & 1)}[mode]


def largest(dtype):
    fraction, _, greatest = FORMATS[dtype]
    return math.ldexp(2 - 2.0**-fraction, greatest)


def to_float(value, dtype, mode="r"):
    if not value or not math.isfinite(value):
        return float(value)
    fraction, least, _ = FORMATS[dtype]
    top, bottom = value.as_integer_ratio()
    last = max(abs(top).bit_length() - bottom.bit_length(), least) - fraction
    result = math.ldexp(round_ratio(top << max(-last, 0), bottom << max(last, 0), mode), last)
    if abs(result) > largest(dtype):
        result = math.inf if mode in "ra" or mode == ("c" if value > 0 else "f") else largest(dtype)
    return math.copysign(result, value)


def clamp(value, low, high):
    return min(max(value, low), high)


def wrap(value, dtype):
    return (value - dtype.limits[0]) % (1 << dtype.bits) + dtype.limits[0]


def to_integer(value, dtype, mode="r", truncate=False):
    if value != value:
        return 0
    if math.isinf(value):
        return dtype.limits[value > 0]
    whole = round_ratio(*value.as_integer_ratio(), mode)
    return wrap(whole, dtype) if truncate else clamp(whole, *dtype.limits)


def sat(value, dtype):
    return 0.0 if value != value else clamp(value, -largest(dtype), largest(dtype))


def ordered(value):
    return value, math.copysign(1, value)


def greater(a, b):
    return math.nan if a != a or b != b else max(a, b, key=ordered)


def lesser(a, b):
    return math.nan if a != a or b != b else min(a, b, key=ordered)


def relu(a):
    return a if a != a or a > 0 else 0


def divide(a, b):
    if b:
        return a / b
    return math.nan if a != a or not a else math.copysign(math.inf, a) * math.copysign(1, b)


def reciprocal(x, dtype):
    if not x or not math.isfinite(x):
        return divide(1.0, x)
    m, e = math.frexp(abs(x))
    q = (2**19 // (2 * math.floor(512 * m) + 1) + 1) // 2
    value = math.ldexp(q / 256, -e)
    return math.copysign(math.inf if value > largest(dtype) else to_float(value, dtype, "z"), x)


def reciprocal_root(x):
    if x < 0 or x != x:
        return math.nan
    if not x or math.isinf(x):
        return divide(1.0, x)
    m, e = math.frexp(x)
    m, e = (m / 2, e + 1) if e % 2 else (m, e)
    t = math.floor(512 * m)
    u = 2 * t + 1 if t < 256 else 2 * (t | 1)
    v = max(512, int((2**28 / u) ** 0.5) - 3)
    while u * (v + 1) ** 2 < 2**28:
        v += 1
    return math.ldexp((v + 1) // 2 / 256, -e // 2)


def parse_conversion(mnemonic):
    """The source, the target and the rounding mode."""
    names = "|".join(DTYPES)
    source, target, mode = re.fullmatch(rf"\w+_({names})2({names})([rafczo]?)", mnemonic).groups()
    return DTYPES[source], DTYPES[target], mode or "r"
