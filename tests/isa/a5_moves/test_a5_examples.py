import pytest

from ascemu.isa import AssemblyError, load_chip

FAMILIES = load_chip("950pr").arch.families


@pytest.mark.parametrize("instruction", [*FAMILIES["copy"], *FAMILIES["cube"]], ids=repr)
def test_each_example_runs_clean(bench, instruction):
    assert bench.run(instruction.example, core=instruction.cores[-1]).codes == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("load_gm_to_ca.f16 0, 0", "only from L1"),
        ("copy_cbuf_to_gm 0, 0, len_burst=1", "no path from L1 to GM"),
        ("create_ca_matrix.f16 0, 1, 0", "cannot fill"),
        ("mad_s4 0, 0, 0, 16, 64, 16", "s4"),
        ("set_nd_para 1", "set_loop3_para"),
        ("copy_gm_to_ubuf_align_b16 0, 0, len_burst=2", "copy_gm_to_ubuf_align_v2"),
        ("copy_matrix_cc_to_cbuf.f32 0, 0, 0, 16, 16, eltwise_op=1", "not emulated"),
        ("copy_matrix_cc_to_cbuf.hif8.f32 0, 0, 0, 16, 16, quant_pre=QF322HIF8_PRE_HYBRID", "not emulated"),
        ("copy_matrix_cc_to_cbuf.f16.f32 0, 0, 0, 16, 16, quant_pre=DEQF16", "QF322F16_PRE"),
        ("copy_matrix_cc_to_ub.f16.f32 0, 0, 0, 32, 16, dual_dst_ctl=1", "both vector cores"),
        ("copy_matrix_cc_to_ub.f32 0, 0, 0, 48, 16, dual_dst_ctl=2", "multiple of 32"),
        ("load_cbuf_to_ca.s8 0, 0, m_step=3, k_step=1, transpose=1", "multiple of 2"),
        ("mad.f32.e4m3.hif8 0, 0, 0, 16, 32, 16", "does not take"),
    ],
)
def test_what_is_gone_or_not_emulated_is_refused(bench, line, reason):
    with pytest.raises(AssemblyError) as refused:
        bench.run(line, core="aic")
    assert any(reason in f"{found.message} {found.help} {found.notes}" for found in refused.value.diagnostics)
