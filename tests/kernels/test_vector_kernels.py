"""The bundled vector kernels against NumPy. Every run starts dirty and must raise no finding."""

from functools import cache

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascemu
from ascemu import kernels
from ascemu.asm import assemble
from ascemu.emu import resolve_shapes
from ascemu.isa import AssemblyError, InputError, load_chip

from .checking import built, checker

ADDS = {"add": np.float16, "add_single": np.float16, "add_f32": np.float32, "add_f32_single": np.float32}
ACTIVATIONS = ["relu", "sigmoid", "tanh", "gelu"]
NORMS = ["layernorm", "rmsnorm"]
# Relative and absolute, for the kernels that are not exact. Those of f16 and bf16 allow one step of the type.
TOLERANCES = {
    **dict.fromkeys(["sigmoid", "tanh", "gelu"], (2**-10, 2**-24)),
    **dict.fromkeys(NORMS, (2**-7, 1e-5)),
    **dict.fromkeys(["softmax", "softmax_950"], (2e-5, 1e-37)),
    "sum": (1e-6, 0),
}


check = checker(TOLERANCES, equal_nan=True)


def normal(shape, dtype=np.float32, scale=1, mean=0, seed=0):
    return (np.random.default_rng(seed).standard_normal(shape, np.float32) * scale + mean).astype(dtype)


def addends(name, n):
    return {"x": normal(n, ADDS[name], 100), "y": normal(n, ADDS[name], seed=1)}


def norm_inputs(name, x):
    cols = x.shape[1]
    beta = {"beta": normal(cols, bfloat16, seed=2)} if name == "layernorm" else {}
    return {"x": x.astype(bfloat16), "gamma": normal(cols, bfloat16, seed=1), **beta}


@cache
def sample(name):
    """Ragged inputs that take three blocks several tiles each."""
    if name in ADDS:
        return addends(name, 50_001)
    if name in ACTIVATIONS:
        return {"x": normal(50_001, np.float16, 3)}
    if name in NORMS:
        return norm_inputs(name, normal((65, 1001)))
    shape = {"softmax": (65, 1001), "sum": 100_001, "topk": (5, 4500), "nchw_to_nhwc": (2, 70, 19, 23)}[name]
    return {"x": normal(shape, np.float16 if name == "nchw_to_nhwc" else np.float32, mean=1)}


SMALL_TILES = {
    **{name: {"TILE": 1008, "SLOTS": 3} for name in ["add", "add_f32", *ACTIVATIONS, "sum"]},
    **{name: {"TILE": 2048, "MAX_HEIGHT": 8} for name in NORMS},
    "softmax": {"TILE": 504, "SLOTS": 3},
    "topk": {"TILE": 2048, "SLOTS": 3},
    "nchw_to_nhwc": {"TILE_CHANNELS": 48, "TILE_PIXELS": 48, "SLOTS": 3},
}
NAMES = list(SMALL_TILES)


@pytest.mark.parametrize("name", NAMES)
class TestEvery:
    def test_runs_with_its_defaults_on_all_cores(self, name):
        kernel = built(name)
        parameters = {key: entry.default for key, entry in kernel.parameters.items()}
        arguments = kernels.find(name).inputs(np.random.default_rng(0), **parameters)
        for key, shape in resolve_shapes(kernel, {}, None, load_chip("910b1")).shapes.items():
            if kernel.tensors[key].role == "input" and key not in arguments:
                arguments[key] = normal(shape, kernel.tensors[key].dtype.numpy, mean=1, seed=len(arguments))
        result = check(name, arguments)
        assert [core.pipes["V"].busy > 0 for core in result.cores] == [True] * 48

    def test_follows_the_chip(self, name):
        assert check(name, sample(name), chip="910b4").blocks == 40

    @pytest.mark.parametrize("blocks", [1, 100])
    def test_takes_any_block_count(self, name, blocks):
        check(name, sample(name), blocks)

    def test_can_be_tuned(self, name):
        check(name, sample(name), 3, **SMALL_TILES[name])


@pytest.mark.parametrize("name", [name for name in NAMES if name not in (*NORMS, "topk")])
def test_a_second_slot_pays(name):
    """Not for TopK, which sorts for longer than a load takes."""
    assert check(name, sample(name), 3).cycles < check(name, sample(name), 3, SLOTS=1).cycles


@pytest.mark.parametrize("name", NAMES)
def test_tiles_that_would_overlap_are_refused(name):
    with pytest.raises(AssemblyError, match=r"must|does not fit"):
        built(name, **({"TILE_CHANNELS": 80} if name == "nchw_to_nhwc" else {"TILE": 16400}))


@pytest.mark.parametrize("n", [0, 1, 17, 4096, 200_003])
@pytest.mark.parametrize("name", ADDS)
def test_add(name, n):
    check(name, addends(name, n))


@pytest.mark.parametrize("name", ["add", "add_f32"])
def test_the_double_buffered_add_takes_fewer_cycles(name):
    arguments = addends(name, 1_000_000)
    assert check(name, arguments).cycles < 0.95 * check(f"{name}_single", arguments).cycles


@pytest.mark.parametrize(
    ("wait", "first", "second"),
    [
        ("wait_flag V, MTE2, slot", "vadd.f16", "copy_gm_to_ubuf_align_b16 xs"),
        ("wait_flag MTE2, V, slot", "copy_gm_to_ubuf_align_b16 ys", "vadd.f16"),
        ("wait_flag MTE3, V, slot", "copy_ubuf_to_gm", "vadd.f16"),
        ("wait_flag V, MTE3, slot", "vadd.f16", "copy_ubuf_to_gm"),
    ],
)
def test_add_without_a_wait_has_a_race_that_names_both_lines(wait, first, second):
    source = kernels.find("add").source
    assert source.count(wait) == 1
    result = ascemu.run(assemble(source.replace(wait, "")), sample("add"), blocks=2)
    lines = {number for number, text in enumerate(source.splitlines(), 1) if first in text or second in text}
    races = [found.to_dict() for found in result.errors if found.code == "race"]
    assert len(lines) == 2
    assert lines in [{place["line"] for place in race["locations"]} for race in races]


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation_of_every_f16(name):
    check(name, {"x": np.arange(1 << 16, dtype=np.uint16).view(np.float16)})


@pytest.mark.parametrize("n", [0, 1, 257])
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation_of_few_elements(name, n):
    check(name, {"x": normal(n, np.float16, 3)})


@pytest.mark.parametrize("scale", [3, 1e30])
@pytest.mark.parametrize(
    "shape", [(0, 5), (1, 1), (3, 7), (1600, 9), (100, 64), (50, 65), (5, 4096), (2, 4097), (3, 60_001)], ids=str
)
def test_softmax(shape, scale):
    check("softmax", {"x": normal(shape, scale=scale, mean=1000)})


@pytest.mark.parametrize("cols", [100, 20_000])
def test_softmax_of_masked_and_sloping_rows(cols):
    x = normal((6, cols))
    x[0, : cols // 2] = x[1, cols // 2 :] = x[2] = -np.inf
    x[3] += np.linspace(0, 30, cols)
    x[4] -= 1e4
    x[5, -1] = np.nan
    check("softmax", {"x": x}, blocks=2)


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (3, 7), (1600, 17), (100, 768), (5, 4097), (3, 8192)], ids=str)
@pytest.mark.parametrize("name", NORMS)
def test_norm(name, shape):
    check(name, norm_inputs(name, normal(shape, scale=2, mean=0.5)))


@pytest.mark.parametrize("name", NORMS)
def test_norm_of_large_small_and_constant_rows(name):
    x = normal((6, 1000)) * np.array([[1e15], [1e-15], [0], [0], [10], [1e-3]]) + [[0], [0], [0], [3e12], [1e3], [0]]
    check(name, norm_inputs(name, x), blocks=2)
    check(name, {**norm_inputs(name, x), "eps": 0.5})


@pytest.mark.parametrize("n", [0, 1, 65, 4097, 500_003])
def test_sum_counts_every_element_once(n):
    x = np.random.default_rng(0).integers(1, 9, n).astype(np.float32)
    assert check("sum", {"x": x}).outputs["total"][0] == x.astype(np.int64).sum()


def test_sum_of_large_numbers():
    check("sum", {"x": normal(30_000, scale=1e30, mean=1e30)})


@pytest.mark.parametrize(
    ("rows", "n", "k"),
    [(0, 4, 2), (1, 1, 1), (3, 32, 32), (100, 33, 5), (2, 129, 129), (2, 2049, 2048), (3, 6000, 777), (1, 60_001, 50)],
)
def test_topk(rows, n, k):
    check("topk", {"x": normal((rows, n), scale=1e30), "k": k})


@pytest.mark.parametrize("n", [45, 2100])
def test_topk_keeps_ties_in_order_and_never_returns_padding(n):
    x = np.round(normal((4, n)))
    x[1] = x[2, 3:] = -np.inf
    x[3, [5, -1]], x[3, 7] = np.nan, np.inf
    check("topk", {"x": x, "k": 45}, blocks=2)


@pytest.mark.parametrize(
    "shape",
    [(0, 2, 2, 2), (1, 1, 1, 1), (2, 3, 50, 50), (3, 16, 4, 4), (1, 17, 1, 17), (2, 300, 1, 1), (2, 65, 1, 257)],
    ids=str,
)
def test_nchw_to_nhwc(shape):
    check("nchw_to_nhwc", {"x": normal(shape, np.float16)})


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("softmax", {"x": normal((2, 0))}, "at least one element"),
        *[(name, norm_inputs(name, normal((2, 0))), "at least one element") for name in NORMS],
        *[(name, norm_inputs(name, normal((1, 8193))), "a row must fit in a tile") for name in NORMS],
        ("topk", {"x": normal((1, 5)), "k": 0}, "from 1 to n"),
        ("topk", {"x": normal((1, 5)), "k": 6}, "from 1 to n"),
        ("topk", {"x": normal((1, 5000)), "k": 2049}, "at most 2048"),
    ],
)
def test_impossible_shapes_are_refused(name, arguments, message):
    with pytest.raises(InputError, match=message):
        ascemu.run(built(name), arguments)


def test_queues_on_the_same_pipes_keep_to_their_own_ids():
    source = """
        .include "queue.inc"
        queue first, MTE2, V, slots=3
        queue second, MTE2, V, first_id=3, slots=SLOTS
        allocate first, 2
        allocate second, 1
        enqueue second, 1
        enqueue first, 2
        dequeue first, 2
        dequeue second, 1
        free first, 2
        free second, 1
        close first
        close second
    """
    assert ascemu.run(assemble(source, include=kernels.FOLDER, defines={"SLOTS": 5})).diagnostics == []
    with pytest.raises(AssemblyError, match="an id for each slot"):
        assemble(source, include=kernels.FOLDER, defines={"SLOTS": 6})
