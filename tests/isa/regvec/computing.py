"""Runs some lines on whole registers, for the tests of what the register unit computes."""

import numpy as np
from ascemu.tools.bench import Bench, empty

from ascemu.isa import DTYPES, NARROW_FLOATS

TYPES = DTYPES | NARROW_FLOATS
AT_REST = 1 << 60 | 1 << 48 | 1 << 3
SATURATING = AT_REST ^ 1 << 48 | 1 << 53
BY_OPERAND = AT_REST ^ 1 << 60
EXPOSE = "vbr.u8 v8, 1\nvbr.u8 v9, 0\nvsel.u8 v4, v8, v9, p2"
"""Makes the bits of p2 the bytes of v4."""


def array(name, values):
    with np.errstate(all="ignore"):
        return np.asarray(values).astype(TYPES[name].numpy)


def register(name, *values):
    """The values, over and over."""
    return np.resize(array(name, values), 256 // TYPES[name].size)


def random(name, seed, registers=2):
    """Any bits at all for integers; floats of moderate size."""
    rng, count = np.random.default_rng(seed), registers * 256 // TYPES[name].size
    if TYPES[name].is_float:
        return array(name, rng.standard_normal(count) * 2.0 ** rng.integers(-3, 4, count))
    return rng.integers(0, 256, registers * 256, np.uint8).view(TYPES[name].numpy)


def random_bits(registers=2):
    return np.random.default_rng(9).random(registers * 256) < 0.7


def run(lines, *sources, mask=None, ctrl=AT_REST):
    """Pass by pass, the sources come in v0, v1 and v2, and the mask's bits in p1. Gives v3 and v4 as bytes."""
    named = {f"in{number}": np.ascontiguousarray(source).view(np.uint8) for number, source in enumerate(sources)}
    size = max((len(source) for source in named.values()), default=256)
    loads = "\n".join(f"vlds.u8 v{number}, in{number}, x1 * 256, NORM" for number in range(len(sources)))
    source = f"""
        set_ctrl {ctrl}
        .vf
        pset_b8 p0, PAT_ALL
        vloop x1, {size // 256}
        vlds.u8 v4, bits, x1 * 256, NORM
        vcmps_ne.u8 p1, v4, 0, p0
        {loads}
        {lines}
        vsts.u8 v3, first, x1 * 256, NORM_B8, p0
        vsts.u8 v4, second, x1 * 256, NORM_B8, p0
        endloop
        .endvf
        set_ctrl {AT_REST}
    """
    named["bits"] = np.ones(size, np.uint8) if mask is None else np.asarray(mask, np.uint8)
    after = Bench("950pr").run(source, first=empty("ub", "u8", size), second=empty("ub", "u8", size), **named)
    assert after.codes == []
    assert not after.unwritten("first").any()
    return after["first"], after["second"]


def same(got, name, expected):
    """To the bit, but any NaN matches any NaN."""
    expected = array(name, expected)
    got = got.view(expected.dtype)
    with np.errstate(all="ignore"):
        is_wrong = (got.view(f"u{got.itemsize}") != expected.view(f"u{got.itemsize}")) & (
            (got == got) | (expected == expected)
        )
    assert not is_wrong.any(), (np.flatnonzero(is_wrong)[:8], got[is_wrong][:8], expected[is_wrong][:8])


def masked(values, bits):
    return np.where(bits[:: values.itemsize], values, np.zeros(1, values.dtype))
