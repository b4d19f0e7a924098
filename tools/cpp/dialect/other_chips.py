"""The vendor's names that a chip lacks here. Portable code names them where it never runs."""

from fnmatch import fnmatchcase

from ascemu.isa import Architecture

from .edits import Edits
from .includes import is_ours
from .kinds import is_coupled, returns_after
from .tokens import Tokens

_OF_THE_950 = """
    Reg MicroAPI Simt Te *RegTensor MaskReg asc_vf_call __simd_vf__ __simd_callee__ __simt_vf__ vector_*_t
    NdDma* MultiCopy* Mutex MmadMx Subs Divs Ands Ors Neg Prelu Mull Interleave DeInterleave Scatter Truncate
    AtomicAdd AtomicCas AtomicExch AtomicMax AtomicMin
    GetSsbufBaseAddr GetVecLen asc_lock asc_unlock asc_loadalign asc_storealign asc_atomic_* NumericLimits
    SinCos Hypot Fma Rint Clamp Bitwise* Logical* IsFinite IsInf IsNan Where PhiloxRandom
    Quantize* Anti[Qq]uantize* De[Qq]uantize* Ascend*QuantParam Ascend*QuantPolicy AscendDeQuantConfig
    AscendAntiQuantConfig SinConfig CosConfig AtanConfig TanhConfig ErfConfig PowerConfig FmodConfig
    simt_api/*.h tensor_api/*.h aicpu_api/*.h
"""
_OF_OLDER_CHIPS = "RpSort16 MrgSort4 ProposalConcat ProposalExtract VectorPadding"
_LACKING = {
    "a2": {"is for other chips than A2 and A3": _OF_THE_950 + _OF_OLDER_CHIPS},
    "a5": {
        "is a part of the 950's API that ascemu does not emulate": _OF_THE_950,
        "is for other chips than the 950": _OF_OLDER_CHIPS,
    },
}
"""The parameter structs among A2's are declared, in ascendc/other_chips.h."""


def lacking(architecture: str) -> dict[str, str]:
    """By reason, the names that it explains wherever no header defines them, with a shell's wildcards."""
    return _LACKING.get(architecture, {"is for the 950": _OF_THE_950})


def defer_refusals(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """A call like `AscendC::Subs<T>(...)` builds, and is refused when it runs, unless something defines that name."""
    names = {tokens[at + 2] for at in tokens.find("AscendC") if tokens[at + 1] == "::"}
    for reason, patterns in lacking(arch.name).items():
        for name in sorted(name for name in names if any(fnmatchcase(name, it) for it in patterns.split())):
            _defer(tokens, edits, name, reason)


def warn_of_dead_branches(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """On a coupled core `if ASCEND_IS_AIV` never holds, which silently drops the work of a kernel that was for A2."""
    if not is_coupled(arch):
        return
    for at in tokens.find("g_coreType"):
        kind = at + 4 if tokens.reads(at + 2, "AscendC", "::") else at + 2
        is_if = tokens[at - 1] == "(" and tokens[at - 2] in ("if", "constexpr")
        is_test = tokens[at + 1] == "==" and tokens[kind] in ("AIC", "AIV") and tokens[kind + 1] == ")"
        if is_if and is_test and not returns_after(tokens, kind) and not is_ours(tokens, at):
            edits.insert_before(at, f"::AscendC::emu::pass_branch_for(::AscendC::{tokens[kind]}); ")


def _defer(tokens: Tokens, edits: Edits, name: str, reason: str) -> None:
    uses = tokens.find(name)
    if not all(tokens.reads(at - 2, "AscendC", "::") for at in uses):
        return
    for at in uses:
        last = (tokens.angle_partner(at + 1) or at) if tokens[at + 1] == "<" else at
        if tokens[last + 1] == "(":
            first = at - 3 if tokens[at - 3] == "::" else at - 2
            edits.replace(first, last + 1, f'::ascemu::Refused{{"{name} {reason}"}}')
