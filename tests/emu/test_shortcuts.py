"""Each shortcut has a switch. Without it the values and findings are the same, and the cycles within 2%."""

import gc

import numpy as np
import pytest
from ascemu.emu.checked import launch
from ascemu.emu.decode import binding, memo
from ascemu.emu.decode.log import Chunk
from ascemu.emu.hazards import gm_races
from ascemu.emu.timing import scheduler

import ascemu
from ascemu import kernels
from ascemu.emu import resolve_shapes
from ascemu.isa import load_chip

BENCHMARKS = kernels.FOLDER / "benchmarks"
SWITCHES = ("share_work", "batch_data", "share_time")

# Cores part ways by a branch, by an on-chip operand, by gathered offsets and by a store that only one gets wrong.
UNEVEN = """
.blocks 7
.input x, u32, 7, 64
.output z, u32, 7, 64
.buffer xs, ub, 256
.buffer at, ub, 256
.buffer zs, ub, 256
        get_block_idx x1
        copy_gm_to_ubuf xs, x + x1 * x1 % 7 * 256, len_burst=8
        vector_dup.u32 at, x1 / 4 * 4
        vector_dup.u32 zs, x1
        pipe_barrier ALL
        vgather.u32 zs, at, xs, 8, 1
        beq x1, 2, racy
        pipe_barrier V
racy:   set_vector_mask 0, 1 << x1 % 3
        vadds.s32 zs, zs, x1
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z + x1 * 256 + (x1 == 6) * 32, zs, len_burst=8
"""


def inputs(kernel):
    rng, shapes = np.random.default_rng(0), resolve_shapes(kernel, {}, None, load_chip()).shapes
    tensors = [tensor for tensor in kernel.tensors.values() if tensor.role in ("input", "inout")]
    return {t.name: (rng.random(shapes[t.name]) * 4).astype(t.dtype.numpy) for t in tensors}


def exact_part(result):
    findings = [(found.code, found.lines, found.count, found.blocks) for found in result.diagnostics]
    return {name: array.tobytes() for name, array in result.outputs.items()}, findings, result.instructions


def compare(kernel, switches=SWITCHES):
    args = inputs(kernel)
    quick = ascemu.run(kernel, args)
    for switch in switches:
        slow = ascemu.run(kernel, args, **{switch: False})
        assert exact_part(quick) == exact_part(slow), switch
        assert quick.cycles == pytest.approx(slow.cycles, rel=0.02), switch
    return quick


@pytest.mark.parametrize("name", ["add", "softmax", "topk", "sum"])
def test_bundled_kernels(name):
    assert compare(ascemu.load(kernels.find(name).path)).ok


def test_cores_that_part_ways():
    found = compare(ascemu.assemble(UNEVEN)).diagnostics
    assert [(each.code, each.blocks) for each in found] == [("missing-barrier", [2]), ("out-of-bounds", [6])]


@pytest.mark.parametrize(
    ("name", "defines"),
    [
        ("add", {"TILE": 256, "TILES": 60}),
        ("add", {"TILE": 256, "TILES": 61}),
        ("add", {"TILE": 768, "TILES": 60}),
        ("add", {"TILE": 1024, "TILES": 60}),
        ("add", {"TILE": 4096, "TILES": 40}),
        ("add", {"TILE": 16384, "TILES": 40}),
        ("softmax", {"ROWS": 1000}),
    ],
)
def test_cores_that_are_timed_as_one(name, defines, monkeypatch):
    monkeypatch.setattr(scheduler, "SHARED_FROM", 10_000)
    result = compare(ascemu.load(BENCHMARKS / f"{name}.s", defines=defines), ["share_time"])
    assert result.ok and result.shared_time


@pytest.mark.parametrize("source", [UNEVEN, (BENCHMARKS / "rounds.s").read_text().replace("5000", "400")])
@pytest.mark.parametrize("racy", [False, True])
def test_bounding_memory_changes_nothing(source, racy, monkeypatch):
    kernel = ascemu.assemble(source.replace("x1, 1024", "x1, 256") if racy else source)
    before = ascemu.run(kernel, inputs(kernel))
    monkeypatch.setattr(binding, "CACHE_LIMIT", -30)
    monkeypatch.setattr(memo, "LIMIT", 3)
    monkeypatch.setattr(gm_races, "SWEEP_AFTER", 10)
    monkeypatch.setattr(launch, "_UNTIMED_LIMIT", 10)
    after = ascemu.run(kernel, inputs(kernel))
    assert (exact_part(after), after.cycles) == (exact_part(before), before.cycles)


@pytest.mark.parametrize(
    "delay", ["", "mov x5, 0\nidle: add x5, x5, 1\nblt x5, x1 * x1 * 400, idle"], ids=["even", "uneven"]
)
def test_the_log_that_is_kept_does_not_grow_with_the_run(delay, monkeypatch):
    source = (BENCHMARKS / "rounds.s").read_text().replace("        add     x3", f"{delay}\nadd x3")
    monkeypatch.setattr(launch, "_UNTIMED_LIMIT", 1000)
    gc.collect()
    kept = []

    def count(progress):
        kept.append(sum(len(each.entries) for each in gc.get_objects() if type(each) is Chunk))

    result = ascemu.run(ascemu.assemble(source, defines={"ROUNDS": 1500}), blocks=2, progress=count)
    assert result.ok and max(kept) < 6000  # of 18,000


ATOMIC_SUM = """
.blocks 6
.input x, TYPE, 6, 3, 8
.inout z, TYPE, 8
.buffer xs, ub, 96
        get_block_idx x1
        copy_gm_to_ubuf xs, x + x1 * 96, len_burst=3
        pipe_barrier ALL
        set_atomic_TYPE
        copy_ubuf_to_gm z, xs, len_burst=1
        copy_ubuf_to_gm z, xs + 32, len_burst=1
        copy_ubuf_to_gm z, xs + 64, len_burst=1
        set_atomic_none
"""


@pytest.mark.parametrize(("name", "dtype", "tolerance"), [("s32", np.int32, 0), ("f32", np.float32, 18 * 2**-24)])
@pytest.mark.parametrize("shares", [True, False])
def test_the_order_of_atomics_changes_only_the_rounding_of_floats(name, dtype, tolerance, shares):
    x = (np.random.default_rng(0).random((6, 3, 8)) * 1000).astype(dtype)
    kernel = ascemu.assemble(ATOMIC_SUM.replace("TYPE", name))
    result = ascemu.run(kernel, {"x": x, "z": np.zeros(8, dtype)}, share_work=shares)
    assert result.ok
    np.testing.assert_allclose(result.outputs["z"], x.sum((0, 1), np.float64), rtol=tolerance)
