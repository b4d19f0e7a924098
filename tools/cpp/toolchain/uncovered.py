"""What to say when a compile error is about a part of the vendor's toolkit that is not emulated."""

import re
from fnmatch import fnmatchcase

_NAMES = {
    "belongs to Ascend C's high-level library or its host tiling, which ascemu does not emulate": """
        Matmul* matmul* CubeFormat TCubeTiling REGIST_MATMUL_OBJ Conv2D* Conv3D* Gemm Hccl* TSCM
        CubeResGroup* GroupBarrier KfcWorkspace
        Soft[Mm]ax* SimpleSoft[Mm]ax* LogSoft[Mm]ax* AdjustSoft[Mm]ax*
        BatchNorm* DeepNorm* GroupNorm* LayerNorm* RmsNorm* Normalize Welford*
        Sin Cos Tan Sinh Cosh Tanh Asin Acos Atan Asinh Acosh Atanh SinCos
        Erf Erfc Log Log2 Log10 Power Lgamma Digamma Hypot Fmod Fma Frac Sign
        Floor Round Rint Trunc Clamp ClampMax ClampMin Xor Bitwise* Logical* IsFinite IsInf IsNan Where CumSum
        Sigmoid Silu Swish SwiGLU GeGLU ReGlu Gelu FasterGelu* DropOut* PhiloxRandom Arange ArithProgression
        Sum Mean ReduceAll ReduceAny ReduceMean ReduceProd ReduceXorSum Pattern TopK* Broad[Cc]ast Pad UnPad TransData
        ConfusionTranspose* SelectWithBytesMask Ascend*[Qq]uant* Quantize Anti[Qq]uantize De[Qq]uantize
        lib/*.h adv_api/*.h hccl/*.h register/*.h graph/*.h tiling/*.h tiling_api.h
    """,
    "is for other chips than A2 and A3": """
        Reg MicroAPI Simt Te *RegTensor MaskReg asc_vf_call __simd_vf__ __simd_callee__ __simt_vf__ vector_*_t
        FixpipeParamsArch3510 FixpipeParamsC310 LoadData2DParamsV2 NdDma* MultiCopy* Dn2NzParams Mutex MmadMx
        Subs Divs Ands Ors Neg Prelu Mull Interleave DeInterleave Scatter Truncate
        AtomicAdd AtomicCas AtomicExch AtomicMax AtomicMin
        GetVecLen asc_lock asc_unlock asc_loadalign asc_storealign asc_atomic_*
        NumericLimits RpSort16 MrgSort4 ProposalConcat ProposalExtract VectorPadding LoadData3DParamsV1
        simt_api/*.h tensor_api/*.h aicpu_api/*.h
    """,
    "needs an instruction that ascemu does not emulate": """
        LoadImageToLocal* SetAippFunctions Aipp* asc_load_image_to_cbuf* asc_copy_l12l0c*
    """,
}
"""By reason, the names and headers that it explains, with a shell's wildcards."""
_COVERED = "tiling/platform"
"""A header that is missing from here is only misspelt."""
_MISSING = (
    r"'(?:AscendC::)?(\w+)' (?:is not a member|was not declared|has not been declared|does not name|in namespace"
    r"|is not a namespace)|^(\S+): No such file"
)
HELP = "docs/ascendc.md lists the calls that are covered"


def reason(message: str) -> str | None:
    """For a message of g++'s about a name or header that it cannot find."""
    match = re.search(_MISSING, message)
    if not match or (name := match[1] or match[2]).startswith(_COVERED):
        return None
    for why, patterns in _NAMES.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split() if pattern.endswith(".h") == bool(match[2])):
            return f"{name} {why}"
    return None
