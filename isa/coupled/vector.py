"""The vector unit of a coupled core.

What each chip has follows the vendor's platform files (`Ascend310P3.ini` and its like) and asc-devkit's API pages.
"""

from dataclasses import replace

from .. import vector
from ..dtypes import F16, F32, S32
from ..form import each
from ..vector.forms import FLOATS
from . import older_forms, proposals, rearranging, tensor_calls
from .offers import UNDOCUMENTED, Offer
from .older_forms import A2_VECTOR

_A2 = Offer(vector.INSTRUCTIONS)
_NO_TOTAL = "it keeps no total of the repeats' sums; reduce those sums again"
_OF_THE_310P = "vpadding v4dtrans vbi vcbd_s322s16 vconv_deqs162b8 vconv_vdeqs162b8"

_OLDEST_CONVERSIONS = {
    f"vconv_{pair}{letter.strip('-')}"
    for pair, letters in {
        "f322f16": "-o", "f322s32": "rafcz", "f162f32": "-", "f162s32": "rafcz", "f162s8": "-afcz", "f162u8": "-afcz",
        "s82f16": "-", "u82f16": "-", "s322f32": "-",
    }.items()
    for letter in letters
}  # fmt: skip
_LATER_CONVERSIONS = " ".join(
    name for name in A2_VECTOR if name.startswith("vconv_") and "deq" not in name and name not in _OLDEST_CONVERSIONS
)

_OLDER = (
    _A2.without(_LATER_CONVERSIONS, "it lacks this conversion, or this rounding of it")
    .refusing(" ".join(name for name in A2_VECTOR if "bf16" in name), "it has no bf16")
    .without("vshl vshr", "it has no vector shifts")
    .without("vcopy", "it has no masked copy; use copy_ubuf_to_ubuf, or add 0")
    .without("vbrcb", "it has no instruction that spreads elements over blocks")
    .without("vgatherb", "it has no gather of blocks")
    .without("get_acc_val", _NO_TOTAL)
    .refusing("viou vaadd vrpac vmergech rpn_cor rpn_cor_diag", UNDOCUMENTED)
    .taking("vcmp_* vcmpv_* vcmpvs_*", FLOATS)
    .plus(*proposals.INSTRUCTIONS)
)

M200 = (
    _OLDER.without("vreducev2", "it has the older vreduce")
    .without("vconv_*deqs162b8?", "it has vconv_deqs162b8 and vconv_vdeqs162b8, whose last operand names the half")
    .refusing("vconv_s322s16", "it calls this vcbd_s322s16")
    .refusing("vaddreluconv_vdeqs162b8 vsubreluconv_vdeqs162b8", UNDOCUMENTED)
    .plus(*older_forms.M200, *rearranging.M200)
)

C100 = (
    _OLDER.without("set_mask_count", "it has no counter mode; use whole repeats, and a mask for the rest")
    .without("vmaxs vmins vcmpvs_*", "it compares only two vectors; fill one with vector_dup")
    .without("vlrelu vaddrelu vsubrelu v*reluconv_*", "it lacks this fused instruction; use the separate ones")
    .without("vconv_*deqs162b8?", "it does not quantise s16")
    .without("vreduce vreducev2 get_rsvd_cnt", "it cannot compact the lanes of a vector")
    .without("vgather", "it has no gathers or scatters")
    .without("get_cmpmask get_max_min_cnt get_vms4_sr", "no source of the vendor's reads this register on it")
    .without("scatter_vnchwconv_b32", "it transposes only elements of 8 and 16 bits")
    .without("vld_va_reg", "it fills the VA registers only with set_va_reg_sb")
    .refusing("vscatter", "it has no gathers or scatters")
    .refusing(_OF_THE_310P, "it came with the 310P")
    .plus(*older_forms.C100, replace(A2_VECTOR["set_mask_norm"], example="set_mask_norm"))
    .taking("vadd vsub vmul vmax vmin", each(F16, F32, S32))
    .taking("vadds vmuls", FLOATS)
    .taking("vrelu vcmax vcmin vcgadd vcgmax vcgmin vcpadd vconcat vextract vbitsort vmrgsort4", each(F16))
)

_NO_CALL = "none of its tensor calls does this"
M300 = (
    Offer(vector.INSTRUCTIONS, packings=vector.PACKINGS)
    .without("vconv_*s4* vconv_f322bf16o vconv_f322s16 v*reluconv_s162s8", _NO_CALL)
    .without("vconv_*deq* set_deqscale*", "its conversions take no scale")
    .without("vcmp_* get_cmpmask", "its comparisons write to UB only; use vcmpv")
    .without("vreduce", "vreducev2 stands for its GatherMask")
    .without("get_acc_val", _NO_TOTAL)
    .without("get_max_min_cnt", "it keeps no best value of all repeats; reduce the repeats' results again")
    .refusing(
        "vconcat vextract viou vaadd vrpac vmergech", "it sorts records of 8 bytes, as A2 does, and not proposals"
    )
    .refusing(f"{_OF_THE_310P} vadddeqrelu vaddreluconv_vdeqs162b8 vsubreluconv_vdeqs162b8", _NO_CALL)
    .refusing(
        "vld vlds vst vsts", "its vector registers are not emulated; A2's instructions stand for its tensor calls"
    )
    .taking("vaddrelu vsubrelu", FLOATS)
    .plus(*tensor_calls.INSTRUCTIONS)
)
