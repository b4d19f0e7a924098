"""The 950's copies, and its cube with the paths into and out of it."""

from dataclasses import replace

from .. import copy, cube
from ..architecture import refusing
from ..copy.overloads import overload
from ..form import Instruction
from ..machine import Space
from . import between, bursts, img2col, into_l1, loads, mad, nddma, quantize, stores, tables


def _with_overloads(it: Instruction) -> Instruction:
    if it.mnemonic != "copy_ubuf_to_ubuf":
        return it
    return replace(it, forms=(*it.forms, overload(it.forms[0], "dst src n_burst len_burst src_gap dst_gap")))


_L0_FILLS = [it.mnemonic for it in cube.fills.INSTRUCTIONS if it.forms[0].operands[0].space in (Space.L0A, Space.L0B)]
REFUSALS = {
    **refusing(
        "load_gm_to_ca load_gm_to_ca_s4 load_gm_to_cb load_gm_to_cb_s4", "the 950 loads L0A and L0B only from L1"
    ),
    **refusing("load_gm_to_cbuf load_gm_to_cbuf_s4", "the 950 has load_gm_to_cbuf_2dv2 in its place"),
    **refusing("copy_cbuf_to_gm", "the 950 has no path from L1 to GM; go through UB, with copy_cbuf_to_ubuf"),
    **dict.fromkeys(_L0_FILLS, "the 950 cannot fill L0A or L0B; fill L1 and load from there"),
    **refusing("load_cbuf_to_ca_transpose", "on the 950, load_cbuf_to_ca transposes every type"),
    **refusing("mad_s4 img2colv2_cbuf_to_ca_s4", "the 950's cube does not multiply s4"),
    **refusing("mad_sp load_cbuf_to_cb_sp", "the 950's cube has no sparse product"),
    **refusing("set_nd_para", "the 950 has set_loop3_para in its place"),
    **refusing("set_l1_3d_size", "the 950's img2col does not wrap its addresses"),
    **refusing("copy_matrix_cc_to_gm_b4 copy_matrix_cc_to_cbuf_b4", "on the 950 its name ends in _s4"),
    **{it.mnemonic: "the 950 has copy_gm_to_cbuf_multi_nd2nz in its place" for it in copy.nd2nz.INSTRUCTIONS},
    **{
        it.mnemonic: f"the 950 has {it.mnemonic.rpartition('_')[0]}_v2 in its place"
        for it in copy.padded.INSTRUCTIONS
        if it.mnemonic.startswith("copy")
    },
    **refusing("load_image_to_cbuf", "the 950 has no image preprocessor"),
    **refusing(
        "set_quant_post set_pcie_rd_ctrl broadcast_ub_to_cc copy_matrix_cbuf_to_cc",
        "the vendor does not document it well enough for it to be emulated",
    ),
}
COPIES = (
    *(it for family in (bursts, nddma, into_l1, between) for it in family.INSTRUCTIONS),
    *(_with_overloads(it) for it in copy.blocks.INSTRUCTIONS if it.mnemonic not in REFUSALS),
    *(it for it in copy.atomics.INSTRUCTIONS if it.mnemonic not in REFUSALS),
)
CUBE = tuple(
    it
    for family in (loads, cube.fills, tables, img2col, mad, stores)
    for it in family.INSTRUCTIONS
    if it.mnemonic not in REFUSALS
)
CONSTANTS = quantize.CONSTANTS
PACKINGS = bursts.PACKINGS | nddma.PACKINGS | into_l1.PACKINGS | img2col.PACKINGS | stores.PACKINGS
CUBE_SPACES = (Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB, Space.FB_RELU, Space.L0A_MX, Space.L0B_MX)
