"""The bundled cube and mix kernels against NumPy. Every run starts dirty and must raise no finding."""

from functools import cache

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascemu
from ascemu import kernels
from ascemu.asm import assemble
from ascemu.emu import resolve_shapes
from ascemu.isa import InputError, load_chip

from .checking import built, checker

MATMULS = ["matmul", "matmul_bf16", "matmul_s8"]
ATTENTIONS = ["flash_attention", "flash_attention_serial"]
NAMES = [*MATMULS, "conv2d", *ATTENTIONS]
# Relative: one step of the output's type. Absolute: sums in f32 that cancel, and attention's weights in f16.
TOLERANCES = {
    "matmul": (2**-10, 1e-4),
    "matmul_bf16": (2**-7, 1e-4),
    "matmul_s8": (0, 0),
    "conv2d": (2**-10, 1e-4),
    **dict.fromkeys(ATTENTIONS, (2**-10, 1e-3)),
}


check = checker(TOLERANCES, equal_nan=False)


def normal(dtype, **shapes):
    rng = np.random.default_rng(0)
    return {
        key: rng.standard_normal(shape, np.float32).astype(np.float32 if key == "bias" else dtype)
        for key, shape in shapes.items()
    }


def matrices(name, m, k, n):
    if name == "matmul_s8":
        return kernels.find(name).inputs(np.random.default_rng(0), m=m, k=k, n=n)
    return normal(bfloat16 if name == "matmul_bf16" else np.float16, a=(m, k), b=(k, n), bias=n)


def images(shape, filters, window, **parameters):
    return normal(np.float16, x=shape, w=(filters, *window, shape[-1]), bias=filters) | parameters


def sequences(heads, queries, keys, dim):
    return normal(np.float16, q=(heads, queries, dim), k=(heads, keys, dim), v=(heads, keys, dim))


@cache
def sample(name):
    """Ragged in every dimension, with several tiles and several steps in each."""
    if name in MATMULS:
        return matrices(name, 150, 1100 if name == "matmul_s8" else 550, 270)
    return images((2, 17, 19, 70), 130, (3, 3)) if name == "conv2d" else sequences(1, 150, 270, 40)


TUNINGS = {
    **{name: {"TILE_M": 48, "TILE_N": 80, "PANEL": 192, "SLICE": 96, "SLOTS": 3} for name in MATMULS},
    "conv2d": {"TILE_M": 112, "TILE_N": 80, "SLICE": 80, "BAND_BYTES": 12288, "FILTER_BYTES": 65536, "SLOTS": 3},
    **{name: {"TILE_KEYS": 48, "MAX_DIM": 64} for name in ATTENTIONS},
}


@pytest.mark.parametrize("name", NAMES)
class TestEvery:
    def test_runs_with_its_defaults_on_all_cores(self, name):
        kernel = built(name)
        launch = resolve_shapes(kernel, {}, None, load_chip("910b1"))
        arguments = kernels.find(name).inputs(np.random.default_rng(0), **launch.parameters)
        shapes = {key: shape for key, shape in launch.shapes.items() if kernel.tensors[key].role == "input"}
        result = check(name, arguments or normal(bfloat16 if name == "matmul_bf16" else np.float16, **shapes))
        working = [core for core in result.cores if core.pipes["M" if core.id.kind == "aic" else "V"].busy]
        assert len(working) == (72 if name in ATTENTIONS else 24)

    def test_follows_the_chip(self, name):
        assert check(name, sample(name), chip="910b4").blocks == 20

    @pytest.mark.parametrize("blocks", [1, 50])
    def test_takes_any_block_count(self, name, blocks):
        check(name, sample(name), blocks)

    def test_can_be_tuned(self, name):
        check(name, sample(name), 3, **TUNINGS[name])


@pytest.mark.parametrize("name", [*MATMULS, "conv2d"])
def test_a_second_slot_pays(name):
    assert check(name, sample(name), 1).cycles < 0.9 * check(name, sample(name), 1, SLOTS=1).cycles


@pytest.mark.parametrize(
    ("m", "k", "n"),
    [(1, 1, 1), (1, 600, 300), (300, 1, 17), (17, 130, 1), (30, 70, 40), (129, 513, 257), (700, 20, 33), (0, 5, 7)],
)
@pytest.mark.parametrize("name", MATMULS)
def test_matmul(name, m, k, n):
    check(name, matrices(name, m, k, n), 2)


def test_a_large_matmul_keeps_the_cube_busy():
    m, k, n = 1536, 4096, 1024  # two tiles for each core, from a cold L2
    result = check("matmul", matrices("matmul", m, k, n))
    assert min(core.pipes["M"].busy for core in result.cores) >= 0.8 * result.cycles
    # That time is all useful: a cube does 16 x 16 x 16 products in a cycle.
    assert m * k * n / 16**3 / 24 >= 0.8 * result.cycles


def test_matmul_sums_in_f32():
    # In f16 the sum would stop at 2048, where adding 1 changes nothing.
    ones = np.ones((1, 3000), np.float16)
    assert check("matmul", {"a": ones, "b": ones.T, "bias": np.float32([2])}).outputs["c"] == 3002


@pytest.mark.parametrize(
    ("shape", "filters", "window", "parameters"),
    [
        ((1, 1, 1, 1), 1, (1, 1), {}),
        ((1, 1, 1, 5), 3, (3, 3), {}),
        ((0, 4, 4, 5), 3, (3, 3), {}),
        ((3, 9, 7, 600), 20, (1, 1), {}),
        ((1, 45, 41, 3), 130, (7, 7), {"stride": 2}),
        ((1, 23, 29, 17), 33, (3, 3), {"dilation": 3}),
        ((1, 40, 50, 16), 16, (2, 2), {"stride": 3, "pad_h": 1, "pad_w": 0}),
        ((2, 20, 20, 20), 9, (1, 7), {}),
        ((1, 20, 21, 33), 5, (5, 3), {"pad_h": 4, "pad_w": 2}),
        ((1, 300, 1, 4), 4, (3, 1), {"pad_h": 0}),
        ((1, 5, 860, 18), 4, (3, 3), {}),
        ((1, 32, 32, 3), 20, (16, 16), {"stride": 16, "pad_h": 0, "pad_w": 0}),
    ],
)
def test_conv2d(shape, filters, window, parameters):
    check("conv2d", images(shape, filters, window, **parameters), 2)


def test_conv2d_slides_its_window_unflipped_over_zero_padding():
    x = np.float16([[1, 2, 3], [4, 5, 6]]).reshape(1, 2, 3, 1)
    w = np.float16([100, 10, 1]).reshape(1, 1, 3, 1)
    y = check("conv2d", {"x": x, "w": w, "bias": np.float32([0.5])}).outputs["y"]
    assert y[0, :, :, 0].tolist() == [[12.5, 123.5, 230.5], [45.5, 456.5, 560.5]]


@pytest.mark.parametrize(
    "shape", [(1, 1, 1, 1), (3, 1, 257, 128), (1, 300, 1, 17), (1, 65, 129, 65), (2, 129, 385, 100), (1, 0, 4, 8)]
)
@pytest.mark.parametrize("name", ATTENTIONS)
def test_attention(name, shape):
    check(name, sequences(*shape), 2)


@pytest.mark.parametrize("scale", [8.0, -0.5])
@pytest.mark.parametrize("name", ATTENTIONS)
def test_attention_takes_scores_beyond_the_range_of_exp(name, scale):
    check(name, sequences(1, 20, 400, 64) | {"scale": scale})


def test_attention_shares_its_workspace_among_more_blocks_and_tiles_than_cores():
    check("flash_attention", sequences(30, 3, 5, 8), 40)


def test_overlapping_by_a_round_takes_fewer_cycles_for_the_same_bits():
    arguments = sequences(1, 128, 1024, 64)
    overlapped, serial = (check(name, arguments) for name in ATTENTIONS)
    assert overlapped.cycles < 0.7 * serial.cycles
    assert np.array_equal(overlapped.outputs["o"], serial.outputs["o"])


def without(name, file, line):
    """The kernel with one line of one of its files taken out."""
    source = (kernels.FOLDER / file).read_text()
    assert source.count(line) == 1
    whole = kernels.find(name).source.replace(f'.include "{file}"', source)
    return assemble(whole.replace(line, ""), include=[kernels.FOLDER])


@pytest.mark.parametrize(
    ("name", "file", "line", "code"),
    [
        ("matmul", "cube.inc", "pipe_barrier M ", "missing-barrier"),
        ("flash_attention", "attention.inc", "wait_flag_dev WEIGHED", "cross-core-race"),
    ],
)
def test_the_checks_see_into_these_kernels(name, file, line, code):
    result = ascemu.run(without(name, file, line), sample(name))
    assert code in {diagnostic.code for diagnostic in result.errors}


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("matmul", {"k": 0}, "at least 1"),
        ("matmul", {"n": 65536}, "at most 65535"),
        ("matmul_bf16", {"k": 65536}, "at most 65535"),
        ("matmul_s8", {"k": 0}, "at least 1"),
        ("matmul_s8", {"k": 65536}, "at most 65535"),
        ("conv2d", {"channels": 0}, "at least one"),
        ("conv2d", {"stride": 0}, "stride must be"),
        ("conv2d", {"stride": 64}, "stride must be"),
        ("conv2d", {"dilation": 0}, "dilation must be"),
        ("conv2d", {"pad_w": 3}, "less than the window"),
        ("conv2d", {"height": 2, "pad_h": 0}, "must fit in the padded image"),
        ("conv2d", {"width": 1, "pad_w": 0}, "must fit in the padded image"),
        ("conv2d", {"kh": 17, "kw": 17}, "too large"),
        ("conv2d", {"channels": 8000}, "at most 65535"),
        ("conv2d", {"width": 865}, "too wide"),
        ("flash_attention", {"keys": 0}, "at least one key"),
        ("flash_attention_serial", {"dim": 129}, "dim must be"),
    ],
)
def test_refuses_what_it_cannot_do(name, parameters, message):
    with pytest.raises(InputError, match=message):
        resolve_shapes(built(name), parameters, None, load_chip("910b1"))
