"""The 310P: coupled cores with no fixpipe. Its extra cores that have only a vector unit are left out."""

from ..coupled import control, copies, cube, vector
from ..dtypes import BF16
from ..machine import Pipe
from .coupled import coupled_architecture, coupled_core

_CORE = coupled_core((Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3), spaces=(), event_ids=8)

ARCHITECTURE = coupled_architecture(
    "m200",
    "the 310P",
    _CORE,
    {
        "scalar": control.SCALAR_M200,
        "sync": control.SYNC,
        "vector": vector.M200,
        "copy": copies.M200,
        "cube": cube.M200,
    },
    macros={"__NPU_ARCH__": 2002, "__CCE_AICORE__": 200, "__DAV_M200__": 1},
    lacking_types=(BF16,),
)
