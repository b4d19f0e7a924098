"""The library's calls on rows against NumPy in f64, without automatic ordering and on dirty memory.

Padding is NaN, so it shows if it reaches a result. Slots that a call does not name must come back unchanged.
"""

import struct
from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest

from ascemu.tools import cpp

PROGRAM = Path(__file__).parents[1] / "programs" / "library_rows.asc"
SLOTS, SLOT_BYTES = 7, 12288
LEAST, MOST, STACK, NONE, ON_SOURCE = range(5)
FILLER = 0x55
EPSILON = 0.125
ROWS = [
    ("f4", 19, 101, LEAST),
    ("f2", 3, 7, LEAST),
    ("f4", 270, 5, MOST),
    ("f2", 21, 203, STACK),
    ("f4", 1, 2500, MOST),
]

pytestmark = pytest.mark.usefixtures("compiler")
on_rows = pytest.mark.parametrize(("dtype", "m", "n", "room"), ROWS)


@cache
def program(name="rows"):
    return cpp.load(PROGRAM, name)


def uniform(dtype, *shape, seed=0, low=-4, high=4):
    return np.random.default_rng([seed, *shape]).uniform(low, high, shape).astype(dtype)


def padded(x, unit=None, value=np.nan):
    extra = -x.shape[-1] % (unit or 32 // x.itemsize)
    return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, extra)], constant_values=value if x.dtype.kind == "f" else 0)


def blocks(column, dtype=None):
    column = np.asarray(column, dtype).reshape(-1, 1)
    return column.repeat(32 // column.itemsize, 1)


def to_nz(x):
    return padded(x, 16, 0).reshape(*x.shape[:-1], -1, 16).swapaxes(-2, -3)


class Run:
    def __init__(self, case, dtype, sizes, room, *arrays, orders=True):
        self.dtype, self.before = np.dtype(dtype), np.full((SLOTS, SLOT_BYTES), FILLER, "u1")
        for slot, array in zip(self.before, arrays, strict=False):
            if array is not None:
                slot[: array.nbytes] = np.frombuffer(array.tobytes(), "u1")
        which = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
        arguments = [
            self.before,
            which,
            self.dtype.itemsize,
            room,
            struct.pack("5I", *(*sizes, 0, 0, 0, 0)[:5]),
            orders,
        ]
        self.result = program().run(arguments, auto_sync=False, dirty=True)

    def gives(self, wanted, tolerance=1, found=()):
        """By slot, what it starts with: an array of the call's type, or a pair with a type. NaN marks padding."""
        assert [it.code for it in self.result.diagnostics] == list(found)
        for slot, after in enumerate(self.result.outputs["data"]):
            want = wanted.get(slot, ())
            dtype, want = (np.dtype(want[0]), want[1]) if isinstance(want, tuple) and want else (self.dtype, want)
            want = np.ravel(want).astype("f8")
            end, counts = want.size * dtype.itemsize, ~np.isnan(want)
            limit = tolerance * {"float16": 2e-3, "float32": 2e-5}.get(dtype.name, 0)
            np.testing.assert_allclose(
                after[:end].view(dtype)[counts], want[counts], limit, limit, err_msg=f"slot {slot}"
            )
            np.testing.assert_array_equal(after[end:], self.before[slot, end:], f"the rest of slot {slot}")

    def rows(self, values):
        return padded(np.asarray(values, "f8"), 32 // self.dtype.itemsize)

    def blocks(self, column):
        return np.reshape(column, (-1, 1)).repeat(32 // self.dtype.itemsize, 1)


class TestReductions:
    @pytest.mark.parametrize("axis", [0, 1])
    @pytest.mark.parametrize("reuses", [False, True])
    @pytest.mark.parametrize(
        ("kind", "dtype", "m", "n", "room"),
        [
            ("Sum", "f4", 19, 150, LEAST),
            ("Sum", "f4", 1, 2500, STACK),
            ("Max", "f2", 21, 203, MOST),
            ("Min", "f4", 270, 5, STACK),
            ("Mean", "f4", 7, 65, LEAST),
            ("Prod", "f4", 19, 45, LEAST),
            ("Prod", "f4", 11, 3, MOST),
            ("Any", "f4", 5, 70, LEAST),
            ("All", "f4", 5, 70, LEAST),
            ("Any", "u1", 37, 150, LEAST),
            ("All", "u1", 5, 38, MOST),
        ],
    )
    def test_by_pattern(self, kind, dtype, m, n, room, axis, reuses):
        x = uniform("f8", m, n, low=0.5, high=1.5)
        if kind in ("Any", "All"):
            x = (x < 0.5 + 0.7 / x.shape[axis]) ^ (kind == "All")
        x = x.astype(dtype)
        wanted = {1: getattr(np, kind.lower())(x.astype("f8"), axis)}
        if reuses:
            wanted[0] = np.full(padded(x).size, np.nan)
        found = ["uninitialized-read"] if reuses else []  # the kernel copies the source back too
        Run(kind, dtype, (m, n, axis == 0, reuses), room, padded(x)).gives(wanted, found=found)

    @pytest.mark.parametrize("case", ["sum", "mean", "wide_mean"])
    @on_rows
    def test_sum_and_mean(self, case, dtype, m, n, room):
        x = uniform(dtype, m, n, low=0, high=1)
        Run(case, dtype, (m, n), room, padded(x)).gives({1: x.sum(1, "f8") / (1 if case == "sum" else n)})

    def test_a_wide_mean_does_not_overflow(self):
        Run("wide_mean", "f2", (2, 48), LEAST, np.full((2, 48), 6e4, "f2")).gives({1: [6e4, 6e4]})

    @pytest.mark.parametrize(("count", "high", "room"), [(77, 200, LEAST), (3000, 9, STACK), (50, 32767, MOST)])
    def test_xor_sum(self, count, high, room):
        a, b = uniform("i2", 2, count, low=-high * (high < 1000), high=high)
        total = np.clip((a ^ b).sum(dtype="i8"), -32768, 32767)
        Run("xor_sum", "f2", (1, count), room, a, b).gives({2: ("i2", [total])})

    @pytest.mark.parametrize("axis", [0, 1])
    @pytest.mark.parametrize(
        ("dtype", "m", "n", "room"), [("f4", 19, 24, LEAST), ("f2", 11, 48, LEAST), ("f4", 21, 40, STACK)]
    )
    def test_cumsum_adds_in_order_and_in_float(self, dtype, m, n, room, axis):
        x = uniform(dtype, m, n)
        sums = x.cumsum(axis, "f4").astype(dtype)
        Run("cumsum", dtype, (m, n, axis), room, x).gives({1: sums, 2: sums[-1] if axis else []}, tolerance=0)


class TestSoftmax:
    @staticmethod
    def parts(x, earlier_top=-np.inf):
        top = np.maximum(x.max(1, keepdims=True).astype("f8"), earlier_top)
        powers = np.exp(x - top)
        return top, powers, powers.sum(1, keepdims=True)

    @pytest.mark.parametrize("case", ["softmax", "log_softmax"])
    @on_rows
    def test_softmax(self, case, dtype, m, n, room):
        x = uniform(dtype, m, n) + uniform(dtype, m, 1, low=-200, high=200)
        top, powers, sums = self.parts(x)
        run = Run(case, dtype, (m, n), LEAST if case == "log_softmax" else room, padded(x))
        y = powers / sums if case == "softmax" else np.log10(powers / sums)
        run.gives({1: run.rows(y), 2: run.blocks(sums), 3: run.blocks(top)}, tolerance=0.5)

    @pytest.mark.parametrize(("dtype", "room"), [("f4", LEAST), ("f2", STACK)])
    def test_nz_and_in_place(self, dtype, room):
        x = uniform(dtype, 16, 80)
        top, powers, sums = self.parts(x)
        run = Run("softmax_nz", dtype, (16, 80), room, to_nz(x))
        run.gives({1: to_nz(powers / sums), 2: run.blocks(sums), 3: run.blocks(top)})
        Run("softmax_in_place", dtype, (16, 80), room, x).gives({0: powers / sums})

    @on_rows
    def test_simple(self, dtype, m, n, room):
        x, (top, sums) = uniform(dtype, m, n), uniform(dtype, 2, m, 1, low=1)
        run = Run("simple_softmax", dtype, (m, n), room, padded(x), None, blocks(sums), blocks(top))
        run.gives({1: run.rows(np.exp(x.astype("f8") - top) / sums)})

    @pytest.mark.parametrize(("dtype", "bits"), [("f4", 0x40000000), ("f2", 0x4000), ("f4", 1)])
    def test_adjust(self, dtype, bits):
        x, top = uniform(dtype, 16, 48), (np.arange(16) % 5).astype(dtype)
        adjusted = np.where((top == 2)[:, None] & (bits > 1), 5, x)
        Run("adjust", dtype, (16, 48, bits), LEAST, x, blocks(top)).gives({0: adjusted, 4: [bits > 1]})
        Run("adjust_packed_nz", dtype, (16, 48, bits), LEAST, to_nz(x), top).gives({0: to_nz(adjusted), 4: [bits > 1]})

    @pytest.mark.parametrize("is_front", [False, True])
    @on_rows
    def test_grad(self, dtype, m, n, room, is_front):
        y, dy = uniform(dtype, 2, m, n, low=-1, high=1)
        sums = (y.astype("f8") * dy).sum(1, keepdims=True)
        run = Run("softmax_grad", dtype, (m, n, is_front), room, padded(y), padded(dy))
        run.gives({2: run.blocks(sums) if is_front else run.rows((dy - sums) * y)})

    @pytest.mark.parametrize(("case", "is_update"), [("flash", 0), ("flash", 1), ("flash_v2", 0), ("flash_v2", 1)])
    @on_rows
    def test_flash(self, case, is_update, dtype, m, n, room):
        x, (earlier_sum, earlier_top) = uniform(dtype, m, n), uniform("f4", 2, m, 1, low=2, high=6)
        top, powers, sums = self.parts(x, earlier_top if is_update else -np.inf)
        factor = np.exp(earlier_top - top)
        sums += is_update * factor * earlier_sum
        if case == "flash":
            powers, factor = powers / sums, factor * earlier_sum / sums
        run = Run(case, dtype, (m, n, is_update), room, padded(x), None, blocks(earlier_sum), blocks(earlier_top))
        statistics = {2: ("f4", blocks(sums, "f4")), 3: ("f4", blocks(top, "f4"))}
        run.gives({1: run.rows(powers), 4: run.blocks(factor) if is_update else [], **statistics})

    @on_rows
    def test_flash_with_packed_statistics(self, dtype, m, n, room):
        x, (earlier_sum, earlier_top) = uniform(dtype, m, n), uniform(dtype, 2, m, 1, low=2, high=6)
        top, powers, sums = self.parts(x, earlier_top)
        factor = np.exp(earlier_top - top)
        run = Run("flash_v2_packed", dtype, (m, n, 1), room, padded(x), None, earlier_sum, earlier_top)
        run.gives({1: run.rows(powers), 2: sums + factor * earlier_sum, 3: top, 4: factor, 5: x.max(1)})

    @pytest.mark.parametrize(("is_update", "room"), [(0, STACK), (1, LEAST), (1, MOST)])
    def test_flash_v3(self, is_update, room):
        m, n, weight = 8, 704, 15
        x, (old_sum, old_top, old_mean) = uniform("f2", m, n), uniform("f4", 3, m, 1, low=0, high=0.5)
        local = x[:, :512].reshape(m, 8, 64).sum(2, "f8") + x[:, 512:].reshape(m, -1, 8, 8).sum((1, 3), "f8")
        own_mean = x.mean(1, "f8", keepdims=True)
        mean = (own_mean + 2 * old_mean) / 3 if is_update else own_mean
        shifted = x - ((own_mean - local / (n // 8)) * weight).repeat(n // 8, 1) + (own_mean - mean) * weight
        moved_top = old_top + (old_mean - mean) * weight
        top, powers, sums = self.parts(shifted, moved_top if is_update else -np.inf)
        factor = np.exp(moved_top - top)
        run = Run(
            "flash_v3", "f2", (m, n, is_update), room, x, None, blocks(old_sum), blocks(old_top), None, blocks(old_mean)
        )
        floats = {2: sums + is_update * factor * old_sum, 3: top, 5: mean}
        floats = {slot: ("f4", blocks(values, "f4")) for slot, values in floats.items()}
        run.gives({1: powers, 4: run.blocks(factor) if is_update else [], **floats})


def normalised(x, axis=-1):
    mean, variance = x.mean(axis, "f8", keepdims=True), x.var(axis, "f8", keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean, variance


class TestNorms:
    @on_rows
    def test_layer_norm(self, dtype, m, n, room):
        x, (gamma, beta) = uniform(dtype, m, n) + 10, uniform(dtype, 2, n)
        y, mean, variance = normalised(x)
        run = Run("layer_norm", dtype, (m, n), room, padded(x), gamma, beta)
        run.gives({3: run.rows(y * gamma + beta), 4: mean, 5: variance})
        run = Run("layer_norm_rstd", dtype, (m, n), room, padded(x), gamma, beta)
        run.gives({3: run.rows(y * gamma + beta), 4: ("f4", mean), 5: ("f4", (variance + EPSILON) ** -0.5)})
        run = Run("layer_norm_rstd", dtype, (m, n, 1), room, padded(x), gamma, beta)
        run.gives({3: run.rows(y), 4: ("f4", mean), 5: ("f4", variance)})

    @on_rows
    def test_normalize(self, dtype, m, n, room):
        x, gamma, (mean, variance) = uniform(dtype, m, n), uniform("f4", n), uniform("f4", 2, m, 1, low=0)
        scale = (variance.astype("f8") + EPSILON) ** -0.5
        run = Run("normalize", dtype, (m, n), room, padded(x), gamma, None, None, mean, variance)
        run.gives({3: run.rows((x - mean) * scale * gamma), 6: ("f4", scale)})

    @on_rows
    def test_rms_norm_squares_in_float(self, dtype, m, n, room):
        x, gamma = uniform(dtype, m, n, low=-800, high=800), uniform(dtype, n)
        run = Run("rms_norm", dtype, (m, n), room, padded(x), gamma)
        run.gives({3: run.rows(x / np.sqrt((x.astype("f8") ** 2).mean(1, keepdims=True) + EPSILON) * gamma)})

    @pytest.mark.parametrize(("dtype", "m", "n", "room"), ROWS[:4])
    def test_deep_norm(self, dtype, m, n, room):
        (x, gx), (gamma, beta) = uniform(dtype, 2, m, n), uniform(dtype, 2, n)
        y, mean, variance = normalised(3 * x.astype("f8") + gx)
        run = Run("deep_norm", dtype, (m, n), room, padded(x), gamma, beta, None, None, None, padded(gx))
        run.gives({3: run.rows(y * gamma + beta), 4: mean, 5: variance})

    @on_rows
    def test_gradients(self, dtype, m, n, room):
        (x, dy), gamma = uniform(dtype, 2, m, n), uniform(dtype, n)
        mean, variance = uniform(dtype, 2, m, 1, low=1)
        g, centred, scale = dy.astype("f8") * gamma, x - mean.astype("f8"), (variance.astype("f8") + EPSILON) ** -0.5
        by_variance = (-0.5 * g * centred * scale**3).sum(1, keepdims=True)
        by_mean = (-g * scale).sum(1, keepdims=True) + by_variance * (-2 * centred).mean(1, keepdims=True)
        run = Run("layer_norm_grad", dtype, (m, n), room, padded(x), padded(dy), mean, variance, gamma)
        run.gives({5: run.rows(g * scale + (2 * by_variance * centred + by_mean) / n), 6: run.rows(centred * scale)})
        run = Run("layer_norm_grad_beta", dtype, (m, n), room, padded(x), padded(dy))
        run.gives({2: run.rows((x.astype("f8") * dy).sum(0)), 3: run.rows(dy.sum(0, "f8"))})

    @pytest.mark.parametrize(
        ("dtype", "m", "n", "room"), [("f4", 11, 24, LEAST), ("f2", 19, 48, LEAST), ("f4", 5, 200, STACK)]
    )
    def test_batch_norm(self, dtype, m, n, room):
        x, (gamma, beta) = uniform(dtype, m, n), uniform(dtype, 2, m, 1)
        y, mean, variance = normalised(x, 0)
        Run("batch_norm", dtype, (m, n), room, x, gamma, beta).gives({3: y * gamma + beta, 4: mean, 5: variance})

    @pytest.mark.parametrize(
        ("dtype", "channels", "groups", "n", "room"),
        [("f4", 6, 2, 77, LEAST), ("f2", 27, 3, 5, LEAST), ("f4", 3, 3, 8, STACK)],
    )
    def test_group_norm(self, dtype, channels, groups, n, room):
        x, (gamma, beta) = uniform(dtype, 2, channels, n), uniform(dtype, 2, channels, 1)
        y, mean, variance = normalised(x.reshape(2, groups, -1))
        run = Run("group_norm", dtype, (2, n, channels, groups), room, padded(x), gamma, beta)
        run.gives({3: run.rows(y.reshape(x.shape) * gamma + beta), 4: mean, 5: variance})

    @pytest.mark.parametrize(("dtype", "keeps_rest", "room"), [("f4", False, LEAST), ("f2", True, STACK)])
    def test_welford_update(self, dtype, keeps_rest, room):
        x, (mean, squares) = uniform(dtype, 75), uniform("f4", 2, 80)
        next_mean, next_squares = mean.astype("f8"), squares.astype("f8")
        next_mean[:75] += (x - mean[:75]) / 4
        next_squares[:75] += (x - mean[:75]) * (x - next_mean[:75])
        end = 80 if keeps_rest else 75
        run = Run("welford_update", dtype, (1, 75, keeps_rest), room, x, mean, squares)
        run.gives({3: ("f4", next_mean[:end]), 4: ("f4", next_squares[:end])})

    @pytest.mark.parametrize(
        ("head", "has_counts", "room"), [(88, False, MOST), (21, False, LEAST), (21, False, STACK), (50, True, LEAST)]
    )
    def test_welford_finalize(self, head, has_counts, room):
        x = uniform("f8", 5, 88) + 1
        x[-1, head:] = np.nan
        counts = (~np.isnan(x)).sum(0, "i4")
        means, squares = np.nanmean(x, 0).astype("f4"), (np.nanvar(x, 0) * counts).astype("f4")
        run = Run("welford_finalize", "f4", (5, 88, head, has_counts), room, means, squares, counts)
        run.gives({3: [np.nanmean(x)], 4: [np.nanvar(x)]})


class TestRearranging:
    @pytest.mark.parametrize(("dtype", "room"), [("f4", LEAST), ("f2", MOST), ("u1", LEAST), ("f4", STACK)])
    @pytest.mark.parametrize(
        ("source", "shape", "axis"),
        [
            ((19, 1), (19, 64), 1),
            ((35, 1), (35, 77), 1),
            ((1, 96), (7, 96), 0),
            ((1, 1), (77, 1), 0),
            ((3, 5), (3, 5), 1),
        ],
    )
    def test_broadcast(self, dtype, room, source, shape, axis):
        x = uniform(dtype, *source, low=0, high=255)
        Run("Broadcast", dtype, (*shape, *source, axis), room, x).gives({1: np.broadcast_to(x, shape)}, tolerance=0)

    @pytest.mark.parametrize(
        ("dtype", "m", "n", "left", "right", "room"),
        [
            ("f4", 8, 29, 1, 2, LEAST),
            ("f2", 19, 75, 5, 0, MOST),
            ("f2", 9, 7, 0, 9, STACK),
            ("f4", 11, 24, 0, 3, LEAST),
        ],
    )
    def test_pad_and_unpad(self, dtype, m, n, left, right, room):
        x = uniform(dtype, m, n)
        wide = np.pad(x if x[0].nbytes % 32 else x[:, :-right], [(0, 0), (left, right)], constant_values=7)
        Run("pad", dtype, (m, n, left, right), room, x).gives({1: wide}, tolerance=0)
        Run("unpad", dtype, (*wide.shape, 0, 3), room, wide).gives({1: wide[:, :-3]}, tolerance=0)

    @pytest.mark.parametrize("kind", range(1, 7))
    @pytest.mark.parametrize(
        ("dtype", "shape", "room"),
        [("f2", (2, 3, 16, 32), STACK), ("f2", (1, 3, 32, 21), LEAST), ("f4", (2, 3, 16, 7), MOST)],
    )
    def test_transpose_of_heads(self, kind, dtype, shape, room):
        if kind == 2:  # its heads are padded to 16
            shape = (1, shape[1], 16, min(shape[3], 16))
        split = uniform(dtype, *shape)
        swapped = split.swapaxes(1, 2)
        merged = swapped.reshape(shape[0], shape[2], -1)
        high = np.pad(swapped, [(0, 0), (0, 0), (0, 13), (0, 0)])
        wanted = [
            padded(swapped, 16, 0),
            to_nz(high),
            to_nz(split),
            padded(split, 16, 0),
            padded(merged, 16, 0),
            to_nz(merged),
        ]
        source = to_nz(merged if kind in (3, 4) else split)
        if wanted[kind - 1].nbytes <= SLOT_BYTES:
            Run("transpose", dtype, (*shape, kind), room, source).gives({1: wanted[kind - 1]}, tolerance=0)

    @pytest.mark.parametrize("dtype", ["f2", "f4"])
    def test_transpose_of_a_matrix(self, dtype):
        x = uniform(dtype, 32, 48)
        Run("transpose", dtype, (32, 48, 0, 0, 7), LEAST, x).gives({1: x.T}, tolerance=0)

    @pytest.mark.parametrize(("shape", "room"), [((3, 19, 2, 5), LEAST), ((2, 16, 1, 21), STACK)])
    def test_trans_data(self, shape, room):
        x = uniform("f2", *shape)
        groups = padded(x.transpose(0, 2, 3, 1), 16, 0).reshape(shape[0], *shape[2:], -1, 16).swapaxes(2, 3)
        fractal = padded(groups.transpose(1, 2, 3, 4, 0), 16, 0).swapaxes(3, 4)
        for way, other in ((0, fractal), (2, groups)):
            Run("trans_data", "f2", (*shape, way), room, padded(x)).gives({1: other}, tolerance=0)
            Run("trans_data", "f2", (*shape, way + 1), room, other).gives({1: padded(x)}, tolerance=0)


class TestSorting:
    @pytest.mark.parametrize("is_largest", [False, True])
    @pytest.mark.parametrize(
        ("case", "dtype", "m", "n", "k", "has_labels", "room"),
        [
            ("top_k", "f4", 5, 150, 10, True, LEAST),
            ("top_k", "f2", 3, 550, 131, False, LEAST),
            ("top_k", "f4", 1, 2100, 2100, False, STACK),
            ("top_k_small", "f4", 7, 32, 5, True, LEAST),
            ("top_k_small", "f2", 11, 27, 27, False, LEAST),
            ("top_k_small", "f4", 9, 20, 3, False, STACK),
        ],
    )
    def test_top_k_keeps_ties_in_order(self, case, dtype, m, n, k, has_labels, room, is_largest):
        x, is_small = uniform("f8", m, n, low=-20, high=20).round().astype(dtype), case == "top_k_small"
        order = np.argsort(-x if is_largest else x, axis=1, kind="stable")[:, :k]
        labels = np.tile(np.arange(n + -n % 32, dtype="i4") + 1000, (m if is_small else 1, 1))
        finished = np.arange(m) % 3 == 1
        values, indices = np.take_along_axis(x, order, 1), order + 1000.0 * has_labels
        if not is_small:
            indices[finished & has_labels] = n
            values, indices = padded(values), padded(indices, 8)
        run = Run(case, dtype, (m, n, k, is_largest, has_labels), room, padded(x, 32), labels, finished)
        run.gives({3: values, 4: ("i4", indices)}, tolerance=0)

    def test_a_copy_of_the_records_is_enough_for_a_full_sort(self):
        x = uniform("f4", 160)
        run = Run("sort", "f4", (1, 160), LEAST, x, np.zeros(160, "u4"))
        run.gives({2: np.stack([-np.sort(-x), 0 * x], 1)}, tolerance=0)


class TestFindings:
    @pytest.mark.parametrize(
        ("case", "sizes", "name"),
        [
            ("softmax", (4, 100), "SoftMax"),
            ("layer_norm", (4, 100), "LayerNorm"),
            ("Sum", (4, 100), "ReduceSum"),
            ("Broadcast", (4, 100, 4, 1, 1), "Broadcast"),
            ("top_k", (4, 100, 3), "TopK"),
        ],
    )
    def test_too_little_scratch(self, case, sizes, name):
        (finding,) = Run(case, "f4", sizes, NONE).result.diagnostics
        assert finding.code == "out-of-bounds"
        assert finding.message.startswith(f"{name} needs at least")

    @pytest.mark.parametrize(
        ("case", "words"), [("softmax", "scratch of SoftMax"), ("broadcast_in_place", "destination of Broadcast")]
    )
    def test_operands_that_overlap(self, case, words):
        finding = Run(case, "f4", (4, 104), ON_SOURCE).result.diagnostics[0]
        assert (finding.code, finding.severity) == ("overlap", "error")
        assert words in finding.message

    @pytest.mark.parametrize(("case", "severity"), [("sum_is_max", "warning"), ("sum_in_dst", "error")])
    def test_results_that_overlap(self, case, severity):
        (finding,) = Run(case, "f4", (4, 104), LEAST).result.diagnostics
        assert (finding.code, finding.severity) == ("overlap", severity)

    def test_calls_that_share_the_free_part_of_ub_need_no_barrier(self):
        assert Run("two_on_the_stack", "f2", (4, 100), STACK).result.diagnostics == []

    @pytest.mark.parametrize("case", ["softmax", "layer_norm", "Sum", "sum"])
    def test_a_call_does_not_order_the_copy_after_it(self, case):
        findings = Run(case, "f4", (4, 100), LEAST, orders=False).result.diagnostics
        assert {finding.code for finding in findings} == {"race"}
        assert all(mark.location.file.endswith(PROGRAM.name) for mark in findings[0].marks)

    @pytest.mark.parametrize(
        ("case", "sizes", "rule"),
        [
            ("Broadcast", (4, 5, 1, 5, 0), "must fill blocks"),
            ("Broadcast", (4, 8, 4, 1, 0), "stretches an axis of length 1"),
            ("top_k", (1, 20, 21), "k <= n"),
            ("pad", (4, 7, 1, 1), "up to the next 32 bytes"),
        ],
    )
    def test_a_shape_that_the_reference_forbids(self, case, sizes, rule):
        (finding,) = Run(case, "f4", sizes, LEAST).result.diagnostics
        assert finding.code == "trap"
        assert rule in finding.message


@pytest.mark.parametrize("waits", [True, False])
def test_group_barrier(waits):
    result = program("groups").run(
        [np.zeros(1536, "u1"), np.zeros(48, "i4"), np.zeros((3, 3, 2, 8), "i4"), waits], blocks=5
    )
    assert {finding.code for finding in result.diagnostics} == (set() if waits else {"cross-core-race"})
    if waits:
        assert (result.outputs["seen"] == (1536 + np.add.outer([0, 10, 20], [3, 4]))[:, :, None]).all()
