"""A2 and A3 (the 910B and the 910_93): separate cube and vector cores, one and two to a group."""

from itertools import permutations

from .. import copy, cube, scalar, sync, vector
from ..architecture import Architecture, refusing
from ..constants import CONSTANTS
from ..machine import AIC, AIV, CoreSpec, Pipe, Scope, Space
from ..vector.registers import DATA_REGISTERS

_CUBE_PIPES = (Pipe.S, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX)
_VECTOR_PIPES = (Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3)

_CUBE = CoreSpec(
    kind=AIC,
    noun="cube",
    per_group=1,
    pipes=_CUBE_PIPES,
    spaces=(Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB, Space.FB_RELU, Space.SPARSE),
    flags=frozenset(permutations(_CUBE_PIPES, 2)) - {(Pipe.M, Pipe.MTE3), (Pipe.MTE3, Pipe.M)},
    event_ids=8,
    signal_modes={0: Scope.LAUNCH, 2: Scope.PARTNERS},
    forwarding={Pipe.M: "the cube keeps its order only after a mad of at least 10 fractals of 16 x 16"},
    macros={"__DAV_CUBE__": 1, "__DAV_C220_CUBE__": 1},
    cpp_names=frozenset(
        {"Mmad", "LoadData", "Fixpipe", "MatmulImpl", "ASCEND_IS_AIC", "__cbuf__", "asc_mmad", "TMATMUL"}
    ),
)
_VECTOR = CoreSpec(
    kind=AIV,
    noun="vector",
    per_group=2,
    pipes=_VECTOR_PIPES,
    spaces=(Space.UB, Space.REG),
    flags=frozenset(permutations(_VECTOR_PIPES, 2)),
    event_ids=8,
    signal_modes={0: Scope.LAUNCH, 1: Scope.SIBLINGS, 2: Scope.PARTNERS},
    automatic=frozenset({(Pipe.V, Pipe.V), *(pair for pair in permutations(_VECTOR_PIPES, 2) if Pipe.S in pair)}),
    macros={"__DAV_VEC__": 1, "__DAV_C220_VEC__": 1},
    cpp_names=frozenset({"VECIN", "VECOUT", "VECCALC", "ASCEND_IS_AIV", "__ubuf__"}),
)


_REFUSALS = {
    **refusing(
        "copy_ubuf_to_cbuf copy_cbuf_to_ubuf copy_matrix_cc_to_ubuf copy_matrix_ubuf_to_cc broadcast_ub_to_cc "
        "img2colv2_cbuf_to_ub",
        "it belongs to another chip generation: on A2/A3 the cube and vector cores share no on-chip memory, "
        "so data passes between them through global memory",
    ),
    **refusing(
        "vscatter vpadding vconcat vextract viou vrpac vmergech",
        "it belongs to the older chip generation (310, 910, 310P), and A2/A3 does not offer it",
    ),
    **refusing(
        "vld vlds vst vsts plds psts pset_b8 pset_b16 pset_b32 get_buf rls_buf set_intra_block wait_intra_block "
        "copy_gm_to_ubuf_align_v2 copy_ubuf_to_gm_align_v2 mad_mx",
        "it belongs to a later chip generation (950), and A2/A3 does not have it",
    ),
    **refusing(
        "copy_matrix_cbuf_to_cc load_image_to_cbuf vadddeqrelu vaddreluconv_vdeqs162b8 vsubreluconv_vdeqs162b8",
        "the vendor does not document it well enough for it to be emulated",
    ),
}

ARCHITECTURE = Architecture(
    name="a2",
    title="A2/A3",
    families={
        "scalar": scalar.INSTRUCTIONS,
        "sync": sync.INSTRUCTIONS,
        "vector": vector.INSTRUCTIONS,
        "copy": copy.INSTRUCTIONS,
        "cube": cube.INSTRUCTIONS,
    },
    refusals=_REFUSALS,
    constants=CONSTANTS,
    packings=sync.PACKINGS | cube.PACKINGS | vector.PACKINGS,
    cores={AIC: _CUBE, AIV: _VECTOR},
    usual_kind=AIV,
    core_counts={"VECTOR_CORES": AIV, "CUBE_CORES": AIC},
    alignment={
        Space.UB: 32, Space.L1: 32, Space.L0A: 512, Space.L0B: 512, Space.L0C: 1024, Space.BT: 64, Space.FB: 128,
    },
    data_registers=DATA_REGISTERS,
    cache_line=64,
    l2_line=512,
    l0c_unit=512,
    signal_limit=15,
    macros={"__CCE__": 1, "__NPU_ARCH__": 2201, "__CCE_AICORE__": 220},
)  # fmt: skip
