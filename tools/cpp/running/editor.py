"""Words fixes and advice in the API that the user wrote."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ascemu.isa import Edit, Editor, Pipe, Statement, Sync, effects, mode

from ..dialect.insertion import insertion, uses_namespace
from ..sources import Place, Sources
from .buffers import Buffers

_NO_HARD_EVENT = ("S_M", "S_MTE1", "MTE1_S", "S_FIX", "MTE3_FIX")
"""The pairs of pipes that have flags, but no name in Ascend C."""
_MEMORY_TYPES = {"VLD": "VEC_LOAD", "VST": "VEC_STORE", "LD": "SCALAR_LOAD", "ST": "SCALAR_STORE"}


class Api(NamedTuple):
    set_flag: str
    wait_flag: str
    barrier: str
    barrier_all: str
    names: Mapping[str, str] = {}
    """For the other intrinsics that advice mentions."""
    reserved_ids: Collection[int] = ()


INTRINSICS = Api(
    "set_flag(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "wait_flag(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "pipe_barrier(PIPE_{0})",
    "pipe_barrier(PIPE_ALL)",
)
C_API = Api(
    "asc_sync_notify(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "asc_sync_wait(PIPE_{0}, PIPE_{1}, EVENT_ID{2})",
    "asc_sync_pipe(PIPE_{0})",
    "asc_sync()",
    {
        "dcci": "asc_dcci_single",
        "get_coreid": "asc_get_core_id",
        "ffts_cross_core_sync": "asc_sync_inter_arrive",
        "wait_flag_dev": "asc_sync_inter_wait",
        "set_intra_block": "asc_sync_intra_arrive",
        "wait_intra_block": "asc_sync_intra_wait",
        "get_buf": "asc_lock",
        "rls_buf": "asc_unlock",
        "set_atomic_none": "asc_set_atomic_none",
        "set_mask_norm": "asc_set_mask_norm",
        mode.restoring(mode.HF32): "asc_set_fp32_mode",
        mode.restoring(mode.HF32_TIES_AWAY): "asc_enable_hf32_trans(0)",
        mode.restoring(mode.MAD_DIRECTION): "asc_set_mmad_direction_m",
    },
)
ASCEND_C = Api(
    "AscendC::SetFlag<AscendC::HardEvent::{0}_{1}>(EVENT_ID{2})",
    "AscendC::WaitFlag<AscendC::HardEvent::{0}_{1}>(EVENT_ID{2})",
    "AscendC::PipeBarrier<PIPE_{0}>()",
    "AscendC::PipeBarrier<PIPE_ALL>()",
    {
        "dcci": "DataCacheCleanAndInvalid",
        "copy_ubuf_to_gm_align": "DataCopyPad",
        "st_dev": "WriteGmByPassDCache",
        "ffts_cross_core_sync": "CrossCoreSetFlag",
        "wait_flag_dev": "CrossCoreWaitFlag",
        "set_intra_block": "CrossCoreSetFlag",
        "wait_intra_block": "CrossCoreWaitFlag",
        "get_buf": "Mutex::Lock",
        "rls_buf": "Mutex::Unlock",
        "set_atomic_none": "DisableDmaAtomic",
        "set_mask_norm": "SetMaskNorm",
        mode.restoring(mode.HF32): "SetHF32Mode(HF32Mode::DISABLE)",
        mode.restoring(mode.HF32_TIES_AWAY): "SetHF32TransMode(HF32TransMode::NEAREST_EVEN)",
        mode.restoring(mode.MAD_DIRECTION): "SetMMLayoutTransform(false)",
        mode.restoring(mode.KEEP_INFINITY): "SetSaturationFlag<SaturationMode::FLOAT>(false)",
        mode.restoring(mode.SATURATE_INTEGERS): "SetSaturationFlag<SaturationMode::INT>(false)",
        mode.restoring(mode.TRUNCATE_CONVERSIONS): "SetSaturationFlag<SaturationMode::CAST>(true)",
    },
    reserved_ids=(6, 7),
)


def _lock_call(api: Api, sync: effects.GetLock | effects.ReleaseLock) -> str:
    is_get, pipe = isinstance(sync, effects.GetLock), f"PIPE_{sync.pipe.name}"
    if api is C_API:
        return f"asc_{'lock' if is_get else 'unlock'}({pipe}, {sync.id}{', ASC_LOCK_NON_BLOCK' if sync.mode else ''})"
    if api is ASCEND_C and not sync.mode:
        return f"AscendC::Mutex::{'Lock' if is_get else 'Unlock'}<{pipe}>({sync.id})"
    return f"{'get_buf' if is_get else 'rls_buf'}({pipe}, {sync.id}, {sync.mode})"


def _fence_call(api: Api, fence: effects.MemoryFence) -> str:
    if api is ASCEND_C and fence.earlier in _MEMORY_TYPES:
        earlier, later = (f"AscendC::Reg::MemType::{_MEMORY_TYPES[it]}" for it in (fence.earlier, fence.later))
        return f"AscendC::Reg::LocalMemBar<{earlier}, {later}>()"
    return f"{'asc_' if api is C_API else ''}mem_bar({fence.earlier}_{fence.later})"


class CppEditor(Editor):
    def __init__(self, places: Mapping[Statement, Place], sources: Sources, buffers: Buffers, event_ids: int) -> None:
        self._queues_ids = range(event_ids // 2)
        """Queues take the lowest ids as they need them, so with other arguments they may hold more than in this run."""
        self._places, self._texts, self._buffers = places, sources.texts, buffers

    def name(self, mnemonic: str, about: Statement) -> str:
        return self._api(about).names.get(mnemonic, mnemonic)

    def spell(self, sync: Sync, about: Statement) -> str:
        return self._call(sync, about) + ";"

    def reserved_ids(self, about: Statement) -> Collection[int]:
        reserved = self._api(about).reserved_ids
        return [*reserved, *self._queues_ids] if self._buffers.uses else reserved

    def ahead_of(self, sync: Sync, about: Statement, each_turn: bool) -> Edit | None:
        if isinstance(sync, effects.MemoryFence) and about in self._places and self._places[about].library:
            return None  # the user's line may lie outside the vector function
        file, line = about.location.file, about.location.line
        if at := insertion(self._texts.get(file, ""), line, each_turn):
            return Edit(at.before_line, at.indent + self._call(sync, about) + at.ending, file)
        return None

    def _call(self, sync: Sync, about: Statement) -> str:
        api = self._api(about)
        if isinstance(sync, effects.MemoryFence):
            call = _fence_call(api, sync)
        elif isinstance(sync, effects.Barrier):
            call = api.barrier_all if sync.pipe is Pipe.ALL else api.barrier.format(sync.pipe.name)
        elif isinstance(sync, effects.GetLock | effects.ReleaseLock):
            call = _lock_call(api, sync)
        else:
            if api is ASCEND_C and f"{sync.flag.src.name}_{sync.flag.dst.name}" in _NO_HARD_EVENT:
                api = INTRINSICS
            template = api.set_flag if isinstance(sync, effects.SetFlag) else api.wait_flag
            call = template.format(sync.flag.src.name, sync.flag.dst.name, sync.flag.id)
        if uses_namespace(self._texts.get(about.location.file, ""), about.location.line, "AscendC"):
            return call.removeprefix("AscendC::").replace("<AscendC::", "<").replace(" AscendC::", " ")
        return call

    def _api(self, about: Statement) -> Api:
        """A plain dereference goes through no header, so then the launch's first call decides."""
        for statement in (about, *self._places):
            if header := statement in self._places and self._places[statement].entered:
                if header.startswith("c_api/"):
                    return C_API
                return ASCEND_C if header.startswith(("ascendc/", "kernel_")) else INTRINSICS
        return INTRINSICS
