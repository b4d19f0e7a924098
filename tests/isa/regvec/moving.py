"""What the tests of register loads, stores and predicates share."""

import numpy as np
from ascemu.tools.bench import Bench

SPARE = 0xEE


def run(lines, after="", before="", **named):
    """One vector function, in which p0 has every bit on."""
    return Bench("950pr").run(f"{before}\n.vf\npset_b8 p0, PAT_ALL\n{lines}\n.endvf\n{after}", **named)


def drawn(size, width=1, seed=0):
    """So many random bytes, as unsigned elements."""
    return np.random.default_rng(seed).integers(0, 256, size, np.uint8).view(f"<u{width}")


def spare(size, width=1):
    """A destination that shows what was left alone."""
    return np.full(size, SPARE, np.uint8).view(f"<u{width}")


def drawn_bits(seed=0):
    return np.random.default_rng(seed).integers(0, 2, 256).astype(bool)


def packed(bits):
    return np.packbits(bits, bitorder="little")
