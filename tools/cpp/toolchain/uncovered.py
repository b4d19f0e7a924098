"""What to say when a compile error is about a part of the vendor's toolkit that is not emulated."""

import re
from fnmatch import fnmatchcase

from ..dialect import other_chips
from ..sources import INCLUDE

_NAMES = {
    "belongs to the graph engine, which ascemu does not emulate": """
        graph/custom_op.h graph/graph.h graph/operator_reg.h graph/operator_factory.h ge/*.h ge_api*.h
    """,
    "belongs to graph capture, which ascemu does not emulate": "aclmdlRI* ACL_MODEL_RI_*",
    "belongs to run-time compilation, which ascemu does not emulate": "aclrtc* acl/acl_rt_compile.h",
    "belongs to Ascend C's high-level library or its host tiling, which ascemu does not emulate": """
        Split[MN]MatmulPolicy Conv2D* Conv3D* Gemm Hccl*
        CubeResGroup* KfcWorkspace
        lib/*.h adv_api/*.h hccl/*.h register/*.h graph/*.h tiling/*.h tiling_api.h
    """,
    "needs an instruction that ascemu does not emulate": """
        LoadImageToLocal* SetAippFunctions Aipp* asc_load_image_to_cbuf* asc_copy_l12l0c*
    """,
    "reads a register that ascemu does not emulate": """
        asc_get_status asc_get_overflow_status asc_get_phy_stack_base asc_get_smmu_tag_version asc_get_sys_virtual_base
        get_para_base GetParaBase
    """,
    "is a part of the vendor's runtime that ascemu does not emulate": """
        aclrt[A-Z]* aclmdl* aclop* aclprof* acldvpp* acltdt* aclblas* rt[A-Z]*[a-z]
        acl/acl_mdl.h acl/acl_op*.h acl/acl_prof.h acl/acl_tdt*.h acl/ops/*.h
    """,
}
"""By reason, the names and headers that it explains, with a shell's wildcards."""
_COVERED = "tiling/platform"
"""A header that is missing from here is only misspelt."""
_RUNTIME_HEADERS = ("acl/acl.h", "runtime/rt.h")
"""A name that is declared there, or in an architecture's own headers, only lacks its #include or its namespace."""
_MISSING = (
    r"'(?:AscendC::)?(\w+)' (?:is not a member|was not declared|has not been declared|does not name|in namespace"
    r"|is not a namespace)|^(\S+): No such file"
)
HELP = "docs/ascendc.md lists the calls that are covered"


def reason(message: str, architecture: str = "a2") -> str | None:
    """For a message of g++'s about a name or header that it cannot find."""
    match = re.search(_MISSING, message)
    if not match or (name := match[1] or match[2]).startswith(_COVERED):
        return None
    headers = [*(INCLUDE / it for it in _RUNTIME_HEADERS), *INCLUDE.glob(f"*/{architecture}/**/*.h")]
    if re.search(rf"\b{re.escape(name)}\b", "".join(path.read_text("utf-8") for path in headers)):
        return None
    return explained(name, architecture)


def explained(name: str, architecture: str = "a2") -> str | None:
    is_header = "." in name or "/" in name
    for why, patterns in (_NAMES | other_chips.lacking(architecture)).items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split() if pattern.endswith(".h") == is_header):
            return f"{name} {why}"
    return None
