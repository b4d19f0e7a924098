"""Facts about the vector unit that surprise, each with literal values."""

import numpy as np
import pytest
from ascemu.tools.bench import f16, f32, from_bits, s8, s16, s32, u16, u32

import ascemu
from ascemu.isa import FAMILIES

INF, NAN = np.inf, np.nan
SATURATING = "set_ctrl 0\n"


@pytest.mark.parametrize("instruction", FAMILIES["vector"], ids=str)
@pytest.mark.no_values
def test_the_example_runs_clean(bench, instruction):
    assert bench.run(instruction.example).codes == []


def test_set_vector_mask_takes_the_high_word_first(bench):
    after = bench.run("set_vector_mask 0b10, 0b01\nvector_dup.s16 z, 5", z=s16([0] * 128))
    assert np.flatnonzero(after["z"]).tolist() == [0, 65]


def test_set_vector_mask_dup_sets_both_words(bench):
    after = bench.run("set_vector_mask_dup 1 << 63\nvector_dup.s16 z, 5", z=s16([0] * 128))
    assert np.flatnonzero(after["z"]).tolist() == [63, 127]


def test_counter_mode_passes_255_repeats_and_leaves_the_mask(bench):
    source = """
        set_mask_count
        set_vector_mask -1, 1 << 32 | 20003
        vector_dup.s32 z, 1, 0
        set_mask_norm
        vector_dup.s32 y, 1
    """
    after = bench.run(source, z=s32([0] * 20032), y=s32([0] * 64))
    assert after["z"].tolist() == [1] * 20003 + [0] * 29
    assert np.flatnonzero(after["y"]).tolist() == [0, 1, 5, 9, 10, 11, 14, 32]  # 20003 is 0x4e23


@pytest.mark.parametrize("core", ["aiv", "aic"])
def test_the_control_register(bench, core):
    source = """
        get_ctrl x1
        set_mask_count
        get_ctrl x2
        set_ctrl -1
        set_mask_norm
        get_ctrl x3
        set_ctrl x1
    """
    assert bench.run(source, core=core).registers[1:4] == [1 << 48, 1 << 48 | 1 << 56, ~(1 << 56)]


def test_integers_wrap_or_saturate(bench):
    x = s16(32767, -32768)
    after = bench.run("vadd.s16 y, x, x\nset_ctrl 1 << 53\nvmul.s16 z, x, x", x=x, y=x, z=x)
    assert (after["y"].tolist(), after["z"].tolist()) == ([-2, 0], [32767, 32767])


def test_saturation_is_of_results_and_not_of_inputs(bench):
    x, y = f16(INF, 1, 60000, -INF), f16(-INF, NAN, 60000, -INF)
    after = bench.run(SATURATING + "vadd.f16 s, x, y\nvmax.f16 m, x, y\nvcopy.f16 c, y", x=x, y=y, s=x, m=x, c=x)
    after.expect("s", [0, 0, 65504, -65504])
    after.expect("m", [65504, 0, 60000, -65504])
    after.expect("c", y)


def test_arithmetic_makes_one_nan_and_moves_keep_theirs(bench):
    x = from_bits("f32", 0xFFC00001, 0x7F800001)
    after = bench.run("vadds.f32 y, x, 1\nvcopy.f32 z, x", x=x, y=x, z=x)
    assert after["y"].view(np.uint32).tolist() == [0x7FFFFFFF] * 2
    assert after["z"].view(np.uint32).tolist() == [0xFFC00001, 0x7F800001]


def test_a_scalar_may_differ_between_cores(bench):
    after = bench.run("get_block_idx x1\nvector_dup.s32 y, x1\npipe_barrier V\nvadds.s32 z, y, x1 + 10",
                      y=s32(0), z=s32(0), blocks=3)  # fmt: skip
    assert [after.on(core)["z"][0] for core in range(3)] == [10, 12, 14]


def test_shifts(bench):
    x = u16(0xAAAA, 0x7FFF)
    after = bench.run("vshl.s16 y, x, 1\nvshr.s16 z, x, 16, round=1\nvshr.u16 w, x, 1, round=1", x=x, y=x, z=x, w=x)
    assert [after[name].tolist() for name in "yzw"] == [[0x5554, 0xFFFE], [0, 0], [0x5555, 0x3FFF]]


def test_multiply_add_rounds_twice(bench):
    x = f16(1 + 2**-10)
    bench.run("vmla.f16 z, x, x", x=x, z=f16(-1 - 2**-9)).expect("z", [0])  # fused, it would be 2^-20


def test_sums_saturate_at_each_node(bench):
    x = f16([60000, 60000, -30000, 100])
    bench.run(SATURATING + "set_vector_mask 0, 15\nvcadd.f16 z, x", x=x, z=f16(0)).expect("z", [35584])


def test_a_disabled_lane_is_not_a_zero(bench):
    bench.run("set_vector_mask 0, 0b101\nvcadd.f32 z, x", x=f32(-0.0, 1, -0.0), z=f32(7)).expect("z", [-0.0])


def test_acc_val_starts_afresh_and_mode_0_leaves_it(bench):
    source = "vcadd.f32 z, x, mode=1\nvcadd.f32 z, y, mode=1\nvcadd.f32 z, x\nget_acc_val x1"
    after = bench.run(source, x=f32(1, 2), y=f32(-2), z=f32(0))
    assert (after.registers[1], after["z"][0]) == (0xC0000000, 3)


def test_max_min_cnt_survives_a_reduction_in_place(bench):
    after = bench.run("vcmax.f32 x, x, 2, order=ONLY_VALUE\nget_max_min_cnt x1", x=f32([1] * 70 + [2] + [1] * 57))
    assert (after.registers[1], after["x"][:2].tolist()) == (70 << 32 | 0x40000000, [1, 2])


def test_the_s16_sum_of_a_fused_conversion_does_not_wrap(bench):
    bench.run("vaddreluconv_s162s8 z, x, x", x=s16(30000, -30000, 3), z=s8(9, 9, 9)).expect("z", [127, 0, 6])


def test_vtranspose_in_place(bench):
    x = u16(range(256)).reshape(16, 16)
    assert np.array_equal(bench.run("set_vector_mask 0, 0\nvtranspose.u16 x, x", x=x)["x"], x.T)


def test_vld_va_reg_loads_block_numbers(bench):
    source = """
        vld_va_reg VA4, rows, L128
        vld_va_reg VA5, rows, H128
        vld_va_reg VA6, rows + 32, L128
        vld_va_reg VA7, rows + 32, H128
        scatter_vnchwconv_b16 VA4, VA6, 1, 0, 0
    """
    x = u16(range(256)).reshape(16, 16)
    after = bench.run(source, x=x, z=0 * x, rows=u16([*range(31, 15, -1), *range(16)]))
    assert np.array_equal(after["z"], x.T[::-1])


def test_cmpmask_moves_at_multiples_of_16(bench):
    after = bench.run("set_cmpmask x + 16\nget_cmpmask z + 16", x=u32(range(8)), z=u32([9] * 12))
    assert after["z"].tolist() == [9, 9, 9, 9, 4, 5, 6, 7, 9, 9, 9, 9]


def test_longer_spellings(bench):
    source = "vcmpv_lt.u8.f16 z, x, y\nvgather.u16.u32 w, k, y, 8, 1\nvmaxs.f16 v, x, 2, 1, 1, 1, 8, 8, 0, 0"
    after = bench.run(source, x=f16(1, 5), y=f16(2, 4), k=u32([2] * 128), z=u16(0), w=f16(0), v=f16(0, 0))
    assert [after[name].tolist() for name in "zwv"] == [[1], [4], [2, 5]]


@pytest.mark.parametrize(
    "source",
    ["vadd.bf16 0, 0, 0", "vand.u32 0, 0, 0", "vcmpv_lt.s32 0, 0, 0", "vconv_f162bf16 0, 0", "vshl.s16 0, 0, 17",
     "vadd.f16 0, 0, 0, 256", "vabs.f16 0, 0, 1, 1, 1, 4096", "vconv_deq 0, 0, 1, 1, 1, 256",
     "vmrgsort4.f32 0, 0, 0, 0, 0, valid=5"],
)  # fmt: skip
def test_what_the_chip_lacks_is_refused(source):
    with pytest.raises(ascemu.AssemblyError):
        ascemu.assemble(source)


def test_a_negative_nan_sorts_last_and_a_positive_one_first(bench):
    scores = np.arange(32, dtype=np.float32)
    scores.view(np.uint32)[:4] = 0xFFC00000, 0xFF800000, 0x7F800000, 0x7FC00000  # -nan, -inf, inf, nan
    arrays = {"z": np.zeros(64, np.uint32), "x": scores, "i": np.arange(32, dtype=np.uint32)}
    after = bench.run("vbitsort.f32 z, x, i, 1", **arrays)
    assert after["z"][1::2].tolist() == [3, 2, *range(31, 3, -1), 1, 0]
