"""Sums, maxima and minima across the lanes of a repeat, of a block or of a pair."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from ..dtypes import F32, U32, Array, DType
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Bool, ConfigWord, Context, Form, Instruction, Pointer, bits, require_aligned
from ..machine import Space
from ..numerics import native
from ..numerics.arith import Arithmetic, has_nan, ranks
from .forms import FLOATS, BlockStride16, Repeat, RepeatStride16, Ub, arithmetic, cost, define, raw
from .lanes import BLOCK, REPEAT, Run, Vector, by_lane, lay_out, masked, untouched, vector
from .registers import ACC_VAL, MAX_MIN_CNT, register
from .repeats import Overlap, in_order, part, require_few


class Fold(NamedTuple):
    results: int | None
    """In a repeat; None for one from each pair of lanes."""
    compute: Callable[[Arithmetic, Run, int, Array], Array]
    """From the lanes of a run to one value for each group of so many."""


def _filled(values: Array, run: Run, size: int, absent: Array | float) -> Array:
    """Whole groups of lanes, with `absent` in those that are not enabled."""
    values = by_lane(values, run.width)
    if run.enabled is None and not run.width % size:
        return values
    filled = np.full((*values.shape[:2], run.width + -run.width % size), absent, values.dtype)
    np.copyto(filled[..., : run.width], values, where=True if run.enabled is None else run.enabled)
    return filled


def tree(combine: Callable[[Array, Array], Array], values: Array, size: int) -> Array:
    for _ in range(size.bit_length() - 1):
        values = combine(values[..., ::2], values[..., 1::2])
    return values


def _natively(name: str, rows: Array, result: str, saturate: bool = False) -> Array | None:
    """One result, of the type with that letter, for each row along the last axis, if the helper is there."""
    if rows.strides[-1] != rows.itemsize:
        return None
    loop = native.ufunc(name, rows.dtype.char + result, rows.size, saturate, "(n)->()")
    return None if loop is None else loop(rows)


def _native_tree(operation: str, values: Array, size: int, saturate: bool = False) -> Array | None:
    return _natively(f"{operation}_tree", values.reshape(*values.shape[:2], -1, size), values.dtype.char, saturate)


def _sums(unit: Arithmetic, run: Run, size: int, values: Array) -> Array:
    """A balanced tree that rounds at every node. Adding -0 for a disabled lane changes nothing, not even a sign."""
    size = min(size, max(2, 1 << (run.width - 1).bit_length()))
    values = _filled(values, run, size, -0.0)
    if (sums := _native_tree("add", values, size, unit.saturate)) is not None:
        return sums
    return unit.finish(tree(np.add, values, size)) if unit.dtype is F32 else tree(unit.add, values, size)


def order_keys(values: Array, greatest: bool) -> Array:
    """Integers in the order of the values, in which every NaN is the best."""
    keys = ranks(values)
    if has_nan(values):
        limits = np.iinfo(keys.dtype)
        keys[np.isnan(values)] = limits.max if greatest else limits.min
    return keys


def _extremes(greatest: bool, unit: Arithmetic, run: Run, size: int, values: Array) -> Array:
    values = _filled(values, run, size, -np.inf if greatest else np.inf)
    if (extremes := _native_tree("maximum" if greatest else "minimum", values, size)) is not None:
        return unit.finish(extremes)
    keys = order_keys(values, greatest)
    return unit.finish(ranks(tree(np.maximum if greatest else np.minimum, keys, size)).view(values.dtype))


def _best(rows: Array, greatest: bool) -> tuple[Array, Array]:
    """The best value of each row, and where it first is."""
    numbers = np.arange(len(rows))
    if rows.itemsize == 4:  # NumPy agrees with the chip on f32, but for the order of the two zeros
        index = rows.argmax(1) if greatest else rows.argmin(1)
        best = rows[numbers, index]
        if np.count_nonzero(best) == len(rows):
            return best, index
    keys = order_keys(rows, greatest)
    index = keys.argmax(1) if greatest else keys.argmin(1)
    return rows[numbers, index], index


def _best_words(unit: Arithmetic, rows: Array, greatest: bool) -> Array:
    """In place of the last axis, two u32: the bits of its finished best value, and where that first is."""
    if (pairs := _natively("greatest" if greatest else "least", rows, "Q", unit.saturate)) is not None:
        return pairs[..., None].view(np.uint32)
    best, index = _best(rows.reshape(-1, rows.shape[-1]), greatest)
    words = np.empty((len(best), 2), np.uint32)
    words[:, 0], words[:, 1] = unit.finish(best).view(raw(unit.dtype).storage), index
    return words.reshape(*rows.shape[:-1], 2)


def _enabled(values: Array, run: Run) -> Array:
    values = by_lane(values, run.width)
    return values if run.enabled is None else values[..., run.enabled]


def _lane_numbers(index: Array, run: Run) -> Array:
    """From positions among the enabled lanes."""
    return index if run.enabled is None else np.flatnonzero(run.enabled)[index]


def _spread_groups(run: Run, size: int, marks: Sequence[Array], values: Sequence[Array]) -> Array:
    return tree(np.maximum, _filled(marks[0], run, size, 0), size)


def _spread_all(marks: Sequence[Array], values: Sequence[Array]) -> Array:
    worst: Array = np.concatenate([each.reshape(len(each), -1) for each in marks], 1).max(1, keepdims=True)
    return worst


class Source(NamedTuple):
    dtype: DType
    lanes: int
    vector: Vector
    runs: list[Run]
    reads: list[Access]


_WORD = ConfigWord({
    "repeat": [(63, 56)], "dst_repeat_stride": [(15, 0)], "src_block_stride": [(31, 16)],
    "src_repeat_stride": [(47, 32)],
})  # fmt: skip


class Reduction(Form):
    config_words = (_WORD,)
    dst: Annotated[int, Pointer(Space.UB, about="a multiple of the bytes that one repeat can write, or of 32")]
    src: Ub
    repeat: Repeat = 1
    dst_repeat_stride: Annotated[int, bits(16, "not blocks, but the bytes that one repeat can write")] = 1
    src_block_stride: BlockStride16 = 1
    src_repeat_stride: RepeatStride16 = None

    def bind(self, at: Context) -> Effect:
        source = self._source(at)
        results, fold = at.instruction.function
        dtype = source.dtype
        size = source.lanes // results if results else 2
        pitch, unit = source.lanes // size * dtype.size, arithmetic(at, dtype)
        steps = [
            Step(
                (read,),
                run.grouped(size).access("dst", self.dst, dtype.storage, self.dst_repeat_stride * pitch),
                partial(fold, unit, run, size),
                spread=partial(_spread_groups, run, size),
            )
            for run, read in zip(source.runs, source.reads, strict=True)
        ]
        return self._work(at, source, pitch, steps, size)

    def _source(self, at: Context) -> Source:
        (dtype,) = at.types
        lanes = REPEAT // dtype.size
        runs, src = masked(at, self.repeat, lanes), vector(self, "src", dtype.storage, lanes)
        return Source(dtype, lanes, src, runs, [lay_out(run, (src,))[0] for run in runs])

    def _work(self, at: Context, source: Source, pitch: int, steps: Sequence[Step], lanes: int) -> Work:
        """So many `lanes` go into each result."""
        require_aligned("dst", self.dst, min(pitch, BLOCK))
        price = cost(at.instruction.mnemonic, source.dtype, source.runs, (source.vector,), operations=1)
        if not steps:
            return Work((), price, (untouched("dst", self.dst), source.vector.nothing()))
        rules = {"src": Overlap.IN_PLACE} if self.dst == self.src else {}
        return in_order(at, steps, rules, {"dst": lanes})._replace(cost=price)


class Sum(Reduction):
    mode: Bool = 0

    def bind(self, at: Context) -> Effect:
        if not self.mode:
            return super().bind(at)
        dtype, lanes, src, runs, reads = self._source(at)
        price = cost("vcadd", dtype, runs, (src,), operations=1)
        if not runs:
            return Work((), price, (src.nothing(),))
        at.check(reads[0])
        require_few(runs[0].repeats)
        unit = arithmetic(at, dtype)

        def total(*arrays: Array) -> Array:
            sums = np.concatenate([_sums(unit, run, lanes, a) for run, a in zip(runs, arrays, strict=True)], 1)
            running = sums[:, 0]
            for number in range(1, sums.shape[1]):
                running = unit.add(running, sums[:, number])
            return running.view(raw(dtype).storage).astype(np.uint64)

        return Work((Step(tuple(reads), register(ACC_VAL, "<u8", 1), total, spread=_spread_all),), price)


_WRITTEN = (slice(None), slice(None, None, -1), slice(0, 1), slice(1, 2))
"""For each `order`, what it writes of a value and its index."""


class Extreme(Reduction):
    order: Annotated[int, bits(2, "VALUE_INDEX, INDEX_VALUE, ONLY_VALUE or ONLY_INDEX")] = 0

    def bind(self, at: Context) -> Effect:
        source = self._source(at)
        greatest, unit = at.instruction.function, arithmetic(at, source.dtype)
        stored = (U32 if self.order == 3 else raw(source.dtype)).storage
        results = 2 if self.order < 2 else 1
        pitch = results * stored.itemsize

        def find(run: Run, values: Array) -> Array:
            words = _best_words(unit, _enabled(values, run), greatest)
            if run.enabled is not None:
                words[..., 1] = _lane_numbers(words[..., 1], run)
            return words[..., _WRITTEN[self.order]].astype(stored, copy=False)

        steps = [
            Step(
                (read,),
                Run(run.first, run.repeats, results).access("dst", self.dst, stored, self.dst_repeat_stride * pitch),
                partial(find, run),
                spread=partial(_spread_groups, run, source.lanes),
            )
            for run, read in zip(source.runs, source.reads, strict=True)
        ]
        work = self._work(at, source, pitch, steps, source.lanes)
        # The register comes first, while a source that is reduced in place is still whole.
        return work._replace(steps=[_overall(source, greatest, unit), *work.steps]) if steps else work


def _overall(source: Source, greatest: bool, unit: Arithmetic) -> Step:
    """MAX_MIN_CNT: the best of all repeats, and its position."""
    runs = source.runs
    alike = not source.vector.repeat_stride  # then the first repeat has it
    reads = (part(source.reads[0], 0),) if alike else tuple(source.reads)
    enabled = runs[0].elements // runs[0].repeats
    skips_lanes = runs[0].enabled is not None or (enabled < source.lanes and runs[0].repeats > 1)

    def compute(*arrays: Array) -> Array:
        rows = [_enabled(values, run).reshape(len(values), -1) for values, run in zip(arrays, runs, strict=False)]
        words = _best_words(unit, rows[0] if len(rows) == 1 else np.concatenate(rows, 1), greatest)
        if skips_lanes:
            repeat, place = np.divmod(words[:, 1], enabled)
            words[:, 1] = repeat * source.lanes + _lane_numbers(place, runs[0])
        return words

    return Step(reads, register(MAX_MIN_CNT, "<u4", 2), compute, spread=_spread_all)


def _extreme(name: str, greatest: bool) -> tuple[Instruction, ...]:
    word = "greatest" if greatest else "least"
    return (
        define(
            f"vc{name}", Extreme, FLOATS,
            f"the {word} enabled lane of each repeat, as v{name} orders them, and its first lane as an integer. "
            "order 0 writes value and index, 1 index and value, 2 the value, 3 the index as u32. Sets MAX_MIN_CNT",
            "0, 256, 4, 1, 1, 8, VALUE_INDEX", greatest,
            "The index of a NaN result is that of the first NaN.",
            "MAX_MIN_CNT is set for every order, stride and mask mode; the vendor vouches only for contiguous sources.",
            _IN_PLACE,
        ),
        define(
            f"vcg{name}", Reduction, FLOATS, f"the {word} enabled lane of each block, as v{name} orders them{_SLOTS}",
            "0, 256, 4", Fold(8, partial(_extremes, greatest)), _IN_PLACE,
        ),
    )  # fmt: skip


_TREE = "as a balanced tree of neighbours that rounds at every node"
_SLOTS = "; 8 packed results a repeat, of which those with no enabled lane stay unwritten"
_ABSENT = "A disabled lane is skipped, not taken as +0; only the sign of a zero depends on that."
_IN_PLACE = "dst may start where src does, as long as no repeat reads what an earlier one wrote."
INSTRUCTIONS = (
    define(
        "vcadd", Sum, FLOATS,
        f"the sum of each repeat's enabled lanes, {_TREE}. Mode 1 leaves dst alone, and puts the total of all repeats "
        "in ACC_VAL",
        "0, 256, 4", Fold(1, _sums), _ABSENT,
        "Mode 1 adds the repeats' sums one after another in the element type, and clears the upper bits of ACC_VAL.",
        _IN_PLACE,
    ),
    define(
        "vcgadd", Reduction, FLOATS, f"the sum of each block's enabled lanes, {_TREE}{_SLOTS}", "0, 256, 4",
        Fold(8, _sums), _ABSENT, _IN_PLACE,
    ),
    define(
        "vcpadd", Reduction, FLOATS,
        "lane 2j + lane 2j + 1, packed into 128 bytes a repeat; a pair with no enabled lane stays unwritten",
        "0, 256, 2", Fold(None, _sums), _ABSENT, _IN_PLACE,
    ),
    *_extreme("max", True),
    *_extreme("min", False),
)  # fmt: skip
