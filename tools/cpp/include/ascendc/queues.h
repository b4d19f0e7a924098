// TQue, TQueBind and TBuf. A queue is scalar bookkeeping around two flags: one forward, one backward.
#pragma once
#include "events.h"
#include "tensor.h"

namespace AscendC {

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

// One buffer, at which a TBufHandle points.
struct TBufType {
    uint32_t address = 0, dataLen = 0;
    TBufState state = TBufState::FREE;
    HardEvent freeBufEvt = HardEvent::MAX;
    TEventID enQueEvtID = INVALID_TEVENTID, freeBufEvtID = INVALID_TEVENTID;
    TTagType usertag = -1;
};

// Hints for the vendor's compiler, which change nothing that a kernel can see.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize, const TPosition[], bool staticIds,
                                   bool loops = false)
{
    return {nd2nz, nz2nd, scmBlockGroup, bufferLen, bufferNumber, consumerSize, {}, staticIds, loops};
}

namespace emu {

constexpr uint32_t whole_blocks(uint32_t bytes) { return (bytes + 31) / 32 * 32; }

inline TBufType& buffer_of(TBufHandle handle)
{
    require(handle, "this call takes a tensor that a queue or a TBuf gave");
    return *reinterpret_cast<TBufType*>(handle);
}

inline TTagType& tag_of(TBufHandle handle) { return buffer_of(handle).usertag; }

// Take the backward flag that FreeTensor left set.
inline void reclaim(TBufType& buffer)
{
    if (buffer.freeBufEvtID == INVALID_TEVENTID || buffer.state != TBufState::FREE) return;
    wait(buffer.freeBufEvt, buffer.freeBufEvtID);
    events.release(buffer.freeBufEvt, buffer.freeBufEvtID);
    buffer.freeBufEvtID = INVALID_TEVENTID;
}

// The pipe that fills a buffer on its way between two positions, and the pipe that then reads it.
constexpr HardEvent forward_event(TPosition src, TPosition dst)
{
    Hardware from = GetPhyType(src), to = GetPhyType(dst);
    switch (from) {
        case Hardware::GM:
            return to == Hardware::UB   ? HardEvent::MTE2_V
                   : to == Hardware::L1 ? HardEvent::MTE2_MTE1
                                        : HardEvent::MTE2_M;
        case Hardware::UB:
            return to == Hardware::GM   ? HardEvent::V_MTE3
                   : to == Hardware::L1 ? HardEvent::MTE3_MTE1
                                        : HardEvent::MTE2_MTE3;
        case Hardware::L1: return to == Hardware::FIXBUF ? HardEvent::MTE1_FIX : HardEvent::MTE1_M;
        default: return HardEvent::M_FIX;
    }
}

// The two ends of the queue at a position.
constexpr TPosition upstream(TPosition position)
{
    using enum TPosition;
    if (position == A2 || position == B2 || position == C2 || position == C2PIPE2GM) return A1;
    return position == VECIN || GetPhyType(position) == Hardware::L1 ? GM : position;
}

constexpr TPosition downstream(TPosition position)
{
    return position == TPosition::VECOUT || position == TPosition::CO1 ? TPosition::GM : position;
}

// What has buffers of its own.
class Holder {
public:
    Holder(TPosition position) : position(position) {}
    Hardware memory() const { return GetPhyType(position); }
    void InitStartBufHandle(TBufHandle first, uint8_t number, uint32_t)
    {
        buffers = &buffer_of(first);
        count = number;
        cursor = 0;
    }
    TBuffAddr GetBufferAddr(TBufHandle handle) const
    {
        return {buffer_of(handle).dataLen, buffer_of(handle).address, handle, uint8_t(position)};
    }
    TBufState GetState(const Local& tensor) const { return buffer_of(tensor.GetBufferHandle()).state; }

protected:
    TPosition position;
    TBufType* buffers = nullptr;
    int count = 0, cursor = 0;

    TBufHandle handle(int index) const
    {
        require(count, "a queue or TBuf needs InitBuffer before its use");
        return reinterpret_cast<TBufHandle>(buffers + index);
    }
};

// With a depth of 0 a queue keeps no list, and each buffer keeps its two event ids for good.
class Queue : public Holder {
public:
    Queue(TPosition src, TPosition dst, int depth)
        : Holder(GetPhyType(dst) == Hardware::GM ? src : dst), forward(forward_event(src, dst)), depth(depth)
    {
    }
    void InitStartBufHandle(TBufHandle first, uint8_t number, uint32_t bytes)
    {
        Holder::InitStartBufHandle(first, number, bytes);
        head = waiting = 0;
    }
    void InitBufHandle(const void*, uint32_t, TBufHandle handle, uint32_t address, uint32_t bytes)
    {
        TBufType& buffer = buffer_of(handle) = {address, whole_blocks(bytes), TBufState::FREE, reversed(forward)};
        if (depth) return;
        buffer.enQueEvtID = events.take(forward);
        set(buffer.freeBufEvt, buffer.freeBufEvtID = events.take(buffer.freeBufEvt));
    }

    bool VacantInQue() const { return waiting < depth; }
    bool HasTensorInQue() const { return waiting; }
    int32_t GetTensorCountInQue() const { return waiting; }
    bool HasIdleBuffer() const
    {
        for (int i = 0; i < count; ++i) {
            if (buffers[i].state == TBufState::FREE) return true;
        }
        return false;
    }
    void FreeAllEvent()
    {
        for (int i = 0; i < count; ++i) reclaim(buffers[i]);
    }
    void FreeBuffer(TBufHandle handle)
    {
        TBufType& buffer = buffer_of(handle);
        require(buffer.state != TBufState::FREE, "FreeTensor takes a tensor that is in use",
                "this one is free already");
        ascemu::spend(CYCLES);
        buffer.freeBufEvt = reversed(forward);
        if (depth) buffer.freeBufEvtID = events.take(buffer.freeBufEvt);
        set(buffer.freeBufEvt, buffer.freeBufEvtID);
        buffer.state = TBufState::FREE;
    }

protected:
    // An estimate of the bookkeeping in each call.
    static constexpr unsigned CYCLES = 10;
    HardEvent forward;

    TBufHandle allocate()
    {
        handle(0);
        require(HasIdleBuffer(), "AllocTensor needs a free buffer",
                "the queue has %d and none is free, so the chip would spin for ever; is a FreeTensor missing?",
                count);
        ascemu::spend(CYCLES);
        while (buffers[cursor].state != TBufState::FREE) cursor = (cursor + 1) % count;
        int index = cursor;
        cursor = (cursor + 1) % count;
        TBufType& buffer = buffers[index];
        if (depth) reclaim(buffer);
        else wait(buffer.freeBufEvt, buffer.freeBufEvtID);
        buffer.state = TBufState::OCCUPIED;
        return handle(index);
    }
    bool push(TBufHandle handle, HardEvent event)
    {
        TBufType& buffer = buffer_of(handle);
        ascemu::spend(CYCLES);
        if (depth) {
            require(VacantInQue(), "EnQue needs room in the queue", "its depth is %d; is a DeQue missing?", depth);
            buffer.enQueEvtID = events.take(event);
            list[(head + waiting++) % LONGEST] = handle;
        }
        set(event, buffer.enQueEvtID);
        buffer.state = TBufState::ENQUE;
        return true;
    }
    TBufHandle pop(HardEvent event)
    {
        require(waiting, "DeQue needs a tensor in the queue", "it is empty; is an EnQue missing?");
        TBufHandle handle = list[head];
        head = (head + 1) % LONGEST, --waiting;
        receive(handle, event);
        events.release(event, buffer_of(handle).enQueEvtID);
        return handle;
    }
    void receive(TBufHandle handle, HardEvent event)
    {
        ascemu::spend(CYCLES);
        wait(event, buffer_of(handle).enQueEvtID);
        buffer_of(handle).state = TBufState::DEQUE;
    }

private:
    // Each entry holds an event id, of which there are 8 for each of at most three pairs of pipes.
    static constexpr int LONGEST = 24;
    TBufHandle list[LONGEST];
    int depth, head = 0, waiting = 0;
};

}  // namespace emu

template <TPosition SRC, TPosition DST, int32_t DEPTH, auto CONFIG = 0>
class TQueBind : public emu::Queue {
public:
    TQueBind() : Queue(SRC, DST, DEPTH) {}

    template <class T>
    LocalTensor<T> AllocTensor()
    {
        return LocalTensor<T>(GetBufferAddr(allocate()));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor)
    {
        tensor.SetAddr(GetBufferAddr(allocate()));
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor)
    {
        FreeBuffer(tensor.GetBufferHandle());
    }

    bool EnQue(TBufHandle handle) { return push(handle, forward); }
    template <class T>
    bool EnQue(const LocalTensor<T>& tensor)
    {
        return push(tensor.GetBufferHandle(), forward);
    }
    template <TPosition FROM, TPosition TO, class T>
    bool EnQue(const LocalTensor<T>& tensor)
    {
        return push(tensor.GetBufferHandle(), emu::forward_event(FROM, TO));
    }

    TBufHandle DeQue() { return pop(forward); }
    template <class T>
    LocalTensor<T> DeQue()
    {
        return LocalTensor<T>(GetBufferAddr(pop(forward)));
    }
    template <TPosition FROM, TPosition TO, class T>
    LocalTensor<T> DeQue()
    {
        return LocalTensor<T>(GetBufferAddr(pop(emu::forward_event(FROM, TO))));
    }
    template <class T>
    void DeQue(LocalTensor<T>& tensor)
    {
        if (DEPTH) tensor.SetAddr(GetBufferAddr(pop(forward)));
        else receive(tensor.GetBufferHandle(), forward);
    }
};

template <TPosition POSITION, int32_t DEPTH, auto CONFIG = 0>
class TQue : public TQueBind<emu::upstream(POSITION), emu::downstream(POSITION), DEPTH, CONFIG> {};

template <TPosition POSITION = TPosition::LCM>
class TBuf : public emu::Holder {
public:
    TBuf() : Holder(POSITION) {}
    void InitBufHandle(const void*, uint32_t, TBufHandle handle, uint32_t address, uint32_t bytes)
    {
        emu::buffer_of(handle) = {address, emu::whole_blocks(bytes)};
    }

    template <class T>
    LocalTensor<T> Get() const
    {
        return LocalTensor<T>(GetBufferAddr(handle(0)));
    }
    template <class T>
    LocalTensor<T> Get(uint32_t count) const
    {
        return GetWithOffset<T>(count, 0);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const
    {
        LocalTensor<T> tensor = Get<uint8_t>()[offset].template ReinterpretCast<T>();
        tensor.SetSize(count);
        return tensor;
    }

    // It can stand in for a queue, and then orders nothing.
    template <class T>
    LocalTensor<T> AllocTensor() const
    {
        return Get<T>();
    }
    template <class T>
    LocalTensor<T> DeQue() const
    {
        return Get<T>();
    }
    template <class T>
    void EnQue(const LocalTensor<T>&) const
    {
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>&) const
    {
    }
};

}  // namespace AscendC
