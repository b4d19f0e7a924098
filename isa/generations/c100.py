"""The 910A: coupled cores with no fixpipe, and with four event ids."""

from ..coupled import control, copies, cube, vector
from ..dtypes import BF16
from ..machine import Pipe
from .coupled import coupled_architecture, coupled_core

_CORE = coupled_core((Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3), spaces=(), event_ids=4)

ARCHITECTURE = coupled_architecture(
    "c100",
    "the 910A",
    _CORE,
    {
        "scalar": control.SCALAR_C100,
        "sync": control.SYNC,
        "vector": vector.C100,
        "copy": copies.C100,
        "cube": cube.C100,
    },
    macros={"__NPU_ARCH__": 1001, "__CCE_AICORE__": 100, "__DAV_C100__": 1},
    lacking_types=(BF16,),
)
