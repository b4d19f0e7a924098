"""The copies of the coupled cores, the 310B's fixpipe, and what each chip refuses of them."""

import numpy as np
import pytest
from ascemu.isa.layouts import nd_to_nz
from ascemu.tools.bench import Bench, empty, f16, place, s8

import ascemu

MATRIX = np.arange(16 * 64, dtype="f4").reshape(16, 64)
SUMS = place("l0c", nd_to_nz(MATRIX, 16))


@pytest.mark.parametrize("chip", ["310p3", "910a", "310b1"])
def test_ub_and_l1_are_connected(chip):
    source = """
        copy_ubuf_to_cbuf staged, x, 0, 2, 1, 1, 0
        set_flag MTE3, MTE1, 0
        wait_flag MTE3, MTE1, 0
        copy_cbuf_to_ubuf z, staged, 0, 2, 1, 0, 2
    """
    after = Bench(chip).run(source, x=f16(range(48)), staged=empty("l1", "f16", 32), z=f16([-1] * 64))
    assert after["z"].tolist() == [*range(16), *[-1] * 32, *range(32, 48)]


@pytest.mark.parametrize("chip", ["310p3", "910a"])
def test_an_atomic_type_alone_makes_a_store_add(chip):
    source = "set_atomic_f32\ncopy_ubuf_to_gm z, x, 0, 1, 1, 0, 0\nset_atomic_none"
    after = Bench(chip).run(source, x=MATRIX[0, :8], z=place("gm", np.full(8, 10, "f4")))
    assert after["z"].tolist() == list(range(10, 18))


def test_the_310b_takes_the_width_of_a_byte_exact_copy_from_its_suffix():
    source = """
        set_mov_pad_val 0x3C00
        copy_gm_to_ubuf_align.f16 xs, x, 0, 2, 6, 1, 0, 2, 0
        set_flag MTE2, MTE3, 0
        wait_flag MTE2, MTE3, 0
        copy_ubuf_to_gm_align.f16 z, xs, 0, 2, 10, 0, 2
    """
    named = {"x": place("gm", f16(range(10, 18))), "xs": empty("ub", "f16", 32), "z": place("gm", f16([0] * 12))}
    assert Bench("310b1").run(source, **named)["z"].tolist() == [1, 10, 11, 12, 1, 0, 1, 14, 15, 16, 1, 0]


def test_the_310bs_fixpipe_writes_rows_of_several_matrices_to_ub():
    source = (
        "set_loop3_para loop3_para(2, 32, 512)\ncopy_matrix_cc_to_ub.f32 z, c, 0, 32, 16, 32, 16, 0, 0, 0, 0, 0, 1, 0"
    )
    after = Bench("310b1").run(source, c=SUMS, z=empty("ub", "f32", (2, 16, 32)))
    assert (after["z"] == [MATRIX[:, :32], MATRIX[:, 32:]]).all()


@pytest.mark.parametrize(("name", "space"), [("gm", "gm"), ("cbuf", "l1"), ("ub", "ub")])
@pytest.mark.parametrize(
    "rest", ["32, 16, 0, F322F16, 0, 0, 0", "512, 16, 0, 0, F322F16, 0, 0, 0, 0", "512, 16, 0, 0, F322F16" + ", 0" * 9]
)
def test_only_the_vendors_lists_count_the_stride_of_groups_in_elements(name, space, rest):
    source = f"copy_matrix_cc_to_{name}.f16.f32 z, c, 0, 32, 16, {rest}"
    after = Bench("310b1").run(source, c=SUMS, z=place(space, np.zeros((3, 16, 16), "f2")))
    assert (after["z"] == [MATRIX[:, :16], np.zeros((16, 16)), MATRIX[:, 16:32]]).all()


@pytest.mark.parametrize(("name", "space"), [("gm", "gm"), ("cbuf", "l1")])
def test_the_310b_stores_s4(name, space):
    source = f"set_quant_pre 0x3F800000\ncopy_matrix_cc_to_{name}_b4.f32 z, c, 0, 64, 1, 64, 16, 0, 0, 26, 0, 0, 0, 0"
    after = Bench("310b1").run(source, c=SUMS, z=place(space, s8([0] * 32)))
    assert after["z"].tolist() == [0x10, 0x32, 0x54, 0x76, *[0x77] * 28]


@pytest.mark.no_values
@pytest.mark.parametrize(
    ("chip", "source", "reason"),
    [
        ("310p3", "copy_gm_to_cbuf_multi_nd2nz_b16 0, 0", "each strip"),
        ("310p3", "copy_cbuf_to_gm 0, 0", "no path from L1 to GM"),
        ("310p3", "load_cbuf_to_cb_transpose.s8 0, 0", "only 16-bit"),
        ("310p3", "load_gm_to_cbuf_unzip 0, 0", "does not document"),
        ("310p3", "mad.f32 0, 0, 0, 16, 16, 16, 1", "f32.f16"),
        ("310p3", ".output z, u8, 32\ncopy_ubuf_to_gm z, 0, 0, 1, 3, 0, 0, 1", "byte_mode is 1"),
        ("310p3", "set_atomic_s32", "only f32, f16 and s16"),
        ("910a", "set_atomic_f16", "only f32"),
        ("910a", "mad_s4 0, 0, 0, 16, 64, 16, 1", "4-bit"),
        ("910a", "load_cbuf_to_ca.f16 0, 0, 0, 2, 1, 1, 0, 0, inc", "dst_gap is 1"),
        ("910a", "img2colv2_cbuf_to_ca.f16 0, 0", "first form"),
        ("310b1", "set_atomic_max", "only add"),
        ("310b1", "broadcast_ub_to_cc.f32 0, 0, 1, 1", "bias table"),
        ("310b1", "mad_sp 0, 0, 0, 16, 64, 16", "sparse"),
    ],
)
def test_what_a_chip_lacks_is_refused_with_its_reason(chip, source, reason):
    with pytest.raises(ascemu.AssemblyError) as caught:
        ascemu.assemble(source, chip=chip)
    (finding,) = caught.value.diagnostics
    assert reason in " ".join([finding.message, finding.help or "", *finding.notes])
