// Provides: GroupBarrier PipeMode
#pragma once

namespace AscendC {

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// One group of vector cores waits for another. Each core that arrives stores the round's number in its own slot of the
// workspace, which starts as zeros. So only what that core did on MTE3 is ordered before the end of a wait.
template <PipeMode MODE>
class GroupBarrier {
    static_assert(MODE == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");

public:
    GroupBarrier(GM_ADDR workspace, uint32_t arriving, uint32_t waiting) : arriving(arriving), waiting(waiting)
    {
        emu::require(uint64_t(workspace) % SLOT_BYTES == 0, "the workspace of a GroupBarrier is aligned to 512 bytes");
        slots.SetGlobalBuffer(reinterpret_cast<int32_t*>(workspace));
    }

    void Arrive(uint32_t index)
    {
        if ASCEND_IS_AIC return;
        emu::require(index < arriving, "Arrive takes a core's place in its group", "%u of %u", index, arriving);
        round += has_arrived, has_arrived = true;
        LocalTensor<int32_t> message(TPosition::VECOUT, ascemu::chip::ub_bytes - RESERVED_BYTES, 8);
        if (has_sent) emu::order(HardEvent::MTE3_S);  // the last message may still be read
        has_sent = true;
        for (int word = 0; word < 8; ++word) ascemu::store(emu::element(message, word), round);
        emu::order(HardEvent::S_MTE3);
        emu::barrier(PIPE_MTE3);
        DataCopy(slot(index), message, 8);
    }

    void Wait(uint32_t index)
    {
        if ASCEND_IS_AIC return;
        emu::require(index < waiting, "Wait takes a core's place in its group", "%u of %u", index, waiting);
        for (uint32_t core = 0; core < arriving; ++core) {
            while (poll(core) < round) {}
        }
        ++round, has_arrived = false;
    }

    uint64_t GetWorkspaceLen() const { return uint64_t(max(arriving, waiting)) * SLOT_BYTES; }

private:
    // The vendor keeps back this much at the end of UB.
    static constexpr uint32_t SLOT_BYTES = 512, RESERVED_BYTES = 1600;
    static inline bool has_sent;  // by any barrier of this core
    GlobalTensor<int32_t> slots;
    uint32_t arriving, waiting;
    int32_t round = 1;
    bool has_arrived = false;

    GlobalTensor<int32_t> slot(uint32_t index) const { return slots[index * SLOT_BYTES / 4]; }
    int32_t poll(uint32_t index) const
    {
        ascemu::Poll mark;
        return ReadGmByPassDCache(slot(index).GetPhyAddr());
    }
};

}  // namespace AscendC
