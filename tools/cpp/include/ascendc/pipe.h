// TPipe and TBufPool, which hand out on-chip memory to queues.
#pragma once
#include "copy.h"
#include "queues.h"
#include "system.h"

namespace AscendC {

class TPipe;

namespace emu {

inline TPipe* current_pipe;

// Counts up through a range of each memory, and keeps the records of the buffers that it gave out.
template <int RECORDS>
class Arena {
public:
    TBufType buffers[RECORDS];
    int used = 0;
    uint32_t start = 0, size = ~0u, taken[int(Hardware::MAX)] = {};

    uint32_t take(Hardware memory, uint32_t bytes)
    {
        namespace chip = ascemu::chip;
        // In the order of Hardware. Libraries claim a later chip's 7 KiB of the fixpipe buffer, and touch only what is there.
        constexpr uint32_t sizes[] = {
            0, chip::ub_bytes, chip::l1_bytes, chip::l0a_bytes, chip::l0b_bytes, chip::l0c_bytes, chip::bt_bytes,
            max(chip::fb_bytes, 7u << 10),
        };
        uint32_t& offset = taken[int(memory)];
        if constexpr (IS_950) {
            if (memory == Hardware::UB && size == ~0u) offset = ascemu::claim_ub(offset, whole_blocks(bytes));  // no pool
        }
        uint64_t end = uint64_t(offset) + whole_blocks(bytes), limit = min(size, sizes[int(memory)]);
        require(end <= limit, "buffers must fit their memory or pool", "with this one they take %d bytes of %d", end,
                limit);
        if (IS_950 && g_coreType != AIC && memory == Hardware::UB && start + end > TOTAL_UB_SIZE) {
            ascemu::report({.code = "suspicious-operand", .help = "keep the buffers within ASC_UB_SIZE"},
                           "this buffer ends at byte %lu of UB, but vector functions may overwrite all from %u on",
                           start + end, TOTAL_UB_SIZE);
        }
        uint32_t address = start + offset;
        offset = end;
        return address;
    }
    TBufHandle records(int count)
    {
        require(used + count <= RECORDS, "each buffer needs a record in its TPipe or TBufPool",
                "these make %d, and there are %d; a TBufPool has as many as its second template argument says",
                used + count, RECORDS);
        used += count;
        return reinterpret_cast<TBufHandle>(buffers + used - count);
    }
    void reset()
    {
        for (int i = 0; i < used; ++i) reclaim(buffers[i]);
        used = 0;
        for (uint32_t& offset : taken) offset = 0;
    }
    // Reset may take back buffers that are in use, but at the end they have leaked.
    void end()
    {
        for (int i = 0; i < used; ++i) {
            if (buffers[i].state != TBufState::FREE && buffers[i].origin.lease) ascemu::report_leak(buffers[i].origin);
        }
        reset();
    }
};

// What TPipe and TBufPool have in common.
template <int RECORDS>
class Owner {
public:
    Arena<RECORDS> arena;

    template <class Que>
    bool InitBuffer(Que& que, uint8_t count, uint32_t bytes)
    {
        static_assert(std::is_base_of_v<Queue, Que>, "a TBuf has one buffer: call InitBuffer(buffer, bytes)");
        int cores = requires { requires Que::is_for_each_vector_core(); } ? GetTaskRatio() : 1;
        for (int core = 0; core < cores; ++core) {
            if (cores == 1 || core == GetSubBlockIdx()) give(que, count, bytes);
            else arena.take(Hardware::L1, count * emu::whole_blocks(bytes));
        }
        return true;
    }
    template <TPosition POSITION>
    bool InitBuffer(TBuf<POSITION>& buffer, uint32_t bytes)
    {
        return give(buffer, 1, bytes);
    }
    // Each tuple is a buffer's address and size.
    template <class Que, class... Address, class... Size>
    bool InitBuffer(Que& que, const Std::tuple<Address, Size>&... places)
    {
        static_assert(std::is_base_of_v<Queue, Que>, "only a queue takes addresses: call InitBuffer(buffer, bytes)");
        TBufHandle next = arena.records(sizeof...(places));
        que.InitStartBufHandle(next, sizeof...(places), 0);
        ((que.InitBufHandle(this, 0, next, Std::get<0>(places), Std::get<1>(places)), next += sizeof(TBufType)), ...);
        return true;
    }

    template <class Pool>
    bool InitBufPool(Pool& pool, uint32_t bytes)
    {
        pool.arena.start = arena.take(GetPhyType(Pool::poolPos), bytes);
        pool.arena.size = whole_blocks(bytes);
        return true;
    }
    template <class Pool, class Shared>
    bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared)
    {
        require(bytes <= shared.arena.size, "a pool must fit the pool that it shares");
        pool.arena.start = shared.arena.start;
        pool.arena.size = shared.arena.size;
        return true;
    }

private:
    template <class Que>
    bool give(Que& que, uint8_t count, uint32_t bytes)
    {
        TBufHandle first = arena.records(count);
        que.InitStartBufHandle(first, count, bytes);
        int memory = int(que.memory());
        ascemu::declare(memory, arena.start + arena.taken[memory], whole_blocks(bytes), count);
        for (int i = 0; i < count; ++i) {
            que.InitBufHandle(this, i, first + i * sizeof(TBufType), arena.take(que.memory(), bytes), bytes);
        }
        return true;
    }
};

}  // namespace emu

template <TPosition POSITION, uint32_t BUFFERS = 4>
class TBufPool : public emu::Owner<BUFFERS> {
public:
    static constexpr TPosition poolPos = POSITION;

    ~TBufPool() { this->arena.end(); }
    void Reset() { this->arena.reset(); }
};

// The members of a pool class that a kernel writes itself.
#define EXTERN_IMPL_BUFPOOL(Pool, POSITION, BUFFERS)                                                               \
public:                                                                                                            \
    static constexpr AscendC::TPosition poolPos = POSITION;                                                        \
    AscendC::emu::Arena<BUFFERS> arena;                                                                            \
    ~Pool() { arena.end(); }                                                                                       \
    void Init() { Reset(); }                                                                                       \
    void Reset() { arena.reset(); }                                                                                \
    AscendC::TBufHandle GetBufHandle(uint8_t index) { return AscendC::TBufHandle(arena.buffers + index); }         \
    uint32_t GetCurAddr() { return arena.start + arena.taken[int(AscendC::GetPhyType(POSITION))]; }                \
    void SetCurAddr(uint32_t address) { arena.taken[int(AscendC::GetPhyType(POSITION))] = address - arena.start; } \
    uint8_t GetCurBufSize() { return arena.used; }                                                                 \
    void SetCurBufSize(uint8_t count) { arena.used = count; }

class TPipe : public emu::Owner<64> {
public:
    TPipe()
    {
        InitSocState();
        Init();
    }
    ~TPipe()
    {
        if (is_live) Destroy();
    }

    void Init()
    {
        if (is_live) DestroyWithoutPipeAll();
        emu::events = {.has_owner = true};
        emu::current_pipe = this;
        is_live = true;
        for (int i = 0; i < PRIMED; ++i) emu::set(HardEvent::M_MTE1, emu::events.take(HardEvent::M_MTE1));
    }
    void Reset()
    {
        arena.reset();
        InitSocState();
        emu::events = {.has_owner = true};
        for (int i = 0; i < PRIMED; ++i) emu::events.take(HardEvent::M_MTE1);
    }
    void DestroyWithoutPipeAll()
    {
        arena.end();
        for (int id = 0; id < PRIMED; ++id) emu::wait(HardEvent::M_MTE1, id);
        is_live = emu::events.has_owner = false;
    }
    void Destroy()
    {
        DestroyWithoutPipeAll();
        emu::barrier(PIPE_ALL);
        if (emu::IS<emu::ON_310P>) emu::issue("dcci", {nullptr, ENTIRE_DATA_CACHE});
    }

    static TEventID FetchEventID(HardEvent event) { return emu::events.lowest(event); }
    template <HardEvent EVENT>
    static TEventID FetchEventID()
    {
        return emu::events.lowest(EVENT);
    }
    template <HardEvent EVENT>
    static TEventID AllocEventID()
    {
        return emu::events.take(EVENT);
    }
    template <HardEvent EVENT>
    static void ReleaseEventID(TEventID id)
    {
        emu::events.release(EVENT, id);
    }

    template <TPosition POSITION, class T>
    LocalTensor<T> GetAbsAddr(int32_t offset, int32_t count) const
    {
        return {POSITION, uint32_t(emu::bytes_of<PrimT<T>>(offset)), uint32_t(count)};
    }

    // Spilling UB to a workspace in global memory, or on older chips to L1. `extent` is a count of elements or a DataCopyParams.
    template <class T>
    void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t)
    {
        spill = workspace.template ReinterpretCast<uint8_t>();
        spills_to_l1 = false;
    }
    void InitSpmBuffer(int32_t bytes)
    {
        using namespace emu;
        spills_to_l1 = only_on<ON_310P, ON_910A>("InitSpmBuffer in L1", "give it a workspace in GM");
        if (spills_to_l1) spill_in_l1 = {TPosition::A1, arena.take(Hardware::L1, bytes), uint32_t(bytes)};
    }
    template <class T, class Extent = DataCopyParams>
    void WriteSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0)
    {
        emu::order(HardEvent::V_MTE3), emu::order(HardEvent::MTE2_MTE3);
        if (!emu::HAS_FIXPIPE && spills_to_l1) DataCopy(spill_in_l1.ReinterpretCast<T>()[offset], tensor, extent);
        else DataCopy(spill.ReinterpretCast<T>()[offset], tensor, extent);
        emu::order(spills_to_l1 ? HardEvent::MTE3_MTE1 : HardEvent::MTE3_MTE2), emu::order(HardEvent::MTE3_V);
    }
    template <class T, class Extent = DataCopyParams>
    void ReadSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0)
    {
        if (!emu::HAS_FIXPIPE && spills_to_l1) {
            emu::order(HardEvent::V_MTE1);
            DataCopy(tensor, spill_in_l1.ReinterpretCast<T>()[offset], extent);
            return emu::order(HardEvent::MTE1_V), emu::order(HardEvent::MTE1_MTE3);
        }
        emu::order(HardEvent::V_MTE2);
        DataCopy(tensor, spill.ReinterpretCast<T>()[offset], extent);
        emu::order(HardEvent::MTE2_V), emu::order(HardEvent::MTE2_MTE3);
    }

private:
    // The vendor's TPipe holds these M_MTE1 flags set on a cube core and on the 310B, for its Matmul.
    static constexpr int PRIMED = g_coreType == AIC || emu::IS<emu::ON_310B> ? 3 : 0;
    bool is_live = false, spills_to_l1 = false;
    GlobalTensor<uint8_t> spill;
    LocalTensor<uint8_t> spill_in_l1;
};

inline TPipe* GetTPipePtr() { return emu::current_pipe; }

inline uint32_t emu::taken_of(Hardware memory) { return events.has_owner ? current_pipe->arena.taken[int(memory)] : 0; }

// All of UB that the TPipe has not given out, but for a message slot at its end.
template <class T, TPosition POSITION>
bool PopStackBuffer(LocalTensor<T>& tensor)
{
    uint32_t start = emu::taken_of(Hardware::UB);
    uint32_t end = TOTAL_UB_SIZE - 128;
    tensor.SetAddr({end - min(start, end), start, nullptr, uint8_t(POSITION)});
    // Without an origin, it would be bounded by whichever buffer a later InitBuffer puts there.
    if (start < end) tensor.address_.origin.buffer = ascemu::enroll(int(Hardware::UB), start, end - start);
    return start < end;
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
