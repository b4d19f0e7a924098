"""The scalar unit and the flags of a coupled core."""

from .. import scalar, sync
from .offers import Offer

SCALAR_M300 = Offer(scalar.INSTRUCTIONS).without("set_ffts_base_addr", "its cores send each other no signals")
SCALAR_M200 = SCALAR_M300.without("dump.bt dump.fb", "it has no fixpipe, and so neither a bias table nor its buffer")
SCALAR_M200 = SCALAR_M200.without("st_atomic set_st_atomic_cfg get_st_atomic_cfg", "its scalar unit has no atomics")
SCALAR_C100 = SCALAR_M200

SYNC = (
    Offer(sync.INSTRUCTIONS)
    .without(
        "ffts_cross_core_sync wait_flag_dev", "its cores send each other no signals; they poll GM, as SyncAll does"
    )
    .without("hset_flag hwait_flag", "it has no early flags; use set_flag and wait_flag")
)
