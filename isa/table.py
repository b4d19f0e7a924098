"""Every instruction by its mnemonic."""

from . import copy, cube, scalar, sync, vector
from .form import Instruction

FAMILIES: dict[str, tuple[Instruction, ...]] = {
    "scalar": scalar.INSTRUCTIONS,
    "sync": sync.INSTRUCTIONS,
    "vector": vector.INSTRUCTIONS,
    "copy": copy.INSTRUCTIONS,
    "cube": cube.INSTRUCTIONS,
}
INSTRUCTIONS = {instruction.mnemonic: instruction for family in FAMILIES.values() for instruction in family}


def _all(names: str, reason: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), reason)


ELSEWHERE = {
    **_all(
        "copy_ubuf_to_cbuf copy_cbuf_to_ubuf copy_matrix_cc_to_ubuf copy_matrix_ubuf_to_cc broadcast_ub_to_cc "
        "img2colv2_cbuf_to_ub",
        "it belongs to another chip generation: on A2/A3 the cube and vector cores share no on-chip memory, "
        "so data passes between them through global memory",
    ),
    **_all(
        "vscatter vpadding vconcat vextract viou vrpac vmergech",
        "it belongs to the older chip generation (310, 910, 310P), and A2/A3 does not offer it",
    ),
    **_all(
        "vld vlds vst vsts plds psts pset_b8 pset_b16 pset_b32 get_buf rls_buf set_intra_block wait_intra_block "
        "copy_gm_to_ubuf_align_v2 copy_ubuf_to_gm_align_v2 mad_mx",
        "it belongs to a later chip generation (950), and A2/A3 does not have it",
    ),
    **_all(
        "copy_matrix_cbuf_to_cc load_image_to_cbuf vadddeqrelu vaddreluconv_vdeqs162b8 vsubreluconv_vdeqs162b8",
        "the vendor does not document it well enough for it to be emulated",
    ),
}
"""Intrinsics that are refused, each with the reason."""


def lookup(mnemonic: str) -> Instruction:
    return INSTRUCTIONS[mnemonic]
