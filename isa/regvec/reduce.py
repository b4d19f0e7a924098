"""Sums, extremes and histograms across the lanes of a register."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np

from ..dtypes import F32, S16, S32, U8, U16, U32, Array, Types
from ..form import Choice, Context, Instruction, each
from ..lanes import BYTES, Compute, Flow, Gate, LaneForm, LaneStep, PredicateIn, VectorIn, VectorInOut, VectorOut
from ..numerics.arith import Arithmetic
from ..vector.reduce import order_keys, tree
from .common import IN_ORDER, ZEROING, Mode, define, live, zeroed
from .lanewise import FLOATS, WIDER_INTEGERS, Zeroing, filled, quiet
from .saturation import unit_for

BINS = Choice("Bin", {"Bin_N0": 0, "Bin_N1": 1}, ("N0", "N1"))
_BLOCK = 32


def _sums(unit: Arithmetic, values: Array, mask: Array, size: int) -> Array:
    values = zeroed(values, mask).astype(unit.dtype.storage, copy=False)
    if unit.dtype.is_float and unit.dtype is not F32:
        return tree(unit.add, values, size)
    return unit.finish(tree(np.add, values, size))


def _extremes(greatest: bool) -> Callable[..., Array]:
    def reduce(unit: Arithmetic, values: Array, mask: Array, size: int) -> Array:
        least, most = (-np.inf, np.inf) if unit.dtype.is_float else unit.dtype.limits
        values = np.where(live(mask, values.itemsize), values, np.array(least if greatest else most, values.dtype))
        groups = values.reshape(*values.shape[:-1], -1, size)
        keys = order_keys(groups, greatest) if unit.dtype.is_float else groups
        places = keys.argmax(-1) if greatest else keys.argmin(-1)
        best = unit.finish(np.take_along_axis(groups, places[..., None], -1)[..., 0])
        if size < values.shape[-1]:
            return best
        return np.concatenate([best, places.astype(f"<u{best.itemsize}").view(best.dtype)], -1)

    return reduce


class Reduction(NamedTuple):
    reduce: Callable[..., Array]
    span: int
    """Bytes in each group of lanes; 0 for a pair."""
    results: int = 1
    """Lanes that a group gives."""


@cache
def _sources(span: int, given: int, every: int) -> Array:
    """Each group of `span` bytes gives `given` bytes. Those depend on one byte in `every`."""
    starts = IN_ORDER[:, None] // given * span
    return np.where(starts < BYTES, starts + np.arange(0, span, every), -1)


class Reduce(Zeroing):
    typed_by = ("dst", "src")
    dst: VectorOut
    src: VectorIn
    mask: PredicateIn
    mode: Mode = ZEROING

    def steps(self, at: Context) -> Sequence[LaneStep]:
        reduce, span, results = at.instruction.function
        target, source = at.types[0], at.types[-1]
        unit, span = unit_for(at, target), span or 2 * source.size

        def compute(src: Array, mask: Array) -> Array:
            values = reduce(unit, src.view(source.storage), mask, span // source.size)
            register = np.zeros((*values.shape[:-1], BYTES // target.size), target.storage)
            register[..., : values.shape[-1]] = values
            return register

        given, gate = results * target.size, Gate("mask", source.size, is_on_input=True)
        flows = (
            Flow("src", gate=gate, sources=_sources(span, given, 1)),
            Flow("mask", sources=_sources(span, given, source.size)),
        )
        return [Compute(("src", "mask"), ("dst",), quiet(compute), flows)]


class Histogram(LaneForm):
    typed_by = ("dst", "src")
    dst: VectorInOut
    src: VectorIn
    mask: PredicateIn
    bins: Annotated[int, BINS]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        def compute(before: Array, src: Array, mask: Array) -> Array:
            src, mask = np.broadcast_arrays(src, mask)
            starts = np.arange(0, src.size, BYTES).reshape(*src.shape[:-1], 1)
            counts = np.bincount((starts + src)[mask != 0], minlength=src.size).reshape(src.shape)
            if at.instruction.function:
                counts = counts.cumsum(-1)
            after: Array = before.view("<u2") + np.split(counts, 2, -1)[self.bins].astype("<u2")
            return after

        flows = Flow("dst", 2), Flow("src", BYTES, Gate("mask", 1, is_on_input=True)), Flow("mask", BYTES)
        return [Compute(("dst", "src", "mask"), ("dst",), compute, flows)]


def _reducing(
    mnemonic: str, types: tuple[Types, ...], summary: str, reduction: Reduction, *inferred: str
) -> Instruction:
    example = f"{filled('f32', 1)}{mnemonic}.f32 v1, v0, p0"
    summary += "; the rest of dst is zero"
    return define(mnemonic, (Reduce,), summary, example, types, function=reduction, inferred=inferred)


def _reductions() -> Iterator[Instruction]:
    summed = (*FLOATS, *each(S32, U32), (S32, S16), (U32, U16))
    wraps, pairwise = "Sums of integers wrap even under CTRL[53].", "added in pairs and rounded at each step"
    whole, blocks = "lane 0 of dst = the {} of the live lanes", "lane i of dst = the {} of the live lanes in block i"
    yield _reducing("vcadd", summed, f"{whole.format('sum')}, {pairwise}", Reduction(_sums, BYTES), wraps)
    yield _reducing("vcgadd", summed, f"{blocks.format('sum')}, {pairwise}", Reduction(_sums, _BLOCK), wraps)
    yield _reducing(
        "vcpadd", FLOATS, "lane i of dst = the sum of the live ones of lanes 2i and 2i + 1", Reduction(_sums, 0)
    )
    for name, word, limit in (("max", "greatest", "-inf"), ("min", "least", "+inf")):
        reduce, types = _extremes(name == "max"), WIDER_INTEGERS + FLOATS
        off = f"A lane of floats that is off counts as {limit}; the vendor says only that it is the type's limit."
        summary = f"{whole.format(word)}, or NaN, and lane 1 = its first index, as an integer"
        yield _reducing(f"vc{name}", types, summary, Reduction(reduce, BYTES, 2), off)
        yield _reducing(f"vcg{name}", types, f"{blocks.format(word)}, or NaN", Reduction(reduce, _BLOCK), off)


def _histogram(mnemonic: str, relation: str, is_cumulative: bool) -> Instruction:
    summary = f"add to u16 lane i of dst the number of live u8 lanes of src that {relation} i, or 128 + i with Bin_N1"
    example = f"{filled('u8', 3, 0)}{mnemonic} v1, v0, p0, Bin_N0"
    return define(
        mnemonic, (Histogram,), summary, example, ((U16, U8),), function=is_cumulative, aliases={"": (U16, U8)}
    )


INSTRUCTIONS = (*_reductions(), _histogram("dhistv2", "equal", False), _histogram("chistv2", "are at most", True))
