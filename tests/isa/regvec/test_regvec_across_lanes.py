"""Reductions, histograms, fills and shuffles."""

import math

import numpy as np
import pytest

from .computing import SATURATING, TYPES, array, masked, random, random_bits, register, run, same

WIDTHS = ["u8", "f16", "s32"]


def padded(rows, lanes):
    return np.pad(rows, ((0, 0), (0, lanes - rows.shape[1]))).ravel()


@pytest.mark.parametrize(
    ("mnemonic", "suffix", "groups"),
    [
        *((mnemonic, suffix, groups) for mnemonic, groups in (("vcadd", 1), ("vcgadd", 8))
          for suffix in ("f16.f16", "f32.f32", "s32.s32", "s32.s16", "u32.u16")),
        ("vcpadd", "f16.f16", 64),
        ("vcpadd", "f32.f32", 32),
    ],
)  # fmt: skip
def test_sums_form_a_tree(mnemonic, suffix, groups):
    target, source = suffix.split(".")
    values, bits = random(source, 0), random_bits()
    sums = array(target, masked(values, bits)).reshape(2, -1)
    while sums.shape[1] > groups:
        sums = sums[:, ::2] + sums[:, 1::2]
    same(run(f"{mnemonic}.{suffix} v3, v0, p1", values, mask=bits)[0], target, padded(sums, 256 // sums.itemsize))


@pytest.mark.parametrize("name", ["s16", "u16", "f16", "s32", "u32", "f32"])
@pytest.mark.parametrize("extreme", [max, min])
def test_extremes_skip_the_lanes_that_are_off(name, extreme):
    values, bits, size = random(name, 0), random_bits(), TYPES[name].size
    lines = f"vc{extreme.__name__}.{name} v3, v0, p1\nvcg{extreme.__name__}.{name} v4, v0, p1"
    whole, blocks = run(lines, values, mask=bits)

    def places(groups):
        rows = np.arange(values.size).reshape(groups, -1)
        return np.array([extreme(row[bits[::size][row]], key=values.__getitem__) for row in rows])

    results = np.stack([values.view(f"u{size}")[places(2)], places(2) % (256 // size)], 1)
    same(whole, f"u{8 * size}", padded(results, 256 // size))
    same(blocks, name, padded(values[places(16)].reshape(2, 8), 256 // size))


@pytest.mark.parametrize(
    ("line", "values", "is_on", "value", "index"),
    [
        ("vcmax.f32", [1, 5, 5, 2], True, 5, 1),
        ("vcmax.f32", [-0.0, 0], True, 0, 1),
        ("vcmin.f16", [0, -0.0], True, -0.0, 1),
        ("vcmin.f32", [-math.inf, 1, math.nan, math.nan], True, math.nan, 2),
        ("vcmax.f32", [1], False, -math.inf, 0),
        ("vcmin.s16", [1], False, 32767, 0),
        ("vcadd.f32", [-0.0], True, -0.0, 0),
        ("vcadd.f32", [math.nan], False, 0, 0),
    ],
)
def test_ties_nan_and_an_empty_mask(line, values, is_on, value, index):
    name = line.split(".")[1]
    got, _ = run(f"{line} v3, v0, p1", register(name, *values), mask=np.full(256, is_on))
    same(got[: TYPES[name].size], name, [value])
    assert got.view(f"u{TYPES[name].size}")[1] == index


def test_a_sum_of_f16_saturates_on_request():
    assert run("vcadd.f16 v3, v0, p1", register("f16", 60000), ctrl=SATURATING)[0].view("f2")[0] == 65504


@pytest.mark.parametrize("half", [0, 1])
def test_histograms_add_to_their_destination(half):
    values, before, bits = random("u8", 0), random("u16", 1), random_bits()
    lines = f"vmov.u16 v3, v1\nvmov.u16 v4, v1\ndhistv2 v3, v0, p1, Bin_N{half}\nchistv2 v4, v0, p1, Bin_N{half}"
    bins = np.arange(128)[:, None] + 128 * half
    for got, relation in zip(run(lines, values, before, mask=bits), (np.equal, np.less_equal), strict=True):
        counts = (relation(values.reshape(2, 1, -1), bins) & bits.reshape(2, 1, -1)).sum(-1)
        same(got, "u16", before + counts.ravel())


@pytest.mark.parametrize("name", WIDTHS)
def test_fills_and_moves(name):
    a, b, bits = random(name, 0), random(name, 1), random_bits()
    is_on, lanes = bits[:: a.itemsize], a.size // 2
    for lines, expected in {
        f"vbr.{name} v3, 7": np.full(a.size, 7),
        f"vdup.{name} v3, 7, p1, MODE_ZEROING": is_on * 7,
        f"vmov.{name} v3, v1\nvdup.{name} v3, 7, p1, MODE_MERGING": np.where(is_on, 7, b),
        f"vdup.{name} v3, v0, p1, POS_LOWEST, MODE_ZEROING": masked(a[::lanes].repeat(lanes), bits),
        f"vdup.{name} v3, v0, p0, POS_HIGHEST": a[lanes - 1 :: lanes].repeat(lanes),
        f"vmov.{name} v3, v1\nvmov.{name} v3, v0, p1, MODE_MERGING": np.where(is_on, a, b),
        f"vci.{name} v3, 100": np.tile(100 + np.arange(lanes), 2),
        f"vci.{name} v3, 100, DEC_ORDER": np.tile(100 + np.arange(lanes)[::-1], 2),
    }.items():
        same(run(lines, a, b, mask=bits)[0], name, expected)


def test_vci_rounds_each_lane():
    same(run("vci.f16 v3, 65504, INC_ORDER")[0], "f16", [65504] * 16 + [math.inf] * 112)


@pytest.mark.parametrize("name", WIDTHS)
def test_shuffles(name):
    a, b = random(name, 0, 1), random(name, 1, 1)
    same(np.concatenate(run(f"vintlv.{name} v3, v4, v0, v1", a, b)), name, np.stack([a, b], 1).ravel())
    both = np.concatenate([a, b])
    same(np.concatenate(run(f"vdintlv.{name} v3, v4, v0, v1", a, b)), name, [*both[::2], *both[1::2]])
    same(run(f"vselr.{name} v3, v0, v1", a, b)[0], name, a[b.view(f"u{b.itemsize}").astype(int) % a.size])


@pytest.mark.parametrize(("narrow", "wide"), [("u8", "u16"), ("s16", "s32"), ("s32", "s64")])
def test_packing_and_unpacking(narrow, wide):
    values = random(narrow, 0, 1)
    lines = f"vunpack.{wide}.{narrow} v3, v0, LOWER\nvunpack.{wide}.{narrow} v4, v0, HIGHER"
    same(np.concatenate(run(lines, values)), wide, values)
    suffix, zeros = f"u{narrow[1:]}.{wide}", [0] * (values.size // 2)
    lower, higher = run(f"vpack.{suffix} v3, v0, LOWER\nvpack.{suffix} v4, v0, HIGHER, MODE_UNKNOWN", values)
    same(lower, narrow, [*values[::2], *zeros])
    same(higher, narrow, [*zeros, *values[::2]])
