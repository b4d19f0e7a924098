"""Moves between L0C and UB, by the tables of the vendor's page on DataCopyEnhancedParams."""

import struct

import numpy as np
import pytest
from ascemu.tools.bench import Bench, empty, f16, place, u64

import ascemu

bench = Bench("310p3")
SUMS = np.arange(5 * 256, dtype="f4").reshape(5, 16, 16)


def word(scale=0.0, shift=None, narrows=False, offset=0, signed=False, relu=False):
    (bits,) = struct.unpack("<I", struct.pack("<f", scale))
    return bits | ((shift or 1) - 1) << 32 | narrows << 36 | offset % 512 << 37 | signed << 46 | relu << 47


def converted(suffix, mode, values, register=0, **named):
    """The values stand at the start of every row."""
    result, source = suffix.split(".")[0], suffix.split(".")[-1]
    rows = np.resize(np.resize(values, 16), (16, 16))
    text = (
        f"set_deqscale {register}\npipe_barrier V\ncopy_matrix_cc_to_ubuf.{suffix} z, c, 2, 1, 1, 0, 0, CRMODE_{mode}"
    )
    after = bench.run(text, c=place("l0c", rows.tolist(), dtype=source), z=empty("ub", result, (16, 16)), **named)
    return after["z"][15, : len(values)].tolist()


def test_the_source_counts_fractals_and_the_destination_blocks():
    after = bench.run("copy_matrix_cc_to_ubuf.f32 z, c, 0, 2, 2, 1, 3", c=place("l0c", SUMS), z=np.full(1050, -1, "f4"))
    assert after["z"].tolist() == [*range(512), *[-1] * 24, *range(768, 1280), -1, -1]


def test_a_vector_is_the_first_row_of_each_fractal():
    source = "copy_vector_cc_to_ubuf.f16.f32 z, c, 0, 2, 2, 1, 1, CRMODE_F32toF16_NONE"
    after = bench.run(source, c=place("l0c", SUMS), z=f16([-1] * 80))
    assert after["z"].tolist() == [*range(16), *range(256, 272), *[-1] * 16, *range(768, 784), *range(1024, 1040)]


@pytest.mark.parametrize(
    ("suffix", "mode", "register", "values", "expected"),
    [
        ("s32", "NONE_RELU", 0, [-5, (1 << 30) + 1], [0, (1 << 30) + 1]),
        ("f16", "NONE_RELU", 0, [-5, 0.5], [0, 0.5]),
        ("f16.f32", "F32toF16_NONE", 0, [2049, 2051, -1], [2048, 2052, -1]),
        ("f16.f32", "F32toF16_RELU", 0, [2051, -1], [2052, 0]),
        ("f16", "F16_MUL", 0x4200, [1.5, -2], [4.5, -6]),
        ("f16.s32", "S32toF16_NONE", 0x3400, [100000, -6], [24992, -1.5]),
        ("f16.s32", "DEQSCALE_DEQ16", word(0.5, relu=True), [7, -7], [3.5, 0]),
        ("f16.s32", "DEQSCALE_DEQ16", word(0.5, 2, narrows=True), [7, -7, 1 << 20], [0.5, -1, 16384]),
        ("s16.s32", "DEQSCALE_DEQS16", word(shift=3), [17, -17, 1 << 20], [2, -3, 32767]),
        ("s8.s32", "DEQSCALE_DEQ8", word(0.5, offset=-3, signed=True), [5, 7, 999, -999], [-1, 1, 127, -128]),
        ("u8.s32", "DEQSCALE_DEQ8", word(2, offset=10), [5, -9, 200], [20, 0, 255]),
    ],
)
def test_each_mode_with_one_factor(suffix, mode, register, values, expected):
    assert converted(suffix, mode, values, register) == expected


@pytest.mark.parametrize(
    ("suffix", "mode", "table", "expected"),
    [
        ("f16.s32", "S32toF16_DEQSCALE_SPR", f16([0.5, 2, 1, 1] * 4), [4, 16, 0]),
        ("f16.s32", "DEQSCALE_VDEQ16", u64([word(0.5), word(2), word(1), 0] * 4), [4, 16, 0]),
        ("s16.s32", "DEQSCALE_VDEQS16", u64([word(shift=1), word(shift=3), 0, 0] * 4), [4, 1, 0]),
        ("u8.s32", "DEQSCALE_VDEQ8", u64([word(1, offset=1), word(2), word(1), 0] * 4), [9, 16, 0]),
    ],
)
def test_each_mode_with_a_factor_for_each_column(suffix, mode, table, expected):
    assert converted(suffix, mode, [8, 8, -8], "t / 32 | 1 << 15", t=place("ub", table, at=4096)) == expected


def test_each_burst_has_its_own_words_and_bytes_may_fill_half_a_block():
    source = "set_deqscale t / 32\ncopy_matrix_cc_to_ubuf.u8.s32 z, c, 1, 2, 1, 0, 0, CRMODE_DEQSCALE_VDEQ8"
    table = place("ub", u64([word(1)] * 16 + [word(3)] * 16))
    after = bench.run(source, c=place("l0c", np.full(512, 5, "i4")), t=table, z=np.zeros((32, 32), "u1"))
    assert after["z"].tolist() == [[0] * 16 + [5] * 16] * 16 + [[0] * 16 + [15] * 16] * 16


def test_a_scale_that_nothing_set_gives_undefined_results():
    named = {"c": place("l0c", np.ones(256, "i4")), "z": f16([0] * 256)}
    assert bench.run("copy_matrix_cc_to_ubuf.f16.s32 z, c, 0, 1, 1, 0, 0", **named).unwritten("z").all()


def test_a_mode_must_fit_the_types():
    with pytest.raises(ascemu.AssemblyError, match="f32 to f32 needs CRMODE_NONE or CRMODE_NONE_RELU"):
        ascemu.assemble("copy_matrix_cc_to_ubuf.f32 0, 0, 0, 1, 1, 0, 0, CRMODE_F16_MUL", chip="910a")


def test_fractals_and_vectors_go_back_to_l0c():
    source = """
        copy_matrix_ubuf_to_cc.f32.f16 c, x, 0, 2, 1, 16, 1, CRMODE_F16toF32_NONE
        copy_vector_ubuf_to_cc.f32.f16 c + 3072, x, 0, 1, 2, 0, 0
    """
    after = bench.run(source, x=SUMS.astype("f2"), c=place("l0c", np.zeros((5, 16, 16), "f4")))
    expected = np.zeros((5, 16, 16))
    expected[0], expected[2], expected[3:, 0] = SUMS[0], SUMS[2], SUMS[0, :2]
    assert (after["c"] == expected).all()


def test_a_broadcast_fills_every_row_of_a_fractal():
    after = bench.run("broadcast_ub_to_cc.f32 c, x, 2, 2, 2, 1", x=SUMS[0], c=place("l0c", np.zeros((5, 16, 16), "f4")))
    assert (after["c"] == np.array([*SUMS[0, :2], [0] * 16, *SUMS[0, 3:5]])[:, None]).all()


@pytest.mark.parametrize("missing", ["M, V", "V, M"])
def test_the_cube_and_the_vector_pipe_need_flags_both_ways(missing):
    source = """
        mad.f32.f16 c, a, b, 16, 16, 16, 1
        set_flag M, V, 0
        wait_flag M, V, 0
        copy_matrix_cc_to_ubuf.f32 z, c, 0, 1, 1, 0, 0
        set_flag V, M, 0
        wait_flag V, M, 0
        mad.f32.f16 c, a, b, 16, 16, 16, 1
    """
    ones = f16([1] * 256)
    named = {"a": place("l0a", ones), "b": place("l0b", ones), "c": empty("l0c", "f32", 256), "z": SUMS[0]}
    assert (bench.run(source, **named)["z"] == 16).all()
    faulty = "\n".join(line for line in source.split("\n") if missing not in line)
    assert "race" in bench.observe(faulty, named).codes
