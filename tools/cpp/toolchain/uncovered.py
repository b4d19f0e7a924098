"""What to say when a compile error is about a part of the vendor's toolkit that is not emulated."""

import re

_HIGH_LEVEL = (
    r"Matmul\w*|matmul\w*|MatmulType|CubeFormat|TCubeTiling|REGIST_MATMUL_OBJ|Conv[23]D\w*|Gemm|Hccl\w*|TSCM"
    r"|CubeResGroup\w*|GroupBarrier|KfcWorkspace"
    r"|(?:Simple|Log|Adjust)?Soft[Mm]ax\w*|(?:Batch|Deep|Group|Layer|Rms)Norm\w*|Normalize|Welford\w+"
    r"|A?(?:[Ss]in|[Cc]os|[Tt]an)h?|SinCos|Erfc?|Log(?:2|10)?|Power|Lgamma|Digamma|Hypot|Fmod|Fma|Frac|Sign"
    r"|Floor|Round|Rint|Trunc|Clamp(?:Max|Min)?|Xor|Bitwise\w+|Logical\w+|Is(?:Finite|Inf|Nan)|Where|CumSum"
    r"|Sigmoid|Silu|Swish|SwiGLU|GeGLU|ReGlu|Gelu|FasterGelu\w*|DropOut\w*|PhiloxRandom|Arange|ArithProgression"
    r"|Sum|Mean|Reduce(?:All|Any|Mean|Prod|XorSum)|Pattern|TopK\w*|Broad[Cc]ast|Pad|UnPad|TransData"
    r"|ConfusionTranspose\w*|SelectWithBytesMask|Ascend\w*[Qq]uant\w*|(?:Anti|De)?[Qq]uantize"
    r"|(?:lib|adv_api|hccl|register|graph)/[\w/]+\.h|tiling/(?!platform)[\w/]+\.h|tiling_api\.h"
)
_OTHER_CHIPS = (
    r"Reg|MicroAPI|Simt|Te|\w*RegTensor|MaskReg|asc_vf_call|__simd_vf__|__simd_callee__|__simt_vf__|vector_\w+_t"
    r"|FixpipeParams(?:Arch3510|C310)|LoadData2DParamsV2|NdDma\w+|MultiCopy\w+|Dn2NzParams|Mutex|MmadMx"
    r"|Subs|Divs|Ands|Ors|Neg|Prelu|Mull|(?:De)?Interleave|Scatter|Truncate|Atomic(?:Add|Cas|Exch|Max|Min)"
    r"|GetVecLen|asc_(?:un)?lock|asc_(?:load|store)align|asc_atomic_\w+"
    r"|NumericLimits|RpSort16|MrgSort4|Proposal(?:Concat|Extract)|VectorPadding|LoadData3DParamsV1"
    r"|(?:simt_api|tensor_api|aicpu_api)/[\w/]+\.h"
)
_LEFT_OUT = r"LoadImageToLocal\w*|SetAippFunctions|Aipp\w+|asc_load_image_to_cbuf\w*|asc_copy_l12l0c\w*"
_REASONS = (
    (_HIGH_LEVEL, "belongs to Ascend C's high-level library or its host tiling, which ascemu does not emulate"),
    (_OTHER_CHIPS, "is for other chips than A2 and A3"),
    (_LEFT_OUT, "needs an instruction that ascemu does not emulate"),
)
_MISSING = (
    r"'(?:AscendC::)?(\w+)' (?:is not a member|was not declared|has not been declared|does not name|in namespace"
    r"|is not a namespace)|^(\S+): No such file"
)
HELP = "docs/ascendc.md lists the calls that are covered"


def reason(message: str) -> str | None:
    """For a message of g++'s about a name or header that it cannot find."""
    match = re.search(_MISSING, message)
    name = match and (match[1] or match[2])
    return next((f"{name} {why}" for names, why in _REASONS if name and re.fullmatch(names, name)), None)
