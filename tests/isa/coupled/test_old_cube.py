"""The products, loads and fills of the 310P and the 910A, against NumPy."""

import numpy as np
import pytest
from ascemu.isa.layouts import nd_to_nz, nd_to_zn, nd_to_zz, nz_to_nd, pack_s4
from ascemu.tools.bench import Bench, empty, f16, place

M, K, N = 20, 70, 40


def product(chip, suffix, a, b, result, start=None):
    """Given a start, the mad adds to it."""
    c = empty("l0c", result, 32 * 48) if start is None else place("l0c", nd_to_nz(start, 16))
    source = f"mad.{suffix} c, a, b, {len(a)}, {len(b)}, {b.shape[1]}, {int(start is None)}"
    after = Bench(chip).run(source, a=place("l0a", nd_to_zz(a)), b=place("l0b", nd_to_zn(b)), c=c)
    return nz_to_nd(after["c"], (M, N), 16)


@pytest.mark.parametrize(
    ("chip", "suffix", "left", "right", "result"),
    [
        ("310p3", "f32.f16", "f2", "f2", "f32"),
        ("910a", "f32.f16", "f2", "f2", "f32"),
        ("310p3", "s32.s8", "i1", "i1", "s32"),
        ("910a", "s32.u8.s8", "u1", "i1", "s32"),
        ("310p3", "s32.u8", "u1", "u1", "s32"),
        ("910a", "u32.u8", "u1", "u1", "u32"),
    ],
)
def test_mad_multiplies_each_pair_of_types(chip, suffix, left, right, result):
    random = np.random.default_rng(1)
    a, b = random.integers(-128, 128, (M, K)).astype(left), random.integers(-128, 128, (K, N)).astype(right)
    assert (product(chip, suffix, a, b, result) == a.astype(int) @ b.astype(int)).all()


def test_unsigned_sums_pass_two_to_the_31st():
    a, b, start = np.full((M, K), 255, "u1"), np.full((K, N), 255, "u1"), np.full((M, N), 1 << 31, "u4")
    assert (product("910a", "u32.u8", a, b, "u32", start) == (1 << 31) + 70 * 255 * 255).all()


def test_f16_sums_are_rounded_after_each_line_of_k():
    a, b = np.zeros((M, K), "f2"), np.ones((K, N), "f2")
    a[0, ::16] = 1  # 2048 + 1 rounds back to 2048, five times
    a[1, :4] = 1
    c = product("310p3", "f16", a, b, "f16", np.full((M, N), 2048, "f2"))
    assert c[:3, 39].tolist() == [2048, 2052, 2048]


def test_mad_s4_on_the_310p():
    random = np.random.default_rng(2)
    a, b = random.integers(-8, 8, (16, 64), "i1"), random.integers(-8, 8, (64, 16), "i1")
    named = {"a": place("l0a", pack_s4(a)), "b": place("l0b", pack_s4(b.T.copy())), "c": empty("l0c", "s32", (16, 16))}
    assert (Bench("310p3").run("mad_s4 c, a, b, 16, 64, 16, 1", **named)["c"] == a.astype(int) @ b).all()


@pytest.mark.parametrize(("dst", "code"), [("512", "misaligned"), ("1 << 32", "out-of-bounds")])
def test_the_address_of_c_is_a_whole_fractal_and_holds_no_bias(dst, code):
    after = Bench("310p3").observe(f"mov x1, {dst}\nmad.f32.f16 x1, 0, 0, 16, 16, 16, 1", {})
    assert code in after.codes


FRACTALS = np.arange(4 * 256, dtype="f2").reshape(4, 16, 16)


@pytest.mark.parametrize("side", "ab")
@pytest.mark.parametrize(("chip", "middle"), [("910a", "0"), ("310b1", "0"), ("310p3", "0, 0")])
def test_each_chip_takes_its_own_list_for_a_transposing_load(chip, middle, side):
    source = f"load_cbuf_to_c{side}.f16 z, x, 1, 2, 2, {middle}, 1, inc"
    after = Bench(chip).run(source, x=place("l1", FRACTALS), z=empty(f"l0{side}", "f16", (2, 16, 16)))
    assert (after["z"] == FRACTALS[1::2].swapaxes(1, 2)).all()


@pytest.mark.parametrize(("name", "space"), [("ca", "l0a"), ("cb", "l0b"), ("cbuf", "l1")])
def test_the_910a_loads_from_gm_without_a_gap(name, space):
    source = f"load_gm_to_{name}.f16 z, x, 3, 2, 2, 0, dec"
    after = Bench("910a").run(source, x=place("gm", FRACTALS), z=empty(space, "f16", (2, 16, 16)))
    assert (after["z"] == FRACTALS[[3, 1]]).all()


@pytest.mark.parametrize(("name", "space"), [("ca", "l0a"), ("cb", "l0b"), ("cbuf", "l1")])
def test_a_fill_counts_fractals(name, space):
    after = Bench("310p3").run(f"create_{name}_matrix.f16 z, 2, 0.5", z=place(space, f16([7] * 768)))
    assert after["z"].tolist() == [0.5] * 512 + [7] * 256


IMAGE = np.random.default_rng(3).integers(1, 99, (2, 11, 9, 16)).astype("f2")
SHAPE = "set_fmatrix fmatrix(9, 11, 1, 2, 2, 1)\nset_padding 0xBC00\n"


def unfolded():
    """For a window of 3 rows and 2 columns with stride 2 across, dilated by 2 downwards: (place, plane and tap, 16)."""
    padded = np.pad(IMAGE, ((0, 0), (2, 1), (1, 2), (0, 0)), constant_values=-1)
    return np.array([padded[:, h : h + 5 : 2, w : w + 2].reshape(12, 16) for h in range(10) for w in range(0, 11, 2)])


@pytest.mark.parametrize(("name", "space"), [("ca", "l0a"), ("cb", "l0b"), ("ub", "ub")])
def test_the_first_img2col_walks_the_taps_and_then_the_planes(name, space):
    # Place 8 is in row 1 and column 2, and tap 3 in row 1 and column 1.
    source = f"{SHAPE}img2col_cbuf_to_{name}.f16 z, x, 1, 1, 3, -1, 0, 2, 1, 2, 3, 1, 2, 1, 0, 7, CSIZE0"
    after = Bench("910a").run(source, x=place("l1", IMAGE), z=empty(space, "f16", (7, 16, 16)))
    assert (after["z"] == unfolded()[8:24, 3:10].transpose((1, 2, 0) if name == "cb" else (1, 0, 2))).all()


def test_the_first_img2col_walks_down_the_places_and_jumps():
    source = f"{SHAPE}img2col_cbuf_to_ca.f16 z, x, 0, 2, -1, -2, 1, 2, 1, 2, 3, 1, 2, 2, 1, 4"
    after = Bench("310p3").run(source, x=place("l1", IMAGE), z=empty("l0a", "f16", (4, 2, 16, 16)))
    assert (after["z"][:, 0].reshape(64, 16)[:60] == unfolded()[:, 10]).all()
    unwritten = after.unwritten("z").reshape(4, 2, 16, 16)
    assert unwritten[:, 1].all() and unwritten[3, 0, 12:].all()


@pytest.mark.parametrize(("name", "space"), [("ca", "l0a"), ("cb", "l0b"), ("ub", "ub")])
def test_the_310p_loads_tiles_with_fewer_operands(name, space):
    source = f"{SHAPE}img2colv2_cbuf_to_{name}.f16 z, x, 48, 32, 80, 16, 2, 1, 2, 3, 1, 2, 0, 32"
    after = Bench("310p3").run(source, x=place("l1", IMAGE), z=empty(space, "f16", 32 * 48))
    tile = unfolded().reshape(60, -1)[16:48, 80:128]
    assert (after["z"] == (nd_to_zn if name == "cb" else nd_to_zz)(tile).ravel()).all()


def test_the_310p_loads_tiles_of_s4():
    image = np.random.default_rng(4).integers(0, 256, (2, 16, 32), "u1")
    source = "set_fmatrix fmatrix(16, 1)\nimg2colv2_cbuf_to_ca_s4 z, x, 64, 16, 64, 0, 1, 1, 1, 1, 1, 1, 0, 128"
    assert (Bench("310p3").run(source, x=place("l1", image), z=empty("l0a", "u8", (16, 32)))["z"] == image[1]).all()
