"""The clock against its rules, worked out by hand from the figures in the chip file and those below."""

import random
import tomllib
from collections import OrderedDict

import numpy as np
import pytest
from ascemu.emu.timing.l2 import L2, ORIGIN
from ascemu.tools.measure import calibration, fit

import ascemu
from ascemu.isa import load_chip

ROUND_FIGURES = {
    "gm.hit_latency": 185, "gm.miss_latency": 440, "gm.full_load_slowdown": 0, "gm.l2_gbps": 3900, "gm.line_read": 60,
    "gm.line_write": 80, "launch.per_block_us": 0.1, "launch.cold_us": 6, "launch.cold_statement_us": 0.01,
    "vector.vmrgsort4.refill": 40,
}  # fmt: skip
CHIP = load_chip("910b1").with_figures(ROUND_FIGURES)
ADD = "vadd.f32 0x20000, 0, 0x10100, 64"
"""64 repeats with no bank conflict."""


def run(source, chip=CHIP, **options):
    kernel = ascemu.assemble(source)
    args = {t.name: np.zeros(t.shape, t.dtype.numpy) for t in kernel.tensors.values() if t.role == "input"}
    return ascemu.run(kernel, args, chip=chip, **options)


def busy(source, pipe, **options):
    return run(source, **options).cores[0].pipes[pipe].busy


def test_back_to_back_instructions_pay_one_latency():
    assert run(f"{ADD}\n{ADD}\n{ADD}").cycles == 1 + 3 * 64 + 22


def test_a_barrier_exposes_each_latency():
    assert run(f"{ADD}\npipe_barrier V\n{ADD}").cycles == 1 + 2 * (64 + 22)


def test_a_wait_ends_eight_cycles_after_the_work_ahead_of_its_set():
    result = run(f"{ADD}\nset_flag V, S, 0\nwait_flag V, S, 0")
    assert (result.cycles, result.cores[0].pipes["S"]) == (1 + 86 + 8 + 1, (3, 1 + 86 + 8 - 2))


def test_a_mask_write_drains_the_vector_pipe():
    result = run(f"{ADD}\nset_vector_mask -1, -1\n{ADD}")
    assert (result.cycles, result.cores[0].pipes["V"].busy) == (1 + 86 + 1 + 86, 2 * 86)


@pytest.mark.parametrize("depth", [4, 32])
def test_a_full_queue_holds_dispatch(depth):
    pipes = run(f".rept 40\n{ADD}\n.endr", CHIP.with_figures({"queue.V": depth})).cores[0].pipes
    # The last one is handed over once the one a queue's depth before it has started.
    assert sum(pipes["S"]) == 1 + (39 - depth) * 64 + 1


@pytest.mark.parametrize(("strides", "cycles"), [("1, 1", 1), ("1, 8", 4), ("1, 16", 8), ("8, 1", 4), ("16, 1", 8)])
def test_blocks_of_one_bank_group_take_turns(strides, cycles):
    assert busy(f"vabs.f16 0x10000, 0, 10, {strides}, 0, 0", "V") == 10 * cycles + 20


LOAD = "copy_gm_to_ubuf 0, x{}, len_burst=512\npipe_barrier MTE2\n"
TENSOR = ".input x, u8, 65536\n"


def test_a_load_misses_once_and_then_hits():
    miss, hit = 32 * 440 / 64 + 440 + 15, 16384 / 128 + 185 + 15
    assert busy(TENSOR + LOAD.format("") * 2, "MTE2") == miss + hit
    assert busy(TENSOR + LOAD.format("") * 2, "MTE2", warm_l2=True) == 2 * hit
    assert busy(TENSOR + LOAD.format(" + L2_BYPASS") * 2, "MTE2") == 2 * miss


def test_an_unaligned_burst_misses_on_all_lines_or_on_none():
    miss, hit = 33 * 440 / 64 + 455, 16384 / 128 + 185 + 15
    assert busy(TENSOR + LOAD.format(" + 32") * 2, "MTE2") == round(miss + hit)
    assert busy(TENSOR + LOAD.format(" + 32") + LOAD.format(" + 544"), "MTE2") == round(2 * miss)


def test_cores_share_the_bandwidth_of_hbm():
    source = ".input x, u8, 48 << 17\n.blocks 48\nget_block_idx x1\ncopy_gm_to_ubuf 0, x + (x1 << 17), len_burst=4096"
    in_hbm = (48 << 17) / (1575e3 / 1850)
    assert run(source).cycles == pytest.approx(in_hbm + 455, abs=6)
    loaded = CHIP.with_figures({"gm.full_load_slowdown": 0.5})
    assert run(source, loaded).cycles == pytest.approx(in_hbm + 455 + 440 / 2, abs=6)


@pytest.mark.parametrize(("copy", "each"), [("copy_ubuf_to_gm z + {}, 0", 80), ("copy_gm_to_ubuf 0, z + {}", 60)])
def test_cores_take_turns_at_a_line(copy, each):
    source = f".workspace z, u8, 16 << 9\n.blocks 16\nget_block_idx x1\n{copy}, len_burst=1"
    at_once = CHIP.with_figures({"launch.per_block_us": 0})
    together, apart = (run(source.format(f"x1 * {step}"), at_once, warm_l2=True).cycles for step in (32, 512))
    assert together - apart == 15 * each
    # Blocks that start 185 cycles apart do not meet in a single read.
    assert run(source.format("x1 * 32"), warm_l2=True).cycles == (together if "z + {}, 0" in copy else apart)


def test_a_load_into_l1_slows_the_loads_from_it():
    source = TENSOR + ".aic\n{}\nload_cbuf_to_cb.f16 0, 0x20000, 0, 64, 1"
    alone, beside = (busy(source.format(it), "MTE1") for it in ("", "copy_gm_to_cbuf 0, x, len_burst=2048"))
    assert (alone, beside) == (257 + 21, round(257 * 1.25 + 21))


def test_a_merge_fetches_each_further_32_records_of_a_list():
    merge = "vmrgsort4.f32 0x10000, 0, 0x1000, 0, 0, len0={0}, len1={0}, valid=3"
    assert busy(merge.format(96), "V") - busy(merge.format(32), "V") == 128 / 2 + 4 * 40


def test_only_the_first_launch_of_a_kernel_fetches_its_code():
    device, kernel = ascemu.Device(CHIP), ascemu.assemble(f"{ADD}\n{ADD}\n.blocks 4")
    cold, warm = device.run(kernel), device.run(kernel)
    assert cold.time_us - warm.time_us == pytest.approx(6 * 3 / 4 + 2 * 0.01) == cold.cold_start_us
    assert [it.to_dict()["launch"] for it in (cold, warm, run(ADD, warm_l2=True))] == ["cold", "warm", "warm"]


def test_blocks_beyond_the_cores_start_as_cores_fall_free():
    source = f'get_block_idx x1\nget_coreid x2\nprintf "%d ", x2\nbne x1, 0, done\n{ADD}\ndone:'
    result = run(source, CHIP.with_figures({"chip.groups": 1}), blocks=4, warm_l2=True)
    assert (result.stdout, [core.start for core in result.cores]) == ("0 1 1 1 ", [0, 0, 4, 8])
    assert result.time_us == pytest.approx((5 + 86) / 1850 + 0.5 + 0.1, abs=1e-4)


def test_the_system_counter_reads_dispatch_and_waits_for_no_pipe():
    source = f'.rept 20\n{ADD}\n.endr\nget_sys_cnt x1\npipe_barrier ALL\nget_sys_cnt x2\nprintf "%d %d", x1, x2'
    assert run(source).stdout == f"0 {(1 + 20 * 64 + 22 + 2) * 50 // 1850}"


def test_the_unit_flag_lets_the_store_overlap_the_mad():
    source = ".workspace c, f32, 128 * 128\n.aic\nmad.f32.f16 0, 0, 0, 128, 128, 128, {0}, 0, 0, 1\n{1}\n"
    source += "copy_matrix_cc_to_gm.f32 c, 0, 0, 128, 128, 256, 128, {0}, 0, 0, 0, 0"
    in_turn = run(source.format(0, "set_flag M, FIX, 0\nwait_flag M, FIX, 0")).cycles
    assert in_turn == round(1 + 40 + 514 + 21 + 8 + 65536 / 112 + 235)
    assert 65536 / 112 + 235 < run(source.format(3, "")).cycles < in_turn - 500


def test_l2_is_close_to_least_recently_used():
    rng, capacity = random.Random(1), 2048
    ours, exact = L2(capacity * 512, 512), OrderedDict()
    ours.cover(ORIGIN + 3 * capacity * 512)
    counts = np.zeros((2, 2))
    for _ in range(6000):
        first, writes = rng.randrange(rng.choice([capacity // 2, 3 * capacity - 8])), rng.random() < 0.3
        old = ours.touch_run(first, 8, writes)
        counts[0] += old.count(0), ours.settle(old)
        for line in range(first, first + 8):
            counts[1, 0] += line not in exact
            exact[line] = exact.pop(line, False) or writes
            if len(exact) > capacity:
                counts[1, 1] += exact.popitem(last=False)[1]
    assert counts[0] == pytest.approx(counts[1], rel=0.03)


@pytest.mark.parametrize("name", [name for name in calibration.cases() if name.startswith(("bank", "vadd_f", "mad"))])
def test_loops_of_one_instruction_match_silicon(name):
    assert all(abs(point.error) < 1 for point in calibration.points(calibration.cases()[name], {}))


@pytest.mark.parametrize(
    ("slower", "quicker"), [("reads_l1_same_order", "reads_l1_staggered"), ("nd2nz_pitch_144", "nd2nz_pitch_145")]
)
def test_variants_rank_as_on_silicon(slower, quicker):
    first, second = (next(calibration.points(calibration.cases()[name], {})) for name in (slower, quicker))
    assert first.measured > second.measured and first.predicted > 1.01 * second.predicted


def test_each_whole_kernel_has_figures_that_were_fitted_without_it():
    folds = tomllib.loads(calibration.HELD_OUT.read_text())
    assert folds.keys() == {case.whole for case in calibration.cases().values()} - {""}
    assert all(figures.keys() == fit.FREE.keys() for figures in folds.values())


def test_calibrate_prints_the_table_and_draws_the_plot(tmp_path):
    from xml.etree import ElementTree

    from ascemu.tools.cli import cli
    from click.testing import CliRunner

    words = ["calibrate", "bank_apart", "--plot", str(tmp_path / "plot.svg"), "--set", "vector.vadd.latency=108"]
    assert "+99.9%" in CliRunner().invoke(cli, words).output  # twice 86 cycles a round, against 86.04
    assert len(ElementTree.parse(tmp_path / "plot.svg").findall("{*}circle")) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "it is empty"),
        ("format = 2", "this release reads format 1"),
        ("[gm]\nhbm_gbs = 1", "did you mean gm.hbm_gbps"),
        ("[gm]\nhbm_gbps = 0", "must be a number from"),
        ("[queue]\nV = 1.5", "must be a whole number"),
    ],
)
def test_a_wrong_chip_file_is_refused(text, cause, tmp_path):
    (tmp_path / "chip.toml").write_text(text)
    with pytest.raises(ascemu.InputError, match=cause):
        load_chip(tmp_path / "chip.toml")
