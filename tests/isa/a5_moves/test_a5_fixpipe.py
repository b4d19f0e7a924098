import ml_dtypes
import numpy as np
import pytest
from ascemu.tools.bench import empty, place

from tests.isa.a5_moves.matrices import drawn, filled, nz, paired

HALF = 0x3F000000
TARGETS = [("gm", "gm"), ("cbuf", "l1")]


def _l0c(*matrices):
    return place("l0c", np.stack([nz(matrix, 16) for matrix in matrices]))


def _spaced(matrices, rows, columns):
    gaps = [(0, 0), (0, rows - matrices.shape[1]), (0, columns - matrices.shape[2])]
    return np.pad(matrices, gaps, constant_values=111)


@pytest.mark.parametrize(("name", "space"), TARGETS)
@pytest.mark.parametrize("layout", ["nz2nd_en", "nz2dn_en"])
def test_several_matrices_leave_by_rows_or_by_columns(bench, name, space, layout):
    x = drawn(np.float32, 2, 21, 40)
    want = _spaced(x if layout == "nz2nd_en" else x.swapaxes(1, 2), 41, 48).astype(np.float16)
    source = f"""
        set_loop3_para {41 * 48} << 32 | 96 << 16 | 2
        set_channel_para 1 << 48
        copy_matrix_cc_to_{name}.f16.f32 z, x, 0, 40, 21, 48, 32, {layout}=1
    """
    bench.run(source, x=_l0c(*x), z=filled(space, np.float16, *want.shape)).expect("z", want)


def test_columns_may_skip_rows_be_scaled_each_and_be_added_to_gm(bench):
    x, scales = drawn(np.float32, 32, 20), 1 + drawn(np.float32, 20, below=5)
    source = """
        set_loop3_para 1
        set_channel_para 2 << 48
        set_atomic_f32
        copy_matrix_cc_to_gm.f32 z, x, 0, 20, 16, 16, 32, quant_pre=VQF322F32_PRE, nz2dn_en=1
        set_atomic_none
    """
    words = place("fb", scales.view(np.uint32).astype(np.uint64))
    after = bench.run(source, x=_l0c(x), words=words, z=filled("gm", np.float32, 20, 16))
    after.expect("z", (x * scales)[::2].T + 111)


@pytest.mark.parametrize(("name", "space"), TARGETS)
@pytest.mark.parametrize(
    ("types", "dtype", "group", "split"),
    [("f32", np.float32, 16, 0), ("f32", np.float32, 8, 1), ("f16.f32", np.float16, 16, 0), ("s8.f32", np.int8, 32, 0)],
)
def test_the_stride_between_groups_of_columns_counts_elements(bench, name, space, types, dtype, group, split):
    x = drawn(np.float32, 16, 64)
    want = _spaced(nz(x, group), 20, group).astype(dtype)
    source = f"""
        set_quant_pre 0x3F800000 | 1 << 46
        copy_matrix_cc_to_{name}.{types} z, x, 0, 64, 16, {20 * group}, 16, channel_split={split}
    """
    bench.run(source, x=_l0c(x), z=filled(space, dtype, *want.shape)).expect("z", want)


@pytest.mark.parametrize(("name", "space"), TARGETS)
def test_s4_leaves_in_groups_of_64(bench, name, space):
    x = 2 * drawn(np.int32, 16, 64, below=8)
    source = f"set_quant_pre {HALF}\ncopy_matrix_cc_to_{name}_s4.s32 z, x, 0, 64, 16"
    bench.run(source, x=_l0c(x), z=empty(space, "u8", 512)).expect("z", paired((x // 2).astype(np.uint8)))


def _converted(bench, types, values, operands="", before="", is_saturating=False):
    """The first row of a store in the scalar mode, with a scale of one half and the bits of A2's shift set."""
    x = np.resize(np.array(values, np.int32 if types.endswith("s32") else np.float32), (16, 16))
    source = f"""
        get_ctrl x1
        set_ctrl {"x1 & ~(1 << 48)" if is_saturating else "x1 | 1 << 48"}
        set_quant_pre {HALF} | 0b11111 << 32
        set_loop3_para 1
        {before}
        copy_matrix_cc_to_gm.{types} z, x, 0, 16, 1, nz2nd_en=1{operands}
        set_ctrl x1
    """
    return bench.run(source, x=_l0c(x), z=empty("gm", types.split(".")[0], 16))["z"][: len(values)]


@pytest.mark.parametrize(
    ("types", "mode", "dtype"),
    [
        ("f32", "QF322F32_PRE", np.float32),
        ("f16.f32", "QF322F16_PRE", np.float16),
        ("bf16.f32", "QF322BF16_PRE", ml_dtypes.bfloat16),
        ("bf16.s32", "QS322BF16_PRE", ml_dtypes.bfloat16),
        ("f16.s32", "DEQF16", np.float16),
        ("e4m3.f32", "QF322FP8_PRE", ml_dtypes.float8_e4m3fn),
    ],
)
def test_floats_are_scaled_and_rounded_to_nearest_even(bench, types, mode, dtype):
    values = [0, 3, -17, 19, 257, 259, -515, 801]
    got = _converted(bench, types, values, f", quant_pre={mode}")
    assert got.tobytes() == (np.array(values, np.float32) / 2).astype(dtype).tobytes()


def test_hif8_breaks_ties_away_from_zero(bench):
    assert _converted(bench, "hif8.f32", [2, 2.125, -2.125, 8, 0]).tolist() == [0x08, 0x09, 0x89, 0x20, 0]


@pytest.mark.parametrize(
    ("is_saturating", "before", "want"),
    [
        (False, "", [0x7F, 0x7F]),
        (True, "", [0x7E, 0]),
        (True, "get_ctrl x2\nset_ctrl x2 & ~(1 << 60)", [0x7F, 0x7F]),
        (True, "get_ctrl x2\nset_ctrl x2 | 1 << 50", [0x7E, 0x7F]),
    ],
)
def test_e4m3_overflows_as_the_control_register_says(bench, is_saturating, before, want):
    assert _converted(bench, "e4m3.f32", [2000, np.nan], "", before, is_saturating).view(np.uint8).tolist() == want


def test_leaky_relu_takes_its_factor_from_a_word(bench):
    assert _converted(bench, "f32", [8, -8], ", relu_pre=2", "set_relu_alpha 0x3E800000 | 1 << 50").tolist() == [8, -2]


def test_the_packed_form_has_a_sixth_bit_of_the_mode_and_one_for_columns(bench):
    x = drawn(np.float32, 16, 32)
    source = f"""
        set_quant_pre {HALF}
        set_loop3_para 1
        set_channel_para 1 << 48
        copy_matrix_cc_to_gm.bf16.f32 z, x, 32 << 4 | 16 << 16 | 16 << 32, 16 | 1 << 29 | 2 << 34 | 1 << 62
    """
    bench.run(source, x=_l0c(x), z=empty("gm", "bf16", (32, 16))).expect("z", (x.T / 2).astype(ml_dtypes.bfloat16))


def test_the_registers_of_a_store_must_be_set(bench):
    line = "copy_matrix_cc_to_cbuf.f32 0, 0, 0, 16, 16, nz2dn_en=1"
    assert bench.run(line, core="aic").codes == ["suspicious-operand"]
    bench.run(f"set_loop3_para 1\n{line}", core="aic", expect="operand-range")
