"""The cube unit of a coupled core, and the paths into and out of it."""

from .. import cube
from .offers import Offer

M300 = Offer(cube.INSTRUCTIONS, packings=cube.PACKINGS)
M200 = (
    M300.without(
        "copy_matrix_cc_to_* copy_cbuf_to_bt copy_cbuf_to_fbuf set_nd_para set_quant_pre set_lrelu_alpha set_fpc",
        "it has no fixpipe; a product leaves L0C through UB",
    )
    .without("*_bf16", "it has no bf16")
    .without("*_sp", "it has no sparse matrices")
)
C100 = M200
