// Flags and barriers within a core, and the pool of event ids.
#pragma once
#include "types.h"

namespace AscendC {

namespace emu {
constexpr uint8_t pair(pipe_t src, pipe_t dst) { return src << 4 | dst; }
}

#define ASCEMU_EVENT(src, dst) src##_##dst = emu::pair(PIPE_##src, PIPE_##dst)
#define ASCEMU_EVENTS(a, b) ASCEMU_EVENT(a, b), ASCEMU_EVENT(b, a)
enum class HardEvent : uint8_t {
    ASCEMU_EVENTS(MTE2, V), ASCEMU_EVENTS(MTE3, V), ASCEMU_EVENTS(S, V), ASCEMU_EVENT(V, V),
    ASCEMU_EVENTS(MTE2, MTE3), ASCEMU_EVENTS(S, MTE2), ASCEMU_EVENTS(S, MTE3),
    ASCEMU_EVENTS(MTE1, MTE2), ASCEMU_EVENTS(MTE1, MTE3), ASCEMU_EVENTS(MTE1, M), ASCEMU_EVENTS(MTE2, M),
    ASCEMU_EVENTS(FIX, M), ASCEMU_EVENTS(FIX, MTE1), ASCEMU_EVENTS(FIX, MTE2), ASCEMU_EVENT(FIX, MTE3),
    ASCEMU_EVENT(FIX, S), ASCEMU_EVENT(M, S), ASCEMU_EVENT(FIX, FIX), ASCEMU_EVENTS(M, V), ASCEMU_EVENTS(MTE1, V),
    MAX = 255,
};
#undef ASCEMU_EVENT
#undef ASCEMU_EVENTS

enum class MemoryT : uint8_t { L1, L0A, L0B, L0C, UB, BIAS };
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;

namespace emu {

constexpr pipe_t source(HardEvent event) { return pipe_t(uint8_t(event) >> 4); }
constexpr pipe_t target(HardEvent event) { return pipe_t(uint8_t(event) & 15); }
constexpr HardEvent reversed(HardEvent event) { return HardEvent(pair(target(event), source(event))); }

constexpr bool has_pipe(pipe_t pipe)
{
    if (IS_COUPLED) return true;  // so that the emulator refuses FIX where there is none
    return g_coreType == AIC ? pipe != PIPE_V : pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX;
}

inline void barrier(pipe_t pipe)
{
    bool keeps_order = IS<ON_950, ON_310B> && pipe == PIPE_V || IS<ON_310B> && pipe == PIPE_S;
    if (has_pipe(pipe) && !keeps_order) issue("pipe_barrier", {pipe});
}

inline void flag(const char* mnemonic, HardEvent event, int32_t id)
{
    if (has_pipe(source(event)) && has_pipe(target(event))) issue(mnemonic, {source(event), target(event), id});
}

inline void set(HardEvent event, int32_t id)
{
    if (source(event) == target(event)) barrier(source(event));
    else flag("set_flag", event, id);
}

inline void wait(HardEvent event, int32_t id)
{
    if (source(event) != target(event)) flag("wait_flag", event, id);
}

inline bool has_fifth_id(const char* what)
{
    return only_on<ON_A2, ON_950, ON_310P, ON_310B>(what, "each pair of its pipes has four ids, 0 to 3");
}

// For each pair of pipes, a bit for each id in use.
struct EventPool {
    static_assert(ascemu::chip::event_ids <= 8);
    uint8_t used[256];
    uint8_t offered[256];  // ever, by `lowest`
    bool has_owner;

    TEventID lowest(HardEvent event)
    {
        if (used[uint8_t(event)] == 0xf && !has_fifth_id("a fifth event id in use at once")) return 0;
        require(used[uint8_t(event)] != (1 << ascemu::chip::event_ids) - 1, "a pair of pipes has few event ids",
                "all %d are in use; use fewer buffers at this position, or call FreeAllEvent or ReleaseEventID",
                ascemu::chip::event_ids);
        TEventID id = __builtin_ctz(~used[uint8_t(event)]);
        offered[uint8_t(event)] |= 1 << id;
        return id;
    }
    TEventID take(HardEvent event)
    {
        TEventID id = lowest(event);
        used[uint8_t(event)] |= 1 << id;
        return id;
    }
    void release(HardEvent event, TEventID id) { used[uint8_t(event)] &= ~(1 << id); }
};
inline EventPool events;

// A set and its wait inside one call. Without a TPipe the kernel picks ids by hand, and leaves the last two alone.
inline void order(HardEvent event)
{
    TEventID id = events.has_owner ? events.lowest(event) : ascemu::chip::event_ids - 1;
    set(event, id);
    wait(event, id);
}

constexpr int32_t FIRST_RESERVED_ID = 6;

// For an id from the user's code. The TPipe may give out any.
ASCEMU_UNWATCHED inline int32_t chosen(HardEvent event, int32_t id)
{
    if (id >= 4 && id < 8 && !has_fifth_id("an event id above 3")) return id - 4;
    if (id < FIRST_RESERVED_ID || id >= ascemu::chip::event_ids || events.offered[uint8_t(event)] >> id & 1) return id;
    if (source(event) != target(event) && has_pipe(source(event)) && has_pipe(target(event))) {
        ascemu::report({.code = "suspicious-operand", .help = "use 0 to 5, or an id from the TPipe's FetchEventID"},
                       "event id %d is reserved, and may clash with the flags that the vendor's compiler inserts", id);
    }
    return id;
}

}  // namespace emu

template <HardEvent EVENT>
void SetFlag(int32_t id)
{
    emu::set(EVENT, emu::chosen(EVENT, id));
}

template <HardEvent EVENT>
void WaitFlag(int32_t id)
{
    emu::wait(EVENT, emu::chosen(EVENT, id));
}

template <HardEvent EVENT, MemoryT MEMORY, bool IS_VIRTUAL>
void HSetFlag(int32_t id)
{
    emu::on_cube("hset_flag", {emu::source(EVENT), emu::target(EVENT), id, MEMORY, IS_VIRTUAL});
}

template <HardEvent EVENT, MemoryT MEMORY, bool IS_VIRTUAL>
void HWaitFlag(int32_t id)
{
    emu::on_cube("hwait_flag", {emu::source(EVENT), emu::target(EVENT), id, MEMORY, IS_VIRTUAL});
}

template <pipe_t PIPE>
void PipeBarrier()
{
    emu::barrier(PIPE);
}

template <MemDsbT KIND>
void DataSyncBarrier()
{
    if (KIND != MemDsbT::UB || g_coreType != AIC) emu::issue("dsb", {KIND});
}

template <pipe_t SRC, pipe_t DST>
class TQueSync {
public:
    void SetFlag(TEventID id) { AscendC::SetFlag<HardEvent(emu::pair(SRC, DST))>(id); }
    void WaitFlag(TEventID id) { AscendC::WaitFlag<HardEvent(emu::pair(SRC, DST))>(id); }
};

}  // namespace AscendC
