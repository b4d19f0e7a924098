"""The cube unit of a coupled core, and the paths into and out of it."""

from dataclasses import replace

from .. import cube
from ..dtypes import F16, S8, S16, U8, U16
from ..form import each
from . import conversions, fixpipe, img2col, loads, mad, results
from .offers import UNDOCUMENTED, Offer

_UNZIP = "load_unzip_index_from_gm load_gm_to_cbuf_unzip load_gm_to_cb_unzip"
_A2 = Offer(cube.INSTRUCTIONS).refusing("copy_matrix_cbuf_to_cc", "it has no path from L1 to L0C")

M300 = (
    replace(_A2, packings=cube.PACKINGS | fixpipe.PACKINGS)
    .refusing("copy_matrix_cc_to_ubuf copy_vector_cc_to_ubuf", "its fixpipe writes UB, with copy_matrix_cc_to_ub")
    .refusing(
        "copy_matrix_ubuf_to_cc copy_vector_ubuf_to_cc broadcast_ub_to_cc",
        "it has no path from UB to L0C; a bias goes through the bias table",
    )
    .refusing("img2colv2_cbuf_to_ub", "its img2col writes only L0A and L0B")
    .refusing("load_image_to_cbuf set_fix_clip_relu set_fixp_addr", UNDOCUMENTED)
    .without("*_sp", "the vendor offers no sparse matrices on it")
    .without("set_l1_3d_size", "its img2col does not wrap its addresses")
    .plus(*loads.M300, *fixpipe.INSTRUCTIONS)
)

_OLDER = (
    replace(_A2, constants=conversions.CONSTANTS | img2col.CONSTANTS, packings={"fmatrix": cube.PACKINGS["fmatrix"]})
    .without(
        "copy_matrix_cc_to_* copy_cbuf_to_fbuf set_nd_para set_quant_pre set_lrelu_alpha set_fpc",
        "it has no fixpipe; a product leaves L0C through UB, with copy_matrix_cc_to_ubuf",
    )
    .without("copy_cbuf_to_bt", "it has no bias table; put the bias in L0C, with broadcast_ub_to_cc")
    .without("*_sp", "it has no sparse matrices")
    .without("*_transpose*", "only load_cbuf_to_ca and load_cbuf_to_cb transpose on it, and only 16-bit types")
    .without("load_gm_to_*_s4", "it loads 4-bit data only from L1; load it as s8")
    .without("create_*_matrix_* set_l*_2d set_l0_set_value_*", "it fills only with create_*_matrix, by fractals")
    .without("set_fmatrix_b set_l3d_rpt", "its img2col has one image shape, and no register for repeats")
    .plus(*results.INSTRUCTIONS, *loads.FILLS, *img2col.FIRST_FORM)
)
_LOADS = "load_cbuf_to_c[ab] load_gm_to_c[ab] load_gm_to_cbuf"
_NARROW = each(S8, U8, F16, S16, U16)

M200 = (
    _OLDER.plus(mad.MAD_M200, mad.MAD_S4, *img2col.TILES)
    .taking(_LOADS, _NARROW)
    .refusing(f"load_image_to_cbuf img2colv2_cbuf_to_cb_s4 {_UNZIP}", UNDOCUMENTED)
)
C100 = (
    _OLDER.plus(mad.MAD_C100, *loads.C100)
    .taking(_LOADS, _NARROW)
    .without("img2colv2_* set_l1_3d_size", "it has only the first form of img2col, img2col_cbuf_to_*")
    .without("*_s4", "its cube has no 4-bit type")
    .without("create_cbuf_matrix", "it cannot fill L1; fill UB and copy that")
    .refusing("img2colv2_cbuf_to_ub", "it has only the first form of img2col, img2col_cbuf_to_*")
    .refusing(f"load_image_to_cbuf {_UNZIP}", "the vendor offers no image preprocessor or decompression on it")
)
