// The 950's buffer locks, its flags between cores, and its control register.
#pragma once
#include "../cross_core.h"
#include "copy.h"

namespace AscendC {

namespace emu {

// A mix kernel names the pipes of both kinds of core, and each skips the other's. MTE3 counts as the vector cores'.
constexpr bool is_own(pipe_t pipe) { return has_pipe(pipe) && !(pipe == PIPE_MTE3 && g_coreType == AIC); }

// The library keeps the ids from here on.
constexpr int MUTEX_IDS = 28;
inline uint32_t mutexes_in_use;

inline void lock(const char* mnemonic, pipe_t pipe, uint8_t id)
{
    if (!is_own(pipe)) return;
    if (id >= MUTEX_IDS) {
        ascemu::report({.code = "suspicious-operand", .help = "use 0 to 27, or an id from AllocMutexID"},
                       "mutex id %d is reserved, and may clash with the locks of the vendor's library", id);
    }
    issue(mnemonic, {pipe, id, 0});
}

}  // namespace emu

using MutexID = uint8_t;

class Mutex {
public:
    template <pipe_t PIPE>
    static void Lock(MutexID id)
    {
        emu::lock("get_buf", PIPE, id);
    }
    template <pipe_t PIPE>
    static void Unlock(MutexID id)
    {
        emu::lock("rls_buf", PIPE, id);
    }
};

inline MutexID AllocMutexID()
{
    MutexID id = sff0(emu::mutexes_in_use);
    emu::require(id < emu::MUTEX_IDS, "a core has few mutex ids", "all %d are in use; call ReleaseMutexID", id);
    emu::mutexes_in_use |= 1u << id;
    return id;
}

inline void ReleaseMutexID(MutexID id) { emu::mutexes_in_use = sbitset0(emu::mutexes_in_use, id); }

// Mode 4 is between the cube core and one vector core. The cube core adds 16 to the id to mean the second.
template <uint8_t MODE, pipe_t PIPE>
void CrossCoreSetFlag(uint16_t id)
{
    if (!emu::is_own(PIPE)) return;
    if (MODE == 4) emu::issue("set_intra_block", {PIPE, id});
    else emu::signal_cores(PIPE, MODE, emu::not_matmuls(id));
}

// It holds only that pipe.
template <uint8_t MODE, pipe_t PIPE>
void CrossCoreWaitFlag(uint16_t id)
{
    if (emu::is_own(PIPE)) emu::issue(MODE == 4 ? "wait_intra_block" : "wait_flag_dev", {PIPE, id});
}

struct SyncAllConfig {
    pipe_t triggerPipe, waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

// Ids 11 to 14 are kept for this.
template <bool IS_AIV_ONLY = true, const SyncAllConfig& CONFIG = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll()
{
    if (IS_AIV_ONLY) {
        if ASCEND_IS_AIC return;
        emu::barrier(CONFIG.triggerPipe);
        CrossCoreSetFlag<0, CONFIG.triggerPipe == PIPE_ALL ? PIPE_MTE3 : CONFIG.triggerPipe>(14);
        return CrossCoreWaitFlag<0, CONFIG.waitPipe == PIPE_ALL ? PIPE_S : CONFIG.waitPipe>(14);
    }
    emu::barrier(PIPE_ALL);
    if ASCEND_IS_AIV {
        CrossCoreSetFlag<2, PIPE_MTE3>(12), CrossCoreWaitFlag(13);
    } else {
        CrossCoreWaitFlag(12);
        CrossCoreSetFlag<0, PIPE_FIX>(11), CrossCoreWaitFlag(11);
        CrossCoreSetFlag<2, PIPE_FIX>(13);
    }
}

namespace emu {

constexpr uint64_t USUAL_CTRL = 1ull << 60 | 8;

template <int LOW, int HIGH>
constexpr uint64_t CTRL_FIELD = ~0ull >> (63 - HIGH + LOW) << LOW;

}  // namespace emu

template <int8_t LOW, int8_t HIGH>
int64_t GetCtrlSpr()
{
    return (emu::ask("get_ctrl") & emu::CTRL_FIELD<LOW, HIGH>) >> LOW;
}

template <int8_t LOW, int8_t HIGH>
void SetCtrlSpr(int64_t value)
{
    emu::issue("set_ctrl", {emu::ask("get_ctrl") & ~emu::CTRL_FIELD<LOW, HIGH> | uint64_t(value) << LOW});
}

template <int8_t LOW, int8_t HIGH>
void ResetCtrlSpr()
{
    SetCtrlSpr<LOW, HIGH>((emu::USUAL_CTRL & emu::CTRL_FIELD<LOW, HIGH>) >> LOW);
}

// Whether a conversion saturates as its own operand says, or as SetSaturationFlag does.
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };

template <OverrideStrategy STRATEGY>
void SetSaturationStrategy()
{
    SetCtrlSpr<60, 60>(int(STRATEGY));
}

inline OverrideStrategy GetSaturationStrategy() { return OverrideStrategy(GetCtrlSpr<60, 60>()); }

inline void InitSocState()
{
    emu::issue("set_atomic_none");
    emu::issue("set_mask_norm");
    emu::issue("set_ctrl", {emu::USUAL_CTRL | emu::ask("get_ctrl") & emu::CTRL_FIELD<48, 48>});
    emu::on_cube("set_padding", {0});
    ResetMask();
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB), ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
}

inline uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }

// Scalar atomics in GM. Each gives the value that it found.
#define ASCEMU_ATOMIC(Name, builtin)                            \
    template <class T>                                          \
    T Name(T* address, std::type_identity_t<T> value)           \
    {                                                           \
        return builtin(address, value);                         \
    }
ASCEMU_ATOMIC(AtomicAdd, atomicAdd)
ASCEMU_ATOMIC(AtomicMax, atomicMax)
ASCEMU_ATOMIC(AtomicMin, atomicMin)
ASCEMU_ATOMIC(AtomicExch, atomicExch)
#undef ASCEMU_ATOMIC

template <class T>
T AtomicCas(T* address, std::type_identity_t<T> compare, std::type_identity_t<T> value)
{
    return atomicCAS(address, compare, value);
}

}  // namespace AscendC
