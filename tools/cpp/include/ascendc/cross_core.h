// Synchronisation between cores: by the hardware's counters, and by polling words of global memory.
#pragma once
#include "copy.h"
#include "events.h"
#include "system.h"

namespace AscendC {

namespace emu {
// The ids below this bring Matmul's answers to this vector core.
inline int matmul_flag_ids;

ASCEMU_UNWATCHED inline uint16_t not_matmuls(uint16_t id)
{
    if (id < matmul_flag_ids) {
        ascemu::report({.code = "suspicious-operand", .help = "Matmul takes two ids for each object, from 0 up"},
                       "flag id %d is also Matmul's, so a wait may take the wrong signal", id);
    }
    return id;
}

constexpr const char* ONE_CORE = "its one core runs the blocks one after another; use two launches";

inline bool has_signals(const char* call)
{
    const char* others = "its cores send each other no signals; SyncAll with two workspaces, IBSet and IBWait poll GM";
    return only_on<ON_A2, ON_950>(call, IS<ON_310B> ? ONE_CORE : others);
}

inline bool has_polls(const char* call) { return only_on<ON_A2, ON_950, ON_310P, ON_910A>(call, ONE_CORE); }

inline bool has_turns(const char* call)
{
    return only_on<ON_A2, ON_950, ON_310P>(call, IS<ON_310B> ? ONE_CORE : "use IBSet and IBWait");
}
}  // namespace emu

#if __NPU_ARCH__ == 3510
// These and SyncAll() are in a5/system.h.
template <uint8_t MODE, pipe_t PIPE>
void CrossCoreSetFlag(uint16_t id);
template <uint8_t MODE = 0, pipe_t PIPE = PIPE_S>
void CrossCoreWaitFlag(uint16_t id);
#else
template <uint8_t MODE, pipe_t PIPE>
void CrossCoreSetFlag(uint16_t id)
{
    if (emu::has_signals("CrossCoreSetFlag")) emu::signal_cores(PIPE, MODE, emu::not_matmuls(id));
}

template <uint8_t MODE = 0, pipe_t PIPE = PIPE_S>
void CrossCoreWaitFlag(uint16_t id)
{
    if (emu::has_signals("CrossCoreWaitFlag")) emu::issue("wait_flag_dev", {id});
}
#endif

template <pipe_t PIPE>
void NotifyEvent(uint16_t id)
{
    CrossCoreSetFlag<2, PIPE>(id);
}

inline void WaitEvent(uint16_t id) { CrossCoreWaitFlag(id); }
inline void SetSyncBaseAddr(uint64_t address) { emu::issue("set_ffts_base_addr", {address}); }

#if __NPU_ARCH__ != 3510
// Ids 11 to 14 are kept for this.
template <bool IS_AIV_ONLY = true>
void SyncAll()
{
    if (!emu::has_signals("SyncAll without workspaces")) return;
    emu::barrier(PIPE_ALL);
    if (IS_AIV_ONLY) {
        CrossCoreSetFlag<0, PIPE_MTE3>(14), CrossCoreWaitFlag(14);
    } else if ASCEND_IS_AIV {
        CrossCoreSetFlag<2, PIPE_MTE3>(12), CrossCoreWaitFlag(13);
    } else {
        CrossCoreWaitFlag(12);
        CrossCoreSetFlag<0, PIPE_FIX>(11), CrossCoreWaitFlag(11);
        CrossCoreSetFlag<2, PIPE_MTE3>(13);
    }
}
#endif

namespace emu {

// Words of global memory, each at the start of its own 32 bytes, and their copies in UB.
struct Slots {
    static constexpr int WORDS = 8;
    GlobalTensor<int32_t> global;
    LocalTensor<int32_t> local;

    Slots operator[](int index) const { return {global[index * WORDS], local[index * WORDS]}; }
    void fetch(int count = 1) const
    {
        order(HardEvent::S_MTE2);
        DataCopy(local, global, count * WORDS);
        order(HardEvent::MTE2_S);
    }
    int32_t poll() const
    {
        ascemu::Poll mark;
        return local.GetValue(0);
    }
    void await(int32_t value, int fetched) const
    {
        do fetch(fetched);
        while (poll() != value);
    }
    void publish(int32_t value) const
    {
        local.SetValue(0, value);
        order(HardEvent::S_MTE3);
        DataCopy(global, local, WORDS);
        barrier(PIPE_ALL);
    }
};

inline int vector_cores(bool is_aiv_only) { return GetBlockNum() * (is_aiv_only ? 1 : GetTaskRatio()); }

constexpr const char* CLEAR_COUNTERS = "zero the workspace before each launch, with aclrtMemset for one";

// Wait for a slot to hold one of 0 and 1, then store the other.
inline void toggle(const Slots& slot, int32_t awaited)
{
    if ASCEND_IS_AIC return;
    barrier(PIPE_ALL);
    for (;;) {
        slot.fetch();
        int32_t value = slot.poll();
        if (value == awaited) break;
        if (value == !awaited) continue;
        ascemu::report({.code = "uninitialized-read", .is_error = true, .help = CLEAR_COUNTERS},
                       "nobody cleared the counters of IBSet and IBWait to zero: this one holds %d", value);
    }
    slot.publish(!awaited);
}

// The highest count that this core has stored in this launch, in whichever workspace.
inline int32_t highest_round;

// Counts that an earlier launch left do no harm while they are all equal, so this is only a warning.
inline void check_own_count(int32_t count)
{
    if (count < 0 || count > highest_round) {
        ascemu::report({.code = "suspicious-operand", .help = CLEAR_COUNTERS},
                       "nobody cleared the counters of SyncAll to zero: this core's starts at %d", count);
    }
    highest_round = max(highest_round, count + 1);
}

// No core can be more than one round from another.
inline bool has_arrived(int core, int32_t count, int32_t round)
{
    if (int64_t lead = int64_t(count) - round; lead < -1 || lead > 1) {
        ascemu::report({.code = "uninitialized-read", .is_error = true, .help = CLEAR_COUNTERS},
                       "nobody cleared the counters of SyncAll to zero: that of core %d holds %d, while this core's "
                       "has reached %d", core, count, round);
    }
    return count >= round;
}

}  // namespace emu

// Each core counts its arrivals in its own slot, and waits for every other count to catch up.
template <bool IS_AIV_ONLY = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t usedCores = 0)
{
    if (g_coreType == AIC || !emu::has_polls("SyncAll")) return;
    int cores = usedCores ? usedCores : emu::vector_cores(IS_AIV_ONLY);
    int self = IS_AIV_ONLY ? get_block_idx() : GetBlockIdx();
    emu::Slots slots{workspace, scratch};
    emu::barrier(PIPE_ALL);
    slots[self].fetch();
    int32_t round = slots[self].local.GetValue(0) + 1;
    emu::check_own_count(round - 1);
    slots[self].publish(round);
    auto look = [&] {
        slots.fetch(cores);
        // Each core may clear the whole workspace on its way here, and so undo an earlier arrival.
        if (round == 1 && slots[self].local.GetValue(0) == 0) slots[self].publish(round);
    };
    look();
    for (int core = 0; core < cores; ++core) {
        while (!emu::has_arrived(core, slots[core].poll(), round)) look();
    }
    emu::order(HardEvent::S_MTE2);
}

template <bool IS_AIV_ONLY = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block, int32_t id)
{
    if (!emu::has_polls("IBSet")) return;
    int cores = IS_AIV_ONLY ? 1 : ascemu::chip::vector_cores_per_group;
    emu::toggle({workspace[(GetBlockNum() * cores * id + block) * emu::Slots::WORDS], scratch}, 0);
}

template <bool IS_AIV_ONLY = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block, int32_t id)
{
    if (!emu::has_polls("IBWait")) return;
    int cores = IS_AIV_ONLY ? 1 : ascemu::chip::vector_cores_per_group;
    emu::toggle({workspace[(GetBlockNum() * cores * id + block) * emu::Slots::WORDS], scratch}, 1);
}

// Blocks take turns in order. The first slot of the workspace, which starts as 0, says whose turn it is.
inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch)
{
    if (g_coreType == AIC || !emu::has_turns("InitDetermineComputeWorkspace")) return;
    emu::barrier(PIPE_ALL);
    // On the 310P the vendor's takes a slot of both for each block, and one more of UB. So ours touches as much.
    if (emu::IS_COUPLED) scratch.SetValue(GetBlockNum() * emu::Slots::WORDS, 1);
    if (GetBlockIdx()) return;
    for (int i = 1; i < emu::Slots::WORDS; ++i) scratch.SetValue(i, 0);
    emu::Slots{workspace, scratch}.publish(0);
}

inline void WaitPreBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch)
{
    if (g_coreType == AIC || !emu::has_turns("WaitPreBlock")) return;
    emu::barrier(PIPE_ALL);
    emu::Slots{workspace, scratch}.await(GetBlockIdx(), emu::IS_COUPLED ? GetBlockNum() : 1);
    emu::barrier(PIPE_ALL);
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch)
{
    if (g_coreType == AIC || !emu::has_turns("NotifyNextBlock")) return;
    emu::barrier(PIPE_ALL);
    emu::Slots{workspace, scratch}.publish((GetBlockIdx() + 1) % GetBlockNum());
}

}  // namespace AscendC
