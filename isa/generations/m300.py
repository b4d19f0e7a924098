"""The 310B: one coupled core with a fixpipe.

Its vector unit has registers, but the vendor offers only tensor calls on it. A2's instructions stand for those.
"""

from dataclasses import replace

from ..coupled import control, copies, cube, vector
from ..machine import Pipe, Space
from .coupled import coupled_architecture, coupled_core

_CORE = replace(
    coupled_core(
        (Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX),
        spaces=(Space.BT, Space.FB, Space.FB_RELU),
        event_ids=8,
    ),
    in_order=frozenset({Pipe.V}),
)

ARCHITECTURE = coupled_architecture(
    "m300",
    "the 310B",
    _CORE,
    {
        "scalar": control.SCALAR_M300,
        "sync": control.SYNC,
        "vector": vector.M300,
        "copy": copies.M300,
        "cube": cube.M300,
    },
    macros={"__NPU_ARCH__": 3002, "__CCE_AICORE__": 300, "__DAV_M300__": 1},
)
