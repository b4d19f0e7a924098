"""The scalar unit and the flags of a coupled core. It has what the vendor's Ascend C offers on it."""

from .. import scalar, sync
from .offers import Offer

_NO_SIGNALS = "its cores send each other no signals"

SCALAR_M300 = (
    Offer(scalar.INSTRUCTIONS)
    .without("set_ffts_base_addr", _NO_SIGNALS)
    .without("ld_dev st_dev", "its scalar unit reaches GM only through the data cache")
)
SCALAR_M200 = (
    SCALAR_M300.without("dump.bt dump.fb", "it has no fixpipe, and so neither a bias table nor its buffer")
    .without("st_atomic set_st_atomic_cfg get_st_atomic_cfg", "its scalar unit has no atomics")
    .without("dsb", "it has no barrier for scalar accesses; use pipe_barrier on all pipes")
)
SCALAR_C100 = SCALAR_M200.without("dcci dc_preload", "a kernel cannot steer its data cache; share data by copies")

SYNC = (
    Offer(sync.INSTRUCTIONS)
    .without("ffts_cross_core_sync wait_flag_dev", f"{_NO_SIGNALS}; those that run at once can poll a word of GM")
    .without("hset_flag hwait_flag", "it has no early flags; use set_flag and wait_flag")
)
