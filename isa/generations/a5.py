"""The 950 (A5): A2's groups of cores, with a register vector unit and SIMT, and with paths between a group's cores."""

from dataclasses import replace

from .. import a5_atomics, a5_moves, a5_sync, regvec, scalar, simt, vector
from ..architecture import Architecture
from ..dtypes import DTYPES, NARROW_FLOATS
from ..machine import AIC, AIV, Pipe, Space
from ..mode import CTRL_OF_950
from ..regvec import saturation
from ..vector import registers, sort, transpose
from .a2 import ARCHITECTURE as A2

_CUBE = replace(A2.cores[AIC], spaces=a5_moves.CUBE_SPACES, macros={"__DAV_CUBE__": 1, "__DAV_C310_CUBE__": 1})
_VECTOR = replace(
    A2.cores[AIV],
    in_order=frozenset({Pipe.V}),
    without_barrier=frozenset({Pipe.V}),
    automatic=A2.cores[AIV].automatic - {(Pipe.V, Pipe.V)},
    macros={"__DAV_VEC__": 1, "__DAV_C310_VEC__": 1},
)

_READBACKS = ("get_acc_val", "get_max_min_cnt", "get_rsvd_cnt")
"""Only A2's instructions from memory to memory fill their registers, so they are left to the library."""
_REGISTERS = {
    it.mnemonic: it for it in (*registers.INSTRUCTIONS, *saturation.INSTRUCTIONS) if it.mnemonic not in _READBACKS
}
_FAMILIES = {
    "scalar": (*scalar.INSTRUCTIONS, *a5_atomics.INSTRUCTIONS),
    "sync": a5_sync.INSTRUCTIONS,
    "vector": (*_REGISTERS.values(), *transpose.INSTRUCTIONS, *sort.INSTRUCTIONS),
    "register": regvec.INSTRUCTIONS,
    "simt": simt.INSTRUCTIONS,
    "copy": a5_moves.COPIES,
    "cube": a5_moves.CUBE,
}
_OWN = {instruction.mnemonic for family in _FAMILIES.values() for instruction in family}
_IN_MEMORY = "the 950 computes in registers, inside a vector function; this is A2's form, from memory to memory"

ARCHITECTURE = Architecture(
    name="a5",
    title="the 950",
    families=_FAMILIES,
    refusals={
        **dict.fromkeys(sorted(A2.instructions.keys() - _OWN), "it belongs to A2/A3, and the 950 does not have it"),
        **{it.mnemonic: _IN_MEMORY for it in vector.INSTRUCTIONS if it.mnemonic not in _OWN},
        **a5_moves.REFUSALS,
    },
    constants={**A2.constants, **a5_moves.CONSTANTS},
    packings={**A2.packings, **a5_moves.PACKINGS},
    cores={AIC: _CUBE, AIV: _VECTOR},
    usual_kind=AIV,
    core_counts=A2.core_counts,
    alignment={**A2.alignment, Space.FB: 64},
    data_registers={**A2.data_registers, "ar": (regvec.squeeze.AR, 8)},
    cache_line=64,
    l2_line=512,
    l0c_unit=512,
    signal_limit=15,
    macros={"__CCE__": 1, "__NPU_ARCH__": 3510, "__CCE_AICORE__": 310, "__DAV_C310__": 1},
    types=DTYPES | NARROW_FLOATS,
    fractal_orders={**A2.fractal_orders, Space.L0A: "nz"},
    ctrl_apart=(CTRL_OF_950,),
    library={it.mnemonic: it for it in vector.INSTRUCTIONS if it.mnemonic not in _REGISTERS},
    tensor_calls_use_library=True,
    caveat="cycles on the 950 are less certain than on A2, since few measurements are public",
)
