"""The vendor's names that only other chips have. Portable code names them where it never runs here."""

from fnmatch import fnmatchcase

from .edits import Edits
from .tokens import Tokens

REASON = "is for other chips than A2 and A3"
NAMES = """
    Reg MicroAPI Simt Te *RegTensor MaskReg asc_vf_call __simd_vf__ __simd_callee__ __simt_vf__ vector_*_t
    NdDma* MultiCopy* Mutex MmadMx Subs Divs Ands Ors Neg Prelu Mull Interleave DeInterleave Scatter Truncate
    AtomicAdd AtomicCas AtomicExch AtomicMax AtomicMin
    GetVecLen asc_lock asc_unlock asc_loadalign asc_storealign asc_atomic_*
    NumericLimits RpSort16 MrgSort4 ProposalConcat ProposalExtract VectorPadding
    SinCos Hypot Fma Rint Clamp Bitwise* Logical* IsFinite IsInf IsNan Where PhiloxRandom
    Quantize* Anti[Qq]uantize* De[Qq]uantize* Ascend*QuantParam Ascend*QuantPolicy AscendDeQuantConfig
    AscendAntiQuantConfig SinConfig CosConfig AtanConfig TanhConfig ErfConfig PowerConfig FmodConfig
    simt_api/*.h tensor_api/*.h aicpu_api/*.h
"""
"""With a shell's wildcards. The parameter structs among such names are declared, in ascendc/other_chips.h."""


def defer_refusals(tokens: Tokens, edits: Edits) -> None:
    """A call like `AscendC::Subs<T>(...)` builds, and is refused when it runs, unless the user defines that name."""
    names = {tokens[at + 2] for at in tokens.find("AscendC") if tokens[at + 1] == "::"}
    for name in sorted(name for name in names if any(fnmatchcase(name, pattern) for pattern in NAMES.split())):
        uses = tokens.find(name)
        if not all(tokens.reads(at - 2, "AscendC", "::") for at in uses):
            continue
        for at in uses:
            last = (tokens.angle_partner(at + 1) or at) if tokens[at + 1] == "<" else at
            if tokens[last + 1] == "(":
                first = at - 3 if tokens[at - 3] == "::" else at - 2
                edits.replace(first, last + 1, f'::ascemu::Refused{{"{name} {REASON}"}}')
